"""cleave audit, on files that the real compilers and linkers made."""

import os
from pathlib import Path

import pytest

from harness import needs

MINGW = "x86_64-w64-mingw32-gcc"
APPLE = "clang -target arm64-apple-macos11".split()
APPLE_LINK = [*APPLE, "-fuse-ld=lld", "-nostdlib", "-Wl,-U,dyld_stub_binder"]
HERE = ["-L.", "-Wl,-rpath,$ORIGIN", "-Wl,--no-as-needed"]
HIDDEN = '__attribute__((visibility("hidden")))'


def defines(*names, mark=""):
    return "".join(f"{mark} int {name}(void) {{ return 0; }}\n" for name in names)


def calls(caller, *names):
    declarations = "".join(f"int {name}(void);\n" for name in names)
    return f"{declarations}int {caller}(void) {{ return {' + '.join(n + '()' for n in names)}; }}\n"


def build(project, output, source, *command):
    (project / output).parent.mkdir(exist_ok=True)
    project.write({"source.c": source}).run(command[0], "source.c", *command[1:], "-o", output)


def library(project, output, source, *flags):
    soname = f"-Wl,-soname,{Path(output).name}"
    build(project, output, source, "gcc", "-shared", "-fPIC", soname, *HERE, *flags)


def program(project, output, source, *flags):
    build(project, output, source, "gcc", *HERE, *flags)


def dll(project, output, source, *flags):
    build(project, output, source, MINGW, "-shared", "-nostdlib", "-Wl,-e,0", *flags)


def dylib(project, output, source, *flags):
    name = f"-Wl,-install_name,@rpath/{output},-rpath,@loader_path"
    build(project, output, source, *APPLE_LINK, "-shared", name, *flags)


def archive(project, output, sources, compiler=("gcc",), how="qcs"):
    for name, source in sources.items():
        build(project, name, source, *compiler, "-c")
    project.run("ar" if compiler[0] == "gcc" else "llvm-ar", how, output, *sources)


def audit(project, *arguments, **options):
    """The findings as (code, name, image), once the exit status is seen to agree with them."""
    done = project.json("audit", *arguments, status=None, **options)["findings"]
    failed = any(finding["severity"] == "error" for finding in done)
    project.cleave("audit", *arguments, status=int(failed), **options)
    return [(finding["code"], finding["name"], finding["image"]) for finding in done]


def test_a_sound_family_is_clean_and_is_never_run(project):
    trap = '#include <stdio.h>\n__attribute__((constructor)) void t(void) { fopen("ran", "w"); }\n'
    library(project, "liba.so", trap + "int shared = 1;")
    program(project, "app", "extern int shared; int main(void) { return shared; }", "-la")
    os.symlink("liba.so", project / "liba.so.1")
    output = project.cleave("audit", "app", "liba.so", "liba.so.1", "--unused").stdout
    assert output.endswith("no findings in 2 files\n")
    assert not (project / "ran").exists()


def test_an_import_that_the_library_now_hides_is_unresolved(project):
    library(project, "liba.so", defines("f", "g"))
    program(project, "app", calls("main", "f", "g"), "-la")
    library(project, "liba.so", defines("g") + defines("f", mark=HIDDEN))
    assert audit(project, "app") == [("unresolved-symbol", "f", "app")]
    assert "defines it, but does not export it" in project.cleave("audit", "app", status=1).stdout


def test_copied_data_is_an_import(project):
    library(project, "liba.so", "int level;")
    program(project, "app", "extern int level; int main(void) { return level; }", "-la")
    library(project, "liba.so", "int other;")
    assert audit(project, "app") == [("unresolved-symbol", "level", "app")]


@needs("llvm-objcopy", "ld.gold", "ld.lld", "mold")
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_files_with_no_section_headers_are_read_as_the_loader_reads_them(project, linker):
    project.write({"v.map": "V1 { *; };"})
    flags = [f"-fuse-ld={linker}", "-Wl,--version-script=v.map"]
    library(project, "liba.so", "int level;" + defines("f", "g"), *flags)
    source = "extern int level; int *at(void) { return &level; }" + calls("main", "f", "g")
    program(project, "app", source, "-la", flags[0])
    library(project, "liba.so", defines("g"), *flags)
    for name in "app", "liba.so":
        project.run("llvm-objcopy", "--strip-sections", name)
    assert [name for _, name, _ in audit(project, "app", "liba.so")] == ["f", "level"]


def test_a_weak_import_may_stay_unresolved(project):
    library(project, "liba.so", "__attribute__((weak)) " + calls("f", "hook"))
    assert audit(project, "liba.so") == []


def test_an_import_through_anothers_dependency_is_undeclared(project):
    library(project, "libc1.so", defines("deep"))
    library(project, "libb.so", calls("middle", "deep"), "-lc1")
    library(project, "liba.so", calls("top", "middle", "deep"), "-lb")
    assert audit(project, "liba.so") == [("undeclared-dependency", "deep", "libc1.so")]
    assert "only because libb.so needs it" in project.cleave("audit", "liba.so", status=1).stdout


def test_an_import_from_an_unlinked_sibling_is_undeclared(project):
    library(project, "libb.so", defines("f"))
    library(project, "liba.so", calls("g", "f"))
    assert audit(project, "liba.so", "libb.so") == [("undeclared-dependency", "f", "libb.so")]


def test_an_umbrella_stands_for_its_parts_and_its_script_is_followed(project):
    library(project, "libx.so.1", defines("f"))
    program(project, "app", calls("main", "f"), "libx.so.1")
    library(project, "libpart.so", defines("f"))
    library(project, "libx.so.1", "", "-lpart")
    project.write({"libx.so": "INPUT(libpart.so)"})
    assert audit(project, "app", "libx.so", "libx.so.1", "--unused") == []


def test_a_plugin_may_use_its_programs_exports(project):
    library(project, "plugin.so", calls("start", "host_api"))
    program(project, "app", defines("main", "host_api"), "-rdynamic")
    assert audit(project, "plugin.so") == [("unresolved-symbol", "host_api", "plugin.so")]
    assert audit(project, "plugin.so", "app") == []


@pytest.mark.parametrize("name", ["PyModule_Create2", "PerlIO_getc", "Tcl_AppendElement"])
def test_an_interpreters_api_is_left_unjudged_and_said_to_be(project, name):
    library(project, "ext.so", calls("start", name))
    report = project.json("audit", "ext.so")
    assert report["findings"] == []
    assert "leaves 1 import" in str(report["skipped"])


@pytest.mark.parametrize(
    "script",
    ["V2 { f; };", "V1 { g; }; V2 { f; };", "V1 { f; };", "V1 { g; };", "V2 { g; };"],
)
def test_versions_resolve_as_in_the_real_loader(project, script):
    project.write({"old.map": "V1 { f; };", "new.map": script})
    library(project, "liba.so", defines("f"), "-Wl,--version-script=old.map")
    program(project, "app", calls("main", "f"), "-la")
    library(project, "liba.so", defines("f", "g"), "-Wl,--version-script=new.map")
    loads = project.run("./app", status=None).returncode == 0
    assert audit(project, "app") == ([] if loads else [("unresolved-symbol", "f", "app")])


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_only_rpath_is_inherited_as_in_the_real_loader(project, tags):
    library(project, "lib/libb.so", defines("g"))
    build(project, "lib/liba.so", calls("f", "g"), "gcc", "-shared", "-fPIC", "-Llib", "-lb")
    flags = ["-Llib", "-la", f"-Wl,-rpath,$ORIGIN/../lib,-rpath-link,lib,{tags}"]
    build(project, "bin/app", calls("main", "f"), "gcc", *flags)
    loads = project.run("bin/app", status=None).returncode == 0
    assert loads == (tags == "--disable-new-dtags")
    assert audit(project, "bin/app") == ([] if loads else [("unresolved-symbol", "", "libb.so")])
    assert audit(project, "bin/app", env={"LD_LIBRARY_PATH": "lib"}) == []


def test_a_missing_library_is_one_finding_and_its_imports_are_skipped(project):
    library(project, "liba.so", defines("f", "g"))
    program(project, "app", calls("main", "f", "g"), "-la")
    (project / "liba.so").unlink()
    assert audit(project, "app") == [("unresolved-symbol", "", "liba.so")]
    assert "2 imports not checked" in str(project.json("audit", "app", status=1)["skipped"])


def test_duplicates_count_only_when_strong_and_loaded_together(project):
    source = defines("twice", "JNI_OnLoad") + defines("inlined", mark="__attribute__((weak))")
    library(project, "liba.so", source)
    library(project, "libb.so", source)
    program(project, "app", defines("main"), "-la", "-lb")
    assert audit(project, "liba.so", "libb.so") == []
    assert audit(project, "app") == [("duplicate-symbol", "twice", "libb.so")]


def test_needless_dependencies_are_noted_on_request(project):
    library(project, "liba.so", defines("f"))
    library(project, "libb.so", defines("g"))
    program(project, "app", calls("main", "f"), "-la", "-lb")
    assert audit(project, "app") == []
    assert audit(project, "app", "--unused") == [("unused-dependency", "", "libb.so")]


def test_a_baseline_accepts_todays_findings(project):
    library(project, "liba.so", calls("f", "old"))
    project.cleave("audit", "liba.so", "--baseline", "known", "--update-baseline")
    library(project, "liba.so", calls("f", "old", "new"))
    found = audit(project, "liba.so", "--baseline", "known")
    assert found == [("unresolved-symbol", "new", "liba.so")]


@needs(MINGW)
def test_dll_imports_follow_forwarders_and_ordinals_in_any_case(project):
    project.write({"x.def": "EXPORTS\nf\ng\nh @9 NONAME", "new.def": "EXPORTS\nf=part.f2\nh @9"})
    dll(project, "x.dll", defines("f", "g", "h"), "x.def", "-Wl,--out-implib,x.lib")
    build(project, "app.exe", calls("main", "f", "g", "h"), MINGW, "x.lib")
    dll(project, "x.dll", defines("h"), "new.def")
    dll(project, "PART.DLL", defines("f2"))
    assert audit(project, "app.exe", "x.dll") == [("unresolved-symbol", "g", "app.exe")]
    assert "KERNEL32.dll" in str(project.json("audit", "app.exe", status=1)["skipped"])
    dll(project, "PART.DLL", defines("renamed"))
    assert audit(project, "x.dll") == [("unresolved-symbol", "f2", "x.dll")]


@needs("clang", "lld-link")
def test_a_dll_near_the_export_limit_gets_a_warning(project):
    project.write({"x.def": "EXPORTS\n" + "".join(f"f{i}=f\n" for i in range(60000))})
    build(project, "x.obj", defines("f"), "clang", "-target", "x86_64-windows-msvc", "-c")
    project.run("lld-link", "/dll", "/noentry", "/def:x.def", "x.obj")
    assert audit(project, "x.dll") == [("library-too-large", "", "x.dll")]
    assert project.json("audit", "x.dll")["images"][0]["export_headroom"] == 5535
    assert "60000 exports of 65535" in project.cleave("audit", "x.dll", "--strict", status=1).stdout


@needs("clang", "ld.lld", "llvm-strip")
def test_a_stripped_dylib_is_read_as_dyld_reads_it(project):
    dylib(project, "libx.dylib", defines("f", "f_more", "g"))
    user = calls("h", "f", "g") + "void f_more(), *p = f_more;"  # strip drops this one's symbol
    dylib(project, "libuser.dylib", user, "libx.dylib")
    project.run("llvm-strip", "libx.dylib", "libuser.dylib")
    assert audit(project, "libuser.dylib", "libx.dylib") == []
    dylib(project, "libx.dylib", defines("f", "g"))
    assert audit(project, "libuser.dylib", "libx.dylib") == [
        ("unresolved-symbol", "f_more", "libuser.dylib")
    ]


@needs("clang", "ld.lld")
def test_dylib_imports_follow_reexports_but_not_plain_dependencies(project):
    dylib(project, "libx.dylib", defines("f"))
    dylib(project, "libuser.dylib", calls("g", "f"), "libx.dylib")
    dylib(project, "libpart.dylib", defines("f"))
    dylib(project, "libx.dylib", "", "-Wl,-reexport_library,libpart.dylib")
    assert audit(project, "libuser.dylib", "libx.dylib", "--unused") == []
    dylib(project, "libx.dylib", "", "libpart.dylib")
    assert audit(project, "libuser.dylib") == [("unresolved-symbol", "f", "libuser.dylib")]


@needs("clang", "ld.lld", "llvm-config")
def test_every_slice_of_a_universal_file_is_audited(project):
    intel = ["-target", "x86_64-apple-macos11"]
    lipo = Path(project.run("llvm-config", "--bindir").stdout.strip()) / "llvm-lipo"
    archive(project, "a.arm", {"a.o": defines("f")}, APPLE)
    archive(project, "a.x86", {"a.o": defines("f", mark=HIDDEN)}, APPLE + intel)
    archive(project, "b.arm", {"b.o": calls("g", "f")}, APPLE)
    archive(project, "b.x86", {"b.o": calls("g", "f")}, APPLE + intel)
    for name in "ab":
        project.run(lipo, "-create", f"{name}.arm", f"{name}.x86", "-output", f"lib{name}.a")
    assert audit(project, "liba.a", "libb.a") == [("missing-export", "f", "liba.a (x86_64)")]


@pytest.mark.parametrize("how", ["qcs", "qcsT"])
def test_hidden_symbols_that_cross_archives_are_missing_exports(project, how):
    sources = {"a.o": defines("inner", "own", mark=HIDDEN), "a2.o": calls("api", "own")}
    archive(project, "liba.a", sources, how=how)
    archive(project, "libb.a", {"b.o": calls("g", "inner", "api", "outside")}, how=how)
    assert audit(project, "liba.a", "libb.a") == [("missing-export", "inner", "liba.a")]
    report = project.json("audit", "liba.a", "libb.a", status=1)
    assert report["findings"][0]["used_by"] == [{"image": "libb.a", "source": "libb.a(b.o)"}]
    assert [image["outside_symbols"] for image in report["images"]] == [0, 1]


def test_a_hidden_namesake_is_harmless_beside_an_export(project):
    archive(project, "liba.a", {"a.o": defines("f", mark=HIDDEN)})
    archive(project, "libb.a", {"b.o": calls("g", "f")})
    library(project, "libreal.so", defines("f"))
    assert audit(project, "liba.a", "libb.a", "libreal.so") == []


def test_a_cycle_of_archives_names_the_symbols_each_way(project):
    archive(project, "liba.a", {"a.o": calls("a1", "b1", "b2")})
    archive(project, "libb.a", {"b.o": calls("b1", "a1") + defines("b2")})
    archive(project, "libtop.a", {"top.o": calls("top", "a1")})
    files = ["liba.a", "libb.a", "libtop.a"]
    assert audit(project, *files) == [("dependency-cycle", "a1", "liba.a")]
    output = project.cleave("audit", *files, status=1).stdout
    assert "liba.a needs from libb.a: b1 and b2" in output
    assert "libb.a needs from liba.a: a1" in output


@needs(MINGW, "llvm-ar")
def test_windows_archives_need_dllexport(project):
    source = defines("plain") + defines("marked", mark="__declspec(dllexport)")
    archive(project, "a.lib", {"a.o": source}, [MINGW])
    archive(project, "b.lib", {"b.o": calls("g", "plain", "marked")}, [MINGW])
    assert audit(project, "a.lib", "b.lib") == [("missing-export", "plain", "a.lib")]
    dll(project, "x.dll", defines("plain"), "-Wl,--out-implib,x.lib")
    assert audit(project, "a.lib", "b.lib", "x.lib") == []


CORPUS = Path(__file__).parents[2] / "fuzz" / "corpus"


@pytest.mark.parametrize("seed", ["elf/library", "pe/mingw", "macho/dylib", "archive/gnu.a"])
def test_a_truncated_file_is_refused_by_name(project, seed):
    whole = (CORPUS / seed).read_bytes()
    for size in 9, len(whole) // 2, len(whole) - 2:
        done = project.write({"cut": whole[:size]}).cleave("audit", "cut", status=2)
        assert done.stderr.startswith("cut: error: ") and not done.stdout


def test_every_foreign_file_is_named(project):
    files = {"empty": b"", "notes.txt": b"hello there\n", "A.class": b"\xca\xfe\xba\xbe\0\0\0\x37"}
    names = [*files, "absent", "."]
    errors = project.write(files).cleave("audit", *names, status=2).stderr
    assert [line.split(": error: ")[0] for line in errors.splitlines()] == names


def test_a_damaged_dependency_is_refused_by_name(project):
    library(project, "liba.so", defines("f"))
    program(project, "app", calls("main", "f"), "-la")
    project.write({"liba.so": (project / "liba.so").read_bytes()[:2000]})
    assert "liba.so: error: " in project.cleave("audit", "app", status=2).stderr


def test_a_changed_signature_is_offered_for_a_missing_import(project):
    link = ["g++", "-shared", "-fPIC", *HERE]
    build(project, "libnew.so", "int f(long) { return 0; } int fg(int) { return 0; }", *link)
    build(project, "libold.so", "int f(int); int g() { return f(0); }", *link, "-lnew")
    [finding] = project.json("audit", "libold.so", status=1)["findings"]
    assert (finding["name"], finding["notes"]) == ("f(int)", ["libnew.so exports f(long)"])


def test_a_damaged_dependency_is_named_by_a_plain_path(project):
    library(project, "lib/libdep.so", defines("dep"))
    library(project, "lib/libtop.so", calls("top", "dep"), "-Llib", "-ldep")
    project.write({"lib/libdep.so": (project / "lib/libdep.so").read_bytes()[:1000]})
    assert "lib/libdep.so: error" in project.cleave("audit", "lib/libtop.so", status=2).stderr


@needs(MINGW)
def test_strict_fails_for_a_missing_dll_unless_it_comes_with_windows(project):
    dll(project, "x.dll", defines("f"))
    build(project, "app.exe", calls("main", "f"), MINGW, "x.dll")
    project.cleave("audit", "app.exe", "--strict")
    (project / "x.dll").unlink()
    project.cleave("audit", "app.exe")
    assert "x.dll" in project.cleave("audit", "app.exe", "--strict", status=1).stdout


@pytest.mark.parametrize("order, status", [("-lcore -lhook", 1), ("-lhook -lcore", 0)])
def test_a_weak_default_that_loads_first_keeps_its_place(project, order, status):
    library(project, "libcore.so", "__attribute__((weak)) int hook(void) { return 1; }")
    library(project, "libhook.so", defines("hook"))
    program(project, "app", calls("main", "hook"), *order.split())
    project.run("./app", status=status)
    assert audit(project, "app") == status * [("lost-override", "hook", "libhook.so")]


@pytest.mark.parametrize("mark, status", [(HIDDEN, 1), ("", 0)])
def test_a_weak_import_does_not_find_a_hidden_name(project, mark, status):
    weak = "__attribute__((weak)) int hook(void), absent(void) __attribute__((weak));"
    library(project, "libcore.so", weak + "int run(void) { return !hook || absent; }")
    program(project, "app", defines("hook", mark=mark) + calls("main", "run"), "-lcore")
    project.run("./app", status=status)
    assert audit(project, "app") == status * [("lost-override", "hook", "app")]


@needs("nvcc")
def test_two_libraries_export_one_kernels_stub(project):
    source = """
        template <class T> __global__ void clear(T *cell) { *cell = T(); }
        template <class T> void *stub() { return (void *)clear<T>; }
        extern "C" void *NAME() { return stub<int>(); }
    """
    shown = ["-static-global-template-stub=false", "-device-entity-has-hidden-visibility=false"]
    project.write({"k.cu": source})
    project.run("nvcc", "-c", "-Xcompiler=-fPIC", *shown, "k.cu")
    for name in "ab":
        project.run("objcopy", f"--redefine-sym=NAME={name}", "k.o", f"{name}.o")
        project.run("nvcc", "-shared", f"{name}.o", "-o", f"lib{name}.so", "-Xlinker=-s")
    program(project, "app", "void *a(), *b(); int main(void) { return a() == b(); }", "-la", "-lb")
    project.run("./app", status=1)
    assert audit(project, "app") == [("duplicate-kernel", "void clear<int>(int*)", "libb.so")]
