// Objects for link-time optimisation, which hold no machine code yet.
#pragma once

#include "obj/reading.h"

// Clang's, for any platform.
bool bitcode_detect(Bytes bytes);
bool bitcode_read(const Reading *reading);

typedef struct {
    const char *name;
    View bytes;
} NamedSection;

typedef VEC(NamedSection) NamedSections;

// GCC's slim objects keep their symbols in tables of their own. Fat ones hold ordinary code too,
// and are read as such. Ask once the ordinary symbols have been read.
bool gcc_lto_is_slim(const Object *object);

// Replaces the object's symbols by those of the tables.
void gcc_lto_read(const Reading *reading, NamedSections sections);
