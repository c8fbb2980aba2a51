"""CUDA and HIP sources build, link and run their host code. No test needs a GPU."""

import json

import pytest

from harness import needs


@needs("nvcc")
def test_device_link_reaches_into_a_static_library(project):
    project.write(
        {
            "scale.cu": "__device__ int scale(int x) { return 3 * x; }",
            "kernel.cu": """
            __device__ int scale(int);
            __global__ void apply(int *x) { *x = scale(*x); }
        """,
            "host.cpp": """
            #include <cuda_runtime_api.h>
            #include "gpu_export.h"
            GPU_API int version() { int v = 0; cudaRuntimeGetVersion(&v); return v; }
        """,
            "app.cpp": "int version(); int main() { return version() < 9000; }",
            "cleave.lua": """
            project { name = "p", cudaflags = { "-arch", "sm_80" }, std = { cxx = "gnu++17" },
                      flags = { "-Wall", "-Werror", "-Os" } }
            library "maths" { kind = "static", sources = "scale.cu", rdc = true }
            library "gpu" { sources = { "kernel.cu", "host.cpp" }, rdc = true, parts = {
              part "gpu_cu" { match = "*.cu", deps = "maths" }, part "gpu_cpp" { rest = true },
            } }
            executable "app" { sources = "app.cpp", deps = "gpu" }
        """,
        }
    )
    project.cleave("run", "app")
    assert b"sm_80" in (project / "build/lib/libgpu_cu.so").read_bytes()
    assert "no work to do" in project.cleave("build").stdout


@needs("hipcc")
def test_hip(project):
    project.write(
        {
            "kernel.hip": """
            #include <hip/hip_runtime.h>
            #include "gpu_export.h"
            __global__ void twice(int *x) { *x *= FACTOR; }
            GPU_API int factor() { return FACTOR; }
        """,
            "app.cpp": "int factor(); int main() { return factor(); }",
            "cleave.lua": """
            project { name = "p", hip_archs = "gfx906" }
            library "gpu" { sources = "kernel.hip", hipflags = "-DFACTOR=2" }
            executable "app" { sources = "app.cpp", deps = "gpu" }
        """,
        }
    )
    project.cleave("run", "app", status=2)
    assert b"gfx906" in (project / "build/lib/libgpu.so").read_bytes()


@needs("nvcc")
def test_architectures(project):
    manifest = """project { name = "p", cuda_archs = { 75, "sm_80", "86-real", "90-virtual" } }
        library "x" { sources = "a.cu" }"""
    project.write({"a.cu": "", "cleave.lua": manifest}).cleave("gen")
    (entry,) = json.loads((project / "build/compile_commands.json").read_text())
    assert [flag.split("arch=")[1] for flag in entry["arguments"] if "-gencode" in flag] == [
        "compute_75,code=[sm_75,compute_75]",
        "compute_80,code=[sm_80,compute_80]",
        "compute_86,code=sm_86",
        "compute_90,code=compute_90",
    ]


def test_unknown_architecture(project):
    project.write(
        {
            "cleave.lua": 'project { name = "p",\n cuda_archs = "ampere" }\n'
            'library "x" { kind = "interface" }'
        }
    )
    assert (
        "cleave.lua:2: error: unknown CUDA architecture" in project.cleave("gen", status=2).stderr
    )


BULKY = """
    __global__ void k(char *p, int i) { static char big[1 << 20] = {1}; big[i + 1]++; *p = big[i]; }
    void launch(char *p) { k<<<1, 1>>>(p, 0); }
"""


@needs("nvcc")
@pytest.mark.parametrize(
    "flags, copies",
    [
        ("", 1),
        ('"--compress-mode=none"', 2),
        ('"--compress-mode=size"', 0),
        ('"-Xfatbin", "-compress-all"', 0),
    ],
)
def test_device_link_is_compressed_as_asked_and_is_counted(project, flags, copies):
    manifest = f"""project {{ name = "p", cuda_archs = "80-real" }}
        library "k" {{ sources = "a b.cu", rdc = true, cudaflags = {{ {flags} }} }}"""
    project.write({"a b.cu": BULKY, "cleave.lua": manifest}).cleave("build")
    foreseen, linked = (
        project.json("report", *file)["images"][0]["gpu"] for file in ([], ["build/lib/libk.so"])
    )
    assert round(foreseen / 2**20) == round(linked / 2**20) == copies


@needs("nvcc")
def test_device_link_of_many_objects_has_a_short_command(project):
    project.write({f"Kernel{number}.cu": "" for number in range(300)})
    manifest = 'project { name = "p" } library "x" { sources = "*.cu", rdc = true }'
    project.write({"cleave.lua": manifest}).cleave("gen")
    commands = project.run("ninja", "-C", "build", "-t", "commands").stdout.splitlines()
    (command,) = [line for line in commands if "-dlink" in line]
    assert len(command) < 1000


@needs("nvcc")
@pytest.mark.parametrize("boundary", ["marked", "automatic"])
def test_parts_share_one_runtime(project, boundary):
    start = '#include <cuda_runtime_api.h>\n__attribute__((visibility("default"))) '
    project.write(
        {
            "a.cu": start + "void *in_a() { return (void *)cudaGetLastError; }",
            "b.cpp": start + "void *in_b() { return (void *)cudaGetLastError; }",
            "app.cpp": "void *in_a(), *in_b(); int main() { return in_a() != in_b(); }",
            "cleave.lua": f"""project {{ name = "p" }}
            library "gpu" {{ sources = {{ "a.cu", "b.cpp" }}, boundary = "{boundary}", parts = {{
              part "gpu_a" {{ match = "a.cu" }}, part "gpu_b" {{ rest = true }} }} }}
            executable "app" {{ sources = "app.cpp", deps = "gpu" }}""",
        }
    )
    project.cleave("run", "app")
