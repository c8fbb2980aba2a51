#include "plan/hypergraph.h"

void nets_add(Arena *arena, Nets *nets, uint32_t source, Numbers others, Net weights)
{
    weights.first = (uint32_t)nets->nodes.count;
    weights.count = (uint32_t)others.count + 1;
    vec_push(arena, &nets->list, weights);
    vec_push(arena, &nets->nodes, source);
    vec_append(arena, &nets->nodes, others);
}

static void absorb(Weight *cluster, const Weight *node)
{
    cluster->size += node->size;
    cluster->exports += node->exports;
    if (node->label == NONE)
        return;
    if (node->label == cluster->label) {
        cluster->move_cost += node->move_cost;
    } else if (node->pinned || (!cluster->pinned && node->move_cost >= cluster->move_cost)) {
        // Some files move whichever label wins, so only the difference counts.
        cluster->label = node->label;
        cluster->move_cost = node->move_cost - cluster->move_cost;
    } else {
        cluster->move_cost -= node->move_cost;
    }
    if (cluster->move_cost < 0)
        cluster->move_cost = 0;
    cluster->pinned |= node->pinned;
}

// A hash table of nets, by their nodes.
typedef struct {
    uint32_t *slots;
    size_t mask;
} NetTable;

static uint32_t *find_slot(NetTable table, const Nets *nets, const Net *net)
{
    const uint32_t *nodes = nets->nodes.items + net->first;
    size_t bytes = net->count * sizeof *nodes;
    for (size_t at = text_hash(nodes, bytes);; at++) {
        uint32_t *slot = &table.slots[at & table.mask];
        if (*slot == NONE)
            return slot;
        const Net *other = &nets->list.items[*slot];
        if (other->count == net->count && !memcmp(nets->nodes.items + other->first, nodes, bytes))
            return slot;
    }
}

// The net's nodes lie just past the end of `nets->nodes`.
static void add_or_merge(Arena *arena, NetTable table, Nets *nets, Net net)
{
    numbers_sort(&(Numbers){nets->nodes.items + net.first + 1, net.count - 1, 0});
    uint32_t *slot = find_slot(table, nets, &net);
    if (*slot == NONE) {
        *slot = (uint32_t)nets->list.count;
        vec_push(arena, &nets->list, net);
        nets->nodes.count += net.count;
        return;
    }
    Net *same = &nets->list.items[*slot];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a used slot means that there are nets
    same->symbols += net.symbols;
    same->exports += net.exports;
}

static Lists index_nets(Arena *arena, Arena *scratch, const Nets *nets, uint32_t node_count)
{
    Pairs pairs = {0};
    vec_reserve(scratch, &pairs, nets->nodes.count);
    for (uint32_t i = 0; i < nets->list.count; i++)
        EACH (node, net_nodes(nets, &nets->list.items[i]))
            vec_push(scratch, &pairs, (Pair){node, i});
    return lists_from_pairs(arena, node_count, pairs);
}

// Leaves out the nets that no split can change, and credits their exports to a node: a copy that
// falls within one cluster, and a net whose clusters are too large to share a part.
static Nets contract_nets(Arena *arena, const Nets *fine, const uint32_t *cluster_of,
                          Hypergraph *graph, bool are_copies)
{
    Arena scratch = {0};
    NetTable table = {.mask = 1};
    while (table.mask < 2 * fine->list.count)
        table.mask = table.mask * 2 + 1;
    table.slots = numbers_filled(&scratch, table.mask + 1, NONE);
    uint32_t *seen_on = numbers_filled(&scratch, graph->node_count, NONE);

    Nets nets = {0};
    for (uint32_t i = 0; i < fine->list.count; i++) {
        Net net = fine->list.items[i];
        Numbers fine_nodes = net_nodes(fine, &net);
        vec_reserve(arena, &nets.nodes, fine_nodes.count);
        uint32_t *nodes = nets.nodes.items + nets.nodes.count;
        uint64_t size = 0;
        net.first = (uint32_t)nets.nodes.count;
        net.count = 0;
        EACH (node, fine_nodes) {
            uint32_t cluster = cluster_of[node];
            if (seen_on[cluster] == i)
                continue;
            seen_on[cluster] = i;
            nodes[net.count++] = cluster;
            size += graph->nodes[cluster].size;
        }
        bool is_whole = net.count == 1, is_always_cut = !are_copies && size > graph->largest_part;
        if (are_copies ? is_whole : is_always_cut && !is_whole)
            graph->nodes[nodes[0]].exports += net.exports;
        if (!is_whole && !is_always_cut)
            add_or_merge(arena, table, &nets, net);
    }
    nets.of_node = index_nets(arena, &scratch, &nets, graph->node_count);
    arena_free(&scratch);
    return nets;
}

Hypergraph hypergraph_contract(Arena *arena, const Hypergraph *fine, const uint32_t *cluster_of,
                               uint32_t cluster_count)
{
    Hypergraph graph = {cluster_count, .nodes = NEW_ARRAY(arena, Weight, cluster_count),
                        .largest_part = fine->largest_part};
    for (uint32_t cluster = 0; cluster < cluster_count; cluster++)
        graph.nodes[cluster].label = NONE;

    Arena scratch = {0};
    Pairs arcs = {0};
    vec_reserve(&scratch, &arcs, fine->uses.starts[fine->node_count]);
    for (uint32_t node = 0; node < fine->node_count; node++) {
        absorb(&graph.nodes[cluster_of[node]], &fine->nodes[node]);
        EACH (used, lists_get(&fine->uses, node))
            vec_push(&scratch, &arcs, (Pair){cluster_of[node], cluster_of[used]});
    }
    graph.uses = lists_from_arcs(arena, cluster_count, arcs);
    arena_free(&scratch);

    graph.users = lists_reverse(arena, &graph.uses);
    graph.cuts = contract_nets(arena, &fine->cuts, cluster_of, &graph, false);
    graph.copies = contract_nets(arena, &fine->copies, cluster_of, &graph, true);
    return graph;
}

uint32_t *hypergraph_order(Arena *arena, const Hypergraph *graph)
{
    uint32_t *place_of = NEW_ARRAY(arena, uint32_t, graph->node_count);
    uint32_t *order = NEW_ARRAY(arena, uint32_t, graph->node_count);
    lists_components(arena, &graph->uses, place_of);
    for (uint32_t node = 0; node < graph->node_count; node++)
        order[place_of[node]] = node;
    return order;
}

size_t hypergraph_work(const Hypergraph *graph)
{
    return graph->node_count + graph->uses.starts[graph->node_count] + graph->cuts.nodes.count +
           graph->copies.nodes.count;
}
