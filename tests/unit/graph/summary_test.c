#include "../unit.h"

#include "base/file.h"
#include "graph/summary.h"

static void write_sample(Arena *arena, Diags *diags)
{
    Object object = {
        .path = "libx.a", .member = "y.o", .sizes = {1, 1ULL << 40, 3}, .non_pic = "why"};
    vec_push(arena, &object.symbols,
             (Symbol){.name = "f", .version = "V1", .size = 8, .flags = SYMBOL_OLD_VERSION});
    Objects objects = {0};
    vec_push(arena, &objects, object);
    assert_true(summary_write("s", objects, diags));
}

TEST(objects_come_back_as_they_went_in)
{
    write_sample(arena, diags);
    Objects objects = {0};
    assert_true(summary_read(arena, "s", &objects, diags));
    assert_int_equal(objects.count, 1);
    const Object *object = &objects.items[0];
    assert_string_equal(object->member, "y.o");
    assert_string_equal(object->non_pic, "why");
    assert_null(object->unread);
    assert_int_equal(object->sizes[SECTION_DATA], 1ULL << 40);
    assert_string_equal(object->symbols.items[0].version, "V1");
    assert_int_equal(object->symbols.items[0].flags, SYMBOL_OLD_VERSION);
}

TEST(every_truncation_is_refused)
{
    write_sample(arena, diags);
    size_t size = 0;
    const char *bytes = file_read(arena, "s", &size, diags);
    while (size--) {
        put_file("cut", bytes, size);
        assert_false(summary_read(arena, "cut", &(Objects){0}, diags));
        assert_true(text_starts(printed(diags), "cut: error:"));
    }
}

int main(void)
{
    return RUN_CASES(CASE(objects_come_back_as_they_went_in), CASE(every_truncation_is_refused));
}
