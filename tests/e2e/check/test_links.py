"""Faults that would fail a link, and look-alikes that would not."""

from glob import glob

import pytest

from findings import EXPORT, MINGW, Report, assert_clean, lay_out, users
from harness import needs

LIBRARY_AND_APP = """
    library "core" { sources = "core.c*" }
    executable "app" { sources = "app.c*", deps = "core" }
"""
CALLS_F = "int f(void); int main(void) { return f(); }"


def test_one_finding_lists_every_user(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        library "mid" { sources = { "a.c", "b.c" }, deps = "core" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "core.c": "int f(void) { return 0; }",
        "a.c": "int f(void); int a(void) { return f(); }",
        "b.c": "int f(void); int b(void) { return f(); }",
        "app.c": CALLS_F,
    })
    finding = Report(project, status=1).only("missing-export", "f", "core")
    assert users(finding) == [("mid", "a.c"), ("mid", "b.c"), ("app", "app.c")]
    text = project.cleave("check", status=1).stdout
    assert "error[missing-export]: mid uses f, which core does not export\n" in text
    assert "  used by     a.c (and 2 more)\n  defined in  core.c\n" in text
    assert "help: add CORE_API to the declaration" in text


def test_plain_ninja_reports_the_fault_before_any_link(project):
    lay_out(project, LIBRARY_AND_APP, {"core.c": "int f(void) { return 0; }", "app.c": CALLS_F})
    project.cleave("gen")
    output = project.run("ninja", "-C", "build", "-k0", status=1).output
    assert "error[missing-export]" in output and "undefined reference" not in output
    assert not (project / "build/bin/app").exists()


def test_each_edit_to_an_image_of_many_sources_is_seen(project):
    lay_out(project, 'executable "app" { sources = "*.c" }', {
        "a.c": CALLS_F, "b.c": "int b;", "c.c": "int f(void) { return 0; }",
    })
    assert Report(project).brief == []
    project.write({"b.c": "int f(void) { return 1; }"})
    Report(project).only("duplicate-symbol", "f", "app")
    (project / "c.c").unlink()
    assert_clean(project.write({"b.c": "int f(void) { return 0; }"}))


def test_constructor_variants_count_once(project):
    lay_out(project, LIBRARY_AND_APP, {
        "core.cpp": "struct T { T(); }; T::T() {}",
        "app.cpp": "struct T { T(); }; struct U : T { U() {} }; int main() { T t; U u; }",
    })
    Report(project).only("missing-export", "T::T()", "core")


def test_hidden_and_undeclared_gets_both_findings(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        executable "app" { sources = "app.c" }
    """, {"core.c": "int f(void) { return 0; }", "app.c": CALLS_F})
    codes = [code for code, _, _ in Report(project).brief]
    assert codes == ["missing-export", "undeclared-dependency"]


def test_private_dependency_is_not_inherited(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        library "mid" { sources = "mid.c", deps = "core" }
        executable "app" { sources = "app.c", deps = "mid" }
    """, {"core.c": "@API int f(void) { return 0; }", "mid.c": "int m;", "app.c": CALLS_F})
    finding = Report(project).only("undeclared-dependency", "f", "core")
    assert finding["help"] == 'add "core" to the deps of app'


def test_archive_inside_a_dependency_must_be_linked_itself(project):
    lay_out(project, """
        library "util" { kind = "static", sources = "util.c" }
        library "core" { sources = "core.c", deps = "util" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "util.c": "int f(void) { return 0; }",
        "core.c": "int f(void); @API int g(void) { return f(); }",
        "app.c": CALLS_F,
    })
    Report(project).only("undeclared-dependency", "f", "util")


def test_long_cycle_names_each_step(project):
    lay_out(project, """
        library "a" { sources = "a.c" }
        library "b" { sources = "b.c", deps = "a" }
        library "c" { sources = "c.c", deps = "b" }
    """, {
        "a.c": "int top(void); @API int low(void) { return top(); }",
        "b.c": "int low(void); @API int mid(void) { return low(); }",
        "c.c": "int mid(void); @API int top(void) { return mid(); }",
    })
    assert Report(project).only("dependency-cycle", "top", "c")["notes"] == [
        "a needs from c: top",
        "c needs from b: mid",
        "b needs from a: low",
    ]


def test_mutual_need_is_a_cycle_although_nothing_is_declared(project):
    lay_out(project, 'library "a" { sources = "a.c" } library "b" { sources = "b.c" }', {
        "a.c": "int g(void); @API int f(void) { return g(); }",
        "b.c": "int f(void); @API int g(void) { return f(); }",
    })
    assert Report(project).brief == [("dependency-cycle", "f", "a"), ("dependency-cycle", "g", "b")]


@pytest.mark.parametrize("defined, used, offer", [
    ("int width(long) { return 0; }", "int width(int); int main() { return width(1); }",
     "width(long)"),
    ("int widget(int) { return 0; }", "int wigdet(int); int main() { return wigdet(1); }",
     "widget(int)"),
    ("namespace ui { int width() { return 0; } }", "int width(); int main() { return width(); }",
     "ui::width()"),
    ("int width() { return 0; }", 'extern "C" int width(); int main() { return width(); }',
     "width()"),
], ids=["signature", "spelling", "scope", "linkage"])
def test_unresolved_symbol_offers_near_names(project, defined, used, offer):
    lay_out(project, LIBRARY_AND_APP, {"core.cpp": defined, "app.cpp": used})
    (finding,) = Report(project).findings
    assert finding["code"] == "unresolved-symbol"
    assert finding["notes"] == [f"did you mean {offer}, defined in core.cpp?"]


def test_program_without_main(project):
    lay_out(project, 'executable "app" { sources = "app.c" }', {"app.c": "int x;"})
    Report(project).only("unresolved-symbol", "main", "app")


def test_main_may_come_from_an_archive(project):
    lay_out(project, """
        library "runner" { kind = "static", sources = "runner.c" }
        executable "app" { sources = "app.c", deps = "runner" }
    """, {"runner.c": CALLS_F, "app.c": "int f(void) { return 0; }"})
    assert_clean(project)
    project.edit("app.c", "f(", "g(")
    assert users(Report(project).only("unresolved-symbol", "f", "app")) == [("app", "runner.c")]


def test_two_definitions_in_one_image(project):
    lay_out(project, 'library "core" { sources = "*.c" }', {
        "a.c": "int f(void) { return 0; } __attribute__((weak)) int g(void) { return 0; }",
        "b.c": "int f(void) { return 1; } int g(void) { return 1; }",
    })
    assert Report(project).only("duplicate-symbol", "f", "core")["notes"] == ["also defined in b.c"]


def test_same_export_is_a_fault_only_in_one_process(project):
    lay_out(project, """
        library "a" { sources = "f.c" }
        library "b" { sources = "f.c" }
        executable "app" { sources = "app.c", deps = "a" }
        executable "other" { sources = "app.c", deps = "b" }
    """, {"f.c": "@API int f(void) { return 0; }", "app.c": CALLS_F})
    assert Report(project).brief == []
    project.edit("cleave.lua", '"a" { sources = "f.c"', '"a" { sources = "f.c", deps = "b"')
    assert Report(project).brief == []  # the linker drops b, of which a uses nothing
    project.edit("cleave.lua", '"b" { sources = "f.c"', '"b" { sources = "f.c", keep = true')
    Report(project).only("duplicate-symbol", "f", "b")


def test_weak_references_and_hidden_namesakes_are_harmless(project):
    lay_out(project, LIBRARY_AND_APP, {
        "core.c": 'int puts(const char *s) { return !s; } @API int f(void) { return puts(""); }',
        "app.c": """
            int f(void), puts(const char *);
            __attribute__((weak)) int absent(void);
            int main(void) { return absent ? 1 : f() + (puts("hello") < 0); }
        """,
    })
    assert_clean(project)


@MINGW
def test_gnu_ld_for_windows_binds_nothing_to_a_weak_definition(project):
    lay_out(project, 'executable "app" { sources = { "app.c", "f.c" } }', {
        "f.c": "__attribute__((weak)) int f(void) { return 0; }",
        "app.c": CALLS_F,
    })
    finding = Report(project, "--toolchain", "mingw", "--linker", "bfd").only(
        "unresolved-symbol", "f", "app")
    assert "f.c defines it as weak" in finding["help"]


@MINGW
def test_gnu_ld_for_windows_exports_no_weak_definition(project):
    lay_out(project, 'library "core" { sources = { "f.c", "g.c" } }', {
        "f.c": "__declspec(dllexport) __attribute__((weak)) int f(void) { return 0; }",
        "g.c": "int g;",
    })
    flags = "--toolchain", "mingw", "--linker", "bfd"
    finding = Report(project, *flags).only("unresolved-symbol", "f", "core")
    assert finding["message"] == "core exports f, which f.c defines as weak"
    project.write({"g.c": "int f(void) { return 1; }"})
    project.cleave("build", *flags)


@MINGW
def test_a_list_of_exports_leaves_out_what_gnu_ld_cannot_export(project):
    lay_out(project, 'library "core" { sources = "f.c", visibility = "computed", exports = "*" }', {
        "f.c": "__attribute__((weak)) int f(void) { return 0; } int g(void) { return f(); }",
    })
    project.cleave("build", "--toolchain", "mingw", "--linker", "bfd")


@MINGW
def test_a_later_member_clashes_with_what_an_import_library_gave(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        library "util" { kind = "static", keep = true, sources = "util.c" }
        executable "app" { sources = "app.c", deps = { "core", "util" } }
    """, {
        "core.c": "__declspec(dllexport) int f(void) { return 0; }",
        "util.c": "int f(void) { return 1; }",
        "app.c": CALLS_F,
    })
    report = Report(project, "--toolchain", "mingw", "--linker", "bfd")
    assert report.only("duplicate-symbol", "f", "app")["notes"] == ["also defined in core.c"]


def test_reference_declared_hidden_cannot_cross(project):
    lay_out(project, LIBRARY_AND_APP, {
        "core.c": "@API int f(void) { return 0; }",
        "app.c": "#pragma GCC visibility push(hidden)\n" + CALLS_F,
    })
    assert "declares f hidden" in Report(project).only("missing-export", "f", "core")["message"]


def test_version_script_that_hides_a_crossing_symbol(project):
    lay_out(project, """
        library "core" { sources = "core.c", version_script = "core.map" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "core.c": "@API int f(void) { return 0; }",
        "core.map": "V1 { global: g*; local: *; };",
        "app.c": CALLS_F,
    })
    assert "core.map" in Report(project).only("missing-export", "f", "core")["help"]
    project.edit("core.map", "g*", "f*")
    assert_clean(project)


def test_symbol_versions_are_no_duplicates(project):
    lay_out(project, """
        library "core" { sources = { "old.c", "new.c" }, version_script = "core.map" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "old.c": '@API int f1(void) { return 1; } __asm__(".symver f1, f@V1");',
        "new.c": '@API int f2(void) { return 0; } __asm__(".symver f2, f@@V2");',
        "core.map": "V1 { global: f; local: *; }; V2 { global: f; } V1;",
        "app.c": CALLS_F,
    })
    assert_clean(project)


def test_literal_exports_must_be_defined_and_visible(project):
    lay_out(project, """
        module "plugin" { sources = "p.cpp",
                          exports = { "ns::shown", "ns::hid(int)", "gone", "x*" } }
    """, {"p.cpp": "namespace ns { @API void shown() {} void hid(int) {} }"})
    assert Report(project).brief == [
        ("missing-export", "ns::hid(int)", "plugin"),
        ("unresolved-symbol", "gone", "plugin"),
    ]


def test_allowed_name_that_the_host_hides(project):
    lay_out(project, """
        library "host" { sources = "host.c" }
        module "plugin" { sources = "plugin.c", allow_undefined = "host_*" }
    """, {
        "host.c": "int host_f(void) { return 0; }",
        "plugin.c": "int host_f(void), host_g(void); int p(void) { return host_f() + host_g(); }",
    })
    Report(project).only("missing-export", "host_f", "host")


def test_callback_that_the_program_hides(project):
    lay_out(project, """
        library "core" { sources = "core.c", allow_undefined = "on_*" }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "core.c": "int on_start(void); @API int f(void) { return on_start(); }",
        "app.c": "int on_start(void) { return 0; }" + CALLS_F,
    })
    Report(project).only("missing-export", "on_start", "app")
    project.edit("app.c", "int on_start", EXPORT + " int on_start")
    assert_clean(project)


def test_computed_visibility_keeps_an_override_in_force(project):
    lay_out(project, """
        library "core" { sources = { "low.c", "high.c" }, visibility = "computed", parts = {
            part "high" { match = "high.c", deps = "low" }, part "low" { rest = true } } }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "low.c": "__attribute__((weak)) int hook() { return 1; } int g(void) { return hook(); }",
        "high.c": "int g(void); int hook(void) { return 0; } int f(void) { return g(); }",
        "app.c": CALLS_F,
    })
    assert_clean(project)


def test_libraries_in_a_response_file(project):
    lay_out(project, f"""
        executable "app" {{ sources = "app.c", link_flags = "@{project.root}/rsp" }}
    """, {
        "app.c": "double cbrt(double), nope(void); int main(int n) { return cbrt(n) + nope(); }",
        "rsp": "-lm",
    })
    assert Report(project).only("unresolved-symbol", "nope", "app")["notes"] == []


def test_wrapped_and_assigned_symbols(project):
    lay_out(project, """
        executable "app" { sources = "app.c",
                           link_flags = { "-Wl,--wrap=atoi", "-Wl,--defsym=alias=zero" } }
    """, {"app.c": """
        int __real_atoi(const char *), atoi(const char *), alias(void);
        int __wrap_atoi(const char *text) { return __real_atoi(text) - 1; }
        int zero(void) { return 0; }
        int main(void) { return atoi("1") + alias(); }
    """})
    assert_clean(project)


def test_system_library_behind_a_linker_script(project):
    lay_out(project, 'executable "app" { sources = "app.c", links = {} }', {
        "app.c": "double cbrt(double); int main(int n, char **v) { return cbrt(n) != 1 || !v; }",
    })
    Report(project).only("unresolved-symbol", "cbrt", "app")
    project.edit("cleave.lua", "{} }", '"m" }')
    assert_clean(project)


def test_pop_state_brings_back_the_mode_that_was_pushed(project):
    lay_out(project, f"""
        executable "app" {{ sources = "app.c", links = {{ "-L{project.root}", "-Wl,-Bstatic",
            "-Wl,--push-state,--no-as-needed,--pop-state", "vendor", "-Wl,-Bdynamic" }} }}
    """, {"app.c": CALLS_F, "f.c": "int f(void) { return 0; }", "g.c": "int g;"})
    project.run("cc", "-c", "f.c")
    project.run("ar", "rc", "libvendor.a", "f.o")
    project.run("cc", "-shared", "-fPIC", "g.c", "-o", "libvendor.so")
    assert_clean(project)


def test_linker_scripts_in_a_sysroot_name_its_files(project):
    lay_out(project, f"""
        library "core" {{ sources = "core.c", links = "vendor",
            link_flags = {{ "-nostdlib", "--sysroot={project.root}/sdk", "-L=/opt" }} }}
    """, {
        "core.c": "int f(void), g(void); int core(void) { return f() + g(); }",
        "v.c": "int f(void) { return 0; }",
        "sdk/opt/libvendor.so": "GROUP(/opt/libvendor.so.1)",
    })
    project.run("cc", "-shared", "-nostdlib", "v.c", "-o", "sdk/opt/libvendor.so.1")
    Report(project).only("unresolved-symbol", "g", "core")
    project.edit("core.c", " + g()", "")
    project.cleave("build")


@pytest.mark.parametrize("linker, takes_the_first", [
    pytest.param(name, name in ("lld", "mold"), marks=needs(f"ld.{name}"))
    for name in ("bfd", "gold", "lld", "mold")
])
def test_each_linker_chooses_between_archives_as_it_would(project, linker, takes_the_first):
    lay_out(project, """
        library "first" { kind = "static", sources = "broken.c", deps = "second" }
        library "second" { kind = "static", sources = { "f.c", "sound.c" } }
        executable "app" { sources = "app.c", deps = "first" }
    """, {
        "broken.c": "int gone(void); int g(void) { return gone(); }",
        "sound.c": "int g(void) { return 0; }",
        "f.c": "int g(void); int f(void) { return g(); }",
        "app.c": CALLS_F,
    })
    if takes_the_first:
        Report(project, "--linker", linker).only("unresolved-symbol", "gone", "app")
    else:
        assert_clean(project, "--linker", linker)


@needs("mold")
def test_mold_is_asked_whether_a_member_replaces_a_weak_default(project):
    """Release 1.10 keeps the default, and 2.40 pulls the member."""
    lay_out(project, """
        library "hooks" { kind = "static", sources = "strong.c" }
        executable "app" { sources = { "app.c", "weak.c" }, deps = "hooks" }
    """, {
        "strong.c": "int gone(void); int f(void) { return gone(); }",
        "weak.c": "__attribute__((weak)) int f(void) { return 0; }",
        "app.c": CALLS_F,
    })
    project.run("cc", "-c", "strong.c", "weak.c", "app.c")
    project.run("ar", "rcs", "libhooks.a", "strong.o")
    link = project.run("cc", "-fuse-ld=mold", "app.o", "weak.o", "libhooks.a", status=None)
    codes = [finding["code"] for finding in Report(project, "--linker", "mold").findings]
    assert ("unresolved-symbol" in codes) == ("gone" in link.stderr)


def test_hidden_namesake_hides_an_export_of_the_same_image(project):
    lay_out(project, """
        library "core" { sources = { "strong.c", "weak.c" } }
        executable "app" { sources = "app.c", deps = "core" }
    """, {
        "strong.c": "@API int f(void) { return 0; }",
        "weak.c": "__attribute__((weak)) int f(void) { return 1; }",
        "app.c": CALLS_F,
    })
    Report(project).only("missing-export", "f", "core")


def test_outside_library_is_read_again_when_it_changes(project):
    lay_out(project, f"""
        executable "app" {{ sources = "app.c", links = "vendor", link_flags = "-L{project.root}" }}
    """, {"app.c": CALLS_F, "v.c": "int g(void) { return 0; }"})

    def archive():
        project.run("cc", "-c", "v.c")
        project.run("ar", "rcs", "libvendor.a", "v.o")

    Report(project).only("unresolved-symbol", "", "-lvendor")
    archive()
    Report(project).only("unresolved-symbol", "f", "app")
    project.edit("v.c", "g(", "f(")
    archive()
    assert_clean(project)


CLANG_RUNTIMES = pytest.mark.skipif(
    not glob("/usr/lib/clang/*/lib/*/libclang_rt.asan*"), reason="needs libclang-rt"
)


@pytest.mark.parametrize("toolchain, flags", [
    ("gcc", "-fsanitize=address,undefined"),
    ("gcc", "--coverage"),
    ("gcc", "-flto"),
    ("gcc", "-fopenmp -static-libstdc++"),
    pytest.param("clang", "-fsanitize=address,undefined", marks=CLANG_RUNTIMES),
    pytest.param("clang", "--coverage -fprofile-instr-generate", marks=CLANG_RUNTIMES),
    pytest.param("clang", "-flto -fuse-ld=lld", marks=needs("clang", "ld.lld")),
])
def test_instrumented_build_shows_the_real_fault_alone(project, toolchain, flags):
    lay_out(project, """
        library "util" { kind = "static", sources = { "util.cpp", "spare.cpp" } }
        library "idle" { sources = "spare.cpp" }
        library "core" { sources = "core.cpp", deps = "util" }
        executable "app" { sources = "app.cpp", deps = { "core", "util", "idle" } }
    """, {
        "shared.h": "inline int twice(int x) { return x + x; } int util(int), hidden(int);",
        "util.cpp": "int util(int x) { static const int t[] = {1, 2}; return t[x]; }",
        "spare.cpp": "int spare_count; int spare() { return ++spare_count; }",
        "core.cpp": """
            #include "shared.h"
            int hidden(int x) {
            #pragma omp parallel
                delete new int(util(x));
                return twice(x);
            }
        """,
        "app.cpp": '#include "shared.h"\nint main() { return hidden(twice(util(1))); }',
    })
    report = Report(project, "--toolchain", toolchain, env={"CXXFLAGS": flags, "LDFLAGS": flags})
    report.only("missing-export", "hidden(int)", "core")


def test_named_target_does_not_claim_to_have_searched_the_rest(project):
    lay_out(project, """
        library "core" { sources = "core.c" }
        executable "app" { sources = "app.c" }
    """, {"core.c": "@API int f(void) { return 0; }", "app.c": CALLS_F})
    output = project.cleave("build", "app", status=1).output
    assert "not searched: core" in output and "nowhere" not in output
