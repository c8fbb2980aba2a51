"""cleave fix: where the macro goes, what is kept, and what is left for a person."""

import re
import shutil

import pytest

from harness import CLEAVE, Project, needs

pytestmark = needs("clang")  # stands for libclang

MANIFEST = """
    project { name = "demo", std = { cxx = "c++17" } }
    library "lib" { sources = "lib/*.c*", public = { include_dirs = "lib" } }
    executable "app" { sources = "main.c*", deps = "lib" }
"""
INCLUDE = '#include "lib_export.h"\n'

# Each is a header, its source and a use. `+API ` is a macro that the repair must add, and `-API `
# one that it must remove.
F = "int f() { return 1; }"
S_F = "int S::f() { return 1; }"
PLACEMENTS = {
    "function": ("+API int f();", F, "f()"),
    "overload": (
        "int f(int); +API int f();", F + "int f(int) { return 1; }", "f()"
    ),
    "variable": ("+API extern int v;", "int v;", "v = 1"),
    "declarators": ("+API extern int a, *b;", "int a, *b;", "a = 1; b = 0"),
    "pointer_result": ("+API int (*f())(int);", "int (*f())(int) { return 0; }", "f()"),
    "attribute": ("[[nodiscard]] +API int f();", F, "(void)f()"),
    "gnu_attribute": ("+API __attribute__((cold)) int f();", F, "f()"),
    "c_linkage": ('extern "C" +API int in_c();', "int in_c() { return 1; }", "in_c()"),
    "result_macro": ("#define RESULT(t) t\n+API RESULT(int) f();", F, "f()"),
    "declared_by_macro": ("#define HOOK(n) int n()\n+API HOOK(f);", F, "f()"),
    "two_declared_by_macro": ("#define PAIR(n) int x(); int n();\nPAIR(f)", "+API " + F, "f()"),
    "listed_by_macro": (
        "#define ONE(n) int n();\n#define LIST(X) X(x) X(f)\nLIST(ONE)", "+API " + F, "f()"
    ),
    "repeated_by_macro": (
        "#define EACH(n) int n();\n#define BOTH(n) EACH(x) EACH(n)\nBOTH(f)", "+API " + F, "f()"
    ),
    "undeclared": ("", "+API " + F, "extern int f(); f()"),
    "members": (
        "struct S { +API explicit S(int); +API ~S(); +API static int n; +API operator int(); };",
        "S::S(int) {} S::~S() {} int S::n; S::operator int() { return 1; }",
        "S::n = S(1)",
    ),
    "class_specialization": (
        "template <class T> struct S; template <> struct S<char> { int f(); };"
        "template <> struct +API S<int> { virtual int f(); };",
        "int S<char>::f() { return 1; } int S<int>::f() { return 1; }",
        "S<int>().f()",
    ),
    "friend": (
        "struct S { friend +API int f(); }; +API int f();", F, "f()"
    ),
    "friend_operator": (
        "struct S { friend +API bool operator<(S, S); };",
        "bool operator<(S, S) { return true; }",
        "(void)(S() < S())",
    ),
    "nested_class": (
        "struct Outer { struct S; }; struct +API Outer::S { virtual ~S(); };",
        "Outer::S::~S() {}",
        "Outer::S s",
    ),
    "vtable": ("struct +API S final { -API virtual int f(); };", S_F, "S s; s.f()"),
    "private_member": (
        "class +API S { int f(); public: -API S(); void h(); int g() { return f(); } };",
        S_F + "S::S() {} void S::h() {}",
        "S().g(); S().h()",
    ),
    "specialization": (
        "template <class T> T f() { return 0; } template <> +API int f<int>();",
        "template <> int f<int>() { return 1; }",
        "f<int>()",
    ),
    "function_instantiation": (
        "template <class T> T f(T);",
        "template <class T> T f(T t) { return t; }"
        "template +API int f<int>(int); template char f<char>(char); template +API long f(long);",
        "f(1); f(1L)",
    ),
    "class_instantiation": (
        "template <class T> struct S { T f(); };",
        "template <class T> T S<T>::f() { return 1; }"
        "template struct +API S<int>; template struct S<char>;",
        "S<int>().f()",
    ),
    "extern_instantiation": (
        "template <class T> struct S { static T n; }; extern template struct +API S<int>;",
        "template <class T> T S<T>::n; template struct S<int>;",
        "S<int>::n = 1",
    ),
    "extern_instantiation_spelled_otherwise": (
        "template <class T> struct S { T f(); }; using U = unsigned;"
        "extern template struct +API S<U>;",
        "template <class T> T S<T>::f() { return 1; } template struct S<unsigned>;",
        "S<U>().f()",
    ),
    "extern_instantiation_spelled_otherwise_than_the_symbol": (
        "template <class T> struct S { T f(); }; using I = int; extern template struct +API S<I>;",
        "template <class T> T S<T>::f() { return 1; } template struct S<int>;",
        "S<I>().f()",
    ),
}


def broken(text):
    return text.replace("+API ", "").replace("-API ", "LIB_API ")


def repaired(text):
    return text.replace("+API ", "LIB_API ").replace("-API ", "")


def in_namespace(key, text):
    return f"namespace n_{key} {{\n{text}\n}}\n"


@pytest.fixture(
    scope="module",
    params=["gcc", "clang", pytest.param("mingw", marks=needs("x86_64-w64-mingw32-g++"))],
)
def placed(request, tmp_path_factory):
    """One project with every placement in a namespace of its own, after one `cleave fix`."""

    def spaces(column, pattern="{}"):
        rows = PLACEMENTS.items()
        return broken("".join(in_namespace(key, pattern.format(row[column])) for key, row in rows))

    project = Project(tmp_path_factory.mktemp("placed")).write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.h": INCLUDE + spaces(0),
            "lib/lib.cpp": '#include "lib.h"\n' + spaces(1),
            "main.cpp": '#include "lib.h"\n' + spaces(2, "void use() {{ {}; }}") + "int main() {}",
        }
    )
    project.cleave("fix", "--toolchain", request.param)
    return project


@pytest.mark.parametrize("key", PLACEMENTS)
def test_the_macro_goes_where_a_maintainer_would_put_it(placed, key):
    for name, text in zip(["lib/lib.h", "lib/lib.cpp"], PLACEMENTS[key]):
        pattern = rf"namespace n_{key} {{\n(.*?)\n}}\n"
        assert re.search(pattern, (placed / name).read_text(), re.S)[1] == repaired(text)


def test_the_repaired_project_builds_and_a_second_run_changes_nothing(placed):
    placed.cleave("build")
    before = snapshot(placed)
    assert placed.cleave("fix", "--dry-run").stdout == ""
    placed.cleave("fix")
    assert snapshot(placed) == before


def snapshot(project):
    files = (path for path in project.root.rglob("*") if path.is_file())
    names = (path.relative_to(project.root) for path in files)
    return {name: (project / name).read_bytes() for name in names if name.parts[0] != "build"}


def hidden_function(project, header="int f(void);\n", name="lib/lib.h", manifest=MANIFEST):
    """`app` calls f, which `lib` defines and the header declares."""
    return project.write(
        {
            "cleave.lua": manifest,
            name: header.encode(),
            "lib/lib.c": f'#include "../{name}"\nint f(void) {{ return 0; }}\n',
            "main.c": "int f(void);\nint main(void) { return f(); }\n",
        }
    )


HEADERS = {
    "bare": "@+API int f(void);",
    "pragma": "#pragma once\n@\n+API int f(void);\n",
    "guard": "/* c */\n#ifndef H\n#define H /* two\nlines */\n@+API int f(void);\n#endif\n",
    "includes": "#include <stddef.h>\n@#ifdef X\n#include <x.h>\n#endif\n+API int f(void);\n",
    "comments": "// Licence\n\n@/* About\n\n f. */\n+API int f(void);\n",
    "default": "@#ifndef N\n#define N 1\n#endif\n+API int f(void);\n",
    "crlf_bom": "\ufeff#pragma once\r\n@+API int f(void); // \u00e9\r\n",
    "bom": "\ufeff@+API int f(void);\n",
    "included": INCLUDE + "+API int f(void);\n",
    "included_later": "@+API int f(void);\n" + INCLUDE,
    "included_sometimes": "@#ifdef __linux__\n" + INCLUDE + "#endif\n+API int f(void);\n",
}


@pytest.mark.parametrize("key", HEADERS)
def test_the_include_is_added_if_needed_and_every_other_byte_is_kept(project, key):
    header = HEADERS[key]
    hidden_function(project, broken(header).replace("@", ""))
    (project / "lib/lib.h").chmod(0o750)
    project.cleave("fix")
    include = INCLUDE.replace("\n", "\r\n") if "\r" in header else INCLUDE
    assert (project / "lib/lib.h").read_bytes() == repaired(header).replace("@", include).encode()
    assert (project / "lib/lib.h").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    "tool",
    [
        pytest.param(["git", "apply"], marks=needs("git")),
        pytest.param(["patch", "-p1", "--binary", "-i"], marks=needs("patch")),
    ],
)
def test_a_dry_run_prints_the_same_edits_as_a_diff(project, tmp_path, tool):
    far_apart = "int g(void);\r\n" + "\r\n" * 9 + "int h(void);\r\n\r\nint f(void);"
    hidden_function(project, far_apart, name="lib/my lib.h").write(
        {
            "lib/more.c": '#include "my lib.h"\nint g() { return 0; }\nint h() { return 0; }',
            "lib/last.c": "int i(void) { return 0; }\n",
            "main.c": '#include "my lib.h"\nint i();\nint main() { return f() + g() + h() + i(); }',
        }
    )
    before = snapshot(project)
    copy = Project(tmp_path / "copy").copy(project.root)
    project.run("sh", "-c", '"$0" fix --dry-run >"$1"', CLEAVE, tmp_path / "fix.diff")
    assert snapshot(project) == before
    copy.run(*tool, tmp_path / "fix.diff")
    project.cleave("fix")
    assert snapshot(copy) == snapshot(project) != before


def test_it_says_what_it_did(project):
    output = hidden_function(project).cleave("fix").stdout
    assert 'lib/lib.h:1: include "lib_export.h"' in output
    assert "lib/lib.h:1: add LIB_API to f" in output


@pytest.mark.parametrize(
    "name, banner", [("../outside.h", ""), ("lib/lib.h", "// Generated by yacc. DO NOT EDIT.\n")]
)
def test_a_protected_header_is_left_and_the_definition_is_marked(project, name, banner):
    hidden_function(project, banner + "int f(void);\n", name).cleave("fix")
    assert (project / name).read_text() == banner + "int f(void);\n"
    assert "LIB_API int f" in (project / "lib/lib.c").read_text()


def test_a_generated_source_is_left_for_a_person(project):
    made = 'configure_file { input = "f.c.in", output = "f.c" }'
    hidden_function(project, manifest=MANIFEST.replace('"lib/*.c*"', made))
    project.write({"f.c.in": "int f(void) { return 0; }\n"})
    before = snapshot(project)
    assert "not repaired: build/gen/f.c is generated" in project.cleave("fix", status=1).stdout
    assert snapshot(project) == before
    assert "LIB_API" not in (project / "build/gen/f.c").read_text()


def test_a_header_is_edited_through_a_symbolic_link(project):
    hidden_function(project)
    shutil.move(project / "lib/lib.h", project / "real.h")
    (project / "lib/lib.h").symlink_to("../real.h")
    project.cleave("fix")
    assert (project / "lib/lib.h").is_symlink()
    assert "LIB_API int f" in (project / "real.h").read_text()


def test_what_was_hidden_on_purpose_is_left(project):
    hidden_function(project, INCLUDE + "LIB_HIDDEN int f(void);\n")
    [finding] = project.json("fix", status=1)["findings"]
    assert finding["code"] == "missing-export"
    assert "LIB_API" not in (project / "lib/lib.h").read_text()


def test_other_findings_are_listed_after_the_repairs(project):
    hidden_function(project).edit("main.c", "return f()", "int absent(void); return f() + absent()")
    output = project.cleave("fix", status=1).stdout
    assert "unresolved-symbol" in output and "missing-export" not in output


def test_edits_that_do_not_compile_are_taken_back(project):
    hidden_function(project, "int f(void);\n#ifdef LIB_API\n#error\n#endif\n")
    before = snapshot(project)
    assert "taken back" in project.cleave("fix", status=1).stderr
    assert snapshot(project) == before


def test_without_libclang_it_refuses(project):
    done = hidden_function(project).cleave("fix", env={"CLEAVE_LIBCLANG": "/absent"}, status=2)
    assert "libclang" in done.stderr


@pytest.mark.parametrize(
    "definition, repaired_line",
    [("PUBLIC {}", "PUBLIC char *f(void);"), ("PUBLIC(t) {} t", "PUBLIC(char *) f(void);")],
)
def test_a_projects_own_header_is_found(project, definition, repaired_line):
    own = 'api = "PUBLIC", export_header = false, include_dirs = "include", public'
    hidden_function(project, "char *f(void);\n", manifest=MANIFEST.replace("public", own))
    project.edit("lib/lib.c", "int f", "char *f")
    visible = '__attribute__((visibility("default")))'
    project.write({"include/demo/api.h": f"#define {definition.format(visible)}\n"})
    project.cleave("fix")
    assert (project / "lib/lib.h").read_text() == f'#include "demo/api.h"\n{repaired_line}\n'


@pytest.mark.parametrize(
    "neighbour, expected",
    [
        ("struct LIB_API T {};", "struct LIB_API S { int f(); int g(); };"),
        ("struct T { LIB_API T(); };", "struct S { LIB_API int f(); LIB_API int g(); };"),
    ],
)
def test_a_public_class_is_marked_as_the_projects_others_are(project, neighbour, expected):
    project.write(
        {
            "cleave.lua": MANIFEST.replace("public", 'headers = "lib/lib.h", public'),
            "lib/lib.h": INCLUDE + neighbour + "struct S { int f(); int g(); };",
            "lib/lib.cpp": '#include "lib.h"\n' + S_F + "int S::g() { return 1; }",
            "main.cpp": '#include "lib.h"\nint main() { return S().f() - S().g(); }',
        }
    )
    project.cleave("fix")
    assert (project / "lib/lib.h").read_text() == INCLUDE + neighbour + expected


def test_a_public_class_that_leaks_is_marked_as_the_projects_others_are(project):
    header = "struct LIB_API T {}; struct +API S { int f(); int g(); void h() { f(), g(); } };"
    project.write(
        {
            "cleave.lua": MANIFEST.replace("public", 'headers = "lib/lib.h", public'),
            "lib/lib.h": INCLUDE + broken(header),
            "lib/lib.cpp": '#include "lib.h"\n' + S_F + "int S::g() { return 1; }",
            "main.cpp": "int main() {}",
        }
    )
    project.cleave("fix")
    assert (project / "lib/lib.h").read_text() == INCLUDE + repaired(header)


AHEAD = "  struct LIB_API S;\n  struct alignas(8) S"


@pytest.mark.parametrize(
    "toolchain, expected",
    [
        ("gcc", AHEAD),
        ("clang", "  struct alignas(8) LIB_API S"),
        pytest.param("mingw", AHEAD, marks=needs("x86_64-w64-mingw32-g++")),
    ],
)
def test_a_class_with_a_standard_attribute_is_exported(project, toolchain, expected):
    body = " { virtual int f(); };"
    project.write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.h": INCLUDE + "  struct alignas(8) S" + body,
            "lib/lib.cpp": '#include "lib.h"\n' + S_F,
            "main.cpp": '#include "lib.h"\nint main() { return S().f(); }',
        }
    )
    project.cleave("fix", "--toolchain", toolchain)
    assert (project / "lib/lib.h").read_text() == INCLUDE + expected + body
    project.cleave("build")


@pytest.mark.parametrize("attribute", ["alignas(8)", "[[nodiscard]]"])
def test_a_standard_attribute_is_seen_through_macros(project, attribute):
    start = f"{INCLUDE}#define INNER {attribute}\n#define OUTER INNER\n"
    body = "struct OUTER S { virtual int f(); };"
    project.write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.h": start + body,
            "lib/lib.cpp": '#include "lib.h"\n' + S_F,
            "main.cpp": '#include "lib.h"\nint main() { return S().f(); }',
        }
    )
    project.cleave("fix", "--toolchain", "gcc")
    assert (project / "lib/lib.h").read_text() == start + "struct LIB_API S;\n" + body


def test_a_macro_that_had_no_effect_is_not_added_again(project):
    define = 'defines = "END=int x(void);", public'
    header = INCLUDE + "#define LATE(n) END int n(void)\nLIB_API LATE(f);\n"
    hidden_function(project, header, manifest=MANIFEST.replace("public", define))
    assert "LIB_API before it already" in project.cleave("fix", status=1).stdout
    assert (project / "lib/lib.h").read_text() == header


def test_the_advice_for_a_templates_type_information_cures_it(project):
    project.write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.h": INCLUDE + "template <class> struct E { virtual ~E(); }; LIB_API void f();"
            "template <class T> E<T>::~E() {}\n",
            "lib/lib.cpp": '#include "lib.h"\nvoid f() { throw E<int>(); }',
            "main.cpp": '#include "lib.h"\nint main() { try { f(); } catch (E<int> &) {} }',
        }
    )
    output = project.cleave("fix").stdout
    assert "no one library owns" in output and "`extern template` with LIB_API" in output
    project.edit("lib/lib.h", "{}\n", "{}\nextern template struct LIB_API E<int>;")
    project.edit("lib/lib.cpp", "void f", "template struct E<int>;\nvoid f")
    assert project.json("check")["findings"] == []


def test_edits_far_down_a_header_are_listed_with_their_lines(project):
    output = hidden_function(project, INCLUDE + "// A line.\n" * 999 + "int f(void);").cleave("fix")
    assert "lib/lib.h:1001: add LIB_API to f" in output.stdout


def two_parts(project, header, low, high):
    return project.write(
        {
            "cleave.lua": """
                project { name = "demo" }
                library "lib" { sources = "*.cpp", parts = {
                  part "high" { match = "high.cpp", deps = "low" }, part "low" { rest = true } } }
            """,
            "lib.h": INCLUDE + header,
            "low.cpp": '#include "lib.h"\n' + low,
            "high.cpp": '#include "lib.h"\n' + high,
        }
    )


@pytest.mark.parametrize(
    "before, after",
    [
        ("HIGH_API int f();", "LOW_API int f();"),
        ("#define MINE HIGH_API\nMINE int f();", "#define MINE HIGH_API\nLOW_API int f();"),
    ],
)
def test_a_wrong_macro_is_replaced(project, before, after):
    two_parts(project, before, F, "").cleave("fix")
    assert (project / "lib.h").read_text() == INCLUDE + after


@needs("x86_64-w64-mingw32-g++")
def test_a_wrong_macro_that_stops_the_compiler_is_replaced(project):
    two_parts(project, "struct HIGH_API S { static int n; };", "int S::n;", "int n = S::n;")
    project.cleave("fix", "--toolchain", "mingw")
    assert "struct LOW_API S" in (project / "lib.h").read_text()


def test_a_macro_on_a_declaration_ahead_of_a_class_is_replaced(project):
    two_parts(project, "struct HIGH_API S;\nstruct S { int f(); };", S_F, "").cleave("fix")
    assert "struct LOW_API S;\nstruct S {" in (project / "lib.h").read_text()


def test_a_class_in_two_parts_gets_the_librarys_macro(project):
    two_parts(project, "struct LOW_API S { int f(); void g(); };", S_F, "void S::g() { f(); }")
    project.cleave("fix")
    assert "struct LIB_API S" in (project / "lib.h").read_text()


def test_declarators_from_two_parts_are_left(project):
    two_parts(project, "extern int a, b;", "int a;", "int b = a;")
    assert "a shares its declaration with b" in project.cleave("fix", status=1).stdout


@needs("x86_64-w64-mingw32-gcc")
def test_an_export_that_uncovers_a_missing_import_is_followed_up(project):
    project.write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.c": "int v = 1;\n",
            "main.c": "extern int v;\nint main(void) { return v; }\n",
        }
    )
    project.cleave("fix", "--toolchain", "mingw")
    assert (project / "lib/lib.c").read_text() == INCLUDE + "LIB_API int v = 1;\n"
    assert (project / "main.c").read_text().startswith(INCLUDE + "LIB_API extern int v;\n")


@needs("x86_64-w64-mingw32-gcc")
def test_a_thunk_on_windows_is_exported_with_its_class(project):
    header = (
        "struct LIB_API A { virtual int a(); }; struct LIB_API B { virtual int b(); };"
        "struct +API S : A, B { -API int b() override; };"
    )
    project.write(
        {
            "cleave.lua": MANIFEST,
            "lib/lib.h": INCLUDE + broken(header),
            "lib/lib.cpp": '#include "lib.h"\n'
            "int A::a() { return 0; } int B::b() { return 0; } int S::b() { return 0; }",
            "main.cpp": '#include "lib.h"\nstruct Mine : S {} mine; int main() {}',
        }
    )
    project.cleave("fix", "--toolchain", "mingw")
    assert (project / "lib/lib.h").read_text() == INCLUDE + repaired(header)
    project.cleave("build")


@needs("cmake")
def test_a_cmake_project_is_repaired_once_and_then_builds(project):
    hidden_function(project).write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(demo C)
                include(GenerateExportHeader)
                set(CMAKE_C_VISIBILITY_PRESET hidden)
                add_library(lib SHARED lib/lib.c)
                generate_export_header(lib)
                target_include_directories(lib PUBLIC lib ${PROJECT_BINARY_DIR})
                add_executable(app main.c)
                target_link_libraries(app lib)
            """
        }
    )
    project.run("cmake", "-GNinja", "-Bbuild")
    project.run("ninja", "-Cbuild", status=1)
    for _ in range(2):
        assert "build, then check again" in project.cleave("fix", "--cmake", "build").stdout
        assert (project / "lib/lib.h").read_text() == INCLUDE + "LIB_EXPORT int f(void);\n"
    project.run("ninja", "-Cbuild")
