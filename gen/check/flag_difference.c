#include "check/flag_difference.h"

#include "base/glob.h"
#include "check/advice.h"

enum { MOST_FLAGS = 6 };

bool flag_changes_any_layout(const char *flag)
{
    Strings patterns = STRINGS("-fpack-struct*", "-fshort-enums", "-fshort-wchar", "-mms-bitfields",
                               "-malign-double", "-mlong-double-*", "-D_GLIBCXX_USE_CXX11_ABI=0",
                               "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_DEBUG=*", "-D_LIBCPP_ABI_*");
    return glob_match_any(patterns, flag);
}

// Each macro as -DNAME, however it was spelt, unless a later flag takes it back.
static Strings relevant_flags(Arena *arena, const Compile *compile)
{
    Strings flags = {0}, all = compile->flags;
    for (size_t i = 0; i < all.count; i++) {
        const char *flag = all.items[i];
        bool is_macro = (*flag == '-' || (*flag == '/' && !strchr(flag + 1, '/'))) &&
                        (flag[1] == 'D' || flag[1] == 'U');
        if (!is_macro) {
            if (flag_changes_any_layout(flag))
                vec_push(arena, &flags, flag);
            continue;
        }
        const char *define =
            text_concat(arena, "-D", flag[2] || i + 1 == all.count ? flag + 2 : all.items[++i]);
        size_t length = strlen(define);
        if (flag[1] == 'D')
            vec_push(arena, &flags, define);
        else
            vec_filter(&flags, earlier,
                       !text_starts(earlier, define) || !strchr("=", earlier[length]));
    }
    return flags;
}

static Strings only_in(Arena *arena, const Compile *compile, const Compile *other)
{
    Strings mine = relevant_flags(arena, compile), theirs = relevant_flags(arena, other);
    vec_filter(&mine, flag, !strings_contain(theirs, flag));
    return mine;
}

Strings flag_difference(Arena *arena, const Compile *a, const Compile *b)
{
    Strings flags = only_in(arena, a, b), more = only_in(arena, b, a);
    vec_append(arena, &flags, more);
    strings_sort_unique(&flags);
    return flags;
}

static bool switches_exports(const Source *source, const char *flag)
{
    const Part *part = source->part;
    return part && (text_equal(part->api.define, flag + 2) ||
                    text_equal(part->target->api.define, flag + 2));
}

static void describe(Arena *arena, Strings *clauses, const Unit *unit, const Unit *other)
{
    Strings flags = only_in(arena, unit->source->compile, other->source->compile);
    vec_filter(&flags, flag, !switches_exports(unit->source, flag));
    if (flags.count)
        vec_push(arena, clauses,
                 text_format(arena, "only %s is compiled with %s", unit->label,
                             strings_list(arena, flags, MOST_FLAGS)));
}

const char *flag_difference_describe(Arena *arena, const Unit *a, const Unit *b)
{
    if (!a->source || !a->source->compile || !b->source || !b->source->compile)
        return NULL;
    Strings clauses = {0};
    describe(arena, &clauses, a, b);
    describe(arena, &clauses, b, a);
    return clauses.count ? strings_join(arena, clauses, "; ") : NULL;
}
