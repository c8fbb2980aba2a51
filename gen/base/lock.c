#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool lock_take(Lock *lock, const char *path, const char *notice, Diags *diags)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    *lock = (Lock){descriptor >= 0, descriptor};
    if (!lock->is_open)
        return diag_errno(diags, path, "write");
    // A file system that has no locks is no reason to stop.
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    fprintf(stderr, "%s\n", notice);
    return flock(descriptor, LOCK_EX) == 0 || diag_errno(diags, path, "lock");
}

void lock_release(Lock *lock)
{
    if (lock->is_open)
        close(lock->descriptor);
    lock->is_open = false;
}
