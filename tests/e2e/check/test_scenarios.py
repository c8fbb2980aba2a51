"""Each project in tests/scenarios gives its findings, and fails at run time only if it has one."""

from scenarios import each_scenario


@each_scenario(lambda scenario: "mingw" not in scenario.traits)
def test_scenario(project, scenario):
    scenario.judge(project, "--toolchain", "gcc")


@each_scenario(lambda scenario: "mingw" in scenario.traits)
def test_windows_scenario(project, wine, scenario):
    scenario.judge(project, "--toolchain", "mingw")
