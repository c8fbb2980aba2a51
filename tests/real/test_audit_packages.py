"""cleave audit on Debian's own builds of LLVM and PyTorch."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from harness import needs, run

TORCH = sorted(Path("/usr/lib").glob("*/lib[tc][o1][r0]*.so.1.13"))


def dynamic_names(path, which):
    return set(run("nm", "-D", "--format=just-symbols", which, path).stdout.split())


def hidden_symbols_that_cross(archives):
    """By readelf alone: what an archive needs of the others, and none of them would export."""
    defined, hidden, needed = defaultdict(set), defaultdict(set), defaultdict(set)
    for archive in archives:
        for line in run("readelf", "-sW", archive).stdout.splitlines():
            match line.split():
                case [_, _, _, _, "GLOBAL" | "WEAK" | "UNIQUE" as binding, visibility, where, name]:
                    if where != "UND":
                        defined[name].add(archive)
                    elif binding != "WEAK":
                        needed[name].add(archive)
                    if visibility == "HIDDEN":
                        hidden[name].add(archive)
    return {
        name
        for name, users in needed.items()
        for user in users - defined[name]
        if defined[name] and (user in hidden[name] or defined[name] <= hidden[name])
    }


@needs("llvm-config-14")
def test_the_hidden_symbols_that_cross_llvms_archives_are_those_that_readelf_shows(project):
    archives = sorted(Path(run("llvm-config-14", "--libdir").stdout.strip()).glob("libLLVM*.a"))
    findings = project.json("audit", *archives, status=1)["findings"]
    assert {finding["code"] for finding in findings} == {"missing-export"}
    assert {finding["symbol"] for finding in findings} == hidden_symbols_that_cross(archives)
    assert len(findings) == 1125


@pytest.mark.skipif(not TORCH, reason="needs libtorch1.13")
def test_the_core_of_libtorch_is_clean(project):
    core = [path for path in TORCH if "python" not in path.name]
    report = project.json("audit", *core)
    assert len(report["images"]) >= 3
    assert report["findings"] == report["skipped"] == []


@pytest.mark.skipif(not TORCH, reason="needs libtorch1.13")
def test_what_libtorch_python_is_faulted_for_binutils_confirms(project):
    [library] = [path for path in TORCH if "python" in path.name]
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", library).stdout)
    direct = set().union(*(dynamic_names(library.parent / n, "--defined-only") for n in needed))
    imports = dynamic_names(library, "--undefined-only")
    findings = project.json("audit", library, status=1)["findings"]
    assert {finding["code"] for finding in findings} == {"undeclared-dependency"}
    assert {finding["symbol"] for finding in findings} <= imports - direct
