"""Fixtures for tests that run the cleave binary, which CLEAVE names, on real projects."""

import fcntl
import os
import shutil
import subprocess

import pytest

from harness import ROOT, Project


@pytest.fixture
def project(tmp_path):
    """An empty project folder."""
    return Project(tmp_path / "project")


@pytest.fixture
def wine(monkeypatch):
    """Points wine at the one prefix that all tests share, and returns its environment.

    A prefix costs 700 MB, so it is kept in the build folder, or in CLEAVE_WINEPREFIX. The server
    is started here, detached: one started by a test would hold the test's output pipe open.
    """
    if not shutil.which("wine"):
        pytest.skip("needs wine")
    prefix = os.environ.get("CLEAVE_WINEPREFIX", str(ROOT / "build" / "wine"))
    environment = {
        "WINEPREFIX": prefix,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DISPLAY", raising=False)
    os.makedirs(prefix, exist_ok=True)
    quiet = {name: subprocess.DEVNULL for name in ("stdin", "stdout", "stderr")}
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["wineserver", "-p60"], **quiet)
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
    return environment
