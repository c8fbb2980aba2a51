"""2.03 GiB of GPU code links, runs and catches an exception, with no setting."""

import json
import shutil

import pytest

from gpu import LAST, THROWER, pads
from harness import needs

LINKERS = [pytest.param(name, marks=needs(f"ld.{name}")) for name in ("bfd", "gold", "lld")]

MANIFEST = """project {{ name = "p" }}
    library "big" {{ sources = "throw.cpp", objects = "pad/*.o", {} }}
    executable "app" {{ sources = "main.c", deps = "big" }}"""


@pytest.fixture
def big(project):
    yield project.write(THROWER)
    shutil.rmtree(project.root)


def link_command(big, linker, *flags):
    big.run("c++", "-fPIC", "-c", "throw.cpp")
    objects = ["throw.o", *pads(big, 65)]
    return ["c++", f"-fuse-ld={linker}", "-shared", *objects, *flags, "-o", "libbig.so"]


def split(big, command):
    plan = json.loads(big.cleave("split", "--format", "json", "--", *command).stdout)
    return [part["file"] for part in plan["parts"]]


def run_program(big):
    big.run("cc", "main.c", "-L.", "-lbig", "-Wl,-rpath,$ORIGIN", "-o", "app")
    return big.run("./app", status=None).returncode


def assert_out_of_the_way(big, file):
    (image,) = big.json("report", file)["images"]
    assert image["gpu_outside_span"] > 2**31 and image["limits"][0]["used"] < 2**26
    segments = [line.split() for line in big.run("readelf", "-lW", file).stdout.splitlines()]
    assert ["GNU_RELRO"] in [words[:1] for words in segments]
    loads = [words for words in segments if words[:1] == ["LOAD"]]
    largest = max(loads, key=lambda words: int(words[4], 0))
    assert largest[6:-1] == ["R"]


@pytest.mark.parametrize("linker", LINKERS)
def test_manifest(big, linker):
    pads(big, 65)
    big.write({"cleave.lua": MANIFEST.format("")}).cleave("run", "app", "--linker", linker)
    assert_out_of_the_way(big, "build/lib/libbig.so")
    assert "no work to do" in big.cleave("build").stdout
    for number in range(1, 65):
        (big / f"pad/{number}.o").unlink()
    big.cleave("run", "app")
    assert big.json("report", "build/lib/libbig.so")["images"][0]["gpu_outside_span"] < 2**26
    assert not list((big / "build").rglob("*.placing"))


@pytest.mark.parametrize("linker", LINKERS)
def test_split_leaves_one_file(big, linker):
    assert split(big, link_command(big, linker, "-Wl,--gc-sections")) == ["libbig.so"]
    assert run_program(big) == 0
    assert_out_of_the_way(big, "libbig.so")


@pytest.mark.parametrize("linker", LINKERS[:2])
def test_a_part_may_hold_it_all(big, linker):
    big.write({"other.c": "int other;"}).run("cc", "-c", "other.c")
    pins = "--pin", "other.o=other", "--pin", "pad/*=gpu", "--pin", "throw.o=gpu"
    big.cleave("split", *pins, "--", *link_command(big, linker, "other.o"))
    assert run_program(big) == 0
    assert_out_of_the_way(big, "libbig.gpu.so")


def test_split_leaves_a_users_script_to_do_it(big):
    big.write({"own.ld": LAST})
    assert split(big, link_command(big, "bfd", "-Wl,-T,own.ld")) == ["libbig.so"]
    assert not list(big.root.glob(".*cleave*"))
    assert run_program(big) == 0


@needs("mold")
def test_mold_makes_a_library_that_aborts_unless_it_is_split(big):
    command = link_command(big, "mold")
    big.run(*command)
    assert run_program(big) != 0
    assert "error[library-too-large]" in big.cleave("audit", "libbig.so", status=1).stdout
    assert len(split(big, command)) == 2
    assert run_program(big) == 0


@needs("aarch64-linux-gnu-g++", "qemu-aarch64")
@pytest.mark.parametrize(
    "linker, section", [("bfd", ".nv_fatbin"), ("gold", ".nv_fatbin"), ("gold", ".hip_fatbin")]
)
def test_aarch64(big, linker, section):
    pads(big, 65, section, assembler="aarch64-linux-gnu-as")
    big.write({"cleave.lua": MANIFEST.format("")})
    big.cleave("run", "app", "--toolchain", "aarch64-linux-gnu", "--linker", linker)
    big.cleave("audit", "build/lib/libbig.so")


def test_hip_code_in_a_program(big):
    pads(big, 65, ".hip_fatbin")
    manifest = """project { name = "p" }
        executable "app" { sources = { "main.c", "throw.cpp" }, objects = "pad/*.o" }"""
    big.write({"cleave.lua": manifest}).cleave("run", "app")


@needs("nvcc")
@pytest.mark.parametrize("linker", LINKERS)
def test_real_kernels_register_from_afar(big, linker):
    pads(big, 65)
    kernel = "__global__ void k(int *p) { *p = 1; } void launch(int *p) { k<<<1, 1>>>(p); }"
    manifest = MANIFEST.format("rdc = true").replace('"throw.cpp"', '{ "throw.cpp", "k.cu" }')
    big.write({"k.cu": kernel, "cleave.lua": manifest}).cleave("run", "app", "--linker", linker)
    assert_out_of_the_way(big, "build/lib/libbig.so")
