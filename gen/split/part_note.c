#include "split/part_note.h"

#include <inttypes.h>

#include "base/buffer.h"

#define HEADING "cleave part"

const char *part_note_format(Arena *arena, const PartNote *record)
{
    Buffer text = {.arena = arena};
    buffer_printf(&text, HEADING "\n%s\n%" PRIx64 " %" PRIx64 " %" PRIx64 " %x", record->name,
                  record->library, record->plan, record->signature, record->index);
    EACH (member, record->members)
        buffer_printf(&text, " %x", member);
    return buffer_text(&text);
}

bool part_note_parse(Arena *arena, const char *text, PartNote *record)
{
    enum { FIXED_NUMBERS = 4 };
    Strings lines = text_split(arena, text ? text : "", "\n");
    if (lines.count != 3 || !text_equal(lines.items[0], HEADING))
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
    return true;
}
