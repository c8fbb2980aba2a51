#!/usr/bin/env python3
"""Times cleave, which CLEAVE names, beside its peers in one run, and prints a table of ratios."""

import argparse
import itertools
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import synth
from lazy import lazy_parts
from measure import CLEAVE, best, once, row
from splitting import splitting

ROUNDS = 5
FOLDER_NUMBERS = itertools.count()


@cache
def project(scratch, sources, libraries):
    root = scratch / f"{sources}"
    libs = synth.plan(sources, libraries)
    for files in synth.c_files, synth.cmake_files, synth.meson_files, synth.gn_files:
        synth.write(root, files(libs))
    synth.write(root, synth.cleave_files(libs, use_glob=False))
    return root


def cold(root, *command):
    """A trial that generates into a new folder, named by the command's last word."""

    def trial():
        folder = f"out{next(FOLDER_NUMBERS)}"
        cost = once([*command, folder], cwd=root)
        shutil.rmtree(root / folder)
        return cost

    return trial


def generation(scratch):
    root = project(scratch, 100_000, 1000)
    globbed = scratch / "globbed"
    libs = synth.plan(100_000, 1000)
    synth.write(globbed, synth.cleave_files(libs, use_glob=True))
    for name in [*synth.names(libs), "app"]:
        (globbed / name).symlink_to(root / name)
    once([CLEAVE, "gen"], cwd=root)
    once(["gn", "gen", "gn-out"], cwd=root)

    ours, gn, with_globs, again = best(
        ROUNDS,
        cold(root, CLEAVE, "gen", "-B"),
        cold(root, "gn", "gen"),
        cold(globbed, CLEAVE, "gen", "-B"),
        partial(once, [CLEAVE, "gen"], root),
    )
    row("Cold `gen` of 100,000 sources, against GN: CPU", ours.cpu, gn.cpu, "s", "1/3")
    row("The same: memory", ours.memory, gn.memory, "MiB", "1/2")
    row("With globs, against the cold run", with_globs.cpu, ours.cpu, "s", "1.5")
    row("With nothing changed, against the cold run", again.cpu, ours.cpu, "s", "1.5")
    loads = [partial(once, ["ninja", "-t", "rules"], root / out) for out in ("build", "gn-out")]
    ours, gn = best(ROUNDS, *loads)
    row("Ninja loading the files, against GN's", ours.cpu, gn.cpu, "s", "1")


def slow_peers(scratch):
    root = project(scratch, 100_000, 1000)
    (ours,) = best(ROUNDS, cold(root, CLEAVE, "gen", "-B"))
    for name, command in ("CMake", ["cmake", "-GNinja", "-B"]), ("Meson", ["meson", "setup"]):
        row(f"Cold `gen`, against {name}: CPU", ours.cpu, cold(root, *command)().cpu, "s", "")


def wide(scratch, libraries):
    """Libraries of 100 sources each, whose folders are links to one."""
    root = scratch / f"wide{libraries}"
    libs = synth.plan(100 * libraries, libraries)
    ((_, manifest),) = synth.cleave_files(libs, use_glob=False)
    empty = ["app/main.c", "one/include/api.h", *(f"one/{path}" for path in libs[0].sources)]
    synth.write(root, [(path, "") for path in empty])
    synth.write(root, [("cleave.lua", re.sub(r"include/lib\d+\.h", "include/api.h", manifest))])
    for lib in libs:
        (root / lib.name).symlink_to("one")
    return cold(root, CLEAVE, "gen", "-B")


def chain(scratch, depth):
    root = scratch / f"chain{depth}"
    manifest = f"""project {{ name = "chain" }}
        for i = {depth}, 1, -1 do
          library("l" .. i) {{ sources = "a.c", deps = i > 1 and "l" .. i - 1 }}
        end"""
    synth.write(root, [("a.c", ""), ("cleave.lua", manifest)])
    return cold(root, CLEAVE, "gen", "-B")


def many_programs(scratch, count):
    root = scratch / f"many{count}"
    manifest = f"""project {{ name = "many" }}
        local exports = {{}}
        for i = 1, {count} do
          exports[i] = "api_" .. i .. "_*"
          executable("p" .. i) {{ sources = "a.c", deps = "util", links = "m" }}
        end
        library "util" {{ kind = "static", sources = "*.c" }}
        library "x" {{ sources = "a.c", visibility = "computed",
                       exports = exports }}"""
    sources = [(f"s{i}.c", "") for i in range(count)]
    synth.write(root, [("a.c", ""), ("cleave.lua", manifest), *sources])
    return cold(root, CLEAVE, "gen", "-B")


def scaling(scratch):
    for work, large, small in (
        ("1,000,000 sources, against 100,000", wide(scratch, 10_000), wide(scratch, 1000)),
        ("A chain 5,000 deep, against 500", chain(scratch, 5000), chain(scratch, 500)),
        (
            "10,000 programs on one static library, and as many patterns, against 1,000",
            many_programs(scratch, 10_000),
            many_programs(scratch, 1000),
        ),
    ):
        large, small = best(3, large, small)
        row(f"{work}: CPU", large.cpu, small.cpu, "s", "about 10")
        row("The same: memory", large.memory, small.memory, "MiB", "about 10")


def checking(root, files):
    """A trial of the build's check step alone."""
    synth.write(root, files)
    once([CLEAVE, "check"], cwd=root)
    return partial(once, [CLEAVE, "step-check", "stamp"], root / "build")


def programs(scratch, count):
    """Each takes the same functions and variables from one static library."""
    root = scratch / f"programs{count}"
    library = "".join(f"int v{i}; int f{i}(void) {{ return v{i}; }}\n" for i in range(50))
    synth.write(root, [("util.c", library), ("main.c", "int f0(); int main() { return f0(); }")])
    once(["cc", "-c", "main.c"], cwd=root)
    manifest = f"""project {{ name = "programs" }}
        library "util" {{ kind = "static", sources = "util.c" }}
        for i = 1, {count} do executable("p" .. i) {{ objects = "main.o", deps = "util" }} end"""
    return checking(root, [("cleave.lua", manifest)])


def patterns(scratch, count):
    """Each function has a pattern in `exports`, and calls one that a suppression excuses."""
    source = "".join(
        f"int api_{i}_x(void), gone_{i}_x(void); int api_{i}_x(void) {{ return gone_{i}_x(); }}\n"
        for i in range(count)
    )
    manifest = f"""project {{ name = "patterns" }}
        local exports = {{}}
        for i = 0, {count - 1} do
          exports[i + 1] = "api_" .. i .. "_*"
          suppress {{ code = "missing-export", symbol = "*one_" .. i .. "_?", reason = "bench" }}
        end
        library "low" {{ sources = "low.c" }}
        library "x" {{ sources = "x.c", deps = "low", visibility = "computed",
                       exports = exports }}"""
    low = "".join(f"int gone_{i}_x(void) {{ return 0; }}\n" for i in range(count))
    files = [("x.c", source), ("low.c", low), ("cleave.lua", manifest)]
    return checking(scratch / f"patterns{count}", files)


def check_scaling(scratch):
    for work, make, size in (
        ("The check of 3,000 programs on one static library, against 300", programs, 300),
        ("The check with 10,000 patterns and symbols of each kind, against 1,000", patterns, 1000),
    ):
        large, small = best(ROUNDS, make(scratch, 10 * size), make(scratch, size))
        row(f"{work}: CPU", large.cpu * 1000, small.cpu * 1000, "ms", "about 10")


def logged_time(root, skip=0):
    """From Ninja's log: milliseconds spent checking, those spent in all, and the log's length."""
    lines = (root / "build/.ninja_log").read_text().splitlines()
    edges = [line.split("\t") for line in lines[max(skip, 1) :]]
    spent = [(int(end) - int(start), output) for start, end, _, output, _ in edges]
    checking = sum(ms for ms, output in spent if output.endswith((".symbols", "/checked")))
    return checking, sum(ms for ms, _ in spent), len(lines)


def checks(scratch):
    root = project(scratch, 1000, 10)
    once([CLEAVE, "build", "-j1"], cwd=root)
    checking, everything, length = logged_time(root)
    row("Checks, against a full build of 1,000 sources", checking, everything, "ms", "0.03")
    edits = []
    for number in range(ROUNDS):
        time.sleep(0.1)
        with (root / "lib000/d0/s0.c").open("a") as source:
            source.write(f"int added{number};\n")
        once([CLEAVE, "build", "-j1"], cwd=root)
        checking, everything, length = logged_time(root, length)
        edits.append((checking, everything))
    checking, everything = map(statistics.median, zip(*edits))
    row("Checks, against the rebuild after one edit", checking, everything, "ms", "50 ms of checks")


def real_checks(scratch):
    """The first check of a new build, with no parse cached."""
    sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("support", "real")]
    from real_projects import CmakeProject, configure

    for name in "glog", "spdlog", "c10":
        root = configure(CmakeProject(scratch / name), name).root
        build = once(["ninja", "-Cout"], root)
        command = ["env", f"XDG_CACHE_HOME={root}/cache", CLEAVE, "check", "--cmake", "out"]
        first = once(command, root, statuses=(0, 1))
        work = f"First `check --cmake` on {name}, against its build: CPU"
        row(work, first.cpu, build.cpu, "s", "1/3")


def archives(_):
    folder = subprocess.check_output(["llvm-config", "--libdir"], text=True).strip()
    files = sorted(Path(folder).glob("libLLVM*.a"))
    plan, audit, nm = best(
        3,
        partial(once, [CLEAVE, "plan", "--parts", "4", "--max-size", "30%", *files]),
        partial(once, [CLEAVE, "audit", *files], statuses=(1,)),
        partial(once, ["llvm-nm", "-p", *files]),
    )
    row("`plan` on LLVM's archives, against `llvm-nm -p`: wall", plan.wall, nm.wall, "s", "20")
    row("`audit` on the same: wall", audit.wall, nm.wall, "s", "1/2")


def gpu_code(_):
    sys.path.append(str(Path(__file__).parents[1] / "real"))
    import pytest
    from gpu_packages import cuobjdump, curand

    try:
        file, peer = curand(), cuobjdump()
    except pytest.skip.Exception as skip:
        print(f"| `report` on GPU code | not run: {skip.msg} | | | |")
        return
    commands = [CLEAVE, "report", file], [peer, "-lelf", "-lptx", file]
    ours, theirs = best(ROUNDS, *(partial(once, command) for command in commands))
    work = "`report` on `libcurand_static.a`, against `cuobjdump -lelf -lptx`: CPU"
    row(work, ours.cpu * 1000, theirs.cpu * 1000, "ms", "1/10")
    row("The same: memory", ours.memory, theirs.memory, "MiB", "300 MB")


def main():
    groups = generation, slow_peers, scaling, checks, check_scaling, real_checks, archives
    groups += gpu_code, splitting, lazy_parts
    groups = {group.__name__: group for group in groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(groups))
    chosen = parser.parse_args().groups or groups
    if unknown := set(chosen) - set(groups):
        parser.error(f"unknown group: {', '.join(unknown)}")
    print("| Work | cleave | Compared with | Ratio | Target, at most |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="cleave-bench-") as scratch:
        for name in chosen:
            groups[name](Path(scratch))


if __name__ == "__main__":
    main()
