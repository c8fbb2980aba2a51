#include "graph/graph.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "graph/link.h"
#include "graph/outside.h"
#include "graph/summary.h"

typedef struct {
    const Graph *graph;
    Images images;
    bool skip_unbuilt;
} Reading;

static bool is_built(Arena *arena, const Model *model, const Image *image)
{
    if (image->summary)
        return file_exists(model_build_path(arena, model, image->summary));
    EACH_REF (source, image->sources)
        if (!file_exists(model_build_path(arena, model, source->object)))
            return false;
    return true;
}

static bool read_objects(const Model *model, const Image *image, Objects *objects, Worker worker)
{
    Arena *arena = worker.arena;
    const char *path = image->summary ? model_build_path(arena, model, image->summary) : NULL;
    if (path && !summary_read(arena, path, objects, worker.diags))
        return false;
    for (size_t i = 0; !path && i < image->sources.count; i++) {
        const char *object = model_build_path(arena, model, image->sources.items[i].object);
        if (!object_read(arena, object, objects, worker.diags))
            return false;
    }
    if (objects->count != image->sources.count)
        return diag_error(worker.diags, IN_FILE(path), "%s has %zu sources, but %zu objects",
                          image->name, image->sources.count, objects->count);
    return true;
}

static void read_image(void *context, size_t index, Worker worker)
{
    const Reading *reading = context;
    const Model *model = reading->graph->model;
    const Image *image = reading->images.items[index];
    Node *node = reading->graph->nodes.items[image->index];
    if (reading->skip_unbuilt && !is_built(worker.arena, model, image)) {
        vec_push(worker.arena, &node->unknown, "it did not compile");
        return;
    }
    Objects objects = {0};
    if (!read_objects(model, image, &objects, worker))
        return;
    node->is_read = true;
    node->line = link_line_parse(worker.arena, image->link_command, image->link_folder);
    node->flags = node->line.policy;

    Unit *units = NEW_ARRAY(worker.arena, Unit, objects.count);
    vec_reserve(worker.arena, &node->units, objects.count);
    for (size_t i = 0; i < objects.count; i++) {
        const Source *source = &image->sources.items[i];
        units[i] = (Unit){source->path, source, &objects.items[i], .home = node};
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
                     (Edge){&nodes[link.image->index], .keep = link.keep || link.image->keep});
        vec_push(arena, &graph->nodes, node);
    }
}

static bool resolve(Arena *arena, Graph *graph, GraphOptions options, Diags *diags)
{
    if (options.outside && !outside_load(arena, graph, diags))
        return false;
    graph->is_complete = true;
    EACH (node, graph->nodes)
        graph->is_complete &= node_is_whole(node);
    return link_simulate(arena, graph, diags);
}

Graph *graph_load(Arena *arena, const Model *model, Images images, GraphOptions options,
                  Diags *diags)
{
    Graph *graph = NEW(arena, Graph);
    graph->model = model;
    add_nodes(arena, graph);
    Reading reading = {graph, model_closure(arena, model, images), options.skip_unbuilt};
    Tasks tasks = {reading.images.count, read_image, &reading, .label = "Reading symbols"};
    if (!parallel_run(arena, tasks, diags))
        return NULL;
    Progress *progress = progress_start("Resolving symbols");
    bool resolved = resolve(arena, graph, options, diags);
    progress_finish(progress);
    return resolved ? graph : NULL;
}

Name *graph_find(const Graph *graph, const char *mangled)
{
    return map_get(&graph->host_names, mangled);
}

Name *graph_intern(Arena *arena, Graph *graph, const char *mangled, bool on_device)
{
    void **slot = map_slot(arena, on_device ? &graph->device_names : &graph->host_names, mangled);
    if (!*slot) {
        Name *name = *slot = NEW(arena, Name);
        *name = (Name){.text = mangled, .on_device = on_device};
        vec_push(arena, &graph->names, name);
    }
    return *slot;
}

Definition *graph_definition(const Name *name, const Node *node)
{
    Definition *definition = name ? name->definitions : NULL;
    while (definition && definition->node != node)
        definition = definition->next;
    return definition;
}
