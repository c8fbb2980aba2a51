#include "../unit.h"

#include "base/output.h"
#include "fix/patch.h"

static void put(const char *path, const char *text, Diags *diags)
{
    assert_true(output_replace(path, text, strlen(text), diags));
}

static Patch edit_two_files(Arena *arena, Diags *diags)
{
    Patch patch = {.arena = arena};
    put("a.h", "int f();\n", diags);
    put("b.h", "OLD int g();", diags);
    patch_edit(&patch, patch_open(&patch, "a.h"), (Edit){0, 0, "API "});
    patch_edit(&patch, patch_open(&patch, "a.h"), (Edit){0, 0, "#include <api.h>\n"});
    patch_edit(&patch, patch_open(&patch, "a.h"), (Edit){0, 0, "API "});
    patch_edit(&patch, patch_open(&patch, "b.h"), (Edit){0, 3, "API"});
    return patch;
}

TEST(a_patch_is_written_and_undone)
{
    Patch patch = edit_two_files(arena, diags);
    assert_true(patch_write(&patch, diags));
    assert_string_equal(file_read(arena, "a.h", NULL, diags), "#include <api.h>\nAPI int f();\n");
    assert_true(patch_undo(&patch, diags));
    assert_string_equal(file_read(arena, "b.h", NULL, diags), "OLD int g();");
}

TEST(a_file_saved_meanwhile_stops_every_write)
{
    Patch patch = edit_two_files(arena, diags);
    put("b.h", "NEW int g();", diags);
    assert_false(patch_write(&patch, diags));
    assert_string_equal(file_read(arena, "a.h", NULL, diags), "int f();\n");
    assert_string_equal(file_read(arena, "b.h", NULL, diags), "NEW int g();");
}

TEST(two_macros_in_one_place_conflict)
{
    Patch patch = edit_two_files(arena, diags);
    assert_true(patch_conflicts(patch_open(&patch, "a.h"), (Edit){0, 0, "OTHER "}));
    assert_false(patch_conflicts(patch_open(&patch, "a.h"), (Edit){0, 0, "API "}));
}

int main(void)
{
    return RUN_CASES(CASE(a_patch_is_written_and_undone),
                     CASE(a_file_saved_meanwhile_stops_every_write),
                     CASE(two_macros_in_one_place_conflict));
}
