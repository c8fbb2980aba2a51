"""A kill at each write, a full disk, and rivals in one build folder lose nothing."""

import itertools
import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import CLEAVE, ROOT, run

each_fault = pytest.mark.parametrize("fault", ["KILL", "FULL"])

# What Ninja and the compiler read of all that `gen` writes.
GENERATED = ("*.ninja", "compile_commands.json", "include/*")


@pytest.fixture(scope="module")
def injector(tmp_path_factory):
    library = tmp_path_factory.mktemp("injector") / "faults.so"
    source = ROOT / "tests/e2e/cli/faults.c"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl")
    return library


@pytest.fixture
def shapes(project):
    return project.copy(ROOT / "examples/minimal")


def contents(folder, patterns=("*",)):
    """What each matching file holds, or where each link leads."""
    paths = [path for pattern in patterns for path in folder.rglob(pattern)]
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or path.is_file()
    }


def user_files(project):
    return {name: data for name, data in contents(project.root).items() if name[:6] != "build/"}


def survives(injector, fault, project, command, observe, recover=None):
    """Spoils each write of `command` in turn, from the project as it stands.

    `observe` returns the files that matter. Each must be as it was or as it should become, and all
    must be new after an exit of 0, or after a rerun. `recover` first gets to examine the wreck.
    """
    start = project.root.with_name("start")
    run("cp", "-a", project.root, start)
    old = observe()
    project.cleave(*command)
    new = observe()
    assert new != old

    for call in itertools.count(1):
        shutil.rmtree(project.root)
        run("cp", "-a", start, project.root)
        env = {"LD_PRELOAD": str(injector), f"FAULT_{fault}_AT": str(call)}
        done = project.cleave(*command, env=env, status=None)
        story = f"{fault} at call {call}: exit {done.returncode}\n{done.output}"
        left = observe()
        if done.returncode == 0:
            assert left == new, story
        elif fault == "FULL":
            assert done.returncode == 2 and "No space left on device" in done.stderr, story
        if "fault injected" not in done.stderr:
            assert done.returncode == 0 and call > 3, story
            return
        for name in old | new:
            assert left.get(name) in (old.get(name), new.get(name)), f"{name}, after {story}"
        if recover:
            recover(old, new, story)
        project.cleave(*command)
        assert observe() == new, story
        assert not contents(project.root, ["*.cleave-new"]), story


@each_fault
def test_a_first_gen(injector, fault, shapes):
    survives(injector, fault, shapes, ["gen"], lambda: contents(shapes / "build", GENERATED))


@each_fault
def test_gen_with_new_settings_leaves_one_whole_configuration(injector, fault, shapes):
    def observe():
        return contents(shapes / "build", GENERATED)

    def let_ninja_regenerate(old, new, story):
        shapes.run("ninja", "-C", "build", "build.ninja")
        assert observe() in (old, new), story

    shapes.cleave("gen")
    command = ["gen", "-Dsplit=off", "--buildtype", "release"]
    survives(injector, fault, shapes, command, observe, let_ninja_regenerate)


@each_fault
def test_fix(injector, fault, project):
    project.write(
        {
            "cleave.lua": """
                project { name = "pair" }
                library "low" { sources = "low.c" }
                library "high" { sources = "high.c", deps = "low" }
                """,
            "one.h": "int one(void);\n",
            "two.h": "int two(void);\n",
            "low.c": """
                #include "one.h"
                #include "two.h"
                int one(void) { return 1; }
                int two(void) { return 2; }
                """,
            "high.c": """
                #include "one.h"
                #include "two.h"
                int three(void) { return one() + two(); }
                """,
        }
    )
    project.cleave("check", status=1)
    survives(injector, fault, project, ["fix"], lambda: user_files(project))


@each_fault
def test_install_over_an_older_one(injector, fault, project):
    project.write(
        {
            "cleave.lua": """
                project { name = "one", version = "1.0.0" }
                library "one" { sources = "one.c", headers = "one.h" }
                """,
            "one.h": "int one(void);",
            "one.c": "int one(void) { return 1; }",
        }
    )
    command = ["install", "--prefix", project / "prefix"]
    project.cleave(*command)
    project.edit("cleave.lua", "1.0.0", "2.0.0")
    project.edit("one.h", ";", ", two(void);")
    project.cleave("build")
    survives(injector, fault, project, command, lambda: user_files(project))


@each_fault
def test_abi_update(injector, fault, shapes):
    shapes.cleave("abi", "update")
    with open(shapes / "square.c", "a") as source:
        source.write("SHAPES_API int added(void) { return 1; }\n")
    shapes.cleave("build")
    survives(injector, fault, shapes, ["abi", "update"], lambda: user_files(shapes))


def test_rival_commands_leave_one_build_folder_whole(shapes):
    # Not `run`, which gives up the lock: a rival may relink the program as it starts.
    commands = [["build", "-Dsplit=on"], ["gen", "-Dsplit=off"], ["check"], ["build", "app"]] * 2
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(lambda command: shapes.cleave(*command), commands))
    shapes.cleave("run", "app", "-Dsplit=on")
    assert "no work to do" in shapes.run("ninja", "-C", "build").stdout

    contested = contents(shapes / "build", GENERATED)
    shutil.rmtree(shapes / "build")
    shapes.cleave("gen", "-Dsplit=on")
    assert contents(shapes / "build", GENERATED) == contested


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_build_takes_ninja_with_it_before_the_next_starts(shapes, ending):
    launcher = """
        #!/bin/sh
        test -e ../stalled && exec "$@"
        trap 'sleep 0.5; echo ended >> ../log; exit 1' TERM
        touch ../stalled
        sleep 60 & wait
        """
    shapes.write({"stall": launcher, "log": ""})
    (shapes / "stall").chmod(0o755)
    shapes.cleave("gen", "--launcher", "exec ./stall")
    with subprocess.Popen([CLEAVE, "build", "-j1"], cwd=shapes.root) as first:
        while not (shapes / "stalled").exists():
            assert first.poll() is None
            time.sleep(0.01)
        first.send_signal(ending)
    shapes.cleave("gen")
    assert (shapes / "log").read_text() == "ended\n"
    shapes.cleave("run", "app")


def test_a_folder_in_a_files_place_stops_an_install_before_it_starts(shapes):
    for name in "include/shapes.h", "lib/libshapes.so", "lib/libshapes_2d.so":
        shutil.rmtree(shapes / "prefix", ignore_errors=True)
        (shapes / "prefix" / name).mkdir(parents=True)
        done = shapes.cleave("install", "--prefix", "prefix", status=2)
        assert name in done.stderr and "Is a directory" in done.stderr
        assert not contents(shapes / "prefix")
