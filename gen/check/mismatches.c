// Names that an ELF linker finds, and then refuses.
#include "check/checker.h"

static bool has_version(const Definition *definition, const char *version)
{
    return vec_any(definition->unit->object->symbols, symbol,
                   text_equal(symbol.version, version) &&
                       text_equal(symbol.name, definition->name->text));
}

// What is wrong with the use, to follow "app uses x". NULL if nothing is.
static const char *describe_mismatch(Arena *arena, const Definition *provider, Use use)
{
    const Node *library = provider->node;
    if (use.unit->object->unread || (use.symbol->flags & (SYMBOL_UNREFERENCED | SYMBOL_SYNTHETIC)))
        return NULL;
    bool is_thread_data = provider->symbol->kind == SYMBOL_THREAD_DATA;
    if (!provider->unit->object->unread && provider->symbol->kind &&
        is_thread_data != (use.symbol->kind == SYMBOL_THREAD_DATA))
        return text_format(arena, "as %s, but in %s it is %s",
                           is_thread_data ? "plain data" : "a thread-local", library->name,
                           is_thread_data ? "thread-local" : "not");
    if (!node_is_outside_shared(library))
        return NULL;
    if (use.symbol->flags & SYMBOL_INTERNAL)
        return text_format(arena, "and declares it hidden, so it cannot take it from %s",
                           library->name);
    const char *version = use.symbol->version;
    for (const Definition *at = provider->name->offers; version && at; at = at->next_offer)
        if (has_version(at, version))
            return NULL;
    return version ? text_format(arena, "at version %s, which %s lacks", version, library->name)
                   : NULL;
}

static void check_import(const Checker *checker, const Import *import)
{
    const Node *library = import->provider->node;
    const char *refusal =
        node_is_shared(library) && node_is_program(import->node) && import->node->policy.is_static
            ? text_format(checker->arena,
                          "from %s, but a static program can have no shared library", library->name)
            : NULL;
    EACH (use, import->uses) {
        const char *mismatch =
            refusal ? refusal : describe_mismatch(checker->arena, import->provider, use);
        if (!mismatch)
            continue;
        Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL,
                                        import->name->text, import->node->name);
        finding_add_user(checker->findings, finding, import->node->name, use.unit->label);
        finding->message = text_format(checker->arena, "%s uses %s %s", import->node->name,
                                       finding->name, mismatch);
        finding->help =
            refusal ? "link a static build of it" : "declare it as its library's header does";
    }
}

static void check_own_version(const Checker *checker, const Definition *definition)
{
    const VersionScript *script = definition->node->version_script;
    const char *version = definition->symbol->version;
    if (script && vec_any(script->nodes, node, text_equal(node.name, version)))
        return;
    Finding *finding = findings_add_about(checker->findings, CODE_UNRESOLVED_SYMBOL, definition);
    finding->message = text_format(
        checker->arena, "%s gives %s the version %s, which none of its version scripts defines",
        finding->image, finding->name, version);
    finding->help = text_format(checker->arena, "add `%s {};` to its version script", version);
}

void check_mismatches(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (node->is_archive || !checker->rules->has_version_scripts)
            continue;
        // The use may be in code that the linker drops.
        EACH (import, node->imports)
            if (!link_policy_may_drop_code(&node->policy) && !import->optional &&
                import_is_satisfied(import))
                check_import(checker, import);
        EACH (definition, node->definitions)
            if (definition->symbol->version && definition->exposure == EXPORTED &&
                node_is_shared(node) && !node->unknown.count)
                check_own_version(checker, definition);
    }
}
