// A linker that drops dead code, under --gc-sections or LTO, forgives what only that code uses.
// Symbol tables do not show which code is dead, so the linker itself is asked.
//
// The trial link has the node's objects and outside libraries, and none of the project's libraries,
// which may not be built yet. So the linker names every import that live code uses.
#include "graph/passes.h"

#include "base/output.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "base/shell.h"
#include "graph/driver.h"

// A module leaves names to its host, and a library may leave them to a program that exports them.
static bool is_in_doubt(const Import *import)
{
    const Definition *provider = import->provider;
    if (import->optional || import->allowed || !import->uses.count || import->name->on_device ||
        import_is_satisfied(import))
        return false;
    return !import->node->image->allows_undefined ||
           (provider ? provider->exposure != EXPORTED || !node_is_program(provider->node)
                     : import->node->image->kind != KIND_MODULE);
}

static void add_line(Buffer *out, const char *word)
{
    shell_add_word(out, word);
    buffer_add_char(out, '\n');
}

// Code is live if an export leads to it, so the trial must export just what the real link does.
static bool write_inputs(Arena *arena, const Model *model, const Node *node, const char *path)
{
    const PlatformRules *rules = model_rules(model);
    Buffer words = {.arena = arena}, script = {.arena = arena};
    EACH (unit, node->units)
        if (unit->source)
            add_line(&words, model_build_path(arena, model, unit->source->object));
    EACH (definition, node->definitions) {
        const char *name = definition->name->text;
        if (definition->exposure != EXPORTED || (node_is_program(node) && !definition->imported))
            continue;
        add_line(&words, text_format(arena, "-Wl,-u,%s%s", rules->symbol_prefix, name));
        buffer_printf(&script, "%s \"%s\";\n", script.size ? "" : "global:", name);
    }
    Diags ignored = {.arena = arena};
    if (rules->has_version_scripts && node_is_shared(node)) {
        const char *script_path = text_concat(arena, path, ".map");
        const char *text = text_format(arena, "{ %s local: *; };\n", buffer_text(&script));
        add_line(&words, "-Xlinker");
        add_line(&words, text_concat(arena, "--version-script=", script_path));
        if (!output_replace(script_path, text, strlen(text), &ignored))
            return false;
    }
    return output_replace(path, words.data, words.size, &ignored);
}

// Every word that the linker printed, as a set. False if it could not be run.
static bool link_on_trial(Arena *arena, const Model *model, const Node *node, Map *words,
                          bool *has_linked)
{
    const char *folder = scratch_folder_make(arena, NULL, NULL);
    const char *inputs = folder ? path_join(arena, folder, "inputs") : NULL;
    if (!inputs || !write_inputs(arena, model, node, inputs))
        return false;
    DriverQuestion question = driver_question(arena, &node->line, node->image->link_folder);
    Strings outside = {question.command.items + 1, question.command.count - 1, 0}, more = {0};
    question.command.count = 1;
    vec_push(arena, &more, text_concat(arena, "@", inputs));
    vec_append(arena, &more, outside);
    vec_push(arena, &more, model_rules(model)->list_undefined);
    vec_push(arena, &more, text_format(arena, "-o%s/trial.out", folder));
    const char *output;
    *has_linked = driver_run(arena, question, more, &output);
    Strings printed = text_split(arena, output, " \t\r\n`'\",:@");
    EACH (word, printed)
        map_add(arena, words, word);
    return true;
}

static bool is_named(Arena *arena, const Model *model, const Map *words, const Import *import)
{
    const char *name = import->name->text;
    return map_get(words, name) || map_get(words, text_concat(arena, "__imp_", name)) ||
           map_get(words, text_concat(arena, model_rules(model)->symbol_prefix, name));
}

void dead_code_forgive(const Model *model, Node *node)
{
    bool has_doubt =
             node->policy.drops_dead_code && vec_any(node->imports, import, is_in_doubt(import)),
         is_clear = false;
    Arena scratch = {0};
    Map words = {0};
    if (has_doubt && model_rules(model)->list_undefined &&
        link_on_trial(&scratch, model, node, &words, &is_clear)) {
        // A link that failed without naming one may have stopped before it looked.
        EACH (import, node->imports)
            is_clear |= is_in_doubt(import) && is_named(&scratch, model, &words, import);
        EACH (import, node->imports)
            if (is_clear && is_in_doubt(import) && !is_named(&scratch, model, &words, import))
                import->optional = true;
    }
    arena_free(&scratch);
}
