#include "report/report.h"

#include "check/limits.h"
#include "graph/division.h"
#include "obj/demangle.h"

enum { LARGEST_KEPT = 20 };

static int compare_units(const void *a, const void *b)
{
    const Unit *first = *(const Unit *const *)a, *second = *(const Unit *const *)b;
    uint64_t x = sections_total(first->object->sizes), y = sections_total(second->object->sizes);
    return x != y ? (x < y) - (x > y) : strcmp(first->label, second->label);
}

static void add_gpu_code(GpuProfiler *profiler, const Graph *graph, Span span, Profile *profile)
{
    uint64_t *sizes = profile->sizes;
    profile->gpu = gpu_profile(profiler, graph->model, profile->node);
    profile->gpu_beyond = span.limit ? sizes[SECTION_GPU] - span.gpu_within : 0;
    uint64_t moved =
        profile->gpu.embedded < sizes[SECTION_DATA] ? profile->gpu.embedded : sizes[SECTION_DATA];
    sizes[SECTION_DATA] -= moved;
    sizes[SECTION_GPU] += moved;
    if (sizes[SECTION_GPU] > profile->gpu.stored)
        profile->gpu_other = sizes[SECTION_GPU] - profile->gpu.stored;
}

static Profile profile_image(GpuProfiler *profiler, const Graph *graph, const Node *node)
{
    Arena *arena = profiler->arena;
    const Image *image = node->image;
    Profile profile = {node, report_kind_name(image->kind), image->file,
                       .sources = image->sources.count};
    if (!node->is_read)
        return profile;
    Headroom room = limits_measure(graph, node);
    profile.size = room.size;
    profile.exports = room.exports;
    memcpy(profile.sizes, room.sizes, sizeof profile.sizes);
    add_gpu_code(profiler, graph, room.span, &profile);
    const Gauge gauges[] = {
        {"span", room.span.bytes, room.span.limit, true},
        {"exports", room.exports, room.export_limit, false},
        {"size budget", room.size, node->image->budget.size, true},
        {"export budget", room.exports, node->image->budget.exports, false},
    };
    for (size_t i = 0; i < COUNT_OF(gauges); i++)
        if (gauges[i].limit)
            vec_push(arena, &profile.gauges, gauges[i]);
    vec_append(arena, &profile.largest, node->units);
    vec_sort(&profile.largest, compare_units);
    if (profile.largest.count > LARGEST_KEPT)
        profile.largest.count = LARGEST_KEPT;
    return profile;
}

// The edges out of one node. `slots` holds, for each image, one more than its edge's index.
typedef struct {
    Arena *arena;
    const Node *from;
    VEC(Boundary) edges;
    size_t *slots;
} OutEdges;

static Boundary *edge_to(OutEdges *out, const Node *to)
{
    if (!out->slots[to->index]) {
        vec_push(out->arena, &out->edges, (Boundary){.from = out->from, .to = to});
        out->slots[to->index] = out->edges.count;
    }
    return &out->edges.items[out->slots[to->index] - 1];
}

// A reference that may stay undefined, as an archive's may, is no crossing merely because some
// image has a namesake.
static bool is_crossing(const Import *import)
{
    bool may_dangle = import->optional || import->allowed || import->node->is_archive;
    return import_crosses(import) && (import_is_satisfied(import) || !may_dangle);
}

static void gather_edges(OutEdges *out, const Graph *graph)
{
    const Node *node = out->from;
    EACH (import, node->imports) {
        if (!is_crossing(import))
            continue;
        Boundary *edge = edge_to(out, import->provider->node);
        edge->unexported += !edge->to->is_archive && import->provider->exposure != EXPORTED;
        vec_push(out->arena, &edge->crossings, (Crossing){.import = import});
    }
    EACH (unit, node->units)
        if (unit->home != node && unit->home->image)
            edge_to(out, unit->home)->members++;
    EACH (link, node->image->links)
        if (link.declared || out->slots[link.image->index])
            edge_to(out, graph->nodes.items[link.image->index])->linked = true;
    EACH_REF (edge, out->edges) {
        edge->linked |= node->image->infers_links;
        out->slots[edge->to->index] = 0;
    }
}

static int compare_edges(const void *a, const void *b)
{
    size_t x = ((const Boundary *)a)->to->index, y = ((const Boundary *)b)->to->index;
    return (x > y) - (x < y);
}

static int compare_crossings(const void *a, const void *b)
{
    const Import *first = ((const Crossing *)a)->import, *second = ((const Crossing *)b)->import;
    size_t x = first->uses.count, y = second->uses.count;
    return x != y ? (x < y) - (x > y) : strcmp(first->name->text, second->name->text);
}

static void name_crossings(Arena *arena, Report *report)
{
    Strings names = {0};
    EACH_REF (edge, report->edges) {
        vec_sort(&edge->crossings, compare_crossings);
        EACH (crossing, edge->crossings)
            vec_push(arena, &names, crossing.import->name->text);
    }
    const char **name = demangle_all(arena, names).items;
    EACH_REF (edge, report->edges)
        EACH_REF (crossing, edge->crossings)
            crossing->name = *name++;
}

Report report_make(GpuProfiler *profiler, const Graph *graph, const Findings *findings)
{
    Arena *arena = profiler->arena;
    graph = division_by_file(arena, graph);
    const Model *model = graph->model;
    Report report = {model->name, model->platform.os, model->platform.arch, .findings = findings};
    OutEdges out = {.arena = arena, .slots = NEW_ARRAY(arena, size_t, graph->nodes.count)};
    EACH (node, graph->nodes) {
        vec_push(arena, &report.profiles, profile_image(profiler, graph, node));
        out.from = node;
        out.edges.count = 0;
        gather_edges(&out, graph);
        vec_sort(&out.edges, compare_edges);
        vec_append(arena, &report.edges, out.edges);
    }
    name_crossings(arena, &report);
    return report;
}
