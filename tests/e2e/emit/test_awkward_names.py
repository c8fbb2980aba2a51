"""Whatever users call their files and put in their defines stays text."""

import json

import pytest

from edits import work
from harness import Project, needs

FOLDERS = [
    "with space",
    "dollar$x",
    "co:lon",
    "ha#sh",
    "(paren)",
    "größe-日本",
    "[x]",
    "-dash",
    "@at",
]
DEFINES = [
    r'"quoted"',
    r"it's",
    r"$HOME $(x) `y`",
    r"#hash",
    r"back\slash\\",
    r"a,b;c",
    r"  {in} {}",
]


def c_string(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def replay_compile_commands(project, build="build"):
    entries = json.loads((project / build / "compile_commands.json").read_text())
    for entry in entries:
        assert Project(entry["directory"]).run(*entry["arguments"]).stderr == ""
        assert (project / entry["file"]).is_file()
    return entries


@pytest.mark.parametrize(
    "compiler, build",
    [("gcc", "../out of $tree: (é#)"), pytest.param("clang", "build", marks=needs("clang"))],
)
def test_paths_build_and_track_headers(tmp_path, compiler, build):
    project = Project(tmp_path / "my $project: (é#)")
    for index, folder in enumerate(FOLDERS):
        project.write(
            {
                f"{folder}/inc/h{index}.h": "#define VALUE 1\n",
                f"{folder}/same.c": f'#include "h{index}.h"\n#include "my-lib_export.h"\n'
                f"MY_LIB_API int f{index}(void) {{ return VALUE; }}\n",
            }
        )
    calls = " + ".join(f"f{index}()" for index in range(len(FOLDERS)))
    project.write(
        {
            "a.c": f"int {calls.replace(' +', ',')}; int sum(void) {{ return {calls}; }}".replace(
                "()", "(void)", len(FOLDERS)
            ),
            "a.cpp": 'extern "C" int sum(); int main() { return sum(); }',
            "cleave.lua": """
            project { name = "p" }
            local includes = {}
            for i, source in ipairs(glob "*/same.c") do includes[i] = source .. "/../inc" end
            library "my-lib" { sources = "*/same.c", include_dirs = includes }
            executable "my app: $1" { sources = { "a.c", "a.cpp" }, deps = "my-lib" }
        """,
        }
    )
    run = ("run", "my app: $1", "-B", build, "--toolchain", compiler)
    project.cleave(*run, status=len(FOLDERS))
    assert "no work to do" in project.run("ninja", "-C", build).stdout
    for index, folder in enumerate(FOLDERS):
        project.edit(f"{folder}/inc/h{index}.h", "1", "2")
    project.cleave(*run, status=2 * len(FOLDERS))
    assert len(replay_compile_commands(project, build)) == len(FOLDERS) + 2


@pytest.mark.parametrize("source", ["app.c", pytest.param("app.cu", marks=needs("nvcc"))])
def test_defines_reach_the_compiler_unchanged(project, source):
    defines = ", ".join(f"[==[D{i}={c_string(text)}]==]" for i, text in enumerate(DEFINES))
    prints = "".join(f"puts(D{i});" for i in range(len(DEFINES)))
    project.write(
        {
            source: f"#include <stdio.h>\nint main(void) {{ {prints} }}",
            "cleave.lua": f"""project {{ name = "p" }}
            executable "app" {{ sources = "{source}", defines = {{ {defines} }} }}""",
        }
    )
    assert project.cleave("run", "app").stdout.splitlines() == DEFINES
    if source.endswith(".c"):
        replay_compile_commands(project)


def test_name_that_ninja_cannot_track_is_a_warning(project):
    project.write(
        {
            "it's.c": "int main(void) { return 0; }",
            "cleave.lua": 'project { name = "p" } executable "app" { sources = "*.c" }',
        }
    )
    assert "compiled on every build" in project.cleave("run", "app").stderr


@needs("clang")
def test_link_and_compile_lines_past_the_shell_limit(project):
    """The objects are copies of one, so that only the link is paid for."""
    project.write({"empty.s": '.section .note.GNU-stack,"",%progbits\n'})
    project.run("cc", "-c", "empty.s")
    empty = (project / "empty.o").read_bytes()
    project.write({f"objects/{index}.o": empty for index in range(20_000)})
    project.write(
        {
            "app.c": "int main(void) { return A_RATHER_LONG_NAME_FOR_A_MACRO_4000 - 4000; }",
            "cleave.lua": """
            project { name = "p" }
            local defines = {}
            for i = 1, 4000 do defines[i] = "A_RATHER_LONG_NAME_FOR_A_MACRO_" .. i .. "=" .. i end
            executable "app" { sources = "app.c", objects = "objects/*.o", defines = defines }
        """,
        }
    )
    done = project.cleave("run", "app", "--toolchain", "clang")
    assert work(done) == ["Compile app.c", "Link bin/app"]
