#include "obj/cxx_readable.h"

#include "../unit.h"

// The text with a `|` at each of the parse's pointers, and then the plain name.
static const char *marked(Arena *arena, const char *text)
{
    CxxReadable parts = cxx_readable_parse(text);
    Strings marks = STRINGS(parts.subject, parts.name, parts.identifier, parts.identifier_end,
                            parts.parameters);
    Buffer out = {.arena = arena};
    const char *at = text;
    EACH (mark, marks) {
        assert_true(mark >= at);
        buffer_printf(&out, "%.*s|", (int)(mark - at), at);
        at = mark;
    }
    buffer_printf(&out, "%s = %s", at, cxx_readable_plain_name(arena, text));
    return buffer_text(&out);
}

TEST(names_are_cut_into_their_parts)
{
    Strings cases =
        STRINGS("|||open|| = open", "||db::|open||(int) = db::open",
                "virtual thunk to |long |ns::Box<int>::|get|<long>|(long) const = ns::Box::get",
                "|std::pair<int, int> ||twice|<int>|(int) = twice",
                "vtable for ||ns::|Box|<void (int)>| = ns::Box",
                "reference temporary #0 for |||bound|| = bound",
                "guard variable for ||A::f() const::|calls|| = A::f",
                "|||name|[abi:cxx11]|() = name", "||A::|operator()||(int) = A::operator()",
                "||A::|operator<||(A const&) const = A::operator<",
                "|bool ||operator<<| <int>|(A, int) = operator<<",
                "||A::|operator bool||() const = A::operator bool",
                "||A::|operators||() = A::operators", "||A::|~A||() = A::~A");
    EACH (expected, cases) {
        const char *text =
            text_slice(arena, expected, (size_t)(strstr(expected, " = ") - expected));
        assert_string_equal(marked(arena, text_replace(arena, text, "|", "")), expected);
    }
}

TEST(a_demangled_name_is_reduced_to_what_a_header_spells)
{
    static const char *const pairs[][2] = {
        {"int ns::Box<int, A<B> >::get<char>(char) const", "ns::Box::get"},
        {"std::vector<int>& f[abi:cxx11](void (*)())", "f"},
        {"decltype ({parm#1}+1) g<int>(int)", "g"},
        {"construction vtable for ns::Box<int>", "ns::Box"},
        {"Box<int>::operator<<(int)", "Box::operator<<"},
        {"Box<int>::operator()(int)", "Box::operator()"},
        {"operator_count()::n", "operator_count"},
        {"public: int __cdecl Box<int>::get(void)", "Box::get"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(cxx_readable_plain_name(arena, pairs[i][0]), pairs[i][1]);
}

TEST(the_stem_drops_only_the_symbols_own_parameters)
{
    assert_string_equal(cxx_readable_stem(arena, "A::f(void (*)(int)) const &"), "A::f");
    assert_string_equal(cxx_readable_stem(arena, "A::operator()(int)"), "A::operator()");
    assert_string_equal(cxx_readable_stem(arena, "f()::instance"), "f()::instance");
    assert_string_equal(cxx_readable_stem(arena, "typeinfo for B<void (int)>"),
                        "typeinfo for B<void (int)>");
    assert_string_equal(cxx_readable_stem(arena, "odd)"), "odd)");
}

TEST(only_a_scope_with_arguments_is_a_template)
{
    assert_true(cxx_readable_parse("Box<int>::get()").in_template);
    assert_false(cxx_readable_parse("get(Box<int>::Item)").in_template);
    assert_false(cxx_readable_parse("Box<int>::Item make<int>()").in_template);
}

TEST(any_text_gives_parts_in_order)
{
    Strings pieces = STRINGS("a", "::", "<", ">", "(", ")", " ", "[", "operator", " for ", "*");
    for (int i = 0; i < 20000; i++)
        marked(arena, random_text(fixture, pieces, 8));
}

int main(void)
{
    return RUN_CASES(CASE(names_are_cut_into_their_parts),
                     CASE(a_demangled_name_is_reduced_to_what_a_header_spells),
                     CASE(the_stem_drops_only_the_symbols_own_parameters),
                     CASE(only_a_scope_with_arguments_is_a_template),
                     CASE(any_text_gives_parts_in_order));
}
