"""cleave fix claims only what it repaired, whatever the project's macro is like."""

import pytest

from cmake_project import API, CmakeProject
from findings import Report, lay_out
from harness import needs

pytestmark = needs("clang")  # stands for libclang

OWN_HEADER = """
    library "x" { sources = "x.c*", export_header = false }
    executable "app" { sources = "app.c*", deps = "x" }
"""
LISTS = """
    add_library(x SHARED x.c)
    add_executable(app app.c)
    target_link_libraries(app x)
"""
DEFINES = '#include "x.h"\nint count; int get(void) { return 0; }'
USES = '#include "x.h"\nint main(void) { return get() + count; }'


def test_a_macro_that_holds_extern_takes_its_place(project):
    start = f"#define X_API {API} extern\n"
    header = start + "int get(void);\nextern int count;\n"
    lay_out(project, OWN_HEADER, {"x.h": header, "x.c": DEFINES, "app.c": USES}).cleave("fix")
    assert (project / "x.h").read_text() == start + "X_API int get(void);\nX_API int count;\n"
    project.cleave("run", "app")


def test_a_macro_that_holds_extern_is_kept_from_what_it_would_break(project):
    files = {
        "x.h": f'#define X_API extern "C" {API}\nstruct S {{ int f(); }}; int g();\n'
        'extern "C" int h();',
        "x.cpp": '#include "x.h"\nint S::f() { return 0; } int g() { return 0; } '
        "int h() { return 0; }",
        "app.cpp": '#include "x.h"\nint main() { return S().f() + g() + h(); }',
    }
    left = lay_out(project, OWN_HEADER, files).json("fix", status=1)["findings"]
    assert [each["name"] for each in left] == ["S::f()", "g()"]
    assert all("holds `extern`" in each["notes"][-1] for each in left)


@needs("cmake")
def test_a_macro_that_is_empty_in_this_build_is_not_added(tmp_path):
    header = """\
#if defined(_WIN32) && defined(x_EXPORTS)
#define X_DLL __declspec(dllexport)
#else
#define X_DLL
#endif
X_DLL int get(void);
extern int count;
"""
    cmake = CmakeProject(tmp_path).describe(LISTS, {"x.h": header, "x.c": DEFINES, "app.c": USES})
    cmake.configure().build(links=False)
    for command in ["check", "fix"]:
        output = cmake.on_build(command, status=1).stdout
        assert "X_DLL expands to nothing" in output and "add X_DLL" not in output
    assert (cmake / "x.h").read_text() == header


def test_a_macro_that_the_definition_does_not_see_is_not_asked_for_again(project):
    files = {
        "x.h": f"#define X_API {API}\nX_API int get(void);",
        "x.c": "int get(void) { return 0; }",
        "app.c": '#include "x.h"\nint main(void) { return get(); }',
    }
    finding = Report(lay_out(project, OWN_HEADER, files)).only("missing-export", "get", "x")
    assert finding["help"].startswith("include x.h in x.c")


def test_parts_use_the_librarys_macro_if_its_own_header_has_no_other(project):
    parts = 'parts = { part "up" { match = "x.cpp", deps = "low" }, part "low" { rest = true } }, '
    start = f"#define X_API {API}\n"
    files = {
        "x.h": start + "int get(void); extern int count;",
        "x.c": DEFINES,
        "x.cpp": 'extern "C" {\n#include "x.h"\nX_API int top() { return get() + count; } }',
        "app.c": "int top(void); int main(void) { return top(); }",
    }
    lay_out(project, OWN_HEADER.replace("export_header", parts + "export_header"), files)
    project.cleave("fix")
    assert (project / "x.h").read_text() == start + "X_API int get(void); X_API extern int count;"
    project.cleave("run", "app")


# Where `bad` is declared, the macro means something else.
ONE_BAD_EDIT = {
    "x.h": f"#define X_API {API}\nX_API int a(void);\nint b(void);\nint c(void);\n",
    "bad.h": "#ifdef X_API\n#undef X_API\n#define X_API )\n#endif\nint bad(void);\n"
    f"#undef X_API\n#define X_API {API}\n",
    "x.c": '#include "x.h"\n#include "bad.h"\n'
    + "".join(f"int {name}(void) {{ return 0; }}\n" for name in ["a", "b", "bad", "c"]),
    "app.c": "int b(), bad(), c(); int main(void) { return b() + bad() + c(); }",
}


@pytest.mark.parametrize("front_end", ["manifest", pytest.param("cmake", marks=needs("cmake"))])
def test_the_good_edits_are_kept_when_one_does_not_compile(tmp_path, front_end):
    project = CmakeProject(tmp_path)
    if front_end == "cmake":
        project.describe(LISTS, ONE_BAD_EDIT).configure().build(links=False)
        done = project.on_build("fix", status=1)
    else:
        done = lay_out(project, OWN_HEADER, ONE_BAD_EDIT).cleave("fix", status=1)
    assert "1 of 3 repairs did not compile" in done.stderr
    assert "to bad" not in done.stdout and "not repaired: the edit did not compile" in done.stdout
    assert (project / "x.h").read_text().count("X_API int") == 3
    assert (project / "bad.h").read_text() == ONE_BAD_EDIT["bad.h"]


@needs("cmake")
@pytest.mark.parametrize("installed", ["x.h", "x.h ${CMAKE_BINARY_DIR}/x_export.h"])
def test_it_warns_if_an_installed_header_comes_to_need_one_that_is_not(tmp_path, installed):
    lists = f"""
        add_library(x SHARED x.c)
        include(GenerateExportHeader)
        generate_export_header(x)
        target_include_directories(x PUBLIC ${{CMAKE_BINARY_DIR}})
        install(FILES {installed} DESTINATION include)
    """
    cmake = CmakeProject(tmp_path).describe(lists, {"x.h": "int get(void);\n", "x.c": DEFINES})
    warnings = cmake.configure().build().on_build("fix").stderr
    assert ("out/x_export.h, which is not installed" in warnings) == (installed == "x.h")
    cmake.build().assert_clean()


@needs("cmake")
def test_a_header_keeps_to_its_own_macro(tmp_path):
    def define(macro, switch):
        return (
            f"#ifndef _WIN32\n#define {macro} {API}\n#elif defined({switch})\n"
            f"#define {macro} __declspec(dllexport)\n#else\n"
            f"#define {macro} __declspec(dllimport)\n#endif\n"
        )

    frames = define("FRAME_API", "FRAME_BUILDING") + "FRAME_API int first(void);\n"
    files = {
        "x.h": define("X_API", "x_EXPORTS") + "X_API int get(void);\n",
        "frames.h": frames + "int last(void);\n",
        "x.c": '#define FRAME_BUILDING\n#include "frames.h"\n#include "x.h"\n'
        + "".join(f"int {name}(void) {{ return 0; }}\n" for name in ["get", "first", "last"]),
        "app.c": '#include "frames.h"\nint main(void) { return last(); }',
    }
    cmake = CmakeProject(tmp_path).describe(LISTS, files).configure().build(links=False)
    assert "add FRAME_API to" in cmake.on_build("check", status=1).stdout
    cmake.on_build("fix")
    assert (cmake / "frames.h").read_text() == frames + "FRAME_API int last(void);\n"
    cmake.build().assert_clean()
