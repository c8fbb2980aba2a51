"""Outside archives' symbols, and the faults of loading that `audit` finds in linked files."""

import pytest

STORE = """
    int sum(void);
    __attribute__((visibility("default"))) int store(void) { return sum(); }
"""


def codes(report):
    return sorted((finding["code"], finding["symbol"]) for finding in report["findings"])


@pytest.fixture
def vendored(project):
    """Builds `store` on an outside archive, and returns its findings and exports."""
    project.write({"sum.c": "int sum(void) { return 1; } int spare(void) { return 2; }"})
    project.run("cc", "-fPIC", "-c", "sum.c")
    project.run("ar", "rc", "libsum.a", "sum.o")

    def build(fields, app="int store(void); int main(void) { return store() != 1; }", links=""):
        manifest = f"""
            project {{ name = "p" }}
            library "store" {{ sources = "store.c", links = "{project / 'libsum.a'}", {fields} }}
            executable "app" {{ sources = "app.c", deps = "store", links = {{ {links} }} }}
        """
        project.write({"cleave.lua": manifest, "store.c": STORE, "app.c": app})
        found = codes(project.json("check"))
        project.cleave("run", "app")
        listing = project.run("nm", "-D", "--defined-only", "-j", "build/lib/libstore.so").stdout
        return found, sorted(listing.split())

    return build


def test_hidden_visibility_keeps_an_archive_private(vendored):
    assert vendored("") == ([], ["store"])


def test_exports_may_name_an_archives_symbol(vendored):
    assert vendored('exports = "spare"') == ([], ["spare", "store"])


def test_default_visibility_leaks_an_archive(vendored):
    found, exports = vendored('visibility = "default"')
    assert (found, exports) == ([("leaked-export", "sum")], ["spare", "store", "sum"])


def test_using_an_archive_through_a_library_asks_for_it_unless_it_has_a_rival(project, vendored):
    app = "int sum(void); int main(void) { return sum() != 1; }"
    assert vendored('visibility = "default"', app)[0] == []
    project.run("cc", "-shared", "sum.o", "-o", "libsum.so")
    found, _ = vendored('visibility = "default"', app, links=f'"{project / "libsum.so"}"')
    assert found == [("leaked-export", "sum")]


def test_an_outside_librarys_static_tls_counts_against_a_module(project):
    project.write({
        "cache.c": "static __thread char cache[4096]; int take(void) { return ++cache[0]; }",
        "plugin.c": STORE.replace("sum", "take"),
        "cleave.lua": f"""
            project {{ name = "p" }}
            module "plugin" {{
                sources = "plugin.c", exports = "store", links = "{project / 'libcache.so'}" }}
        """,
    })
    project.run("cc", "-fPIC", "-shared", "-ftls-model=initial-exec", "cache.c", "-olibcache.so")
    assert codes(project.json("check")) == [("static-tls", "")]


def audit(project, source, *flags, file="plugin.so"):
    project.write({"one.c": source})
    project.run("cc", "-fPIC", "-shared", "one.c", "-o", file, *flags)
    return codes(project.json("audit", file))


@pytest.mark.parametrize("size, found", [(1024, []), (4096, [("static-tls", "")])])
def test_audit_agrees_with_dlopen_on_static_tls(project, size, found):
    source = f"static __thread char cache[{size}]; int take(void) {{ return ++cache[0]; }}"
    assert audit(project, source, "-ftls-model=initial-exec") == found
    loader = '#include <dlfcn.h>\nint main() { return !dlopen("./plugin.so", RTLD_NOW); }'
    project.write({"load.c": loader})
    project.run("cc", "load.c", "-o", "load", "-ldl")
    project.run(project / "load", status=len(found))


def test_audit_finds_an_executable_stack(project):
    assert audit(project, "int one;", "-Wl,-z,execstack") == [("executable-stack", "")]


def test_audit_finds_a_name_of_libc(project):
    source = "int puts(const char *); int warn(void) { return puts(__func__); }"
    assert audit(project, source) == [("shadows-system-symbol", "warn")]
    assert audit(project, source + " void *malloc(unsigned long n) { return 0; }") == []


@pytest.mark.parametrize(
    "flag, found", [("-Bsymbolic", [("duplicate-state", "saves")]), ("-Bsymbolic-functions", [])]
)
def test_audit_finds_a_copy_of_symbolic_data(project, flag, found):
    audit(project, "int saves; void save(void) { ++saves; }", f"-Wl,{flag}", file="libprefs.so")
    project.write({"app.c": "extern int saves; void save(); int main() { save(); return !saves; }"})
    project.run("cc", "-fno-pic", "-no-pie", "app.c", "-L.", "-lprefs", "-Wl,-rpath,$ORIGIN")
    assert codes(project.json("audit", "a.out")) == found
    project.run(project / "a.out", status=len(found))
