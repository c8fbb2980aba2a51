/* ENTRIES lists the traps, as X(name). */
#include <stdio.h>
#include <windows.h>

#define UNIT 0
#include "../trap.h"

#ifdef LOADS_LATE
int main(int argc, char **argv)
{
    for (int round = 0; round < 2; round++) {
        HMODULE library = LoadLibraryA("x.dll");
#define X(name) ((void (*)(void))GetProcAddress(library, "api_" #name))();
        ENTRIES
        SAY("closing");
        FreeLibrary(library);
    }
    SAY("leaving");
}
#else
__declspec(dllimport) extern int api_data[4];

#define X(name) ENTRY(name);
ENTRIES
#undef X

int main(void)
{
    api_data[3] = 40;
#define X(name) api_##name();
    ENTRIES
    SHOW(api_data[3]);
    SAY("leaving");
}
#endif
