#include "abi/project.h"

#include "abi/promises.h"
#include "abi/traits.h"
#include "base/path.h"
#include "graph/exposure.h"
#include "graph/reach.h"

static bool makes_promises(const Target *target)
{
    return target->kind == KIND_SHARED || target->kind == KIND_MODULE;
}

Images abi_images(Arena *arena, const Model *model)
{
    Images images = {0};
    EACH (image, model->images)
        if (makes_promises(image->target))
            vec_push(arena, &images, image);
    return images;
}

static const char *repair_for(Arena *arena, const Model *model, const Definition *definition)
{
    const Target *target = definition->node->image->target;
    const Source *source = definition->unit->source;
    const char *macro = source && source->part ? source->part->api.macro : NULL;
    switch (definition->exposure) {
    case HIDDEN_IN_ARCHIVE:
        return text_format(arena, "move it from the static library %s back into %s",
                           definition->unit->home->name, target->name);
    case HIDDEN_BY_SCRIPT:
        return text_format(arena, "make it global in %s",
                           graph_export_files(arena, model, definition->node));
    case HIDDEN_BY_LIST:
        return text_format(arena, "add it to the `exports` of %s", target->name);
    default:
        return text_format(arena, "add %s to the declaration", macro ? macro : "the export macro");
    }
}

static void add_withheld(Arena *arena, const Model *model, Abi *abi, const Definition *definition)
{
    Withheld *withheld = NEW(arena, Withheld);
    *withheld = (Withheld){.library = definition->node->image->target->name,
                           .source = definition->unit->label,
                           .repair = repair_for(arena, model, definition)};
    map_put(arena, &abi->withheld, definition->name->text, withheld);
}

static void add_node(Arena *arena, const Graph *graph, Abi *abi, const Node *node)
{
    const VersionScript *script = node->version_script;
    Map promised = promises_find(arena, graph, node);
    const VersionScript *dynamic_list = traits_dynamic_list(arena, node);
    const Target *target = node->image->target;
    // Computed visibility also exports what other images happen to need, which is no promise.
    const bool *listed =
        target->visibility == VISIBILITY_COMPUTED ? exposure_listed(arena, node) : NULL;
    for (size_t i = 0; i < node->definitions.count; i++) {
        const Definition *definition = node->definitions.items[i];
        const Symbol *symbol = definition->symbol;
        if (definition->exposure != EXPORTED) {
            add_withheld(arena, graph->model, abi, definition);
        } else if (!symbol->version && (!listed || listed[i])) {
            const char *version = script ? version_script_version(script, symbol->name) : NULL;
            Symbol export = *symbol;
            export.binding = map_get(&promised, symbol->name) ? BINDING_STRONG : symbol->binding;
            Export *added =
                abi_add(arena, abi, &export, version, target->name, definition->unit->label);
            if (added && added->size)
                traits_of_definition(added, definition, dynamic_list);
        }
    }
    // With `.symver`, one name has several definitions.
    EACH (unit, node->units)
        EACH_REF (symbol, unit->object->symbols)
            if (symbol->version && symbol->flags & SYMBOL_EXPORTED)
                abi_add(arena, abi, symbol, symbol->version, target->name, unit->label);
}

// ELF looks for a symbol beyond the library that it was linked from, in the dependencies that the
// linker has not dropped as unused. Mach-O looks only in what that library re-exports.
static Strings find_loads(Arena *arena, const Graph *graph, const Reach *reach,
                          const Target *target)
{
    Strings loads = {0};
    Map seen = {0};
    Images pending = {0};
    bool is_flat = model_rules(graph->model)->has_flat_namespace;
    vec_append(arena, &pending, target->images);
    while (pending.count) {
        const Node *node = graph->nodes.items[pending.items[--pending.count]->index];
        EACH (edge, node->links) {
            const Target *loaded = node_is_shared(edge.node) ? edge.node->image->target : NULL;
            const char *name = loaded ? loaded->name : edge.node->name;
            if (!(loaded || node_is_outside_library(edge.node)) ||
                !(is_flat ? reach_stays_loaded(reach, graph, node, edge) : edge.is_reexported) ||
                !map_add(arena, &seen, name))
                continue;
            vec_push(arena, &loads, name);
            if (loaded)
                vec_append(arena, &pending, loaded->images);
        }
    }
    return loads;
}

static const char *loaded_name(Arena *arena, const Target *target)
{
    const Image *image = target->images.items[0];
    const char *soname = link_line_parse(arena, image->link_command, image->link_folder).soname;
    return path_base(target->umbrella                        ? target->umbrella
                     : soname && target->kind == KIND_SHARED ? soname
                                                             : image->file);
}

// What -l finds, libx.so, loads too, unless it is the linker script of a library that is kept.
static Strings find_files(Arena *arena, const Graph *graph, const Target *target)
{
    const PlatformRules *rules = model_rules(graph->model);
    const char *name = loaded_name(arena, target);
    Strings files = {0};
    vec_push(arena, &files, name);
    if (!target->umbrella)
        vec_push(arena, &files, path_base(target->images.items[0]->file));
    EACH (part, target->parts)
        if (part->loaded_file)
            vec_push(arena, &files, path_base(part->loaded_file));
    if (target->kind != KIND_SHARED || rules->has_import_libraries ||
        (rules->has_flat_namespace && strstr(name, ".so.") &&
         !vec_any(target->images, image, !image->keep)))
        return files;
    vec_push(arena, &files, abi_link_name(arena, name));
    if (target->alias)
        vec_push(arena, &files, target->alias);
    EACH (part, target->parts)
        if (part->loaded_file)
            vec_push(arena, &files, abi_link_name(arena, path_base(part->loaded_file)));
    return files;
}

static int compare_loaded_names(const void *a, const void *b)
{
    return strcmp(((const LoadedName *)a)->library, ((const LoadedName *)b)->library);
}

static void add_member(Arena *arena, const Graph *graph, const Reach *reach, Abi *abi,
                       const Target *target)
{
    AbiLibrary member = {.name = target->name,
                         .loads = find_loads(arena, graph, reach, target),
                         .is_module = target->kind == KIND_MODULE,
                         .shows_withheld = true};
    if (target->images.count) {
        Strings files = find_files(arena, graph, target);
        vec_push(arena, &abi->loaded_names, (LoadedName){target->name, files.items[0]});
        EACH (file, files)
            map_put(arena, &abi->loadable, file, (void *)target->name);
    }
    EACH (part, target->parts)
        map_put(arena, &abi->aliases, part->name, (void *)target->name);
    EACH (image, target->images) {
        const Node *node = graph->nodes.items[image->index];
        const char *file = path_base(target->umbrella ? target->umbrella : image->file);
        map_put(arena, &abi->aliases, text_until(arena, file, "."), (void *)target->name);
        for (size_t i = 0; node->version_script && i < node->version_script->nodes.count; i++)
            vec_push(arena, &member.versions, node->version_script->nodes.items[i].name);
        if (node->lacks_export_file)
            member.not_read =
                text_format(arena, "a list of the exports of %s was not found", node->name);
        add_node(arena, graph, abi, node);
        if (!member.is_module)
            traits_add_demands(arena, abi, graph, reach, node);
    }
    vec_push(arena, &abi->members, member);
}

// An export may have moved out of the project, to a library that its old one loads.
static void add_outside(Arena *arena, const Graph *graph, const Abi *old, Abi *abi)
{
    Map wanted = {0};
    EACH_REF (export, old->exports)
        map_add(arena, &wanted, export->name);
    EACH (node, graph->outside) {
        if (!node_is_outside_library(node) ||
            !vec_any(abi->members, member, strings_contain(member.loads, node->name)))
            continue;
        vec_push(arena, &abi->members, (AbiLibrary){node->name, .is_outside = true});
        EACH (unit, node->units)
            EACH_REF (symbol, unit->object->symbols)
                if ((symbol->flags & SYMBOL_DEFINED) && map_get(&wanted, symbol->name))
                    abi_add(arena, abi, symbol, symbol->version, node->name, NULL);
    }
}

Abi abi_from_graph(Arena *arena, const Graph *graph, const Abi *old)
{
    const Model *model = graph->model;
    Abi abi = {.platform = abi_platform(arena, model->platform.format, model->platform.arch),
               .is_family = true,
               .has_traits = true};
    const Reach *reach = reach_compute(arena, graph);
    EACH (target, model->targets)
        if (makes_promises(target))
            add_member(arena, graph, reach, &abi, target);
    vec_sort(&abi.loaded_names, compare_loaded_names);
    if (old)
        add_outside(arena, graph, old, &abi);
    abi_settle(arena, &abi);
    return abi;
}
