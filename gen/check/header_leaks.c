// inline-leak. The headers say what their inline code needs; the objects say what is hidden.
#include "base/path.h"
#include "check/advice.h"
#include "check/checker.h"
#include "check/header_checks.h"

static bool links(const Node *node, const Node *other)
{
    EACH (link, node->links)
        if (link.node == other)
            return true;
    return false;
}

// Whether the node is one of the target's images, or is linked by one.
static bool is_part_or_dependency(const Graph *graph, const Target *target, const Node *node)
{
    EACH (image, target->images)
        if (image == node->image || links(graph->nodes.items[image->index], node))
            return true;
    return !target->images.count;
}

// A shared library may keep an archive to itself, or pass it on. Its dependents show which.
static bool keeps_archive_private(const Graph *graph, const Target *target, const Node *archive)
{
    if (target->kind != KIND_SHARED)
        return false;
    EACH (node, graph->nodes)
        EACH (image, target->images)
            if (node->image->target != target && links(node, graph->nodes.items[image->index]) &&
                !links(node, archive))
                return true;
    return false;
}

typedef struct {
    bool is_linkable;
    const Definition *hidden; // if it is not, the definition that was meant; may be NULL
} Access;

// What a user of the target's headers finds under any of these names.
static Access access_to(const Graph *graph, const Target *target, Strings symbols)
{
    Access access = {0};
    EACH (symbol, symbols) {
        const Name *name = graph_find(graph, symbol);
        for (const Definition *it = name ? name->definitions : NULL; it; it = it->next) {
            const Node *node = it->node;
            bool is_reached = node->image && is_part_or_dependency(graph, target, node);
            if (node->is_archive
                    ? !node->image || (is_reached && !keeps_archive_private(graph, target, node))
                    : it->exposure == EXPORTED)
                return (Access){.is_linkable = true};
            if (is_reached && !access.hidden && node->image->kind == KIND_SHARED)
                access.hidden = it;
        }
    }
    return access;
}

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

void check_inline_leaks(const Checker *checker)
{
    const Graph *graph = checker->graph;
    const Index *index = checker->index;
    Findings *findings = checker->findings;
    Arena *arena = findings->arena;
    keep_needed_exports(index, findings);
    EACH (use, index->needs) {
        const Need *need = use.need;
        const Definition *hidden = access_to(graph, use.target, need->symbols).hidden;
        if (!hidden || (need->via.count && !access_to(graph, use.target, need->via).is_linkable))
            continue;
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
