#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/progress.h"

typedef struct {
    TaskQueue *queue;
    Arena arena;
    pthread_t id;
} Thread;

struct TaskQueue {
    Tasks tasks;
    Arena scratch;
    Thread *threads; // the first is the caller's
    size_t thread_count;
    atomic_size_t next;
    Diags *diags; // one list per task
    Progress *progress;
    TaskReport *report;
    pthread_mutex_t lock; // for the next two
    bool *has_run;
    size_t reported;
};

unsigned parallel_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static void report_ready(TaskQueue *queue, size_t finished, Worker worker)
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
    TaskQueue *queue = self->queue;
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

static void start(TaskQueue *queue, Tasks tasks, TaskReport *report)
{
    size_t wanted = tasks.threads ? tasks.threads : parallel_core_count();
    if (wanted > tasks.count)
        wanted = tasks.count ? tasks.count : 1;
    *queue =
        (TaskQueue){tasks, .thread_count = 1, .report = report, .lock = PTHREAD_MUTEX_INITIALIZER};
    queue->diags = NEW_ARRAY(&queue->scratch, Diags, tasks.count);
    queue->has_run = NEW_ARRAY(&queue->scratch, bool, tasks.count);
    queue->threads = NEW_ARRAY(&queue->scratch, Thread, wanted);
    queue->threads[0].queue = queue;
    if (tasks.label)
        queue->progress = progress_start(tasks.label);

    // A thread that cannot start leaves its share to the others.
    for (; queue->thread_count < wanted; queue->thread_count++) {
        Thread *thread = &queue->threads[queue->thread_count];
        thread->queue = queue;
        if (pthread_create(&thread->id, NULL, work, thread) != 0)
            break;
    }
}

bool parallel_finish(Arena *arena, TaskQueue *queue, Diags *diags)
{
    work(&queue->threads[0]);
    for (size_t i = 0; i < queue->thread_count; i++) {
        if (i)
            pthread_join(queue->threads[i].id, NULL);
        arena_adopt(arena, &queue->threads[i].arena);
    }
    progress_finish(queue->progress);

    size_t errors_before = diags->errors;
    for (size_t i = 0; i < queue->tasks.count; i++)
        diags_append(diags, &queue->diags[i]);
    arena_free(&queue->scratch);
    queue->threads = NULL;
    return diags->errors == errors_before;
}

static void abandon(void *resource)
{
    TaskQueue *queue = resource;
    if (!queue->threads)
        return;
    Arena unwanted = {0};
    atomic_store(&queue->next, queue->tasks.count);
    parallel_finish(&unwanted, queue, &(Diags){.arena = &unwanted});
    arena_free(&unwanted);
}

TaskQueue *parallel_start(Arena *arena, Tasks tasks)
{
    TaskQueue *queue = NEW(arena, TaskQueue);
    arena_defer(arena, abandon, queue);
    start(queue, tasks, NULL);
    return queue;
}

bool parallel_run_reporting(Arena *arena, Tasks tasks, TaskReport *report, Diags *diags)
{
    TaskQueue queue;
    start(&queue, tasks, report);
    return parallel_finish(arena, &queue, diags);
}

bool parallel_run(Arena *arena, Tasks tasks, Diags *diags)
{
    return parallel_run_reporting(arena, tasks, NULL, diags);
}
