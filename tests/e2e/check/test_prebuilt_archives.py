"""Archives that cleave does not build."""

import pytest

from findings import Report, lay_out
from harness import needs
from kit import each_linker

CELL = {
    "cleave.lua": """
        project { name = "p" }
        executable "app" { sources = "app.c", links = "made/libcell.a" }
    """,
    "cell.h": "struct cell { char tag; int value; };\nint value_of(const struct cell *cell);\n",
    "app.c": '#include "cell.h"\nint main(void) { return value_of(&(struct cell){0}); }\n',
    "made/cell.c": '#include "../cell.h"\nint value_of(const struct cell *c) { return c->value; }',
    "made/other/cell.c": "int namesake;\n",
}


def test_the_layouts_in_a_member_are_compared(project):
    def build(flags):
        script = f"""cd made; rm -f libcell.a; cc -g -fPIC {flags} -c cell.c
            cc -g -c other/cell.c -o other/cell.o; ar qc libcell.a other/cell.o cell.o"""
        project.run("sh", "-ec", script)
        return project.cleave("check").output

    project.write(CELL)
    assert "abi-mismatch" not in build("")
    assert "offset 4 in app.c, and at offset 1 in made/libcell.a(cell.o)" in build("-fpack-struct")


@pytest.mark.parametrize("buildtype", ["debug", "release"])
def test_so_are_those_of_an_archive_outside_the_project(project, tmp_path, buildtype):
    project.write(CELL).edit("cleave.lua", "made/libcell.a", str(tmp_path / "libcell.a"))
    for flags, status in ([], 0), (["-fpack-struct"], 1):
        project.run("cc", "-g", "-fPIC", *flags, "-c", "made/cell.c")
        project.run("ar", "rc", tmp_path / "libcell.a", "cell.o")
        done = project.cleave("check", "--strict", "--buildtype", buildtype, status=status)
    assert "abi-mismatch" in done.output


def test_a_program_that_is_position_independent_cannot_take_an_absolute_address(project):
    project.write(CELL | {"made/cell.c": "int v; long value_of(void) { return (long)&v; }"})
    project.run("sh", "-c", "cc -fno-pic -c made/cell.c && ar rc made/libcell.a cell.o")
    if "R_X86_64_32" not in project.run("readelf", "-r", "cell.o").stdout:
        pytest.skip("needs x86-64")
    done = project.cleave("check", "--format", "sarif", env={"LDFLAGS": "-pie"}, status=1)
    assert "-no-pie" in done.stdout and 'made/libcell.a"' in done.stdout
    project.cleave("build", env={"LDFLAGS": "-no-pie"})


MISFITS = """
    cc -c f.c; aarch64-linux-gnu-gcc -c f.c -o arm.o; mkdir arm good
    ar rc arm/libf.a arm.o; ar rc good/libf.a f.o; ar rcS bare.a f.o
    aarch64-linux-gnu-gcc -shared arm.o -o arm/libs.so.1.0; ln -s libs.so.1.0 arm/libs.so
"""


@needs("aarch64-linux-gnu-gcc")
@each_linker
def test_a_file_for_another_machine_or_with_no_index_fails_where_the_linker_says(project, linker):
    programs = {
        "archive": ("f", "../arm/libf.a"),
        "idle_archive": ("0", "../arm/libf.a"),
        "object": ("f", "../arm.o"),
        "shared": ("f", "-L../arm -ls"),
        "passed_over": ("f", "-L../arm -L../good -lf"),
        "no_index": ("f", "../bare.a"),
        "whole": ("f", "-Wl,--whole-archive ../bare.a -Wl,--no-whole-archive"),
    }
    manifest = ""
    for name, (source, words) in programs.items():
        links = ", ".join(f'"{word}"' for word in [f"-fuse-ld={linker}", *words.split()])
        manifest += f'executable "{name}" {{ sources = "use_{source}.c",'
        manifest += f" link_flags = {{ {links} }} }}\n"
    lay_out(project, manifest, {
        "f.c": "int f(void) { return 0; }",
        "use_f.c": "int f(void); int main(void) { return f(); }",
        "use_0.c": "int main(void) { return 0; }",
    })
    project.run("sh", "-ec", MISFITS + "cc -c use_f.c use_0.c")
    failing = {
        name for name, (source, words) in programs.items()
        if project.run("cc", f"-fuse-ld={linker}", f"use_{source}.o",
                       *words.replace("../", "").split(), status=None).returncode
    }
    findings = Report(project).findings
    assert {user["image"] for found in findings for user in found["used_by"]} == failing
    assert all("which the linker cannot use" in found["message"] for found in findings)


@needs("aarch64-linux-gnu-gcc")
def test_so_does_a_prebuilt_object_of_a_target(project):
    lay_out(project, 'library "a" { objects = "f.o" }', {"f.c": "@API int f(void) { return 0; }"})
    project.run("aarch64-linux-gnu-gcc", "-fPIC", "-c", "f.c")
    assert "f.o is for elf-aarch64" in project.cleave("check", status=1).stdout


@pytest.mark.parametrize("buildtype", ["debug", "release"])
def test_the_layouts_in_a_shared_library_are_compared(project, buildtype):
    project.write(CELL).edit("cleave.lua", "libcell.a", "libcell.so")
    project.write({"namesakes.c": """
        struct cell { int value; char tag; };
        static int value_of(struct cell *c) { return c->value; }
        int other(void) { struct cell c = {0}; return value_of(&c); }
    """})
    for flags, codes in ([], []), (["-fpack-struct"], ["abi-mismatch"]):
        for sources in ["namesakes.c", "made/cell.c"], ["made/cell.c", "namesakes.c"]:
            project.run("cc", "-g", "-fPIC", "-shared", *flags, *sources, "-o", "made/libcell.so")
            report = Report(project, "--strict", "--buildtype", buildtype, status=len(codes))
            assert [found["code"] for found in report.findings] == codes and not report.skipped


def test_a_stripped_library_is_a_skip_that_passes(project):
    project.write(CELL).edit("cleave.lua", "libcell.a", "libcell.so")
    project.run("cc", "-fPIC", "-shared", "made/cell.c", "-o", "made/libcell.so")
    assert "no debug information in libcell.so" in Report(project, "--strict", status=0).skipped
