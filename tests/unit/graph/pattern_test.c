#include "../unit.h"

#include "graph/pattern.h"

TEST(a_pattern_matches_any_form_of_the_name)
{
    Strings matching = STRINGS("_ZN2ns1fEi", "_ZN2ns*", "ns::f(int)", "ns::f", "*::f");
    EACH (pattern, matching)
        assert_true(*pattern_select(arena, STRINGS("other", pattern), STRINGS("_ZN2ns1fEi")));
    assert_false(
        *pattern_select(arena, STRINGS("f", "ns::f(long)", "ns::"), STRINGS("_ZN2ns1fEi")));
}

TEST(a_namespace_holds_its_templates_and_what_the_compiler_adds)
{
    Strings inside = STRINGS("_ZTVN1k1CE", "_ZTIN1k1CE", "_ZTSN1k1CE", "_ZThn8_N1k1C1bEv",
                             "_ZTHN1k2tlE", "_ZGVZN1k1fEvE1x", "_ZN1k5twiceImEET_S1_",
                             "_ZN1kltIiEEbT_NS_1CE", "_ZN1k4makeIiEESt4pairIT_S2_Ev");
    EACH (name, inside)
        if (!*pattern_select(arena, STRINGS("k::*"), STRINGS(name)))
            fail_msg("%s", name);
    Strings outside = STRINGS("_ZTVN1j1CE", "_ZN1j4makeIN1k1CEEEvv", "_ZTISt4pairIiN1k1CEE");
    EACH (name, outside)
        assert_false(*pattern_select(arena, STRINGS("k::*"), STRINGS(name)));
    assert_true(*pattern_select(arena, STRINGS("k::tl"), STRINGS("_ZTHN1k2tlE")));
}

// Short patterns over two letters, so that their pieces overlap in every way.
TEST(a_set_finds_just_what_its_patterns_match)
{
    Strings patterns = {0}, names = {0};
    for (unsigned code = 1; code < 1024; code++) {
        char pattern[8] = "", name[12] = "";
        for (unsigned rest = code, i = 0; rest; rest /= 4)
            pattern[i++] = "ab*?"[rest % 4];
        for (unsigned rest = code % 128, i = 0; rest; rest /= 2)
            name[i++] = "ba"[rest % 2];
        vec_push(arena, &patterns, text_copy(arena, pattern));
        if (code <= 128)
            vec_push(arena, &names, text_copy(arena, name));
    }
    PatternSet *set = pattern_set_make(arena, patterns);
    EACH (name, names) {
        size_t expected = 0;
        EACH (pattern, patterns)
            expected += pattern_matches(pattern, name, name);
        assert_int_equal(pattern_set_find(set, name, name).count, expected);
    }
}

int main(void)
{
    return RUN_CASES(CASE(a_set_finds_just_what_its_patterns_match),
                     CASE(a_pattern_matches_any_form_of_the_name),
                     CASE(a_namespace_holds_its_templates_and_what_the_compiler_adds));
}
