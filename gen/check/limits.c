#include "check/limits.h"

Budget limits_of_platform(const Platform *platform, LinkerKind linker)
{
    return (Budget){span_limit(platform, linker) / 100 * SPAN_WARNING_PERCENT,
                    platform_rules(platform)->export_limit};
}

Headroom limits_measure(const Graph *graph, const Node *node)
{
    Headroom headroom = {.span = span_measure(graph, node)};
    memcpy(headroom.sizes, node->sizes, sizeof headroom.sizes);
    headroom.sizes[SECTION_GPU] += span_device_link(node).size;
    headroom.size = sections_total(headroom.sizes);
    if (!node_is_shared(node))
        return headroom;
    EACH (definition, node->definitions)
        headroom.exports +=
            definition->exposure == EXPORTED && !(definition->flags & SYMBOL_SYNTHETIC);
    headroom.export_limit = model_rules(graph->model)->export_limit;
    return headroom;
}
