#include "base/parallel.h"
#include "base/terminal.h"
#include "cli/strict.h"

typedef struct {
    const Test *test;
    Process process;
    ProcessResult result;
    bool passed;
} Trial;

typedef VEC(Trial) Trials;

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

static Trials prepare(const Workspace *workspace, Strings wanted)
{
    Arena *arena = workspace->invocation->arena;
    Trials trials = {0};
    EACH_REF (test, workspace->model->tests) {
        if (wanted.count && !strings_contain(wanted, test->name))
            continue;
        Process process = workspace_program(workspace, test->program, test->arguments);
        process.folder = model_source_path(arena, workspace->model, test->folder);
        process.input = "";
        process.output = STREAM_CAPTURE;
        process.errors = STREAM_JOIN;
        vec_push(arena, &trials, (Trial){.test = test, .process = process});
    }
    return trials;
}

static void run_trial(void *context, size_t index, Worker worker)
{
    Trial *trial = &((Trials *)context)->items[index];
    trial->passed = process_run(worker.arena, &trial->process, &trial->result, worker.diags) &&
                    trial->result.status == 0;
}

static Status print_results(Trials trials)
{
    Palette palette = terminal_palette(stdout);
    size_t failed = 0;
    EACH_REF (trial, trials) {
        if (trial->passed) {
            printf("pass  %s\n", trial->test->name);
            continue;
        }
        failed++;
        const char *output = trial->result.output;
        printf("%sFAIL%s  %s (exit status %d)\n%s%s", palette.error, palette.reset,
               trial->test->name, trial->result.status, output,
               *output && !text_ends(output, "\n") ? "\n" : "");
    }
    printf("%zu passed, %zu failed\n", trials.count - failed, failed);
    return failed ? STATUS_FAILED : STATUS_OK;
}

static Status run(Invocation *invocation)
{
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) ||
        !check_names(workspace.model, invocation->operands, invocation->diags))
        return STATUS_TROUBLE;
    Status status = strict_build(&workspace, (Strings){0});
    if (status != STATUS_OK)
        return status;

    build_folder_unlock(&workspace.folder); // a test may run cleave
    Trials trials = prepare(&workspace, invocation->operands);
    if (!trials.count)
        diag_warning(invocation->diags, NOWHERE, "the manifest declares no tests");
    Tasks tasks = {.count = trials.count,
                   .run = run_trial,
                   .context = &trials,
                   .threads = workspace.jobs ? workspace.jobs : 1,
                   .label = "Testing"};
    return parallel_run(invocation->arena, tasks, invocation->diags) ? print_results(trials)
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
