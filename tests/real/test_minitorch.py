"""minitorch under each toolchain, and the back end that lives outside its tree."""

import sys

import pytest

from examples import MINITORCH_ANSWERS, copy_example, lines_among, make
from harness import needs

STAND_INS = "-D use_cuda=false"


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(f"--toolchain gcc {STAND_INS}", id="gcc"),
        pytest.param(f"--toolchain clang {STAND_INS}", id="clang", marks=needs("clang++")),
        pytest.param(f"--buildtype release {STAND_INS}", id="release"),
        pytest.param("-D use_cuda=true", id="nvcc", marks=needs("nvcc")),
        pytest.param("--toolchain mingw", id="mingw", marks=needs("x86_64-w64-mingw32-g++")),
        pytest.param(
            "--toolchain aarch64-linux-gnu",
            id="aarch64",
            marks=needs("aarch64-linux-gnu-g++", "qemu-aarch64"),
        ),
    ],
)
def test_it_runs_and_is_clean_split_and_merged(tmp_path, request, flags):
    if "mingw" in flags:
        request.getfixturevalue("wine")
    minitorch = copy_example("minitorch", tmp_path)
    demo = make(minitorch, "demo", f"CLEAVE_FLAGS={flags}")
    assert lines_among(demo, MINITORCH_ANSWERS) == MINITORCH_ANSWERS * 2
    make(minitorch, "test", f"PYTHON={sys.executable}")
    split = "-D split_cuda=true -D split_distributed=true"
    make(minitorch, "test", f"PYTHON={sys.executable}", f"CLEAVE_FLAGS={split}")


def test_the_back_end_shows_the_leak_the_finding_and_the_fix(tmp_path):
    minitorch = copy_example("minitorch", tmp_path)
    backend = copy_example("backend", tmp_path)
    slow_path = "torch::Arguments::tensor_slow"

    assert slow_path in make(backend, "leak").output

    [finding] = backend.json("check", "-C", "build/minitorch", status=1)["findings"]
    assert finding["code"] == "inline-leak"
    assert finding["name"].startswith(slow_path)
    assert "error[inline-leak]" in make(backend, "finding").output

    assert "dsp: x + 100 = 101 120 127" in make(backend, "fix").stdout
    header = "include/torch/Arguments.h"
    assert (backend / "build/minitorch" / header).read_bytes() == (minitorch / header).read_bytes()
