#include "base/progress.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/system.h"
#include "base/terminal.h"

#define ERASE_LINE "\r\033[K"

enum { TICKS_PER_SECOND = 5 };

struct Progress {
    const char *label;
    atomic_size_t done, total; // both 0 until the work is counted
    sem_t finished;
    pthread_t thread;
};

// False if the work finishes first.
static bool wait_for_tick(Progress *progress)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += NANOSECONDS_PER_SECOND / TICKS_PER_SECOND;
    deadline.tv_sec += deadline.tv_nsec / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec %= NANOSECONDS_PER_SECOND;
    return sem_timedwait(&progress->finished, &deadline) != 0 && errno != EINVAL;
}

static void *draw(void *argument)
{
    Progress *progress = argument;
    unsigned ticks = 0;
    while (wait_for_tick(progress)) {
        size_t done = progress->done, total = progress->total;
        ticks++;
        if (total)
            fprintf(stderr, ERASE_LINE "[%zu/%zu] %s", done, total, progress->label);
        else
            fprintf(stderr, ERASE_LINE "[%u s] %s", ticks / TICKS_PER_SECOND, progress->label);
    }
    if (ticks)
        fputs(ERASE_LINE, stderr);
    return NULL;
}

// A signal's handler must run on the thread that is doing the work.
static bool start_thread(Progress *progress)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(&progress->thread, NULL, draw, progress) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

Progress *progress_start(const char *label)
{
    Progress *progress = terminal_is_attached(stderr) ? malloc(sizeof *progress) : NULL;
    if (!progress)
        return NULL;
    *progress = (Progress){.label = label};
    if (sem_init(&progress->finished, 0, 0) == 0 && start_thread(progress))
        return progress;
    free(progress);
    return NULL;
}

void progress_update(Progress *progress, size_t done, size_t total)
{
    if (!progress)
        return;
    progress->done = done;
    progress->total = total;
}

void progress_print(Progress *progress, const char *line)
{
    fprintf(stderr, "%s%s\n", progress ? ERASE_LINE : "", line);
}

void progress_pause(Progress *progress)
{
    if (!progress)
        return;
    flockfile(stderr);
    fputs(ERASE_LINE, stderr);
}

void progress_resume(Progress *progress)
{
    if (progress)
        funlockfile(stderr);
}

void progress_finish(Progress *progress)
{
    if (!progress)
        return;
    sem_post(&progress->finished);
    pthread_join(progress->thread, NULL);
    sem_destroy(&progress->finished);
    free(progress);
}
