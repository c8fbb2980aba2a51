"""`abi check` and `abi diff` fail exactly when a program linked against the old build does."""

import shutil

import pytest

from findings import EXPORT, lay_out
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


def test_the_old_library_must_keep_the_version_of_what_moves(project):
    a = 'library "a" { sources = "a.cpp", version_script = "a.map", deps = {} }'
    lay_out(project, a, {"a.cpp": F, "main.cpp": MAIN, "a.map": "V1 { f; };"})
    release(project, "main.cpp")
    lay_out(project, B % ', version_script = "b.map"' + a.replace("{}", '"b"'), {
        "a.cpp": G_CALLS_F, "b.cpp": F, "a.map": "V2 { g; };", "b.map": "V1 { f; };",
    })
    assert "no longer defines version V1" in judge(project, False)[0]["message"]
    judge(project.write({"a.map": "V1 {}; V2 { g; } V1;"}), True)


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
