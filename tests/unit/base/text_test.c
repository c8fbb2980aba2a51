#include "../unit.h"

TEST(formatting_has_no_length_limit)
{
    for (int width = 250; width < 260; width++)
        assert_int_equal(strlen(text_format(arena, "%*s", width, "x")), width);
}

TEST(replacing_does_not_read_its_own_output)
{
    assert_string_equal(text_replace(arena, "$a$$", "$", "$$"), "$$a$$$$");
    assert_string_equal(text_replace(arena, "aaa", "aa", ""), "a");
}

TEST(ends_are_compared)
{
    assert_true(text_equal(NULL, NULL) && !text_equal(NULL, ""));
    assert_true(text_starts("ab", "") && !text_starts("a", "ab"));
    assert_true(text_ends("a.c", ".c") && !text_ends("c", ".c"));
    assert_string_equal(text_after("-Dx", "-D"), "x");
}

TEST(splitting_drops_empty_pieces_and_sorting_drops_repeats)
{
    Strings words = text_split(arena, ",b, é,,a b,B ", ", ");
    assert_string_equal(strings_join(arena, words, "|"), "b|é|a|b|B");
    strings_sort_unique(&words);
    assert_string_equal(strings_join(arena, words, "|"), "B|a|b|é");
    assert_true(strings_contain(words, "a") && !strings_contain(words, "A"));
}

TEST(only_well_formed_utf8_has_a_length)
{
    assert_int_equal(text_utf8_length("é"), 2);
    assert_int_equal(text_utf8_length("€"), 3);
    assert_int_equal(text_utf8_length("\xF4\x8F\xBF\xBF"), 4);
    // A stray tail, a cut, two overlong forms, a surrogate, and one past the last code point.
    Strings malformed =
        STRINGS("\x80", "\xE2\x82", "\xC0\xAF", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80");
    EACH (text, malformed)
        assert_int_equal(text_utf8_length(text), 0);
}

TEST(special_characters_are_escaped_or_replaced)
{
    assert_string_equal(text_escape(arena, "a,\\$b", "\\,"), "a\\,\\\\$b");
    assert_string_equal(text_restrict(arena, "a-1.é", "."), "a_1.__");
}

TEST(every_byte_counts_in_a_hash)
{
    char bytes[21] = {0};
    uint64_t plain = text_hash(bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        assert_int_not_equal(text_hash(bytes, i), plain);
        bytes[i] = 1;
        assert_int_not_equal(text_hash(bytes, sizeof bytes), plain);
        bytes[i] = 0;
    }
}

int main(void)
{
    return RUN_CASES(
        CASE(formatting_has_no_length_limit), CASE(replacing_does_not_read_its_own_output),
        CASE(ends_are_compared), CASE(splitting_drops_empty_pieces_and_sorting_drops_repeats),
        CASE(only_well_formed_utf8_has_a_length), CASE(special_characters_are_escaped_or_replaced),
        CASE(every_byte_counts_in_a_hash));
}
