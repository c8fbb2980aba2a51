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

// `vtable for A` and `non-virtual thunk to A::f()` are of no use apart from A and A::f().
static const char *owner_of(const char *mangled, const char *demangled)
{
    if (!text_starts(mangled, "_ZT") && !text_starts(mangled, "_ZG"))
        return demangled;
    const char *joint = strstr(demangled, " for ");
    joint = joint ? joint : strstr(demangled, " to ");
    return joint ? strchr(joint + 1, ' ') + 1 : demangled;
}

// Only a function template's name comes with its result type: `long ns::twice<long>(long)`.
static const char *past_result_type(const char *demangled)
{
    size_t length = pattern_stem_length(demangled), depth = 0;
    if (!length || !demangled[length] || demangled[length - 1] != '>')
        return demangled;
    const char *name = demangled;
    for (const char *at = demangled; at < demangled + length; at++) {
        if (!depth && text_starts(at, "operator") && (at == name || at[-1] == ':'))
            break;
        depth += *at == '<' || *at == '(';
        depth -= depth && (*at == '>' || *at == ')');
        if (!depth && *at == ' ')
            name = at + 1;
    }
    return name;
}

static bool matches_readable(const char *pattern, const char *name)
{
    if (glob_match_name(pattern, name))
        return true;
    char stem[1024];
    size_t length = pattern_stem_length(name);
    if (!name[length] || length >= sizeof stem)
        return false;
    memcpy(stem, name, length);
    stem[length] = '\0';
    return glob_match_name(pattern, stem);
}

bool pattern_matches(const char *pattern, const char *mangled, const char *demangled)
{
    if (glob_match_name(pattern, mangled) || matches_readable(pattern, demangled))
        return true;
    const char *bare = past_result_type(owner_of(mangled, demangled));
    return bare != demangled && matches_readable(pattern, bare);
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
