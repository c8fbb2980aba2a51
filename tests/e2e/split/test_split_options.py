"""What real builds put on a link line means the same with and without `cleave split`."""

import re

import pytest

from harness import CLEAVE, needs, program_text
from kit import each_linker, linkers

SOURCES = {
    "a.c": """
        int puts(const char *), b(int);
        int api(int n) { return n ? b(n - 1) + 1 : 0; }
        void first(int count) { puts(count == 1 ? "first" : "no arguments"); }
        __attribute__((constructor(101))) static void start(void) { puts("start a"); }
        __attribute__((destructor(101))) static void stop(void) { puts("stop a"); }
    """,
    "b.c": """
        int puts(const char *), api(int);
        int step = 3;
        int b(int n) { return api(n) + step; }
        __attribute__((visibility("hidden"))) void last(void) { puts("last"); }
        __attribute__((constructor)) static void start(void) { puts("start b"); }
    """,
    "main.c": 'int api(int), printf(const char *, ...); int main() { printf("%d\\n", api(3)); }',
    "x.map": "V1 { global: api; second_*; local: *; };",
}
APART = "--pin", "a.o=a", "--pin", "b.o=b"


@pytest.fixture
def library(project):
    project.write(SOURCES).run("cc", "-c", "-fPIC", "-ffunction-sections", "a.c", "b.c")
    return project


def exports(project, path):
    return sorted(project.run("nm", "-Dj", "--defined-only", path).stdout.split())


def link_both(project, *words, driver=("cc",), parts=("--parts", 2)):
    """Checks that the two export and print the same, and returns those."""
    seen = []
    for folder in "merged", "split":
        (project / folder).mkdir(exist_ok=True)
        link = [*driver, "-shared", *words, "-o", f"{folder}/libx.so"]
        if folder == "merged":
            project.run(*link)
            project.run(*driver, "main.c", "-Lmerged", "-lx", "-Wl,-rpath-link,.", "-o", "app")
        else:
            project.cleave("split", *parts, "--", *link)
            assert len(list((project / folder).glob("libx.*.so"))) > 1
        done = project.run("./app", env={"LD_LIBRARY_PATH": f"{folder}:."})
        seen.append((exports(project, f"{folder}/libx.so"), done.stdout.splitlines()))
    assert seen[1] == seen[0]
    return seen[0]


@each_linker
@pytest.mark.parametrize("more", [[], ["-Wl,--version-script=x.map,--gc-sections"]])
def test_the_functions_of_init_and_fini_run_first_and_last(library, linker, more):
    if linker == "mold" and more:
        more = [*more, "-Wl,-u,first,-u,last"]  # or its merged link drops them
    flags = f"-fuse-ld={linker}", "-Wl,-init,first,-fini=last", *more
    _, printed = link_both(library, "a.o", "b.o", *flags)
    assert printed == ["first", "start a", "start b", "12", "stop a", "last"]


@each_linker
@pytest.mark.parametrize("kind", ["object", "notype"])
def test_a_program_may_copy_a_table_that_lies_among_code(library, linker, kind):
    copier = "bfd" if (linker, kind) == ("lld", "notype") else linker  # lld copies only objects
    table = f"""
        .text; nop; .balign 32; .globl table; .type table, %{kind}
        table: .long 1, 2, 3; .size table, 12
        .section .note.GNU-stack, ""
    """
    main = """
        extern const int table[3];
        int printf(const char *, ...);
        int main() { printf("%d %d\\n", table[2], (int)((long)table % 32)); }
    """
    library.write({"c.s": table, "main.c": main}).run("cc", "-c", "c.s")
    assert "3 0" in link_both(library, "a.o", "b.o", "c.o", f"-fuse-ld={linker}")[1]
    library.run("cc", "main.c", "-Lsplit", "-lx", f"-fuse-ld={copier}", "-o", "app")
    assert "3 0\n" in library.run("./app", env={"LD_LIBRARY_PATH": "split"}).stdout


@each_linker
@pytest.mark.parametrize("first", [[], ["-lgcc_s"]])
def test_a_script_hides_what_outside_libraries_use_as_it_does_merged(library, linker, first):
    library.write({"c.c": """
        void *__libc_calloc(long, long);
        void *calloc(long count, long size) { return __libc_calloc(count, size); }
    """})
    library.run("cc", "-c", "-fPIC", "-fno-builtin", "c.c")
    words = *first, "a.o", "b.o", "c.o", f"-fuse-ld={linker}", "-Wl,--version-script=x.map"
    assert ("calloc" in link_both(library, *words)[0]) == (linker == "gold")


@each_linker
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("script", ["V1 { global: api; local: *; };", "V1 { global: api; };"])
def test_a_name_may_be_in_a_script_and_in_a_dynamic_list(library, linker, order, script):
    library.write({"x.list": "{ api; };", "x.map": script})
    flags = ["-Wl,--dynamic-list=x.list", "-Wl,--version-script=x.map"][::order]
    assert "12" in link_both(library, "a.o", "b.o", f"-fuse-ld={linker}", *flags)[1]


@each_linker
@pytest.mark.parametrize("name", ["getline", "_Unwind_GetIP", "in_dep"])
def test_dead_code_may_have_the_name_of_an_outside_function(library, linker, name):
    library.write({"c.c": f"void last(void); void {name}(void) {{ last(); }}"})
    library.write({"dep.c": "void in_dep(void) {}"})
    library.run("cc", "-c", "-fPIC", "-fvisibility=hidden", "c.c")
    library.run("cc", "-shared", "-fPIC", "dep.c", "-o", "libdep.so")
    flags = f"-fuse-ld={linker}", "-Wl,--gc-sections", "-shared-libgcc", "-L.", "-ldep"
    assert "12" in link_both(library, "a.o", "b.o", "c.o", *flags, parts=("--parts", 3))[1]


@each_linker
def test_a_program_that_uses_a_function_gets_its_link_warning(library, linker):
    warning = '__asm__(".section .gnu.warning.api; .string \\"api is unsafe\\"; .previous");'
    library.edit("a.c", "int api(int n)", f"{warning} int api(int n)")
    library.run("cc", "-c", "-fPIC", "a.c")
    link_both(library, "a.o", "b.o", f"-fuse-ld={linker}")
    merged, split = ("api is unsafe" in library.run("cc", "main.c", f"{folder}/libx.so").stderr
                     for folder in ("merged", "split"))
    assert split == merged and (merged or linker != "bfd")


@needs("gdb")
@each_linker
def test_a_debugger_reads_the_real_variables_after_dlopen(library, linker):
    library.write({"open.c": """
        #include <dlfcn.h>
        int main() { return ((int (*)(int))dlsym(dlopen("./libx.so", RTLD_NOW), "api"))(1); }
    """})
    library.run("cc", "open.c", "-ldl", "-o", "open")
    library.run("cc", "-c", "-g", "-fPIC", "a.c", "b.c")
    link = "cc", "-shared", f"-fuse-ld={linker}", "a.o", "b.o", "-o", "libx.so"
    library.cleave("split", *APART, "--", *link)
    commands = "set breakpoint pending on", "break b", "run", "print step"
    shown = library.run("gdb", "-nx", "-batch", *(f"-ex={each}" for each in commands), "open")
    assert "$1 = 3" in shown.stdout


DEAD_CODE = {
    "plain": "void dead_start() { dead_end(); }",
    "catching": "inline void in() { try { dead_end(); } catch (...) {} } void dead() { in(); }",
    "own-section": '__attribute__((section(".own"))) void dead_start() { dead_end(); }',
    "described": """
        void dead_start() { dead_end(); }
        __asm__(".section facts,\\"awo\\",@progbits,.text; .quad _Z10dead_startv; .previous");
    """,
}


@each_linker
@pytest.mark.parametrize("kind", DEAD_CODE)
def test_what_only_collected_code_imports_need_not_resolve(library, linker, kind):
    # mold collects no section whose name is a word.
    dead = DEAD_CODE[kind].replace("facts", ".facts" if linker == "mold" else "facts")
    library.write({"c.cpp": f"void dead_end(); {dead}"})
    library.write({"d.cpp": "void nowhere(); void dead_end() { nowhere(); }"})
    library.run("c++", "-c", "-fPIC", "-fvisibility=hidden", "c.cpp", "d.cpp")
    words = "a.o", "b.o", "c.o", "d.o", "-lstdc++", f"-fuse-ld={linker}", "-Wl,--gc-sections"
    driver = "cc", "-Wl,-z,now,--allow-shlib-undefined"
    assert "12" in link_both(library, *words, driver=driver, parts=("--parts", 4))[1]


def test_code_that_the_linker_keeps_unforeseen_still_reaches_other_parts(library):
    library.write({
        "c.c": """
            __attribute__((visibility("hidden"))) void last(void), (*volatile chosen)(void);
            void unforeseen(void) { chosen = last; }
        """,
        "own/ld": '#!/bin/sh\nexec ld "$@" --undefined=unforeseen\n',
    })
    (library / "own/ld").chmod(0o755)
    library.run("cc", "-c", "-fPIC", "-fvisibility=hidden", "c.c")
    words = "a.o", "b.o", "c.o", "-Bown/", "-Wl,--gc-sections"
    assert "12" in link_both(library, *words, parts=("--parts", 3))[1]
    assert re.search(r"U last\.cleave", library.run("nm", "-D", "split/libx.c.so").stdout)
    assert re.search(r"T last\.cleave", library.run("nm", "-D", "split/libx.b.so").stdout)


@each_linker
def test_a_library_without_start_files_may_define_init_itself(library, linker):
    library.run("cc", "-c", "-fPIC", "-Dfirst=_init", "-Dlast=_fini", "a.c", "b.c")
    _, printed = link_both(library, "a.o", "b.o", "-nostartfiles", f"-fuse-ld={linker}")
    assert (printed[0], printed[-1]) == ("first", "last")


@each_linker
@pytest.mark.parametrize("more", [[], ["-Wl,--version-script=x.map,--gc-sections"]])
def test_defsym_gives_a_second_name_inside_and_out(library, linker, more):
    library.write({"c.c": "int inner(int); int second_c(int n) { return inner(n); }"})
    library.edit("main.c", "int api(int),", "int second_b(int), second_c(int),")
    library.edit("main.c", "api(3)", "second_b(1) * second_c(2)")
    library.run("cc", "-c", "-fPIC", "c.c")
    assigned = "-Wl,--defsym=second_b=b,--defsym,inner=b,--defsym=second_number=0x10"
    names, printed = link_both(library, "a.o", "b.o", "c.o", f"-fuse-ld={linker}", assigned, *more)
    assert "77" in printed and any(name.startswith("second_number") for name in names)


@needs("ld.lld")
def test_defsym_may_add_an_offset(library):
    library.write({"c.c": "int pair[] = {5, 6};"}).run("cc", "-c", "-fPIC", "c.c")
    library.edit("main.c", "int api(int),", "extern int other; int")
    library.edit("main.c", "api(3)", "other")
    words = "a.o", "b.o", "c.o", "-fuse-ld=lld", "-Wl,--defsym=other=pair+4"
    assert "6" in link_both(library, *words, driver=("cc", "-fPIC"), parts=("--parts", 3))[1]


@pytest.mark.parametrize("assignment", ["x=api+b", "x=api*2", "b=api"])
def test_any_other_defsym_is_refused(library, assignment):
    link = "cc", "-shared", "a.o", "b.o", f"-Wl,--defsym={assignment}", "-o", "libx.so"
    assert assignment in library.cleave("split", "--parts", 2, "--", *link, status=2).stderr


@each_linker
def test_a_linker_script_may_list_the_objects(library, linker):
    library.write({"objects.list": 'INPUT("a.o")\nINPUT("b.o")'})
    assert "12" in link_both(library, "objects.list", f"-fuse-ld={linker}")[1]


def test_a_linker_script_may_give_the_versions(library):
    library.write({"versions.ld": "VERSION { V1 { global: api; local: *; }; }"})
    assert link_both(library, "a.o", "b.o", "versions.ld")[0] == ["V1", "api@@V1"]


@pytest.mark.parametrize("more", ["INPUT(-lm)", "SECTIONS { .x : {} }", "VERSION { {*;}; }"])
def test_a_script_that_lists_objects_and_says_more_is_refused(library, more):
    library.write({"mixed.ld": f"INPUT(b.o) {more}"})
    link = "cc", "-shared", "a.o", "mixed.ld", "-o", "libx.so"
    assert "mixed.ld: error" in library.cleave("split", "--parts", 2, "--", *link, status=2).stderr


@linkers("gold", "lld", "mold")
@pytest.mark.parametrize("mode", ["--no-whole-archive", "--whole-archive"])
def test_objects_after_start_lib_are_taken_by_need(library, linker, mode):
    library.write({"idle.c": "int idle;"}).run("cc", "-c", "-fPIC", "idle.c")
    lib = f"-Wl,{mode},--start-lib", "idle.o", "b.o", "-Wl,--end-lib,--no-whole-archive"
    names, _ = link_both(library, "a.o", *lib, f"-fuse-ld={linker}")
    assert "b" in names and ("idle" in names) == (linker == "gold" and mode == "--whole-archive")


@each_linker
@pytest.mark.parametrize("kinds", [("inline", "inline"), ("inline", ""), ("", "inline")])
def test_exclude_libs_treats_a_copy_that_loses_as_the_linker_does(library, linker, kinds):
    for name, kind in zip(["one", "two"], kinds):
        library.write({f"{name}.cpp": f"{kind} int f() {{ return 1; }} int (*{name})() = f;"})
        library.run("c++", "-c", "-fPIC", f"{name}.cpp")
        library.run("ar", "rc", f"lib{name}.a", f"{name}.o")
    archives = "-Wl,--whole-archive", "libone.a", "libtwo.a", "-Wl,--no-whole-archive"
    loser = "libtwo.a" if kinds[1] else "libone.a"
    words = "a.o", "b.o", *archives, f"-fuse-ld={linker}", f"-Wl,--exclude-libs,{loser}"
    is_exported = linker == "lld" or (linker == "bfd" and all(kinds))
    assert ("_Z1fv" in link_both(library, *words)[0]) == is_exported


SHOWS_VALUE = """
    int printf(const char *, ...);
    %s int value;
    __attribute__((constructor)) static void show(void) { printf("value %%d\\n", value); }
"""
WEAK = "__attribute__((weak)) "


def link_files(project, linker, line, **sources):
    """Each source gives an object and an archive. Returns what the library says of `value`."""
    for name, text in sources.items():
        project.write({f"{name}.c": text}).run("cc", "-c", "-fPIC", "-fcommon", f"{name}.c")
        project.run("ar", "rc", f"{name}.a", f"{name}.o")
    _, lines = link_both(project, "a.o", "b.o", *line.split(), f"-fuse-ld={linker}", parts=APART)
    return [int(line.split()[1]) for line in lines if line.startswith("value")]


@each_linker
@pytest.mark.parametrize("line", [
    "user.o data.a", "data.a user.o", "user.o weak.a", "user.o weak.o",
])
def test_a_common_symbol_gets_the_value_that_the_linker_would_find(library, linker, line):
    sources = dict(user=SHOWS_VALUE % "", data="int value = 7;", weak=WEAK + "int value = 7;")
    values = link_files(library, linker, line, **sources)
    finds_it = linker == "mold" or (linker, line) == ("bfd", "user.o data.a")
    assert values == [7 if finds_it else 0] or linker == "lld"  # whose releases differ


@pytest.mark.parametrize("linker, line", [
    ("bfd", "user.o"), ("bfd", "-Wl,-u,mine,--exclude-libs,user.a user.a"),
    pytest.param("mold", "user.o", marks=needs("ld.mold")),
])
def test_a_common_symbol_may_give_way_to_the_c_library(library, linker, line):
    """There `optind` starts at 1."""
    user = "#define value optind\nint mine;" + SHOWS_VALUE % ""
    values = link_files(library, linker, line, user=user)
    assert values == [int(line == "user.o")]


@linkers("bfd")
def test_dead_code_may_want_a_hidden_name_that_only_the_c_library_has(library, linker):
    hidden = '__attribute__((visibility("hidden")))'
    dead = f"{hidden} int getline(void); {hidden} int dead(void) {{ return getline(); }}"
    link_files(library, linker, "dead.o spare.a -Wl,--gc-sections", dead=dead, spare="int spare;")


def test_the_bounds_of_a_section_are_not_those_that_a_library_exports(library):
    walker = """
        extern int __start_list[] SCOPE, __stop_list[] SCOPE;
        static int entry __attribute__((used, section("list")));
        long length(void) { return __stop_list - __start_list; }
    """
    library.write({"other.c": walker})
    visible = "-Wl,-z,start-stop-visibility=default"
    library.run("cc", "-shared", "-fPIC", "-DSCOPE=", visible, "other.c", "-o", "libother.so")
    own = '#define SCOPE __attribute__((visibility("hidden")))' + walker
    library.write({"own.c": own}).run("cc", "-c", "-fPIC", "own.c")
    link = "cc", "-shared", "a.o", "b.o", "own.o", "-L.", "-lother", "-o", "libx.so"
    library.cleave("split", *APART, "--", *link)
    assert "length" in exports(library, "libx.so")


@linkers("lld")
@pytest.mark.parametrize("flag, value", [("--fortran-common", 7), ("--no-fortran-common", 0)])
def test_lld_may_be_told_whether_a_common_symbol_pulls(library, linker, flag, value):
    sources = dict(user=SHOWS_VALUE % "", data="int value = 7;")
    assert link_files(library, linker, f"user.o data.a -Wl,{flag}", **sources) == [value]


@each_linker
@pytest.mark.parametrize("line", ["user.o weak.a data.a", "user.o data.a weak.o -zmuldefs"])
def test_a_name_pulls_the_member_that_the_linker_would(library, linker, line):
    sources = dict(user=SHOWS_VALUE % "extern", data="int value = 7;", weak=WEAK + "int value = 1;")
    values = link_files(library, linker, line, **sources)
    assert values == [1 if "weak.a" in line else 7] or linker == "mold"  # whose releases differ


@each_linker
@pytest.mark.parametrize("text", ["int value = 1;", "extern int value; int *pointer = &value;"])
def test_a_library_that_is_not_needed_neither_shadows_nor_pulls(library, linker, text):
    library.write({"idle.c": text}).run("cc", "-shared", "-fPIC", "idle.c", "-o", "libidle.so")
    shadows = "extern" not in text
    line = f"-Wl,--as-needed -L. -lidle {'user.o' if shadows else ''} data.a"
    sources = dict(user=SHOWS_VALUE % "extern", data=SHOWS_VALUE % "int value = 7;")
    values = link_files(library, linker, line, **sources)
    if linker == "bfd" or (linker == "mold" and not shadows):
        assert values == ([7, 7] if shadows else [])


@each_linker
@pytest.mark.parametrize("file", ["user.o", "user.a"])
def test_a_file_that_is_named_twice_is_linked_twice(library, linker, file):
    line = f"-Wl,--whole-archive {file} {file} -Wl,--no-whole-archive"
    values = link_files(library, linker, line, user=SHOWS_VALUE % "static")
    assert values == [0, 0] or (linker, file) == ("mold", "user.a")


def test_an_object_that_is_named_twice_clashes_with_itself(library):
    link = "cc", "-shared", "a.o", "b.o", "b.o", "-o", "libx.so"
    done = library.cleave("split", *APART, "--", *link, status=1)
    assert "multiple definition of b" in done.stderr


@needs("clang", "ld.lld")
@pytest.mark.parametrize("name", ["count", "libcount.a"])
def test_an_archive_that_objects_ask_for_must_be_in_the_command(project, name):
    asks = f'#pragma comment(lib, "{name}")\n#pragma comment(lib, "pthread")\nint next(), b();'
    project.write({
        "a.c": asks + "int api(void) { next(); return b(); }",
        "b.c": asks + "int b(void) { return next(); }",
        "count.c": '__attribute__((visibility("hidden"))) int next() { static int n; return ++n; }',
        "main.c": SOURCES["main.c"],
    })
    project.run("clang", "-c", "-fPIC", "a.c", "b.c", "count.c")
    project.run("ar", "rc", "libcount.a", "count.o")
    words = "a.o", "b.o", "-fuse-ld=lld", "-L."
    done = project.cleave("split", *APART, "--", "cc", "-shared", *words, "-o", "x.so", status=2)
    assert done.stderr.count("error") == 1 and f"static library '{name}'" in done.stderr
    assert link_both(project, *words, "-lcount", parts=APART)[1] == ["2"]


@linkers("gold", "lld")
@pytest.mark.parametrize("visibility", ["default", "hidden"])
def test_safe_folding_spares_functions_that_another_part_compares(project, linker, visibility):
    project.write({
        "a.c": """
            int one(int), two(int);
            __attribute__((visibility("default"))) int api(void) {
                int (*volatile first)(int) = one, (*volatile second)(int) = two;
                return first == second;
            }
        """,
        "b.c": "int one(int n) { return n * 7; } int two(int n) { return n * 7; }",
        "main.c": SOURCES["main.c"],
    })
    flags = "-fPIC", "-ffunction-sections", f"-fvisibility={visibility}"
    project.run("cc", "-c", *flags, "a.c", "b.c")
    words = "a.o", "b.o", f"-fuse-ld={linker}", "-Wl,--icf=safe"
    assert link_both(project, *words, parts=APART)[1] == ["0"]


@each_linker
@needs("ld.gold")
def test_the_linkers_own_names_are_exported_as_before(library, linker):
    library.write({"dep.c": "int dep;"})
    library.run("cc", "-shared", "-fuse-ld=gold", "dep.c", "-o", "libdep.so")
    flags = f"-fuse-ld={linker}", "-Wl,-Bsymbolic,--no-as-needed", "-L.", "-ldep"
    assert ("_end" in link_both(library, "a.o", "b.o", *flags)[0]) == (linker != "mold")


@each_linker
def test_the_linkers_own_names_keep_their_default_version(library, linker):
    library.write({"all.map": "V1 { global: *; };"})
    flags = f"-fuse-ld={linker}", "-Wl,--version-script=all.map"
    assert ("_end@@V1" in link_both(library, "a.o", "b.o", *flags)[0]) == (linker == "gold")


@each_linker
def test_the_flags_of_libtool_and_of_old_makefiles_are_honoured(library, linker):
    library.write({"names": "api\n"})
    flags = "-Wl,-retain-symbols-file,names,-R,/opt/one,-R/opt/two,-z,interpose,-y,b"
    link_both(library, "a.o", "b.o", f"-fuse-ld={linker}", flags)
    assert "/opt/one:/opt/two" in library.run("readelf", "-d", "split/libx.b.so").stdout


def build_both(project, driver, *words):
    for folder, splitter in ("merged", []), ("split", [CLEAVE, "split", *APART, "--"]):
        (project / folder).mkdir()
        project.run(*splitter, *driver, "-shared", "a.o", "b.o", *words, "-o", f"{folder}/libx.so")
    project.run(*driver, "main.c", "-Lmerged", "-lx", "-o", "app")


@needs("clang", "llvm-profdata")
@pytest.mark.parametrize("flag", ["-fprofile-instr-generate", "-fprofile-generate"])
@pytest.mark.parametrize("more", [[], ["-Wl,--version-script=x.map"]])
def test_clangs_profile_counts_the_same(library, flag, more):
    shared = "inline int odd(int n) { if (n % 2) return 1; return 0; }"
    library.write({
        "a.cpp": shared + 'int b(int); extern "C" int api(int n) { return odd(n) + b(n); }',
        "b.cpp": shared + "int b(int n) { return odd(n) + odd(n + 1); }",
    })
    library.run("clang", flag, "-O1", "-c", "-fPIC", "a.cpp", "b.cpp")
    build_both(library, ["clang", flag], *more)
    counts = []
    for folder in "merged", "split":
        library.run("./app", env={"LD_LIBRARY_PATH": folder, "LLVM_PROFILE_FILE": f"{folder}.raw"})
        merge = "llvm-profdata", "merge", "-text", f"{folder}.raw", "-o", "-"
        counts.append(sorted(library.run(*merge).stdout.split("\n\n")))
    assert "api" in str(counts[0]) and counts[1] == counts[0]


@needs("clang")
def test_each_part_registers_its_own_globals_with_the_sanitizer(library):
    driver = "clang", "-fsanitize=address"
    for name in "ab":
        source = "int in_X[1]; int X(int i) { return in_X[i]; }"
        library.write({f"{name}.c": source.replace("X", name)})
    library.write({"main.c": "int a(int), b(int); int main(int n) { return a(n & 1) + b(n / 2); }"})
    flags = "-fdata-sections", "-fsanitize-address-globals-dead-stripping"
    library.run(*driver, *flags, "-c", "-fPIC", "a.c", "b.c")
    assert "asan_globals" in library.run("readelf", "-SW", "a.o").stdout
    build_both(library, driver)
    env = {"LD_LIBRARY_PATH": "split", "ASAN_OPTIONS": "", "UBSAN_OPTIONS": ""}
    for arguments, name in ([], "in_a"), (["x"], "in_b"):
        report = library.run("./app", *arguments, env=env, status=None).stderr
        assert "global-buffer-overflow" in report and f"global variable '{name}'" in report


@needs("clang")
def test_each_part_registers_its_own_counters_with_a_fuzzer(library):
    library.run("clang", "-c", "-fPIC", "-fsanitize-coverage=inline-8bit-counters", "a.c", "b.c")
    library.write({"main.c": """
        int api(int), printf(const char *, ...);
        static char *ends[16], **end = ends;
        void __sanitizer_cov_8bit_counters_init(char *start, char *stop) {
            if (end == ends || end[-2] != start)
                *end++ = start, *end++ = stop;
        }
        int main() {
            int sum = api(3) * 0;
            for (; end > ends; end -= 2)
                for (char *counter = end[-2]; counter < end[-1]; counter++)
                    sum += *counter;
            printf("%d\\n", sum);
        }"""})
    assert int(link_both(library, "a.o", "b.o")[1][2]) > 8


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_the_command_may_compile_its_sources_too(project, compiler):
    project.write(SOURCES | {"in/a.txt": "int other(void) { return ANSWER + MORE; }"})
    project.write({"in/more.h": "#define MORE 1"})
    words = "-fPIC", "-pipe", "-g", "-DANSWER=1", "-Werror", "-MD", "a.c", "b.c"
    words += "-imacros", project / "in/more.h", "-x", "c", "in/a.txt"
    parts = "--pin", "b.c=mine", "--parts", 3
    assert "other" in link_both(project, *words, driver=[compiler], parts=parts)[0]
    first = {path.name: path.read_bytes() for path in (project / "split").iterdir()}
    assert {"libx.mine.so", "libx.d"} < set(first) and len(first) == 5
    link_both(project, *words, driver=[compiler], parts=parts)
    assert first == {path.name: path.read_bytes() for path in (project / "split").iterdir()}


@pytest.mark.parametrize("compiler, flag, text", [
    ("gcc", "-specs", "*unused:\n-lm\n\n"),
    pytest.param("clang", "--config", "-O1", marks=needs("clang")),
])
def test_a_file_stays_with_the_drivers_flag_that_names_it(library, compiler, flag, text):
    library.write({"settings": text, "v.map": "V { global: *; };"})
    words = flag, library / "settings", "a.o", "b.o", "-Wl,--version-script=v.map"
    assert link_both(library, *words, driver=[compiler])[0]


def test_a_source_that_does_not_compile_fails_as_it_would(project):
    project.write(SOURCES | {"b.c": "nonsense"})
    link = "cc", "-shared", "-fPIC", "a.c", "b.c", "-o", "libx.so"
    assert "b.c:1" in project.cleave("split", "--parts", 2, "--", *link, status=1).stderr
    assert not list(project.root.glob("*libx*"))


@linkers("bfd", "gold", "lld")
def test_the_parts_need_no_newer_glibc_than_the_merged_library(library, linker):
    link_both(library, "a.o", "b.o", f"-fuse-ld={linker}")
    merged, split = (
        library.run("nm", "-Du", *(library / folder).iterdir()).stdout
        for folder in ("merged", "split")
    )
    assert set(re.findall("GLIBC_.*", split)) == set(re.findall("GLIBC_.*", merged))
    assert "w _dl_find_object\n" in split


def test_a_file_that_is_linked_as_raw_bytes_is_refused_with_a_way_out(library):
    link = "cc", "-shared", "a.o", "b.o", "-Wl,-b,binary,x.map,-b,default", "-o", "libx.so"
    assert "ld -r -b binary" in library.cleave("split", "--parts", 2, "--", *link, status=2).stderr


@each_linker
@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_copies_of_inline_code_are_dropped_with_all_that_describes_them(project, compiler, linker):
    """Only c.o has no debug information, so it alone drops copies that its own part has."""
    project.write({"copies.cpp": program_text("inline_copies.cpp"), "main.c": """
        int a(int), b(int), c(int), d(int), printf(const char *, ...);
        int main() { for (int i = 0; i < 6; i++) printf("%d ", a(i) + b(i) + c(i) + d(i)); }
    """})
    flags = ["-std=c++17", "-O2", "-fPIC"]
    if compiler == "clang++":  # GCC's own link of these fails
        flags += ["-fpatchable-function-entry=2", "-fstack-size-section"]
    for name in "abcd":
        own = f"-DNAME={name}", "-g0" if name == "c" else "-g3", "-o", f"{name}.o"
        project.run(compiler, *flags, *own, "-c", "copies.cpp")
    pins = [f"--pin={pin}" for pin in ("a.o=one", "c.o=one", "b.o=two", "d.o=two")]
    link_both(project, f"-fuse-ld={linker}", "a.o", "b.o", "c.o", "d.o", "-lstdc++", parts=pins)
