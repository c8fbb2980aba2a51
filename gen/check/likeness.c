#include "check/likeness.h"

#include "base/glob.h"

// Position independence and visibility show in a copy's references, so they need not be the same.
static bool affects_code(const char *flag)
{
    Strings harmless = STRINGS("-fPI?", "-fpi?", "-fvisibility*", "-fdiagnostics*",
                               "-f*-prefix-map=*", "-f*-sections", "-f*color*");
    return !vec_any(harmless, pattern, glob_match_name(pattern, flag)) &&
           (glob_match_any(STRINGS("-std=*", "-?NDEBUG*", "-Xcompiler*", "--coverage", "-pg"),
                           flag) ||
            (strchr("-/", flag[0]) && flag[0] && flag[1] && strchr("Ofm", flag[1])));
}

const CodeGeneration *likeness_describe(Arena *arena, const Model *model)
{
    CodeGeneration *generations = NEW_ARRAY(arena, CodeGeneration, model->compiles.count);
    Map known = {0};
    EACH (compile, model->compiles) {
        CodeGeneration *generation = &generations[compile->index];
        Strings words = {0};
        vec_append(arena, &words, compile->compiler);
        EACH (flag, compile->flags) {
            const char *rest = text_after(flag, "-Xcompiler=") ? strchr(flag, '=') + 1 : flag;
            if (affects_code(flag))
                vec_push(arena, &words, flag);
            if (text_starts(rest, "-O") || (text_starts(rest, "/O") && strlen(rest) <= 4))
                generation->is_optimised = !text_equal(rest + 2, "0") && !text_equal(rest + 2, "d");
        }
        char *flags = strings_join(arena, words, " ");
        void **slot = map_slot(arena, &known, flags);
        generation->flags = *slot = *slot ? *slot : flags;
    }
    return generations;
}

Likeness likeness_of(CodeGeneration a, CodeGeneration b)
{
    if (!a.flags || a.flags != b.flags)
        return BUILT_DIFFERENTLY;
    return a.is_optimised ? BUILT_ALIKE : BUILT_UNOPTIMISED;
}
