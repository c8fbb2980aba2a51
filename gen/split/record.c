#include "split/record.h"

#include <inttypes.h>

#include "base/buffer.h"

#define HEADING "cleave part"

const char *record_format(Arena *arena, const Record *record)
{
    Buffer text = {.arena = arena};
    buffer_printf(&text, HEADING "\n%s\n%" PRIx64 " %" PRIx64 " %" PRIx64 " %x", record->name,
                  record->library, record->plan, record->signature, record->index);
    EACH (member, record->members)
        buffer_printf(&text, " %x", member);
    return buffer_text(&text);
}

bool record_parse(Arena *arena, const char *text, Record *record)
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
    *record = (Record){fixed[0], fixed[1], fixed[2], (uint32_t)fixed[3], .name = lines.items[1]};
    for (size_t i = FIXED_NUMBERS; i < numbers.count; i++)
        vec_push(arena, &record->members, (uint32_t)numbers.items[i]);
    return true;
}

void signature_add(uint64_t *signature, const void *data, size_t size)
{
    uint64_t pair[] = {*signature, text_hash(data, size)};
    *signature = text_hash(pair, sizeof pair);
}

void signature_add_text(uint64_t *signature, const char *text)
{
    signature_add(signature, text, text ? strlen(text) + 1 : 0);
}
