// Names come from compiling names.cpp, and are picked by their readable forms.
#include "obj/cxx_name.h"

#include "base/file.h"
#include "base/glob.h"
#include "compile.h"
#include "obj/demangle.h"

#define ITANIUM STRINGS("g++", "clang++", APPLE, MINGW "g++")

static const char *source;

typedef struct {
    Strings mangled, readable;
} Names;

static Names names_from(Arena *arena, const char *compiler)
{
    Names names = {0};
    const Object *object = compile(arena, text_concat(arena, compiler, " -std=c++17 -w"), source);
    EACH_REF (symbol, object->symbols)
        vec_push(arena, &names.mangled, symbol->name);
    names.readable = demangle_all(arena, names.mangled);
    return names;
}

static const char *pick(Names names, const char *pattern)
{
    for (size_t i = 0; i < names.mangled.count; i++)
        if (glob_match_name(pattern, names.readable.items[i]) ||
            text_equal(pattern, names.mangled.items[i]))
            return names.mangled.items[i];
    fail_msg("no symbol reads as %s", pattern);
    return "";
}

static void assert_facts_of_name(Arena *arena, const char *name, CxxRole role, const char *facts)
{
    const char *found = text_format(arena, "%s%s%s%s%s", cxx_name_is_local(name) ? " local" : "",
                                    cxx_name_is_instance(name) ? " instance" : "",
                                    cxx_name_is_standard(name) ? " standard" : "",
                                    cxx_name_is_reserved(name) ? " reserved" : "",
                                    cxx_name_is_replaceable(name) ? " replaceable" : "");
    if (cxx_name_role(name) != role || !text_equal(found + !!*found, facts))
        fail_msg("%s has role %d, and is:%s", name, (int)cxx_name_role(name), found);
}

typedef struct {
    const char *readable;
    CxxRole role;
    const char *facts;
} Expected;

static const Expected everywhere[] = {
    {"ns::Shape::draw(*)", CXX_PLAIN, ""},
    {"ns::Shape::operator<(*", CXX_PLAIN, ""},
    {"ns::Shape::operator new(*", CXX_PLAIN, ""},
    {"ns::Box<int>::get(*", CXX_PLAIN, "instance"},
    {"*ns::twice<long>(long)", CXX_PLAIN, "instance"},
    {"ns::take(*", CXX_PLAIN, ""},
    {"std::flag", CXX_PLAIN, "standard reserved"},
    {"std::holder<int>::count", CXX_PLAIN, "instance standard reserved"},
    {"operator new(*", CXX_PLAIN, "replaceable"},
    {"operator delete[](*", CXX_PLAIN, "replaceable"},
};

static const Expected itanium[] = {
    {"vtable for ns::Shape", CXX_VTABLE, ""},
    {"vtable for ns::Box<int>", CXX_VTABLE, "instance"},
    {"VTT for ns::Shared", CXX_VTT, ""},
    {"typeinfo for ns::Shape", CXX_TYPE_INFO, ""},
    {"typeinfo name for ns::Shape", CXX_TYPE_NAME, ""},
    {"non-virtual thunk to ns::Shape::draw()", CXX_THUNK, ""},
    {"virtual thunk to ns::Shared::draw()", CXX_THUNK, ""},
    {"covariant return thunk to ns::Shape::clone()", CXX_COVARIANT_THUNK, ""},
    {"TLS wrapper function for ns::last", CXX_TLS_FUNCTION, ""},
    {"guard variable for table", CXX_GUARD, ""},
    {"guard variable for ns::counter()::calls", CXX_GUARD, "local"},
    {"ns::counter()::calls", CXX_PLAIN, "local"},
    {"ns::Shape::operator std::holder<int>() const", CXX_PLAIN, ""},
    {"ns::Shape::operator int*<int>() const", CXX_PLAIN, "instance"},
    {"std::holder<int>::get() const", CXX_PLAIN, "instance standard reserved"},
    {"__detail::secret", CXX_PLAIN, "reserved"},
    {"table", CXX_PLAIN, ""},
};

static const Expected msvc[] = {
    {"const ns::Shape::`vftable'*", CXX_VTABLE, ""},
    {"const ns::Box<int>::`vftable'", CXX_VTABLE, "instance"},
    {"const ns::Shared::`vbtable'", CXX_OTHER_TABLE, ""},
    {"??_R0?AUShape@ns@@@8", CXX_TYPE_INFO, ""}, // its readable form leaves out the type
    {"ns::Shape::`RTTI Base Class Array'", CXX_OTHER_TABLE, ""},
    {"*ns::counter*::calls", CXX_PLAIN, "local"},
};

static void assert_classified(Arena *arena, Names names, const Expected *all, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_facts_of_name(arena, pick(names, all[i].readable), all[i].role, all[i].facts);
}

TEST(itanium_names_are_classified)
{
    Strings compilers = ITANIUM;
    EACH (compiler, compilers) {
        Names names = names_from(arena, compiler);
        assert_classified(arena, names, everywhere, COUNT_OF(everywhere));
        assert_classified(arena, names, itanium, COUNT_OF(itanium));
        assert_true(strings_contain(names.mangled, "_ZGR5bound_"));
    }
    assert_int_equal(cxx_name_role("_ZGR5bound_"), CXX_TEMPORARY);
}

TEST(msvc_names_are_classified)
{
    must_run(arena, "llvm-undname --version");
    Names names = names_from(arena, MSVC);
    assert_classified(arena, names, everywhere, COUNT_OF(everywhere));
    assert_classified(arena, names, msvc, COUNT_OF(msvc));
}

TEST(mingw_thread_locals_are_seen_through)
{
    const char *name = pick(names_from(arena, MINGW "g++"), "ns::last");
    assert_true(cxx_name_is_emulated_tls(name));
    assert_int_equal(cxx_name_mangling(name), MANGLING_ITANIUM);
    assert_facts_of_name(arena, name, CXX_PLAIN, "");
    assert_string_equal(cxx_name_owner(arena, cxx_name_guard(arena, name)), name);
}

TEST(related_names_are_those_that_the_compiler_made)
{
    Strings compilers = ITANIUM;
    EACH (compiler, compilers) {
        Names names = names_from(arena, compiler);
        Strings variables = STRINGS("table", "ns::counter()::calls");
        EACH (variable, variables) {
            const char *guard = pick(names, text_concat(arena, "guard variable for ", variable));
            assert_string_equal(cxx_name_guard(arena, pick(names, variable)), guard);
            assert_string_equal(cxx_name_owner(arena, guard), pick(names, variable));
        }
        Strings functions =
            STRINGS("ns::Shape::draw()", "ns::Shared::draw()", "ns::Shape::clone()");
        EACH (function, functions)
            assert_string_equal(
                cxx_name_owner(arena, pick(names, text_concat(arena, "* to ", function))),
                pick(names, function));

        const char *type = pick(names, "typeinfo for ns::Shape");
        assert_ptr_equal(cxx_name_owner(arena, type), type);
        assert_string_equal(cxx_name_type_info(arena, pick(names, "vtable for ns::Shape")), type);
        assert_string_equal(cxx_name_table(arena, CXX_TYPE_INFO, STRINGS("ns", "Shape")), type);
        assert_string_equal(
            cxx_name_without_pointers(arena, pick(names, "typeinfo for ns::Shape const*")), type);

        const char *vtable = pick(names, "vtable for ns::Box<int>");
        assert_string_equal(cxx_name_table_by_member(
                                arena, CXX_VTABLE, pick(names, "ns::Box<int>::get*"), "get", true),
                            vtable);
        assert_string_equal(cxx_name_table_by_member(arena, CXX_VTABLE,
                                                     pick(names, "ns::Box<int>::~*"), "~Box", true),
                            vtable);
    }
    assert_string_equal(cxx_name_owner(arena, "_ZGV4nameB5cxx11"), "_Z4nameB5cxx11");
}

TEST(what_the_compiler_adds_to_a_class_is_special)
{
    Strings special = STRINGS("_ZTV1A", "_ZThn8_N1A1fEv", "??_7A@@6B@", "??_GA@@UEAAPEAXI@Z");
    EACH (name, special)
        assert_true(cxx_name_is_special(name));
    assert_false(cxx_name_is_special("_ZN1A1fEv") || cxx_name_is_special("??1A@@UEAA@XZ"));
}

TEST(closures_and_functions_are_callable_types)
{
    assert_true(cxx_name_is_callable_type(arena, "_ZTIPFvvE"));
    assert_true(cxx_name_is_callable_type(arena, "_ZTIM1AFvvE"));
    assert_true(cxx_name_is_callable_type(arena, "_ZTIZ1fvEUlvE_"));
    assert_false(cxx_name_is_callable_type(arena, "_ZTIZ1fvE5Error"));
}

// Under the sanitizers, this shows that nothing reads past the end.
TEST(a_name_that_is_cut_short_keeps_its_role_or_is_plain)
{
    Names names = names_from(arena, "g++");
    EACH (whole, names.mangled) {
        for (size_t length = 0; length < strlen(whole); length++) {
            const char *name = text_slice(arena, whole, length);
            CxxRole role = cxx_name_role(name);
            assert_true(role == CXX_PLAIN || role == cxx_name_role(whole));
            assert_true(!cxx_name_is_instance(name) || cxx_name_is_instance(whole));
            assert_true(!cxx_name_is_reserved(name) || cxx_name_is_reserved(whole));
            assert_non_null(cxx_name_owner(arena, name));
        }
    }
}

int main(void)
{
    Arena arena = {0};
    source = file_read(&arena, "tests/unit/obj/names.cpp", NULL, NULL);
    int failed =
        !source || RUN_CASES(CASE(itanium_names_are_classified), CASE(msvc_names_are_classified),
                             CASE(mingw_thread_locals_are_seen_through),
                             CASE(related_names_are_those_that_the_compiler_made),
                             CASE(what_the_compiler_adds_to_a_class_is_special),
                             CASE(closures_and_functions_are_callable_types),
                             CASE(a_name_that_is_cut_short_keeps_its_role_or_is_plain));
    arena_free(&arena);
    return failed;
}
