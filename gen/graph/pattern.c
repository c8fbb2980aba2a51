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
    char stem[1024];
    size_t length = pattern_stem_length(demangled);
    if (!demangled[length] || length >= sizeof stem)
        return false;
    memcpy(stem, demangled, length);
    stem[length] = '\0';
    return glob_match_name(pattern, stem);
}

static bool matches_any(Strings patterns, const char *mangled, const char *demangled)
{
    EACH (pattern, patterns)
        if (pattern_matches(pattern, mangled, demangled))
            return true;
    return false;
}

bool *pattern_select(Arena *arena, Strings patterns, Strings names)
{
    bool *selected = NEW_ARRAY(arena, bool, names.count);
    Arena scratch = {0};
    Strings demangled = patterns.count ? demangle_all(&scratch, names) : (Strings){0};
    for (size_t i = 0; i < demangled.count; i++)
        selected[i] = matches_any(patterns, names.items[i], demangled.items[i]);
    arena_free(&scratch);
    return selected;
}
