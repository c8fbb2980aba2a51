"""cleave abi: the export baseline, and comparing two builds."""

import platform
import shutil
from pathlib import Path

import pytest

from cmake_project import API, CmakeProject
from harness import needs

GEO = {
    "cleave.lua": """
        project { name = "geo", version = "1.0.0" }
        library "geo" {
          sources = "*.cpp",
          keep = true,
          split = option { name = "split", default = true },
          parts = { part "geo_edges" { match = "edges.cpp" }, part "geo_core" { rest = true } },
        }
    """,
    "core.cpp": """
        #include "geo_export.h"
        namespace geo {
        GEO_API int corners[4] = {1};
        GEO_API inline int *cache() { static int slots[8]; return slots; }
        GEO_API int area(int side) { return side * side + *cache(); }
        }
    """,
    "edges.cpp": """
        #include "geo_export.h"
        namespace geo {
        GEO_API int perimeter(int side) { return 4 * side; }
        }
    """,
}
TOOLCHAINS = [
    "gcc",
    pytest.param("mingw", marks=needs("x86_64-w64-mingw32-g++")),
    pytest.param("macos", marks=needs("clang", "ld64.lld")),
]


def breaks(project, *arguments, status=1):
    report = project.json("abi", *arguments, status=status)
    return {(each["code"], each["name"]): each["message"] for each in report["findings"]}


@pytest.fixture
def geo(project):
    project.write(GEO).cleave("abi", "update")
    return project


def test_the_baseline_is_sorted_and_the_same_split_or_merged(geo):
    split = (geo / "cleave.abi").read_text()
    lines = split.splitlines()[1:-1]
    assert lines == sorted(lines) and len(lines) == 4 and "anchor" not in split
    assert breaks(geo, "update", "-Dsplit=off", status=0) == {}
    assert (geo / "cleave.abi").read_text() == split


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stored file is for x86-64")
@pytest.mark.parametrize("opening, newline", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"),
                                              (b"", b"\r")])
def test_a_version_1_baseline_is_read(project, opening, newline):
    stored = (Path(__file__).parent / "version-1.abi").read_bytes()
    project.write(GEO | {"cleave.abi": opening + stored.replace(b"\n", newline)})
    assert list(breaks(project, "check")) == [("removed-export", "geo::counter")]


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_a_removed_export_is_told_as_deleted_or_hidden(project, toolchain):
    project.write(GEO).edit("core.cpp", "GEO_API inline", "inline")
    project.cleave("abi", "update", "--toolchain", toolchain)
    assert breaks(project, "check", status=0) == {}
    project.edit("core.cpp", "GEO_API int area", "int area")
    project.edit("edges.cpp", "perimeter", "circumference")
    found = breaks(project, "check")
    assert len(found) == 2
    assert "hidden" in found["removed-export", "geo::area(int)"]
    assert "deleted" in found["removed-export", "geo::perimeter(int)"]


def test_data_that_changes_size_is_a_break_until_the_baseline_is_updated(geo):
    geo.edit("core.cpp", "corners[4]", "corners[5]")
    geo.edit("core.cpp", "slots[8]", "slots[9]")
    found = breaks(geo, "check")
    assert set(found) == {
        ("changed-export", "geo::corners"),
        ("changed-export", "geo::cache()::slots"),
    }
    assert "16 bytes" in found["changed-export", "geo::corners"]
    assert "2 breaks" in geo.cleave("abi", "update").stdout
    geo.cleave("abi", "check")


def test_update_and_check_give_one_count(geo):
    for action in "update", "check":
        assert " 3 exports" in geo.cleave("abi", action).stdout


def test_copies_moves_and_additions_are_no_break(geo):
    geo.edit("core.cpp", " + *cache()", "")
    geo.edit("core.cpp", "GEO_API int corners[4] = {1};", "GEO_API int fresh() { return 0; }")
    geo.edit("edges.cpp", "GEO_API", "GEO_API int corners[4] = {1};\nGEO_API")
    assert "1 added" in geo.cleave("abi", "check", "--strict").stdout


def test_a_suppression_accepts_a_break(geo):
    geo.edit("edges.cpp", "GEO_API", "")
    with open(geo / "cleave.lua", "a") as manifest:
        manifest.write('suppress { code = "removed-export", symbol = "geo::peri*", reason = "x" }')
    assert "1 suppressed" in geo.cleave("abi", "check").stdout


@pytest.mark.parametrize(
    "toolchain", ["gcc", pytest.param("clang-cl", marks=needs("clang-cl", "llvm-undname"))]
)
def test_computed_visibility_promises_only_what_is_listed(project, toolchain):
    manifest = """
        project { name = "x" }
        library "x" { sources = "x.cpp", visibility = "computed", exports = "ns::*" }
    """
    source = "namespace ns { void kept() {} void lost() {} }\nvoid inner() {}\n"
    project.write({"cleave.lua": manifest, "x.cpp": source})
    assert "2 exports" in project.cleave("abi", "update", "--toolchain", toolchain).stdout
    project.edit("x.cpp", "void lost() {}", "")
    [((code, name), message)] = breaks(project, "check").items()
    assert code == "removed-export" and "ns::lost" in name
    assert message == f"x no longer exports {name}: it was deleted"


def test_one_module_does_not_stand_in_for_another(project):
    manifest = """
        project { name = "plugins" }
        for _, name in ipairs { "a", "b" } do module(name) { sources = name .. ".c" } end
    """
    entry = f"{API} int entry(void) {{ return 0; }}\n"
    project.write({"cleave.lua": manifest, "a.c": entry, "b.c": entry}).cleave("abi", "update")
    project.edit("b.c", API, "")
    [finding] = project.json("abi", "check", status=1)["findings"]
    assert (finding["name"], finding["image"]) == ("entry", "b")


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda text: text.replace("cleave-abi 1", "cleave-abi 2"), "cleave.abi:1"),
        (lambda text: text.replace("elf-", "pe-"), "platform"),
        (lambda text: text.replace("data:16", "data:big"), "cleave.abi:3"),
        (lambda text: text.removesuffix("end\n"), "cut short"),
    ],
)
def test_an_unreadable_baseline_is_refused_and_kept(geo, damage, message):
    damaged = damage((geo / "cleave.abi").read_text())
    geo.write({"cleave.abi": damaged})
    for action in ["check", "update"]:
        assert message in geo.cleave("abi", action, status=2).stderr
    assert (geo / "cleave.abi").read_text() == damaged


def test_check_needs_a_baseline(project):
    assert "abi update" in project.write(GEO).cleave("abi", "check", status=2).stderr


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_diff_follows_a_split_behind_the_umbrella(project, toolchain):
    project.write(GEO).edit("core.cpp", "GEO_API inline", "inline")
    project.cleave("build", "-B", "old", "-Dsplit=off", "--toolchain", toolchain)
    project.cleave("build", "-B", "new", "--toolchain", toolchain)
    names = {
        "gcc": ["lib/libgeo.so.1", "lib/libgeo.so"],
        "mingw": ["bin/libgeo.dll"],
        "macos": ["lib/libgeo.dylib"],
    }[toolchain]
    pairs = [("old", "new")] + [(f"old/{name}", f"new/{name}") for name in names]
    for old, new in pairs:
        assert "no findings in 3 exports" in project.cleave("abi", "diff", old, new).stdout
        assert "no findings in 3 exports" in project.cleave("abi", "diff", new, old).stdout

    project.edit("edges.cpp", "GEO_API", "")
    project.cleave("build", "-B", "new")
    for old, new in pairs:
        assert list(breaks(project, "diff", old, new)) == [
            ("removed-export", "geo::perimeter(int)")
        ]


@pytest.mark.parametrize("leftover", ["1.0.0", "2.0.0", "10.0.0"])
def test_a_leftover_release_hides_no_loss(project, leftover):
    def install(version, prefix):
        project.write({"cleave.lua": GEO["cleave.lua"].replace("1.0.0", version)})
        project.cleave("install", "--prefix", project / prefix)

    project.write(GEO)
    install(leftover, "new")
    install("2.0.1", "old")
    project.write({"core.cpp": GEO["edges.cpp"], "edges.cpp": GEO["core.cpp"]})
    install("2.1.0", "new")
    assert "no findings in 3 exports; 3 moved" in project.cleave("abi", "diff", "old", "new").stdout
    project.edit("core.cpp", "GEO_API", "")
    install("2.2.0", "new")
    assert list(breaks(project, "diff", "old", "new")) == [
        ("removed-export", "geo::perimeter(int)")
    ]


def link(project, name, source, *flags, compiler="gcc"):
    extension = "c" if compiler == "gcc" else "cpp"
    project.write({f"{name}/x.{extension}": source})
    output = f"{name}/libx.so"
    project.run(compiler, "-shared", "-fPIC", f"{name}/x.{extension}", "-o", output, *flags)
    return output


def test_diff_tells_hidden_from_deleted_unless_stripped(project):
    old = link(project, "old", "void a(void) {} void b(void) {} __attribute__((weak)) void c() {}")
    source = '__attribute__((visibility("hidden"))) void a(void) {} void other(void) {}'
    found = breaks(project, "diff", old, link(project, "new", source))
    assert [message.split()[-1] for message in found.values()] == ["hidden", "deleted", "deleted"]
    found = breaks(project, "diff", old, link(project, "stripped", source, "-s"))
    assert [message.split()[-1] for message in found.values()] == ["a", "b", "c"]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_what_a_coverage_runtime_exports_is_not_the_librarys(project, compiler):
    project.write({"a.c": "void a(void) {}", "b.c": "void a(void); void b(void) { a(); }"})
    shared = [compiler, "-shared", "-fPIC", "--coverage"]
    project.run(*shared, "a.c", "-o", "liba.so")
    project.run(*shared, "b.c", "-o", "libb.so", "-Wl,-rpath,$ORIGIN", "-L.", "-la")
    project.cleave("audit", "libb.so")
    plain = link(project, "plain", "void a(void) {}")
    assert breaks(project, "diff", "liba.so", plain, status=0) == {}
    own = link(project, "own", "void a(void) {} void mangle_path(void) {}")
    assert list(breaks(project, "diff", own, plain)) == [("removed-export", "mangle_path")]


def test_diff_passes_over_copies_but_not_a_vtable(project):
    source = """
        template <class T> T twice(T x) { return x + x; }
        struct Inline { virtual ~Inline() {} };
        struct Shape { virtual ~Shape(); MORE };
        Shape::~Shape() {}
        int use(int x) { Inline local; return twice(x); }
    """
    old = link(project, "old", source, "-DMORE=", compiler="g++")
    fast = link(project, "fast", source, "-DMORE=", "-O2", compiler="g++")
    assert breaks(project, "diff", old, fast, status=0) == {}
    grown = link(project, "grown", source, "-DMORE=virtual void f() {}", compiler="g++")
    assert list(breaks(project, "diff", old, grown)) == [("changed-export", "vtable for Shape")]


def test_a_symbol_must_keep_its_version(project):
    manifest = 'project { name = "x" }\nlibrary "x" { sources = "x.c", version_script = "x.map" }\n'
    source = f"{API} void f(void) {{}}\n"
    project.write({"cleave.lua": manifest, "x.c": source, "x.map": "V1 { global: f; };\n"})
    project.cleave("abi", "update")
    project.cleave("build")
    project.cleave("abi", "diff", "cleave.abi", "build/lib")
    shutil.copytree(project / "build/lib", project / "old")
    project.edit("x.map", "V1", "V2")
    project.cleave("build")
    for arguments in [["check"], ["diff", "old", "build/lib"]]:
        assert "version V1" in breaks(project, *arguments)["removed-export", "f"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs -m32")
def test_a_32_bit_baseline_suits_the_library_that_it_was_made_from(project):
    project.write({
        "cleave.lua": 'project { name = "x" } library "x" { sources = "x.c" }',
        "x.c": '#include "x_export.h"\nX_API int f(void) { return 0; }',
    })
    project.cleave("abi", "update", env={"CC": "cc -m32"})
    project.run("cc", "-m32", "-shared", "-nostdlib", "build/obj/x/x.c.o", "-o", "libx.so")
    assert breaks(project, "diff", "cleave.abi", "libx.so", status=0) == {}
    project.run("cc", "-shared", "-Ibuild/include", "x.c", "-o", "libx.so")
    assert "elf-x86_64" in project.cleave("abi", "diff", "cleave.abi", "libx.so", status=2).stderr


def test_diff_refuses_what_is_no_library(project):
    good = link(project, "good", "void f(void) {}")
    project.write({"cut/libx.so": (project / good).read_bytes()[:200], "text.so": "hello\n"})
    (project / "empty").mkdir()
    for bad, named in [("cut", "cut/libx.so"), ("text.so",) * 2, ("empty",) * 2, ("absent",) * 2]:
        assert named in project.cleave("abi", "diff", good, bad, status=2).stderr
        assert named in project.cleave("abi", "diff", bad, good, status=2).stderr


@needs("cmake")
def test_a_cmake_build(tmp_path):
    lists = "add_library(x SHARED f.c g.c)\nadd_library(rare SHARED EXCLUDE_FROM_ALL h.c)\n"
    files = {f"{name}.c": f"{API} void {name}(void) {{}}\n" for name in "fgh"}
    cmake = CmakeProject(tmp_path).describe(lists, files).configure().build("-t", "all", "rare")
    cmake.on_build("abi", "update")
    baseline = (cmake / "cleave.abi").read_text()

    # What was not built is neither reported as gone nor dropped from the baseline.
    (cmake / "out/CMakeFiles/rare.dir/h.c.o").unlink()
    assert "missing for h.c" in cmake.on_build("abi", "check").stdout
    cmake.on_build("abi", "check", "--strict", status=1)
    cmake.on_build("abi", "update")
    assert (cmake / "cleave.abi").read_text() == baseline

    cmake.edit("g.c", API, "")
    assert "stale for g.c" in cmake.on_build("abi", "update", status=2).stderr
    assert list(breaks(cmake.build(), "check", "--cmake", "out")) == [("removed-export", "g")]
