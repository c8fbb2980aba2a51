#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/system.h"

enum { CHUNK_SIZE = 64 * 1024 };

#ifdef CLEAVE_SANITIZE
enum { LARGEST_SHARED = 0 };
#else
enum { LARGEST_SHARED = HUGE_PAGE / 8 };
#endif

struct ArenaChunk {
    ArenaChunk *next, *previous;
    max_align_t data[];
};

struct ArenaCleanup {
    ArenaCleanup *next;
    void (*run)(void *);
    void *resource;
};

static _Noreturn void out_of_memory(void)
{
    fputs("cleave: error: out of memory\n", stderr);
    _Exit(STATUS_TROUBLE);
}

// Creates a chunk, or resizes one that has been unlinked.
static void *attach_chunk(Arena *arena, ArenaChunk *chunk, size_t size)
{
    if (size > SIZE_MAX / 2)
        out_of_memory();
    chunk = chunk ? realloc(chunk, sizeof *chunk + size) : system_allocate(sizeof *chunk + size);
    if (!chunk)
        out_of_memory();
    chunk->previous = NULL;
    chunk->next = arena->chunks;
    if (chunk->next)
        chunk->next->previous = chunk;
    arena->chunks = chunk;
    return chunk->data;
}

static ArenaChunk *chunk_of(void *data)
{
    return (ArenaChunk *)((char *)data - offsetof(ArenaChunk, data));
}

static ArenaChunk *detach_chunk(Arena *arena, ArenaChunk *chunk)
{
    *(chunk->previous ? &chunk->previous->next : &arena->chunks) = chunk->next;
    if (chunk->next)
        chunk->next->previous = chunk->previous;
    return chunk;
}

// An arena that has filled a huge page's worth is likely to fill another.
static bool uses_huge_pages(const Arena *arena)
{
    return arena->filled >= HUGE_PAGE;
}

static char *refill(Arena *arena)
{
    size_t room = uses_huge_pages(arena) ? HUGE_PAGE - sizeof(ArenaChunk) : CHUNK_SIZE;
    char *start = attach_chunk(arena, NULL, room);
    if (arena->filled && room == CHUNK_SIZE) // one that needs a second is likely to fill it
        system_prefault(start, room);
    arena->end = start + room;
    arena->filled += room;
    return start;
}

static inline void *take_shared(Arena *arena, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    bool fits = arena->next && padding + size <= (size_t)(arena->end - arena->next);
    char *block = fits ? arena->next + padding : refill(arena);
    arena->next = block + size;
    return block;
}

static void *take_large(Arena *arena, size_t size)
{
    if (size > LARGEST_SHARED)
        return attach_chunk(arena, NULL, size);
    if (!uses_huge_pages(arena)) {
        arena->filled += size;
        return attach_chunk(arena, NULL, size);
    }
    // It shares a huge page until it grows. A header that links to itself says so.
    ArenaChunk *header = take_shared(arena, sizeof *header + size, alignof(ArenaChunk));
    header->next = header;
    return header->data;
}

static inline void *take(Arena *arena, size_t size, size_t alignment)
{
    return size < ARENA_LARGE_BLOCK ? take_shared(arena, size, alignment) : take_large(arena, size);
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        out_of_memory();
    size *= count;
    void *block = take(arena, size, alignof(uint64_t));
    if (size >= WORTH_PREFAULTING && !uses_huge_pages(arena))
        system_prefault(block, size);
    return memset(block, 0, size);
}

char *arena_any_chars(Arena *arena, size_t count)
{
    return take(arena, count, 1);
}

void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size)
{
    if (old_size >= ARENA_LARGE_BLOCK && chunk_of(block)->next != chunk_of(block))
        return attach_chunk(arena, detach_chunk(arena, chunk_of(block)), new_size);
    void *larger = old_size && new_size >= ARENA_LARGE_BLOCK
                       ? attach_chunk(arena, NULL, new_size)
                       : take(arena, new_size, alignof(uint64_t));
    return old_size ? memcpy(larger, block, old_size) : larger;
}

void arena_defer(Arena *arena, void (*cleanup)(void *), void *resource)
{
    ArenaCleanup *entry = NEW(arena, ArenaCleanup);
    *entry = (ArenaCleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
}

static void free_child(void *child)
{
    arena_free(child);
}

Arena *arena_child(Arena *parent)
{
    Arena *child = NEW(parent, Arena);
    arena_defer(parent, free_child, child);
    return child;
}

void arena_adopt(Arena *arena, Arena *donor)
{
    if (donor->chunks) {
        ArenaChunk *last = donor->chunks;
        while (last->next)
            last = last->next;
        last->next = arena->chunks;
        if (last->next)
            last->next->previous = last;
        arena->chunks = donor->chunks;
    }
    ArenaCleanup **tail = &donor->cleanups;
    while (*tail)
        tail = &(*tail)->next;
    *tail = arena->cleanups;
    arena->cleanups = donor->cleanups;
    *donor = (Arena){0};
}

void arena_free(Arena *arena)
{
    for (ArenaCleanup *entry = arena->cleanups; entry; entry = entry->next)
        entry->run(entry->resource);
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (Arena){0};
}
