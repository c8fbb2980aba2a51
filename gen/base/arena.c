#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

enum { CHUNK_SIZE = 64 * 1024 };

// A block this large has a chunk to itself, so it can grow without leaving a copy behind. Under
// AddressSanitizer every block does, so that each overrun is seen.
#ifdef CLEAVE_SANITIZE
enum { LARGE_BLOCK = 1 };
#else
enum { LARGE_BLOCK = 16 * 1024 };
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
    if (size > SIZE_MAX / 2 || !(chunk = realloc(chunk, sizeof *chunk + size)))
        out_of_memory();
    chunk->previous = NULL;
    chunk->next = arena->chunks;
    if (chunk->next)
        chunk->next->previous = chunk;
    arena->chunks = chunk;
    return chunk->data;
}

static ArenaChunk *detach_chunk(Arena *arena, void *data)
{
    ArenaChunk *chunk = (ArenaChunk *)((char *)data - offsetof(ArenaChunk, data));
    *(chunk->previous ? &chunk->previous->next : &arena->chunks) = chunk->next;
    if (chunk->next)
        chunk->next->previous = chunk->previous;
    return chunk;
}

static void *take(Arena *arena, size_t size, size_t alignment)
{
    if (size >= LARGE_BLOCK)
        return attach_chunk(arena, NULL, size);
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || padding + size > (size_t)(arena->end - arena->next)) {
        arena->next = attach_chunk(arena, NULL, CHUNK_SIZE);
        arena->end = arena->next + CHUNK_SIZE;
        padding = 0;
    }
    char *block = arena->next + padding;
    arena->next = block + size;
    return block;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        out_of_memory();
    return memset(take(arena, count * size, alignof(uint64_t)), 0, count * size);
}

char *arena_chars(Arena *arena, size_t count)
{
    return take(arena, count, 1);
}

void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size)
{
    if (old_size >= LARGE_BLOCK)
        return attach_chunk(arena, detach_chunk(arena, block), new_size);
    void *larger = take(arena, new_size, alignof(uint64_t));
    return old_size ? memcpy(larger, block, old_size) : larger;
}

void arena_defer(Arena *arena, void (*cleanup)(void *), void *resource)
{
    ArenaCleanup *entry = NEW(arena, ArenaCleanup);
    *entry = (ArenaCleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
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
