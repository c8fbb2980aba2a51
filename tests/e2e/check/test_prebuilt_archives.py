"""Archives that lie in the project, although cleave does not build them."""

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
