/* Entry points for a Windows image that has no C runtime. They run its static constructors, which
   the linker gathers between these two sections. */
typedef void (*Initializer)(void);

#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
__declspec(allocate(".CRT$XCA")) static const Initializer first[] = {0};
__declspec(allocate(".CRT$XCZ")) static const Initializer last[] = {0};

/* The compiler refers to this from any code that uses floating point. */
int _fltused;

static void initialize(void)
{
    for (const Initializer *volatile each = first; each != last; each++)
        if (*each)
            (*each)();
}

#ifdef CLEAVE_EXECUTABLE
int main(int argc, char **argv);

int mainCRTStartup(void)
{
    static char name[1], *arguments[] = {name, 0};
    initialize();
    return main(1, arguments);
}
#else
int _DllMainCRTStartup(void *library, unsigned long reason, void *reserved)
{
    enum { PROCESS_ATTACH = 1 };
    if (reason == PROCESS_ATTACH)
        initialize();
    return 1;
}
#endif
