"""No marked plan changes behaviour: what would differ from the merged link stays together."""

import pytest

from plans import part_of

MANIFEST = """
    project { name = "p", std = { c = "gnu11", cxx = "c++17" } }
    library "util" { kind = "static", sources = "util.c" }
    library "x" { sources = "?_x.c*", deps = "util", parts = include "plan.lua", %s }
    executable "app" { sources = "app.c", deps = "x" }
"""
PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "x_export.h"
#define START __attribute__((constructor)) static void
#define FINISH __attribute__((destructor)) static void
#define WEAK __attribute__((weak))
#ifdef __cplusplus
#include <vector>
#define API extern "C" X_API
#else
#define API X_API
#endif
"""
APP = '#include <stdio.h>\nint api(void); int main(void) { printf("%d\\n", api()); }\n'
UTIL = "static int n; int next(void) { return ++n; }"
COMPUTED = 'visibility = "computed", exports = "api"'


def case(name, a, b, says=None, ending="c", fields="", **files):
    """`a` and `b` must stay together for the reason `says`, or else may part."""
    sources = {f"a_x.{ending}": PRELUDE + a, f"b_x.{ending}": PRELUDE + b}
    files = {file.replace("_", "."): text for file, text in files.items()}
    return pytest.param({**sources, **files}, fields, says, id=name)


COUNTER = "inline int &count() { static int n; return n; }\n"
TAG = "template <class T> struct Id { static constexpr char tag = 0; };\n"
LIST = "struct Add { Add(int n) { list().push_back(n); } };\n"
LOUD = "struct Loud { const char *name; ~Loud() { puts(name); } };\n"
ENTRY = '__attribute__((section("hooks"), used)) static const int '

CASES = [
    case("inline_state", COUNTER + "void up() { count()++; }",
         COUNTER + "void up(); API int api() { up(); return count(); }", "one copy", "cpp"),
    case("exported_inline_state", COUNTER + "void up() { count()++; }",
         COUNTER + "void up(); API int api() { up(); return count(); }", None, "cpp", COMPUTED),
    case("tag", TAG + "bool is_int(const void *id) { return id == &Id<int>::tag; }",
         TAG + "bool is_int(const void *); API int api() { return is_int(&Id<int>::tag); }",
         "one copy", "cpp"),
    case("exception_type", "struct E {}; void fail() { throw E(); }",
         "struct E {}; void fail(); API int api() { try { fail(); } catch (E) {} return 1; }",
         "one identity", "cpp"),
    case("different_inline_functions", "inline int f() { return 1; } int g() { return f(); }",
         "inline int f() { return 2; } int g(); API int api() { return f() + g(); }",
         "definitions differ", "cpp", 'flags = "-O0"'),
    case("override", "int lanes(void) { return 8; }",
         "WEAK int lanes(void) { return 1; } API int api(void) { return lanes(); }", "overridden"),
    case("two_defaults", "WEAK int lanes(void) { return 8; }",
         "WEAK int lanes(void) { return 1; } API int api(void) { return lanes(); }", "overridden"),
    case("weak_reference", "int hook(void) { return 3; }",
         "WEAK int hook(void); API int api(void) { return hook ? hook() : 0; }", "weakly"),
    case("common", "int n; void up(void) { n++; }",
         "int n; void up(void); API int api(void) { up(); return n; }", "one copy",
         fields='flags = "-fcommon"'),
    case("section", ENTRY + "a = 1;", ENTRY + "b = 2; extern int __start_hooks[], __stop_hooks[];"
         "API int api(void) { return __stop_hooks - __start_hooks; }", "one list"),
    case("name_of_libc", "long random(void) { return 4; }",
         "API int api(void) { return random(); }", "has too", fields=COMPUTED),
    case("name_of_the_program", "int helper(void) { return 4; }",
         "int helper(void); API int api(void) { return helper(); }", "has too",
         app_c=APP + '__attribute__((visibility("default"))) int helper(void) { return 9; }'),
    case("name_of_a_static_library", "int next(void) { return 7; }",
         "int next(void); API int api(void) { return next(); }", "has too"),
    case("state_of_a_static_library", "int next(void); int one(void) { return next(); }",
         "int next(void), one(void); API int api(void) { return one() + next(); }", "linked once"),
    case("stateless_static_library", "int next(void); int one(void) { return next(); }",
         "int next(void), one(void); API int api(void) { return one() + next(); }",
         util_c="int next(void) { return 1; }"),
    case("version_script", "int get(void) { return 3; }",
         "int get(void); int api(void) { return get(); }", "version script",
         fields=COMPUTED + ', version_script = "v.map"', v_map="V1 { global: api; local: *; };"),
    case("initialiser_sets_what_a_later_reads", "void set(int); START first(void) { set(5); }",
         "static int level, seen; void set(int v) { level = v; } START second(void) "
         "{ seen = level; } API int api(void) { return seen; }", "initialisers"),
    case("references_keep_the_order", "int level; START first(void) { level = getpid() > 0; }",
         "extern int level; static int seen; START second(void) { seen = level; }"
         "API int api(void) { return seen; }"),
    case("unrelated_initialisers", "static volatile int a; START first(void) { a = 1; }",
         "static volatile int b; START second(void) { b = 2; } API int api(void) { return b; }"),
    case("initialisers_print", 'START first(void) { puts("a"); }',
         'START second(void) { puts("b"); } API int api(void) { return 0; }', "output"),
    case("priorities", "__attribute__((constructor(300))) static void late(void) { getpid(); }",
         "__attribute__((constructor(200))) static void early(void) { getpid(); }"
         "API int api(void) { return 0; }", "priority"),
    case("registry", "std::vector<int> &list();" + LIST + "static Add a(1);",
         "std::vector<int> &list() { static std::vector<int> all; return all; }" + LIST +
         "static Add b(2); API int api() { return list()[0]; }", "initialisers", "cpp"),
    case("lone_finaliser", "API int api(void) { return 1; }", 'FINISH flush(void) { puts("b"); }'),
    case("finalisers_print", 'FINISH a(void) { puts("a"); } API int api(void) { return 1; }',
         'FINISH b(void) { puts("b"); }', "finalisers"),
    case("destructors_print", LOUD + 'static Loud a{"a"}; API int api() { return 1; }',
         LOUD + 'static Loud b{"b"};', "finalisers", "cpp"),
]


def write(project, files, fields):
    project.write({"cleave.lua": MANIFEST % fields, "plan.lua": "", "app.c": APP, "util.c": UTIL,
                   **files})


@pytest.mark.parametrize("files, fields, says", CASES)
def test_two_files_part_only_if_nothing_changes(project, files, fields, says):
    write(project, files, fields)
    if says:
        refusal = project.cleave("plan", "x", "--parts", 2, status=1).stderr
        assert says in refusal and "must share a file" in refusal
        return
    merged = project.cleave("run", "app").stdout
    project.cleave("plan", "x", "--parts", 2, "-o", "plan.lua")
    project.cleave("fix")
    project.cleave("check", "--strict")
    assert project.cleave("run", "app").stdout == merged


def test_the_rest_of_the_library_still_splits(project):
    files, fields, _ = CASES[0].values
    write(project, {**files, "c_x.c": "int other(void) { return 1; }"}, fields)
    parts = part_of(project.json("plan", "x", "--parts", 2))
    assert parts["a_x.cpp"] == parts["b_x.cpp"] != parts["c_x.c"]
    with open(project / "cleave.lua", "a") as manifest:
        manifest.write('suppress { code = "duplicate-state", symbol = "count*", reason = "meant" }')
    assert project.json("plan", "x", "--parts", 3)["fits"]


@pytest.mark.parametrize("value, use, boundary", [
    ("fixed ? fixed : 7", "seed", "marked"),
    ("fixed++", "seed", "automatic"),
    ("fixed ? fixed : 7", "++seed", "automatic"),
])
def test_prebuilt_copies_of_a_cached_value_part_only_if_asked(project, value, use, boundary):
    for name in "ab":
        project.write({f"{name}.cpp": f"""
            extern long fixed;
            inline long get() {{ static long seed = {value}; return {use}; }}
            long {name}() {{ return get(); }}
        """})
    project.run("c++", "-O2", "-fPIC", "-fvisibility=hidden", "-c", "a.cpp", "b.cpp")
    assert not project.json("plan", "a.o", "b.o", "--parts", 2, "--inexact", status=1)["fits"]
    limited = ("plan", "a.o", "b.o", "--max-size", "70%")
    assert not project.json(*limited, status=1)["fits"]
    plan = project.json(*limited, "--inexact", status=int(boundary != "marked"))
    assert plan["boundary"] == boundary
    assert ("_ZZ3getvE4seed" in plan.get("waived", [])) == (boundary == "marked")


REGISTERS = """
    extern void *head; static void *link; char NAME[4000] = {1};
    __attribute__((constructor)) static void add(void) { link = head; head = &link; }
"""


def test_the_order_of_a_prebuilt_registry_gives_way_only_if_asked_and_is_named(project):
    project.write({"list.c": "void *head; char pad[4000] = {1};"})
    project.write({f"{name}.c": REGISTERS.replace("NAME", name) for name in "ab"})
    project.run("cc", "-fPIC", "-c", "list.c", "a.c", "b.c")
    plan = ("plan", "list.o", "a.o", "b.o")
    parts = part_of(project.json(*plan, "--parts", 2, "--inexact"))
    assert parts["a.o"] == parts["b.o"]
    plan += ("--max-size", "40%")
    assert project.json(*plan)["boundary"] == "automatic"
    named = "head, whose initialisers must keep their order, in a.o and b.o"
    refusal = project.cleave(*plan, "--boundary", "marked", status=1).stderr
    assert named in refusal and "add --inexact" in refusal
    assert named in project.cleave(*plan, "--inexact").stderr


def test_a_registry_that_unbalances_marked_parts_is_no_reason_to_refuse_them(project):
    project.write({"list.c": "void *head;", **{f"{name}.c": f"int {name};" for name in "uvw"}})
    project.write({f"{name}.c": REGISTERS.replace("NAME", name) for name in "abcdefg"})
    sources = sorted(path.name for path in (project / ".").glob("*.c"))
    project.run("cc", "-fPIC", "-c", *sources)
    plan = ("plan", *(source[:-1] + "o" for source in sources), "--parts", 3)
    parts = part_of(project.json(*plan, "--boundary", "marked"))
    assert len({parts[f"{name}.o"] for name in "abcdefg"}) == 1
    assert project.json(*plan)["boundary"] == "automatic"
    assert project.json(*plan, "--inexact")["waived"] == ["head"]
