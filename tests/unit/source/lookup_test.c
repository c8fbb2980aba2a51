#include "../unit.h"

#include "source/index.h"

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
        assert_string_equal(index_plain_name(arena, pairs[i][0]), pairs[i][1]);
}

int main(void)
{
    return RUN_CASES(CASE(a_demangled_name_is_reduced_to_what_a_header_spells));
}
