#include "check/limits.h"

Budget limits_of_platform(const Platform *platform)
{
    return (Budget){platform_relocation_span(platform) / 10 * 9,
                    platform_rules(platform)->export_limit};
}

// The larger code models reach big data, or everything, through 64-bit addresses.
static uint64_t span_of(const Unit *unit)
{
    const char *model = "small";
    if (unit->source && unit->source->compile) {
        EACH (flag, unit->source->compile->flags)
            if (text_starts(flag, "-mcmodel="))
                model = text_after(flag, "-mcmodel=");
    }
    const uint64_t *sizes = unit->object->sizes;
    if (text_equal(model, "large"))
        return sizes[SECTION_GPU];
    return sizes[SECTION_CODE] + sizes[SECTION_GPU] +
           (text_equal(model, "medium") ? 0 : sizes[SECTION_DATA]);
}

Headroom limits_measure(const Graph *graph, const Node *node)
{
    const Platform *platform = &graph->model->platform;
    Headroom headroom = {.size = sections_total(node->sizes)};
    if (node->is_archive) {
        headroom.span = headroom.size;
        return headroom;
    }
    // Code models only shrink the span, so an image far from the limit needs no closer look.
    headroom.span_limit = platform_relocation_span(platform);
    if (headroom.size < headroom.span_limit / 2) {
        headroom.span = headroom.size;
    } else {
        EACH (unit, node->units)
            headroom.span += span_of(unit);
    }
    EACH (definition, node->definitions)
        headroom.exports += definition->exposure == EXPORTED &&
                            !(definition->flags & SYMBOL_SYNTHETIC) && node_is_shared(node);
    headroom.export_limit = node_is_shared(node) ? limits_of_platform(platform).exports : 0;
    return headroom;
}
