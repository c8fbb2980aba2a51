"""A small family of libraries to install, and a program from outside that uses it.

Nothing names the part `engine_plugin` or the library `backend`: each only registers itself, so the
count that the consumer prints tells whether they were loaded.
"""

import shlex
import shutil

import pytest

from harness import Project, needs

ANSWER = "twice 42, registered 2, level 3"

SOURCES = {
    "cleave.lua": """
        project { name = "kit", version = "1.2.0" }

        local soversion = option { name = "versioned", default = true } and "1"

        library "registry" {
          sources = "registry.c",
          headers = "include/kit/registry.h",
          public = { include_dirs = "include", defines = "KIT_LEVEL=3" },
          soversion = soversion,
        }

        library "engine" {
          sources = "engine/*.c",
          headers = "include/kit/engine.h",
          public = { include_dirs = "include", deps = "registry" },
          soversion = soversion,
          split = option { name = "split", default = true },
          parts = {
            part "engine_plugin" { match = "engine/plugin.c", keep = true },
            part "engine_math" { match = "engine/math.c", deps = "engine_core" },
            part "engine_core" { rest = true },
          },
        }

        library "backend" {
          sources = "backend.c", deps = "registry", keep = true, soversion = soversion,
        }
    """,
    "include/kit/registry.h": """
        #include "registry_export.h"
        REGISTRY_API void registry_add(void);
        REGISTRY_API int registry_count(void);
    """,
    "include/kit/engine.h": """
        #include "engine_export.h"
        #include "kit/registry.h"
        ENGINE_CORE_API extern int engine_seed;
        ENGINE_CORE_API int engine_add(int a, int b);
        ENGINE_MATH_API int engine_twice(int a);
    """,
    "engine.map": "ENGINE_1 { global: engine_*; local: *; };",
    "registry.c": """
        #include "kit/registry.h"
        static int count;
        void registry_add(void) { count++; }
        int registry_count(void) { return count; }
    """,
    "engine/core.c": """
        #include "kit/engine.h"
        int engine_seed = 21;
        int engine_add(int a, int b) { return a + b; }
    """,
    "engine/math.c": """
        #include "kit/engine.h"
        int engine_twice(int a) { return engine_add(a, a); }
    """,
    "engine/plugin.c": """
        #include "kit/registry.h"
        __attribute__((constructor)) static void start(void) { registry_add(); }
    """,
    "backend.c": """
        #include "kit/registry.h"
        __attribute__((constructor)) static void start(void) { registry_add(); }
    """,
}

CONSUMER = {
    "main.c": r"""
        #include <stdio.h>
        #include "kit/engine.h"
        int main(void)
        {
            printf("twice %d, registered %d, level %d\n", engine_twice(engine_seed),
                   registry_count(), KIT_LEVEL);
            return 0;
        }
    """,
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(consumer C)
        find_package(kit 1.1 REQUIRED)
        add_executable(consumer main.c)
        target_link_libraries(consumer PRIVATE kit::engine kit::backend)
    """,
}

each_shape = pytest.mark.parametrize("shape", ["split", "merged"])


def linkers(*names):
    choices = [pytest.param(name, marks=needs(f"ld.{name}")) for name in names]
    return pytest.mark.parametrize("linker", choices)


each_linker = linkers("bfd", "gold", "lld", "mold")


def install_both(scratch, *flags, settings=""):
    """{"split": prefix, "merged": prefix}, each moved after its sources and build were deleted.

    `settings` are added to the library `engine`.
    """
    project = Project(scratch / "kit").write(SOURCES)
    project.edit("cleave.lua", 'library "engine" {', 'library "engine" {' + settings)
    prefixes = {}
    for shape in ("split", "merged"):
        first = scratch / "first"
        project.cleave("install", "--prefix", first, f"-Dsplit={shape == 'split'}", *flags)
        prefixes[shape] = first.rename(scratch / shape)
    shutil.rmtree(project.root)
    return prefixes


def by_name(prefix):
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib"]
    return [*paths, "-DKIT_LEVEL=3", "-lengine", "-lbackend", "-lregistry"]


def by_pkg_config(consumer, prefix):
    environment = {"PKG_CONFIG_LIBDIR": f"{prefix}/lib/pkgconfig"}
    done = consumer.run("pkg-config", "--cflags", "--libs", "engine", "backend", env=environment)
    return shlex.split(done.stdout)


def link(consumer, *flags):
    consumer.run("gcc", "-Wl,--as-needed,--gc-sections", "main.c", "-o", "consumer", *flags)


def build_with_cmake(consumer, prefix, *settings):
    """Leaves the program in the consumer's own folder, with no run path."""
    settings += (f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_SKIP_RPATH=ON")
    consumer.run("cmake", "-GNinja", "-DCMAKE_C_COMPILER_WORKS=ON", *settings, ".")
    consumer.run("ninja")


def assert_runs_on_both(consumer, prefixes):
    for prefix in prefixes.values():
        done = consumer.run("./consumer", env={"LD_LIBRARY_PATH": f"{prefix}/lib"})
        assert done.output.strip() == ANSWER
