#include "obj/macho/macho.h"

// A Java class starts with the same magic, then a version of at least 45 where the count would be.
enum { HEADER_SIZE = 8, MOST_SLICES = 44 };

static bool is_wide(Bytes bytes)
{
    return BYTES_START(bytes, "\xCA\xFE\xBA\xBF");
}

bool universal_detect(Bytes bytes)
{
    bool damaged = false;
    return (BYTES_START(bytes, "\xCA\xFE\xBA\xBE") || is_wide(bytes)) &&
           view_big_endian(view_of(bytes, &damaged), 4, 4) <= MOST_SLICES;
}

bool universal_parse(Arena *arena, Bytes bytes, Slices *slices)
{
    bool damaged = false;
    View file = view_of(bytes, &damaged);
    size_t word = is_wide(bytes) ? 8 : 4, entry_size = is_wide(bytes) ? 32 : 20;
    View table = view_table(file, HEADER_SIZE, view_big_endian(file, 4, 4), entry_size);
    for (size_t i = 0; i < view_count(table, entry_size); i++) {
        View entry = view_record(table, i, entry_size);
        View slice = view_slice(file, view_big_endian(entry, 8, word),
                                view_big_endian(entry, 8 + word, word));
        const char *arch = macho_arch((uint32_t)view_big_endian(entry, 0, 4),
                                      (uint32_t)view_big_endian(entry, 4, 4));
        vec_push(arena, slices, (Slice){arch, view_bytes(slice)});
    }
    return !damaged && table.size;
}
