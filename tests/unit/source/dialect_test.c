#include "../unit.h"

#include "base/shell.h"
#include "source/dialect.h"

// What libclang is given for C++, after the flags that it always gets.
static const char *translate(Arena *arena, const char *compiler, const char *flags)
{
    Compile compile = {.compiler = STRINGS(compiler), .folder = "/build"};
    assert_true(shell_split(arena, flags, &compile.flags));
    Dialect dialect = dialect_read(arena, &compile), plain = {0};
    size_t usual = dialect_arguments(arena, &plain, LANGUAGE_CXX, (Strings){0}).count;
    Strings all = dialect_arguments(arena, &dialect, LANGUAGE_CXX, (Strings){0});
    return strings_join(arena, (Strings){all.items + usual, all.count - usual, 0}, " ");
}

TEST(gcc_keeps_what_changes_the_language)
{
    assert_string_equal(
        translate(arena, "g++",
                  "-I../a -isystem b -D X=1 -fno-rtti -fipa-pta -Werror -std=gnu++23"),
        "-I /a -isystem /build/b -DX=1 -fno-rtti -std=gnu++2b");
    assert_string_equal(translate(arena, "g++", "-Wp,-DA,-UB -stdlib=libc++ -std=c11"),
                        "-DA -UB -stdlib=libc++");
}

TEST(clang_cl_is_respelled)
{
    assert_string_equal(
        translate(arena, "clang-cl-14", "/nologo /I/a /DX /imsvc /b /std:c++17 /GR-"),
        "-I /a -DX -isystem /b -std=c++17");
}

TEST(nvcc_passes_on_its_host_flags)
{
    assert_string_equal(
        translate(arena, "nvcc",
                  "-arch=sm_80 -Xcompiler=-fPIC,-DX -isystem=/a -Xptxas -O3 --std c++17"),
        "-isystem /a -DX -std=c++17");
}

int main(void)
{
    return RUN_CASES(CASE(gcc_keeps_what_changes_the_language), CASE(clang_cl_is_respelled),
                     CASE(nvcc_passes_on_its_host_flags));
}
