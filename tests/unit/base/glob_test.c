#include "../unit.h"

#include "base/glob.h"

static const char *after_character(const char *text)
{
    return text + text_utf8_length(text);
}

// The rules, written the obvious and exponential way. `starts` is true at the start of a segment.
static bool naive(const char *pattern, const char *text, char separator, bool starts)
{
    if (separator && starts && text_starts(pattern, "**")) {
        const char *slash = strchr(text, '/');
        bool whole = pattern[2] == '/';
        return naive(pattern + (whole ? 3 : 1), text, separator, whole) ||
               (slash && naive(pattern, slash + 1, separator, true));
    }
    bool in_segment = *text && *text != separator;
    if (*pattern == '*')
        return naive(pattern + 1, text, separator, false) ||
               (in_segment && naive(pattern, after_character(text), separator, false));
    if (*pattern == '?')
        return in_segment && naive(pattern + 1, after_character(text), separator, false);
    return *pattern == *text && (!*text || naive(pattern + 1, text + 1, separator, *text == '/'));
}

TEST(stars_stay_in_a_folder_and_double_stars_span_them)
{
    assert_true(glob_match("*.c", "a.c"));
    assert_false(glob_match("*.c", "src/a.c"));
    assert_false(glob_match("a?b", "a/b"));
    assert_true(glob_match("**/*.c", "a.c"));
    assert_true(glob_match("src/**/*.c", "src/x/y/a.c"));
    assert_true(glob_match("src/**", "src/x/a.c"));
    assert_false(glob_match("src/**", "src2/a.c"));
    assert_true(glob_match("?.c", "é.c"));
    assert_true(glob_match("libx.a([y].o)", "libx.a([y].o)"));
    assert_true(glob_match_name("ns::*", "ns::operator/(int)"));
}

TEST(the_first_matching_pattern_is_returned)
{
    assert_string_equal(glob_match_any(STRINGS("*.h", "a*", "*.c"), "a.c"), "a*");
    assert_null(glob_match_any(STRINGS("*.h"), "a.c"));
    assert_true(glob_has_wildcard("a?") && !glob_has_wildcard("a[1].c"));
}

TEST(a_set_prefers_the_pattern_that_names_a_path_outright)
{
    GlobSet set = glob_set_make(arena, STRINGS("*.c", "a.c", "b?.c", "x/y.h"));
    assert_string_equal(glob_set_match(&set, "a.c"), "a.c");
    assert_string_equal(glob_set_match(&set, "b1.c"), "*.c");
    assert_string_equal(glob_set_match(&set, "x/y.h"), "x/y.h");
    assert_null(glob_set_match(&set, "y.h"));
    assert_null(glob_set_match(&(GlobSet){0}, "a.c"));
}

TEST(matching_agrees_with_a_naive_matcher)
{
    size_t matches = 0;
    for (int round = 0; round < 60000; round++) {
        const char *pattern = random_text(fixture, STRINGS("a", "é", "/", "*", "?", "**/"), 6);
        const char *text = random_text(fixture, STRINGS("a", "a", "b", "é", "/"), 7);
        if (strstr(pattern, "***"))
            continue;
        bool expected = naive(pattern, text, '/', true);
        if (glob_match(pattern, text) != expected ||
            glob_match_name(pattern, text) != naive(pattern, text, '\0', true))
            fail_msg("'%s' against '%s'", pattern, text);
        matches += expected;
    }
    assert_true(matches > 2000);
}

TEST(many_wildcards_do_not_take_exponential_time)
{
    Buffer stars = {.arena = arena}, folders = {.arena = arena}, path = {.arena = arena};
    for (int i = 0; i < 100; i++) {
        buffer_add(&stars, "*a");
        buffer_add(&folders, "**/a*/");
        buffer_add(&path, "aa/aa/");
    }
    buffer_add(&folders, "b");
    assert_false(glob_match_name(buffer_text(&stars), buffer_text(&path)));
    assert_false(glob_match(buffer_text(&folders), buffer_text(&path)));
}

int main(void)
{
    return RUN_CASES(CASE(stars_stay_in_a_folder_and_double_stars_span_them),
                     CASE(the_first_matching_pattern_is_returned),
                     CASE(a_set_prefers_the_pattern_that_names_a_path_outright),
                     CASE(matching_agrees_with_a_naive_matcher),
                     CASE(many_wildcards_do_not_take_exponential_time));
}
