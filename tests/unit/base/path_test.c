#include <ctype.h>

#include "../unit.h"

#include "base/path.h"

static const char *random_path(Fixture *fixture)
{
    return random_text(fixture, STRINGS("a/", "ab/", "a", "../", "./", "/", "..a/"), 6);
}

TEST(joining_gives_the_normal_form)
{
    assert_string_equal(path_join(arena, "a/b", "../c/./d//"), "a/c/d");
    assert_string_equal(path_join(arena, "a", "../../x"), "../x");
    assert_string_equal(path_join(arena, "/a", "../../x"), "/x");
    assert_string_equal(path_join(arena, "a", "/b"), "/b");
    assert_string_equal(path_join(arena, "a", ".."), ".");
    assert_string_equal(path_join(arena, "", ""), ".");
}

TEST(a_path_comes_apart)
{
    assert_string_equal(path_base("a.d/b.tar.gz"), "b.tar.gz");
    assert_string_equal(path_extension("a.d/b.tar.gz"), ".gz");
    assert_string_equal(path_extension("a.d/b"), "");
    assert_string_equal(path_folder(arena, "a/b/c"), "a/b");
    assert_string_equal(path_folder(arena, "/a"), "/");
    assert_string_equal(path_folder(arena, "a"), ".");
}

TEST(below_compares_whole_segments)
{
    assert_string_equal(path_below("/src", "/src/a.c"), "a.c");
    assert_string_equal(path_below("/src", "/src"), ".");
    assert_string_equal(path_below("/", "/src"), "src");
    assert_string_equal(path_below(".", "..a"), "..a");
    assert_null(path_below("/src", "/src2/a.c"));
    assert_null(path_below(".", "../a.c"));
    assert_string_equal(path_shorten("/src", "/usr/a.h"), "/usr/a.h");
}

TEST(joining_is_associative_and_settles)
{
    for (int round = 0; round < 5000; round++) {
        const char *a = random_path(fixture), *b = random_path(fixture), *c = random_path(fixture);
        const char *joined = path_join(arena, path_join(arena, a, b), c);
        assert_string_equal(joined, path_join(arena, a, path_join(arena, b, c)));
        assert_string_equal(joined, path_join(arena, ".", joined));
        assert_false(strstr(joined, "//") || strstr(joined, "/./") || strstr(joined, "a/../"));
    }
}

TEST(a_relative_path_leads_back_to_its_target)
{
    for (int round = 0; round < 5000; round++) {
        const char *from = path_join(arena, "/", random_path(fixture));
        const char *to = path_join(arena, "/", random_path(fixture));
        const char *way = path_relative(arena, from, to);
        assert_false(path_is_absolute(way));
        assert_string_equal(path_join(arena, from, way), to);
    }
}

TEST(a_plain_path_needs_neither_normalising_nor_escaping)
{
    Strings plain = STRINGS("a", "a.c", "src/x-y_z+1/A.b.cpp", "a/b..c", "-a");
    EACH (path, plain)
        assert_true(path_is_plain(path));
    Strings others = STRINGS("", ".", "..", ".a", "a/.b", "a/../b", "/a", "a/", "a//b");
    EACH (path, others)
        assert_false(path_is_plain(path));
    for (int c = 1; c < 256; c++)
        assert_int_equal(path_is_plain(text_format(arena, "a/b%cc", c)),
                         isalnum(c) || strchr("_-+./", c));
}

int main(void)
{
    return RUN_CASES(CASE(joining_gives_the_normal_form), CASE(a_path_comes_apart),
                     CASE(below_compares_whole_segments), CASE(joining_is_associative_and_settles),
                     CASE(a_relative_path_leads_back_to_its_target),
                     CASE(a_plain_path_needs_neither_normalising_nor_escaping));
}
