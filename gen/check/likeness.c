#include "check/likeness.h"

#include "base/glob.h"
#include "model/compile_line.h"

// Position independence and visibility show in a copy's references, so they need not be the same.
static bool affects_code(const CompileArgument *argument)
{
    CompileRole role = argument->role;
    if (role == COMPILE_DEFINE || role == COMPILE_UNDEFINE)
        return text_starts(argument->value, "NDEBUG");
    if (role != COMPILE_OTHER)
        return role == COMPILE_STANDARD || role == COMPILE_OPTIMISATION;
    const char *name = argument->words.items[0] + 1; // after its dash or slash
    Strings relevant = STRINGS("O*", "f*", "m*", "-coverage", "pg");
    Strings harmless = STRINGS("fPI?", "fpi?", "fvisibility*", "fdiagnostics*", "f*-prefix-map=*",
                               "f*-sections", "f*color*");
    return vec_any(relevant, pattern, glob_match_name(pattern, name)) &&
           !vec_any(harmless, pattern, glob_match_name(pattern, name));
}

const CodeGeneration *likeness_describe(Arena *arena, const Model *model)
{
    CodeGeneration *generations = NEW_ARRAY(arena, CodeGeneration, model->compiles.count);
    Map known = {0};
    EACH (compile, model->compiles) {
        CodeGeneration *generation = &generations[compile->index];
        Arena scratch = {0};
        Strings words = {0};
        vec_append(&scratch, &words, compile->compiler);
        CompileArguments arguments = compile_arguments(&scratch, compile, COMPILE_FOR_COMPILER);
        EACH_REF (argument, arguments) {
            if (affects_code(argument))
                vec_append(&scratch, &words, argument->words);
            if (argument->role == COMPILE_OPTIMISATION)
                generation->is_optimised = !strings_contain(STRINGS("0", "d"), argument->value);
        }
        char *flags = strings_join(arena, words, " ");
        arena_free(&scratch);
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

Likeness likeness_of_units(const CodeGeneration *generations, const Unit *a, const Unit *b)
{
    const Compile *first = unit_compile(a), *second = unit_compile(b);
    return first && second ? likeness_of(generations[first->index], generations[second->index])
                           : BUILT_DIFFERENTLY;
}
