#include "import/cmake/macro_scan.h"

#include "../unit.h"

TEST(a_definition_knows_the_conditions_that_lead_to_it)
{
    Directives found = macro_scan_directives(arena, "#include <a/b.h>\n"
                                                    "#ifdef OLD\n"
                                                    "#endif\n"
                                                    "#if USING\n"
                                                    "#  define API __declspec(dllimport)\n"
                                                    "#elif BUILDING // not THIS\n"
                                                    "#  define API \\\r\n"
                                                    "       __declspec(dllexport)\n"
                                                    "#endif\n");
    assert_string_equal(strings_join(arena, found.includes, " "), "a/b.h");
    assert_int_equal(found.definitions.count, 2);
    assert_false(found.definitions.items[0].exports);
    const Definition *exporting = &found.definitions.items[1];
    assert_true(exporting->exports);
    assert_string_equal(strings_join(arena, exporting->conditions, " "), "USING BUILDING");
}

TEST(only_what_could_mark_a_declaration_is_a_definition)
{
    Directives found =
        macro_scan_directives(arena, "/*\n#define A __declspec(dllexport)\n*/\n"
                                     "#define B(type) __declspec(dllexport) type\n"
                                     "#define C namespace API n {\n"
                                     "#define D(name) API extern int name\n"
                                     "#define E(kind) __attribute__((visibility(kind)))\n");
    assert_int_equal(found.definitions.count, 1);
    assert_string_equal(found.definitions.items[0].name, "B");
}

TEST(uses_are_counted_in_code_only)
{
    size_t count = 0;
    Map counts = {0};
    map_put(arena, &counts, "API", &count);
    macro_scan_uses("#define X API\nAPI int f(); // API\nclass API_TOO;\nAPI", &counts);
    assert_int_equal(count, 2);
}

TEST(any_text_is_read_to_its_end)
{
    Strings pieces = STRINGS("#", "if ", "endif", "define ", "include ", "\"", "<", "\\", "\n",
                             "/*", "*/", "//", "A", " ");
    for (int round = 0; round < 2000; round++) {
        const char *text =
            text_concat(arena, random_text(fixture, pieces, 12), "\n*/\n#define Z 1");
        assert_string_equal(vec_last(macro_scan_directives(arena, text).definitions).name, "Z");
    }
}

int main(void)
{
    return RUN_CASES(CASE(a_definition_knows_the_conditions_that_lead_to_it),
                     CASE(only_what_could_mark_a_declaration_is_a_definition),
                     CASE(uses_are_counted_in_code_only), CASE(any_text_is_read_to_its_end));
}
