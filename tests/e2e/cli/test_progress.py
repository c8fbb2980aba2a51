"""Slow work shows a status line on a terminal, and leaves no trace of it."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import CLEAVE, needs

ERASE = "\r\033[K"
# Closing the terminal is no sure end: Linux may report that before it hands over the last bytes.
END = b"\0"
# Work that lasts until a status line has shown one second.
WAIT = "timeout 60 sh -c 'until test -e seen; do sleep 0.05; done'"


def read_to_end(screen, project):
    shown = b""
    while not shown.endswith(END):
        shown += os.read(screen, 4096)
        if b"[1 s]" in shown:
            (project / "seen").touch()
    return shown.removesuffix(END).decode()


def on_terminal(project, *arguments, status=0, **env):
    """What a command writes to a terminal."""
    screen, terminal = os.openpty()
    with ThreadPoolExecutor() as reader:
        shown = reader.submit(read_to_end, screen, project)
        try:
            done = subprocess.run(
                [CLEAVE, *arguments],
                cwd=project.root,
                env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"} | env,
                stdout=terminal,
                stderr=terminal,
                timeout=600,
            )
        finally:
            os.write(terminal, END)
    os.close(terminal)
    os.close(screen)
    assert done.returncode == status, shown.result()
    return shown.result()


def left_on_screen(shown):
    return [line.split(ERASE)[-1] for line in shown.split("\r\n")]


@pytest.fixture
def slow(project):
    """A project whose compiler is slow to answer probes."""
    project.write(
        {
            "slow-cc": f'#!/bin/sh\n(cd "{project.root}"; {WAIT})\nexec cc "$@"\n',
            "a.c": "",
            "cleave.lua": """
                project { name = "slow" }
                print(has_header "stdio.h")
                library "a" { sources = has_flag "-Wall" and "a.c" }
                """,
        }
    )
    (project / "slow-cc").chmod(0o755)
    return project


def test_a_slow_manifest(slow):
    shown = on_terminal(slow, "gen", CC=str(slow / "slow-cc"))
    assert ERASE + "[1 s] Reading cleave.lua" in shown
    assert left_on_screen(shown)[0] == "true"
    assert left_on_screen(shown)[1].startswith("slow (gcc, debug)")


def test_the_line_is_erased_before_an_error(slow):
    slow.edit("cleave.lua", 'print(has_header "stdio.h")', 'error "stop"')
    shown = on_terminal(slow, "gen", status=2, CC=str(slow / "slow-cc"))
    assert "Reading cleave.lua" in shown
    assert left_on_screen(shown)[0] == "cleave.lua:2: error: stop"


def test_a_dumb_terminal_gets_none(slow):
    slow.edit("slow-cc", WAIT, "sleep 0.6")
    shown = on_terminal(slow, "gen", CC=str(slow / "slow-cc"), TERM="dumb")
    assert shown.startswith("true\r\n") and "\033" not in shown


@needs("cmake")
def test_a_slow_cmake_project(project):
    lists = """
        cmake_minimum_required(VERSION 3.16)
        project(slow C)
        add_library(a SHARED a.c)
        """
    project.write({"CMakeLists.txt": lists, "a.c": ""}).run("cmake", "-GNinja", "-B", "out")
    project.run("cmake", "--build", "out")
    wait = f'execute_process(COMMAND sh -c "{WAIT}" WORKING_DIRECTORY "{project.root}")'
    project.write({"CMakeLists.txt": lists + wait})
    assert "] Having CMake" in on_terminal(project, "check", "--cmake", "out")
