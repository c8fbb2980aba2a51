"""Libraries whose manifests say boundary = "automatic"."""

import re

import pytest

from harness import needs

# The parts call each other through hidden names, and both use a member of an archive.
CYCLE = {
    "cleave.lua": """
        project { name = "p", version = "1.0" }
        library "util" { kind = "static", sources = "count.c", install = false }
        library "x" {
          sources = { "even.c*", "odd.c*" },
          deps = "util",
          boundary = "automatic",
          split = option { name = "split", default = true },
          parts = { part "even" { match = "even.*" }, part "odd" { rest = true } },
        }
        executable "app" { sources = "main.c", deps = "x" }
        test "runs" { run = "app" }
    """,
    "count.c": "int count(void) { static int calls; return ++calls; }",
    "even.c": """
        #include "x_export.h"
        int odd(int), count(void);
        int even(int n) { count(); return n == 0 || odd(n - 1); }
        X_API int steps(int n) { even(n); return count(); }
    """,
    "odd.c": """
        int even(int), count(void);
        int odd(int n) { count(); return n != 0 && even(n - 1); }
    """,
    "main.c": "int steps(int); int main(void) { return steps(4) != 6; }",
}
PARTS = ["libx.even.so.1", "libx.odd.so.1"]


def libraries(folder):
    return sorted(path.name for path in folder.glob("libx.*.so*"))


def dates(project):
    return [(project / "build/lib" / name).stat().st_mtime_ns for name in PARTS]


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(["--linker", "bfd"], id="bfd"),
        pytest.param(["--linker", "gold"], id="gold", marks=needs("ld.gold")),
        pytest.param(["--linker", "mold"], id="mold", marks=needs("ld.mold")),
        pytest.param(
            ["--toolchain", "clang", "--linker", "lld"], id="lld", marks=needs("clang", "ld.lld")
        ),
        pytest.param(
            ["--toolchain", "aarch64-linux-gnu"],
            id="aarch64",
            marks=needs("aarch64-linux-gnu-gcc", "qemu-aarch64"),
        ),
    ],
)
def test_a_cycle_needs_no_macro_and_no_deps(project, flags):
    assert "warning" not in project.write(CYCLE).cleave("test", *flags).output
    assert libraries(project / "build/lib") == PARTS


@pytest.mark.parametrize(
    "toolchain, umbrella",
    [
        ("gcc", "lib/libx.so"),
        pytest.param("mingw", "bin/libx.dll", marks=needs("x86_64-w64-mingw32-gcc", "wine")),
        pytest.param("clang-cl", "bin/x.dll", marks=needs("clang-cl", "lld-link", "wine")),
        pytest.param("macos", "lib/libx.dylib", marks=needs("clang", "ld64.lld")),
    ],
)
def test_each_format_shows_one_library(project, request, toolchain, umbrella):
    project.write(CYCLE).edit("cleave.lua", 'part "odd"', 'part "odd.2"')
    project.cleave("build", "-Bsplit", "--toolchain", toolchain)
    project.cleave("build", "-Bmerged", "--toolchain", toolchain, "-Dsplit=false")
    assert "Link" not in project.cleave("build", "-Bsplit").output
    if umbrella.endswith(".dll"):
        request.getfixturevalue("wine")
        project.cleave("test", "-Bsplit")
    for path in umbrella, umbrella.partition("/")[0]:
        for old, new in ("split", "merged"), ("merged", "split"):
            done = project.cleave("abi", "diff", "--strict", f"{old}/{path}", f"{new}/{path}")
            assert done.output == "no findings in 1 export\n"
    parts = (project / "split" / umbrella).parent.glob("*x.*.[ds][loy]*")
    assert project.json("audit", "--unused", f"split/{umbrella}", *parts)["findings"] == []


def test_only_what_changed_is_made_again(project):
    project.write(CYCLE).cleave("build")
    even, odd = dates(project)
    project.edit("odd.c", "count();", "count(); count();")
    done = project.cleave("run", "app", status=1)
    assert re.findall(r"Link (\S+)", done.output) == ["lib/libx.so.1"]
    assert dates(project)[0] == even and dates(project)[1] != odd
    assert "Link" not in project.cleave("build").output

    (project / "build/lib" / PARTS[0]).unlink()
    project.cleave("build")
    assert libraries(project / "build/lib") == PARTS

    project.edit("cleave.lua", 'part "odd"', 'part "rest"')
    assert "Compile" not in project.cleave("build").output
    assert libraries(project / "build/lib") == ["libx.even.so.1", "libx.rest.so.1"]
    assert "Compile" not in project.cleave("build", "-Dsplit=false").output
    assert libraries(project / "build/lib") == []


def test_the_parts_are_installed_and_are_no_part_of_the_abi(project, tmp_path):
    project.write(CYCLE).cleave("install", "--prefix", tmp_path / "usr")
    assert libraries(tmp_path / "usr/lib") == PARTS
    assert [path.name for path in (tmp_path / "usr/include").iterdir()] == ["x_export.h"]
    project.cleave("abi", "update")
    assert "even" not in (project / "cleave.abi").read_text()
    project.cleave("abi", "diff", "--strict", "cleave.abi", tmp_path / "usr/lib")
    project.cleave("abi", "check", "--strict", "-Dsplit=false")


def test_report_and_explain_go_by_file(project):
    assert "lib/libx.odd.so.1" in project.write(CYCLE).cleave("gen").output
    report = project.json("report")
    files = {image["name"]: image["file"] for image in report["images"]}
    assert [files["even"], files["odd"]] == [f"lib/{name}" for name in PARTS]
    edges = {(e["from"], e["to"]): [s["name"] for s in e["symbols"]] for e in report["edges"]}
    assert edges["even", "odd"] == ["odd"] and edges["odd", "even"] == ["count", "even"]
    assert edges["app", "even"] == ["steps"]
    assert "linked into lib/libx.odd.so.1" in project.cleave("explain", "odd.c").stdout


def test_a_budget_is_for_each_file(project):
    project.write(CYCLE).edit("cleave.lua", "parts =", 'budget = { size = "15KiB" }, parts =')
    for name in "even", "odd":
        project.edit(f"{name}.c", f"int {name}(int n)", f"char {name}s[10000]; int {name}(int n)")
    project.cleave("check", "--strict")
    project.edit("cleave.lua", "rest = true", 'rest = true, budget = { size = "5KiB" }')
    [finding] = project.json("check", status=1)["findings"]
    assert (finding["code"], finding["image"]) == ("over-budget", "odd")
    [finding] = project.json("check", "-Dsplit=false", status=1)["findings"]
    assert finding["image"] == "x"


HIDDEN = '__attribute__((visibility("hidden")))'
ENTRY = '__attribute__((used, section("entries"))) static int entry;'
BONDS = {
    "missing-export": ("int n;", f"extern {HIDDEN} int n; int get(void) {{ return n; }}"),
    "split-section": (
        ENTRY,
        ENTRY + "extern int __start_entries[]; int *get(void) { return __start_entries; }",
    ),
    "duplicate-state": tuple(
        f"inline int state; int {name}() {{ return ++state; }}" for name in ("first", "second")
    ),
}


@pytest.mark.parametrize("code", BONDS)
def test_what_cannot_cross_is_an_error_that_names_the_move(project, code):
    ending = "cpp" if code == "duplicate-state" else "c"
    files = dict(zip((f"even.cut.{ending}", f"odd.cut.{ending}"), BONDS[code]))
    project.write({**CYCLE, **files})
    [finding] = project.json("check", status=1)["findings"]
    assert (finding["code"], finding["severity"]) == (code, "error")
    assert f"move odd.cut.{ending} into even" in finding["help"]
    project.cleave("check", "--strict", "-Dsplit=false")
    project.edit("cleave.lua", '"even.*"', '{ "even.*", "odd.cut.*" }')
    project.cleave("test", "-Dsplit=true")


def test_an_outsider_needs_the_macro_of_the_library(project):
    project.write(CYCLE).edit("even.c", "X_API ", "")
    project.cleave("fix")
    assert "X_API int steps" in (project / "even.c").read_text()


def test_the_size_limit_is_for_each_file(project):
    project.write(CYCLE)
    for name in "even", "odd":
        start = f"int {name}(int n)"
        project.edit(f"{name}.c", start, f"char {name}s[1200 << 20]; {start}")
    project.cleave("check", "--strict")
    [finding] = project.json("check", "-Dsplit=false", status=None)["findings"]
    assert (finding["code"], finding["image"]) == ("library-too-large", "x")
    project.cleave("build", "-Dsplit=true")


def test_lto_is_refused_by_name(project):
    project.write(CYCLE).edit("cleave.lua", "parts =", 'flags = "-flto=auto", parts =')
    assert "'even.c' is compiled with -flto=auto" in project.cleave("gen", status=2).stderr
    project.cleave("gen", "-Dsplit=false")


def test_a_written_plan_builds(project):
    project.write(CYCLE).edit("cleave.lua", "parts =", 'parts = include "plan.lua", --')
    project.write({"plan.lua": 'return { part "all" { rest = true } }'}).cleave("test")
    assert libraries(project / "build/lib") == []
    project.write({"plan.lua": project.cleave("plan", "x", "--parts=2", "--format=lua").stdout})
    project.cleave("test")
    assert len(libraries(project / "build/lib")) == 2
