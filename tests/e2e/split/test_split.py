"""`cleave split` as a command: its files, its refusals, and what follows an edit or a fault."""

import json
import platform
import re
import shutil
import struct

import pytest

from harness import CLEAVE, ROOT, needs
from kit import each_linker

SOURCES = {
    "core.c": "int io(int); int core(int n) { return n ? io(n - 1) + 1 : 0; }",
    "io.c": "int core(int); int io(int n) { return core(n) + 10; }",
    "api.c": 'int core(int); __attribute__((visibility("default"))) int api() { return core(2); }',
    "main.c": 'int api(), printf(const char *, ...); int main() { printf("%d", api()); }',
}
OBJECTS = ["core.o", "io.o", "api.o"]
LINK = ["cc", "-shared", "-Wl,-soname,libx.so.1", *OBJECTS, "-o", "lib/libx.so.1"]
FILES = ["libx.api.so.1", "libx.core.so.1", "libx.io.so.1", "libx.so.1"]


def compile_c(project, *sources, flags=("-fPIC", "-fvisibility=hidden")):
    project.run("cc", "-c", *flags, *sources)


@pytest.fixture
def library(project):
    """Three objects in a cycle, and a program that was linked against their merged library."""
    project.write(SOURCES)
    (project / "lib").mkdir()
    compile_c(project, "core.c", "io.c", "api.c")
    project.run(*LINK)
    project.run("cc", "main.c", "lib/libx.so.1", "-Wl,-rpath,$ORIGIN/lib", "-o", "app")
    return project


def split(project, *more, flags=("--parts", 3), **options):
    return project.cleave("split", *flags, "--", *LINK, *more, **options)


def contents(project, folder="lib"):
    return {path.name: path.read_bytes() for path in sorted((project / folder).iterdir())}


def identities(project):
    return {path.name: path.stat().st_ino for path in (project / "lib").iterdir()}


def test_the_parts_lie_beside_the_umbrella_and_the_objects_are_untouched(library):
    before = [(library / name).read_bytes() for name in OBJECTS]
    plan = json.loads(split(library, flags=["--parts", 3, "--format", "json"]).stdout)
    assert plan["boundary"] == "automatic" and plan["cut_symbols"] == 2
    assert sorted(part["file"] for part in plan["parts"]) == [f"lib/{name}" for name in FILES[:3]]
    assert list(contents(library)) == FILES
    assert library.run("./app").stdout == "22"
    assert [(library / name).read_bytes() for name in OBJECTS] == before


def test_an_edit_relinks_one_part_and_gives_the_bytes_of_a_clean_split(library):
    split(library)
    before = identities(library)
    library.edit("io.c", "10", "20")
    compile_c(library, "io.c")
    split(library)
    assert library.run("./app").stdout == "42"
    changed = [name for name, inode in identities(library).items() if inode != before[name]]
    assert sorted(changed) == ["libx.io.so.1", "libx.so.1"]
    incremental = contents(library)
    shutil.rmtree(library / "lib")
    (library / "lib").mkdir()
    split(library)
    assert contents(library) == incremental


def test_a_change_to_a_script_or_to_an_outside_library_is_followed(library):
    library.write({"x.map": "V1 { api; };", "dep.c": "int dep() { return 1; }"})
    library.edit("io.c", "+ 10", "+ dep()")
    library.edit("io.c", "int core(int);", "int core(int), dep(void);")
    compile_c(library, "io.c", flags=["-fPIC"])
    for version, soname in ("V1", "libdep.so.1"), ("V2", "libdep.so.1"), ("V2", "libdep.so.2"):
        library.write({"x.map": f"{version} {{ api; }};"})
        library.run("cc", "-shared", "dep.c", "-o", "libdep.so", f"-Wl,-soname,{soname}")
        split(library, "-Wl,--version-script=x.map", "-L.", "-ldep")
        assert f"api@@{version}" in library.run("nm", "-D", "lib/libx.api.so.1").stdout
        assert soname in library.run("readelf", "-d", "lib/libx.io.so.1").stdout


def test_a_change_to_a_script_among_the_inputs_is_followed(library):
    for section in ".first", ".second":
        library.write({"more.ld": f"SECTIONS {{ {section} : {{ BYTE(1) }} }}"})
        split(library, "more.ld", "-Wl,--dependency-file=x.d")
        assert section in library.run("readelf", "-SW", "lib/libx.io.so.1").stdout
    assert "more.ld" in (library / "x.d").read_text()


def test_parts_that_the_plan_no_longer_has_are_removed_and_nothing_else_is(library):
    library.write({"lib/libx.mine.so.1": "mine"})
    split(library)
    split(library, flags=["--parts", 2, "--pin", "io.o=disk", "--pin", "core.o=rest"])
    names = ["libx.disk.so.1", "libx.mine.so.1", "libx.rest.so.1", "libx.so.1"]
    assert list(contents(library)) == names
    assert split(library, flags=[]).output == ""
    assert list(contents(library)) == ["libx.mine.so.1", "libx.so.1"]
    assert library.run("./app").stdout == "22"


def test_a_file_of_the_users_is_not_replaced_by_a_part(library):
    library.write({"lib/libx.io.so.1": "mine"})
    before = contents(library)
    assert "lib/libx.io.so.1: error: a part needs this name" in split(library, status=2).stderr
    assert contents(library) == before


def test_a_command_that_needs_no_split_runs_unchanged(library):
    merged = contents(library)
    split(library, "-Wl,--defsym=unused=1", flags=[])
    split(library, flags=["--max-size", "1GiB"])
    assert contents(library) == merged
    library.cleave("split", "--parts", 2, "--", "cc", "main.c", *OBJECTS, "-o", "whole")
    assert library.run("./whole").stdout == "22"
    done = library.cleave("split", "--", "cc", "main.c", "-o", "broken", status=1)
    assert "undefined reference to `api'" in done.stderr


def test_a_limit_gives_as_few_parts_as_fit(library):
    library.write({name: f"{SOURCES[name]} char {name[:-2]}_[9000] = {{1}};" for name in SOURCES})
    compile_c(library, "core.c", "io.c", "api.c")
    split(library, flags=["--max-size", "20000"])
    assert len(contents(library)) == 3 and library.run("./app").stdout == "22"
    assert "no plan fits" in split(library, flags=["--max-size", "5000"], status=1).stderr


def test_a_written_plan_is_followed_and_a_new_file_finds_a_part(library):
    flags = ["--parts", 2, "--boundary", "automatic", "--format", "lua"]
    plan = library.cleave("plan", *OBJECTS, *flags, "--pin", "io.o=disk").stdout
    library.write({"plan.lua": plan, "new.c": "int added;"})
    compile_c(library, "new.c")
    done = split(library, "new.o", flags=["--plan", "plan.lua", "--format", "json"])
    parts = {part["name"]: part["members"] for part in json.loads(done.stdout)["parts"]}
    assert "io.o" in parts["disk"] and sum(map(len, parts.values())) == 4 and len(parts) == 2
    assert library.run("./app").stdout == "22"


@pytest.mark.parametrize(
    "plan, message",
    [
        ("", "plan.lua:1: error: this returns no parts"),
        ('return {\n part "a" { mach = "a.o" } }', "plan.lua:2: error: "),
        ('return { part "../a" { rest = true } }', "plan.lua:1: error: "),
        ('return {\npart "a" { match = "io.o" },\npart "a" { rest = true } }', "duplicate part"),
    ],
)
def test_a_wrong_plan_is_refused_by_line(library, plan, message):
    library.write({"plan.lua": plan})
    assert message in split(library, flags=["--plan", "plan.lua"], status=2).stderr


def test_a_plan_that_parts_what_must_stay_together_is_refused(library):
    hidden = '__attribute__((visibility("hidden")))'
    library.write({
        "core.c": "int level; " + SOURCES["core.c"],
        "io.c": f"extern {hidden} int level; int io(int n) {{ return level; }}",
        "plan.lua": 'return { part "a" { match = "io.o" }, part "b" { match = "*.o" } }',
    })
    compile_c(library, "core.c", "io.c")
    done = split(library, flags=["--plan", "plan.lua"], status=1)
    assert "io.o uses level, which it addresses directly, in core.o" in done.stderr


@pytest.mark.parametrize(
    "words, named",
    [
        (["-Wl,--no-such-flag"], "--no-such-flag"),
        (["-Wl,-R,io.o"], "-R"),
        (["-T", "x.ld"], "-T x.ld"),
        (["-Wl,-z,initfirst"], "initfirst"),
        (["--no-such-flag"], "--no-such-flag"),
        (["-lnowhere"], "-lnowhere"),
        (["absent.o"], "absent.o"),
        (["@absent.rsp"], "absent.rsp"),
    ],
)
def test_a_command_that_is_not_understood_is_refused_by_name(library, words, named):
    library.write({"x.ld": "SECTIONS { .mine : { *(.mine) } } INSERT AFTER .text;"})
    before = contents(library)
    assert named in split(library, *words, status=2).stderr
    assert contents(library) == before


@pytest.mark.parametrize(
    "compiler, flags, source, cause",
    [
        ("gcc", ["-fPIC", "-flto"], "int f() { return 1; }", "LTO"),
        ("gcc", ["-fPIC", "-flto", "-ffat-lto-objects"], "int f() { return 1; }", "LTO"),
        pytest.param("clang", ["-fPIC", "-flto"], "int f() {}", "LTO", marks=needs("clang")),
        ("gcc", ["-fno-PIC"], "int v; int *f() { return &v; }", "-fPIC"),
        ("gcc", ["-fPIE"], "int v; int f() { return v; }", "-fPIC"),
        ("gcc", ["-fPIC"], "extern char _end[]; char *f() { return _end; }", "_end"),
        ("gcc", ["-fPIC"], 'void f() {} __asm__(".symver f, g@");', "g@"),
        ("gcc", ["-fPIC"], 'void f(); __attribute__((section(".ctors"))) void *p = f;', ".ctors"),
    ],
)
def test_what_cannot_be_carried_is_refused_by_name(library, compiler, flags, source, cause):
    library.write({"odd.c": source})
    library.run(compiler, "-c", "-w", *flags, "odd.c")
    done = split(library, "odd.o", status=2)
    assert "odd.o: error: " in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    "source, flags, message",
    [
        ("int io(int n) { return 0; }", [], "multiple definition of io"),
        ("int f;", ["-Wl,--require-defined=api,--require-defined=gone"], "symbol gone is not"),
        ("int gone(); int f() { return gone(); }", ["-Wl,-z,defs"], "gone"),
    ],
)
def test_a_link_that_would_fail_fails_and_leaves_the_old_files(library, source, flags, message):
    split(library)
    before = contents(library)
    library.write({"bad.c": source})
    compile_c(library, "bad.c")
    assert message in split(library, "bad.o", *flags, status=1).stderr
    assert contents(library) == before


@pytest.mark.parametrize("fault", ["KILL", "FULL"])
def test_a_fault_at_any_write_leaves_the_old_library_or_the_new(library, fault):
    source = ROOT / "tests/e2e/cli/faults.c"
    library.run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", "faults.so", "-ldl")
    split(library, flags=["--parts", 2])
    shutil.copytree(library / "lib", library / "old")
    library.edit("io.c", "10", "20")
    library.edit("api.c", "core(2)", "core(3)")
    compile_c(library, "io.c", "api.c")
    outcomes = set()
    # The early writes are all to the work folder, so they are sampled.
    for call in [1, 5, 10, 15, *range(20, 200)]:
        env = {"LD_PRELOAD": str(library / "faults.so"), f"FAULT_{fault}_AT": str(call)}
        done = split(library, flags=["--parts", 2], env=env, status=None)
        if "fault injected" not in done.stderr:
            break
        outcomes.add(library.run("./app").stdout)
        assert done.returncode != 0 or library.run("./app").stdout == "63"
        shutil.copytree(library / "old", library / "lib", dirs_exist_ok=True)
    assert "22" in outcomes and outcomes <= {"22", "63"}
    assert library.run("./app").stdout == "63" and len(contents(library)) == 3


def test_the_parts_of_another_build_are_refused_by_the_loader(library):
    split(library)
    shutil.copytree(library / "lib", library / "installed")
    library.edit("io.c", "10", "20")
    compile_c(library, "io.c")
    split(library)
    (library / "installed/libx.so.1").unlink()
    done = library.run("./app", env={"LD_LIBRARY_PATH": "installed"}, status=1)
    assert re.search(r"installed/libx.io.so.1: version `PART_.* not found", done.stderr)


def test_it_loads_into_a_namespace_that_has_begun(library):
    split(library)
    library.write({"host.c": """
        #include <dlfcn.h>
        int main(void) {
            Lmid_t space;
            dlinfo(dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW), RTLD_DI_LMID, &space);
            return ((int (*)(void))dlsym(dlmopen(space, "lib/libx.so.1", RTLD_NOW), "api"))();
        }"""})
    library.run("cc", "-D_GNU_SOURCE", "host.c", "-o", "host", "-ldl")
    library.run("./host", status=22, timeout=60)


def test_libtools_command_a_launcher_response_files_and_odd_names_work(library):
    names = "crti.o crtbeginS.o crtendS.o crtn.o".split()
    found = [library.run("cc", f"-print-file-name={name}").stdout.strip() for name in names]
    crti, begin, end, crtn = found
    (library / "io.o").rename(library / "i o,$x.o")
    library.write({"objects.rsp": "core.o 'i o,$x.o' api.o"})
    (library / "o,ut $x").mkdir()
    link = ["env", "cc", "-shared", "-nostdlib", crti, begin, "@objects.rsp", "-lc", end, crtn]
    link += ["-Xlinker", "-soname", "-Xlinker", "libx.so.1", "-o", "o,ut $x/libx.so.1"]
    library.cleave("split", "--parts", 3, "--", *link)
    assert len(contents(library, "o,ut $x")) == 4
    (library / "lib/libx.so.1").unlink()
    assert library.run("./app", env={"LD_LIBRARY_PATH": "o,ut $x"}).stdout == "22"


def test_a_launched_driver_may_have_a_path_and_the_output_may_join_its_flag(library):
    link = ["env", shutil.which("cc"), *LINK[1:-2], "-olib/libx.so.1"]
    library.cleave("split", "--parts", 3, "--", *link)
    assert list(contents(library)) == FILES
    assert library.run("./app").stdout == "22"


@pytest.mark.parametrize("flags", ["-flto", "-Wl,--gc-sections,--no-gc-sections"])
def test_dead_code_that_the_link_keeps_may_cross(library, flags):
    library.write({"idle.c": "int spare(void); int idle(void) { return spare(); }"})
    library.write({"spare.c": "int spare(void) { return 1; }"})
    compile_c(library, "idle.c", "spare.c")
    split(library, "idle.o", "spare.o", flags, flags=("--parts", 5))
    assert library.run("./app").stdout == "22"


def test_the_linkers_own_reports_are_written(library):
    split(library, "-Wl,-Map=x.map,--dependency-file=x.d")
    assert re.match(r"lib/libx.so.1:.*/core.o", (library / "x.d").read_text(), re.S)
    assert "core" in (library / "x.map.core").read_text()


def test_make_can_link_through_it(library):
    rule = f"lib/libx.so.1: {' '.join(OBJECTS)}\n\t'{CLEAVE}' split --parts 2 -- {' '.join(LINK)}\n"
    library.write({"Makefile": rule.encode()})
    for _ in range(2):
        library.run("touch", "-d", "1 hour ago", "lib/libx.so.1")
        library.run("make", "-q", status=1)
        library.run("make")
        library.run("make", "-q")


@each_linker
def test_two_versions_of_a_name_may_be_one_definition(project, linker):
    project.write({
        "a.c": r"""
            int f(void) { return 3; }
            int d = 4;
            extern int g(void) __attribute__((alias("f"))), e __attribute__((alias("d")));
            __asm__(".symver f, code@V1\n.symver g, code@@V2");
            __asm__(".symver d, data@V1\n.symver e, data@@V2");""",
        "b.c": "int b;",
        "x.map": "V1 { global: code; data; b; local: *; }; V2 { code; data; } V1;",
        "main.c": "extern int code(void), data; int main(void) { return code() + data; }",
    })
    project.run("cc", "-c", "-fPIC", "a.c", "b.c")
    link = "cc", f"-fuse-ld={linker}", "-shared", "a.o", "b.o", "-Wl,--version-script=x.map"
    project.cleave("split", "--parts", 2, "--", *link, "-o", "libx.so")
    names = set(project.run("nm", "-Dj", "--defined-only", "libx.so").stdout.split())
    assert names - {"V1", "V2"} == {"b@@V1", "code@V1", "code@@V2", "data@V1", "data@@V2"}
    project.run("cc", "main.c", "-L.", "-lx", "-Wl,-rpath,$ORIGIN")
    project.run("./a.out", status=7)


def test_a_warning_of_every_link_is_printed_once(library):
    assert split(library, "-Wl,-z,nosuch").stderr.count("nosuch") == 1


def test_a_section_that_prevents_a_split_is_named_once_for_each_file(project):
    entry = '__attribute__((used, section("list"))) static int entry;'
    walk = "extern int __start_list[], __stop_list[]; "
    walk += "int f() { return __stop_list - __start_list; }"
    project.write({"a.c": entry, "b.c": entry + walk, "c.c": walk.replace("f()", "g()")})
    compile_c(project, "a.c", "b.c", "c.c")
    link = "cc", "-shared", "a.o", "b.o", "c.o", "-o", "libx.so"
    said = project.cleave("split", "--parts", 2, "--", *link, status=1).stderr
    assert said.count("b.o uses list") == said.count("c.o uses list") == 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.parametrize("apx, crosses", [(43, True), (44, True), (51, True), (52, False)])
def test_what_apx_code_loads_from_the_got_may_cross(project, apx, crosses):
    """Older assemblers lack these relocations, so the type is written over REX_GOTPCRELX, 42."""
    project.write({"a.s": ".globl get\nget: movq data@GOTPCREL(%rip), %rax", "b.c": "int data;"})
    compile_c(project, "a.s", "b.c")
    place = struct.pack("<Q", 3)
    before = (project / "a.o").read_bytes()
    after = before.replace(place + struct.pack("<I", 42), place + struct.pack("<I", apx))
    assert after != before
    pins = "--pin", "a.o=one", "--pin", "b.o=two", "--boundary", "automatic"
    done = project.write({"a.o": after}).cleave("plan", *pins, "a.o", "b.o", status=None)
    assert ("addresses directly" not in done.output) == crosses == (done.returncode == 0)
