#include "../unit.h"

TEST(blocks_are_zeroed_aligned_and_apart)
{
    enum { COUNT = 400 };
    unsigned char *blocks[COUNT];
    size_t sizes[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        arena_chars(arena, random_below(fixture, 8));
        sizes[i] = 1 + random_below(fixture, i % 10 ? 900 : 70000);
        blocks[i] = arena_alloc(arena, sizes[i], 1);
        assert_int_equal((uintptr_t)blocks[i] % sizeof(uint64_t), 0);
        assert_int_equal(blocks[i][0] | blocks[i][sizes[i] - 1], 0);
        memset(blocks[i], (int)(i % 255 + 1), sizes[i]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(blocks[i][0], i % 255 + 1);
        assert_int_equal(blocks[i][sizes[i] - 1], i % 255 + 1);
    }
}

TEST(arrays_that_grow_in_turn_keep_their_items)
{
    VEC(size_t) lists[3] = {{0}};
    for (size_t i = 0; i < 60000; i++)
        vec_push(arena, &lists[i % 3], i);
    for (size_t i = 0; i < 60000; i++)
        assert_int_equal(lists[i % 3].items[i / 3], i);
}

TEST(large_blocks_in_huge_pages_can_grow)
{
    enum { COUNT = 300, SIZE = 20000 };
    for (size_t i = 0; i < COUNT; i++) // enough small ones to bring huge pages
        arena_chars(arena, SIZE / 2);
    char *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = memset(arena_chars(arena, SIZE), (int)(i % 100), SIZE);
    for (size_t size = SIZE; size < 4 * SIZE; size *= 2) {
        for (size_t i = 0; i < COUNT; i += 2) {
            blocks[i] = arena_grow(arena, blocks[i], size, 2 * size);
            memset(blocks[i] + size, -1, size);
        }
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(blocks[i][0], i % 100);
        assert_int_equal(blocks[i][SIZE - 1], i % 100);
    }
}

TEST(a_loop_visits_each_item_and_honours_break)
{
    Strings words = {0}, seen = {0};
    EACH (word, words)
        fail_msg("an empty array holds %s", word);
    Strings more = STRINGS("a", "b", "stop", "c");
    vec_append(arena, &words, more);
    EACH (word, words) {
        if (text_equal(word, "stop"))
            break;
        vec_push(arena, &seen, word);
    }
    assert_string_equal(strings_join(arena, seen, ""), "ab");
}

TEST(a_buffer_takes_text_of_any_length)
{
    Buffer buffer = {.arena = arena};
    assert_string_equal(buffer_text(&buffer), "");
    for (int width = 1; width < 700; width++) {
        buffer.size = 0;
        buffer_add_char(&buffer, '<');
        buffer_printf(&buffer, "%*d", width, 7);
        buffer_add(&buffer, ">");
        assert_int_equal(strlen(buffer_text(&buffer)), width + 2);
        assert_true(text_ends(buffer_text(&buffer), "7>"));
    }
}

typedef struct {
    Buffer *log;
    char letter;
} Entry;

static void log_letter(void *resource)
{
    const Entry *entry = resource;
    buffer_add_char(entry->log, entry->letter);
}

TEST(cleanups_run_once_and_latest_first)
{
    Buffer log = {.arena = arena};
    Entry entries[] = {{&log, 'a'}, {&log, 'b'}, {&log, 'c'}};
    Arena owner = {0}, donor = {0};
    arena_defer(&owner, log_letter, &entries[0]);
    arena_defer(&owner, log_letter, &entries[1]);
    arena_defer(&donor, log_letter, &entries[2]);
    arena_adopt(&owner, &donor);
    arena_free(&donor);
    assert_string_equal(buffer_text(&log), "");
    arena_free(&owner);
    arena_free(&owner);
    assert_string_equal(buffer_text(&log), "cba");
}

TEST(an_adopted_array_can_grow_in_its_new_arena)
{
    Arena donor = {0};
    VEC(size_t) numbers = {0};
    while (numbers.count < 5000)
        vec_push(&donor, &numbers, numbers.count);
    arena_adopt(arena, &donor);
    arena_free(&donor);
    while (numbers.count < 50000)
        vec_push(arena, &numbers, numbers.count);
    assert_int_equal(numbers.items[4999], 4999);
}

int main(void)
{
    return RUN_CASES(
        CASE(blocks_are_zeroed_aligned_and_apart), CASE(arrays_that_grow_in_turn_keep_their_items),
        CASE(large_blocks_in_huge_pages_can_grow), CASE(a_loop_visits_each_item_and_honours_break),
        CASE(a_buffer_takes_text_of_any_length), CASE(cleanups_run_once_and_latest_first),
        CASE(an_adopted_array_can_grow_in_its_new_arena));
}
