#include "graph/passes.h"

#include "base/path.h"
#include "graph/cache.h"
#include "graph/link_inputs.h"
#include "graph/summary.h"
#include "loader/load.h"

typedef struct {
    Arena *arena;
    Graph *graph;
    Diags *diags;
    Map inputs; // by the driver's question
    Map files;  // for link_inputs_find
    Map nodes;  // by path
} Loader;

// A runtime archive has thousands of members, and all that matters is what they define. What a
// library or a startup file leaves undefined matters too, if no version ties it to another library.
static void condense(Arena *arena, const char *path, Objects *objects)
{
    Object whole = {.path = path, .kind = OBJECT_SHARED};
    if (objects->count) {
        whole.format = objects->items->format;
        whole.arch = objects->items->arch;
    }
    if (objects->count == 1 && objects->items->kind == OBJECT_SHARED) {
        whole.soname = objects->items->soname;
        whole.behaviour = objects->items->behaviour;
    }
    EACH_REF (object, *objects)
        EACH (symbol, object->symbols)
            if ((symbol.flags & SYMBOL_DEFINED) || (!object->member && !symbol.version))
                vec_push(arena, &whole.symbols, symbol);
    objects->count = 0;
    vec_push(arena, objects, whole);
}

static bool read_objects(const Loader *loader, LinkInput input, Objects *objects, Diags *diags)
{
    Arena *arena = loader->arena;
    const Model *model = loader->graph->model;
    CacheKey key = {
        model->cache_dir,
        text_concat(arena, input.is_toolchain ? "definitions " : "objects ", input.path),
        input.path};
    Codec codec;
    if (input.objects) {
        *objects = *input.objects;
        return true;
    }
    if (cache_recall(arena, key, &codec)) {
        summary_code(&codec, objects);
        if (!codec.failed)
            return true;
        *objects = (Objects){0};
    }
    codec = cache_begin(arena, key);
    ReadOptions options = {.symbols_only = input.is_toolchain,
                           .arch = model->platform.arch,
                           .debug_info = !input.is_toolchain};
    if (!object_read_with(arena, input.path, options, objects, diags))
        return false;
    if (input.is_toolchain || vec_any(*objects, object, object.kind != OBJECT_RELOCATABLE))
        condense(arena, input.path, objects);
    summary_code(&codec, objects);
    cache_store(key, &codec);
    return true;
}

static Node *add_node(Loader *loader, LinkInput input)
{
    Arena *arena = loader->arena;
    Graph *graph = loader->graph;
    Node *node = NEW(arena, Node);
    *node = (Node){.index = graph->nodes.count + graph->outside.count,
                   .name = path_base(input.path),
                   .path = input.path,
                   .found_as = input.found_as ? input.found_as : path_base(input.path),
                   .lacks_index = input.lacks_index,
                   .is_toolchain = input.is_toolchain};
    map_put(arena, &loader->nodes, input.path, node);
    vec_push(arena, &graph->outside, node);

    Objects objects = {0};
    Diags own = {.arena = arena};
    node->is_read =
        read_objects(loader, input, &objects, input.is_toolchain ? &own : loader->diags);
    if (own.errors)
        vec_push(
            arena, &node->unknown,
            text_format(arena, "%s could not be read: %s", input.path, own.list.items[0].message));
    for (size_t i = 0; node->is_read && i < objects.count; i++) {
        const Object *object = &objects.items[i];
        Unit *unit = NEW(arena, Unit);
        *unit = (Unit){.object = object, .home = node, .position = i};
        unit->label = path_shorten(graph->model->source_dir, object_name(arena, object));
        node->is_archive = object->kind == OBJECT_RELOCATABLE;
        vec_push(arena, &node->units, unit);
    }
    return node;
}

static Node *node_for(Loader *loader, LinkInput input)
{
    Node *node = map_get(&loader->nodes, input.path);
    return node ? node : add_node(loader, input);
}

static void link_outside(Loader *loader, Node *node)
{
    Arena *arena = loader->arena;
    DriverQuestion question = driver_question(arena, &node->line, node->image->link_folder);
    const LinkInputs *inputs = loader->graph->options.inputs;
    if (!inputs && !(inputs = map_get(&loader->inputs, question.text))) {
        LinkInputs *found = NEW(arena, LinkInputs);
        *found = link_inputs_find(arena, loader->graph->model, question, &loader->files);
        map_put(arena, &loader->inputs, question.text, found);
        inputs = found;
    }
    vec_append(arena, &node->unknown, inputs->unknown);
    node->lacks_library = inputs->has_missing;
    vec_append(arena, &node->missing, inputs->missing);
    vec_append(arena, &node->policy.assigned, inputs->assigned);
    vec_append(arena, &node->policy.required, inputs->required);
    node->policy.version_texts = inputs->versions;
    node->policy.is_pie = inputs->is_pie;
    node->sections = inputs->sections;
    EACH (input, inputs->files) {
        bool is_known = map_get(&loader->nodes, input.path);
        Node *library = node_for(loader, input);
        bool is_bare_object = library->is_archive && !library->units.items[0]->object->member;
        vec_append(arena, &node->unknown, library->unknown);
        bool keep = is_bare_object        ? !input.mode.is_member
                    : library->is_archive ? input.mode.whole_archive
                                          : input.mode.need != NEED_IF_USED;
        // Objects that are named twice are linked twice, except by lld for Windows and macOS.
        if (is_known && keep && input.objects && library->is_archive &&
            (loader->graph->model->platform.format == FORMAT_ELF || inputs->linker == LINKER_BFD))
            library = add_node(loader, input);
        vec_push(arena, &node->links,
                 (Edge){library, keep, .is_reexported = input.mode.is_reexported,
                        .group = input.mode.group});
    }
}

static void add_loaded(Loader *loader, Node *library, const Load *load)
{
    Arena *arena = loader->arena;
    EACH (loaded, load->order)
        if (loaded->parent)
            vec_push(arena, &library->links,
                     (Edge){node_for(loader,
                                     (LinkInput){loaded->binary->real_path, .is_toolchain = true}),
                            .keep = true});
    EACH (name, load->missing)
        vec_push(arena, &library->unknown,
                 text_format(arena, "%s, which %s loads, was not found", name, library->name));
}

// Each shared library of the user's brings all that it loads into the process.
static void add_dependencies(Loader *loader)
{
    Arena *arena = loader->arena;
    Diags ignored = {.arena = arena};
    Strings paths = {0};
    bool has_own = false;
    EACH (library, loader->graph->outside) {
        if (library->is_read && !library->is_archive && !text_ends(library->name, ".a")) {
            vec_push(arena, &paths, library->path);
            has_own |= !library->is_toolchain;
        }
    }
    Binaries given = {0};
    if (!has_own || !binaries_read(arena, paths, &given, &ignored))
        return;
    LibraryFinder finder = finder_open(arena, given, &ignored);
    EACH (binary, finder.given) {
        Node *library = map_get(&loader->nodes, binary->path);
        if (library && !library->is_toolchain)
            add_loaded(loader, library, load_simulate(&finder, binary));
    }
}

bool outside_load(Arena *arena, Graph *graph, Diags *diags)
{
    size_t errors_before = diags->errors;
    Loader loader = {.arena = arena, .graph = graph, .diags = diags};
    EACH (node, graph->nodes)
        if (node->is_read && !node->is_archive)
            link_outside(&loader, node);
    if (graph->options.is_thorough && model_rules(graph->model)->has_flat_namespace)
        add_dependencies(&loader);
    return diags->errors == errors_before;
}
