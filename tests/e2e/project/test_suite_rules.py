"""The rules of tests/conftest.py can fail a run."""

import shutil
import sys

import pytest

from harness import ROOT


def run_suite(project, test, *flags, status):
    shutil.copy(ROOT / "tests/conftest.py", project.root)
    project.write({"test_inner.py": f"import pytest, subprocess\ndef test_inner(): {test}\n"})
    temporary = f"--basetemp={project / 'temporary'}"
    command = [sys.executable, "-m", "pytest", "-q", temporary, *flags]
    done = project.run(*command, env={"PYTHONPATH": str(ROOT / "tests/support")}, status=None)
    assert done.returncode == status, done.output
    return done.stdout


@pytest.mark.parametrize("allowed, status", [("nvcc,wine", 0), ("nvcc", 1)])
def test_a_skip_is_named_and_can_be_forbidden(project, allowed, status):
    output = run_suite(project, "pytest.skip('needs wine')", "--skip-only", allowed, status=status)
    assert "skipped 1: needs wine" in output


def test_a_report_fails_a_test_that_ignores_the_exit_status(project):
    project.write({"overflow.c": "int main(int n, char **words) { return 0x7fffffff + n; }"})
    static = [] if "clang" in project.run("cc", "--version").stdout else ["-static-libubsan"]
    project.run("cc", "-fsanitize=undefined", *static, "overflow.c", "-o", "overflow")
    output = run_suite(project, "subprocess.run('./overflow')", status=1)
    assert "signed integer overflow" in output
