// One link in progress. link.c enters the symbols of its units, and library_walk.c finds which
// members and libraries those bring in. Each calls the other.
#pragma once

#include "graph/graph.h"

typedef struct LibraryWalk LibraryWalk;

typedef struct {
    Arena *arena;
    Graph *graph;
    Node *node;
    LibraryWalk *walk;
} Linker;

static inline Definition *own_definition(const Linker *linker, const Name *name)
{
    return name->definitions && name->definitions->node == linker->node ? name->definitions : NULL;
}

// The same, if references bind to it.
static inline Definition *own_target(const Linker *linker, const Name *name)
{
    Definition *definition = own_definition(linker, name);
    return definition && !node_ignores(linker->node, definition->symbol) ? definition : NULL;
}

static inline Import *own_import(const Linker *linker, const Name *name)
{
    return name->imports && name->imports->node == linker->node ? name->imports : NULL;
}

static inline bool is_global_definition(const Symbol *symbol)
{
    return (symbol->flags & SYMBOL_DEFINED) && symbol->binding != BINDING_LOCAL;
}

typedef enum { RANK_OLD_VERSION, RANK_WEAK, RANK_COMMON, RANK_STRONG } DefinitionRank;

static inline DefinitionRank rank_of(const Symbol *symbol)
{
    return symbol->flags & SYMBOL_OLD_VERSION  ? RANK_OLD_VERSION
           : symbol->binding == BINDING_STRONG ? RANK_STRONG
           : symbol->binding == BINDING_COMMON ? RANK_COMMON
                                               : RANK_WEAK;
}

// Whether the first definition wins over the second, wherever they stand.
bool linker_prefers(const Linker *linker, const Symbol *symbol, const Symbol *other);

// The node's import of the name. A new one is optional, and has no uses.
Import *linker_import(Linker *linker, Name *name);

// Enters an archive's member, which the node has taken.
void linker_add_member(Linker *linker, Unit *member);

LibraryWalk *walk_create(Arena *arena, const Graph *graph);

// Before the first symbol of each node.
void walk_begin(Linker *linker);

// The node has a strong reference to the name, whether or not it defines it.
void walk_note_use(Linker *linker, const Name *name);

// The node has a common symbol, which may get its value from a member that nothing else needs:
// Fortran's BLOCK DATA.
void walk_seek_value(Linker *linker, const Name *name);

// The import is no longer optional.
void walk_seek(Linker *linker, const Import *import);

// Once the node's own units are entered.
void walk_link_line(Linker *linker);
