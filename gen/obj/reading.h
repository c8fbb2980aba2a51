// What the reader of each format is given. Only obj/ includes this.
#pragma once

#include "obj/object.h"
#include "obj/view.h"

typedef struct {
    Arena *arena;   // the object's
    Arena *scratch; // freed once the object is read
    Diags *diags;
    ReadOptions options;
    Object *object;
    View file; // every view of the file shares its `damaged`
} Reading;

// For a caller that wants no Object. Names point into `bytes`. `diags` may be NULL.
Reading *reading_alone(Arena *scratch, const char *path, Bytes bytes, Diags *diags);

// Reports an error that names the file, and the member if it is one. Always returns false.
bool reading_fail(const Reading *reading, const char *format, ...) PRINTF_LIKE(2);

// Notes that the file contradicts itself. Always returns false.
bool reading_damaged(const Reading *reading);

// A string table, made to last as long as the object. One copy is cheaper than one for each name.
View reading_keep(const Reading *reading, View strings);

// The name without the `_` that Mach-O and 32-bit Windows put before every C name.
const char *reading_unprefixed(const char *name);

// Takes apart the `name@VERSION` or `name@@VERSION` that `.symver` leaves in an ELF object.
void reading_split_version(const Reading *reading, Symbol *symbol);

// Lists a symbol, working out the flags that follow from its name. Of the local ones, only
// the user's writable data is kept. Returns its index, or NOT_LISTED.
#define NOT_LISTED SIZE_MAX
size_t reading_add_symbol(const Reading *reading, Symbol symbol);
