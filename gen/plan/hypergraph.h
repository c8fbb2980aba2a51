// What the search sees of a library: weighted nodes, arcs that order them, and nets that it costs
// to cut. It knows no names.
//
// A split gives each node a part number, such that a node's number is at least that of every node
// it uses. The parts are then acyclic, and any acyclic split can be numbered in that way.
#pragma once

#include "base/lists.h"

// What a node adds to its part's load.
typedef struct {
    uint64_t size, exports;
    uint32_t label;    // the named part that it is in today, or is pinned to; or NONE
    bool pinned;       // no other pinned node may share its part
    int64_t move_cost; // the cost of leaving the part that takes its label
} Weight;

// Symbols that touch the same nodes, as one.
typedef struct {
    uint32_t first, count; // its nodes, in Nets.nodes; the first, its source, defines it
    uint32_t symbols;      // cut when its nodes are not all in one part
    uint32_t exports;
} Net;

typedef struct {
    VEC(Net) list;
    Numbers nodes;
    Lists of_node; // the nets that each node is on
} Nets;

typedef struct {
    uint32_t node_count;
    Weight *nodes;
    uint64_t largest_part; // no goal allows a larger
    Lists uses, users;
    Nets cuts;   // when cut, a net's `exports` fall on the part of its source
    Nets copies; // a net's `exports` fall on every part that it touches
} Hypergraph;

// Under an automatic boundary there are none, and any node can go anywhere.
static inline bool hypergraph_has_arcs(const Hypergraph *graph)
{
    return graph->uses.starts[graph->node_count] > 0;
}

static inline Numbers net_nodes(const Nets *nets, const Net *net)
{
    return (Numbers){nets->nodes.items + net->first, net->count, 0};
}

// For a graph that is still to be contracted, which needs no `users` or `of_node`.
void nets_add(Arena *arena, Nets *nets, uint32_t source, Numbers others, Net weights);

// Makes one node of each cluster, and one net of those that then touch the same nodes.
Hypergraph hypergraph_contract(Arena *arena, const Hypergraph *fine, const uint32_t *cluster_of,
                               uint32_t cluster_count);

// The nodes of an acyclic graph, each after all that it uses.
uint32_t *hypergraph_order(Arena *arena, const Hypergraph *graph);

// The steps that one pass over the graph takes.
size_t hypergraph_work(const Hypergraph *graph);
