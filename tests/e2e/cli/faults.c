// A library for LD_PRELOAD that counts the calls which change the file system, and spoils one:
//
//     FAULT_KILL_AT=7    the seventh ends the process, after half its bytes if it is a write
//     FAULT_FULL_AT=7    from the seventh on, the disk is full
//
// It says "fault injected" on standard error, and leaves the programs that are started alone.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static long kill_at, full_at;
static atomic_long calls;

static long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void start(void)
{
    kill_at = setting("FAULT_KILL_AT");
    full_at = setting("FAULT_FULL_AT");
    unsetenv("LD_PRELOAD");
}

// Whether the call with this number must fail.
static bool strikes(long call)
{
    if (call == kill_at || call == full_at)
        fputs("fault injected\n", stderr);
    if (call == kill_at)
        raise(SIGKILL);
    if (!full_at || call < full_at)
        return false;
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

ssize_t write(int descriptor, const void *data, size_t size)
{
    struct stat status;
    if (descriptor <= STDERR_FILENO || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return REAL(write)(descriptor, data, size);
    long call = ++calls;
    ssize_t half = 0;
    if (call == kill_at || call == full_at)
        half = REAL(write)(descriptor, data, size / 2);
    if (strikes(call))
        return half > 0 ? half : -1;
    return REAL(write)(descriptor, data, size);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool creates = flags & O_CREAT && access(path, F_OK) != 0;
    return creates && strikes(++calls) ? -1 : REAL(open)(path, flags, mode);
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && strikes(++calls) ? -1 : REAL(mkdir)(path, mode);
}

int symlink(const char *target, const char *path)
{
    return strikes(++calls) ? -1 : REAL(symlink)(target, path);
}

int rename(const char *from, const char *to)
{
    return strikes(++calls) ? -1 : REAL(rename)(from, to);
}

int fsync(int descriptor)
{
    return strikes(++calls) ? -1 : REAL(fsync)(descriptor);
}

// Removing needs no space, but a kill can come just before it.
int unlink(const char *path)
{
    if (kill_at)
        strikes(++calls);
    return REAL(unlink)(path);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
