"""Changes that come from outside the project's sources, each of which a build must follow."""

import os
import shutil

import pytest

from edits import work
from harness import CLEAVE, needs

LONG_AGO = (10**9, 10**9)
CONSTRUCTOR = "__attribute__((constructor)) static void construct"
RETURNS_VALUE = "int value(void); int main(void) { return value(); }"
BUILDS = pytest.mark.parametrize(
    "build", [["ninja", "-Cbuild"], [CLEAVE, "build"]], ids=["ninja", "own"]
)


def manifest(fields, more=""):
    return f'project {{ name = "p" }}\n{more}\nexecutable "app" {{ sources = "app.c", {fields} }}'


def archive(project, path, value, flags="rcs"):
    project.write({"ext/v.c": f"int value(void) {{ return {value}; }}"})
    project.run("cc", "-c", "ext/v.c", "-o", "ext/v.o")
    (project / path).parent.mkdir(exist_ok=True)
    project.run("ar", flags, path, "ext/v.o")


def rebuilt(project, build, status, env=None):
    project.run(*build, env=env)
    project.run("build/bin/app", status=status)
    assert "no work to do" in project.run(*build, env=env).stdout


@pytest.mark.parametrize(
    "fields",
    [
        'links = "v", link_flags = "-L../ext"',
        'links = { "-L", "../ext", "libv.a" }',
        'link_flags = "../ext/libv.a"',
        'links = "v", link_flags = "-B../ext/"',
        'links = "ext/script.a"',
        'links = "ext/searching.a"',
        'links = "v", link_flags = { "-Wl,--sysroot=..", "-L=/ext" }',
        'links = "v", link_flags = "-L../shortcut/.."',
        'links = "-Wl,@../ext/list"',
        'deps = pkg { name = "v" }',
    ],
)
def test_an_archive_is_followed_however_it_is_named_and_even_to_an_older_date(project, fields):
    environment = {"PKG_CONFIG_PATH": str(project / "ext")}
    project.write(
        {
            "cleave.lua": manifest(fields),
            "app.c": RETURNS_VALUE,
            "ext/script.a": f"INPUT({project / 'ext/libv.a'})",
            "ext/searching.a": "SEARCH_DIR(../ext) INPUT(-lv)",
            "ext/below/empty": "",
            "ext/list": "../ext/libv.a",
            "ext/v.pc": "Name: v\nDescription: v\nVersion: 1\nLibs: -L${pcfiledir} -lv\n",
        }
    )
    (project / "shortcut").symlink_to("ext/below")
    archive(project, "ext/libv.a", 1)
    project.cleave("run", "app", status=1, env=environment)
    archive(project, "ext/libv.a", 2)
    os.utime(project / "ext/libv.a", LONG_AGO)
    rebuilt(project, [CLEAVE, "build"], 2, environment)


@BUILDS
def test_a_library_that_appears_earlier_in_the_search_is_linked(project, build):
    fields = 'links = "v", link_flags = { "-L../first", "-L../ext" }'
    project.write({"cleave.lua": manifest(fields), "app.c": RETURNS_VALUE})
    archive(project, "ext/libv.a", 1)
    project.cleave("run", "app", status=1)
    archive(project, "first/libv.a", 2)
    rebuilt(project, build, 2)


def test_a_thin_archives_member_is_followed(project):
    project.write({"cleave.lua": manifest('links = "ext/libv.a"'), "app.c": RETURNS_VALUE})
    archive(project, "ext/libv.a", 1, "rcsT")
    project.cleave("run", "app", status=1)
    archive(project, "unused/libv.a", 2)
    rebuilt(project, [CLEAVE, "build"], 2)


@BUILDS
def test_a_script_in_the_flags_is_followed_and_a_map_is_not(project, build):
    fields = 'link_flags = { "-Wl,--dynamic-list=../list", "-Wl,-Map,../app.map" }'
    visible = '__attribute__((visibility("default")))'
    source = f"{visible} int one, two; int main(void) {{ return 0; }}"
    project.write({"cleave.lua": manifest(fields), "app.c": source, "list": "{ one; };"})
    project.cleave("build")
    rebuilt(project.write({"list": "{ two; };"}), build, 0)
    assert " two" in project.run("nm", "-D", "build/bin/app").stdout


def compiler(project, folder, value):
    real = shutil.which("cc")
    project.write({f"{folder}/cc": f'#!/bin/sh\nexec {real} -DVALUE={value} "$@"\n'})
    (project / f"{folder}/cc").chmod(0o755)
    os.utime(project / f"{folder}/cc", (10**9 + value, 10**9 + value))
    return {"PATH": f"{project / folder}:{os.environ['PATH']}"}


@BUILDS
def test_a_compiler_that_a_link_now_leads_to_compiles_everything(project, build):
    project.write({"cleave.lua": manifest(""), "app.c": "int main(void) { return VALUE; }"})
    compiler(project, "old", 1), compiler(project, "new", 2)
    environment = compiler(project, "bin", 0)
    for name, value in ("new", 2), ("old", 1):
        (project / "bin/cc").unlink()
        (project / "bin/cc").symlink_to(f"../{name}/cc")
        rebuilt(project, build if value == 1 else [CLEAVE, "build"], value, environment)


@BUILDS
def test_a_compiler_is_replaced_by_one_of_the_same_date_and_size(project, build):
    probe = 'local two = compiles { code = "int a[VALUE - 2];" } and 10 or 0'
    text = manifest('defines = "PROBED=" .. two', probe)
    project.write({"cleave.lua": text, "app.c": "int main(void) { return VALUE + PROBED; }"})
    environment = compiler(project, "bin", 1)
    os.utime(project / "bin/cc", LONG_AGO)
    rebuilt(project, [CLEAVE, "build"], 1, environment)

    project.run("sh", "-c", "cp -a bin/cc copy && mv copy bin/cc")
    assert "Compile" not in project.run(*build, env=environment).stdout
    compiler(project, "other", 2)
    os.utime(project / "other/cc", LONG_AGO)
    (project / "other/cc").rename(project / "bin/cc")
    rebuilt(project, build, 12, environment)


@needs("clang")
@pytest.mark.parametrize("source, variable, names", [
    ("app.c", "CC", ["gcc", "clang"]), ("app.cpp", "CXX", ["g++", "clang++"]),
])
def test_the_compiler_behind_a_wrapper_is_followed(project, source, variable, names):
    real = project / f"real-{names[0]}"
    project.write({
        "cleave.lua": manifest("").replace("app.c", source),
        source: "int main(void) {\n#ifdef __clang__\nreturn 1;\n#endif\n}",
        "wrapper": f'#!/bin/sh\nexec {real} "$@"',
    })
    (project / "wrapper").chmod(0o755)
    for value, name in enumerate(names):
        real.unlink(missing_ok=True)
        real.symlink_to(shutil.which(name))
        rebuilt(project, [CLEAVE, "build"], value, {variable: str(project / "wrapper")})


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_a_header_that_another_search_path_leads_to_is_compiled(project, variable):
    project.write({"cleave.lua": manifest(""), "app.c": "#include <v.h>\nint main() { return V; }"})
    project.write({f"{value}/v.h": f"#define V {value}" for value in (1, 2)})
    for value in 1, 2:
        rebuilt(project, [CLEAVE, "build"], value, {variable: str(project / str(value))})


def test_a_link_on_the_way_to_a_system_header_is_followed(project, tmp_path):
    project.write({f"../{value}/v.h": f"#define V {value}" for value in (1, 2)})
    project.write({"cleave.lua": manifest(f'flags = {{ "-isystem", "{tmp_path}/current" }}'),
                   "app.c": "#include <v.h>\nint main() { return V; }"})
    for value in 1, 2:
        project.run("ln", "-sfn", value, tmp_path / "current")
        rebuilt(project, [CLEAVE, "build"], value)


def test_a_precompiled_header_is_followed(project):
    project.write({"cleave.lua": manifest('flags = { "-include", path "v.h" }'),
                   "app.c": "int main() { return V; }"})
    for value in 1, 2:
        project.write({"../v.h": f"#define V {value}"}).run("gcc", "-g", "../v.h", "-o", "v.h.gch")
        rebuilt(project, [CLEAVE, "build"], value, {"CC": "gcc"})


@needs("clang")
def test_clangs_configuration_file_is_followed(project):
    project.write({"cleave.lua": manifest('flags = { "--config", path "c.cfg" }'),
                   "app.c": "int main() { return V; }"})
    for value in 1, 2:
        rebuilt(project.write({"c.cfg": f"-DV={value}"}), [CLEAVE, "build"], value, {"CC": "clang"})


@pytest.mark.parametrize("before, after", [
    ("const int datum = 1; void set(void) {}", "int datum; void set(void) { datum = 1; }"),
    ("int datum = 1; void set(void) {}", "_Alignas(4096) int datum = 4096; void set(void) {}"),
], ids=["writable", "aligned"])
def test_a_programs_copy_of_data_follows_the_library(project, before, after):
    library = 'library "x" { sources = "x.c", visibility = "default" }'
    main = """extern int datum; void set(void);
              int main(void) { set(); return (long)&datum % datum != 0; }"""
    project.write({"cleave.lua": manifest('deps = "x"', library), "app.c": main})
    for source in before, after:
        rebuilt(project.write({"x.c": source}), [CLEAVE, "build"], 0)


def test_a_compiler_that_another_path_leads_to_compiles_everything(project):
    project.write({"cleave.lua": manifest(""), "app.c": "int main(void) { return VALUE; }"})
    for value in 1, 2:
        rebuilt(project, [CLEAVE, "build"], value, compiler(project, f"bin{value}", value))


@BUILDS
def test_packages_and_probed_headers_come_and_go(project, build, tmp_path):
    probes = """local value = (pkg { name = "zed", required = false } and 1 or 0)
        + (has_header "sub/zed.h" and 2 or 0)"""
    outside = tmp_path / "outside"
    (outside / "sub").mkdir(parents=True)
    environment = {"PKG_CONFIG_PATH": str(outside), "CPPFLAGS": f"-I{outside}"}
    text = manifest('defines = "VALUE=" .. value', probes)
    project.write({"cleave.lua": text, "app.c": "int main(void) { return VALUE; }"})
    rebuilt(project, [CLEAVE, "build"], 0, environment)
    (outside / "sub/zed.h").touch()
    rebuilt(project, build, 2, environment)
    (outside / "zed.pc").write_text("Name: zed\nDescription: z\nVersion: 1\n")
    rebuilt(project, build, 3, environment)
    (outside / "sub/zed.h").unlink()
    rebuilt(project, build, 1, environment)


@BUILDS
def test_a_new_header_recompiles_only_what_it_is_found_first_by(project, build):
    project.write(
        {
            "cleave.lua": manifest('include_dirs = { "first", "second", "third" }'),
            "app.c": '#include "sub/v.h"\nint main(void) { return VALUE; }',
            "first/other.h": "",
            "second/sub/v.h": "#define VALUE 1",
            "third/other.h": "",
        }
    ).cleave("run", "app", status=1)
    for path in "third/sub/v.h", "first/v.h":
        assert work(project.write({path: "#error unseen"}).run(*build)) == []
    for value, path in (2, "first/sub/v.h"), (3, "sub/v.h"):
        rebuilt(project.write({path: f"#define VALUE {value}"}), build, value)


def test_a_program_exports_what_a_library_of_its_library_starts_to_need(project):
    libraries = """
        library "low" { sources = "low.c", visibility = "default", allow_undefined = "hook" }
        library "mid" { sources = "mid.c", visibility = "default", deps = "low" }"""
    project.write(
        {
            "cleave.lua": manifest('deps = "mid"', libraries),
            "low.c": "int low(void) { return 1; }",
            "mid.c": "int low(void); int value(void) { return low(); }",
            "app.c": f'__attribute__((visibility("default"))) int hook = 2; {RETURNS_VALUE}',
        }
    ).cleave("run", "app", status=1)
    project.write({"low.c": "extern int hook; int low(void) { return hook; }"})
    rebuilt(project, [CLEAVE, "build"], 2)


def test_a_new_default_version_relinks_dependents(project):
    library = 'library "k" { sources = "k.c", visibility = "default", version_script = "k.map" }'
    source = """int one(void) {{ return 1; }} int two(void) {{ return 2; }}
        __asm__(".symver one, value{}V1"); __asm__(".symver two, value{}V2");"""
    project.write(
        {
            "cleave.lua": manifest('deps = "k"', library),
            "k.map": "V1 { value; }; V2 { value; } V1;",
            "k.c": source.format("@@", "@"),
            "app.c": RETURNS_VALUE,
        }
    ).cleave("run", "app", status=1)
    rebuilt(project.write({"k.c": source.format("@", "@@")}), [CLEAVE, "build"], 2)


@needs("readelf")
def test_a_library_is_loaded_just_while_it_or_its_own_library_registers(project):
    libraries = """
        library "core" { sources = "core.c", visibility = "default" }
        library "plugin" { sources = "plugin.c", deps = "core" }
        library "bundle" { sources = "bundle.c", deps = "plugin" }"""
    registers = "extern int count; __attribute__((constructor)) static void add(void) { count++; }"
    project.write(
        {
            "cleave.lua": manifest('deps = { "core", "bundle" }', libraries),
            "core.c": "int count; int value(void) { return count; }",
            "bundle.c": "",
            "app.c": RETURNS_VALUE,
        }
    )
    for text, count in ("", 0), (registers, 1), ("", 0):
        rebuilt(project.write({"plugin.c": text}), [CLEAVE, "build"], count)
        assert project.run("readelf", "-d", "build/bin/app").stdout.count("libbundle") == count
        assert project.json("check")["findings"] == []


@pytest.mark.parametrize("fields", [
    'link_flags = "-Wl,-init,start"',
    'link_flags = path "ext.o"',
    'link_flags = { "-Wl,--whole-archive", path "libext.a", "-Wl,--no-whole-archive" }',
    'links = "./libext.so"',
])
def test_a_library_is_loaded_for_an_initialiser_that_its_link_line_brings(project, fields):
    start = "void _exit(int); void start(void) { _exit(7); }"
    library = 'library "plugin" { sources = "plugin.c", %s }' % fields
    project.write({"cleave.lua": manifest('deps = "plugin"', library), "app.c": "int main() {}",
                   "plugin.c": start, "ext.c": start.replace("void start", CONSTRUCTOR)})
    project.run("sh", "-c", "cc -fPIC -c ext.c && ar rc libext.a ext.o")
    project.run("cc", "-shared", "ext.o", "-o", "libext.so")
    rebuilt(project, [CLEAVE, "build"], 7)


@BUILDS
def test_whatever_an_older_file_replaces_is_made_again(project, build):
    def inputs(value):
        return {
            "app.c": '#include "../aside/v.h"\n#include <w.h>\n#include <made.h>\n'
            f"int value(void); int main(void) {{ return {value} + V + W + MADE + value(); }}",
            "v.h": f"#define V {2 * value}",
            "inc/w.h": f"#define W {4 * value}",
            "made.txt": f"#define MADE {8 * value}",
        }

    places = {"app.c": "src/app.c", "v.h": "aside/v.h", "made.txt": "data/made.txt"}
    made = """generate { command = { "cp", "{in}", "{out}" }, inputs = "data/made.txt",
        outputs = "made.h" }"""
    text = manifest('include_dirs = "inc", links = "ext/libv.a"', made)
    project.write({f"old/{name}": contents for name, contents in inputs(1).items()})
    archive(project, "old/libv.a", 16)
    archive(project, "ext/libv.a", 0)
    project.write({places.get(name, name): contents for name, contents in inputs(0).items()})
    project.write({"cleave.lua": text.replace("app.c", "src/app.c")}).cleave("gen")
    rebuilt(project, build, 0)
    (project / "inc").rename(project / "gone")
    places["libv.a"] = "ext/libv.a"
    for name, status in ("inc", 4), ("app.c", 5), ("v.h", 7), ("made.txt", 15), ("libv.a", 31):
        (project / "old" / name).rename(project / places.get(name, name))
        rebuilt(project, build, status)


def test_an_older_file_is_seen_through_a_link_or_copied_in_place(project):
    headers = {f"v{value}.h": f"#define VALUE {value}" for value in (1, 2, 3)}
    source = '#include "v.h"\nint main(void) { return VALUE; }'
    project.write(headers | {"cleave.lua": manifest(""), "app.c": source})
    for value in 1, 2:
        project.run("ln", "-sf", f"v{value}.h", "v.h")
        rebuilt(project, [CLEAVE, "build"], value)
    project.run("cp", "-p", "v3.h", "v2.h")
    rebuilt(project, [CLEAVE, "build"], 3)


def test_plain_ninja_runs_nothing_while_no_folder_changes(project):
    project.write({"cleave.lua": manifest(""), "app.c": "int main(void) { return 0; }"})
    project.cleave("gen")
    assert "Compile" in project.run("ninja", "-Cbuild", "-n").stdout
    project.run("ninja", "-Cbuild")
    assert project.run("ninja", "-Cbuild").stdout.splitlines()[1:] == ["ninja: no work to do."]


def test_a_compilers_response_file_and_a_generators_program_are_followed(project):
    made = 'generate { command = { "make-header", "{out}" }, outputs = "made.h" }'
    source = "#include <made.h>\nint main(void) { return MADE + VALUE; }"
    project.write({"cleave.lua": manifest('flags = "@../flags"', made), "app.c": source})
    environment = {"PATH": f"{project / 'tools'}:{os.environ['PATH']}"}
    for value in 1, 2:
        script = f'#!/bin/sh\necho "#define MADE {10 * value}" >$1'
        project.write({"tools/make-header": script, "flags": "-DVALUE=0"})
        (project / "tools/make-header").chmod(0o755)
        rebuilt(project, [CLEAVE, "build"], 10 * value, environment)
    rebuilt(project.write({"flags": "-DVALUE=3"}), [CLEAVE, "build"], 23, environment)


@BUILDS
def test_a_header_that_a_source_only_asks_about_comes_and_goes(project, build):
    source = "int main(void) { return\n#if __has_include(<sub/v.h>)\n1 +\n#endif\n0; }"
    project.write({"cleave.lua": manifest('include_dirs = "inc"'), "app.c": source, "inc/a": ""})
    rebuilt(project, [CLEAVE, "build"], 0)
    rebuilt(project.write({"inc/sub/v.h": ""}), build, 1)
    (project / "inc/sub/v.h").unlink()
    rebuilt(project, build, 0)


def test_a_library_that_another_library_path_leads_to_is_linked(project):
    project.write({"cleave.lua": manifest('links = "v"'), "app.c": RETURNS_VALUE})
    for value in 1, 2:
        archive(project, f"ext{value}/libv.a", value)
    for value in 1, 2:
        rebuilt(project, [CLEAVE, "build"], value, {"LIBRARY_PATH": str(project / f"ext{value}")})


def test_a_linker_that_a_flag_chooses_is_followed(project):
    project.write({"cleave.lua": manifest('link_flags = "-fuse-ld=gold"'), "app.c": "main() {}"})
    environment = {"PATH": f"{project / 'bin'}:{os.environ['PATH']}"}
    for words in "", "-s":
        project.write({"bin/ld.gold": f'#!/bin/sh\nexec {shutil.which("ld")} {words} "$@"\n'})
        (project / "bin/ld.gold").chmod(0o755)
        assert "Link bin/app" in work(project.cleave("build", env=environment))


EMBEDDING = {
    "plain.s": '.data\n.globl plain\nplain: .include "inner.mac"\n',
    "data/inner.mac": '.incbin "plain.bin"\n',
    "macro.S": r"""
        .macro blob name
        .globl \name
        \name: .incbin "\name\().bin"
        .endm
        .data
        blob by_macro
    """,
    "embed.h": r"""
        #define EMBED(name) \
            __asm__(".pushsection .data\n" #name ": .incbin \"" FOLDER #name ".bin\"\n.popsection")
    """,
    "app.c": """
        #include "embed.h"
        EMBED(in_c);
        extern char plain, by_macro, in_c;
        int main(void) { return plain + by_macro + in_c; }
    """,
}


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_what_assembly_reads_is_followed(project, compiler):
    fields = """sources = { "app.c", "plain.s", "macro.S" }, include_dirs = "data",
                defines = 'FOLDER="../my data/"'"""
    readers = {"data/plain.bin": "plain.s", "data/by_macro.bin": "macro.S",
               "my data/in_c.bin": "app.c"}
    project.write(EMBEDDING | dict.fromkeys(readers, b"\0"))
    project.write({"cleave.lua": f'project {{ name = "p" }} executable "app" {{ {fields} }}'})
    project.cleave("run", "app", f"-DCC={compiler}")
    for status, (data, source) in enumerate(readers.items(), 1):
        project.write({data: b"\1"})
        assert work(project.run("ninja", "-Cbuild")) == [f"Compile {source}", "Link bin/app"]
        project.run("build/bin/app", status=status)
    project.write({"data/inner.mac": ".byte 5\n"})
    rebuilt(project, [CLEAVE, "build"], 7)


@pytest.mark.parametrize("fields", ['links = "ext/libv.a"', 'objects = "ext/libv.a"'])
def test_a_library_is_swapped_for_one_of_the_same_date_and_size(project, fields):
    project.write({"cleave.lua": manifest(fields), "app.c": RETURNS_VALUE})
    for value in 1, 2:
        archive(project, "ext/libv.a", value)
        os.utime(project / "ext/libv.a", LONG_AGO)
        rebuilt(project, [CLEAVE, "build"], value)
    library = project / "ext/libv.a"
    library.write_bytes(library.read_bytes().replace(b"value", b"other"))
    os.utime(library, LONG_AGO)
    assert "unresolved-symbol" in project.cleave("check", status=1).stdout


@BUILDS
@pytest.mark.parametrize("name", ["table.tbl", "table.c"])
def test_a_file_of_any_name_can_hide_a_header(project, build, name):
    project.write({
        "cleave.lua": manifest('include_dirs = { "first", "second" }'),
        "app.c": f"int main(void) {{ return\n#include <{name}>\n; }}",
        "first/other.h": "",
        f"second/{name}": "1",
    })
    rebuilt(project, [CLEAVE, "build"], 1)
    rebuilt(project.write({f"first/{name}": "2"}), build, 2)


def test_a_library_may_be_named_after_an_assemblers_directive(project):
    manifest = """
        project { name = "p" }
        library "incbin" {
          sources = { "a.c", "b.c" },
          parts = { part "a" { match = "a.c" }, part "b" { rest = true } },
        }
    """
    project.write({"cleave.lua": manifest, "a.c": "int a;", "b.c": "int b;"}).cleave("build")
    assert (project / "build/lib/libincbin.so").exists()


def test_an_outside_header_is_followed_when_an_older_one_is_copied_over_it(project, tmp_path):
    header = tmp_path / "outside/v.h"
    header.parent.mkdir()
    header.write_text("#define VALUE 1")
    text = manifest(f'include_dirs = "{header.parent}"')
    project.write({"cleave.lua": text, "app.c": "#include <v.h>\nint main(void) { return VALUE; }"})
    rebuilt(project, [CLEAVE, "build"], 1)
    header.write_text("#define VALUE 2")
    os.utime(header, LONG_AGO)
    rebuilt(project, [CLEAVE, "build"], 2)
