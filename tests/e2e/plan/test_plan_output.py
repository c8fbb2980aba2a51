"""`cleave plan -o`, and planning again into the same file."""

import json

import pytest

from plans import assemble, objects

THIRDS = ("--parts", 3, "--max-size", "60%")

EDITED = """\
-- Agreed with the packagers.
local fast = "FAST=1"
return {
  -- The bottom layer.
  part "low" {
    match = {
      "a.o", -- the oldest file
      "b.o",
      "win_*.o",
    },
    defines = { fast, "B={}" }, --[[ part "no" { ]]
  },
  part("high", { rest = true, deps = { "low", "zlib" }, flags = "-O3" })
}
"""


@pytest.fixture
def files(project):
    return objects(project, a="", b="a", c="b", d="c")


def text(project, name="plan.lua"):
    return (project / name).read_text()


def parts_in(project, files, name="plan.lua"):
    """What the file's patterns take, as `split` reads them."""
    link = ("cc", "-shared", "-o", "libx.so", *files)
    done = project.cleave("split", "--plan", name, "--format", "json", "--", *link)
    return {part["name"]: " ".join(part["members"]) for part in json.loads(done.stdout)["parts"]}


@pytest.mark.parametrize("name, flags, start", [
    ("plan.lua", [], "-- From"),
    ("new/plan.cmake", [], "# From"),
    ("plan.json", [], "{"),
    ("plan", [], "2 parts"),
    ("plan.txt", ["--format", "lua"], "-- From"),
])
def test_the_ending_gives_the_format_and_a_second_run_changes_nothing(project, files, name, flags,
                                                                      start):
    done = project.cleave("plan", *files, "--parts", 2, "-o", name, *flags)
    first = text(project, name)
    assert first.startswith(start) and not done.stdout and "2 parts" in done.stderr
    project.cleave("plan", *files, "--parts", 2, "-o", name, *flags)
    assert text(project, name) == first


def test_an_edited_plan_that_still_fits_stays_as_it_is(project, files):
    project.write({"plan.lua": EDITED}).cleave("plan", *files, "-o", "plan.lua")
    assert text(project) == EDITED


def test_files_move_and_parts_are_added_around_the_users_text(project, files):
    project.write({"plan.lua": EDITED})
    project.cleave("plan", *files, "--pin", "a.o=base", *THIRDS, "-o", "plan.lua")
    assert parts_in(project, files) == {"base": "a.o", "low": "b.o", "high": "c.o d.o"}
    for kept in ("-- Agreed with", "-- The bottom layer.", "-- the oldest file", '"win_*.o"',
                 'defines = { fast, "B={}" }, --[[ part "no" { ]]', 'deps = { "base" }',
                 'deps = { "low", "zlib" }, flags = "-O3" }),'):
        assert kept in text(project)


def test_a_wide_pattern_does_not_catch_a_file_that_moves_past_it(project, files):
    project.write({"plan.lua": """
        return { part "x" { match = { "a.o", "b.o" } }, part "y" { match = "*.o" } }
    """})
    pins = ("--pin", "b.o=z", "--pin", "a.o=x", "--boundary", "automatic")
    project.cleave("plan", *files, *pins, *THIRDS, "-o", "plan.lua")
    assert parts_in(project, files) == {"x": "a.o", "y": "c.o d.o", "z": "b.o"}


def test_a_part_that_goes_leaves_its_settings_as_a_comment(project, files):
    project.write({"plan.lua": EDITED})
    done = project.cleave("plan", *files, "--pin", "a.o=low", "--parts", 1, "-o", "plan.lua")
    assert "the part high is gone" in done.stderr and '-- part("high"' in text(project)
    assert "rest = true," in text(project).split('-- part("high"')[0]
    project.cleave("plan", *files, "--parts", 2, "-o", "plan.lua")
    assert parts_in(project, files)["low"] == "a.o b.o"


def test_the_last_part_may_go_as_a_new_one_comes_and_an_empty_one_stays(project, files):
    project.write({"plan.lua": """
        return {
          part "windows" { match = "win_*.o" },
          part "low" { match = { "a.o", "b.o" } },
          part "high" { rest = true },
        }
    """})
    project.cleave("plan", *files, "--pin", "c.o=top", "--pin", "d.o=top", "-o", "plan.lua")
    assert parts_in(project, files) == {"low": "a.o b.o", "top": "c.o d.o"}
    assert "high" not in text(project) and '"windows" { match = "win_*.o" }' in text(project)
    assert text(project).count("rest = true") == 1


def test_a_refusal_leaves_the_file_alone(project, files):
    project.write({"plan.lua": EDITED})
    project.cleave("plan", *files, "--max-size", "1%", "-o", "plan.lua", status=1)
    assert text(project) == EDITED


def test_a_cmake_plan_keeps_its_names_and_other_commands(project, files):
    project.cleave("plan", *files, "--parts", 2, "-o", "plan.cmake")
    edited = text(project, "plan.cmake").replace("set(b_", "set(low_").replace('"b"', '"low"')
    project.write({"plan.cmake": edited + "# Ours.\nset(low_FLAGS -O3)\n"})
    project.cleave("plan", *files, assemble(project, "e", uses=["d"]), "--parts", 3, "-o",
                   "plan.cmake")
    again = text(project, "plan.cmake")
    assert '_PARTS "low" ' in again and "# Ours.\nset(low_FLAGS -O3)\n" in again
    assert [again.count(f"/{name}.o") for name in "abcde"] == [1] * 5


@pytest.fixture
def library(project):
    return project.write({
        "cleave.lua": """
            project { name = "p" }
            LEVEL = "LEVEL=4"
            library "x" { sources = "src/*.c", visibility = "computed", parts = include "plan.lua" }
            include "tools.lua"
        """,
        "tools.lua": 'executable "app" { sources = "main.c", deps = "x" }',
        "plan.lua": "-- None yet.\nreturn false\n",
        "src/a.c": "#ifndef LEVEL\n#define LEVEL 1\n#endif\nint a(void) { return LEVEL; }",
        "src/b.c": "int a(void); int b(void) { return a() + 1; }",
        "src/c.c": "int b(void); int c(void) { return b() + 1; }",
        "main.c": "int c(void); int main(void) { return c(); }",
    })


def test_a_library_is_planned_again_into_the_file_that_its_manifest_includes(library):
    library.cleave("plan", "x", "--parts", 2, "--pin", "src/a.c=mine", "-o", "plan.lua")
    library.edit("plan.lua", 'part "mine" {', 'part "mine" { defines = LEVEL:upper(),')
    library.cleave("plan", "x", "--parts", 3, "--pin", "src/a.c=mine", "-o", "plan.lua")
    library.cleave("run", "app", status=6)
    assert text(library).startswith("-- None yet.\n-- From `cleave plan`: 3 parts")


@pytest.mark.parametrize("name", ["cleave.lua", "tools.lua", "src/a.c", "main.c"])
@pytest.mark.parametrize("form", ["lua", "json"])
def test_a_file_of_the_project_is_not_replaced(library, name, form):
    before = text(library, name)
    done = library.cleave("plan", "x", "--parts", 2, "-o", name, "--format", form, status=2)
    assert "will not overwrite" in done.stderr and text(library, name) == before


@pytest.mark.parametrize("name, contents", [
    ("a.o", None),
    ("notes.lua", "print 'hello'"),
    ("loop.lua", 't = {} for i = 1, 2 do t[i] = part("p" .. i) { rest = i == 1 } end return t'),
    ("broken.lua", 'return { part "x" { match = '),
    ("other.cmake", "message(hello)"),
])
def test_what_is_no_plan_that_can_be_updated_is_not_replaced(project, files, name, contents):
    if contents:
        project.write({name: contents})
    before = (project / name).read_bytes()
    assert name in project.cleave("plan", *files, "--parts", 2, "-o", name, status=2).stderr
    assert (project / name).read_bytes() == before
