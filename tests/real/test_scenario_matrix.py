"""The scenarios under other compilers, optimised, and on another processor."""

import pytest

from harness import needs
from scenarios import each_scenario


def lacks(*traits):
    return each_scenario(lambda scenario: not {"mingw", "cuda", *traits} & set(scenario.traits))


@needs("clang")
@lacks("gcc")
def test_clang(project, scenario):
    scenario.judge(project, "--toolchain", "clang")


@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=needs("clang"))])
@lacks("gcc", "debug", "release")
def test_release(project, scenario, toolchain):
    scenario.judge(project, "--toolchain", toolchain, "--buildtype", "release")


@needs("aarch64-linux-gnu-g++", "qemu-aarch64")
@pytest.mark.parametrize("buildtype", ["debug", "release"])
@lacks("x86", "release")
def test_aarch64(project, scenario, buildtype):
    if buildtype == "debug" or "debug" not in scenario.traits:
        scenario.judge(project, "--toolchain", "aarch64-linux-gnu", "--buildtype", buildtype)
