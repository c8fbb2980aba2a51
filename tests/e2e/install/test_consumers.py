"""Programs from outside link against an installed tree, and notice no split or merge."""

import pytest

from harness import needs, program_text
from kit import (
    ANSWER,
    CONSUMER,
    assert_runs_on_both,
    build_with_cmake,
    by_name,
    by_pkg_config,
    each_linker,
    each_shape,
    install_both,
    link,
)

MINGW = "x86_64-w64-mingw32-gcc"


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


@each_shape
@each_linker
def test_plain_names(consumer, elf, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_name(elf[shape]))
    assert_runs_on_both(consumer, elf)


@each_shape
@each_linker
def test_pkg_config(consumer, elf, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_pkg_config(consumer, elf[shape]))
    assert_runs_on_both(consumer, elf)


@each_shape
@each_linker
def test_pkg_config_without_soversions(consumer, unversioned, shape, linker):
    link(consumer, f"-fuse-ld={linker}", *by_pkg_config(consumer, unversioned[shape]))
    assert_runs_on_both(consumer, unversioned)


@needs("cmake")
@each_shape
@pytest.mark.parametrize("family", ["elf", "unversioned"])
def test_cmake(consumer, request, family, shape):
    prefixes = request.getfixturevalue(family)
    build_with_cmake(consumer, prefixes[shape], "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed")
    assert_runs_on_both(consumer, prefixes)


@each_shape
@pytest.mark.parametrize("family, soname", [("elf", "so.1"), ("unversioned", "so")])
def test_dlopen_of_the_soname_finds_every_part(project, request, family, soname, shape):
    project.write({"main.c": program_text("dlopen_engine.c")})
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
