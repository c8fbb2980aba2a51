"""cleave record, and --commands on what it writes."""

import json

import pytest

from cmake_project import API
from existing_builds import GEO, RecordedProject, assert_repairs_geo
from harness import CLEAVE, needs

# The program is compiled and linked in one step, and nothing lists any headers.
MAKEFILE = """
CFLAGS = -Iinclude
demo: demo.c libgeo.so
\t$(CC) $(CFLAGS) demo.c -L. -lgeo -o $@
libgeo.so: src/square.o src/circle.o
\t$(CC) -shared -Wl,-soname,libgeo.so.1 -o libgeo.so.1.2 $^ && ln -sf libgeo.so.1.2 $@
src/%.o: src/%.c include/geo.h
\t$(CC) $(CFLAGS) -DGEO_BUILDING -fPIC -fvisibility=hidden -c $< -o $@
"""

ABC = {f"{name}.c": f"int {name}(void) {{ return 1; }}\n" for name in "abc"}


@pytest.fixture
def project(tmp_path):
    return RecordedProject(tmp_path / "my project")


def shell(project, script, **options):
    return project.record("sh", "-ec", script, **options)


def entries(project):
    return json.loads((project / "commands.json").read_text())


def outputs(project):
    return [each["output"].removeprefix(f"{project.root}/") for each in entries(project)]


def test_plain_make_is_checked_and_repaired(project):
    assert_repairs_geo(project.write(GEO | {"Makefile": MAKEFILE}))
    refusal = project.on_build("report", "-o", "commands.json", status=2).stderr
    assert "will not overwrite" in refusal
    assert outputs(project) == ["demo", "libgeo.so.1.2", "src/circle.o", "src/square.o"]
    for each in entries(project):
        assert set(each) == {"directory", "file", "output", "arguments"}


@needs("automake", "libtoolize")
def test_libtool_is_checked_and_repaired(tmp_path):
    configure = """
        AC_INIT([shapes], [1.0])
        AM_INIT_AUTOMAKE([foreign subdir-objects])
        AC_PROG_CC
        LT_INIT
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT
    """
    makefile = """
        AM_CPPFLAGS = -I$(srcdir)/include
        AM_CFLAGS = -DGEO_BUILDING -fvisibility=hidden
        noinst_LTLIBRARIES = libinner.la libouter.la
        libinner_la_SOURCES = src/square.c
        libouter_la_SOURCES = src/circle.c
        libouter_la_LIBADD = libinner.la
        lib_LTLIBRARIES = libgeo.la
        libgeo_la_SOURCES =
        libgeo_la_LIBADD = libouter.la
        libgeo_la_LDFLAGS = -version-info 3:0:1
        public = include/geo.h
        pkginclude_HEADERS = $(public)
        noinst_HEADERS = include/private.h
        bin_PROGRAMS = demo
        demo_LDADD = libgeo.la
    """
    files = {"configure.ac": configure, "Makefile.am": makefile, "include/private.h": ""}
    project = RecordedProject(tmp_path).write(GEO | files)
    project.run("autoreconf", "-i")
    shell(project, "mkdir out; cd out; ../configure CFLAGS=-O0")
    assert entries(project) == []

    assert_repairs_geo(project, "-Cout")
    explained = project.on_build("explain", "geo").stdout
    assert "include/geo.h" in explained and "private.h" not in explained

    project.edit("Makefile.am", "demo_LDADD = libgeo.la", "")
    (project / "out/demo").unlink()
    project.build("-Cout", links=False)
    assert "add libgeo.la to demo_LDADD" in project.on_build("check", status=1).stdout


def test_the_build_runs_as_it_would_unrecorded(project):
    script = "env | sort; echo warning >&2; trap 'exit 7' USR1; kill -USR1 $$; exit 1"
    recorded, plain = shell(project, script, status=7), project.run("sh", "-ec", script, status=7)
    assert recorded.stdout == plain.stdout and recorded.stderr.startswith("warning\n")
    assert "clean the build first" in recorded.stderr
    shell(project, "kill -TERM $$", status=143)


def test_a_sanitized_tool_of_the_build_still_runs(project):
    project.write({"tool.c": "int main(void) { return 0; }"})
    shell(project, "cc -fsanitize=address tool.c -o tool; ./tool")


def test_an_interrupted_build_is_saved(project):
    shell(project.write(ABC), "cc -c a.c; kill -INT $PPID $$", status=130)
    assert outputs(project) == ["a.o"]


def test_a_later_run_updates_the_file(project):
    shell(project.write(ABC), "cc -fPIC -c a.c b.c; cc -shared a.o b.o -o libold.so")
    assert [each["arguments"][1:] for each in entries(project)[:2]] == [
        ["-fPIC", "-c", "a.c"],
        ["-fPIC", "-c", "b.c"],
    ]
    shell(project, "rm libold.so; cc -fPIC -DNEW -c a.c; cc -shared a.o b.o -o libnew.so")
    assert outputs(project) == ["a.o", "b.o", "libnew.so"]
    assert "-DNEW" in entries(project)[0]["arguments"]
    before = (project / "commands.json").read_bytes()
    assert shell(project, "true").stderr == ""
    assert (project / "commands.json").read_bytes() == before


TWICE = {
    "x.c": "#ifdef SHARED\nint for_shared(void) { return 0; }\n"
    "#else\nint for_static(void) { return 0; }\n#endif\n",
    "one.c": "int for_static(void); int main(void) { return for_static(); }",
    "two.c": "int for_shared(void); int main(void) { return for_shared(); }",
}
STATIC = "cc -c x.c; ar rc libx.a x.o; cc -c one.c -o m.o; cc m.o libx.a -o one"
SHARED = "cc -fPIC -DSHARED -c x.c; cc -shared x.o -o liby.so; cc -c two.c -o m.o; cc m.o liby.so"


@pytest.mark.parametrize(
    "scripts",
    [[f"{STATIC}; {SHARED}"], [SHARED, STATIC], [f"{STATIC}; rm *.o; {SHARED}; rm *.o"] * 2],
    ids=["one run", "two runs", "deleted"],
)
def test_each_link_takes_the_version_of_an_object_that_it_was_given(project, scripts):
    project.write(TWICE)
    for script in scripts:
        shell(project, script)
    project.assert_clean()
    assert sorted(outputs(project)) == "a.out libx.a liby.so m.o m.o one x.o x.o".split()
    before = (project / "commands.json").read_bytes()
    shell(project, "true")
    assert (project / "commands.json").read_bytes() == before

    project.edit("x.c", "for_static", "renamed")
    shell(project, f"({STATIC}) || true; {SHARED}")
    assert [found[:2] for found in project.findings()] == [("unresolved-symbol", "for_static")]


@pytest.mark.parametrize(
    "script",
    [
        "cc -DSHARED -c x.c; mv x.o x.lo; cc -c x.c; ar r l.a x.o; cc one.c l.a; cc two.c x.lo -oz",
        "cc -c x.c one.c; mkdir o; mv *.o o; ln -s o/x.o y.o; cp o/one.o .; cc one.o y.o",
        "for d in A SHARED; do cc -D$d -c x.c; ar q l.a x.o; done; cc one.c l.a; cc two.c l.a -oz",
        "cc -c x.c; ar rc libl.a x.o; cc one.c -L. -ll; rm libl.a; cc -c a.c; ar rc libl.a a.o",
    ],
    ids=["renamed", "moved", "appended", "archive made twice"],
)
def test_an_object_is_followed_to_its_link(project, script):
    shell(project.write(TWICE | ABC), script)
    for _ in "as recorded", "as read again":
        project.assert_clean()
        assert "x.c" in project.on_build("explain", "for_static").stdout
        shell(project, "true")


def test_a_static_twin_makes_no_header_public(project):
    files = {
        "x.h": f"#define X_API {API}\nX_API int x(void);\n",
        "private.h": '#include "x.h"\nX_API int for_tests(void);\nint inner(void);\n',
        "x.c": '#include "private.h"\nint x(void) { return 0; }\nint inner(void) { return 0; }',
        "demo.c": '#include "x.h"\nint main(void) { return x(); }',
    }
    script = "cc -shared -fPIC -fvisibility=hidden x.c -o libx.so; cc -c x.c; ar rc libx.a x.o"
    shell(project.write(files), f"{script}; cc demo.c libx.a")
    project.assert_clean()
    assert "public headers:\n    x.h\n  because" in project.on_build("explain", "x").stdout


def test_a_plan_names_an_object_that_was_overwritten(project):
    shell(project.write(ABC), "cc -fPIC -c a.c b.c; cc -shared a.o b.o -o libx.so; cc -c a.c b.c")
    plan = project.on_build("plan", "x", "--parts=2", "--format=lua").stdout
    assert '{ "a.o" }' in plan and '{ "b.o" }' in plan


def test_a_subshell_keeps_its_folder_to_itself(project):
    script = "mkdir s; (cd s && cc -c ../a.c) && (cd s; cc -c ../b.c); cc -shared s/a.o s/b.o"
    entry = {"directory": ".", "file": "a.c", "command": script}
    project.write(ABC | {"commands.json": json.dumps([entry])}).run("sh", "-ec", script)
    project.assert_clean()


def test_a_later_compile_that_nothing_links_is_an_update(project):
    shell(project.write(TWICE), STATIC)
    shell(project, "cc -DSHARED -c x.c")
    assert outputs(project).count("x.o") == 1
    assert [found[:2] for found in project.findings()] == [("unresolved-symbol", "for_static")]


def test_an_archive_holds_the_version_that_it_was_given_last(project):
    script = "cc -c x.c a.c; ar rc libx.a x.o a.o; cc -DSHARED -c x.c; ar r libx.a x.o"
    shell(project.write(TWICE | ABC), f"{script}; cc one.c libx.a", status=1)
    assert [found[:2] for found in project.findings()] == [("unresolved-symbol", "for_static")]


@pytest.mark.parametrize(
    "rest",
    ["cc -shared *.o -o liby.so", "$CC a.o", "cd $OUT && cc a.o", "ar d libx.a a.o", "./link.sh"],
)
def test_a_command_beside_one_that_is_understood_is_listed(project, rest):
    shell(project.write(ABC), "cc -fPIC -c a.c; cc -shared a.o -o libx.so")
    script = {"directory": ".", "file": "a.c", "command": f"rm -f $OLD; cc -fPIC -c a.c; {rest}"}
    project.write({"commands.json": json.dumps([script, entries(project)[1]])})
    [skip] = project.check("--strict", status=1)["skipped"]
    assert skip["reason"] == "no command was understood for a.c"


def test_a_plan_serves_the_link_in_another_checkout(tmp_path):
    makefile = f"""
        CFLAGS = -fPIC
        SPLIT = $(if $(wildcard plan.lua),'{CLEAVE}' split --plan ../plan.lua --)
        out/libx.so: a.o b.o c.o d.o
        \tmkdir -p out; ar rc out/libin.a b.o; ld -r c.o d.o -o out/cd.o
        \tcd out; $(SPLIT) cc -shared $(CURDIR)/a.o cd.o -o libx.so $(WHOLE)
        WHOLE = -Wl,--whole-archive libin.a -Wl,--no-whole-archive
    """
    files = ABC | {"d.c": "int d;", "Makefile": makefile}
    first = RecordedProject(tmp_path / "first").write(files).build()
    pins = ["--pin=a.c=ant", "--pin=b.c=bee", "--pin=c.c=cow"]
    first.on_build("plan", "x", "--parts=3", *pins, "-o", "plan.lua")
    second = RecordedProject(tmp_path / "else/where")
    second.write(files | {"plan.lua": (first / "plan.lua").read_text()}).build()
    assert second.reported_parts() == {"x.ant": ["a.c"], "x.bee": ["b.c"], "x.cow": ["c.c", "d.c"]}

    second.write({"d.c": "int d = 1;"}).build("SPLIT=")
    assert list(second.reported_parts()) == ["x"]


def test_an_archive_keeps_the_members_of_earlier_commands(project):
    shell(project.write(ABC), "cc -c a.c b.c c.c; ar rc libx.a a.o; ar r libx.a b.o")
    shell(project, "ar r libx.a b.o c.o")
    assert "from 3 sources" in project.on_build("explain", "x").stdout
    shell(project, "rm libx.a; ar rc libx.a c.o")
    assert "from 1 source\n" in project.on_build("explain", "x").stdout


@needs("ccache")
def test_launchers_and_response_files_are_seen_through(project):
    script = f"""
        export CCACHE_DIR="$PWD/cache"
        ccache cc -fPIC -c a.c; ccache cc -fPIC -c b.c
        echo a.o b.o >objects
        '{CLEAVE}' split --parts 2 -- cc -shared @objects -o libx.so
        rm objects
    """
    project.write(ABC).run("sh", "-ec", script)
    shell(project, script)
    assert outputs(project) == ["a.o", "b.o", "libx.so"]
    assert entries(project)[-1]["arguments"][1:] == ["-shared", "a.o", "b.o", "-o", "libx.so"]
    project.assert_clean()


def test_what_a_recording_missed_is_listed(project):
    project.write(ABC).run("cc", "-fPIC", "-c", "a.c")
    shell(project, "cc -fPIC -c b.c c.c; cc -shared a.o b.o -o libx.so")
    odd = {"directory": str(project.root), "file": "d.rs", "arguments": ["rustc", "d.rs"]}
    project.write({"commands.json": json.dumps([*entries(project), odd])})
    assert {each["reason"] for each in project.check("--strict", status=1)["skipped"]} == {
        "no recorded command compiles a.o",
        "no recorded command links the objects of c.c",
        "no command was understood for d.rs",
    }


def test_the_source_folder_is_above_a_recursive_make(project):
    files = {
        "Makefile": "all:\n\t$(MAKE) -C code\n",
        "code/Makefile": "libx.so: a.o\n\tcc -shared -Wl,-z,defs a.o -o $@\nCFLAGS = -fPIC\n",
        "code/a.c": "int gone(void); int a(void) { return gone(); }",
    }
    text = project.write(files).build(links=False).on_build("check", status=1).stdout
    assert "code/a.c" in text and "to the command that links code/libx.so" in text


def test_a_tree_behind_a_link_and_a_copied_library(tmp_path):
    script = """
        cd ../link; mkdir lib
        cc -fPIC -fvisibility=hidden -DGEO_BUILDING -I$PWD/include -MD -c $PWD/src/*.c
        cc -shared $PWD/square.o circle.o -o $PWD/libgeo.so; cp libgeo.so lib
        cc -I$PWD/include demo.c -L$PWD/lib -lgeo -o demo
    """
    project = RecordedProject(tmp_path / "real").write(GEO)
    (tmp_path / "link").symlink_to("real")
    shell(project, script, status=1)
    assert project.findings() == [("missing-export", "circle", "geo")]
    assert project.skipped(status=1) == ""
    assert "include/geo.h:7: add GEO_API" in project.on_build("fix").stdout


@pytest.mark.parametrize(
    "storage, repaired", [("", "extern X_API(long) b(void);"), ("extern", "\nX_API(long) b(void);")]
)
def test_a_macro_that_takes_the_type_leaves_one_extern(project, storage, repaired):
    header = f"""
        #define X_API(type) {storage} {API} type
        X_API(int) a(void);
        extern long b(void);
    """
    source = '#include "include/x.h"\nint a(void) { return 0; }\nlong b(void) { return 0; }'
    project.write({"include/x.h": header, "x.c": source})
    shell(project, "cc -shared -fPIC -fvisibility=hidden -Iinclude x.c -o libx.so")
    project.on_build("fix")
    assert repaired in (project / "include/x.h").read_text()


COMPILE = {"directory": ".", "file": "a.c", "command": "cc -c a.c"}


@pytest.mark.parametrize(
    "files, complaint, advice",
    [
        ({"commands.json": json.dumps([COMPILE])}, "no link commands", "cleave record"),
        ({"commands.json": json.dumps([COMPILE]), "CMakeCache.txt": ""}, "no link", "--cmake ."),
        ({"commands.json": json.dumps([COMPILE]), "build.ninja": ""}, "no link", "--ninja ."),
        ({"commands.json": "[]"}, "no link commands", "cleave record"),
        ({"commands.json": "[\n{},\n"}, "commands.json:3", "cleave record"),
        ({"commands.json": "{}"}, "no list", "cleave record"),
        ({"commands.json": json.dumps([COMPILE, {"directory": "."}])}, "entry 2", "cleave record"),
        ({}, "No such file", "cleave record"),
    ],
)
def test_another_kind_of_database_is_refused(project, files, complaint, advice):
    errors = project.write(files).on_build("check", status=2).stderr
    assert complaint in errors and advice in errors


def test_record_refuses_before_it_builds(project):
    project.write({"Makefile": "all:\n\ttouch built\n"})
    errors = project.cleave("record", "-o", "Makefile", "--", "make", status=2).stderr
    assert "not a compilation database" in errors
    assert "-o FILE" in project.cleave("record", "--", "make", status=2).stderr
    project.cleave("record", "-o", "Makefile/commands.json", "--", "make", status=2)
    assert "cannot run ./absent" in project.record("./absent", status=2).stderr
    assert [path.name for path in project.root.iterdir()] == ["Makefile"]
    assert (project / "Makefile").read_text().startswith("all:")


def test_the_language_may_be_reset_in_one_word(project):
    project.write({**ABC, "a.in": ABC["a.c"]})
    shell(project, "cc -fPIC -c b.c; cc -fPIC -shared -xc a.in -xnone b.o -o libx.so")
    project.cleave("check", "--commands", "commands.json", "--strict")


def test_start_files_that_a_link_names_are_no_state(project):
    """libtool links C++ this way."""
    start = "$(cc -print-file-name=crtbeginS.o)"
    end = "$(cc -print-file-name=crtendS.o)"
    links = [f"cc -shared -fPIC -nostdlib {start} {x}.c -lc {end} -o lib{x}.so" for x in "ab"]
    project.write(ABC | {"demo.c": "int a(void), b(void); int main(void) { return a() - b(); }"})
    shell(project, "; ".join([*links, "cc demo.c -L. -la -lb"]))
    project.assert_clean()


HIDDEN_X = "cc -shared -fPIC -fvisibility=hidden x.c -o libx.so"
X_SOURCE = '#include "x.h"\nint x(void) { return 0; }\nint y(void) { return 0; }'


@needs("clang")
def test_the_header_that_defines_and_uses_the_macro_is_public(project):
    header = f"#define X_API {API}\nX_API int x(void);\nint y(void);\n"
    shell(project.write({"x.h": header, "x.c": X_SOURCE}), HIDDEN_X)
    assert [each["name"] for each in project.check()["findings"]] == ["y"]


@needs("clang")
def test_check_says_that_it_found_no_public_header(project):
    files = {"api.h": f"#define X_API {API}\n", "x.h": '#include "api.h"\nX_API int x(void);\n'}
    shell(project.write(files | {"x.c": X_SOURCE}), HIDDEN_X)
    assert "`--headers x=GLOB`" in project.check("--strict")["skipped"][0]["reason"]
    assert project.check("--headers", "x=")["skipped"] == []


@needs("clang")
def test_a_macro_that_nothing_uses_yet_serves_fix(project):
    files = {"include/x.h": f"#define PUBLIC {API}\nint x(void);\n", "x.c": X_SOURCE}
    shell(project.write(files), HIDDEN_X + " -Iinclude")
    project.on_build("fix")
    assert "PUBLIC int x(void);" in (project / "include/x.h").read_text()


@needs("clang")
def test_a_header_of_two_libraries_is_blamed_once(project):
    header = f"#define X_API {API}\nX_API int x(void), gone(void);\n"
    project.write({"include/x.h": header, "x.c": X_SOURCE})
    shell(project, f"{HIDDEN_X} -Iinclude; {HIDDEN_X.replace('libx', 'libx_mt')} -Iinclude")
    assert [each["name"] for each in project.check()["findings"]] == ["gone"]
