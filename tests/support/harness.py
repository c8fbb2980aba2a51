"""Writing small projects, and running cleave and other programs on them."""

import json
import os
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CLEAVE = Path(os.environ.get("CLEAVE", ROOT / "build" / "cleave")).resolve()

# Settings of the caller's that would change what cleave builds or prints.
SCRUBBED = """CC CXX CUDACXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH DESTDIR MAKEFLAGS
              MAKELEVEL NO_COLOR CLICOLOR_FORCE NINJA_STATUS""".split()


def installed(program):
    """Debian leaves some of LLVM's programs in LLVM's own folder, where its drivers find them."""
    return bool(shutil.which(program) or list(Path("/usr/lib").glob(f"llvm-*/bin/{program}")))


def needs(*programs):
    """Marks a test to be skipped, by name, where one of these programs is absent."""
    missing = [program for program in programs if not installed(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def await_tick():
    """Files are dated by a coarse clock. Ninja misses an edit that has its last output's date."""
    realtime_coarse, now = 5, time.time_ns()
    while time.clock_gettime_ns(realtime_coarse) <= now:
        time.sleep(0.001)


def run(*command, cwd=None, env=None, status=0, timeout=600):
    """Runs a program and asserts its exit status, unless `status` is None."""
    environment = {name: value for name, value in os.environ.items() if name not in SCRUBBED}
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
    await_tick()
    done.output = done.stdout + done.stderr
    assert "Sanitizer:" not in done.output or status is None, done.output
    assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.output}"
    return done


class Project:
    """A source folder, with its build folder in build/."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def write(self, files):
        """Writes {path: text or bytes}. Text is dedented, and loses a leading newline."""
        for name, contents in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(contents, str):
                contents = textwrap.dedent(contents).removeprefix("\n").encode()
            path.write_bytes(contents)
        return self

    def copy(self, folder):
        """Lays a folder's files over the project."""
        ignore = shutil.ignore_patterns("build", "build-*")
        shutil.copytree(
            folder, self.root, dirs_exist_ok=True, ignore=ignore, copy_function=shutil.copyfile
        )
        return self

    def edit(self, name, old, new):
        """Replaces text that must be there."""
        path = self.root / name
        before = path.read_bytes()
        assert old.encode() in before
        path.write_bytes(before.replace(old.encode(), new.encode()))

    def run(self, *command, **options):
        return run(*command, cwd=self.root, **options)

    def cleave(self, *arguments, **options):
        return self.run(CLEAVE, *arguments, **options)

    def json(self, *arguments, **options):
        """The document that a command prints with --format json."""
        return json.loads(self.cleave(*arguments, "--format", "json", **options).stdout)


def program_text(name):
    """A source of tests/programs, which holds those that are too long to stand in a test."""
    return (ROOT / "tests/programs" / name).read_text()
