"""A manifest mistake exits 2 with the user's file and line, the cause, and the nearest name."""

import pytest

PROJECT = 'project { name = "p" }\n'
SOURCES = {"src/a.c": "int a;", "src/b.c": "int b;", "notes.txt": ""}
LIBRARY = 'library "core" { sources = "src/a.c" }\n'

# The manifest after its first line, the line of the mistake, and what the report must say.
MISTAKES = {
    "field": ('library "x" {\n  source = "src/a.c",\n}', 3, ["'source'", "mean 'sources'"]),
    "nested field": (
        'library "x" { sources = "src/a.c",\n public = {\n define = "A" } }',
        4,
        ["unknown field 'define' in public", "'defines'"],
    ),
    "field of another call": (
        'executable "x" { sources = "src/a.c", keep = true }',
        2,
        ["'keep' is a field of: library, part"],
    ),
    "call": ('libary "x" {}', 2, ["libary", "mean 'library'"]),
    "dependency": (
        LIBRARY + 'library "x" {\n sources = "src/b.c",\n deps = { "cor" } }',
        5,
        ["unknown dependency 'cor'", "mean 'core'"],
    ),
    "dependency on a program": (
        'executable "e" { sources = "src/a.c" }\nlibrary "x" { sources = "src/b.c", deps = "e" }',
        3,
        ["cannot depend on the executable 'e'"],
    ),
    "type": ('library "x" { sources = "src/a.c",\n split = "yes" }', 3, ["true or false", "'yes'"]),
    "item type": ('library "x" { sources = { "src/a.c", 7 } }', 2, ["the number 7"]),
    "choice": ('library "x" { sources = "src/a.c", kind = "statc" }', 2, ["mean 'static'"]),
    "nil": ('library "x" { sources = { "src/a.c", typo, "src/b.c" } }', 2, ["item 2", "nil"]),
    "nested nil": ('library "x" { sources = { { nil, "src/b.c" } } }', 2, ["item 1", "nil"]),
    "list without braces": ('library "x" { sources = "src/a.c", "src/b.c" }', 2, ["own braces"]),
    "list in itself": ('local l = {} l[1] = l\nlibrary "x" { sources = l }', 3, ["holds itself"]),
    "file": ('library "x" { sources = {\n "src/a.c",\n "src/bb.c" } }', 4, ["mean 'src/b.c'"]),
    "folder": ('library "x" { sources = "scr/a.c" }', 2, ["no such file", "mean 'src/a.c'"]),
    "folder as file": ('library "x" { sources = "src" }', 2, ["is a folder"]),
    "glob": ('library "x" { sources = "scr/*.c" }', 2, ["matches nothing", "mean 'src/*.c'"]),
    "no source": ('library "x" { sources = "notes.txt" }', 2, ["is not C, C++"]),
    "nothing to compile": ('library "x" {}', 2, ["no sources", "interface"]),
    "unclaimed": (
        'library "x" { sources = "src/*.c",\n parts = { part "y" { match = "**/a.c" } } }',
        3,
        ["no part claims the source 'src/b.c'"],
    ),
    "two rests": (
        'library "x" { sources = "src/*.c", parts = {\n'
        'part "y" { rest = true },\npart "z" { rest = true } } }',
        4,
        ["only one part can take the rest"],
    ),
    "match function": (
        'library "x" { sources = "src/a.c", parts = part "y" { match = function(path)\n'
        "return path.size.big end } }",
        3,
        ["attempt to index"],
    ),
    "duplicate": (LIBRARY + LIBRARY, 3, ["duplicate name 'core'", "cleave.lua:2"]),
    "macro collision": (
        'library "a-b" { sources = "src/a.c" }\nlibrary "a_b" { sources = "src/b.c" }',
        3,
        ["'a-b' and 'a_b' collide", "A_B"],
    ),
    "file collision": (
        LIBRARY + 'library "x" { sources = "src/b.c", output_name = "core" }',
        3,
        ["both write lib/libcore.so.0", "cleave.lua:2"],
    ),
    "cycle": (
        'library "x" { sources = "src/a.c", deps = "y" }\n'
        'library "y" { sources = "src/b.c", deps = "x" }',
        3,
        ["dependency cycle: x -> y -> x"],
    ),
    "cycle by merging": (
        'library "x" { sources = "src/*.c", split = false, parts = {\n'
        ' part "high" { match = "**/a.c", deps = "mid" }, part "low" { rest = true } } }\n'
        'library "mid" { sources = "src/a.c", deps = "low" }',
        2,
        ["merging the parts of 'x'", "x -> mid -> x"],
    ),
    "cycle through a tool": (
        'local h = generate { outputs = "t.h", command = { "{tool:t}" } }\n'
        'executable "t" { sources = { "src/a.c", h } }',
        3,
        ["dependency cycle: t -> t", "is a tool"],
    ),
    "tool": ('generate { outputs = "t.h", command = "{tool:t}" }', 2, ["unknown executable 't'"]),
    "output twice": (
        'generate { outputs = "t.h", command = "cat" }\n'
        'generate { outputs = "t.h", command = "tac" }',
        3,
        ["duplicate output 't.h'", "cleave.lua:2"],
    ),
    "output outside": ('generate { outputs = "../t.h", command = "a" }', 2, ["climb out"]),
    "test": (LIBRARY + 'test "t" { run = "core" }', 3, ["not an executable"]),
    "required field": ("option { default = true }", 2, ["needs the field 'name'"]),
    "name of a file": ('library "build.ninja" { sources = "src/a.c" }', 2, ["taken by a file"]),
    "define": ('library "x" { sources = "src/a.c", defines = "-DA" }', 2, ["without -D"]),
    "version": ('pkg { name = "zlib", version = ">1 <9" }', 2, ["one requirement"]),
    "no table": ('library "x"', 2, ["no table of fields"]),
    "named project": ('project "p" {}', 2, ["must be a table of fields"]),
    "no name": ('library { name = "x" }', 2, ["takes a name first"]),
    "name": ('library "a/b" { sources = "src/a.c" }', 2, ["'name' must be"]),
    "line break": ('library "x" { sources = "src/a.c", defines = "A=\\n" }', 2, ["one line"]),
    "pipe": ('library "x" { sources = "a|b.c" }', 2, ["Ninja cannot name", "'|'"]),
    "suppressed code": ('suppress { code = "missing-exports" }', 2, ["mean 'missing-export'"]),
    "size": ('library "x" { sources = "src/a.c", budget = { size = "big" } }', 2, ["a size"]),
    "package": ('pkg { name = "no-such-package" }', 2, ["'no-such-package'", "PKG_CONFIG_PATH"]),
    "include": ('include "src/cleave.lua"', 2, ["no such file: 'src/cleave.lua'"]),
    "include itself": ('include "cleave.lua"', 2, ["includes itself"]),
    "module": ('require "absent"', 2, ["module 'absent' not found"]),
    "io": ('io.open("notes.txt")', 2, ["io.open is not available", "read_file"]),
    "syntax": ("\nlibrary 'x' {{}", 3, ["expected"]),
    "error call": ("\n\nerror('no luck')", 4, ["no luck"]),
    "recursion": ("local function f() return 1 + f() end\nf()", 2, ["stack overflow"]),
}


@pytest.mark.parametrize("manifest, line, words", MISTAKES.values(), ids=MISTAKES)
def test_mistake(project, manifest, line, words):
    project.write({"cleave.lua": PROJECT + manifest, **SOURCES})
    report = project.cleave("gen", status=2).stderr
    assert report.startswith(f"cleave.lua:{line}: error: "), report
    assert report.count("error:") == 1, report
    assert [word for word in words if word not in report] == [], report
    assert not (project / "build/build.ninja").exists()


def test_one_pass_reports_every_mistake_in_its_own_file(project):
    deep = "/".join(["a-rather-long-folder-name"] * 4)
    project.write(
        {
            **SOURCES,
            "cleave.lua": PROJECT + f'include "{deep}/sub.lua"\nlibrary "x" {{ sources = "c.c" }}',
            f"{deep}/sub.lua": '\n\nlibrary "y" { sources = "*.c",\n dep = 1,\n deps = "z" }',
        }
    )
    report = project.cleave("gen", "-Dabsent=1", status=2).stderr
    places = {line.split(": error")[0] for line in report.splitlines() if ": error" in line}
    assert places == {"cleave.lua", "cleave.lua:3"} | {f"{deep}/sub.lua:{n}" for n in (2, 3, 4)}


def test_lua_error_keeps_a_long_file_name_whole(project):
    path = "/".join(["a-rather-long-folder-name"] * 4) + "/sub.lua"
    project.write({"cleave.lua": PROJECT + f'include "{path}"', path: "local x = 1 + {}"})
    assert project.cleave("gen", status=2).stderr.startswith(f"{path}:1: error: attempt to")


def test_option_mistakes(project):
    project.write(
        {
            "cleave.lua": PROJECT + 'option { name = "split", default = true, env = "SPLIT" }\n'
            'option { name = "mode", choices = { "fast", "small" } }'
        }
    )
    assert "mean 'split'" in project.cleave("gen", "-Dsplt=ON", status=2).stderr
    assert "mean 'small'" in project.cleave("gen", "-Dmode=smal", status=2).stderr
    report = project.cleave("gen", env={"SPLIT": "maybe"}, status=2).stderr
    assert "cleave.lua:2: error: option 'split' cannot be 'maybe' (from SPLIT)" in report


def test_empty_part_is_a_warning(project):
    project.write(
        {
            "a.c": "int main(void) { return 0; }",
            "cleave.lua": PROJECT + 'library "x" { sources = "a.c", parts = {\n'
            'part "gpu" { match = "**/*.cu" }, part "host" { rest = true, deps = "gpu" } } }',
        }
    )
    assert "cleave.lua:3: warning: part 'gpu' is empty" in project.cleave("build").stderr
    project.cleave("gen", "--strict", status=1)
    assert (project / "build/include/gpu_export.h").exists()
    assert not list((project / "build/lib").glob("libgpu*"))


DOUBTS = {
    'flags = "-O2 -Wall"': 'write { "-O2", "-Wall" }',
    'links = "core"': "go in `deps`",
    'include_dirs = "scr"': "mean 'src'",
    'include_dirs = "own"': "hides 'own/x_export.h'",
    'defines = part "y" { rest = true } and "A"': "in no library's `parts`",
}


@pytest.mark.parametrize("field, advice", DOUBTS.items())
def test_likely_mistake_is_a_warning(project, field, advice):
    manifest = PROJECT + LIBRARY + f'library "x" {{ sources = "src/b.c", {field} }}'
    project.write({"cleave.lua": manifest, "own/x_export.h": "", **SOURCES})
    report = project.cleave("gen").stderr
    assert report.startswith("cleave.lua:3: warning: ") and advice in report


def test_missing_project_and_manifest(project):
    assert "cleave init" in project.cleave("gen", status=2).stderr
    assert list(project.root.iterdir()) == []
    project.write({"cleave.lua": ""})
    assert "declares no project" in project.cleave("gen", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_named(project, encoding):
    project.write({"cleave.lua": PROJECT.encode(encoding)})
    assert (
        "cleave.lua:1: error: this file is saved as UTF-16"
        in project.cleave("gen", status=2).stderr
    )


def test_byte_order_mark_and_crlf(project):
    text = "\ufeff" + (PROJECT + '\nlibrary "x" {\n sources = "src/a.c",\n}').replace("\n", "\r\n")
    project.write({"cleave.lua": text.encode(), **SOURCES})
    assert "1 source" in project.cleave("gen").stdout
    project.edit("cleave.lua", "a.c", "z.c")
    assert project.cleave("gen", status=2).stderr.startswith("cleave.lua:4: ")


RUNAWAYS = {
    "match function that catches errors": (
        'library "x" { sources = "src/a.c", parts = part "y" { match = function() '
        "while true do pcall(function() while true do end end) end end } }",
        "time",
    ),
    "doubling string": ("local s = 'x' while true do s = s .. s end", "memory"),
    "one huge string": ("pcall(string.rep, 'x', (1 << 31) - 2)", "memory"),
    "repeated mistake": ("while true do option { name = 1 } end", "1000 errors"),
}


@pytest.mark.parametrize("manifest, limit", RUNAWAYS.values(), ids=RUNAWAYS)
def test_runaway_manifest_is_stopped(project, manifest, limit):
    project.write({"cleave.lua": PROJECT + manifest, **SOURCES})
    last = project.cleave("gen", status=2).stderr.rsplit("cleave.lua:", 1)[1]
    assert last.startswith("2: error") and limit in last and "limit" in last
