#include <pthread.h>

#include "trap.h"

extern __thread int dynamic_model;
#ifdef HAS_GLIBC /* musl cannot dlopen this model */
__attribute__((tls_model("initial-exec")))
#endif
extern __thread int initial_model;
extern HIDDEN __thread int declared_hidden;
void *bump(void *);
int read_hidden(void);

#if UNIT == 1
ENTRY(threads)
{
    pthread_t other;
    bump(0);
    pthread_create(&other, 0, bump, 0);
    pthread_join(other, 0);
    SHOW(dynamic_model * 100 + initial_model);
    SHOW(bump(0) == &dynamic_model);
    SHOW(read_hidden());
}
#elif UNIT == 2
__thread int dynamic_model = 5, declared_hidden = 8;
__thread int initial_model;
#elif UNIT == 3
void *bump(void *unused)
{
    SHOW(++dynamic_model * 100 + ++initial_model);
    return &dynamic_model;
}
#elif UNIT == 4
int read_hidden(void)
{
    return ++declared_hidden;
}
#endif
