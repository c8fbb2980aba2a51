// A hash table from strings to pointers. A zeroed Map is empty. Keys are borrowed, not copied.
// There is no iteration: keep an array beside the map, so that output never depends on hashing.
#pragma once

#include "base/text.h"

typedef struct {
    const char *key;
    void *value;
    uint32_t hash;
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL if `key` is absent.
void *map_get(const Map *map, const char *key);

// Where the value for `key` lives; a new key's is NULL. Valid until the next key is added.
void **map_slot(Arena *arena, Map *map, const char *key);

// The same two, for a caller that has worked out a key's hash ahead.
uint32_t map_hash(const char *key);
void *map_get_hashed(const Map *map, const char *key, uint32_t hash);
void **map_slot_hashed(Arena *arena, Map *map, const char *key, uint32_t hash);

void map_put(Arena *arena, Map *map, const char *key, void *value);

// Uses the map as a set. Returns whether `key` is new.
bool map_add(Arena *arena, Map *map, const char *key);

// Makes room for `count` keys in all, to save rehashing.
void map_reserve(Arena *arena, Map *map, size_t count);

// The value for `key`, which is a new, zeroed one if there was none.
#define MAP_VALUE(arena, map, key, Type) ((Type *)map_value(arena, map, key, sizeof(Type)))
void *map_value(Arena *arena, Map *map, const char *key, size_t size);
