#include "../unit.h"

#include "check/likeness.h"

static Likeness compare(Arena *arena, const char *compiler, const char *first, const char *second)
{
    Model model = {0};
    Strings flags = STRINGS(first, second);
    EACH (text, flags) {
        Compile *compile = model_add_compile(arena, &model, LANGUAGE_CXX);
        compile->compiler = text_split(arena, compiler, " ");
        compile->flags = text_split(arena, text, " ");
    }
    const CodeGeneration *generations = likeness_describe(arena, &model);
    return likeness_of(generations[0], generations[1]);
}

TEST(a_path_is_not_a_flag)
{
    assert_int_equal(compare(arena, "c++", "-isystem /mnt/a", "-I /fast/b -I /Opt"),
                     BUILT_UNOPTIMISED);
}

TEST(a_value_in_the_next_word_counts)
{
    assert_int_equal(compare(arena, "c++", "-D NDEBUG", ""), BUILT_DIFFERENTLY);
    assert_int_equal(compare(arena, "clang++", "-mllvm -a", "-mllvm -b"), BUILT_DIFFERENTLY);
}

TEST(only_flags_that_change_code_count)
{
    assert_int_equal(compare(arena, "c++", "-O2 -fPIC -g -DA", "-O2 -Wall"), BUILT_ALIKE);
    assert_int_equal(compare(arena, "c++", "-O2", "-O2 -fno-rtti"), BUILT_DIFFERENTLY);
    assert_int_equal(compare(arena, "c++", "--coverage", ""), BUILT_DIFFERENTLY);
    assert_int_equal(compare(arena, "nvcc", "-Xcompiler=-O2", "-Xcompiler=-O2,-fPIC"), BUILT_ALIKE);
}

TEST(the_last_level_says_whether_code_is_optimised)
{
    assert_int_equal(compare(arena, "c++", "-O2 -O0", "-O2 -O0"), BUILT_UNOPTIMISED);
    assert_int_equal(compare(arena, "clang-cl", "/Od /Ob0", "/Od /Ob0"), BUILT_UNOPTIMISED);
    assert_int_equal(compare(arena, "clang-cl", "/O2 /Ob2", "/O2 /Ob2"), BUILT_ALIKE);
}

int main(void)
{
    return RUN_CASES(CASE(a_path_is_not_a_flag), CASE(a_value_in_the_next_word_counts),
                     CASE(only_flags_that_change_code_count),
                     CASE(the_last_level_says_whether_code_is_optimised));
}
