"""The verdicts on tests/cases depend on neither the compiler nor the optimiser."""

import pytest

from cases import each_case
from harness import needs


@each_case(lambda case: "mingw" not in case.needs)
@pytest.mark.parametrize("buildtype", ["debug", "release"])
@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_case(project, case, toolchain, buildtype):
    case.judge(project, "--toolchain", toolchain, "--buildtype", buildtype)
