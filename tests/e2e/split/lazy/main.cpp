// Each argument is a way to make the first call. Each is tried in a process of its own.
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <link.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "x.h"

static int loaded()
{
    int count = 0;
    dl_iterate_phdr(
        [](dl_phdr_info *image, size_t, void *count) {
            const char *name = strrchr(image->dlpi_name, '/');
            *(int *)count += name && (strstr(name, "heavy") || strstr(name, "vendor"));
            return 0;
        },
        &count);
    return count;
}

static int race()
{
    std::atomic<int> ready(0);
    std::vector<std::thread> threads;
    for (int i = 0; i < 16; i++)
        threads.emplace_back([&, i] {
            usleep(i * 1000);
            ready += heavy_state() == 2;
        });
    for (std::thread &thread : threads)
        thread.join();
    return ready;
}

static int catching(void (*call)())
{
    try {
        call();
    } catch (const std::runtime_error &error) {
        return printf("%s ", error.what()) > 0;
    }
    return 0;
}

#ifdef __x86_64__
__attribute__((target("avx"))) static double wide()
{
    return heavy_wide(Wide{1, 2, 3, 4}, Wide{5, 6, 7, 8});
}
#endif

static const char *remedy;

extern "C" API const char *cleave_lazy_failed(const char *file, const char *)
{
    if (remedy && !*remedy)
        throw std::runtime_error(strrchr(file, '/') + 1);
    return remedy;
}

static int recover()
{
    remedy = "";
    int caught = catching([] { heavy_answer(); });
    remedy = getenv("ELSEWHERE");
    return caught + heavy_answer();
}

static double attempt(const char *way)
{
    auto is = [&](const char *name) { return !strcmp(way, name); };
    if (is("unused"))
        return core_count(3) + fill(4) + (core_address() == heavy_answer) + 100 * loaded();
    if (is("call"))
        return chdir("/") ? 0 : core_call();
    if (is("loaded"))
        return heavy_touch(), loaded();
    if (is("address"))
        return heavy_address() == core_address() && heavy_address() == heavy_answer;
    if (is("registers"))
        return heavy_mix(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18);
    if (is("varargs"))
        return heavy_sum(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.);
    if (is("large"))
        return heavy_large(6).values[7];
    if (is("errno"))
        return errno = 77, heavy_errno();
    if (is("throw"))
        return catching(heavy_throw);
    if (is("virtual"))
        return heavy_square()->corners();
    if (is("race"))
        return race();
    if (is("exit"))
        return atexit([] { printf("state %d at exit\n", heavy_state()); }), heavy_state();
    if (is("recover"))
        return recover();
#ifdef __x86_64__
    if (is("wide") && __builtin_cpu_supports("avx"))
        return wide();
#endif
    return 28;
}

int main(int count, char **ways)
{
    int status = 0;
    for (int i = 1; i < count && !status; i++) {
        if (!fork())
            return alarm(60), printf("%g\n", attempt(ways[i])) < 0;
        wait(&status);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
