// Exports that are really another library's: the system's names, and those of an outside archive.
#include "check/advice.h"
#include "check/checker.h"
#include "check/load_time.h"
#include "graph/exposure.h"
#include "model/runtime_library.h"

// A module also meets what its host has loaded.
static bool meet(const Checker *checker, const Node *outside, const Node *own)
{
    const Reach *reach = checker->reach;
    return nodes_load_together(reach, outside, own) ||
           (roots_meet(reach->declared[own->index], checker->hosting.modules) &&
            roots_meet(reach->loaded[outside->index], checker->hosting.programs));
}

// A shared library from outside the project that has the same export, or NULL.
static const Node *outside_rival(const Checker *checker, const Definition *definition)
{
    if (!definition->name->definitions->next)
        return NULL;
    EACH (node, checker->graph->outside)
        if (graph_definition(definition->name, node) && node_is_outside_shared(node) &&
            meet(checker, node, definition->node))
            return node;
    return NULL;
}

static bool replaces_on_purpose(const Graph *graph, const Node *node)
{
    Strings allocators = ALLOCATOR_MARKS, wrappers = WRAPPER_MARKS;
    return vec_any(allocators, mark, graph_definition(graph_find(graph, mark), node)) ||
           vec_any(node->imports, import, strings_contain(wrappers, import->name->text));
}

static bool has_own_version(const Definition *definition)
{
    const VersionScript *script = definition->node->version_script;
    return script && version_script_version(script, definition->name->text);
}

void check_shadows(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (!node_is_shared(node) || !checker->rules->has_flat_namespace ||
            replaces_on_purpose(checker->graph, node))
            continue;
        EACH (definition, node->definitions) {
            const Node *rival = definition->exposure == EXPORTED && definition->unit->home->image
                                    ? outside_rival(checker, definition)
                                    : NULL;
            if (rival && load_time_may_shadow(definition->symbol) && !has_own_version(definition))
                load_time_describe_shadow(
                    checker->arena,
                    findings_add_about(checker->findings, CODE_SHADOWS_SYSTEM_SYMBOL, definition),
                    rival->name);
        }
    }
}

// What a library exports from one outside archive.
typedef struct {
    VEC(const Definition *) exports;
    const Node *rival; // a library that has some of the same names
    bool is_used;      // by another image
} Leak;

// An archive's own imports do not count: its members are linked into the library itself.
static bool is_used_by_another(const Definition *definition)
{
    for (const Import *import = definition->name->imports; import; import = import->next)
        if (import->provider == definition && !import->node->is_archive)
            return true;
    return false;
}

static Leak find_leak(const Checker *checker, const Node *node, const Node *archive)
{
    Leak leak = {0};
    const bool *listed = exposure_listed(checker->arena, node);
    EACH (definition, node->definitions) {
        if (*listed++ || definition->unit->home != archive || definition->exposure != EXPORTED ||
            definition->symbol->binding != BINDING_STRONG || (definition->flags & SYMBOL_SYNTHETIC))
            continue;
        vec_push(checker->arena, &leak.exports, definition);
        leak.rival = leak.rival ? leak.rival : outside_rival(checker, definition);
        leak.is_used |= is_used_by_another(definition);
    }
    return leak;
}

static void describe_leak(Arena *arena, Finding *finding, const Node *node, const Node *archive)
{
    finding->location = advice_place(node);
    finding->cause = archive->name;
    finding->message = text_format(arena, "%s exports %s, which it takes from the archive %s",
                                   node->name, finding->name, archive->name);
    finding->help =
        text_format(arena, "link %s with `-Wl,--exclude-libs,%s`", node->name, archive->name);
}

// An archive may have thousands of names. Those that the project itself mentions stand for them.
static void report_leak(const Checker *checker, const Node *node, const Node *archive, Leak leak)
{
    Arena *arena = checker->arena;
    Map mentioned = {0};
    for (size_t i = 0; i < node->image->sources.count; i++)
        EACH_REF (symbol, node->units.items[i]->object->symbols)
            map_add(arena, &mentioned, symbol->name);
    size_t count = leak.exports.count;
    const Definition *first = leak.exports.items[0];
    vec_filter(&leak.exports, export, export->imported || map_get(&mentioned, export->name->text));
    if (!leak.exports.count)
        vec_push(arena, &leak.exports, first);
    EACH (export, leak.exports) {
        Finding *finding = findings_add_about(checker->findings, CODE_LEAKED_EXPORT, export);
        describe_leak(arena, finding, node, archive);
        finding_note(checker->findings, finding, "it exports %zu name%s of that archive", count,
                     text_plural(count));
        if (leak.rival)
            finding_note(checker->findings, finding,
                         "%s loads with it, and its users may get these instead", leak.rival->name);
    }
}

// As under -static-libstdc++. Which members are taken is not known, so one name stands for all.
static void check_static_runtime(const Checker *checker, const Node *node, const Node *runtime)
{
    if (strings_contain(node->policy.excluded, "ALL") ||
        strings_contain(node->policy.excluded, runtime->name) ||
        node->image->target->exports.count ||
        node->image->target->visibility == VISIBILITY_COMPUTED)
        return;
    EACH (import, node->imports) {
        if (import->provider && import->provider->node == runtime && !import->optional &&
            (import->provider->symbol->flags & SYMBOL_EXPORTED)) {
            describe_leak(
                checker->arena,
                findings_add(checker->findings, CODE_LEAKED_EXPORT, import->name->text, node->name),
                node, runtime);
            return;
        }
    }
}

// Such exports are taken to be meant if the library links the archive whole or has a version
// script, or if others use the archive through it and no shared library has the same names.
void check_leaked_exports(const Checker *checker)
{
    EACH (node, checker->graph->nodes) {
        if (!node_is_shared(node) || !checker->rules->has_flat_namespace || node->version_script)
            continue;
        EACH (edge, node->links) {
            if (edge.node->is_toolchain && text_ends(edge.node->name, ".a") &&
                runtime_library_kind(edge.node->name) == RUNTIME_STANDARD)
                check_static_runtime(checker, node, edge.node);
            if (edge.node->image || !edge.node->is_archive || !edge.used || edge.keep)
                continue;
            Leak leak = find_leak(checker, node, edge.node);
            if (leak.exports.count && (leak.rival || !leak.is_used))
                report_leak(checker, node, edge.node, leak);
        }
    }
}
