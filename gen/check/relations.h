// How two images, or two objects, stand to each other.
#pragma once

#include "graph/reach.h"
#include "obj/dwarf/debug_info.h"

// A library, module or program of the project.
static inline bool node_is_linked(const Node *node)
{
    return node->image && !node->is_archive;
}

// A shared library from outside the project. The toolchain's archives and start files are nodes
// like one, and only their names tell them apart.
static inline bool node_is_outside_shared(const Node *node)
{
    return !node->image && !node->is_archive && platform_file_kind(node->name) == FILE_SHARED;
}

// Two parts of one split library, which its merged link would put in one file.
static inline bool nodes_are_siblings(const Node *a, const Node *b)
{
    return a != b && node_is_shared(a) && node_is_shared(b) && a->image->target == b->image->target;
}

static inline bool node_is_marked_part(const Node *node)
{
    return node_is_shared(node) && node->image->target->images.count > 1;
}

// Sources of two marked parts of one library, whether it is split or merged.
bool units_are_in_two_parts(const Unit *a, const Unit *b);

static inline bool nodes_load_together(const Reach *reach, const Node *a, const Node *b)
{
    return roots_meet(reach->declared[a->index], reach->declared[b->index]);
}

// Whether `user` links `library`, at any depth.
bool node_depends_on(const Graph *graph, const Node *user, const Node *library);

// Whether, in some process, the loader looks for a name in `a` before it does in `b`.
bool node_is_searched_before(const Graph *graph, const Node *a, const Node *b);

// Whether the loader chooses the definition that this one's own image uses.
bool definition_is_interposable(const Graph *graph, const Definition *definition);

// The definition in a linked image of the project that the node's uses of a name lead to, or NULL.
const Definition *node_resolve(const Graph *graph, const Node *node, const char *mangled);

// Which program loads which module is not written down. So each program that calls the loader, or
// links a library that does, is taken to load them all.
typedef struct {
    RootSet programs, modules;
} Hosting;

Hosting hosting_find(Arena *arena, const Graph *graph, const Reach *reach);

// Where the unit's object is; for an archive's member, where the archive is.
const char *unit_file(Arena *arena, const Graph *graph, const Unit *unit);

// NULL if it has none that can be read. It stays open until the arena is freed.
DebugInfo *unit_debug_info(Arena *arena, const Graph *graph, const Unit *unit);
