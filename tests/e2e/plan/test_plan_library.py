"""`cleave plan` on a project's library, and building what it proposes."""

import platform
import re

import pytest

from examples import copy_example, make
from harness import needs
from plans import layout, part_of

MANIFEST = """
    project { name = "chain" }
    library "chain" {
      sources = "src/**/*.c",
      visibility = "computed",
      parts = include "plan.lua",
    }
    executable "app" { sources = "main.c", deps = "chain" }
"""


def source(name, *uses):
    declarations = "".join(f"int {used}(void);\n" for used in uses)
    calls = "".join(f" + {used}()" for used in uses)
    table = f"const char {name}_table[4000] = {{1}};\n"
    return f"{declarations}{table}int {name}(void) {{ return 1{calls}; }}\n"


@pytest.fixture
def chain(project):
    """Three folders of two files. Each folder needs one symbol of the one before."""
    return project.write({
        "cleave.lua": MANIFEST,
        "plan.lua": "",
        "src/base/a.c": source("a"),
        "src/base/b.c": source("b", "a"),
        "src/io/c.c": source("c", "b"),
        "src/io/d.c": source("d", "c"),
        "src/ui/e.c": source("e", "d"),
        "src/ui/f.c": source("f", "e"),
        "main.c": "int f(void);\nint main(void) { return f(); }\n",
    })


def adopt(project, *flags):
    lua = project.cleave("plan", "chain", *flags, "--format", "lua").stdout
    project.write({"plan.lua": lua.encode()})
    return lua


def test_the_plan_builds_and_runs_with_no_source_edits(chain):
    lua = adopt(chain, "--max-size", "40%")
    assert 'part "chain_io" {' in lua and 'match = { "src/io/**" }' in lua
    chain.cleave("run", "app", status=6)
    assert len(list((chain / "build/lib").glob("libchain_*.so"))) == 3


def test_hidden_symbols_of_sources_may_be_cut_and_then_count_as_exports(chain):
    chain.edit("cleave.lua", '"computed"', '"hidden"')
    plan = chain.json("plan", "chain", "--parts", 3)
    assert [part["exports"] for part in plan["parts"]] == [1, 1, 0]
    assert "2 of the cut symbols must be exported" in chain.cleave(
        "plan", "chain", "--parts", 3).stdout


@pytest.mark.parametrize(
    "toolchain", ["gcc", pytest.param("clang-cl", marks=needs("clang-cl", "llvm-undname"))]
)
def test_a_listed_export_still_counts_once_its_user_joins_its_part(project, toolchain):
    project.write({
        "cleave.lua": """
            project { name = "x" }
            library "x" {
              sources = "*.cpp", visibility = "computed", exports = "ns::*",
              parts = { part "low" { match = "low.cpp" },
                        part "high" { rest = true, deps = "low" } },
            }
        """,
        "low.cpp": "namespace ns { void low() {} }\nvoid inner() {}\n",
        "high.cpp": "void inner();\nnamespace ns { void low(); void high() { low(); inner(); } }\n",
    })
    plan = project.json("plan", "x", "--parts", 1, "--toolchain", toolchain)
    assert [part["exports"] for part in plan["parts"]] == [2]


def test_the_budget_is_the_default_limit(chain):
    assert "no split is needed: chain" in chain.cleave("plan", "chain").stdout
    chain.edit("cleave.lua", "parts =", 'budget = { size = "13kB" }, parts =')
    assert len(chain.json("plan", "chain")["parts"]) == 2


@pytest.mark.parametrize("budget, advice", [
    ('size = "1kB"', r"raise `budget\.size` to (\d+) bytes"),
    ("exports = 1", r"raise `budget\.exports` to (\d+) or more"),
])
def test_a_budget_that_is_too_small_is_named_with_one_that_fits(chain, budget, advice):
    chain.edit("cleave.lua", '"computed",', f'"default", budget = {{ {budget} }},')
    enough = re.search(advice, chain.cleave("plan", "chain", status=1).stderr)[1]
    chain.edit("cleave.lua", budget, f"{budget.split()[0]} = {enough}")
    assert chain.json("plan", "chain")["fits"]


def test_members_of_static_libraries_that_may_break_a_budget_are_warned_of(chain):
    chain.write({"util.c": source("util"), "src/base/a.c": source("a", "util")})
    chain.edit("cleave.lua", "parts =", 'deps = "util", budget = { size = "27kB" }, parts =')
    chain.edit("cleave.lua", "executable",
               'library "util" { kind = "static", sources = "util.c" }\nexecutable')
    warning = chain.cleave("plan", "chain").stderr
    assert "chain may go over its limit" in warning
    assert "over-budget" in chain.cleave("check", status=1).output
    adopt(chain, "--max-size", re.search(r"--max-size (\d+)", warning)[1])
    chain.cleave("check")
    assert "warning" not in chain.cleave("plan", "chain", "--parts", 2).stderr


def test_lto_objects_are_planned_if_they_hold_machine_code(chain):
    chain.edit("cleave.lua", "parts =", 'flags = { "-flto" }, parts =')
    done = chain.cleave("plan", "chain", "--toolchain", "gcc", status=2)
    assert "-ffat-lto-objects" in done.stderr
    chain.edit("cleave.lua", '"-flto"', '"-flto", "-ffat-lto-objects"')
    assert chain.json("plan", "chain", "--max-size", "40%")["cut_symbols"] == 2


def test_lua_for_parts_that_exist_says_what_it_leaves_out(chain):
    assert "old parts" not in adopt(chain, "--parts", 3)
    assert "-- If the old parts have other settings" in adopt(chain, "--parts", 3)
    chain.cleave("run", "app", status=6)


@needs("cmake")
def test_a_cmake_alias_or_object_library_leads_to_the_target_to_plan(chain):
    chain.write({"CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(chain C)
        add_library(pieces OBJECT src/base/a.c)
        add_library(chain SHARED src/base/b.c $<TARGET_OBJECTS:pieces>)
        add_library(acme::chain ALIAS chain)
    """})
    chain.run("cmake", "-GNinja", "-B", "out")
    chain.run("ninja", "-C", "out")
    plan = ("plan", "--cmake", "out")
    assert "did you mean 'chain'" in chain.cleave(*plan, "acme::chain", status=2).stderr
    assert "one that takes its objects" in chain.cleave(*plan, "pieces", status=2).stderr


def test_a_parts_budget_binds_that_part_alone(chain):
    chain.write({"plan.lua": """
        return { part "low" { match = "src/base/*", budget = { size = "5kB" } },
                 part "high" { rest = true, deps = "low" } }
    """})
    plan = chain.json("plan", "chain", "--parts", 2)
    assert (plan["moved"], part_of(plan)["src/base/b.c"]) == (1, "high")


def test_planning_again_keeps_names_and_files(chain):
    chain.write({"plan.lua": """
        return { part "odd" { match = "src/base/a.c" }, part "even" { rest = true, deps = "odd" } }
    """})
    plan = chain.json("plan", "chain", "--parts", 2)
    assert (plan["moved"], part_of(plan)["src/base/a.c"]) == (0, "odd")
    done = chain.cleave("plan", "chain", "--max-size", "70%")
    assert "1 file changes part:\n  src/base/b.c: even -> odd\n" in done.stdout


def test_a_pin_moves_a_file_into_a_part_that_exists(chain):
    adopt(chain, "--parts", 3)
    plan = chain.json("plan", "chain", "--parts", 3, "--pin", "src/io/c.c=chain_base")
    assert (plan["moved"], part_of(plan)["src/io/c.c"]) == (1, "chain_base")
    plan = chain.json("plan", "chain", "--parts", 4, "--pin", "src/ui/f.c=top")
    assert (plan["moved"], part_of(plan)["src/ui/f.c"]) == (1, "top")


def test_a_pin_may_not_take_the_name_of_a_target(chain):
    chain.edit("cleave.lua", "library ", 'library "taken" { kind = "interface" }\nlibrary ')
    done = chain.cleave("plan", "chain", "--pin", "src/io/c.c=taken", status=2)
    assert "'taken' cannot name a part" in done.stderr


def test_a_pin_that_overfills_its_part_is_named_as_the_cause(project):
    project.write({f"{name}.c": f"char {name}[1000] = {{1}};" for name in "abc"})
    project.write({"cleave.lua": """
        project { name = "p" }
        library "x" { sources = "*.c", parts = {
          part "small" { match = "a.c", budget = { size = 1500 } }, part "large" { rest = true } } }
    """})
    done = project.cleave("plan", "x", "--pin", "a.c=small", "--pin", "b.c=small", status=1)
    assert "a group of 2 members" in done.stderr and "a part may take 1.5 KiB" in done.stderr
    assert project.json("plan", "x", "--pin", "b.c=small")["fits"]


def test_planning_again_mends_a_cycle_between_parts(chain):
    adopt(chain, "--parts", 3)
    chain.write({"src/ui/g.c": source("g"), "src/base/a.c": source("a", "g")})
    assert "`cleave plan chain --parts 3` proposes" in chain.cleave("check", status=1).stdout
    plan = chain.json("plan", "chain", "--parts", 3)
    assert (plan["moved"], part_of(plan)["src/ui/g.c"]) == (1, "chain_base")


def test_patterns_suit_a_nested_manifest_generated_files_and_wildcards_in_names(project):
    project.write({
        "cleave.lua": 'project { name = "p" }\ninclude "lib/cleave.lua"',
        "lib/cleave.lua": """
            local made = configure_file { input = "made.in", output = "made.c", values = {} }
            library "chain" {
              sources = { "*.c", made, "../common/*.c" },
              visibility = "computed",
              parts = include "../plan.lua",
            }
        """,
        "plan.lua": "",
        "lib/made.in": source("made"),
        "lib/a?.c": source("wild", "made"),
        "lib/ab.c": source("tame", "wild"),
        "common/top.c": source("top", "tame"),
    })
    before = project.json("plan", "chain", "--parts", 4)
    lua = adopt(project, "--parts", 4)
    assert '"made.c"' in lua and '"ab.c"' in lua
    project.cleave("build")
    assert part_of(project.json("plan", "chain", "--parts", 4)) == part_of(before)


def test_a_plan_of_an_archive_serves_a_manifest(chain):
    chain.run("cc", "-fPIC", "-c", *sorted(chain.root.glob("src/*/*.c")))
    chain.run("ar", "rc", "libchain.a", *(f"{name}.o" for name in "abcdef"))
    chain.edit("cleave.lua", 'sources = "src/**/*.c"', 'objects = "libchain.a"')
    bare = ("plan", "libchain.a", "--parts", 2)
    assert layout(chain.json(*bare)) == layout(chain.json("plan", "chain", "--parts", 2))
    chain.write({"plan.lua": chain.cleave(*bare, "--format", "lua").stdout})
    chain.cleave("run", "app", status=6)


def test_a_part_that_registers_itself_is_kept(chain):
    chain.write({"src/plugin.c": """
        #include <stdio.h>
        __attribute__((constructor)) static void start(void) { puts("registered"); }
    """})
    adopt(chain, "--parts", 2, "--pin", "src/plugin.c=plugin", "--pin", "src/*/*=core")
    assert "registered" in chain.cleave("run", "app", status=6).stdout


def test_a_misspelt_library_gets_a_suggestion(chain):
    assert "did you mean 'chain'" in chain.cleave("plan", "chian", status=2).stderr


def test_a_compile_error_is_no_plan(chain):
    chain.write({"src/broken.c": "this is not C"})
    assert chain.cleave("plan", "chain", "--format", "lua", status=1).stdout == ""


@needs("cmake")
@pytest.mark.parametrize("unity", ["OFF", "ON"])
def test_a_cmake_target_splits_with_cmake_in_charge(chain, unity):
    start = "cmake_minimum_required(VERSION 3.16)\nproject(chain C)\n"
    chain.write({"CMakeLists.txt": start + """
file(GLOB_RECURSE sources src/*.c)
add_library(chain SHARED ${sources})
"""})
    chain.run("cmake", "-GNinja", "-B", "out", f"-DCMAKE_UNITY_BUILD={unity}",
              "-DCMAKE_UNITY_BUILD_BATCH_SIZE=2")
    chain.run("ninja", "-C", "out")
    plan = chain.cleave("plan", "--cmake", "out", "chain", "--parts", 3, "--format", "cmake")
    assert plan.stdout.count("${CMAKE_SOURCE_DIR}/src/") == 6
    assert str(chain.root) not in plan.stdout
    chain.write({"plan.cmake": plan.stdout, "CMakeLists.txt": start + """
include(plan.cmake)
foreach(part IN LISTS chain_PARTS)
  add_library(${part} SHARED ${${part}_SOURCES})
  target_link_libraries(${part} PRIVATE ${${part}_DEPS} -Wl,-z,defs)
endforeach()
add_executable(app main.c)
target_link_libraries(app chain_ui)
"""})
    chain.run("ninja", "-C", "out")
    chain.run("out/app", status=6)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64's relocations")
def test_the_overflow_example_is_foreseen_and_cured(tmp_path):
    output = make(copy_example("overflow", tmp_path), "demo").output
    assert "error[library-too-large]" in output
    assert "2 parts, cutting 1 symbol" in output
    assert "north 1, south 1, 2 visits" in output


@needs("x86_64-w64-mingw32-gcc")
def test_70000_exports_are_foreseen_fail_to_link_and_are_cured(project, wine):
    for file in range(7):
        lines = [f"MANY_API int v{file}_{i} = {file};" for i in range(10000)]
        project.write({f"v{file}.c": "\n".join(['#include "many_export.h"', *lines])})
    project.write({
        "cleave.lua": """
            project { name = "many" }
            library "many" { sources = "v*.c", parts = include "plan.lua" }
            executable "app" { sources = "main.c", deps = "many" }
        """,
        "plan.lua": "",
        "main.c": """
            #include "many_export.h"
            MANY_API extern int v1_0, v6_9999;
            int main(void) { return v1_0 + v6_9999; }
        """,
    })
    found = project.json("check", "--toolchain", "mingw", "--buildtype", "plain", status=1)
    assert [finding["code"] for finding in found["findings"]] == ["too-many-exports"]
    objects = [path for path in (project / "build").rglob("v?.c.o*") if path.suffix != ".d"]
    merged = project.run("x86_64-w64-mingw32-gcc", "-shared", *objects, status=1)
    assert "export ordinal too large" in merged.stderr

    plan = project.json("plan", "many")
    assert sorted(part["exports"] for part in plan["parts"]) == [30000, 40000]
    project.write({"plan.lua": project.cleave("plan", "many", "--format", "lua").stdout})
    project.cleave("run", "app", status=7)
