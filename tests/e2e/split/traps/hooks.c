#include "trap.h"

int atexit(void (*)(void));

static void leave(void)
{
    SAY("atexit");
}
__attribute__((constructor)) static void start(void)
{
    SAY("constructor"), atexit(leave);
}
__attribute__((constructor(101 + PRIORITY))) static void start_early(void)
{
    SAY("early");
}
__attribute__((destructor)) static void stop(void)
{
    SAY("destructor");
}
__attribute__((destructor)) static void stop_too(void)
{
    SAY("second destructor");
}
__attribute__((destructor(103 - PRIORITY))) static void stop_late(void)
{
    SAY("late");
}

#if UNIT == 1
ENTRY(hooks)
{
    atexit(leave);
}
#elif UNIT == 2 && defined(HAS_GLIBC)
__attribute__((constructor)) static void count(int argc, char **argv)
{
    SHOW(argc + !argv[argc]);
}
#elif UNIT == 3
/* As OpenSSL does it. */
HIDDEN __attribute__((used)) void from_init_section(void)
{
    SAY(".init");
}
#if defined(__x86_64__) && defined(__ELF__)
__asm__(".pushsection .init\ncall from_init_section\n.popsection");
#endif
#endif
