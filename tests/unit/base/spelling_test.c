#include "../unit.h"

#include "base/spelling.h"

TEST(each_slip_costs_one)
{
    assert_int_equal(spelling_distance("Sources", "sOURCES", 3), 0);
    Strings slips = STRINGS("sorces", "sourcess", "sourzes", "suorces");
    EACH (slip, slips)
        assert_int_equal(spelling_distance(slip, "sources", 3), 1);
    assert_int_equal(spelling_distance("kitten", "sitting", 3), 3);
}

TEST(the_limit_only_cuts_the_search_short)
{
    for (int round = 0; round < 5000; round++) {
        const char *a = random_text(fixture, STRINGS("a", "b", "c"), 7);
        const char *b = random_text(fixture, STRINGS("a", "b", "c"), 7);
        size_t exact = spelling_distance(b, a, 99), limit = random_below(fixture, 5);
        size_t bounded = spelling_distance(a, b, limit);
        assert_true(exact <= limit ? bounded == exact : bounded > limit);
    }
    assert_true(spelling_distance(text_format(arena, "a%999s", ""), "b", 5) > 5);
}

TEST(only_a_close_name_is_offered)
{
    assert_string_equal(spelling_nearest("cflag", STRINGS("flags", "cflags", "cflagz")), "cflags");
    assert_null(spelling_nearest("banana", STRINGS("flags", "cflags")));
}

int main(void)
{
    return RUN_CASES(CASE(each_slip_costs_one), CASE(the_limit_only_cuts_the_search_short),
                     CASE(only_a_close_name_is_offered));
}
