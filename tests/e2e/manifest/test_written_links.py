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


def test_a_part_cannot_take_the_place_of_an_outside_library(project, tmp_path):
    library = """library "x" { sources = "inner.c", soversion = 1,
        parts = part "z" { rest = true } }"""
    app(project, f'deps = "x", links = "z", link_flags = "-L{tmp_path}"', library)
    project.run("cc", "-shared", "outer.c", "-Wl,-soname,libz.so.1", "-o", tmp_path / "libz.so")
    assert "cleave.lua:2: error: the part 'z'" in project.cleave("gen", status=2).stderr
    project.edit("cleave.lua", "soversion = 1", "soversion = 2")
    project.cleave("gen")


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
