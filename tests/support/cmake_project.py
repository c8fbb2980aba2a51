"""Small CMake projects, built by CMake itself and then handed to cleave."""

import textwrap

import pytest

from harness import CLEAVE, ROOT, Project

NINJA, MAKE = "Ninja", "Unix Makefiles"
each_generator = pytest.mark.parametrize("generator", [NINJA, MAKE], ids=["ninja", "make"])

# Asserting that the compilers work spares each configuration two builds.
PREAMBLE = """\
cmake_minimum_required(VERSION 3.24)
set(CMAKE_C_COMPILER_FORCED ON)
set(CMAKE_CXX_COMPILER_FORCED ON)
project(sample VERSION 1.0 LANGUAGES {languages})
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
"""

# The settings with which find_package(Cleave) finds the package and the program under test.
PACKAGE = [f"-DCleave_DIR={ROOT}/templates/cmake", f"-DCleave_EXECUTABLE={CLEAVE}"]

API = '__attribute__((visibility("default")))'


class CmakeProject(Project):
    """A source folder, with CMake's build folder in out/."""

    front_end = ("--cmake", "out")

    def describe(self, lists, files, languages="C"):
        text = PREAMBLE.format(languages=languages) + textwrap.dedent(lists)
        return self.write({"CMakeLists.txt": text} | files)

    def configure(self, generator=NINJA, *settings, **options):
        self.generator = generator
        self.run("cmake", "-B", "out", "-G", generator, *settings, **options)
        return self

    def build(self, *arguments, links=True):
        """Builds all that it can. `links` is whether every link is expected to succeed."""
        keep_going = ["-k"] if self.generator == MAKE else ["-k", "0"]
        done = self.run("cmake", "--build", "out", *arguments, "--", *keep_going, status=None)
        assert (done.returncode == 0) == links, done.output
        return self

    def on_build(self, command, *arguments, **options):
        return self.cleave(command, *self.front_end, *arguments, **options)

    def check(self, *arguments, status=0):
        return self.json("check", *self.front_end, *arguments, status=status)

    def findings(self, *arguments, status=1):
        """Each finding's code, name and image."""
        report = self.check(*arguments, status=status)
        return [(each["code"], each["name"], each["image"]) for each in report["findings"]]

    def assert_clean(self):
        report = self.check("--strict")
        assert (report["findings"], report["skipped"]) == ([], [])

    def reported_parts(self):
        """The sources of each shared library, or of each of its parts, as `report` has them."""
        return {
            image["name"]: sorted(each["source"] for each in image["largest_sources"])
            for image in self.json("report", *self.front_end)["images"]
            if image["kind"] == "shared library"
        }

    def skipped(self, status=0):
        return "\n".join(str(skip) for skip in self.check(status=status)["skipped"])
