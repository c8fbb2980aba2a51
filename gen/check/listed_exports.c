#include "base/glob.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/near_names.h"
#include "graph/pattern.h"

typedef VEC(const Definition *) Definitions;

// A mangled name is looked up. Only one that is not found costs a search of the demangled ones.
static Definitions find_listed(const Checker *checker, const Target *target, const char *name)
{
    Definitions found = {0};
    const Name *symbol = graph_find(checker->graph, name);
    for (const Definition *at = symbol ? symbol->definitions : NULL; at; at = at->next)
        if (at->node->image && at->node->image->target == target)
            vec_push(checker->arena, &found, at);
    if (found.count)
        return found;
    EACH (image, target->images) {
        EACH (definition, checker->graph->nodes.items[image->index]->definitions) {
            const char *text = definition->name->text;
            if (!definition->name->on_device &&
                pattern_matches(name, text, findings_demangle(checker->findings, text)))
                vec_push(checker->arena, &found, definition);
        }
    }
    return found;
}

static void report_hidden(const Checker *checker, const Target *target, Definitions found)
{
    EACH (definition, found)
        if (definition->exposure == EXPORTED)
            return;
    EACH (definition, found) {
        Finding *finding = findings_add_about(checker->findings, CODE_MISSING_EXPORT, definition);
        if (finding->message)
            continue;
        finding->message =
            text_format(checker->arena, "%s lists %s as an export, but its definition is hidden",
                        target->name, finding->name);
        advice_export(checker->arena, finding, checker->graph->model);
    }
}

static void report_undefined(const Checker *checker, const Target *target, const char *name,
                             NearNames *near)
{
    Finding *finding = findings_add(checker->findings, CODE_UNRESOLVED_SYMBOL, name, target->name);
    finding->message =
        text_format(checker->arena, "%s lists %s as an export, but does not define it",
                    target->name, finding->name);
    finding->location = target->place;
    finding->repair = (Repair){REPAIR_UNLIST_EXPORT, target->images.items[0], NULL};
    near_names_offer(near, checker->findings, finding);
}

static bool is_all_read(const Graph *graph, const Target *target)
{
    EACH (image, target->images)
        if (!node_is_whole(graph->nodes.items[image->index]))
            return false;
    return true;
}

void check_listed_exports(const Checker *checker)
{
    NearNames near = {.graph = checker->graph};
    EACH (target, checker->graph->model->targets) {
        if (!target->images.count || !is_all_read(checker->graph, target))
            continue;
        EACH (name, target->exports) {
            if (glob_has_wildcard(name))
                continue;
            Definitions found = find_listed(checker, target, name);
            if (found.count)
                report_hidden(checker, target, found);
            else
                report_undefined(checker, target, name, &near);
        }
    }
}
