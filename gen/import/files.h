// The front end for objects and archives that no build describes. Each group of objects is taken
// for the shared library that all of them would make, linking whichever of the others it needs.
#pragma once

#include "graph/graph.h"

typedef struct {
    const char *name;
    Objects objects; // at least one, and all for one platform; a linked library only provides
    Strings link_flags;
} BareLibrary;

typedef VEC(BareLibrary) BareLibraries;

// The graph has a node for each library and a unit for each object, in the same order.
Graph *files_load_graph(Arena *arena, BareLibraries libraries, GraphOptions options);

// How a user knows an object of such a library: `y.o`, or `libx.a(y.o)`.
const char *files_label(Arena *arena, const Object *object);

// An object's path without the library's version, which Meson puts in its folder's name:
// libx.so.p/a.c.o for libx.so.1.2.p/a.c.o. So a plan outlasts a release.
const char *files_lasting_name(Arena *arena, const char *object);
