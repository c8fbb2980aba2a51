"""What a lazy part costs while it is unused, and once it is bound."""

import os
import statistics
import subprocess

import synth
from measure import CLEAVE, once, row

FUNCTIONS = 1000
STARTS = 2000
ROUNDS = 30
WAYS = {
    "automatic": "-Dboundary=automatic",
    "marked and used by another": "-Ddeps=heavy",
    "marked": "-Dboundary=marked",
}

MANIFEST = """project { name = "lazy" }
    library "x" {
      sources = { "core.cpp", "more.cpp", option { name = "heavy", default = true } and "heavy.c" },
      visibility = "default",
      boundary = option { name = "boundary", default = "marked" },
      parts = {
        part "core" { match = "core.cpp" },
        part "more" { match = "more.cpp", deps = option { name = "deps", default = "core" } },
        part "heavy" { rest = true, lazy = true },
      },
    }
    executable "start" { sources = "start.c", deps = "x" }"""

CORE = """#include <string>
    extern "C" int core(int n) { return (int)std::to_string(n).size(); }"""

# Prints the picoseconds that a call of each function takes, at best.
CALLS = f"""#include <stdio.h>
    #include <time.h>
    int more(int), f0(int);
    enum {{ CALLS = 10000000 }};
    #define TIME(function) \\
        __attribute__((noinline, aligned(64))) static double time_##function(double best) {{ \\
            clock_t start = clock(); \\
            for (int i = 0; i < CALLS; i++) function(i); \\
            double taken = (clock() - start) * 1e12 / CLOCKS_PER_SEC / CALLS; \\
            return taken < best ? taken : best; \\
        }}
    TIME(f0) TIME(more)
    int main(void) {{
        double lazy = 1e9, plain = 1e9;
        for (int i = 0; i < {ROUNDS}; i++) lazy = time_f0(lazy), plain = time_more(plain);
        printf("%f %f", lazy, plain);
    }}"""


def microseconds(program):
    _, status, usage = os.wait4(os.posix_spawn(program, [program], {}), 0)
    if status:
        raise SystemExit(f"{program} failed")
    return (usage.ru_utime + usage.ru_stime) * 1e6


def lazy_parts(scratch):
    root = scratch / "lazy"
    heavy = "".join(f"int f{i}(int n) {{ return n + {i + 1}; }}\n" for i in range(FUNCTIONS))
    files = {
        "cleave.lua": MANIFEST,
        "core.cpp": CORE,
        "more.cpp": 'extern "C" int more(int n) { return n + 1; }',
        "heavy.c": heavy,
        "start.c": "int core(int); int main(void) { return core(1) - 1; }",
        "calls.c": CALLS,
    }
    synth.write(root, files.items())
    for number, (way, flag) in enumerate(WAYS.items()):
        folders = [root / f"{number}-{has}" for has in ("true", "false")]
        for folder, has in zip(folders, ("true", "false")):
            flags = ["--buildtype=release", flag, f"-Dheavy={has}"]
            once([CLEAVE, "build", "-B", folder, *flags], cwd=root)
        times = [[microseconds(folder / "bin/start") for folder in folders] for _ in range(STARTS)]
        work = f"Start-up with an unused lazy part, {way}, against no such part: CPU"
        row(work, *map(statistics.median, zip(*times)), "µs", "1.05")

    lib = folders[0] / "lib"
    once(["cc", "-O2", "calls.c", f"-L{lib}", "-lx", f"-Wl,-rpath,{lib}", "-o", "calls"], cwd=root)
    ours, theirs = map(float, subprocess.check_output([root / "calls"]).split())
    row("A bound call into a lazy part, against a PLT call", ours, theirs, "ps", "1.3")
