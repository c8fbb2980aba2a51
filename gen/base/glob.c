// Matching never recurses. On a mismatch, only the latest `*` takes one more character; when that
// would cross a `/`, the latest `**` takes one more folder. Earlier wildcards need no second try.
#include "base/glob.h"

#include <ctype.h>
#include <fnmatch.h>

// Where to go on from if what follows a wildcard fails.
typedef struct {
    const char *pattern, *text;
} Retry;

bool glob_has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?") != NULL;
}

static const char *next_character(const char *text)
{
    size_t length = isascii(*text) ? 1 : text_utf8_length(text);
    return text + (length ? length : 1);
}

// Where a `*` that has reached `text` could next stop, if `wanted` follows it in the pattern.
static const char *next_stop(const char *text, char wanted, char separator)
{
    text = next_character(text);
    if (wanted != '?' && wanted != '*' && isascii(wanted))
        while (*text && *text != wanted && *text != separator)
            text++;
    return text;
}

static bool match_wildcards(const char *start, const char *pattern, const char *text,
                            char separator)
{
    Retry star = {0}, folders = {0};
    for (;;) {
        bool at_segment = separator && (pattern == start || pattern[-1] == separator);
        if (at_segment && pattern[0] == '*' && pattern[1] == '*') {
            // `**.c` means `**/*.c`, and a final `**` means `**/*`.
            pattern += pattern[2] == separator ? 3 : 1;
            folders = (Retry){pattern, text};
            star = (Retry){0};
        } else if (*pattern == '*') {
            star = (Retry){++pattern, text};
        } else if (*pattern == '?' && *text && *text != separator) {
            pattern++;
            text = next_character(text);
        } else if (*pattern == *text) {
            if (!*pattern)
                return true;
            pattern++, text++;
        } else if (star.pattern && *star.text && *star.text != separator) {
            pattern = star.pattern;
            text = star.text = next_stop(star.text, *pattern, separator);
        } else if (folders.pattern && (text = strchr(folders.text, separator))) {
            pattern = folders.pattern;
            folders.text = ++text;
            star = (Retry){0};
        } else {
            return false;
        }
    }
}

// Most texts part from a pattern before its first wildcard.
static inline bool match(const char *start, const char *text, char separator)
{
    const char *pattern = start;
    for (; *pattern != '*' && *pattern != '?'; pattern++, text++)
        if (*pattern != *text || !*pattern)
            return *pattern == *text;
    return match_wildcards(start, pattern, text, separator);
}

bool glob_match(const char *pattern, const char *path)
{
    return match(pattern, path, '/');
}

const char *glob_match_any(Strings patterns, const char *path)
{
    EACH (pattern, patterns)
        if (glob_match(pattern, path))
            return pattern;
    return NULL;
}

GlobSet glob_set_make(Arena *arena, Strings patterns)
{
    GlobSet set = {0};
    EACH (pattern, patterns) {
        if (glob_has_wildcard(pattern))
            vec_push(arena, &set.wildcards, pattern);
        else
            map_add(arena, &set.literals, pattern);
    }
    return set;
}

const char *glob_set_match(const GlobSet *set, const char *path)
{
    const char *literal = map_get(&set->literals, path);
    return literal ? literal : glob_match_any(set->wildcards, path);
}

bool glob_match_name(const char *pattern, const char *name)
{
    return match(pattern, name, '\0');
}

bool glob_match_classes(Strings patterns, const char *name)
{
    return vec_any(patterns, pattern, !fnmatch(pattern, name, 0));
}
