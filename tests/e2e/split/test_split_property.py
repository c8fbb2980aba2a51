"""Libraries full of traps, split at random, must behave as their merged link does.

A seed chooses the traps, how they are compiled, their order, the link's flags and the parts.
SPLIT_SEEDS=100 tries more seeds than the suite has time for.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import needs
from random_splits import SEEDS, TRAPS, cycle_sources, split_at_random, units_of

SONAME = "libx.so.1"
LINKERS = ["bfd", "gold", "lld", "mold"]

SCRIPTS = {
    "none": None,
    "anonymous": "{ global: api_*; getpagesize; local: *; };",
    "named": "X_1 { global: api_[a-l]*; getpagesize; local: *; }; X_2 { api_[m-z]*; } X_1;",
    "open": "X_1 { api_[a-l]*; }; X_2 { local: from_*; } X_1;",
}


@dataclass
class Toolchain:
    c: str
    cxx: str
    linkers: list
    runner: tuple = ()
    has_glibc: bool = True


GCC = Toolchain("gcc", "g++", LINKERS)
CLANG = Toolchain("clang", "clang++", LINKERS)
QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
ARM = Toolchain("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", ["bfd", "gold"], QEMU)
MUSL = Toolchain("musl-gcc", None, ["bfd"], has_glibc=False)


class Library:
    def __init__(self, project, toolchain, seed):
        self.project, self.toolchain = project.copy(TRAPS), toolchain
        chance = self.chance = random.Random(seed)
        self.script = chance.choice(list(SCRIPTS))
        self.collects = chance.random() < 0.4
        self.compile_flags = [
            "-fPIC",
            "-w",
            *["-DHAS_GLIBC"] * toolchain.has_glibc,
            chance.choice(["-O0", "-O2"]),
            chance.choice(["-g", "-g0"]),
            chance.choice(["-fvisibility=default", "-fvisibility=hidden", "-fvisibility=hidden"]),
            chance.choice(["-fplt", "-fplt", "-fno-plt"]),
            *["-ffunction-sections", "-fdata-sections"] * self.collects,
        ]
        self.traps = self.choose_traps()
        self.objects, self.members = [], []
        for trap in self.traps:
            self.compile_trap(trap)
        rings = cycle_sources(chance)
        project.write(rings)
        self.objects += [self.compile(name, 0) for name in rings]
        chance.shuffle(self.objects)
        chance.shuffle(self.members)
        project.run("ar", "rcs", "libmembers.a", *self.members)

    def choose_traps(self):
        traps = {path.name for path in TRAPS.glob("*.c*")} - {"main.c"}
        if not self.toolchain.cxx:
            traps = {trap for trap in traps if trap.endswith(".c")}
        if not self.toolchain.has_glibc:
            traps -= {"indirect.c", "versions.c"}
        if self.script not in ("named", "open"):
            traps -= {"versions.c"}
        if not self.collects:
            traps -= {"dead_code.c"}
        return [t for t in sorted(traps) if t == "program.c" or self.chance.random() < 0.8]

    def compile(self, source, unit):
        is_cxx = source.endswith(".cpp")
        compiler = [self.toolchain.cxx, "-std=c++17"] if is_cxx else [self.toolchain.c]
        output = f"{Path(source).stem}_{unit}.o"
        defines = [f"-DUNIT={unit}", f"-DPRIORITY={self.chance.randrange(3)}"]
        self.project.run(*compiler, *self.compile_flags, *defines, "-c", source, "-o", output)
        return output

    def compile_trap(self, trap):
        for unit in units_of(trap):
            is_member = trap == "archived.c" and unit >= 3
            (self.members if is_member else self.objects).append(self.compile(trap, unit))

    def link_command(self, linker):
        chance, toolchain = self.chance, self.toolchain
        flags = [f"-fuse-ld={linker}", "-shared", f"-Wl,-soname,{SONAME}", "-Wl,-z,defs"]
        if SCRIPTS[self.script]:
            # From release 16, lld refuses a script that names what the library lacks.
            name = "getpagesize;" * ("libc_names.c" in self.traps)
            self.project.write({"x.map": SCRIPTS[self.script].replace("getpagesize;", name)})
            flags += ["-Wl,--version-script=x.map"]
        flags += ["-Wl,--gc-sections"] * self.collects
        flags += ["-Wl,--wrap=wrapped,--wrap=atoi"] * ("wrapped.c" in self.traps)
        flags += chance.choice([[], [], ["-Wl,-Bsymbolic"], ["-Wl,-Bsymbolic-functions"]])
        flags += chance.choice([[], ["-Wl,-z,now"]]) + chance.choice([[], ["-Wl,--as-needed"]])
        flags += chance.choice([[], ["-Wl,--exclude-libs,ALL"]])
        if toolchain.cxx and chance.random() < 0.15:
            flags += ["-static-libstdc++", "-Wl,--exclude-libs,libstdc++.a"]
        libraries = ["-L.", "-lmembers", "-pthread", "-ldl"]
        # mold gives a common symbol its first size, not its largest, so the trap would overrun it.
        objects = sorted(self.objects, key=lambda name: (linker, name) == ("mold", "common_1.o"))
        return [toolchain.cxx or toolchain.c, *flags, *objects, *libraries]

    def split(self, command):
        names = self.objects + [f"libmembers.a({member})" for member in self.members]
        return split_at_random(self.project, self.chance, names, command)

    def build_program(self, name, *flags):
        entries = " ".join(f"X({Path(trap).stem})" for trap in self.traps + ["ring"])
        self.project.run(self.toolchain.c, "main.c", f"-DENTRIES={entries}", "-o", name, *flags)

    def output(self, folder, *command):
        environment = {"LD_LIBRARY_PATH": folder}
        return self.project.run(*self.toolchain.runner, *command, env=environment).stdout


def exports(project, path):
    listed = project.run("nm", "-D", "--defined-only", "--extern-only", path).stdout
    return sorted(line.split(maxsplit=1)[1] for line in listed.splitlines())


def needed(project, path):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", project.run("readelf", "-d", path).stdout)


def compare(library, linker):
    project = library.project
    merged, split = f"merged-{linker}", f"split-{linker}"
    command = library.link_command(linker)
    for folder in merged, split:
        (project / folder).mkdir()
        (project / folder / "libx.so").symlink_to(SONAME)
    project.run(*command, "-o", f"{merged}/{SONAME}")
    plan = library.split([*command, "-o", f"{split}/{SONAME}"])
    assert exports(project, f"{split}/{SONAME}") == exports(project, f"{merged}/{SONAME}")

    model = library.chance.choice([["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]])
    for folder in merged, split:
        flags = [f"-fuse-ld={linker}", *model, f"-L{folder}", "-lx"]
        library.build_program(f"{folder}/app", *flags)
    assert needed(project, f"{split}/app") == needed(project, f"{merged}/app")
    expected = library.output(merged, f"{merged}/app")
    assert "leaving" in expected
    assert library.output(split, f"{merged}/app") == expected
    assert library.output(split, f"{split}/app") == expected
    assert library.output(merged, f"{split}/app") == expected

    expected = library.output("", "./host", f"{merged}/libx.so")
    # The first part has only the user's run path, so it cannot find the others by itself.
    others = [part["file"] for part in plan["parts"][1:]]
    for path in [f"{split}/libx.so", *library.chance.sample(others, bool(others))]:
        assert library.output("", "./host", path) == expected


def cases(name, toolchain, seeds, *programs):
    return [
        pytest.param(toolchain, f"{name}{seed}", id=f"{name}-{seed}", marks=needs(*programs))
        for seed in range(SEEDS or seeds)
    ]


@pytest.mark.parametrize(
    "toolchain, seed",
    cases("gcc", GCC, 3, "ld.gold", "ld.lld", "mold")
    + cases("clang", CLANG, 2, "clang", "ld.gold", "ld.lld", "mold")
    + cases("aarch64", ARM, 2, ARM.cxx, "qemu-aarch64")
    + cases("musl", MUSL, 2, "musl-gcc"),
)
def test_a_random_split_behaves_as_the_merged_link(project, toolchain, seed):
    library = Library(project, toolchain, seed)
    library.build_program("host", "-DLOADS_LATE", "-rdynamic", "-ldl")
    for linker in toolchain.linkers:
        compare(library, linker)
