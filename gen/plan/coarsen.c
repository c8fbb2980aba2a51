// Two clusters can join without closing a cycle if every cluster on a path between them joins too.
// To keep the search for those paths short, each cluster has a height, above those of all that it
// uses: only clusters between the two heights can be on one.
#include "plan/coarsen.h"

#define HEIGHT_GAP ((uint64_t)1 << 32) // between first heights, so that later ones fit between

enum {
    WIDEST_NET = 12,     // a symbol that everything uses says little about what belongs together
    SEARCH_STEPS = 1024, // arcs to follow for one node, after which it stays alone
    CANDIDATES = 12,     // neighbours to try for each node
};

// A cluster has the number of its first node, its root.
typedef struct {
    Weight load;
    double volume; // the cost of the nets on its nodes
    uint64_t height;
    uint32_t seen, joins; // the latest search that reached it, and that found it on a path
    double rating;        // as a partner for the node being placed
} Cluster;

typedef struct {
    Arena *arena;
    const Hypergraph *graph;
    ClusterRules rules;
    Cluster *clusters;
    uint32_t *root, *next; // `next` chains each cluster's nodes, from its root
    uint32_t searches;
    int64_t steps_left;
    VEC(Cluster *) between;
    Numbers rated;
    uint32_t *singletons; // a hash table of nodes that wait for a partner
} Coarsener;

static uint32_t root_of(const Coarsener *c, const Cluster *cluster)
{
    return (uint32_t)(cluster - c->clusters);
}

// Lists in `between` `low` and the clusters that use it, at any depth, and are no higher than
// `high`. Returns the least height of their other users, or 0 if the steps run out.
static uint64_t find_between(Coarsener *c, Cluster *low, Cluster *high)
{
    uint64_t ceiling = high->height + HEIGHT_GAP;
    low->seen = high->seen = ++c->searches;
    c->between.count = 0;
    vec_push(c->arena, &c->between, low);
    for (size_t i = 0; i < c->between.count; i++) {
        for (uint32_t node = root_of(c, c->between.items[i]); node != NONE; node = c->next[node]) {
            Numbers users = lists_get(&c->graph->users, node);
            if ((c->steps_left -= 1 + (int64_t)users.count) < 0)
                return 0;
            EACH (index, users) {
                Cluster *user = &c->clusters[c->root[index]];
                if (user == high && i && !c->rules.absorb_paths)
                    return 0;
                if (user->height > high->height) {
                    ceiling = user->height < ceiling ? user->height : ceiling;
                } else if (user->seen != c->searches) {
                    user->seen = c->searches;
                    vec_push(c->arena, &c->between, user);
                }
            }
        }
    }
    return ceiling;
}

static int highest_first(const void *a, const void *b)
{
    const Cluster *first = *(Cluster *const *)a, *second = *(Cluster *const *)b;
    if (first->height != second->height)
        return first->height > second->height ? -1 : 1;
    return first < second ? -1 : 1;
}

static bool has_joining_user(const Coarsener *c, const Cluster *cluster)
{
    for (uint32_t node = root_of(c, cluster); node != NONE; node = c->next[node])
        EACH (user, lists_get(&c->graph->users, node))
            if (c->clusters[c->root[user]].joins == c->searches)
                return true;
    return false;
}

// Adds the cluster's load to `load`, and tells whether the rules allow it beside `root`.
static bool add_load(const Coarsener *c, Weight *load, uint32_t root, const Cluster *cluster)
{
    const ClusterRules *rules = &c->rules;
    uint32_t other = root_of(c, cluster), label = cluster->load.label;
    load->size += cluster->load.size;
    load->exports += cluster->load.exports;
    if (load->label == NONE)
        load->label = label;
    return load->size <= rules->size && load->exports <= rules->exports &&
           (label == NONE || label == load->label) &&
           (!rules->first || rules->first[root] == rules->first[other]) &&
           (!rules->second || rules->second[root] == rules->second[other]);
}

static void merge_into(Coarsener *c, Cluster *into, const Cluster *cluster)
{
    uint32_t root = root_of(c, into), last = root_of(c, cluster);
    for (c->root[last] = root; c->next[last] != NONE; c->root[last] = root)
        last = c->next[last];
    c->next[last] = c->next[root];
    c->next[root] = root_of(c, cluster);
    into->volume += cluster->volume;
}

static bool try_join(Coarsener *c, Cluster *a, Cluster *b)
{
    Cluster *low = a->height < b->height ? a : b, *high = low == a ? b : a;
    uint64_t ceiling = find_between(c, low, high);
    if (ceiling <= high->height + c->between.count)
        return false;

    vec_sort(&c->between, highest_first);
    Weight load = high->load;
    high->joins = c->searches;
    EACH (cluster, c->between) {
        if (cluster != low && !has_joining_user(c, cluster))
            continue;
        cluster->joins = c->searches;
        if (!add_load(c, &load, root_of(c, high), cluster))
            return false;
    }

    // Those that stay outside now use the joined cluster, and rise above it in the same order.
    uint64_t step = (ceiling - high->height) / (c->between.count + 1);
    high->load = load;
    EACH (cluster, c->between) {
        cluster->height = ceiling -= step;
        if (cluster->joins == c->searches)
            merge_into(c, high, cluster);
    }
    return true;
}

static void rate_neighbours(Coarsener *c, uint32_t node)
{
    const Nets *nets = &c->graph->cuts;
    EACH (index, lists_get(&nets->of_node, node)) {
        const Net *net = &nets->list.items[index];
        if (net->count > WIDEST_NET)
            continue;
        double share = (double)net->symbols / (net->count - 1);
        // Two users of one symbol are not drawn together: that would tangle unrelated subsystems.
        Numbers others = net_nodes(nets, net);
        if (others.items[0] != node)
            others.count = 1;
        EACH (other, others) {
            Cluster *cluster = &c->clusters[c->root[other]];
            if (other == node)
                continue;
            if (cluster->rating == 0)
                vec_push(c->arena, &c->rated, c->root[other]);
            cluster->rating += share;
        }
    }
}

// Nodes with only wide nets, or none, would stay alone and bring coarsening to a halt. So two of
// them pair up if their narrowest net is the same.
static void pair_singleton(Coarsener *c, uint32_t node)
{
    const Nets *nets = &c->graph->cuts;
    uint32_t narrowest = NONE, width = NONE;
    EACH (index, lists_get(&nets->of_node, node)) {
        if (nets->list.items[index].count < width) {
            width = nets->list.items[index].count;
            narrowest = index;
        }
    }
    const uint32_t *first = c->rules.first, *second = c->rules.second;
    uint32_t kind[] = {narrowest, first ? first[node] : 0, second ? second[node] : 0};
    uint32_t *waiting = &c->singletons[text_hash(kind, sizeof kind) % c->graph->node_count];
    bool paired =
        *waiting != NONE && try_join(c, &c->clusters[node], &c->clusters[c->root[*waiting]]);
    *waiting = paired ? NONE : node;
}

static void find_partner(Coarsener *c, uint32_t node, Random *random)
{
    c->rated.count = 0;
    c->steps_left = SEARCH_STEPS;
    rate_neighbours(c, node);
    if (!c->rated.count)
        pair_singleton(c, node);
    // Dividing by the volume keeps hubs from absorbing everything; the noise makes runs differ.
    EACH (root, c->rated) {
        Cluster *cluster = &c->clusters[root];
        double scale = (1 + random_fraction(random)) / cluster->volume;
        Weight load = c->clusters[node].load;
        cluster->rating *= add_load(c, &load, node, cluster) ? cluster->rating * scale : 0;
    }
    for (int attempt = 0; attempt < CANDIDATES && c->rated.count && c->steps_left > 0; attempt++) {
        uint32_t best = c->rated.items[0];
        EACH (root, c->rated)
            if (c->clusters[root].rating > c->clusters[best].rating)
                best = root;
        if (c->clusters[best].rating == 0 || try_join(c, &c->clusters[node], &c->clusters[best]))
            break;
        c->clusters[best].rating = 0;
    }
    EACH (root, c->rated)
        c->clusters[root].rating = 0;
}

static void start_clusters(Coarsener *c)
{
    const Hypergraph *graph = c->graph;
    uint32_t *order = hypergraph_order(c->arena, graph);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t node = order[i];
        Cluster *cluster = &c->clusters[node];
        c->root[node] = node;
        cluster->load = graph->nodes[node];
        EACH (used, lists_get(&graph->uses, node))
            if (cluster->height <= c->clusters[used].height)
                cluster->height = c->clusters[used].height + HEIGHT_GAP;
        EACH (net, lists_get(&graph->cuts.of_node, node))
            cluster->volume += graph->cuts.list.items[net].symbols;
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
        .root = NEW_ARRAY(&scratch, uint32_t, count),
        .next = numbers_filled(&scratch, count, NONE),
        .singletons = numbers_filled(&scratch, count, NONE),
    };
    start_clusters(&c);

    uint32_t *order = random_order(&scratch, random, count);
    for (uint32_t i = 0; i < count; i++)
        if (c.root[order[i]] == order[i] && c.next[order[i]] == NONE)
            find_partner(&c, order[i], random);

    for (uint32_t root = 0; root < count; root++) {
        if (c.root[root] != root)
            continue;
        for (uint32_t node = root; node != NONE; node = c.next[node])
            cluster_of[node] = cluster_count;
        cluster_count++;
    }
    arena_free(&scratch);
    return cluster_count;
}
