"""The command line, `run`, `test`, and what a build folder remembers."""

import shutil

import pytest

from harness import CLEAVE, Project
from samples import GPU

ECHO = {
    "echo.c": """
        #include <stdio.h>
        #include <stdlib.h>
        int main(int count, char **words) {
            for (int i = 2; i < count; i++) puts(words[i]);
            return fopen("here", "r") ? atoi(words[1]) : 99;
        }
    """,
    "here": "",
    "cleave.lua": """
        project { name = "p" }
        executable "echo" { sources = "echo.c" }
        test "good" { run = "echo", args = { 0, "unseen" } }
        test "bad" { run = "echo", args = { "3", "two\\nlines" } }
    """,
}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("", "name a command"),
        ("biuld", "mean 'build'"),
        ("-C . build", "flags follow the command"),
        ("gen --toolchian gcc", "mean '--toolchain'"),
        ("gen --toolchain gc", "mean 'gcc'"),
        ("gen --buildtype=fast", "debug|release|plain"),
        ("gen -B", "needs a value"),
        ("gen -Dsplit", "NAME=VALUE"),
        ("gen extra", "unexpected argument"),
        ("build -j0", "positive whole number"),
        ("gen -C absent", "absent: error"),
        ("gen -B .", "must not hold the project"),
        ("run", "name the executable"),
        ("run gpu", "not an executable"),
        ("test run", "mean 'runs'"),
    ],
)
def test_bad_usage(project, arguments, cause):
    done = project.write(GPU).cleave(*arguments.split(), status=2)
    assert cause in done.stderr and done.stdout == ""


def test_every_command_has_help(project):
    overview = project.cleave("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in overview.splitlines()]
    assert {"init", "gen", "build", "run", "test", "check", "explain"} <= set(names)
    for name in names:
        assert project.cleave(name, "--help").stdout.startswith(f"Usage: cleave {name} ")


def test_run_passes_arguments_output_and_status(project):
    done = project.write(ECHO).cleave("run", "echo", "--", "42", "--help", "a b", status=42)
    assert done.stdout == "--help\na b\n"


def test_test_shows_only_failures(project):
    assert project.write(ECHO).cleave("test", status=1).stdout == (
        "pass  good\nFAIL  bad (exit status 3)\ntwo\nlines\nFailed:\n  bad\n1 passed, 1 failed\n"
    )
    assert project.cleave("test", "good").stdout.endswith("1 passed, 0 failed\n")


def test_build_folder_remembers_flags_and_environment(project):
    project.write(GPU).cleave("gen", "--buildtype", "release", "-Dsplit=OFF", env={"CFLAGS": "-DA"})
    before = (project / "build/build.ninja").read_text()
    project.cleave("gen", env={"CFLAGS": "-DB", "CC": "absent"}, status=2)
    project.cleave("gen")
    assert (project / "build/build.ninja").read_text() == before
    assert " -DA " in before and " -O2 " in before


def test_settings_of_format_1_open_whole(project):
    project.write(GPU).write(
        {
            "build/.cleave/settings": """
        cleave-settings 1
        setting build /gone/build
        setting buildtype plain
        setting launcher 'env A=1'
        setting linker bfd
        setting source /gone
        setting toolchain gcc
        define no_longer_declared ON
        variable CFLAGS '-DX='\\''a b'\\'''
        watched DEMO_SPLIT OFF
    """
        }
    )
    assert "option split = false (from DEMO_SPLIT)" in project.cleave("gen").stdout
    text = (project / "build/build.ninja").read_text()
    assert "env A=1 gcc -fPIC" in text and "'-DX=a b'" in text and "-fuse-ld=bfd" in text


@pytest.mark.parametrize("text, cause", [("cleave-settings 2\n", "format 2"), ("junk", "damaged")])
def test_unreadable_settings_are_left_alone(project, text, cause):
    project.write(GPU).write({"build/.cleave/settings": text})
    assert cause in project.cleave("gen", status=2).stderr
    assert (project / "build/.cleave/settings").read_text() == text


def test_an_interrupt_is_left_to_the_program(project):
    source = """
        #include <signal.h>
        #include <unistd.h>
        static void slowly(int number) { usleep(100000); _exit(7); }
        int main(void) { signal(SIGINT, slowly); return kill(0, SIGINT); }
        """
    manifest = 'project { name = "p" } executable "app" { sources = "app.c" }'
    project.write({"cleave.lua": manifest, "app.c": source})
    project.run("setsid", "--wait", CLEAVE, "run", "app", status=7)


def test_a_test_may_run_cleave(project):
    manifest = f"""project {{ name = "p" }}
        executable "shell" {{ sources = "shell.c" }}
        test "packaging" {{ run = "shell", args = "'{CLEAVE}' install --prefix i" }}"""
    source = "#include <stdlib.h>\nint main(int n, char **words) { return !!system(words[1]); }"
    project.write({"cleave.lua": manifest, "shell.c": source}).cleave("test")


def test_damaged_caches_are_made_again(project):
    project.write(GPU).cleave("gen")
    for name in "model", "stamp":
        path = project / "build/.cleave" / name
        path.write_bytes(path.read_bytes()[:40])
        project.cleave("run", "app")


def test_a_folder_that_lost_its_private_part_is_still_cleaves(project):
    project.write(GPU).cleave("build")
    shutil.rmtree(project / "build/.cleave")
    project.cleave("run", "app")


def test_folder_of_another_build_is_refused(project, tmp_path):
    project.write(GPU).write({"theirs/build.ninja": "# mine"})
    assert "another tool's build" in project.cleave("gen", "-Btheirs", status=2).stderr
    project.cleave("gen")
    other = Project(tmp_path / "other").write(GPU)
    assert "belongs to the project" in other.cleave("gen", "-B", project / "build", status=2).stderr


def test_commands_work_from_inside_the_build_folder(project):
    project.write(GPU).cleave("gen")
    assert "1 passed" in project.cleave("test", "-C", "build").stdout
    assert project.cleave("check", "-C", "build", "--strict").stdout.startswith("no findings")
    assert "part gpu_host" in project.cleave("explain", "-C", "build", "../gpu/host.c").stdout
    project.cleave("report", "-C", "build", "-o", "report.txt")
    assert (project / "build/report.txt").exists()


def test_strict_links_nothing_while_there_is_a_warning(project):
    project.write(GPU).edit("cleave.lua", 'test "runs"', 'suppress { code = "missing-export" }--')
    assert "warning[stale-suppression]" in project.cleave("build", "--strict", status=1).stdout
    assert not (project / "build/bin/app").exists()
    project.cleave("run", "app")
