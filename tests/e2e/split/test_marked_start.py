"""Marked parts run their initialisers in the merged order."""

import random

import pytest

from harness import needs
from kit import each_linker

PARTS = ["base", "left", "right", "top"]
MANIFEST = """
    project { name = "p", version = "1.0" }
    library "x" {
      sources = "x/*.c", split = option { name = "split", default = true },
      deps = "helper",
      parts = {
        part "top" { match = "x/*top.c", deps = { "left", "right", "base" } },
        part "left" { match = "x/*left.c", deps = "base" },
        part "right" { match = "x/*right.c", deps = "base" },
        part "base" { rest = true },
      },
    }
    library "helper" { kind = "static", sources = "helper.c" }
    executable "app" { sources = "main.c", deps = "x" }
"""
REGISTRY = """
    #include "x_export.h"
    static char list[99], *end = list;
    void help(void);
    X_API void add(char entry) { *end++ = entry; }
    X_API const char *entries(void) { help(); return list; }
"""
ADDER = "void add(char); __attribute__((constructor%s)) static void start(void) { add('%s'); }"
SHOW = "const char *entries(void); int puts(const char *);"


def write_library(project, seed=0):
    """Returns what the registry should hold."""
    letters, parts = "abcdefghij", random.Random(seed).choices(PARTS, k=6)
    for letter, part in zip(letters, parts + PARTS[::-1]):
        project.write({f"x/{letter}_{part}.c": ADDER % ("", letter)})
    project.write({
        "cleave.lua": MANIFEST,
        "x/registry.c": REGISTRY,
        "x/z_top.c": ADDER % ("(101)", "<"),
        "helper.c": ADDER % ("", ">") + " void help(void) {}",
        "main.c": SHOW + " int main(void) { puts(entries()); }",
    })
    return f"<{letters}>\n"


def run_app(project, *flags, **options):
    return project.cleave("run", "app", *flags, **options).stdout.splitlines(True)[-1]


@each_linker
def test_a_registry_is_filled_in_the_merged_order(project, linker):
    expected = write_library(project, linker)
    flags = {"LDFLAGS": f"-fuse-ld={linker} -Wl,--gc-sections -s"}
    assert run_app(project, env=flags) == expected
    project.write({"open.c": """
        #include <dlfcn.h>
        int puts(const char *);
        int main(void) { puts(((char *(*)())dlsym(dlopen("build/lib/libx.so", 2), "entries"))()); }
    """})
    project.run("cc", "open.c", "-o", "open")
    assert project.run("./open").stdout == expected
    assert run_app(project, "-Dsplit=false") == expected


@needs("musl-gcc")
def test_musl_keeps_the_order_too(project):
    expected = write_library(project)
    assert run_app(project, env={"CC": "musl-gcc"}) == expected


def test_a_part_has_started_before_a_library_that_links_it_by_name(project):
    write_library(project)
    early = SHOW + " __attribute__((constructor)) static void start(void) { puts(entries()); }"
    project.write({"early.c": early}).cleave("build")
    project.run("cc", "-shared", "-fPIC", "early.c", "-Lbuild/lib", "-lbase", "-o", "libearly.so")
    for libraries in ["-lx", "-learly"], ["-learly", "-lx"], ["-learly", "-lbase"]:
        project.run("cc", "main.c", "-L.", "-Lbuild/lib", "-Wl,--no-as-needed", *libraries)
        seen = project.run("./a.out", env={"LD_LIBRARY_PATH": ".:build/lib"}).stdout.split()[0]
        assert "j" in seen and ">" in seen


@pytest.mark.parametrize("part", ["base", "top"])
def test_with_lto_a_part_starts_after_those_that_it_needs(project, part):
    write_library(project)
    for file in (project / "x").glob("[a-f]_*"):
        file.unlink()
    project.edit("cleave.lua", f'part "{part}" {{', f'part "{part}" {{ flags = "-flto",')
    seen = run_app(project)
    assert sorted(seen) == sorted("<ghij>\n")
    assert part == "base" or seen.index("j") < seen.index("g")


@needs("clang")
def test_instrumented_parts_keep_the_order(project):
    """Clang gives the initialisers of these the earliest priorities."""
    expected = write_library(project)
    # Newer releases do this unasked. It gives every object a common symbol of the sanitizer's.
    strips = "-fsanitize-address-globals-dead-stripping -fdata-sections"
    project.write({"x/k_top.c": "int counted_by_asan;"})
    flags = {"CC": "clang", "CFLAGS": f"--coverage -fsanitize=address {strips}"}
    assert run_app(project, env=flags) == expected
    assert len(list((project / "build").rglob("*top*.gcda"))) > 1
