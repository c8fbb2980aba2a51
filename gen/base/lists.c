#include "base/lists.h"

Lists lists_from_pairs(Arena *arena, uint32_t count, Pairs pairs)
{
    Lists lists = {count, NEW_ARRAY(arena, uint32_t, (size_t)count + 2),
                   NEW_ARRAY(arena, uint32_t, pairs.count)};
    // The offsets begin one place late, and filling each list moves its end into place.
    EACH (pair, pairs)
        lists.starts[pair.from + 2]++;
    for (uint32_t i = 0; i < count; i++)
        lists.starts[i + 2] += lists.starts[i + 1];
    EACH (pair, pairs)
        lists.items[lists.starts[pair.from + 1]++] = pair.to;
    return lists;
}

Lists lists_from_classes(Arena *arena, uint32_t class_count, const uint32_t *class_of,
                         uint32_t item_count)
{
    Pairs pairs = {0};
    vec_reserve(arena, &pairs, item_count);
    for (uint32_t item = 0; item < item_count; item++)
        if (class_of[item] != NONE)
            vec_push(arena, &pairs, (Pair){class_of[item], item});
    return lists_from_pairs(arena, class_count, pairs);
}

Lists lists_from_arcs(Arena *arena, uint32_t node_count, Pairs arcs)
{
    Lists graph = lists_from_pairs(arena, node_count, arcs);
    uint32_t *seen_from = numbers_filled(arena, node_count, NONE), kept = 0;
    for (uint32_t node = 0; node < node_count; node++) {
        Numbers targets = lists_get(&graph, node);
        graph.starts[node] = kept;
        seen_from[node] = node;
        EACH (target, targets) {
            if (seen_from[target] != node)
                graph.items[kept++] = target;
            seen_from[target] = node;
        }
    }
    graph.starts[node_count] = kept;
    return graph;
}

Lists lists_reverse(Arena *arena, const Lists *graph)
{
    Pairs arcs = {0};
    vec_reserve(arena, &arcs, graph->starts[graph->count]);
    for (uint32_t node = 0; node < graph->count; node++)
        EACH (target, lists_get(graph, node))
            vec_push(arena, &arcs, (Pair){target, node});
    return lists_from_pairs(arena, graph->count, arcs);
}

// Tarjan's algorithm, with a stack of its own: a chain of files may be any length.
uint32_t lists_components(Arena *arena, const Lists *graph, uint32_t *component_of)
{
    uint32_t count = graph->count, visits = 0, components = 0, depth = 0, open_count = 0;
    uint32_t *visit = numbers_filled(arena, count, NONE), *low = NEW_ARRAY(arena, uint32_t, count);
    uint32_t *path = NEW_ARRAY(arena, uint32_t, count), *open = NEW_ARRAY(arena, uint32_t, count);
    uint32_t *next_arc = NEW_ARRAY(arena, uint32_t, count);

    for (uint32_t root = 0; root < count; root++) {
        if (visit[root] == NONE)
            path[depth++] = root;
        while (depth) {
            uint32_t node = path[depth - 1];
            if (visit[node] == NONE) {
                visit[node] = low[node] = visits++;
                next_arc[node] = graph->starts[node];
                component_of[node] = NONE;
                open[open_count++] = node;
            }
            if (next_arc[node] < graph->starts[node + 1]) {
                uint32_t target = graph->items[next_arc[node]];
                if (visit[target] == NONE) {
                    path[depth++] = target; // this arc is looked at again on the way back
                    continue;
                }
                if (component_of[target] == NONE && low[target] < low[node])
                    low[node] = low[target];
                next_arc[node]++;
                continue;
            }
            depth--;
            if (low[node] != visit[node])
                continue;
            while (component_of[node] == NONE)
                component_of[open[--open_count]] = components;
            components++;
        }
    }
    return components;
}

uint32_t *numbers_filled(Arena *arena, size_t count, uint32_t value)
{
    uint32_t *numbers = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = value;
    return numbers;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void numbers_sort(Numbers *numbers)
{
    enum { SHORT = 16 }; // nearly all are, and qsort's calls would cost more than the sorting
    if (numbers->count > SHORT) {
        vec_sort(numbers, compare_numbers);
        return;
    }
    for (size_t i = 1; i < numbers->count; i++) {
        uint32_t value = numbers->items[i];
        size_t at = i;
        for (; at && numbers->items[at - 1] > value; at--)
            numbers->items[at] = numbers->items[at - 1];
        numbers->items[at] = value;
    }
}
