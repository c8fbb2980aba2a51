"""Programs from outside link against an installed tree, and notice no split or merge."""

import shlex

import pytest

from harness import needs
from kit import ANSWER, CONSUMER, install_both, other_than

MINGW = "x86_64-w64-mingw32-gcc"

each_shape = pytest.mark.parametrize("shape", ["split", "merged"])
each_linker = pytest.mark.parametrize(
    "linker",
    [pytest.param(name, marks=needs(f"ld.{name}")) for name in ("bfd", "gold", "lld", "mold")],
)


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    return install_both(tmp_path_factory.mktemp("elf"))


@pytest.fixture(scope="module")
def unversioned(tmp_path_factory):
    return install_both(tmp_path_factory.mktemp("unversioned"), "-Dversioned=false")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    return install_both(tmp_path_factory.mktemp("windows"), "--toolchain", "mingw")


@pytest.fixture
def consumer(project):
    return project.write(CONSUMER)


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


def assert_runs_on_both(consumer, prefixes, shape):
    for prefix in (prefixes[shape], prefixes[other_than(shape)]):
        done = consumer.run("./consumer", env={"LD_LIBRARY_PATH": f"{prefix}/lib"})
        assert done.output.strip() == ANSWER


@each_shape
@each_linker
def test_plain_names(consumer, elf, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_name(elf[shape]))
    assert_runs_on_both(consumer, elf, shape)


@each_shape
@each_linker
def test_pkg_config(consumer, elf, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_pkg_config(consumer, elf[shape]))
    assert_runs_on_both(consumer, elf, shape)


@each_shape
@each_linker
def test_pkg_config_without_soversions(consumer, unversioned, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_pkg_config(consumer, unversioned[shape]))
    assert_runs_on_both(consumer, unversioned, shape)


@needs("cmake")
@each_shape
@pytest.mark.parametrize("family", ["elf", "unversioned"])
def test_cmake(consumer, request, family, shape):
    prefixes = request.getfixturevalue(family)
    build_with_cmake(consumer, prefixes[shape], "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed")
    assert_runs_on_both(consumer, prefixes, shape)


@each_shape
@pytest.mark.parametrize("family, soname", [("elf", "so.1"), ("unversioned", "so")])
def test_dlopen_of_the_soname_finds_every_part(project, request, family, soname, shape):
    source = r"""
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char **argv)
        {
            void *engine = dlopen(argv[1], RTLD_NOW);
            if (!engine)
                return puts(dlerror());
            int (*twice)(int) = dlsym(engine, "engine_twice");
            int (*count)(void) = dlsym(engine, "registry_count");
            printf("%d %d", twice(*(int *)dlsym(engine, "engine_seed")), count());
            return 0;
        }
    """
    project.write({"main.c": source})
    link(project, "-ldl")
    library = request.getfixturevalue(family)[shape] / f"lib/libengine.{soname}"
    assert project.run("./consumer", library).stdout == "42 1"


@needs(MINGW, "cmake")
@each_shape
@pytest.mark.parametrize("way", ["names", "pkg-config", "cmake"])
def test_windows(consumer, wine, windows, shape, way):
    prefix = windows[shape]
    if way == "cmake":
        build_with_cmake(
            consumer, prefix, "-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={MINGW}"
        )
    else:
        flags = by_name(prefix) if way == "names" else by_pkg_config(consumer, prefix)
        consumer.run(MINGW, "main.c", "-o", "consumer.exe", *flags)
    for prefix in windows.values():
        done = consumer.run("wine", "consumer.exe", env={"WINEPATH": f"{prefix}/bin"})
        assert done.stdout.strip() == ANSWER
