"""What a link line defines, exports and lacks. CMake runs each link, and cleave must agree."""

import platform

import pytest

from cmake_project import API, CmakeProject
from findings import MINGW, Report, assert_clean, lay_out
from harness import needs

CALLS_F = "int f(void); int main(void) { return f(); }"
DEFINES_F = "int f(void) { return 0; }"
ONLY_DECLARES = '.globl {}\n.section .note.GNU-stack,"",@progbits\n'
LIBRARY_AND_APP = """
    add_library(core SHARED core.c)
    add_executable(app app.c)
    target_link_libraries(app core)
"""
CLANG_CL = needs("clang-cl", "lld-link")
X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs copy relocations")
MACOS = needs("clang", "ld64.lld")


def built(folder, lists, files, links=True, prepare=None):
    project = CmakeProject(folder).describe(lists, files, "C ASM")
    if prepare:
        project.run("sh", "-ec", prepare)
    return project.configure().build(links=links)


def add_program(project, name):
    program = f'executable "{name}" {{ sources = "app.c", deps = "core" }}'
    project.edit("cleave.lua", "library", program + " library")


@pytest.mark.parametrize("flags, source, files", [
    ("--defsym=f=impl", f"{API} int impl(void) {{ return 0; }}", {}),
    ("../more.ld", f"{API} int impl(void) {{ return 0; }}", {"more.ld": "f = impl;"}),
    ("--version-script=../1.map,--version-script=../2.map", f"{API} {DEFINES_F}",
     {"1.map": "V1 { global: f; };", "2.map": "V2 { global: g; local: *; };"}),
], ids=["defsym", "linker-script", "two-version-scripts"])
def test_a_library_exports_what_its_flags_say(tmp_path, flags, source, files):
    lists = LIBRARY_AND_APP + f"    target_link_options(core PRIVATE LINKER:{flags})"
    built(tmp_path, lists, files | {"core.c": source, "app.c": CALLS_F}).assert_clean()


def test_a_flag_that_cleave_does_not_know_may_define_a_name(tmp_path):
    built(tmp_path, """
        add_executable(app app.c)
        target_link_options(app PRIVATE -no-pie LINKER:--just-symbols=../rom)
    """, {"app.c": CALLS_F, "rom.c": DEFINES_F},
          prepare="cc -static -nostdlib -e f rom.c -o rom").assert_clean()


@pytest.mark.parametrize("flag, links", [
    ("-u,absent", True), ("--require-defined=absent", False), ("--defsym=x=absent", False),
])
def test_names_that_only_a_flag_asks_for(tmp_path, flag, links):
    lists = f"add_executable(app app.c)\ntarget_link_options(app PRIVATE LINKER:{flag})"
    project = built(tmp_path, lists, {"app.c": "int main(void) { return 0; }"}, links)
    expected = [] if links else [("unresolved-symbol", "absent", "app")]
    assert project.findings(status=int(not links)) == expected


@pytest.mark.parametrize("name", ["nowhere", "hidden"])
def test_a_program_may_declare_what_it_never_uses(tmp_path, name):
    built(tmp_path, LIBRARY_AND_APP + "    target_sources(app PRIVATE more.s)", {
        "core.c": f"int hidden; {API} {DEFINES_F}", "app.c": CALLS_F,
        "more.s": ONLY_DECLARES.format(name),
    }).assert_clean()


def test_a_library_passes_such_a_name_on_to_its_programs(project):
    lay_out(project, 'library "core" { sources = { "core.c", "more.s" } }', {
        "core.c": "@API " + DEFINES_F, "more.s": ONLY_DECLARES.format("nowhere"), "app.c": CALLS_F,
    })
    project.cleave("build", "--strict")
    project.run("cc", "app.c", "build/lib/libcore.so", status=1)
    add_program(project, "app")
    Report(project).only("unresolved-symbol", "nowhere", "core")


def test_an_external_object_of_any_name(tmp_path):
    built(tmp_path, """
        add_executable(app app.c f.lo)
        set_source_files_properties(f.lo PROPERTIES EXTERNAL_OBJECT TRUE)
    """, {"app.c": CALLS_F, "f.c": DEFINES_F}, prepare="cc -c f.c -o f.lo").assert_clean()


@pytest.mark.parametrize("field", ["links", "objects"])
def test_archive_members_that_are_no_objects(project, field):
    lay_out(project, f'executable "app" {{ sources = "app.c", {field} = "./libv.a" }}', {
        "app.c": CALLS_F, "f.c": DEFINES_F, "LICENSE": "text", "empty.o": "", "logo.png": "\0\1",
    })
    project.run("sh", "-ec", "cc -c f.c; ar rc libv.a LICENSE f.o empty.o logo.png")
    assert_clean(project)


def test_outside_archives_in_the_wrong_order(tmp_path):
    project = built(tmp_path, """
        add_executable(app app.c)
        target_link_libraries(app ${CMAKE_SOURCE_DIR}/libg.a ${CMAKE_SOURCE_DIR}/libf.a)
    """, {"app.c": CALLS_F, "f.c": "int g(void); int f(void) { return g(); }", "g.c": "int g;"},
                    links=False, prepare="cc -c f.c g.c; ar rc libf.a f.o; ar rc libg.a g.o")
    (finding,) = project.check(status=1)["findings"]
    assert (finding["name"], finding["help"]) == ("g", "link libg.a after libf.a")


@pytest.mark.parametrize("library", ["-labsent", "/absent/libv.a"])
@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_a_library_that_is_not_there(project, toolchain, library):
    lay_out(project, f'executable "app" {{ sources = "app.c", link_flags = "{library}" }}', {
        "app.c": CALLS_F,
    })
    Report(project, "--toolchain", toolchain, status=1).only("unresolved-symbol", "", library)


OUTSIDE = {
    "deep.c": "int deep(void) { return 0; }",
    "mid.c": "int deep(void), back(void); int mid(void) { return deep() + back(); }",
}
MAKE_OUTSIDE = """cc -shared -fPIC deep.c -o libdeep.so
    cc -shared -fPIC mid.c -o libmid.so -L. -ldeep -Wl,-rpath,$PWD"""


def test_a_library_may_use_what_an_outside_one_loads(tmp_path):
    lists = LIBRARY_AND_APP + "target_link_libraries(core PRIVATE ${CMAKE_SOURCE_DIR}/libmid.so)"
    project = built(tmp_path, lists, OUTSIDE | {
        "core.c": f"""int deep(void), mid(void); {API} int back(void) {{ return 0; }}
                      {API} int f(void) {{ return deep() + mid(); }}""",
        "app.c": CALLS_F,
    }, prepare=MAKE_OUTSIDE)
    project.run("out/app")
    project.assert_clean()


def test_an_outside_library_that_calls_back(project):
    lay_out(project, 'executable "app" { sources = "app.c", links = "./libmid.so" }', OUTSIDE | {
        "app.c": "int mid(void); int main(void) { return mid(); }",
    })
    project.run("sh", "-ec", MAKE_OUTSIDE)
    Report(project).only("unresolved-symbol", "back", "libmid.so")
    project.edit("app.c", "int main", "int back(void) { return 0; } int main")
    Report(project).only("missing-export", "back", "app")
    project.edit("app.c", "int back", API + " int back")
    assert_clean(project)
    (project / "libdeep.so").unlink()
    assert "libdeep.so, which libmid.so loads" in Report(project, "--strict", status=1).skipped


def test_each_program_must_supply_what_a_library_leaves_to_it(project):
    lay_out(project, """
        library "core" { sources = "core.c", allow_undefined = "host" }
        executable "app" { sources = { "app.c", "host.c" }, deps = "core" }
    """, {
        "core.c": "int host(void); @API int f(void) { return host(); }",
        "host.c": "@API int host(void) { return 0; }", "app.c": CALLS_F,
    })
    assert_clean(project)
    add_program(project, "bare")
    finding = Report(project).only("unresolved-symbol", "host", "core")
    assert "nothing that bare loads" in finding["message"]


def test_a_sanitizer_that_is_compiled_in_and_not_linked(project):
    lay_out(project, 'executable "app" { sources = "app.c", flags = "-fsanitize=thread" }', {
        "app.c": "int main(void) { return 0; }",
    })
    assert ("unresolved-symbol", "__tsan_init", "app") in Report(project, status=1).brief


def test_any_sanitizer_is_left_to_the_program(project):
    lay_out(project, 'library "core" { sources = "core.c", link_flags = "-fsanitize=undefined" }', {
        "core.c": """void __rtsan_enter(void), __nsan_copy(void), __tysan_check(void);
                     @API void f(void) { __rtsan_enter(); __nsan_copy(); __tysan_check(); }""",
    })
    project.cleave("build", "--strict")


@pytest.mark.parametrize("toolchain, linker, source", [
    ("gcc", "bfd", '__attribute__((symver("f@V1"))) int a(void) { return 1; }'
                   '__attribute__((symver("f@@V2"))) int b(void) { return 0; }'),
    pytest.param("clang", "lld", 'int a(void) { return 1; } __asm__(".symver a, f@V1");'
                                 'int b(void) { return 0; } __asm__(".symver b, f@@V2");',
                 marks=needs("clang", "ld.lld")),
    ("gcc", "bfd", '__asm__(".text\\n.globl f\\n.type f, @function\\nf: jmp g@PLT");'
                   "__attribute__((used)) int g(void) { return 0; }"),
], ids=["gcc", "clang", "assembly"])
def test_definitions_under_lto(project, toolchain, linker, source):
    lay_out(project, """
        library "core" { sources = "core.c", visibility = "default", version_script = "core.map",
                         flags = "-flto", link_flags = "-flto" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "core.c": source, "app.c": CALLS_F,
        "core.map": "V1 { global: g; }; V2 { global: f; } V1;",
    })
    project.cleave("build", "--toolchain", toolchain, "--linker", linker)


@pytest.mark.parametrize("toolchain, flag, files", [
    pytest.param("mingw", "@/core.def", {"core.def": "LIBRARY libcore\nEXPORTS ; g\n f @2"},
                 marks=MINGW),
    pytest.param("mingw", "@/core.def", {"core.def": 'EXPORTS\r\n"f" = g\r\n'}, marks=MINGW),
    pytest.param("clang-cl", "/def:@/core.def", {"core.def": "EXPORTS f"}, marks=CLANG_CL),
    pytest.param("clang-cl", "/EXPORT:f", {}, marks=CLANG_CL),
    pytest.param("clang-cl", "/nologo", {"more.c": '#pragma comment(linker, "/export:f")'},
                 marks=CLANG_CL),
], ids=["mingw", "alias", "clang-cl", "flag", "pragma"])
def test_a_dll_exports_what_any_input_says(project, toolchain, flag, files):
    lay_out(project, f"""
        library "core" {{ sources = {{ "core.c", "more.c" }},
                          link_flags = "{flag.replace("@", str(project.root))}" }}
        executable "app" {{ sources = "app.c", deps = "core" }}
    """, {"core.c": DEFINES_F, "more.c": "int g(void) { return 0; }", "app.c": CALLS_F} | files)
    project.cleave("build", "--toolchain", toolchain)
    project.write({"app.c": "extern int h; int main(void) { return h; }"})
    project.edit("core.c", "int f", "int h; int f")
    assert ("missing-export", "h", "core") in Report(project, status=1).brief


@CLANG_CL
@needs("llvm-dlltool")
def test_an_alias_in_an_import_library(project):
    lay_out(project, 'executable "app" { sources = "app.c", links = "./v.lib" }', {
        "app.c": CALLS_F, "v.def": "LIBRARY v.dll\nEXPORTS\n_f\nf == _f\n",
    })
    project.run("llvm-dlltool", "-m", "i386:x86-64", "-d", "v.def", "-l", "v.lib")
    project.cleave("build", "--strict", "--toolchain", "clang-cl")


@MACOS
@pytest.mark.parametrize("flag, text", [("exported", "# ours\n_g*\n"), ("unexported", "_f\n")])
def test_a_list_of_macho_exports(project, flag, text):
    lay_out(project, f"""
        library "core" {{ sources = "core.c",
                          link_flags = "-Wl,-{flag}_symbols_list,{project.root}/list" }}
        executable "app" {{ sources = "app.c", deps = "core" }}
    """, {"core.c": "@API " + DEFINES_F, "app.c": CALLS_F, "list": text})
    Report(project, "--toolchain", "macos").only("missing-export", "f", "core")
    project.write({"list": "_f\n" if flag == "exported" else "_g\n"})
    project.cleave("build")


@pytest.mark.parametrize("toolchain, declaration, source, name", [
    pytest.param("clang-cl", 'executable "x" { %s }', "int x;", "main", marks=CLANG_CL),
    pytest.param("macos", 'executable "x" { %s }', "int x;", "main", marks=MACOS),
    pytest.param("mingw", 'executable "x" { %s, link_flags = "-Wl,--gc-sections" }', "int x;",
                 "main", marks=MINGW),
    pytest.param("mingw", 'executable "x" { %s, link_flags = "-municode" }', "int main() {}",
                 "wmain", marks=MINGW),
    pytest.param("mingw", 'module "x" { %s, allow_undefined = "f" }', CALLS_F, "f", marks=MINGW),
    pytest.param("macos", 'executable "x" { %s }', "__attribute__((weak)) " + CALLS_F, "f",
                 marks=MACOS),
], ids=["clang-cl", "macos", "gc", "unicode", "dll", "weak"])
def test_links_that_fail_on_other_platforms(project, toolchain, declaration, source, name):
    lay_out(project, declaration % 'sources = "x.c"', {"x.c": source})
    Report(project, "--toolchain", toolchain).only("unresolved-symbol", name, "x")


def test_dead_code_in_lto_objects_without_a_link_flag(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        executable "app" { sources = "app.c", deps = "core", flags = { "-flto", "-O1" } }
    """, {"core.c": DEFINES_F, "app.c": "int f(); int dead() { return f(); } int main() {}"})
    project.cleave("run", "app", "--toolchain", "gcc")


@X86
@pytest.mark.parametrize("flags, links", [("-fPIE", False), ("-fPIC", True)])
def test_a_program_that_uses_protected_data(tmp_path, flags, links):
    lists = LIBRARY_AND_APP + f"""
    set_property(TARGET app PROPERTY POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(app PRIVATE {flags})"""
    project = built(tmp_path, lists, {
        "core.c": '__attribute__((visibility("protected"))) int n = 1;',
        "app.c": "extern int n; int main(void) { return n; }",
    }, links)
    found = project.findings(status=int(not links))
    assert found == [("non-pic-object", "n", "core")] * (not links)


@needs("ld.lld")
def test_parts_share_a_version_script_however_lld_is_chosen(project):
    lay_out(project, """
        library "x" { sources = "*.c", version_script = "x.map",
                      parts = { part "a" { match = "a.c" }, part "b" { rest = true } } }
    """, {
        "a.c": "@API " + DEFINES_F, "b.c": "@API int g;",
        "x.map": "V1 { global: f; g; local: *; };",
        "tools/ld": '#!/bin/sh\nexec ld.lld --no-undefined-version "$@"\n',  # as from release 16
    })
    (project / "tools/ld").chmod(0o755)
    project.cleave("build", env={"LDFLAGS": f"-B{project.root}/tools"})


def test_the_ends_of_a_section_that_no_object_has(project):
    lay_out(project, 'executable "app" { sources = "app.c" }', {
        "app.c": "extern int __start_hooks[]; int main(void) { return *__start_hooks; }",
    })
    Report(project).only("unresolved-symbol", "__start_hooks", "app")
    project.edit("app.c", "int main", '__attribute__((section("hooks"), used)) int hook; int main')
    assert_clean(project)


def test_a_linker_script_may_pull_members_and_hide_them(tmp_path):
    lists = LIBRARY_AND_APP + "    target_link_libraries(core PRIVATE -Wl,../more.ld,../libf.a)"
    files = {"core.c": "int n;", "f.c": API + DEFINES_F, "app.c": CALLS_F, "more.ld": "EXTERN(f)"}
    project = built(tmp_path, lists, files, prepare="cc -fPIC -c f.c; ar rc libf.a f.o")
    project.assert_clean()
    project.write({"more.ld": "EXTERN(f) VERSION { V1 { local: *; }; }", "core.c": "int m;"})
    assert [name for _, name, _ in project.build(links=False).findings()] == ["f"]


@pytest.mark.parametrize("linker", ["bfd", pytest.param("lld", marks=needs("ld.lld"))])
def test_a_second_name_for_a_hidden_function(tmp_path, linker):
    lists = f"add_link_options(-fuse-ld={linker})\n{LIBRARY_AND_APP}"
    lists += "target_link_options(core PRIVATE LINKER:--defsym=f=g)"
    files = {"core.c": "int g(void) { return 0; }", "app.c": CALLS_F}
    links = linker == "lld"
    found = built(tmp_path, lists, files, links).findings(status=int(not links))
    assert found == [("missing-export", "f", "core")] * (not links)


@pytest.mark.parametrize("core, app, image", [
    (f"{API} __thread int f;", "extern int f; int main(void) { return f; }", "app"),
    (f"{API} int f;", "extern __thread int f; int main(void) { return f; }", "app"),
    ("int n;", '__asm__(".symver f, getpid@GLIBC_99");' + CALLS_F, "app"),
    ("int n;", '__attribute__((visibility("hidden"))) int rand(); int main() { rand(); }', "app"),
    (API + 'int g(void) { return 0; } __asm__(".symver g, f@@V1");', CALLS_F, "core"),
], ids=["thread-local", "plain", "version", "hidden", "own-version"])
def test_names_that_the_linker_finds_and_refuses(tmp_path, core, app, image):
    project = built(tmp_path, LIBRARY_AND_APP, {"core.c": core, "app.c": app}, links=False)
    assert [(code, at) for code, _, at in project.findings()] == [("unresolved-symbol", image)]


@MINGW
def test_a_def_file_among_the_sources_of_a_cmake_target(tmp_path):
    project = CmakeProject(tmp_path).describe(
        LIBRARY_AND_APP + "    target_sources(core PRIVATE core.def)",
        {"core.c": "int g;" + DEFINES_F, "core.def": "EXPORTS\ng DATA", "app.c": CALLS_F},
    )
    compiler = "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"
    project.configure("Ninja", "-DCMAKE_SYSTEM_NAME=Windows", compiler).build(links=False)
    assert project.findings() == [("missing-export", "f", "core")]
    project.write({"core.def": "EXPORTS\nf"}).build().assert_clean()
