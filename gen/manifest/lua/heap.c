#include "manifest/lua/heap.h"

#include <stdlib.h>
#include <string.h>

#include "base/system.h"

// Every size is a multiple of the step, so the blocks of an arena are all aligned.
enum { SIZE_STEP = 16, LARGEST_SMALL = SIZE_STEP * HEAP_SIZE_CLASSES };

struct Block {
    Block *next, **link_here;
    max_align_t data[];
};

static size_t class_of(size_t size)
{
    return (size - 1) / SIZE_STEP;
}

static void *link_block(Heap *heap, Block *block)
{
    *block = (Block){heap->large, &heap->large};
    if (block->next)
        block->next->link_here = &block->next;
    heap->large = block;
    return block->data;
}

static Block *unlink_block(void *data)
{
    Block *block = (Block *)data - 1;
    *block->link_here = block->next;
    if (block->next)
        block->next->link_here = block->link_here;
    return block;
}

static void *allocate(Heap *heap, size_t size)
{
    if (size <= LARGEST_SMALL) {
        void **list = &heap->free_lists[class_of(size)], *data = *list;
        if (!data)
            return arena_chars(&heap->arena, (class_of(size) + 1) * SIZE_STEP);
        *list = *(void **)data;
        return data;
    }
    Block *block = system_allocate(sizeof *block + size);
    if (!block)
        return NULL;
    if (size >= WORTH_PREFAULTING && size < HUGE_PAGE)
        system_prefault(block, size);
    return link_block(heap, block);
}

static void release(Heap *heap, void *data, size_t size)
{
    if (size <= LARGEST_SMALL) {
        *(void **)data = heap->free_lists[class_of(size)];
        heap->free_lists[class_of(size)] = data;
    } else {
        free(unlink_block(data));
    }
}

void *heap_resize(Heap *heap, void *data, size_t old_size, size_t size)
{
    if (data && old_size > LARGEST_SMALL && size > LARGEST_SMALL) {
        Block *old = unlink_block(data), *block = realloc(old, sizeof *block + size);
        data = link_block(heap, block ? block : old);
        return block ? data : NULL;
    }
    void *resized = size ? allocate(heap, size) : NULL;
    if (data && resized)
        memcpy(resized, data, old_size < size ? old_size : size);
    if (data && (resized || !size))
        release(heap, data, old_size);
    return resized;
}

void heap_release(Heap *heap)
{
    for (Block *block = heap->large, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    arena_free(&heap->arena);
    *heap = (Heap){0};
}
