"""Every finding on twelve real projects, warnings included, is confirmed by a real tool."""

import re
from pathlib import Path

import pytest

from harness import needs
from real_projects import PROJECTS, built

pytestmark = needs("cmake", "clang")

USERS = Path(__file__).with_name("users")
MINGW = "x86_64-w64-mingw32-g++"


def linker_lacks(project, name, findings, scratch):
    """What the program in users/, which uses only public headers, cannot link."""
    libraries = sorted(project.root.glob("out/**/*.so"))
    link = ["g++", "-I.", "-Iinclude", "-Iout", "-Isrc", USERS / f"{name}.cpp", *libraries]
    errors = project.run(*link, "-o", scratch / "user", status=1, env={"LC_ALL": "C"}).stderr
    return set(re.findall(r"undefined reference to `(.*)'", errors))


def mingw_finds_imported(project, name, findings, scratch):
    """The functions that a DLL's own sources see as imported, by MinGW's warnings."""
    flags = ["-I.", "-Iout", "-idirafter", "/usr/include", f"-D{name.upper()}_BUILD_MAIN_LIB"]
    sources = sorted({each["defined_in"] for each in findings})
    done = project.run(MINGW, *flags, "-fsyntax-only", *sources, env={"LC_ALL": "C"})
    imported = re.findall(r"([\w:~]+)\([^\n]*' redeclared without dllimport", done.stderr)
    return {each["name"] for each in findings if each["name"].split("(")[0] in imported}


# For each code, what gives the names that deserve it.
WITNESSES = {
    "inline-leak": linker_lacks,
    "unresolved-in-consumer": linker_lacks,
    "wrong-api-macro": mingw_finds_imported,
}


@needs(MINGW)
@pytest.mark.parametrize("name", PROJECTS)
def test_every_finding_is_confirmed(name, tmp_path):
    project = built(name)
    report = project.check(status=None)
    assert "objects" not in {word for skip in report["skipped"] for word in skip["reason"].split()}

    by_witness = {linker_lacks: []} if (USERS / f"{name}.cpp").exists() else {}
    for finding in report["findings"]:
        assert finding["code"] in WITNESSES, finding["message"]
        by_witness.setdefault(WITNESSES[finding["code"]], []).append(finding)
    for witness, findings in by_witness.items():
        assert {each["name"] for each in findings} == witness(project, name, findings, tmp_path)
