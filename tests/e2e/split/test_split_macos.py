"""Split dylibs cannot be run here. What the loader would do is read from their tables instead, and
compared with the merged dylib's. SPLIT_SEEDS=20 tries more seeds."""

import json
import random
import re
from pathlib import Path

import pytest

from harness import needs
from random_splits import SEEDS, TRAPS, cycle_sources, split_at_random, tangled_line, units_of

USED = ["archived.c", "common.c", "hooks.c", "weak.c", "identity.cpp", "objects.cpp", "state.cpp"]
PRIVATE = re.compile(r"\.cleave\.\d+$|^_hooks_.*")
SYSTEM = """
    --- !tapi-tbd
    tbd-version: 4
    targets: [ arm64-macos, x86_64-macos ]
    install-name: /usr/lib/libSystem.B.dylib
    exports:
      - targets: [ arm64-macos, x86_64-macos ]
        symbols: [ dyld_stub_binder, _printf, _atexit, ___cxa_atexit, __tlv_bootstrap, _next_ticket,
                   ___cxa_guard_acquire, ___cxa_guard_release, _memset, _memcpy ]
    ...
"""

pytestmark = needs("clang", "ld64.lld", "llvm-objdump", "llvm-nm", "llvm-ar")


def dump(project, path, *flags):
    return project.run("llvm-objdump", "--macho", *flags, path).stdout


def exports(project, path):
    """Each name, with what the loader is told of it: weak, or per thread."""
    return dict(re.findall(r"^0x\w+ +(\S+) *(.*)", dump(project, path, "--exports-trie"), re.M))


def imports(project, path):
    """Each name, with the library that it is sought in."""
    listed = project.run("llvm-nm", "-mu", path).stdout
    return dict(re.findall(r"external (\S+) \((?:from )?([^)]*)\)", listed))


class Image:
    def __init__(self, project, path):
        self.bytes = (project / path).read_bytes()
        listed = project.run("llvm-nm", "--defined-only", path).stdout
        self.symbols = [(int(at, 16), name) for at, _, name in map(str.split, listed.splitlines())]
        commands = dump(project, path, "--private-headers")
        found = re.findall(r"sectname (\S+)\n.*\n +addr (\w+)\n +size (\w+)", commands)
        self.sections = {name: (int(at, 16), int(size, 16)) for name, at, size in found}
        binds = re.findall(r"(0x\w+) pointer .* (\S+)$", dump(project, path, "--bind"), re.M)
        self.binds = {int(at, 16): name for at, name in binds}

    def address(self, name):
        return next(at for at, known in self.symbols if known == name)

    def word(self, at):
        """These dylibs lie in memory as they do on disk."""
        return int.from_bytes(self.bytes[at : at + 8], "little")

    def functions(self, at, count):
        names = dict(self.symbols)
        return [names[self.word(at + 8 * i)] for i in range(count)]

    def hooks(self, section):
        at, size = self.sections.get(section, (0, 0))
        return self.functions(at, size // 8)


def hooks_run_by(umbrella, table, parts):
    """The functions in the lists that the umbrella's table leads to."""
    start, functions = umbrella.address(table), []
    end = min([at for at, _ in umbrella.symbols if at > start] + [start + 10**6])
    for at in range(start, end, 16):
        if at not in umbrella.binds:
            break
        name = umbrella.binds[at]
        part = next(part for part in parts if any(name == known for _, known in part.symbols))
        functions += part.functions(part.address(name), umbrella.word(at + 8))
    return functions


def compile_library(project, chance, driver):
    flags = ["-w", "-fno-exceptions", "-fno-stack-protector", chance.choice(["-O0", "-O2"])]
    flags += [chance.choice(["-fvisibility=default", "-fvisibility=hidden"])]
    rings = cycle_sources(chance)
    for name in "abc":
        rings[f"last_{name}.c"] = (
            f"static void first_{name}(void) {{}} static void second_{name}(void) {{}}"
            '__attribute__((used, section("__DATA,__mod_term_func,mod_term_funcs")))'
            f"static void *hooks[] = {{first_{name}, second_{name}}};"
        )
    project.copy(TRAPS).write(rings | {"libSystem.tbd": SYSTEM})
    objects, members = [], []
    for source, unit in [(r, 0) for r in rings] + [(t, u) for t in USED for u in units_of(t)]:
        stem = f"{Path(source).stem}_{unit}"
        # Each unit's hooks need names of their own, to be told apart.
        names = [f"-D{name}={name}_{stem}" for name in ("start", "start_early")]
        names += [f"-DUNIT={unit}", f"-DPRIORITY={chance.randrange(3)}"]
        names += ["-std=c++17", "-Xclang", "-main-file-name", "-Xclang", stem] * ("cpp" in source)
        project.run(*driver, *flags, *names, "-c", source, "-o", f"{stem}.o")
        (members if source == "archived.c" and unit >= 3 else objects).append(f"{stem}.o")
    chance.shuffle(objects)
    chance.shuffle(members)
    project.run("llvm-ar", "--format=darwin", "rcs", "libmembers.a", *members)
    return objects, members


@pytest.mark.parametrize("seed", range(SEEDS or 3))
def test_a_random_split_binds_and_exports_as_the_merged_dylib(project, seed):
    chance = random.Random(seed)
    driver = ["clang", f"--target={['arm64', 'x86_64'][seed % 2]}-apple-macos11"]
    objects, members = compile_library(project, chance, driver)
    driver += ["-fuse-ld=lld", "-nostdlib", "-L.", "-lSystem", "-Wl,-U,_absent"]
    flags = ["-dynamiclib", "-install_name", "@rpath/libx.dylib", "-Wl,-current_version,1.2"]
    flags += [[], ["-Wl,-dead_strip"], ["-Wl,-exported_symbol,_api_*"]][seed % 3]
    link = [*driver[:2], *flags, *objects, "libmembers.a", *driver[2:], "-o"]
    for folder in "merged", "split":
        (project / folder).mkdir()
    project.run(*link, "merged/libx.dylib")
    names = objects + [f"libmembers.a({member})" for member in members]
    plan = split_at_random(project, chance, names, [*link, "split/libx.dylib"])
    files = [part["file"] for part in plan["parts"]]

    offers = {file: exports(project, file) for file in files}
    offered = [item for offer in offers.values() for item in offer.items()]
    public = [(name, kind) for name, kind in offered if not PRIVATE.search(name)]
    # lld 22 exports common symbols that the list leaves out. A split keeps to the list.
    listed = "_api_" * ("-Wl,-exported_symbol,_api_*" in flags)
    expected = exports(project, "merged/libx.dylib").items()
    assert sorted(public) == sorted(item for item in expected if item[0].startswith(listed))
    assert not exports(project, "split/libx.dylib")
    owner = {name: Path(file).name for file in files for name in offers[file]}
    assert len(owner) == sum(map(len, offers.values()))

    outside = imports(project, "merged/libx.dylib")
    crossings = 0
    for file in files:
        for name, library in imports(project, file).items():
            crossings += name in owner
            assert owner[name].startswith(library) if name in owner else library == outside[name]
    assert crossings

    merged, umbrella = Image(project, "merged/libx.dylib"), Image(project, "split/libx.dylib")
    parts = [Image(project, file) for file in files]
    for section, table in ("__mod_init_func", "_initializers"), ("__mod_term_func", "_finalizers"):
        assert len(umbrella.hooks(section)) == 1 and not any(part.hooks(section) for part in parts)
        assert hooks_run_by(umbrella, table, parts) == merged.hooks(section)

    project.write({"app.c": "void api_ring(void); int main() { api_ring(); }"})
    project.run(*driver, "app.c", "-Lsplit", "-lx", "-o", "app")
    assert imports(project, "app")["_api_ring"] == "libx"
    assert dump(project, "app", "--dylibs-used").count("libx") == 1


@pytest.mark.parametrize("seed", range(SEEDS or 3))
def test_members_of_archives_start_in_the_merged_order(project, seed):
    chance = random.Random(seed)
    driver = ["clang", f"--target={['arm64', 'x86_64'][seed % 2]}-apple-macos11"]
    line = tangled_line(project, chance, driver, ["llvm-ar", "--format=darwin"])
    project.write({"libSystem.tbd": SYSTEM})
    link = [*driver, *LINK[2:5], *chance.choice([[], ["-Wl,-u,_f7"]]), *line, "libSystem.tbd", "-o"]
    project.run(*link, "merged.dylib")
    done = project.cleave("split", "--parts", 2, "--format", "json", "--", *link, "libx.dylib")
    parts = [Image(project, part["file"]) for part in json.loads(done.stdout)["parts"]]
    expected = Image(project, "merged.dylib").hooks("__mod_init_func")
    assert hooks_run_by(Image(project, "libx.dylib"), "_initializers", parts) == expected


@pytest.fixture
def small(project):
    sources = {"a.c": "int b(void); int a(void) { return b(); }", "b.c": "int b() { return 1; }"}
    project.write(sources | {"libSystem.tbd": SYSTEM})
    project.run(*LINK[:2], "-c", "a.c", "b.c")
    return project


LINK = ["clang", "--target=arm64-apple-macos11", "-fuse-ld=lld", "-nostdlib", "-dynamiclib"]
LINK += ["a.o", "b.o", "libSystem.tbd", "-Wl,-dead_strip", "-o", "libx.dylib"]


def test_an_edit_relinks_one_part_and_old_parts_are_removed(small):
    def split(parts):
        small.cleave("split", "--parts", parts, "--", *LINK)
        return {path.name: path.stat().st_ino for path in small.root.glob("*.dylib")}

    before = split(2)
    small.edit("b.c", "1", "2")
    small.run(*LINK[:2], "-c", "b.c")
    after = split(2)
    assert {name for name in after if after[name] != before[name]} == {"libx.dylib", "libx.b.dylib"}
    assert list(split(1)) == ["libx.dylib"]


@pytest.mark.parametrize("flag", ["-Wl,-flat_namespace", "-flat_namespace", "-Wl,-ObjC"])
def test_an_unknown_flag_is_refused_by_name(small, flag):
    assert flag in small.cleave("split", "--parts", 2, "--", *LINK, flag, status=2).stderr


@pytest.mark.parametrize(
    "user, name",
    [
        ('extern int b __attribute__((visibility("hidden"))); int a() { return b; }', "b"),
        ('extern int s __asm("section$start$__DATA$list"); int *a() { return &s; }', "__DATA$list"),
    ],
)
def test_what_cannot_cross_stays_together(small, user, name):
    small.write({"a.c": user, "b.c": '__attribute__((section("__DATA,list"))) int b = 1;'})
    small.run(*LINK[:2], "-c", "a.c", "b.c")
    done = small.cleave("split", "--pin", "a.o=one", "--pin", "b.o=two", "--", *LINK, status=1)
    assert f" {name}" in done.stderr
