"""What a distribution asks of an install, and what subprojects add to one."""

from pathlib import Path

import pytest

from harness import needs

EVENTS = {
    "cleave.lua": """
        project { name = "Events", version = "2.1.12" }
        library "ev" { kind = "both", sources = { "core.c", "extra.c" }, headers = "api/ev.h",
          public = { include_dirs = "api" }, links = "m", output_name = "ev-2", link_name = "ev",
          pkg_config = "libev", cmake_name = "ev::whole", version = "7.0.1",
          split = option { name = "split", default = true },
          parts = {
            part "core" { match = "core.c", output_name = "ev_core-2", link_name = "ev_core",
              pkg_config = "libev_core", cmake_name = "ev::core" },
            part "extra" { rest = true, soversion = 3 },
          } }
        library "top" { kind = "both", sources = "extra.c", public = { deps = "ev" },
          export_header = false, soversion = false, cmake_name = "ev::top" }
        executable "app" { sources = "app.c", deps = "ev", install = true }
        install { files = { "doc/**/*.txt", "app.c" }, to = "share/ev" }
    """,
    "api/ev.h": '#include "ev_export.h"\nEV_API double root(double);\n',
    "core.c": '#include <math.h>\n#include "ev.h"\ndouble root(double x) { return cbrt(x); }\n',
    "extra.c": "int extra;\n",
    "app.c": "#include <ev.h>\nint main(void) { return root(1) != 1; }\n",
    "doc/a/b.txt": "text",
    "user/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.13)
        project(user C)
        find_package(Events 2 REQUIRED COMPONENTS core)
        foreach(name core whole top_static)
          add_executable(${name} ../app.c)
          target_link_libraries(${name} ev::${name})
        endforeach()
    """,
}
LIB = "lib/x86_64-linux-gnu"
MINGW = "x86_64-w64-mingw32-gcc"


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@needs("cmake", "pkg-config")
@pytest.mark.parametrize("split", ["true", "false"])
def test_names_and_folders(project, split):
    root = project / "i"
    folders = ["--libdir", root / LIB, "--bindir", "libexec/ev", "--includedir", "include/ev"]
    project.write(EVENTS).cleave("install", "--prefix", root, *folders, f"-Dsplit={split}")
    libraries = """libev-2.so.7.0.1 libev-2.so.7 libev-2.so libev.so libev-2.a libev.a
        libev_core-2.so.7.0.1 libev_core-2.so.7 libev_core-2.so libev_core.so
        libextra.so.3.7.0.1 libextra.so.3 libextra.so pkgconfig/libev.pc pkgconfig/libev_core.pc
        libtop.so libtop.a pkgconfig/top.pc
        cmake/Events/EventsConfig.cmake cmake/Events/EventsConfigVersion.cmake"""
    assert files(root) == {f"{LIB}/{name}" for name in libraries.split()} | {
        *(f"include/ev/{name}.h" for name in ("ev", "ev_export", "core_export", "extra_export")),
        *("libexec/ev/app", "share/ev/a/b.txt", "share/ev/app.c"),
    }
    assert str((root / LIB / "libev-2.so.7").readlink()) == "libev-2.so.7.0.1"
    project.run(root / "libexec/ev/app")

    env = {"PKG_CONFIG_PATH": f"{root / LIB}/pkgconfig", "LD_LIBRARY_PATH": str(root / LIB)}
    for flags, query in [("", "libev"), ("", "libev_core"), ("-static", "--static libev")]:
        command = f"cc {flags} app.c $(pkg-config --cflags --libs {query}) && ./a.out"
        project.run("sh", "-c", command, env=env)
    assert project.run("pkg-config", "--modversion", "libev", env=env).stdout == "2.1.12\n"
    project.run("cmake", "-GNinja", "-Suser", "-Bout", f"-DEvents_DIR={root / LIB}/cmake/Events")
    project.run("ninja", "-Cout")
    for name in ("core", "whole", "top_static"):
        project.run(f"out/{name}")
    assert "libev" not in project.run("readelf", "-d", "out/top_static").stdout


@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("mingw", marks=needs(MINGW))])
def test_an_archives_users_get_nothing_that_shapes_the_shared_file(project, toolchain):
    manifest = """
        project { name = "p" }
        library "x" { kind = "both", sources = { "x.c", "x.def" }, visibility = "default",
          link_flags = { "-Wl,--no-undefined", "-pthread", "-Xlinker", "-O1",
            target.format == "elf" and { "-zrelro", "-z", "now", path "x.ld" } }, links = "m" }
    """
    project.write({"cleave.lua": manifest, "x.c": "void x(void) {}\n", "x.def": "EXPORTS\nx\n"})
    project.write({"x.ld": "alias = x;\n"})
    project.cleave("install", "--prefix=i", "--toolchain", toolchain)
    assert "\nLibs.private: -pthread -lm\n" in (project / "i/lib/pkgconfig/x.pc").read_text()


STATIC_USE = {
    "cleave.lua": """
        project { name = "p", version = "1.0" }
        library "foo" { kind = "both", sources = { "a.cpp", "b.cpp", "c.c" }, headers = "foo.h",
          public = { include_dirs = "." }, cflags = "-fcommon",
          export_header = false, api = "FOO_API", build_define = "FOO_BUILD" }
        library "top" { kind = "both", sources = "top.cpp", deps = "foo" }
    """,
    "foo.h": """
        #if defined FOO_STATIC || !defined _WIN32
        #  define FOO_API __attribute__((visibility("default")))
        #elif defined FOO_BUILD
        #  define FOO_API __declspec(dllexport)
        #else
        #  define FOO_API __declspec(dllimport)
        #endif
        struct FOO_API Foo { virtual ~Foo() {} virtual int get(); int one() { return 1; } };
        FOO_API extern int count;
        FOO_API void fail();
        extern "C" { FOO_API int plain(); extern int tentative; }
    """,
    "a.cpp": '#include "foo.h"\nint count = 2;\nint Foo::get() { return count + one(); }\n',
    "b.cpp": '#include "foo.h"\nvoid fail() { count++; throw Foo(); }\n',
    "c.c": """
        int tentative;
        #ifdef _WIN32
        __declspec(dllexport)
        #else
        __attribute__((visibility("default")))
        #endif
        int plain(void) { return 0; }
    """,
    "top.cpp": """
        #include "foo.h"
        #include "top_export.h"
        TOP_API int top() { try { fail(); } catch (Foo &it) { return it.get() + count; } return 0; }
    """,
    "user/main.cpp": """
        #include <foo.h>
        int top();
        int main() { return top() != 7 || Foo().get() != 4 || count != 3 || plain() || tentative; }
    """,
    "user/plugin.cpp": "#include <foo.h>\nint mine() { return plain(); }\n",
    "user/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.13)
        project(user CXX)
        find_package(p REQUIRED)
        add_executable(main main.cpp)
        target_link_libraries(main p::top_static p::foo_static -static)
    """,
}


@needs("cmake", "pkg-config", "x86_64-w64-mingw32-g++-posix")
@pytest.mark.parametrize("flags", ["-g", "-O2 -flto -ffat-lto-objects"])
def test_a_dlls_archive_links_with_or_without_the_headers_static_macro(project, wine, flags):
    cxx = "x86_64-w64-mingw32-g++-posix"
    project.write(STATIC_USE)
    project.cleave("install", "--prefix=i", "--toolchain=mingw", env={"CXXFLAGS": flags})

    def link(words):
        command = f"{cxx} -static {words} $(pkg-config --static --cflags --libs top foo)"
        project.run("sh", "-c", command, env={"PKG_CONFIG_LIBDIR": "i/lib/pkgconfig"})

    for macro in "", "-DFOO_STATIC":
        link(f"{macro} user/main.cpp -o main.exe")
        project.run("wine", "main.exe")
    link("-shared user/plugin.cpp -o plugin.dll")
    exports = project.run("objdump", "-p", "plugin.dll").stdout
    assert "] _Z4minev" in exports and "] plain" not in exports

    cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_CXX_COMPILER={cxx}"]
    package = project / "i/lib/cmake/p"
    project.run("cmake", "-GNinja", "-Suser", "-Bout", *cross, f"-Dp_DIR={package}")
    project.run("ninja", "-Cout")
    project.run("wine", "out/main.exe")


def test_no_run_path_leads_to_a_system_folder(project):
    def install(libdir):
        stage = project / libdir.replace("/", "-")
        project.cleave("install", "--prefix=/usr", "--libdir", libdir, env={"DESTDIR": str(stage)})
        project.run(stage / "usr/bin/app", env={"LD_LIBRARY_PATH": f"{stage}/usr/{libdir}"})
        linked = [stage / "usr/bin/app", *stage.rglob("*.7.0.1")]
        return project.run("readelf", "-d", *linked).stdout

    project.write(EVENTS)
    assert "PATH" not in install(LIB)
    assert "$ORIGIN/../lib/private" in install("lib/private")
    assert "takes a folder under" in project.cleave("install", "--libdir=../x", status=2).stderr


def test_an_outside_system_folder_needs_no_run_path_either(project):
    libm = Path(project.run("cc", "-print-file-name=libm.so.6").stdout.strip()).resolve()
    manifest = f"""
        project {{ name = "p", links = "{libm}" }}
        library "x" {{ sources = "x.c", visibility = "default" }}
        executable "app" {{ sources = "app.c", deps = "x", install = true }}
    """
    app = "extern int x;\nint main(void) { return x; }\n"
    project.write({"cleave.lua": manifest, "x.c": "int x;\n", "app.c": app})
    for prefix in "/usr", "/usr/local":
        project.cleave("install", "--prefix", prefix, env={"DESTDIR": str(project / "stage")})
    assert "PATH" not in project.run("readelf", "-d", "stage/usr/bin/app").stdout
    project.run("stage/usr/local/bin/app")  # no ldconfig has run


def test_a_new_soversion_leaves_old_programs_their_library(project):
    manifest = 'project { name = "p", version = "1.2.3" }\nlibrary "x" { sources = "x.c", %s }'

    def install(soversion, variable, **options):
        fields = f'visibility = "default", soversion = "{soversion}"'
        project.write({"cleave.lua": manifest % fields, "x.c": f"int kept, {variable};\n"})
        return project.cleave("install", "--prefix=i", **options)

    install("1", "old")
    project.write({"a.c": "extern int old;\nint main(void) { return old; }\n"})
    project.run("cc", "a.c", "-Li/lib", "-lx")
    install("2", "new")
    assert str((project / "i/lib/libx.so.2").readlink()) == "libx.so.2.1.2.3"
    assert "still load it as libx.so.1" in install("1.2", "new", status=2).stderr
    project.run("./a.out", env={"LD_LIBRARY_PATH": "i/lib"})


def test_data_files_may_not_collide(project):
    manifest = 'project { name = "p" }\ninstall { files = { "a/x", "b/x" }, to = "share" }'
    project.write({"cleave.lua": manifest, "a/x": "1", "b/x": "2"})
    assert "cleave.lua:2" in project.cleave("install", "--prefix=i", status=2).stderr


@pytest.mark.parametrize("name", ["ev::core", "ev::whole_static"])
def test_cmake_names_may_not_collide(project, name):
    project.write(EVENTS).edit("cleave.lua", "ev::top", name)
    assert f"the CMake name {name}" in project.cleave("gen", status=2).stderr


def test_a_library_may_not_take_the_cmake_name_of_an_archive(project):
    manifest = """
        project { name = "p" }
        library "a_static" { sources = "a.c", kind = "static" }
        library "a" { sources = "a.c", kind = "both" }
    """
    project.write({"cleave.lua": manifest, "a.c": "int a;"})
    assert "the CMake name p::a_static" in project.cleave("gen", status=2).stderr


@needs("cmake")
def test_a_cmake_name_may_have_no_namespace(project):
    project.write(EVENTS).edit("cleave.lua", "ev::top", "::top")
    project.edit("user/CMakeLists.txt", "core whole top_static", "core")
    project.edit("user/CMakeLists.txt", "ev::${name}", "top top_static")
    project.cleave("install", "--prefix=i")
    project.run("cmake", "-GNinja", "-Suser", "-Bout", f"-DCMAKE_PREFIX_PATH={project / 'i'}")
    project.run("ninja", "-Cout", "core")
    project.run("out/core")


@needs("pkg-config")
def test_a_packager_may_redefine_the_folders_of_a_pc_file(project):
    project.write(EVENTS).cleave("install", "--prefix=i", "--includedir=lib/include")
    moved = "--define-variable=libdir=/l", "--define-variable=includedir=/i"
    shown = project.run("pkg-config", *moved, "--cflags", "--libs", "i/lib/pkgconfig/libev.pc")
    assert shown.stdout.split() == ["-I/i", "-L/l", "-lev"]


def test_a_pc_file_that_the_manifest_installs_replaces_the_written_one(project):
    own = 'install { files = "libev.pc", to = target.libdir .. "/pkgconfig" }\ninstall {'
    project.write({**EVENTS, "libev.pc": "Name: own\n"}).edit("cleave.lua", "install {", own)
    project.cleave("install", "--prefix=i", f"--libdir={LIB}")
    assert (project / f"i/{LIB}/pkgconfig/libev.pc").read_text() == "Name: own\n"
    assert "-ltop" in (project / f"i/{LIB}/pkgconfig/top.pc").read_text()


NESTED_HEADERS = {
    "cleave.lua": """
        project { name = "p" }
        library "a" { sources = "a.c",
          headers = "include/*.h", public = { include_dirs = "include" } }
    """,
    "a.c": '#include "a.h"\n',
    "include/a.h": """
        #ifndef A_H
        #define A_H
        #include <stdio.h>
        #include "a_export.h"
        #include "a/errors.h"
        #ifdef A_BUILD_MAIN_LIB
        #include "../private.h"
        #endif
        #endif
    """,
    "include/errors.h": "",
    "include/a/errors.h": '#include "../errors.h"\n',
    "private.h": "",
}


def test_a_public_header_needs_what_it_includes(project):
    said = project.write(NESTED_HEADERS).cleave("install", "--prefix=i").stderr
    assert "cleave.lua:3: warning: the headers of 'a' include include/a/errors.h, which" in said
    project.run("cc", "-fsyntax-only", "i/include/a.h", status=1)


@pytest.mark.parametrize("old, new", [
    ("/*.h", "/**.h"),
    ('library "', 'install { files = "include/a/*", to = target.includedir .. "/a" } library "'),
])
def test_it_may_be_installed_as_a_header_or_as_data(project, old, new):
    project.write(NESTED_HEADERS).edit("cleave.lua", old, new)
    assert "warning" not in project.cleave("install", "--prefix=i").stderr
    project.run("cc", "-fsyntax-only", "i/include/a.h")


SUBPROJECT = {
    "cleave.lua": """
        project { name = "top", version = "1.0", defines = "TOP" }
        configure_file { input = "in", output = "config.h", values = { WHO = 1 } }
        secret = option { name = "fast" }
        assert(subproject("sub", { options = { fast = true } }) == subproject "sub")
        library "top" { sources = "top.c", deps = { "loaded", "inside" } }
    """,
    "in": "#define WHO @WHO@\n",
    "top.c": "#include <config.h>\n#if !TOP || SUB || WHO != 1\n#error\n#endif\nint top;\n",
    "sub/cleave.lua": """
        project { name = "sub", version = "3.1", defines = "SUB" }
        assert(not secret)
        configure_file { input = "../in", output = "config.h", values = { WHO = 2 } }
        print("fast", option { name = "fast" })
        library "loaded" { sources = "sub.c" }
        library "inside" { sources = "sub.c", kind = "static" }
        library "unused" { sources = "sub.c" }
    """,
    "sub/sub.c": "#include <config.h>\n#if TOP || !SUB || WHO != 2\n#error\n#endif\n",
}


def test_a_subproject_keeps_to_itself(project):
    assert "fast\ttrue" in project.write(SUBPROJECT).cleave("install", "--prefix=i").stderr
    assert {path.name for path in (project / "i/lib").glob("lib*")} == {
        *("libtop.so", "libtop.so.1", "libtop.so.1.0"),
        *("libloaded.so", "libloaded.so.3", "libloaded.so.3.1"),
    }
    assert "fast\tfalse" in project.cleave("gen", "-Dsub:fast=off").stderr
    project.edit("cleave.lua", "fast = true", "slow = true")
    assert "has no option 'slow'" in project.cleave("gen", status=2).stderr


@needs("pkg-config")
def test_a_system_package_gives_no_warnings(project):
    project.write(
        {
            "cleave.lua": """project { name = "p", flags = { "-Wall", "-Werror" } }
                local loud = pkg { name = "loud", system = true }
                assert(has_header("loud.h", { deps = loud }))
                executable "app" { sources = "app.c", deps = loud }""",
            "app.c": "#include <loud.h>\nint main(void) {}\n",
            "pc/loud.h": "static int f(void) { int unused; return 0; }\n",
            "pc/loud.pc": "Name: l\nDescription: l\nVersion: 1\nCflags: -I${pcfiledir}\n",
        }
    )
    project.cleave("build", env={"PKG_CONFIG_PATH": str(project / "pc")})
