"""How far apart a link puts an image's bytes, as `check`, `report`, `plan` and `audit` see it.
Nothing here links 2 GiB of GPU code: tests/real/test_gpu_overflow.py does."""

import pytest

from gpu import LAST, THROWER, pads
from harness import needs

GIB = 2**30


def write(project, fields):
    return project.write({"cleave.lua": f'project {{ name = "p" }} library "big" {{ {fields} }}'})


def with_gpu_code(project, *flags):
    listed = ", ".join(f'"{flag}"' for flag in flags).replace("FOLDER", str(project.root))
    fields = f'sources = "throw.cpp", objects = "pad/*.o", link_flags = {{ {listed} }}'
    return write(project.write(THROWER), fields)


def findings(project, *arguments):
    found = project.json(*arguments, status=None)["findings"]
    return [item for item in found if item["code"] == "library-too-large"]


def verdict(project, *arguments):
    return [item["severity"] for item in findings(project, *(arguments or ["check"]))]


def span(project, *arguments):
    return project.json("report", *arguments)["images"][0]["limits"][0]


@pytest.mark.parametrize(
    "linker, fits",
    [
        ("bfd", True),
        pytest.param("gold", True, marks=needs("ld.gold")),
        pytest.param("lld", True, marks=needs("ld.lld")),
        pytest.param("mold", False, marks=needs("mold")),
    ],
)
def test_every_command_knows_whether_gpu_code_will_be_moved(project, linker, fits):
    pads(project, 65)
    with_gpu_code(project, f"-fuse-ld={linker}")
    assert verdict(project) == ([] if fits else ["error"])
    assert (span(project)["used"] < GIB) == fits
    assert len(project.json("plan", "big")["parts"]) == (1 if fits else 2)
    if not fits:
        assert "link with GNU ld or lld" in project.cleave("build", status=1).stdout


def test_gpu_code_that_fits_stays_where_it_falls(project):
    pads(project, 40)
    assert span(with_gpu_code(project))["used"] == pytest.approx(1.25 * GIB, rel=0.001)


@pytest.mark.parametrize(
    "script, expected",
    [
        (LAST, []),
        (LAST.replace("AFTER .bss", "BEFORE .text"), ["warning"]),
        (LAST.replace(".nv_fatbin", "__nv_relfatbin"), ["error"]),
        ("SECTIONS { .text : { *(.text) } .bss : { *(.bss) } .nv_fatbin : { *(.nv_fatbin) } }", []),
        ("SECTIONS { .text : { *(.text) } .bss : { *(.bss) } }", ["error"]),
        ("SECTIONS { .mine : { *(.mine) } } INSERT AFTER .data;", []),
    ],
    ids=["last", "elsewhere", "another-section", "whole-layout", "left-out", "no-concern"],
)
def test_a_users_own_script(project, script, expected):
    pads(project, 65)
    with_gpu_code(project.write({"own.ld": script}), "-Wl,-T,FOLDER/own.ld")
    assert verdict(project) == expected
    assert len(project.json("plan", "big")["parts"]) == (2 if expected else 1)


@needs("cmake")
@pytest.mark.parametrize(
    "linker, expected", [("bfd", "error"), pytest.param("lld", "warning", marks=needs("ld.lld"))]
)
def test_a_build_that_cleave_does_not_link(project, linker, expected):
    """lld meets the GPU code before any constant, and so can link it."""
    lists = """cmake_minimum_required(VERSION 3.20)
        project(p CXX)
        file(GLOB pads pad/*.o)
        add_library(big SHARED throw.cpp ${pads})"""
    pads(project, 65)
    project.write(THROWER | {"CMakeLists.txt": lists})
    project.run("cmake", "-B", "out", "-GNinja", f"-DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld={linker}")
    project.run("ninja", "-C", "out", "CMakeFiles/big.dir/throw.cpp.o")
    (finding,) = findings(project, "check", "--cmake", "out")
    assert finding["severity"] == expected and "cleave split" in finding["help"]


TABLE = "static char table[1100u << 20]; int NAME(int i) { return table[i]++; }"


@pytest.mark.parametrize(
    "count, fields, expected",
    [
        (2, "", "warning"),  # code needs only the start of the last table
        (3, "", "error"),
        (3, 'flags = "-mcmodel=medium"', None),
        (3, 'flags = "-mcmodel=large"', None),
        (3, 'link_flags = "-Wl,--gc-sections"', "warning"),
        (2, 'flags = "-mcmodel=large", link_flags = "-static-libstdc++"', "error"),
    ],
)
def test_it_is_an_error_only_if_the_link_fails(project, count, fields, expected):
    project.write({f"{name}.c": TABLE.replace("NAME", name) for name in "abc"[:count]})
    project.write({"z.cpp": "__attribute__((visibility(\"default\"))) void z() { throw 1; }"})
    write(project, f'sources = {{ "*.c", "z.cpp" }}, {fields}')
    assert verdict(project) == ([expected] if expected else [])
    manifest = (project / "cleave.lua").read_text()
    excuse = 'suppress { code = "library-too-large", reason = "to ask the linker" }'
    done = project.write({"cleave.lua": f"{manifest} {excuse}"}).cleave("build", status=None)
    assert ("relocation truncated" in done.output) == (expected == "error") == bool(done.returncode)


@needs("aarch64-linux-gnu-g++")
def test_aarch64_reaches_4_gib_of_data_but_2_gib_of_what_precedes_its_unwinding_tables(project):
    cross = "--toolchain", "aarch64-linux-gnu"
    project.write({f"{name}.c": TABLE.replace("NAME", name) for name in "abc"})
    assert verdict(write(project, 'sources = "*.c"'), "check", *cross) == []
    project.cleave("build")
    assert span(project)["limit"] == span(project, "build/lib/libbig.so")["limit"] == 4 * GIB
    pads(project, 65, ".rodata", "aarch64-linux-gnu-as")
    assert verdict(with_gpu_code(project)) == ["warning"]
    assert span(project)["limit"] == 2 * GIB


def test_audit_of_a_linked_file(project):
    for size, expected in (1000, []), (2040, ["warning"]):
        project.write({"t.c": f"char t[{size}u << 20]; int f(int i) {{ return t[i]; }}"})
        project.run("cc", "-shared", "-fPIC", "t.c", "-o", "libt.so")
        assert verdict(project, "audit", "libt.so") == expected
        assert verdict(project, "report", "libt.so") == expected


@needs("mold")
def test_split_gives_mold_no_part_that_would_abort(project):
    project.write(THROWER).run("c++", "-fPIC", "-c", "throw.cpp")
    link = "c++", "-fuse-ld=mold", "-shared", "throw.o", *pads(project, 65), "-o", "libbig.so"
    refusal = project.cleave("split", "--max-size", "3GiB", "--", *link, status=1).stderr
    assert "library-too-large" in refusal and not (project / "libbig.so").exists()
