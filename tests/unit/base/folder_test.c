#include "base/folder.h"

#include "../unit.h"
#include "base/file.h"

TEST(entries_are_sorted_and_links_are_followed)
{
    PUT_FILE("b", "");
    assert_true(file_make_folders("a", diags));
    assert_int_equal(symlink("a", "c") | symlink("gone", "d"), 0);
    Buffer seen = {.arena = arena};
    Folder folder = folder_list(arena, ".", diags);
    EACH (entry, folder.entries)
        buffer_printf(&seen, "%s%c%s ", entry.name, "?-/"[entry.kind], entry.is_link ? "@" : "");
    assert_string_equal(buffer_text(&seen), "a/ b- c/@ d?@ ");
    assert_true(file_name_is_taken("d") && !file_exists("d"));
}

TEST(names_sort_by_their_bytes_in_a_folder_of_any_size)
{
    Strings stems = STRINGS("a", "a_long_shared_start", "\xc3\xa9", "Z", "1234567"), names = {0};
    for (size_t i = 0; i < 150; i++) {
        vec_push(arena, &names, text_format(arena, "%s%zu", stems.items[i % stems.count], i));
        PUT_FILE(vec_last(names), "");
        strings_sort_unique(&names);
        Folder folder = folder_list(arena, ".", diags);
        assert_int_equal(folder.entries.count, names.count);
        for (size_t j = 0; j < names.count; j++)
            assert_string_equal(folder.entries.items[j].name, names.items[j]);
    }
}

TEST(a_missing_folder_is_reported_only_on_request)
{
    assert_true(folder_list(arena, "gone", NULL).error);
    assert_true(folder_list(arena, "gone", diags).error);
    assert_string_equal(printed(diags), "gone: error: cannot read: No such file or directory\n");
}

TEST(the_highest_version_comes_first)
{
    PUT_FILE("llvm-9", "");
    PUT_FILE("llvm-19", "");
    assert_string_equal(strings_join(arena, folder_glob_versions(arena, "llvm-*"), " "),
                        "llvm-19 llvm-9");
}

int main(void)
{
    return RUN_CASES(CASE(entries_are_sorted_and_links_are_followed),
                     CASE(names_sort_by_their_bytes_in_a_folder_of_any_size),
                     CASE(a_missing_folder_is_reported_only_on_request),
                     CASE(the_highest_version_comes_first));
}
