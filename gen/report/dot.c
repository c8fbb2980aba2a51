// The images and their edges, for Graphviz.
#include <inttypes.h>
#include <math.h>

#include "base/size.h"
#include "report/report.h"

enum { SYMBOLS_SHOWN = 8 };

// Within quotes, Graphviz still reads backslash escapes and HTML entities.
static const char *escaped(Arena *arena, const char *text)
{
    return text_replace(arena, text_escape(arena, report_printable(arena, text), "\\\""), "&",
                        "&amp;");
}

static void print_image(Buffer *out, const Profile *profile)
{
    const Node *node = profile->node;
    const char *name = escaped(out->arena, node->name);
    buffer_printf(out, "  \"%s\" [label=\"%s\\n%s", name, name,
                  node->is_read ? size_format(out->arena, profile->size) : "not read");
    if (node->is_read && !node_is_whole(node))
        buffer_add(out, ", read in part");
    if (profile->exports)
        buffer_printf(out, ", %" PRIu64 " export%s", profile->exports,
                      text_plural(profile->exports));
    buffer_printf(out, "\"%s];\n", node->image->kind == KIND_SHARED ? "" : ", fillcolor=white");
}

static void print_edge(Buffer *out, const Boundary *edge)
{
    Arena *arena = out->arena;
    size_t count = edge->crossings.count;
    buffer_printf(out, "  \"%s\" -> \"%s\" [label=\" %s\", penwidth=%.1f",
                  escaped(arena, edge->from->name), escaped(arena, edge->to->name),
                  report_describe_edge(arena, edge), 1 + log10((double)count + 1));
    if (edge->unexported || !edge->linked)
        buffer_add(out, ", color=red3, fontcolor=red3");
    if (!count && !edge->members)
        buffer_add(out, ", style=dashed");
    for (size_t i = 0; i < count && i < SYMBOLS_SHOWN; i++)
        buffer_printf(out, "%s%s", i ? "\\n" : ", tooltip=\"",
                      escaped(arena, edge->crossings.items[i].name));
    buffer_printf(out, "%s%s];\n", count > SYMBOLS_SHOWN ? "\\n..." : "", count ? "\"" : "");
}

void report_print_dot(Buffer *out, const Report *report)
{
    buffer_printf(out, "digraph \"%s\" {\n", escaped(out->arena, report->name));
    buffer_add(out, "  node [shape=box, style=\"rounded,filled\", fillcolor=aliceblue, "
                    "fontname=Helvetica];\n"
                    "  edge [color=gray45, fontname=Helvetica, fontsize=10];\n");
    EACH_REF (profile, report->profiles)
        print_image(out, profile);
    EACH_REF (edge, report->edges)
        print_edge(out, edge);
    buffer_add(out, "}\n");
}
