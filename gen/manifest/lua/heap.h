// Memory for a Lua state, which can be released whole without the state's help.
// A zeroed Heap is empty.
#pragma once

#include "base/arena.h"

enum { HEAP_SIZE_CLASSES = 16 };

typedef struct Block Block;

typedef struct {
    Arena arena;                         // small blocks, which are nearly all of them
    void *free_lists[HEAP_SIZE_CLASSES]; // of small blocks
    Block *large;
} Heap;

// As realloc, but told the old size. A `size` of 0 frees.
void *heap_resize(Heap *heap, void *data, size_t old_size, size_t size);

void heap_release(Heap *heap);
