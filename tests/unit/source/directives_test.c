#include "source/directives.h"

#include "../unit.h"

static Directives read_text(Arena *arena, const char *text)
{
    return directives_read(arena, (Lexer){.text = text, .size = strlen(text)});
}

TEST(a_define_knows_the_conditions_that_lead_to_it)
{
    Directives found = read_text(arena, "#ifdef OLD\n"
                                        "#endif\n"
                                        "#if USING\n"
                                        "#  define API __declspec(dllimport)\n"
                                        "#elif BUILDING // not THIS\n"
                                        "#  define API \\\r\n"
                                        "       __declspec(dllexport)\n"
                                        "#endif\n"
                                        "#define AFTER\n");
    assert_int_equal(found.defines.count, 3);
    assert_false(found.defines.items[0].exports);
    assert_true(found.defines.items[1].exports);
    const Condition *last = found.defines.items[1].condition;
    assert_string_equal(strings_join(arena, last->words, " "), "BUILDING");
    assert_string_equal(strings_join(arena, last->previous->words, " "), "USING");
    assert_null(last->previous->previous);
    assert_null(found.defines.items[2].condition);
    assert_int_equal(found.conditions.count, 3);
    assert_int_equal(last->previous->end, last->start);
}

TEST(an_included_name_holds_no_comment_or_escape)
{
    Includes found =
        read_text(arena, "#include <a/*b.h>\n#include NAME\n#import \"c\\\" /*\n#include <d>*/")
            .includes;
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[0].name, "a/*b.h");
    assert_string_equal(found.items[1].name, "c\\");
    assert_true(found.items[0].angled && !found.items[1].angled);
}

TEST(only_what_could_mark_a_declaration_is_a_specifier)
{
    Directives found = read_text(arena, "/*\n#define A __declspec(dllexport)\n*/\n"
                                        "#define B(type) __declspec(dllexport) type\n"
                                        "#define C namespace API n {\n"
                                        "#define D(name) API extern int name\n"
                                        "#define E(kind) __attribute__((visibility(kind)))\n"
                                        "#define F\n");
    assert_int_equal(found.defines.count, 5);
    EACH (define, found.defines)
        assert_int_equal(define.is_specifier, text_equal(define.name, "B"));
}

TEST(aliases_are_followed_in_any_order)
{
    const char *text = "#define C B\n#define B(x) API x\n#define D D \"API\"\n";
    Map macros = {0};
    map_add(arena, &macros, "API");
    directives_add_aliases(arena, read_text(arena, text).defines, &macros);
    assert_int_equal(macros.count, 3);
    assert_null(map_get(&macros, "D"));
}

TEST(any_text_is_read_to_its_end)
{
    Strings pieces = STRINGS("#", "if ", "endif", "define ", "include ", "\"", "<", "\\", "\n",
                             "/*", "*/", "//", "A", " ");
    for (int round = 0; round < 2000; round++) {
        const char *text =
            text_concat(arena, random_text(fixture, pieces, 12), "\n*/\n#define Z 1");
        Defines defines = read_text(arena, text).defines;
        assert_string_equal(vec_last(defines).name, "Z");
    }
}

int main(void)
{
    return RUN_CASES(CASE(a_define_knows_the_conditions_that_lead_to_it),
                     CASE(an_included_name_holds_no_comment_or_escape),
                     CASE(only_what_could_mark_a_declaration_is_a_specifier),
                     CASE(aliases_are_followed_in_any_order), CASE(any_text_is_read_to_its_end));
}
