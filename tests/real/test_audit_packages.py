"""cleave audit on Debian's own builds of LLVM and PyTorch."""

import re
from pathlib import Path

import pytest

from harness import needs, run

TORCH = sorted(Path("/usr/lib").glob("*/lib[tc][o1][r0]*.so.1.13"))


def dynamic_names(path, which):
    return set(run("nm", "-D", "--format=just-symbols", which, path).stdout.split())


@needs("llvm-config-14")
def test_llvm_has_1125_hidden_symbols_that_cross_its_archives(project):
    folder = Path(run("llvm-config-14", "--libdir").stdout.strip())
    findings = project.json("audit", *folder.glob("libLLVM*.a"), status=1)["findings"]
    assert {finding["code"] for finding in findings} == {"missing-export"}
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
