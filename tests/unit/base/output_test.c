#include "../unit.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/output.h"

static struct stat status_of(const char *path)
{
    struct stat status = {0};
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static size_t count_files(void)
{
    glob_t found = {0};
    glob("*", 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void stream(Fixture *fixture, const char *data, size_t size)
{
    Batch batch = {.arena = &fixture->arena, .diags = &fixture->diags};
    Output *output = output_open(&batch, "file");
    for (size_t done = 0, length; done < size; done += length) {
        length = 1 + random_below(fixture, size - done);
        buffer_add_bytes(&output->text, data + done, length);
        output_drain(output);
    }
    output_close(output);
    assert_true(batch_commit(&batch));
}

TEST(a_file_is_replaced_exactly_when_its_bytes_differ)
{
    enum { LARGEST = 400000 };
    char *data = arena_alloc(arena, LARGEST, 1);
    size_t size = 0;
    stream(fixture, data, size);
    for (int round = 0; round < 80; round++) {
        size_t old_size = size, change = random_below(fixture, 3);
        if (change == 1)
            size = random_below(fixture, 8) ? random_below(fixture, LARGEST) : 0;
        if (change == 2 && size)
            data[random_below(fixture, size)]++;
        ino_t before = status_of("file").st_ino;
        stream(fixture, data, size);

        size_t read_size;
        const char *read = file_read(arena, "file", &read_size, diags);
        assert_true(read_size == size && memcmp(read, data, size) == 0);
        assert_int_equal(status_of("file").st_ino != before,
                         size != old_size || (change == 2 && size));
        assert_int_equal(count_files(), 1);
    }
}

TEST(folders_are_made_and_modes_kept)
{
    assert_true(output_replace("a/b/run", "old", 3, diags));
    assert_int_equal(chmod("a/b/run", 0750), 0);
    assert_true(output_replace("a/b/run", "new", 3, diags));
    assert_int_equal(status_of("a/b/run").st_mode & 0777, 0750);
}

TEST(one_failed_write_keeps_the_whole_batch_out)
{
    PUT_FILE("first", "old");
    Batch batch = {.arena = arena, .diags = diags};
    batch_add(&batch, "first", "new", 3);
    batch_add(&batch, "first/second", "new", 3);
    assert_false(batch_commit(&batch));
    assert_string_equal(printed(diags), "first/second: error: cannot write: Not a directory\n");
    assert_string_equal(file_read(arena, "first", NULL, diags), "old");
    assert_int_equal(count_files(), 1);
}

TEST(a_rerun_clears_what_an_unfinished_batch_left)
{
    batch_add(&(Batch){.arena = arena, .diags = diags}, "file", "unfinished", 10);
    assert_false(file_exists("file"));
    assert_true(output_replace("file", "new", 3, diags));
    assert_string_equal(file_read(arena, "file", NULL, diags), "new");
    assert_int_equal(count_files(), 1);
}

TEST(a_users_file_is_written_through_its_link)
{
    PUT_FILE("real", "old");
    assert_int_equal(symlink("real", "link"), 0);
    assert_true(output_replace_precious("link", "new", 3, diags));
    assert_true(S_ISLNK(status_of("link").st_mode));
    assert_string_equal(file_read(arena, "real", NULL, diags), "new");
}

TEST(a_new_folder_appears_whole_or_not_at_all)
{
    for (int commits = 0; commits < 2; commits++) {
        assert_true(output_replace("new.cleave-new/left by a kill", "", 0, &fixture->diags));
        Batch batch = {.arena = arena, .diags = &fixture->diags};
        batch_add_folder(&batch, "new");
        batch_add(&batch, "new/deep/file", "text", 4);
        assert_false(file_exists("new"));
        if (commits)
            assert_true(batch_commit(&batch));
        else
            batch_abandon(&batch);
        assert_int_equal(count_files(), commits);
    }
    assert_string_equal(file_read(arena, "new/deep/file", NULL, NULL), "text");
    assert_false(file_exists("new/left by a kill"));
}

int main(void)
{
    return RUN_CASES(CASE(a_file_is_replaced_exactly_when_its_bytes_differ),
                     CASE(folders_are_made_and_modes_kept),
                     CASE(one_failed_write_keeps_the_whole_batch_out),
                     CASE(a_rerun_clears_what_an_unfinished_batch_left),
                     CASE(a_users_file_is_written_through_its_link),
                     CASE(a_new_folder_appears_whole_or_not_at_all));
}
