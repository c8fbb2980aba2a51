#include "../unit.h"

#include <sys/stat.h>

#include "base/file.h"

TEST(reading_and_mapping_give_every_byte)
{
    PUT_FILE("file", "ab\0cd");
    PUT_FILE("empty", "");
    size_t size;
    Bytes bytes;
    assert_memory_equal(file_read(arena, "file", &size, diags), "ab\0cd", 6);
    assert_true(size == 5 && file_stamp("file").size == 5);
    assert_true(file_map(arena, "file", &bytes, diags) && bytes.size == 5);
    assert_memory_equal(bytes.data, "ab\0cd", 5);
    assert_true(file_map(arena, "empty", &bytes, diags) && bytes.size == 0);
}

TEST(what_is_not_a_file_is_refused_by_name)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_null(file_read(arena, "absent", NULL, NULL));
    assert_null(file_read(arena, "absent", NULL, diags));
    assert_null(file_read(arena, "pipe", NULL, diags));
    assert_false(file_map(arena, ".", &(Bytes){0}, diags));
    assert_string_equal(printed(diags), "absent: error: cannot read: No such file or directory\n"
                                        "pipe: error: cannot read: it is not a regular file\n"
                                        ".: error: cannot read: it is a folder\n");
    assert_int_equal(file_stamp("absent").modified, 0);
}

TEST(text_loses_its_mark_and_utf16_is_named)
{
    PUT_FILE("marked", "\xEF\xBB\xBFx\r\n");
    PUT_FILE("little", "\xFF\xFEx\0");
    PUT_FILE("bare", "\0x\0y");
    size_t size;
    assert_string_equal(file_read_text(arena, "marked", &size, diags), "x\r\n");
    assert_int_equal(size, 3);
    assert_null(file_read_text(arena, "little", NULL, diags));
    assert_non_null(strstr(printed(diags), "UTF-16"));
    assert_null(file_read_text(arena, "bare", NULL, NULL));
}

TEST(folders_are_made_at_any_depth_but_not_over_a_file)
{
    assert_true(file_make_folders("a/b/c", diags) && file_make_folders("a/b/c", diags));
    assert_true(file_is_folder("a/b/c"));
    assert_int_equal(symlink("a/b", "link"), 0);
    assert_true(text_ends(file_real_path(arena, "link/c"), "/a/b/c"));
    PUT_FILE("file", "");
    assert_false(file_make_folders("file", diags));
    assert_int_equal(diags->errors, 1);
}

int main(void)
{
    return RUN_CASES(CASE(reading_and_mapping_give_every_byte),
                     CASE(what_is_not_a_file_is_refused_by_name),
                     CASE(text_loses_its_mark_and_utf16_is_named),
                     CASE(folders_are_made_at_any_depth_but_not_over_a_file));
}
