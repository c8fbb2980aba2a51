"""Plans for Debian's archives."""

import re
from pathlib import Path

import pytest

from harness import needs, program_text, run
from plans import part_of

LIMITS = ("--parts", 4, "--max-size", "30%")
INEXACT = (*LIMITS, "--inexact")

MANIFEST = """
    project { name = "llvm", version = "14.0.0" }
    library "llvm" {
      objects = "@LIBDIR@/libLLVM*.a",
      links = { "stdc++", "m", "z3", "z", "tinfo", "xml2", "curl", "edit", "ffi", "pfm" },
      deps = "polly",
      public = { include_dirs = "@INCLUDEDIR@" },
      parts = include "plan.lua",
    }
    library "polly" { sources = "polly.cpp", visibility = "default" }
    executable "compile" { sources = "compile.c", deps = "llvm" }
"""


def llvm_folder(flag):
    return run("llvm-config-14", flag).stdout.strip()


def llvm_archives():
    return sorted(Path(llvm_folder("--libdir")).glob("libLLVM*.a"))


def cut_according_to_nm(plan, archives):
    """The symbols that some part needs and only another defines, having checked the `deps`."""
    parts = part_of(plan)
    defined = {part["name"]: set() for part in plan["parts"]}
    needed = {name: set() for name in defined}
    for line in run("nm", "-APg", "--quiet", *archives).stdout.splitlines():
        member, symbol, kind = line.split()[:3]
        part = parts[Path(member[:-2].replace("[", "(") + ")").name]
        if kind not in "wv" or plan["boundary"] == "automatic":
            (needed if kind in "Uwv" else defined)[part].add(symbol)
    anywhere, cut = set().union(*defined.values()), set()
    for part in plan["parts"]:
        imports = (needed[part["name"]] & anywhere) - defined[part["name"]]
        assert imports <= set().union(*(defined[dep] for dep in part["deps"]))
        cut |= imports
    return len(cut)


@needs("llvm-config-14")
def test_llvm_splits_in_four_with_a_small_cut(project):
    assert project.json("plan", *llvm_archives(), *LIMITS)["boundary"] == "automatic"
    plan = project.json("plan", *llvm_archives(), *INEXACT)
    assert plan["boundary"] == "marked" and len(plan["waived"]) == 3
    assert plan["cut_symbols"] == cut_according_to_nm(plan, llvm_archives()) <= 4010
    sizes = [part["size"] for part in plan["parts"]]
    assert len(sizes) == 4 and max(sizes) <= 0.3 * sum(sizes)
    assert project.json("plan", *llvm_archives(), *INEXACT, "-j", 1) == plan


@needs("llvm-config-14")
def test_llvms_plan_links_and_compiles_ir(project):
    manifest = MANIFEST.replace("@LIBDIR@", llvm_folder("--libdir"))
    project.write({
        "cleave.lua": manifest.replace("@INCLUDEDIR@", llvm_folder("--includedir")),
        "plan.lua": project.cleave("plan", *llvm_archives(), *INEXACT, "--format", "lua").stdout,
        "polly.cpp": "void getPollyPluginInfo() {}",
        "compile.c": program_text("llvm_compile.c"),
        "answer.ll": "define i32 @main() { ret i32 42 }",
    })
    project.cleave("run", "compile", "--", project / "answer.ll", project / "answer.o")
    loaded = project.run("ldd", "build/bin/compile").stdout
    names = re.findall(r'^  part "(\w+)"', (project / "plan.lua").read_text(), re.M)
    assert len(names) == 4 and all(f"lib{name}.so" in loaded for name in names)
    project.run("cc", "answer.o", "-o", "answer")
    project.run("./answer", status=42)
    assert project.json("plan", "llvm", *INEXACT)["moved"] == 0


def debian_archive(name):
    found = [*Path("/usr/lib").glob(f"*-linux-gnu/{name}"),
             *Path("/usr/lib").glob(f"python3.11/config-*/{name}")]
    if not found:
        pytest.skip(f"needs {name}")
    return found[0]


def test_libcrypto_is_refused_with_its_cycle_explained(project):
    flags = (debian_archive("libcrypto.a"), "--max-size", "30%", "--boundary", "marked")
    done = project.cleave("plan", *flags, status=1)
    assert "a cycle of" in done.stderr and "would break it up" in done.stderr
    assert "`--boundary automatic` would give 4 parts" in done.stderr
    cycle = project.json("plan", *flags, status=1)["inseparable"]
    assert len(cycle["members"]) > 500 and 0 < len(cycle["references"]) < 60


def test_grpc_has_a_marked_plan(project):
    plan = project.json("plan", debian_archive("libgrpc.a"), *LIMITS)
    assert plan["boundary"] == "marked" and plan["cut_symbols"] <= 600


# The best of 24 runs of gpmetis on each graph of objects, for Debian 12.
METIS = {"libpython3.11-pic.a": 669, "libcrypto.a": 952, "libcurl.a": 275, "libarchive.a": 168,
         "libgrpc.a": 448, "LLVM": 3466}


@needs("llvm-config-14")
def test_automatic_plans_cut_no_more_in_total_than_metis(project):
    total = 0
    for name in METIS:
        archives = llvm_archives() if name == "LLVM" else [debian_archive(name)]
        plan = project.json("plan", *archives, *LIMITS, "--boundary", "automatic")
        sizes = [part["size"] for part in plan["parts"]]
        assert len(sizes) == 4 and max(sizes) <= 0.3 * sum(sizes)
        assert plan["cut_symbols"] == cut_according_to_nm(plan, archives)
        total += plan["cut_symbols"]
    assert total <= sum(METIS.values())
