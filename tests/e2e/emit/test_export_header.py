"""What the generated macros mean to each compiler."""

import json

import pytest

from harness import needs
from samples import GPU

VISIBLE = '__attribute__((__visibility__("default")))'
HIDDEN = '__attribute__((__visibility__("hidden")))'
EXPORT, IMPORT = "__declspec(dllexport)", "__declspec(dllimport)"


def expand(project, macros, *flags, header="gpu_export.h"):
    project.write({"use.c": f'#include "{header}"\n' + "|".join(macros.split())})
    text = project.run("gcc", "-E", "-P", "-undef", "-Ibuild/include", *flags, "use.c").stdout
    return [piece.strip() for piece in text.split("|")]


@pytest.mark.parametrize(
    "flags, meanings",
    [
        ("-D__GNUC__", [VISIBLE, VISIBLE, HIDDEN, ""]),
        ("", ["", "", "", ""]),
        ("-D__GNUC__ -DGPU_NO_EXPORT", ["", "", "", ""]),
        ("-D_WIN32", [IMPORT, IMPORT, "", ""]),
        ("-D_WIN32 -DGPU_HOST_BUILD_MAIN_LIB", [IMPORT, EXPORT, "", ""]),
        ("-D_WIN32 -D__CUDACC__ -DGPU_BUILD_MAIN_LIB", [EXPORT, IMPORT, "", EXPORT]),
    ],
)
def test_meanings(project, flags, meanings):
    project.write(GPU).cleave("gen")
    macros = "GPU_API GPU_HOST_API GPU_HIDDEN GPU_API_ENUM"
    assert expand(project, macros, *flags.split()) == meanings


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_header_is_strict_c89_and_cxx98(project, compiler):
    project.write(GPU).cleave("gen")
    for language in ["-xc", "-std=c89"], ["-xc++", "-std=c++98"]:
        strict = ["-pedantic-errors", "-Wall", "-Wundef", "-Werror", "-fsyntax-only"]
        assert (
            project.run(compiler, *language, *strict, "-Ibuild/include", "gpu/gpu.h").stderr == ""
        )


def test_custom_names_and_static_library(project):
    project.write(
        {
            "a.c": "",
            "cleave.lua": """
        project { name = "p" }
        library "a" { sources = "a.c", api = "MY_API", build_define = "MINE",
                      export_header = "my/api.h" }
        library "3d" { sources = "a.c", kind = "static" }
    """,
        }
    )
    project.cleave("gen")
    assert expand(project, "MY_API", "-D_WIN32", "-DMINE", header="my/api.h") == [EXPORT]
    assert expand(project, "_3D_API _3D_HIDDEN", "-D__GNUC__", header="3d_export.h") == ["", ""]


@pytest.mark.parametrize(
    "adopted, flags, defines",
    [
        (True, "-Dsplit=ON", "GPU_HOST"),
        (True, "-Dsplit=OFF", "GPU"),
        (False, "-Dsplit=OFF", "GPU GPU_HOST"),
        pytest.param(
            False,
            "-Dsplit=OFF --toolchain mingw",
            "GPU GPU_KERNELS GPU_HOST",
            marks=needs("x86_64-w64-mingw32-gcc"),
        ),
    ],
)
def test_build_defines(project, adopted, flags, defines):
    project.write(GPU)
    if adopted:
        project.edit("cleave.lua", "split = split,", "split = split, export_header = false,")
    project.cleave("gen", *flags.split())
    entries = json.loads((project / "build/compile_commands.json").read_text())
    host = next(entry["arguments"] for entry in entries if entry["file"].endswith("host.c"))
    assert [flag for flag in host if flag.startswith("-D")] == [
        f"-D{name}_BUILD_MAIN_LIB" for name in defines.split()
    ]
    assert (project / "build/include/gpu_host_export.h").exists() != adopted
