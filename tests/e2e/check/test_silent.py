"""Faults that link cleanly, limits, and what is exported or linked in vain."""

import pytest

from findings import MINGW, Report, assert_clean, lay_out, users
from harness import needs, program_text

TWO_USERS_OF_AN_ARCHIVE = """
    library "a" { sources = "a.c", %s }
    library "b" { sources = "b.c", %s }
    executable "app" { sources = "app.c", deps = { "a", "b" } }
"""
COUNTER = {
    "next.c": "static int serial; int next(void) { return ++serial; }",
    "a.c": "int next(void); @API int a(void) { return next(); }",
    "b.c": "int next(void); @API int b(void) { return next(); }",
    "app.c": "int a(void), b(void); int main(void) { return a() + b(); }",
}
REGISTERS = "int slot; __attribute__((constructor)) static void init(void) { slot = 1; }"
IDLE = "int main(void) { return 0; }"


def test_local_data_of_a_member_in_two_images(project):
    manifest = TWO_USERS_OF_AN_ARCHIVE % (('deps = "util"',) * 2)
    lay_out(project, manifest + 'library "util" { kind = "static", sources = "next.c" }', COUNTER)
    finding = Report(project, status=0).only("duplicate-state", "serial", "util")
    assert [image for image, _ in users(finding)] == ["a", "b"]
    project.cleave("check", "--strict", status=1)


@pytest.mark.parametrize("flags", ["rcs", "rcsT"], ids=["plain", "thin"])
def test_state_of_an_outside_archive(project, flags):
    lay_out(project, TWO_USERS_OF_AN_ARCHIVE % (('links = "./libv.a"',) * 2), COUNTER)
    project.run("cc", "-fPIC", "-c", "next.c")
    project.run("ar", flags, "libv.a", "next.o")
    Report(project).only("duplicate-state", "serial", "libv.a")


def test_copies_in_separate_programs_are_no_fault(project):
    lay_out(project, """
        library "util" { kind = "static", sources = "next.c" }
        executable "app" { sources = "app.c", deps = "util" }
        executable "other" { sources = "app.c", deps = "util" }
    """, COUNTER | {"app.c": "int next(void); int main(void) { return next(); }"})
    assert Report(project).brief == []


def test_template_statics_and_thrown_types(project):
    lay_out(project, """
        library "core" { sources = "core.cpp" }
        executable "app" { sources = "app.cpp", deps = "core" }
    """, {
        "shared.h": """
            template <class T> struct Pool { static thread_local int size; };
            template <class T> thread_local int Pool<T>::size;
            struct Failure {};
            @API void fail();
        """,
        "core.cpp": '#include "shared.h"\nvoid fail() { Pool<int>::size++; throw Failure(); }',
        "app.cpp": """
            #include "shared.h"
            int main() { try { fail(); } catch (const Failure &) { return Pool<int>::size; } }
        """,
    })
    assert Report(project).brief == [
        ("duplicate-state", "Pool<int>::size", "core"),
        ("split-type-identity", "typeinfo for Failure", "core"),
    ]


def test_an_object_of_an_empty_class_is_no_state(project):
    lay_out(project, """
        library "core" { sources = "core.cpp", std = { cxx = "c++17" } }
        executable "app" { sources = "app.cpp", deps = "core", std = { cxx = "c++17" } }
    """, {
        "shared.h": program_text("empty_classes.hpp"),
        "core.cpp": '#include "shared.h"\n@API int core() { return 0; }',
        "app.cpp": '#include "shared.h"\nint core(); int main() { return core(); }',
    })
    report = Report(project)
    assert [name for _, name, _ in report.brief] == ["enlists", "flag", "heir", "plain"]
    assert project.cleave("build").output.count("[duplicate-state]") == 1


@pytest.mark.parametrize("toolchain", [
    "gcc", pytest.param("clang", marks=needs("clang")), pytest.param("mingw", marks=MINGW)
])
def test_the_standard_library_raises_no_alarm(project, toolchain):
    lay_out(project, """
        library "core" { sources = "core.cpp" }
        executable "app" { sources = "app.cpp", deps = "core" }
    """, {
        "shared.h": program_text("standard_library.hpp"),
        "core.cpp": '#include "shared.h"\nint core() { return work(); }',
        "app.cpp": '#include "shared.h"\nint main() { return work() - core(); }',
    })
    assert Report(project, "--toolchain", toolchain).brief == []


def test_unnamed_archive_member_with_an_initialiser(project):
    lay_out(project, """
        library "ops" { kind = "static", sources = "add.c", keep = false }
        executable "app" { sources = "app.c", deps = "ops" }
    """, {"add.c": REGISTERS, "app.c": IDLE})
    assert Report(project).only("dropped-registration", "", "ops")["defined_in"] == "add.c"
    project.edit("cleave.lua", "false", "true")
    assert_clean(project)


def test_pie_object_is_a_fault_only_if_it_reaches_out(project):
    lay_out(project, 'library "core" { sources = "core.c", flags = { "-fno-pic", "-fPIE" } }', {
        "core.c": "int own; @API int f(void) { return own; }",
    })
    assert Report(project).brief == []
    project.cleave("build")
    project.write({"core.c": "extern char **environ; void *f(void) { return environ; }"})
    assert "environ" in Report(project).only("non-pic-object", "", "core")["notes"][0]


def test_budgets(project):
    lay_out(project, """
        library "big" { sources = "big.c", budget = { size = "1KiB" } }
        library "wide" { sources = "wide.c", budget = { exports = 1 } }
        library "fits" { sources = "wide.c", budget = { size = "1KiB", exports = 2 } }
    """, {"big.c": "char table[2048];", "wide.c": "@API int a = 1; @API int b = 1; int c = 1;"})
    report = Report(project, status=1)
    assert report.brief == [("over-budget", "", "big"), ("over-budget", "", "wide")]
    assert report.findings[0]["location"] == {"file": "cleave.lua", "line": 3}


def test_span_near_the_relocation_limit(project):
    lay_out(project, 'library "core" { sources = "*.c", flags = {} }', {
        "a.c": "char a[1000u << 20];",
        "b.c": "char b[800u << 20];",
    })
    assert Report(project).brief == []
    project.edit("b.c", "800u", "900u")
    advice = Report(project, status=0).only("library-too-large", "", "core")["help"]
    assert advice.index("-mcmodel=medium") < advice.index("cleave plan core")
    project.edit("cleave.lua", "{} }", '"-mcmodel=medium" }')
    assert Report(project).brief == []


def test_unused_is_noted_only_on_request(project):
    lay_out(project, """
        library "base" { sources = "base.c", exports = "listed" }
        library "spare" { sources = "none.c" }
        library "kept" { sources = "none.c", keep = true }
        library "mid" { sources = "mid.c", public = { deps = "base" } }
        executable "app" { sources = "app.c", deps = { "mid", "spare", "kept" } }
    """, {
        "base.c": "@API int used = 0; @API int idle = 0; @API int listed = 0;",
        "none.c": "typedef int nothing;",
        "mid.c": "@API int mid = 0;",
        "app.c": "extern int used, mid; int main(void) { return used + mid; }",
    })
    assert Report(project).brief == []
    assert Report(project, "--unused", "--strict", status=0).brief == [
        ("unused-export", "idle", "base"),
        ("unused-dependency", "", "spare"),
    ]


def test_a_static_program_with_a_shared_library(project):
    lay_out(project, """
        library "a" { sources = "a.c", kind = "shared" }
        executable "app" { sources = "app.c", deps = "a", link_flags = "-static" }
    """, {"a.c": "@API int f(void) { return 0; }", "app.c": "int f(); int main() { return f(); }"})
    assert "static program" in Report(project).only("unresolved-symbol", "f", "app")["message"]
    project.edit("cleave.lua", '"shared"', '"static"')
    assert_clean(project)


def test_a_library_that_takes_the_soname_of_an_outside_one(project):
    lay_out(project, """
        library "zed" { sources = "z.c", soversion = 1 }
        executable "app" { sources = "app.c", deps = "zed", links = "./libzed.so.1.2" }
    """, {
        "z.c": "@API int f(void) { return 0; }",
        "g.c": "int g(void) { return 0; }",
        "app.c": "int f(), g(); int main() { return f() + g(); }",
    })
    project.run("cc", "-shared", "g.c", "-Wl,-soname,libzed.so.1", "-o", "libzed.so.1.2")
    assert "same soname" in Report(project).only("unresolved-symbol", "g", "app")["message"]
    project.run("cc", "-shared", "g.c", "-Wl,-soname,libzed.so.1.2", "-o", "libzed.so.1.2")
    assert_clean(project)
