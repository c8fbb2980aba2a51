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
def test_inline_member_of_a_marked_instantiation_is_given_a_cure(project):
    lay_out(project, TWO_LIBRARIES, {
        "core.h": """
            #include "core_export.h"
            template <class T> struct S { static int get() { return 0; } };
            extern template struct CORE_API S<int>;
        """,
        "core.cpp": '#include "core.h"\ntemplate struct S<int>;',
        "user.cpp": '#include "core.h"\nint f() { return S<int>::get(); }',
    })
    report = Report(project, "--toolchain", "mingw")
    finding = report.only("missing-export", "S<int>::get()", "core")
    assert "define the member outside its class" in finding["help"]
    assert "add CORE_API" not in project.cleave("fix", status=1).output
    project.edit("core.h", "get() {", "get(); }; template <class T> int S<T>::get() {")
    project.edit("core.h", "0; } };", "0; }")
    project.cleave("build")


@MINGW
@pytest.mark.parametrize("function, flags, links", [
    ("mian", "-s", False),
    ("WinMain", "-s", True),
    ("wmain", "-municode", True),
    ("wWinMain", "-municode", True),
    ("start", "-nostartfiles", True),
    ("start", "-Wl,--defsym,WinMain=start", True),
])
def test_a_windows_program_needs_somewhere_to_start(project, function, flags, links):
    manifest = f'executable "app" {{ sources = "app.c", link_flags = "{flags}" }}'
    lay_out(project, manifest, {"app.c": f"int {function}(void) {{ return 0; }}"})
    found = Report(project, "--toolchain", "mingw").brief
    assert found == ([] if links else [("unresolved-symbol", "main", "app")])
    project.cleave("build", status=0 if links else 1)


@MINGW
def test_thread_local_static_is_one_per_dll(project):
    lay_out(project, TWO_LIBRARIES, {
        "slot.h": "inline int &slot() { static thread_local int value; return value; }",
        "core.cpp": '#include "slot.h"\nint f() { return slot(); }',
        "user.cpp": '#include "slot.h"\nint g() { return slot(); }',
    })
    Report(project, "--toolchain", "mingw").only("duplicate-state", "slot()::value", "core")


@MINGW
def test_imported_inline_variable_is_one_unless_each_image_initialises_it(project):
    lay_out(project, TWO_LIBRARIES.replace("user.c*", "user*.cpp"), {
        "core.h": '#include "core_export.h"\nstruct CORE_API E { static inline int n = 0; };',
        "core.cpp": '#include "core.h"\nint make() { return ++E::n; }',
        "user.cpp": '#include "core.h"\nint f() { return E::n; }',
    })
    assert Report(project, "--toolchain", "mingw").brief == []
    project.write({"user2.cpp": "struct E { static inline int n; }; int g() { return E::n; }"})
    assert "separate copy" in Report(project).only("duplicate-state", "E::n", "core")["message"]
    (project / "user2.cpp").unlink()
    project.edit("core.h", "struct", "CORE_API int make(); struct")
    project.edit("core.h", "0", "make()")
    assert "initialised by" in Report(project).only("duplicate-state", "E::n", "core")["message"]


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


@pytest.mark.parametrize("toolchain", [*WINDOWS, MACOS])
def test_layouts_are_compared(project, toolchain):
    manifest = TWO_LIBRARIES.replace('"core.c*"', '"core.c*", defines = "WIDE"')
    lay_out(project, manifest, {
        "shape.h": """
            #include "core_export.h"
            struct Shape {
            #ifdef WIDE
              int depth;
            #endif
              int width;
            };
            CORE_API int width(Shape *);
        """,
        "core.cpp": '#include "shape.h"\nint width(Shape *shape) { return shape->width; }',
        "user.cpp": '#include "shape.h"\nint f() { Shape shape = {1}; return width(&shape); }',
    })
    Report(project, "--toolchain", toolchain).only("abi-mismatch", "Shape", "core")


@pytest.mark.parametrize("buildtype", ["debug", "release"])
@pytest.mark.parametrize("toolchain", [WINDOWS[1], MACOS])
def test_initialisers_run_in_link_order(project, toolchain, buildtype):
    files = {
        "early.cpp": "extern int page; int block = 2 * page;",
        "late.cpp": "volatile int shift = 4; int page = 1 << shift;",
    }
    flags = "--toolchain", toolchain, "--buildtype", buildtype
    lay_out(project, 'library "core" { sources = { "early.cpp", "late.cpp" } }', files)
    assert [each["code"] for each in Report(project, *flags).findings] == ["init-order"]
    lay_out(project, 'library "core" { sources = { "late.cpp", "early.cpp" } }', {})
    assert Report(project, *flags).findings == []


@pytest.mark.parametrize("toolchain", [MACOS])
def test_a_section_walk_on_macos_misses_another_image(project, toolchain):
    entry = 'static int entry __attribute__((used, section("__DATA,__verbs"))) = 1;\n'
    walk = 'extern int first __asm("section$start$__DATA$__verbs"); int *f() { return &first; }'
    lay_out(project, TWO_LIBRARIES, {"core.c": entry + walk, "user.c": entry})
    Report(project, "--toolchain", toolchain).only("split-section", "__DATA$__verbs", "user")
    project.write({"user.c": entry + walk})
    assert Report(project, "--toolchain", toolchain).findings == []
