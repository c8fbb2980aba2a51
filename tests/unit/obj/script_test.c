#include "compile.h"
#include "obj/coff/def_file.h"
#include "obj/elf/linker_script.h"
#include "obj/elf/loader_cache.h"
#include "obj/elf/version_script.h"

static Bytes bytes_of(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

TEST(linker_scripts_give_inputs_folders_and_symbols)
{
    const char *text = "/* GNU ld script */ OUTPUT_FORMAT(elf64-x86-64)\n"
                       "GROUP ( /lib/libc.so.6, \"a b.a\" AS_NEEDED ( -lm ) ) INPUT(last.so)\n"
                       "SEARCH_DIR(\"=/opt\"); edge = 1 + (2);\n"
                       "SECTIONS { .x : { PROVIDE(begin = .); } } INSERT AFTER .text";
    LinkerScript script = {0};
    assert_true(linker_script_parse(arena, "s", bytes_of(text), &script, diags));
    assert_string_equal(strings_join(arena, script.inputs, "|"),
                        "/lib/libc.so.6|a b.a|-lm|last.so");
    assert_string_equal(strings_join(arena, script.search_folders, "|"), "=/opt");
    assert_string_equal(strings_join(arena, script.defined, "|"), "edge|begin");
}

TEST(mistakes_are_placed)
{
    assert_false(linker_script_parse(arena, "s", bytes_of("\nGROUP(a"), &(LinkerScript){0}, diags));
    assert_string_equal(printed(diags),
                        "s:2: error: expected a file name or ')' before the end of the file\n");
    assert_false(
        linker_script_parse(arena, "s", bytes_of("some words"), &(LinkerScript){0}, diags));
    printed(diags);
    VersionScript versions = {0};
    assert_false(
        version_script_add_text(arena, "v", bytes_of("{\n global: a\n b; };"), &versions, diags));
    assert_string_equal(printed(diags), "v:3: error: expected ';', not 'b'\n");
    assert_false(version_script_add_text(arena, "v", bytes_of("{ /* a;\n };"), &versions, diags));
    assert_string_equal(printed(diags), "v:1: error: this comment is never closed\n");
}

TEST(version_scripts_decide_as_the_linker_does)
{
    const Object *object =
        compile(arena, "g++ -fPIC",
                "extern \"C\" { void open_a() {} void open_b() {} void global() {} }\n"
                "namespace db { void get(int) {} void get(char) {} }");
    Strings scripts = STRINGS(
        "{ global: open_*; local: *; };", "{ local: open_a; };",
        "{ global: *; local: open_[b-z]; };",
        "# comment\r\nV1 { global: open_?; global; local: open_b; };",
        "V1 { global: open_a; }; V2 { global: open_*; local: *; } V1;",
        "V1 { global: op*; }; V2 { global: open*; } V1;", "{ global: o*; local: open*; };",
        "{ global: extern \"C++\" { db::*; }; local: extern \"C++\" { \"db::get(char)\" }; *; };",
        "{ global: extern \"C\" { \"open_*\"; _ZN2db*; }; local: *; };");
    EACH (text, scripts) {
        put_file("v.map", text, strlen(text));
        must_run(arena,
                 "g++ -fuse-ld=bfd -shared -nostdlib a.o -Wl,--version-script=v.map -o a.so");
        const Object *library = read_all(arena, "a.so").items;
        const VersionScript *script = version_script_read(arena, "v.map", diags);
        assert_non_null(script);
        EACH_REF (symbol, object->symbols) {
            const Symbol *export = find_symbol(library, symbol->name, 0);
            if (version_script_hides(script, symbol->name) != !export ||
                !text_equal(version_script_version(script, symbol->name),
                            export ? export->version : NULL))
                fail_msg("%s: %s", text, symbol->name);
        }
    }
}

TEST(a_def_file_gives_exports_second_names_and_forwarders)
{
    Object object = {0};
    def_file_parse(arena,
                   "LIBRARY x\nEXPORTS a @1 NONAME ; b\r\n\"c d\" DATA e=f g = y.g h == i\n"
                   "@j@8 @ 2 SECTIONS .k",
                   &object);
    Buffer text = {.arena = arena};
    EACH (symbol, object.symbols)
        buffer_printf(&text, "%s%s%s,", symbol.name, symbol.flags & SYMBOL_DEFINED ? "=" : "",
                      symbol.flags & SYMBOL_EXPORTED ? "" : "?");
    assert_string_equal(buffer_text(&text), "a,c d,f?,e=,g=,h,@j@8,");
}

TEST(the_loaders_cache_gives_the_paths_of_a_soname)
{
    // One entry after the header, whose name is at 77 and whose path is at 72.
    uint8_t file[96] = "glibc-ld.so.cache1.1\1";
    file[52] = 77;
    file[56] = 72;
    memcpy(file + 72, "/opt/libx.so.1", sizeof "/opt/libx.so.1");
    Map cached = loader_cache_parse(arena, (Bytes){file, sizeof file});
    assert_string_equal(((Strings *)map_get(&cached, "libx.so.1"))->items[0], "/opt/libx.so.1");
    assert_int_equal(loader_cache_parse(arena, (Bytes){file, 60}).count, 0);
}

int main(void)
{
    return RUN_CASES(CASE(a_def_file_gives_exports_second_names_and_forwarders),
                     CASE(the_loaders_cache_gives_the_paths_of_a_soname),
                     CASE(linker_scripts_give_inputs_folders_and_symbols),
                     CASE(mistakes_are_placed), CASE(version_scripts_decide_as_the_linker_does));
}
