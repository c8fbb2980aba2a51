#include "check/advice.h"
#include "check/checker.h"
#include "graph/exposure.h"
#include "obj/cxx_name.h"
#include "obj/demangle.h"

static void check_exports(const Checker *checker, const Node *node)
{
    Arena *arena = checker->arena;
    Map used = {0};
    EACH (definition, node->definitions)
        if (definition->imported)
            map_add(arena, &used, demangle_fold_variant(arena, definition->name->text));
    const bool *listed = exposure_listed(arena, node);
    EACH (definition, node->definitions) {
        const char *symbol = definition->name->text, *macro = advice_macro(definition);
        // Thunks and class tables have no declaration to take a macro from.
        if (*listed++ || definition->exposure != EXPORTED ||
            definition->symbol->binding == BINDING_WEAK || (definition->flags & SYMBOL_SYNTHETIC) ||
            cxx_name_role(symbol) != CXX_PLAIN || !definition->unit->source ||
            map_get(&used, demangle_fold_variant(arena, symbol)))
            continue;
        Finding *finding = findings_add_about(checker->findings, CODE_UNUSED_EXPORT, definition);
        finding->message = text_format(arena, "%s exports %s, which no other image uses",
                                       node->name, finding->name);
        finding->help = text_format(arena, "remove %s, unless it has users outside the project",
                                    macro ? macro : "the export");
    }
}

// `deps` name whole libraries, for every part of the user; only between sibling parts is one
// image's use of another what counts.
static const char *key_of(Arena *arena, const Image *user, const Image *library)
{
    if (user->target == library->target)
        return text_format(arena, "parts %zu %zu", user->index, library->index);
    return text_format(arena, "%zu %zu", user->target->index, library->target->index);
}

// A library may list a dependency only to pass it on.
static void mark_passed_on(Arena *arena, Map *needed, const Image *user, const Image *library)
{
    EACH (link, user->links)
        if (link.image->target != library->target)
            map_add(arena, needed, key_of(arena, link.image, library));
}

static Map find_needed(const Checker *checker)
{
    Arena *arena = checker->arena;
    Map needed = {0};
    EACH (node, checker->graph->nodes) {
        for (size_t i = 0; i < node->image->links.count; i++) {
            Link link = node->image->links.items[i];
            Edge edge = node->links.items[i];
            if (edge.used || link.image->keep || (!node->is_resolved && !node->is_archive))
                map_add(arena, &needed, key_of(arena, node->image, link.image));
            if (edge.used && !link.declared)
                mark_passed_on(arena, &needed, node->image, link.image);
        }
    }
    return needed;
}

static void report_dependency(const Checker *checker, const Image *user, const Image *library)
{
    bool is_sibling = user->target == library->target;
    const char *from = is_sibling ? user->name : user->target->name;
    const char *to = is_sibling ? library->name : library->target->name;
    Finding *finding = findings_add(checker->findings, CODE_UNUSED_DEPENDENCY, "", to);
    finding_add_user(checker->findings, finding, from, NULL);
    if (finding->message) {
        finding_note(checker->findings, finding, "so does %s", from);
        return;
    }
    finding->location =
        is_sibling ? advice_place(checker->graph->nodes.items[user->index]) : user->target->place;
    finding->message =
        text_format(checker->arena, "%s depends on %s, but uses none of its symbols", from, to);
    finding->help =
        text_format(checker->arena, "drop the dependency on %s, unless its headers are needed", to);
}

void check_unused(const Checker *checker)
{
    if (!checker->graph->is_complete) {
        findings_skip(checker->findings, "unused-export and unused-dependency",
                      "not every image was read");
        return;
    }
    Map settled = find_needed(checker);
    EACH (node, checker->graph->nodes) {
        if (node->image->kind == KIND_SHARED)
            check_exports(checker, node);
        EACH (link, node->image->links)
            if (link.declared &&
                map_add(checker->arena, &settled, key_of(checker->arena, node->image, link.image)))
                report_dependency(checker, node->image, link.image);
    }
}
