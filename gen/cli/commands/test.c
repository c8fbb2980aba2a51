#include "base/parallel.h"
#include "base/terminal.h"
#include "cli/verdict.h"
#include "cli/workspace.h"

typedef struct {
    const Test *test;
    Process process;
    ProcessResult result;
    bool passed;
} TestRun;

typedef VEC(TestRun) TestRuns;

static bool check_names(const Model *model, Strings wanted, Diags *diags)
{
    Strings names = {0};
    EACH_REF (test, model->tests)
        vec_push(diags->arena, &names, test->name);
    EACH (name, wanted) {
        if (!strings_contain(names, name)) {
            diag_error(diags, NOWHERE, "unknown test '%s'", name);
            diag_suggest(diags, name, names);
        }
    }
    return diags->errors == 0;
}

static TestRuns prepare(const Workspace *workspace, Strings wanted)
{
    Arena *arena = workspace->invocation->arena;
    TestRuns runs = {0};
    EACH_REF (test, workspace->model->tests) {
        if (wanted.count && !strings_contain(wanted, test->name))
            continue;
        Process process = workspace_program(workspace, test->program, test->arguments);
        process.folder = model_source_path(arena, workspace->model, test->folder);
        process.input = "";
        process.output = STREAM_CAPTURE;
        process.errors = STREAM_JOIN;
        vec_push(arena, &runs, (TestRun){.test = test, .process = process});
    }
    return runs;
}

static void run_test(void *context, size_t index, Worker worker)
{
    TestRun *test_run = &((TestRuns *)context)->items[index];
    test_run->passed =
        process_run(worker.arena, &test_run->process, &test_run->result, worker.diags) &&
        test_run->result.status == 0;
}

static Status print_results(TestRuns runs)
{
    Palette palette = terminal_palette(stdout);
    size_t failed = 0;
    EACH_REF (test_run, runs) {
        if (test_run->passed) {
            printf("pass  %s\n", test_run->test->name);
            continue;
        }
        failed++;
        const char *output = test_run->result.output;
        printf("%sFAIL%s  %s (exit status %d)\n%s%s", palette.error, palette.reset,
               test_run->test->name, test_run->result.status, output,
               *output && !text_ends(output, "\n") ? "\n" : "");
    }
    printf("%zu passed, %zu failed\n", runs.count - failed, failed);
    return failed ? STATUS_FAILED : STATUS_OK;
}

static Status run(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) ||
        !check_names(workspace.model, invocation->operands, invocation->diags))
        return STATUS_TROUBLE;
    Status status = workspace_build(&workspace, (Strings){0});
    if (status != STATUS_OK)
        return status;

    lock_release(&workspace.folder.lock); // a test may run cleave
    TestRuns runs = prepare(&workspace, invocation->operands);
    if (!runs.count)
        diag_warning(invocation->diags, NOWHERE, "the manifest declares no tests");
    Tasks tasks = {.count = runs.count,
                   .run = run_test,
                   .context = &runs,
                   .threads = workspace.jobs ? workspace.jobs : 1,
                   .label = "Testing"};
    return parallel_run(invocation->arena, tasks, invocation->diags) ? print_results(runs)
                                                                     : STATUS_TROUBLE;
}

const Command command_test = {
    .name = "test",
    .operands = "[TEST...]",
    .summary = "Build everything, then run the tests",
    .description =
        "Builds everything, then runs the manifest's tests, or the named ones, each in its\n"
        "manifest's folder. A test passes by exiting 0; the output of one that fails is\n"
        "shown. Tests run one at a time, unless -j says otherwise.",
    .flags = FLAGS(&flag_strict),
    .uses_build_folder = true,
    .rank = 50,
    .run = run,
};
