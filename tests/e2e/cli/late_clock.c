// A library for LD_PRELOAD. The steady clock stands still until the file `late` exists, and then
// gains an hour at each reading. So a time limit runs out just when a test says.
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static atomic_long seconds;
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    long gain = access("late", F_OK) == 0 ? 3600 : 0;
    *time = (struct timespec){atomic_fetch_add(&seconds, gain) + gain, 0};
    return 0;
}
