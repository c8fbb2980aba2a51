// `--defsym=f=g`, an assignment in a linker script and `f = g` in a .def file all define `f`.
#include "graph/passes.h"

#include "base/file.h"
#include "base/path.h"
#include "obj/coff/def_file.h"

// NULL if the file has been read for this node, or is not there: it may be yet to be generated.
static const char *claim_file(Arena *arena, Node *node, const char *written)
{
    const char *path = path_join(arena, node->image->link_folder, written);
    if (strings_contain(node->export_files, path))
        return NULL;
    if (!file_exists(path)) {
        vec_push(arena, &node->unknown, text_format(arena, "%s was not found", written));
        node->lacks_export_file = true;
        return NULL;
    }
    vec_push(arena, &node->export_files, path);
    return path;
}

static bool read_version_scripts(Arena *arena, const Model *model, Node *node,
                                 VersionScript *script, Diags *diags)
{
    const char *own = node->image->target->version_script;
    if (own)
        vec_push(arena, &node->export_files, model_source_path(arena, model, own));
    EACH (written, node->policy.version_scripts)
        claim_file(arena, node, written);
    return !vec_any(node->export_files, path, !version_script_add(arena, path, script, diags)) &&
           !vec_any(node->policy.version_texts, text,
                    !version_script_add_text(arena, node->name,
                                             (Bytes){(const uint8_t *)text, strlen(text)}, script,
                                             diags));
}

static bool read_export_lists(Arena *arena, Node *node, bool is_local, VersionScript *script,
                              Diags *diags)
{
    const LinkPolicy *policy = &node->policy;
    Strings lists = is_local ? policy->unexported_lists : policy->exported_lists, lines = {0};
    Strings symbols = is_local ? policy->unexported_symbols : policy->exported_symbols;
    vec_append(arena, &lines, symbols);
    EACH (written, lists) {
        const char *path = claim_file(arena, node, written);
        const char *text = path ? file_read_text(arena, path, &(size_t){0}, diags) : "";
        if (!text)
            return false;
        vec_append(arena, &lines, text_lines(arena, text));
    }
    if (!is_local && (lists.count || symbols.count) && !node->lacks_export_file)
        version_script_add_rule(arena, script, "*", true);
    EACH (line, lines) {
        Strings words = text_split(arena, text_until(arena, line, "#"), " \t");
        EACH (word, words)
            version_script_add_rule(arena, script, word + (*word == '_'), is_local);
    }
    return true;
}

static bool read_def_files(Arena *arena, const Model *model, Node *node, Unit *unit, Diags *diags)
{
    Object *object = (Object *)unit->object;
    EACH (entry, node->policy.exported)
        def_file_parse(arena, text_concat(arena, "EXPORTS ", entry), object);
    EACH_REF (argument, node->line.arguments) {
        const char *path =
            argument->kind == ARGUMENT_DEF_FILE ? claim_file(arena, node, argument->value) : NULL;
        if (!path)
            continue;
        const char *text = file_read_text(arena, path, &(size_t){0}, diags);
        if (!text)
            return false;
        def_file_parse(arena, text, object);
        unit->label = path_shorten(model->source_dir, path);
    }
    return true;
}

// A script's own symbols, such as the ends of a table, are no promise to other images.
static void add_assignments(Arena *arena, const Model *model, const Node *node, Object *object)
{
    for (size_t i = 0; i < node->policy.assigned.count; i++) {
        Symbol symbol = {node->policy.assigned.items[i], .binding = BINDING_WEAK,
                         .flags = SYMBOL_DEFINED};
        symbol.flags |=
            i < node->line.policy.assigned.count ? SYMBOL_DECLARED_WEAK : SYMBOL_SYNTHETIC;
        symbol.renamed =
            i < node->policy.assigned_from.count ? node->policy.assigned_from.items[i] : NULL;
        symbol.flags |= model_rules(model)->has_def_files ? 0 : SYMBOL_EXPORTED;
        vec_push(arena, &object->symbols, symbol);
    }
}

Unit *line_unit_read(Arena *arena, const Model *model, Node *node, Diags *diags)
{
    Object *object = NEW(arena, Object);
    *object = (Object){.path = node->name, .format = model->platform.format};
    Unit *unit = NEW(arena, Unit);
    *unit = (Unit){"the link line", .object = object, .home = node};
    add_assignments(arena, model, node, object);

    const PlatformRules *rules = model_rules(model);
    VersionScript *script = NEW(arena, VersionScript);
    bool is_read = rules->has_def_files ? read_def_files(arena, model, node, unit, diags)
                   : rules->has_version_scripts
                       ? read_version_scripts(arena, model, node, script, diags)
                       : read_export_lists(arena, node, false, script, diags) &&
                             read_export_lists(arena, node, true, script, diags);
    node->version_script = script->nodes.count ? script : NULL;
    return is_read ? unit : NULL;
}
