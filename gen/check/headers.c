#include "check/headers.h"

#include "base/path.h"
#include "check/header_checks.h"

static void report_unread(Findings *findings, const Model *model, Code code, UnreadFiles files)
{
    EACH (file, files)
        findings_skip(findings, code_table[code].name, "cannot parse %s: %s",
                      path_shorten(model->source_dir, file.path), file.reason);
}

static void locate_findings(const Graph *graph, Index *index, Findings *findings)
{
    VEC(Whereabouts) wanted = {0};
    VEC(Finding *) unplaced = {0};
    EACH (finding, findings->list)
        if (*finding->symbol && !finding->location.file) {
            vec_push(index->arena, &unplaced, finding);
            vec_push(index->arena, &wanted,
                     (Whereabouts){finding->symbol, finding->definition, NOWHERE});
        }
    header_locate(graph, index, wanted.items, wanted.count);
    for (size_t i = 0; i < unplaced.count; i++)
        unplaced.items[i]->location = wanted.items[i].place;
}

static bool is_declared_empty(const Index *index, const char *symbol)
{
    Declarations found = index_find(index, symbol);
    EACH (declaration, found)
        if (!declaration->is_empty)
            return false;
    return found.count > 0;
}

static void drop_empty_objects(const Index *index, Findings *findings)
{
    size_t kept = 0;
    EACH (finding, findings->list)
        if (!finding->may_be_empty || !is_declared_empty(index, finding->symbol))
            findings->list.items[kept++] = finding;
    findings->list.count = kept;
}

void check_headers(const Graph *graph, unsigned jobs, Findings *findings)
{
    const char *problem = NULL;
    Index *index = index_open(findings->arena, graph->model, jobs, &problem);
    if (!index) {
        findings_skip(findings, code_table[CODE_INLINE_LEAK].name, "%s", problem);
        findings_skip(findings, code_table[CODE_WRONG_API_MACRO].name, "%s", problem);
        return;
    }
    report_unread(findings, graph->model, CODE_INLINE_LEAK, index_read_public(index));
    report_unread(findings, graph->model, CODE_WRONG_API_MACRO, index_read_marked(index));
    header_check_leaks(graph, index, findings);
    header_check_macros(graph, index, findings);
    locate_findings(graph, index, findings);
    drop_empty_objects(index, findings);
}

Place *check_locate(Arena *arena, const Graph *graph, const Name *const *names, size_t count,
                    unsigned jobs)
{
    const char *problem = NULL;
    Place *places = NEW_ARRAY(arena, Place, count);
    Index *index = count ? index_open(arena, graph->model, jobs, &problem) : NULL;
    if (!index)
        return places;
    Whereabouts *wanted = NEW_ARRAY(arena, Whereabouts, count);
    for (size_t i = 0; i < count; i++)
        wanted[i].symbol = names[i]->text;
    index_read_public(index);
    header_locate(graph, index, wanted, count);
    for (size_t i = 0; i < count; i++)
        places[i] = wanted[i].place;
    return places;
}
