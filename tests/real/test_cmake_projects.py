"""--cmake on real projects, built by their own CMake files with hidden visibility."""

import re
from pathlib import Path

import pytest

from cmake_project import MAKE, NINJA, CmakeProject, each_generator
from debian_source import debian_source
from harness import needs

pytestmark = needs("cmake")

GOOGLETEST = Path("/usr/src/googletest")
HIDDEN = [
    "-DBUILD_SHARED_LIBS=ON",
    "-DCMAKE_BUILD_TYPE=None",
    "-DCMAKE_C_VISIBILITY_PRESET=hidden",
    "-DCMAKE_CXX_VISIBILITY_PRESET=hidden",
    "-DCMAKE_POLICY_DEFAULT_CMP0063=NEW",
]
LEVELDB = [*HIDDEN, "-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF"]


def alarms(project, status):
    """Errors and warnings alike."""
    findings = project.check(status=status)["findings"]
    return [(each["code"], each["name"]) for each in findings]


def append(project, text):
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write(text)


def delete_and_restore(project, header, declaration, macro, name, links=False, known=()):
    """Deleting a macro is named by `check` and by `abi check`, and `fix` puts it back."""
    project.on_build("abi", "update")
    project.edit(header, declaration, declaration.replace(f"{macro} ", ""))
    project.build(links=links)
    assert alarms(project, status=1) == [("missing-export", name), *known]
    assert f"{name}: it is now hidden" in project.on_build("abi", "check", status=1).stdout
    project.on_build("fix")
    assert declaration in (project / header).read_text()


@pytest.mark.skipif(not GOOGLETEST.is_dir(), reason="needs the googletest package")
def test_googletest(tmp_path):
    project = CmakeProject(tmp_path).copy(GOOGLETEST).configure(NINJA, *HIDDEN).build("-j2")
    # This release forgot three macros. So a matcher and an operator cannot be linked, and each
    # library casts with a hidden copy of one class's type information.
    typeinfo = "typeinfo for testing::internal::ThreadLocalValueHolderBase"
    known = alarms(project, status=1)
    assert [(code, name.split("(")[0]) for code, name in known] == [
        ("inline-leak", "testing::internal::Base64Unescape"),
        ("unresolved-in-consumer", "testing::operator<<"),
        ("split-type-identity", typeinfo),
    ]
    gtest = project.run("nm", "-C", "out/lib/libgtest.so").stdout
    gmock = project.run("nm", "-C", "out/lib/libgmock.so").stdout
    assert f" t {known[0][1]}\n" in gmock and f" t {known[1][1]}\n" in gtest
    assert f" d {typeinfo}\n" in gtest and f" d {typeinfo}\n" in gmock
    delete_and_restore(
        project,
        "googletest/include/gtest/internal/gtest-port.h",
        "GTEST_API_ bool IsTrue(bool condition);",
        "GTEST_API_",
        "testing::internal::IsTrue(bool)",
        links=True,
        known=known,
    )


@each_generator
def test_leveldb(tmp_path, generator):
    project = CmakeProject(tmp_path).copy(debian_source("leveldb"))
    project.configure(generator, *LEVELDB).build("-j2")
    known = alarms(project, status=0)
    assert known == [("unresolved-in-consumer", "leveldb::Log(leveldb::Logger*, char const*, ...)")]
    assert "leveldbutil" in project.on_build("report").stdout
    assert "db/leveldbutil.cc" in project.on_build("explain", "leveldb::DumpFile").stdout
    delete_and_restore(
        project,
        "include/leveldb/dumpfile.h",
        "LEVELDB_EXPORT Status DumpFile",
        "LEVELDB_EXPORT",
        "leveldb::DumpFile(leveldb::Env*, std::__cxx11::basic_string<char, std::char_traits<char>,"
        " std::allocator<char> > const&, leveldb::WritableFile*)",
        known=known,
    )


def test_snappy_made_hidden_exports_its_whole_interface_after_one_fix(tmp_path):
    def functions():
        """Those that it exports and that an installed header could declare."""
        listed = project.run("nm", "-DC", "--defined-only", "out/libsnappy.so").stdout
        headers = "".join((project / f"snappy{end}.h").read_text() for end in ends)
        found = re.findall(r" T ((?:snappy::|snappy_)[^\n]*)", listed)
        words = set(re.findall(r"(\w+)\(", headers))
        return {
            name
            for name in found
            if "::internal::" not in name and re.split(r"[:~]", name.split("(")[0])[-1] in words
        }

    ends = ["", "-c", "-sinksource"]
    project = CmakeProject(tmp_path).copy(debian_source("snappy"))
    append(project, "include(GenerateExportHeader)\ngenerate_export_header(snappy)\n")
    settings = [f"-DSNAPPY_{it}" for it in "BUILD_TESTS=0 BUILD_BENCHMARKS=0 ENABLE_RTTI=1".split()]
    project.configure(NINJA, *HIDDEN[:2], *settings).build("--target", "snappy")
    visible = functions()
    assert "snappy_compress" in visible

    project.configure(NINJA, *HIDDEN).build()
    assert functions() == set()
    project.on_build("fix")
    project.build().assert_clean()
    assert functions() == visible


@pytest.mark.parametrize(
    "package, generator, settings",
    [
        ("brotli", NINJA, []),
        ("cjson", MAKE, ["-DENABLE_CJSON_UTILS=ON"]),
    ],
)
def test_no_false_alarm(tmp_path, package, generator, settings):
    project = CmakeProject(tmp_path).copy(debian_source(package))
    project.configure(generator, *HIDDEN, *settings).build("-j2")
    assert alarms(project, status=0) == []
    assert "objects" not in project.skipped()
