"""`cleave report` on vendors' libraries, against the files that `cuobjdump` extracts from them."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from gpu import zstd
from gpu_packages import cuobjdump, curand, rocrand
from harness import needs


def report(project, file):
    (image,) = project.json("report", file)["images"]
    return image


def cudadevrt():
    return min(Path(shutil.which("nvcc")).resolve().parents[1].glob("**/libcudadevrt.a"))


def extract(project, file):
    project.run(cuobjdump(), "-xelf", "all", file)
    return list(project.root.glob("*.cubin"))


@pytest.mark.parametrize("find", [curand, pytest.param(cudadevrt, marks=needs("nvcc"))])
def test_counts_and_sizes_are_those_of_the_extracted_cubins(project, find):
    counts, sizes = Counter(), Counter()
    for cubin in extract(project, find()):
        counts[cubin.suffixes[-2][1:]] += 1
        sizes[cubin.suffixes[-2][1:]] += cubin.stat().st_size
    code = report(project, find())["gpu_code"]
    assert {row["arch"]: row["count"] for row in code if row["kind"] == "cubin"} == counts
    assert {row["arch"]: row["full"] for row in code if row["kind"] == "cubin"} == sizes
    listed = project.run(cuobjdump(), "-lptx", find()).stdout.count("PTX file")
    assert sum(row["count"] for row in code if row["kind"] == "ptx") == listed > 0


@needs("zstd")
def test_the_estimate_of_compression_is_near_the_truth(project):
    cubins = [path.read_bytes() for path in extract(project, curand())]
    saved = sum(len(cubin) - len(zstd(cubin)) for cubin in cubins)
    assert report(project, curand())["gpu_advice"][0]["saves"] == pytest.approx(saved, rel=0.15)


def test_rocrand(project):
    image = report(project, rocrand())
    assert image["gpu"] == 12_317_225
    assert {row["arch"]: row["stored"] for row in image["gpu_code"]} == {
        "gfx803": 1_812_792,
        "gfx900:xnack-": 1_804_920,
        "gfx906:xnack-": 1_803_176,
        "gfx908:xnack-": 1_804_200,
        "gfx90a:xnack+": 1_716_600,
        "gfx90a:xnack-": 1_716_776,
        "gfx1030": 1_642_416,
    }
    kernels = project.json("report", "--kernels", rocrand())["images"][0]["gpu_kernels"]
    assert "rocrand" in kernels[0]["name"] and kernels[0]["count"] == 7
