"""All of LLVM as one library, split and merged, with GNU ld."""

import itertools
import shutil
import statistics
import subprocess
from functools import partial
from pathlib import Path

import synth
from measure import CLEAVE, best, once, peak_of_tree, row

ROUNDS = 5
EDITS = itertools.count()

MANIFEST = """project {{ name = "llvm" }}
    library "llvm" {{
      objects = "{folder}/libLLVM*.a",
      sources = "edited.c",
      links = {{ "stdc++", "m", "z3", "z", "tinfo", "xml2", "curl", "edit", "ffi", "pfm" }},
      allow_undefined = "*Polly*",
      split = option {{ name = "split", default = true }},
      parts = include "plan.lua",
    }}"""


def llvm_folder():
    return Path(subprocess.check_output(["llvm-config", "--libdir"], text=True).strip())


def link(output, *objects):
    archives = sorted(llvm_folder().glob("libLLVM*.a"))
    whole = ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]
    return ["c++", "-fuse-ld=bfd", "-shared", *objects, *whole, "-o", output]


def edit(root, name="edited", adds_function=False):
    """Changes the body of a function."""
    number = next(EDITS)
    added = f'__attribute__((visibility("hidden"))) void added{number}(void) {{}}\n'
    text = f"int {name}(void) {{ return {number}; }}\n" + (added if adds_function else "")
    synth.write(root, [(f"{name}.c", text)])


def compile_edit(root, name="edited", adds_function=False):
    edit(root, name, adds_function)
    once(["cc", "-fPIC", "-c", f"{name}.c"], cwd=root)


def in_one_command(root):
    merged = partial(once, link("merged.so", "edited.o"), root)
    four = [CLEAVE, "split", "--parts", "4", "--", *link("four/llvm.so", "edited.o")]

    def afresh(measure):
        shutil.rmtree(root / "four", ignore_errors=True)
        (root / "four").mkdir()
        return measure(four, root)

    ours, theirs = best(ROUNDS, partial(afresh, once), merged)
    row("`split` of LLVM in four, against the merged link: wall", ours.wall, theirs.wall, "s", "1")
    memory = afresh(peak_of_tree), peak_of_tree(link("merged.so", "edited.o"), root)
    row("The same: memory of all processes", *memory, "MiB", "2")


def after_an_edit(root):
    """Each part has a file of its own to edit, since the parts differ in size."""
    names = [f"edited{part}" for part in range(8)]
    for name in names:
        compile_edit(root, name)
    objects = [f"{name}.o" for name in names]
    pins = [f"--pin={name}.o={name}" for name in names]
    eight = [CLEAVE, "split", "--parts", "8", *pins, "--", *link("eight.so", *objects)]
    once(eight, cwd=root)

    def relink(name, adds_function=False):
        compile_edit(root, name, adds_function)
        return once(eight, root)

    merged = partial(once, link("merged.so", *objects), root)
    theirs, *ours = best(ROUNDS, merged, *(partial(relink, name) for name in names))
    walls = [each.wall for each in ours]
    label = "After an edit, `split` in eight, against merged: mean of the parts"
    row(label, statistics.mean(walls), theirs.wall, "s", "0.2")
    row("The same: slowest part", max(walls), theirs.wall, "s", "")
    walls = [relink(name, adds_function=True).wall for name in names]
    row("The same, if the edit adds a function: mean", statistics.mean(walls), theirs.wall, "s", "")


def in_a_manifest(root):
    synth.write(root, [("cleave.lua", MANIFEST.format(folder=llvm_folder()))])
    archives = sorted(llvm_folder().glob("libLLVM*.a"))
    flags = ["--parts", "8", "--boundary", "marked", "--inexact", "-o", "plan.lua"]
    once([CLEAVE, "plan", *archives, *flags], root)
    builds = [[CLEAVE, "build", "-B", name, "-D", f"split={name}"] for name in ("on", "off")]
    for build in builds:
        once(build, cwd=root)
    ours, theirs = best(ROUNDS, *(lambda b=build: edit(root) or once(b, root) for build in builds))
    row("After an edit, eight marked parts, against merged", ours.wall, theirs.wall, "s", "0.2")


def splitting(scratch):
    root = scratch / "llvm"
    compile_edit(root)
    in_one_command(root)
    after_an_edit(root)
    in_a_manifest(root)
