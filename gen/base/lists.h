// Many short lists of numbers in one block: the form that graphs take.
#pragma once

#include "base/text.h"

#define NONE UINT32_MAX

typedef VEC(uint32_t) Numbers;

typedef struct {
    uint32_t from, to;
} Pair;

typedef VEC(Pair) Pairs;

typedef struct {
    uint32_t count;
    uint32_t *starts; // count + 1 offsets into `items`
    uint32_t *items;
} Lists;

// A list to read, never to grow.
static inline Numbers lists_get(const Lists *lists, uint32_t index)
{
    uint32_t start = lists->starts[index];
    return (Numbers){lists->items + start, lists->starts[index + 1] - start, 0};
}

// List `from` holds each of its `to`, in the order given.
Lists lists_from_pairs(Arena *arena, uint32_t count, Pairs pairs);

// Turns `class_of[item]` into the items of each class. An item of class NONE is left out.
Lists lists_from_classes(Arena *arena, uint32_t class_count, const uint32_t *class_of,
                         uint32_t item_count);

// The graph with these arcs, less loops and repeats; and the graph with every arc reversed.
Lists lists_from_arcs(Arena *arena, uint32_t node_count, Pairs arcs);
Lists lists_reverse(Arena *arena, const Lists *graph);

// Numbers the strongly connected components so that arcs lead only to lower numbers, and returns
// how many there are.
uint32_t lists_components(Arena *arena, const Lists *graph, uint32_t *component_of);

uint32_t *numbers_filled(Arena *arena, size_t count, uint32_t value);
void numbers_sort(Numbers *numbers);
