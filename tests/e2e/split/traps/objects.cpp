#include "trap.h"

struct Noisy {
    int name;
    explicit Noisy(int name) : name(name)
    {
        printf("construct %d\n", name);
    }
    ~Noisy()
    {
        printf("destroy %d\n", name);
    }
};

inline Noisy shared(100);
template <int N> struct Holder {
    static Noisy member;
};
template <int N> Noisy Holder<N>::member(N);
int touch_second(), touch_third();

static Noisy plain(UNIT);
static Noisy early __attribute__((init_priority(101 + PRIORITY))) (10 + UNIT);

#if UNIT == 1
ENTRY(objects)
{
    static Noisy local(21);
    SHOW(touch_second() + touch_third() + Holder<200>::member.name);
}
#elif UNIT == 2
int touch_second()
{
    static Noisy local(22);
    return Holder<200>::member.name++;
}
#elif UNIT == 3
int touch_third()
{
    return 3;
}
#endif
