// GCC's slim LTO objects hold no code yet, and keep their symbols in tables of their own. Fat ones
// hold ordinary code too, and are read as such.
#pragma once

#include "obj/reading.h"

typedef struct {
    const char *name;
    View bytes;
} NamedSection;

typedef VEC(NamedSection) NamedSections;

// Asked of an object whose ordinary symbols have been read.
bool gcc_lto_is_slim(const Object *object);

// Replaces the object's symbols by those of the tables.
void gcc_lto_read(const Reading *reading, NamedSections sections);
