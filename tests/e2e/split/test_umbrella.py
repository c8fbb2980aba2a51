"""To outsiders, a manifest's library is one library, however it is cut."""

import re
import shutil

import pytest

from harness import Project, needs
from kit import each_linker

MINGW = "x86_64-w64-mingw32-gcc"

# `hooks` registers itself and has no `keep`. `random` is also libc's.
SOURCES = {
    "cleave.lua": """
        project { name = "p", version = "1.0" }
        local low = option { name = "moved", default = false } and { "low.c", "data.c" } or "low.c"
        library "x" {
          sources = { "low.c", "data.c", "high.c", "hooks.c" },
          split = option { name = "split", default = true },
          boundary = option { name = "boundary", default = "marked" },
          soversion = option { name = "versioned", default = true } and "1",
          parts = {
            part "hooks" { match = "hooks.c", deps = "low" },
            part "low" { match = low },
            part "high" { rest = true, deps = "low" },
          },
        }
        executable "app" { sources = "main.c", deps = "x" }
    """,
    "low.c": """
        #include "x_export.h"
        static int hooks;
        X_API void add_hook(void) { hooks++; }
        X_API int hook_count(void) { return hooks; }
        X_API long random(void) { return 4; }
    """,
    "data.c": """
        #include "x_export.h"
        X_API int table[3] = {1, 2, 3};
    """,
    "high.c": """
        #include "x_export.h"
        long random(void);
        X_API int roll(void) { return (int)random(); }
    """,
    "hooks.c": """
        void add_hook(void);
        __attribute__((constructor)) static void start(void) { add_hook(); }
    """,
    "main.c": r"""
        #include <stdio.h>
        extern int table[3];
        int roll(void), hook_count(void);
        int main(void) { return printf("%d %d %d\n", roll(), hook_count(), table[2]) < 0; }
    """,
    "open.c": r"""
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char **argv)
        {
            void *library = dlopen(argv[1], RTLD_NOW);
            if (!library)
                return puts(dlerror());
            return printf("%d\n", ((int (*)(void))dlsym(library, argv[2]))()) < 0;
        }
    """,
}
ANSWER = "4 1 3\n"
SHAPES = {
    "marked": (),
    "moved": ("-Dmoved=true",),
    "automatic": ("-Dmoved=false", "-Dboundary=automatic"),
    "merged": ("-Dboundary=marked", "-Dsplit=false"),
}


def install_each(root, *flags):
    project = Project(root / "p").write(SOURCES)
    for shape, settings in SHAPES.items():
        project.cleave("install", "--prefix", root / shape, *settings, *flags)
    return {shape: root / shape / "lib" for shape in SHAPES}


@pytest.fixture(scope="module")
def versioned(tmp_path_factory):
    return install_each(tmp_path_factory.mktemp("versioned"))


@pytest.fixture(scope="module")
def unversioned(tmp_path_factory):
    return install_each(tmp_path_factory.mktemp("unversioned"), "-Dversioned=false")


def needed(project, file):
    names = re.findall(r"NEEDED.*\[(.*)\]", project.run("readelf", "-d", file).stdout)
    return [name for name in names if not name.startswith("libc.so")]


def exports(project, file):
    """Each one's name and kind, and the size of data."""
    lines = project.run("nm", "-DP", "--defined-only", file).stdout.splitlines()
    rows = [line.split() for line in lines]
    return sorted(row[:2] + ([] if row[1] == "T" else row[3:]) for row in rows)


def run_on(project, folder, *command):
    return project.run(*command, env={"LD_LIBRARY_PATH": str(folder)}).output


@each_linker
@pytest.mark.parametrize("family, soname", [("versioned", "libx.so.1"), ("unversioned", "libx.so")])
def test_a_program_records_one_name_and_runs_on_every_cut(project, request, linker, family, soname):
    folders = request.getfixturevalue(family)
    flags = f"-fuse-ld={linker}", "-Wl,--as-needed", f"-L{folders['marked']}"
    project.write(SOURCES).run("gcc", *flags, "main.c", "-lx", "-o", "app")
    assert needed(project, "app") == [soname]
    for folder in folders.values():
        assert run_on(project, folder, "./app") == ANSWER


def test_the_umbrella_lists_the_merged_exports(project, versioned):
    merged = exports(project, versioned["merged"] / "libx.so")
    assert len(merged) == 5
    for folder in versioned.values():
        assert exports(project, folder / "libx.so") == merged


@pytest.mark.parametrize("shape", ["marked", "automatic"])
def test_ldd_finds_every_part_of_the_umbrella(project, versioned, shape):
    listed = project.run("ldd", versioned[shape] / "libx.so").stdout
    found = re.findall(r"(high|hooks|low)\.so\.1 => /", listed)
    assert sorted(found) == ["high", "hooks", "low"] and "not found" not in listed


@pytest.mark.parametrize("family", ["versioned", "unversioned"])
def test_dlopen_takes_any_name(project, request, family):
    project.write(SOURCES).run("gcc", "open.c", "-o", "open")
    for shape, folder in request.getfixturevalue(family).items():
        for name in folder.glob("libx.so*"):
            assert project.run("./open", name, "hook_count").stdout == "1\n"
        for name in folder.glob("libhooks.so*"):
            assert project.run("./open", name, "hook_count").stdout == "1\n", shape


def test_a_program_that_links_a_part_runs_merged_under_its_soname(project, versioned):
    project.write({"main.c": "long random(void); int main(void) { return random() != 4; }"})
    project.run("gcc", "main.c", f"-L{versioned['marked']}", "-llow", "-o", "app")
    assert needed(project, "app") == ["liblow.so.1"]
    run_on(project, versioned["merged"], "./app")
    # ldconfig lists a file only under the soname that it holds.
    dynamic = project.run("readelf", "-d", versioned["merged"] / "liblow.so.1").stdout
    assert "soname: [liblow.so.1]" in dynamic


def test_audit_and_abi_see_one_library(project, versioned):
    for folder in versioned.values():
        files = sorted(folder.glob("*.so.1"))
        findings = project.json("audit", "--unused", *files, status=None)["findings"]
        assert {finding["code"] for finding in findings} <= {"shadows-system-symbol"}
        for ending in ("", "libx.so"):
            for old, new in (folder, versioned["moved"]), (versioned["merged"], folder):
                done = project.cleave("abi", "diff", "--strict", old / ending, new / ending)
                assert "in 5 exports" in done.output and "added" not in done.output


def test_a_dependent_loads_every_part_and_an_edit_links_one(project):
    done = project.write(SOURCES).cleave("run", "app")
    assert done.stdout.endswith(ANSWER) and "dropped-registration" not in done.output
    assert needed(project, "build/bin/app") == ["libx.so.1"]
    project.cleave("build")
    project.edit("low.c", "return 4", 'return __builtin_puts("rolled") ? 5 : 0')
    done = project.cleave("run", "app")
    assert re.findall(r"Link (\S+)", done.output) == ["lib/liblow.so.1"]
    assert done.stdout.endswith("5 1 3\n")


def test_a_part_may_call_the_program(project):
    project.write(SOURCES).edit("cleave.lua", "parts =", 'allow_undefined = "from_app", parts =')
    project.edit("low.c", "return 4", "int from_app(void); return from_app()")
    project.edit("main.c", "int main", "int from_app(void) { return 4; }\nint main")
    project.edit("cleave.lua", 'deps = "x"', 'deps = "x", visibility = "default"')
    project.cleave("build")
    project.run("gcc", "-fuse-ld=gold", "main.c", "-Lbuild/lib", "-lx", "-o", "app")
    assert run_on(project, "build/lib", "./app") == ANSWER


def test_a_part_can_throw_once_its_umbrella_is_opened(project):
    thrower = """
        #include "x_export.h"
        extern "C" X_API int caught() { try { throw 7; } catch (int n) { return n; } }
    """
    project.write({**SOURCES, "throw.cpp": thrower})
    project.edit("cleave.lua", '"hooks.c" },', '"hooks.c", "throw.cpp" },')
    project.run("gcc", "open.c", "-o", "open")
    for split, name in ("true", "libx.so"), ("false", "libhigh.so.1"):
        project.cleave("build", f"-Dsplit={split}")
        assert project.run("./open", f"build/lib/{name}", "caught").stdout == "7\n"


def test_the_parts_of_a_kept_library_may_be_renamed(project):
    project.write({**SOURCES, "nothing.c": "int main(void) { return 0; }"})
    project.edit("cleave.lua", "parts =", "keep = true, parts =")
    project.cleave("build")
    project.run("gcc", "-Wl,--as-needed", "nothing.c", "-Lbuild/lib", "-lx", "-o", "app")
    assert needed(project, "app") == ["libx.so.1"]
    project.edit("cleave.lua", 'part "hooks"', 'part "plugins"')
    for boundary in "marked", "automatic":
        project.cleave("build", f"-Dboundary={boundary}")
        run_on(project, "build/lib", "./app")


def test_a_version_script_may_come_from_the_environment(project):
    project.write({**SOURCES, "x.map": "V1 { global: *; };"})
    project.cleave("build", env={"LDFLAGS": "-Wl,-z,now,--version-script,../x.map"})
    assert ["roll@@V1", "T"] in exports(project, "build/lib/libx.so")


def test_the_parts_keep_their_branch_protection(project):
    flags = 'flags = "-fcf-protection", link_flags = "-nostartfiles", parts ='
    project.write(SOURCES).edit("cleave.lua", "parts =", flags)
    project.cleave("build", "low")
    assert "IBT, SHSTK" in project.run("readelf", "-n", "build/lib/liblow.so.1").stdout


@pytest.mark.parametrize("script", ["", "V1 { global: *_hook; hook_*; r*; table; local: *; };"])
def test_programs_that_version_0_1_linked_still_run(project, script):
    """Its script led the linker to the parts themselves, and to the anchor of each kept one."""
    project.write({**SOURCES, "x.map": script})
    project.edit("cleave.lua", 'match = "hooks.c",', 'match = "hooks.c", keep = true,')
    if script:
        project.edit("cleave.lua", "parts =", 'version_script = "x.map", parts =')
    old = {"hooks": "cleave_anchor_hooks", "high": "roll table", "low": "hook_count random"}
    for part, names in old.items():
        text = "".join(f"void {name}(void) {{}}\n" for name in names.split())
        project.write({f"old/{part}.c": text.replace("void table(void) {}", "int table[3];")})
        versions = ["-Wl,--version-script=old/map"] if script else []
        project.write({"old/map": "V1 { global: *; };"})
        link = "gcc", "-shared", "-fPIC", f"-Wl,-soname,lib{part}.so.1", *versions
        project.run(*link, f"old/{part}.c", "-o", f"old/lib{part}.so")
    keep = "void cleave_anchor_hooks(void); void (*kept)(void) = cleave_anchor_hooks;"
    project.write({"old/keep.c": keep})
    project.run("gcc", "main.c", "old/keep.c", "-Lold", "-lhooks", "-lhigh", "-llow", "-o", "app")
    for split in "true", "false":
        project.cleave("build", f"-Dsplit={split}")
        assert run_on(project, "build/lib", "./app") == ANSWER


@needs("clang", "ld.lld")
@pytest.mark.parametrize(
    "triple",
    ["i386-linux-gnu", "armv7-linux-gnueabihf", "riscv64-linux-gnu", "powerpc-linux-gnu"],
)
def test_other_elf_machines(project, triple):
    toolchain = f"""
        return {{ extends = "clang",
          compile = {{ always = {{ "--target={triple}", "-ffreestanding", "-mno-relax", "-w" }} }},
          link = {{ always = {{ "--target={triple}", "-fuse-ld=lld", "-nostdlib" }} }} }}
    """
    main = "extern int table[3]; int roll(void); int _start(void) { return roll() + table[2]; }"
    project.write({**SOURCES, "machine.lua": toolchain, "main.c": main + "int main(void) {}"})
    project.cleave("build", "--toolchain", "machine.lua")
    assert needed(project, "build/bin/app") == ["libx.so.1"]
    split = exports(project, "build/lib/libx.so")
    project.cleave("build", "-Dsplit=false")
    assert split == exports(project, "build/lib/libx.so")


@pytest.mark.parametrize(
    "toolchain",
    [
        pytest.param("mingw", marks=needs(MINGW)),
        pytest.param("clang-cl", marks=needs("clang-cl", "lld-link")),
    ],
)
def test_a_windows_program_imports_one_dll_with_dots_in_its_names(project, wine, toolchain):
    main = """
        #include "x_export.h"
        X_API extern int table[3];
        X_API int roll(void), hook_count(void), dotted(void) __asm__("a.b");
        int main(void) { return roll() + 10 * hook_count() + table[2] + dotted(); }
    """
    dotted = 'X_API int dotted(void) __asm__("a.b"); int dotted(void) { return 20; }'
    project.write({**SOURCES, "main.c": main}).edit("high.c", "long", dotted + "long")
    project.edit("cleave.lua", "parts =", 'output_name = "x-1.0", parts =')
    project.edit("cleave.lua", 'part "high"', 'part "high.2"')
    project.cleave("run", "app", "--toolchain", toolchain, status=37)
    imports = project.run("objdump", "-p", "build/bin/app.exe").stdout
    assert re.findall(r"DLL Name: (?:lib)?(x.*|low|high|hooks)", imports) == ["x-1.0.dll"]
    project.edit("cleave.lua", 'deps = "x"', 'deps = { "high.2", "low" }')
    project.cleave("build")
    shutil.copy(project / "build/bin/app.exe", project / "by_parts.exe")
    project.cleave("build", "-Dsplit=false")
    project.run("wine", "by_parts.exe", env={"WINEPATH": str(project / "build/bin")}, status=37)


@needs("clang-cl", "lld-link")
def test_names_that_an_umbrella_cannot_hold_come_from_the_parts(project, wine):
    def source(prefix):
        names = [f"{prefix}{i}" for i in range(33000)]
        labels = "".join(f".globl {name}\n{name}:\n" for name in names)
        listed = "".join(f'.ascii " -export:{name}"\n' for name in names)
        return f".text\n{labels}movl $1, %eax\nret\n.section .drectve\n{listed}"

    manifest = """
        project { name = "p" }
        library "x" {
          sources = "?.S", parts = { part "a" { match = "a.S" }, part "b" { rest = true } },
        }
        executable "app" { sources = "main.c", deps = "x" }
    """
    main = "int a0(void), b9999(void); int main(void) { return a0() + b9999(); }"
    project.write({"cleave.lua": manifest, "a.S": source("a"), "b.S": source("b"), "main.c": main})
    done = project.cleave("run", "app", "--toolchain", "clang-cl", status=2)
    assert "lacks 465 names" in done.output and "error" not in done.output
