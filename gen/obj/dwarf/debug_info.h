// An object's DWARF, through libdw: how its types are laid out, and where its functions come
// from. The standard library's own types and functions are left out.
#pragma once

#include "base/map.h"
#include "obj/object.h"

typedef struct {
    const char *name;  // a base class goes by its own
    uint64_t position; // in bits; for a virtual function, its slot
    bool is_virtual;
} Field;

// A struct, class or union that other files can name.
typedef struct {
    const char *name; // qualified
    uint64_t size;
    VEC(Field) fields;
    Place place;
    TypeDigest digest;
} StructLayout;

typedef VEC(const StructLayout *) StructLayouts;
typedef struct DebugInfo DebugInfo;

// NULL if the file has none that can be read. It stays open until the arena is freed.
DebugInfo *debug_info_open(Arena *arena, const char *path);

// The same for a member of the archive at `path`.
DebugInfo *debug_info_open_member(Arena *arena, const char *path, Bytes member);

StructLayouts debug_info_records(const DebugInfo *info);

// NULL if the object does not see that type's definition.
const StructLayout *debug_info_record(const DebugInfo *info, const char *name);

// The types that a defined function or variable leads to, through parameters, pointers and members.
// Nothing is reached through a type that is opaque to `user`.
StructLayouts debug_info_reached(DebugInfo *info, const char *symbol, const DebugInfo *user);

// Whether the object has a variable, a member or an array of the type, and so relies on its size.
bool debug_info_holds(DebugInfo *info, const StructLayout *record);

// Whether a defined function takes or returns the type by value.
bool debug_info_passes(DebugInfo *info, const char *symbol, const StructLayout *record);

// Where a function or variable is defined, or NOWHERE.
Place debug_info_origin(DebugInfo *info, const char *symbol);

// Fills in the object's `types`, and the `origin` of its fingerprints.
void debug_info_digest(Arena *arena, Object *object, Bytes bytes);
