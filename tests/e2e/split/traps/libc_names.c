#define _GNU_SOURCE
#include <dlfcn.h>

#include "trap.h"

long random(void);
int getpagesize(void), real_page_size(void);

#if UNIT == 1
ENTRY(libc_names)
{
    SHOW(random());
    SHOW(getpagesize() - real_page_size());
}
#elif UNIT == 2
HIDDEN long random(void)
{
    return 4;
}
#ifdef HAS_GLIBC
VISIBLE int getpagesize(void)
{
    return real_page_size() + 1;
}
#endif
#elif UNIT == 3
int real_page_size(void)
{
    int (*next)(void) = (int (*)(void))dlsym(RTLD_NEXT, "getpagesize");
    return next ? next() : -1;
}
#endif
