#include "../unit.h"

TEST(a_diagnostic_prints_its_place_notes_and_help)
{
    assert_false(diag_error(diags, (Place){"cleave.lua", 3}, "unknown field '%s'", "sorces"));
    diag_note(diags, "in library %s", "a");
    assert_true(diag_suggest(diags, "sorces", STRINGS("headers", "sources")));
    diag_warning(diags, NOWHERE, "empty");
    assert_false(diag_suggest(diags, "zzz", STRINGS("headers")));
    assert_string_equal(printed(diags), "cleave.lua:3: error: unknown field 'sorces'\n"
                                        "  in library a\n"
                                        "  help: did you mean 'sources'?\n"
                                        "cleave: warning: empty\n");
    assert_string_equal(printed(diags), "");
    assert_int_equal(diags->errors, 1);
}

TEST(appended_diagnostics_outlive_their_arena)
{
    Arena scratch = {0};
    Diags more = {.arena = &scratch};
    diag_error(&more, IN_FILE(text_copy(&scratch, "a.o")), "%s", "100%s");
    diag_note(&more, "note");
    diag_help(&more, "help");
    diags_append(diags, &more);
    arena_free(&scratch);
    assert_string_equal(printed(diags), "a.o: error: 100%s\n  note\n  help: help\n");
    assert_int_equal(diags->errors, 1);
}

int main(void)
{
    return RUN_CASES(CASE(a_diagnostic_prints_its_place_notes_and_help),
                     CASE(appended_diagnostics_outlive_their_arena));
}
