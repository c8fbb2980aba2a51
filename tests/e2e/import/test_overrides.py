""".cleave.lua, and what `explain TARGET` says of guesses and of what replaces them."""

import pytest

from cmake_project import CmakeProject
from existing_builds import GEO, NinjaProject, RecordedProject

LISTS = """
    add_library(geo SHARED src/square.c src/circle.c)
    target_compile_definitions(geo PRIVATE GEO_BUILDING)
    include_directories(include)
"""
OPTIONAL = {f"include/optional/{name}.h": "#include <absent.h>\n" for name in ("qt", "kafka")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = RecordedProject(tmp_path_factory.mktemp("overrides"))
    project.describe(LISTS, GEO | OPTIONAL).configure().record("ninja", "-Cout")
    return project


@pytest.fixture
def project(built):
    yield CmakeProject(built.root)
    (built / ".cleave.lua").unlink(missing_ok=True)


def say(project, text):
    return project.write({".cleave.lua": text})


@pytest.mark.parametrize("kind", [CmakeProject, NinjaProject, RecordedProject])
def test_the_file_serves_every_kind_of_build(project, kind):
    project = kind(project.root)
    report = project.check("--strict", status=1)
    assert [each["code"] for each in report["findings"]] == ["unresolved-in-consumer"]
    assert "qt.h" in str(report["skipped"])
    text = """
        target "geo" { exclude = "include/optional/**" }
        suppress { code = "unresolved-in-consumer", symbol = "circle", reason = "Retired" }
    """
    say(project, text).assert_clean()
    assert project.check()["suppressed"] == 1


def test_a_budget_is_kept(project):
    say(project, 'target "geo" { headers = {}, budget = { size = "16" } }')
    assert [code for code, _, _ in project.findings()] == ["over-budget"]


def test_a_stale_suppression_is_placed_from_any_folder(project):
    say(project, 'target "geo" { headers = {} }\nsuppress { code = "duplicate-state" }')
    text = project.cleave("check", "-C", "out", "--cmake", ".").stdout
    assert "stale-suppression" in text and " .cleave.lua:2" in text


def test_explain_gives_the_reasons_for_its_guesses(project):
    text = project.on_build("explain", "geo").stdout
    for line in [
        "export macro: GEO_API",
        "include/geo.h defines it to export",
        "it is switched by -DGEO_BUILDING, which only this target has",
        "it is named after the target",
        "include/optional/qt.h",
        "no header is known to be installed",
    ]:
        assert line in text


def test_explain_cites_what_replaced_a_guess(project):
    say(project, '\n\ntarget "geo" { api = "MINE", headers = "include/**", exclude = "**/qt.h" }')
    text = project.on_build("explain", "geo").stdout
    assert "export macro: MINE\n  because:\n    it is set at .cleave.lua:2" in text
    assert "kafka.h" in text and "optional/qt.h" not in text
    assert "**/qt.h (1 header) is left out at .cleave.lua:2" in text

    text = project.on_build("explain", "geo", "--api", "geo=FLAG", "--headers", "geo=").stdout
    assert "it is set by --api geo=FLAG" in text and "public headers: none" in text


@pytest.mark.parametrize(
    "text, complaint",
    [
        ('target "geo" { header = "x" }', "did you mean 'headers'"),
        ('target "geo" { api = "a b" }', "a C identifier"),
        ('target "geo" { headers = "nowhere/*.h" }', "no header"),
        ('target "geo" { budget = { size = "big" } }', "a size"),
        ('target "geo"', "no table"),
        ('target "geo" {} target "geo" {}', "duplicate target"),
        ('suppress { code = "duplicate-stat" }', "duplicate-state"),
        ('library "geo" {}', "belongs in a manifest"),
        ('target "geo" {', "unexpected symbol"),
    ],
)
def test_a_mistake_is_placed(project, text, complaint):
    errors = say(project, f"-- Ours\n{text}").on_build("check", status=2).stderr
    assert ".cleave.lua:2: error" in errors and complaint in errors


def test_what_another_configuration_may_have_is_a_warning(project):
    say(project, 'target "geo" { exclude = "include/gone.h" }\ntarget "goe" {}')
    errors = project.on_build("explain", "geo").stderr
    assert "no public header matches include/gone.h" in errors
    assert ".cleave.lua:2: warning" in errors and "did you mean 'geo'" in errors


def test_a_manifests_target_is_explained_with_a_function_of_its_name(tmp_path):
    files = {
        "cleave.lua": 'project { name = "p" } library "area" { sources = "a.c" }',
        "a.c": "int area(void) { return 1; }",
    }
    text = CmakeProject(tmp_path).write(files).cleave("explain", "area").stdout
    target, _, symbol = text.partition("export macro: AREA_API")
    assert "area is a shared library, declared in cleave.lua:1" in target and "a.c" in symbol
