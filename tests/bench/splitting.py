"""All of LLVM as one library, split and merged, with GNU ld."""

import itertools
import shutil
import subprocess
from functools import partial
from pathlib import Path

import synth
from measure import CLEAVE, best, once, peak_of_tree, row

ROUNDS = 3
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


def link(output):
    archives = sorted(llvm_folder().glob("libLLVM*.a"))
    whole = ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]
    return ["c++", "-fuse-ld=bfd", "-shared", "edited.o", *whole, "-o", output]


def edit(root):
    """Changes the body of a function."""
    synth.write(root, [("edited.c", f"int edited(void) {{ return {next(EDITS)}; }}\n")])


def compile_edit(root):
    edit(root)
    once(["cc", "-fPIC", "-c", "edited.c"], cwd=root)


def in_one_command(root):
    merged = partial(once, link("merged.so"), root)
    four = [CLEAVE, "split", "--parts", "4", "--", *link("four/llvm.so")]

    def afresh(measure):
        shutil.rmtree(root / "four", ignore_errors=True)
        (root / "four").mkdir()
        return measure(four, root)

    ours, theirs = best(ROUNDS, partial(afresh, once), merged)
    row("`split` of LLVM in four, against the merged link: wall", ours.wall, theirs.wall, "s", "1")
    memory = afresh(peak_of_tree), peak_of_tree(link("merged.so"), root)
    row("The same: memory of all processes", *memory, "MiB", "2")

    # The edit goes into a part of the largest size.
    together = ["--pin", "edited.o=core", "--pin", "libLLVMCore.a=core"]
    eight = [CLEAVE, "split", "--parts", "8", *together, "--", *link("eight.so")]
    once(eight, cwd=root)
    ours, theirs = best(ROUNDS, lambda: compile_edit(root) or once(eight, root), merged)
    row("After an edit, `split` in eight, against merged", ours.wall, theirs.wall, "s", "0.2")


def in_a_manifest(root):
    synth.write(root, [("cleave.lua", MANIFEST.format(folder=llvm_folder()))])
    archives = sorted(llvm_folder().glob("libLLVM*.a"))
    flags = ["--parts", "8", "--boundary", "marked", "-o", "plan.lua"]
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
    in_a_manifest(root)
