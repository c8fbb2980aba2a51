#include "../unit.h"

#include "base/embedded.h"

TEST(files_are_sorted_whole_and_found_by_path)
{
    for (const Embedded *file = embedded_files; file->path; file++) {
        assert_ptr_equal(embedded_find(file->path), file);
        if (!text_ends(file->path, ".luac"))
            assert_int_equal(strlen(file->text), file->size);
        assert_true(file == embedded_files || strcmp(file[-1].path, file->path) < 0);
    }
    assert_null(embedded_find("templates"));
}

TEST(a_value_is_never_read_again_and_unknown_names_stay)
{
    const char *filled = embedded_fill(arena, "templates/completion.bash",
                                       STRINGS("WORD", "wrong", "WORDS", "<@WORDS@>"));
    assert_non_null(strstr(filled, "words=(<@WORDS@>\n"));
    assert_non_null(strstr(filled, "values=(@VALUES@\n"));
}

int main(void)
{
    return RUN_CASES(CASE(files_are_sorted_whole_and_found_by_path),
                     CASE(a_value_is_never_read_again_and_unknown_names_stay));
}
