"""unresolved-in-consumer and exported-tls: what a public header promises an outsider."""

import re
from pathlib import Path

import pytest

from cmake_project import API, CmakeProject
from findings import Report, lay_out
from harness import Project, needs
from sections import read_sections

pytestmark = needs("clang")  # stands for libclang

LIBRARY = 'library "lib" { sources = "lib.c*", headers = "lib.h", std = { cxx = "c++17" } }'
INCLUDE = '#include "lib_export.h"\n'

# Each file has a header, its source, all that a user can do with it, and what the user then lacks.
OFFERS = {
    path.stem: read_sections(path) for path in sorted(Path(__file__).with_name("offers").iterdir())
}


def offering(folder):
    def join(section):
        return "".join(f"namespace n_{key} {{\n{it[section]}}}\n" for key, it in OFFERS.items())

    files = {
        "lib.h": INCLUDE + join("header"),
        "lib.cpp": '#include "lib.h"\n' + join("source"),
        "user.cpp": '#include "lib.h"\nint main() {}\n' + join("user"),
    }
    return lay_out(Project(folder), LIBRARY, files)


def unlinkable(project):
    """What the linker says that user.cpp lacks."""
    project.cleave("build")
    link = ["g++", "-std=c++17", "-Ibuild/include", "user.cpp", "-Lbuild/lib", "-llib"]
    errors = project.run(*link, status=None, env={"LC_ALL": "C"}).stderr
    assert "error: " not in errors.replace("collect2: error: ", "")
    return set(re.findall(r"undefined reference to `(.*)'", errors))


@pytest.fixture(scope="module")
def offers(tmp_path_factory):
    project = offering(tmp_path_factory.mktemp("offers"))
    return project, Report(project, status=0)


@pytest.mark.parametrize("key", OFFERS)
def test_just_what_a_user_would_lack_is_reported(offers, key):
    namespace = re.compile(rf"\bn_{key}::")
    found = [namespace.sub("", name) for _, name, _ in offers[1].brief if namespace.search(name)]
    assert sorted(found) == [line.removeprefix("// ") for line in OFFERS[key]["lacks"].splitlines()]


def test_the_linker_agrees(offers):
    project, report = offers
    assert {code for code, _, _ in report.brief} == {"unresolved-in-consumer"}
    assert unlinkable(project) == {name for _, name, _ in report.brief}


def test_fix_exports_all_that_has_a_definition(tmp_path):
    project = offering(tmp_path)
    left = project.json("fix")["findings"]
    assert all("nothing defines it" in each["message"] for each in left)
    assert unlinkable(project) == {each["name"] for each in left}


@needs("x86_64-w64-mingw32-g++")
def test_a_hiding_macro_is_known_where_it_expands_to_nothing(project):
    header = "LIB_API int f(); LIB_HIDDEN int g(); int h(); struct LIB_HIDDEN S { S(); };"
    source = "int f() { return 1; } int g() { return 1; } int h() { return 1; } S::S() {}"
    lay_out(project, LIBRARY, {"lib.h": INCLUDE + header, "lib.cpp": '#include "lib.h"\n' + source})
    Report(project, "--toolchain", "mingw").only("unresolved-in-consumer", "h()", "lib")


def test_a_version_script_that_hides_an_offer_is_named(project):
    files = {
        "lib.h": INCLUDE + "LIB_API int f(void), g(void);",
        "lib.c": '#include "lib.h"\nint f(void) { return 1; } int g(void) { return 1; }',
        "lib.map": "{ global: f; local: *; };",
    }
    lay_out(project, LIBRARY.replace("headers", 'version_script = "lib.map", headers'), files)
    assert "lib.map" in Report(project).only("unresolved-in-consumer", "g", "lib")["help"]


BASE_CLASS = {
    "lib.h": INCLUDE + "struct LIB_API Sink { virtual ~Sink(); };\n"
    "struct LIB_API Last final { virtual ~Last(); }; struct LIB_API Plain { virtual ~Plain() {} };",
    "lib.cpp": '#include "lib.h"\nSink::~Sink() {} Last::~Last() {}',
    "user.cpp": '#include "lib.h"\nstruct A : Sink {} a; struct B : Plain {} b; int main() {}',
}


def test_a_base_class_needs_type_information_unless_its_users_have_none(project):
    lay_out(project, LIBRARY.replace("headers", 'cxxflags = "-fno-rtti", headers'), BASE_CLASS)
    Report(project).only("unresolved-in-consumer", "typeinfo for Sink", "lib")
    assert unlinkable(project) == {"typeinfo for Sink"}
    project.edit("cleave.lua", 'cxxflags = "-fno-rtti"', 'public = { cxxflags = "-fno-rtti" }')
    assert Report(project).brief == []


PRIVATE_DEPENDENCY = {
    "base.c": f"{API} int base(void) {{ return 0; }}",
    "include/top.h": "int base(void); static inline int top(void) { return base(); }",
    "top.c": "int top_data;",
    "app.c": "int main(void) { return 0; }",
}


def test_inline_code_needs_its_dependency_to_be_public(project):
    manifest = """
        library "base" { sources = "base.c" }
        library "top" { sources = "top.c", headers = "include/top.h", deps = "base" }
    """
    lay_out(project, manifest, PRIVATE_DEPENDENCY)
    assert "public.deps" in Report(project).only("unresolved-in-consumer", "base", "top")["help"]
    project.edit("cleave.lua", 'deps = "base"', 'public = { deps = "base" }')
    assert Report(project).brief == []


@needs("cmake")
def test_in_cmake_a_dependent_shows_that_a_dependency_is_private(tmp_path):
    lists = """
        add_library(base SHARED base.c)
        add_library(top SHARED top.c)
        target_include_directories(top PUBLIC include)
        target_link_libraries(top PRIVATE base)
        add_executable(app app.c)
        target_link_libraries(app top)
    """
    cmake = CmakeProject(tmp_path).describe(lists, PRIVATE_DEPENDENCY).configure().build()
    [finding] = cmake.check()["findings"]
    assert finding["help"] == "add target_link_libraries(top PUBLIC base)"
    cmake.edit("CMakeLists.txt", "PRIVATE", "PUBLIC")
    cmake.build().assert_clean()


@needs("cmake")
@pytest.mark.parametrize("scope, offered", [("PRIVATE", []), ("PUBLIC", ["inner"])])
def test_what_a_private_define_guards_is_no_offer(tmp_path, scope, offered):
    lists = f"""
        add_library(lib SHARED lib.c)
        target_compile_definitions(lib {scope} LIB_INSIDE)
        install(FILES lib.h TYPE INCLUDE)
        add_executable(app app.c)
        target_link_libraries(app lib)
    """
    files = {
        "lib.h": "#ifdef LIB_INSIDE\nint inner(void);\n#endif\n",
        "lib.c": '#include "lib.h"\nint inner(void) { return 0; }',
        "app.c": "int main(void) { return 0; }",
    }
    cmake = CmakeProject(tmp_path).describe(lists, files).configure().build()
    assert [name for _, name, _ in cmake.findings(status=0)] == offered


EMPTY_ON_WINDOWS = "#ifdef _WIN32\n#define TLS_API\n#else\n#define TLS_API LIB_API\n#endif\n"


@needs("clang-cl")
@pytest.mark.parametrize(
    "declared, defined, name",
    [
        ("LIB_API extern thread_local int n;", "thread_local int n;", "n"),
        ("struct LIB_API S { static thread_local int n; };", "thread_local int S::n;", "S::n"),
        ("", "LIB_API __thread int n;", "n"),
        ("#ifndef _MSC_VER\nLIB_API extern thread_local int n;\n#endif", "thread_local int n;", ""),
        (EMPTY_ON_WINDOWS + "TLS_API extern thread_local int n;", "thread_local int n;", ""),
        ("LIB_API int *n();", "int *n() { static thread_local int n; return &n; }", ""),
    ],
)
def test_an_exported_thread_local_is_reported_if_clang_cl_refuses_it(
    project, declared, defined, name
):
    files = {"lib.h": INCLUDE + declared, "lib.cpp": '#include "lib.h"\n' + defined}
    lay_out(project, LIBRARY, files)
    assert Report(project).brief == ([("exported-tls", name, "lib")] if name else [])
    windows = project.cleave("check", "--toolchain", "clang-cl", "-B", "windows", status=None)
    assert ("cannot be thread local" in windows.output) == bool(name)
