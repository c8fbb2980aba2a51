"""A split library loads the outside libraries that its merged link does, in the same order."""

import itertools
import re

from harness import needs
from kit import each_linker

# Both outside libraries define `who`. Only the last part uses the first of them.
SOURCES = {
    "a.c": "int two(void); int a(void) { return two(); }",
    "b.c": """
        void *dlopen(const char *, int), *dlsym(void *, const char *);
        const char *b(void)
        {
            void *plugin = dlopen("libplugin.so", 2);
            return plugin ? ((const char *(*)(void))dlsym(plugin, "who"))() : "none";
        }""",
    "c.c": """
        const char *who(void);
        int one(void);
        const char *c(void) { return one() ? who() : ""; }""",
    "dep.c": "const char *who(void) { return WHO; } int NAME(void) { return 1; }",
    "main.c": """
        const char *b(void), *c(void);
        int printf(const char *, ...);
        int main(void) { printf("%s %s", c(), b()); }""",
    "plan.lua": """
        return { part "a" { match = "a.o" }, part "b" { match = "b.o" }, part "c" { rest = true } }
    """,
}
LIBRARIES = ["-Ldeps", "-lone", "-lunused", "-ltwo", "-ldl"]


def build(project, compiler="cc"):
    """The right libraries are in deps/, and others with their names are beside the library."""
    project.write(SOURCES).run(compiler, "-c", "-fPIC", "a.c", "b.c", "c.c")
    for folder in "deps", "lib":
        (project / folder).mkdir()
        for name in "one", "two", "unused", "plugin":
            defines = f'-DWHO="{folder}/{name}"', f"-DNAME={name}"
            project.run(compiler, "-shared", "-fPIC", *defines, "dep.c", f"-o{folder}/lib{name}.so")
    return [compiler, "-shared", "-Wl,--as-needed", "a.o", "b.o", "c.o", "-o", "lib/libx.so"]


def loaded(project):
    return re.findall(r"=> (\S+)", re.sub(r".*libx\..*", "", project.run("ldd", "app").stdout))


@each_linker
def test_outside_libraries_are_looked_for_in_the_same_places(project, linker):
    link = [*build(project), f"-fuse-ld={linker}", "-Wl,--gc-sections", *LIBRARIES]
    own = "-Wl,-rpath,$ORIGIN/../deps"
    for flags, programs in (
        ([], "$ORIGIN/deps:$ORIGIN/lib"),
        ([own, "-Wl,--enable-new-dtags"], "$ORIGIN/lib"),
        ([own, "-Wl,--disable-new-dtags"], "$ORIGIN/lib"),
    ):
        project.run(*link, *flags)
        path = f"-Wl,--disable-new-dtags,-rpath,{programs},-rpath-link,deps"
        project.run("cc", "main.c", "-Llib", "-lx", path, "-o", "app")
        merged = project.run("./app").stdout, loaded(project)
        assert merged[0] == "deps/one deps/plugin"
        project.cleave("split", "--plan", "plan.lua", "--", *link, *flags)
        assert (project.run("./app").stdout, loaded(project)) == merged


@each_linker
def test_libraries_between_objects_are_kept_as_the_merged_link_keeps_them(project, linker):
    driver = [*build(project)[:3], f"-fuse-ld={linker}", "-Ldeps", "-Wl,-rpath,$ORIGIN/../deps"]
    project.write({"own.c": "int two(void) { return 2; }"}).run("cc", "-c", "-fPIC", "own.c")

    def outside():
        listing = project.run("ldd", "lib/libx.so").stdout
        return re.findall(r"deps/lib(\w+)", listing)

    for line in ("a.o -lone b.o c.o -ltwo", "b.o -ltwo c.o -lone a.o -ltwo",
                 "a.o -ltwo b.o c.o own.o -lone", "b.o -Wl,-( -lone -ltwo c.o a.o -Wl,-)"):
        link = [*driver, *line.split(), "-o", "lib/libx.so"]
        project.run(*link)
        merged = outside()
        assert merged
        project.cleave("split", "--plan", "plan.lua", "--", *link)
        assert outside() == merged, line


@each_linker
def test_members_are_pulled_around_a_shared_library_as_they_are_merged(project, linker):
    project.write({
        "weak.c": "__attribute__((weak)) int f(void); int g(void) { return f ? f() : 0; }",
        "user.c": "int f(void); int use(void) { return f(); }",
        "member.c": "int f(void) { return 1; }", "other.c": "int other;",
    }).run("cc", "-c", "-fPIC", "weak.c", "user.c", "member.c", "other.c")
    project.run("cc", "-shared", "user.o", "-o", "user.so")
    project.run("ar", "rc", "libf.a", "member.o")
    project.run("cc", "-shared", "member.o", "-o", "f.so")
    required = "-Wl,--as-needed,-u,f", "./f.so", "libf.a", "weak.o"
    for line in required, *itertools.permutations(["weak.o", "./user.so", "libf.a"]):
        link = ["cc", "-shared", f"-fuse-ld={linker}", "-Wl,--no-as-needed", "other.o", *line]
        project.run(*link, "-o", "merged.so")
        project.cleave("split", "--parts", 2, "--", *link, "-o", "split.so")
        merged, split = (project.run("nm", "-Dj", "--defined-only", name).stdout.split()
                         for name in ("merged.so", "split.so"))
        assert ("f" in split) == ("f" in merged), line


@each_linker
def test_the_linkers_names_that_an_outside_library_has_are_exported_as_before(project, linker):
    link = [*build(project), f"-fuse-ld={linker}", *LIBRARIES]
    project.run("cc", "-shared", "-fuse-ld=gold", '-DWHO=""', "-DNAME=two", "-fPIC", "dep.c",
                "-odeps/libtwo.so")
    listing = "nm", "-Dj", "--defined-only", "lib/libx.so"
    project.run(*link)
    merged = project.run(*listing).stdout
    project.cleave("split", "--plan", "plan.lua", "--", *link)
    assert project.run(*listing).stdout == merged and (linker != "bfd" or "_end" in merged)


@each_linker
def test_a_function_that_is_never_called_may_be_missing_from_an_outside_library(project, linker):
    link = [*build(project), f"-fuse-ld={linker}", "-Wl,-z,lazy", *LIBRARIES]
    project.cleave("split", "--plan", "plan.lua", "--", *link)
    project.run("cc", "main.c", "-Llib", "-lx", "-Wl,-rpath-link,deps", "-o", "app")
    project.run("cp", "deps/libunused.so", "deps/libtwo.so")
    done = project.run("./app", env={"LD_LIBRARY_PATH": "deps:lib"})
    assert done.stdout == "deps/one deps/plugin"


def test_a_run_path_finds_the_parts_of_an_umbrella_that_is_linked_from_elsewhere(project):
    paths = f"-Wl,-rpath,{project / 'deps'}:{project / 'lib'}"
    project.cleave("split", "--plan", "plan.lua", "--", *build(project), *LIBRARIES, paths)
    (project / "libx.so").symlink_to("lib/libx.so")
    project.run("cc", "main.c", "-L.", "-lx", "-Wl,-rpath,$ORIGIN", "-o", "app")
    assert project.run("./app").stdout == "deps/one deps/plugin"


def test_copies_that_are_linked_under_two_names_have_their_own_state(project):
    project.write({
        "a.c": "int count;",
        "b.c": "extern int count; int next(void) { return ++count; }",
        "main.c": """
            #include <dlfcn.h>
            int next(char *file) { return ((int (*)(void))dlsym(dlopen(file, 2), "next"))(); }
            int main(void) { return next("./liba.so") + next("./libb.so"); }""",
    })
    project.run("cc", "-c", "-fPIC", "a.c", "b.c")
    for name in "liba.so", "libb.so":
        project.cleave("split", "--parts", 2, "--", "cc", "-shared", "a.o", "b.o", "-o", name)
    project.run("cc", "main.c", "-ldl")
    project.run("./a.out", status=2)


@needs("musl-gcc")
def test_a_neighbour_that_musl_would_prefer_is_refused(project):
    split = ["split", "--plan", "plan.lua", "--", *build(project, "musl-gcc"), *LIBRARIES]
    assert "lib/libone.so: error: a split library would" in project.cleave(*split, status=2).stderr
    project.run("cp", "-r", "deps/.", "lib")
    project.cleave(*split)
