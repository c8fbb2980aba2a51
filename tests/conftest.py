"""Rules for every suite: skips are named, caches are private, a sanitizer's report fails."""

import os
import re
from collections import Counter

import pytest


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
