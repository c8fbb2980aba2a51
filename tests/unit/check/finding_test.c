#include "../unit.h"

#include "check/baseline.h"
#include "import/cmake/cmake.h"
#include "manifest/wording.h"

static Finding *add(Findings *findings, Code code, const char *symbol, const char *image)
{
    Finding *finding = findings_add(findings, code, symbol, image);
    finding->message = "message";
    return finding;
}

TEST(only_the_deepest_cause_is_listed)
{
    Findings findings = {.arena = arena};
    Finding *deepest = add(&findings, CODE_WRONG_API_MACRO, "f", "core");
    add(&findings, CODE_MISSING_EXPORT, "f", "core");
    add(&findings, CODE_INLINE_LEAK, "f", "core");
    Finding *missing = add(&findings, CODE_MISSING_EXPORT, "g", "core");
    add(&findings, CODE_INLINE_LEAK, "g", "core");
    Finding *elsewhere = add(&findings, CODE_INLINE_LEAK, "f", "other");
    findings_settle(&findings);
    assert_int_equal(findings.list.count, 3);
    assert_ptr_equal(findings.list.items[0], missing);
    assert_ptr_equal(findings.list.items[1], deepest);
    assert_ptr_equal(findings.list.items[2], elsewhere);
}

TEST(a_repair_is_worded_by_the_front_end_or_else_in_general)
{
    Target program = {.name = "app"}, library = {.name = "core"};
    Image app = {.name = "app", .target = &program}, part = {.name = "core_io", .target = &library};
    Findings findings = {.arena = arena};
    Finding finding = {.repair = {REPAIR_ADD_DEPENDENCY, &app, &part}};
    assert_string_equal(finding_help(&findings, &finding), "link app against core_io");
    findings.word_repair = manifest_word_repair;
    assert_string_equal(finding_help(&findings, &finding), "add \"core\" to the deps of app");
    findings.word_repair = cmake_word_repair;
    assert_string_equal(finding_help(&findings, &finding),
                        "add target_link_libraries(app PRIVATE core_io)");
    finding.repair.kind = REPAIR_KEEP;
    assert_string_equal(finding_help(&findings, &finding),
                        "name something in app, or link it under --no-as-needed");
    assert_null(finding_help(&findings, &(Finding){0}));
}

TEST(fix_is_offered_only_where_it_can_help)
{
    Findings findings = {.arena = arena};
    Finding finding = {.help = "add API to the class", .is_fixable = true};
    assert_string_equal(finding_help(&findings, &finding),
                        "add API to the class, or run `cleave fix`");
    finding.is_fixable = false;
    assert_string_equal(finding_help(&findings, &finding), "add API to the class");
}

TEST(any_name_survives_the_baseline)
{
    Strings pieces =
        STRINGS("a", " ", "  ", "\n", "\r", "\t", "#", "\\", "\\x20", "-", "\xff", "é");
    Findings findings = {.arena = arena};
    for (int round = 0; round < 300; round++)
        add(&findings, (Code)random_below(fixture, CODE_COUNT), random_text(fixture, pieces, 4),
            random_text(fixture, pieces, 3));
    assert_true(baseline_update("known", &findings, diags));
    Finding *fresh = add(&findings, CODE_MISSING_EXPORT, "fresh", "core");
    assert_true(baseline_apply("known", &findings, diags));
    assert_int_equal(findings.list.count, 1);
    assert_ptr_equal(findings.list.items[0], fresh);
}

TEST(a_baseline_may_be_edited_by_hand)
{
    PUT_FILE(
        "known",
        "\xEF\xBB\xBF# ours\r\ncleave findings 1\r\n\r\n  missing-export\tcore  f(int,  int) ");
    Findings findings = {.arena = arena};
    add(&findings, CODE_MISSING_EXPORT, "_Z1fii", "core");
    assert_true(baseline_apply("known", &findings, diags));
    assert_int_equal(findings.baselined, 1);
}

TEST(a_faulty_baseline_line_is_named)
{
    Strings texts =
        STRINGS("\ncleave findings 2\n", "\nint x;\n", "cleave findings 1\n<<<<<<< HEAD\n",
                "cleave findings 1\nmissing-export core\n");
    EACH (text, texts) {
        assert_false(baseline_parse(arena, "known", text, &(Strings){0}, diags));
        assert_true(text_starts(printed(diags), "known:2: error:"));
    }
}

int main(void)
{
    return RUN_CASES(CASE(only_the_deepest_cause_is_listed),
                     CASE(a_repair_is_worded_by_the_front_end_or_else_in_general),
                     CASE(fix_is_offered_only_where_it_can_help),
                     CASE(any_name_survives_the_baseline), CASE(a_baseline_may_be_edited_by_hand),
                     CASE(a_faulty_baseline_line_is_named));
}
