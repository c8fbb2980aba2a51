"""Macros that work on Linux and import on Windows: after a merge, and on an unseen class."""

import pytest

from cmake_project import API, CmakeProject
from findings import MINGW, Report, assert_clean, lay_out
from harness import needs

pytestmark = needs("clang")  # stands for libclang


def export_header(macro, switch, wrapper="1"):
    return f"""
        #pragma once
        #if !defined(_WIN32) || !({wrapper})
        #  define {macro} {API}
        #elif defined({switch})
        #  define {macro} __declspec(dllexport)
        #else
        #  define {macro} __declspec(dllimport)
        #endif
    """


NET = """\
#include "net_api.h"
class NET_API Socket;
NET_API int net_open();
struct NET_API Port { int number() { return 0; } };
"""
MERGED = {
    "core_api.h": export_header("CORE_API", "core_EXPORTS"),
    "net_api.h": export_header("NET_API", "net_EXPORTS"),
    "core.cpp": '#include "core_api.h"\nCORE_API int core_open() { return 0; }',
    "net.h": NET,
    "net.cpp": '#include "net.h"\nint net_open() { return 0; }',
    "app.cpp": '#include "net.h"\nint main() { return net_open() + Port().number(); }',
}
LISTS = """
    add_library(core SHARED core.cpp net.cpp)
    add_executable(app app.cpp)
    target_link_libraries(app core)
"""


@needs("cmake")
@MINGW
def test_fix_finishes_a_merge(tmp_path):
    cmake = CmakeProject(tmp_path).describe(LISTS, MERGED, "CXX").configure().build()
    mingw = ["x86_64-w64-mingw32-g++", "-L."]
    dll = [*mingw, "-shared", "-Dcore_EXPORTS", "core.cpp", "net.cpp", "-ocore.dll"]
    cmake.run(*dll)
    assert "net_open" in cmake.run(*mingw, "app.cpp", "-lcore", status=1).stderr
    assert cmake.findings() == [("wrong-api-macro", "net_open()", "core")]

    cmake.on_build("fix")
    assert "NET_API" not in (cmake / "net.h").read_text()
    cmake.build().assert_clean()
    cmake.run(*dll)
    cmake.run(*mingw, "app.cpp", "-lcore")


@needs("cmake")
def test_a_macro_that_an_unbuilt_library_shares_is_replaced_only_where_it_is_wrong(tmp_path):
    files = MERGED | {"net.h": NET + "NET_API int net_elsewhere();\n"}
    cmake = CmakeProject(tmp_path).describe(LISTS, files, "CXX").configure().build()
    cmake.on_build("fix")
    assert (cmake / "net.h").read_text().count("CORE_API") == 1


@needs("cmake")
def test_an_old_macro_that_has_stopped_exporting_is_replaced(tmp_path):
    idle = export_header("NET_API", "net_EXPORTS", "defined(NET_DLL)").replace(API, "")
    cmake = CmakeProject(tmp_path).describe(LISTS, MERGED | {"net_api.h": idle}, "CXX")
    [finding] = cmake.configure().build(links=False).check(status=1)["findings"]
    assert finding["help"].startswith("replace NET_API with CORE_API")
    cmake.on_build("fix")
    cmake.build().assert_clean()


@needs("cmake")
@pytest.mark.parametrize(
    "more, files",
    [
        ("target_compile_definitions(core PRIVATE net_EXPORTS)", {}),
        ("if(WIN32)\nadd_compile_definitions(net_EXPORTS)\nendif()", {}),
        ("", {"net.cpp": "#define net_EXPORTS\n" + MERGED["net.cpp"]}),
        ("", {"net_api.h": export_header("NET_API", "net_EXPORTS", "defined(NET_DLL)")}),
        ("", {"net_api.h": '#include "core_api.h"\n#define NET_API CORE_API\n'}),
    ],
    ids=["flag", "flag-on-windows", "source", "not-a-dll", "alias"],
)
def test_an_old_macro_that_still_works_is_left(tmp_path, more, files):
    cmake = CmakeProject(tmp_path).describe(LISTS + more, MERGED | files, "CXX")
    cmake.configure().build().assert_clean()


@needs("cmake")
def test_a_macro_that_cmake_generated_for_an_object_library_is_replaced(tmp_path):
    lists = """
        include(GenerateExportHeader)
        include_directories(${CMAKE_BINARY_DIR})
        add_library(net OBJECT net.cpp)
        add_library(core SHARED core.cpp $<TARGET_OBJECTS:net>)
        generate_export_header(net EXPORT_MACRO_NAME NET_API EXPORT_FILE_NAME net_api.h)
        generate_export_header(core EXPORT_MACRO_NAME CORE_API EXPORT_FILE_NAME core_api.h)
    """
    files = {name: text for name, text in MERGED.items() if not name.endswith("_api.h")}
    cmake = CmakeProject(tmp_path).describe(lists, files, "CXX").configure().build()
    assert cmake.findings() == [("wrong-api-macro", "net_open()", "core")]
    cmake.on_build("fix")
    assert "NET_API" not in (cmake / "net.h").read_text()
    cmake.build().assert_clean()


def test_fix_finishes_a_merge_in_a_manifest(project):
    header = '#include "{0}_export.h" // ours\n{1}_API int net(void); {1}_HIDDEN int inner(void);\n'
    manifest = """
        library "core" { sources = { "core.c", "net.c" }, headers = "net.h" }
        executable "app" { sources = "app.c", deps = "core" }
    """
    files = {
        "core.c": "int core;",
        "net.h": header.format("net", "NET"),
        "net.c": '#include "net.h"\nint inner(void) { return 0; } int net(void) { return 0; }',
        "app.c": '#include "net.h"\nint main(void) { return net(); }',
    }
    Report(lay_out(project, manifest, files)).only("wrong-api-macro", "NET_API", "core")
    project.cleave("fix")
    assert (project / "net.h").read_text() == header.format("core", "CORE")
    assert_clean(project)


def test_a_header_for_another_platform_is_not_taken_for_a_merged_librarys(project):
    source = '#ifdef _WIN32\n#include "win_export.h"\n#endif\n#error unrelated\n'
    lay_out(project, 'library "core" { sources = "core.c" }', {"core.c": source})
    assert Report(project, status=1).brief == []


MARKET = """
    library "market" { sources = "market.cpp", headers = "feed.h" }
    executable "app" { sources = "app.cpp", deps = "market" }
"""


@needs("clang-cl", "lld-link")
@pytest.mark.parametrize(
    "members, is_wrong",
    [
        ("Feed() : ticks(0) {} int ticks;", True),
        ("struct Count { Count() {} operator int() { return 0; } } ticks;", True),
        ("int ticks = 0;", True),
        ("int ticks;", False),
        ("Feed() = default; template <class T> T as() { return T(); } int ticks;", False),
    ],
)
def test_a_class_that_its_library_never_sees(project, members, is_wrong):
    files = {
        "feed.h": f'#include "market_export.h"\nstruct MARKET_API Feed {{ {members} }};',
        "market.cpp": '#include "market_export.h"\nMARKET_API int market() { return 0; }',
        "app.cpp": '#include "feed.h"\nint main() { Feed feed; return sizeof feed.ticks == 0; }',
    }
    lay_out(project, MARKET, files)
    assert Report(project).brief == ([("wrong-api-macro", "Feed", "market")] if is_wrong else [])
    windows = Report(project, "--toolchain", "clang-cl", "-B", "windows").findings
    assert {each["code"] for each in windows} == ({"unresolved-symbol"} if is_wrong else set())
    assert all("include feed.h in a source of market" in each["help"] for each in windows)
    project.edit("market.cpp", "market_export.h", "feed.h")
    assert Report(project).brief == []
