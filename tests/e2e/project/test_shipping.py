"""The Makefile's packaging targets, and the scripts behind `make` and `make lint`."""

import os
import re
import shutil
import tarfile

import pytest

from harness import CLEAVE, ROOT, needs, run


@pytest.fixture
def make(tmp_path):
    """Runs a target on the binary under test, with tmp_path/build as the build folder."""
    build = tmp_path / "build"
    build.mkdir()
    shutil.copy(CLEAVE, build / "cleave")

    def make(*words, tree=ROOT):
        run("make", "-C", tree, f"BUILD={build}", f"--assume-old={build}/cleave", *words)
        return build

    return make


def test_the_installed_program_needs_nothing_from_the_checkout(make, tmp_path, project):
    make("install", f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/x")
    prefix = tmp_path / "a stage/opt/x"
    assert ".TH CLEAVE" in (prefix / "share/man/man1/cleave.1").read_text()
    assert "complete " in (prefix / "share/bash-completion/completions/cleave").read_text()
    assert "---@meta" in (prefix / "share/cleave/annotations.lua").read_text()
    assert (prefix / "share/doc/cleave/docs/commands.md").exists()
    for page in (prefix / "share/doc/cleave").rglob("*.md"):
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
    project.run(prefix / "bin/cleave", "init")
    project.run(prefix / "bin/cleave", "test")
    assert str(CLEAVE) not in (project / "build/build.ninja").read_text()


@needs("cmake")
def test_cmake_finds_the_package_beside_the_program_on_the_path(make, tmp_path, project):
    build = make("install", f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/x")
    version = run(CLEAVE, "--version").stdout.split()[1]
    lists = f"""
        cmake_minimum_required(VERSION 3.10)
        project(sample NONE)
        find_package(Cleave {version} EXACT REQUIRED)
        cleave_check()
    """
    project.write({"CMakeLists.txt": lists})
    for folder in tmp_path / "a stage/opt/x/bin", build:
        project.run("cmake", "-B", folder.name, env={"PATH": f"{folder}:{os.environ['PATH']}"})
        tests = (project / folder.name / "CTestTestfile.cmake").read_text()
        assert f'"{folder}/cleave" "check"' in tests


def test_an_unpacked_source_archive_packs_to_the_same_bytes(make, tmp_path):
    version = run(CLEAVE, "--version").stdout.split()[1]
    archive = make("dist") / f"cleave-{version}.tar.gz"
    packed = archive.read_bytes()
    with tarfile.open(archive) as tar:
        names = {name.removeprefix(f"cleave-{version}/") for name in tar.getnames()}
    assert {"Makefile", "LICENSE", ".ci/packages", "gen/cli/commands/build.c"} <= names
    assert not [name for name in names if name.endswith((".o", ".pyc"))]

    run("tar", "-xf", archive, "-C", tmp_path)
    archive.unlink()
    make("dist", tree=tmp_path / f"cleave-{version}")
    assert archive.read_bytes() == packed


@needs("dpkg-shlibdeps", "cmake")
def test_the_debian_package_names_its_dependencies_and_runs(make, tmp_path, project):
    make("install", f"DESTDIR={tmp_path}/stage", "PREFIX=/usr")
    run(ROOT / ".ci/make-deb", tmp_path / "stage", "1.2.3", tmp_path)
    (package,) = tmp_path.glob("cleave_1.2.3_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("liblua5.4", "liblz4", "libzstd", "ninja-build"))
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert run(tmp_path / "root/usr/bin/cleave", "--version").stdout.startswith("cleave ")
    lists = """
        cmake_minimum_required(VERSION 3.10)
        project(sample C)
        add_library(x SHARED a.c b.c)
        find_package(Cleave REQUIRED)
        cleave_split(x PARTS 2)
    """
    project.write({"CMakeLists.txt": lists, "a.c": "int a;", "b.c": "int b;"})
    project.run("cmake", "-Bout", f"-DCMAKE_PREFIX_PATH={tmp_path}/root/usr")
    project.run("cmake", "--build", "out")
    assert (project / "out/libx.part2.so").exists()


def test_make_names_what_is_missing_and_installs_nothing(project):
    project.write({"bin/apt-get": f"#!/bin/sh\ntouch '{project.root}/installed'\n"})
    (project / "bin/apt-get").chmod(0o755)
    env = {
        "PATH": f"{project / 'bin'}:{os.environ['PATH']}",
        "PKG_CONFIG_LIBDIR": "/nonexistent",
        "PKG_CONFIG_PATH": "",
    }
    done = run("make", "-C", ROOT, f"BUILD={project / 'build'}", env=env, status=2)
    packages = "libdw-dev libelf-dev libjansson-dev liblua5.4-dev liblz4-dev libzstd-dev"
    assert f"apt-get install {packages}" in done.stderr
    assert not (project / "installed").exists()


@pytest.mark.parametrize(
    "file, include, complaint",
    [
        ("gen/check/a.c", '"graph/graph.h"', None),
        ("gen/graph/a.c", '"check/check.h"', "graph/ may not include check/check.h"),
        ("gen/plan/a.c", '"report/report.h"', "plan/ may not include report/report.h"),
        ("gen/base/a.c", '"../cli/command.h"', "name ../cli/command.h by its path below gen/"),
        ("gen/emit/a.c", "<lua.h>", "only manifest/ may include lua.h"),
    ],
)
def test_includes_point_one_way(project, file, include, complaint):
    project.write({file: f"#include {include}\n"})
    done = project.run(ROOT / ".ci/check-includes", file, status=1 if complaint else 0)
    assert done.stdout == (f"{file}:1: error: {complaint}\n" if complaint else "")
