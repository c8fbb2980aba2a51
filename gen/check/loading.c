// Names that a library leaves to the loader, and that some program of the project cannot give it.
#include "check/advice.h"
#include "check/checker.h"

// The definition that `program` holds in its process, and keeps from the loader.
static const Definition *find_hidden(const Checker *checker, const Name *name, const Node *program)
{
    const RootSet *roots = checker->reach->declared;
    for (const Definition *at = name ? name->definitions : NULL; at; at = at->next)
        if (at->node->image && !at->node->is_archive &&
            roots_meet(roots[at->node->index], roots[program->index]))
            return at;
    return NULL;
}

static void report_hidden(const Checker *checker, const Node *library, const Definition *hidden)
{
    Finding *finding = findings_add_about(checker->findings, CODE_MISSING_EXPORT, hidden);
    if (finding->message)
        return;
    finding_add_user(checker->findings, finding, library->name, NULL);
    finding->message = text_format(checker->arena, "%s uses %s, which %s does not export",
                                   library->name, finding->name, finding->image);
    advice_export(checker->arena, finding, checker->graph->model);
}

// `import` is NULL for a library from outside the project.
static void judge(const Checker *checker, const Node *library, const char *symbol,
                  const Import *import)
{
    Findings *findings = checker->findings;
    const Name *name = graph_find(checker->graph, symbol);
    const Node *program = imports_failing_program(checker->graph, checker->reach, library, name);
    if (!program)
        return;
    const Definition *hidden = find_hidden(checker, name, program);
    const char *unread = imports_unread_in(checker->graph, checker->reach, program);
    // A manifest adds the flag that trusts libraries for the sake of those that defer names.
    bool is_excused =
        program->policy.allows_undefined ||
        (program->policy.trusts_libraries && (!import || library->policy.allows_undefined));
    if (hidden && !unread) {
        report_hidden(checker, library, hidden);
    } else if (unread) {
        findings_skip(findings, code_table[CODE_UNRESOLVED_SYMBOL].name,
                      "%s needs symbols that may be in what was not read: %s", library->name,
                      unread);
    } else if (!is_excused) {
        Finding *finding = findings_add(findings, CODE_UNRESOLVED_SYMBOL, symbol, "");
        if (import)
            finding_add_import(findings, finding, import);
        else
            finding_add_user(findings, finding, library->name, NULL);
        if (finding->message)
            return;
        finding->image = library->name;
        finding->message =
            text_format(checker->arena, "%s uses %s, which nothing that %s loads defines",
                        library->name, finding->name, program->name);
        finding->repair = (Repair){REPAIR_ADD_DEFINITION, program->image, NULL};
    }
}

void check_loading(const Checker *checker)
{
    if (checker->rules->has_import_libraries)
        return;
    EACH (node, checker->graph->nodes)
        EACH (import, node->imports)
            if (import->is_deferred && !import->optional && !import->linked &&
                node->image->kind == KIND_SHARED && !import->name->on_device)
                judge(checker, node, import->name->text, import);
    EACH (library, checker->graph->outside) {
        if (library->is_toolchain || library->is_archive || !library->units.count ||
            !checker->rules->has_flat_namespace)
            continue;
        EACH_REF (symbol, library->units.items[0]->object->symbols)
            if (!(symbol->flags & (SYMBOL_DEFINED | SYMBOL_SYNTHETIC)) &&
                symbol->binding == BINDING_STRONG)
                judge(checker, library, symbol->name, NULL);
    }
}
