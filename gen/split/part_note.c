#include "split/part_note.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/path.h"

#define HEADING "cleave part"

const char *part_note_key(Arena *arena, const char *member)
{
    // A thin archive has paths for its members' names.
    const char *open = text_ends(member, ")") ? strchr(member, '(') : NULL;
    if (open)
        member =
            text_format(arena, "%.*s%s", (int)(open + 1 - member), member, path_base(open + 1));
    return text_format(arena, "%" PRIx64, text_hash(member, strlen(member)));
}

const char *part_note_format(Arena *arena, const PartNote *record)
{
    Buffer text = {.arena = arena};
    buffer_printf(&text, HEADING "\n%s\n%" PRIx64 " %" PRIx64 " %" PRIx64 " %x", record->name,
                  record->library, record->plan, record->signature, record->index);
    EACH (member, record->members)
        buffer_printf(&text, " %x", member);
    if (record->keys.count)
        buffer_printf(&text, "\n%s", strings_join(arena, record->keys, " "));
    return buffer_text(&text);
}

bool part_note_parse(Arena *arena, const char *text, PartNote *record)
{
    enum { FIXED_NUMBERS = 4 };
    Strings lines = text_split(arena, text ? text : "", "\n");
    if (lines.count < 3 || !text_equal(lines.items[0], HEADING))
        return false;
    VEC(uint64_t) numbers = {0};
    Strings words = text_split(arena, lines.items[2], " ");
    EACH (word, words)
        vec_push(arena, &numbers, strtoull(word, NULL, 16));
    if (numbers.count < FIXED_NUMBERS)
        return false;
    const uint64_t *fixed = numbers.items;
    *record = (PartNote){fixed[0], fixed[1], fixed[2], (uint32_t)fixed[3], .name = lines.items[1]};
    for (size_t i = FIXED_NUMBERS; i < numbers.count; i++)
        vec_push(arena, &record->members, (uint32_t)numbers.items[i]);
    if (lines.count > 3)
        record->keys = text_split(arena, lines.items[3], " ");
    return true;
}
