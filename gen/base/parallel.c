#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/progress.h"

typedef struct {
    Tasks tasks;
    atomic_size_t next;
    Diags *diags; // one list per task
    Progress *progress;
    TaskReport *report;
    pthread_mutex_t lock; // for the next two
    bool *has_run;
    size_t reported;
} Queue;

typedef struct {
    Queue *queue;
    Arena arena;
    pthread_t id;
} Thread;

unsigned parallel_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static void report_ready(Queue *queue, size_t finished, Worker worker)
{
    pthread_mutex_lock(&queue->lock);
    progress_pause(queue->progress);
    queue->has_run[finished] = true;
    while (queue->reported < queue->tasks.count && queue->has_run[queue->reported])
        queue->report(queue->tasks.context, queue->reported++, worker);
    fflush(stdout);
    progress_resume(queue->progress);
    pthread_mutex_unlock(&queue->lock);
}

static void *work(void *argument)
{
    Thread *self = argument;
    Queue *queue = self->queue;
    for (size_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->tasks.count;) {
        progress_update(queue->progress, i, queue->tasks.count);
        queue->diags[i].arena = &self->arena;
        Worker worker = {&self->arena, &queue->diags[i]};
        queue->tasks.run(queue->tasks.context, i, worker);
        if (queue->report)
            report_ready(queue, i, worker);
    }
    return NULL;
}

bool parallel_run_reporting(Arena *arena, Tasks tasks, TaskReport *report, Diags *diags)
{
    size_t wanted = tasks.threads ? tasks.threads : parallel_core_count();
    if (wanted > tasks.count)
        wanted = tasks.count ? tasks.count : 1;
    Arena scratch = {0};
    Queue queue = {.tasks = tasks,
                   .diags = NEW_ARRAY(&scratch, Diags, tasks.count),
                   .report = report,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .has_run = NEW_ARRAY(&scratch, bool, tasks.count)};
    Thread *threads = NEW_ARRAY(&scratch, Thread, wanted);
    threads[0].queue = &queue;
    if (tasks.label)
        queue.progress = progress_start(tasks.label);

    // A thread that cannot start leaves its share to the others.
    size_t started = 1;
    for (; started < wanted; started++) {
        threads[started].queue = &queue;
        if (pthread_create(&threads[started].id, NULL, work, &threads[started]) != 0)
            break;
    }
    work(&threads[0]);
    for (size_t i = 0; i < started; i++) {
        if (i)
            pthread_join(threads[i].id, NULL);
        arena_adopt(arena, &threads[i].arena);
    }
    progress_finish(queue.progress);

    size_t errors_before = diags->errors;
    for (size_t i = 0; i < tasks.count; i++)
        diags_append(diags, &queue.diags[i]);
    arena_free(&scratch);
    return diags->errors == errors_before;
}

bool parallel_run(Arena *arena, Tasks tasks, Diags *diags)
{
    return parallel_run_reporting(arena, tasks, NULL, diags);
}
