"""The rules of Windows, macOS and CUDA. Nothing here is run, only compiled."""

import pytest

from findings import MINGW, Report, lay_out, users
from harness import needs

WINDOWS = [
    pytest.param("mingw", marks=MINGW),
    pytest.param("clang-cl", marks=needs("lld-link", "llvm-undname")),
]
MACOS = pytest.param("macos", marks=needs("clang", "ld.lld"))
TWO_LIBRARIES = """
    library "core" { sources = "core.c*" }
    library "user" { sources = "user.c*", deps = "core" }
"""


@pytest.mark.parametrize("toolchain", WINDOWS)
def test_data_needs_dllimport_and_functions_do_not(project, toolchain):
    lay_out(project, TWO_LIBRARIES, {
        "core.c": '#include "core_export.h"\nCORE_API int size = 1; CORE_API void grow(void) {}',
        "user.c": "extern int size; void grow(void); int f(void) { grow(); return size; }",
    })
    finding = Report(project, "--toolchain", toolchain).only("missing-import", "size", "core")
    assert users(finding) == [("user", "user.c")]


@pytest.mark.parametrize("toolchain", [*WINDOWS, MACOS])
def test_missing_export_is_named_demangled(project, toolchain):
    lay_out(project, TWO_LIBRARIES, {
        "core.cpp": "namespace ns { int hidden(int x) { return x; } }",
        "user.cpp": "namespace ns { int hidden(int); } int f() { return ns::hidden(1); }",
    })
    (finding,) = Report(project, "--toolchain", toolchain).findings
    assert (finding["code"], finding["image"]) == ("missing-export", "core")
    assert "ns::hidden(int)" in finding["name"] and finding["name"] in finding["message"]


@MINGW
def test_covariant_thunk_is_not_blamed_on_a_missing_macro(project):
    lay_out(project, TWO_LIBRARIES, {
        "core.h": """
            #include "core_export.h"
            struct CORE_API A { virtual ~A(); };
            struct CORE_API B { virtual B *clone(); };
            struct CORE_API C : A, B { C *clone() override; };
        """,
        "core.cpp": """
            #include "core.h"
            A::~A() {} B *B::clone() { return this; } C *C::clone() { return this; }
        """,
        "user.cpp": '#include "core.h"\nstruct D : C {} d;',
    })
    (finding,) = Report(project, "--toolchain", "mingw").findings
    assert "override the function in the derived class" in finding["help"]
    assert "has CORE_API already" in project.cleave("fix", status=1).output
    project.edit("user.cpp", "C {}", "C { C *clone() override { return C::clone(); } }")
    project.cleave("build")


@MINGW
def test_thread_local_static_is_one_per_dll(project):
    lay_out(project, TWO_LIBRARIES, {
        "slot.h": "inline int &slot() { static thread_local int value; return value; }",
        "core.cpp": '#include "slot.h"\nint f() { return slot(); }',
        "user.cpp": '#include "slot.h"\nint g() { return slot(); }',
    })
    Report(project, "--toolchain", "mingw").only("duplicate-state", "slot()::value", "core")


@MINGW
def test_import_of_what_the_image_defines(project):
    lay_out(project, 'library "core" { sources = "*.c" }', {
        "a.c": "int f(void) { return 0; }",
        "b.c": "__declspec(dllimport) int f(void); int g(void) { return f(); }",
    })
    Report(project, "--toolchain", "mingw").only("wrong-api-macro", "f", "core")


@MINGW
def test_export_limit_is_exact(project):
    def exports(count):
        lines = (f'.globl d{i}\nd{i}: .byte 0\n' for i in range(count))
        marks = (f'.ascii " -export:d{i},data"\n' for i in range(count))
        return ".data\n" + "".join(lines) + ".section .drectve\n" + "".join(marks)

    lay_out(project, 'library "core" { sources = "core.s" }', {"core.s": exports(65535)})
    assert Report(project, "--toolchain", "mingw").brief == []
    project.write({"core.s": exports(65536)})
    Report(project).only("too-many-exports", "", "core")


@needs("nvcc")
def test_kernel_launched_from_another_image(project):
    lay_out(project, TWO_LIBRARIES, {
        "core.cu": "__global__ void fill(int *out) { *out = 1; }",
        "user.cu": "__global__ void fill(int *); void run(int *out) { fill<<<1, 1>>>(out); }",
    })
    finding = Report(project).only("missing-export", "fill(int*)", "core")
    assert "user launches the kernel fill(int*)" in finding["message"]


@needs("nvcc")
def test_template_kernel_launched_from_another_image(project):
    kernel = "template <class T> __global__ void fill(T *out)"
    lay_out(project, TWO_LIBRARIES, {
        "core.cu": kernel + " { *out = 1; } template __global__ void fill<int>(int *);",
        "user.cu": kernel + "; void run(int *out) { fill<<<1, 1>>>(out); }",
    })
    Report(project).only("missing-export", "void fill<int>(int*)", "core")
