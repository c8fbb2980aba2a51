// Joining two clusters closes a cycle exactly when a path through a third leads from one to the
// other. To keep the search for such a path short, every cluster has a height, above those of all
// that it uses: only clusters between the two heights can be on the path.
#include "plan/coarsen.h"

#define STOREY ((uint64_t)1 << 32) // between first heights, which leaves room to lift into

enum {
    WIDEST_NET = 12,     // a symbol that everything uses says little about what belongs together
    SEARCH_STEPS = 4096, // arcs to follow for one node, after which it stays alone
    CANDIDATES = 12,     // neighbours to try for each node
};

// A cluster goes by the number of the node that founded it.
typedef struct {
    Weight load;
    double volume; // the cost of the nets on its nodes
    uint64_t height;
    uint32_t seen; // by which search
    double rating; // as a partner for the node being placed
} Cluster;

typedef struct {
    Arena *arena;
    const Hypergraph *graph;
    ClusterRules rules;
    Cluster *clusters;
    uint32_t *founder, *next; // `next` chains each cluster's nodes, from its founder
    uint32_t searches;
    int64_t steps_left;
    VEC(Cluster *) lifted;
    Numbers rated;
} Coarsener;

// Lists in `lifted` the clusters that use `low`, at any depth, and are no higher than `high`: they
// must rise if the two join. Returns the height that they must stay below, or 0 if `high` uses one
// of them or the steps run out.
static uint64_t find_lifted(Coarsener *c, uint32_t low, uint32_t high)
{
    uint64_t floor = c->clusters[high].height, ceiling = floor + STOREY;
    c->clusters[low].seen = c->clusters[high].seen = ++c->searches;
    c->lifted.count = 0;
    vec_push(c->arena, &c->lifted, &c->clusters[low]);
    for (size_t i = 0; i < c->lifted.count; i++) {
        uint32_t from = (uint32_t)(c->lifted.items[i] - c->clusters);
        for (uint32_t node = from; node != NONE; node = c->next[node]) {
            Numbers users = lists_get(&c->graph->users, node);
            if ((c->steps_left -= 1 + (int64_t)users.count) < 0)
                return 0;
            EACH (user, users) {
                Cluster *to = &c->clusters[c->founder[user]];
                if (to == &c->clusters[high] && from != low)
                    return 0;
                if (to->height > floor) {
                    ceiling = to->height < ceiling ? to->height : ceiling;
                } else if (to->seen != c->searches) {
                    to->seen = c->searches;
                    vec_push(c->arena, &c->lifted, to);
                }
            }
        }
    }
    return ceiling;
}

static int compare_heights(const void *a, const void *b)
{
    const Cluster *first = *(Cluster *const *)a, *second = *(Cluster *const *)b;
    if (first->height != second->height)
        return first->height < second->height ? -1 : 1;
    return first < second ? -1 : 1;
}

// Raises `low` to the height of `high`, if joining them closes no cycle.
static bool lift(Coarsener *c, uint32_t low, uint32_t high)
{
    uint64_t ceiling = find_lifted(c, low, high);
    uint64_t floor = c->clusters[high].height;
    if (ceiling < floor + c->lifted.count)
        return false;
    vec_sort(&c->lifted, compare_heights);
    uint64_t step = (ceiling - floor) / c->lifted.count, height = floor;
    EACH (cluster, c->lifted) {
        cluster->height = height;
        height += step;
    }
    return true;
}

static bool may_join(const Coarsener *c, uint32_t node, uint32_t founder)
{
    const Weight *a = &c->clusters[node].load, *b = &c->clusters[founder].load;
    const ClusterRules *rules = &c->rules;
    return a->size + b->size <= rules->size && a->exports + b->exports <= rules->exports &&
           (a->label == b->label || a->label == NONE || b->label == NONE) &&
           (!rules->first || rules->first[node] == rules->first[founder]) &&
           (!rules->second || rules->second[node] == rules->second[founder]);
}

static bool try_join(Coarsener *c, uint32_t node, uint32_t founder)
{
    Cluster *single = &c->clusters[node], *cluster = &c->clusters[founder];
    bool above = single->height > cluster->height;
    if (!lift(c, above ? founder : node, above ? node : founder))
        return false;

    c->founder[node] = founder;
    c->next[node] = c->next[founder];
    c->next[founder] = node;
    cluster->load.size += single->load.size;
    cluster->load.exports += single->load.exports;
    cluster->volume += single->volume;
    if (cluster->load.label == NONE)
        cluster->load.label = single->load.label;
    return true;
}

static void rate_neighbours(Coarsener *c, uint32_t node)
{
    const Nets *nets = &c->graph->cuts;
    EACH (index, lists_get(&nets->of_node, node)) {
        const Net *net = &nets->list.items[index];
        if (net->count > WIDEST_NET)
            continue;
        double share = (double)net_cost(net) / (net->count - 1);
        // Two users of one symbol are not drawn together: that would tangle unrelated subsystems.
        Numbers others = net_nodes(nets, net);
        if (others.items[0] != node)
            others.count = 1;
        EACH (other, others) {
            Cluster *cluster = &c->clusters[c->founder[other]];
            if (other == node)
                continue;
            if (cluster->rating == 0)
                vec_push(c->arena, &c->rated, c->founder[other]);
            cluster->rating += share;
        }
    }
}

static void find_partner(Coarsener *c, uint32_t node, Random *random)
{
    c->rated.count = 0;
    c->steps_left = SEARCH_STEPS;
    rate_neighbours(c, node);
    // Dividing by the volume keeps hubs from swallowing everything; the noise makes runs differ.
    EACH (founder, c->rated) {
        Cluster *cluster = &c->clusters[founder];
        double scale = (1 + random_fraction(random)) / cluster->volume;
        cluster->rating *= may_join(c, node, founder) ? cluster->rating * scale : 0;
    }
    for (int attempt = 0; attempt < CANDIDATES && c->rated.count && c->steps_left > 0; attempt++) {
        uint32_t best = c->rated.items[0];
        EACH (founder, c->rated)
            if (c->clusters[founder].rating > c->clusters[best].rating)
                best = founder;
        if (c->clusters[best].rating == 0 || try_join(c, node, best))
            break;
        c->clusters[best].rating = 0;
    }
    EACH (founder, c->rated)
        c->clusters[founder].rating = 0;
}

static void found_clusters(Coarsener *c)
{
    const Hypergraph *graph = c->graph;
    uint32_t *order = hypergraph_order(c->arena, graph);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t node = order[i];
        Cluster *cluster = &c->clusters[node];
        c->founder[node] = node;
        cluster->load = graph->nodes[node];
        EACH (used, lists_get(&graph->uses, node))
            if (cluster->height <= c->clusters[used].height)
                cluster->height = c->clusters[used].height + STOREY;
        EACH (net, lists_get(&graph->cuts.of_node, node))
            cluster->volume += (double)net_cost(&graph->cuts.list.items[net]);
    }
}

uint32_t coarsen(const Hypergraph *graph, ClusterRules rules, Random *random, uint32_t *cluster_of)
{
    Arena scratch = {0};
    uint32_t count = graph->node_count, cluster_count = 0;
    Coarsener c = {
        .arena = &scratch,
        .graph = graph,
        .rules = rules,
        .clusters = NEW_ARRAY(&scratch, Cluster, count),
        .founder = NEW_ARRAY(&scratch, uint32_t, count),
        .next = numbers_filled(&scratch, count, NONE),
    };
    found_clusters(&c);

    uint32_t *order = random_order(&scratch, random, count);
    for (uint32_t i = 0; i < count; i++)
        if (c.founder[order[i]] == order[i] && c.next[order[i]] == NONE)
            find_partner(&c, order[i], random);

    for (uint32_t founder = 0; founder < count; founder++) {
        if (c.founder[founder] != founder)
            continue;
        for (uint32_t node = founder; node != NONE; node = c.next[node])
            cluster_of[node] = cluster_count;
        cluster_count++;
    }
    arena_free(&scratch);
    return cluster_count;
}
