"""What each kind of change costs, in real Ninja runs."""

import os
import shutil

import pytest

from edits import snapshot, work
from harness import CLEAVE, Project
from samples import GPU


@pytest.fixture
def built(project):
    project.write(GPU).cleave("build")
    return project


def ninja(project, **options):
    return project.run("ninja", "-C", "build", **options)


def test_second_build_does_nothing(built):
    assert "no work to do" in built.cleave("build").stdout
    assert "no work to do" in ninja(built).stdout


def test_second_gen_touches_nothing(built):
    before = snapshot(built / "build")
    built.cleave("gen")
    after = snapshot(built / "build")
    assert {path.name for path in after if before.get(path) != after[path]} <= {".ninja_log"}


def test_an_output_that_was_edited_or_touched_is_settled_once(built):
    header = built / "build/include/gpu_export.h"
    generated = header.read_text()
    for text in generated.replace("Export", "Import"), generated:
        header.write_text(text)
        built.cleave("check")
        assert header.read_text() == generated
        assert (built / "build/.cleave/stamp").stat().st_mtime_ns >= header.stat().st_mtime_ns


def test_body_edit_costs_one_compile_and_one_link(built):
    built.edit("gpu/host.c", "return 32;", "volatile int size = 16; return size * 2;")
    assert work(built.cleave("build")) == ["Compile gpu/host.c", "Link lib/libgpu_host.so.1"]


def test_changed_interface_relinks_dependents(built):
    built.edit("gpu/host.c", "int lanes", "GPU_HOST_API int added;\nint lanes")
    assert "Link bin/app" in work(built.cleave("build"))


@pytest.mark.parametrize("after", [
    'int one; extern int two __attribute__((weak, alias("one")));',
    "int one __attribute__((aligned(4096))), two;",
], ids=["alias", "aligned"])
def test_a_program_is_relinked_when_its_copy_of_data_must_change(project, after):
    rest = """char page[4096] __attribute__((aligned(4096))); int first = 1;
              int *address(void) { return &two; }"""
    project.write({
        "cleave.lua": """project { name = "p" }
            library "a" { sources = "a.c", visibility = "default", flags = "-fno-toplevel-reorder" }
            executable "app" { sources = "main.c", deps = "a" }""",
        "a.c": "char gap[4]; int one, two;" + rest,
        "main.c": """extern int one; int *address(void);
            int main(void) { volatile long at = (long)&one;
                             return address() != &one && at % 4096; }""",
    }).cleave("run", "app", status=1)
    project.write({"a.c": "char gap[4];" + after + rest}).cleave("run", "app")


def test_edited_version_script_is_checked_before_the_link(project):
    project.write(
        {
            "cleave.lua": """
                project { name = "p" }
                library "k" { sources = "k.c", visibility = "default", version_script = "k $#.map" }
                executable "app" { sources = "app.c", deps = "k" }
                """,
            "k.c": "int f(void) { return 0; }",
            "app.c": "int f(void); int main(void) { return f(); }",
            "k $#.map": "V1 { global: *; };",
        }
    ).cleave("build")
    assert "no work to do" in ninja(project).stdout
    project.edit("k $#.map", "global", "local")
    assert "error[missing-export]" in ninja(project, status=1).stdout


def test_changed_outside_library_is_checked_again(project):
    def make_archive(function):
        project.write({"s.c": f"int {function}(void) {{ return 0; }}"}).run("cc", "-c", "s.c")
        project.run("ar", "rc", "libs.a", "s.o")

    manifest = """project { name = "p" }
        executable "app" { sources = "app.c", link_flags = "-L..", links = "s" }"""
    make_archive("f")
    project.write({"cleave.lua": manifest, "app.c": "int f(void); int main(void) { return f(); }"})
    project.cleave("build")
    make_archive("g")
    assert "error[unresolved-symbol]" in ninja(project, status=1).stdout


def test_flipping_split_compiles_nothing(built):
    for value in "OFF", "ON", "OFF":
        steps = work(built.cleave("run", "app", f"-Dsplit={value}"))
        assert [step for step in steps if not step.startswith("Link ")] == []
        dynamic = built.run("readelf", "-d", "build/lib/libgpu.so.1").stdout
        assert ("libgpu_host.so.1" in dynamic) == (value == "ON")
        assert "no work to do" in ninja(built).stdout


def test_header_edit_recompiles_its_users(built):
    built.edit("gpu/gpu.h", "int items", "int count")
    assert sum(step.startswith("Compile") for step in work(built.cleave("build"))) == 3


def test_ninja_regenerates_for_the_manifest(built):
    built.edit("cleave.lua", 'sources = "app.c"', 'sources = "app.c", defines = "NEW"')
    assert work(ninja(built)) == ["Compile app.c", "Link bin/app", "Regenerate the build files"]
    assert "no work to do" in ninja(built).stdout


def test_ninja_regenerates_as_globbed_files_come_and_go(built):
    built.write({"gpu/more.c": "int more;"})
    assert "Compile gpu/more.c" in work(ninja(built))
    (built / "gpu/more.c").unlink()
    assert work(ninja(built)) == ["Link lib/libgpu_host.so.1", "Regenerate the build files"]


def test_everything_a_manifest_reads_is_an_input(project):
    project.write(
        {
            "cleave.lua": """
            project { name = "p" }
            local sum = read_file "one" + require "lib.two" + include "sub/three.lua"
            executable "app" { sources = { "app.c", glob "later/**/*.c" }, defines = "SUM=" .. sum }
        """,
            "one": "1",
            "lib/two.lua": "return 2",
            "sub/three.lua": "return 3",
            "app.c": "int extra __attribute__((weak)); int main(void) { return SUM + extra; }",
        }
    )
    project.cleave("run", "app", status=6)
    changes = {
        "one": "11",
        "lib/two.lua": "return 12",
        "sub/three.lua": "return 13",
        "later/deep/extra.c": "int extra = 10;",
    }
    for count, (path, text) in enumerate(changes.items(), 1):
        ninja(project.write({path: text}))
        project.run("build/bin/app", status=6 + 10 * count)


def test_manual_gen_is_not_repeated_by_ninja(built):
    os.utime(built / "cleave.lua")
    ninja(built)
    os.utime(built / "cleave.lua")
    built.cleave("gen")
    assert "no work to do" in ninja(built).stdout


def test_deleted_export_header_comes_back(built):
    (built / "build/include/gpu_export.h").unlink()
    ninja(built)
    assert (built / "build/include/gpu_export.h").exists()


def test_header_of_a_removed_part_goes(built):
    built.edit("cleave.lua", "gpu_kernels", "gpu_device")
    built.cleave("gen")
    assert not (built / "build/include/gpu_kernels_export.h").exists()


def test_files_of_a_library_that_changed_kind_go(built):
    built.edit("cleave.lua", "split = split,", 'kind = "static",')
    built.cleave("run", "app")
    assert [path.name for path in (built / "build/lib").iterdir()] == ["libgpu.a"]


def test_failed_gen_leaves_the_last_build_usable(built):
    before = snapshot(built / "build")
    built.cleave("gen", "-Dsplit=OFF", "-Dtypo=1", status=2)
    assert snapshot(built / "build") == before
    assert "no work to do" in built.cleave("build").stdout


def test_deleted_source_is_reported_at_its_line(built):
    (built / "app.c").unlink()
    assert "cleave.lua:13: error: no such file" in built.cleave("build", status=2).stderr


def test_file_from_the_future_does_not_loop(built):
    os.utime(built / "cleave.lua", (2**32, 2**32))
    assert "dated in the future" in ninja(built).output
    assert "no work to do" in ninja(built).stdout


def test_named_target_compiles_only_what_it_needs(project):
    project.write(GPU).write({"broken.c": "not C"})
    project.edit("cleave.lua", 'test "runs"', 'library "x" { sources = "broken.c" }\ntest "runs"')
    assert work(project.cleave("build", "gpu_host")) == [
        "Compile gpu/host.c",
        "Link lib/libgpu_host.so.1",
    ]
    project.cleave("build", "app")
    project.run("build/bin/app")
    assert "mean 'app'" in project.cleave("build", "apq", status=2).stderr


@pytest.mark.parametrize("command", [["ninja", "-Cbuild"], [CLEAVE, "build"]], ids=["ninja", "own"])
def test_nothing_links_until_every_fault_is_reported(project, command):
    project.write(GPU)
    project.edit("gpu/gpu.h", "GPU_HOST_API int block", "int block")
    project.edit("gpu/gpu.h", "GPU_KERNELS_API ", "")
    project.cleave("gen")
    done = project.run(*command, status=1)
    assert done.output.count("error[missing-export]") == 2
    assert [step for step in work(done) if step.startswith("Link")] == []


def test_moved_project_regenerates_under_ninja(built, tmp_path):
    moved = Project(shutil.move(built.root, tmp_path / "moved"))
    assert work(ninja(moved)) == ["Regenerate the build files"]
    assert str(moved.root) in (moved / "build/compile_commands.json").read_text()


def test_moved_build_folder_finds_its_project(built, tmp_path):
    folder = shutil.move(built / "build", tmp_path / "elsewhere")
    built.run("ninja", "-C", folder)
    built.run(folder / "bin/app")


def test_replaced_binary_regenerates(project, tmp_path):
    copy = shutil.copy(CLEAVE, tmp_path / "cleave")
    project.write(GPU).run(copy, "build")
    os.utime(copy)
    assert work(ninja(project)) == ["Regenerate the build files"]


def test_generation_is_reproducible(project):
    project.write(GPU).write({"more.c": ""})
    project.edit(
        "cleave.lua",
        'test "runs"',
        """
        for name in pairs { u = 1, v = 1, w = 1, x = 1, y = 1, z = 1 } do
          library(name) { sources = "more.c", defines = "R=" .. math.random(1000) }
        end
        test "runs" """,
    )
    runs = []
    for _ in range(3):
        shutil.rmtree(project / "build", ignore_errors=True)
        project.cleave("gen")
        files = snapshot(project / "build")
        runs.append({path: data for path, (_, data) in files.items()})
    assert runs[0] == runs[1] == runs[2]


MAKERS = {
    "configured": 'configure_file { input = "in", output = "%s" }',
    "generated": 'generate { inputs = "in", outputs = "%s", command = { "cp", "{in}", "{out}" } }',
}


@pytest.mark.parametrize("deep", MAKERS)
@pytest.mark.parametrize("flat", MAKERS)
@pytest.mark.parametrize("listed", ["", "made"])
def test_a_made_file_may_become_a_folder_and_back(project, flat, deep, listed):
    for value, (maker, name) in enumerate([(flat, "g.h"), (deep, "g.h/a/x.h"), (flat, "g.h")]):
        project.write({
            "in": f"#define VALUE {value}\n",
            "app.c": f'#include "{name}"\nint main(void) {{ return VALUE; }}',
            "cleave.lua": f"""project {{ name = "p" }}
                local made = {MAKERS[maker] % name}
                executable "app" {{ sources = {{ "app.c", {listed} }} }}""",
        })
        project.cleave("run", "app", status=value)
