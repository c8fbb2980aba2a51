#include "../unit.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/tree.h"

static void plant(Fixture *fixture, Strings paths)
{
    EACH (path, paths) {
        assert_true(file_make_folders(path_folder(&fixture->arena, path), &fixture->diags));
        PUT_FILE(path, "");
    }
}

static const char *found(Tree *tree, const char *pattern)
{
    Strings paths = {0};
    assert_true(tree_glob(tree, tree->arena, ".", pattern, &paths, &(Diags){.arena = tree->arena}));
    return strings_join(tree->arena, paths, " ");
}

TEST(a_search_finds_what_matching_each_path_would)
{
    Strings files = STRINGS("a.c", "a/a.c", "a/a/b.h", "a/b/a.c", "ab/b.c", "b/a/a/a.c", "bb");
    plant(fixture, files);
    Strings folders = STRINGS("a/", "b/", "*/", "**/", "a*/", "?/");
    Strings names = STRINGS("*", "**", "*.c", "**.c", "a.c", "b?", "?.?");
    Tree tree = {.arena = arena};
    for (int round = 0; round < 2000; round++) {
        const char *pattern = text_concat(arena, random_text(fixture, folders, 3),
                                          names.items[random_below(fixture, names.count)]);
        Strings expected = {0};
        EACH (file, files)
            if (glob_match(pattern, file))
                vec_push(arena, &expected, file);
        assert_string_equal(found(&tree, pattern), strings_join(arena, expected, " "));
    }
}

TEST(wildcards_pass_over_hidden_names_barriers_and_link_loops)
{
    plant(fixture, STRINGS("src/a.c", "src/.b.c", ".git/c.c", "out/stamp", "out/d.c"));
    assert_int_equal(symlink("..", "src/up") | symlink("self.c", "src/self.c"), 0);
    Tree tree = {.arena = arena, .barrier = "stamp"};
    assert_string_equal(found(&tree, "**/*.c"), "src/a.c");
    assert_string_equal(found(&tree, "src/.*.c"), "src/.b.c");
    assert_string_equal(found(&tree, "out/*.c"), "out/d.c");
}

TEST(an_absent_folder_is_watched_through_its_parent)
{
    plant(fixture, STRINGS("src/a.c"));
    Tree tree = {.arena = arena};
    assert_string_equal(found(&tree, "src/new/deep/*.c"), "");
    assert_int_equal(tree.watched.count, 1);
    assert_string_equal(tree.watched.items[0].path, "src");
}

TEST(a_mistyped_path_is_mended_segment_by_segment)
{
    plant(fixture, STRINGS("source/tensor.c"));
    Tree tree = {.arena = arena};
    assert_int_equal(tree_kind(&tree, "source"), ENTRY_FOLDER);
    assert_int_equal(tree_kind(&tree, "source/tensor.c"), ENTRY_FILE);
    assert_string_equal(tree_nearest(&tree, "sorce/tenser.c"), "source/tensor.c");
    assert_null(tree_nearest(&tree, "source/unrelated.h"));
}

TEST(a_folder_is_explored_once_all_below_it_have_been_read)
{
    plant(fixture, STRINGS("whole/deep/a.c", "half/read/b.c", "half/unread/c.c"));
    Tree tree = {.arena = arena};
    assert_string_equal(found(&tree, "whole/**/*.c"), "whole/deep/a.c");
    assert_string_equal(found(&tree, "half/*.c"), "");
    assert_int_equal(tree_kind(&tree, "half/read/b.c"), ENTRY_FILE);
    Watches explored = tree_explored(&tree);
    Strings paths = {0};
    EACH (folder, explored)
        vec_push(arena, &paths, folder.path);
    assert_string_equal(strings_join(arena, paths, " "), "whole whole/deep half/read");
}

int main(void)
{
    return RUN_CASES(CASE(a_search_finds_what_matching_each_path_would),
                     CASE(wildcards_pass_over_hidden_names_barriers_and_link_loops),
                     CASE(an_absent_folder_is_watched_through_its_parent),
                     CASE(a_folder_is_explored_once_all_below_it_have_been_read),
                     CASE(a_mistyped_path_is_mended_segment_by_segment));
}
