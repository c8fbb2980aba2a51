// The order of the parts is never broken: a node that moves up drags along those of its users that
// would be left below it, and one that moves down, what it uses. Capacities may be, at a price that
// rises while they are and falls while they are not, so the walk can cross between full splits.
#include "plan/anneal.h"

#include <float.h>

#define LAST_HEAT 0.25  // in symbols: cold enough that the walk only goes down or sideways
#define PRICE_STEP 1.3  // per sweep
#define PRICE_RANGE 1e6 // either way from the first price
#define MOVING NONE     // the part of a node whose move is being weighed

enum {
    SHORTEST_SWEEP = 16,
    LONGEST_DRAG = 32, // nodes
};

typedef struct {
    uint64_t size, exports;
    uint32_t nodes, pins;
} Load;

typedef struct {
    Load load;
    Capacity capacity;
    uint32_t label;
    double excess;
} Bin;

typedef struct {
    const Hypergraph *graph;
    uint32_t part_count;
    bool has_homes;
    uint32_t *part_of;
    Bin *bins;
    bool *is_cut;  // by net
    int64_t *grip; // by node: the cost of its whole nets, less that of its cut ones
    int64_t cost;
    uint32_t faulty_bins;
    double excess;
    double fault; // the excess of an empty part, or of a second pin: about one node's worth

    uint32_t moves;                 // how many have been weighed
    uint32_t *cut_seen, *copy_seen; // by net: the latest move that looked at it
    Numbers flipped;                // the nets that the latest move cuts or mends

    Split *best;
    Numbers moved; // since `best` was last brought up to date
    bool *has_moved;
} Walk;

typedef struct {
    uint32_t from, to;
    Numbers nodes;
    int64_t cost;
    Load left, joined; // the two parts, afterwards
} Move;

static double load_excess(const Walk *walk, const Load *load, const Capacity *capacity)
{
    double excess = walk->fault * (!load->nodes + (load->pins > 1 ? load->pins - 1 : 0));
    if (load->size > capacity->size)
        excess += (double)(load->size - capacity->size) / (double)capacity->size;
    if (load->exports > capacity->exports)
        excess += (double)(load->exports - capacity->exports) / (double)capacity->exports;
    return excess;
}

static void set_load(Walk *walk, uint32_t part, Load load)
{
    Bin *bin = &walk->bins[part];
    double excess = load_excess(walk, &load, &bin->capacity);
    walk->faulty_bins += (uint32_t)((excess > 0) - (bin->excess > 0));
    walk->excess = walk->faulty_bins ? walk->excess + excess - bin->excess : 0;
    bin->load = load;
    bin->excess = excess;
}

static Load load_plus(Load load, const Weight *node)
{
    return (Load){load.size + node->size, load.exports + node->exports, load.nodes + 1,
                  load.pins + node->pinned};
}

static Load load_minus(Load load, const Weight *node)
{
    return (Load){load.size - node->size, load.exports - node->exports, load.nodes - 1,
                  load.pins - node->pinned};
}

static bool all_bound_for(const Walk *walk, Numbers nodes, uint32_t part)
{
    EACH (node, nodes)
        if (walk->part_of[node] != part && walk->part_of[node] != MOVING)
            return false;
    return true;
}

static bool any_in(const Walk *walk, Numbers nodes, uint32_t part)
{
    EACH (node, nodes)
        if (walk->part_of[node] == part)
            return true;
    return false;
}

static int64_t moving_cost(const Walk *walk, const Weight *node, uint32_t part)
{
    return node->label == walk->bins[part].label ? 0 : node->stay;
}

static void add_grip(Walk *walk, uint32_t index, int64_t times)
{
    const Net *net = &walk->graph->cuts.list.items[index];
    int64_t grip = times * (walk->is_cut[index] ? -net_cost(net) : net_cost(net));
    EACH (node, net_nodes(&walk->graph->cuts, net))
        walk->grip[node] += grip;
}

static void count_nets(Walk *walk, Load *loads, Arena *scratch)
{
    const Nets *cuts = &walk->graph->cuts, *copies = &walk->graph->copies;
    for (uint32_t i = 0; i < cuts->list.count; i++) {
        const Net *net = &cuts->list.items[i];
        uint32_t part = walk->part_of[cuts->nodes.items[net->first]];
        walk->is_cut[i] = !all_bound_for(walk, net_nodes(cuts, net), part);
        add_grip(walk, i, 1);
        if (walk->is_cut[i]) {
            walk->cost += net_cost(net);
            loads[part].exports += net->exports;
        }
    }
    uint32_t *seen_on = numbers_filled(scratch, walk->part_count, NONE);
    for (uint32_t i = 0; i < copies->list.count; i++) {
        EACH (node, net_nodes(copies, &copies->list.items[i])) {
            uint32_t part = walk->part_of[node];
            if (seen_on[part] != i)
                loads[part].exports += copies->list.items[i].exports;
            seen_on[part] = i;
        }
    }
}

static Walk start_walk(Arena *scratch, const Hypergraph *graph, const Goal *goal, Split *split)
{
    uint32_t count = graph->node_count;
    Walk walk = {
        .graph = graph,
        .part_count = goal->part_count,
        .has_homes = goal->has_homes,
        .part_of = NEW_ARRAY(scratch, uint32_t, count),
        .bins = NEW_ARRAY(scratch, Bin, goal->part_count),
        .is_cut = NEW_ARRAY(scratch, bool, graph->cuts.list.count),
        .grip = NEW_ARRAY(scratch, int64_t, count),
        .fault = (double)goal->part_count / count,
        .cut_seen = NEW_ARRAY(scratch, uint32_t, graph->cuts.list.count),
        .copy_seen = NEW_ARRAY(scratch, uint32_t, graph->copies.list.count),
        .flipped.items = NEW_ARRAY(scratch, uint32_t, graph->cuts.list.count),
        .best = split,
        .moved.items = NEW_ARRAY(scratch, uint32_t, count),
        .has_moved = NEW_ARRAY(scratch, bool, count),
    };
    memcpy(walk.part_of, split->part_of, count * sizeof *walk.part_of);

    uint32_t *labels = split_labels(scratch, graph, goal, walk.part_of);
    for (uint32_t part = 0; part < goal->part_count; part++) {
        uint32_t label = walk.bins[part].label = labels[part];
        walk.bins[part].capacity = label == NONE ? goal->capacity : goal->label_capacity[label];
    }
    Load *loads = NEW_ARRAY(scratch, Load, goal->part_count);
    for (uint32_t node = 0; node < count; node++) {
        uint32_t part = walk.part_of[node];
        loads[part] = load_plus(loads[part], &graph->nodes[node]);
        walk.cost += moving_cost(&walk, &graph->nodes[node], part);
    }
    count_nets(&walk, loads, scratch);
    for (uint32_t part = 0; part < goal->part_count; part++)
        set_load(&walk, part, loads[part]);
    split->cost = walk.cost;
    split->excess = walk.excess;
    return walk;
}

// Any part; but among many, that is seldom a good one, so mostly a neighbour's or the next.
static uint32_t choose_part(const Walk *walk, uint32_t node, Random *random)
{
    uint32_t own = walk->part_of[node], way = random_below(random, 4);
    const Nets *cuts = &walk->graph->cuts;
    Numbers nets = lists_get(&cuts->of_node, node);
    if (way < 2 && nets.count) {
        const Net *net = &cuts->list.items[random_item(random, nets)];
        uint32_t part = walk->part_of[random_item(random, net_nodes(cuts, net))];
        if (part != own)
            return part;
    }
    uint32_t next = own + 2 * random_below(random, 2) - 1;
    if (way < 3 && next < walk->part_count)
        return next;
    return (own + 1 + random_below(random, walk->part_count - 1)) % walk->part_count;
}

// A part takes the name of its pinned node, which therefore cannot leave the files that bear it.
static bool holds_label(const Walk *walk, uint32_t node, uint32_t part)
{
    return walk->has_homes && walk->graph->nodes[node].pinned && walk->bins[part].load.pins == 1;
}

// The least that moving the first node alone could make things worse. Most nodes lie deep within
// their parts, and this turns them down without a look at their nets.
static double least_harm(const Walk *walk, const Move *move, double price)
{
    uint32_t node = move->nodes.items[0];
    return (double)(walk->grip[node] - walk->graph->nodes[node].stay) -
           price * (walk->bins[move->from].excess + walk->bins[move->to].excess);
}

// Adds the nodes that the first drags along. False if they are too many, or not all of its part.
static bool gather(Walk *walk, Move *move, size_t most)
{
    bool up = move->to > move->from;
    const Lists *followers = up ? &walk->graph->users : &walk->graph->uses;
    walk->part_of[move->nodes.items[0]] = MOVING;
    for (size_t i = 0; i < move->nodes.count; i++) {
        if (holds_label(walk, move->nodes.items[i], move->from))
            return false;
        EACH (follower, lists_get(followers, move->nodes.items[i])) {
            uint32_t part = walk->part_of[follower];
            if (part == MOVING || (up ? part >= move->to : part <= move->to))
                continue;
            if (part != move->from || move->nodes.count == most)
                return false;
            walk->part_of[follower] = MOVING;
            move->nodes.items[move->nodes.count++] = follower;
        }
    }
    return true;
}

static void weigh_cuts(Walk *walk, Move *move, uint32_t node)
{
    const Nets *nets = &walk->graph->cuts;
    EACH (index, lists_get(&nets->of_node, node)) {
        if (walk->cut_seen[index] == walk->moves)
            continue;
        walk->cut_seen[index] = walk->moves;
        const Net *net = &nets->list.items[index];
        bool was_cut = walk->is_cut[index];
        bool is_cut = !all_bound_for(walk, net_nodes(nets, net), move->to);
        if (is_cut != was_cut) {
            move->cost += is_cut ? net_cost(net) : -net_cost(net);
            walk->flipped.items[walk->flipped.count++] = index;
        }
        if (!net->exports)
            continue;
        uint32_t leader = walk->part_of[nets->nodes.items[net->first]];
        if (was_cut && (leader == MOVING || leader == move->to))
            (leader == MOVING ? &move->left : &move->joined)->exports -= net->exports;
        if (is_cut && (leader == MOVING || leader == move->to))
            move->joined.exports += net->exports;
        if (!was_cut && leader == move->from)
            move->left.exports += net->exports;
    }
}

static void weigh_copies(Walk *walk, Move *move, uint32_t node)
{
    const Nets *nets = &walk->graph->copies;
    EACH (index, lists_get(&nets->of_node, node)) {
        if (walk->copy_seen[index] == walk->moves)
            continue;
        walk->copy_seen[index] = walk->moves;
        const Net *net = &nets->list.items[index];
        if (!any_in(walk, net_nodes(nets, net), move->from))
            move->left.exports -= net->exports;
        if (!any_in(walk, net_nodes(nets, net), move->to))
            move->joined.exports += net->exports;
    }
}

// How much worse the move would make things.
static double weigh(Walk *walk, Move *move, double price)
{
    const Bin *from = &walk->bins[move->from], *to = &walk->bins[move->to];
    move->left = from->load;
    move->joined = to->load;
    walk->moves++;
    walk->flipped.count = 0;
    EACH (index, move->nodes) {
        const Weight *node = &walk->graph->nodes[index];
        move->left = load_minus(move->left, node);
        move->joined = load_plus(move->joined, node);
        move->cost += moving_cost(walk, node, move->to) - moving_cost(walk, node, move->from);
        weigh_cuts(walk, move, index);
        weigh_copies(walk, move, index);
    }
    double excess = load_excess(walk, &move->left, &from->capacity) - from->excess +
                    load_excess(walk, &move->joined, &to->capacity) - to->excess;
    return (double)move->cost + price * excess;
}

static void make_move(Walk *walk, const Move *move)
{
    walk->cost += move->cost;
    set_load(walk, move->from, move->left);
    set_load(walk, move->to, move->joined);
    EACH (net, walk->flipped) {
        walk->is_cut[net] = !walk->is_cut[net];
        add_grip(walk, net, 2);
    }
    EACH (node, move->nodes) {
        walk->part_of[node] = move->to;
        if (!walk->has_moved[node])
            walk->moved.items[walk->moved.count++] = node;
        walk->has_moved[node] = true;
    }
}

static void keep_if_best(Walk *walk)
{
    Split now = {walk->best->part_of, walk->excess, walk->cost};
    if (!split_is_better(&now, walk->best))
        return;
    *walk->best = now;
    EACH (node, walk->moved) {
        now.part_of[node] = walk->part_of[node];
        walk->has_moved[node] = false;
    }
    walk->moved.count = 0;
}

static void sweep(Walk *walk, double temperature, double price, Random *random)
{
    uint32_t count = walk->graph->node_count, nodes[LONGEST_DRAG];
    for (uint32_t step = 0; step < count || step < SHORTEST_SWEEP; step++) {
        nodes[0] = random_below(random, count);
        Move move = {walk->part_of[nodes[0]], choose_part(walk, nodes[0], random),
                     .nodes = {nodes, 1, 0}};
        // Dragging is dear, so a move may take in N nodes only once in N times.
        uint32_t most = LONGEST_DRAG / (1 + random_below(random, LONGEST_DRAG));
        double tolerance = temperature * random_tolerance(random);
        if (least_harm(walk, &move, price) < tolerance * most && gather(walk, &move, most) &&
            weigh(walk, &move, price) < tolerance) {
            make_move(walk, &move);
            keep_if_best(walk);
        } else {
            EACH (node, move.nodes)
                walk->part_of[node] = move.from;
        }
    }
}

// What a node has at stake, on average. Ties are left out: they are not for trading.
static double typical_stake(const Hypergraph *graph)
{
    double total = 0;
    EACH (net, graph->cuts.list)
        total += net.symbols;
    for (uint32_t node = 0; node < graph->node_count; node++)
        total += (double)graph->nodes[node].stay;
    return 1 + total / graph->node_count;
}

void anneal(const Hypergraph *graph, const Goal *goal, Schedule schedule, Random *random,
            Split *split)
{
    Arena scratch = {0};
    Walk walk = start_walk(&scratch, graph, goal, split);
    double stake = typical_stake(graph), first_price = stake / walk.fault, price = first_price;
    for (uint32_t done = 0; done < schedule.sweeps && goal->part_count > 1; done++) {
        double left = 1 - (double)(done + 1) / schedule.sweeps;
        sweep(&walk, LAST_HEAT + schedule.heat * stake * left * left,
              schedule.strict ? DBL_MAX : price, random);
        if (walk.faulty_bins && price < first_price * PRICE_RANGE)
            price *= PRICE_STEP;
        else if (!walk.faulty_bins && price > first_price / PRICE_RANGE)
            price /= PRICE_STEP;
    }
    arena_free(&scratch);
}
