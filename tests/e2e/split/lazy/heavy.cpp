#include <cerrno>
#include <cstdarg>
#include <pthread.h>
#include <unistd.h>

#include "x.h"

extern "C" int vendor();

static int state, visits;

// The thread's first function is an export, so nothing on its stack belongs to this part.
static struct Start {
    Start()
    {
        pthread_t thread;
        heavy_touch();
        pthread_create(&thread, nullptr, (void *(*)(void *))heavy_touch, nullptr);
        pthread_join(thread, nullptr);
        usleep(20000);
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx"))
            __asm__ volatile("vzeroall");
#endif
        errno = ENOENT;
        state = visits;
    }
    ~Start() { state = -1; }
} start;

void heavy_touch() { visits++; }
int heavy_state() { return state; }
int heavy_answer() { return vendor() + fill(2); }
Function *heavy_address() { return heavy_answer; }
int heavy_errno() { return errno; }
void heavy_throw() { throw std::runtime_error("thrown"); }
Large heavy_large(long seed) { return {{seed, 0, 0, 0, 0, 0, 0, seed + 1}}; }

double heavy_mix(int a, int b, int c, int d, int e, int f, int g, int h, int i, double j, double k,
                 double l, double m, double n, double o, double p, double q, double r)
{
    double all[] = {1. * a, 1. * b, 1. * c, 1. * d, 1. * e, 1. * f, 1. * g, 1. * h, 1. * i,
                    j,      k,      l,      m,      n,      o,      p,      q,      r};
    int in_place = 0;
    for (int index = 0; index < 18; index++)
        in_place += all[index] == index + 1;
    return in_place;
}

double heavy_sum(int count, ...)
{
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count--)
        sum += va_arg(values, double);
    va_end(values);
    return sum;
}

struct Square : Shape {
    int corners() const override { return 4; }
};

Shape *heavy_square() { return new Square; }

#ifdef __x86_64__
__attribute__((target("avx"))) double heavy_wide(Wide first, Wide second)
{
    return first[3] * second[2];
}
#endif
