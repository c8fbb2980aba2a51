"""Making small libraries to plan, and reading plans."""

import subprocess
from pathlib import Path


def assemble(project, name, size=1000, uses=(), defines=(), hidden=(), weak=(), state=(),
             defines_name=True):
    """Writes NAME.o, of about `size` bytes, which defines NAME and refers to `uses`."""
    lines = [".section .rodata", f".zero {size}", ".text"]
    for symbol in [*[Path(name).name] * defines_name, *defines, *hidden]:
        lines += [f".globl {symbol}", f".type {symbol}, %function", f"{symbol}:"]
    for symbol in weak:
        lines += [f'.section .text.{symbol}, "axG", %progbits, {symbol}, comdat',
                  f".weak {symbol}", f".type {symbol}, %function", f"{symbol}:"]
    lines += [f".hidden {symbol}" for symbol in [*hidden, *state]]
    lines += [".data", *(f".quad {symbol}" for symbol in uses)]
    for symbol in state:
        lines += [f'.section .data.{symbol}, "awG", %progbits, {symbol}, comdat',
                  f".weak {symbol}", f".type {symbol}, %object", f"{symbol}: .quad {symbol}"]
    path = project / f"{name}.o"
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["as", "-o", path], input="\n".join(lines) + "\n", text=True, check=True)
    return f"{name}.o"


def objects(project, **graph):
    """objects(project, a="b c", b="", c=""): equal objects, each using those that it lists."""
    return [assemble(project, name, uses=uses.split()) for name, uses in graph.items()]


def layout(plan):
    """The members of each part, as a set of strings: {"a.o b.o", "c.o"}."""
    return {" ".join(sorted(part["members"])) for part in plan["parts"]}


def part_of(plan):
    return {member: part["name"] for part in plan["parts"] for member in part["members"]}
