"""Fixtures and rules for every suite: skips are named, caches are private, and a sanitizer's
report fails the test."""

import fcntl
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from harness import ROOT, Project


def pytest_addoption(parser):
    parser.addoption(
        "--skip-only",
        metavar="PROGRAM,...",
        help="fail if a test is skipped for any reason but the lack of one of these programs",
    )


def skips(config):
    """How many tests were skipped for each reason."""
    reports = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    return Counter(report.longrepr[2].removeprefix("Skipped: ") for report in reports)


def is_allowed(config, reason):
    programs = config.getoption("--skip-only")
    return programs is None or bool(set(programs.split(",")) & set(re.findall(r"[\w+-]+", reason)))


def pytest_terminal_summary(terminalreporter, config):
    for reason, count in sorted(skips(config).items()):
        verdict = "" if is_allowed(config, reason) else " (not allowed in this run)"
        terminalreporter.write_line(f"skipped {count}: {reason}{verdict}")


def pytest_sessionfinish(session):
    config = session.config
    if not hasattr(config, "workerinput") and not all(is_allowed(config, r) for r in skips(config)):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps cleave's caches out of the home folder."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def sanitizer_logs(tmp_path_factory):
    """Sends reports to files, where neither Ninja nor an expected failure can hide them."""
    folder = tmp_path_factory.mktemp("sanitizer")
    for name in "ASAN_OPTIONS", "UBSAN_OPTIONS":
        os.environ[name] = f"{os.environ.get(name, '')}:exitcode=99:log_path='{folder}/report'"
    os.environ["UBSAN_OPTIONS"] += ":print_stacktrace=1"
    # GCC 12's runtime misjudges the thread-local blocks of a loaded library, such as libclang, and
    # its leak checker then crashes.
    os.environ["ASAN_OPTIONS"] += ":intercept_tls_get_addr=0"
    return folder


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_logs):
    yield
    reports = []
    for log in sorted(sanitizer_logs.iterdir()):
        reports.append(log.read_text(errors="replace"))
        log.unlink()
    if any(re.search("SUMMARY: |runtime error: |fatal error", report) for report in reports):
        pytest.fail("\n".join(reports), pytrace=False)


@pytest.fixture
def project(tmp_path):
    """An empty project folder."""
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def wine_server():
    """Starts the server of the one prefix that all tests share, and returns its environment.

    A prefix costs 700 MB, so it is kept in the build folder, or in CLEAVE_WINEPREFIX. The server
    is started here, detached: one started by a test would hold the test's output pipe open. An idle
    shell keeps it, since a program that starts while it shuts down can fail.
    """
    if not shutil.which("wine"):
        pytest.skip("needs wine")
    prefix = os.environ.get("CLEAVE_WINEPREFIX", str(ROOT / "build" / "wine"))
    environment = {
        "WINEPREFIX": prefix,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d",
    }
    os.makedirs(prefix, exist_ok=True)
    quiet = {name: subprocess.DEVNULL for name in ("stdin", "stdout", "stderr")}
    quiet["env"] = os.environ | environment
    quiet["env"].pop("DISPLAY", None)
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["wineserver", "-p60"], **quiet)
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
    with subprocess.Popen(["wine", "cmd"], **quiet | {"stdin": subprocess.PIPE}):
        yield environment


@pytest.fixture
def wine(wine_server, monkeypatch):
    """Points wine at that prefix, and returns its environment."""
    for name, value in wine_server.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DISPLAY", raising=False)
    return wine_server
