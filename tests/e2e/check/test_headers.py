"""The checks that read declarations: inline-leak, wrong-api-macro, and where findings point."""

import re
import textwrap

import pytest

from harness import Project, needs

pytestmark = needs("clang")  # stands for libclang

LIBRARY = """
    project { name = "demo", std = { cxx = "c++17" } }
    library "lib" { sources = "lib/*.c*", headers = "lib/*.h", public = { include_dirs = "lib" } }
"""
TWO_LIBRARIES = """
    project { name = "demo" }
    library "base" { sources = "base/*.c*", public = { include_dirs = "base" } }
    library "top" { sources = "top/*.c*", headers = "top/top.h", deps = "base" }
"""


def report(project, *arguments, **options):
    return project.json("check", *arguments, status=None, **options)


def names(document, code):
    return sorted(each["name"] for each in document["findings"] if each["code"] == code)


def place(finding):
    return f"{finding['location']['file']}:{finding['location']['line']}"


# Each is a header, its source, what a user writes, and the symbols that the user then lacks.
# The linker confirms every one: see test_the_linker_agrees.
F = "int f() { return 1; }"
GUARD = "Guard::Guard() {} Guard::~Guard() {}"
MAKE = "S::~S() {} S make() { return {}; }"
CONSTANTS = "struct S { static const int j = 1, k = 2; };"
INLINE_CODE = {
    "function": ("int f(); inline int g() { return f(); }", F, "g()", ["f()"]),
    "variable": ("extern int v; inline int g() { return v; }", "int v;", "g()", ["NS::v"]),
    "address": ("int f(); inline auto g() { return &f; }", F, "g()", ["f()"]),
    "lambda": ("int f(); inline int g() { return [] { return f(); }(); }", F, "g()", ["f()"]),
    "macro": ("int f();\n#define CALL f()\ninline int g() { return CALL; }", F, "g()", ["f()"]),
    "static_initializer": ("int f(); inline int v = f();", F, "v", ["f()"]),
    "template": ("int f(); template <class T> int g(T) { return f(); }", F, "g(1)", ["f()"]),
    "dependent_call": (
        "int f(int); int f(int, int); template <class T> int g(T t) { return f(t); }",
        "int f(int) { return 1; } int f(int, int) { return 2; }",
        "g(1)",
        ["f(int)"],
    ),
    "class_template": (
        "int f(); template <class T> struct Box { int get(); };"
        "template <class T> int Box<T>::get() { return f(); }",
        F,
        "Box<int>().get()",
        ["f()"],
    ),
    "dependent_construction": (
        "struct S { S(int); S(int, int); }; template <class T> void g(T t) { S s(t); }",
        "S::S(int) {} S::S(int, int) {}",
        "g(1)",
        ["S::S(int)"],
    ),
    "default_argument": (
        "int f(); LIB_API int g(int = f());", F + "int g(int) { return 0; }", "g()", ["f()"]
    ),
    "default_member_initializer": ("int f(); struct S { int n = f(); };", F, "S().n", ["f()"]),
    "through_private_inline": (
        "class S { int f(); int h() { return f(); } public: int g() { return h(); } };",
        "int S::f() { return 1; }",
        "S().g()",
        ["S::f()"],
    ),
    "local_object": (
        "struct Guard { Guard(); ~Guard(); }; inline void g() { Guard guard; }",
        GUARD,
        "g()",
        ["Guard::Guard()", "Guard::~Guard()"],
    ),
    "temporary": (
        "struct Guard { ~Guard(); }; LIB_API Guard make(); inline void g() { make(); }",
        "Guard::~Guard() {} Guard make() { return {}; }",
        "g()",
        ["Guard::~Guard()"],
    ),
    "implicit_members": (
        "struct Guard { Guard(); ~Guard(); }; struct S { Guard guards[2]; };",
        GUARD,
        "S()",
        ["Guard::Guard()", "Guard::~Guard()"],
    ),
    "base_class": (
        "struct Guard { Guard(); Guard(int); }; struct S : Guard { S() : Guard(1) {} };",
        "Guard::Guard() {} Guard::Guard(int) {}",
        "S()",
        ["Guard::Guard(int)"],
    ),
    "implicit_copy": (
        "struct Name { Name() {} Name(const Name &); }; struct S { Name name; };"
        "inline S g(const S &s) { return s; }",
        "Name::Name(const Name &) {}",
        "g(S())",
        ["Name::Name(NS::Name const&)"],
    ),
    "delete": (
        "struct Guard { ~Guard(); }; inline void g(Guard *p) { delete p; }",
        "Guard::~Guard() {}",
        "g(nullptr)",
        ["Guard::~Guard()"],
    ),
    "smart_pointer": (
        "struct Guard { Guard(); ~Guard(); }; inline void g() { std::make_unique<Guard>(); }",
        GUARD,
        "g()",
        ["Guard::Guard()", "Guard::~Guard()"],
    ),
    "vtable": (
        "struct S { S() {} LIB_API virtual int f(); };",
        "int S::f() { return 1; }",
        "S()",
        ["vtable for NS::S"],
    ),
    "thrown": (
        "struct S { LIB_API S(); LIB_API virtual ~S(); }; inline void g() { throw S(); }",
        "S::S() {} S::~S() {}",
        "g()",
        ["typeinfo for NS::S"],
    ),
    "qualified_virtual_call": (
        "struct S { LIB_API S(); virtual int f(); int g() { return S::f(); } };",
        "S::S() {} int S::f() { return 1; }",
        "S().g()",
        ["S::f()"],
    ),
    "constant_by_reference": (
        "struct S { static const int k = 1; static const int &g() { return k; } };",
        "const int S::k;",
        "volatile int n = S::g()",
        ["S::k"],
    ),
    "extern_template": (
        "template <class T> T f(T t) { return t; } extern template int f(int);"
        "inline int g() { return f(1); }",
        "template int f(int);",
        "g()",
        ["int NS::f<int>(int)"],
    ),
    "member_of_base_through_this": (
        "struct B { int f(); }; template <class T> struct S : B { int g() { return this->f(); } "
        "};",
        "int B::f() { return 1; }",
        "S<int>().g()",
        ["B::f()"],
    ),
    "member_of_field_through_this": (
        "struct I { int f(); }; template <class T> struct S { I *i; int g() { return "
        "this->i->f(); } };",
        "int I::f() { return 1; }",
        "S<int>().g()",
        ["I::f()"],
    ),
    "dependent_operator": (
        "struct S {}; void operator<<(S &, int); template <class T> void g(T t) { S s; s << t; }",
        "void operator<<(S &, int) {}",
        "g(1)",
        ["operator<<(NS::S&, int)"],
    ),
    "dependent_member_operator": (
        "struct S { void operator<<(int); void operator>>(int); }; template <class T> void g(T t)"
        " { S s; s << t; }",
        "void S::operator<<(int) {} void S::operator>>(int) {}",
        "g(1)",
        ["S::operator<<(int)"],
    ),
    "dependent_member_initializer": (
        "struct B { B(int); B(const char *); }; template <class T> struct S { B b; S(T) : b(1L) "
        "{} };",
        "B::B(int) {} B::B(const char *) {}",
        "S<int>(1)",
        ["B::B(int)"],
    ),
    "dependent_base_initializer": (
        "struct B { B(int); }; template <class T> struct S : B { S(T t) : B(t) {} };",
        "B::B(int) {}",
        "S<int>(1)",
        ["B::B(int)"],
    ),
    "range": (
        "struct R { int *begin(); int *end(); const int *end() const; }; inline void g(R r) { for"
        " (int n : r) (void)n; }",
        "int *R::begin() { return 0; } int *R::end() { return 0; } const int *R::end() const { "
        "return 0; }",
        "g({})",
        ["R::begin()", "R::end()"],
    ),
    "iterator": (
        "struct I { int operator*() { return 1; } void operator++(); void operator++(int); bool "
        "operator!=(I); }; struct R { I begin() { return {}; } I end() { return {}; } }; inline "
        "void g(R r) { for (int n : r) (void)n; }",
        "void I::operator++() {} void I::operator++(int) {} bool I::operator!=(I) { return 0; }",
        "g({})",
        ["I::operator!=(NS::I)", "I::operator++()"],
    ),
    "structured_binding": (
        "struct P { int a, b; }; P f(); inline int g() { auto [a, b] = f(); return a + b; }",
        "P f() { return {}; }",
        "g()",
        ["f()"],
    ),
    "template_argument": (
        "int f(); template <int (*F)()> int h() { return F(); } inline int g() { return h<f>(); }",
        "int f() { return 1; }",
        "g()",
        ["f()"],
    ),
    "empty_braces": (
        "struct S { S(); }; inline void g() { S all[2] = {}; }",
        "S::S() {}",
        "g()",
        ["S::S()"],
    ),
    "through_private_template": (
        "int f(); class S { template <class T> int h(T) { return f(); } public: template <class "
        "T> int g(T t) { return h(t); } };",
        "int f() { return 1; }",
        "S().g(1)",
        ["f()"],
    ),
    "clean_unreachable_private_template": (
        "int f(); class S { template <class T> int h() { return f(); } };",
        "int f() { return 1; }",
        "S()",
        [],
    ),
    "clean_dead_operand": (
        "int f(); inline int g() { return (sizeof(int) == 1 ? f() : 0) + (false && f()); }",
        "int f() { return 1; }",
        "g()",
        [],
    ),
    "clean_discarded_name": (
        "extern int v; inline void g() { (void)v; }",
        "int v;",
        "g()",
        [],
    ),
    "inherited_constructor": (
        "struct B { B(int); B(char); }; struct S : B { using B::B; }; inline void g() { S s(1); }",
        "B::B(int) {} B::B(char) {}",
        "g()",
        ["B::B(int)"],
    ),
    "made_shared": (
        "struct S { ~S(); }; inline void g() { std::make_shared<S>(); }",
        "S::~S() {}",
        "g()",
        ["S::~S()"],
    ),
    "deleter": (
        "struct D { void operator()(int *); }; struct S { std::unique_ptr<int, D> p; };",
        "void D::operator()(int *) {}",
        "S()",
        ["D::operator()(int*)"],
    ),
    "field_of_template": (
        "struct M { M(); }; template <class T> struct W { T t; }; struct S { W<M> w; };",
        "M::M() {}",
        "S s",
        ["M::M()"],
    ),
    "inline_virtual": (
        "class S { int f(); public: virtual int g() { return f(); } };",
        "int S::f() { return 1; }",
        "S().g()",
        ["S::f()"],
    ),
    "clean_virtual_call": (
        "struct S { LIB_API S(); virtual int f(); int g() { return f(); } };",
        "S::S() {} int S::f() { return 1; }",
        "S().g()",
        [],
    ),
    "clean_unevaluated": (
        "int f(); inline int g() { decltype(f()) n = sizeof(f()) + noexcept(f());"
        "std::unique_ptr<decltype(f())> p(new decltype(f())); return (decltype(f()))n; }",
        F,
        "g()",
        [],
    ),
    "clean_constant": (
        "struct S { static const int k = 1; template <class T> static T g(T t) { return t + k; }"
        "static int h() { return k; } };",
        "const int S::k;",
        "S::g(S::h())",
        [],
    ),
    "clean_dead_branch": (
        "int f(); inline int g() { if constexpr (sizeof(int) == 1) return f(); return 0; }",
        F,
        "g()",
        [],
    ),
    "clean_unreachable_private": (
        "class S { int f(); int h() { return f(); } };", "int S::f() { return 1; }", "S()", []
    ),
    "clean_default_of_hidden_function": (
        "int f(); int g(int = f());", F + "int g(int) { return 0; }", "0", []
    ),
    "clean_internal_class": ("struct S { virtual int f(); };", "int S::f() { return 1; }", "0", []),
    "clean_virtual_delete": (
        "struct S { virtual ~S(); }; inline void g(S *p) { delete p; }",
        "S::~S() {}",
        "g(nullptr)",
        [],
    ),
    "clean_library_made_object": (
        "class S { S(); int f(); public: virtual ~S() {} virtual int g() { return f(); }"
        "virtual void key(); LIB_API static S *make(); };",
        "S::S() {} int S::f() { return 1; } void S::key() {} S *S::make() { return new S; }",
        "S *s = S::make(); s->g(); delete s",
        [],
    ),
    "clean_operator_in_scope": (
        "struct S {}; int operator+(S, S); template <class T> T g(T t) { return t + t; }",
        "int operator+(S, S) { return 0; }",
        "g(1)",
        [],
    ),
    "clean_operator_of_another_operand": (
        "struct Log {}; struct S {}; void operator<<(Log &, const S &);"
        "LIB_API void operator<<(Log &, int); void operator<<(std::ostream &, S);"
        "template <class T> void g(T t) { Log log; log << t; }"
        "template <class T> void h(std::ostream &out, T t) { out << t; }",
        "void operator<<(Log &, const S &) {} void operator<<(Log &, int) {}"
        "void operator<<(std::ostream &, S) {}",
        "g(1)",
        [],
    ),
    "clean_copied_template": (
        "template <class T> T f(T t) { return t; } template <class T> int g(T) { return f(1); }",
        "int use() { return f(1); }",
        "g(1)",
        [],
    ),
    "inherited_allocator": (
        "struct B { void *operator new(std::size_t); }; struct S : B {};"
        "inline S *g() { return new S; }",
        "void *B::operator new(std::size_t size) { return ::operator new(size); }",
        "g()",
        ["B::operator new(unsigned long)"],
    ),
    "clean_returned_local": (
        "struct S { S() {} S(const S &); }; inline S g() { S s; return s; }",
        "S::S(const S &) {}",
        "g()",
        [],
    ),
    "clean_shared_pointer": (
        "struct S { ~S(); }; inline void g(std::shared_ptr<S> p) { auto q = p; }",
        "S::~S() {}",
        "g(nullptr)",
        [],
    ),
    "clean_discarded_address": ("int f(); inline void g() { (void)&f; }", F, "g()", []),
    "clean_loop_that_never_runs": ("int f(); inline void g() { while (false) f(); }", F, "g()", []),
    "clean_after_return": (
        "int f(); inline int g() { if (sizeof(int) > 1) { return 0; } return f(); }", F, "g()", []
    ),
    "clean_dead_branch_after_declaration": (
        "int f(); inline void g() { if constexpr (constexpr int n = 1; n == 2) f(); }", F, "g()", []
    ),
    "case_after_return": (
        "int f(); inline int g(int n) { switch (n) { case 0:; return n; default: return f(); } }",
        F,
        "g(1)",
        ["f()"],
    ),
    "constant_condition_with_a_call": (
        "int f(); inline void g() { if (f() && false) return; }", F, "g()", ["f()"]
    ),
    "clean_copied_member_template": (
        "template <class T> struct V { template <class U> V(U) {} };"
        "template <class T> void g(T) { V<int> v(1); }",
        "void use() { g(1); }",
        "g(1)",
        [],
    ),
    "clean_copied_template_that_nothing_instantiates": (
        "template <class T> T copied(T t) { return t; } struct S { int n = copied(1); };"
        "inline auto g() { return [](auto) { return copied('c'); }; }",
        "int use() { return S().n + g()(1); }",
        "S s; g()(1)",
        [],
    ),
    "clean_copied_member_of_nested_class": (
        "template <class T> struct V { struct I { void a(); }; };"
        "template <class T> void V<T>::I::a() {} template <class T> void g(T) { V<int>::I().a(); }",
        "void use() { g(1); }",
        "g(1)",
        [],
    ),
    "extern_class_template": (
        "template <class T> struct B { int a() { return 1; } template <class U> void b(U) {} };"
        "extern template struct B<int>; template <class T> void g(T, B<int> x) { x.b(x.a()); }",
        "template struct B<int>; void use() { g(1, {}); }",
        "g(1, {})",
        ["B<int>::a()"],
    ),
    "clean_always_inline_in_extern_class": (
        "template <class T> struct B { [[gnu::always_inline]] static void a() {} };"
        "extern template struct B<int>; inline void g() { B<int>::a(); }",
        "template struct B<int>;",
        "g()",
        [],
    ),
    "clean_constant_initializer": (
        "int f(); class S { static constexpr int c(int n) { return n ? n : f(); }"
        "public: static int g() { constexpr int k = c(1); return k; } };",
        F,
        "S::g()",
        [],
    ),
    "vtable_of_specialization": (
        "template <class T> struct S; template <> struct S<int> { virtual int f() const; };"
        "template <> struct S<char> { LIB_API virtual ~S(); };"
        "inline void g() { S<int> a; S<char> b; }",
        "int S<int>::f() const { return 1; } S<char>::~S() {}",
        "g()",
        ["vtable for NS::S<char>", "vtable for NS::S<int>"],
    ),
    "specialized_member": (
        "int f(); struct S { template <class T> int g(); };"
        "template <> inline int S::g<int>() { return f(); }",
        F,
        "S().g<int>()",
        ["f()"],
    ),
    "factory_of_private_constructor": (
        "class S { S(int); public: template <class... A> static S make(A... a) {"
        "return S(a...); } };",
        "S::S(int) {}",
        "S::make(1)",
        ["S::S(int)"],
    ),
    "private_class_handed_out": (
        "int f(); class S { struct I { int g() { return f(); } }; public: I i() { return {}; } };",
        F,
        "S().i().g()",
        ["f()"],
    ),
    "delete_of_final_class": (
        "struct S final { virtual ~S(); }; inline void g(S *p) { delete p; }",
        "S::~S() {}",
        "g(nullptr)",
        ["S::~S()"],
    ),
    "clean_deleted_implicit_constructor": (
        "struct B { LIB_API B(int); LIB_API virtual ~B(); virtual int f(); }; struct S : B {};",
        "B::B(int) {} B::~B() {} int B::f() { return 1; }",
        "0",
        [],
    ),
    "clean_overload_that_no_instance_suits": (
        "struct Y {}; void f(Y); void f(int); LIB_API void f(void *);"
        "template <class T> struct W { int *p; void g() { f(this->p); } };"
        "template <class T> void f(W<T>) {}"
        "template <class T> void g(W<T> w, T *p) { f(w), f(p); }",
        "void f(Y) {} void f(int) {} void f(void *) {}",
        "W<int> w; w.g(); g(w, w.p)",
        [],
    ),
    "clean_other_allocators": (
        "struct S { void *operator new(std::size_t); void operator delete(void *); };"
        "inline void g() { delete[] new S[2]; ::delete ::new S; }",
        "void *S::operator new(std::size_t n) { return ::operator new(n); }"
        "void S::operator delete(void *) {}",
        "g()",
        [],
    ),
    "clean_cast_to_whole_object": (
        "struct S { virtual ~S(); }; inline void *g(S *p) { return dynamic_cast<void *>(p); }",
        "S::~S() {}",
        "g(nullptr)",
        [],
    ),
    "result": ("struct S { ~S(); }; LIB_API S make();", MAKE, "make()", ["S::~S()"]),
    "result_of_inline_function": (
        "struct S { ~S(); }; inline S make() { return {}; }", "S::~S() {}", "make()", ["S::~S()"]
    ),
    "clean_result": ("struct S { LIB_API ~S(); }; LIB_API S make();", MAKE, "make()", []),
    "clean_result_of_hidden_function": ("struct S { ~S(); }; S make();", MAKE, "0", []),
    "clean_result_for_friends": (
        "class S { ~S(); friend S make(); }; LIB_API S make();", MAKE, "0", []
    ),
    "clean_result_of_private_function": (
        "struct S { ~S(); }; class LIB_API T { S make(); };",
        "S::~S() {} S T::make() { return {}; }",
        "T()",
        [],
    ),
    "clean_result_by_reference": (
        "struct S { ~S(); }; LIB_API S &get();",
        "S::~S() {} S &get() { static S s; return s; }",
        "get()",
        [],
    ),
    "result_with_deleter": (
        "struct D { void operator()(int *); }; using H = std::unique_ptr<int, D>; LIB_API H get();",
        "void D::operator()(int *) {} H get() { return {}; }",
        "get()",
        ["D::operator()(int*)"],
    ),
    "clean_result_with_deleter": (
        "struct D { LIB_API void operator()(int *); }; LIB_API std::unique_ptr<int, D> get();",
        "void D::operator()(int *) {} std::unique_ptr<int, D> get() { return {}; }",
        "get()",
        [],
    ),
    "owned_result": (
        "struct S { ~S(); }; LIB_API std::unique_ptr<S> get();",
        "S::~S() {} std::unique_ptr<S> get() { return {}; }",
        "get()",
        ["S::~S()"],
    ),
    "clean_owned_results": (
        "struct S { ~S(); }; struct V { virtual ~V(); };"
        "LIB_API std::shared_ptr<S> a(); LIB_API std::unique_ptr<V> b();",
        "S::~S() {} V::~V() {} std::shared_ptr<S> a() { return {}; }"
        "std::unique_ptr<V> b() { return {}; }",
        "a(); b()",
        [],
    ),
    "clean_result_with_specialized_deleter": (
        "struct S { ~S(); }; }"
        "template <> struct std::default_delete<n_clean_result_with_specialized_deleter::S> {"
        "template <class P> void operator()(P *) {} };"
        "namespace n_clean_result_with_specialized_deleter { LIB_API std::unique_ptr<S> get();",
        "S::~S() {} std::unique_ptr<S> get() { return {}; }",
        "get()",
        [],
    ),
    "clean_result_of_extern_class": (
        "struct S { ~S(); }; template <class T> struct B { ~B(); S s; };"
        "extern template struct LIB_API B<int>; LIB_API B<int> get();",
        "S::~S() {} template <class T> B<T>::~B() {} template struct B<int>;"
        "B<int> get() { return {}; }",
        "get()",
        [],
    ),
    "constant_chosen_by_reference": (
        CONSTANTS + "inline const int &g(const int &n) { return n ? (n > 1 ? n : S::k) : (S::j); }",
        "const int S::j, S::k;",
        "volatile int n = g(1)",
        ["S::j", "S::k"],
    ),
    "clean_constant_chosen_by_value": (
        CONSTANTS + "inline int h(int n) { return n ? S::j : (S::k); }"
        "inline int g(int n) { const int &r = n ? 0 : S::k; return h(n ? S::j : S::k) + r; }"
        "template <class T> T t(T n, bool b) { return b ? S::j : n ? n : (S::k); }",
        "const int S::j, S::k;",
        "g(t(1, true))",
        [],
    ),
    "base_that_calls_its_heir": (
        "template <class, class D> struct B { int a() { return static_cast<D *>(this)->f(); }"
        "int b() const { return self().g(); }"
        "private: D &self() { return static_cast<D &>(*this); }"
        "const D &self() const { return static_cast<const D &>(*this); } };"
        "struct S : B<int, S> { int f(); int g() const; int h(); };",
        "int S::f() { return 1; } int S::g() const { return 1; } int S::h() { return 1; }",
        "S().a(); S().b()",
        ["S::f()", "S::g() const"],
    ),
    "clean_base_that_calls_its_heir": (
        "template <class D> struct B { int a() { return static_cast<D *>(this)->f(); } };"
        "struct S : B<S> { LIB_API int f(); int f() const; };"
        "struct Hides : B<Hides> { int f(); int a() { return 1; } };"
        "class Private : B<Private> { public: int f(); };",
        "int S::f() { return 1; } int S::f() const { return 1; } int Hides::f() { return 1; }"
        "int Private::f() { return 1; }",
        "S().a(); Hides().a(); Private()",
        [],
    ),
    "clean_base_that_asks_its_heir": (
        "template <class D> struct B { int a() { return D::on ? static_cast<D *>(this)->f() : 0; }"
        "}; struct S : B<S> { static const bool on = false; int f(); };",
        "int S::f() { return 1; }",
        "S().a()",
        [],
    ),
    "function_bound_by_header": (
        "int f(); int h(); template <int (*F)()> struct W { static int g() { return F(); } };"
        "using A = W<f>; struct S : W<&h> {};",
        F + "int h() { return 1; }",
        "A::g(); S::g()",
        ["f()", "h()"],
    ),
    "clean_function_bound_by_header": (
        "int f(); LIB_API int h(); template <int (*F)()> struct W { int g() { return F(); } };"
        "template <auto F> struct Tag { int g() { return sizeof(F()); } };"
        "using A = W<h>; using B = Tag<f>; class S { using C = W<f>; };",
        F + "int h() { return 1; }",
        "A().g(); B().g(); S()",
        [],
    ),
}


@pytest.fixture(scope="module")
def inline_code(tmp_path_factory):
    """One library with each piece of inline code in a namespace of its own, and its report."""

    def spaces(column, pattern="{}"):
        body = "namespace {} {{\n" + pattern + "\n}}\n"
        return "".join(body.format(f"n_{key}", row[column]) for key, row in INLINE_CODE.items())

    project = Project(tmp_path_factory.mktemp("inline_code")).write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": '#pragma once\n#include <memory>\n#include "lib_export.h"\n' + spaces(0),
            "lib/lib.cpp": '#include "lib.h"\n' + spaces(1),
            "user.cpp": '#include "lib.h"\n' + spaces(2, "void user() {{ {}; }}") + "int main() {}",
        }
    )
    return project, report(project)


def expected_leaks(key):
    leaks = INLINE_CODE[key][3]
    qualified = [name if "NS::" in name.split("(")[0] else f"NS::{name}" for name in leaks]
    return [name.replace("NS::", f"n_{key}::") for name in qualified]


@pytest.mark.parametrize("key", INLINE_CODE)
def test_inline_code_leaks_just_what_it_needs(inline_code, key):
    leaks = names(inline_code[1], "inline-leak")
    assert [name for name in leaks if re.search(rf"\bn_{key}::", name)] == expected_leaks(key)


def test_the_linker_agrees(inline_code):
    project, document = inline_code
    project.cleave("build")
    link = ["g++", "-std=c++17", "-Ilib", "-Ibuild/include", "user.cpp", "-Lbuild/lib", "-llib"]
    lines = project.run(*link, status=1, env={"LC_ALL": "C"}).stderr.splitlines()
    missing = {line.split("`")[-1][:-1] for line in lines if "undefined reference to" in line}
    assert sorted(missing) == names(document, "inline-leak")
    assert document["skipped"] == []


def test_a_definition_that_is_not_inline_is_the_librarys_though_its_header_is_public(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "#pragma once\nint f(); inline int g() { return f(); }",
            "lib/lib-inl.h": '#include "lib.h"\nint helper(); int f() { return helper(); }',
            "lib/lib.cpp": '#include "lib-inl.h"\nint helper() { return 1; }',
        }
    )
    assert names(report(project), "inline-leak") == ["f()"]


def test_a_requirement_needs_no_symbol(project):
    project.write(
        {
            "cleave.lua": LIBRARY.replace("c++17", "c++20"),
            "lib/lib.h": "int f(int); template <class T> int g(T t) { return requires { f(t); }; }",
            "lib/lib.cpp": "int f(int) { return 1; }",
        }
    )
    document = report(project)
    assert (document["findings"], document["skipped"]) == ([], [])


def test_a_leak_names_the_declaration_and_the_inline_code(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "int slow(void);\n\nstatic inline int fast(void) { return slow(); }\n",
            "lib/lib.c": "int slow(void) { return 1; }",
        }
    )
    output = project.cleave("check", status=1).stdout
    assert "declared at lib/lib.h:1" in output
    assert "fast (lib/lib.h:3)" in output
    assert "add LIB_API" in output


def test_an_export_that_inline_code_needs_is_not_unused(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": '#include "lib_export.h"\nLIB_API int slow(void), spare(void);\n'
            "static inline int fast(void) { return slow(); }\n",
            "lib/lib.c": '#include "lib.h"\n'
            "int slow(void) { return 1; } int spare(void) { return 2; }",
        }
    )
    assert names(report(project, "--unused"), "unused-export") == ["spare"]


def test_a_call_in_the_project_makes_it_a_missing_export(project):
    project.write(
        {
            "cleave.lua": LIBRARY + 'executable "app" { sources = "main.c", deps = "lib" }',
            "lib/lib.h": "int slow(void);\nstatic inline int fast(void) { return slow(); }\n",
            "lib/lib.c": "int slow(void) { return 1; }",
            "main.c": '#include "lib.h"\nint main(void) { return fast(); }',
        }
    )
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("missing-export", "lib/lib.h:1")


def two_libraries(project, declarations, header="top/private.h", source="top/top.c"):
    """`top` defines f and g. It declares them as given, after including both export headers."""
    includes = '#include "base_export.h"\n#include "top_export.h"\n'
    return project.write(
        {
            "cleave.lua": TWO_LIBRARIES,
            "base/base.c": "typedef int nothing;",
            "top/top.h": "",
            header: includes + textwrap.dedent(declarations),
            source: f'#include "../{header}"\nint f() {{ return 1; }} int g() {{ return 2; }}',
        }
    )


@pytest.mark.parametrize(
    "declarations, wrong",
    [
        ("BASE_API int f(void); TOP_API int g(void);", ["f"]),
        ("TOP_API int f(void); int BASE_API g(void);", ["g"]),
        ("int f(void) BASE_API; int g(void);", ["f"]),
        ("BASE_API int f(void), g(void);", ["f", "g"]),
        ("#define MINE BASE_API\nMINE int f(void); int g(void);", ["f"]),
        ("#define HOOK(n) BASE_API int n(void);\nHOOK(f)\nint g(void);", ["f"]),
        ("#define HOOK(api, n) api int n(void);\nHOOK(TOP_API, f) HOOK(BASE_API, g)", ["g"]),
        ("#ifdef TOP_BUILD_MAIN_LIB\nBASE_API int f(void);\n#endif", ["f"]),
        ("#ifdef BASE_API\nint f(void);\n#endif\n/* BASE_API */ int g(void);", []),
        ("#if 0\nBASE_API\n#endif\nint f(void);", []),
        ('#define OTHER_API __attribute__((visibility("default")))\nOTHER_API int f(void);', []),
    ],
)
@pytest.mark.parametrize("header", ["top/private.h", "top/top.h"])
def test_a_macro_is_judged_however_it_is_written(project, header, declarations, wrong):
    document = report(two_libraries(project, declarations, header))
    assert names(document, "wrong-api-macro") == wrong
    assert document["skipped"] == []


TEMPLATES = "template <class T> struct S { T f() { return 1; } }; template <class T> void g(T) {}\n"


@pytest.mark.parametrize(
    "declared, defined, wrong",
    [
        ("extern template struct BASE_API S<int>;", "template struct S<int>;", "S<int>::f()"),
        ("", "template struct BASE_API S<int>; template struct TOP_API S<char>;", "S<int>::f()"),
        ("", "template BASE_API auto g(int) -> void;", "void g<int>(int)"),
        ("extern template struct TOP_API S<int>;", "template struct S<int>;", None),
        ("#if 0\ntemplate BASE_API void g(int);\n#endif", "template TOP_API void g(int);", None),
    ],
)
def test_a_macro_on_an_explicit_instantiation_is_judged(project, declared, defined, wrong):
    two_libraries(project, TEMPLATES + declared, source="top/top.cpp")
    project.write({"top/top.cpp": '#include "private.h"\n' + defined})
    assert names(report(project), "wrong-api-macro") == ([wrong] if wrong else [])
    project.cleave("fix")
    for name, text in ("top/private.h", declared), ("top/top.cpp", defined):
        assert (project / name).read_text().endswith(text.replace("BASE", "TOP") if wrong else text)


def test_a_wrong_macro_on_a_definition_is_found(project):
    two_libraries(project, "")
    project.edit("top/top.c", "int f", "BASE_API int f")
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("wrong-api-macro", "top/top.c:2")


@needs("x86_64-w64-mingw32-g++")
def test_a_source_that_the_macro_stops_on_windows_is_judged(project):
    two_libraries(project, "struct BASE_API S { static int n; };", source="top/top.cpp")
    project.edit("top/top.cpp", "int f", "int S::n; int f")
    assert names(report(project, "--toolchain", "mingw"), "wrong-api-macro") == ["S::n"]


def test_a_projects_own_macros_are_judged_though_they_expand_to_nothing(project):
    project.write(
        {
            "cleave.lua": """
                project { name = "demo", include_dirs = "." }
                library "a" { sources = "a.c", api = "A_PUBLIC", export_header = false }
                library "b" { sources = "b.c", api = "B_PUBLIC", export_header = false }
                executable "app" { sources = "main.c", deps = "b" }
            """,
            "api.h": """
                #define A_PUBLIC
                #define B_PUBLIC __attribute__((visibility("default")))
                A_PUBLIC int f(void);
            """,
            "a.c": "typedef int nothing;",
            "b.c": '#include "api.h"\nint f(void) { return 0; }',
            "main.c": '#include "api.h"\nint main(void) { return f(); }',
        }
    )
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("wrong-api-macro", "api.h:3")
    assert finding["used_by"] == [{"image": "app", "source": "main.c"}]


@pytest.mark.parametrize("split, wrong", [("true", ["shared"]), ("false", [])])
def test_a_librarys_own_macro_is_wrong_only_on_data_that_crosses_parts(project, split, wrong):
    project.write(
        {
            "cleave.lua": f"""
                project {{ name = "demo" }}
                library "lib" {{ sources = "*.c", split = {split}, parts = {{
                  part "high" {{ match = "high.c", deps = "low" }},
                  part "low" {{ rest = true }} }} }}
            """,
            "lib.h": '#include "lib_export.h"\nLIB_API extern int shared, own; LIB_API int f();',
            "low.c": '#include "lib.h"\nint shared, own; int f(void) { return own; }',
            "high.c": '#include "lib.h"\nint g(void) { return shared + f(); }',
        }
    )
    assert names(report(project), "wrong-api-macro") == wrong


def test_a_finding_points_at_the_declaration_that_its_source_sees(project):
    project.write(
        {
            "cleave.lua": """
                project { name = "demo" }
                library "a" { sources = "a.c", headers = "a.h" }
                library "b" { sources = "b.c" }
                executable "app" { sources = "main.c", deps = "b" }
            """,
            "a.h": "int f(void);",
            "a.c": '#include "a.h"\nint f(void) { return 0; }',
            "b.h": "#pragma once\nint f(void);",
            "b.c": '#include "b.h"\nint f(void) { return 0; }\nint g(void) { return 0; }',
            "main.c": "int f(), g();\nint h();\nint main() { return f() + g() + h(); }",
        }
    )
    places = {each["name"]: place(each) for each in report(project)["findings"]}
    assert places == {"f": "b.h:2", "g": "b.c:3", "h": "main.c:2"}


def test_enums_pointers_and_variable_templates_are_placed(project):
    uses = "{ try { work(); } catch (Code) {} catch (const Error *) {} return count<int>++; }"
    project.write(
        {
            "cleave.lua": LIBRARY + 'executable "app" { sources = "main.cpp", deps = "lib" }',
            "lib/lib.h": """\
                #include "lib_export.h"
                enum class Code {};
                struct Error {};
                template <class T> T count;
                LIB_API int work();
            """,
            "lib/lib.cpp": f'#include "lib.h"\nint work() {uses}',
            "main.cpp": f'#include "lib.h"\nint main() {uses}',
        }
    )
    findings = report(project, "--toolchain", "clang")["findings"]
    assert {each["name"]: place(each) for each in findings} == {
        "typeinfo for Code": "lib/lib.h:2",
        "typeinfo for Error const*": "lib/lib.h:3",
        "count<int>": "lib/lib.h:4",
    }


def test_without_libclang_both_checks_are_skipped(project):
    two_libraries(project, "BASE_API int f(void);")
    absent = {"CLEAVE_LIBCLANG": "/nowhere/libclang.so"}
    document = project.json("check", env=absent)
    assert [each["check"] for each in document["skipped"]] == ["inline-leak", "wrong-api-macro"]
    assert "/nowhere/libclang.so" in project.cleave("check", env=absent).stdout


def test_a_header_that_cannot_be_parsed_is_named_and_the_others_are_checked(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/a.h": "#include <absent.h>\nnamespace open {",
            "lib/lib.h": "int f(); inline int g() { return f(); }",
            "lib/lib.cpp": "int f() { return 1; }",
        }
    )
    document = report(project)
    [skip] = document["skipped"]
    assert "lib/a.h: line 1: 'absent.h' file not found" in skip["reason"]
    assert names(document, "inline-leak") == ["f()"]


def test_a_header_that_needs_its_includer_is_read_there(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "count f(); inline count g() { return f(); }",
            "lib/lib.cpp": 'typedef int count;\n#include "lib.h"\ncount f() { return 1; }',
        }
    )
    document = report(project)
    assert (names(document, "inline-leak"), document["skipped"]) == (["f()"], [])


def test_only_what_changed_is_parsed_again(project):
    two_libraries(project, "TOP_API int f(void);")

    def stamps():
        report(project)
        digests = (project / "build").rglob("declarations/*")
        return {path: path.stat().st_mtime_ns for path in digests}

    stamps()  # what is stamped in the tick that a parse starts in is not cached
    before = stamps()
    assert len(before) == 2 and stamps() == before
    project.edit("top/private.h", "TOP_API int", "BASE_API int")
    assert len(stamps().items() - before.items()) == 1
    assert names(report(project), "wrong-api-macro") == ["f"]


def test_a_damaged_cache_is_ignored(project):
    expected = report(two_libraries(project, "BASE_API int f(void);"))
    for path in (project / "build").rglob("declarations/*"):
        path.write_bytes(path.read_bytes().replace(b"BASE_API", b"LOST_API"))
    assert report(project) == expected


@pytest.mark.parametrize(
    "toolchain",
    [
        pytest.param("mingw", marks=needs("x86_64-w64-mingw32-g++")),
        pytest.param("clang-cl", marks=needs("clang-cl", "lld-link")),
        pytest.param("macos", marks=needs("ld64.lld")),
        pytest.param("aarch64-linux-gnu", marks=needs("aarch64-linux-gnu-g++")),
    ],
)
def test_headers_are_read_for_the_target(project, toolchain):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": """
                #include <stddef.h>
                struct S { S(size_t); };
                inline void g() { S s(1); }
            """,
            "lib/lib.cpp": '#include "lib.h"\nS::S(size_t) {}',
        }
    )
    document = report(project, "--toolchain", toolchain)
    [finding] = document["findings"]
    assert (finding["code"], place(finding)) == ("inline-leak", "lib/lib.h:2")
    assert document["skipped"] == []


@needs("nvcc")
def test_a_cuda_header_leaks_a_kernel(project):
    project.write(
        {
            "cleave.lua": LIBRARY.replace("*.h", "*.cuh"),
            "lib/lib.cuh": """
                __global__ void fill(int *out);
                __device__ inline int lane() { return threadIdx.x; }
                inline void launch(int *out) { fill<<<1, 1>>>(out); }
            """,
            "lib/lib.cu": '#include "lib.cuh"\n__global__ void fill(int *out) { *out = lane(); }',
        }
    )
    document = report(project)
    assert (names(document, "inline-leak"), document["skipped"]) == (["fill(int*)"], [])
