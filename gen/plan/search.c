// One run is multilevel: it coarsens the graph, splits the few clusters that are left, and anneals
// at each level on the way back. The first runs found a population, and the rest breed from it: a
// child coarsens only what both its parents keep together, so that the pieces on which they differ
// become single moves.
#include "plan/search.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "plan/anneal.h"
#include "plan/coarsen.h"
#include "plan/start.h"

#define FRESH_HEAT 1.0
#define BRED_HEAT 0.3
#define REFINING_HEAT 0.1

enum {
    BROOD = 4, // runs that go on at once
    FEWEST_FOUNDERS = 2 * BROOD,
    FEWEST_RUNS = 3 * BROOD,
    MOST_RUNS = 40 * BROOD,
    TOTAL_WORK = 5 * 1000 * 1000, // runs, times the size of the graph
    CLUSTERS_PER_PART = 8,
    REFINING_SWEEPS = 12,
    // The coarsest graph gets the time of this many sweeps of the finest, or twice that if fresh.
    COARSEST_SWEEPS = 15,
    LEAST_WORK = 4000, // added to the finest's, so that a small one is searched well
    // A tiny graph has few splits, and more than this would only find them again.
    RUNS_PER_NODE = 4,
    SWEEPS_PER_NODE = 12,
};

typedef struct {
    const Goal *goal;
    Random random;
    size_t work; // of the finest graph
    bool flat;   // it does not coarsen
} Run;

static size_t clamp(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

static uint32_t *project(Arena *arena, const uint32_t *part_of, const uint32_t *cluster_of,
                         uint32_t node_count)
{
    if (!part_of)
        return NULL;
    uint32_t *coarse = NEW_ARRAY(arena, uint32_t, node_count);
    for (uint32_t node = 0; node < node_count; node++)
        coarse[cluster_of[node]] = part_of[node];
    return coarse;
}

static void solve_coarsest(Run *run, const Hypergraph *graph, const uint32_t *parent, Split *split)
{
    if (parent)
        memcpy(split->part_of, parent, graph->node_count * sizeof *parent);
    else
        start_by_packing(graph, run->goal, &run->random, split->part_of);
    size_t sweeps =
        (run->work + LEAST_WORK) * COARSEST_SWEEPS * (parent ? 1 : 2) / hypergraph_work(graph);
    sweeps = clamp(sweeps, 0, (size_t)graph->node_count * SWEEPS_PER_NODE);
    anneal(graph, run->goal, (Schedule){parent ? BRED_HEAT : FRESH_HEAT, (uint32_t)sweeps, false},
           &run->random, split);
}

// Starts from `rules.first`, if there is one. The recursion is shallow, since each level is a
// fraction of the one before.
static void solve(Run *run, const Hypergraph *graph, ClusterRules rules, Split *split)
{
    Arena scratch = {0};
    uint32_t count = graph->node_count, cluster_count = count, parts = run->goal->part_count;
    uint32_t *cluster_of = NEW_ARRAY(&scratch, uint32_t, count);
    if (!run->flat && count / CLUSTERS_PER_PART > parts) {
        cluster_count = coarsen(graph, rules, &run->random, cluster_of);
        if (!rules.swallow && cluster_count > count - count / 3) {
            rules.swallow = true; // blunter, but the graph is too dense for anything else
            cluster_count = coarsen(graph, rules, &run->random, cluster_of);
        }
    }

    if (cluster_count >= count - count / 8 || cluster_count < parts) {
        solve_coarsest(run, graph, rules.first, split);
    } else {
        Hypergraph coarse = hypergraph_contract(&scratch, graph, cluster_of, cluster_count);
        Split coarse_split = {.part_of = NEW_ARRAY(&scratch, uint32_t, cluster_count)};
        rules.first = project(&scratch, rules.first, cluster_of, count);
        rules.second = project(&scratch, rules.second, cluster_of, count);
        solve(run, &coarse, rules, &coarse_split);
        for (uint32_t node = 0; node < count; node++)
            split->part_of[node] = coarse_split.part_of[cluster_of[node]];
        anneal(graph, run->goal, (Schedule){REFINING_HEAT, REFINING_SWEEPS, false}, &run->random,
               split);
    }
    arena_free(&scratch);
}

// Clusters that may close no cycle are drawn to the arcs between subsystems, since those within one
// nearly always have a longer path beside them. A split that ignores the order has no such bias,
// and it takes little to put it in order if each of its pieces is one subsystem. How many of those
// make a part is not known, so runs try different numbers.
static void start_unordered(Arena *arena, Run *run, const Hypergraph *graph, uint32_t per_part,
                            ClusterRules *rules)
{
    Hypergraph unordered = *graph;
    unordered.uses = unordered.users = lists_from_pairs(arena, graph->node_count, (Pairs){0});
    Capacity whole = run->goal->capacity;
    Goal goal = {run->goal->part_count * per_part,
                 .capacity = {whole.size / per_part + 1, whole.exports / per_part + 1}};
    Split pieces = {.part_of = NEW_ARRAY(arena, uint32_t, graph->node_count)};
    solve(&(Run){&goal, run->random, run->work, false}, &unordered,
          (ClusterRules){.size = rules->size / per_part, .exports = rules->exports / per_part},
          &pieces);
    start_by_reordering(graph, &goal, pieces.part_of, &run->random, pieces.part_of);

    uint32_t *part_of = NEW_ARRAY(arena, uint32_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        part_of[node] = pieces.part_of[node] / per_part;
    rules->first = part_of;
    rules->second = pieces.part_of;
}

typedef struct {
    const Hypergraph *graph;
    const Goal *goal;
    Capacity share;        // of an average part
    size_t runs, founders; // how many there are to be, and how many of those start afresh
    size_t done;
    Split *population; // best first
    size_t population_count;
    Split brood[BROOD];
    Split *parents[BROOD]; // NULL for a founder
} Search;

// At first any, and by the end only the best.
static Split *pick_parent(const Search *search, Random *random)
{
    size_t left = search->runs - search->done, runs = search->runs;
    size_t eligible = 1 + (search->population_count - 1) * left * left / (runs * runs);
    return &search->population[random_below(random, eligible)];
}

// Returns the parent. The first child of each brood mutates too.
static Split *start_as_child(Arena *arena, const Search *search, size_t index, Run *run,
                             ClusterRules *rules)
{
    Split *parent = pick_parent(search, &run->random);
    const Split *mate = &search->population[random_below(&run->random, search->population_count)];
    uint32_t *start = NEW_ARRAY(arena, uint32_t, search->graph->node_count);
    start_by_reordering(search->graph, run->goal, parent->part_of, &run->random, start);
    if (index == 0)
        start_by_uniting(search->graph, &run->random, start);
    rules->first = start;
    rules->second = mate->part_of;
    return parent;
}

// Whether there have been runs, and none has met the goal.
static bool is_stuck(const Search *search)
{
    return search->population_count && search->population[0].excess > 0;
}

// The founders of a brood start in different ways. The last always packs its coarsest graph.
static void start_as_founder(Arena *arena, const Search *search, size_t index, Run *run,
                             ClusterRules *rules)
{
    const Hypergraph *graph = search->graph;
    uint32_t *start = NEW_ARRAY(arena, uint32_t, graph->node_count);
    uint32_t per_part = 1u << ((search->done + index) / 2 % 4); // 1, 2, 4 or 8
    if (index < BROOD - 1 && start_from_labels(graph, run->goal, &run->random, start)) {
        rules->first = start;
    } else if (index == 1 && is_stuck(search)) {
        run->flat = true; // clusters are too blunt for a tight fit
        if (start_by_backtracking(graph, run->goal, &run->random, start))
            rules->first = start;
    } else if (index % 2 == 0 && graph->node_count / per_part >= run->goal->part_count) {
        start_unordered(arena, run, graph, per_part, rules);
    }
}

static void breed(void *context, size_t index, Worker worker)
{
    (void)worker;
    Search *search = context;
    const Hypergraph *graph = search->graph;
    uint64_t number = search->done + index;
    Run run = {search->goal, {text_hash(&number, sizeof number)}, .work = hypergraph_work(graph)};
    // How many of the largest clusters would fill a part.
    uint32_t grain = 2 + random_below(&run.random, 8);
    ClusterRules rules = {.size = search->share.size / grain,
                          .exports = search->share.exports / grain};

    Arena scratch = {0};
    search->parents[index] = NULL;
    // While nothing fits, half of each brood goes on starting afresh.
    if (number < search->founders || (is_stuck(search) && index % 2))
        start_as_founder(&scratch, search, index, &run, &rules);
    else
        search->parents[index] = start_as_child(&scratch, search, index, &run, &rules);
    solve(&run, graph, rules, &search->brood[index]);
    if (search->goal->has_homes) // the labels may fall otherwise now, and change the score
        anneal_score(graph, search->goal, &search->brood[index]);
    arena_free(&scratch);
}

// A child competes with its parent alone, or else copies of one split would crowd out the rest.
static void admit(Arena *arena, Search *search, const Split *child, Split *parent)
{
    size_t count = search->graph->node_count;
    if (!parent) {
        parent = &search->population[search->population_count++];
        parent->part_of = NEW_ARRAY(arena, uint32_t, count);
    } else if (split_is_better(parent, child)) {
        return;
    }
    memcpy(parent->part_of, child->part_of, count * sizeof *child->part_of);
    *parent = (Split){parent->part_of, child->excess, child->cost};
}

// Not qsort, which orders ties differently from one C library to the next.
static void sort_best_first(Split *splits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Split split = splits[i];
        size_t at = i;
        for (; at && split_is_better(&split, &splits[at - 1]); at--)
            splits[at] = splits[at - 1];
        splits[at] = split;
    }
}

static Capacity average_part(const Hypergraph *graph, const Goal *goal)
{
    uint64_t size = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        size += graph->nodes[node].size;
    return (Capacity){size / goal->part_count, goal->capacity.exports};
}

Split search_split(Arena *arena, const Hypergraph *graph, const Goal *goal, SearchOptions options)
{
    size_t most = clamp((size_t)graph->node_count * RUNS_PER_NODE, FEWEST_RUNS, MOST_RUNS);
    size_t runs = clamp(TOTAL_WORK / hypergraph_work(graph), FEWEST_RUNS, most);
    Search search = {graph,
                     goal,
                     average_part(graph, goal),
                     runs,
                     clamp(runs / 4, FEWEST_FOUNDERS, runs),
                     .population = NEW_ARRAY(arena, Split, 1 + runs + BROOD)};
    for (size_t i = 0; i < BROOD; i++)
        search.brood[i].part_of = NEW_ARRAY(arena, uint32_t, graph->node_count);
    if (options.hint) {
        admit(arena, &search, options.hint, NULL);
        search.done = BROOD; // it came of those runs
    }

    Diags none = {.arena = arena};
    Progress *progress = progress_start("Planning");
    while (search.done < runs) {
        parallel_run(arena, (Tasks){BROOD, breed, &search, options.threads, NULL}, &none);
        for (size_t i = 0; i < BROOD; i++)
            admit(arena, &search, &search.brood[i], search.parents[i]);
        sort_best_first(search.population, search.population_count);
        search.done += BROOD;
        progress_update(progress, search.done, runs);
        const Split *best = &search.population[0];
        if (best->excess == 0 && (options.settle || best->cost == 0))
            break;
    }
    progress_finish(progress);
    return search.population[0];
}
