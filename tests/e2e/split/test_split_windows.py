"""Split DLLs must behave, under wine, as their merged link does. SPLIT_SEEDS=20 tries more."""

import json
import random
import re
import struct
from pathlib import Path

import pytest

from harness import CLEAVE, needs, program_text, run
from random_splits import SEEDS, TRAPS, cycle_sources, split_at_random, tangled_line, units_of

GCC, GXX = "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-g++"
TARGET = "--target=x86_64-w64-mingw32"
MICROSOFT = ["archived.c", "common.c", "identity.cpp", "objects.cpp", "types.cpp"]
MICROSOFT += ["windows/grouped.c"]
GNU = [*MICROSOFT, "state.cpp", "hooks.c", "threads.c", "weak.c", "windows/module.c"]
TYPE_INFO = "class type_info {}; namespace std { using ::type_info; }"  # in place of an SDK's

pytestmark = needs(GXX, "llvm-objdump", "llvm-nm", "llvm-ar")


def mingw_file(name):
    return Path(run(GXX, f"-print-file-name={name}").stdout.strip()).resolve()


def output(project, program, folder):
    """What a program prints with the DLLs of that folder."""
    runtime = [mingw_file(name).parent for name in ("libstdc++-6.dll", "libwinpthread-1.dll")]
    path = ";".join(map(str, [project / folder, *runtime]))
    return project.run("wine", program, env={"WINEPATH": path}).stdout


def exports(project, dll):
    """Names and ordinals."""
    listed = project.run("llvm-objdump", "-p", dll).stdout.partition("Export Table:")[2]
    return re.findall(r"^ +(\d+) +(?:0x\w+|(?=.*forwarded)) *([^ (\n]*)", listed, re.M)


def offered(project, import_library):
    listed = project.run("llvm-nm", "-gj", "--defined-only", import_library).stdout.splitlines()
    own = re.compile(r"^$|:$|_head_|_iname|__nm_|DESCRIPTOR|THUNK_DATA")
    return sorted(name for name in listed if not own.search(name))


class Dll:
    def __init__(self, project, compiler, seed):
        self.project, self.compiler = project.copy(TRAPS), compiler
        chance = self.chance = random.Random(f"{compiler}{seed}")
        self.exports = ["marked", "automatic", "listed"][seed % 3]
        self.flags = ["-w", chance.choice(["-O0", "-O2"]), chance.choice(["-g", "-g0"])]
        self.flags += chance.choice([[], ["-ffunction-sections", "-fdata-sections"]])
        if compiler == "clang-cl":
            self.traps, self.exports = MICROSOFT, self.exports.replace("automatic", "listed")
        else:
            self.traps = GNU
        self.flags += ["-DMARKS_EXPORTS"] * (self.exports == "marked")
        rings = cycle_sources(chance)
        project.write(rings | {"typeinfo": TYPE_INFO})
        self.objects, self.members = [self.compile(name, 0) for name in rings], []
        for trap in self.traps:
            for unit in units_of(trap):
                is_member = trap == "archived.c" and unit >= 3
                (self.members if is_member else self.objects).append(self.compile(trap, unit))
        if compiler == "clang-cl":
            self.objects.append(self.compile("windows/startup.c", 0))
        chance.shuffle(self.objects)
        chance.shuffle(self.members)
        project.run("llvm-ar", "rcs", "libmembers.a", *self.members)
        self.entries = [Path(trap).stem for trap in self.traps] + ["ring"]
        listed = "".join(f"api_{name} @{9 + i * 2}\n" for i, name in enumerate(self.entries))
        project.write({"x.def": f"EXPORTS\n{listed}api_data DATA\nsecond_name = api_ring\n"})

    def compile(self, source, unit):
        made = f"{Path(source).stem}_{unit}.o"
        compiler = {
            "gcc": [GCC],
            "clang": ["clang", TARGET],
            "clang-cl": ["clang", "--target=x86_64-pc-windows-msvc", "-fno-threadsafe-statics",
                         "-fno-sized-deallocation"],
        }[self.compiler]
        if source.endswith(".cpp"):
            headers = mingw_file("include/c++")
            folders = {"clang": [headers, headers / "x86_64-w64-mingw32"], "clang-cl": ["."]}
            compiler += ["-std=c++17", *[f"-I{path}" for path in folders.get(self.compiler, [])]]
        defines = [f"-DUNIT={unit}", f"-DPRIORITY={self.chance.randrange(3)}"]
        self.project.run(*compiler, *self.flags, *defines, "-c", source, "-o", made)
        return made

    def link_command(self, linker):
        """With {} for the folder of the output."""
        chance, is_listed = self.chance, self.exports == "listed"
        if linker == "lld-link":
            flags = ["/dll", "/nodefaultlib", "/entry:start", *["/def:x.def"] * is_listed]
            flags += chance.choice([[], ["/debug"]])
            flags += ["/alternatename:__CxxFrameHandler3=__CxxFrameHandler"]
            flags += ["/alternatename:__std_terminate=abort"]
            libraries = ["libmembers.a", str(mingw_file("libmsvcrt.a"))]
            return [linker, *flags, *self.objects, *libraries, "/out:{}/x.dll"]
        driver = [GXX]
        if linker == "lld":
            driver = ["clang++", TARGET, "-fuse-ld=lld", f"-L{mingw_file('libgcc.a').parent}"]
        flags = ["-shared", "-pthread", "-Wl,--out-implib,{}/x.lib", *["x.def"] * is_listed]
        flags += chance.choice([[], ["-Wl,--gc-sections"]]) + chance.choice([[], [], ["-static"]])
        return [*driver, *flags, *self.objects, "-L.", "-lmembers", "-o", "{}/x.dll"]

    def build_program(self, name, *flags):
        entries = " ".join(f"X({entry})" for entry in self.entries)
        self.project.run(GCC, "windows/main.c", f"-DENTRIES={entries}", "-o", name, *flags)


def compare(dll, linker):
    project, merged, split = dll.project, f"merged-{linker}", f"split-{linker}"
    command = dll.link_command(linker)
    for folder in merged, split:
        (project / folder).mkdir()
    project.run(*[word.format(merged) for word in command])
    names = dll.objects + [f"libmembers.a({member})" for member in dll.members]
    split_at_random(project, dll.chance, names, [word.format(split) for word in command])
    assert len(exports(project, f"{merged}/x.dll")) > len(dll.entries)
    assert exports(project, f"{split}/x.dll") == exports(project, f"{merged}/x.dll")
    assert offered(project, f"{split}/x.lib") == offered(project, f"{merged}/x.lib")

    dll.build_program("old.exe", f"{merged}/x.lib")
    dll.build_program("new.exe", f"{split}/x.lib")
    expected = output(project, "old.exe", merged)
    assert "leaving" in expected
    assert output(project, "old.exe", split) == expected
    assert output(project, "new.exe", split) == expected
    assert output(project, "host.exe", split) == output(project, "host.exe", merged)


def cases(compiler, linkers, seeds, *programs):
    return [
        pytest.param(compiler, linkers, seed, id=f"{compiler}-{seed}", marks=needs(*programs))
        for seed in range(SEEDS or seeds)
    ]


@pytest.mark.parametrize(
    "compiler, linkers, seed",
    cases("gcc", ["bfd"], 3)
    + cases("clang", ["lld", "bfd"], 3, "clang", "ld.lld")
    + cases("clang-cl", ["lld-link"], 2, "clang", "lld-link"),
)
def test_a_random_split_behaves_as_the_merged_dll(project, wine, compiler, linkers, seed):
    dll = Dll(project, compiler, seed)
    dll.build_program("host.exe", "-DLOADS_LATE")
    for linker in linkers:
        compare(dll, linker)


def index_as_microsoft(archive):
    """As lib.exe and current llvm-ar do: each name once, and a second index, sorted by name."""
    old = archive.read_bytes()
    size, count = int(old[56:66]), int.from_bytes(old[68:72], "big")
    rest = old[68 + size + size % 2 :]
    if rest.startswith(b"/ "):
        return
    offers = {}
    names = old[72 + 4 * count :].split(b"\0")
    for name, place in zip(names, struct.unpack_from(f">{count}I", old, 72)):
        offers.setdefault(name + b"\0", place - (len(old) - len(rest)))
    members = sorted(set(offers.values()))

    def indexes(start):
        places = [start + place for place in offers.values()]
        gnu = struct.pack(f">{len(offers) + 1}I", len(offers), *places)
        own = struct.pack(f"<{len(members) + 1}I", len(members), *[start + p for p in members])
        numbers = [members.index(offers[name]) + 1 for name in sorted(offers)]
        own += struct.pack(f"<I{len(offers)}H", len(offers), *numbers)
        both = gnu + b"".join(offers), own + b"".join(sorted(offers))
        both = [index + b"\0" * (len(index) % 2) for index in both]
        return old[:8] + b"".join(old[8:56] + b"%-10d`\n" % len(index) + index for index in both)

    archive.write_bytes(indexes(len(indexes(0))) + rest)


@needs("clang", "ld.lld", "lld-link")
@pytest.mark.parametrize("seed", range(SEEDS) or [0, 1, 5, 6])
@pytest.mark.parametrize("linker", ["bfd", "lld", "lld-link"])
def test_members_of_archives_start_in_the_merged_order(project, wine, linker, seed):
    chance = random.Random(seed)
    compiler = ["clang", "--target=x86_64-pc-windows-msvc" if linker == "lld-link" else TARGET]
    line = tangled_line(project.copy(TRAPS), chance, compiler, ["llvm-ar"])
    project.write({"x.def": "EXPORTS\nf0\n" + chance.choice(["", "f9\nf6\n"])})
    required = chance.choice([[], [], ["f7"]])
    for archive in list(project.root.glob("*.a")) * (seed % 2):
        index_as_microsoft(archive)
    if linker != "lld-link":
        line.insert(chance.randrange(len(line)), "x.def")
    if linker == "bfd":
        line = ["-Wl,--start-group", *line, "-Wl,--end-group"]
    if linker == "lld-link":
        project.run(*compiler, "-c", "windows/startup.c")
        link = [linker, "/dll", "/nodefaultlib", "/entry:start", "/def:x.def", "/out:{}/x.dll"]
        link += [*[f"/include:{name}" for name in required], "startup.o", *line]
        link += [str(mingw_file("libmsvcrt.a"))]
    else:
        link = [*compiler, f"-fuse-ld={linker}", f"-L{mingw_file('libgcc.a').parent}", "-shared"]
        link += [*[f"-u{name}" for name in required], *line, "-o", "{}/x.dll"]
    for folder in "merged", "split":
        (project / folder).mkdir()
    project.run(*[word.format("merged") for word in link])
    project.cleave("split", "--parts", 2, "--", *[word.format("split") for word in link])
    host = 'void *LoadLibraryA(const char *); int main() { return !LoadLibraryA("x.dll"); }'
    project.write({"host.c": host}).run(GCC, "host.c", "-o", "host.exe")
    assert output(project, "host.exe", "split") == output(project, "host.exe", "merged") != ""


COPY = "__declspec(selectany) int v = 3;"
SLOT = "extern int v; __declspec(selectany) int *__imp_v = &v;"
ALIAS = 'extern int w; int *p = &w; _Pragma("comment(linker, \\"/alternatename:w=v\\")")'
CONFIG = "const struct { unsigned size; long long rest[39]; } _load_config_used = {320};"
# What sets a link apart: the sources of first.o, of last.o and of an idle member, and flags.
ODD_LINKS = {
    "import slot": ("__declspec(dllimport) int v; int g() { return v; }", SLOT + "int v;", SLOT),
    "exported copy": (COPY, "", COPY, "/export:v,DATA"),
    "alternate copy": (COPY, ALIAS, COPY),
    "load config": ("", CONFIG, ""),
    "copy of load config": ("", f"__declspec(selectany) {CONFIG}", ""),
    "bsd index": ("", "", ""),
    "text member": ("", "", ""),
    'quote "': ("", "", ""),
}


@needs("clang", "lld-link")
@pytest.mark.parametrize(
    "linker, kind", [("bfd", "import slot"), *[("lld-link", kind) for kind in ODD_LINKS]]
)
def test_an_odd_link_takes_the_members_that_the_merged_one_does(project, linker, kind):
    first, last, idle, *flags = ODD_LINKS[kind]
    sources = {"first": first, "last": last, "idle": f'{idle} char unwanted[] = "unwanted";'}
    sources |= {"api": "int needed(); __declspec(dllexport) int api() { return needed(); }"}
    padding = dict.fromkeys("abcdefgh", "")  # for last.o to have a high number
    sources |= {"needed": "int needed() { return 1; }"} | padding
    project.write({f"{name}.c": text for name, text in sources.items()} | {"t/needed.o": "notes"})
    target = TARGET if linker == "bfd" else "--target=x86_64-pc-windows-msvc"
    project.run("clang", target, "-w", "-c", *[f"{name}.c" for name in sources])
    members = ["idle.o", *["t/needed.o"] * (kind == "text member"), "needed.o"]
    style = "bsd" if kind == "bsd index" else "gnu"
    project.run("llvm-ar", f"--format={style}", "qcs", f"{kind}.a", *members)
    link = ["lld-link", "/dll", "/noentry", "/opt:noref", "/out:x.dll", *flags]
    link = [GCC, "-shared", "-ox.dll"] if linker == "bfd" else link
    link += ["api.o", "first.o", *[f"{name}.o" for name in padding], "last.o", f"{kind}.a"]
    project.run(*link)
    assert b"unwanted" not in (project / "x.dll").read_bytes()
    project.cleave("split", "--parts", 2, "--", *link)
    files = list(project.root.glob("*.dll"))
    assert len(files) == 3 and not any(b"unwanted" in file.read_bytes() for file in files)


@needs("clang", "lld-link")
def test_an_object_may_ask_for_a_library_that_the_command_names(project):
    asks = '#pragma comment(lib, "Foo")\nint b(); __declspec(dllexport) int a() { return b(); }'
    project.write({"a.c": asks, "b.c": "int b() { return 1; }", "sdk/README": ""})
    project.run("clang", "--target=x86_64-pc-windows-msvc", "-c", "a.c", "b.c")
    project.run("llvm-ar", "rcs", "sdk/foo-1.lib", "b.o")
    (project / "sdk/foo.lib").symlink_to("foo-1.lib")
    link = ["lld-link", "/dll", "/noentry", "a.o", "sdk/foo.lib", "/out:x.dll"]
    project.cleave("split", "--parts", 2, "--", *link)
    assert len(list(project.root.glob("*.dll"))) == 3


def test_an_archive_may_be_a_link_to_a_file_of_any_name(project):
    project.write({"a.c": "int b(); __declspec(dllexport) int a() { return b(); }"})
    project.write({"b.c": "int b() { return 1; }"}).run(GCC, "-c", "a.c", "b.c")
    project.run("llvm-ar", "rcs", "stored.s", "b.o")
    (project / "libb.a").symlink_to("stored.s")
    project.cleave("split", "--parts", 2, "--", GCC, "-shared", "a.o", "libb.a", "-o", "x.dll")
    assert [name for _, name in exports(project, "x.dll")] == ["a"]


@pytest.mark.parametrize("callee", ["b.o", "libb.a"])
def test_an_object_that_is_named_twice_starts_twice(project, wine, callee):
    start = 'int puts(const char *); __attribute__((constructor)) static void s() { puts("s"); }'
    project.write({
        "a.c": "int b(); __declspec(dllexport) int a() { return b(); }",
        "b.c": "int b() { return 0; }",
        "start.c": start,
        "main.c": "int a(); int main() { return a(); }",
    }).run(GCC, "-c", "a.c", "b.c", "start.c")
    project.run("llvm-ar", "rcs", "libb.a", "b.o")
    link = [GCC, "-shared", "start.o", "a.o", "start.o", callee, "-ox.dll"]
    link += ["-Wl,--out-implib,x.lib"]
    for splitter in [], [CLEAVE, "split", "--parts", 2, "--"]:
        project.run(*splitter, *link)
        project.run(GCC, "main.c", "x.lib", "-o", "main.exe")
        assert output(project, "main.exe", ".").split() == ["s", "s"]


def test_a_ready_made_export_table_is_refused(project):
    project.write({"a.c": "int a() { return 1; }", "b.c": "int b;", "x.def": "EXPORTS\na\n"})
    project.run(GCC, "-c", "a.c", "b.c")
    project.run("x86_64-w64-mingw32-dlltool", "-d", "x.def", "-e", "x.exp", "-D", "x.dll")
    link = [GCC, "-shared", "a.o", "b.o", "x.exp", "-o", "x.dll"]
    done = project.cleave("split", "--parts", 2, "--", *link, status=2)
    assert "x.exp: error: a split cannot take this export table apart" in done.stderr


def test_files_that_start_alike_may_have_the_same_weak_reference(project, wine):
    start = "struct A { virtual int f() = 0; }; struct B : A { int f() { return 2; } };"
    for name in "ab":
        project.write({f"{name}.cpp": f'{start} extern "C" int {name}() {{ return B().f(); }}'})
    project.run(GXX, "-c", "a.cpp", "b.cpp")
    first, second = re.findall(r"\.weak\..*", project.run("llvm-nm", "a.o", "b.o").stdout)
    assert first == second
    link = [GXX, "-shared", "a.o", "b.o", "-o", "x.dll", "-Wl,--out-implib,x.lib"]
    project.cleave("split", "--parts", 2, "--", *link)
    main = 'int a(), b(), printf(const char *, ...); int main() { printf("%d", a() + b()); }'
    project.write({"main.c": main}).run(GCC, "main.c", "x.lib", "-o", "main.exe")
    assert output(project, "main.exe", ".") == "4"


SOURCES = {
    "core.c": "int io(int); int core(int n) { return n ? io(n - 1) + 1 : 0; }",
    "io.c": "int core(int); int io(int n) { return core(n) + 10; }",
    "api.c": "int core(int); __declspec(dllexport) int api(void) { return core(2); }",
    "main.c": 'int api(), printf(const char *, ...); int main() { printf("%d", api()); }',
}
LINK = [GCC, "-shared", "core.o", "io.o", "api.o", "-o", "bin/x.dll", "-Wl,--out-implib,x.lib"]


@pytest.fixture
def small(project):
    project.write(SOURCES).run(GCC, "-c", "core.c", "io.c", "api.c")
    (project / "bin").mkdir()
    return project


def test_an_edit_relinks_one_part_and_old_parts_are_removed(small, wine):
    def split(parts):
        small.cleave("split", "--parts", parts, "--", *LINK)
        return {path.name: path.stat().st_ino for path in (small / "bin").iterdir()}

    before = split(3)
    small.run(GCC, "main.c", "x.lib", "-o", "app.exe")
    small.edit("io.c", "10", "20")
    small.run(GCC, "-c", "io.c")
    after = split(3)
    assert {name for name in after if after[name] != before[name]} == {"x.dll", "x.io.dll"}
    assert output(small, "app.exe", "bin") == "42"
    assert len(split(2)) == 3
    assert output(small, "app.exe", "bin") == "42"


def test_the_umbrella_has_the_resources_and_the_exports_that_have_no_name(small, wine):
    small.write(
        {
            "x.rc": 'STRINGTABLE { 7, "seven" }',
            "x.def": "EXPORTS\ncore @40 NONAME\nlength = msvcrt.strlen\n",
            "main.c": program_text("ordinals_and_resources.c"),
        }
    )
    small.run("x86_64-w64-mingw32-windres", "x.rc", "rc.o")
    small.run(GCC, "main.c", "-o", "app.exe")
    small.cleave("split", "--parts", 3, "--", *LINK, "rc.o", "x.def")
    assert output(small, "app.exe", "bin") == "5 11"


def test_a_member_of_an_import_library_has_one_copy(small, wine):
    """The link is as CMake writes it."""
    small.write(
        {
            "io.c": "int next(void), abs(int); int io(int n) { return abs(next()); }",
            "core.c": "int next(void), io(int); int core(int n) { return next() + io(n); }",
            "next.c": "int next(void) { static int count; return ++count; }",
            "c.def": "LIBRARY msvcrt.dll\nEXPORTS\nabs\n",
        }
    )
    small.run(GCC, "-c", "io.c", "core.c", "next.c")
    small.run("x86_64-w64-mingw32-dlltool", "-d", "c.def", "-l", "libmixed.a")
    small.run("llvm-ar", "rs", "libmixed.a", "next.o")
    flags = ["-Wl,--major-image-version,0,--minor-image-version,0", "-lkernel32", "-luuid"]
    small.cleave("split", "--parts", 3, "--", *LINK, "libmixed.a", *flags)
    small.run(GCC, "main.c", "x.lib", "-o", "app.exe")
    assert output(small, "app.exe", "bin") == "3"


def test_the_static_cxx_runtime_is_split_too(small, wine):
    source = """
        #include <iostream>
        #include <thread>
        thread_local std::string text = "x";
        extern "C" __declspec(dllexport) int api() {
            std::thread([] { std::cout << (text += "y") << 3.5; }).join();
            try { return std::stoi(text); } catch (const std::logic_error &) { return 7; }
        }
    """
    small.write({"api.cpp": source}).run(GXX, "-c", "api.cpp")
    small.cleave("split", "--parts", 4, "--", GXX, "-shared", "-static", *LINK[4:])
    small.run(GCC, "main.c", "x.lib", "-o", "app.exe")
    assert output(small, "app.exe", "bin") == "xy3.57"


@pytest.mark.parametrize("flag", ["-Wl,--wrap=io", "-Wl,--kill-at", "-Wl,--defsym=a=io"])
def test_an_unknown_flag_is_refused_by_name(small, flag):
    assert flag in small.cleave("split", "--parts", 2, "--", *LINK, flag, status=2).stderr
    assert not list((small / "bin").iterdir())


@needs("clang", "lld-link")
@pytest.mark.parametrize(
    "flags, pin, message",
    [
        (["/noentry", "/nodefaultlib", "/guard:cf"], "a.obj", "/guard:cf"),
        (["/noentry", "/defaultlib:libcmt"], "a.obj", "static C runtime"),
        (["/noentry", "/nodefaultlib"], "b.obj", "counter"),
    ],
)
def test_what_lld_link_cannot_carry_is_named(project, flags, pin, message):
    sources = {"a.c": "int counter;", "b.c": "extern int counter; int f() { return counter; }"}
    project.write(sources | {"c.c": "int g() { return 1; }"})
    for name in "abc":
        project.run("clang", "--target=x86_64-pc-windows-msvc", "-c", f"{name}.c", f"-o{name}.obj")
    pins = ["--parts", 2] if pin == "a.obj" else ["--pin", "a.obj=one", "--pin", f"{pin}=two"]
    link = ["lld-link", "/dll", *flags, "a.obj", "b.obj", "c.obj", "/out:x.dll"]
    done = project.cleave("split", *pins, "--", *link, status=2 if pin == "a.obj" else 1)
    assert message in done.stderr


@needs("clang", "ld.lld")
@pytest.mark.parametrize("is_listed", [False, True])
def test_members_start_in_the_same_order_past_the_export_limit(project, wine, is_listed):
    chance = random.Random(1)
    line = tangled_line(project, chance, ["clang", TARGET], ["llvm-ar"])
    link = ["clang", TARGET, "-fuse-ld=lld", f"-L{mingw_file('libgcc.a').parent}", "-shared"]
    link += ["x.def", *line, "many0.o", "many1.o", "-o", "{}/x.dll"]
    host = 'void *LoadLibraryA(const char *); int main() { return !LoadLibraryA("x.dll"); }'
    project.write({"host.c": host}).run(GCC, "host.c", "-o", "host.exe")
    for folder, each in ("merged", 1), ("split", 33000):
        listed = "EXPORTS\nf9\nf6\n"
        for file in range(2):
            names = [f"n{file}_{i}" for i in range(each)]
            code = "".join(f".globl {name}\n{name}: ret\n" for name in names)
            marks = "".join(f'.ascii " -export:{name}"\n' for name in names * (not is_listed))
            listed += "".join(f"{name}\n" for name in names * is_listed)
            project.write({f"many{file}.s": f"{code}.section .drectve\n{marks}"})
        project.write({"x.def": listed}).run("clang", TARGET, "-c", "many0.s", "many1.s")
        (project / folder).mkdir()
        command = [word.format(folder) for word in link]
        project.cleave("split", "--", *command) if folder == "split" else project.run(*command)
    assert len(list((project / "split").glob("*.dll"))) > 2
    assert output(project, "host.exe", "split") == output(project, "host.exe", "merged") != ""


@needs("clang", "ld.lld")
def test_a_dll_past_the_export_limit_serves_programs(project, wine):
    """Nothing is marked, so all 70,000 functions are exports. Each calls one in the next file."""
    files, each = 4, 17500
    for file in range(files):
        lines = [
            f".globl f{file}_{i}\nf{file}_{i}: "
            + (f"jmp f{file + 1}_{i}\n" if file + 1 < files else f"lea {i}(%rcx), %eax\nret\n")
            for i in range(each)
        ]
        project.write({f"many{file}.s": "".join(lines)})
    project.write(
        {
            "state.c": "int ready, f0_5(int);"
            "__attribute__((constructor)) static void start(void) { ready = f0_5(1); }",
            "main.c": "extern int ready; int f0_17499(int), f3_2(int), printf(const char *, ...);"
            'int main() { printf("%d %d %d", ready, f0_17499(1), f3_2(1)); }',
        }
    )
    sources = [f"many{file}.s" for file in range(files)] + ["state.c"]
    project.run(GCC, "-c", *sources, "main.c")
    objects = [source[:-1] + "o" for source in sources]
    link = [GCC, "-shared", *objects, "-o", "x.dll", "-Wl,--out-implib,libx.dll.a"]
    plan = json.loads(project.cleave("split", "--format", "json", "--", *link).stdout)
    assert len(plan["parts"]) == 2
    assert len([name for name in offered(project, "libx.dll.a") if name[0] == "f"]) == files * each
    lld = ["clang", TARGET, "-fuse-ld=lld", f"-L{mingw_file('libgcc.a').parent}"]
    for driver in [GCC], lld:
        project.run(*driver, "main.o", "-L.", "-lx", "-o", "app.exe")
        assert output(project, "app.exe", ".") == "6 17500 3"
