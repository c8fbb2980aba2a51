"""What cleave install writes, and where. test_consumers.py links against it."""

import os
import shlex
import shutil
import stat

import pytest

from harness import CLEAVE, Project, needs
from kit import SOURCES

ONE_FUNCTION = "int one(void) { return 1; }\n"


def tree(root):
    """{path: bytes, or a symbolic link's target} for all below `root`."""
    return {
        str(path.relative_to(root)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in root.rglob("*")
        if not path.is_dir()
    }


def install(project, declarations, files=(), prefix="the prefix"):
    """Installs a project named demo, and returns the prefix."""
    manifest = 'project { name = "demo", version = "2.3.4" }\n' + declarations
    project.write({"cleave.lua": manifest, "one.c": ONE_FUNCTION, **dict(files)})
    project.installed = project.cleave("install", "--prefix", f"../{prefix}")
    return project.root.parent / prefix


def run_with_pkg_config(consumer, prefix, name):
    environment = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = consumer.run("pkg-config", "--cflags", "--libs", name, env=environment).stdout
    consumer.run("gcc", "main.c", "-o", "app", *shlex.split(flags), f"-Wl,-rpath,{prefix}/lib")
    return consumer.run("./app").stdout


def configure(consumer, prefix, commands, **options):
    consumer.write({"CMakeLists.txt": f"cmake_minimum_required(VERSION 3.19)\n{commands}\n"})
    settings = f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_COMPILER_WORKS=ON"
    return consumer.run("cmake", "-GNinja", *settings, ".", **options)


def run_with_cmake(consumer, prefix, name):
    commands = f"""project(consumer C)
                   find_package(demo REQUIRED)
                   add_executable(app main.c)
                   target_link_libraries(app demo::{name})"""
    configure(consumer, prefix, commands)
    consumer.run("ninja")
    return consumer.run("./app").stdout


@pytest.fixture(params=["pkg-config", pytest.param("cmake", marks=needs("cmake"))])
def consume(request, tmp_path):
    """Builds and runs a C source against one installed library, and returns what it printed."""
    way = run_with_cmake if request.param == "cmake" else run_with_pkg_config
    consumer = Project(tmp_path / "consumer")
    return lambda prefix, name, source: way(consumer.write({"main.c": source}), prefix, name)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("kit")).write(SOURCES)


def install_kit(kit, prefix, split=True, **options):
    return kit.cleave("install", "--prefix", prefix, f"-Dsplit={split}", **options)


def test_the_tree_holds_headers_and_packages(kit, tmp_path):
    install_kit(kit, tmp_path)
    exporters = "registry backend engine engine_core engine_math engine_plugin".split()
    assert {path for path in tree(tmp_path) if not path.startswith("lib/lib")} == {
        "include/kit/engine.h",
        "include/kit/registry.h",
        *(f"include/{name}_export.h" for name in exporters),
        *(f"lib/pkgconfig/{name}.pc" for name in ("registry", "engine", "backend")),
        "lib/cmake/kit/kitConfig.cmake",
        "lib/cmake/kit/kitConfigVersion.cmake",
    }
    assert os.readlink(tmp_path / "lib/libregistry.so") == "libregistry.so.1"


def test_the_tree_is_the_same_wherever_it_goes(kit, tmp_path):
    install_kit(kit, tmp_path / "a")
    install_kit(kit, "/opt/kit", env={"DESTDIR": str(tmp_path / "stage")})
    assert tree(tmp_path / "a") == tree(tmp_path / "stage/opt/kit")
    for path, contents in tree(tmp_path / "a").items():
        if isinstance(contents, bytes) and not contents.startswith(b"\x7fELF"):
            assert os.fsencode(kit.root) not in contents, path


def test_the_default_prefix_is_usr_local(kit, tmp_path):
    kit.cleave("install", env={"DESTDIR": str(tmp_path)})
    assert (tmp_path / "usr/local/include/kit/engine.h").is_file()


def test_modes_do_not_depend_on_the_umask(kit, tmp_path):
    kit.cleave("build", "-Dsplit=true")
    kit.run("sh", "-c", 'umask 077; exec "$@"', "sh", CLEAVE, "install", "--prefix", tmp_path)
    modes = {"lib/libregistry.so.1": 0o755, "include/kit/engine.h": 0o644}
    assert {path: stat.S_IMODE((tmp_path / path).stat().st_mode) for path in modes} == modes


def test_a_second_install_touches_nothing(kit, tmp_path):
    install_kit(kit, tmp_path)
    before = {path: path.lstat().st_ctime_ns for path in tmp_path.rglob("*")}
    assert "Installed 0 files" in install_kit(kit, tmp_path).stdout
    assert {path: path.lstat().st_ctime_ns for path in tmp_path.rglob("*")} == before


def test_links_and_files_replace_each_other_when_the_switch_flips(kit, tmp_path):
    for split in (True, False, True):
        install_kit(kit, tmp_path / "again", split)
        install_kit(kit, tmp_path / f"fresh-{split}", split)
        assert tree(tmp_path / "again") == tree(tmp_path / f"fresh-{split}")


def test_a_failed_write_replaces_nothing(kit, tmp_path):
    install_kit(kit, tmp_path)
    (tmp_path / "lib/cmake").rename(tmp_path / "moved")
    (tmp_path / "lib/cmake").write_text("in the way")
    before = tree(tmp_path)
    assert "lib/cmake" in install_kit(kit, tmp_path, split=False, status=2).stderr
    assert tree(tmp_path) == before


def test_a_failed_build_installs_nothing(project):
    project.write({"cleave.lua": 'project { name = "p" } library "a" { sources = "a.c" }'})
    project.write({"a.c": "not C"}).cleave("install", "--prefix", "out", status=1)
    assert not (project / "out").exists()


def test_install_chooses_targets_and_folders(project):
    prefix = install(
        project,
        """
        library "deep" { sources = "one.c", visibility = "default", install = "lib/demo" }
        library "unseen" { sources = "one.c", install = false }
        module "plugin" { sources = "one.c" }
        executable "scratch" { sources = "main.c", deps = "deep" }
        executable "tool" { sources = "main.c", deps = "deep", install = true }
        executable "helper" { sources = "main.c", deps = "deep", install = "libexec/demo" }
        """,
        {"main.c": "int one(void); int main(void) { return one() - 1; }"},
    )
    paths = set(tree(prefix))
    assert {"lib/demo/libdeep.so.2", "lib/plugin.so"} <= paths
    assert not [path for path in paths if "unseen" in path or "scratch" in path]
    (project / "build").rename(project / "gone")
    project.run(prefix / "bin/tool")
    project.run(prefix / "libexec/demo/helper")


def test_a_needed_library_that_is_not_installed_is_named(project):
    declarations = """library "low" { sources = "one.c", install = false }
                      library "high" { sources = "one.c", deps = "low" }"""
    install(project, declarations)
    assert "cleave.lua:2: warning: 'low' is not installed, but 'high'" in project.installed.stderr


@pytest.mark.parametrize(
    "folders, headers, installed",
    [
        ('"api"', ["api/x/a.h", "api/b.h"], ["x/a.h", "b.h"]),
        ('"."', ["x/a.h"], ["x/a.h"]),
        ('{ "api/old", "api" }', ["api/old/a.h"], ["old/a.h"]),
        ('{ ".", "include" }', ["include/a.h", "b.h"], ["a.h", "b.h"]),
        ("{}", ["src/a.h", "src/detail/b.h"], ["a.h", "detail/b.h"]),
    ],
)
def test_headers_keep_their_paths_below_the_include_folder(project, folders, headers, installed):
    listed = ", ".join(f'"{header}"' for header in headers)
    declaration = f"""library "a" {{ kind = "interface", headers = {{ {listed} }},
                                     public = {{ include_dirs = {folders} }} }}"""
    prefix = install(project, declaration, {header: "" for header in headers})
    assert set(tree(prefix / "include")) - {"a_export.h"} == set(installed)


def test_two_different_headers_cannot_share_a_place(project):
    manifest = """
        project { name = "p" }
        for _, name in ipairs { "a", "b" } do
          library(name) { kind = "interface", headers = name .. "/api.h",
                          public = { include_dirs = name } }
        end
    """
    project.write({"cleave.lua": manifest, "a/api.h": "int a;", "b/api.h": "int b;"})
    errors = project.cleave("install", "--prefix", "out", status=2).stderr
    assert "include/api.h" in errors and "a/api.h" in errors and "b/api.h" in errors
    assert not (project / "out").exists()


def test_nested_include_folders_and_generated_headers_work(project, consume):
    prefix = install(
        project,
        """
        local config = configure_file { input = "c.in", output = "x/config.h", values = { N = 5 } }
        library "a" { kind = "interface", headers = { "api/old/a.h", config },
                      public = { include_dirs = { "api", "api/old" } } }
        """,
        {"c.in": "#define N @N@\n", "api/old/a.h": '#include "x/config.h"\n'},
    )
    source = '#include <a.h>\n#include <old/a.h>\n#include <stdio.h>\n'
    assert consume(prefix, "a", source + 'int main(void) { printf("%d", N); }') == "5"


def test_public_settings_reach_consumers_as_text(project, consume):
    texts = ["a b", "it's", "[x;y]", "#1", "$HOME", "${x}", "$<CONFIG>", "a>b,c", "\\\\", "@NAME@"]
    defines = ", ".join(f'[==[T{i}="{text}"]==]' for i, text in enumerate(texts))
    prefix = install(
        project,
        f"""
        library "hidden" {{ kind = "interface", install = false, public = {{ defines = "H=1" }} }}
        library "a" {{
          sources = "one.c", defines = "PRIVATE",
          public = {{ defines = {{ {defines}, "TWICE(x)=(2*x)" }}, deps = "hidden", links = "m",
                      flags = {{ "-include", "stdio.h", "-include", "math.h" }},
                      cflags = "-DIN_C=2", cxxflags = "-DPRIVATE" }},
        }}
        """,
    )
    prints = "".join(f"puts(T{i});" for i in range(len(texts)))
    source = f"""#ifndef PRIVATE
                 volatile double nine = 9;
                 int main(void) {{ {prints} printf("%g", sqrt(nine) + TWICE(H) + IN_C); }}
                 #endif"""
    expected = [text.replace("\\\\", "\\") for text in texts]
    assert consume(prefix, "a", source).splitlines() == [*expected, "7"]


def test_a_static_library_brings_what_it_links(project, consume):
    start = '#include <stdio.h>\n__attribute__((constructor)) static void f(void) { puts("%s"); }\n'
    prefix = install(
        project,
        """
        library "low" { kind = "static", sources = { "one.c", "low.c" }, keep = true }
        library "side" { kind = "static", sources = "side.c", keep = true }
        library "high" { kind = "static", sources = "high.c", deps = { "low", "side" },
                         links = "m" }
        """,
        {
            "low.c": start % "kept",
            "side.c": start % "kept",
            "high.c": """#include <math.h>
                         int one(void); int high(double x) { return cbrt(x) + one(); }""",
        },
    )
    source = '#include <stdio.h>\nint high(double); int main(void) { printf("%d", high(8)); }'
    assert consume(prefix, "high", source) == "kept\nkept\n3"


@pytest.mark.parametrize("way", [
    "pkg-config",
    pytest.param("find_package(demo)", marks=needs("cmake")),
    pytest.param("pkg_check_modules(demo IMPORTED_TARGET top)", marks=needs("cmake")),
])
@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs("clang"))])
def test_libraries_are_kept_under_a_prefix_with_a_comma(project, tmp_path, way, compiler):
    start = '#include <stdio.h>\n__attribute__((constructor)) static void f(void) { puts("kept"); }'
    prefix = install(project, """
        library "a" { sources = "start.c", keep = true, kind = "static" }
        library "b" { sources = "start.c", keep = true, kind = "static" }
        library "e" { sources = "start.c", keep = true, soversion = false }
        library "d" { sources = "start.c", keep = true, soversion = false }
        library "top" { kind = "interface", public = { deps = { "a", "b", "d", "e" } } }
    """, {"start.c": start}, "one,two")
    consumer = Project(tmp_path / "consumer").write({"main.c": "int main(void) { return 0; }"})
    environment = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib",
                   "CC": compiler, "LDFLAGS": "-Wl,--as-needed"}
    if way == "pkg-config":
        flags = shlex.split(consumer.run("pkg-config", "--libs", "top", env=environment).stdout)
        consumer.run(compiler, "-Wl,--as-needed", "main.c", "-o", "app", *flags)
    else:
        # CMake's own run paths cannot hold a comma.
        configure(consumer, prefix, f"""
            project(consumer C)
            set(CMAKE_SKIP_RPATH ON)
            find_package(PkgConfig)
            {way}
            add_executable(app main.c)
            target_link_libraries(app {"PkgConfig::demo" if "pkg_" in way else "demo::top"})
        """, env=environment)
        consumer.run("ninja")
    assert consumer.run("./app", env=environment).stdout == "kept\n" * 4


@pytest.mark.parametrize("fields", [
    '''kind = "static", links = "v", link_flags = "-L../v"''',
    '''kind = "static", links = { "-L" .. path "v", "v" }''',
    '''kind = "static", link_flags = path "v/libv.a"''',
    '''public = { link_flags = { "-Wl,--whole-archive", "../v/libv.a", "-Wl,--no-whole-archive",
                               "-Wl,--version-script," .. path "all.map" } }''',
], ids=["searched", "links", "file", "public"])
def test_packages_need_no_file_that_a_flag_names_in_the_project(project, consume, fields):
    project.write({"v/v.c": "int v(void) { return 2; }", "all.map": "{ global: *; };"})
    project.run("sh", "-c", "cd v && cc -fPIC -c v.c && ar rc libv.a v.o")
    declarations = """
        library "a" { sources = "one.c", visibility = "default", %s }
        library "b" { kind = "interface", headers = { "b.h", "sub/c.h" }, public = { deps = "a",
          flags = { "-include", path "b.h", "-I" .. path "sub" },
          cflags = { "-imacros", "../d.h" } } }""" % fields
    headers = {"b.h": "#define B 10", "sub/c.h": "#define C 100", "d.h": "#define D 1000"}
    prefix = install(project, declarations, headers, "prefix")
    shutil.rmtree(project.root)
    source = """#include <stdio.h>
                #include <c.h>
                int one(void), v(void); int main(void) { printf("%d", one() + v() + B + C + D); }"""
    assert consume(prefix, "b", source) == "1113"


@pytest.mark.parametrize("shape", ["split = false", "split = true", 'boundary = "automatic"'])
def test_a_soname_in_the_flags_names_the_file(project, consume, shape):
    prefix = install(project, """
        library "a" { sources = { "one.c", "two.c" }, visibility = "default", %s,
          link_flags = "-Wl,-soname,libother.so.7",
          parts = { part "x" { match = "one.c" }, part "y" { rest = true } } }
        executable "app" { sources = "app.c", deps = "a" }
    """ % shape, {"two.c": "int two;", "app.c": "int one(void); int main() { return !one(); }"})
    project.cleave("run", "app")
    assert "[libother.so.7]" in project.run("readelf", "-d", prefix / "lib/liba.so").stdout
    source = '#include <stdio.h>\nint one(void); int main(void) { printf("%d", one()); }'
    assert consume(prefix, "a", source) == "1"


def test_a_module_is_not_replaced_by_another_projects(project, tmp_path):
    for name, value, status in ("first", 1, 0), ("first", 2, 0), ("second", 3, 2):
        done = project.write({
            "cleave.lua": f"""project {{ name = "{name}" }}
                              module "plugin" {{ sources = "a.c", visibility = "default" }}""",
            "a.c": f"int entry(void) {{ return {value}; }}",
        }).cleave("install", "--prefix", tmp_path / "prefix", status=status)
    assert "the project 'first' installed it" in done.stderr


def test_a_project_of_programs_installs_only_those(project):
    project.write({
        "cleave.lua": 'project { name = "p" } executable "x" { sources = "a.c", install = true }',
        "a.c": "int main(void) {}",
    }).cleave("install", "--prefix=here")
    assert [path.name for path in (project / "here").rglob("*")] == ["bin", "x"]


def test_a_static_library_in_cxx_brings_its_runtime_to_c(project, consume):
    files = {"a.cpp": 'extern "C" int *boxed(int value) { return new int(value); }'}
    prefix = install(project, 'library "a" { kind = "static", sources = "a.cpp" }', files)
    source = '#include <stdio.h>\nint *boxed(int); int main(void) { printf("%d", *boxed(4)); }'
    assert consume(prefix, "a", source) == "4"


def test_an_outside_package_is_required_in_turn(project, consume):
    declaration = """library "a" { sources = "one.c", output_name = "other",
                       public = { deps = pkg { name = "jansson", version = ">= 2" } } }"""
    source = "#include <jansson.h>\nint main(void) { puts(json_dumps(json_array(), 0)); }"
    assert consume(install(project, declaration), "a", source) == "[]\n"


@needs("cmake")
def test_cmake_matches_versions_and_components(project, tmp_path):
    prefix = install(project, 'library "a" { kind = "interface" }')
    requests = {
        "": True,
        "2.1": True,
        "2.3.4 EXACT": True,
        "1...<3": True,
        "COMPONENTS a": True,
        "1.0": False,
        "2.4": False,
        "2.3 EXACT": False,
        "1...<2.3.4": False,
        "COMPONENTS b": False,
    }
    commands = "project(consumer NONE)\n" + "".join(
        f'find_package(demo {request} QUIET)\nmessage(STATUS "found=${{demo_FOUND}}")\n'
        for request in requests
    )
    lines = configure(Project(tmp_path / "consumer"), prefix, commands).stdout.splitlines()
    found = [line.split("=")[1] in ("1", "TRUE") for line in lines if "found=" in line]
    assert dict(zip(requests, found)) == requests


@needs("cmake")
def test_a_project_name_that_cmake_forbids_is_adapted(project, tmp_path):
    manifest = 'project { name = "My lib (2)" } library "a" { kind = "interface" }'
    project.write({"cleave.lua": manifest}).cleave("install", "--prefix", "out")
    commands = """project(consumer NONE)
                  find_package(My_lib__2_ REQUIRED)
                  get_target_property(folders My_lib__2_::a INTERFACE_INCLUDE_DIRECTORIES)"""
    configure(Project(tmp_path / "consumer"), project / "out", commands)


def test_a_project_of_only_executables_is_told_why_nothing_is_installed(project):
    install(project, 'executable "a" { sources = "a.c" }', {"a.c": "int main(void) {}"})
    assert "install = true" in project.installed.stderr


@needs("cmake", "pkg-config")
def test_packages_take_any_name_and_relation(project, tmp_path):
    manifest = """project { name = "p" }
        library "my lib" { sources = "a.c",
          public = { deps = pkg { name = "dep", version = "!= 1" } } }
        library "(top)" { sources = "a.c", public = { deps = "my lib" } }"""
    package = "Name: dep\nDescription: d\nVersion: {}\n"
    consumer = "cmake_minimum_required(VERSION 3.13)\nproject(c NONE)\nfind_package(p REQUIRED)"
    project.write({"cleave.lua": manifest, "a.c": "", "c/CMakeLists.txt": consumer})
    environment = {"PKG_CONFIG_PATH": f"{project.root}:{tmp_path}/lib/pkgconfig"}
    project.write({"dep.pc": package.format(2)})
    project.cleave("install", "--prefix", tmp_path, env=environment)
    assert "my\\ lib" in project.run("pkg-config", "--libs", "_top_", env=environment).stdout
    for version, status in (2, 0), (1, 1):
        project.write({"dep.pc": package.format(version)})
        configure = ["cmake", "-Sc", f"-Bout{version}", f"-DCMAKE_PREFIX_PATH={tmp_path}"]
        project.run(*configure, env=environment, status=status)
