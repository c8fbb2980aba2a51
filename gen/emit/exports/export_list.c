#include "emit/exports/export_list.h"

#include "emit/exports/elf_script.h"
#include "graph/laziness.h"

static bool is_listed(const Definition *definition)
{
    return definition->exposure == EXPORTED && !(definition->flags & SYMBOL_SYNTHETIC);
}

// A definition that carries its own version is left to the script.
static bool is_unlisted(const Definition *definition)
{
    return definition->exposure == HIDDEN_BY_LIST && !definition->symbol->version;
}

static Strings names_where(Arena *arena, const Node *node, bool (*is_wanted)(const Definition *))
{
    Strings names = {0};
    EACH (definition, node->definitions)
        if (is_wanted(definition))
            vec_push(arena, &names, definition->name->text);
    strings_sort_unique(&names);
    return names;
}

// The functions of the lazy parts whose trampolines are in the image.
static Strings trampoline_names(Arena *arena, const Node *node)
{
    Strings names = {0};
    EACH (edge, node->links) {
        if (!edge.node->image || !image_has_trampolines_in(edge.node->image, node->image->file))
            continue;
        EACH (definition, edge.node->definitions)
            if (is_listed(definition) && !symbol_is_data(definition->symbol))
                vec_push(arena, &names, definition->name->text);
    }
    return names;
}

static void print_script(Buffer *out, const Node *node)
{
    Strings names = names_where(out->arena, node, is_listed),
            trampolines = trampoline_names(out->arena, node);
    vec_append(out->arena, &names, trampolines);
    strings_sort_unique(&names);
    elf_script_print(out, names);
}

static bool amend_script(Buffer *out, const char *script, const Node *node, Diags *diags)
{
    Strings hidden = names_where(out->arena, node, is_unlisted),
            trampolines = trampoline_names(out->arena, node);
    Map shown = {0};
    EACH (name, trampolines)
        map_add(out->arena, &shown, name);
    vec_filter(&hidden, name, !map_get(&shown, name));
    return elf_script_amend(out, script, hidden, diags);
}

// What an object marks with dllexport, the anchors included, needs no line.
static void print_def(Buffer *out, const Node *node)
{
    Strings lines = {0};
    EACH (definition, node->definitions) {
        if (!is_listed(definition) || (definition->flags & SYMBOL_EXPORTED))
            continue;
        SymbolKind kind = definition->symbol->kind;
        bool is_data = kind == SYMBOL_DATA || kind == SYMBOL_THREAD_DATA;
        vec_push(out->arena, &lines,
                 text_format(out->arena, "    \"%s\"%s\n", definition->name->text,
                             is_data ? " DATA" : ""));
    }
    strings_sort_unique(&lines);
    buffer_printf(out, "EXPORTS\n%s", strings_join(out->arena, lines, ""));
}

static void print_symbol_list(Buffer *out, const Node *node)
{
    Strings names = names_where(out->arena, node, is_listed);
    buffer_add(out, "_" ANCHOR_PATTERN "\n");
    EACH (name, names)
        buffer_printf(out, "_%s\n", name);
}

bool export_list_print(Buffer *out, const Model *model, Image *image, Diags *diags)
{
    const Target *target = image->target;
    const PlatformRules *rules = model_rules(model);
    bool computed = target->visibility == VISIBILITY_COMPUTED;
    const char *script = rules->has_version_scripts && target->version_script
                             ? model_source_path(out->arena, model, target->version_script)
                             : NULL;
    if (script && !computed && !(target->kind == KIND_MODULE && target->exports.count))
        return elf_script_amend(out, script, (Strings){0}, diags);

    // To hide or to list names one by one, it must know those that outside archives bring too.
    bool outside = script || (rules->has_version_scripts && target->exports.count);
    Images images = computed ? model->images : (Images){&image, 1, 0};
    Graph *graph = graph_load(out->arena, model, images, (GraphOptions){.outside = outside}, diags);
    if (!graph)
        return false;
    const Node *node = graph->nodes.items[image->index];
    if (script)
        return amend_script(out, script, node, diags);
    if (rules->has_version_scripts)
        print_script(out, node);
    else if (rules->has_def_files)
        print_def(out, node);
    else
        print_symbol_list(out, node);
    return true;
}
