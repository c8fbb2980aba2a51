#include "../unit.h"

#include "base/process.h"

static ProcessResult run_script(Arena *arena, const char *script, Process process)
{
    process.command = STRINGS("sh", "-c", script);
    process.output = STREAM_CAPTURE;
    ProcessResult result;
    assert_true(process_run(arena, &process, &result, NULL));
    return result;
}

TEST(streams_are_captured_joined_or_dropped)
{
    const char *script = "echo out; echo error >&2";
    ProcessResult apart = run_script(arena, script, (Process){.errors = STREAM_CAPTURE});
    assert_string_equal(apart.output, "out\n");
    assert_string_equal(apart.errors, "error\n");
    assert_string_equal(run_script(arena, script, (Process){.errors = STREAM_JOIN}).output,
                        "out\nerror\n");
    assert_string_equal(run_script(arena, script, (Process){.errors = STREAM_DISCARD}).errors, "");
}

TEST(the_status_tells_an_exit_from_a_signal)
{
    assert_int_equal(run_script(arena, "exit 3", (Process){0}).status, 3);
    assert_int_equal(run_script(arena, "kill -9 $$", (Process){0}).status, 137);
}

TEST(large_input_neither_blocks_nor_kills_us)
{
    Process process = {.input = text_format(arena, "%3000000s", "x")};
    assert_int_equal(run_script(arena, "cat", process).output_size, 3000000);
    assert_int_equal(run_script(arena, "exit 0", process).status, 0);
}

TEST(the_child_gets_its_own_folder_and_environment)
{
    setenv("A", "old", 1), setenv("AB", "kept", 1), setenv("B", "gone", 1);
    Process process = {.folder = "/", .environment = STRINGS("A=new", "B")};
    assert_string_equal(run_script(arena, "echo $A $AB ${B-unset} $(pwd)", process).output,
                        "new kept unset /\n");
}

TEST(an_absent_program_is_an_error)
{
    ProcessResult result;
    assert_false(process_run(arena, &(Process){.command = STRINGS("./absent")}, &result, diags));
    assert_non_null(strstr(printed(diags), "cannot run ./absent"));
    assert_true(text_ends(process_find(arena, "sh"), "/sh"));
    assert_null(process_find(arena, "/tmp"));
}

int main(void)
{
    return RUN_CASES(
        CASE(streams_are_captured_joined_or_dropped), CASE(the_status_tells_an_exit_from_a_signal),
        CASE(large_input_neither_blocks_nor_kills_us),
        CASE(the_child_gets_its_own_folder_and_environment), CASE(an_absent_program_is_an_error));
}
