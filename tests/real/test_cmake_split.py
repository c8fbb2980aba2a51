"""Two added lines split a real CMake project in three, and nobody who uses it can tell."""

import re
import shutil

import pytest

from cmake_project import NINJA, PACKAGE, CmakeProject
from debian_source import debian_source
from harness import program_text
from real_projects import BUILDS, C10_LISTS, COMMON, PROJECTS

# c10's tests of what is compiled into it. Most of the others test only its templates.
C10_TESTS = """Device DeviceGuard DispatchKeySet SizesAndStrides SymInt
               ThreadLocal exception logging registry typeid""".split()


def prepare_leveldb(project):
    source = debian_source("leveldb")
    if not (project / "out").exists():
        project.copy(source)
    lists = (source / "CMakeLists.txt").read_text()
    return lists, "LEVELDB_BUILD_BENCHMARKS=OFF", "leveldb::leveldb"


def prepare_c10(project):
    if not (project / "out").exists():
        CmakeProject(project / "c10").copy(debian_source("pytorch", upstream=True) / "c10")
        for test in (project / "c10/test").rglob("*.cpp"):
            if test.stem.removesuffix("_test") not in C10_TESTS:
                test.unlink()
    lists = C10_LISTS.replace("add_subdirectory", "enable_testing()\n    add_subdirectory")
    lists += "    install(EXPORT Caffe2Targets DESTINATION lib/cmake/c10 FILE c10-config.cmake)\n"
    return lists, f"{PROJECTS['c10'][1]} BUILD_TEST=ON", "c10"


def exports(project, library):
    listed = project.run("nm", "-D", "--defined-only", library).stdout
    return sorted(line.split()[-1] for line in listed.splitlines())


@pytest.mark.parametrize("name, prepare", [("leveldb", prepare_leveldb), ("c10", prepare_c10)])
def test_two_lines_split_it_in_three(tmp_path, name, prepare):
    # Kept between runs, and apart from the builds that other tests share.
    project = CmakeProject(BUILDS / f"{name}-split")
    lists, settings, imported = prepare(project)
    settings = [f"-D{each}" for each in f"{COMMON} {settings} CMAKE_INSTALL_LIBDIR=lib".split()]
    project.write({"CMakeLists.txt": lists}).configure(NINJA, *PACKAGE, *settings)
    project.run("ninja", "-Cout", timeout=3600)

    user = CmakeProject(tmp_path).write({"user.cpp": program_text(f"{name}_user.cpp")})
    install = ["cmake", "--install", project / "out", "--prefix", user / "p"]
    user.run(*install)
    user.run("c++", "-c", "user.cpp", "-Ip/include")
    user.run("c++", "user.o", "-Lp/lib", f"-l{name}", "-o", "before")
    merged = exports(user, f"p/lib/lib{name}.so")
    shutil.rmtree(user / "p")

    with open(project / "CMakeLists.txt", "a") as file:
        file.write(f"find_package(Cleave REQUIRED)\ncleave_split({name} PARTS 3)\n")
    assert "Building" not in project.run("ninja", "-Cout").stdout
    tested = project.run("ctest", "--test-dir", "out", env={"TEST_TMPDIR": str(tmp_path)}).stdout
    assert int(re.search(r"0 tests failed out of (\d+)", tested)[1]) >= 8

    user.run(*install, "--strip")
    assert len(list((user / "p/lib").glob(f"lib{name}.part?.so*"))) == 3
    assert exports(user, f"p/lib/lib{name}.so") == merged
    # Neither project has a .pc file of its own.
    described = f"Name: x\nDescription: x\nVersion: 1\nLibs: -L${{pcfiledir}}/lib -l{name}\n"
    user.write({"p/x.pc": described})
    flags = user.run("pkg-config", "--libs", user / "p/x.pc").stdout.split()
    user.run("c++", "user.o", *flags, "-o", "configured")
    user.run("c++", "user.o", "-Lp/lib", f"-l{name}", "-o", "plain")
    for program in "before", "configured", "plain":
        assert user.run(f"./{program}", env={"LD_LIBRARY_PATH": "p/lib"}).stdout == "works"
        assert ".part" not in user.run("readelf", "-d", program).stdout
    lists = f"""
        find_package(Threads)
        find_package({name} REQUIRED PATHS p NO_DEFAULT_PATH)
        add_executable(user user.o)
        set_property(TARGET user PROPERTY LINKER_LANGUAGE CXX)
        target_link_libraries(user {imported})
    """
    user.write({"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.21)\nproject(user)\n{lists}"})
    assert user.configure(NINJA).build().run("out/user").stdout == "works"
