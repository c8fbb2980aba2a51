// A library whose part `heavy` is lazy, and is alone in using the outside library `vendor`.
#include <stdexcept>
#include <vector>

#define API __attribute__((visibility("default")))

struct Large {
    long values[8];
};

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
};

typedef int Function();

API int core_count(int count);
API void core_note(const char *event);
API Function *core_address();
API int core_call();

API int heavy_answer();
API Function *heavy_address();
API double heavy_mix(int, int, int, int, int, int, int, int, int, double, double, double, double,
                     double, double, double, double, double);
API double heavy_sum(int count, ...);
API Large heavy_large(long seed);
API int heavy_errno();
API void heavy_throw();
API Shape *heavy_square();
API int heavy_state();
API void heavy_touch();

#ifdef __x86_64__
typedef double Wide __attribute__((vector_size(32)));
API __attribute__((target("avx"))) double heavy_wide(Wide first, Wide second);
#endif

// Both parts have a copy of this, and of what it uses.
inline int fill(int count)
{
    std::vector<int> numbers;
    while (count--)
        numbers.push_back(count);
    return (int)numbers.size();
}
