"""`cleave report` on GPU code, and on files that no build describes."""

import random
import re

import pytest

from gpu import bundle, compressed_bundle, container, embed, entry
from harness import needs

pytestmark = needs("zstd")

TEXT = b"".join(b"mov r%d, r%d;\n" % (i % 97, i % 31) for i in range(2000))[:20000]
NOISE = random.Random(1).randbytes(20000)


def image(project, *arguments):
    (only,) = project.json("report", *arguments)["images"]
    return only


def rows(described, *fields):
    return [tuple(code[field] for field in fields) for code in described["gpu_code"]]


def shares(described, key):
    return {share["name"]: share["stored"] for share in described[key]}


def advice(project, *entries, section=".nv_fatbin"):
    embed(project, "a.o", {section: container(*entries) if section == ".nv_fatbin" else entries[0]})
    return {item["action"]: item for item in image(project, "a.o")["gpu_advice"]}


def test_entries_by_architecture_kind_compression_and_source(project):
    plain = entry("cubin", 100, TEXT, suffix="f", header=120)
    lz4, special = entry("cubin", 90, TEXT, "lz4"), entry("cubin", 90, TEXT, "zstd", "a")
    ptx, lto = entry("ptx", 90, TEXT, "zstd", header=80), entry("lto", 80, NOISE)
    embed(project, "a.o", {".nv_fatbin": container(plain, lz4, ptx) + container(lz4)})
    embed(project, "b.o", {"__nv_relfatbin": container(special, lto)})
    project.run("ar", "rc", "libx.a", "a.o", "b.o")
    project.run("cc", "-shared", "-s", "a.o", "b.o", "-o", "libx.so")
    project.write({"cleave.lua": 'project { name = "p" } library "x" { objects = "libx.a" }'})
    expected = [
        ("sm_90", "cubin", 2, 2 * len(lz4), 40000),
        ("sm_90a", "cubin", 1, len(special), 20000),
        ("sm_100f", "cubin", 1, 20120, 20000),
        ("sm_90", "ptx", 1, len(ptx), 20000),
        ("sm_80", "lto", 1, 20064, 20000),
    ]
    for file in "libx.so", "libx.a":
        described = image(project, file)
        assert rows(described, "arch", "kind", "count", "stored", "full") == expected
        assert shares(described, "gpu_compression") == {
            "none": 40184,
            "lz4": 2 * len(lz4),
            "zstd": len(special + ptx),
        }
    assert shares(described, "gpu_sources") == {
        "libx.a(a.o)": len(plain + lz4 + ptx + lz4),
        "libx.a(b.o)": len(special + lto),
    }
    assert re.search(r"sm_100f +cubin +1 +19.6 KiB", project.cleave("report", "libx.so").stdout)


def test_a_project_counts_only_the_members_that_it_takes(project):
    embed(project, "own.o", {".nv_fatbin": container(entry("cubin", 80, TEXT))})
    embed(project, "spare.o", {".nv_fatbin": container(entry("cubin", 75, TEXT))})
    embed(project, "code.o", {".nv_fatbin": container(entry("cubin", 90, TEXT))})
    project.write({"f.c": "int f(void) { return 1; }", "g.c": "int f(void); int (*g)(void) = f;"})
    project.run("cc", "-fPIC", "-r", "f.c", "code.o", "-o", "used.o")
    project.run("ar", "rcs", "libout.a", "used.o", "spare.o")
    manifest = """project { name = "p" }
        library "x" { sources = "g.c", objects = "own.o", links = "FOLDER/libout.a" }"""
    project.write({"cleave.lua": manifest.replace("FOLDER", str(project.root))})
    described = image(project)
    assert rows(described, "arch", "count") == [("sm_80", 1), ("sm_90", 1)]
    assert described["gpu_advice"] == []  # it compiles none of that


def test_members_of_one_name_are_told_apart(project):
    for name, number in ("a", 75), ("b", 80), ("c", 90):
        code = container(entry("cubin", number, TEXT[: 8 * number]))
        embed(project, "code.o", {".nv_fatbin": code})
        project.write({f"{name}/k.c": f"int {name}(void) {{ return 1; }}"})
        project.run("cc", "-fPIC", "-r", f"{name}/k.c", "code.o", "-o", f"{name}/k.o")
    project.run("ar", "qcs", "libout.a", "a/k.o", "b/k.o", "c/k.o")
    assert shares(image(project, "libout.a"), "gpu_sources") == {
        "libout.a(k.o)": 64 + 8 * 75,
        "libout.a(k.o) #2": 64 + 8 * 80,
        "libout.a(k.o) #3": 64 + 8 * 90,
    }
    manifest = f"""project {{ name = "p" }}
        library "x" {{ sources = "g.c", links = "{project.root}/libout.a" }}"""
    project.write({"cleave.lua": manifest, "g.c": "int b(void); int (*g)(void) = b;"})
    assert shares(image(project), "gpu_sources") == {"libout.a(k.o) #2": 64 + 8 * 80}


def test_containers_among_other_data(project):
    found = container(entry("cubin", 80, TEXT))
    embed(project, "a.o", {".rodata": found, ".resources": b"odd" + found + found[:100]})
    project.run("cc", "-shared", "a.o", "-o", "libx.so")
    for file in "a.o", "libx.so":
        described = image(project, file)
        assert shares(described, "gpu_sections") == {".rodata": 20064, ".resources": 20064}
        assert described["gpu"] == 2 * 20064


@pytest.mark.parametrize("version", [1, 2, 3])
def test_hip_bundles(project, version):
    plain = bundle({"gfx1030": TEXT[:5000], "gfx90a:xnack+": TEXT})
    packed = compressed_bundle(bundle({"gfx90a:xnack+": TEXT, "gfx906": TEXT[:3000]}), version)
    embed(project, "a.o", {".hip_fatbin": plain + packed + bytes(77) + plain})
    described = image(project, "a.o")
    assert rows(described, "arch", "kind", "count", "full") == [
        ("gfx906", "hip", 1, 3000),
        ("gfx90a:xnack+", "hip", 3, 60000),
        ("gfx1030", "hip", 2, 10000),
    ]
    assert shares(described, "gpu_compression") == {"none": 50000, "zstd": len(packed)}


def test_advice_to_drop_code(project):
    cubins = [entry("cubin", number, NOISE) for number in (50, 70, 90)]
    ptx = entry("ptx", 90, TEXT, "zstd")
    given = advice(project, *cubins, ptx)
    assert {action: item["saves"] for action, item in given.items()} == {
        "drop PTX": len(ptx),
        "drop sm_50 to sm_70": 2 * 20064,
        **{f"drop sm_{number}": 20064 for number in (50, 70, 90)},
    }
    assert given["drop sm_70"]["remove"] == "-gencode arch=compute_70,code=sm_70"
    assert given["drop PTX"]["remove"] == "-gencode arch=compute_90,code=compute_90"
    assert advice(project, ptx) == advice(project, cubins[0]) == {}


@pytest.mark.parametrize(
    "compression, flags",
    [("none", "-Xfatbin -compress-all"), ("lz4", "--compress-mode=balance"), ("zstd", None)],
)
def test_advice_to_compress(project, compression, flags):
    before, after = (entry("cubin", 90, TEXT, how) for how in (compression, "zstd"))
    given = advice(project, before)
    assert [item["add"] for item in given.values()] == ([flags] if flags else [])
    for item in given.values():
        assert item["saves"] == pytest.approx(len(before) - len(after), rel=0.05)


def test_advice_says_what_a_dropped_gpu_would_run(project):
    names = (80, ""), (86, ""), (87, ""), (89, ""), (90, ""), (90, "a"), (100, ""), (120, "")
    given = advice(project, *(entry("cubin", n, NOISE, suffix=suffix) for n, suffix in names))
    assert {action: item["caveat"] for action, item in given.items() if item["caveat"]} == {
        "drop sm_86": "its GPUs would run the code for sm_80",
        "drop sm_89": "its GPUs would run the code for sm_86",
    }


def test_an_estimate_sees_repeats_that_are_far_apart(project):
    code = random.Random(2).randbytes(200_000) * 10
    given = advice(project, *[entry("cubin", 90, code)] * 3)
    assert given["compress with zstd"]["saves"] == pytest.approx(3 * 0.9 * len(code), rel=0.2)


def test_advice_for_hip(project):
    plain = bundle({"gfx906": TEXT, "gfx908": TEXT})
    given = advice(project, plain, section=".hip_fatbin")
    assert given["compress with zstd"]["add"] == "--offload-compress"
    assert given["drop gfx906"]["remove"] == "--offload-arch=gfx906"
    given = advice(project, compressed_bundle(plain, 2), section=".hip_fatbin")
    assert set(given) == {"drop gfx906", "drop gfx908"}


def test_damaged_code_is_reported_as_not_recognised(project):
    whole = container(entry("cubin", 80, TEXT))
    embed(project, "a.o", {".nv_fatbin": whole + whole[:-8]})
    assert image(project, "a.o")["gpu_other"] == 16 + len(whole) - 8
    text = project.cleave("report", "a.o", "--kernels").stdout
    assert "not recognised" in text and "1 of the entries could not be read" in text


def test_any_damage_to_headers_is_survived(project):
    cuda = container(*(entry("cubin", 80, TEXT[:200], how) for how in ("none", "lz4", "zstd")))
    hip = compressed_bundle(bundle({"gfx906": TEXT[:200]}), 3) + bundle({"gfx908": TEXT[:99]})[:200]
    embed(project, "a.o", {".nv_fatbin": cuda, ".hip_fatbin": hip})
    sound, chance = (project / "a.o").read_bytes(), random.Random(2)
    start, names = sound.index(cuda), [f"{number}.o" for number in range(300)]
    for name in names:
        damaged = bytearray(sound)
        for _ in range(4):
            damaged[start + chance.randrange(len(cuda + hip))] = chance.choice(b"\0\1\x7f\xff")
        project.write({name: bytes(damaged)})
    assert len(project.json("report", "--kernels", *names)["images"]) == len(names)


def test_span_of_a_linked_file_and_edges_between_files(project):
    project.write(
        {
            "low.c": "char table[1500u << 20]; int low(void) { return table[0]; }",
            "app.c": "int low(void); int main(void) { return low(); }",
        }
    )
    project.run("cc", "-shared", "-fPIC", "-fuse-ld=bfd", "low.c", "-o", "liblow.so")
    project.run("cc", "app.c", "liblow.so", "-o", "app")
    headers = project.run("readelf", "-SW", "liblow.so").stdout
    (start, _), (last, size) = (
        [int(field, 16) for field in re.search(rf"{name} +\w+ +(\w+) \w+ (\w+)", headers).groups()]
        for name in (r"\.init", r"\.bss")
    )
    report = project.json("report", "liblow.so", "app")
    assert [item["kind"] for item in report["images"]] == ["shared library", "executable"]
    assert report["images"][0]["limits"][0]["headroom"] == 2**31 - (last + size - start)
    (edge,) = report["edges"]
    assert (edge["from"], edge["summary"], edge["symbols"][0]["name"]) == ("app", "1 symbol", "low")


def test_files_that_cannot_be_reported(project):
    embed(project, "a.o", {".rodata": b"x"})
    project.write({"notes.txt": "words", "empty.a": "!<arch>\n"})
    for name in "notes.txt", "empty.a", "absent.so":
        assert name in project.cleave("report", "a.o", name, status=2).stderr
    assert "will not overwrite" in project.cleave("report", "a.o", "-o", "a.o", status=2).stderr


@needs("nvcc")
def test_following_the_advice_saves_what_it_said(project):
    sums = "".join(f"p[{i}] = sinf(p[{i + 1}]);" for i in range(30))
    project.write({"k.cu": f"__global__ void big(float *p) {{{sums}}} __global__ void tiny() {{}}"})

    def build(*flags):
        archs = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90)]
        project.run("nvcc", "-shared", "-Xcompiler=-fPIC", *archs, *flags, "k.cu", "-o", "libk.so")
        return image(project, "libk.so", "--kernels")

    before = build()
    assert [(k["name"], k["count"]) for k in before["gpu_kernels"]][0] == ("big(float*)", 2)
    assert before["gpu_sources"][0]["name"] == "k.cu"
    first = before["gpu_advice"][0]
    after = build(*first["add"].split())
    assert before["gpu"] - after["gpu"] == pytest.approx(first["saves"], rel=0.1)
    assert first["add"] not in [item["add"] for item in after["gpu_advice"]]
    assert after["gpu_kernels"] == before["gpu_kernels"]


@needs("nvcc")
def test_advice_is_for_the_code_that_the_project_compiles(project):
    embed(project, "vendor.o", {".nv_fatbin": container(entry("cubin", 75, TEXT))})
    manifest = """project { name = "p", cuda_archs = "80", cudaflags = "--compress-mode=size" }
        library "x" { sources = "k.cu", objects = "vendor.o" }"""
    described = image(project.write({"k.cu": "__global__ void k() {}", "cleave.lua": manifest}))
    assert rows(described, "arch") == [("sm_75",), ("sm_80",), ("sm_80",)]
    assert [item["action"] for item in described["gpu_advice"]] == ["drop PTX"]
