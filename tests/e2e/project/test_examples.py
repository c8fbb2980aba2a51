"""The examples work as their READMEs say, through their own Makefiles."""

import sys

import pytest

from examples import MINITORCH_ANSWERS, copy_example, lines_among, make, needed_by


def test_minimal_runs_split_and_merged(tmp_path):
    answer = "area 9, volume 27"
    assert lines_among(make(copy_example("minimal", tmp_path), "demo"), [answer]) == [answer] * 2


def test_codegen_runs_split_and_merged_and_is_clean(tmp_path):
    codegen = copy_example("codegen", tmp_path)
    assert lines_among(make(codegen, "demo"), ["40"]) == ["40"] * 2
    make(codegen, "test")


def test_codegen_follows_its_table(tmp_path):
    codegen = copy_example("codegen", tmp_path)
    assert "cannot run 'min'" in codegen.cleave("run", "calc", "--", 2, 3, "min", status=1).stderr
    codegen.edit("vm/opcodes.txt", "add a + b", "min a < b ? a : b")
    assert codegen.cleave("run", "calc", "--", 2, 3, "min").stdout.splitlines()[-1] == "2"


@pytest.fixture(scope="module")
def minitorch(tmp_path_factory):
    """After `make demo`, with the stand-in kernels: tests/real has the ones that nvcc compiles."""
    example = copy_example("minitorch", tmp_path_factory.mktemp("examples"))
    example.demo = make(example, "demo", "CLEAVE_FLAGS=-D use_cuda=false")
    return example


@pytest.fixture
def extension(minitorch):
    if not (minitorch / "build/lib/_C.so").exists():
        pytest.skip("needs Python's headers")
    return minitorch


def test_minitorch_runs_split_and_merged(minitorch):
    assert lines_among(minitorch.demo, MINITORCH_ANSWERS) == MINITORCH_ANSWERS * 2


def test_minitorch_compiles_each_source_once_for_both(minitorch):
    log = (minitorch / "build/.ninja_log").read_text().splitlines()[1:]
    objects = [output for line in log if (output := line.split("\t")[3]).endswith(".o")]
    sources = [output for output in objects if ".cpp" in output]
    assert len(sources) == len(set(sources)) > 10


@pytest.mark.parametrize("split", ["ON", "OFF"])
def test_minitorch_takes_its_switch_from_the_environment(tmp_path, split):
    example = copy_example("minitorch", tmp_path)
    summary = example.cleave("gen", env={"BUILD_SPLIT_CUDA": split}).output
    assert ("torch_cuda_cu" in summary) == (split == "ON")


def test_minitorch_loads_cuda_although_it_names_nothing_there(minitorch):
    assert "libtorch_cuda.so.1" in needed_by(minitorch, "build/bin/demo")


def test_minitorch_loads_linalg_at_its_first_use(minitorch):
    minitorch.cleave("build", "-Dsplit_cuda=true")
    trace = minitorch.run("build/bin/demo", env={"LD_DEBUG": "files"}).stderr
    before, after = trace.split("transferring control")
    assert "libtorch_cuda_linalg" not in before and "libtorch_cuda_linalg" in after


def test_the_extension_exports_only_its_entry_point(extension):
    symbols = extension.run("nm", "-Dj", "--defined-only", "build/lib/_C.so").stdout
    assert symbols.split() == ["PyInit__C"]


def test_the_extension_imports_and_calls_operators(extension):
    done = extension.run(sys.executable, "python/test_module.py", env={"PYTHONPATH": "build/lib"})
    assert "Ran 7 tests" in done.stderr
