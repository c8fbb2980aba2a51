"""Links that work because of how cleave writes them."""

import shutil

import pytest

from harness import needs

MAIN = "int outer(void); int main(void) { return outer(); }"
INNER = "int inner(void) { return 3; }"
OUTER = "int inner(void); int outer(void) { return inner(); }"


def app(project, fields, more=""):
    manifest = f'project {{ name = "p" }} {more}\nexecutable "app" {{ sources = "m.c", {fields} }}'
    return project.write({"cleave.lua": manifest, "m.c": MAIN, "inner.c": INNER, "outer.c": OUTER})


@pytest.mark.parametrize(
    "fields",
    [
        'links = { "./libinner.a", "./libouter.a" }',
        'link_flags = { "-L..", "-linner" }, links = "outer"',
        'link_flags = { "-Wl,-L,..,-Bstatic,-linner,-Bdynamic", "-l", "outer" }',
        'link_flags = { "-L..", "-Wl,-Bstatic", "-linner", "-louter", "-Wl,-Bdynamic" }',
        'deps = "own", links = "./libouter.a"',
        'links = { "-L..", "-Wl,--start-group", "inner", "outer", "-Wl,--end-group" }',
    ],
)
@pytest.mark.parametrize("linker", ["bfd", pytest.param("gold", marks=needs("ld.gold"))])
def test_the_order_of_archives_does_not_matter(project, fields, linker):
    app(project, fields, 'library "own" { kind = "static", sources = "inner.c" }')
    for name in "inner", "outer":
        project.run("cc", "-c", f"{name}.c")
        project.run("ar", "rc", f"lib{name}.a", f"{name}.o")
    project.cleave("run", "app", "--linker", linker, status=3)


@needs("readelf")
@pytest.mark.parametrize(
    "fields, soname",
    [
        ('links = "vendor/libouter.so"', ["-Wl,-soname,libouter.so.2"]),
        ('links = "vendor/libouter.so"', ["-Wl,-soname,libouter.so.3"]),  # which no file is called
        ('links = "vendor/libouter.so"', []),
        ('links = "outer", link_flags = "-L../vendor"', []),
    ],
)
def test_a_vendored_library_is_found_and_installed(project, tmp_path, fields, soname):
    app(project, f"install = true, {fields}")
    (project / "vendor").mkdir()
    shared = ["cc", "-shared", "-fPIC", "-Lvendor", "-Wl,-rpath,$ORIGIN", "-o"]
    project.run(*shared, "vendor/libinner.so", "inner.c")
    project.run(*shared, "vendor/libouter.so", "outer.c", "-linner", *soname)
    (project / "vendor/libouter.so.2").symlink_to("libouter.so")
    project.cleave("run", "app", status=3)
    project.cleave("install", "--prefix", tmp_path / "prefix")
    for folder in "vendor", "build":
        shutil.rmtree(project / folder)
    project.run(tmp_path / "prefix/bin/app", status=3)
    assert str(project.root) not in project.run("readelf", "-d", tmp_path / "prefix/bin/app").stdout


@pytest.mark.parametrize("links", ['"v/libouter.so"', '{ "v/libinner.so", "v/libouter.so" }'])
def test_a_library_with_no_run_path_finds_its_neighbour(project, links):
    app(project, f"links = {links}")
    (project / "v").mkdir()
    project.run("cc", "-shared", "inner.c", "-o", "v/libinner.so")
    project.run("cc", "-shared", "outer.c", "-o", "v/libouter.so", "-Lv", "-linner")
    project.cleave("run", "app", status=3)


@pytest.mark.parametrize("links", ["z", "above"])
def test_a_part_named_like_an_outside_library_leaves_it_its_place(project, tmp_path, links):
    library = """library "x" { sources = "x.c", soversion = 1, visibility = "default",
        parts = part "z" { rest = true } }"""
    app(project, f'deps = "x", links = "{links}", link_flags = "-L{tmp_path}"', library)
    source = f"int x(void), {links}(void); int main(void) {{ return x() + {links}(); }}"
    project.write(
        {
            "m.c": source,
            "x.c": "int x(void) { return 1; }",
            "z.c": "int z(void) { return 2; }",
            "above.c": "int z(void); int above(void) { return z(); }",
        }
    )
    shared = ["cc", "-shared", f"-L{tmp_path}", f"-Wl,-rpath,{tmp_path}", "-o"]
    project.run(*shared, tmp_path / "libz.so.1", "z.c", "-Wl,-soname,libz.so.1")
    (tmp_path / "libz.so").symlink_to("libz.so.1")
    project.run(*shared, tmp_path / "libabove.so", "above.c", "-lz")
    project.cleave("run", "app", status=3)
    assert (project / "build/lib/libx_z.so.1").exists()
    project.edit("cleave.lua", "soversion = 1", "soversion = 2")
    project.cleave("build")
    assert (project / "build/lib/libz.so.2").exists()
    assert (project / "build/lib/libz.so").exists() == (links != "z")
    project.edit("cleave.lua", "soversion = 2", "soversion = 1")
    project.edit("cleave.lua", 'part "z" {', 'part "zip" { output_name = "z",')
    assert "cleave.lua:2: error: libz.so.1 would be" in project.cleave("gen", status=2).stderr


def make_outside(project, folder, soname):
    folder.mkdir()
    project.run("cc", "-shared", "inner.c", "outer.c", "-o", folder / "libouter.so",
                f"-Wl,-soname,{soname}")


@pytest.mark.parametrize("fields", ['links = "%s/libouter.so"',
                                    'links = "outer", link_flags = "-L%s"'])
def test_an_outside_library_loads_without_its_sonames_link(project, tmp_path, fields):
    app(project, "install = true, " + fields % (tmp_path / "outside"))
    make_outside(project, tmp_path / "outside", "libouter.so.1")
    project.cleave("run", "app", status=3)
    install = ["install", "--prefix", tmp_path / "prefix"]
    assert "'app' loads libouter.so.1" in project.cleave(*install).stderr
    (tmp_path / "outside/libouter.so.1").symlink_to("libouter.so")
    assert "warning" not in project.cleave(*install).stderr
    project.run(tmp_path / "prefix/bin/app", status=3)


@needs("readelf")
@pytest.mark.parametrize("folder, flags", [("stubs", ""), ("target", ', "--sysroot=/"')])
def test_a_library_for_another_machine_is_left_to_it(project, tmp_path, folder, flags):
    app(project, f'links = "outer", link_flags = {{ "-L{tmp_path / folder}" {flags} }}')
    make_outside(project, tmp_path / folder, "libouter.so.1")
    project.cleave("build")
    project.cleave("check", "--strict")
    assert "vendor" not in project.run("readelf", "-d", "build/bin/app").stdout


@needs("cmake")
def test_another_build_is_told_that_a_soname_is_lost(project, tmp_path):
    app(project, "").write({"CMakeLists.txt": f"""
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        add_executable(app m.c)
        target_link_libraries(app {tmp_path}/outside/libouter.so)
    """})
    make_outside(project, tmp_path / "outside", "libouter.so.1")
    project.run("sh", "-c", "cmake -GNinja -Bout && ninja -Cout")
    project.run("out/app", status=127)
    assert "as libouter.so.1, and no" in project.cleave("check", "--cmake", "out", status=1).stdout
    (project / "far").mkdir()
    (project / "far/libouter.so.1").symlink_to(tmp_path / "outside/libouter.so")
    project.cleave("check", "--cmake", "out", env={"LD_LIBRARY_PATH": str(project / "far")})
    project.run("sh", "-c", "cmake -DCMAKE_BUILD_RPATH='$ORIGIN/../far' out && ninja -Cout")
    project.run("out/app", status=3)
    project.cleave("check", "--cmake", "out")
    (project / "far/libouter.so.1").rename(tmp_path / "outside/libouter.so.1")
    project.run("out/app", status=3)
    project.cleave("check", "--cmake", "out")


COSINE = "#include <math.h>\nint outer(void); int main(int n) { return outer() * cos(n - 1); }"
STREAM = '#include <iostream>\nextern "C" int outer(); int main() { return outer(); }'
OWN = 'library "%s" { sources = { "inner.c", "outer.c" }, visibility = "default", soversion = 6 } '


@pytest.mark.parametrize("source, text, deps, works", [
    ("m.c", COSINE, "m", False),
    ("m.c", COSINE, "other", False),
    ("m.cpp", STREAM, "m", False),
    ("m.c", MAIN, "m", True),
], ids=["used", "neighbour", "through-runtime", "unused"])
def test_a_library_may_not_take_a_system_librarys_place(project, source, text, deps, works):
    app(project, f'deps = "{deps}", links = "-l:libm.so.6"', OWN % "m" + OWN % "other")
    project.write({source: text}).edit("cleave.lua", '"m.c"', f'"{source}"')
    assert ("loads in its place" in project.cleave("check", status=int(not works)).stdout) != works
    project.edit("cleave.lua", "library", 'suppress { code = "unresolved-symbol" } library')
    ran = project.cleave("run", "app", env={"LD_BIND_NOW": "1"}, status=None)
    assert (ran.returncode == 3) == works


def test_a_library_may_replace_an_outside_one(project, tmp_path):
    app(project, f'deps = "own", links = "{tmp_path}/libouter.so"',
        'library "own" { sources = "own.c", visibility = "default", soversion = 1, keep = true }')
    project.write({"own.c": INNER.replace("3", "4")})
    shared = ["cc", "-shared", f"-Wl,-rpath,{tmp_path}", "-o"]
    project.run(*shared, tmp_path / "libown.so.1", "inner.c", "-Wl,-soname,libown.so.1")
    project.run(*shared, tmp_path / "libouter.so", "outer.c", tmp_path / "libown.so.1")
    project.cleave("run", "app", status=4)
    done = project.write({"own.c": "int other;"}).cleave("check", status=1)
    assert f"libouter.so uses inner from {tmp_path}/libown.so.1" in done.stdout


def test_a_part_named_like_a_runtime_library_leaves_it_its_place(project):
    library = (OWN % "x").replace("= 6", '= 6, parts = part "m" { rest = true }')
    app(project, 'deps = "x"', library).write({"m.cpp": STREAM})
    project.edit("cleave.lua", '"m.c"', '"m.cpp"')
    project.cleave("run", "app", status=3)
    assert (project / "build/lib/libx_m.so.6").exists()


@needs("readelf", "pkg-config")
@pytest.mark.parametrize("when", ["constructor", "destructor"])
def test_an_outside_library_is_loaded_if_it_registers_itself(project, when):
    app(project, 'deps = pkg { name = "outside" }').write(
        {
            "m.c": "int main(void) { return 0; }",
            "loud.c": "void _exit(int); __attribute__((%s)) void add(void) { _exit(4); }" % when,
            "outside.pc": "Name: o\nDescription: o\nVersion: 1\n"
            "Libs: -L${pcfiledir} -lloud -linner",
        }
    )
    for name in "loud", "inner":
        project.run("cc", "-shared", "-w", f"{name}.c", "-o", f"lib{name}.so")
    project.cleave("run", "app", env={"PKG_CONFIG_PATH": str(project.root)}, status=4)
    assert "libinner" not in project.run("readelf", "-d", "build/bin/app").stdout


@needs("readelf")
@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=needs("clang"))])
@pytest.mark.parametrize("buildtype", ["debug", "release"])
def test_a_library_is_loaded_for_what_it_does_at_exit(project, toolchain, buildtype):
    loud = "namespace { struct Loud { ~Loud() { puts(NAME); } }; }"
    sources = {
        "finaliser": "__attribute__((destructor)) static void end() { puts(NAME); }",
        "object": loud + "static Loud loud;",
        "array": loud + "static Loud loud[2];",
        "member": loud + "static struct { std::string text; Loud loud; } outer;",
        "owned": loud + "static std::unique_ptr<Loud> owner(new Loud);",
        "idle": """static std::string text = "x"; static std::vector<int> list(3);
                   static std::map<std::string, std::string> map; static std::ostringstream out;
                   static struct Pair { std::string a, b; } pair{"a", "b"};""",
    }
    names = "iostream", "map", "memory", "sstream", "vector"
    headers = "".join(f"#include <{name}>\n" for name in names)
    libraries = "".join(f'library "{name}" {{ sources = "{name}.cpp" }} ' for name in sources)
    app(project, "deps = { %s }" % ", ".join(f'"{name}"' for name in sources), libraries)
    for name, source in sources.items():
        project.write({f"{name}.cpp": headers + source.replace("NAME", f'"{name}"')})
    project.write({"m.c": "int main(void) { return 0; }"})
    project.cleave("build", "--toolchain", toolchain, "--buildtype", buildtype)
    assert set(project.run("build/bin/app").stdout.split()) == set(sources) - {"idle"}
    assert "libidle" not in project.run("readelf", "-d", "build/bin/app").stdout


WINDOWS = pytest.mark.parametrize(
    "toolchain",
    [
        pytest.param("mingw", marks=needs("x86_64-w64-mingw32-gcc")),
        pytest.param("clang-cl", marks=needs("clang-cl", "lld-link")),
    ],
)


@WINDOWS
@pytest.mark.parametrize(
    "fields, deps",
    [
        ("split = false", "bundle"),
        ("split = true", "plugin"),
        ("split = true", "late"),
        ('boundary = "automatic"', "plugin"),
    ],
)
def test_a_dll_is_loaded_just_while_it_registers(project, wine, toolchain, fields, deps):
    libraries = f"""
        library "core" {{ sources = "core.c" }}
        library "plugin" {{ sources = {{ "idle.c", "late.c" }}, deps = "core", {fields},
          parts = {{ part "idle" {{ match = "idle.c" }}, part "late" {{ rest = true }} }} }}
        library "bundle" {{ sources = "idle.c", deps = "plugin" }}"""
    app(project, f'deps = {{ "core", "{deps}" }}', libraries).write(
        {
            "core.c": "static int count; __declspec(dllexport) int outer(void) { return count++; }",
            "idle.c": "",
            "late.c": "",
        }
    )
    project.cleave("run", "app", "--toolchain", toolchain)
    assert not any(b"cleave_anchor_core" in dll.read_bytes() for dll in project.root.rglob("*.dll"))
    registers = "int outer(void); __attribute__((constructor)) static void add(void) { outer(); }"
    project.write({"late.c": registers})
    assert "warning" not in project.cleave("run", "app", status=1).output


@WINDOWS
def test_the_parts_of_a_dll_make_one_archive(project, wine, toolchain):
    library = """library "x" { kind = "both", sources = { "inner.c", "outer.c" }, parts = {
        part "low" { match = "inner.c" }, part "high" { rest = true, deps = "low" } } }"""
    declared = '#include "x_export.h"\nLOW_API int inner(void); LOW_API extern int two;\n'
    app(project, "", library).write(
        {
            "inner.c": declared + "int two = 2; int inner(void) { return 1; }",
            "outer.c": declared + "HIGH_API int outer(void) { return inner() + two; }",
        }
    ).cleave("build", "x", "--toolchain", toolchain)
    name = "libx.a" if toolchain == "mingw" else "x_static.lib"
    shutil.copy(project / "build/lib" / name, project.root)
    for dll in (project / "build/bin").iterdir():
        dll.unlink()
    app(project, f'links = "./{name}"')
    assert "warning" not in project.cleave("run", "app", status=3).output


@needs("clang", "ld64.lld", "llvm-ar")
@pytest.mark.parametrize("links", ['"libv.a"', '{ "-framework", "V" }', '"-framework V"'])
def test_macos_takes_file_names_and_frameworks(project, links):
    app(project, f'links = {links}, link_flags = {{ "-L..", "-F.." }}')
    project.write({"v.c": INNER + OUTER, "V.framework/V": ""})
    project.run("clang", "--target=arm64-apple-macos11", "-c", "v.c")
    project.run("llvm-ar", "--format=darwin", "rcs", "libv.a", "v.o")
    shutil.copy(project / "libv.a", project / "V.framework/V")
    project.cleave("build", "--toolchain", "macos")


@needs("clang-cl", "lld-link")
def test_clang_cl_writes_a_pdb_for_a_debug_build(project):
    app(project, "").write({"m.c": INNER + OUTER + MAIN})
    for buildtype, count in ("release", 0), ("debug", 1):
        project.cleave("build", "--toolchain", "clang-cl", "--buildtype", buildtype)
        assert len(list((project / "build").rglob("*.pdb"))) == count


@needs("objdump")
def test_computed_visibility_compiles_the_code_that_hidden_does(project):
    source = """int step(int x) { return x * 3; }
        __attribute__((visibility("default")))
        int sum(int n) { int total = 0; while (n--) total += step(n); return total; }"""
    listings = []
    for visibility in "hidden", "computed":
        library = f'library "x" {{ sources = "x.c", visibility = "{visibility}", exports = "sum" }}'
        project.write({"cleave.lua": f'project {{ name = "p" }} {library}', "x.c": source})
        project.cleave("build", "--buildtype", "release")
        listings.append(project.run("objdump", "-d", "build/obj/x/x.c.o").stdout)
    assert listings[0] == listings[1]


@needs("clang", "ld64.lld", "llvm-ar", "llvm-nm")
def test_macos_keeps_an_archives_symbols_private(project):
    libraries = """project { name = "p" }
        library "in" { kind = "static", sources = "inner.c", visibility = "default" }
        library "out" { sources = "outer.c", visibility = "default", deps = "in" }"""
    project.write({"cleave.lua": libraries, "inner.c": INNER, "outer.c": OUTER})
    project.cleave("build", "--toolchain", "macos")
    exports = project.run("llvm-nm", "-gj", "--defined-only", "build/lib/libout.dylib").stdout
    assert exports.split() == ["_outer"]
