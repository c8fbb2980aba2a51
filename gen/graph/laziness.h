// What a library's link must do otherwise when some of its parts load at the first call. A
// function can be reached through a trampoline until then, and data cannot.
#pragma once

#include "base/lists.h"
#include "graph/graph.h"

// When a unit loads: at start-up, or with the lazy part that has this number.
#define LOADS_EAGERLY NONE

typedef struct {
    uint32_t part;
    bool follows_users; // an archive's member, which is there only for their sake
} Loading;

// By unit of one node.
typedef struct {
    Loading *(*of)(const void *context, const Unit *unit); // NULL for the link line
    const void *context;
} Loadings;

// Makes lazy each unit that follows its users, if one lazy part has them all. The node must list
// its mentions, here and below.
void laziness_follow_users(Arena *arena, const Node *node, Loadings loadings);

// Lets an eager copy of inline code or data win over any lazy one, so that its use loads nothing.
void laziness_prefer_eager(Arena *arena, const Node *node, Loadings loadings);

// Whether the node takes the unit from an archive only because something names it.
bool laziness_is_taken_by_need(const Node *node, const Unit *unit);

// Whether it is data that, if exported, programs can get only from this library. They have their
// own copies of inline data. A class's vtable and type information count only where no source can
// be changed to hide them.
bool laziness_owes_data(const Definition *definition, BoundaryKind boundary);
