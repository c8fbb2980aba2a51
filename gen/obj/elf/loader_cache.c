#include "obj/elf/loader_cache.h"

#include "obj/view.h"

#define MAGIC "glibc-ld.so.cache1.1"
enum { COUNT_AT = 20, HEADER_SIZE = 48, ENTRY_SIZE = 24, NAME_AT = 4, PATH_AT = 8 };

Map loader_cache_parse(Arena *arena, Bytes bytes)
{
    Map cached = {0};
    // Before glibc 2.32, a table in an older format comes first.
    const uint8_t *start = bytes.size ? memmem(bytes.data, bytes.size, MAGIC, strlen(MAGIC)) : NULL;
    if (!start)
        return cached;
    View file = view_from(view_of(bytes, &(bool){false}), (size_t)(start - bytes.data));
    View table = view_table(file, HEADER_SIZE, view_u32(file, COUNT_AT), ENTRY_SIZE);
    for (size_t i = 0; i < view_count(table, ENTRY_SIZE); i++) {
        View entry = view_record(table, i, ENTRY_SIZE);
        const char *name = view_text(file, view_u32(entry, NAME_AT));
        Strings *paths = MAP_VALUE(arena, &cached, name, Strings);
        vec_push(arena, paths, view_text(file, view_u32(entry, PATH_AT)));
    }
    return cached;
}
