// The facts that come from relocations, for each compiler, optimised and not.
#include <elf.h>

#include "base/file.h"
#include "compile.h"

// What <iostream> comes to, without the time that it takes to compile.
#define IOSTREAM                                                               \
    "namespace std { struct ios_base { struct Init { Init(); ~Init(); }; };\n" \
    "static ios_base::Init __ioinit; }\n"                                      \
    "int total; static int calls; int bump() { return total += ++calls; }\n"

static const struct {
    bool is_real;
    const char *source;
} initializers[] = {
    {false, IOSTREAM},
    {false, "struct Cache { int *slots = 0; ~Cache(); }; static Cache cache;"},
    {true, "struct Entry { Entry(); ~Entry(); }; static Entry entry;"},
    {false, "struct D { int *p = nullptr; ~D(); }; D d;"},
    {true, IOSTREAM "int enlist(); static int listed = enlist();"},
    {true,
     IOSTREAM "void add(); namespace { struct R { __attribute__((noinline)) R() { add(); } } r; }"},
    {true, IOSTREAM "extern int hooks; static struct R { R() { hooks++; } } r;"},
    {true, "void add(); __attribute__((constructor)) static void start() { add(); }"},
};

static void assert_finds_initializers(Arena *arena, Strings compilers)
{
    EACH (compiler, compilers)
        for (size_t i = 0; i < COUNT_OF(initializers); i++)
            if (compile(arena, compiler, initializers[i].source)->has_initializer !=
                initializers[i].is_real)
                fail_msg("%s: %s", compiler, initializers[i].source);
}

TEST(gcc_initializers_are_told_from_boilerplate)
{
    assert_finds_initializers(arena, STRINGS("g++ -O0", "g++ -O1 -fPIC", "g++ -O2 -fPIC"));
    const char *tail_call = "void add(); __attribute__((noinline)) static void near() { add(); }\n"
                            "static struct R { R() { near(); } } r;";
    assert_true(compile(arena, "g++ -O2 -fno-reorder-functions", tail_call)->has_initializer);
}

TEST(clang_initializers_are_told_from_boilerplate)
{
    assert_finds_initializers(arena,
                              STRINGS("clang++ -O0", "clang++ -O2 -fPIC", APPLE, APPLE_X86 " -O2"));
}

TEST(cross_initializers_are_told_from_boilerplate)
{
    assert_finds_initializers(arena,
                              STRINGS("aarch64-linux-gnu-g++ -O0", "aarch64-linux-gnu-g++ -O2",
                                      MINGW "g++ -O0", MINGW "g++ -O2"));
    assert_true(compile(arena, MSVC, "int enlist(); static int x = enlist();")->has_initializer);
    assert_false(compile(arena, MSVC, "int x = 1;")->has_initializer);
}

// The call from the initialiser to `near` has no relocation.
#define LOCAL_CALL                                                                         \
    "void add(); __attribute__((noinline, section(\".text.startup\"))) static int near() " \
    "{ add(); return 1; }\nstatic int n = near(); int get() { return n; }"

TEST(riscv_calls_are_decoded)
{
    const char *compiler = "clang++ -target riscv64-linux-gnu -mno-relax -fno-pic";
    assert_finds_initializers(arena, STRINGS(compiler));
    assert_true(compile(arena, compiler, LOCAL_CALL)->has_initializer);
}

// What comes before the call has another size in 64-bit code.
TEST(i386_calls_are_decoded)
{
    const char *compiler = "clang++ -target i386-linux-gnu -fno-pic";
    assert_finds_initializers(arena, STRINGS(compiler, "clang++ -target i386-linux-gnu -O2 -fPIC"));
    Strings before = STRINGS("", "mov %gs:0x14, %eax", "dec %eax; mov $1, %eax", "inc %ax");
    EACH (code, before) {
        const char *source =
            text_format(arena,
                        "asm(\"near: jmp add; _GLOBAL__sub_I_x: %s; call near; ret;"
                        ".section .init_array; .long _GLOBAL__sub_I_x; .text\");",
                        code);
        if (!compile(arena, compiler, source)->has_initializer)
            fail_msg("%s", code);
    }
}

TEST(on_other_machines_a_doubtful_initializer_is_said_to_be_unread)
{
    Strings compilers =
        STRINGS("clang++ -target s390x-linux-gnu", "clang++ -target powerpc64le-linux-gnu");
    EACH (compiler, compilers) {
        for (size_t i = 0; i < COUNT_OF(initializers); i++) {
            const Object *object = compile(arena, compiler, initializers[i].source);
            if (object->has_initializer != initializers[i].is_real || object->unread)
                fail_msg("%s: %s", compiler, initializers[i].source);
        }
    }
    // Clang gives those machines a relocation for every call, so disguise code that has none.
    assert_true(compile(arena, "clang++ -target x86_64-linux-gnu", LOCAL_CALL)->has_initializer);
    size_t size;
    char *bytes = file_read(arena, "a.o", &size, diags);
    bytes[offsetof(Elf64_Ehdr, e_machine)] = EM_S390;
    put_file("a.o", bytes, size);
    const Object *object = read_all(arena, "a.o").items;
    assert_false(object->has_initializer);
    assert_string_equal(object->unread,
                        "its static initialisers cannot be followed through s390x code");
}

static void assert_inert(Arena *arena, Strings compilers, const char *source)
{
    EACH (compiler, compilers)
        if (compile(arena, compiler, source)->has_initializer)
            fail_msg("%s", compiler);
}

TEST(filling_the_files_own_containers_is_no_registration)
{
    const char *own = "#include <map>\n#include <string>\n"
                      "std::string names[] = {\"a\", \"longer than a string holds\"};\n"
                      "std::map<std::string, int> codes{{\"a\", 1}, {\"b\", 2}};\n";
    assert_inert(arena, STRINGS("g++ -O0", "clang++ -O2 -fPIC", MINGW "g++ -O2"), own);
    Strings registering = STRINGS(
        "#include <vector>\nextern std::vector<int> all; bool b = (all.push_back(1), true);",
        "#include <vector>\nstruct Entry { Entry(); }; std::vector<Entry> all(2);",
        "#include <string>\nstruct Entry { Entry(std::string name); } entry(\"a\");");
    EACH (source, registering)
        if (!compile(arena, "g++ -O0", source)->has_initializer)
            fail_msg("%s", source);
}

TEST(calls_that_only_make_a_value_are_no_registration)
{
    const char *source =
        "#include <chrono>\n#include <cmath>\n#include <condition_variable>\n"
        "#include <filesystem>\n#include <random>\n#include <regex>\n"
        "std::condition_variable ready; auto start = std::chrono::steady_clock::now();\n"
        "const char *home = getenv(\"HOME\"); int level = std::stoi(home);\n"
        "double scale = std::log(level); std::string text = std::to_string(scale);\n"
        "std::ostringstream out; std::stringstream both; std::runtime_error error(\"x\");\n"
        "auto shared = std::make_shared<int>(1); std::filesystem::path root(\"/\");\n"
        "std::mt19937 dice(std::random_device{}()); std::regex word(\"a+\");\n";
    assert_inert(arena, STRINGS("g++ -std=c++17", "clang++ -std=c++17 -O1", MINGW "g++ -std=c++17"),
                 source);
}

TEST(effects_on_the_process_are_registrations)
{
    Strings sources =
        STRINGS("#include <stdio.h>\nint n = puts(\"a\");",
                "#include <stdlib.h>\nint n = setenv(\"A\", \"b\", 1);",
                "#include <stdlib.h>\nstatic void bye() {} int n = atexit(bye);",
                "#include <signal.h>\nauto old = signal(SIGPIPE, SIG_IGN);",
                "#include <pthread.h>\nint n = pthread_atfork(0, 0, 0);",
                "#include <exception>\nauto old = std::set_terminate(nullptr);",
                "#include <locale>\nauto old = std::locale::global(std::locale());",
                "#include <iostream>\nbool b = !(std::cout << 1);",
                "#include <fstream>\nstd::ofstream out(\"a\");",
                "#include <thread>\nstd::thread worker([] {});",
                "#include <memory>\nstruct E { E(); }; auto p = std::make_shared<E>();",
                "#include <memory>\ninline std::shared_ptr<int> all; bool b = !(all = nullptr);",
                "void add(); extern \"C\" int log2f() { add(); return 0; } int n = log2f();");
    Strings compilers = STRINGS("g++ -std=c++17 -w", "clang++ -std=c++17 -O2 -fno-builtin");
    EACH (compiler, compilers)
        EACH (source, sources)
            if (!compile(arena, compiler, source)->has_initializer)
                fail_msg("%s: %s", compiler, source);
}

TEST(instrumentation_is_neither_initializer_nor_state)
{
    Strings compilers =
        STRINGS("g++ -fsanitize=address,undefined --coverage -fstack-protector-all",
                "g++ -O2 -fsanitize=thread",
                "clang++ -fsanitize=address,undefined,fuzzer-no-link --coverage",
                "clang++ -O2 -fprofile-instr-generate -fcoverage-mapping -fsanitize=address");
    EACH (compiler, compilers) {
        const Object *object = compile(arena, compiler,
                                       "#include <iostream>\n"
                                       "inline int twice(int x) { return 2 * x; }\n"
                                       "extern const int steps[] = {1, 2};\n"
                                       "int f(int x) { return twice(steps[x]); }\n");
        if (object->has_initializer)
            fail_msg("%s", compiler);
        EACH_REF (symbol, object->symbols)
            if (symbol->flags & SYMBOL_WRITABLE)
                fail_msg("%s: %s", compiler, symbol->name);
    }
}

static bool is_used(const Object *object, const char *name)
{
    return find_symbol(object, name, 0)->flags & SYMBOL_USED_BY_CODE;
}

TEST(type_information_counts_when_thrown_caught_or_cast_to)
{
    const char *source = "struct T {}; struct C {}; struct B { virtual void f(); };\n"
                         "struct D : B {}; struct V { virtual void f() {} };\n"
                         "void risk(); void t() { throw T(); } V *v() { return new V; }\n"
                         "void c() { try { risk(); } catch (C &) {} }\n"
                         "D *d(B *b) { return dynamic_cast<D *>(b); }\n";
    Strings compilers = STRINGS("g++ -fPIC -fvisibility=hidden", "g++ -O2 -fno-pic",
                                "clang++ -fPIC -fvisibility=hidden", "clang++ -O2 -fPIC", APPLE,
                                APPLE_X86, "aarch64-linux-gnu-g++ -O2 -fPIC", MINGW "g++");
    EACH (compiler, compilers) {
        const Object *object = compile(arena, compiler, source);
        if (!is_used(object, "_ZTI1T") || !is_used(object, "_ZTI1C") ||
            !is_used(object, "_ZTI1D") || is_used(object, "_ZTI1V"))
            fail_msg("%s", compiler);
    }
}

TEST(a_functor_held_by_std_function_does_not_count)
{
    const Object *object = compile(arena, "g++",
                                   "#include <functional>\nstruct F { void operator()() {} };\n"
                                   "std::function<void()> f() { return F(); }");
    assert_false(is_used(object, "_ZTI1F"));
}

static bool can_be_shared(const Object *object)
{
    EACH_REF (symbol, object->symbols)
        if (symbol->flags & SYMBOL_DIRECT &&
            (symbol->flags & SYMBOL_EXPORTED || !(symbol->flags & SYMBOL_DEFINED)))
            return false;
    return !object->non_pic;
}

static void assert_agrees_with_linker(Arena *arena, const char *compiler, const char *linker)
{
    Strings sources = STRINGS(
        "int n; int *f(void) { return &n; }", "extern int n; int f(void) { return n; }",
        "static int n; int f(void) { return n++; }", "extern int n; int *const table[] = {&n};",
        "__attribute__((visibility(\"protected\"))) void *f(void) { return f; }",
        "static __thread int n; int f(void) { return n++; }",
        "extern __thread int n; int g(int); int f(void) { return g(n); }");
    Strings modes = STRINGS("-fno-pic", "-fPIE", "-fPIC");
    const char *link = text_concat(arena, linker, " -shared -z text a.o -o a.so");
    EACH (source, sources) {
        EACH (mode, modes) {
            const Object *object =
                compile(arena, text_format(arena, "%s -x c %s", compiler, mode), source);
            if (can_be_shared(object) != (status_of(arena, link) == 0))
                fail_msg("%s %s: %s", compiler, mode, source);
        }
    }
}

TEST(position_independence_agrees_with_the_host_linker)
{
    assert_agrees_with_linker(arena, "gcc -O1", "ld.bfd");
    assert_agrees_with_linker(arena, "clang -O0", "ld.bfd");
}

TEST(position_independence_agrees_with_the_aarch64_linker)
{
    // Here GNU ld lets a program's thread-local addressing through, and the library misbehaves.
    assert_agrees_with_linker(arena, "aarch64-linux-gnu-gcc", "ld.lld");
}

static size_t count_types(Arena *arena, const char *compiler, const char *source)
{
    Objects objects = {0};
    compile(arena, compiler, source);
    assert_true(
        object_read_with(arena, "a.o", READ_FOR_CHECKS, &objects, &(Diags){.arena = arena}));
    return objects.items->behaviour.types.count;
}

TEST(records_are_found_wherever_debug_information_is_kept)
{
    Strings compilers = STRINGS("g++ -g", "g++ -gdwarf-4", "g++ -g -gz", "g++ -g -gz=zlib-gnu",
                                "g++ -g -gsplit-dwarf", "g++ -gdwarf-4 -gsplit-dwarf", "clang++ -g",
                                "clang++ -g -gsplit-dwarf");
    Strings sources =
        STRINGS("struct S { int a, b; } s;", "class C { int a; } c;", "union U { int a; } u;");
    EACH (compiler, compilers) {
        EACH (source, sources)
            if (count_types(arena, compiler, source) != 1)
                fail_msg("%s: %s", compiler, source);
        assert_int_equal(count_types(arena, compiler, "int f(int x) { return x; }"), 0);
    }
}

TEST(an_inline_function_has_an_origin_in_an_object_with_no_records)
{
    Objects objects = {0};
    compile(arena, "g++ -g", "inline int f() { return 1; } int g() { return f(); }");
    assert_true(
        object_read_with(arena, "a.o", READ_FOR_CHECKS, &objects, &(Diags){.arena = arena}));
    assert_true(find_symbol(objects.items, "_Z1fv", 0)->fingerprint->origin);
}

int main(void)
{
    return RUN_CASES(CASE(gcc_initializers_are_told_from_boilerplate),
                     CASE(clang_initializers_are_told_from_boilerplate),
                     CASE(cross_initializers_are_told_from_boilerplate),
                     CASE(riscv_calls_are_decoded), CASE(i386_calls_are_decoded),
                     CASE(records_are_found_wherever_debug_information_is_kept),
                     CASE(an_inline_function_has_an_origin_in_an_object_with_no_records),
                     CASE(on_other_machines_a_doubtful_initializer_is_said_to_be_unread),
                     CASE(filling_the_files_own_containers_is_no_registration),
                     CASE(calls_that_only_make_a_value_are_no_registration),
                     CASE(effects_on_the_process_are_registrations),
                     CASE(instrumentation_is_neither_initializer_nor_state),
                     CASE(type_information_counts_when_thrown_caught_or_cast_to),
                     CASE(a_functor_held_by_std_function_does_not_count),
                     CASE(position_independence_agrees_with_the_host_linker),
                     CASE(position_independence_agrees_with_the_aarch64_linker));
}
