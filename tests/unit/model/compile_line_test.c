#include "../unit.h"

#include "model/compile_line.h"

// The values that a command gives in one role.
static const char *values(Arena *arena, const char *command, CompileRole stage, CompileRole role)
{
    Strings words = text_split(arena, command, " "), found = {0};
    Compile compile = {.compiler = {words.items, 1, 0}, .flags = vec_from(words, 1)};
    CompileArguments arguments = compile_arguments(arena, &compile, stage);
    EACH_REF (argument, arguments)
        if (argument->role == role)
            vec_push(arena, &found, argument->value);
    return strings_join(arena, found, " ");
}

#define ASSERT_VALUES(command, role, expected) \
    assert_string_equal(values(arena, command, COMPILE_FOR_COMPILER, role), expected)

TEST(a_value_is_joined_or_comes_next)
{
    ASSERT_VALUES("cc -Ia -I b --include-path=c -isystem d", COMPILE_FOLDER, "a b c");
    ASSERT_VALUES("nvcc -isystem=a -isystemb -isystem c", COMPILE_SYSTEM_FOLDER, "a b c");
    ASSERT_VALUES("cc -std=c11 -stdlib=libc++ --std c++17", COMPILE_STANDARD, "c11 c++17");
    ASSERT_VALUES("cc -oa.o -openmp -o b.o -o", COMPILE_OUTPUT, "a.o b.o ");
    ASSERT_VALUES("cc -MF a.d -Wp,-MMD,b.d -MT c.o", COMPILE_DEPFILE, "a.d b.d");
}

TEST(a_value_is_neither_a_flag_nor_an_operand)
{
    ASSERT_VALUES("cc -Xlinker -Ia -mllvm -Ib -Xptxas -Ic", COMPILE_FOLDER, "");
    ASSERT_VALUES("cc -include-pch a.pch -arch arm64 -MT b.o c.c - -l m", COMPILE_OPERAND, "c.c -");
    ASSERT_VALUES("clang -Xclang -target-feature -Xclang +avx", COMPILE_TARGET, "");
}

TEST(what_is_passed_on_comes_last)
{
    ASSERT_VALUES("cc -Wp,-DA,-DB -DC -Xclang -DD=1,2 -Xpreprocessor -DE -Wa,-DF", COMPILE_DEFINE,
                  "C A B D=1,2 E");
    ASSERT_VALUES("nvcc -Xcompiler=-DA,-DB --compiler-options -DC,-DD", COMPILE_DEFINE, "A B C D");
    assert_string_equal(values(arena, "cc -Wa,-I,a -Ib -Xassembler -Ic -Wp,-Id",
                               COMPILE_FOR_ASSEMBLER, COMPILE_FOLDER),
                        "b a c");
}

TEST(microsofts_flags_are_only_for_its_drivers)
{
    ASSERT_VALUES("/Users/me/clang-cl /I a /Ib /clang:-Ic", COMPILE_FOLDER, "a b c");
    ASSERT_VALUES("/Users/me/clang-cl /UA", COMPILE_UNDEFINE, "A");
    ASSERT_VALUES("clang-cl -MT a.c /D B -o c.obj", COMPILE_OPERAND, "a.c");
    ASSERT_VALUES("cl /FIa.h -FI b.h", COMPILE_FORCED, "a.h b.h");
    ASSERT_VALUES("cc -FInclude /Include/a.c", COMPILE_OPERAND, "/Include/a.c");
    ASSERT_VALUES("cc -FInclude", COMPILE_FORCED, "");
}

static const char *machine_flags(Arena *arena, MachineChoice most)
{
    const char *command =
        "-O2 -target arm -mllvm -mfoo -mavx -m32 -Xclang -mbar -B bin --sysroot /s";
    Strings found = {0};
    compile_add_machine_flags(arena, &found, text_split(arena, command, " "), most);
    return strings_join(arena, found, " ");
}

TEST(a_flag_that_chooses_the_machine_keeps_its_value)
{
    assert_string_equal(machine_flags(arena, CHOOSES_ABI), "-target arm -m32 --sysroot /s");
    assert_string_equal(machine_flags(arena, CHOOSES_TOOLS),
                        "-target arm -mavx -m32 -B bin --sysroot /s");
}

int main(void)
{
    return RUN_CASES(
        CASE(a_value_is_joined_or_comes_next), CASE(a_value_is_neither_a_flag_nor_an_operand),
        CASE(what_is_passed_on_comes_last), CASE(microsofts_flags_are_only_for_its_drivers),
        CASE(a_flag_that_chooses_the_machine_keeps_its_value));
}
