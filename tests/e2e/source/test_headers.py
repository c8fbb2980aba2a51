"""The checks that read declarations: inline-leak, wrong-api-macro, and where findings point."""

import re
import textwrap
from pathlib import Path

import pytest

from harness import Project, needs
from sections import read_sections

pytestmark = needs("clang")  # stands for libclang

LIBRARY = """
    project { name = "demo", std = { cxx = "c++17" } }
    library "lib" { sources = "lib/*.c*", headers = "lib/*.h", public = { include_dirs = "lib" } }
"""
TWO_LIBRARIES = """
    project { name = "demo" }
    library "base" { sources = "base/*.c*", public = { include_dirs = "base" } }
    library "top" { sources = "top/*.c*", headers = "top/top.h", deps = "base" }
"""


def report(project, *arguments, **options):
    return project.json("check", *arguments, status=None, **options)


def names(document, code):
    return sorted(each["name"] for each in document["findings"] if each["code"] == code)


def place(finding):
    return f"{finding['location']['file']}:{finding['location']['line']}"


# Each file has a library's header and source, the statements that a user writes, and the symbols
# that the user then lacks. The linker confirms every one: see test_the_linker_agrees.
INLINE_CODE = {
    path.stem: read_sections(path)
    for path in sorted(Path(__file__).with_name("inline_code").iterdir())
}


@pytest.fixture(scope="module")
def inline_code(tmp_path_factory):
    """One library with each case in a namespace of its own, and its report."""

    def join(section, before="", after=""):
        return "".join(
            f"namespace n_{key} {{\n{before}{case[section]}{after}}}\n"
            for key, case in INLINE_CODE.items()
        )

    project = Project(tmp_path_factory.mktemp("inline_code")).write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": '#pragma once\n#include <memory>\n#include "lib_export.h"\n'
            + join("header"),
            "lib/lib.cpp": '#include "lib.h"\n' + join("source"),
            "user.cpp": '#include "lib.h"\nint main() {}\n' + join("user", "void user() {", "}"),
        }
    )
    return project, report(project)


@pytest.mark.parametrize("key", INLINE_CODE)
def test_inline_code_leaks_just_what_it_needs(inline_code, key):
    namespace = re.compile(rf"\bn_{key}::")
    leaks = filter(namespace.search, names(inline_code[1], "inline-leak"))
    expected = [line.removeprefix("// ") for line in INLINE_CODE[key]["leaks"].splitlines()]
    assert [namespace.sub("", name) for name in leaks] == expected


def test_the_linker_agrees(inline_code):
    project, document = inline_code
    project.cleave("build")
    link = ["g++", "-std=c++17", "-Ilib", "-Ibuild/include", "user.cpp", "-Lbuild/lib", "-llib"]
    lines = project.run(*link, status=1, env={"LC_ALL": "C"}).stderr.splitlines()
    missing = {line.split("`")[-1][:-1] for line in lines if "undefined reference to" in line}
    assert sorted(missing) == names(document, "inline-leak")
    assert document["skipped"] == []


def test_a_definition_that_is_not_inline_is_the_librarys_though_its_header_is_public(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "#pragma once\nint f(); inline int g() { return f(); }",
            "lib/lib-inl.h": '#include "lib.h"\nint helper(); int f() { return helper(); }',
            "lib/lib.cpp": '#include "lib-inl.h"\nint helper() { return 1; }',
        }
    )
    assert names(report(project), "inline-leak") == ["f()"]


def test_a_requirement_needs_no_symbol(project):
    project.write(
        {
            "cleave.lua": LIBRARY.replace("c++17", "c++20"),
            "lib/lib.h": "int f(int); template <class T> int g(T t) { return requires { f(t); }; }",
            "lib/lib.cpp": "int f(int) { return 1; }",
        }
    )
    document = report(project)
    assert (names(document, "inline-leak"), document["skipped"]) == ([], [])


def test_a_leak_names_the_declaration_and_the_inline_code(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "int slow(void);\n\nstatic inline int fast(void) { return slow(); }\n",
            "lib/lib.c": "int slow(void) { return 1; }",
        }
    )
    output = project.cleave("check", status=1).stdout
    assert "declared at lib/lib.h:1" in output
    assert "fast (lib/lib.h:3)" in output
    assert "add LIB_API" in output


def test_an_export_that_inline_code_needs_is_not_unused(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": '#include "lib_export.h"\nLIB_API int slow(void), spare(void);\n'
            "static inline int fast(void) { return slow(); }\n",
            "lib/lib.c": '#include "lib.h"\n'
            "int slow(void) { return 1; } int spare(void) { return 2; }",
        }
    )
    assert names(report(project, "--unused"), "unused-export") == ["spare"]


def test_a_call_in_the_project_makes_it_a_missing_export(project):
    project.write(
        {
            "cleave.lua": LIBRARY + 'executable "app" { sources = "main.c", deps = "lib" }',
            "lib/lib.h": "int slow(void);\nstatic inline int fast(void) { return slow(); }\n",
            "lib/lib.c": "int slow(void) { return 1; }",
            "main.c": '#include "lib.h"\nint main(void) { return fast(); }',
        }
    )
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("missing-export", "lib/lib.h:1")


def two_libraries(project, declarations, header="top/private.h", source="top/top.c"):
    """`top` defines f and g. It declares them as given, after including both export headers."""
    includes = '#include "base_export.h"\n#include "top_export.h"\n'
    return project.write(
        {
            "cleave.lua": TWO_LIBRARIES,
            "base/base.c": "typedef int nothing;",
            "top/top.h": "",
            header: includes + textwrap.dedent(declarations),
            source: f'#include "../{header}"\nint f() {{ return 1; }} int g() {{ return 2; }}',
        }
    )


@pytest.mark.parametrize(
    "declarations, wrong",
    [
        ("BASE_API int f(void); TOP_API int g(void);", ["f"]),
        ("TOP_API int f(void); int BASE_API g(void);", ["g"]),
        ("int f(void) BASE_API; int g(void);", ["f"]),
        ("BASE_API int f(void), g(void);", ["f", "g"]),
        ("#define MINE BASE_API\nMINE int f(void); int g(void);", ["f"]),
        ("#define HOOK(n) BASE_API int n(void);\nHOOK(f)\nint g(void);", ["f"]),
        ("#define HOOK(api, n) api int n(void);\nHOOK(TOP_API, f) HOOK(BASE_API, g)", ["g"]),
        ("#ifdef TOP_BUILD_MAIN_LIB\nBASE_API int f(void);\n#endif", ["f"]),
        ("#ifdef BASE_API\nint f(void);\n#endif\n/* BASE_API */ int g(void);", []),
        ("#if 0\nBASE_API\n#endif\nint f(void);", []),
        ('#define OTHER_API __attribute__((visibility("default")))\nOTHER_API int f(void);', []),
    ],
)
@pytest.mark.parametrize("header", ["top/private.h", "top/top.h"])
def test_a_macro_is_judged_however_it_is_written(project, header, declarations, wrong):
    document = report(two_libraries(project, declarations, header))
    assert names(document, "wrong-api-macro") == wrong
    assert document["skipped"] == []


TEMPLATES = "template <class T> struct S { T f() { return 1; } }; template <class T> void g(T) {}\n"


@pytest.mark.parametrize(
    "declared, defined, wrong",
    [
        ("extern template struct BASE_API S<int>;", "template struct S<int>;", "S<int>::f()"),
        ("", "template struct BASE_API S<int>; template struct TOP_API S<char>;", "S<int>::f()"),
        ("", "template BASE_API auto g(int) -> void;", "void g<int>(int)"),
        ("extern template struct TOP_API S<int>;", "template struct S<int>;", None),
        ("#if 0\ntemplate BASE_API void g(int);\n#endif", "template TOP_API void g(int);", None),
    ],
)
def test_a_macro_on_an_explicit_instantiation_is_judged(project, declared, defined, wrong):
    two_libraries(project, TEMPLATES + declared, source="top/top.cpp")
    project.write({"top/top.cpp": '#include "private.h"\n' + defined})
    assert names(report(project), "wrong-api-macro") == ([wrong] if wrong else [])
    project.cleave("fix")
    for name, text in ("top/private.h", declared), ("top/top.cpp", defined):
        assert (project / name).read_text().endswith(text.replace("BASE", "TOP") if wrong else text)


def test_a_wrong_macro_on_a_definition_is_found(project):
    two_libraries(project, "")
    project.edit("top/top.c", "int f", "BASE_API int f")
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("wrong-api-macro", "top/top.c:2")


@needs("x86_64-w64-mingw32-g++")
def test_a_source_that_the_macro_stops_on_windows_is_judged(project):
    two_libraries(project, "struct BASE_API S { static int n; };", source="top/top.cpp")
    project.edit("top/top.cpp", "int f", "int S::n; int f")
    assert names(report(project, "--toolchain", "mingw"), "wrong-api-macro") == ["S::n"]


def test_a_projects_own_macros_are_judged_though_they_expand_to_nothing(project):
    project.write(
        {
            "cleave.lua": """
                project { name = "demo", include_dirs = "." }
                library "a" { sources = "a.c", api = "A_PUBLIC", export_header = false }
                library "b" { sources = "b.c", api = "B_PUBLIC", export_header = false }
                executable "app" { sources = "main.c", deps = "b" }
            """,
            "api.h": """
                #define A_PUBLIC
                #define B_PUBLIC __attribute__((visibility("default")))
                A_PUBLIC int f(void);
            """,
            "a.c": "typedef int nothing;",
            "b.c": '#include "api.h"\nint f(void) { return 0; }',
            "main.c": '#include "api.h"\nint main(void) { return f(); }',
        }
    )
    [finding] = report(project)["findings"]
    assert (finding["code"], place(finding)) == ("wrong-api-macro", "api.h:3")
    assert finding["used_by"] == [{"image": "app", "source": "main.c"}]


@pytest.mark.parametrize("split, wrong", [("true", ["shared"]), ("false", [])])
def test_a_librarys_own_macro_is_wrong_only_on_data_that_crosses_parts(project, split, wrong):
    project.write(
        {
            "cleave.lua": f"""
                project {{ name = "demo" }}
                library "lib" {{ sources = "*.c", split = {split}, parts = {{
                  part "high" {{ match = "high.c", deps = "low" }},
                  part "low" {{ rest = true }} }} }}
            """,
            "lib.h": '#include "lib_export.h"\nLIB_API extern int shared, own; LIB_API int f();',
            "low.c": '#include "lib.h"\nint shared, own; int f(void) { return own; }',
            "high.c": '#include "lib.h"\nint g(void) { return shared + f(); }',
        }
    )
    assert names(report(project), "wrong-api-macro") == wrong


def test_a_finding_points_at_the_declaration_that_its_source_sees(project):
    project.write(
        {
            "cleave.lua": """
                project { name = "demo" }
                library "a" { sources = "a.c", headers = "a.h" }
                library "b" { sources = "b.c" }
                executable "app" { sources = "main.c", deps = "b" }
            """,
            "a.h": "int f(void);",
            "a.c": '#include "a.h"\nint f(void) { return 0; }',
            "b.h": "#pragma once\nint f(void);",
            "b.c": '#include "b.h"\nint f(void) { return 0; }\nint g(void) { return 0; }',
            "main.c": "int f(), g();\nint h();\nint main() { return f() + g() + h(); }",
        }
    )
    errors = [each for each in report(project)["findings"] if each["severity"] == "error"]
    places = {each["name"]: place(each) for each in errors}
    assert places == {"f": "b.h:2", "g": "b.c:3", "h": "main.c:2"}


def test_enums_pointers_and_variable_templates_are_placed(project):
    uses = "{ try { work(); } catch (Code) {} catch (const Error *) {} return count<int>++; }"
    project.write(
        {
            "cleave.lua": LIBRARY + 'executable "app" { sources = "main.cpp", deps = "lib" }',
            "lib/lib.h": """\
                #include "lib_export.h"
                enum class Code {};
                struct Error {};
                template <class T> T count;
                LIB_API int work();
            """,
            "lib/lib.cpp": f'#include "lib.h"\nint work() {uses}',
            "main.cpp": f'#include "lib.h"\nint main() {uses}',
        }
    )
    findings = report(project, "--toolchain", "clang")["findings"]
    assert {each["name"]: place(each) for each in findings} == {
        "typeinfo for Code": "lib/lib.h:2",
        "typeinfo for Error const*": "lib/lib.h:3",
        "count<int>": "lib/lib.h:4",
    }


def test_without_libclang_the_header_checks_are_skipped(project):
    two_libraries(project, "BASE_API int f(void);")
    absent = {"CLEAVE_LIBCLANG": "/nowhere/libclang.so"}
    document = project.json("check", env=absent)
    skipped = {each["check"] for each in document["skipped"]}
    assert skipped >= {"inline-leak", "wrong-api-macro", "unresolved-in-consumer", "exported-tls"}
    assert "/nowhere/libclang.so" in project.cleave("check", env=absent).stdout


def test_a_header_that_cannot_be_parsed_is_named_and_the_others_are_checked(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/a.h": "#include <absent.h>\nnamespace open {",
            "lib/lib.h": "int f(); inline int g() { return f(); }",
            "lib/lib.cpp": "int f() { return 1; }",
        }
    )
    document = report(project)
    [skip] = document["skipped"]
    assert "lib/a.h: line 1: 'absent.h' file not found" in skip["reason"]
    assert names(document, "inline-leak") == ["f()"]


def test_a_header_that_needs_its_includer_is_read_there(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": "count f(); inline count g() { return f(); }",
            "lib/lib.cpp": 'typedef int count;\n#include "lib.h"\ncount f() { return 1; }',
        }
    )
    document = report(project)
    assert (names(document, "inline-leak"), document["skipped"]) == (["f()"], [])


def test_only_what_changed_is_parsed_again(project):
    two_libraries(project, "TOP_API int f(void); BASE_API int elsewhere(void);")

    def stamps():
        report(project)
        digests = (project / "build").rglob("declarations/*")
        return {path: path.stat().st_mtime_ns for path in digests}

    stamps()  # what is stamped in the tick that a parse starts in is not cached
    before = stamps()
    assert len(before) == 2 and stamps() == before
    project.edit("top/private.h", "TOP_API int", "BASE_API int")
    assert len(stamps().items() - before.items()) == 1
    assert names(report(project), "wrong-api-macro") == ["f"]


def test_a_damaged_cache_is_ignored(project):
    expected = report(two_libraries(project, "BASE_API int f(void);"))
    for path in (project / "build").rglob("declarations/*"):
        path.write_bytes(path.read_bytes().replace(b"BASE_API", b"LOST_API"))
    assert report(project) == expected


@pytest.mark.parametrize(
    "toolchain",
    [
        pytest.param("mingw", marks=needs("x86_64-w64-mingw32-g++")),
        pytest.param("clang-cl", marks=needs("clang-cl", "lld-link")),
        pytest.param("macos", marks=needs("ld64.lld")),
        pytest.param("aarch64-linux-gnu", marks=needs("aarch64-linux-gnu-g++")),
    ],
)
def test_headers_are_read_for_the_target(project, toolchain):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "lib/lib.h": """
                #include <stddef.h>
                struct S { S(size_t); };
                inline void g() { S s(1); }
            """,
            "lib/lib.cpp": '#include "lib.h"\nS::S(size_t) {}',
        }
    )
    document = report(project, "--toolchain", toolchain)
    [finding] = document["findings"]
    assert (finding["code"], place(finding)) == ("inline-leak", "lib/lib.h:2")
    assert document["skipped"] == []


@needs("nvcc")
def test_a_cuda_header_leaks_a_kernel(project):
    project.write(
        {
            "cleave.lua": LIBRARY.replace("*.h", "*.cuh"),
            "lib/lib.cuh": """
                __global__ void fill(int *out);
                __device__ inline int lane() { return threadIdx.x; }
                inline void launch(int *out) { fill<<<1, 1>>>(out); }
            """,
            "lib/lib.cu": '#include "lib.cuh"\n__global__ void fill(int *out) { *out = lane(); }',
        }
    )
    document = report(project)
    assert (names(document, "inline-leak"), document["skipped"]) == (["fill(int*)"], [])


def test_c_is_read_in_the_compilers_default_standard(project):
    project.write(
        {
            "cleave.lua": LIBRARY,
            "cc": '#!/bin/sh\nexec gcc -std=gnu2x -include stdbool.h "$@"\n',
            "lib/lib.h": "#if __STDC_VERSION__ > 201710L\nbool f(void);\n#endif\n",
            "lib/lib.c": '#include "lib.h"\nbool f(void) { return true; }',
        }
    )
    (project / "cc").chmod(0o755)
    document = report(project, env={"CC": str(project / "cc")})
    assert (names(document, "unresolved-in-consumer"), document["skipped"]) == (["f"], [])
