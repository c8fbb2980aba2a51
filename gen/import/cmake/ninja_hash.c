#include "import/cmake/ninja_hash.h"

#include <string.h>

#include "base/text.h"

// Up to eight bytes, as a little-endian number.
static uint64_t number_at(const char *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

// MurmurHash64A, with Ninja's seed.
static uint64_t murmur(const char *command)
{
    const uint64_t multiplier = 0xc6a4a7935bd1e995, seed = 0xdecafbaddecafbad;
    size_t size = strlen(command);
    uint64_t hash = seed ^ (size * multiplier);
    for (; size >= 8; size -= 8, command += 8) {
        uint64_t block = number_at(command, 8) * multiplier;
        hash = (hash ^ (block ^ block >> 47) * multiplier) * multiplier;
    }
    if (size)
        hash = (hash ^ number_at(command, size)) * multiplier;
    hash = (hash ^ hash >> 47) * multiplier;
    return hash ^ hash >> 47;
}

// The upper half of the product.
static uint64_t overflow_of(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
}

static uint64_t fold(uint64_t a, uint64_t b)
{
    return a * b ^ overflow_of(a, b);
}

enum { BLOCK = 16, LANES = 3, STRIPE = BLOCK * LANES };

static uint64_t absorb(uint64_t state, const char *block, uint64_t key)
{
    return fold(number_at(block, 8) ^ key, number_at(block + 8, 8) ^ state);
}

// The first version of rapidhash, for text longer than one block, as every compilation's is.
static uint64_t rapid(const char *command)
{
    static const uint64_t keys[LANES] = {0x2d358dccaa6c78a5, 0x8bb84b93962eacc9,
                                         0x4b33a62ed433d4a3};
    const uint64_t seed = 0xbdd89aa982704029;
    size_t size = strlen(command), striped = size > STRIPE ? size - size % STRIPE : 0;
    if (size <= BLOCK)
        return 0;
    uint64_t start = seed ^ fold(seed ^ keys[0], keys[1]) ^ size, state = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        uint64_t sum = start;
        for (size_t at = lane * BLOCK; at < striped; at += STRIPE)
            sum = absorb(sum, command + at, keys[lane]);
        state ^= sum;
    }
    for (size_t at = striped; at + BLOCK < size; at += BLOCK)
        state = absorb(at == striped ? state ^ keys[1] : state, command + at, keys[2]);
    const char *last = command + size - BLOCK;
    uint64_t a = number_at(last, 8) ^ keys[1], b = number_at(last + 8, 8) ^ state;
    return fold(a * b ^ keys[0] ^ size, overflow_of(a, b) ^ keys[1]);
}

NinjaHash *ninja_hash_for_log(const char *log)
{
    if (text_starts(log, "# ninja log v5\n") || text_starts(log, "# ninja log v6\n"))
        return murmur;
    return text_starts(log, "# ninja log v7\n") ? rapid : NULL;
}
