#include "split/steps.h"

#include "base/map.h"
#include "base/process.h"

static void run_step(void *context, size_t index, Worker worker)
{
    Step *step = ((Step **)context)[index];
    Process process = {step->command, .input = "", .output = STREAM_CAPTURE, .errors = STREAM_JOIN};
    ProcessResult result = {.output = ""};
    if (step->command.count)
        process_run(worker.arena, &process, &result, worker.diags);
    if (step->then)
        step->then(step->context, worker);
    step->status = result.status;
    step->output = result.output;
}

static int heaviest_first(const void *left, const void *right)
{
    const Step *a = *(Step *const *)left, *b = *(Step *const *)right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : (a > b) - (a < b);
}

Status steps_run(Arena *arena, Steps steps, unsigned threads, Diags *diags)
{
    // Three equal links on two cores finish sooner side by side than as two and then one.
    if (!threads && steps.count < 2 * parallel_core_count())
        threads = (unsigned)steps.count;
    VEC(Step *) order = {0};
    EACH_REF (step, steps)
        vec_push(arena, &order, step);
    vec_sort(&order, heaviest_first);
    Tasks tasks = {steps.count, run_step, order.items, threads, "Linking"};
    if (!parallel_run(arena, tasks, diags))
        return STATUS_TROUBLE;
    return vec_any(steps, step, step.status != 0) ? STATUS_FAILED : STATUS_OK;
}

void steps_print(Arena *arena, Steps steps)
{
    Map printed = {0};
    EACH_REF (step, steps)
        if (step->output && map_add(arena, &printed, step->output))
            fputs(step->output, stderr);
}
