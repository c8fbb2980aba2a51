"""Each project in tests/cases gives the findings that it expects, and no others."""

from cases import each_case


@each_case(lambda case: "mingw" not in case.needs)
def test_case(project, case):
    case.judge(project, "--toolchain", "gcc")


@each_case(lambda case: "mingw" in case.needs)
def test_windows_case(project, wine, case):
    case.judge(project)
