#include "../unit.h"

#include "base/process.h"
#include "base/shell.h"

static Strings awkward_words(Fixture *fixture)
{
    Strings pieces = STRINGS("a", " ", "'", "\"", "\\", "$a", "\n", "*", "~", "#", ";", "é", "=");
    Strings words = {0};
    while (words.count < 2000)
        vec_push(&fixture->arena, &words, random_text(fixture, pieces, 5));
    return words;
}

TEST(plain_words_are_left_bare)
{
    assert_string_equal(shell_join(arena, STRINGS("cc", "-DA=1", "", "a b")), "cc -DA=1 '' 'a b'");
}

TEST(splitting_undoes_joining)
{
    Strings words = awkward_words(fixture), split = {0};
    assert_true(shell_split(arena, shell_join(arena, words), &split));
    assert_string_equal(strings_join(arena, split, "|"), strings_join(arena, words, "|"));
}

TEST(a_real_shell_reads_the_same_words)
{
    Strings words = awkward_words(fixture);
    const char *script = text_concat(arena, "printf '%s|' ", shell_join(arena, words));
    Process shell = {.command = STRINGS("sh", "-c", script), .output = STREAM_CAPTURE};
    ProcessResult result;
    assert_true(process_run(arena, &shell, &result, diags));
    assert_string_equal(result.output, text_concat(arena, strings_join(arena, words, "|"), "|"));
}

TEST(splitting_honours_quotes_and_expands_nothing)
{
    Strings words = {0};
    assert_true(shell_split(arena, " -DA=\"x \\\"y\\n\"\t'\\'$B a\\ b\r\n", &words));
    assert_string_equal(strings_join(arena, words, "|"), "-DA=x \"y\\n|\\$B|a b");
    assert_false(shell_split(arena, "a 'b", &words));
}

// Each command's words, with a `?` after one that needs a shell.
static const char *split_script(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    ShellCommands commands = shell_split_script(arena, text);
    EACH (command, commands)
        buffer_printf(&out, "[%s]%s", strings_join(arena, command.words, "|"),
                      command.needs_shell ? "?" : "");
    return buffer_text(&out);
}

TEST(a_script_is_cut_at_its_operators)
{
    assert_string_equal(split_script(arena, "a 1&&b '&&' 2>&1 >log x;if ! c; then (d|e); fi\nf<in"),
                        "[a|1][b|&&|x][c][d][e][fi][f]");
    assert_string_equal(split_script(arena, "a '$O' \\$O \"*\"; b $O; c \"`d`\"; e *.o; f 'g"),
                        "[a|$O|$O|*][b|$O]?[c|`d`]?[e|*.o]?[f|g]?");
    assert_string_equal(split_script(arena, "> ; >"), "");
}

TEST(quoted_words_stay_one_command)
{
    Strings words = awkward_words(fixture);
    ShellCommands commands =
        shell_split_script(arena, text_concat(arena, "x ", shell_join(arena, words)));
    assert_int_equal(commands.count, 1);
    assert_false(commands.items->needs_shell);
    assert_string_equal(strings_join(arena, commands.items->words, "|"),
                        text_concat(arena, "x|", strings_join(arena, words, "|")));
}

int main(void)
{
    return RUN_CASES(CASE(plain_words_are_left_bare), CASE(splitting_undoes_joining),
                     CASE(a_real_shell_reads_the_same_words),
                     CASE(a_script_is_cut_at_its_operators), CASE(quoted_words_stay_one_command),
                     CASE(splitting_honours_quotes_and_expands_nothing));
}
