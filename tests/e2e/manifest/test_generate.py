"""`generate`: commands and tools that make sources at build time."""

import pytest

from edits import work

TOOL = {
    "sub/tool.c": """
        #include <stdio.h>
        int seed(void);
        int main(int count, char **words) {
            FILE *out = fopen(words[1], "w");
            return fprintf(out, "#define VALUE %d\\n", seed()) < 0 || fclose(out);
        }
    """,
    "sub/seed.c": '#include "seed_export.h"\nSEED_API int seed(void) { return 5; }',
    "sub/cleave.lua": """
        local header = generate { outputs = "value.h", command = { "{tool:tool}", "{out}" } }
        executable "tool" { sources = "tool.c", deps = "seed" }
        library "seed" { sources = "seed.c" }
        library "values" { kind = "interface", headers = header }
    """,
    "app.c": '#include "value.h"\nint main(void) { return VALUE; }',
    "cleave.lua": """
        project { name = "p" }
        executable "app" { sources = "app.c", deps = "between" }
        library "between" { kind = "interface", public = { deps = "values" } }
        include "sub/cleave.lua"
    """,
}


def test_tool_runs_before_dependents_compile_and_again_when_it_changes(project):
    project.write(TOOL).cleave("build", "app")
    project.run("build/bin/app", status=5)
    project.edit("sub/seed.c", "5", "6")
    project.cleave("run", "app", status=6)
    assert work(project.cleave("build")) == []


def test_check_links_only_tools(project):
    steps = work(project.write(TOOL).cleave("check"))
    assert [step for step in steps if step.startswith("Link")] == [
        "Link bin/tool",
        "Link lib/libseed.so.0",
    ]


def test_fault_in_a_tool_is_in_cleave_s_words(project):
    project.write(TOOL).edit("sub/seed.c", "SEED_API ", "")
    assert "error[missing-export]: tool uses seed" in project.cleave("build", status=1).output


def test_command_runs_in_its_folder_and_its_depfile_is_followed(project):
    project.write(
        {
            "a b/first": "int main(void) { return ",
            "a b/hidden part": "3; }",
            "a b/cleave.lua": r"""
            local once = generate {
              inputs = "first", outputs = "x/once.txt", depfile = "deps/once.d",
              command = { "sh", "-c", 'cat "$1" "hidden part" >"$2"\n'
                .. 'printf "%s\n" "out: hidden\\ part" >"$3"', "-", "{in}", "{out}", "{depfile}" },
            }
            local twice = generate { inputs = once, outputs = "made.c",
                                     command = { "cp", "{in}", "{outdir}/made.c" } }
            library "lib" { sources = twice, parts = part "by_name" { match = "made.c" } }
            executable "app" { sources = twice }
        """,
            "cleave.lua": 'project { name = "p" } include "a b/cleave.lua"',
        }
    )
    project.cleave("run", "app", status=3)
    assert work(project.cleave("build")) == []
    project.edit("a b/hidden part", "3", "4")
    project.cleave("run", "app", status=4)


def test_script_named_by_the_command_is_an_input(project):
    project.write(
        {
            "make.sh": 'echo 1 >"$1"',
            "cleave.lua": """project { name = "p" }
        generate { outputs = "n", command = { "sh", "make.sh", "{out}" } }""",
        }
    )
    project.cleave("build")
    project.edit("make.sh", "echo 1", "echo 2")
    project.cleave("build")
    assert (project / "build/gen/n").read_text() == "2\n"


@pytest.mark.parametrize(
    "script, cause", [("echo >$0; exit 3", "status 3"), (":", "did not write")]
)
def test_failed_command_leaves_no_output(project, script, cause):
    project.write(
        {
            "cleave.lua": f"""project {{ name = "p" }}
        generate {{ outputs = "n", command = {{ "sh", "-c", "{script}", "{{out}}" }} }}"""
        }
    )
    assert cause in project.cleave("build", status=1).output
    assert not (project / "build/gen/n").exists()


def test_output_follows_the_set_of_inputs_and_goes_with_its_rule(project):
    manifest = """project { name = "p" }
        generate { inputs = "*.t", outputs = "n", command = { "sh", "-c", "cat *.t >{out}" } }"""
    project.write({"a.t": "a", "b.t": "b", "cleave.lua": manifest}).cleave("build")
    (project / "b.t").unlink()
    project.cleave("build")
    assert (project / "build/gen/n").read_text() == "a"
    project.edit("cleave.lua", "generate", "--")
    project.cleave("gen")
    assert not (project / "build/gen/n").exists()
