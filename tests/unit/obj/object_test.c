#include "base/file.h"
#include "compile.h"

static const char sample[] = "extern \"C\" {\n"
                             "API int shown() { return 1; }\n"
                             "int elsewhere(), counter = 1;\n"
                             "extern const char *const names[] = {\"a\"};\n"
                             "inline int copy;\n"
                             "int kept() { return elsewhere() + copy++; }\n"
                             "}\n";

#define HIDDEN " -std=c++17 -fvisibility=hidden -DAPI=__attribute__((visibility(\"default\")))"
#define DLL " -std=c++17 -DAPI=__declspec(dllexport)"

static void assert_reads_sample(Arena *arena, const char *compiler, Format format, bool is_lto)
{
    const Object *object = compile(arena, compiler, sample);
    assert_int_equal(object->format, format);
    assert_int_equal(object->unread != NULL, is_lto);
    assert_int_equal(object->sizes[SECTION_CODE] == 0, is_lto);
    assert_facts(object, "shown", "strong function defined exported");
    assert_facts(object, "kept", "strong function defined");
    assert_facts(object, "elsewhere", "strong");
    assert_facts(object, "names", "strong data defined");
    assert_facts(object, "copy", "weak data defined writable");
    if (!text_starts(compiler, "g++ -flto ")) // GCC's table tells only zeroed data from the rest
        assert_facts(object, "counter", "strong data defined writable");
}

TEST(gcc_objects_give_the_same_table)
{
    assert_reads_sample(arena, "g++ -fPIC" HIDDEN, FORMAT_ELF, false);
    assert_reads_sample(arena, "g++ -ffat-lto-objects -flto" HIDDEN, FORMAT_ELF, false);
    assert_reads_sample(arena, "g++ -flto" HIDDEN, FORMAT_ELF, true);
}

TEST(clang_objects_give_the_same_table)
{
    assert_reads_sample(arena, "clang++ -fPIC" HIDDEN, FORMAT_ELF, false);
    assert_reads_sample(arena, "clang++ -target powerpc-linux-gnu" HIDDEN, FORMAT_ELF, false);
    assert_reads_sample(arena, "clang++ -flto" HIDDEN, FORMAT_ELF, true);
    assert_reads_sample(arena, "clang++ -g -flto=thin" HIDDEN, FORMAT_ELF, true);
    assert_reads_sample(arena, APPLE " -g" HIDDEN, FORMAT_MACHO, false);
    assert_reads_sample(arena, APPLE " -flto" HIDDEN, FORMAT_MACHO, true);
    assert_reads_sample(arena, MSVC " -ffunction-sections -fdata-sections" DLL, FORMAT_COFF, false);
    assert_reads_sample(arena, MSVC " -m32" DLL, FORMAT_COFF, false);
    assert_reads_sample(arena, MSVC " -flto" DLL, FORMAT_COFF, true);
}

TEST(mingw_objects_give_the_same_table)
{
    assert_reads_sample(arena, MINGW "g++ -g" DLL, FORMAT_COFF, false);
    assert_reads_sample(arena, MINGW "g++ -Wa,-mbig-obj" DLL, FORMAT_COFF, false);
}

TEST(elf_marks_versions_hidden_references_and_sizes)
{
    const Object *object = compile(arena, "gcc -x c -fcommon",
                                   "__attribute__((visibility(\"hidden\"))) int near(void);\n"
                                   "__attribute__((weak)) int maybe(void);\n"
                                   "int tentative; __thread int own; static char big[1 << 20];\n"
                                   "int before(void) { return near() + maybe() + big[own]++; }\n"
                                   "__asm__(\".symver before, api@V1\");\n");
    assert_facts(object, "near", "strong internal");
    assert_facts(object, "maybe", "weak");
    assert_facts(object, "tentative", "common data defined exported writable");
    assert_facts(object, "own", "strong thread defined exported writable");
    assert_facts(object, "big", "local data defined writable");
    assert_facts(object, "api", "strong function defined exported old");
    assert_string_equal(find_symbol(object, "api", 0)->version, "V1");
    assert_in_range(object->sizes[SECTION_DATA], 1 << 20, (1 << 20) + 1000);
}

TEST(compact_relocations_are_said_to_be_unread)
{
    const char *source = "__asm__(\".section .crel.text, \\\"\\\", %0x40000014; .byte 0\");";
    assert_non_null(strstr(compile(arena, "gcc -x c", source)->unread, "CREL"));
}

TEST(elf_sections_past_the_sixteen_bit_limit_are_read)
{
    Buffer source = {.arena = arena};
    for (int i = 0; i < 66000; i++)
        buffer_printf(&source, ".section .s%d,\"ax\"\n", i);
    buffer_add(&source, ".section .last,\"aw\"\n.globl last\nlast: .long 0\n");
    const Object *object = compile(arena, "gcc -x assembler", buffer_text(&source));
    assert_facts(object, "last", "strong data defined exported writable");
}

TEST(coff_tells_imports_and_weak_externals)
{
    const Object *object = compile(arena, MINGW "gcc -x c",
                                   "__declspec(dllimport) int slot; extern int plain;\n"
                                   "__attribute__((weak)) int maybe(void);\n"
                                   "__attribute__((weak)) int fallback(void) { return 0; }\n"
                                   "int f(void) { return slot + plain + maybe(); }\n");
    assert_facts(object, "slot", "strong dllimport");
    assert_facts(object, "plain", "strong");
    assert_facts(object, ".refptr.plain", "weak data defined synthetic");
    assert_facts(object, "maybe", "weak");
    assert_facts(object, "fallback", "weak function defined");
}

TEST(import_libraries_read_as_their_dll)
{
    PUT_FILE("x.def", "LIBRARY x.dll\nEXPORTS\ncall\ntable DATA\n");
    Strings tools = STRINGS(MINGW "dlltool", "llvm-dlltool -m i386:x86-64", "llvm-dlltool -m i386");
    EACH (tool, tools) {
        must_run(arena, text_concat(arena, tool, " -d x.def -l x.lib"));
        Objects objects = read_all(arena, "x.lib");
        assert_int_equal(objects.count, 1);
        assert_int_equal(objects.items->kind, OBJECT_SHARED);
        assert_string_equal(objects.items->soname, "x.dll");
        assert_int_equal(objects.items->symbols.count, 2);
        assert_facts(objects.items, "call", "strong function defined exported");
        assert_facts(objects.items, "table", "strong data defined exported");
    }
}

TEST(cuda_objects_show_kernels_and_device_symbols)
{
    Strings compilers = STRINGS("nvcc -x cu -rdc=true", "nvcc -x cu -rdc=true --no-compress");
    EACH (compiler, compilers) {
        const Object *object = compile(arena, compiler,
                                       "__device__ int far(int);\n"
                                       "__global__ void fill(int *p) { *p = far(1); }\n");
        assert_facts(object, "_Z4fillPi", "strong function defined kernel");
        assert_facts(object, "_Z3fari", "absent");
        assert_int_equal(find_symbol(object, "_Z3fari", SYMBOL_DEVICE)->flags, SYMBOL_DEVICE);
        assert_true(object->sizes[SECTION_GPU] && !object->has_initializer && !object->unread);
        EACH_REF (symbol, object->symbols)
            assert_false(symbol->flags & SYMBOL_WRITABLE);
    }
}

TEST(a_template_kernel_is_listed_although_nvcc_makes_it_local)
{
    const Object *object = compile(arena, "nvcc -x cu",
                                   "template <class T> __global__ void fill(T *p) { *p = 1; }\n"
                                   "template __global__ void fill(int *);\n");
    assert_true(find_symbol(object, "_Z4fillIiEvPT_", 0)->flags & SYMBOL_KERNEL);
}

TEST(every_truncation_is_an_error_that_names_the_file)
{
    Strings compilers = STRINGS("g++" HIDDEN, APPLE HIDDEN, MSVC DLL, MINGW "g++" DLL);
    EACH (compiler, compilers) {
        compile(arena, compiler, sample);
        Bytes whole;
        assert_true(file_map(arena, "a.o", &whole, diags));
        for (size_t size = 0; size < whole.size; size++) {
            Objects objects = {0};
            Bytes cut = {whole.data, size};
            assert_false(object_parse(arena, "cut.o", cut, (ReadOptions){0}, &objects, diags));
            assert_true(text_starts(printed(diags), "cut.o: error: "));
        }
    }
}

int main(void)
{
    return RUN_CASES(CASE(gcc_objects_give_the_same_table), CASE(clang_objects_give_the_same_table),
                     CASE(mingw_objects_give_the_same_table),
                     CASE(elf_marks_versions_hidden_references_and_sizes),
                     CASE(compact_relocations_are_said_to_be_unread),
                     CASE(elf_sections_past_the_sixteen_bit_limit_are_read),
                     CASE(coff_tells_imports_and_weak_externals),
                     CASE(import_libraries_read_as_their_dll),
                     CASE(cuda_objects_show_kernels_and_device_symbols),
                     CASE(a_template_kernel_is_listed_although_nvcc_makes_it_local),
                     CASE(every_truncation_is_an_error_that_names_the_file));
}
