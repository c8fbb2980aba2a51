#include "graph/pattern.h"

#include "base/glob.h"
#include "obj/cxx_readable.h"
#include "obj/demangle.h"

static bool matches_readable(const char *pattern, const char *name)
{
    if (glob_match_name(pattern, name))
        return true;
    char stem[1024];
    size_t length = cxx_readable_stem_length(name);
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
    const char *bare = cxx_readable_parse(demangled).name;
    return bare != demangled && matches_readable(pattern, bare);
}

bool *pattern_select(Arena *arena, Strings patterns, Strings names)
{
    bool *selected = NEW_ARRAY(arena, bool, names.count);
    Arena scratch = {0};
    Strings demangled = patterns.count ? demangle_all(&scratch, names) : (Strings){0};
    for (size_t i = 0; i < demangled.count; i++)
        selected[i] = vec_any(patterns, pattern,
                              pattern_matches(pattern, names.items[i], demangled.items[i]));
    arena_free(&scratch);
    return selected;
}
