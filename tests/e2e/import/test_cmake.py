"""--cmake: finding a build's objects, links, macros and headers, and knowing when they are old."""

import re
import shutil

import pytest

from cmake_project import API, MAKE, NINJA, CmakeProject, each_generator
from harness import needs

pytestmark = needs("cmake")

CORE = """
    add_library(core SHARED core.c)
    set_target_properties(core PROPERTIES VERSION 1.2.3 SOVERSION 1)
    target_include_directories(core PUBLIC include)
    add_executable(app app.c)
    target_link_libraries(app core)
"""
CORE_FILES = {
    "include/core/export.h": f"""
        #define CORE_VISIBLE {API}
        #ifdef core_EXPORTS
        #  define CORE_PUBLIC CORE_VISIBLE
        #else
        #  define CORE_PUBLIC
        #endif
    """,
    "include/core/core.h": """
        #include "core/export.h"
        CORE_PUBLIC int one(void);
        CORE_PUBLIC int two(void);
    """,
    "core.c": '#include "core/core.h"\nint one(void) { return 1; }\nint two(void) { return 2; }\n',
    "app.c": '#include "core/core.h"\nint main(void) { return one() + two() - 3; }\n',
}
HIDDEN_TWO = [("missing-export", "two", "core")]


@pytest.fixture
def cmake(tmp_path):
    return CmakeProject(tmp_path / "project")


def core(cmake, more="", files=None, hide=False):
    cmake.describe(CORE + more, CORE_FILES | (files or {}))
    if hide:
        cmake.edit("include/core/core.h", "CORE_PUBLIC int two", "int two")
    return cmake


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@each_generator
def test_a_failed_link_is_explained_and_repaired(cmake, generator):
    core(cmake, hide=True).configure(generator).build(links=False)
    [finding] = cmake.check(status=1)["findings"]
    assert (finding["code"], finding["name"], finding["image"]) == HIDDEN_TWO[0]
    assert finding["used_by"] == [{"image": "app", "source": "app.c"}]
    assert "CORE_PUBLIC" in finding["help"]
    assert "core.c" in cmake.on_build("explain", "two").stdout
    cmake.on_build("fix")
    assert "CORE_PUBLIC int two" in (cmake / "include/core/core.h").read_text()
    cmake.build().assert_clean()


@each_generator
def test_nothing_is_written(cmake, generator):
    core(cmake).configure(generator).build()
    before = snapshot(cmake.root)
    for command in [["check"], ["fix"], ["report"], ["plan", "core", "--parts", "1"]]:
        cmake.on_build(*command)
    assert snapshot(cmake.root) == before


@each_generator
def test_objects_are_found_wherever_their_sources_lie(cmake, generator, tmp_path):
    (tmp_path / "far.c").write_text("int far(void) { return 0; }\n")
    deep = "/".join(["folder" * 8] * 6)
    names = ["far", "spaced", "up", "made", "deep", "shared"]
    cmake.describe(
        """
        add_subdirectory("sub dir")
        add_executable(app app.c)
        target_link_libraries(app lib)
        """,
        {
            "sub dir/CMakeLists.txt": f"""
                set(CMAKE_OBJECT_PATH_MAX 300)
                add_custom_command(OUTPUT made.c
                  COMMAND ${{CMAKE_COMMAND}} -E copy "${{CMAKE_CURRENT_SOURCE_DIR}}/made.in" made.c)
                add_library(objects OBJECT shared.c)
                add_library(lib SHARED "a b.c" ../up.c made.c {tmp_path}/far.c {deep}/deep.c)
                target_link_libraries(lib PRIVATE objects)
            """,
            "sub dir/a b.c": "int spaced(void) { return 0; }\n",
            "sub dir/made.in": "int made(void) { return 0; }\n",
            "sub dir/shared.c": "int shared(void) { return 0; }\n",
            f"sub dir/{deep}/deep.c": "int deep(void) { return 0; }\n",
            "up.c": "int up(void) { return 0; }\n",
            "app.c": "".join(f"int {name}(void);\n" for name in names)
            + f"int main(void) {{ return {' + '.join(f'{name}()' for name in names)}; }}\n",
        },
    )
    cmake.configure(generator).build(links=False)
    assert cmake.findings() == [("missing-export", name, "lib") for name in sorted(names)]
    assert "missing" not in cmake.skipped(status=1)


@needs("ccache", "clang")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_unity_precompiled_headers_launchers_and_response_files(cmake, compiler, tmp_path):
    more = """
        set_target_properties(core app PROPERTIES UNITY_BUILD ON)
        target_precompile_headers(core PRIVATE <stddef.h>)
        target_compile_options(core PRIVATE @${CMAKE_SOURCE_DIR}/flags.txt)
    """
    core(cmake, more, {"flags.txt": "-DWITH_TWO\n"}, hide=True)
    cmake.edit("include/core/core.h", "int two(void);", "#ifdef WITH_TWO\nint two(void);\n#endif")
    cmake.edit("app.c", "int main", "int two(void);\nint main")
    cmake.edit("core.c", "int one", "size_t needs_the_precompiled_header;\nint one")
    launcher = {"CC": f"ccache {compiler}", "CCACHE_DIR": str(tmp_path / "cache")}
    cmake.configure(NINJA, "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON", env=launcher)
    cmake.run("cmake", "--build", "out", env=launcher, status=1)
    [finding] = cmake.check(status=1)["findings"]
    assert finding["location"] == {"file": "include/core/core.h", "line": 4}
    assert "is in core" in cmake.on_build("explain", "core.c").stdout
    plan = cmake.on_build("plan", "core", "--parts", "1", "--format", "cmake").stdout
    assert "/core.c" in plan and "unity" not in plan.replace(str(tmp_path), "")


@each_generator
def test_headers_behind_a_precompiled_one_are_seen(cmake, generator):
    core(cmake, "target_precompile_headers(core PRIVATE include/core/core.h)", {}, hide=True)
    cmake.configure(generator).build(links=False)
    (finding,) = cmake.check(status=1)["findings"]
    assert "add CORE_PUBLIC" in finding["help"]
    cmake.on_build("fix")
    assert "stale objects were read for core.c" in cmake.skipped(status=None)


def test_findings_in_a_unity_build_name_the_users_sources(cmake):
    more = """
        target_sources(core PRIVATE more.c)
        target_sources(app PRIVATE idle.c)
        set_target_properties(core app PROPERTIES UNITY_BUILD ON)
    """
    core(cmake, more, {"more.c": "int twofold;\n", "idle.c": "int idle;\n"}, hide=True)
    [finding] = cmake.configure().build(links=False).check(status=1)["findings"]
    assert (finding["defined_in"], finding["used_by"][0]["source"]) == ("core.c", "app.c")

    cmake.write({"more.c": "int four(void) { return 2 * two(); }\n"}).build(links=False)
    [finding] = cmake.check(status=1)["findings"]
    assert finding["notes"] == [f"in {finding['defined_in']}, see core.c and more.c"]


def test_a_cmakelists_in_a_subfolder_reaches_out_for_its_sources(cmake):
    core(cmake, hide=True)
    lists = re.sub(r"(\w+\.c|include)\)", r"../\1)", (cmake / "CMakeLists.txt").read_text())
    cmake.write({"cmake/CMakeLists.txt": lists}).configure(NINJA, "-S", "cmake").build(links=False)
    cmake.on_build("fix")
    cmake.build().assert_clean()


def test_the_configuration_built_last_is_read(cmake):
    core(cmake)
    hidden_in_release = "#ifndef NDEBUG\nCORE_PUBLIC\n#endif\nint two"
    cmake.edit("include/core/core.h", "CORE_PUBLIC int two", hidden_in_release)
    cmake.configure("Ninja Multi-Config").build("--config", "Debug").assert_clean()
    cmake.build("--config", "Release", links=False)
    assert cmake.findings() == HIDDEN_TWO
    cmake.configure("Ninja Multi-Config", "-DCMAKE_CONFIGURATION_TYPES=Debug").assert_clean()


@pytest.mark.parametrize("messages", ["ON", "OFF"])
def test_a_comment_does_not_change_the_kind_of_a_target(cmake, messages):
    comments = """
        add_custom_command(TARGET app PRE_LINK COMMAND true COMMENT "Get the shared library first")
        add_custom_command(TARGET core POST_BUILD COMMAND true COMMENT "Copy a shared module too")
    """
    core(cmake, comments).configure(MAKE, f"-DCMAKE_RULE_MESSAGES={messages}").build()
    images = cmake.json("report", "--cmake", "out")["images"]
    kinds = {"core": "shared library", "app": "executable"}
    assert {each["name"]: each["kind"] for each in images} == kinds


@pytest.mark.parametrize(
    "name, text, unseen",
    [
        (".ninja_log", "# ninja log v1\n", "flags"),
        (".ninja_deps", "damaged", "headers"),
    ],
)
def test_what_ninja_cannot_read_is_warned_of_and_left_alone(cmake, name, text, unseen):
    core(cmake).configure(NINJA).build()
    assert "not seen as stale" not in cmake.on_build("check").stderr

    (cmake / "out" / name).write_text(text)
    before = snapshot(cmake.root)
    warning = f"warning: objects whose {unseen} have changed are not seen as stale"
    assert warning in cmake.on_build("check").stderr
    assert snapshot(cmake.root) == before


@pytest.mark.parametrize(
    "more",
    [
        "file(GLOB headers CONFIGURE_DEPENDS *.h)",
        "target_precompile_headers(core PRIVATE <stddef.h>)",
    ],
    ids=["manifest", "precompiled-header"],
)
def test_changed_flags_are_seen_behind_what_ninja_would_make_first(cmake, more):
    core(cmake, more).configure(NINJA).build().assert_clean()
    cmake.run("cmake", "out", "-DCMAKE_C_FLAGS=-DCHANGED")
    assert "stale objects were read for core.c" in cmake.skipped()


@each_generator
def test_stale_and_missing_objects_are_named(cmake, generator):
    core(cmake).configure(generator).build().assert_clean()

    (cmake / "include/core/export.h").touch()
    assert re.findall(r"stale objects were read for (\w+)", cmake.skipped()) == ["core", "app"]
    assert cmake.on_build("check").stdout.count("skipped changed sources") == 1
    cmake.build().assert_clean()

    cmake.run("cmake", "out", "-DCMAKE_C_FLAGS=-DCHANGED")
    assert "stale objects were read for core.c" in cmake.skipped()
    cmake.build().assert_clean()

    (cmake / "out/CMakeFiles/core.dir/core.c.o").unlink()
    assert cmake.findings(status=0) == []
    assert "missing for core.c" in cmake.skipped()
    assert "missing for core.c" in cmake.on_build("check", "--strict", status=1).output
    assert "missing for core.c" in cmake.on_build("explain", "main").output


@each_generator
def test_changed_flags_are_seen_in_response_files(cmake, generator):
    more = """
        set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)
        set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES ON)
        target_include_directories(app PRIVATE before)
    """
    core(cmake, more).configure(generator).build().assert_clean()
    cmake.edit("CMakeLists.txt", "PRIVATE before", "PRIVATE after")
    assert re.findall(r"stale objects were read for (\w+)", cmake.skipped()) == ["app"]
    cmake.build().assert_clean()


@each_generator
def test_an_edited_cmakelists_is_read_again(cmake, generator):
    core(cmake, files={"more.c": "int more;\n"}).configure(generator).build().assert_clean()
    cmake.edit("CMakeLists.txt", "SHARED core.c", "SHARED core.c more.c")
    assert "missing for more.c" in cmake.skipped()


@each_generator
def test_a_globs_new_match_and_an_edited_cache_are_seen(cmake, generator):
    more = """
        file(GLOB found CONFIGURE_DEPENDS more/*.c)
        set(EXTRA "" CACHE STRING "")
        target_sources(core PRIVATE ${found} ${EXTRA})
    """
    core(cmake, more, {"extra.c": "int extra;"}).configure(generator).build()
    before = snapshot(cmake / "out")
    cmake.assert_clean()
    assert snapshot(cmake / "out") == before
    assert "missing for more/new.c" in cmake.write({"more/new.c": "int added;"}).skipped()
    cmake.edit("out/CMakeCache.txt", "EXTRA:STRING=", "EXTRA:STRING=extra.c")
    assert "extra.c" in cmake.skipped()


def test_a_build_that_stopped_early_is_judged_as_far_as_it_got(cmake):
    more = """
        add_library(upper SHARED upper.c)
        target_link_libraries(upper core)
        target_link_options(upper PRIVATE LINKER:-z,defs)
        target_link_libraries(app upper)
    """
    upper = '#include "core/core.h"\nint three(void) { return two() + 1; }\n'
    core(cmake, more, {"upper.c": upper}, hide=True).configure(MAKE).build(links=False)
    assert cmake.findings() == HIDDEN_TWO
    assert "missing for app.c" in cmake.skipped(status=1)


@each_generator
def test_what_cmake_permits_is_no_finding(cmake, generator):
    cmake.describe(
        """
        add_library(ping STATIC ping.c pang.c)
        add_library(pong STATIC pong.c)
        target_link_libraries(ping pong)
        target_link_libraries(pong ping)
        add_library(inner STATIC inner.c)
        add_library(whole STATIC whole.c)
        add_library(outer SHARED outer.c)
        target_link_libraries(outer PRIVATE inner "$<LINK_LIBRARY:WHOLE_ARCHIVE,whole>")
        add_library(math UNKNOWN IMPORTED)
        execute_process(COMMAND cc -print-file-name=libm.so OUTPUT_VARIABLE libm
                        OUTPUT_STRIP_TRAILING_WHITESPACE)
        set_target_properties(math PROPERTIES IMPORTED_LOCATION ${libm})
        add_executable(host host.c)
        set_target_properties(host PROPERTIES ENABLE_EXPORTS ON)
        target_link_libraries(host outer ping math)
        add_library(plugin MODULE plugin.c)
        target_link_libraries(plugin host)
        """,
        {
            "ping.c": "int pong(void);\nint ping(void) { return pong(); }\n",
            "pong.c": "int pang(void);\nint pong(void) { return pang(); }\n",
            "pang.c": "int pang(void) { return 0; }\n",
            "inner.c": f"{API} int inner(void) {{ return 0; }}\n",
            "whole.c": f"{API} int whole(void) {{ return 0; }}\n",
            "outer.c": f"""
                int inner(void), callback(void);
                {API} int outer(void) {{ return inner() + callback(); }}
            """,
            "host.c": f"""
                double cbrt(double);
                int outer(void), inner(void), whole(void), ping(void);
                {API} int callback(void) {{ return 0; }}
                int main(void) {{ return outer() + inner() + whole() + cbrt(ping()); }}
            """,
            "plugin.c": """
                int callback(void), Py_IsInitialized(void);
                int run(void) { return callback() + Py_IsInitialized(); }
            """,
        },
    )
    cmake.configure(generator).build().assert_clean()

    cmake.edit("plugin.c", "Py_IsInitialized", "secret")
    cmake.edit("host.c", "int main", "int secret(void) { return 0; }\nint main")
    assert cmake.build().findings() == [("missing-export", "secret", "host")]


def test_an_archive_named_twice_overrides_from_its_first_place(cmake):
    lists = """
        foreach(name mock real util)
          add_library(${name} STATIC ${name}.c)
        endforeach()
        target_link_libraries(util mock)
        add_executable(app app.c)
        target_link_libraries(app mock real util)
    """
    files = {
        "mock.c": "int f(void) { return 0; }",
        "real.c": "int gone(void); int f(void) { return gone(); }",
        "util.c": "int util;",
        "app.c": "int f(void); int main(void) { return f(); }",
    }
    cmake.describe(lists, files).configure().build().assert_clean()


@pytest.mark.parametrize(
    "libraries, links",
    [
        ("low high", False),
        ("low high low", True),
        ("$<LINK_GROUP:RESCAN,low,high>", True),
        ("$<LINK_GROUP:RESCAN,low> high", False),
        ("-L. -Wl,--push-state,--whole-archive,-llow,--pop-state high", True),
        ("-L. -Wl,--push-state,--whole-archive,--pop-state,-llow high", False),
    ],
)
def test_archives_are_searched_in_the_order_of_the_command(cmake, libraries, links):
    lists = f"""
        add_library(low STATIC low.c)
        add_library(high STATIC high.c)
        add_executable(app app.c)
        add_dependencies(app low)
        target_link_libraries(app {libraries})
    """
    files = {
        "low.c": "int low(void) { return 0; }",
        "high.c": "int low(void); int high(void) { return low(); }",
        "app.c": "int high(void); int main(void) { return high(); }",
    }
    cmake.describe(lists, files).configure().build(links=links)
    findings = cmake.check(status=0 if links else 1)["findings"]
    assert any(each["severity"] == "error" for each in findings) != links


@pytest.mark.parametrize("link", ["", "target_link_options(core PRIVATE LINKER:--no-undefined)"])
def test_a_symbol_that_fails_a_link_is_unresolved(cmake, link):
    core(cmake, link).edit("core.c", "{ return 2; }", "{ int gone(void); return gone(); }")
    cmake.configure().build(links=False)
    assert [finding[:2] for finding in cmake.findings()] == [("unresolved-symbol", "gone")]


def test_dead_code_may_use_what_is_defined_nowhere(cmake):
    more = "target_link_options(app PRIVATE LINKER:--gc-sections)\ntarget_sources(app PRIVATE x.c)"
    core(cmake, more, {"x.c": "int gone(void);\nint dead(void) { return gone(); }\n"})
    cmake.configure().build().assert_clean()
    cmake.edit("app.c", "{ return", "{ int dead(void); return dead() +")
    assert cmake.build(links=False).findings()[0][:2] == ("unresolved-symbol", "gone")


@each_generator
def test_a_version_script_in_the_link_flags_decides_the_exports(cmake, generator):
    more = "target_link_options(core PRIVATE LINKER:--version-script,${CMAKE_SOURCE_DIR}/core.map)"
    core(cmake, more, {"core.map": "{ global: one; local: *; };\n"})
    cmake.configure(generator).build(links=False)
    assert cmake.findings() == HIDDEN_TWO


@needs("x86_64-w64-mingw32-gcc")
@each_generator
def test_a_windows_build(cmake, generator):
    core(cmake, hide=True).edit("include/core/export.h", API, "__declspec(dllexport)")
    cross = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"]
    cmake.configure(generator, *cross).build(links=False)
    assert cmake.findings() == HIDDEN_TWO

    # With nothing marked, MinGW exports everything.
    cmake.edit("include/core/core.h", "CORE_PUBLIC int one", "int one")
    cmake.build().assert_clean()


@needs("clang-cl-14", "lld-link")
def test_a_clang_cl_build_with_a_precompiled_header(cmake):
    core(cmake, "target_precompile_headers(core PRIVATE include/core/core.h)", hide=True)
    cmake.edit("include/core/export.h", API, "__declspec(dllexport)")
    settings = """SYSTEM_NAME=Windows C_COMPILER=clang-cl-14 LINKER=lld-link C_STANDARD_LIBRARIES=
        BUILD_TYPE=Release C_FLAGS=/Zl RC_COMPILER=true MT=true EXE_LINKER_FLAGS=/entry:main"""
    cmake.configure(NINJA, *(f"-DCMAKE_{each}" for each in settings.split())).build(links=False)
    [finding] = cmake.check(status=1)["findings"]
    assert (finding["name"], finding["location"]["line"]) == ("two", 3)
    assert "CORE_PUBLIC" in finding["help"]


@needs("nvcc")
def test_a_device_link_does_not_repeat_the_objects(cmake):
    lists = """
        set(CMAKE_CUDA_ARCHITECTURES 80)
        enable_language(CUDA)
        add_library(core SHARED k.cu)
        target_include_directories(core PRIVATE include)
        set_target_properties(core PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
    """
    cmake.describe(lists, {"k.cu": "__global__ void k() {}\n"})
    cmake.configure(MAKE, "-DCMAKE_CUDA_COMPILER_FORCED=ON").build().assert_clean()


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    """Two libraries, each with a macro and a header whose inline code needs a hidden symbol."""
    lists = """
        include(GenerateExportHeader)
        foreach(name low high)
          add_library(${name} SHARED ${name}.c)
          generate_export_header(${name})
          target_include_directories(${name} PUBLIC api ${CMAKE_BINARY_DIR})
        endforeach()
        target_link_libraries(high PUBLIC low)
        install(FILES api/low.h api/high.h TYPE INCLUDE)
    """
    files = {
        "private.h": "int secret(void);\nstatic inline int peek(void) { return secret(); }\n",
        "low.c": """
            #include "low.h"
            #include "private.h"
            int low_inner(void) { return 0; }
            int secret(void) { return 0; }
        """,
        "high.c": '#include "low.h"\n#include "high.h"\nint high_inner(void) { return 0; }\n',
    }
    for name in ["low", "high"]:
        files[f"api/{name}.h"] = f"""
            #include "{name}_export.h"
            int {name}_inner(void);
            static inline int {name}(void) {{ return {name}_inner(); }}
        """
    project = CmakeProject(tmp_path_factory.mktemp("layered"))
    return project.describe(lists, files).configure().build()


def leaks(project, *arguments):
    findings = project.check(*arguments, status=1)["findings"]
    assert {finding["code"] for finding in findings} == {"inline-leak"}
    return {finding["name"]: finding["help"] for finding in findings}


def test_each_library_gets_its_own_macro_and_its_installed_headers(layered):
    found = leaks(layered)
    assert set(found) == {"low_inner", "high_inner"}
    assert "LOW_EXPORT" in found["low_inner"] and "HIGH_EXPORT" in found["high_inner"]


def test_flags_override_the_guesses(layered):
    found = leaks(layered, "--headers", "low=priv*.h", "--headers", "high=", "--api", "low=MINE")
    assert set(found) == {"secret"} and "MINE" in found["secret"]


@pytest.mark.parametrize(
    "flag, value, message",
    [
        ("--api", "hihg=X", "high"),
        ("--api", "low", "`=`"),
        ("--api", "low=a b", "not a macro"),
        ("--headers", "low=nowhere/*.h", "no header"),
    ],
)
def test_a_bad_override_is_refused(layered, flag, value, message):
    assert message in layered.on_build("check", flag, value, status=2).stderr


@pytest.mark.parametrize(
    "generator, names",
    [
        (NINJA, ["build.ninja", "CMakeFiles/rules.ninja"]),
        (MAKE, [f"CMakeFiles/core.dir/{name}" for name in ("build.make", "link.txt")]),
    ],
)
def test_damaged_build_files_are_refused(cmake, generator, names):
    core(cmake).configure(generator).build()
    for name in names:
        path = cmake / "out" / name
        sound = path.read_text()
        path.write_text("")
        assert "out" in cmake.on_build("check", status=2).stderr
        path.unlink()
        assert path.name in cmake.on_build("check", status=2).stderr
        path.write_text(sound)


@each_generator
def test_targets_are_read_whatever_their_names_and_launchers(cmake, generator):
    lists = r"""
        set_property(GLOBAL PROPERTY RULE_MESSAGES OFF)
        set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "${CMAKE_COMMAND} -E env A=b")
        set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "${CMAKE_COMMAND} -E env A=b")
        add_subdirectory(lib "else where")
        add_library(plug MODULE plug.c)
        add_executable(app app.c)
        add_custom_command(TARGET app PRE_LINK COMMAND ${CMAKE_C_COMPILER} --version)
        target_link_libraries(app a.b+c)
        #[[ add_library(
        #]]
    """
    inner = r"""
        set(name a.b+c) # add_library(a.b+c)
        ADD_LIBRARY(${name} SHARED "o k.c")
        set_target_properties(${name} PROPERTIES OUTPUT_NAME other)
        target_compile_options(${name} PRIVATE "-DMARK=\"$#\"")
        install(DIRECTORY api/ TYPE INCLUDE FILES_MATCHING PATTERN *.h PATTERN own EXCLUDE)
    """
    files = {
        "lib/CMakeLists.txt": inner,
        "lib/api/api.h": 'typedef char same[sizeof MARK == 3 ? 1 : -1];\nint hidden(void);\n',
        "lib/api/own/own.h": "extern int excluded;\n",
        "lib/api/other.hh": "extern int unmatched;\n",
        "lib/o k.c": """
            #include "api/api.h"
            #include "api/other.hh"
            #include "api/own/own.h"
            int excluded, unmatched;
            int hidden(void) { return 0; }
        """,
        "plug.c": "int plug;\n",
        "app.c": "int main(void) { return 0; }\n",
    }
    report = cmake.describe(lists, files).configure(generator).build().check()
    assert ([each["name"] for each in report["findings"]], report["skipped"]) == (["hidden"], [])
    images = cmake.json("report", "--cmake", "out")["images"]
    kinds = {"a.b+c": "shared library", "plug": "module", "app": "executable"}
    assert {each["name"]: each["kind"] for each in images} == kinds
    cmake.write({".cleave.lua": 'target "a.b+c" { budget = { size = 1 } }'})
    places = [each["location"] for each in cmake.check(status=1)["findings"]]
    assert {"file": "lib/CMakeLists.txt", "line": 2} in places


def test_a_folder_that_is_no_usable_build_is_refused(cmake):
    core(cmake)
    assert "out" in cmake.on_build("check", status=2).stderr
    assert "source folder" in cmake.cleave("check", "--cmake", ".", status=2).stderr
    assert "nothing has been compiled" in cmake.configure().on_build("check", status=2).stderr

    shutil.copytree(cmake / "out", cmake / "copy")
    assert "was made in" in cmake.cleave("check", "--cmake", "copy", status=2).stderr

    cmake.build()
    (cmake / "out/CMakeFiles/core.dir/core.c.o").write_bytes(b"\x7fELF")
    assert "core.c.o" in cmake.on_build("check", status=2).stderr

    cmake.edit("CMakeLists.txt", "add_executable", "add_nonsense")
    assert "add_nonsense" in cmake.on_build("check", status=2).stderr

    cmake.run("cmake", "out", "-DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT", status=1)
    assert "STRATEGY=FULL" in cmake.on_build("check", status=2).stderr


@pytest.mark.parametrize("generator", [NINJA, MAKE, "Ninja Multi-Config"])
def test_a_plan_for_cmake_lists_the_objects_of_object_libraries(cmake, generator):
    lists = """
        add_library(objects OBJECT o+.c sub/o+.c)
        target_compile_definitions(objects PRIVATE VALUE=3 PUBLIC TOTAL=6)
        add_library(core SHARED a.c b.c)
        target_link_libraries(core PRIVATE objects)
        target_precompile_headers(core PRIVATE <stddef.h>)
        add_executable(app app.c)
        target_link_libraries(app core)
        add_custom_command(TARGET app POST_BUILD COMMAND app)
    """
    files = {
        "o+.c": "int o(void) { return VALUE; }",
        "sub/o+.c": "int p(void) { return VALUE; }",
        "a.c": f"int o(void), b(void); {API} size_t a(void) {{ return o() + b() - TOTAL; }}",
        "b.c": f"int p(void); {API} int b(void) {{ return p(); }}",
        "app.c": "#include <stddef.h>\nsize_t a(void); int main(void) { return a(); }",
    }
    cmake.describe(lists, files).configure(generator).build()
    plan = cmake.on_build("plan", "core", "--parts", "2", "--format", "cmake").stdout
    by_hand = """
        include(plan.cmake)
        foreach(part IN LISTS core_PARTS)
          add_library(${part} SHARED ${${part}_SOURCES})
          target_compile_definitions(${part} PRIVATE TOTAL=6)
          target_precompile_headers(${part} PRIVATE <stddef.h>)
          target_link_libraries(${part} PUBLIC ${${part}_DEPS})
        endforeach()
    """
    cmake.describe(lists + by_hand, {"plan.cmake": plan}).build()

    images = cmake.json("report", "--cmake", "out")["images"]
    held = {each["name"]: {it["source"] for it in each["largest_sources"]} for each in images}
    parts = [sources for name, sources in held.items() if name.startswith("core_")]
    assert sorted(map(sorted, parts)) == [["a.c", "o+.c"], ["b.c", "sub/o+.c"]]


@each_generator
def test_objects_come_in_the_order_of_the_link(tmp_path, generator):
    lists = """
        add_library(inner OBJECT b.c)
        add_library(outer OBJECT d.c)
        add_library(x SHARED a.c $<TARGET_OBJECTS:inner> c.c)
        target_link_libraries(x PRIVATE outer)
    """
    files = {f"{name}.c": f"int in_{name} = 1;" for name in "abcd"}
    project = CmakeProject(tmp_path).describe(lists, files).configure(generator).build()
    linked = re.findall(r" in_(.)", project.run("nm", "-n", "out/libx.so").stdout)
    [part] = project.json("plan", *project.front_end, "x")["parts"]
    assert part["members"] == [f"{name}.c" for name in linked]
