// An evolutionary search. Each run is multilevel: it coarsens the graph, splits the few clusters
// that are left, and anneals at each level on the way back. The first runs start fresh and make up
// the population. The rest recombine two parents: they coarsen only what both keep together, so
// that each piece on which the parents differ becomes a single move.
#include "plan/search.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "plan/anneal.h"
#include "plan/coarsen.h"
#include "plan/start.h"

#define FRESH_TEMPERATURE 1.0
#define CHILD_TEMPERATURE 0.3
#define REFINING_TEMPERATURE 0.1

enum {
    GENERATION = 4, // runs that go on at once
    FEWEST_FRESH_RUNS = 2 * GENERATION,
    FEWEST_RUNS = 3 * GENERATION,
    MOST_RUNS = 40 * GENERATION,
    TOTAL_WORK = 5 * 1000 * 1000, // runs, times the size of the graph
    UNORDERED_WORK = 400 * 1000, // the same with no arcs: that is easier, and a link may be waiting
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
    anneal(graph, run->goal,
           (Schedule){parent ? CHILD_TEMPERATURE : FRESH_TEMPERATURE, (uint32_t)sweeps, false},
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
        if (!rules.absorb_paths && cluster_count > count - count / 3) {
            rules.absorb_paths = true; // cruder, but the graph is too dense for anything else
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
        anneal(graph, run->goal, (Schedule){REFINING_TEMPERATURE, REFINING_SWEEPS, false},
               &run->random, split);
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
    Capacity share;          // of an average part
    size_t runs, fresh_runs; // how many there are to be
    size_t done;
    Split *population; // best first
    size_t population_count;
    Split results[GENERATION];
    Split *parents[GENERATION]; // NULL for a fresh run
} Evolution;

// Early on any split may be a parent. By the end only the best may.
static Split *pick_parent(const Evolution *evolution, Random *random)
{
    size_t left = evolution->runs - evolution->done, runs = evolution->runs;
    size_t eligible = 1 + (evolution->population_count - 1) * left * left / (runs * runs);
    return &evolution->population[random_below(random, eligible)];
}

// Returns the parent. The first child of each generation mutates too.
static Split *start_as_child(Arena *arena, const Evolution *evolution, size_t index, Run *run,
                             ClusterRules *rules)
{
    Split *parent = pick_parent(evolution, &run->random);
    const Split *mate =
        &evolution->population[random_below(&run->random, evolution->population_count)];
    uint32_t *start = NEW_ARRAY(arena, uint32_t, evolution->graph->node_count);
    start_by_reordering(evolution->graph, run->goal, parent->part_of, &run->random, start);
    if (index == 0)
        start_by_uncutting(evolution->graph, &run->random, start);
    rules->first = start;
    rules->second = mate->part_of;
    return parent;
}

// Whether there have been runs, and none has met the goal.
static bool is_stuck(const Evolution *evolution)
{
    return evolution->population_count && evolution->population[0].excess > 0;
}

// The fresh runs of a generation start in different ways. The last always packs its coarsest graph.
static void start_fresh(Arena *arena, const Evolution *evolution, size_t index, Run *run,
                        ClusterRules *rules)
{
    const Hypergraph *graph = evolution->graph;
    uint32_t *start = NEW_ARRAY(arena, uint32_t, graph->node_count);
    uint32_t per_part = 1u << ((evolution->done + index) / 2 % 4); // 1, 2, 4 or 8
    if (index < GENERATION - 1 && start_from_labels(graph, run->goal, &run->random, start)) {
        rules->first = start;
    } else if (index == 1 && is_stuck(evolution)) {
        run->flat = true; // clusters are too large for a tight fit
        if (start_by_backtracking(graph, run->goal, &run->random, start))
            rules->first = start;
    } else if (index % 2 == 0 && hypergraph_has_arcs(graph) &&
               graph->node_count / per_part >= run->goal->part_count) {
        start_unordered(arena, run, graph, per_part, rules);
    }
}

static void run_one(void *context, size_t index, Worker worker)
{
    (void)worker;
    Evolution *evolution = context;
    const Hypergraph *graph = evolution->graph;
    uint64_t number = evolution->done + index;
    Run run = {
        evolution->goal, {text_hash(&number, sizeof number)}, .work = hypergraph_work(graph)};
    // How many of the largest clusters would fill a part.
    uint32_t grain = 2 + random_below(&run.random, 8);
    ClusterRules rules = {.size = evolution->share.size / grain,
                          .exports = evolution->share.exports / grain};

    Arena scratch = {0};
    evolution->parents[index] = NULL;
    // While nothing fits, half of each generation goes on starting afresh.
    if (number < evolution->fresh_runs || (is_stuck(evolution) && index % 2))
        start_fresh(&scratch, evolution, index, &run, &rules);
    else
        evolution->parents[index] = start_as_child(&scratch, evolution, index, &run, &rules);
    solve(&run, graph, rules, &evolution->results[index]);
    if (evolution->goal->has_homes) // the labels may fall otherwise now, and change the score
        anneal_score(graph, evolution->goal, &evolution->results[index]);
    arena_free(&scratch);
}

// A child competes with its parent alone, or else copies of one split would crowd out the rest.
static void admit(Arena *arena, Evolution *evolution, const Split *child, Split *parent)
{
    size_t count = evolution->graph->node_count;
    if (!parent) {
        parent = &evolution->population[evolution->population_count++];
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
    size_t runs = hypergraph_has_arcs(graph)
                      ? clamp(TOTAL_WORK / hypergraph_work(graph), FEWEST_RUNS, most)
                      : clamp(UNORDERED_WORK / hypergraph_work(graph), 2 * GENERATION, most);
    size_t fewest_fresh = runs < FEWEST_RUNS ? GENERATION : FEWEST_FRESH_RUNS;
    Evolution evolution = {graph,
                           goal,
                           average_part(graph, goal),
                           runs,
                           clamp(runs / 4, fewest_fresh, runs),
                           .population = NEW_ARRAY(arena, Split, 1 + runs + GENERATION)};
    for (size_t i = 0; i < GENERATION; i++)
        evolution.results[i].part_of = NEW_ARRAY(arena, uint32_t, graph->node_count);
    if (options.hint) {
        admit(arena, &evolution, options.hint, NULL);
        evolution.done = GENERATION; // the hint is the result of the first generation
    }

    Diags none = {.arena = arena};
    Progress *progress = progress_start("Planning");
    while (evolution.done < runs) {
        parallel_run(arena, (Tasks){GENERATION, run_one, &evolution, options.threads, NULL}, &none);
        for (size_t i = 0; i < GENERATION; i++)
            admit(arena, &evolution, &evolution.results[i], evolution.parents[i]);
        sort_best_first(evolution.population, evolution.population_count);
        evolution.done += GENERATION;
        progress_update(progress, evolution.done, runs);
        const Split *best = &evolution.population[0];
        if (best->excess == 0 && (options.settle || best->cost == 0))
            break;
    }
    progress_finish(progress);
    return evolution.population[0];
}
