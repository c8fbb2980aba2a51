"""`configure_file`, the placeholders of `generate`, native tools and Windows sources."""

import pytest

from harness import needs

PROJECT = 'project { name = "p", defines = "N=41" }\n'
MINGW = needs("x86_64-w64-mingw32-gcc")
CLANG_CL = needs("clang-cl", "lld-link", "llvm-windres")
WINDOWS_TOOLCHAINS = [pytest.param("mingw", marks=MINGW), pytest.param("clang-cl", marks=CLANG_CL)]

TEMPLATE = """\
@my-lib_V@ @a.b@ @7Z@ a@b c@ @@ ${a.b} ${X_${a.b}} $ ${ABSENT}| $ENV{SEEN} @TEXT@
/* x */ #cmakedefine ON ${7Z}
  # cmakedefine OFF @ABSENT@
\t#  cmakedefine01 ON // more
#cmakedefine01 OFF
#cmakedefineX ON
#cmakedefine01 LOST
#cmakedefine01 WORD\r
${}|$CACHE{ABSENT}|the last line has no end"""
VALUES = {"my-lib_V": "1.2", "a.b": "q", "7Z": "z", "X_q": "in", "ON": "1", "OFF": "no"}
VALUES |= {"TEXT": "@7Z@ ${7Z} %1", "LOST": "z-NOTFOUND", "WORD": "z-notfound"}


AUTOCONF_TEMPLATE = """\
/* Write to a@b.c, or @ON@ at ${ON}. */
#undef ON
#undef OFF
#undef ZERO
#ifndef TEXT
# undef TEXT
#endif
#  undef ABSENT
#define KEPT 2
"""


@needs("autoconf")
def test_configure_file_agrees_with_autoconf(project):
    values = """ON = true, OFF = false, ZERO = 0, TEXT = '"a @ON@ %1"' """
    call = f'input = "in", output = "out", autoconf = true, values = {{ {values} }}'
    project.write(
        {
            "in": AUTOCONF_TEMPLATE,
            "cleave.lua": PROJECT + f"configure_file {{ {call} }}",
            "configure.ac": "AC_INIT\nAC_CONFIG_HEADERS([out:in])\nAC_DEFINE([ON])\n"
            'AC_DEFINE([ZERO], [0])\nAC_DEFINE([TEXT], ["a @ON@ %1"])\nAC_OUTPUT\n',
        }
    )
    assert project.cleave("gen").stderr == ""
    project.run("sh", "-c", "autoconf && ./configure")
    _banner, expected = (project / "out").read_text().split("\n", 1)
    assert (project / "build/gen/out").read_text() == expected


@needs("cmake")
@pytest.mark.parametrize("at_only", [False, True])
def test_configure_file_agrees_with_cmake(project, at_only):
    script = "".join(f"set({name} [[{value}]])\n" for name, value in VALUES.items())
    values = ", ".join(f'["{name}"] = "{value}"' for name, value in VALUES.items())
    call = f'input = "in", output = "out", at_only = {str(at_only).lower()}, values = {{{values}}}'
    project.write(
        {
            "in": TEMPLATE.encode(),
            "s.cmake": "cmake_minimum_required(VERSION 3.13)\n"
            f"{script}configure_file(in theirs {'@ONLY' * at_only})",
            "cleave.lua": f"{PROJECT}configure_file {{ {call} }}",
        }
    )
    project.run("cmake", "-P", "s.cmake", env={"SEEN": "seen"})
    warned = "'ABSENT' is not in" in project.cleave("gen", env={"SEEN": "seen"}).stderr
    assert (project / "build/gen/out").read_bytes() == (project / "theirs").read_bytes()
    assert warned != at_only


def test_the_compiler_and_standard_output(project):
    manifest = """
        generate { command = { "{cc}", "{cflags}", "-E", "-P", "{in}" }, inputs = "n.c",
          stdout = "n.txt" }
        generate { command = { find_program "sh", "-c", "echo ${0} | awk '{print}'", path "n.c" },
          stdout = "path.txt" }
        assert(find_program "no-such-program" == false)
    """
    project.write({"cleave.lua": PROJECT + manifest, "n.c": "N\n"}).cleave("build")
    assert (project / "build/gen/n.txt").read_text() == "41\n"
    assert (project / "build/gen/path.txt").read_text() == f"{project / 'n.c'}\n"


@pytest.mark.parametrize(
    "word", ["{output}", "-o{ot}", "{tools:x}", "{tool:}", "{depfile}", "cat {input} >x", "{zebra}"]
)
def test_a_wrong_placeholder_is_an_error(project, word):
    manifest = f'{PROJECT}generate {{ command = {{ "sh", "{word}" }}, outputs = "x" }}'
    errors = project.write({"cleave.lua": manifest}).cleave("gen", status=2).stderr
    assert "cleave.lua:2" in errors and word[word.index("{") : word.index("}")] in errors


@MINGW
def test_a_native_tool_runs_here(project):
    manifest = """
        local header = generate { command = "{tool:tool}", stdout = "os.h" }
        library "base" { kind = "static", sources = "base.c", public = { include_dirs = "own" } }
        executable "tool" { sources = "tool.c", deps = "base", native = true }
        executable "app" { sources = { "app.c", header } }
    """
    project.write(
        {
            "cleave.lua": PROJECT + manifest,
            "own/base.h": '#define WORD "one"\nint base(void);\n',
            "base.c": "int base(void) { return N + sizeof(long); }\n",
            "tool.c": '#include <stdio.h>\n#include "base.h"\n'
            'int main(void) { printf("// %s %d", WORD, base()); }\n',
            "app.c": '#include "os.h"\nint main(void) {}\n',
        }
    )
    project.cleave("build", "--toolchain", "mingw")
    assert (project / "build/gen/os.h").read_text() == "// one 49"
    project.edit("own/base.h", "one", "two")
    project.cleave("build")
    assert (project / "build/gen/os.h").read_text() == "// two 49"


WINDOWS_SOURCES = {
    "cleave.lua": PROJECT + 'library "x" { sources = { "x.c", "x.def", "list.def", "w/x.rc" } }',
    "x.c": "int first(void) { return 1; }\nint second(void) { return 2; }\n",
    "x.def": "EXPORTS\n  first @7\n",
    "list.def": "ITEM(a)\n",
    "w/x.rc": '#include "id.h"\nID RCDATA "data.bin"\n',
    "w/id.h": "#define ID N\n",
    "w/data.bin": "first payload",
}


@MINGW
@pytest.mark.parametrize(
    "maker",
    [
        'generate { command = { "cp", "{in}", "{out}" }, inputs = "list", outputs = "x.def" }',
        'configure_file { input = "list", output = "x.def" }',
    ],
)
def test_a_generated_module_definition_is_used(project, maker):
    macros = 'configure_file { input = "list.def", output = "macros.def" }'
    manifest = PROJECT + f'library "x" {{ sources = {{ "x.c", {macros}, {maker} }} }}'
    project.write(WINDOWS_SOURCES).write({"cleave.lua": manifest})
    for name in ("first", "second"):
        project.write({"list": f"EXPORTS\n{name}\n"}).cleave("build", "--toolchain", "mingw")
        listing = project.run("x86_64-w64-mingw32-objdump", "-p", "build/bin/libx.dll").stdout
        assert [it for it in ("first", "second") if f"] {it}\n" in listing] == [name]


RESOURCE_SCRIPT = """\
#include "deep.h"
#include "outside.h"
#include "config.h"
#include "loose.h"
#ifdef PRIVATE
#error
#endif
1 RCDATA { DEEP OUTSIDE CONFIG LOOSE PUBLIC NEAREST }
"""


@pytest.mark.parametrize("toolchain", WINDOWS_TOOLCHAINS)
def test_a_resource_script_sees_what_the_sources_do(project, toolchain):
    manifest = r"""
        project { name = "p", defines = 'NEAREST="project"' }
        local function header(name, macro, text)
          return generate { command = { "echo", ('#define %s "%s"'):format(macro, text) },
            stdout = name }
        end
        header("loose.h", "LOOSE", "four ")
        library "other" { kind = "interface", headers = header("config.h", "CONFIG", "other's") }
        library "deep" { kind = "interface", headers = header("config.h", "CONFIG", "three "),
          public = { include_dirs = "deep", deps = pkg { name = "outside", system = true } } }
        library "near" { kind = "static", sources = "x.c", defines = "PRIVATE",
          public = { deps = "deep", flags = { "-D", 'PUBLIC="five "' } } }
        executable "app" { sources = { "app.c", "app.rc" }, deps = "near",
          defines = [[NEAREST="it's $x; `y` & <z>"]] }
    """
    project.write(
        {
            "cleave.lua": manifest,
            "app.rc": RESOURCE_SCRIPT,
            "app.c": "int main(void) { return 0; }\n",
            "x.c": "int x;\n",
            "deep/deep.h": '#define DEEP "one "\n',
            "pc/outside.h": '#define OUTSIDE "two "\n',
            "pc/outside.pc": "Name: o\nDescription:\nVersion: 1\nCflags: -I${pcfiledir} -Wall\n",
        }
    )
    project.cleave("gen", "--toolchain", toolchain, env={"PKG_CONFIG_PATH": str(project / "pc")})
    project.run("ninja", "-C", "build", "gen/resources/app/0.o")
    built = project / "build/gen/resources/app/0.o"
    assert b"one two three four five it's $x; `y` & <z>" in built.read_bytes()
    project.edit("cleave.lua", "five", "FIVE")
    project.cleave("build")
    assert b"four FIVE" in built.read_bytes()


@MINGW
def test_a_tool_with_resources_does_not_wait_for_its_own_output(project):
    manifest = """executable "tool" { sources = { "tool.c", "w/x.rc" } }
        generate { command = "{tool:tool}", stdout = "made.h" }"""
    project.write(WINDOWS_SOURCES | {"cleave.lua": PROJECT + manifest, "tool.c": "int main() {}"})
    project.cleave("build", "tool", "--toolchain", "mingw")


def test_windows_sources_are_passed_over_elsewhere(project):
    project.write(WINDOWS_SOURCES).cleave("build")


@pytest.mark.parametrize(
    "toolchain, dll",
    [
        pytest.param("mingw", "libx.dll", marks=MINGW),
        pytest.param("clang-cl", "x.dll", marks=CLANG_CL),
    ],
)
def test_resources_and_module_definitions(project, toolchain, dll):
    project.write(WINDOWS_SOURCES)
    project.edit("cleave.lua", "library", 'executable "a" { sources = "a.c", deps = "x" } library')
    project.write({"a.c": "int first(void);\nint main(void) { return first(); }\n"})
    project.cleave("build", "--toolchain", toolchain)
    assert b"first payload" in (project / "build/bin" / dll).read_bytes()
    project.write({"w/data.bin": "later payload"}).cleave("build")
    assert b"later payload" in (project / "build/bin" / dll).read_bytes()
    project.write({"a.c": "int second(void);\nint main(void) { return second(); }\n"})
    assert "missing-export" in project.cleave("build", status=1).output
