// An umbrella holds its parts' names and, in a format with seals, their signatures. The loader
// needs those, so they outlast any edit, and tell which parts a file goes with.
#include "split/copy.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "split/split.h"

static bool mentions(Bytes library, const char *text)
{
    return library.size && memmem(library.data, library.size, text, strlen(text));
}

// The names and signatures of `parts` that the library holds. A DLL's forwarders omit the ending.
static Strings marks_in(Arena *arena, Bytes library, PartNotes parts)
{
    Strings marks = {0};
    EACH (part, parts) {
        const char *name = path_base(part.path);
        vec_push(arena, &marks, path_with_extension(arena, name, ""));
        vec_push(arena, &marks, text_format(arena, "%016" PRIx64, part.signature));
    }
    vec_filter(&marks, mark, mentions(library, mark));
    return marks;
}

PartNotes copy_find_parts(Arena *arena, const char *umbrella)
{
    PartNotes parts = split_find_parts(arena, umbrella);
    Arena scratch = {0};
    Bytes bytes = {0};
    if (parts.count && file_map(&scratch, umbrella, &bytes, NULL))
        vec_filter(&parts, part, marks_in(&scratch, bytes, (PartNotes){&part, 1, 0}).count);
    arena_free(&scratch);
    return parts;
}

Strings copy_prepare(Arena *arena, const char *built, const char *copy)
{
    Bytes original = {0}, copied = {0};
    file_map(arena, built, &original, NULL);
    file_map(arena, copy, &copied, NULL);
    PartNotes parts = split_find_parts(arena, built), old = split_find_parts(arena, copy);
    Strings marks = marks_in(arena, original, parts), paths = {0};
    if (marks.count ? vec_any(marks, mark, !mentions(copied, mark))
                    : marks_in(arena, copied, old).count)
        return paths;
    if (!marks.count)
        parts.count = 0;
    // CMake takes a file whose date is within a second for the same, so it must not judge these.
    EACH (stale, old)
        if (!vec_any(parts, part,
                     text_equal(part.name, stale.name) && part.signature == stale.signature))
            file_remove(stale.path);
    EACH (part, parts)
        vec_push(arena, &paths, part.path);
    return paths;
}
