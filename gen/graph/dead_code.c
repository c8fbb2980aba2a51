// The trial link has the node's objects and outside libraries, and none of the project's libraries,
// which may not be built yet. So the linker names every import that live code uses.
#include "graph/dead_code.h"

#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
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
    Strings flags = text_split(arena, model_rules(model)->list_undefined, " ");
    Process process = {
        .folder = node->image->link_folder, .output = STREAM_CAPTURE, .errors = STREAM_JOIN};
    Strings command = driver_question(arena, &node->line, process.folder).command;
    EACH_REF (word, command) {
        vec_push(arena, &process.command, *word);
        if (word == command.items)
            vec_push(arena, &process.command, text_concat(arena, "@", inputs));
    }
    vec_append(arena, &process.command, flags);
    vec_push(arena, &process.command, "-o");
    vec_push(arena, &process.command, path_join(arena, folder, "trial.out"));
    process.environment = STRINGS("LC_ALL=C");
    ProcessResult result;
    if (!process_run(arena, &process, &result, NULL))
        return false;
    *has_linked = result.status == 0;
    Strings printed = text_split(arena, result.output, " \t\r\n`'\",:@");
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
    bool has_doubt = false, is_clear = false;
    EACH (import, node->imports)
        has_doubt |= node->policy.drops_dead_code && is_in_doubt(import);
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
