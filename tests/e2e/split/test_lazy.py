"""Parts that load at the first call, under either boundary."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import Project, needs

SOURCES = Path(__file__).parent / "lazy"
ANSWERS = {
    "unused": "8",
    "call": "43",
    "loaded": "2",
    "address": "1",
    "registers": "18",
    "wide": "28",
    "varargs": "55",
    "large": "7",
    "errno": "77",
    "throw": "thrown 1",
    "virtual": "4",
    "race": "16",
    "exit": "2\nstate 2 at exit",
}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
ON_ARM = needs("aarch64-linux-gnu-g++", "qemu-aarch64")
LAZY = ["--pin", "heavy.o=heavy", "--lazy", "heavy"]

MANIFEST = """
    project { name = "p", version = "1.0" }
    library "x" {
      sources = { "heavy.cpp", "core.cpp", "front.cpp" },
      flags = "-w",
      split = option { name = "split", default = true },
      boundary = option { name = "boundary", default = "marked" },
      parts = {
        part "heavy" { match = "heavy.cpp", lazy = true, links = "vendor/libvendor.so" },
        part "front" { match = "front.cpp", deps = "heavy" },
        part "core" { rest = true },
      },
    }
    executable "app" { sources = "main.cpp", deps = "x", install = true }
"""


def assert_survives(project, *command, **options):
    assert project.run(*command, *ANSWERS, **options).stdout == "\n".join(ANSWERS.values()) + "\n"


def with_vendor(root, compiler):
    project = Project(root).copy(SOURCES)
    (project / "vendor").mkdir()
    output = ["-Wl,-soname,libvendor.so", "-o", "vendor/libvendor.so"]
    project.run(compiler, "-shared", "-fPIC", "-xc", "vendor.c", *output)
    return project


def compiled(root, compiler, *flags):
    project = with_vendor(root, compiler)
    (project / "lib").mkdir()
    project.run(compiler, "-c", "-w", "-fPIC", *flags, *project.root.glob("*.cpp"))
    return project


def split_and_link(project, compiler, *flags):
    link = [compiler, *flags, "-shared", "heavy.o", "core.o", "front.o", "-Wl,--no-as-needed"]
    link += ["-Lvendor", "-lvendor", "-Wl,-rpath,$ORIGIN/../vendor,-soname,libx.so"]
    project.cleave("split", "--parts", 3, *LAZY, "--", *link, "-o", "lib/libx.so")
    project.run(compiler, "main.o", "lib/libx.so", "-o", "app")


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    """Unoptimised and with default visibility, so the lazy part exports much that is inline."""
    return compiled(tmp_path_factory.mktemp("lazy"), "g++")


@pytest.fixture
def library(objects, tmp_path):
    return Project(tmp_path).copy(objects.root)


IN_LIB = {"LD_LIBRARY_PATH": "lib"}


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param([], id="bfd"),
        pytest.param(["-fuse-ld=gold", "-Wl,--gc-sections"], id="gold", marks=needs("ld.gold")),
        pytest.param(["-fuse-ld=lld", "-Wl,-z,defs,-z,now"], id="lld", marks=needs("ld.lld")),
        pytest.param(["-fuse-ld=mold", "-Wl,-Bsymbolic"], id="mold", marks=needs("ld.mold")),
    ],
)
def test_everything_survives_the_first_call(library, flags):
    split_and_link(library, "g++", *flags)
    assert_survives(library, "./app", env=IN_LIB)


@pytest.mark.parametrize(
    "compiler, runner",
    [
        pytest.param("clang++", [], id="clang", marks=needs("clang++")),
        pytest.param("aarch64-linux-gnu-g++", QEMU, id="aarch64", marks=ON_ARM),
    ],
)
def test_the_same_when_optimised_and_hidden(tmp_path, compiler, runner):
    project = compiled(tmp_path, compiler, "-O2", "-fvisibility=hidden")
    split_and_link(project, compiler)
    assert_survives(project, *runner, "./app", env=IN_LIB)
    if runner:
        assert_survives(project, *runner, "-cpu", "cortex-a53", "./app", env=IN_LIB)  # no SVE


@ON_ARM
def test_scalable_vectors_survive_the_first_call(project):
    declaration = "#include <arm_sve.h>\nlong total(svbool_t which, svint64_t values)"
    project.write({
        "heavy.c": declaration + """ { return svaddv(which, values); }
            __attribute__((constructor)) static void s() { asm("pfalse p0.b; dup z0.d, 0"); }""",
        "main.c": declaration + "; int main() { return total(svptrue_b64(), svindex_s64(1, 1)); }",
    })
    compiler = ["aarch64-linux-gnu-gcc", "-march=armv8-a+sve"]
    project.run(*compiler, "-fPIC", "-c", "heavy.c")
    project.cleave("split", *LAZY, "--", *compiler, "-shared", "heavy.o", "-o", "libx.so")
    project.run(*compiler, "main.c", "./libx.so", "-o", "app")
    project.run(*QEMU, "-cpu", "max,sve-default-vector-length=64", "./app", status=36)


def test_a_missing_part_is_named_and_a_handler_may_choose(library):
    split_and_link(library, "g++")
    (library / "spare").mkdir()
    (library / "lib/libx.heavy.so").rename(library / "spare/moved.so")
    assert library.run("./app", "unused", env=IN_LIB).stdout == "8\n"
    error = library.run("./app", "call", env=IN_LIB, status=127).stderr
    assert "lib/libx.heavy.so: cannot open shared object file" in error
    done = library.run("./app", "recover", env=IN_LIB | {"ELSEWHERE": "spare/moved.so"})
    assert done.stdout == "libx.heavy.so 43\n"


@pytest.mark.parametrize(
    "flags, runner",
    [
        pytest.param([], [], id="marked"),
        pytest.param(["-Dboundary=automatic"], [], id="automatic"),
        pytest.param(["--toolchain", "aarch64-linux-gnu"], QEMU, id="aarch64", marks=ON_ARM),
    ],
)
def test_a_manifests_lazy_part_is_built_and_installed(tmp_path, flags, runner):
    project = with_vendor(tmp_path / "p", "aarch64-linux-gnu-gcc" if runner else "gcc")
    project.write({"cleave.lua": MANIFEST})
    assert "warning" not in project.cleave("install", "--prefix", tmp_path / "to", *flags).output
    assert_survives(project, *runner, "build/bin/app")
    assert "Link" not in project.cleave("build").output
    project.cleave("build", "-Dsplit=false")
    assert project.run(*runner, "build/bin/app", "call").stdout == "43\n"

    shutil.rmtree(project.root / "build")
    assert_survives(project, *runner, tmp_path / "to/bin/app")
    for file in (tmp_path / "to/lib").glob("*heavy*"):
        file.unlink()
    error = project.run(*runner, tmp_path / "to/bin/app", "unused", "call", status=127)
    assert error.stdout == "8\n" and re.search(r"heavy\.so\.1: cannot open", error.stderr)


HOMES = """
    project { name = "p" }
    local users = option { name = "users", default = "none" }
    local sibling = users ~= "none" and "heavy" or nil
    library "x" {
      sources = { "heavy.c", "spare.c", "front.c", "core.c" },
      %s
      parts = {
        part "heavy" { match = "heavy.c", lazy = true, deps = "core" },
        part "spare" { match = "spare.c", lazy = true },
        part "front" { match = "front.c", deps = sibling, defines = sibling and "CALLS" },
        part "core" { rest = true },
      },
    }
    executable "app" { sources = "main.c", deps = "x" }
    if users == "more" then executable "named" { sources = "named.c", deps = "heavy" } end
"""
EXPORT = '__attribute__((visibility("default")))'
GREETS = 'int puts(const char *); __attribute__((constructor)) static void s() {{ puts("{}"); }}'
HOME_SOURCES = {
    "heavy.c": f"""#include <pthread.h>
        int core(void);
        static int state;
        {EXPORT} void *touch(void *unused) {{ return state = core(), unused; }}
        {EXPORT} int heavy(void) {{ return state; }}
        __attribute__((constructor)) static void start(void) {{
            pthread_t thread;
            pthread_create(&thread, 0, touch, 0), pthread_join(thread, 0);
        }}""",
    "spare.c": f"{EXPORT} int spare(void) {{ return 20; }}",
    "front.c": f"""int heavy(void);
        #ifdef CALLS
        {EXPORT} int front(void) {{ return heavy(); }}
        #endif
        {EXPORT} int idle(void) {{ return 0; }}""" + GREETS.format("front"),
    "core.c": f"{EXPORT} int core(void) {{ return 3; }}" + GREETS.format("core"),
    "main.c": """int heavy(void), spare(void), idle(void), alarm(int);
        int main(int n, char **v) { return alarm(60), n > 1 ? heavy() + spare() : idle(); }""",
    "named.c": "int heavy(void); int main(void) { return heavy(); }",
    "x.map": "V1 { global: heavy; touch; core; idle; front; local: *; }; V2 { spare; };",
}


@pytest.mark.parametrize(
    "users, fields, linker, own_files",
    [
        ("none", "", "bfd", 0),
        ("one", "", "bfd", 0),
        ("more", "", "bfd", 1),
        ("one", 'visibility = "computed",', "bfd", 0),
        pytest.param("none", 'version_script = "x.map",', "gold", 0, marks=needs("ld.gold")),
        pytest.param("one", 'version_script = "x.map",', "lld", 0, marks=needs("ld.lld")),
        pytest.param("one", 'link_flags = "-Wl,--gc-sections",', "mold", 0, marks=needs("mold")),
    ],
)
def test_a_marked_part_costs_no_file_at_start_up(project, users, fields, linker, own_files):
    project.write(HOME_SOURCES | {"cleave.lua": HOMES % fields})
    project.cleave("build", f"-Dusers={users}", "--linker", linker)
    trace = project.run("build/bin/app", env={"LD_DEBUG": "files"}).stderr
    loaded = set(re.findall(r"file=lib([a-z.]+)\d?\.so.*generating link map", trace)) - {"c"}
    assert len(loaded) == len({"x", "front", "core"}) + own_files
    assert project.run("build/bin/app", "call", status=23).stdout == "front\ncore\n"
    lib = Project(project / "build/lib").write({"open.c": SMALL["open.c"]})
    lib.run("cc", "open.c", "-o", "open")
    assert lib.run("./open", "heavy", 0).stdout == "front\ncore\n3"
    project.cleave("audit", "--strict", "build/bin/app", *lib.root.glob("*.so"))

    project.edit("heavy.c", "return state;", "return state + 1;")
    assert re.findall(r"Link lib/(\w+)", project.cleave("build").stdout) == ["libheavy"]
    project.run("build/bin/app", "call", status=24)


def test_a_default_that_is_found_before_the_trampolines_is_an_error(project):
    default = f"{EXPORT} __attribute__((weak)) int heavy(void) {{ return 0; }}"
    project.write(HOME_SOURCES | {"cleave.lua": HOMES % ""})
    project.write({"core.c": HOME_SOURCES["core.c"] + default})
    assert "error[lost-override]" in project.cleave("check", status=1).output
    project.cleave("build", "-Dusers=one")
    project.run("build/bin/app", "call", status=23)


@pytest.mark.parametrize("flag", ["-Dboundary=marked", "-Dboundary=automatic", "-Dusers=one"])
def test_audit_and_abi_follow_a_lazy_part(project, flag):
    boundary = 'boundary = option { name = "boundary", default = "marked" },'
    project.write(HOME_SOURCES | {"cleave.lua": HOMES % boundary}).cleave("build", flag)
    project.cleave("audit", "--strict", "build/bin/app")
    shutil.copytree(project / "build/lib", project / "old", symlinks=True)
    project.edit("heavy.c", f"{EXPORT} void *touch", "static void *touch")
    project.cleave("build")
    changes = project.cleave("abi", "diff", "old/libx.so", "build/lib/libx.so", status=1).stdout
    assert "touch" in changes

    for file in (project / "build/lib").glob("*heavy*"):
        file.unlink()
    [finding] = project.json("audit", "build/bin/app", status=1)["findings"]
    assert re.search(r"has the lazy part \S*heavy\S*, which is not beside it", finding["message"])


SMALL = {
    "heavy.c": "int helper(void); int heavy(void) { return helper(); }",
    "core.c": "int heavy(void); int core(int n) { return n ? heavy() : 1; }",
    "helper.c": "int helper(void) { return 7; }",
    "open.c": r"""
        #include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv)
        {
            int (*call)(int) = dlsym(dlopen("./libx.so", RTLD_NOW), argv[1]);
            return printf("%d", call(atoi(argv[2]))) < 0;
        }
    """,
}


def split_small(project, files=None, flags=LAZY, link=(), **options):
    """Each C or C++ file is an object of the library, but for the program that opens it."""
    files = SMALL | (files or {})
    project.write(files)
    sources = [name for name in files if name.endswith((".c", ".cpp")) and name != "open.c"]
    project.run("cc", "-c", "-fPIC", *sources)
    project.run("cc", "open.c", "-o", "open")
    inputs = [Path(name).stem + ".o" for name in sources]
    command = ["c++", "-shared", *inputs, *link, "-o", "libx.so"]
    return project.cleave("split", *flags, "--", *command, **options)


def test_another_builds_part_is_refused_before_it_runs(project):
    noisy = 'int puts(const char *); __attribute__((constructor)) static void s() { puts("ran"); }'
    split_small(project, {"heavy.c": SMALL["heavy.c"] + noisy})
    old = (project / "libx.heavy.so").read_bytes()
    split_small(project)
    assert project.run("./open", "core", 1).stdout == "7"
    project.write({"libx.heavy.so": old})
    done = project.run("./open", "core", 1, status=127)
    assert done.stdout == "" and "libx.heavy.so: undefined symbol: loader_of_build" in done.stderr


def test_a_whole_library_may_be_lazy(project):
    plan = split_small(project, flags=["--pin", "*.o=all", "--lazy", "all", "--format", "json"])
    parts = [(part["file"], part.get("lazy")) for part in json.loads(plan.stdout)["parts"]]
    assert parts == [("libx.trampolines.so", None), ("libx.all.so", True)]
    assert project.run("./open", "heavy", 0).stdout == "7"


def test_a_part_that_the_search_names_may_be_lazy(project):
    split_small(project, flags=["--parts", 3, "--lazy", "helper"])
    assert project.run("./open", "core", 1).stdout == "7"
    (project / "libx.helper.so").unlink()
    assert project.run("./open", "core", 0).stdout == "1"
    done = split_small(project, flags=["--parts", 3, "--lazy", "helpre"], status=2)
    assert "--lazy names 'helpre', which is no part" in done.stderr and "'helper'" in done.stderr


def test_versions_aliases_and_indirect_functions_are_kept(project):
    heavy = """
        int old(void) { return 1; } int new(void) { return 2; }
        __asm__(".symver old, heavy@V1\\n.symver new, heavy@@V2");
        static void *choose(void) { return new; }
        int chosen(void) __attribute__((ifunc("choose"))), twin(void) __attribute__((alias("old")));
    """
    core = "int old(), twin(), chosen(); int core() { return (old == twin) + 10 * chosen(); }"
    script = "V1 { global: heavy; core; local: *; }; V2 { heavy; };"
    files = {"heavy.c": heavy, "core.c": core, "x.map": script}
    split_small(project, files, link=["-Wl,--version-script=x.map"])
    user = '__asm__(".symver first, heavy@V1"); int first(), heavy(), core();'
    project.write({"main.c": user + "int main() { return 100 * first() + heavy() + core(); }"})
    project.run("cc", "main.c", "./libx.so", "-o", "app")
    project.run("./app", status=123)


def test_lazy_parts_load_each_other_only_for_calls_of_their_own(project):
    shared = 'template <int n> int get() { static const int a[] = {n}; return *a; }\nextern "C" '
    files = {
        "a.cpp": shared + "int a() { return get<3>(); }",
        "b.cpp": shared + 'int a(); extern "C" int b(int n) { return get<3>() + (n ? a() : 0); }',
    }
    split_small(project, files, flags="--pin a.o=a --pin b.o=b --lazy a --lazy b".split())
    assert project.run("./open", "b", 1).stdout == "6"
    (project / "libx.a.so").unlink()
    assert project.run("./open", "b", 0).stdout == "3"


def test_an_inline_static_stays_one_wherever_its_copies_are(project):
    counter = 'inline int next() { static int calls; return ++calls; }\nextern "C" '
    files = {"state.cpp": counter + "int count() { return next(); }"}
    project.write({"main.cpp": counter + "int count(); int main() { next(); return count(); }"})
    split_small(project, files, flags=["--pin", "state.o=state", "--lazy", "state"])
    project.run("c++", "main.cpp", "./libx.so", "-o", "app")
    project.run("./app", status=2)


@pytest.mark.parametrize(
    "users, linker",
    [("none", "bfd"), ("one", "bfd"), pytest.param("one", "lld", marks=needs("ld.lld"))],
)
def test_an_outsider_shares_inline_statics_with_a_marked_part(project, users, linker):
    counters = f"""{EXPORT} inline int next() {{ static int n; return ++n; }}
        {EXPORT} inline int mine() {{ thread_local int n; return ++n; }}
        extern "C" {EXPORT} int heavy()"""
    project.write(HOME_SOURCES | {"cleave.lua": (HOMES % "").replace("heavy.c", "heavy.cpp")})
    project.write({
        "heavy.cpp": counters + "{ return 10 * next() + mine(); }",
        "user.cpp": counters + "; int main() { return next(), mine(), heavy(); }",
    })
    flags = {"LDFLAGS": "-Wl,--gc-sections"}
    project.cleave("build", f"-Dusers={users}", "--linker", linker, env=flags)
    project.run("c++", "user.cpp", "-Lbuild/lib", "-lx", "-Wl,-rpath,build/lib", "-o", "user")
    project.run("./user", status=22)


CLASS = "struct Solver { virtual int run(); };"


@pytest.mark.parametrize(
    "lazy, eager, message",
    [
        ("int calls;", "", "the lazy part data exports calls, which is data"),
        ("__thread int n;", "extern __thread int n; int f() { return n; }", "user.o uses n,"),
        (CLASS + "int Solver::run() { return 1; }", "", "exports vtable for Solver"),
        (
            CLASS + "int Solver::run() { return 1; }",
            CLASS + "void *f() { return new Solver; }",
            "user.o uses vtable for Solver",
        ),
    ],
)
def test_split_refuses_data_that_crosses(project, lazy, eager, message):
    flags = ["--pin", "data.o=data", "--lazy", "data"]
    done = split_small(project, {"data.cpp": lazy, "user.cpp": eager}, flags=flags, status=1)
    assert message in done.stderr and "[lazy-data]" in done.stderr
    assert not list(project.root.glob("libx*"))


def test_plan_closes_a_lazy_part_over_its_data_and_its_archive_members(project):
    project.write({
        "heavy.c": "int table[9], only(), both(); int heavy() { return only() + both(); }",
        "user.c": "extern int table[]; int more; int user() { return *table; }",
        "next.c": "extern int more; int next() { return more; }",
        "core.c": "int both(), user(), next(); int core() { return both() + user() + next(); }",
        "only.c": "int only() { return 1; }",
        "both.c": "int both() { return 2; }",
        "empty.c": "",
    })
    sources = sorted(path.name for path in project.root.glob("*.c"))
    project.run("cc", "-c", "-fPIC", "-fvisibility=hidden", *sources)
    project.run("ar", "rc", "libu.a", "only.o", "both.o")
    files = ["heavy.o", "user.o", "next.o", "core.o", "empty.o", "libu.a"]
    command = ["plan", *files, "--boundary", "automatic", *LAZY]
    [lazy] = [part for part in project.json(*command)["parts"] if part.get("lazy")]
    assert lazy["members"] == ["heavy.o", "user.o", "next.o", "libu.a(only.o)"]

    project.cleave(*command, "-o", "plan.lua")
    link = ["--", "cc", "-shared", *files, "-o", "libx.so"]
    plan = json.loads(project.cleave("split", "--plan=plan.lua", "--format=json", *link).stdout)
    assert [part["members"] for part in plan["parts"] if part.get("lazy")] == [lazy["members"]]

    project.write({"new.c": "int added;"})
    project.run("cc", "-c", "-fPIC", "new.c")
    plan = project.cleave("split", "--plan=plan.lua", "--format=json", *link, "new.o").stdout
    [home] = [part for part in json.loads(plan)["parts"] if "new.o" in part["members"]]
    assert not home.get("lazy")

    error = project.cleave(*command, "--pin", "next.o=core", status=1).stderr
    assert "next.o uses more, which is data of the lazy part heavy [lazy-data]" in error


CHECKED = """
    project { name = "p" }
    library "x" {
      sources = { "heavy.cpp", "core.cpp" },
      boundary = option { name = "boundary", default = "marked" },
      parts = { part "heavy" { match = "heavy.*", lazy = true }, part "core" { rest = true } },
    }
    executable "app" { sources = "main.cpp", deps = "x" }
"""
API = '#define API __attribute__((visibility("default")))\n'
SHAPE = "struct API Shape { virtual int run(); };"
NEXT = '#include "next.h"\n'


@pytest.mark.parametrize("boundary", ["marked", "automatic"])
@pytest.mark.parametrize(
    "heavy, main, names",
    [
        ("API int calls;", "int main() {}", ["calls"]),
        (
            SHAPE + "int Shape::run() { return 1; }",
            SHAPE + "int main() { Shape shape; return shape.run(); }",
            ["vtable for Shape"],
        ),
        (NEXT + "API int f() { return next(); }", NEXT + "int main() { next(); }", ["next()::n"]),
        (
            "#include <memory>\nAPI int f() { return *std::make_shared<int>(1); }",
            "#include <memory>\nint f(); int main() { return f() + *std::make_shared<int>(1); }",
            [],
        ),
    ],
    ids=["variable", "vtable", "static", "harmless"],
)
def test_check_finds_data_that_crosses(project, boundary, heavy, main, names):
    files = {"heavy.cpp": API + heavy, "main.cpp": API + main, "core.cpp": API + "API void c() {}"}
    counter = "API inline int next() { static int n; return ++n; }"
    project.write(files | {"cleave.lua": CHECKED, "next.h": counter})
    report = project.json("check", f"-Dboundary={boundary}", status=1 if names else 0)
    found = [(one["code"], one["name"]) for one in report["findings"] if one["severity"] != "note"]
    assert found == [("lazy-data", name) for name in names]


@needs("x86_64-w64-mingw32-gcc")
def test_another_format_says_that_the_part_loads_at_start_up(project):
    project.write({"cleave.lua": CHECKED, "heavy.cpp": "", "core.cpp": "", "main.cpp": ""})
    assert "the part 'heavy' loads at start-up" in project.cleave("gen", "--toolchain=mingw").stderr
    project.write(SMALL).run("x86_64-w64-mingw32-gcc", "-c", "heavy.c", "core.c", "helper.c")
    link = ["x86_64-w64-mingw32-gcc", "-shared", "heavy.o", "core.o", "helper.o", "-o", "x.dll"]
    done = project.cleave("split", "--parts", 2, *LAZY, "--", *link)
    assert "the part 'heavy' loads at start-up" in done.stderr
    assert (project / "x.heavy.dll").exists()


@pytest.mark.parametrize("boundary", ["marked", "automatic"])
def test_a_part_that_only_registers_itself_gets_a_warning(project, boundary):
    heavy = 'extern "C" int puts(const char *); static int registered = puts("");'
    files = {"heavy.cpp": heavy, "core.cpp": API + "API void c() {}", "main.cpp": "int main() {}"}
    project.write(files | {"cleave.lua": CHECKED})
    output = project.cleave("check", f"-Dboundary={boundary}").output
    assert "warning[dropped-registration]: heavy has static initialisers, but it is lazy" in output


def test_a_part_cannot_export_what_its_loading_needs(project):
    done = split_small(project, {"heavy.c": "void free(void *memory) {}"}, status=1)
    assert "a lazy part cannot export free, which is needed to load it" in done.stderr


def test_a_marked_part_may_be_linked_by_name_or_opened_with_its_library(project):
    heavy = API + 'int calls = 5; extern "C" API int heavy() { return ++calls; }'
    main = 'extern "C" int heavy(); int main() { return heavy(); }'
    project.write(SMALL | {"cleave.lua": CHECKED, "heavy.cpp": heavy, "main.cpp": main})
    project.write({"core.cpp": API + "API void c() {}"}).cleave("build")
    lib = Project(project / "build/lib")
    lib.run("cc", project / "open.c", "-o", "open")
    assert lib.run("./open", "heavy", 0).stdout == "6"
    for libraries in ["-lheavy"], ["-lx", "-lheavy"]:
        lib.run("c++", project / "main.cpp", "-L.", "-Wl,--no-as-needed", *libraries, "-o", "named")
        lib.run("./named", env={"LD_LIBRARY_PATH": "."}, status=6)


def test_a_part_cannot_be_both_lazy_and_kept(project):
    manifest = CHECKED.replace("lazy = true", "lazy = true, keep = true")
    project.write({"cleave.lua": manifest, "heavy.cpp": "", "core.cpp": "", "main.cpp": ""})
    assert "cannot be both lazy and kept" in project.cleave("gen", status=2).stderr
