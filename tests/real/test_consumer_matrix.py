"""The less common ways to install a library and to link against it."""

import pytest

from harness import needs
from kit import (
    ANSWER,
    CONSUMER,
    assert_runs_on_both,
    build_with_cmake,
    by_pkg_config,
    each_linker,
    each_shape,
    install_both,
    link,
)


@pytest.fixture(
    scope="module",
    params=[
        "",
        "-Dversioned=false",
        'version_script = "engine.map",',
        'output_name = "motor",',
        'visibility = "computed", exports = "engine_*",',
    ],
)
def prefixes(request, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("family") / "with space"
    if request.param.startswith("-D"):
        return install_both(scratch, request.param)
    return install_both(scratch, settings=request.param)


@each_shape
@each_linker
def test_pkg_config(project, prefixes, shape, linker):
    link(project.write(CONSUMER), f"-fuse-ld={linker}", *by_pkg_config(project, prefixes[shape]))
    assert_runs_on_both(project, prefixes)


@needs("cmake")
@each_shape
@each_linker
def test_cmake(project, prefixes, shape, linker):
    flags = f"-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld={linker} -Wl,--as-needed"
    build_with_cmake(project.write(CONSUMER), prefixes[shape], flags)
    assert_runs_on_both(project, prefixes)


@needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
def test_aarch64(project, tmp_path):
    prefixes = install_both(tmp_path, "--toolchain=aarch64-linux-gnu").values()
    for linked in prefixes:
        flags = by_pkg_config(project, linked)
        project.write(CONSUMER).run("aarch64-linux-gnu-gcc", "main.c", *flags)
        for loaded in prefixes:
            command = "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./a.out"
            assert ANSWER in project.run(*command, env={"LD_LIBRARY_PATH": f"{loaded}/lib"}).stdout


@needs("clang", "ld64.lld", "llvm-objdump")
def test_macos_links_and_keeps(project, tmp_path):
    source = '#include "kit/engine.h"\nint main(void) { return engine_twice(engine_seed); }\n'
    driver = """clang -target arm64-apple-macos11 -fuse-ld=lld -nostdlib main.c
                -Wl,-U,dyld_stub_binder,-dead_strip_dylibs""".split()
    for prefix in install_both(tmp_path, "--toolchain=macos").values():
        project.write({"main.c": source}).run(*driver, *by_pkg_config(project, prefix))
        used = project.run("llvm-objdump", "--macho", "--dylibs-used", "a.out").stdout
        assert "@rpath/libengine.1.dylib" in used and "@rpath/libbackend.1.dylib" in used
