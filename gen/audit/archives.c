// Each archive is taken for the shared library that all its members would make.
#include "audit/auditor.h"

#include "check/check.h"
#include "import/files.h"

static bool is_from_outside(const Import *import)
{
    return !import->provider && !import->optional && !(import->flags & SYMBOL_SYNTHETIC);
}

// Returns how many of the names that it takes from outside the set no earlier archive takes.
static size_t measure(const Auditor *auditor, const Node *node)
{
    size_t outside = 0, first_uses = 0;
    EACH (import, node->imports) {
        if (!is_from_outside(import))
            continue;
        const Import *earlier = import->next;
        while (earlier && !is_from_outside(earlier))
            earlier = earlier->next;
        outside++;
        first_uses += !earlier;
    }
    Measure measure = {.image = node->name};
    vec_push(auditor->arena, &measure.figures, (Figure){"members", node->units.count});
    vec_push(auditor->arena, &measure.figures, (Figure){"outside_symbols", outside});
    vec_push(auditor->arena, &auditor->findings->measures, measure);
    EACH (unit, node->units)
        if (unit->object->unread && format_rules(unit->object->format)->needs_dllimport)
            findings_skip(auditor->findings, code_table[CODE_MISSING_EXPORT].name, "%s: %s",
                          unit->label, unit->object->unread);
    return first_uses;
}

void audit_archives(const Auditor *auditor, const Binary *first)
{
    Arena *arena = auditor->arena;
    Binaries set = {0};
    BareLibraries libraries = {0};
    EACH (binary, auditor->given) {
        if (binary->objects.count && binary_is_compatible(binary, first)) {
            vec_push(arena, &set, binary);
            vec_push(arena, &libraries, (BareLibrary){binary->name, .objects = binary->objects});
        }
    }
    // Far fewer names are used than defined, so a table of only those stays in the cache.
    const Graph *graph =
        files_load_graph(arena, libraries, (GraphOptions){.only_used_names = true});
    check_run(graph, (CheckOptions){.inputs = INPUT_SYMBOLS}, auditor->findings,
              &(Diags){.arena = arena});

    size_t archives = !set.count, members = 0, outside = 0;
    EACH (node, graph->nodes) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the set has a file for each node
        if (set.items[node->index]->image)
            continue;
        outside += measure(auditor, node);
        members += node->units.count;
        archives++;
    }
    buffer_printf(auditor->summary,
                  "%zu archive%s: %zu member%s, using %zu symbol%s defined outside the set\n",
                  archives, text_plural(archives), members, text_plural(members), outside,
                  text_plural(outside));
}
