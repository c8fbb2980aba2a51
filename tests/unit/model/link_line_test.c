#include "../unit.h"

#include "model/link_line.h"

static LinkLine parse_line(Arena *arena, const char *command)
{
    return link_line_parse(arena, text_split(arena, command, " "), "/nonexistent");
}

static LinkPolicy parse(Arena *arena, const char *command)
{
    return parse_line(arena, command).policy;
}

// Each input, with a letter for each mode that it is under.
static const char *inputs_of(Arena *arena, const char *command)
{
    LinkLine line = parse_line(arena, command);
    Strings inputs = {0};
    EACH_REF (input, line.arguments) {
        LinkMode mode = input->mode;
        if (link_argument_is_input(input))
            vec_push(arena, &inputs,
                     text_format(arena, "%s%s[%s%s%s%.0u]",
                                 input->kind == ARGUMENT_LIBRARY ? "-l" : "", input->value,
                                 mode.whole_archive ? "w" : "", mode.archives_only ? "s" : "",
                                 mode.need == NEED_IF_USED ? "n" : "", mode.group));
    }
    return strings_join(arena, inputs, " ");
}

TEST(inputs_keep_their_order_and_modes)
{
    assert_string_equal(
        inputs_of(arena, "cc a.o -Wl,--as-needed,--push-state,--whole-archive,-Bstatic -l b "
                         "-Wl,--pop-state,-( c.a -Xlinker d.so.1 -Wl,-) -Wl,--start-group c.a"),
        "a.o[] -lb[wsn] c.a[n1] d.so.1[n1] c.a[n2]");
    assert_string_equal(inputs_of(arena, "cc -Wl,-force_load,a.a b.a -Wl,-Ts.x,--script=t.x"),
                        "a.a[w] b.a[] s.x[] t.x[]");
    assert_string_equal(
        inputs_of(arena, "link /WholeArchive:a.lib /implib:x.lib /x/b.lib /y:c.lib"),
        "a.lib[w] /x/b.lib[]");
}

TEST(values_and_longer_flags_are_not_inputs)
{
    assert_string_equal(inputs_of(arena,
                                  "ld -o x.so -soname y.so -plugin p.so -lto_library l.dylib "
                                  "--lto-O2 -Ttext=0 --out-implib z.a -m elf_x86_64 -lm"),
                        "-lm[]");
}

TEST(only_a_file_name_joins_the_output_flag)
{
    LinkLine line = parse_line(arena, "ld -opt:ref -oso_prefix -order:@a.txt -olib/x.so");
    vec_filter(&line.arguments, argument, argument.kind == ARGUMENT_OUTPUT);
    assert_int_equal(line.arguments.count, 1);
    assert_string_equal(line.arguments.items[0].value, "lib/x.so");
}

TEST(arguments_can_be_given_again_one_by_one)
{
    LinkLine line = parse_line(arena, "cc -Wl,-rpath,a,-z -Wl,now -Xlinker -L=b -L c @absent");
    Strings arguments = {0};
    EACH (argument, line.arguments)
        vec_push(arena, &arguments, strings_join(arena, argument.words, " "));
    assert_string_equal(strings_join(arena, arguments, "|"),
                        "-Wl,-rpath -Wl,a|-Wl,-z -Wl,now|-Xlinker -L=b|-L c|@absent");
    assert_string_equal(strings_join(arena, line.search_folders, " "), "=b c");
    assert_string_equal(strings_join(arena, line.unread, " "), "@absent");
}

TEST(every_spelling_of_a_required_symbol_is_read)
{
    LinkPolicy flags =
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
    LinkPolicy flags = parse(arena, "cc -Wl,-flat_namespace,-undefined,suppress");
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
    LinkPolicy flags =
        parse(arena, "cc -Wl,--version-script=a -Xlinker -version-script -Xlinker b");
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
    LinkPolicy flags = parse(arena, "cc -Wl,--wrap,open");
    assert_string_equal(link_policy_redirect(arena, &flags, "open"), "__wrap_open");
    assert_string_equal(link_policy_redirect(arena, &flags, "__real_open"), "open");
    assert_string_equal(link_policy_redirect(arena, &flags, "__real_close"), "__real_close");
}

TEST(only_a_driver_takes_a_language_after_x)
{
    LinkArguments arguments = parse_line(arena, "cc -x c++ a.o -xnone").arguments;
    assert_int_equal(arguments.count, 3);
    assert_int_equal(arguments.items[0].kind, ARGUMENT_LANGUAGE);
    assert_string_equal(arguments.items[0].value, "c++");
    assert_string_equal(arguments.items[2].value, "none");
    assert_string_equal(inputs_of(arena, "ld -x a.o -x -lm -x"), "a.o[] -lm[]");
}

TEST(the_value_of_a_compilers_flag_is_no_input)
{
    assert_string_equal(inputs_of(arena, "cc -imacros m.o a.o -specs=s b.o -Xcompiler c.a -D X.so"),
                        "a.o[] b.o[] c.a[]");
}

TEST(only_a_driver_makes_a_static_program)
{
    assert_true(parse(arena, "cc --static a.o").is_static);
    assert_true(parse(arena, "cc a.o -static-pie").is_static);
    assert_false(parse(arena, "cc a.o -static-libgcc -Wl,-static -lm -Wl,-dy").is_static);
}

int main(void)
{
    return RUN_CASES(
        CASE(inputs_keep_their_order_and_modes), CASE(values_and_longer_flags_are_not_inputs),
        CASE(only_a_file_name_joins_the_output_flag), CASE(arguments_can_be_given_again_one_by_one),
        CASE(every_spelling_of_a_required_symbol_is_read),
        CASE(the_last_word_on_undefined_symbols_wins),
        CASE(a_treatment_of_undefined_symbols_is_no_symbol),
        CASE(only_a_flag_forbids_undefined_symbols), CASE(the_flags_that_choose_exports_are_read),
        CASE(binding_functions_alone_is_not_symbolic), CASE(wrapping_redirects_both_names),
        CASE(only_a_driver_takes_a_language_after_x),
        CASE(the_value_of_a_compilers_flag_is_no_input),
        CASE(only_a_driver_makes_a_static_program));
}
