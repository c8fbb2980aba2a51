// Every move keeps the parts in order: a node that moves up takes with it those of its users that
// would be left below it, and one that moves down takes what it uses. A move may overfill a part,
// for a penalty that rises while any part is overfull and falls while none is. That lets the
// annealer get from one tight split to another.
#include "plan/anneal.h"

#include <float.h>

#define FINAL_TEMPERATURE 0.25 // in symbols: so low that no move raises the cost
#define PENALTY_STEP 1.3       // per sweep
#define PENALTY_RANGE 1e6      // either way from the first penalty
#define MOVING NONE            // the part of a node whose move is being evaluated

enum {
    SHORTEST_SWEEP = 16,
    LARGEST_MOVE = 32, // nodes
};

typedef struct {
    uint64_t size, exports;
    uint32_t nodes, pins;
} PartLoad;

typedef struct {
    PartLoad load;
    Capacity capacity;
    uint32_t label;
    double excess;
} Bin;

typedef struct {
    const Hypergraph *graph;
    uint32_t part_count;
    bool has_homes;
    bool moves_singly; // no node takes others with it
    uint32_t *part_of;
    Bin *bins;
    bool *is_cut;    // by net
    int64_t *gain;   // by node: the cost of its cut nets, less that of its uncut ones
    int64_t *volume; // by node: the cost of all its nets
    int64_t cost;
    uint32_t infeasible_bins;
    double excess;
    double unit_excess; // the excess of an empty part, or of a second pin: about one node's worth

    uint32_t moves;                 // how many have been evaluated
    uint32_t *cut_seen, *copy_seen; // by net: the latest move that looked at it
    Numbers flipped;                // the nets that the latest move cuts or uncuts

    Split *best;
    Numbers moved; // since `best` was last brought up to date
    bool *has_moved;
} Annealer;

typedef struct {
    uint32_t from, to;
    Numbers nodes;
    int64_t cost;
    int64_t least_cost;    // given the nets that have been looked at so far
    PartLoad left, joined; // the two parts, afterwards
} NodeMove;

static double load_excess(const Annealer *annealer, const PartLoad *load, const Capacity *capacity)
{
    double excess = annealer->unit_excess * (!load->nodes + (load->pins > 1 ? load->pins - 1 : 0));
    if (load->size > capacity->size)
        excess += (double)(load->size - capacity->size) / (double)capacity->size;
    if (load->exports > capacity->exports)
        excess += (double)(load->exports - capacity->exports) / (double)capacity->exports;
    return excess;
}

static void set_load(Annealer *annealer, uint32_t part, PartLoad load)
{
    Bin *bin = &annealer->bins[part];
    double excess = load_excess(annealer, &load, &bin->capacity);
    annealer->infeasible_bins += (uint32_t)((excess > 0) - (bin->excess > 0));
    annealer->excess = annealer->infeasible_bins ? annealer->excess + excess - bin->excess : 0;
    bin->load = load;
    bin->excess = excess;
}

static PartLoad load_plus(PartLoad load, const Weight *node)
{
    return (PartLoad){load.size + node->size, load.exports + node->exports, load.nodes + 1,
                      load.pins + node->pinned};
}

static PartLoad load_minus(PartLoad load, const Weight *node)
{
    return (PartLoad){load.size - node->size, load.exports - node->exports, load.nodes - 1,
                      load.pins - node->pinned};
}

static bool all_end_up_in(const Annealer *annealer, Numbers nodes, uint32_t part)
{
    EACH (node, nodes)
        if (annealer->part_of[node] != part && annealer->part_of[node] != MOVING)
            return false;
    return true;
}

static bool any_in(const Annealer *annealer, Numbers nodes, uint32_t part)
{
    EACH (node, nodes)
        if (annealer->part_of[node] == part)
            return true;
    return false;
}

static int64_t moving_cost(const Annealer *annealer, const Weight *node, uint32_t part)
{
    return node->label == annealer->bins[part].label ? 0 : node->move_cost;
}

static void add_gain(Annealer *annealer, uint32_t index, int64_t times)
{
    const Net *net = &annealer->graph->cuts.list.items[index];
    int64_t gain = (annealer->is_cut[index] ? times : -times) * net->symbols;
    EACH (node, net_nodes(&annealer->graph->cuts, net))
        annealer->gain[node] += gain;
}

static void count_nets(Annealer *annealer, PartLoad *loads, Arena *scratch)
{
    const Nets *cuts = &annealer->graph->cuts, *copies = &annealer->graph->copies;
    for (uint32_t i = 0; i < cuts->list.count; i++) {
        const Net *net = &cuts->list.items[i];
        uint32_t part = annealer->part_of[cuts->nodes.items[net->first]];
        annealer->is_cut[i] = !all_end_up_in(annealer, net_nodes(cuts, net), part);
        add_gain(annealer, i, 1);
        EACH (node, net_nodes(cuts, net))
            annealer->volume[node] += net->symbols;
        if (annealer->is_cut[i]) {
            annealer->cost += net->symbols;
            loads[part].exports += net->exports;
        }
    }
    uint32_t *seen_on = numbers_filled(scratch, annealer->part_count, NONE);
    for (uint32_t i = 0; i < copies->list.count; i++) {
        EACH (node, net_nodes(copies, &copies->list.items[i])) {
            uint32_t part = annealer->part_of[node];
            if (seen_on[part] != i)
                loads[part].exports += copies->list.items[i].exports;
            seen_on[part] = i;
        }
    }
}

static Annealer start_annealer(Arena *scratch, const Hypergraph *graph, const Goal *goal,
                               Split *split)
{
    uint32_t count = graph->node_count;
    Annealer annealer = {
        .graph = graph,
        .part_count = goal->part_count,
        .has_homes = goal->has_homes,
        .moves_singly = !hypergraph_has_arcs(graph),
        .part_of = NEW_ARRAY(scratch, uint32_t, count),
        .bins = NEW_ARRAY(scratch, Bin, goal->part_count),
        .is_cut = NEW_ARRAY(scratch, bool, graph->cuts.list.count),
        .gain = NEW_ARRAY(scratch, int64_t, count),
        .volume = NEW_ARRAY(scratch, int64_t, count),
        .unit_excess = (double)goal->part_count / count,
        .cut_seen = NEW_ARRAY(scratch, uint32_t, graph->cuts.list.count),
        .copy_seen = NEW_ARRAY(scratch, uint32_t, graph->copies.list.count),
        .flipped.items = NEW_ARRAY(scratch, uint32_t, graph->cuts.list.count),
        .best = split,
        .moved.items = NEW_ARRAY(scratch, uint32_t, count),
        .has_moved = NEW_ARRAY(scratch, bool, count),
    };
    memcpy(annealer.part_of, split->part_of, count * sizeof *annealer.part_of);

    uint32_t *labels = split_labels(scratch, graph, goal, annealer.part_of);
    for (uint32_t part = 0; part < goal->part_count; part++) {
        uint32_t label = annealer.bins[part].label = labels[part];
        annealer.bins[part].capacity = label == NONE ? goal->capacity : goal->label_capacity[label];
    }
    PartLoad *loads = NEW_ARRAY(scratch, PartLoad, goal->part_count);
    for (uint32_t node = 0; node < count; node++) {
        uint32_t part = annealer.part_of[node];
        loads[part] = load_plus(loads[part], &graph->nodes[node]);
        annealer.cost += moving_cost(&annealer, &graph->nodes[node], part);
    }
    count_nets(&annealer, loads, scratch);
    for (uint32_t part = 0; part < goal->part_count; part++)
        set_load(&annealer, part, loads[part]);
    split->cost = annealer.cost;
    split->excess = annealer.excess;
    return annealer;
}

// Among many parts a random one is seldom good, so prefer a neighbour's part or an adjacent one.
static uint32_t choose_part(const Annealer *annealer, uint32_t node, Random *random)
{
    uint32_t own = annealer->part_of[node], way = random_below(random, 4);
    const Nets *cuts = &annealer->graph->cuts;
    Numbers nets = lists_get(&cuts->of_node, node);
    if (way < 2 && nets.count) {
        const Net *net = &cuts->list.items[random_item(random, nets)];
        uint32_t part = annealer->part_of[random_item(random, net_nodes(cuts, net))];
        if (part != own)
            return part;
    }
    uint32_t next = own + 2 * random_below(random, 2) - 1;
    if (way < 3 && next < annealer->part_count)
        return next;
    return (own + 1 + random_below(random, annealer->part_count - 1)) % annealer->part_count;
}

// A part takes its label from its only pinned node, so that node must not move.
static bool holds_label(const Annealer *annealer, uint32_t node, uint32_t part)
{
    return annealer->has_homes && annealer->graph->nodes[node].pinned &&
           annealer->bins[part].load.pins == 1;
}

// A lower bound on the cost of moving the first node alone. Most nodes lie deep within their parts,
// and this rejects their moves without a look at their nets.
static double delta_bound(const Annealer *annealer, const NodeMove *move, double penalty)
{
    uint32_t index = move->nodes.items[0];
    const Weight *node = &annealer->graph->nodes[index];
    const Bin *from = &annealer->bins[move->from], *to = &annealer->bins[move->to];
    PartLoad left = {from->load.size - node->size, .nodes = 1},
             joined = {to->load.size + node->size, .nodes = 1};
    double excess = -from->excess - to->excess;
    if (annealer->moves_singly)
        excess += load_excess(annealer, &left, &from->capacity) +
                  load_excess(annealer, &joined, &to->capacity);
    return (double)(-annealer->gain[index] - node->move_cost) + penalty * excess;
}

// Adds the nodes that must move with the first. False if they are too many, or in another part.
static bool add_followers(Annealer *annealer, NodeMove *move, size_t most)
{
    bool up = move->to > move->from;
    const Lists *followers = up ? &annealer->graph->users : &annealer->graph->uses;
    annealer->part_of[move->nodes.items[0]] = MOVING;
    for (size_t i = 0; i < move->nodes.count; i++) {
        if (holds_label(annealer, move->nodes.items[i], move->from))
            return false;
        EACH (follower, lists_get(followers, move->nodes.items[i])) {
            uint32_t part = annealer->part_of[follower];
            if (part == MOVING || (up ? part >= move->to : part <= move->to))
                continue;
            if (part != move->from || move->nodes.count == most)
                return false;
            annealer->part_of[follower] = MOVING;
            move->nodes.items[move->nodes.count++] = follower;
        }
    }
    return true;
}

// Gives up, and returns false, once the cost is sure to reach `limit`.
static bool evaluate_cuts(Annealer *annealer, NodeMove *move, uint32_t node, double limit)
{
    const Nets *nets = &annealer->graph->cuts;
    EACH (index, lists_get(&nets->of_node, node)) {
        if ((double)move->least_cost >= limit)
            return false;
        const Net *net = &nets->list.items[index];
        bool was_cut = annealer->is_cut[index];
        if (annealer->cut_seen[index] == annealer->moves) {
            move->least_cost += (int64_t)was_cut * net->symbols; // its saving was counted twice
            continue;
        }
        annealer->cut_seen[index] = annealer->moves;
        bool is_cut = !all_end_up_in(annealer, net_nodes(nets, net), move->to);
        move->least_cost += (int64_t)(is_cut & (was_cut | (move->nodes.count > 1))) * net->symbols;
        if (is_cut != was_cut) {
            move->cost += is_cut ? net->symbols : -(int64_t)net->symbols;
            annealer->flipped.items[annealer->flipped.count++] = index;
        }
        if (!net->exports)
            continue;
        uint32_t source_part = annealer->part_of[nets->nodes.items[net->first]];
        if (was_cut && (source_part == MOVING || source_part == move->to))
            (source_part == MOVING ? &move->left : &move->joined)->exports -= net->exports;
        if (is_cut && (source_part == MOVING || source_part == move->to))
            move->joined.exports += net->exports;
        if (!was_cut && source_part == move->from)
            move->left.exports += net->exports;
    }
    return true;
}

static void evaluate_copies(Annealer *annealer, NodeMove *move, uint32_t node)
{
    const Nets *nets = &annealer->graph->copies;
    EACH (index, lists_get(&nets->of_node, node)) {
        if (annealer->copy_seen[index] == annealer->moves)
            continue;
        annealer->copy_seen[index] = annealer->moves;
        const Net *net = &nets->list.items[index];
        if (!any_in(annealer, net_nodes(nets, net), move->from))
            move->left.exports -= net->exports;
        if (!any_in(annealer, net_nodes(nets, net), move->to))
            move->joined.exports += net->exports;
    }
}

// The most that a node's nets can take off the cost of a move. Alone, it cuts all that are whole.
static int64_t best_saving(const Annealer *annealer, const NodeMove *move, uint32_t node)
{
    int64_t gain = annealer->gain[node];
    return move->nodes.count == 1 ? gain : (gain + annealer->volume[node]) / 2;
}

static double excess_change(const Annealer *annealer, const NodeMove *move, PartLoad left,
                            PartLoad joined)
{
    const Bin *from = &annealer->bins[move->from], *to = &annealer->bins[move->to];
    return load_excess(annealer, &left, &from->capacity) - from->excess +
           load_excess(annealer, &joined, &to->capacity) - to->excess;
}

// Whether the move would add less than `tolerance` to cost plus penalty.
static bool evaluate(Annealer *annealer, NodeMove *move, double penalty, double tolerance)
{
    move->left = annealer->bins[move->from].load;
    move->joined = annealer->bins[move->to].load;
    annealer->moves++;
    annealer->flipped.count = 0;
    EACH (index, move->nodes) {
        const Weight *node = &annealer->graph->nodes[index];
        move->left = load_minus(move->left, node);
        move->joined = load_plus(move->joined, node);
        move->cost +=
            moving_cost(annealer, node, move->to) - moving_cost(annealer, node, move->from);
        move->least_cost -= best_saving(annealer, move, index);
    }
    move->least_cost += move->cost;
    PartLoad left = move->left, joined = move->joined;
    left.exports = joined.exports = 0; // they depend on the nets
    double limit = tolerance - penalty * excess_change(annealer, move, left, joined);
    EACH (index, move->nodes)
        if (!evaluate_cuts(annealer, move, index, limit))
            return false;
    EACH (index, move->nodes)
        evaluate_copies(annealer, move, index);
    return (double)move->cost + penalty * excess_change(annealer, move, move->left, move->joined) <
           tolerance;
}

static void make_move(Annealer *annealer, const NodeMove *move)
{
    annealer->cost += move->cost;
    set_load(annealer, move->from, move->left);
    set_load(annealer, move->to, move->joined);
    EACH (net, annealer->flipped) {
        annealer->is_cut[net] = !annealer->is_cut[net];
        add_gain(annealer, net, 2);
    }
    EACH (node, move->nodes) {
        annealer->part_of[node] = move->to;
        if (!annealer->has_moved[node])
            annealer->moved.items[annealer->moved.count++] = node;
        annealer->has_moved[node] = true;
    }
}

static void keep_if_best(Annealer *annealer)
{
    Split now = {annealer->best->part_of, annealer->excess, annealer->cost};
    if (!split_is_better(&now, annealer->best))
        return;
    *annealer->best = now;
    EACH (node, annealer->moved) {
        now.part_of[node] = annealer->part_of[node];
        annealer->has_moved[node] = false;
    }
    annealer->moved.count = 0;
}

static void sweep(Annealer *annealer, double temperature, double penalty, Random *random)
{
    uint32_t count = annealer->graph->node_count, nodes[LARGEST_MOVE];
    for (uint32_t step = 0; step < count || step < SHORTEST_SWEEP; step++) {
        nodes[0] = random_below(random, count);
        NodeMove move = {annealer->part_of[nodes[0]], choose_part(annealer, nodes[0], random),
                         .nodes = {nodes, 1, 0}};
        // Large moves are slow to evaluate, so only one try in N may move N nodes.
        uint32_t most =
            annealer->moves_singly ? 1 : LARGEST_MOVE / (1 + random_below(random, LARGEST_MOVE));
        double tolerance = temperature * random_tolerance(random);
        if (delta_bound(annealer, &move, penalty) < tolerance * most &&
            add_followers(annealer, &move, most) && evaluate(annealer, &move, penalty, tolerance)) {
            make_move(annealer, &move);
            keep_if_best(annealer);
        } else {
            EACH (node, move.nodes)
                annealer->part_of[node] = move.from;
        }
    }
}

static double average_node_cost(const Hypergraph *graph)
{
    double total = 0;
    EACH (net, graph->cuts.list)
        total += net.symbols;
    for (uint32_t node = 0; node < graph->node_count; node++)
        total += (double)graph->nodes[node].move_cost;
    return 1 + total / graph->node_count;
}

void anneal(const Hypergraph *graph, const Goal *goal, Schedule schedule, Random *random,
            Split *split)
{
    Arena scratch = {0};
    Annealer annealer = start_annealer(&scratch, graph, goal, split);
    double scale = average_node_cost(graph), first_penalty = scale / annealer.unit_excess,
           penalty = first_penalty;
    for (uint32_t done = 0; done < schedule.sweeps && goal->part_count > 1; done++) {
        double left = 1 - (double)(done + 1) / schedule.sweeps;
        sweep(&annealer, FINAL_TEMPERATURE + schedule.temperature * scale * left * left,
              schedule.strict ? DBL_MAX : penalty, random);
        if (annealer.infeasible_bins && penalty < first_penalty * PENALTY_RANGE)
            penalty *= PENALTY_STEP;
        else if (!annealer.infeasible_bins && penalty > first_penalty / PENALTY_RANGE)
            penalty /= PENALTY_STEP;
    }
    arena_free(&scratch);
}
