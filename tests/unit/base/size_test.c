#include "../unit.h"

#include "base/size.h"

static uint64_t parsed(const char *text)
{
    uint64_t bytes = 0;
    assert_true(size_parse(text, &bytes));
    return bytes;
}

TEST(binary_and_decimal_units_are_read)
{
    assert_int_equal(parsed("4096"), 4096);
    assert_int_equal(parsed("12 b"), 12);
    assert_int_equal(parsed("64k"), 65536);
    assert_int_equal(parsed("1.5GiB"), 3U << 29);
    assert_int_equal(parsed("200 MB"), 200000000);
}

TEST(anything_else_is_refused)
{
    Strings refused = STRINGS("", "GiB", "-1", "1e3", "0x10", "inf", "1.2.3", "1,5G", "1Gi", "3X",
                              "99999999999T");
    uint64_t bytes;
    EACH (text, refused)
        if (size_parse(text, &bytes))
            fail_msg("'%s' was accepted", text);
}

TEST(sizes_print_in_the_largest_unit_that_fits)
{
    assert_string_equal(size_format(arena, 1023), "1023 B");
    assert_string_equal(size_format(arena, 1024), "1.0 KiB");
    assert_string_equal(size_format(arena, 3U << 29), "1.5 GiB");
    assert_string_equal(size_format(arena, 1ULL << 51), "2048.0 TiB");
}

int main(void)
{
    return RUN_CASES(CASE(binary_and_decimal_units_are_read), CASE(anything_else_is_refused),
                     CASE(sizes_print_in_the_largest_unit_that_fits));
}
