#include "base/map.h"

// The entry that holds `key`, or the free one where it belongs. The table is never full.
static MapEntry *probe(const Map *map, const char *key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && strcmp(entry->key, key) == 0))
            return entry;
    }
}

void map_reserve(Arena *arena, Map *map, size_t count)
{
    if (count * 4 <= map->capacity * 3)
        return;
    Map larger = {.count = map->count, .capacity = 16};
    while (count * 4 > larger.capacity * 3)
        larger.capacity *= 2;
    larger.entries = NEW_ARRAY(arena, MapEntry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->key)
            *probe(&larger, entry->key, entry->hash) = *entry;
    }
    *map = larger;
}

uint32_t map_hash(const char *key)
{
    return (uint32_t)text_hash(key, strlen(key));
}

void *map_get_hashed(const Map *map, const char *key, uint32_t hash)
{
    return map->count ? probe(map, key, hash)->value : NULL;
}

void *map_get(const Map *map, const char *key)
{
    return map->count ? map_get_hashed(map, key, map_hash(key)) : NULL;
}

void **map_slot_hashed(Arena *arena, Map *map, const char *key, uint32_t hash)
{
    map_reserve(arena, map, map->count + 1);
    MapEntry *entry = probe(map, key, hash);
    if (!entry->key) {
        *entry = (MapEntry){.key = key, .hash = hash};
        map->count++;
    }
    return &entry->value;
}

void **map_slot(Arena *arena, Map *map, const char *key)
{
    return map_slot_hashed(arena, map, key, map_hash(key));
}

void map_put(Arena *arena, Map *map, const char *key, void *value)
{
    *map_slot(arena, map, key) = value;
}

bool map_add(Arena *arena, Map *map, const char *key)
{
    void **slot = map_slot(arena, map, key);
    if (*slot)
        return false;
    *slot = (void *)key;
    return true;
}

void *map_value(Arena *arena, Map *map, const char *key, size_t size)
{
    void **slot = map_slot(arena, map, key);
    if (!*slot)
        *slot = arena_alloc(arena, 1, size);
    return *slot;
}
