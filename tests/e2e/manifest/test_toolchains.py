"""The same split library on every toolchain and linker."""

import shutil

import pytest

from harness import needs
from samples import GPU

MINGW = needs("x86_64-w64-mingw32-g++")
CLANG_CL = needs("clang-cl", "lld-link")
AARCH64 = needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
MACOS = needs("clang", "ld64.lld", "llvm-objdump")

# A part that nothing names, and that changes the program's result if it is loaded.
REGISTERING = {
    **GPU,
    "gpu/register.cpp": """
        extern "C" {
        #include "gpu.h"
        }
        static int registered = lanes[0] += 5;
    """,
    "cleave.lua": GPU["cleave.lua"]
    .replace('"gpu/*.c"', '{ "gpu/*.c", "gpu/*.cpp" }')
    .replace(
        "parts = {",
        'parts = { part "gpu_ops" { match = "**/*.cpp", deps = "gpu_host" },',
    ),
}


def runs_split_and_merged(project, *flags):
    """A program built one way also runs on the libraries built the other way."""
    project.write(REGISTERING)
    for split in "ON", "OFF":
        project.cleave("run", "app", f"-B{split}", f"-Dsplit={split}", *flags, status=5)
    first, second = (min((project / split / "bin").glob("app*")) for split in ("ON", "OFF"))
    shutil.move(first, project / "held")
    shutil.move(second, first)
    shutil.move(project / "held", second)
    return first, second


@pytest.mark.parametrize(
    "compiler, linker",
    [
        pytest.param(compiler, linker, marks=needs(compiler, f"ld.{linker}"))
        for compiler, linker in (("gcc", "bfd"), ("gcc", "gold"), ("clang", "lld"), ("gcc", "mold"))
    ],
)
def test_elf_linkers(project, compiler, linker):
    for program in runs_split_and_merged(project, "--toolchain", compiler, "--linker", linker):
        project.run(program, status=5)


@AARCH64
def test_aarch64(project):
    for program in runs_split_and_merged(project, "--toolchain", "aarch64-linux-gnu"):
        project.run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program, status=5)


@pytest.mark.parametrize(
    "toolchain", [pytest.param("mingw", marks=MINGW), pytest.param("clang-cl", marks=CLANG_CL)]
)
def test_windows(project, wine, toolchain):
    for program in runs_split_and_merged(project, "--toolchain", toolchain):
        project.run("wine", program, status=5)


@MACOS
def test_macos_programs_record_only_the_umbrella_which_reexports(project):
    project.write(REGISTERING).cleave("build", "--toolchain", "macos")

    def loads(file):
        return project.run("llvm-objdump", "--macho", "--dylibs-used", f"build/{file}").stdout

    assert loads("lib/libgpu.dylib").count("reexport") == 3
    assert "@rpath/libgpu.1.dylib" in loads("bin/app") and "libgpu_" not in loads("bin/app")
    project.cleave("build", "-Dsplit=OFF")
    assert (project / "build/lib/libgpu_ops.1.dylib").resolve().name == "libgpu.1.dylib"
    assert "@rpath/libgpu.1.dylib" in loads("bin/app")


@pytest.mark.parametrize(
    "toolchain",
    [
        pytest.param("mingw", marks=MINGW),
        pytest.param("clang-cl", marks=CLANG_CL),
        pytest.param("macos", marks=MACOS),
    ],
)
def test_every_kind_of_target_links_and_tracks_headers(project, toolchain):
    project.write(
        {
            "a dir/value.h": "#define VALUE 1",
            "a dir/inner.c": '#include "value.h"\nint inner(void) { return VALUE; }',
            "kept.c": "int kept;",
            "plain.c": "int inner(void); int plain(void) { return inner(); }",
            "plugin.c": '#include "plain_export.h"\n#ifdef _WIN32\n__declspec(dllexport)\n#else\n'
            "PLAIN_API\n#endif\nint entry(void) { return 1; }",
            "app.c": "int plain(void); int main(void) { return plain(); }",
            "cleave.lua": """
            project { name = "p", std = { c = "c11" } }
            assert(has_flag "-Wall" and not has_flag "-fabsent" and has_header "stddef.h")
            library "inner" { kind = "static", sources = "a dir/inner.c" }
            library "kept" { kind = "static", sources = "kept.c", keep = true }
            library "plain" { sources = "plain.c", deps = { "inner", "kept" },
                              visibility = "default" }
            module "plugin" { sources = "plugin.c", exports = "entry" }
            executable "app" { sources = "app.c", deps = "plain" }
        """,
        }
    )
    project.cleave("build", "--toolchain", toolchain)
    assert "no work to do" in project.cleave("build").stdout
    project.edit("a dir/value.h", "1", "2")
    assert "inner.c" in project.cleave("build").stdout


@AARCH64
def test_tool_runs_through_the_runner(project):
    project.write(
        {
            "tool.c": "#include <stdio.h>\n"
            'int main(int c, char **v) { fputs("arm", fopen(v[1], "w")); }',
            "cleave.lua": """project { name = "p" } executable "tool" { sources = "tool.c" }
            generate { outputs = target.arch, command = { "{tool:tool}", "{out}" } }""",
        }
    )
    project.cleave("build", "--toolchain", "aarch64-linux-gnu")
    assert (project / "build/gen/aarch64").read_text() == "arm"


def test_own_toolchain_file(project):
    project.write(GPU).write(
        {
            "mine.lua": """
        return { extends = "gcc", compile = { debug = "-Og" }, runner = { "env", "A=1" } }
    """
        }
    )
    project.cleave("test", "--toolchain", "mine.lua")
    assert " -Og " in (project / "build/build.ninja").read_text()
    project.edit("mine.lua", "debug", "debgu")
    report = project.cleave("build", status=2).stderr
    assert report.startswith("mine.lua:1: error: unknown field 'debgu'") and "'debug'" in report


@pytest.mark.parametrize(
    "flags, env",
    [
        ([], {"CC": "'my tools/cc' -w"}),
        (["--launcher", "'my tools/wrap'"], {}),
        (["--toolchain", "my tools/mine.lua"], {}),
    ],
)
def test_a_program_may_be_named_by_a_relative_path(project, flags, env):
    project.write(GPU).write(
        {
            "my tools/cc": '#!/bin/sh\necho "$@" >> "${0%/*}/log"; exec cc "$@"',
            "my tools/wrap": '#!/bin/sh\necho "$@" >> "${0%/*}/log"; exec "$@"',
            "my tools/mine.lua": 'return { programs = { c = "./cc" } }',
        }
    )
    project.run("chmod", "+x", "my tools/cc", "my tools/wrap")
    project.cleave("test", *flags, env=env)
    assert "gpu/host.c" in (project / "my tools/log").read_text()


def test_missing_compiler_is_reported_at_the_target(project):
    report = project.write(REGISTERING).cleave("gen", env={"CXX": "absent++"}, status=2).stderr
    assert "cleave.lua:4: error: 'gpu/register.cpp' needs a C++ compiler, but absent++" in report
