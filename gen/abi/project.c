#include "abi/project.h"

#include "graph/exposure.h"
#include "obj/elf/version_script.h"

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

static const char *repair_for(Arena *arena, const Definition *definition)
{
    const Target *target = definition->node->image->target;
    const Source *source = definition->unit->source;
    const char *macro = source && source->part ? source->part->api.macro : NULL;
    switch (definition->exposure) {
    case HIDDEN_IN_ARCHIVE:
        return text_format(arena, "move it from the static library %s back into %s",
                           definition->unit->home->name, target->name);
    case HIDDEN_BY_SCRIPT:
        return text_format(arena, "make it global in %s", target->version_script);
    case HIDDEN_BY_LIST:
        return text_format(arena, "add it to the `exports` of %s", target->name);
    default:
        return text_format(arena, "add %s to the declaration", macro ? macro : "the export macro");
    }
}

static void add_withheld(Arena *arena, Abi *abi, const Definition *definition)
{
    Withheld *withheld = NEW(arena, Withheld);
    *withheld = (Withheld){.library = definition->node->image->target->name,
                           .source = definition->unit->label,
                           .repair = repair_for(arena, definition)};
    map_put(arena, &abi->withheld, definition->name->text, withheld);
}

static void add_node(Arena *arena, Abi *abi, const Node *node, const VersionScript *script)
{
    const Target *target = node->image->target;
    // Computed visibility also exports what other images happen to need, which is no promise.
    const bool *listed =
        target->visibility == VISIBILITY_COMPUTED ? exposure_listed(arena, node) : NULL;
    for (size_t i = 0; i < node->definitions.count; i++) {
        const Definition *definition = node->definitions.items[i];
        const Symbol *symbol = definition->symbol;
        if (definition->exposure != EXPORTED) {
            add_withheld(arena, abi, definition);
        } else if (!symbol->version && (!listed || listed[i])) {
            const char *version = script ? version_script_version(script, symbol->name) : NULL;
            abi_add(arena, abi, symbol, version, target->name, definition->unit->label);
        }
    }
    // With `.symver`, one name has several definitions.
    EACH (unit, node->units)
        EACH_REF (symbol, unit->object->symbols)
            if (symbol->version && symbol->flags & SYMBOL_EXPORTED)
                abi_add(arena, abi, symbol, symbol->version, target->name, unit->label);
}

static Member describe_member(Arena *arena, const Model *model, const Target *target)
{
    Member member = {
        .name = target->name, .is_module = target->kind == KIND_MODULE, .shows_withheld = true};
    // Only ELF looks for a symbol beyond the library that it was linked from.
    Images loaded = model_closure(arena, model, target->images);
    EACH (image, loaded)
        if (model_rules(model)->has_flat_namespace && image->target != target)
            vec_push(arena, &member.loads, image->target->name);
    return member;
}

bool abi_from_graph(Arena *arena, const Graph *graph, Abi *abi, Diags *diags)
{
    const Model *model = graph->model;
    *abi = (Abi){.platform = abi_platform(arena, model->platform.format, model->platform.arch)};
    EACH (target, model->targets) {
        if (!makes_promises(target))
            continue;
        const VersionScript *script = NULL;
        if (target->version_script && model_rules(model)->has_version_scripts) {
            const char *path = model_source_path(arena, model, target->version_script);
            if (!(script = version_script_read(arena, path, diags)))
                return false;
        }
        vec_push(arena, &abi->members, describe_member(arena, model, target));
        EACH (image, target->images)
            add_node(arena, abi, graph->nodes.items[image->index], script);
    }
    abi_settle(arena, abi);
    return true;
}
