"""What the probes answer, on this machine and for others."""

import pytest

from harness import needs

TOOLCHAINS = {
    "gcc": ("gcc", 8),
    "clang": ("clang", 8),
    "mingw": ("x86_64-w64-mingw32-gcc", 4),
}


def generate(project, text, *flags, **options):
    manifest = f'project {{ name = "p" }}\n{text}'
    return project.write({"cleave.lua": manifest}).cleave("gen", *flags, **options)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs(row[0])) for name, row in TOOLCHAINS.items()]
)
def test_types_symbols_and_code(project, name):
    project.write({"own/s.h": "struct s { char a[WIDTH]; int bit : 1; };\nenum { RED };\n"})
    text = f"""
        local own = {{ headers = "s.h", include_dirs = "own", defines = "WIDTH=1000" }}
        assert(sizeof "long" == {TOOLCHAINS[name][1]} and sizeof "struct s" == false)
        assert(sizeof("struct s", own) == 1004)
        assert(has_member("struct s", "bit", own) and not has_member("struct s", "b", own))
        assert(has_symbol("RED", own) and has_symbol("WIDTH", own) and not has_symbol("s", own))
        assert(has_function "cbrt" and has_function("puts", {{ headers = "stdio.h" }}))
        assert(not has_function("puts", own))
        local call = "int f(void); int main(void) {{ return f(); }}"
        assert(compiles {{ code = call }} and not compiles {{ code = call, link = true }})
        assert(compiles {{ code = "namespace n {{}}", language = "cxx" }})
        assert(has_flag "-Wno-format-security" and has_flag "-Wformat-security")
        assert(not has_flag "-Wno-absent")
        assert(has_flag "-Wl,--gc-sections" and not has_flag "-Wl,--bogus")
        if target.compiler == "gcc" then -- MinGW compiles with it, but has no runtime for it
          assert(has_flag "-fsanitize=undefined" == (target.os == "linux"))
        end
    """
    generate(project, text, "--toolchain", name)


def test_libraries_and_linker_words(project):
    text = """
        assert(has_function("cbrt", { links = "m" }) and not has_function("cbrt", { links = {} }))
        assert(not has_function "lchflags" and not has_function "revoke") -- absent, and a stub
        assert(has_flag "-Wl,-z,now" and not has_flag "-Wl,-z,bogus")
        assert(sizeof "int" == 4 and target.buildtype == "debug")
    """
    generate(project, text, env={"CFLAGS": "-O2 -flto -Wall -Wextra -Werror"})


@needs("clang", "ld64.lld")
def test_a_toolchain_that_has_no_c_library(project):
    text = 'assert(sizeof "long" == 8 and has_symbol("NULL", { headers = "stddef.h" }))'
    generate(project, text, "--toolchain", "macos")


def test_an_edited_header_is_probed_again(project):
    text = 'print(sizeof("T", { headers = "t.h", include_dirs = "own" }))'
    project.write({"own/t.h": "typedef char T[3];"})
    assert generate(project, text).stderr.startswith("3\n")
    project.write({"own/t.h": "typedef char T[33];"})
    assert generate(project, text).stderr.startswith("33\n")


@pytest.mark.parametrize(
    "call, message",
    [
        ('has_function("f", "f.h")', "must be a table"),
        ('has_header("f.h", { header = "g.h" })', "did you mean 'headers'"),
        ('has_member "struct s"', "'member' must be"),
        ('has_function "puts()"', "must be a name, such as"),
        ('has_symbol("EOF", { headers = "stddef.h;stdio.h" })', "must be one header"),
        ('glob("*.c", "*.h")', "too many arguments"),
    ],
)
def test_an_argument_is_never_ignored(project, call, message):
    errors = generate(project, call, status=2).stderr
    assert "cleave.lua:2" in errors and message in errors


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs(row[0])) for name, row in TOOLCHAINS.items()]
)
def test_a_name_counts_only_if_the_headers_give_it(project, name):
    header = """
        namespace n { inline void f(int) {} inline void f(long) {} enum { E }; struct T {};
          template <class X> struct V {}; void undefined(); }
    """
    text = """
        local own = { headers = "n.h", include_dirs = ".", language = "cxx" }
        assert(has_symbol("n::E", own) and has_symbol("n::f", own) and has_function("::n::f", own))
        for _, name in ipairs { "n::T", "n::V", "n::g", "f", "n::undefined" } do
          assert(not has_symbol(name, own), name)
        end
        assert(not has_symbol "count" and not has_symbol("strlen", { headers = "stddef.h" }))
        assert(has_function "__builtin_expect" and not has_function "__builtin_absent")
    """
    generate(project.write({"n.h": header}), text, "--toolchain", name)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs(row[0])) for name, row in TOOLCHAINS.items()]
)
@pytest.mark.parametrize("language", ["c", "cxx"])
def test_an_intrinsic_needs_no_library(project, name, language):
    text = f"""
        local own = {{ headers = "i.h", include_dirs = ".", language = "{language}" }}
        assert(has_symbol("intrinsic", own) and has_function("intrinsic", own))
        assert(not has_symbol("undefined", own) and not has_function("undefined", own))
    """
    header = """
        #ifdef __clang__ // as each compiler's own headers have it
        static inline __attribute__((always_inline)) void intrinsic(void) {}
        #else
        extern inline __attribute__((gnu_inline, always_inline)) void intrinsic(void) {}
        #endif
        void undefined(void);
    """
    generate(project.write({"i.h": header}), text, "--toolchain", name)


@pytest.mark.parametrize(
    "probe",
    [
        'has_header("c.h", { include_dirs = config .. "/.." })',
        'has_symbol("A", { headers = config })',
        'sizeof("T", { flags = { "-include", config } })',
        "compiles { code = ('#include \"%s\"'):format(config) }",
    ],
)
def test_a_probe_of_a_generated_file_is_refused(project, probe):
    text = f'local config = configure_file {{ input = "c.in", output = "c.h" }}\n{probe}'
    errors = generate(project.write({"c.in": ""}), text, status=2).stderr
    assert "cleave.lua:3" in errors and "cannot read generated files" in errors


def test_questions_as_other_build_systems_spell_them(project):
    text = """
        assert(has_header "<stdio.h>" and has_symbol("EOF", { headers = "<stdio.h>" }))
        assert(has_flag "-Wall -Wextra" and not has_flag "-Wall -Wabsent")
        assert(has_flag "-z now" and not has_flag "-Xlinker --bogus")
        assert(sizeof("int", { flags = "-flto" }) == 4)
    """
    generate(project, text)


def test_the_log_says_why_even_if_the_manifest_fails(project):
    for _ in "asked", "cached":
        generate(project, 'assert(compiles { code = "int a = absent;" })', status=2)
        log = project / "build/.cleave/probes.log"
        assert log.read_text().startswith("cleave.lua:2: no\nint a = absent;\n$ ")
        assert "undeclared" in log.read_text()
        log.unlink()
