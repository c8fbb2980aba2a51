#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

const char *system_variable(const char *name)
{
    return getenv(name);
}

const char *system_arch(Arena *arena)
{
    struct utsname host = {0};
    uname(&host);
    return text_copy(arena, host.machine);
}

const char *system_loader(void)
{
    Dl_info loader;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives its address as a number
    return dladdr((void *)getauxval(AT_BASE), &loader) ? loader.dli_fname : "";
}

int64_t system_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return system_nanoseconds(time);
}

static void do_nothing(int signal)
{
    (void)signal;
}

// A child would inherit SIG_IGN, but not a handler.
void system_survive_interrupts(void)
{
    signal(SIGINT, do_nothing);
}

void *system_allocate(size_t size)
{
    void *memory = NULL;
    if (size < HUGE_PAGE)
        return malloc(size);
    if (posix_memalign(&memory, HUGE_PAGE, size) == 0)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void system_prefault(void *memory, size_t size)
{
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - into_page, size + into_page, MADV_POPULATE_WRITE);
}

void system_trim_memory(void)
{
    malloc_trim(0);
}

bool system_flush_output(Diags *diags)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           diag_error(diags, NOWHERE, "cannot write to standard output: %s", strerror(errno));
}
