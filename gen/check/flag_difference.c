#include "check/flag_difference.h"

#include "base/glob.h"
#include "check/advice.h"
#include "model/compile_line.h"

enum { MOST_FLAGS = 6 };

bool flag_changes_any_layout(const char *flag)
{
    Strings patterns = STRINGS("-fpack-struct*", "-fshort-enums", "-fshort-wchar", "-mms-bitfields",
                               "-malign-double", "-mlong-double-*", "-D_GLIBCXX_USE_CXX11_ABI=0",
                               "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_DEBUG=*", "-D_LIBCPP_ABI_*");
    return glob_match_any(patterns, flag);
}

static bool defines(const char *flag, const char *macro)
{
    const char *rest = text_starts(flag, "-D") ? text_after(flag + strlen("-D"), macro) : NULL;
    return rest && (!*rest || *rest == '=');
}

static bool is_cxx_standard(const char *flag)
{
    return text_starts(flag, "-std=c++") || text_starts(flag, "-std=gnu++");
}

const char *flag_macro(Arena *arena, const char *flag)
{
    if (is_cxx_standard(flag))
        return "__cplusplus";
    return text_starts(flag, "-D") ? text_until(arena, flag + strlen("-D"), "=") : NULL;
}

// Each macro as -DNAME, however it was spelt, unless a later flag takes it back. The C++ standard
// counts only against `other` C++.
static Strings relevant_flags(Arena *arena, const Compile *compile, const Compile *other)
{
    Strings flags = {0};
    CompileArguments arguments = compile_arguments(arena, compile, COMPILE_FOR_COMPILER);
    EACH_REF (argument, arguments) {
        const char *value = argument->value;
        if (argument->role == COMPILE_DEFINE)
            vec_push(arena, &flags, text_concat(arena, "-D", value));
        else if (argument->role == COMPILE_UNDEFINE)
            vec_filter(&flags, earlier, !defines(earlier, value));
        else if (argument->role == COMPILE_OTHER && flag_changes_any_layout(*argument->words.items))
            vec_push(arena, &flags, *argument->words.items);
    }
    const char *standard = NULL;
    EACH (flag, compile->flags)
        standard = is_cxx_standard(flag) ? flag : standard;
    if (standard && other->language == compile->language)
        vec_push(arena, &flags, standard);
    return flags;
}

static Strings only_in(Arena *arena, Strings mine, Strings theirs)
{
    Strings flags = {0};
    EACH (flag, mine)
        if (!strings_contain(theirs, flag))
            vec_push(arena, &flags, flag);
    return flags;
}

Strings flag_difference(Arena *arena, const Compile *a, const Compile *b)
{
    Strings of_a = relevant_flags(arena, a, b), of_b = relevant_flags(arena, b, a);
    Strings flags = only_in(arena, of_a, of_b);
    vec_append(arena, &flags, only_in(arena, of_b, of_a));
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
    const Compile *mine = unit->source->compile, *theirs = other->source->compile;
    Strings flags =
        only_in(arena, relevant_flags(arena, mine, theirs), relevant_flags(arena, theirs, mine));
    vec_filter(&flags, flag, !switches_exports(unit->source, flag));
    if (flags.count)
        vec_push(arena, clauses,
                 text_format(arena, "only %s is compiled with %s", unit->label,
                             strings_list(arena, flags, MOST_FLAGS)));
}

const char *flag_difference_describe(Arena *arena, const Unit *a, const Unit *b)
{
    if (!unit_compile(a) || !unit_compile(b))
        return NULL;
    Strings clauses = {0};
    describe(arena, &clauses, a, b);
    describe(arena, &clauses, b, a);
    return clauses.count ? strings_join(arena, clauses, "; ") : NULL;
}
