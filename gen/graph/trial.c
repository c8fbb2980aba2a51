// Symbol tables do not show which code --gc-sections or LTO will drop, what a flag that we do not
// know defines, or what is in a library that we cannot read. So before a link is said to fail for
// any such reason, the linker itself is asked.
//
// The trial has the node's objects and outside libraries, and none of the project's libraries,
// which may not be built yet. So the linker names every import that the real link needs of those.
#include "graph/passes.h"

#include "base/output.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "base/shell.h"
#include "graph/driver.h"
#include "graph/misfit.h"

#define SEPARATORS " \t\r\n`'\",:"

typedef struct {
    Arena *arena;
    const Graph *graph;
    const PlatformRules *rules;
    Node *node;
    Strings entry_points;
    const char *output; // the linker's
    Map words;          // the same, as a set
} TrialLink;

// Whether no relocation uses the name, as after a bare `.globl`.
static bool is_only_declared(const Import *import)
{
    return !vec_any(import->uses, use, !(use.symbol->flags & SYMBOL_UNREFERENCED));
}

// Whether the import looks like a fault, and may be none.
static bool is_in_doubt(const TrialLink *trial, const Import *import)
{
    const Node *node = trial->node;
    const Definition *provider = import->provider;
    if (!import->uses.count || import->name->on_device || import_is_satisfied(import) ||
        (import->allowed && !import->is_deferred))
        return false;
    if (import->optional)
        return trial->rules->needs_weak_targets && !import->allowed &&
               !node->image->allows_undefined;
    bool may_be_unused = link_policy_may_drop_code(&node->policy) || is_only_declared(import) ||
                         vec_any(import->uses, use, use.unit->object->unread); // as under LTO
    if (!import->allowed && !node->image->allows_undefined)
        return may_be_unused || !provider || !provider->node->image || node->unknown.count;
    // A module leaves names to its host, and a library may leave them to a program that exports
    // them.
    return may_be_unused &&
           (provider ? provider->exposure != EXPORTED || !node_is_program(provider->node)
                     : node->image->kind != KIND_MODULE);
}

static bool has_entry_point(const TrialLink *trial, const char *text)
{
    const Name *name = graph_find(trial->graph, text);
    for (const Definition *at = name ? name->offers : NULL; at; at = at->next_offer)
        if (!at->node->is_toolchain)
            return true;
    return graph_definition(name, trial->node) != NULL;
}

// Whether only the link line or the startup code asks for the name, and may go without.
static bool may_be_required(const TrialLink *trial, const Import *import)
{
    const Definition *provider = import->provider;
    if (import->uses.count || import->optional || trial->node->policy.allows_undefined)
        return false;
    if (!strings_contain(trial->entry_points, import->name->text))
        return !provider;
    return (!provider || (provider->node->is_toolchain && trial->rules->has_default_main)) &&
           !vec_any(trial->entry_points, entry,
                    !text_equal(entry, "main") && has_entry_point(trial, entry));
}

static void add_line(Buffer *out, const char *word)
{
    shell_add_word(out, word);
    buffer_add_char(out, '\n');
}

static void add_version_script(Buffer *words, const char *path)
{
    add_line(words, "-Xlinker");
    add_line(words, text_concat(words->arena, "--version-script=", path));
}

// Code is live if an export leads to it, so the trial must export just what the real link does.
static bool add_exports(const TrialLink *trial, Buffer *words, const char *folder)
{
    Arena *arena = trial->arena;
    const Node *node = trial->node;
    Buffer script = {.arena = arena};
    bool has_versions = false;
    EACH (definition, node->definitions) {
        const char *name = definition->name->text;
        has_versions |= definition->symbol->version != NULL;
        if (definition->exposure != EXPORTED || (node_is_program(node) && !definition->imported))
            continue;
        add_line(words, text_format(arena, "-Wl,-u,%s%s", trial->rules->symbol_prefix, name));
        buffer_printf(&script, "%s \"%s\";\n", script.size ? "" : "global:", name);
    }
    if (!trial->rules->has_version_scripts || !node_is_shared(node))
        return true;
    // Only the user's own scripts define the versions that objects name.
    for (size_t i = 0; has_versions && i < node->export_files.count; i++)
        add_version_script(words, node->export_files.items[i]);
    if (has_versions)
        return true;
    const char *path = path_join(arena, folder, "exports");
    const char *text = text_format(arena, "{ %s local: *; };\n", buffer_text(&script));
    add_version_script(words, path);
    return output_replace(path, text, strlen(text), &(Diags){.arena = arena});
}

static bool write_inputs(const TrialLink *trial, const char *folder, const char *path)
{
    Buffer words = {.arena = trial->arena};
    EACH (unit, trial->node->units)
        if (unit->source)
            add_line(&words,
                     model_build_path(trial->arena, trial->graph->model, unit->source->object));
    return (trial->rules->has_msvc_rules || add_exports(trial, &words, folder)) &&
           output_replace(path, words.data, words.size, &(Diags){.arena = trial->arena});
}

// Returns whether the link succeeded, which with its faults forgiven it may.
static bool run_linker(TrialLink *trial)
{
    Arena *arena = trial->arena;
    const char *folder = scratch_folder_make(arena, NULL, NULL);
    const char *inputs = folder ? path_join(arena, folder, "inputs") : NULL;
    if (!inputs || !write_inputs(trial, folder, inputs))
        return false;
    DriverQuestion question =
        driver_question(arena, &trial->node->line, trial->node->image->link_folder);
    Strings outside = vec_from(question.command, 1), more = {0};
    Strings flags = text_split(arena, trial->rules->list_undefined, " ");
    question.command.count = 1;
    vec_push(arena, &more, text_concat(arena, "@", inputs));
    vec_append(arena, &more, outside);
    vec_append(arena, &more, flags);
    vec_push(arena, &more,
             text_format(arena, "%s%s/trial.out", trial->rules->has_msvc_rules ? "/out:" : "-o",
                         folder));
    bool has_linked = driver_run(arena, question, more, &trial->output);
    Strings printed = text_split(arena, trial->output, SEPARATORS);
    EACH (word, printed) {
        map_add(arena, &trial->words, word);
        map_add(arena, &trial->words, text_until(arena, word, "@")); // less a version
    }
    return has_linked;
}

static bool is_printed(const TrialLink *trial, const char *name)
{
    if (strpbrk(name, SEPARATORS))
        return strstr(trial->output, name) != NULL;
    Strings prefixes = STRINGS("", "__imp_", "__real_", trial->rules->symbol_prefix);
    return vec_any(prefixes, prefix,
                   map_get(&trial->words, text_concat(trial->arena, prefix, name)));
}

static bool is_named(const TrialLink *trial, const Import *import)
{
    if (!import->uses.count && strings_contain(trial->entry_points, import->name->text))
        return vec_any(trial->entry_points, entry, is_printed(trial, entry));
    return is_printed(trial, import->name->text);
}

// An ELF library still lists a name that it only declares, and GNU ld and lld hold that against
// each program that links it.
static bool burdens_programs(const TrialLink *trial, const Import *import)
{
    const Node *node = trial->node;
    if (!trial->rules->has_flat_namespace || !node_is_shared(node) ||
        link_policy_may_drop_code(&node->policy) || !is_only_declared(import))
        return false;
    DriverQuestion question = driver_question(trial->arena, &node->line, node->image->link_folder);
    const Model *model = trial->graph->model;
    return driver_linker(trial->arena, model, question) == LINKER_BFD ||
           driver_uses_lld(trial->arena, model, question);
}

static void correct(const TrialLink *trial, Import *import)
{
    if (may_be_required(trial, import) && is_named(trial, import)) {
        import->allowed = import->linked = false;
        import->provider = NULL;
    } else if (is_in_doubt(trial, import)) {
        import->optional = !is_named(trial, import);
        if (import->optional && burdens_programs(trial, import)) {
            import->allowed = import->is_deferred = true;
            import->optional = false;
        }
    }
}

static bool is_suspect(const TrialLink *trial, const Import *import)
{
    return is_in_doubt(trial, import) || may_be_required(trial, import);
}

void trial_link(Arena *arena, const Graph *graph, Node *node)
{
    Arena scratch = {0};
    const PlatformRules *rules = model_rules(graph->model);
    TrialLink trial = {
        &scratch, graph, rules, node, text_split(&scratch, rules->entry_points, " "), .output = ""};
    Misfits misfits = misfits_find(arena, node);
    bool has_linked = false;
    if (node->line.program && (node->missing.count || misfits.count ||
                               vec_any(node->imports, import, is_suspect(&trial, import)))) {
        has_linked = run_linker(&trial);
    }
    misfits_judge(arena, node, misfits, has_linked, trial.output, &trial.words);
    vec_filter(&node->missing, input,
               !has_linked &&
                   strstr(trial.output, input + (text_starts(input, "-l") ? strlen("-l") : 0)));
    // A link that failed without naming an import may have stopped before it looked.
    bool is_clear = has_linked || (*trial.output && !node->lacks_library &&
                                   vec_any(node->imports, import,
                                           (is_suspect(&trial, import) || import_crosses(import)) &&
                                               is_named(&trial, import)));
    node->was_tried = is_clear;
    for (size_t i = 0; is_clear && i < node->imports.count; i++)
        correct(&trial, node->imports.items[i]);
    arena_free(&scratch);
}
