"""No command replaces, hides or passes over something of the user's."""

import pytest

from edits import snapshot
from harness import CLEAVE, Project

FILES = {
    "cleave.lua": """
        project { name = "p" }
        library "x" {
          sources = { "a.c", "b.c" }, parts = include "plan.lua", version_script = "x.map",
          defines = "N=" .. read_file "number",
        }
        generate { command = { "cp", "{in}", "{out}" }, inputs = "data.txt", outputs = "copy.txt" }
        """,
    "plan.lua": 'return { part "mine" { match = "a.c" }, part "rest" { rest = true } }',
    "a.c": '#include "private.h"\nint a;',
    "b.c": "int b;",
    "private.h": "/* private */",
    "x.map": "{ global: *; };",
    "number": "1",
    "data.txt": "data",
}


@pytest.mark.parametrize("flags", [[], ["-B", "build/deep"]])
def test_a_folder_of_the_users_is_no_build_folder(project, flags):
    before = snapshot(project.write(FILES).write({"build/deep/notes.txt": "mine"}).root)
    assert "build/deep/notes.txt" in project.cleave("build", *flags, status=2).stderr
    assert snapshot(project.root) == before
    assert not list(project.root.rglob(".cleave"))


def test_logs_dot_files_and_other_build_folders_are_no_obstacle(project):
    project.write(FILES).write({"build/.gitignore": "*", "build/make.log": "text"})
    project.cleave("gen", "-B", "build/release")
    project.cleave("gen")


def test_an_output_flag_replaces_no_input(project):
    project.write(FILES).write({"old.txt": "an old report"}).cleave("build")
    (project / "alias").symlink_to("number")
    for name in *FILES, "alias", "build/lib/libmine.so", "build/.cleave/settings":
        before = (project / name).read_bytes()
        assert "will not overwrite" in project.cleave("report", "-o", name, status=2).stderr
        assert (project / name).read_bytes() == before
    project.cleave("report", "-o", "old.txt")
    assert "mine" in (project / "old.txt").read_text()


def test_a_plan_that_the_shell_emptied_is_put_back(project):
    project.write(FILES).cleave("gen")
    command = '"$0" plan x --parts 2 --format lua >plan.lua'
    assert "plan -o plan.lua" in project.run("sh", "-c", command, CLEAVE, status=2).stderr
    assert (project / "plan.lua").read_text() == FILES["plan.lua"]
    project.cleave("gen")
    (project / "plan.lua").unlink()
    project.run("sh", "-c", command, CLEAVE)


def test_a_variable_counts_whenever_it_is_set_until_a_define_fixes_it(project):
    manifest = 'project { name = "p" } executable "app" { sources = "app.c" }'
    source = "#ifndef V\n#define V 0\n#endif\nint main(void) { return V; }"
    project.write({"cleave.lua": manifest, "app.c": source})
    for flags, status in ("-DV=1", 1), (None, 1), ("", 0), ("-DV=2", 2):
        project.cleave("run", "app", env={} if flags is None else {"CFLAGS": flags}, status=status)
    (project / "cleave.lua").touch()
    project.run("ninja", "-Cbuild", env={"CFLAGS": "-DV=9"})
    project.run("build/bin/app", status=2)
    assert "CFLAGS = -DV=3" in project.cleave("run", "app", "-DCFLAGS=-DV=3", status=3).stderr
    project.cleave("run", "app", env={"CFLAGS": "-DV=4"}, status=3)


@pytest.mark.parametrize(
    "character, name", [("\u00a0", "non-breaking space (U+00A0)"), ("\u201c", "curly quote")]
)
def test_a_character_that_looks_like_another_is_named(project, character, name):
    text = f'-- é\r\n\r\nproject {{ name = "©",{character}version = "1" }}'
    errors = project.write({"cleave.lua": text}).cleave("gen", status=2).stderr
    assert errors.startswith("cleave.lua:3: error:") and name in errors


def library_project(root, name, function, library="core"):
    manifest = f"""project {{ name = "{name}" }}
        library "{library}" {{ sources = "a.c", visibility = "default", export_header = false }}"""
    return Project(root / name).write({"cleave.lua": manifest, "a.c": f"int {function};"})


def test_install_replaces_its_own_library_and_no_other(tmp_path):
    prefix = tmp_path / "prefix"
    library_project(tmp_path, "first", "old").cleave("install", "--prefix", prefix)
    library_project(tmp_path, "first", "new").cleave("install", "--prefix", prefix)
    before = snapshot(prefix)
    second = library_project(tmp_path, "second", "new, more")
    assert "project 'first'" in second.cleave("install", "--prefix", prefix, status=2).stderr
    assert snapshot(prefix) == before

    # Without the package, only the exports tell a library's next version from a stranger.
    (prefix / "lib/cmake/first/firstConfig.cmake").unlink()
    third = library_project(tmp_path, "third", "unrelated")
    assert "another library" in third.cleave("install", "--prefix", prefix, status=2).stderr
    third.edit("cleave.lua", "visibility", "soversion = 7, visibility")
    assert "libcore.so:" in third.cleave("install", "--prefix", prefix, status=2).stderr
    second.cleave("install", "--prefix", prefix)


def test_install_into_the_project_replaces_no_source(project):
    manifest = """project { name = "p" }
        library "x" { sources = "a.c", headers = "api/*.h", public = { include_dirs = "api" } }"""
    project.write({"cleave.lua": manifest, "a.c": "", "api/x.h": "/* 1 */", "include/x.h": "mine"})
    assert "include/x.h" in project.cleave("install", "--prefix", ".", status=2).stderr
    assert (project / "include/x.h").read_text() == "mine" and not snapshot(project / "lib")
    (project / "include/x.h").unlink()
    for name, text in ("y", "/* 2 */"), ("z", "/* 3 */"):
        project.write({"api/x.h": text, f"api/{name}.h": ""})
        project.cleave("install", "--prefix", ".")
        assert (project / "include/x.h").read_text() == text


def test_an_output_flag_spares_what_a_source_or_a_test_reads(project):
    files = {
        "cleave.lua": """project { name = "p" } library "x" { sources = "x.c" }
            test "t" { command = { "sh", path "t.sh" } }""",
        "x.c": 'int x =\n#include "x.table"\n;',
        "x.table": "1\n",
        "t.sh": "exit 0\n",
        "old.txt": "an earlier report",
    }
    project.write(files).cleave("abi", "update")
    for name in "x.table", "t.sh", "cleave.abi":
        assert "will not overwrite" in project.cleave("report", "-o", name, status=2).stderr
    project.cleave("report", "-o", "old.txt")
