"""Archives that cleave does not build."""

import pytest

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
