#include "../unit.h"

#include <limits.h>

#include "base/parallel.h"

enum { COUNT = 500 };

static void name_number(void *context, size_t index, Worker worker)
{
    const char **names = context;
    names[index] = text_format(worker.arena, "%s%zu", names[index], index);
    if (index % 200 == 199)
        diag_error(worker.diags, NOWHERE, "%zu", index);
}

TEST(each_task_runs_once_and_reports_in_order)
{
    for (unsigned threads = 0; threads < 9; threads++) {
        const char *names[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            names[i] = "#";
        Tasks tasks = {.count = COUNT, .run = name_number, .context = names, .threads = threads};
        assert_false(parallel_run(arena, tasks, diags));
        for (size_t i = 0; i < COUNT; i++)
            assert_string_equal(names[i], text_format(arena, "#%zu", i));
        assert_string_equal(printed(diags), "cleave: error: 199\ncleave: error: 399\n");
    }
}

TEST(earlier_errors_do_not_fail_a_run)
{
    diag_error(diags, NOWHERE, "earlier");
    assert_true(parallel_run(arena, (Tasks){.run = name_number}, diags));
}

TEST(threads_beyond_the_number_of_tasks_cost_nothing)
{
    const char *names[] = {"a", "b"};
    assert_true(parallel_run(arena, (Tasks){2, name_number, names, .threads = UINT_MAX}, diags));
    assert_string_equal(names[1], "b1");
}

TEST(started_tasks_finish_on_request_or_are_dropped_with_their_arena)
{
    const char *names[] = {"a", "b"};
    Tasks tasks = {2, name_number, names, .threads = 1};
    Arena brief = {0};
    parallel_start(&brief, tasks);
    arena_free(&brief);
    assert_string_equal(names[1], "b");

    tasks.threads = 2;
    assert_true(parallel_finish(arena, parallel_start(arena, tasks), diags));
    assert_string_equal(names[1], "b1");
}

int main(void)
{
    return RUN_CASES(CASE(each_task_runs_once_and_reports_in_order),
                     CASE(earlier_errors_do_not_fail_a_run),
                     CASE(threads_beyond_the_number_of_tasks_cost_nothing),
                     CASE(started_tasks_finish_on_request_or_are_dropped_with_their_arena));
}
