// Memory owned by lifetime: allocate freely, release everything at once.
// An arena belongs to one thread at a time. A zeroed Arena is empty and ready.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A large block gets a chunk to itself, at the latest when it grows, so that it leaves no copies
// behind. Under AddressSanitizer every block has one from the start, so that each overrun is seen.
#ifdef CLEAVE_SANITIZE
enum { ARENA_LARGE_BLOCK = 1 };
#else
enum { ARENA_LARGE_BLOCK = 16 * 1024 };
#endif

typedef struct ArenaChunk ArenaChunk;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    ArenaChunk *chunks;
    ArenaCleanup *cleanups;
    char *next, *end; // the free space in the chunk being filled
    size_t filled;    // how much it has taken that a huge page could have held
} Arena;

// Zeroed memory for `count` items. Never returns NULL: running out of memory ends the process.
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

// Unaligned, uninitialised memory, for text. The usual case is inline.
char *arena_any_chars(Arena *arena, size_t count);
static inline char *arena_chars(Arena *arena, size_t count)
{
    if (count >= ARENA_LARGE_BLOCK || count >= (uintptr_t)arena->end - (uintptr_t)arena->next)
        return arena_any_chars(arena, count);
    arena->next += count;
    return arena->next - count;
}

// Enlarges `block`, which may be NULL, keeping its bytes. The old address becomes invalid.
void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size);

// Calls `cleanup(resource)` when the arena is freed, latest first.
void arena_defer(Arena *arena, void (*cleanup)(void *), void *resource);

// An arena that is freed with `parent`, if not before. It stays usable if `parent` is adopted.
Arena *arena_child(Arena *parent);

// Moves all that `donor` owns into `arena`, leaving `donor` empty.
void arena_adopt(Arena *arena, Arena *donor);

// Releases everything. The arena can be used again.
void arena_free(Arena *arena);
