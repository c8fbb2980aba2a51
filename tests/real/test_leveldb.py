"""leveldb, split four ways. With the linker alone, that takes six rounds of edits."""

from debian_source import debian_source
from harness import needs

MANIFEST = """
    project { name = "leveldb", version = "1.23.0", std = { c = "c11", cxx = "c++11" } }

    library "leveldb" {
      sources = { "db/*.cc", "table/*.cc", "util/*.cc", "helpers/memenv/memenv.cc" },
      exclude = { "**/*_test.cc", "**/testutil.cc", "**/*windows*", "**/leveldbutil.cc" },
      headers = "include/leveldb/*.h",
      include_dirs = ".",
      defines = { "LEVELDB_PLATFORM_POSIX", "LEVELDB_COMPILE_LIBRARY" },
      public = { include_dirs = "include", defines = "LEVELDB_SHARED_LIBRARY" },
      links = "pthread",
      parts = {
        part "leveldb_util" { match = "util/**" },
        part "leveldb_table" { match = "table/**", deps = "leveldb_util" },
        part "leveldb_db" { match = "db/**", deps = { "leveldb_table", "leveldb_util" } },
        part "leveldb_memenv" { rest = true, deps = "leveldb_util" },
      },
    }

    executable "c_test" { sources = "db/c_test.c", deps = "leveldb" }
"""


@needs("clang")
def test_one_report_and_one_fix_are_enough(project):
    project.copy(debian_source("leveldb")).write({"cleave.lua": MANIFEST})
    report = project.json("check", status=1)
    findings = report["findings"]
    assert report["skipped"] == []
    assert [each["code"] for each in findings] == ["missing-export"] * 24
    assert all(each["location"]["line"] for each in findings)

    project.cleave("fix")
    assert project.cleave("fix", "--dry-run").stdout == ""
    assert "PASS" in project.cleave("run", "c_test").output
