"""Real projects, each built once by its own CMake files, unoptimised, and kept under build/."""

import fcntl

from cmake_project import NINJA, CmakeProject
from debian_source import DOWNLOADS, debian_source

BUILDS = DOWNLOADS.with_name("real-builds")
COMMON = "BUILD_SHARED_LIBS=ON CMAKE_BUILD_TYPE=None BUILD_TESTING=OFF"

# A project's Debian source package, and its settings. Each keeps the visibility that it chooses.
PROJECTS = {
    "spdlog": ("spdlog", "SPDLOG_FMT_EXTERNAL=ON SPDLOG_BUILD_EXAMPLE=OFF SPDLOG_BUILD_TESTS=OFF"),
    "glog": ("google-glog", "WITH_GFLAGS=OFF WITH_GTEST=OFF WITH_UNWIND=OFF"),
    "leveldb": ("leveldb", "LEVELDB_BUILD_TESTS=OFF LEVELDB_BUILD_BENCHMARKS=OFF"),
    "tinyxml2": ("tinyxml2", ""),
    "fmt": ("fmtlib", "FMT_TEST=OFF FMT_DOC=OFF"),
    "json-c": ("json-c", "BUILD_STATIC_LIBS=OFF"),
    "libuv": ("libuv1", "LIBUV_BUILD_TESTS=OFF"),
    "libevent": (
        "libevent",
        "EVENT__LIBRARY_TYPE=SHARED EVENT__DISABLE_TESTS=ON EVENT__DISABLE_BENCHMARK=ON",
    ),
    "yaml-cpp": ("yaml-cpp", "YAML_BUILD_SHARED_LIBS=ON YAML_CPP_BUILD_TESTS=OFF"),
    "oneTBB": ("onetbb", "TBB_TEST=OFF TBB_STRICT=OFF TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON"),
    "abseil": ("abseil", "CMAKE_CXX_STANDARD=17 ABSL_PROPAGATE_CXX_STD=ON"),
    "c10": ("pytorch", "COMPILER_SUPPORTS_HIDDEN_VISIBILITY=ON"),
}

C10_LISTS = """
    cmake_minimum_required(VERSION 3.20)
    project(torch CXX)
    find_package(fmt REQUIRED)
    add_subdirectory(c10)
"""


def configure(project, name):
    package, settings = PROJECTS[name]
    if name == "c10":
        CmakeProject(project / "c10").copy(debian_source(package, upstream=True) / "c10")
        project.write({"CMakeLists.txt": C10_LISTS})
    else:
        project.copy(debian_source(package))
    return project.configure(NINJA, *(f"-D{each}" for each in f"{COMMON} {settings}".split()))


def built(name):
    """Tests share it, and must leave it as it is."""
    project = CmakeProject(BUILDS / name)
    with open(BUILDS / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (project / "out/build.ninja").exists():
            configure(project, name)
        project.run("ninja", "-Cout", timeout=3600)
    return project
