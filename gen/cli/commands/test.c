#include "base/output.h"
#include "base/parallel.h"
#include "base/scratch_folder.h"
#include "cli/guard.h"
#include "cli/test_results.h"
#include "cli/verdict.h"
#include "cli/workspace.h"
#include "manifest/tool.h"

enum { SKIP_STATUS = 77 };

static const Flag flag_junit = {
    .name = "--junit", .value = "FILE", .help = "Also write the results as JUnit XML"};

static const Flag flag_list = {.name = "--list", .help = "Only print the tests' names"};
static const Flag flag_verbose = {.name = "--verbose", .help = "Show every test's output"};

static bool is_picked(const Test *test, const char *pattern)
{
    return glob_match_name(pattern, test->name);
}

static bool is_wanted(const Test *test, Strings patterns)
{
    return !patterns.count || vec_any(patterns, pattern, is_picked(test, pattern));
}

static bool check_patterns(const Model *model, Strings patterns, Diags *diags)
{
    Strings names = {0};
    EACH_REF (test, model->tests)
        vec_push(diags->arena, &names, test->name);
    EACH (pattern, patterns) {
        if (!vec_any(model->tests, test, is_picked(&test, pattern))) {
            diag_error(diags, NOWHERE,
                       glob_has_wildcard(pattern) ? "no test matches '%s'" : "unknown test '%s'",
                       pattern);
            diag_suggest(diags, pattern, names);
        }
    }
    return diags->errors == 0;
}

static bool mentions(Strings words, const char *marker)
{
    return vec_any(words, word, strstr(word, marker));
}

static void substitute(Arena *arena, Process *process, const char *marker, Strings values)
{
    process->command = generator_substitute(arena, process->command, marker, values);
    process->environment = generator_substitute(arena, process->environment, marker, values);
    process->folder =
        generator_substitute(arena, STRINGS(process->folder), marker, values).items[0];
}

static bool prepare(const Workspace *workspace, const Test *test, Process *process)
{
    Arena *arena = workspace->invocation->arena;
    const Model *model = workspace->model;
    *process = (Process){.command = test->command,
                         .folder = test->folder,
                         .input = "",
                         .output = STREAM_CAPTURE,
                         .errors = STREAM_JOIN,
                         .milliseconds = test->milliseconds};
    EACH (setting, model->platform.runner_environment) {
        const char *name = text_slice(arena, setting, strcspn(setting, "=") + 1);
        if (!vec_any(test->environment, own, text_starts(own, name)))
            vec_push(arena, &process->environment, setting);
    }
    vec_append(arena, &process->environment, test->environment);
    const Image *leader = tool_leading(arena, model, test->command);
    if (leader)
        process->command = tool_command(arena, model, leader, vec_from(test->command, 1));
    EACH (name, test->tools)
        substitute(arena, process, text_format(arena, "{tool:%s}", name),
                   STRINGS(tool_word(arena, model, model_find_image(model, name), leader)));
    EACH (name, test->files) {
        const Target *target = model_find_target(model, name);
        const char *file = target->umbrella ? target->umbrella : target->images.items[0]->file;
        substitute(arena, process, text_format(arena, "{file:%s}", name),
                   STRINGS(model_build_path(arena, model, file)));
    }
    if (!mentions(test->command, "{tmp}") && !mentions(test->environment, "{tmp}") &&
        !strstr(test->folder, "{tmp}"))
        return true;
    const char *folder = scratch_folder_make(arena, NULL, workspace->invocation->diags);
    if (folder)
        substitute(arena, process, "{tmp}", STRINGS(folder));
    return folder != NULL;
}

static bool pick(const Workspace *workspace, Strings patterns, TestRuns *runs)
{
    EACH_REF (test, workspace->model->tests) {
        if (!is_wanted(test, patterns))
            continue;
        vec_push(workspace->invocation->arena, runs,
                 (TestRun){.test = test,
                           .is_verbose = flag_given(workspace->invocation, &flag_verbose)});
        if (!prepare(workspace, test, &vec_last(*runs).process))
            return false;
    }
    return true;
}

// A test that skips says why on its last line, if at all.
static const char *last_line(Arena *arena, const char *output)
{
    Strings lines = text_split(arena, output, "\r\n");
    return lines.count ? vec_last(lines) : NULL;
}

static const char *reason_for(Arena *arena, const Test *test, const ProcessResult *result)
{
    if (result->timed_out)
        return text_format(arena, "timeout after %g s", (double)test->milliseconds / 1000);
    if (result->status == SKIP_STATUS)
        return last_line(arena, result->output);
    return result->status && !result->signal ? text_format(arena, "exit status %d", result->status)
                                             : result->signal;
}

static void run_test(void *context, size_t index, Worker worker)
{
    TestRun *run = &((TestRuns *)context)->items[index];
    ProcessResult result = {.status = -1, .output = ""};
    Diags trouble = {.arena = worker.arena};
    uint64_t start = process_clock();
    bool started = process_run(worker.arena, &run->process, &result, &trouble);
    run->milliseconds = process_clock() - start;
    run->output = (Bytes){(const uint8_t *)result.output, result.output_size};
    run->outcome = result.status == 0             ? TEST_PASSED
                   : result.status == SKIP_STATUS ? TEST_SKIPPED
                                                  : TEST_FAILED;
    run->reason =
        started ? reason_for(worker.arena, run->test, &result) : trouble.list.items[0].message;
}

static void report_test(void *context, size_t index, Worker worker)
{
    Buffer text = {.arena = worker.arena};
    test_results_print_one(&text, &((TestRuns *)context)->items[index]);
    command_print(&text);
}

static Status list(const Workspace *workspace)
{
    Buffer names = {.arena = workspace->invocation->arena};
    EACH_REF (test, workspace->model->tests)
        if (is_wanted(test, workspace->invocation->operands))
            buffer_printf(&names, "%s\n", test->name);
    command_print(&names);
    return STATUS_OK;
}

static Status deliver(const Workspace *workspace, TestRuns runs, const char *junit)
{
    Invocation *invocation = workspace->invocation;
    Buffer text = {.arena = invocation->arena}, xml = {.arena = invocation->arena};
    test_results_print_total(&text, runs);
    command_print(&text);
    if (junit) {
        test_results_print_junit(&xml, workspace->model->name, runs);
        if (!output_save(junit, xml.data, xml.size, invocation->diags))
            return STATUS_TROUBLE;
    }
    return test_results_count(runs, TEST_FAILED) ? STATUS_FAILED : STATUS_OK;
}

static Status run(Invocation *invocation)
{
    const char *junit = flag_value(invocation, &flag_junit);
    Workspace workspace;
    if (!workspace_open(invocation, &workspace) ||
        !check_patterns(workspace.model, invocation->operands, invocation->diags) ||
        (junit && !guard_output(invocation->arena, workspace.model, junit, invocation->diags)))
        return STATUS_TROUBLE;
    if (flag_given(invocation, &flag_list))
        return list(&workspace);
    Status status = workspace_build(&workspace, (Strings){0});
    if (status != STATUS_OK)
        return status;

    lock_release(&workspace.folder.lock); // a test may run cleave
    TestRuns runs = {0};
    if (!pick(&workspace, invocation->operands, &runs))
        return STATUS_TROUBLE;
    if (!runs.count)
        diag_warning(invocation->diags, NOWHERE, "the manifest declares no tests");
    Tasks tasks = {.count = runs.count,
                   .run = run_test,
                   .context = &runs,
                   .threads = workspace.jobs,
                   .label = "Testing"};
    return parallel_run_reporting(invocation->arena, tasks, report_test, invocation->diags)
               ? deliver(&workspace, runs, junit)
               : STATUS_TROUBLE;
}

const Command command_test = {
    .name = "test",
    .operands = "[GLOB...]",
    .summary = "Build everything, then run the tests",
    .description =
        "Builds everything, then runs the manifest's tests, or those whose names match,\n"
        "one on each core unless -j says otherwise. A test passes by exiting 0, and is\n"
        "skipped by exiting 77. The output of one that fails is shown.",
    .flags = FLAGS(&flag_list, &flag_verbose, &flag_junit, &flag_strict),
    .uses_build_folder = true,
    .rank = 50,
    .run = run,
};
