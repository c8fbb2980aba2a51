// inline-leak. The headers say what their inline code needs; the objects say what is hidden.
#include "base/path.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/headers/headers.h"

static void advise(Arena *arena, Finding *finding)
{
    const Definition *definition = finding->definition;
    const Part *part = header_part(definition);
    if (definition->exposure == HIDDEN_BY_SCRIPT)
        finding->help =
            "make it global in the version script, or move the code that uses it out of the "
            "header";
    else if (definition->exposure == HIDDEN_BY_LIST)
        finding->repair = (Repair){REPAIR_LIST_EXPORT, definition->node->image, NULL};
    else if (!part || !part->api.macro || part->target->kind != KIND_SHARED)
        finding->help = "export it, or move the code that uses it out of the header";
    else
        advice_add_macro(arena, finding, part->api.macro);
}

// To unexport what inline code needs would be to make a leak.
static void keep_needed_exports(const Index *index, Findings *findings)
{
    Map needed = {0};
    EACH (use, index->needs)
        EACH (symbol, use.need->symbols)
            map_put(index->arena, &needed, symbol, (void *)symbol);
    vec_filter(&findings->list, finding,
               finding->code != CODE_UNUSED_EXPORT || !map_get(&needed, finding->symbol));
}

static void report_withheld(const Checker *checker, PublicNeed use, const Definition *definition)
{
    const char *library = use.target->name, *provider = definition->node->name;
    const char *header = path_shorten(checker->graph->model->source_dir, use.need->place.file);
    Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_IN_CONSUMER,
                                    definition->name->text, library);
    finding_add_user(checker->findings, finding, library, header);
    if (finding->message)
        return;
    finding->defined_in = definition->unit->label;
    finding->cause = provider;
    finding->message = text_format(
        checker->arena,
        "inline code in a public header uses %s from %s, which is a private dependency of %s",
        finding->name, provider, library);
    finding_note(checker->findings, finding, "code that links only %s cannot use %s (%s:%u)",
                 library, use.need->user, header, use.need->place.line);
    finding->repair =
        (Repair){REPAIR_PASS_ON, use.target->images.items[0], definition->node->image};
}

void check_inline_leaks(const Checker *checker)
{
    const Graph *graph = checker->graph;
    const Index *index = checker->index;
    Findings *findings = checker->findings;
    Arena *arena = findings->arena;
    keep_needed_exports(index, findings);
    EACH (use, index->needs) {
        const Need *need = use.need;
        Linkability access = header_access(graph, use.target, need->symbols);
        const Definition *hidden = access.hidden;
        if ((!hidden && !access.withheld) ||
            (need->via.count && !header_access(graph, use.target, need->via).is_linkable))
            continue;
        if (!hidden) {
            report_withheld(checker, use, access.withheld);
            continue;
        }
        Finding *finding = findings_add_about(findings, CODE_INLINE_LEAK, hidden);
        const char *header = path_shorten(graph->model->source_dir, need->place.file);
        finding_add_user(findings, finding, use.target->name, header);
        if (finding->message)
            continue;
        finding->message =
            text_format(arena, "inline code in a public header uses %s, which %s does not export",
                        finding->name, finding->image);
        finding_note(findings, finding,
                     "code outside the project cannot link if it uses %s (%s:%u)", need->user,
                     header, need->place.line);
        advise(arena, finding);
    }
}
