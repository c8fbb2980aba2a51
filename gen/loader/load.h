// What a process would hold after loading one file, and what each import would bind to.
#pragma once

#include "loader/finder.h"

typedef struct Loaded Loaded;
typedef VEC(Loaded *) LoadOrder;

struct Loaded {
    Binary *binary;
    const Loaded *parent; // the first to ask for it; NULL for the root
    LoadOrder needs;      // one for each of its image's `needed`; NULL where none was found
    LoadOrder lazy_parts; // likewise
};

typedef struct {
    LibraryFinder *finder;
    LoadOrder order; // breadth first, from the root; then the lazy parts, and what they need
    Map by_name;
    Strings missing;
} Load;

Load *load_simulate(LibraryFinder *finder, Binary *root);

// NULL if the file is not part of the load.
Loaded *load_find(const Load *load, const Binary *binary);

bool load_order_holds(LoadOrder order, const Loaded *library);

// The library and those whose exports it stands for: an umbrella's parts, and re-exports.
LoadOrder load_family(Load *load, Loaded *library);

// Whether the library defines nothing of its own, and so exists to load others.
bool load_is_umbrella(const Binary *library);

// Whether the library has an export that satisfies the import, its version included.
bool load_provides(Arena *arena, Binary *library, const Symbol *import);

typedef struct {
    Loaded *provider;    // NULL if there is none
    const char *library; // where it was sought last; NULL for everywhere
    bool is_unknown;     // it may be in a library that was not found
} Resolution;

// Where the loader gets an import of `user`.
Resolution load_look_up(Load *load, const Loaded *user, const Symbol *import);
