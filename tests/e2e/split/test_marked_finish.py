"""Marked parts finish in the merged order, and unload together."""

import random

import pytest

from harness import needs, program_text
from kit import each_linker

PARTS = ["base", "left", "right", "top"]
NAMES = "abcdefgh"
MANIFEST = """
    project { name = "p", version = "1.0" }
    library "x" {
      sources = "x/*.cpp", split = option { name = "split", default = true },
      parts = {
        part "top" { match = "x/*top.cpp", deps = { "left", "right" } },
        part "left" { match = "x/*left.cpp", deps = "base" },
        part "right" { match = "x/*right.cpp", deps = "base" },
        part "base" { rest = true },
      },
    }
    executable "app" { sources = "script.c", deps = "x", defines = "LINKED" }
    executable "host" { sources = "script.c" }
"""
# Its arguments open a file (+), close the one that was opened first (-), or call a function.
SCRIPT = """
    #include <dlfcn.h>
    #include <stdio.h>
    void a(void);
    int main(int count, char **words) {
        void *files[9], **first = files, **next = files;
    #ifdef LINKED
        a();
    #endif
        while (*++words) {
            puts(*words);
            if (**words == '+') *next++ = dlopen(*words + 1, RTLD_LAZY);
            else if (**words == '-') dlclose(*first++);
            else ((void (*)(void))dlsym(next == files ? 0 : next[-1], *words))();
        }
    }
"""
SCRIPTS = [
    "app h c e",
    "host +libx.so g b d",
    "host +libx.so g b d - +libx.so c a -",
    "host +libx.so +libbase.so - +libx.so f - -",
]
OLD_GLIBC = {"GLIBC_TUNABLES": "glibc.rtld.dynamic_sort=1"}


def write_library(project, seed=0):
    parts = PARTS + random.Random(seed).choices(PARTS, k=len(NAMES) - len(PARTS))
    for name, part in zip(NAMES, parts):
        project.write({f"x/{name}_{part}.cpp": f'#define NAME {name}\n#include "lifetimes.h"\n'})
    lifetimes = program_text("lifetimes.cpp")
    return project.write({"cleave.lua": MANIFEST, "script.c": SCRIPT, "x/lifetimes.h": lifetimes})


def play(project, folder, script, runner=(), **env):
    program, *words = script.split()
    env["LD_LIBRARY_PATH"] = f"{folder}/lib:."
    return project.run(*runner, f"{folder}/bin/{program}", *words, env=env).stdout


def compare(project, *flags, scripts=SCRIPTS, runner=(), **env):
    project.cleave("build", "-B", "split", *flags, env=env)
    project.cleave("build", "-B", "merged", "-Dsplit=false", *flags, env=env)
    for script in scripts:
        expected = play(project, "merged", script, runner)
        assert "finalise a" in expected
        assert play(project, "split", script, runner) == expected
        assert play(project, "split", script, runner, **OLD_GLIBC) == expected


@each_linker
def test_finalisers_and_destructors_run_in_the_merged_order(project, linker):
    compare(write_library(project, linker), "--linker", linker, LDFLAGS="-Wl,--gc-sections -s")


@needs("clang")
def test_under_a_sanitizer(project):
    compare(write_library(project), "--toolchain", "clang", CXXFLAGS="-fsanitize=address",
            CFLAGS="-fsanitize=address")


@needs("aarch64-linux-gnu-g++", "qemu-aarch64")
def test_on_aarch64(project):
    qemu = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"
    compare(write_library(project), "--toolchain", "aarch64-linux-gnu", runner=qemu)


@pytest.mark.parametrize("part", ["base", "top"])
def test_a_unique_symbol_keeps_every_part_loaded(project, part):
    """glibc never unloads a library that has one."""
    unique = '#include "x_export.h"\nX_API inline int count;\nX_API int next() { return count++; }'
    compare(write_library(project).write({f"x/z_{part}.cpp": unique}), CXXFLAGS="-std=c++17")
    assert play(project, "split", SCRIPTS[2]).count("construct a") == 1


@pytest.mark.parametrize("env", [{}, OLD_GLIBC])
def test_a_part_outlives_a_plugin_that_links_it_by_name(project, env):
    plugin = """
        int puts(const char *), a(void);
        __attribute__((destructor)) static void stop(void) { a(), puts("finalise the plugin"); }
    """
    write_library(project).write({"plugin.c": plugin}).cleave("build")
    project.run("cc", "-shared", "-fPIC", "plugin.c", "-Lbuild/lib", "-lbase", "-o", "plugin.so")
    alone = play(project, "build", "app").splitlines()
    for script in "app +plugin.so", "host +libx.so +plugin.so - -":
        lines = play(project, "build", script, **env).splitlines()
        assert lines.index("finalise the plugin") < lines.index("finalise a")
        assert lines.index("finalise the plugin") < lines.index("destroy a")
        assert [lines.count(line) for line in alone] == [1] * len(alone)


def test_an_allocator_may_register_its_report_while_it_starts(project):
    allocator = """
        #include "x_export.h"
        int atexit(void (*)(void)), puts(const char *);
        void *__libc_malloc(__SIZE_TYPE__);
        static int is_ready;
        static void report(void) { puts("report"); }
        X_API void *malloc(__SIZE_TYPE__ size) {
            if (!is_ready) is_ready = atexit(report) == 0;
            return __libc_malloc(size);
        }
        X_API void a(void) {}
    """
    project.write({f"x/{part}.c": "" for part in PARTS} | {"x/base.c": allocator})
    project.write({"cleave.lua": MANIFEST.replace(".cpp", ".c"), "script.c": SCRIPT})
    project.cleave("build")
    assert play(project, "build", "app a") == "a\nreport\n"


def test_the_users_own_wrapper_still_sees_every_destructor(project):
    wrapper = """
        #include "x_export.h"
        extern "C" X_API int __wrap___cxa_atexit(void (*)(void *), void *, void *) { return 0; }
    """
    write_library(project).write({"x/z_base.cpp": wrapper})
    project.edit("cleave.lua", "parts = {", 'link_flags = "-Wl,--wrap=__cxa_atexit", parts = {')
    project.edit("cleave.lua", '{ "left", "right" }', '{ "left", "right", "base" }')
    project.cleave("build")
    shown = play(project, "build", "app")
    assert "finalise h" in shown and "destroy" not in shown
