// One run is multilevel: it coarsens the graph, splits the few clusters that are left, and anneals
// at each level on the way back. Runs breed: a child coarsens only what both its parents keep
// together, so that the pieces on which they differ become single moves.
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
    POPULATION = 12,
    BROOD = 4, // runs that go on at once
    FEWEST_RUNS = BROOD,
    MOST_RUNS = 96,
    TOTAL_WORK = 3 * 1000 * 1000, // runs, times the size of the graph
    SWEEPS = 12,
    COARSEST_SWEEPS = 100,
    SMALL_GRAPH = 2000, // nodes: up to here, sweeps are cheap enough for COARSEST_SWEEPS
    CLUSTERS_PER_PART = 8,
};

typedef struct {
    const Goal *goal;
    Random random;
    bool flat;
} Run;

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
    uint32_t sweeps = graph->node_count <= SMALL_GRAPH ? COARSEST_SWEEPS : 2 * SWEEPS;
    anneal(graph, run->goal, (Schedule){parent ? BRED_HEAT : FRESH_HEAT, sweeps, false},
           &run->random, split);
}

// The recursion is shallow, since each level is a fraction of the one before.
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
        anneal(graph, run->goal, (Schedule){REFINING_HEAT, SWEEPS, false}, &run->random, split);
    }
    arena_free(&scratch);
}

typedef struct {
    const Hypergraph *graph;
    const Goal *goal;
    Capacity share;  // of an average part
    size_t founders; // how many runs start afresh
    size_t runs;     // finished so far
    Split population[POPULATION], brood[BROOD];
    size_t population_count;
} Search;

static const Split *pick_parent(const Search *search, Random *random)
{
    const Split *a = &search->population[random_below(random, search->population_count)];
    const Split *b = &search->population[random_below(random, search->population_count)];
    return split_is_better(a, b) ? a : b;
}

static void breed(void *context, size_t index, Worker worker)
{
    (void)worker;
    Search *search = context;
    const Hypergraph *graph = search->graph;
    size_t number = search->runs + index;
    Run run = {search->goal, {text_hash(&(uint64_t){number}, sizeof(uint64_t))}, false};
    // How many of the largest clusters would fill a part.
    uint32_t grain = 2 + random_below(&run.random, 8);
    ClusterRules rules = {.size = search->share.size / grain,
                          .exports = search->share.exports / grain};

    Arena scratch = {0};
    uint32_t *start = NEW_ARRAY(&scratch, uint32_t, graph->node_count);
    bool stuck = search->population_count && search->population[0].excess > 0;
    if (number >= search->founders && !(stuck && index % 2)) {
        const Split *parent = pick_parent(search, &run.random);
        start_by_reordering(graph, search->goal, parent->part_of, &run.random, start);
        rules.first = start;
        rules.second =
            search->population[random_below(&run.random, search->population_count)].part_of;
    } else if (index < BROOD - 1 && start_from_labels(graph, search->goal, &run.random, start)) {
        rules.first = start;
    } else if (stuck && index == 1) {
        run.flat = true; // clusters are too blunt for a tight fit
        if (start_by_backtracking(graph, search->goal, &run.random, start))
            rules.first = start;
    }
    solve(&run, graph, rules, &search->brood[index]);
    if (search->goal->has_homes) // the labels may fall otherwise now, and change the score
        anneal(graph, search->goal, (Schedule){0}, &run.random, &search->brood[index]);
    arena_free(&scratch);
}

// Keeps the population sorted, best first. Equal scores are nearly always the same split, and
// copies of one would crowd out the rest.
static void admit(Search *search, Split *child)
{
    Split *population = search->population;
    size_t at = 0;
    while (at < search->population_count && split_is_better(&population[at], child))
        at++;
    if (at == POPULATION ||
        (at < search->population_count && !split_is_better(child, &population[at])))
        return;
    if (search->population_count < POPULATION)
        search->population_count++;
    size_t last = search->population_count - 1;
    Split spare = population[last];
    memmove(&population[at + 1], &population[at], (last - at) * sizeof *population);
    population[at] = *child;
    *child = spare;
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
    size_t runs = TOTAL_WORK / hypergraph_work(graph);
    runs = runs < FEWEST_RUNS ? FEWEST_RUNS : runs > MOST_RUNS ? MOST_RUNS : runs;
    Search search = {graph, goal, average_part(graph, goal), .founders = runs / 4 + BROOD};
    for (size_t i = 0; i < POPULATION + BROOD; i++) {
        Split *split = i < BROOD ? &search.brood[i] : &search.population[i - BROOD];
        split->part_of = NEW_ARRAY(arena, uint32_t, graph->node_count);
    }
    if (options.hint) {
        uint32_t *part_of = search.brood[0].part_of;
        memcpy(part_of, options.hint->part_of, graph->node_count * sizeof *part_of);
        search.brood[0] = (Split){part_of, options.hint->excess, options.hint->cost};
        admit(&search, &search.brood[0]);
    }

    Diags none = {.arena = arena};
    Progress *progress = progress_start("Planning");
    while (search.runs < runs) {
        parallel_run(arena, (Tasks){BROOD, breed, &search, options.threads, NULL}, &none);
        for (size_t i = 0; i < BROOD; i++)
            admit(&search, &search.brood[i]);
        search.runs += BROOD;
        progress_update(progress, search.runs, runs);
        const Split *best = &search.population[0];
        if (best->excess == 0 && (options.settle || best->cost == 0))
            break;
    }
    progress_finish(progress);
    return search.population[0];
}
