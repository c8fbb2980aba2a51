"""Export lists: computed visibility, and a module's `exports`."""

import pytest

from harness import needs

FAMILY = {
    "cleave.lua": """
        project { name = "p" }
        library "kit" {
          sources = { "low.cpp", "high.cpp" },
          visibility = "computed",
          exports = { "kit::promised" },
          parts = { part "low" { match = "low.cpp" }, part "high" { rest = true, deps = "low" } },
        }
        executable "app" { sources = "main.cpp", deps = "kit" }
    """,
    "kit.h": """
        namespace kit {
        inline int &counter() { static int count; return count; }
        inline int twice(int x) { return 2 * x; }
        extern int seed;
        int crossing(), unused(), promised(), entry();
        }
    """,
    "low.cpp": """
        #include "kit.h"
        int kit::seed = 20;
        int kit::crossing() { return twice(++counter()); }
        int kit::unused() { return 0; }
        int kit::promised() { return 0; }
    """,
    "high.cpp": """
        #include "kit.h"
        int kit::entry() { int first = crossing(); return twice(seed) + first + counter(); }
    """,
    "main.cpp": """
        #include "kit.h"
        int main() { return kit::entry(); }
    """,
}

COUNT = "kit::counter()::count"


def exports(project, name):
    listing = project.run("nm", "-DCj", "--defined-only", f"build/lib/{name}").stdout
    return set(listing.splitlines())


@pytest.mark.parametrize("linker", [
    "bfd",
    pytest.param("gold", marks=needs("ld.gold")),
    pytest.param("lld", marks=needs("ld.lld")),
    pytest.param("mold", marks=needs("mold")),
])
def test_computed_exports_what_is_needed_listed_or_has_one_identity(project, linker):
    project.write(FAMILY).cleave("run", "app", "--linker", linker, status=43)
    bounds = {"_end", "_edata", "__bss_start"}
    assert exports(project, "liblow.so") - bounds == {
        "kit::crossing()", "kit::seed", "kit::promised()", COUNT}
    assert exports(project, "libhigh.so") - bounds == {"kit::entry()", COUNT}


def test_a_constant_keeps_one_address_under_computed_visibility(project):
    tag = "template <class T> struct Tag { static const char id; };\n"
    tag += "template <class T> const char Tag<T>::id = 0;\nconst void *low(), *high();\n"
    project.write(FAMILY).write({
        "low.cpp": tag + "const void *low() { return &Tag<int>::id; }",
        "high.cpp": tag + "const void *high() { return &Tag<int>::id; }",
        "main.cpp": tag + "int main() { return low() != high(); }",
    })
    project.edit("cleave.lua", 'exports = { "kit::promised" },', "")
    project.cleave("run", "app")


def test_a_new_use_is_exported_and_an_edit_inside_changes_no_list(project):
    project.write(FAMILY).cleave("build")
    linked = (project / "build/lib/liblow.so").stat().st_mtime_ns
    project.edit("high.cpp", "+ first", "+ first + 1")
    project.cleave("run", "app", status=44)
    assert (project / "build/lib/liblow.so").stat().st_mtime_ns == linked
    project.edit("main.cpp", "kit::entry()", "kit::unused()")
    project.cleave("run", "app")
    assert "kit::unused()" in exports(project, "liblow.so")


@pytest.mark.parametrize("linker", ["bfd", pytest.param("lld", marks=needs("ld.lld"))])
def test_a_version_script_keeps_its_versions_under_computed_visibility(project, linker):
    project.write(FAMILY).write({"kit.map": """
        V1 { global: extern "C++" { "kit::unused()"; }; };
        V2 { global: _ZN3kit4seedE; } V1;  # a comment
        V3 { global: _ZN3kit*; _ZZN3kit*; local: *; } V2;
    """})
    project.edit("cleave.lua", "parts =", 'version_script = "kit.map", parts =')
    project.cleave("run", "app", "--linker", linker, status=43)
    assert exports(project, "liblow.so") - {"V1", "V2", "V3"} == {
        "kit::seed@@V2", "kit::crossing()@@V3", "kit::promised()@@V3", f"{COUNT}@@V3"}


@pytest.mark.parametrize("setting", ['visibility = "computed"', 'version_script = "none.map"'])
def test_the_anchor_of_a_kept_library_stays_global(project, setting):
    project.write({
        "cleave.lua": f"""
            project {{ name = "p" }}
            library "plug-in" {{ sources = "plugin.c", keep = true, {setting} }}
            executable "app" {{ sources = "main.c", deps = "plug-in" }}
        """,
        "none.map": "{ local: *; };",
        "plugin.c": """
            #include <stdlib.h>
            __attribute__((constructor)) static void start(void) { exit(7); }
        """,
        "main.c": "int main(void) { return 0; }",
    })
    project.cleave("run", "app", status=7)


def test_a_module_exports_only_its_list_even_from_archives(project):
    project.write({
        "cleave.lua": """
            project { name = "p" }
            module "m" { sources = "m.cpp", visibility = "default",
                         exports = { "local", "api::*" }, link_flags = "-static-libstdc++" }
        """,
        "m.cpp": """
            extern "C" void *local() { return new int; }
            namespace api { int open(int) { return 0; } }
            int helper() { return 0; }
        """,
    })
    project.cleave("build")
    assert exports(project, "m.so") == {"local", "api::open(int)"}


@needs("x86_64-w64-mingw32-g++")
def test_computed_on_windows_needs_a_macro_only_for_data(project, wine):
    project.write(FAMILY)
    found = project.json("check", "--toolchain", "mingw", status=1)["findings"]
    assert {(f["code"], f["name"]) for f in found} == {
        ("missing-import", "kit::seed"), ("duplicate-state", COUNT)}
    project.edit("kit.h", "namespace kit {", '#include "kit_export.h"\nnamespace kit {')
    project.edit("kit.h", "extern int seed", "LOW_API extern int seed")
    with open(project / "cleave.lua", "a") as manifest:
        manifest.write('\nsuppress { code = "duplicate-state", reason = "one for each DLL" }')
    project.cleave("run", "app", status=42)  # each DLL has its own counter
    (dll,) = (project / "build/bin").glob("*low*.dll")
    table = project.run("x86_64-w64-mingw32-objdump", "-p", dll).stdout
    assert "crossing" in table and "promised" in table and "unused" not in table


@needs("clang", "ld64.lld", "llvm-nm")
def test_computed_on_macos(project):
    project.write(FAMILY).cleave("build", "--toolchain", "macos")
    listing = project.run("llvm-nm", "-gCjU", "build/lib/liblow.dylib").stdout
    assert set(listing.splitlines()) == {"kit::crossing()", "kit::seed", "kit::promised()", COUNT}
