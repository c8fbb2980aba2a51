/* What a DLL has one of: a handle, an entry point, TLS callbacks and a runtime. */
#include "../trap.h"

extern char __ImageBase;
extern int optind;
int getopt(int count, char **arguments, const char *options), abs(int);
void *handle_seen(void), *base_in_third(void), *address_of_abs(void);
int index_in_third(void);

static void on_thread(void *module, unsigned reason, void *reserved)
{
    if (reason <= 1)
        SHOW(reason + index_in_third());
}
__attribute__((used, section(".CRT$XLB"))) static void (*callback)(void *, unsigned,
                                                                   void *) = on_thread;

#if UNIT == 1
ENTRY(module)
{
    SHOW((handle_seen() == &__ImageBase) + (base_in_third() == &__ImageBase));
    SHOW(address_of_abs() == (void *)abs);
    SHOW(getopt(2, (char *[]){"x", "-a"}, "a") + index_in_third());
}
#elif UNIT == 2
static void *handle;
void *handle_seen(void)
{
    return handle;
}

int DllMain(void *module, unsigned reason, void *reserved)
{
    handle = module;
    SHOW(reason * 10 + !!reserved);
    return 1;
}
#elif UNIT == 3
void *base_in_third(void)
{
    return &__ImageBase;
}
void *address_of_abs(void)
{
    return (void *)abs;
}
int index_in_third(void)
{
    return optind;
}
#endif
