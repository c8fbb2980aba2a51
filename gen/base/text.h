// Strings are NUL-terminated, immutable and owned by an arena.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

#define NO_BREAK_SPACE "\xC2\xA0"

typedef VEC(const char *) Strings;

// A list to read, never to grow: STRINGS("ninja", "-C", folder).
#define STRINGS(...) \
    ((Strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})

char *text_copy(Arena *arena, const char *text);
char *text_slice(Arena *arena, const char *text, size_t length);
char *text_concat(Arena *arena, const char *first, const char *second);
char *text_lower(Arena *arena, const char *text);

// What comes before the first of `stops`, or all of `text` if it has none.
char *text_until(Arena *arena, const char *text, const char *stops);

char *text_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *text_vformat(Arena *arena, const char *format, va_list arguments);
const char *text_replace(Arena *arena, const char *text, const char *from, const char *to);

// `text` with a backslash before each of the `special` characters.
const char *text_escape(Arena *arena, const char *text, const char *special);

// `text` as a string in C source, quotes and all.
const char *text_c_literal(Arena *arena, const char *text);

// A copy with `_` in place of each character that is no letter, digit or one of `allowed`.
char *text_restrict(Arena *arena, const char *text, const char *allowed);

// NULL equals only NULL. Inline, as are the next two: most calls end within a character or two.
static inline bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && a[0] == b[0] && (!a[0] || (a[1] == b[1] && strcmp(a, b) == 0)));
}

// What follows `prefix` in `text`, or NULL if `text` does not start with it.
static inline const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends(const char *text, const char *suffix);

// The pieces between any of `separators`, leaving out empty ones.
Strings text_split(Arena *arena, const char *text, const char *separators);

// The lines, empty ones too, without their ends: LF, CRLF or CR.
Strings text_lines(Arena *arena, const char *text);

// The length of the well-formed UTF-8 character at `text`, or 0 if there is none.
size_t text_utf8_length(const char *text);

// A letter, a digit or `_`.
bool text_is_word_character(char c);

// How many letters, digits and `_ - + .` the text starts with. No file's syntax escapes those.
static inline size_t text_plain_length(const char *text)
{
    static const bool IS_PLAIN[256] = {
        ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['_'] = true,
        ['-'] = true,         ['+'] = true,         ['.'] = true};
    size_t length = 0;
    while (IS_PLAIN[(unsigned char)text[length]])
        length++;
    return length;
}

size_t text_count_newlines(const char *text, size_t size);

// "" for one and "s" for any other count.
const char *text_plural(size_t count);

uint64_t text_hash(const void *data, size_t size);

char *strings_join(Arena *arena, Strings strings, const char *separator);
bool strings_contain(Strings strings, const char *text);

// Appends `text` unless it is there already. For short lists.
void strings_add(Arena *arena, Strings *strings, const char *text);

// "a", "a and b", "a, b and c", or past `most` of them, "a, b and 3 more". Repeats count once.
const char *strings_list(Arena *arena, Strings items, size_t most);

// Sorts by byte value and drops repeats.
void strings_sort_unique(Strings *strings);
