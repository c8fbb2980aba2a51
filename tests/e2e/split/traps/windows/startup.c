/* Stands in for Microsoft's runtime, which is not to be had: an entry point that walks its lists.
 */
typedef void (*Hook)(void);
#define IN(name) __attribute__((used, section(name)))

IN(".CRT$XCA") const Hook first_hook = 0;
IN(".CRT$XCZ") const Hook last_hook = 0;
static Hook leaving[64];
static int count;
int _fltused;
const void *type_info_vtable __asm__("??_7type_info@@6B@");

int atexit(Hook hook)
{
    leaving[count++] = hook;
    return 0;
}

int start(void *module, unsigned reason, void *reserved)
{
    for (const Hook *volatile hook = &first_hook; reason == 1 && hook != &last_hook; hook++)
        if (*hook)
            (*hook)();
    while (reason == 0 && count)
        leaving[--count]();
    return 1;
}
