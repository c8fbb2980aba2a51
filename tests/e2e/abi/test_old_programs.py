"""`abi check` and `abi diff` fail exactly when a program linked against the old build does."""

import shutil

import pytest

from findings import EXPORT, Report, lay_out
from harness import needs


def release(project, program, *flags):
    """Builds the project, records its exports, and links `program` against it."""
    project.cleave("build", *flags)
    project.cleave("abi", "update")
    project.run("c++", program, "-o", "old-program", "-Lbuild/lib", "-la")
    shutil.copytree(project / "build/lib", project / "old", symlinks=True)


def judge(project, works, diff=True):
    shutil.rmtree(project / "build/lib")
    project.cleave("build")
    ran = project.run("./old-program", env={"LD_LIBRARY_PATH": "build/lib"}, status=None)
    assert (ran.returncode == 0) == works
    if diff:
        project.cleave("abi", "diff", "old", "build/lib", status=int(not works))
    return project.json("abi", "check", status=int(not works))["findings"]


F = 'extern "C" @API int f() { return 0; }'
G = 'extern "C" @API int g() { return 0; }'
G_CALLS_F = 'extern "C" int f(); extern "C" @API int g() { return f(); }'
MAIN = 'extern "C" int f(); int main() { return f(); }'
B = 'library "b" { sources = "b.cpp" %s } '
PART = 'library "x" { parts = { part "%s" { rest = true } }, boundary = "%s", soversion = %d'
A_ON_B = 'library "a" { sources = "a.cpp", deps = "b" }'


@pytest.mark.parametrize("manifest, source, works", [
    (B % "" + 'library "a" { sources = "a.cpp" }', G, False),
    (B % "" + A_ON_B, G, False),
    (B % "" + A_ON_B, G_CALLS_F, True),
    (B % ", keep = true" + A_ON_B, G, True),
    (B % "", G, False),
    (B % ', output_name = "a"', G, True),
], ids=["unrelated", "dropped", "used", "kept", "gone", "renamed"])
def test_an_export_moves_to_another_library(project, manifest, source, works):
    lay_out(project, 'library "a" { sources = "a.cpp" }', {"a.cpp": F, "main.cpp": MAIN})
    release(project, "main.cpp")
    lay_out(project, manifest, {"a.cpp": source, "b.cpp": F})
    assert [finding["name"] for finding in judge(project, works)] == ["f"] * (not works)


@pytest.mark.parametrize("before, after, works", [
    ('library "a" { soversion = 1', 'library "a" { soversion = 2', False),
    ('library "a" { soversion = 1', 'library "b" { output_name = "a", soversion = 2', False),
    ('library "a" { soversion = 1', 'library "a" { soversion = false', False),
    ('library "a" { soversion = false', 'library "a" { soversion = 1', True),
    ('library "a" { soversion = false', 'library "a" { output_name = "b"', False),
    ('library "a" { soversion = false', 'library "a" { output_name = "b", link_name = "a"', True),
    ('library "a" { soversion = false', 'module "a" { flags = {}', False),
    ('library "a" { soversion = 1', 'library "a" { output_name = "a_d", soversion = 1', False),
    ('library "a" { soversion = 1', PART % ("a", "marked", 1), True),
    ('library "a" { soversion = 1', PART % ("a", "marked", 2), False),
    ('library "a" { soversion = 1', PART % ("a", "automatic", 1), False),
], ids=["raised", "renamed", "dropped", "added", "moved", "linked", "module", "postfix", "part",
        "raised-part", "private-part"])
def test_a_library_must_still_load_by_its_old_name(project, before, after, works):
    lay_out(project, before + ', sources = "a.cpp" }', {"a.cpp": F, "main.cpp": MAIN})
    release(project, "main.cpp")
    lay_out(project, after + ', sources = "a.cpp" }', {})
    findings = judge(project, works)
    assert ["will not find it" in found["message"] for found in findings] == [True] * (not works)
    new = min(project.root.glob("build/lib/*.so"))
    project.cleave("abi", "diff", "cleave.abi", "build/lib", status=int(not works))
    if "module" not in after:  # it has no soname
        project.cleave("abi", "diff", "old/liba.so", new, status=int(not works))


def test_a_new_soname_is_no_break_while_the_old_one_loads(project):
    manifest = 'library "a" { sources = "a.cpp", soversion = %d }'
    release(lay_out(project, manifest % 1, {"a.cpp": F, "main.cpp": MAIN}), "main.cpp")
    judge(lay_out(project, manifest % 2, {}), False)
    project.cleave("abi", "update", "new.abi")
    project.cleave("abi", "diff", "cleave.abi", "new.abi", status=1)
    (project / "build/lib/liba.so.1").symlink_to("liba.so.2")
    project.run("./old-program", env={"LD_LIBRARY_PATH": "build/lib"})
    project.cleave("abi", "diff", "old", "build/lib")
    project.cleave("abi", "diff", "old/liba.so.1", "build/lib/liba.so.2")

    judge(lay_out(project, manifest % 2, {"a.cpp": G}), False)
    shutil.copy(project / "old/liba.so.1", project / "build/lib")
    project.run("./old-program", env={"LD_LIBRARY_PATH": "build/lib"})
    for old in "old", "cleave.abi":
        project.cleave("abi", "diff", old, "build/lib")


def test_a_library_with_no_exports_may_not_go(project):
    a = 'library "a" { sources = "a.cpp", keep = true } '
    lay_out(project, a + B % "", {"a.cpp": "", "b.cpp": G, "main.cpp": "int main() {}"})
    release(project, "main.cpp")
    [finding] = judge(lay_out(project, B % "", {}), False)
    assert finding["message"] == "a is gone, so programs that load liba.so.0 will not find it"


@pytest.mark.parametrize("split", ["true", "false"])
@pytest.mark.parametrize("name, part, works", [("a", "renamed", True), ("other", "one", False)])
def test_programs_know_a_library_and_not_its_parts(project, split, name, part, works):
    manifest = """library "a" { sources = { "a.cpp", "b.cpp" }, split = %s, output_name = "%s",
        parts = { part "%s" { match = "a.cpp" }, part "two" { rest = true } } }"""
    lay_out(project, manifest % (split, "a", "one"), {"a.cpp": F, "b.cpp": G, "main.cpp": MAIN})
    release(project, "main.cpp")
    judge(lay_out(project, manifest % (split, name, part), {}), works)


@needs("cmake")
def test_with_cmake_the_soname_counts_and_the_version_does_not(project):
    def abi(action, version, soversion, status=0, kind="Release"):
        project.write({"CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.16)
            project(p C)
            add_library(a SHARED a.c)
            set_target_properties(a PROPERTIES VERSION {version} SOVERSION {soversion})
            set_target_properties(a PROPERTIES DEBUG_POSTFIX _d)
        """})
        project.run("sh", "-c", f"cmake -GNinja -Bout -DCMAKE_BUILD_TYPE={kind} && ninja -Cout")
        return project.cleave("abi", action, "--cmake", "out", status=status).stdout

    project.write({"a.c": "int f(void) { return 0; }"})
    abi("update", "1.2", 1)
    abi("check", "1.3", 1)
    assert "a is now liba_d.so.1" in abi("check", "1.3", 1, status=1, kind="Debug")
    assert "a is now liba.so.2" in abi("check", "1.3", 2, status=1)


def test_the_old_library_must_keep_the_version_of_what_moves(project):
    a = 'library "a" { sources = "a.cpp", version_script = "a.map", deps = {} }'
    lay_out(project, a, {"a.cpp": F, "main.cpp": MAIN, "a.map": "V1 { f; };"})
    release(project, "main.cpp")
    lay_out(project, B % ', version_script = "b.map"' + a.replace("{}", '"b"'), {
        "a.cpp": G_CALLS_F, "b.cpp": F, "a.map": "V2 { g; };", "b.map": "V1 { f; };",
    })
    assert "no longer defines version V1" in judge(project, False)[0]["message"]
    judge(project.write({"a.map": "V1 {}; V2 { g; } V1;"}), True)


@pytest.mark.parametrize("version, works", [("@V1", True), ("@V2", False), ("@@V2", True)])
def test_a_program_that_knew_no_versions_gets_the_default_or_the_oldest(project, version, works):
    lay_out(project, 'library "a" { sources = "a.cpp" }', {"a.cpp": F, "main.cpp": MAIN})
    release(project, "main.cpp")
    judge(lay_out(project, 'library "a" { sources = "a.cpp", version_script = "a.map" }', {
        "a.cpp": G + f'asm(".symver g,f{version}");', "a.map": "V1 { g; }; V2 {} V1;",
    }), works)


HEADER = f"""
    template <class T> struct {EXPORT} Box {{ T get(); T other(); }};
    template <class T> {EXPORT} T zero();
"""
BODIES = """
    #include "box.h"
    #define INSTANTIATE(what) template what
    template <class T> T Box<T>::get() { return 0; }
    template <class T> T Box<T>::other() { return get(); }
    template <class T> T zero() { return 0; }
"""
USES_COPIES = "@API long copies() { return Box<long>().other() + zero<long>(); }"


@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=needs("clang"))])
@pytest.mark.parametrize("instantiation, call, names", [
    ("INSTANTIATE(struct Box<int>);", "Box<int>().get()", {"Box<int>::get()", "Box<int>::other()"}),
    ("template int zero<int>(); int use() { return zero<int>(); }", "zero<int>()",
     {"int zero<int>()"}),
    ("__attribute__((weak)) @API int hook() { return 0; } int use() { return hook(); }", "hook()",
     {"hook()"}),
], ids=["class", "used-function", "weak"])
def test_an_explicit_instantiation_is_a_promise_and_a_copy_is_not(
        project, toolchain, instantiation, call, names):
    manifest = 'library "a" { sources = "a.cpp" }'
    lay_out(project, manifest, {
        "box.h": HEADER, "a.cpp": BODIES + USES_COPIES + instantiation,
        "main.cpp": f'#include "box.h"\nint hook(); int main() {{ return {call}; }}',
    })
    release(project, "main.cpp", "--toolchain", toolchain, "--buildtype", "debug")
    no_copies = BODIES + "@API long copies() { return 0; }"
    judge(lay_out(project, manifest, {"a.cpp": no_copies + instantiation}), True, diff=False)
    findings = judge(lay_out(project, manifest, {"a.cpp": no_copies}), False, diff=False)
    assert {finding["name"] for finding in findings} == names


def test_link_flags_decide_what_is_promised(project):
    flags = f'"-Wl,--version-script={project.root}/a.map", "-Wl,--defsym=alias=f"'
    lay_out(project, 'library "a" { sources = "a.cpp", link_flags = { %s } }' % flags, {
        "a.cpp": F + G, "a.map": "V1 { global: f; alias; local: *; };",
    })
    project.cleave("abi", "update")
    lines = (project / "cleave.abi").read_text().splitlines()[1:-1]
    assert lines == ["alias@V1 function a", "f@V1 function a"]


def test_the_launch_stubs_of_nvcc_are_no_promise(project):
    stub = "void _Z23__device_stub__Z4fillPiPi() {}"
    project.write({"old.c": "void f() {}" + stub, "new.c": "void f() {}"})
    for name in "old", "new":
        project.run("cc", "-shared", f"{name}.c", "-o", f"{name}.so")
    assert "no findings in 1 export" in project.cleave("abi", "diff", "old.so", "new.so").stdout


def test_an_export_moves_out_of_the_project(project, tmp_path):
    lay_out(project, 'library "a" { sources = "a.cpp" }', {"a.cpp": F, "main.cpp": MAIN})
    release(project, "main.cpp")
    project.run("c++", "-shared", "a.cpp", "-o", tmp_path / "libb.so")
    manifest = f'library "a" {{ sources = "a.cpp", links = "b", link_flags = "-L{tmp_path}" }}'
    judge(lay_out(project, manifest, {"a.cpp": G}), False, diff=False)
    judge(lay_out(project, manifest, {"a.cpp": G_CALLS_F}), True, diff=False)


@needs("cmake", "clang", "ld64.lld", "llvm-ar")
def test_an_export_moves_behind_a_mach_o_reexport(project):
    def configure(sources, link):
        project.write({"CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.20)
            set(CMAKE_SYSTEM_NAME Darwin)
            set(CMAKE_SYSTEM_PROCESSOR arm64)
            set(CMAKE_C_COMPILER clang)
            set(CMAKE_C_COMPILER_TARGET arm64-apple-macos11)
            set(CMAKE_INSTALL_NAME_TOOL true)
            set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
            project(p C)
            add_link_options(-fuse-ld=lld -nostdlib -Wl,-U,dyld_stub_binder -L. -Wl,-rpath,.)
            add_library(b SHARED {sources[1]})
            add_library(a SHARED {sources[0]})
            add_dependencies(a b)
            target_link_libraries(a PRIVATE {link})
            add_executable(app main.c)
            add_dependencies(app a)
            target_link_libraries(app -la)
        """}).run("cmake", "-GNinja", "-Bout")
        (project / "out/app").unlink(missing_ok=True)
        return project.run("ninja", "-Cout", status=None).returncode

    project.write({f"{name}.c": f"int {name}(void) {{ return 0; }}" for name in "fgh"})
    project.write({"main.c": "int f(void); int main(void) { return f(); }"})
    assert configure(["f.c g.c", "h.c"], "") == 0
    project.cleave("abi", "update", "--cmake", "out")
    links = {"b": 1, "-Wl,-reexport_library,libb.dylib": 0, "-Wl,-reexport-lb": 0}
    for link, status in links.items():
        assert configure(["g.c", "f.c h.c"], link) == status
        project.cleave("abi", "check", "--cmake", "out", status=status)
        assert len(Report(project, "--cmake", "out").findings) == status


def test_the_vtable_of_a_class_with_a_key_function_is_a_promise(project):
    source = "struct @API B { virtual int f(); }; int B::f() { return 0; }"
    main = "struct B { virtual int f(); }; int main() { B b, *p = &b; return p->f(); }"
    manifest = 'library "a" { sources = "a.cpp" }'
    release(lay_out(project, manifest, {"a.cpp": source, "main.cpp": main}), "main.cpp")
    lay_out(project, manifest, {"a.cpp": source.replace("virtual", "")})
    assert "vtable for B" in [found["name"] for found in judge(project, False, diff=False)]


def test_a_missing_version_script_is_no_all_clear(project):
    lay_out(project, 'library "a" { sources = "a.cpp" }', {"a.cpp": F}).cleave("abi", "update")
    project.edit("cleave.lua", '"a.cpp"', '"a.cpp", link_flags = "-Wl,--version-script=../gone"')
    assert "was not found" in project.cleave("abi", "check", "--strict", status=1).output
    project.cleave("abi", "update", status=2)


def test_a_deleted_export_is_shown_in_the_baseline(project):
    lay_out(project, 'library "a" { sources = "a.cpp" }', {"a.cpp": F}).cleave("abi", "update")
    done = project.write({"a.cpp": ""}).cleave("abi", "check", "--format", "sarif", status=1)
    assert 'cleave.abi"' in done.stdout


BUMP = "@API int bump() { return ++level; }"
LEVEL = "@API int level = 0;"
READS_LEVEL = "extern const int level; int bump(); int main() { bump(); return level > 1; }"
SETS_LEVEL = "extern int level; int bump(); int main() { level = 5; return bump() != 6; }"
PLAIN_A = 'library "a" { sources = "a.cpp", %s }'


@pytest.mark.parametrize("source, works", [
    (LEVEL + BUMP, False),
    ("int bump(); @API extern const int level = bump(); @API int bump() { puts(\"\"); return 0; }",
     False),
    (LEVEL + "@API int bump() { return 0; }", True),
], ids=["variable", "computed", "unused"])
def test_a_constant_may_not_be_written(project, source, works):
    constant = "@API extern const int level = 0; @API int bump() { return level; }"
    lay_out(project, PLAIN_A % "", {"a.cpp": constant, "main.cpp": READS_LEVEL})
    release(project, "main.cpp")
    lay_out(project, PLAIN_A % "", {"a.cpp": "#include <cstdio>\n" + source})
    findings = judge(project, works)
    assert ["was constant" in found["message"] for found in findings] == [True] * (not works)
    project.cleave("abi", "diff", "cleave.abi", "build/lib", status=int(not works))


@pytest.mark.parametrize("flags, source, works, diff", [
    ('"-Wl,-Bsymbolic"', LEVEL, False, True),
    ('"-Wl,-Bsymbolic-functions"', LEVEL, True, True),
    ("", '__attribute__((visibility("protected"))) int level;', False, True),
    ('"-Wl,--dynamic-list=../level.list"', LEVEL, True, True),
    ('"-Wl,--dynamic-list=../other.list"', LEVEL, False, False),
], ids=["symbolic", "functions", "protected", "listed", "unlisted"])
def test_a_library_must_go_on_using_a_programs_copy(project, flags, source, works, diff):
    lay_out(project, PLAIN_A % "", {
        "a.cpp": LEVEL + BUMP, "main.cpp": SETS_LEVEL,
        "level.list": "{ level; };", "other.list": "{ other; };",
    })
    release(project, "main.cpp")
    lay_out(project, PLAIN_A % f"link_flags = {{ {flags} }}", {"a.cpp": source + BUMP})
    assert [found["name"] for found in judge(project, works, diff)] == ["level"] * (not works)
    project.cleave("abi", "update")
    project.cleave("abi", "check")
    project.cleave("abi", "diff", "cleave.abi", "build/lib")
    project.cleave("abi", "diff", "build/lib", "cleave.abi")


def test_symbolic_binding_does_no_harm_to_constants_or_thread_data(project):
    lay_out(project, PLAIN_A % "", {
        "a.cpp": "@API extern const int step = 1; @API __thread int level;" + BUMP,
        "main.cpp": SETS_LEVEL.replace("int level", "__thread int level; extern const int step")
                              .replace("5", "4 + step"),
    })
    release(project, "main.cpp")
    lay_out(project, PLAIN_A % 'link_flags = "-Wl,-Bsymbolic"', {})
    judge(project, True)


def asks(declaration, call):
    return f'extern "C" {{ int hook(); {declaration}; @API int f() {{ return hook() + {call}; }} }}'


@pytest.mark.parametrize("source, more, works", [
    (asks("int g()", "g()"), "", False),
    (asks("int g() __attribute__((weak))", "(g ? g() : 0)"), "", True),
    (asks("int g()", "g()"), 'deps = "b"', True),
    (asks("int getpid()", "!getpid()"), "", True),
    (asks("int g(); int dead() { return g(); }", "0"),
     'flags = "-ffunction-sections", link_flags = "-Wl,--gc-sections"', True),
], ids=["new", "weak", "linked", "libc", "dead"])
def test_a_library_may_ask_no_more_of_its_programs(project, source, more, works):
    manifest = PLAIN_A % 'allow_undefined = "*", %s'
    lay_out(project, manifest % "", {
        "a.cpp": asks("", "0"), "main.cpp": 'extern "C" int hook() { return 0; }' + MAIN,
    })
    release(project, "main.cpp")
    others = """library "fresh" { sources = "c.cpp", allow_undefined = "*" }
                module "plugin" { sources = "c.cpp", allow_undefined = "*" }"""
    lay_out(project, B % "" + manifest % more + others, {
        "a.cpp": source, "b.cpp": G, "c.cpp": "int host(); @API int h() { return host(); }",
    })
    assert [found["name"] for found in judge(project, works)] == ["g"] * (not works)
    project.cleave("abi", "diff", "cleave.abi", "build/lib", status=int(not works))


def test_a_baseline_with_no_traits_raises_no_alarm_about_them(project):
    lay_out(project, PLAIN_A % 'allow_undefined = "hook", link_flags = "-Wl,-Bsymbolic"', {
        "a.cpp": asks("", "0") + LEVEL + BUMP,
        "cleave.abi": "cleave-abi 1 elf-x86_64\nf function a\nlevel data:4 a\nend\n",
    })
    project.cleave("abi", "update", "new.abi")
    heading, *lines = (project / "new.abi").read_text().splitlines()
    assert lines[-3:] == ["level data:4 a  # [symbolic]", "# needs hook a", "end"]
    project.edit("cleave.abi", "cleave-abi 1 elf-x86_64", heading.replace(" # traits", ""))
    assert "no findings in 2 exports" in project.cleave("abi", "check", "--strict").stdout
