"""--ninja, on builds by Meson, GN, CMake and hand."""

import shlex

import pytest

from cmake_project import API, MAKE, CmakeProject
from existing_builds import GEO, NinjaProject, RecordedProject, assert_repairs_geo
from harness import needs

RULES = """\
rule cc
  command = cc -fPIC $flags -c $in -o $out
rule so
  command = cc -shared -o $out $in $flags
rule run
  command = $line
"""


@pytest.fixture
def project(tmp_path):
    return NinjaProject(tmp_path / "my project")


def by_hand(project, edges, files):
    return project.write(files | {"out/build.ninja": RULES + "".join(f"{e}\n" for e in edges)})


def meson(project, text, files):
    project.write(files | {"meson.build": "project('shapes', 'c', version: '1.0')\n" + text})
    project.run("meson", "setup", "out")
    return project


@needs("meson")
def test_meson_is_checked_and_repaired(project):
    text = """
        geo = both_libraries('geo', 'src/square.c', 'src/circle.c', version: '1.2.3',
            c_args: '-DGEO_BUILDING', include_directories: 'include',
            gnu_symbol_visibility: 'hidden')
        executable('demo', 'demo.c', include_directories: 'include', link_with: geo)
        install_headers('include/geo.h')
    """
    assert_repairs_geo(meson(project, text, GEO | {"include/private.h": "int secret(void);\n"}))
    explained = project.on_build("explain", "geo").stdout
    assert "include/geo.h" in explained and "private.h" not in explained
    assert "declared in meson.build" in explained

    project.run("meson", "configure", "out", "-Dc_args=-DNEW")
    project.run("ninja", "-Cout", "build.ninja")
    assert "stale objects" in project.skipped()


@needs("meson")
def test_repairs_are_worded_for_meson(project):
    text = """
        low = shared_library('low', 'low.c')
        high = shared_library('high', 'high.c')
        shared_module('plugin', 'plugin.c')
    """
    files = {
        "low.c": "int low(void) { return 1; }",
        "high.c": "int low(void); int high(void) { return low(); }",
        "plugin.c": "int host(void); int entry(void) { return host(); }",
    }
    meson(project, text, files).build(links=False)
    assert project.findings() == [("undeclared-dependency", "low", "low")]
    assert "to the `link_with` of high" in project.on_build("check", status=1).stdout
    assert "plugin is a module" in project.on_build("explain", "plugin").stdout


@needs("meson")
def test_a_plan_serves_another_checkout_and_the_next_version(tmp_path):
    text = """
        inner = static_library('inner', 'in/c.c', 'in/d.c')
        shared_library('x', 'a.c', 'sub/b.c', link_whole: inner, version: '%s')
    """
    files = {path: f"int {path[-3]};" for path in ("a.c", "sub/b.c", "in/c.c", "in/d.c")}
    first = meson(NinjaProject(tmp_path / "first"), text % "1.0.0", files).build()
    pins = ["--pin=a.c=ant", "--pin=sub/*=bee", "--pin=in/c.c=ant", "--pin=in/d.c=dog"]
    assert "\n    in/d.c\n" in first.on_build("plan", "x", "--parts=3", *pins).stdout
    first.on_build("plan", "x", "--parts=3", *pins, "-o", "plan.lua")

    second = meson(NinjaProject(tmp_path / "else/where"), text % "1.1.0", files).build()
    link = second.run("ninja", "-Cout", "-t", "commands", "libx.so.1.1.0").stdout.splitlines()[-1]
    second.cleave("split", "-C", "out", "--plan", first / "plan.lua", "--", *shlex.split(link))
    parts = {"x.ant": ["a.c", "in/c.c"], "x.bee": ["sub/b.c"], "x.dog": ["in/d.c"]}
    assert second.reported_parts() == parts
    assert second.json("plan", *second.front_end, "x")["boundary"] == "automatic"


@needs("meson")
def test_a_precompiled_header_makes_its_users_stale(project):
    files = {"a.c": "int a = ONE;", "pch/all.h": "#define ONE 1\n"}
    meson(project, "shared_library('a', 'a.c', c_pch: 'pch/all.h')", files).build().assert_clean()
    project.edit("pch/all.h", "1", "2")
    assert "stale objects were read for a.c" in project.skipped()


@needs("clang", "lld-link")
def test_microsofts_spelling(project):
    edges = [
        "build a.obj: run ../a.c",
        "  line = clang --driver-mode=cl /nologo /showIncludes /O1 /Foa.obj /Fdx.pdb /c ../a.c",
        "build b.obj: run ../b.c",
        "  line = clang --driver-mode=cl /nologo /Fob.obj -c -- ../b.c",
        "build x.dll | x.lib: run a.obj",
        "  line = lld-link /dll /noentry /nodefaultlib /out:x.dll /implib:x.lib a.obj",
        "build y.dll: run b.obj x.lib",
        "  line = lld-link /dll /noentry /nodefaultlib /out:y.dll b.obj x.lib",
    ]
    files = {
        "a.c": "__declspec(dllexport) int a; int b(void) { return 0; }",
        "b.c": "int b(void); __declspec(dllexport) int c(void) { return b(); }",
    }
    by_hand(project, edges, files).build(links=False)
    assert project.findings() == [("missing-export", "b", "x")]


@needs("gn")
def test_gn_with_quoted_response_files(tmp_path):
    project = NinjaProject(tmp_path).write(GEO)
    link = """
        out = "{{root_out_dir}}/{{target_output_name}}{{output_extension}}"
        rspfile = out + ".rsp"
        rspfile_content = "{{inputs}} {{solibs}} {{libs}}"
        outputs = [ out ]
    """
    toolchain = """
        toolchain("gcc") {
          tool("cc") {
            depfile = "{{output}}.d"
            depsformat = "gcc"
            command = "cc -MMD -MF $depfile {{defines}} {{include_dirs}} {{cflags}} " +
                      "-c {{source}} -o {{output}}"
            outputs = [ "{{source_out_dir}}/{{target_output_name}}.{{source_name_part}}.o" ]
          }
          tool("solink") {
            LINK
            command = "cc -shared -o \\"$out\\" @\\"$rspfile\\""
            default_output_extension = ".so"
            output_prefix = "lib"
          }
          tool("link") {
            LINK
            command = "cc -o \\"$out\\" @\\"$rspfile\\""
          }
          tool("stamp") { command = "touch {{output}}" }
        }
    """.replace("LINK", link)
    targets = """
        shared_library("geo") {
          sources = [ "src/square.c", "src/circle.c" ]
          include_dirs = [ "include" ]
          defines = [ "GEO_BUILDING" ]
          cflags = [ "-fPIC", "-fvisibility=hidden" ]
        }
        executable("demo") {
          sources = [ "demo.c" ]
          include_dirs = [ "include" ]
          deps = [ ":geo" ]
        }
    """
    project.write(
        {
            ".gn": 'buildconfig = "//config.gn"',
            "config.gn": 'set_default_toolchain("//:gcc")',
            "BUILD.gn": toolchain + targets,
        }
    ).run("gn", "gen", "out")
    assert_repairs_geo(project)
    project.edit("BUILD.gn", 'deps = [ ":geo" ]', "")
    project.build(links=False)
    assert "add geo to the `deps` of demo" in project.on_build("check", status=1).stdout


def test_cmake_gives_the_same_findings_either_way(tmp_path):
    lists = """
        add_library(util STATIC src/square.c)
        add_library(geo SHARED src/circle.c)
        target_link_libraries(geo PRIVATE util)
        set_target_properties(geo PROPERTIES VERSION 1.2.3 SOVERSION 1)
        add_executable(demo demo.c)
        target_link_libraries(demo geo)
        include_directories(include)
    """
    project = CmakeProject(tmp_path).describe(lists, GEO).configure().build(links=False)
    report = project.check(status=1)
    assert report["findings"] and NinjaProject(tmp_path).check(status=1) == report


def test_cmake_says_which_headers_are_public_under_any_flag(tmp_path):
    lists = """
        add_library(x SHARED x.c)
        target_include_directories(x PRIVATE include)
        install(FILES include/x.h TYPE INCLUDE)
    """
    files = {
        "include/x.h": f"#define X_API {API}\nX_API int x(void);\n",
        "include/private.h": '#include "x.h"\nint inner(void);\n',
        "x.c": '#include "private.h"\nint inner(void) { return 1; }\nint x(void) { return 1; }',
    }
    CmakeProject(tmp_path).describe(lists, files).configure()
    RecordedProject(tmp_path).record("ninja", "-Cout")
    for project in RecordedProject(tmp_path), NinjaProject(tmp_path):
        project.assert_clean()
        assert "    include/x.h\n  because" in project.on_build("explain", "x").stdout


def test_commands_are_found_among_a_shells_words(project):
    edges = [
        "build sub/a.o: run ../a.c",
        "  line = cd sub && LC_ALL=C env cc -fPIC '-DTEXT=\"a && b\"' -c ../../a.c 2>&1 >log",
        "build b.o: cc ../b.c",
        "build ab.o: run sub/a.o b.o",
        "  line = ld -r sub/a.o b.o -o ab.o",
        "build libx.so: run ab.o",
        "  line = rm -f libx.so; if true; then ld -shared -z defs -o libx.so ab.o; fi",
    ]
    files = {"a.c": "const char *a = TEXT;", "b.c": "int no(void); int b(void) { return no(); }"}
    by_hand(project, edges, files).build(links=False)
    report = project.check(status=1)
    [finding] = report["findings"]
    assert (finding["code"], finding["name"]) == ("unresolved-symbol", "no")
    assert report["skipped"] == []
    assert "a.c is in x" in project.on_build("explain", "a.c").stdout


@pytest.mark.parametrize(
    "line", ["sh ../link.sh", "cc -shared `echo a.o` -o liby.so", "cc -E ../a.c && sh ../link.sh"]
)
def test_a_command_that_is_not_understood_is_listed(project, line):
    edges = [
        "build a.o: cc ../a.c",
        "build libx.so: so a.o",
        "build liby.so: run a.o",
        f"  line = {line}",
        "build notes.txt: run",
        "  line = touch notes.txt",
    ]
    by_hand(project, edges, {"a.c": "int a;", "link.sh": "cc -shared a.o -o liby.so"}).build()
    [skip] = project.check("--strict", status=1)["skipped"]
    assert skip["reason"] == "no command was understood for out/liby.so"
    assert skip["reason"] in project.on_build("report").stderr


@needs("x86_64-w64-mingw32-gcc")
def test_a_cross_build_is_judged_by_its_own_platform(project):
    mingw = "x86_64-w64-mingw32-gcc"
    edges = [
        "build a.o: run ../a.c",
        f"  line = {mingw} -c ../a.c",
        "build libx.dll | libx.dll.a: run a.o",
        f"  line = {mingw} -shared a.o -o libx.dll -Wl,--out-implib,libx.dll.a",
        "build m.o: run ../m.c",
        f"  line = {mingw} -c ../m.c",
        "build app.exe: run m.o libx.dll.a",
        f"  line = {mingw} m.o -L. -lx -o app.exe",
        "build tool.o: cc ../tool.c",
        "build tool: run tool.o",
        "  line = cc tool.o -o tool",
    ]
    files = {
        "a.c": "__declspec(dllexport) int a; int b(void) { return 0; }",
        "m.c": "int b(void); int main(void) { return b(); }",
        "tool.c": "int main(void) { return 0; }",
    }
    by_hand(project, edges, files).build(links=False)
    assert project.findings() == [("missing-export", "b", "x")]
    assert "another platform's files were not read: out/tool" in project.skipped(status=1)


def test_it_leaves_the_build_as_it_is(project):
    by_hand(project, ["build a.o: cc ../a.c", "build libx.so: so a.o"], {"a.c": f"{API} int a;"})
    assert "ninja -C out" in project.on_build("check", status=2).stderr
    project.build()
    before = {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}
    project.assert_clean()
    assert before == {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}


@pytest.mark.parametrize(
    "flag, files, advice",
    [
        ("--ninja", {"out/CMakeCache.txt": f"CMAKE_GENERATOR:INTERNAL={MAKE}"}, "--cmake out"),
        ("--ninja", {"out/Makefile": "all:"}, "cleave record"),
        ("--ninja", {"out/meson.build": ""}, "meson setup"),
        ("--ninja", {"out/build.ninja": "rule t\n  command = touch a\nbuild a: t\n"}, "no link"),
        ("--ninja", {"out/build.ninja": "#\nbuild a: nothing\n"}, "build.ninja:2"),
        ("--ninja", {}, "No such file"),
        ("--cmake", {"out/build.ninja": ""}, "--ninja out"),
        ("--cmake", {"out/Makefile": ""}, "cleave record"),
        ("--commands", {"out/build.ninja": ""}, "--ninja out"),
    ],
)
def test_another_kind_of_folder_is_pointed_to_its_flag(project, flag, files, advice):
    assert advice in project.write(files).cleave("check", flag, "out", status=2).stderr
