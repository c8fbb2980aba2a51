#include "../unit.h"

#include "model/link_flags.h"

static LinkFlags parse(Arena *arena, const char *command)
{
    return link_flags_parse(arena, text_split(arena, command, " "));
}

TEST(every_spelling_of_a_required_symbol_is_read)
{
    LinkFlags flags =
        parse(arena, "cc -u a -Wl,-u,b -Wl,--undefined=c -Xlinker --undefined -Xlinker d "
                     "-Wl,-undefined,error -Wl,--unique /include:e -Wl,-uf,-unique -u");
    assert_string_equal(strings_join(arena, flags.required, " "), "a b c d e f");
}

TEST(the_last_word_on_undefined_symbols_wins)
{
    assert_true(parse(arena, "cc -Wl,-z,defs -Wl,-z,undefs").allows_undefined);
    assert_false(parse(arena, "cc -zundefs -Wl,--no-undefined").allows_undefined);
    assert_true(parse(arena, "cc -undefined dynamic_lookup").allows_undefined);
    assert_false(
        parse(arena, "cc -Wl,--unresolved-symbols=ignore-in-shared-libs").allows_undefined);
}

TEST(a_treatment_of_undefined_symbols_is_no_symbol)
{
    LinkFlags flags = parse(arena, "cc -Wl,-flat_namespace,-undefined,suppress");
    assert_true(flags.allows_undefined);
    assert_int_equal(flags.required.count, 0);
}

TEST(only_a_flag_forbids_undefined_symbols)
{
    assert_false(parse(arena, "cc -shared").forbids_undefined);
    assert_true(parse(arena, "cc -Wl,-zdefs").forbids_undefined);
    assert_false(parse(arena, "cc -Wl,-zdefs,-zundefs").forbids_undefined);
}

TEST(the_flags_that_choose_exports_are_read)
{
    LinkFlags flags = parse(arena, "cc -Wl,--version-script=a -Xlinker -version-script -Xlinker b");
    assert_string_equal(strings_join(arena, flags.version_scripts, " "), "a b");
    assert_false(flags.exports_all);
    assert_true(parse(arena, "cc -Wl,--export-all-symbols").exports_all);
}

TEST(binding_functions_alone_is_not_symbolic)
{
    assert_true(parse(arena, "cc -Wl,-Bsymbolic").symbolic);
    assert_false(parse(arena, "cc -Wl,-Bsymbolic-functions").symbolic);
}

TEST(wrapping_redirects_both_names)
{
    LinkFlags flags = parse(arena, "cc -Wl,--wrap,open");
    assert_string_equal(link_flags_redirect(arena, &flags, "open"), "__wrap_open");
    assert_string_equal(link_flags_redirect(arena, &flags, "__real_open"), "open");
    assert_string_equal(link_flags_redirect(arena, &flags, "__real_close"), "__real_close");
}

int main(void)
{
    return RUN_CASES(
        CASE(every_spelling_of_a_required_symbol_is_read),
        CASE(the_last_word_on_undefined_symbols_wins),
        CASE(a_treatment_of_undefined_symbols_is_no_symbol),
        CASE(only_a_flag_forbids_undefined_symbols), CASE(the_flags_that_choose_exports_are_read),
        CASE(binding_functions_alone_is_not_symbolic), CASE(wrapping_redirects_both_names));
}
