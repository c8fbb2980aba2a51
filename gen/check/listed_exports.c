#include "base/glob.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/near_names.h"
#include "graph/pattern.h"

// For each of `names`, the target's definitions that go by it.
static Definitions *find_listed(const Checker *checker, const Target *target, Strings names)
{
    Definitions *found = NEW_ARRAY(checker->arena, Definitions, names.count);
    PatternSet *patterns = pattern_set_make(checker->arena, names);
    EACH (image, target->images) {
        EACH (definition, checker->graph->nodes.items[image->index]->definitions) {
            if (definition->name->on_device)
                continue;
            const char *text = definition->name->text;
            Numbers matches =
                pattern_set_find(patterns, text, findings_demangle(checker->findings, text));
            EACH (i, matches)
                vec_push(checker->arena, &found[i], definition);
        }
    }
    return found;
}

static void report_hidden(const Checker *checker, const Target *target, Definitions found)
{
    if (vec_any(found, definition, definition->exposure == EXPORTED))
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

void check_listed_exports(const Checker *checker)
{
    NearNames near = {.graph = checker->graph};
    EACH (target, checker->graph->model->targets) {
        Nodes nodes = checker->graph->nodes;
        Strings names = {0};
        EACH (name, target->exports)
            if (!glob_has_wildcard(name))
                vec_push(checker->arena, &names, name);
        if (!names.count || !target->images.count ||
            vec_any(target->images, image, !node_is_whole(nodes.items[image->index])))
            continue;
        Definitions *found = find_listed(checker, target, names);
        for (size_t i = 0; i < names.count; i++) {
            if (found[i].count)
                report_hidden(checker, target, found[i]);
            else
                report_undefined(checker, target, names.items[i], &near);
        }
    }
}
