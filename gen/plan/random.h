// Seeded random numbers (SplitMix64). They use no library function, so a plan is the same on every
// machine.
#pragma once

#include "base/lists.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint32_t random_below(Random *random, size_t limit)
{
    return (uint32_t)((random_next(random) >> 32) * limit >> 32);
}

static inline uint32_t random_item(Random *random, Numbers numbers)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list is not empty
    return numbers.items[random_below(random, numbers.count)];
}

// In [0, 1).
static inline double random_fraction(Random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

// Each further unit is half as likely as the last: how far uphill an annealer may step, in units of
// its temperature.
static inline double random_tolerance(Random *random)
{
    uint64_t bits = random_next(random);
    return __builtin_clzll(bits | 1) + (double)(bits & 0xffff) * 0x1p-16;
}

static inline uint32_t *random_order(Arena *arena, Random *random, uint32_t count)
{
    uint32_t *order = NEW_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
