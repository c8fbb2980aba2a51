#include "graph/graph.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/progress.h"
#include "graph/exposure.h"
#include "graph/link_inputs.h"
#include "graph/passes.h"
#include "graph/summary.h"

typedef struct {
    const Graph *graph;
    Images images;
} ImageBatch;

static bool is_built(Arena *arena, const Model *model, const Image *image)
{
    if (image->summary)
        return file_exists(model_build_path(arena, model, image->summary));
    return !vec_any(image->sources, source,
                    !file_exists(model_build_path(arena, model, source.object)));
}

static bool read_objects(const Model *model, const Image *image, Objects *objects, Worker worker)
{
    Arena *arena = worker.arena;
    const char *path = image->summary ? model_build_path(arena, model, image->summary) : NULL;
    if (path && !summary_read(arena, path, objects, worker.diags))
        return false;
    for (size_t i = 0; !path && i < image->sources.count; i++) {
        const char *object = model_build_path(arena, model, image->sources.items[i].object);
        if (!object_read_with(arena, object, READ_FOR_CHECKS, objects, worker.diags))
            return false;
    }
    if (objects->count != image->sources.count)
        return diag_error(worker.diags, IN_FILE(path), "%s has %zu sources, but %zu objects",
                          image->name, image->sources.count, objects->count);
    return true;
}

static void read_image(void *context, size_t index, Worker worker)
{
    const ImageBatch *batch = context;
    const Model *model = batch->graph->model;
    GraphOptions options = batch->graph->options;
    const Image *image = batch->images.items[index];
    Node *node = batch->graph->nodes.items[image->index];
    if (options.skip_unbuilt && !is_built(worker.arena, model, image)) {
        vec_push(worker.arena, &node->unknown, "it did not compile");
        return;
    }
    Objects objects = {0};
    if (options.objects)
        objects = options.objects[image->index];
    else if (!read_objects(model, image, &objects, worker))
        return;
    node->is_read = true;
    node->line = link_line_parse(worker.arena, image->link_command, image->link_folder);
    node->policy = node->line.policy;

    Unit *units = NEW_ARRAY(worker.arena, Unit, objects.count);
    vec_reserve(worker.arena, &node->units, objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        const Source *source = &image->sources.items[i];
        units[i] = (Unit){source->path, source, &objects.items[i], .home = node, .position = i};
        vec_push(worker.arena, &node->units, &units[i]);
    }
}

static void add_nodes(Arena *arena, Graph *graph)
{
    Images images = graph->model->images;
    Node *nodes = NEW_ARRAY(arena, Node, images.count);
    EACH (image, images) {
        Node *node = &nodes[image->index];
        *node = (Node){image->index, image->name, image, .is_archive = image->kind == KIND_STATIC};
        EACH (link, image->links)
            vec_push(arena, &node->links,
                     (Edge){&nodes[link.image->index], .keep = link.keep || link.image->keep,
                            .by_umbrella = link.by_umbrella, .is_reexported = link.is_reexported,
                            .group = link.group});
        EACH (link, image->links)
            EACH (edge, nodes[link.image->index].links)
                if (edge.is_reexported &&
                    !vec_any(node->links, own,
                             own.node == edge.node && own.is_reexported >= link.is_reexported))
                    vec_push(arena, &node->links,
                             (Edge){edge.node, true, .is_reexported = link.is_reexported});
        vec_push(arena, &graph->nodes, node);
    }
}

static void intern_used_names(Arena *arena, Graph *graph, Unit *unit)
{
    size_t count = 0;
    EACH_REF (symbol, unit->object->symbols) {
        if (!(symbol->flags & SYMBOL_DEFINED)) {
            __builtin_prefetch(symbol->name);
            count++;
        }
    }
    Name **used = unit->used = NEW_ARRAY(arena, Name *, count);
    EACH_REF (symbol, unit->object->symbols)
        if (!(symbol->flags & SYMBOL_DEFINED))
            *used++ = graph_intern(arena, graph, symbol);
}

static bool has_weak_default(const Unit *unit)
{
    return unit->object->format == FORMAT_COFF &&
           vec_any(unit->object->symbols, symbol, symbol.flags & SYMBOL_WEAK_DEFAULT);
}

// Linkers differ only over archives, --defsym, --wrap, GPU code, COFF's weak definitions and the
// span of an image for AArch64.
static bool linkers_may_differ(const Graph *graph, const Node *node, bool has_weak_defaults)
{
    if (!node->line.program || node->image->infers_links || model_rules(graph->model)->looks_back)
        return false;
    return has_weak_defaults || node->line.policy.assigned.count ||
           node->line.policy.wrapped.count || vec_any(node->links, edge, edge.node->is_archive) ||
           vec_any(node->units, unit, unit->object->sizes[SECTION_GPU]) ||
           text_equal(graph->model->platform.arch, "aarch64");
}

static void identify_linkers(Arena *arena, const Graph *graph)
{
    Map known = {0}; // a question's text -> the first node that asked it
    bool has_weak_defaults =
        vec_any(graph->nodes, node, vec_any(node->units, unit, has_weak_default(unit)));
    EACH (node, graph->nodes) {
        node->linker = graph->options.linker;
        if (!linkers_may_differ(graph, node, has_weak_defaults))
            continue;
        if (graph->options.inputs) {
            node->linker = graph->options.inputs->linker;
            continue;
        }
        DriverQuestion question = driver_question(arena, &node->line, node->image->link_folder);
        Node **first = (Node **)map_slot(arena, &known, question.text);
        node->linker = *first ? (*first)->linker : driver_linker(arena, graph->model, question);
        *first = node;
    }
}

static int compare_nodes(const void *left, const void *right)
{
    size_t a = (*(Definition *const *)left)->node->index,
           b = (*(Definition *const *)right)->node->index;
    return (a > b) - (a < b);
}

static void index_copies(Arena *arena, Nodes nodes)
{
    enum { FEW = 8 };
    EACH (node, nodes) {
        EACH (definition, node->definitions) {
            Name *name = definition->name;
            if (name->definition_count <= FEW)
                continue;
            name->by_node = name->by_node ? name->by_node : NEW(arena, Definitions);
            vec_push(arena, name->by_node, definition);
        }
    }
}

static void judge_completeness(Graph *graph)
{
    graph->is_complete = true;
    EACH (node, graph->nodes) {
        node->links_are_whole = node_is_whole(node);
        graph->is_complete &= node->links_are_whole;
        EACH (edge, node->links)
            node->links_are_whole &= !edge.node->image || node_is_whole(edge.node);
        node->is_resolved = node->links_are_whole;
        EACH (import, node->imports) {
            bool is_left_to_loader = node->image->allows_undefined && !import->provider;
            node->is_resolved &=
                import->linked || import->optional || import->allowed || is_left_to_loader;
        }
    }
}

// Strong definitions seldom share a name, so there will be about as many names as this, or more.
static size_t count_strong_definitions(Nodes nodes)
{
    size_t count = 0;
    EACH (node, nodes)
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                count += (symbol->flags & SYMBOL_DEFINED) && symbol->binding == BINDING_STRONG;
    return count;
}

static bool resolve(Arena *arena, Graph *graph, Diags *diags)
{
    GraphOptions options = graph->options;
    if (options.outside && !outside_load(arena, graph, diags))
        return false;
    if (options.only_used_names) {
        EACH (node, graph->nodes)
            EACH (unit, node->units)
                intern_used_names(arena, graph, unit);
    } else {
        map_reserve(arena, &graph->host_names,
                    count_strong_definitions(graph->nodes) +
                        count_strong_definitions(graph->outside));
    }
    identify_linkers(arena, graph);
    if (!link_nodes(arena, graph, diags))
        return false;
    index_copies(arena, graph->nodes);
    index_copies(arena, graph->outside);
    providers_find(graph);
    EACH (node, graph->nodes) {
        if (!node->is_read || node->is_archive)
            continue;
        exposure_trim(arena, node);
        if (options.is_thorough)
            trial_link(arena, graph, node);
    }
    judge_completeness(graph);
    return true;
}

Graph *graph_load(Arena *arena, const Model *model, Images images, GraphOptions options,
                  Diags *diags)
{
    Graph *graph = NEW(arena, Graph);
    *graph = (Graph){.model = model, .options = options};
    add_nodes(arena, graph);
    ImageBatch batch = {graph, model_closure(arena, model, images)};
    Tasks tasks = {batch.images.count, read_image, &batch, .label = "Reading symbols"};
    if (!parallel_run(arena, tasks, diags))
        return NULL;
    Progress *progress = progress_start("Resolving symbols");
    bool resolved = resolve(arena, graph, diags);
    progress_finish(progress);
    return resolved ? graph : NULL;
}

Name *graph_find(const Graph *graph, const char *mangled)
{
    return map_get(&graph->host_names, mangled);
}

static uint32_t hash_of(const Symbol *symbol)
{
    return symbol->hash ? symbol->hash : map_hash(symbol->name);
}

Name *graph_find_symbol(const Graph *graph, const Symbol *symbol)
{
    return map_get_hashed(symbol->flags & SYMBOL_DEVICE ? &graph->device_names : &graph->host_names,
                          symbol->name, hash_of(symbol));
}

Name *graph_intern(Arena *arena, Graph *graph, const Symbol *symbol)
{
    bool on_device = symbol->flags & SYMBOL_DEVICE;
    void **slot = map_slot_hashed(arena, on_device ? &graph->device_names : &graph->host_names,
                                  symbol->name, hash_of(symbol));
    if (!*slot) {
        Name *name = *slot = NEW(arena, Name);
        *name = (Name){.text = symbol->name, .on_device = on_device};
        vec_push(arena, &graph->names, name);
    }
    return *slot;
}

Definition *graph_definition(const Name *name, const Node *node)
{
    if (name && name->by_node) {
        const Definition *key = &(Definition){.node = node};
        Definition **found = bsearch(&key, name->by_node->items, name->by_node->count,
                                     sizeof(Definition *), compare_nodes);
        return found ? *found : NULL;
    }
    Definition *definition = name ? name->definitions : NULL;
    while (definition && definition->node != node)
        definition = definition->next;
    return definition;
}

const char *graph_export_files(Arena *arena, const Model *model, const Node *node)
{
    Strings names = {0};
    EACH (path, node->export_files)
        vec_push(arena, &names, path_shorten(model->source_dir, path));
    return names.count ? strings_join(arena, names, " or ") : "its link flags";
}
