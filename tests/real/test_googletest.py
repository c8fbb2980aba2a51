"""The main job on real code: Debian's googletest sources, unedited."""

import re
from pathlib import Path

import pytest

from harness import Project

SOURCES = Path("/usr/src/googletest")

pytestmark = pytest.mark.skipif(not SOURCES.is_dir(), reason="needs the googletest package")

MANIFEST = f"""
project {{ name = "googletest", version = "1.12.1", std = {{ cxx = "c++14" }} }}

local gtest, gmock = "{SOURCES}/googletest", "{SOURCES}/googlemock"
local moved = option {{ name = "moved", default = "extras", choices = {{ "extras", "death" }} }}
local patterns = {{
  extras = {{ "**/gtest-matchers.cc", "**/gtest-typed-test.cc" }},
  death = "**/gtest-death-test.cc",
}}

library "gtest" {{
  sources = gtest .. "/src/gtest*.cc",
  exclude = {{ "**/gtest-all.cc", "**/gtest_main.cc" }},
  headers = gtest .. "/include/gtest/*.h",
  include_dirs = gtest,
  public = {{ include_dirs = gtest .. "/include", links = "pthread" }},
  parts = {{
    part "gtest_upper" {{ match = patterns[moved], deps = "gtest_core" }},
    part "gtest_core" {{ rest = true }},
  }},
}}

library "gmock" {{
  sources = gmock .. "/src/gmock*.cc",
  exclude = {{ "**/gmock-all.cc", "**/gmock_main.cc" }},
  headers = gmock .. "/include/gmock/*.h",
  public = {{ include_dirs = gmock .. "/include", deps = "gtest" }},
}}

executable "nice_strict" {{
  sources = {{ gmock .. "/test/gmock-nice-strict_test.cc", gmock .. "/src/gmock_main.cc" }},
  deps = "gmock",
}}
"""


@pytest.fixture(scope="module")
def googletest(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("googletest")).write({"cleave.lua": MANIFEST})


def test_two_parts_and_gmock_pass_the_nice_strict_test(googletest):
    done = googletest.cleave("run", "nice_strict", "-D", "moved=extras")
    assert "[  PASSED  ]" in done.stdout
    assert "libgtest_core.so.1" in googletest.run("ldd", "build/lib/libgtest_upper.so").stdout


def test_the_only_error_is_a_leak_that_the_linker_confirms(googletest):
    report = googletest.json("check", "-D", "moved=extras", status=1)
    assert report["skipped"] == []
    error, offer, identity = report["findings"]  # test_cmake_projects.py confirms the warnings
    assert identity["name"] == "typeinfo for testing::internal::ThreadLocalValueHolderBase"
    assert offer["name"] == "testing::operator<<(std::ostream&, testing::TestPartResult const&)"
    assert error["code"] == "inline-leak"
    assert error["name"].startswith("testing::internal::Base64Unescape(")

    user = """#include "gmock/gmock.h"
              int main() { testing::Matcher<std::string> m = testing::WhenBase64Unescaped("a"); }"""
    googletest.write({"user.cc": user}).cleave("build", "gmock")
    includes = [f"-I{SOURCES}/{name}/include" for name in ("googletest", "googlemock")]
    libraries = ["-Lbuild/lib", "-lgmock", "-lgtest"]
    link = googletest.run("g++", *includes, "user.cc", *libraries, status=1)
    assert "undefined reference to `testing::internal::Base64Unescape" in link.stderr


def test_moving_the_death_tests_alone_is_a_cycle_with_symbols_each_way(googletest):
    output = googletest.cleave("build", "-D", "moved=death", status=1).output
    assert "error[dependency-cycle]" in output
    assert re.search("gtest_core needs from gtest_upper: .*death_test", output)
    assert re.search("gtest_upper needs from gtest_core: .*UnitTest::GetInstance", output)
