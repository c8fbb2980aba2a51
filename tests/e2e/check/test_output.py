"""Formats, suppressions, baselines, and saying what was not checked."""

import json

import pytest

from findings import Report, lay_out
from harness import ROOT

MANIFEST = """
    library "core" { sources = "a b.c" }
    executable "app" { sources = "app.c", deps = "core" }
"""


@pytest.fixture
def faulty(project):
    return lay_out(project, MANIFEST, {
        "a b.c": "int f(void) { return 0; }\nint g(void) { return 0; }",
        "app.c": "int f(void), g(void); int main(void) { return f(); }",
    })


def suppress(project, fields):
    call = f'suppress {{ {fields}, reason = "x" }}\n'
    project.edit("cleave.lua", 'library "core"', call + 'library "core"')


def test_sarif(faulty):
    document = json.loads(faulty.cleave("check", "--format", "sarif", status=1).stdout)
    assert document["version"] == "2.1.0"
    (run,) = document["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert (result["ruleId"], result["level"]) == ("missing-export", "error")
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place == {"uri": "a%20b.c", "uriBaseId": "SRCROOT"}
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == faulty.root.as_uri() + "/"


def test_sarif_tells_findings_from_a_run_that_failed(faulty):
    def invocation():
        (run,) = json.loads(faulty.cleave("check", "--format", "sarif", status=1).stdout)["runs"]
        return run["invocations"][0]

    assert invocation()["executionSuccessful"]
    faulty.write({"a b.c": "not C"})
    failed = invocation()
    assert not failed["executionSuccessful"]
    assert failed["toolExecutionNotifications"][0]["level"] == "error"


def test_sarif_paths_start_at_the_top_of_the_repository(faulty):
    (faulty.root.parent / ".git").mkdir()
    (run,) = json.loads(faulty.cleave("check", "--format", "sarif", status=1).stdout)["runs"]
    place = run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place["uri"] == f"{faulty.root.name}/a%20b.c"
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == faulty.root.parent.as_uri() + "/"


def test_sarif_messages_hold_no_placeholder_or_link(faulty):
    suppress(faulty, 'code = "duplicate-state", symbol = "{0}[a](b)"')
    (run,) = json.loads(faulty.cleave("check", "--format", "sarif", status=1).stdout)["runs"]
    assert r"for {{0}}\[a\](b) matches" in run["results"][-1]["message"]["text"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_baseline_with_any_line_ends(faulty, newline):
    lines = ["# ours", "cleave findings 1", "missing-export core f", ""]
    faulty.write({"known": newline.join(lines).encode()})
    assert Report(faulty, "--baseline", "known", status=0).document["baselined"] == 1
    faulty.write({"known": newline.join([*lines, "nonsense"]).encode()})
    assert "known:5: error" in faulty.cleave("check", "--baseline", "known", status=2).stderr


def test_colour_honours_no_color(faulty):
    def is_coloured(**environment):
        return "\x1b[" in faulty.cleave("check", env=environment, status=1).stdout

    assert not is_coloured()
    assert is_coloured(CLICOLOR_FORCE="1")
    assert not is_coloured(CLICOLOR_FORCE="1", NO_COLOR="1")


def test_suppression_goes_stale_once_the_fault_is_gone(faulty):
    suppress(faulty, 'code = "missing-export", symbol = "f*"')
    report = Report(faulty, "--strict", status=0)
    assert report.brief == [] and report.document["suppressed"] == 1
    faulty.edit("app.c", "return f()", "return 0")
    finding = Report(faulty, "--strict", status=1).only("stale-suppression", "f*", "")
    assert finding["location"] == {"file": "cleave.lua", "line": 3}


def test_suppression_is_not_stale_if_its_check_did_not_run(faulty):
    faulty.edit("app.c", "return f()", "return 0")
    suppress(faulty, 'code = "unused-export"')
    assert Report(faulty).brief == []
    assert "stale-suppression" in [code for code, _, _ in Report(faulty, "--unused").brief]


def test_suppression_is_not_stale_if_lto_hides_its_fault(project):
    lay_out(project, """
        library "plug" { kind = "static", sources = "plug.c",
          flags = option { name = "lto" } and "-flto" }
        executable "app" { sources = "app.c", deps = "plug" }
        suppress { code = "dropped-registration" }
    """, {
        "plug.c": "int puts(const char *);"
                  '__attribute__((constructor)) static void add(void) { puts("added"); }',
        "app.c": "int main(void) { return 0; }",
    })
    assert Report(project, "--toolchain", "gcc").document["suppressed"] == 1
    report = Report(project, "-D", "lto=on")
    assert report.brief == [] and "LTO" in report.skipped


def test_suppression_of_an_unknown_code(faulty):
    suppress(faulty, 'code = "missing-exprot"')
    errors = faulty.cleave("check", status=2).stderr
    assert "cleave.lua:3" in errors and "missing-export" in errors


def test_baseline_fails_only_on_new_findings(faulty):
    faulty.cleave("check", "--baseline", "known.txt", "--update-baseline")
    assert (faulty / "known.txt").read_text() == "cleave findings 1\nmissing-export core f\n"
    assert "1 in the baseline" in faulty.cleave("check", "--baseline", "known.txt").stdout
    faulty.edit("app.c", "return f()", "return f() + g()")
    Report(faulty, "--baseline", "known.txt", status=1).only("missing-export", "g", "core")


def test_baseline_misuse_loses_nothing(faulty):
    assert "needs --baseline" in faulty.cleave("check", "--update-baseline", status=2).stderr
    assert "absent" in faulty.cleave("check", "--baseline", "absent", status=2).stderr
    source = (faulty / "app.c").read_text()
    faulty.cleave("check", "--baseline", "app.c", "--update-baseline", status=2)
    assert (faulty / "app.c").read_text() == source

    faulty.write({"known.txt": "cleave findings 1\nmissing-export core f\n", "app.c": "broken"})
    faulty.cleave("check", "--baseline", "known.txt", "--update-baseline", status=1)
    assert "missing-export" in (faulty / "known.txt").read_text()


def test_image_that_no_longer_compiles_is_skipped(faulty):
    Report(faulty).only("missing-export", "f", "core")
    faulty.write({"a b.c": "broken"})
    report = Report(faulty, status=1)
    assert report.brief == [] and "core was not read" in report.skipped
    assert "some checks were skipped" in faulty.cleave("check", status=1).stdout


def test_unreadable_object_is_named(faulty):
    faulty.write({"cut": '#!/bin/sh\n"$@" && find . -name "app.c*.o" -exec truncate -s 99 {} +\n'})
    (faulty / "cut").chmod(0o755)
    errors = faulty.cleave("check", "--launcher", faulty / "cut", status=2).stderr
    assert "app.c.o: error:" in errors


def test_explain_symbol(project):
    lay_out(project, """
        library "core" { sources = { "core.cpp", "inner.cpp" } }
        executable "app" { sources = "app.cpp", deps = "core" }
    """, {
        "core.h": "namespace ns {\nint width(int);\n}",
        "core.cpp": '#include "core.h"\nint ns::width(int x) { return x; }',
        "inner.cpp": '#include "core.h"\nint inner() { return ns::width(1); }',
        "app.cpp": '#include "core.h"\nint main() { return ns::width(0); }',
    })
    text = project.cleave("explain", "width").stdout
    assert text.startswith("ns::width(int)\n  symbol      _ZN2ns5widthEi\n")
    assert "defined in  core (core.cpp): function" in text
    assert "used by     core (inner.cpp): its own" in text
    assert "used by     app (app.cpp): from core, which does not export it" in text
    for spelling in "_ZN2ns5widthEi", "ns::width", "ns::width(int)", "ns::w*":
        assert project.cleave("explain", spelling).stdout == text
    assert "ns::width" in project.cleave("explain", "ns::widht", status=2).stderr


def test_explain_code_needs_no_project(project):
    assert "keep = true" in project.cleave("explain", "dropped-registration").stdout
    assert "inline-leak" in project.cleave("explain", "inline-leek", status=2).stderr


def test_the_manual_sums_up_each_code_as_explain_does(faulty):
    document = json.loads(faulty.cleave("check", "--format", "sarif", status=1).stdout)
    rows = "|---|---|---|\n"
    for rule in document["runs"][0]["tool"]["driver"]["rules"]:
        title, _, summary = faulty.cleave("explain", rule["id"]).stdout.splitlines()[:3]
        _, code, level = title.split()
        rows += f"| `{code}` | {level.strip('()')} | {summary} |\n"
    assert (ROOT / "docs/findings.md").read_text().endswith(rows), "run `make docs`"
