"""Who can include a generated header."""

import pytest

from edits import work

CONFIG = 'configure_file {{ input = "config.h.in", output = "config.h", values = {{ N = {} }} }}'
GENERATED = """generate {{
    command = {{ "sh", "-c", "echo '#define N {}' >$0", "{{out}}" }}, outputs = "config.h" }}"""


def returns_n(function):
    return f"""
        #if __has_include(<config.h>)
        #include <config.h>
        #else
        #define N 0
        #endif
        int {function}(void) {{ return N; }}"""


def values_seen(project, a, b, app):
    """What N is in the libraries `a` and `b`, and in `app`, which depends on `a` through `mid`."""
    main = """
        int a(void), b(void), printf(const char *, ...);
        int main(void) { printf("%d %d %d", a(), b(), app()); }"""
    project.write(
        {
            "cleave.lua": f"""project {{ name = "p" }}
                library "a" {{ kind = "static", {a} }}
                library "b" {{ kind = "static", {b} }}
                library "mid" {{ kind = "static", sources = "mid.c", deps = "a" }}
                executable "app" {{ deps = {{ "mid", "b" }}, {app} }}""",
            "config.h.in": "#define N @N@",
            "own/config.h": "#define N 9",
            "a.c": returns_n("a"),
            "b.c": returns_n("b"),
            "mid.c": "",
            "app.c": returns_n("app") + main,
        }
    )
    return project.cleave("run", "app").stdout


@pytest.mark.parametrize("make", [CONFIG, GENERATED], ids=["configured", "generated"])
def test_a_listed_header_is_for_its_target_and_dependents_and_yields_to_their_own(project, make):
    a, b, app = f'sources = {{ "a.c", {make.format(1)} }}', 'sources = "b.c"', 'sources = "app.c"'
    own = ', include_dirs = "own"'
    assert values_seen(project, a, b, app) == "1 0 1"
    assert values_seen(project, a, b + own, app + own) == "1 9 9"
    second = f'sources = {{ "b.c", {make.format(2)} }}'
    assert values_seen(project, a, second, app + own) == "1 2 9"


@pytest.mark.parametrize("make", [CONFIG, GENERATED], ids=["configured", "generated"])
def test_a_header_that_nobody_lists_is_for_all(project, make):
    a = f'sources = {{ "a.c", {make.format(3)} and false }}'
    assert values_seen(project, a, 'sources = "b.c"', 'sources = "app.c"') == "3 3 3"
    b = f'sources = {{ "b.c", {make.format(4)} }}'
    assert values_seen(project, a, b, 'sources = "app.c"') == "3 4 3"


def test_one_target_cannot_list_two_of_a_name(project):
    sources = f'"a.c", {CONFIG.format(1)},\n{CONFIG.format(2)}'
    manifest = f'project {{ name = "p" }} library "a" {{ sources = {{ {sources} }} }}'
    project.write({"cleave.lua": manifest, "config.h.in": "", "a.c": ""})
    assert "cleave.lua:2: error: duplicate output" in project.cleave("gen", status=2).stderr


def test_neighbours_side_files_and_data_are_found_beside_a_listed_header(project):
    script = """
        mkdir -p $1/sub && cd $1
        echo '#include "near.h"' >sub/main.h
        echo '#define NEAR 1' >sub/near.h
        echo '#define SIDE 2' >side.h
        echo 4 >data.txt"""
    project.write(
        {
            "cleave.lua": """project { name = "p" }
                local made = generate {
                  command = { "sh", "make.sh", "{outdir}" },
                  outputs = { "sub/main.h", "data.txt" } }
                executable "app" { sources = { "app.c", made } }""",
            "make.sh": script,
            "app.c": """
                #include <side.h>
                #include <sub/main.h>
                int main(void) { return NEAR + SIDE +
                #include <data.txt>
                ; }""",
        }
    ).cleave("run", "app", status=7)
    for old, new, status in ("echo 4", "echo 8", 11), ("SIDE 2", "SIDE 12", 21):
        project.edit("make.sh", old, new)
        project.cleave("run", "app", status=status)
        assert work(project.cleave("build")) == []


@pytest.mark.parametrize("own", [CONFIG.format(2), "false"], ids=["generated", "vendored"])
@pytest.mark.parametrize("name", ["made.c", "made.h"])
@pytest.mark.parametrize(
    "make",
    [
        'configure_file { input = "made.in", output = "%s" }',
        'generate { command = { "cp", "{in}", "{out}" }, inputs = "made.in", outputs = "%s" }',
    ],
    ids=["configured", "generated"],
)
def test_generated_code_does_not_see_another_targets_header_beside_it(project, own, name, make):
    sources = f'"app.c", {make % name}, {own}'
    project.write(
        {
            "cleave.lua": f"""project {{ name = "p" }}
                library "a" {{ sources = {{ "a.c", {CONFIG.format(1)} }} }}
                executable "app" {{ sources = {{ {sources} }}, include_dirs = "own" }}""",
            "config.h.in": "#define N @N@",
            "own/config.h": "#define N 9",
            "made.in": '#include "config.h"\nint main(void) { return N; }',
            "a.c": "",
            "app.c": '#include "made.h"' if name == "made.h" else "",
        }
    )
    status = 9 if own == "false" else 2
    project.cleave("run", "app", status=status)
    project.edit("made.in", "return N", "return N + 10")
    project.cleave("run", "app", status=status + 10)
    assert work(project.cleave("build")) == []
