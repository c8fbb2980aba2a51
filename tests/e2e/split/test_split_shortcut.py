"""A large library is not divided again after an edit that cannot change the division."""

import shutil

import pytest

from harness import needs

SOURCES = {
    "core.cpp": """
        #include "shared.h"
        int core(int n) { return n ? io(n - 1) + counter()++ : base; }
    """,
    "io.cpp": """
        #include "shared.h"
        int base = 3;
        static int started = puts("io");
        int io(int n) { counter() += started > 0; return core(n) + 10; }
    """,
    "api.cpp": """
        #include "shared.h"
        API extern const char banner[] = "x";
        API int api() { puts("hello"); return core(2); }
    """,
    "spare.cpp": "int spare() { return 1; }",
    "shared.h": """
        #include <stdio.h>
        #define API __attribute__((visibility("default")))
        int core(int), io(int), spare();
        extern int base;
        API inline int &counter() { static int value; return value; }
    """,
    "main.cpp": '#include "shared.h"\nint api(); int main() { printf("%d", api()); }',
    "plan.lua": """return {
        part "disk" { match = "*io.o*" },
        part "logic" { match = "core.o" },
        part "rest" { rest = true },
    }""",
    "x.map": "V1 { *; };",
    # Bytes that take no time to link.
    "padding.s": """
        .section .padding, "e"
        .zero 17000000
        .section .note.GNU-stack
    """,
    "driver": '#!/bin/sh\necho "$*" >> calls\nexec c++ "$@"\n',
}
CACHE = "lib/.libx.so.cleave-cache"


class Library:
    def __init__(self, project):
        self.project, self.flags, self.archiver = project, ["--plan", "plan.lua"], "rcs"
        self.words = ["-Wl,--version-script=x.map"]

    def compile(self, *sources):
        self.project.run("c++", "-c", "-O1", "-fPIC", "-fvisibility=hidden", *sources)
        (self.project / "libio.a").unlink(missing_ok=True)
        self.project.run("ar", self.archiver, "libio.a", "io.o", "spare.o")

    def edit(self, source, old, new):
        self.project.edit(source, old, new)
        if source.endswith(".cpp"):
            self.compile(source)

    def split(self, **options):
        """Returns whether it took the shortcut, which links no stubs."""
        self.project.write({"calls": ""})
        objects = ["core.o", "api.o", "padding.o", "libio.a"]
        link = ["./driver", "-shared", *objects, *self.words, "-o", "lib/libx.so"]
        self.errors = self.project.cleave("split", *self.flags, "--", *link, **options).stderr
        return ".stub.o" not in (self.project / "calls").read_text()

    def files(self):
        return {path.name: path.read_bytes() for path in (self.project / "lib").glob("lib*")}

    def equals_a_clean_split(self):
        incremental = self.files()
        shutil.rmtree(self.project / "lib")
        (self.project / "lib").mkdir()
        assert not self.split()
        return self.files() == incremental

    def result(self):
        self.project.run("c++", "main.cpp", "lib/libx.so", "-Wl,-rpath,$ORIGIN/lib", "-o", "app")
        return self.project.run("./app").stdout.split()


@pytest.fixture
def library(project):
    project.write(SOURCES)
    (project / "lib").mkdir()
    (project / "driver").chmod(0o755)
    library = Library(project)
    library.compile("core.cpp", "io.cpp", "api.cpp", "spare.cpp", "padding.s")
    return library


@pytest.mark.parametrize("archiver", ["rcs", "rcsT"])
def test_edits_within_functions_give_the_bytes_of_a_clean_split(library, archiver):
    library.archiver = archiver
    library.compile("io.cpp")
    assert not library.split()
    library.edit("io.cpp", "+ 10", "* n + 1000")
    assert library.split()
    library.edit("api.cpp", "hello", "a_longer_greeting")
    library.edit("spare.cpp", "1", "2")
    assert library.split()
    assert library.result() == ["io", "a_longer_greeting", "2005"]
    assert library.equals_a_clean_split()


def test_an_edit_that_is_undone_and_a_member_of_a_thin_archive_are_followed(library):
    library.archiver = "rcsT"
    library.compile("io.cpp")
    library.split()
    before = library.files()
    for old, new, is_as_before in ("+ 10", "+ 11", False), ("+ 11", "+ 10", True):
        library.project.edit("io.cpp", old, new)
        library.project.run("c++", "-c", "-O1", "-fPIC", "-fvisibility=hidden", "io.cpp")
        assert library.split()
        assert (library.files() == before) == is_as_before


@pytest.mark.parametrize(
    "file, old, new",
    [
        ("api.cpp", "core(2)", "core(2) + base"),
        ("api.cpp", "core(2)", "core(2) + spare()"),
        ("api.cpp", '= "x"', '= "a larger one"'),
        ("io.cpp", "int base", "API int base"),
        ("io.cpp", "static int started", "__attribute__((used)) int started"),
        ("x.map", "V1", "V2"),
        ("plan.lua", "core.o", "api.o"),
    ],
)
def test_any_other_edit_goes_the_long_way(library, file, old, new):
    library.split()
    library.edit(file, old, new)
    assert not library.split()
    assert library.equals_a_clean_split()


def test_a_plan_that_reads_more_than_itself_is_always_run(library):
    library.edit("plan.lua", '"core.o"', 'os.getenv "LOGIC"')
    library.split(env={"LOGIC": "core.o"})
    assert not library.split(env={"LOGIC": "api.o"})


def test_a_part_cannot_grow_past_its_limit(library):
    library.flags += ["--max-size", "20000"]
    library.edit("core.cpp", "{ return", '{ asm(".fill 10, 1, 0"); return')
    library.split()
    library.edit("core.cpp", ".fill 10,", ".fill 1000,")
    assert library.split()
    library.edit("core.cpp", ".fill 1000,", ".fill 30000,")
    library.split(status=1)


def test_a_library_that_shrinks_to_fit_is_whole_again(library):
    library.flags = ["--max-size", "20000"]
    library.edit("core.cpp", "{ return", '{ asm(".fill 12000, 1, 0"); return')
    library.edit("io.cpp", "{ counter", '{ asm(".fill 12000, 1, 0"); counter')
    library.split()
    assert len(library.files()) == 3
    library.edit("core.cpp", ".fill 12000,", ".fill 6000,")
    library.split()
    assert list(library.files()) == ["libx.so"]


@needs("ld.gold")
def test_another_linker_behind_the_same_command_is_followed(library):
    library.split()
    library.edit("driver", "c++", "c++ -fuse-ld=gold")
    assert not library.split()
    assert library.equals_a_clean_split()


@needs("ld.gold")
def test_functions_that_come_to_be_folded_give_the_bytes_of_a_clean_split(library):
    library.words += ["-fuse-ld=gold", "-Wl,--icf=all"]
    twins = """
        API __attribute__((section(".text.a"))) int first() { return 77; }
        API __attribute__((section(".text.b"))) int second() { return 78; }
    """
    library.edit("api.cpp", "API int api", twins + "API int api")
    library.split()
    library.edit("api.cpp", "78", "77")
    assert library.split()
    assert library.equals_a_clean_split()


@needs("musl-gcc")
def test_a_new_neighbour_that_musl_would_prefer_is_refused(library):
    project = library.project
    project.write({"a.c": "int a;", "b.c": "int b;"}).run("musl-gcc", "-c", "-fPIC", "a.c", "b.c")
    project.run("musl-gcc", "-shared", "a.o", "-o", "libdep.so")
    link = ["musl-gcc", "-shared", "a.o", "b.o", "padding.o", "-L.", "-ldep", "-o", "lib/libx.so"]
    project.cleave("split", "--parts", 2, "--", *link)
    project.run("musl-gcc", "-shared", "b.o", "-o", "lib/libdep.so")
    project.cleave("split", "--parts", 2, "--", *link, status=2)


def test_a_changed_outside_library_is_followed(library):
    library.project.write({"dep.c": "int dep;"})
    library.words += ["-Wl,--no-as-needed", "libdep.so"]
    for soname in "libdep.so.1", "libdep.so.2":
        library.project.run("cc", "-shared", "dep.c", "-o", "libdep.so", f"-Wl,-soname,{soname}")
        assert not library.split()
        assert any(soname.encode() in file for file in library.files().values())


def test_a_damaged_cache_or_a_lost_part_costs_only_time(library):
    library.split()
    before = library.files()
    (library.project / "lib/libx.disk.so").unlink()
    assert not library.split() and library.files() == before
    cache = library.project / CACHE
    cache.write_bytes(cache.read_bytes().replace(b"--whole-archive", b"--whole-archivE"))
    library.edit("io.cpp", "+ 10", "+ 11")
    assert not library.split()
    assert library.equals_a_clean_split()


def test_an_edit_to_a_lazy_part_reaches_the_code_that_loads_it(library):
    library.edit("api.cpp", "core(2)", "core(2) + spare()")
    library.edit("plan.lua", "return {", 'return { part "l" { match = "*spare*", lazy = true },')
    library.split()
    library.edit("io.cpp", "+ 10", "+ 11")
    assert library.split()
    library.edit("spare.cpp", "1", "2")
    assert not library.split()
    assert library.result()[-1] == "32"


def test_the_cache_goes_when_the_library_is_whole_again(library):
    library.split()
    assert (library.project / CACHE).exists()
    library.flags = []
    library.split()
    assert [path.name for path in (library.project / "lib").iterdir()] == ["libx.so"]


def test_a_link_that_fails_after_an_edit_says_so_once(library):
    library.split()
    library.edit("io.cpp", "+ 10", "+ 11")
    library.edit("driver", "exec", 'case "$*" in *.a\\ *-soname*) echo broken; exit 1; esac\nexec')
    library.split(status=1)
    assert library.errors == "broken\n"


def test_the_linker_is_asked_who_it_is_once(library):
    library.split()
    library.edit("api.cpp", "core(2)", "core(2) + spare()")
    assert not library.split()
    assert (library.project / "calls").read_text().count("-Wl,--version\n") == 1
