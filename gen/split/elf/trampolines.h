// What stands in for a lazy part's functions, for either kind of boundary.
//
// Each function's name belongs to a trampoline, in a file that loads at start-up. That jumps
// through a slot, or while the slot is empty saves the arguments and has the part loaded. The part
// reaches its functions by the same names, so each has one address everywhere. A note in the file
// names the part, for `audit` and for a marked part in search of its loader.
#pragma once

#include "obj/elf/placeholder.h"

// A program defines this function to choose what happens when a lazy part cannot be loaded.
#define LAZY_HANDLER "cleave_lazy_failed"

typedef struct {
    Placeholder function; // as the trampoline is to be exported
    const char *body;     // the name by which the part exports the code; may end in @VERSION
} Trampoline;

typedef struct {
    uint16_t machine;
    const char *file;     // the part's name, in the folder of the trampolines' file
    const char *entry;    // a private name, by which the part finds its loader; or NULL
    VEC(Trampoline) list; // functions that lie in one place share a trampoline
} Trampolines;

// Refuses a function that the loading itself would call.
bool trampolines_check(const Trampolines *trampolines, Diags *diags);

// Two C files, which must be compiled apart: the user's names could be those of the loader's own.
const char *trampolines_code(Arena *arena, const Trampolines *trampolines);
const char *trampolines_loader(Arena *arena, const Trampolines *trampolines);

// The flags for those, and for the rest of the runtime.
Strings trampolines_compile_flags(Arena *arena, uint16_t machine);

// A lazy part's import, or its copy of inline data, as a file that loads at start-up must mention
// it: a program exports only the names that its libraries mention.
Placeholder trampolines_mention(Arena *arena, const Placeholder *symbol);
