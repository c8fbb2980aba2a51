"""What the property tests of `cleave split` share, whatever the format."""

import json
import os
import re

from harness import ROOT

TRAPS = ROOT / "tests" / "e2e" / "split" / "traps"
SEEDS = int(os.environ.get("SPLIT_SEEDS", 0))


def units_of(trap):
    return sorted(set(map(int, re.findall(r"UNIT == (\d)", (TRAPS / trap).read_text()))))


def cycle_sources(chance):
    """Files whose functions and data all refer to one another."""
    count = chance.randint(3, 5)
    declared = "".join(f"int ring_{i}(int); extern int ring_data_{i};\n" for i in range(count))
    sources = {}
    for i in range(count):
        callee, owner = chance.randrange(count), chance.randrange(count)
        sources[f"ring_{i}.c"] = (
            f'#include "trap.h"\n{declared}int ring_data_{i} = {i};\n'
            f"static int (*volatile next)(int) = ring_{(i + 1) % count};\n"
            f"int ring_{i}(int n) {{ return n ? next(n - 1) * 3 + ring_{callee}(n / 2) "
            f": ring_data_{owner}++; }}\n"
        )
    sources["ring_0.c"] += "ENTRY(ring) { SHOW(ring_0(6)); }\n"
    return sources


def split_at_random(project, chance, names, command):
    """Pins every file to a random part, and frees those that must stay with others."""
    count = chance.randint(2, 5)
    pins = {name: chance.randrange(count) for name in names}
    while True:
        parts = [
            f'part "p{part}" {{ match = {{ '
            + "".join(f'"{name}", ' for name in pins if pins[name] == part)
            + "} },\n"
            for part in sorted(set(pins.values()))
        ]
        project.write({"plan.lua": f"return {{\n{''.join(parts)}}}\n"})
        flags = ["--plan", "plan.lua", "--format", "json"]
        done = project.cleave("split", *flags, "--", *command, status=None)
        assert done.stdout, done.output
        plan = json.loads(done.stdout)
        if plan["fits"]:
            assert not done.stderr and len(plan["parts"]) > 1, done.stderr
            return plan
        for reference in plan["inseparable"]["references"]:
            for name in reference["used_by"], reference["defined_in"]:
                if pins.pop(name, None) is not None:
                    break
            else:  # they are bound through files that are already free
                pins.pop(next(n for n in plan["inseparable"]["members"] if n in pins))


def tangled_line(project, chance, compiler, archiver):
    """Objects and archives in any order, whose units use one another at random.

    Unit N has the function fN and the initialiser startN, which prints N. Some names have a home in
    more than one unit, as inline functions do. Returns the files, in the order of a link.
    """
    count = 14
    homes = {"u0.o": [0], "u1.o": [1], "liba.a": [], "libb.a": [], "libc_.a": []}
    archives = list(homes)[2:]
    for unit in range(2, count):
        homes[archives[unit % 3 if unit < 5 else chance.randrange(3)]].append(unit)
    shared = {f"g{i}": chance.sample(range(2, count), 2) for i in range(3)}
    for unit in range(count):
        own = [name for name in shared if unit in shared[name]]
        names = [f"f{other}" for other in range(count) if other != unit] + list(shared)
        used = chance.sample(names, chance.randint(2, 4) if unit < 2 else chance.randint(0, 3))
        lines = ['extern "C" {', "int printf(const char *, ...);"]
        lines += [f"__attribute__((used)) inline void {name}() {{}}" for name in own]
        lines += [f"void {name}();" for name in used]
        lines += [f"void f{unit}() {{ {''.join(f'{name}();' for name in used)} }}"]
        lines += [f'__attribute__((constructor)) void start{unit}() {{ printf("{unit} "); }} }}']
        project.write({f"u{unit}.cpp": "\n".join(lines)})
    project.run(*compiler, "-w", "-fno-exceptions", "-c", *[f"u{u}.cpp" for u in range(count)])
    for archive in archives:
        chance.shuffle(homes[archive])
        project.run(*archiver, "rcs", archive, *[f"u{unit}.o" for unit in homes[archive]])
    return chance.sample(list(homes), len(homes))
