"""find_package(Cleave): building, cleaning and installing a target that cleave_split names."""

import json
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from cmake_project import API, MAKE, NINJA, PACKAGE, CmakeProject, each_generator
from harness import CLEAVE, needs

pytestmark = needs("cmake")

MULTI = "Ninja Multi-Config"
HEAD = """\
cmake_minimum_required(VERSION {version})
project(sample LANGUAGES {languages})
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Cleave REQUIRED)
"""
LIBRARY = """
    add_library(x SHARED core.c io/io.c api.c)
    set_target_properties(x PROPERTIES VERSION 1.2 SOVERSION 1)
"""
APP = """
    add_executable(app main.c)
    target_link_libraries(app x)
"""
SOURCES = {
    "core.c": "int io(int); int core(int n) { return n ? io(n - 1) + 1 : 0; }",
    "io/io.c": "int core(int); int io(int n) { return core(n) + 10; }",
    "api.c": f"int core(int); {API} int api(void) {{ return core(2); }}",
    "main.c": 'int api(void), printf(const char *, ...); int main() { printf("%d", api()); }',
}
THREE = ["part1", "part2", "part3"]


class Sample(CmakeProject):
    def lists(self, *pieces, version="3.21", languages="C"):
        head = HEAD.format(version=version, languages=languages)
        return self.write({"CMakeLists.txt": head + "\n".join(map(textwrap.dedent, pieces))})

    def start(self, generator=NINJA, *settings, **options):
        quick = ["-DCMAKE_C_COMPILER_WORKS=ON", "-DCMAKE_C_ABI_COMPILED=ON"]
        return self.configure(generator, *PACKAGE, *quick, *settings, **options)

    def make(self, *arguments):
        return self.run("cmake", "--build", "out", *arguments).output

    def install(self, prefix, *arguments):
        return self.run("cmake", "--install", "out", "--prefix", self / prefix, *arguments).stdout

    def parts(self, folder="out"):
        names = [re.fullmatch(r"libx\.(\w+)\.so.*", it.name) for it in (self / folder).iterdir()]
        return sorted(name[1] for name in names if name)

    def functions(self, part):
        """Those of one letter or of one plain word that a part defines."""
        listed = self.run("nm", f"out/libx.{part}.so.1.2").stdout
        return set(re.findall(r" [tT] (core|io|api|[a-z])$", listed, re.M))

    def run_paths(self, folder):
        """That of the part which loads outside libraries, and the set of the others'."""
        files = sorted(it for it in (self / folder).glob("libx*") if not it.is_symlink())
        listed = [self.run("readelf", "-d", it).stdout for it in files]
        first, *others = ["".join(re.findall(r"path: \[(.*)\]", it)) for it in listed]
        return first, set(others)


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "a project").write(SOURCES)


@each_generator
def test_a_split_recompiles_nothing_and_can_be_cleaned_and_undone(sample, generator):
    sample.lists(LIBRARY, APP).start(generator).build()
    shutil.copy(sample / "out/app", sample / "old")

    sample.lists(LIBRARY, "cleave_split(x PARTS 3)", APP)
    assert "Building" not in sample.make()
    assert sample.parts() == THREE
    assert sample.run("./old").stdout == sample.run("out/app").stdout == "22"
    assert not re.search("Linking|Configuring", sample.make())

    sample.write({"out/libx.mine.so.1.2": "mine"}).make("--target", "clean")
    assert sample.parts() == ["mine"]
    sample.make()
    assert sample.parts() == ["mine", *THREE]
    sample.start(generator, "-DCLEAVE_SPLIT=OFF").build()
    assert sample.parts() == ["mine"] and sample.run("./old").stdout == "22"


def test_an_edit_relinks_its_part_and_so_does_a_new_cleave(sample):
    shutil.copy(CLEAVE, sample / "cleave")
    sample.lists(LIBRARY, APP, "cleave_split(x PARTS 3)")
    sample.start(NINJA, f"-DCleave_EXECUTABLE={sample / 'cleave'}").build()
    before = {path: path.stat().st_ino for path in (sample / "out").glob("libx.part*")}
    sample.edit("io/io.c", "10", "20")
    assert sample.build().run("out/app").stdout == "42"
    assert sum(path.stat().st_ino != inode for path, inode in before.items()) == 1
    (sample / "cleave").touch()
    assert "Linking C shared library" in sample.make()


def test_a_limit_and_any_kind_of_name_are_cleaned_and_a_static_library_is_left_alone(sample):
    sample.write({name: f"{SOURCES[name]} char {name[:2]}_pad[9000] = {{1}};" for name in SOURCES})
    sample.lists("""
        add_library(objects OBJECT core.c io/io.c api.c)
        add_library(x SHARED $<TARGET_OBJECTS:objects>)
        add_library(sample::x ALIAS x)
        cleave_split(sample::x MAX_SIZE 20000)
        add_library(module MODULE $<TARGET_OBJECTS:objects>)
        cleave_split(module PARTS 2)
        add_library(archive STATIC $<TARGET_OBJECTS:objects>)
        cleave_split(archive PARTS 2)
        set_target_properties(x module archive PROPERTIES LIBRARY_OUTPUT_DIRECTORY "l ib"
          ARCHIVE_OUTPUT_DIRECTORY "l ib" DEBUG_POSTFIX _d SOVERSION 0)
        set_target_properties(module PROPERTIES PREFIX "" SUFFIX .abi3.so OUTPUT_NAME m)
    """).start(NINJA, "-DCMAKE_BUILD_TYPE=Debug").build()
    names = """libarchive_d.a libx_d.part1.so.0 libx_d.part2.so.0 libx_d.so libx_d.so.0
               m_d.abi3.part1.so m_d.abi3.part2.so m_d.abi3.so"""
    assert sorted(path.name for path in (sample / "out/l ib").iterdir()) == names.split()
    sample.make("--target", "clean")
    assert list((sample / "out/l ib").iterdir()) == []


INSTALLED = """
    add_library(dep SHARED dep.c)
    target_link_libraries(x PRIVATE dep)
    set_target_properties(x PROPERTIES INSTALL_RPATH "$ORIGIN/private")
    install(TARGETS dep EXPORT sample DESTINATION lib/private COMPONENT runtime)
    install(TARGETS x EXPORT sample
      LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development
      PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ)
    install(EXPORT sample DESTINATION lib/cmake/sample FILE sample-config.cmake
      COMPONENT development)
"""


@pytest.mark.parametrize("generator", [NINJA, MAKE, MULTI])
def test_the_parts_are_installed_as_the_target_is(sample, generator):
    sample.write({
        "dep.c": f"{API} int dep(void) {{ return 10; }}",
        "io/io.c": "int core(int), dep(void); int io(int n) { return core(n) + dep(); }",
        "user/main.c": SOURCES["main.c"],
    })
    config = ["--config", "Release"]
    sample.lists(LIBRARY, "cleave_split(x PARTS 3)", INSTALLED)
    sample.start(generator, "-DCMAKE_BUILD_TYPE=Release").build(*config)

    sample.install("p", *config, "--component", "development")
    assert sample.parts("p/lib") == []
    stage = {"DESTDIR": str(sample / "st age")}
    sample.run("cmake", "--install", "out", "--prefix=/p", *config, "--component", "runtime",
               "--strip", env=stage)
    assert sample.parts("st age/p/lib") == THREE
    listed = (sample / "out/install_manifest_runtime.txt").read_text().split("\n")
    assert sorted(it for it in listed if "part" in it) == [f"/p/lib/libx.{n}.so.1.2" for n in THREE]
    assert ".symtab" not in sample.run("readelf", "-S", "st age/p/lib/libx.part2.so.1.2").stdout

    sample.install("p", *config)
    assert sample.run_paths("p/lib") == ("$ORIGIN/private", {"$ORIGIN:$ORIGIN/private"})
    assert {path.stat().st_mode & 0o777 for path in (sample / "p/lib").glob("libx*")} == {0o640}
    assert len(re.findall("Up-to-date: .*libx.part", sample.install("p", *config))) == 3
    shutil.rmtree(sample / "out")
    (sample / "p").rename(sample / "moved")
    sample.run("cc", "main.c", "-Lmoved/lib", "-lx", "-o", "plain")
    for folder in "moved/lib", "st age/p/lib":
        assert sample.run("./plain", env={"LD_LIBRARY_PATH": folder}).stdout == "22"
    user = Sample(sample / "user").lists("find_package(sample REQUIRED)", APP)
    user.start(NINJA, f"-DCMAKE_PREFIX_PATH={sample / 'moved'}").build()
    assert user.run("out/app").stdout == "22"


@pytest.mark.parametrize("strip", ["strip", pytest.param("llvm-strip", marks=needs("llvm-strip"))])
def test_an_install_removes_the_parts_that_are_no_more_and_nothing_else(sample, strip):
    strip = shutil.which(strip) or min(Path("/usr/lib").glob(f"llvm-*/bin/{strip}"))
    sample.write({"p/lib/libx.mine.so.1.2": "mine"})
    for count, setting, parts in (3, "ON", THREE), (2, "ON", THREE[:2]), (2, "OFF", []):
        call = f"cleave_split(x PARTS {count})"
        sample.lists(LIBRARY, APP, "install(TARGETS x DESTINATION lib)", call)
        sample.start(NINJA, f"-DCLEAVE_SPLIT={setting}", f"-DCMAKE_STRIP={strip}")
        sample.build().install("p", "--strip")
        assert sample.parts("p/lib") == ["mine", *parts]
        assert sample.run("out/app", env={"LD_LIBRARY_PATH": "p/lib"}).stdout == "22"


@pytest.mark.parametrize("version, inside, outside", [("3.5", 0, 1), ("3.5", 1, 0), ("3.21", 0, 1)])
def test_the_call_may_be_in_another_folder_than_the_install(sample, version, inside, outside):
    below = """
        add_library(x SHARED ../core.c ../io/io.c ../api.c)
        install(TARGETS x DESTINATION lib COMPONENT only)
        install(TARGETS x DESTINATION again COMPONENT only)
    """
    call = "cleave_split(x PARTS 3)\n"
    namesake = """
        add_library(namesake SHARED api.c)
        set_target_properties(namesake PROPERTIES OUTPUT_NAME x)
        install(TARGETS namesake DESTINATION other COMPONENT only)
    """
    sample.write({"sub/CMakeLists.txt": below + call * inside})
    sample.lists("add_subdirectory(sub)", namesake, call * outside, version=version)
    sample.start(MAKE).build().install("p")
    assert [sample.parts(f"p/{it}") for it in ("lib", "again", "other")] == [THREE, THREE, []]
    assert (sample / "out/install_manifest.txt").read_text().count("part") == 6
    assert "Unspecified" not in sample.make("--target", "list_install_components")
    if inside:
        sample.run("cmake", "--install", "out/sub", "--prefix", sample / "alone")
        assert sample.parts("alone/lib") == THREE


@pytest.mark.parametrize(
    "generator, settings, run_path",
    [
        (NINJA, "INSTALL_REMOVE_ENVIRONMENT_RPATH=ON INSTALL_RPATH=$ORIGIN", "$ORIGIN"),
        (NINJA, "BUILD_RPATH=$ORIGIN INSTALL_RPATH=/opt", "/opt"),
        (NINJA, "BUILD_RPATH=/build", ""),
        (NINJA, "BUILD_RPATH=/build SKIP_INSTALL_RPATH=ON INSTALL_RPATH=/opt", ""),
        (NINJA, "BUILD_WITH_INSTALL_RPATH=ON INSTALL_RPATH=/opt", "/opt"),
        (MAKE, "NO_BUILTIN_CHRPATH=ON BUILD_RPATH=/build INSTALL_RPATH=/opt", "/opt"),
    ],
)
def test_each_way_to_set_a_run_path_keeps_the_parts_in_reach(sample, generator, settings, run_path):
    sample.lists(LIBRARY, "install(TARGETS x DESTINATION lib)", "cleave_split(x PARTS 2)")
    settings = [f"-DCMAKE_{each}" for each in settings.split()]
    sample.start(generator, f"-DCMAKE_INSTALL_PREFIX={sample / 'p'}", *settings)
    sample.make("--target", "install")
    first, others = sample.run_paths("p/lib")
    assert sample.parts("p/lib") == THREE[:2] and first == run_path
    assert {path.replace("/.", "") for path in others} == {f"$ORIGIN:{run_path}".strip(":")}


@each_generator
@pytest.mark.parametrize("languages", ["C", "C ASM"])
def test_the_users_launchers_still_run_once(sample, generator, languages):
    sample.write({"note.sh": 'echo "$2" >>"${0%/*}/log"; shift 2; exec "$@"'})
    launchers = """
        set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK "sh '${CMAKE_SOURCE_DIR}/note.sh' -n rule")
        set_property(TARGET x PROPERTY C_LINKER_LAUNCHER sh ${CMAKE_SOURCE_DIR}/note.sh -n link)
    """
    sample.lists(LIBRARY, "cleave_split(x PARTS 3)", launchers, languages=languages)
    sample.start(generator).build()
    assert sample.parts() == THREE and (sample / "log").read_text() == "rule\nlink\n"


@each_generator
def test_a_language_without_linker_launchers_is_split_too(sample, generator):
    odd = """
        set_property(TARGET x PROPERTY LINKER_LANGUAGE ASM)
        set(CMAKE_ASM_CREATE_SHARED_LIBRARY "cc -shared <OBJECTS> -o <TARGET>")
    """
    sample.write({"it's.lua": 'return { part "a" { match = "io/*" }, part "b" { rest = true } }'})
    sample.lists(LIBRARY, APP, odd, "cleave_split(x PLAN it's.lua)", languages="C ASM")
    assert sample.start(generator).build().parts() == ["a", "b"]
    assert sample.run("out/app").stdout == "22"


@pytest.mark.parametrize("generator", [NINJA, MAKE, MULTI])
def test_a_plan_names_sources_wherever_their_objects_are(sample, generator):
    files = ["lib/a b.c", "beside/b.c", "objects/c.c", "lib/c.c", "lib/e.c", "unity/f.c"]
    sample.write({name: f"int {it}(void) {{ return 0; }}" for name, it in zip(files, "abcdef")})
    sample.write({
        "objects/CMakeLists.txt": "add_library(objects OBJECT c.c)",
        "lib/CMakeLists.txt": """
            configure_file(e.c made/e.c)
            add_library(unity OBJECT ../unity/f.c)
            set_property(TARGET unity PROPERTY UNITY_BUILD ON)
            add_library(x SHARED "a b.c" ../beside/b.c c.c ${CMAKE_CURRENT_BINARY_DIR}/made/e.c)
            target_link_libraries(x PRIVATE objects unity)
            set_target_properties(x PROPERTIES VERSION 1.2
              LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}>)
            cleave_split(x PLAN ../plan.lua)
        """,
        "plan.lua": """
            return {
              part "one" { match = { "lib/a b.c", "objects/c.c", "lib/made/e.c" } },
              part "two" { match = { "beside/*.c", "unity/f.c" } },
              part "gone" { match = "windows/**" },
              part "others" { rest = true },
            }
        """,
    })
    sample.lists("add_subdirectory(objects)\nadd_subdirectory(lib)").start(generator)
    assert "the part 'gone' matches nothing" in sample.make()
    held = {part: "".join(sorted(sample.functions(part))) for part in sample.parts()}
    assert held == {"one": "ace", "two": "bf", "others": "d"}


@each_generator
def test_a_committed_plan_serves_another_checkout_new_files_and_planning_again(sample, generator):
    sample.lists(LIBRARY, APP).start().build()
    flags = ["x", "--boundary", "automatic", "--parts", 2, "-o", "plan.lua"]
    sample.on_build("plan", *flags, "--pin=io/io.c=disk", "--pin=core.c=main", "--pin=api.c=main")
    sample.lists(LIBRARY, APP, "cleave_split(x PLAN plan.lua)")
    shutil.rmtree(sample / "out")

    outer = Sample(sample.root.with_name("outer"))
    sample.root.rename(outer / "third party")
    outer.lists('add_subdirectory("third party")')
    outer.start(generator, f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={outer / 'out'}").build()
    assert {part: outer.functions(part) for part in outer.parts()} == {
        "disk": {"io"}, "main": {"core", "api"}}

    (outer / "third party").rename(sample.root)
    sample.write({"n.c": "int n(void) { return 0; }"}).edit("CMakeLists.txt", "api.c", "api.c n.c")
    sample.start(generator).build()
    assert sum("n" in sample.functions(part) for part in sample.parts()) == 1
    sample.on_build("plan", "x", "--parts", 3, "-o", "plan.lua")
    assert "Building" not in sample.make()
    assert len(sample.parts()) == 3 and {"disk", "main"} < set(sample.parts())
    assert sample.run("out/app").stdout == "22"
    sample.make("--target", "clean")
    assert sample.parts() == []


def test_a_split_target_is_planned_as_automatic_and_is_not_too_large(sample):
    def judge():
        plan = sample.on_build("plan", "x", "--format", "json", status=None)
        report = sample.check(status=None)
        return json.loads(plan.stdout)["boundary"], [each["code"] for each in report["findings"]]

    sample.write({name: f"{SOURCES[name]} char {name[:2]}_pad[900 << 20];" for name in SOURCES})
    sample.lists(LIBRARY, "cleave_split(x)").start().build()
    assert sample.parts() == THREE[:2] and judge() == ("automatic", [])
    sample.lists(LIBRARY)
    assert judge() == ("marked", ["library-too-large"])


@each_generator
def test_the_report_shows_the_parts_that_were_linked(sample, generator):
    lists = """
        add_library(core STATIC core.c)
        add_library(io OBJECT io/io.c)
        add_library(x SHARED api.c $<TARGET_OBJECTS:io>)
        target_link_libraries(x PRIVATE core)
        set_target_properties(x PROPERTIES VERSION 1.2 SOVERSION 1)
        cleave_split(x PARTS 3)
    """
    sample.lists(lists).start(generator).build()
    sources = {"core": "core.c", "io": "io/io.c", "api": "api.c"}
    linked = {f"x.{part}": [sources[name] for name in sample.functions(part)] for part in THREE}
    assert sample.reported_parts() == linked
    assert re.search(r"x.part. -> x.part.: 1 symbol\n  core\n", sample.on_build("report").stdout)


def test_each_lazy_part_is_named_to_the_link(sample):
    sample.lists(LIBRARY, "cleave_split(x LAZY part1 part3 PARTS 3)").start()
    commands = sample.run("ninja", "-Cout", "-t", "commands").stdout
    assert re.findall(r" --lazy=(\w+)", commands) == ["part1", "part3"]


def test_cleave_check_is_a_test_that_can_fail(sample):
    sample.write({"sub/CMakeLists.txt": "cleave_check()\ncleave_check(--strict)"})
    sample.lists(LIBRARY, APP, "cleave_split(x PARTS 2)", "add_subdirectory(sub)").start().build()
    ctest = ["ctest", "--test-dir", "out", "--output-on-failure"]
    assert "100% tests passed" in sample.run(*ctest).stdout
    sample.edit("api.c", API, "")
    assert "missing-export" in sample.build(links=False).run(*ctest, status=8).stdout


def test_a_wrong_call_is_refused_at_its_line(sample):
    calls = {
        "nothing": "there is no such target",
        "app": "only a shared library or a module",
        "x PART 2": "expected PARTS, MAX_SIZE, PLAN or LAZY, not 'PART'",
        "x PARTS": "PARTS needs a value",
        'x PLAN ""': "PLAN needs a value",
        "x PARTS two": "--parts takes",
        "x MAX_SIZE big": "--max-size takes a size",
        "x PARTS 2 PLAN plan.lua": "cannot go with PARTS",
        "x PLAN absent.lua": "there is no plan",
        "x PLAN plan.lua": "plan.lua:2: error",
        "x PARTS 2 LAZY io": "LAZY names 'io', but the parts have names such as part1, part2",
        "x)\ncleave_split(x": "it is split already",
    }
    sample.write({"plan.lua": 'return {\n part "a" { mach = "a.c" } }'})
    sample.lists(LIBRARY, APP).start()
    for call, message in calls.items():
        sample.lists(LIBRARY, APP, f"cleave_split({call})")
        said = " ".join(sample.run("cmake", "out", status=1).stderr.split())
        assert message in said and re.search(r"CMakeLists.txt:1\d \(cleave_split\)", said)


@needs("nvcc")
def test_a_cuda_library_with_a_device_link_is_split(sample):
    sample.write({
        "k.cu": "__device__ int d(); __global__ void k(int *out) { *out = d(); }",
        "d.cu": "__device__ int d() { return 1; }",
    })
    cuda = """
        target_sources(x PRIVATE k.cu d.cu)
        set_property(TARGET x PROPERTY CUDA_SEPARABLE_COMPILATION ON)
    """
    sample.lists(LIBRARY, APP, cuda, "cleave_split(x PARTS 2)", languages="C CUDA")
    sample.start(NINJA, "-DCMAKE_CUDA_ARCHITECTURES=80", "-DCMAKE_CUDA_COMPILER_WORKS=ON")
    assert "Linking CUDA shared library" in sample.make()
    assert sample.parts() == THREE[:2] and sample.run("out/app").stdout == "22"


@needs("x86_64-w64-mingw32-gcc")
def test_a_dll_is_installed_with_its_parts(sample, wine):
    sample.edit("api.c", API, "__declspec(dllexport)")
    sample.lists(LIBRARY, APP, "install(TARGETS x app)", "cleave_split(x PARTS 2)")
    sample.start(NINJA, "-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc")
    sample.build().install("p", "--strip")
    names = ["app.exe", "libx.dll", "libx.part1.dll", "libx.part2.dll"]
    assert sorted(path.name for path in (sample / "p/bin").iterdir()) == names
    assert sample.run("wine", "p/bin/app.exe").stdout == "22"
    sample.make("--target", "clean")
    assert list((sample / "out").glob("*.dll")) == []


def test_cpack_packs_the_parts(sample):
    packing = """
        install(TARGETS x DESTINATION lib)
        set(CPACK_PACKAGE_FILE_NAME packed)
        include(CPack)
    """
    sample.lists(LIBRARY, "cleave_split(x PARTS 2)", packing).start().build()
    sample.run("cpack", "--config", "out/CPackConfig.cmake", "-G", "TGZ")
    sample.run("tar", "-xf", "packed.tar.gz")
    assert sample.parts("packed/lib") == THREE[:2]
