#include "emit/exports/export_list.h"

#include "base/file.h"
#include "emit/exports/elf_script.h"
#include "graph/graph.h"

static bool is_listed(const Definition *definition)
{
    return definition->exposure == EXPORTED && !(definition->flags & SYMBOL_SYNTHETIC);
}

static Strings exported_names(Arena *arena, const Node *node)
{
    Strings names = {0};
    EACH (definition, node->definitions)
        if (is_listed(definition))
            vec_push(arena, &names, definition->name->text);
    strings_sort_unique(&names);
    return names;
}

// A definition that carries its own version is the script's business alone.
static Strings unlisted_names(Arena *arena, const Node *node)
{
    Strings names = {0};
    EACH (definition, node->definitions)
        if (definition->exposure == HIDDEN_BY_LIST && !definition->symbol->version)
            vec_push(arena, &names, definition->name->text);
    strings_sort_unique(&names);
    return names;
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
    Strings names = exported_names(out->arena, node);
    buffer_add(out, "_" ANCHOR_PATTERN "\n");
    EACH (name, names)
        buffer_printf(out, "_%s\n", name);
}

static bool amend_script(Buffer *out, const Model *model, const Target *target, Strings hidden,
                         Diags *diags)
{
    size_t size;
    const char *path = model_source_path(out->arena, model, target->version_script);
    const char *text = file_read_text(out->arena, path, &size, diags);
    return text && elf_script_amend(out, path, (Bytes){(const uint8_t *)text, size}, hidden, diags);
}

bool export_list_print(Buffer *out, const Model *model, Image *image, Diags *diags)
{
    const Target *target = image->target;
    Format format = model->platform.format;
    bool computed = target->visibility == VISIBILITY_COMPUTED;
    bool has_script = model_rules(model)->has_version_scripts && target->version_script;
    if (has_script && !computed && !(target->kind == KIND_MODULE && target->exports.count))
        return amend_script(out, model, target, (Strings){0}, diags);

    // To hide names one by one, it must know those that outside archives bring too.
    Images images = computed ? model->images : (Images){&image, 1, 0};
    Graph *graph =
        graph_load(out->arena, model, images, (GraphOptions){.outside = has_script}, diags);
    if (!graph)
        return false;
    const Node *node = graph->nodes.items[image->index];
    if (has_script)
        return amend_script(out, model, target, unlisted_names(out->arena, node), diags);
    if (format == FORMAT_ELF)
        elf_script_print(out, exported_names(out->arena, node));
    else if (format == FORMAT_COFF)
        print_def(out, node);
    else
        print_symbol_list(out, node);
    return true;
}
