"""What the manifest's calls and fields do."""

import json

import pytest

from edits import work
from harness import ROOT
from samples import GPU

PROJECT = 'project { name = "p", version = "3.1" }\n'
MAIN = "int main(void) { return 0; }"


def printed(project, manifest, *flags, **options):
    """What a manifest prints."""
    project.write({"cleave.lua": PROJECT + manifest})
    return project.cleave("gen", *flags, **options).stderr.split()


def flags_of(project):
    """Each source's compile command, by the source's name."""
    entries = json.loads((project / "build/compile_commands.json").read_text())
    return {entry["file"].rsplit("/", 1)[1]: entry["arguments"] for entry in entries}


def dynamic(project, file):
    return project.run("readelf", "--wide", "--dynamic", "--dyn-syms", f"build/{file}").stdout


def test_summary_gives_options_and_images(project):
    lines = project.write(GPU).cleave("gen", "-D", "split=yes").stdout.splitlines()
    assert [line.split() for line in lines[1:]] == [
        ["option", "split", "=", "true", "(from", "-D)"],
        ["gpu_host", "lib/libgpu_host.so.1", "1", "source"],
        ["gpu_kernels", "lib/libgpu_kernels.so.1", "1", "source"],
        ["app", "bin/app", "1", "source"],
    ]


def test_option_precedence_and_memory(project):
    manifest = 'print(option { name = "o", default = "default", env = "O" })'
    assert printed(project, manifest) == ["default"]
    assert printed(project, manifest, env={"O": "env"}) == ["env"]
    assert printed(project, manifest) == ["env"]
    assert printed(project, manifest, env={"O": ""}) == ["default"]
    assert printed(project, manifest, "-Do=a b", env={"O": "env"}) == ["a", "b"]
    assert printed(project, manifest, env={"O": "other"}) == ["a", "b"]


def test_boolean_spellings(project):
    for words, value in ("ON tRue Yes 1", "true"), ("off FALSE nO 0", "false"):
        for word in words.split():
            assert printed(project, 'print(option { name = "o" })', f"-Do={word}") == [value]


def test_changed_variable_regenerates(project):
    project.write({"cleave.lua": PROJECT + 'print(getenv "WHO")'})
    assert project.cleave("build", env={"WHO": "a"}).stderr.startswith("a\n")
    assert project.cleave("build", env={"WHO": "a"}).stderr == ""
    assert project.cleave("build", env={"WHO": "b"}).stderr.startswith("b\n")


def test_globs(project):
    project.write({name: "" for name in ("a.c", "b.h", "s/c.c", "s/t/d.c", ".h/e.c", "s/.#f.c")})
    project.write({"other/.cleave/lock": "", "other/gen/g.c": ""})
    (project / "s/loop").symlink_to("..")
    manifest = """for _, p in ipairs { "*.c", "**/*.c", "s/**", "*/?.c", "s/**.c", "no/*" } do
        print(table.concat(glob(p), ",") .. ";") end"""
    assert printed(project, manifest) == [
        "a.c;",
        "a.c,s/c.c,s/t/d.c;",
        "s/c.c,s/t/d.c;",
        "s/c.c;",
        "s/c.c,s/t/d.c;",
        ";",
    ]


def test_probes_are_answered_once(project, tmp_path):
    log = tmp_path / "log"
    project.write({"cc": f'#!/bin/sh\necho >>"{log}"\nexec gcc "$@"\n'})
    (project / "cc").chmod(0o755)
    manifest = """print(has_header "stdio.h", has_header "cstddef", has_header "absent.h",
        has_function "memcpy", has_function "absent", has_flag "-Wall", has_flag "-Wno-absent",
        has_flag "-fno-rtti", has_language "c", target.os, target.format, target.compiler)"""
    answers = "true true false true false true false true true linux elf gcc".split()
    assert printed(project, manifest, env={"CC": str(project / "cc")}) == answers
    asked = log.read_text()
    assert printed(project, manifest) == answers
    assert log.read_text() == asked != ""


def test_rules_place_sources_in_order(project):
    project.write({f"lib/{name}.c": "" for name in ("k1", "k2", "f1", "other", "gone")})
    project.write(
        {
            "cleave.lua": PROJECT + 'include "lib/cleave.lua"',
            "lib/cleave.lua": """
            library "x" { sources = { "*.c", "./k1.c", false, { {} } }, exclude = "gone.c",
              parts = {
              part "left" { rest = true },
              part "kernels" { match = "k*", except = "k2.c" },
              part "numbered" { match = function(path) return path:find "^%a%d" end },
            } }
        """,
        }
    )
    project.cleave("gen")
    defines = {
        name: [f for f in flags if "_BUILD_" in f] for name, flags in flags_of(project).items()
    }
    parts = {"k1.c": "KERNELS", "k2.c": "NUMBERED", "f1.c": "NUMBERED", "other.c": "LEFT"}
    assert defines == {
        name: ["-DX_BUILD_MAIN_LIB", f"-D{part}_BUILD_MAIN_LIB"] for name, part in parts.items()
    }
    explanation = project.cleave("explain", "lib/k2.c").stdout
    assert "lib/k2.c is in part numbered of x" in explanation
    assert 'part kernels (lib/cleave.lua:4): except "k2.c" leaves it out' in explanation


def test_settings_reach_just_whom_they_should(project):
    project.write({f"{name}.c": "" for name in ("base", "mid", "p1", "p2", "app")})
    project.write(
        {
            "cxx.cpp": "",
            "cleave.lua": """
        project { name = "p", defines = "ALL", std = { c = "c99", cxx = "c++14" } }
        library "face" { kind = "interface", public = { defines = "FACE" } }
        library "base" { sources = "base.c", defines = "BASE", public = { defines = "BASE_P" } }
        library "mid" { sources = "mid.c", deps = "base", public = { deps = "face" } }
        library "two" { sources = "p?.c", public = { defines = "TWO_P" }, parts = {
          part "one" { match = "p1.c", defines = "ONE", deps = "base" },
          part "rest" { rest = true },
        } }
        executable "app" {
          sources = { "app.c", "cxx.cpp" }, deps = { "mid", "one" }, std = { c = "c11" },
          cflags = "-DC", cxxflags = "-DCXX", file_flags = { match = "app.c", flags = "-O3" },
        }
    """,
        }
    )
    project.cleave("gen", "--buildtype", "release", env={"CFLAGS": "-O1"})
    flags = flags_of(project)
    seen = {
        name: {f[2:] for f in each if f.startswith("-D") and "_BUILD_" not in f} - {"ALL", "NDEBUG"}
        for name, each in flags.items()
    }
    assert seen == {
        "base.c": {"BASE", "BASE_P"},
        "mid.c": {"BASE_P", "FACE"},
        "p1.c": {"TWO_P", "ONE", "BASE_P"},
        "p2.c": {"TWO_P"},
        "app.c": {"FACE", "TWO_P", "C"},
        "cxx.cpp": {"FACE", "TWO_P", "CXX"},
    }
    assert [f for f in flags["app.c"] if f.startswith("-O")] == ["-O2", "-O1", "-O3"]
    assert {"-std=c11", "-DALL", "-DNDEBUG", "-fvisibility=hidden"} <= set(flags["app.c"])
    assert "-fPIC" in flags["base.c"] and "-fPIC" not in flags["app.c"]
    assert "-std=c++14" in flags["cxx.cpp"]


def test_project_deps_spare_what_they_stand_on(project):
    project.write(
        {
            "low.c": "",
            "high.c": "",
            "app.c": MAIN,
            "cleave.lua": """
        project { name = "p", deps = "high" }
        library "low" { sources = "low.c" }
        library "high" { sources = "high.c", deps = "low", public = { defines = "HIGH" } }
        executable "app" { sources = "app.c" }
    """,
        }
    )
    project.cleave("gen")
    assert {name for name, flags in flags_of(project).items() if "-DHIGH" in flags} == {
        "high.c",
        "app.c",
    }


def test_static_library_brings_its_dependencies_and_stays_private(project):
    project.write(
        {
            "root.cpp": '#include <cmath>\n#include <string>\nextern "C" int root(int x)'
            "{ return std::cbrt(x) + std::to_string(x).size(); }",
            "outer.c": "int root(int); int outer(int x) { return root(x); }",
            "top.c": '#include "top_export.h"\nint outer(int);'
            "TOP_API int top(void) { return outer(8); }",
            "answer.S": "#define WORD 38\n.data\n.globl answer\nanswer: .long WORD\n"
            '.section .note.GNU-stack,"",%progbits\n',
            "app.c": "int top(void); extern int answer; int main(void) { return top() + answer; }",
            "cleave.lua": PROJECT
            + """
            library "root" { kind = "static", sources = "root.cpp", links = "m" }
            library "outer" { kind = "static", sources = "outer.c", deps = "root",
                              visibility = "default" }
            library "top" { sources = "top.c", deps = "outer" }
            executable "app" { sources = { "app.c", "answer.S" }, deps = "top" }
        """,
        }
    )
    project.cleave("run", "app", status=41)
    assert " outer" not in dynamic(project, "lib/libtop.so")


def test_file_names(project):
    project.write(
        {
            "a.c": MAIN,
            "cleave.lua": PROJECT
            + """
        library("a", { sources = "a.c", links = ":libm.so.6" })
        library "b" { sources = "a.c", soversion = false }
        library "c" { sources = "a.c", soversion = 7, output_name = "sea" }
        library "d" { sources = "a.c", kind = "static" }
        module "e" { sources = "a.c" }
        module "f" { sources = "a.c", suffix = ".abi3.so" }
        executable "g" { sources = "a.c", output_name = "gee" }
    """,
        }
    )
    project.cleave("build")
    assert sorted(path.name for path in (project / "build").glob("[lb]i[bn]/*")) == (
        "e.so f.abi3.so gee liba.so liba.so.3 libb.so libd.a libsea.so libsea.so.7".split()
    )
    assert "soname: [libsea.so.7]" in dynamic(project, "lib/libsea.so")


def test_package_and_library_by_path_run_without_a_search_path(project):
    project.write(
        {
            "ext/one.c": "int one(void) { return 1; }",
            "ext2/two.c": "int two(void) { return 2; }",
            "ext/one.pc": "Name: one\nDescription: d\nVersion: 1.5\nCflags: -DFOUR=4\n"
            "Libs: -L${pcfiledir} -lone\n",
            "app.c": "int one(void), two(void); int main(void) { return one() + two() + FOUR; }",
            "cleave.lua": PROJECT
            + """
            assert(pkg { name = "one", version = "2", required = false } == false)
            executable "app" { sources = "app.c", links = "ext2/libtwo.so",
              deps = { pkg { name = "one", version = ">=1.2" },
                       pkg { name = "no", required = false } } }
        """,
        }
    )
    project.run("cc", "-shared", "-o", "ext/libone.so", "ext/one.c")
    project.run("cc", "-shared", "-Wl,-soname,libtwo.so", "-o", "ext2/libtwo.so", "ext2/two.c")
    project.cleave("run", "app", env={"PKG_CONFIG_PATH": str(project / "ext")}, status=7)
    project.edit("ext/one.pc", "FOUR=4", "FOUR=14")
    project.cleave("run", "app", status=17)


def test_prebuilt_archive_splits_by_member(project):
    project.write(
        {
            "x/same.c": "int low(void) { return 1; }",
            "y/same.c": "int lower(void) { return 2; }",
            "high.c": "int low(void), lower(void); int high(void) { return low() + lower(); }",
            "app.c": "int high(void); int main(void) { return high(); }",
            "cleave.lua": PROJECT
            + """
            library "all" { objects = "libx.a", parts = {
              part "top" { match = "libx.a(high.o)", deps = "bottom" },
              part "bottom" { rest = true },
            } }
            executable "app" { sources = "app.c", deps = "all" }
        """,
        }
    )
    for stem in "x/same", "y/same", "high":
        project.run("cc", "-fPIC", "-c", f"{stem}.c", "-o", f"{stem}.o")
    project.run("ar", "qc", "libx.a", "x/same.o", "y/same.o", "high.o")
    project.cleave("run", "app", status=3)
    assert work(project.cleave("build")) == []


@pytest.mark.parametrize("split", ["ON", "OFF"])
def test_version_script_applies_to_parts_and_umbrella(project, split):
    project.write(GPU).write({"gpu.map": "GPU_1 { global: block_size; lanes; fill*; local: *; };"})
    project.edit(
        "cleave.lua", "split = split,", 'split = split, version_script = "gpu.map", keep = true,'
    )
    project.cleave("run", "app", f"-Dsplit={split}")
    host = dynamic(project, "lib/libgpu_host.so.1")
    assert "block_size@@GPU_1" in host and "cleave_anchor_gpu_host" in host
    assert "GPU_1" in project.run("readelf", "-V", "build/lib/libgpu.so.1").stdout


def test_configure_file(project):
    project.write(
        {
            "in": '#cmakedefine ON "@TEXT@"\r\n#  cmakedefine OFF 1\n#cmakedefine01 ON\n'
            "#cmakedefine01 ZERO\n@N@ a@b.c @TYPO@",
        }
    )
    output = printed(
        project,
        """print(configure_file { input = "in", output = "sub/out.h",
        values = { ON = true, OFF = false, ZERO = 0, TEXT = "100% @N@", N = 4 } })""",
    )
    assert output[:2] == [str(project / "build/gen/sub/out.h"), "in:5:"]
    assert (project / "build/gen/sub/out.h").read_bytes() == (
        b'#define ON "100% @N@"\n/* #undef OFF */\n#define ON 1\n#define ZERO 0\n4 a@b.c \n'
    )


def test_reference_is_current(project):
    page = (ROOT / "docs/manifest-fields.md").read_text()
    assert project.cleave("step-manual", "fields").stdout == page


def test_annotations_are_lua_and_cover_every_call(project):
    text = project.cleave("step-manual", "annotations").stdout
    project.write({"meta.lua": text.encode()})
    manifest = """local stubs = {} assert(load(read_file "meta.lua", "meta", "t", stubs))()
        for name in pairs(stubs) do assert(_G[name], name) print(name) end"""
    assert len(printed(project, manifest)) == 28
