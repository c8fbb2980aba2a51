#include <inttypes.h>

#include "base/size.h"
#include "report/report.h"

enum { BAR_WIDTH = 20, SOURCES_SHOWN = 5, SYMBOLS_SHOWN = 8, WARNING_PERCENT = 90 };

static const char *amount(Arena *arena, Gauge gauge, uint64_t value)
{
    return gauge.in_bytes ? size_format(arena, value) : text_format(arena, "%" PRIu64, value);
}

static void print_gauge(Buffer *out, Gauge gauge, Palette palette)
{
    double share = (double)gauge.used / (double)gauge.limit;
    bool is_over = gauge.used > gauge.limit;
    const char *colour = share * 100 >= (double)WARNING_PERCENT ? palette.warning : "";
    buffer_printf(out, "  %-14s%s[", gauge.name, is_over ? palette.error : colour);
    for (int cell = 0; cell < BAR_WIDTH; cell++)
        buffer_add_char(out, cell + 0.5 <= share * (double)BAR_WIDTH ? '#' : '.');
    uint64_t gap = is_over ? gauge.used - gauge.limit : gauge.limit - gauge.used;
    buffer_printf(out, "] %3.0f%%%s of %s, %s %s\n", share * 100, palette.reset,
                  amount(out->arena, gauge, gauge.limit), amount(out->arena, gauge, gap),
                  is_over ? "over" : "of headroom");
}

static void print_profile(Buffer *out, const Profile *profile, Palette palette)
{
    Arena *arena = out->arena;
    const Node *node = profile->node;
    buffer_printf(out, "%s%s%s: %s", palette.bold, report_printable(arena, node->name),
                  palette.reset, profile->kind);
    if (profile->sources || !node->image->infers_links)
        buffer_printf(out, ", %zu source%s", profile->sources, text_plural(profile->sources));
    if (!node->is_read) {
        buffer_add(out, ", not read\n");
        return;
    }
    if (!node_is_whole(node))
        buffer_printf(out, " and %zu not read", node->image->unbuilt.count);
    if (!node->is_archive)
        buffer_printf(out, ", %" PRIu64 " export%s", profile->exports,
                      text_plural(profile->exports));
    buffer_printf(out, "\n  %-14s%s: code %s, data %s, GPU %s\n", "size",
                  size_format(arena, profile->size),
                  size_format(arena, profile->sizes[SECTION_CODE]),
                  size_format(arena, profile->sizes[SECTION_DATA]),
                  size_format(arena, profile->sizes[SECTION_GPU]));
    EACH (gauge, profile->gauges)
        print_gauge(out, gauge, palette);
    if (profile->gpu_beyond)
        buffer_printf(out, "  %-14s%s of GPU code lies outside the span\n", "",
                      size_format(arena, profile->gpu_beyond));
    for (size_t i = 0; i < profile->largest.count && i < SOURCES_SHOWN; i++) {
        const Unit *unit = profile->largest.items[i];
        buffer_printf(out, "  %-14s%-10s %s\n", i ? "" : "largest",
                      size_format(arena, sections_total(unit->object->sizes)),
                      report_printable(arena, unit->label));
    }
    report_print_gpu_text(out, profile);
}

static void print_edge(Buffer *out, const Boundary *edge)
{
    Arena *arena = out->arena;
    buffer_printf(out, "%s -> %s: %s\n", report_printable(arena, edge->from->name),
                  report_printable(arena, edge->to->name), report_describe_edge(arena, edge));
    size_t count = edge->crossings.count;
    for (size_t i = 0; i < count && i < SYMBOLS_SHOWN; i++)
        buffer_printf(out, "  %s\n", report_printable(arena, edge->crossings.items[i].name));
    if (count > SYMBOLS_SHOWN)
        buffer_printf(out, "  and %zu more, listed by --format json or html\n",
                      count - SYMBOLS_SHOWN);
}

void report_print_text(Buffer *out, const Report *report, Palette palette)
{
    uint64_t size = 0;
    EACH (profile, report->profiles)
        size += profile.size;
    buffer_printf(out, "%s for %s %s: %zu image%s, %s\n",
                  report_printable(out->arena, report->name), report->arch, report->os,
                  report->profiles.count, text_plural(report->profiles.count),
                  size_format(out->arena, size));
    EACH_REF (profile, report->profiles) {
        buffer_add_char(out, '\n');
        print_profile(out, profile, palette);
    }
    if (report->edges.count)
        buffer_add_char(out, '\n');
    EACH_REF (edge, report->edges)
        print_edge(out, edge);
    if (report->findings->list.count || report->findings->skipped.count)
        buffer_add_char(out, '\n');
    findings_print_text(out, report->findings, palette);
}
