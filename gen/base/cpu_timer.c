#include "base/cpu_timer.h"

#include <signal.h>
#include <time.h>

struct CpuTimer {
    timer_t id;
    struct itimerspec time_left; // while paused
    struct sigaction previous;
    void (*on_expiry)(void *);
    void *context;
};

static void on_signal(int signal, siginfo_t *info, void *unused)
{
    (void)signal, (void)unused;
    const CpuTimer *timer = info->si_value.sival_ptr;
    timer->on_expiry(timer->context);
}

CpuTimer *cpu_timer_start(Arena *arena, unsigned seconds, void (*on_expiry)(void *), void *context)
{
    CpuTimer *timer = NEW(arena, CpuTimer);
    *timer = (CpuTimer){.time_left = {.it_value.tv_sec = seconds, .it_interval.tv_sec = 1},
                        .on_expiry = on_expiry,
                        .context = context};
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM, .sigev_value.sival_ptr = timer};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer->id) != 0)
        return NULL;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGVTALRM, &action, &timer->previous);
    cpu_timer_resume(timer);
    return timer;
}

void cpu_timer_pause(CpuTimer *timer)
{
    timer_settime(timer->id, 0, &(struct itimerspec){0}, &timer->time_left);
}

void cpu_timer_resume(CpuTimer *timer)
{
    timer_settime(timer->id, 0, &timer->time_left, NULL);
}

void cpu_timer_finish(CpuTimer *timer)
{
    timer_delete(timer->id);
    sigaction(SIGVTALRM, &timer->previous, NULL);
}
