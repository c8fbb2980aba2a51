// A relocatable ELF object as a splitter sees it, and the changes that let it go into one file of a
// library that has several.
#pragma once

#include "base/lists.h"
#include "obj/elf/placeholder.h"

typedef struct {
    Placeholder symbol;
    uint32_t index;      // among the globals
    bool is_old_version; // a definition of `name@VERSION`, which never competes with that of `name`
    bool is_per_image;   // a definition of which each file must have its own
} Global;

// Code that forms a global's address from its own, which works only within one file.
typedef struct {
    uint32_t global;
    int64_t offset; // from the symbol
} NearAddress;

// A COMDAT group: of those with one signature, a link keeps the first.
typedef struct {
    const char *signature;
    uint32_t section;
} Group;

// A list of initialisers or of finalisers.
typedef struct {
    uint32_t section;
    uint32_t count;
    uint32_t priority; // lower ones are initialised earlier, and finalised later
    bool finalizes;
} HookArray;

typedef struct {
    uint16_t machine;
    bool has_debug_info;
    VEC(Global) globals;
    VEC(NearAddress) near_addresses; // sorted, with no repeats
    VEC(Group) groups;               // those that take up memory
    VEC(HookArray) hooks;
    Strings libraries; // that `#pragma comment(lib, ...)` asks lld for
    LinkWarnings warnings;
    uint32_t section_count;
    uint32_t *group_of; // by section; may be NONE
    bool *is_root;      // by section: --gc-sections may keep it although nothing uses it
    Lists uses;         // by section: sections, and globals numbered from `section_count`
} Outline;

// Refuses an object that cannot be rewritten. The names point into `bytes`.
bool outline_read(Arena *arena, const char *name, Bytes bytes, Outline *outline, Diags *diags);

// A change drops a group by giving it this signature. Some earlier object must have one such.
#define DROPPED_SIGNATURE "cleave.dropped"

typedef enum {
    CHANGE_IMPORT,       // the symbol becomes a reference to `name`, which another file exports
    CHANGE_FORGET,       // the same, but optional and in scope `number`: only dead code uses it
    CHANGE_LOAD_ADDRESS, // its near addresses at offset `number` are loaded instead, as `name`'s
    CHANGE_ALIAS,        // the place at offset `number` from it is exported too, as `name`
    CHANGE_EXPORT_BODY,  // the same at offset 0, for a function that is about to lose its own name
    CHANGE_SCOPE,        // its scope becomes `number`
    CHANGE_ALLOCATE,     // a common symbol gets `number` bytes of its own, at `alignment`
    CHANGE_DROP_GROUP,   // the linker discards the group, as it would any second copy
    CHANGE_EXPORT_HOOKS, // the loader no longer calls the list, which is exported as `name`
} ChangeKind;

typedef struct {
    ChangeKind kind;
    uint32_t index; // of a global, or for the last two kinds of a section
    int64_t number;
    uint64_t alignment;
    const char *name;
} Change;

typedef VEC(Change) Changes;

// Appends a copy of the object, which outline_read has accepted, with the changes made in order.
bool rewrite_object(Buffer *out, const char *name, Bytes bytes, Changes changes, Diags *diags);

// Appends the object that must come first in a link of rewritten ones. It puts `note` in the
// linked file, outside of what is loaded.
void rewrite_preamble(Buffer *out, uint16_t machine, const char *note);

// That note, or NULL if the file has none.
const char *rewrite_read_note(Arena *arena, const char *path);
