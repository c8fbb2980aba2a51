#include "graph/pattern.h"

#include "base/glob.h"
#include "obj/demangle.h"

size_t pattern_stem_length(const char *demangled)
{
    const char *close = strrchr(demangled, ')');
    // In `f()::instance` and `Box<void (int)>::count`, the brackets are not the symbol's own.
    if (!close || strpbrk(close, ":>"))
        return strlen(demangled);
    size_t depth = 0;
    for (const char *at = close; at > demangled; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return (size_t)(at - demangled);
    }
    return strlen(demangled);
}

bool pattern_matches(const char *pattern, const char *mangled, const char *demangled)
{
    if (glob_match_name(pattern, mangled) || glob_match_name(pattern, demangled))
        return true;
    size_t length = pattern_stem_length(demangled);
    if (!demangled[length])
        return false;
    Arena scratch = {0};
    bool matches = glob_match_name(pattern, text_slice(&scratch, demangled, length));
    arena_free(&scratch);
    return matches;
}

const char *pattern_find(Arena *scratch, Strings patterns, const char *mangled)
{
    if (!patterns.count)
        return NULL;
    const char *demangled = demangle(scratch, mangled);
    const char *stem = text_slice(scratch, demangled, pattern_stem_length(demangled));
    EACH (pattern, patterns)
        if (glob_match_name(pattern, mangled) || glob_match_name(pattern, demangled) ||
            glob_match_name(pattern, stem))
            return pattern;
    return NULL;
}
