#include "emit/ninja.h"

#include "../unit.h"
#include "base/process.h"

// The real Ninja and shell must hand each word to the program just as it was.
TEST(words_and_paths_survive_ninja_and_the_shell)
{
    Strings pieces = STRINGS("a", " ", "$", ":", "#", "'", "\"", "\\", "`", "(", "*", "~", "=", "é",
                             "${x}", "\t");
    Strings words = {0};
    for (int i = 0; i < 200; i++)
        vec_push(arena, &words, random_text(fixture, pieces, 6));
    const char *output = "out $ : (é) #";
    Buffer file = {.arena = arena};
    buffer_add(&file, "rule show\n  command = printf '%s\\n' ${words}");
    ninja_pattern_words(&file, STRINGS("to $={out}"));
    buffer_add(&file, " >result\n");
    ninja_edge(&file, &(NinjaEdge){.rule = "show", .outputs = STRINGS(output)});
    ninja_bind(&file, "words", words);
    put_file("build.ninja", file.data, file.size);

    ProcessResult result;
    assert_true(process_run(
        arena, &(Process){.command = STRINGS("ninja"), .output = STREAM_DISCARD}, &result, diags));
    assert_true(process_run(
        arena, &(Process){.command = STRINGS("cat", "result"), .output = STREAM_CAPTURE}, &result,
        diags));
    assert_string_equal(result.output, text_format(arena, "%s\nto $=%s\n",
                                                   strings_join(arena, words, "\n"), output));
}

int main(void)
{
    return RUN_CASES(CASE(words_and_paths_survive_ninja_and_the_shell));
}
