"""Loading and judging the projects in tests/cases."""

import json

import pytest

from harness import ROOT, needs

CASES = ROOT / "tests" / "cases"

# The programs behind each entry of a case's "needs". libclang is a library, and always installed.
PROGRAMS = {"libclang": [], "mingw": ["x86_64-w64-mingw32-g++", "wine"], "cuda": ["nvcc"]}


class Case:
    def __init__(self, folder):
        expect = json.loads((folder / "expect.json").read_text())
        self.folder = folder
        self.needs, self.args, self.findings = expect["needs"], expect["args"], expect["findings"]

    def judge(self, project, *flags):
        """Asserts the case's findings, and that it works once it has none."""
        project.copy(self.folder)
        if self.findings:
            self.assert_findings(project.json("check", "--strict", *self.args, *flags, status=1))
            project.copy(self.folder / "fixed")
        report = project.json("check", "--strict", *self.args, *flags)
        assert report["findings"] == []
        project.cleave("run", "app")

    def assert_findings(self, report):
        found = report["findings"]
        assert {finding["code"] for finding in found} == {want["code"] for want in self.findings}
        for want in self.findings:
            texts = [json.dumps(finding) for finding in found if finding["code"] == want["code"]]
            assert any(want["symbol"] in text for text in texts), (want, texts)


def each_case(wanted=lambda case: True):
    """Runs a test once for each case, passed as `case`."""
    parameters = []
    for case in filter(wanted, (Case(file.parent) for file in sorted(CASES.glob("*/expect.json")))):
        programs = [program for need in case.needs for program in PROGRAMS[need]]
        parameters.append(pytest.param(case, id=case.folder.name, marks=needs(*programs)))
    return pytest.mark.parametrize("case", parameters)
