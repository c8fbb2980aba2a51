#include "obj/demangle.h"

#include "compile.h"

TEST(only_mangled_names_change)
{
    assert_string_equal(demangle(arena, "_ZN2db4openEi"), "db::open(int)");
    assert_string_equal(demangle(arena, "__emutls_v._ZN2db4lastE"), "db::last");
    assert_string_equal(demangle(arena, "i"), "i");
    assert_string_equal(demangle(arena, "_Zbroken"), "_Zbroken");
}

TEST(msvc_names_keep_their_places_in_a_batch)
{
    must_run(arena, "llvm-undname --version");
    Strings names = STRINGS("?open@db@@YAHH@Z", "plain", "?broken", "_Z1fv", "?n@@3HA");
    assert_string_equal(strings_join(arena, demangle_all(arena, names), "|"),
                        "db::open(int)|plain|?broken|f()|n");
}

TEST(a_name_reads_the_same_whether_or_not_it_was_known_ahead)
{
    must_run(arena, "llvm-undname --version");
    Map known = {0};
    demangle_ahead(arena, &known, STRINGS("?open@db@@YAHH@Z", "_Z1fv", "?open@db@@YAHH@Z"));
    assert_string_equal(map_get(&known, "?open@db@@YAHH@Z"), "db::open(int)");
    assert_ptr_equal(demangle_known(arena, &known, "?open@db@@YAHH@Z"),
                     map_get(&known, "?open@db@@YAHH@Z"));
    assert_string_equal(demangle_known(arena, &known, "?n@@3HA"), "n");
    assert_string_equal(demangle_known(arena, &known, "_Z1fv"), "f()");
}

TEST(variants_fold_and_lookalikes_do_not)
{
    assert_string_equal(demangle_fold_variant(arena, "_ZN3FooC2Ei"), "_ZN3FooC1Ei");
    assert_string_equal(demangle_fold_variant(arena, "_ZN3FooD0Ev"), "_ZN3FooD1Ev");
    assert_string_equal(demangle_fold_variant(arena, "_ZN4AC2EC2IiEET_"), "_ZN4AC2EC1IiEET_");
    assert_string_equal(demangle_fold_variant(arena, "_ZN1BCI21AEi"), "_ZN1BCI11AEi");
    assert_string_equal(demangle_fold_variant(arena, "_ZN3Foo3AD2Ev"), "_ZN3Foo3AD2Ev");
}

int main(void)
{
    return RUN_CASES(CASE(only_mangled_names_change), CASE(msvc_names_keep_their_places_in_a_batch),
                     CASE(a_name_reads_the_same_whether_or_not_it_was_known_ahead),
                     CASE(variants_fold_and_lookalikes_do_not));
}
