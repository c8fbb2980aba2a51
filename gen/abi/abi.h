// What a family of libraries promises to programs that are already linked: its exports.
#pragma once

#include "base/map.h"
#include "obj/object.h"

// What becomes of the copy that an ELF program has of a library's data.
typedef enum {
    ACCESS_UNKNOWN,
    ACCESS_CONST,    // the loader makes it read-only
    ACCESS_SHARED,   // the library uses it, in place of its own
    ACCESS_SYMBOLIC, // the library keeps to its own, which may change
} Access;

typedef struct {
    const char *name;    // mangled
    const char *version; // NULL if it has none
    SymbolKind kind;
    uint64_t size;   // of data; 0 for a function, or if it is not known
    bool is_copy;    // inline or template code's: whoever needs it has a copy of their own
    bool is_retired; // `name@V` and not `name@@V`: kept only for programs that ask for V
    bool is_idle;    // data that no library is seen to use
    Access access;
    const char *library;
    const char *release; // that of the AbiLibrary that it is in
    const char *source;  // where it is defined; may be NULL
} Export;

// A definition that no other image can use.
typedef struct {
    const char *library;
    const char *source; // may be NULL
    const char *repair; // what would export it
} Withheld;

typedef struct {
    const char *name;
    const char *release;  // the rest of a file's soname, as `.so.2`; else NULL
    Strings loads;        // the libraries of the family whose exports it brings along
    Strings versions;     // the symbol versions that it defines
    const Map *forwards;  // for a DLL, the names that it brings from those; NULL for all of them
    bool is_umbrella;     // it has no exports of its own
    bool is_module;       // opened by name, so its exports stand for no library's
    bool is_outside;      // only loaded by the family: its exports may serve, and are not news
    bool shows_withheld;  // or else a hidden symbol cannot be told from a deleted one
    const char *not_read; // why its exports are not all known, or NULL
} AbiLibrary;

// A name that a library leaves for its program to define.
typedef struct {
    const char *name, *library;
    const char *doubt; // why something that the library loads may yet define it, or NULL
} Demand;

// The name that programs record for a library, or open a module by.
typedef struct {
    const char *library, *file;
} LoadedName;

typedef struct {
    const char *platform; // format and architecture, "elf-x86_64": names and sizes depend on both
    VEC(Export) exports;
    VEC(Demand) demands;
    bool has_traits; // it knows those, and the access to data; a baseline that 0.1.0 wrote does not
    VEC(LoadedName) loaded_names; // not of parts; a baseline that 0.1.0 wrote has none
    Map loadable;                 // a file name that the loader can open -> the library it gets
    VEC(AbiLibrary) members;      // a stored baseline has none
    Map withheld;                 // name -> Withheld
    Map aliases;                  // another name that loads a member -> the member's name
    bool is_family;               // a project or a folder: a library that is no member is not there
    bool names_files;             // its libraries go by their files' names, and not by a project's
} Abi;

const char *abi_platform(Arena *arena, Format format, const char *arch);
bool abi_same_platform(const Abi *a, const Abi *b);

// What -l finds for the library that loads as `file`: libx.so for libx.so.1.
const char *abi_link_name(Arena *arena, const char *file);

// nvcc's launch stubs, which only their own objects call, and cleave's anchors.
bool abi_ignores(const char *name);

// Adds a definition, unless it is the toolchain's or cleave's own. `version` may be NULL. Returns
// the export, which the next call may move, or NULL.
Export *abi_add(Arena *arena, Abi *abi, const Symbol *symbol, const char *version,
                const char *library, const char *source);

// Whether its access could change and matter. What compilers and the standard library define keeps
// its own, and no program copies thread data.
bool abi_has_access(const Export *export);

// Tells copies from promises, sorts the exports and drops repeats. Call it once all are added.
void abi_settle(Arena *arena, Abi *abi);

// Sorts the exports and demands, and drops repeats.
void abi_sort(Abi *abi);

// NULL if there is none of that name. Of several, it is that `release`, or else the latest.
const AbiLibrary *abi_member(const Abi *abi, const char *name, const char *release);
