#include "base/text.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/map.h"

char *text_copy(Arena *arena, const char *text)
{
    return text_slice(arena, text, strlen(text));
}

char *text_slice(Arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_chars(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *text_concat(Arena *arena, const char *first, const char *second)
{
    size_t head = strlen(first), tail = strlen(second) + 1;
    char *both = arena_chars(arena, head + tail);
    memcpy(mempcpy(both, first, head), second, tail);
    return both;
}

char *text_lower(Arena *arena, const char *text)
{
    char *lower = text_copy(arena, text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

char *text_until(Arena *arena, const char *text, const char *stops)
{
    return text_slice(arena, text, strcspn(text, stops));
}

char *text_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int printed = vsnprintf(small, sizeof small, format, arguments);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    char *text;
    if (length < sizeof small) {
        text = text_slice(arena, small, length);
    } else {
        text = arena_chars(arena, length + 1);
        vsnprintf(text, length + 1, format, again);
    }
    va_end(again);
    return text;
}

const char *text_replace(Arena *arena, const char *text, const char *from, const char *to)
{
    const char *hit = strstr(text, from);
    if (!hit)
        return text;
    size_t from_size = strlen(from), to_size = strlen(to), rest = strlen(text);
    Buffer result = {.arena = arena};
    buffer_reserve(&result, rest + to_size);
    const char *end = text + rest;
    for (; hit; hit = *text ? strstr(text, from) : NULL) {
        buffer_add_bytes(&result, text, (size_t)(hit - text));
        buffer_add_bytes(&result, to, to_size);
        text = hit + from_size;
    }
    buffer_add_bytes(&result, text, (size_t)(end - text));
    return buffer_text(&result);
}

const char *text_escape(Arena *arena, const char *text, const char *special)
{
    Buffer escaped = {.arena = arena};
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, *text);
    }
    return buffer_text(&escaped);
}

const char *text_c_literal(Arena *arena, const char *text)
{
    Buffer literal = {.arena = arena};
    buffer_add_char(&literal, '"');
    for (; *text; text++) {
        if (*text == '\n')
            buffer_add(&literal, "\\n\"\n\"");
        else if (*text < ' ' || *text > '~' || strchr("\\\"?", *text))
            buffer_printf(&literal, "\\%03o", (unsigned char)*text);
        else
            buffer_add_char(&literal, *text);
    }
    buffer_add_char(&literal, '"');
    return buffer_text(&literal);
}

char *text_restrict(Arena *arena, const char *text, const char *allowed)
{
    char *copy = text_copy(arena, text);
    for (char *c = copy; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(allowed, *c))
            *c = '_';
    return copy;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && memcmp(text + length - wanted, suffix, wanted) == 0;
}

Strings text_split(Arena *arena, const char *text, const char *separators)
{
    Strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        vec_push(arena, &pieces, text_slice(arena, text, length));
        text += length;
    }
    return pieces;
}

Strings text_lines(Arena *arena, const char *text)
{
    Strings lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        vec_push(arena, &lines, text_slice(arena, text, length));
        text += length;
        text += text_starts(text, "\r\n") ? 2 : *text != '\0';
    }
    return lines;
}

size_t text_utf8_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

bool text_is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

size_t text_count_newlines(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

// A word at a time, because mangled names are long.
uint64_t text_hash(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t hash = mix(0, size), word;
    if (size < sizeof word) {
        for (word = 0; size; size--)
            word = word << 8 | bytes[size - 1];
        return mix(mix(hash, word), 0);
    }
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    // The bytes that are left are the top of the last eight.
    memcpy(&word, bytes + size - sizeof word, sizeof word);
    word = le64toh(word) >> 8 >> 8 * (7 - size % sizeof word);
    return mix(mix(hash, word), 0);
}

char *strings_join(Arena *arena, Strings strings, const char *separator)
{
    size_t size = strings.count * strlen(separator) + 1;
    EACH (item, strings)
        size += strlen(item);
    char *joined = arena_chars(arena, size), *end = joined;
    *end = '\0';
    for (size_t i = 0; i < strings.count; i++)
        end = stpcpy(i && *separator ? stpcpy(end, separator) : end, strings.items[i]);
    return joined;
}

bool strings_contain(Strings strings, const char *text)
{
    EACH (item, strings)
        if (text_equal(item, text))
            return true;
    return false;
}

void strings_add(Arena *arena, Strings *strings, const char *text)
{
    if (!strings_contain(*strings, text))
        vec_push(arena, strings, text);
}

const char *strings_list(Arena *arena, Strings items, size_t most)
{
    Map seen = {0};
    Strings distinct = {0};
    EACH (item, items)
        if (map_add(arena, &seen, item))
            vec_push(arena, &distinct, item);
    if (distinct.count > most + 1) {
        distinct.items[most] = text_format(arena, "%zu more", distinct.count - most);
        distinct.count = most + 1;
    }
    Buffer list = {.arena = arena};
    for (size_t i = 0; i < distinct.count; i++) {
        buffer_add(&list, i == 0 ? "" : i + 1 < distinct.count ? ", " : " and ");
        buffer_add(&list, distinct.items[i]);
    }
    return buffer_text(&list);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(Strings *strings)
{
    size_t in_order = 1;
    while (in_order < strings->count &&
           strcmp(strings->items[in_order - 1], strings->items[in_order]) < 0)
        in_order++;
    if (in_order >= strings->count)
        return;
    vec_sort(strings, compare_strings);
    vec_unique(strings, compare_strings);
}
