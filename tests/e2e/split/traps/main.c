/* ENTRIES lists the traps, as X(name). */
#include <dlfcn.h>
#include <stdio.h>

#define UNIT 0
#include "trap.h"

int from_program(void)
{
    return 5;
}

#ifdef LOADS_LATE
int main(int argc, char **argv)
{
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(argv[1], RTLD_LAZY);
        if (!library)
            return puts(dlerror());
#define X(name) ((void (*)(void))dlsym(library, "api_" #name))();
        ENTRIES
        SAY("closing");
        dlclose(library);
    }
    SAY("leaving");
}
#else
extern long api_data[4];
extern __thread int api_thread_data;
void *api_address_of_replaced(void);
int api_replaced(void)
{
    return 2;
}

#define X(name) ENTRY(name);
ENTRIES
#undef X

int main(void)
{
    api_data[3] = 40;
    api_thread_data = 90;
#define X(name) api_##name();
    ENTRIES
    SHOW(api_data[3] + (long)api_data % 32);
    SHOW(api_thread_data);
    SHOW(api_address_of_replaced() == (void *)api_replaced);
    SAY("leaving");
}
#endif
