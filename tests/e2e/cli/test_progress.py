"""Slow work shows a status line on a terminal, and leaves no trace of it."""

import contextlib
import os
import subprocess

import pytest

from harness import CLEAVE, needs

ERASE = "\r\033[K"


def on_terminal(project, *arguments, **env):
    """What a command writes to a terminal."""
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [CLEAVE, *arguments],
        cwd=project.root,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"} | env,
        stdout=terminal,
        stderr=terminal,
    ):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other side has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def left_on_screen(shown):
    return [line.split(ERASE)[-1] for line in shown.split("\r\n")]


@pytest.fixture
def slow(project):
    """A project whose compiler is slow to answer probes."""
    project.write(
        {
            "slow-cc": '#!/bin/sh\nsleep 0.6\nexec cc "$@"\n',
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
    shown = on_terminal(slow, "gen", CC=str(slow / "slow-cc"))
    assert "Reading cleave.lua" in shown
    assert left_on_screen(shown)[0] == "cleave.lua:2: error: stop"


def test_a_dumb_terminal_gets_none(slow):
    shown = on_terminal(slow, "gen", CC=str(slow / "slow-cc"), TERM="dumb")
    assert shown.startswith("true\r\n") and "\033" not in shown


@needs("cmake")
def test_a_slow_cmake_project(project):
    lists = """
        cmake_minimum_required(VERSION 3.16)
        project(slow C)
        execute_process(COMMAND sleep 0.6)
        add_library(a SHARED a.c)
        """
    project.write({"CMakeLists.txt": lists, "a.c": ""}).run("cmake", "-GNinja", "-B", "out")
    (project / "CMakeLists.txt").touch()
    assert "] Having CMake" in on_terminal(project, "check", "--cmake", "out")
