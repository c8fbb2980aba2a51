#include "../unit.h"

#include "base/map.h"

TEST(a_map_agrees_with_an_array)
{
    enum { KEYS = 3000 };
    void *expected[KEYS] = {0};
    Map map = {0};
    for (int round = 0; round < 10000; round++) {
        size_t number = random_below(fixture, KEYS);
        const char *key = text_format(arena, "_ZN4llvm%zuE", number);
        assert_ptr_equal(map_get(&map, key), expected[number]);
        map_put(arena, &map, key, expected[number] = NEW(arena, int));
    }
    assert_in_range(map.count, KEYS / 2, KEYS);
}

TEST(a_set_says_what_is_new)
{
    Map set = {0};
    assert_true(map_add(arena, &set, "") && map_add(arena, &set, "a"));
    map_reserve(arena, &set, 1000);
    assert_false(map_add(arena, &set, "") || map_add(arena, &set, text_copy(arena, "a")));
    assert_int_equal(set.count, 2);
}

int main(void)
{
    return RUN_CASES(CASE(a_map_agrees_with_an_array), CASE(a_set_says_what_is_new));
}
