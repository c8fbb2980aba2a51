#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    void *engine = dlopen(argv[1], RTLD_NOW);
    if (!engine)
        return puts(dlerror());
    int (*twice)(int) = dlsym(engine, "engine_twice");
    int (*count)(void) = dlsym(engine, "registry_count");
    printf("%d %d", twice(*(int *)dlsym(engine, "engine_seed")), count());
    return 0;
}
