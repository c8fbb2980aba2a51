#include "import/cmake/ninja_hash.h"

#include "../unit.h"

// What Ninja 1.11 and 1.13 logged for the command, cut at lengths on each side of every boundary.
TEST(hashes_are_those_that_ninja_logs)
{
    static const char command[] = ": the quick brown fox jumps over the lazy dog, and then over "
                                  "0123456789 more dogs that lie in the sun all day long";
    static const struct {
        size_t length;
        uint64_t version_5, version_7;
    } logged[] = {
        {17, 0xcb473f41968d58b3, 0x6f910d70a735eeda}, {32, 0x872c86720736c7ec, 0x4a64250c92cb15f1},
        {33, 0xf02959e2d0159bf2, 0x7a3693ea23b33c08}, {48, 0xff686fd3797d454f, 0xcb799cbffb1ab5b3},
        {49, 0x01e309b14af38877, 0xc65d89f779a1fedf}, {64, 0xa76a94fcb2d501cf, 0x8d830e3603c750d7},
        {65, 0x97c9475c7d3de1be, 0xfc9738bdae5afcf7}, {81, 0x6f9a56a0653b97e6, 0x4b73b5caffd118d4},
        {96, 0x0b2efc5e67035051, 0xa8ce086bf54f003b}, {113, 0x3545698737429ca5, 0xd1322cf6a18d565a},
    };
    for (size_t i = 0; i < COUNT_OF(logged); i++) {
        const char *text = text_slice(arena, command, logged[i].length);
        assert_int_equal(ninja_hash_for_log("# ninja log v5\n")(text), logged[i].version_5);
        assert_int_equal(ninja_hash_for_log("# ninja log v7\n")(text), logged[i].version_7);
    }
}

int main(void)
{
    return RUN_CASES(CASE(hashes_are_those_that_ninja_logs));
}
