"""Debian's large archives, each split in four by one command, against their merged links."""

import re
from pathlib import Path

import pytest

from harness import needs, run

SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
PYTHON = Path("/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11-pic.a")
LLVM = Path("/usr/lib/llvm-14/lib")
PYTHON_LIBRARIES = ["-lexpat", "-lz", "-lm"]

# Language, standard library and C interface alike; none of them needs a network.
PYTHON_TESTS = """
    array ast asyncgen atexit bisect builtin bytes call class cmath codecs collections compile
    contextlib coroutines ctypes deque descr dict enum exceptions float format functools gc
    generators grammar heapq int iter list long marshal math memoryview operator pyexpat re select
    struct symtable sys thread threading_local tuple types typing unicode weakref zlib""".split()

WORKLOAD = """
table = {}
for i in range(150_000):
    table[str(i)] = [i, i * 0.5]
print(sum(len(key) + value[0] for key, value in sorted(table.items())))
"""


def link_command(archives, libraries, output):
    whole = ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]
    return ["g++", "-shared", f"-Wl,-soname,{Path(output).name}", *whole, *libraries, "-o", output]


def link_both(project, archives, libraries, name):
    if not all(path.exists() for path in archives) or not archives:
        pytest.skip(f"needs the archives of {name}")
    for folder in "merged", "split":
        (project / folder).mkdir()
    project.run(*link_command(archives, libraries, f"merged/{name}"))
    command = link_command(archives, libraries, f"split/{name}")
    project.cleave("split", "--parts", 4, "--max-size", "30%", "--", *command)
    assert len(list((project / "split").glob("lib*"))) == 5


def dynamic_symbols(path):
    """The exports, and the imports that are left for a program to provide."""
    lines = run("nm", "-D", path).stdout.splitlines()
    return sorted(line[17:] for line in lines if line[0] != " " or re.match(" +U [^@]+$", line))


def unresolved(path):
    listed = run("ldd", "-r", path, env={"LD_LIBRARY_PATH": str(path.parent)}, status=None).output
    return set(re.findall(r"undefined symbol: (\S+)", listed))


@pytest.mark.parametrize(
    "name, archives",
    [(name, [SYSTEM / f"{name}.a"]) for name in ("libcrypto", "libcurl", "libarchive", "libgrpc")]
    + [("libpython", [PYTHON]), ("libLLVM", sorted(LLVM.glob("libLLVM*.a")))],
)
def test_the_umbrella_has_the_merged_links_symbols(project, name, archives):
    link_both(project, archives, [], f"{name}.so")
    merged, split = project / "merged" / f"{name}.so", project / "split" / f"{name}.so"
    exports = dynamic_symbols(merged)
    assert dynamic_symbols(split) == exports and len(exports) > 100
    for part in (project / "split").glob("lib*"):
        assert unresolved(part) == unresolved(merged) or part == split


def test_openssl_signs_and_verifies_on_its_parts(project):
    versions = run("objdump", "-T", SYSTEM / "libcrypto.so.3").stdout
    nodes = {}
    for version, name in re.findall(r" DF \.text.* (OPENSSL_\S+) (\w+)$", versions, re.M):
        nodes.setdefault(version, []).append(f"{name};")
    script = "".join(f"{v} {{ global: {' '.join(n)} local: *; }};\n" for v, n in nodes.items())
    project.write({"crypto.map": script, "message": "text"})
    flags = ["-Wl,--version-script=crypto.map", "-Wl,-Bsymbolic", "-Wl,-z,defs"]
    link_both(project, [SYSTEM / "libcrypto.a"], flags, "libcrypto.so.3")
    env = {"LD_LIBRARY_PATH": str(project / "split")}
    assert "split/libcrypto." in project.run("ldd", "/usr/bin/openssl", env=env).stdout
    project.run("/usr/bin/openssl", "genrsa", "-out", "key", env=env)
    project.run("/usr/bin/openssl", "dgst", "-sign", "key", "-out", "signed", "message", env=env)
    for libraries in env, {}:
        verify = ["dgst", "-prverify", "key", "-signature", "signed", "message"]
        assert project.run("/usr/bin/openssl", *verify, env=libraries).stdout == "Verified OK\n"


@pytest.fixture
def python(project):
    """A program that was linked against the merged library."""
    link_both(project, [PYTHON], PYTHON_LIBRARIES, "libpython3.11.so.1.0")
    main = "int Py_BytesMain(); int main(int c, char **v) { return Py_BytesMain(c, v); }"
    project.write({"main.c": main, "workload.py": WORKLOAD})
    project.run("cc", "main.c", "merged/libpython3.11.so.1.0", "-o", "python")
    return project


def on(project, folder):
    return {"LD_LIBRARY_PATH": str(project / folder), "PYTHONHASHSEED": "0"}


@pytest.mark.skipif(
    not Path("/usr/lib/python3.11/test/test_grammar.py").exists(),
    reason="needs libpython3.11-testsuite",
)
def test_cpython_passes_its_own_tests(python):
    show = "print(open('/proc/self/maps').read())"
    maps = python.run("./python", "-c", show, env=on(python, "split"))
    assert len(set(re.findall(r"split/libpython\S+", maps.stdout))) == 5
    names = [f"test_{name}" for name in PYTHON_TESTS]
    # Some of them raise SIGINT, which a job in the background inherits as ignored.
    command = ["env", "--default-signal", "./python", "-m", "test", *names]
    done = python.run(*command, env=on(python, "split"), timeout=1500)
    assert f"All {len(names)} tests OK." in done.stdout


@needs("valgrind")
def test_cpython_executes_at_most_one_percent_more_instructions(python):
    counts = {}
    for folder in "merged", "split":
        counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=out"]
        done = python.run(*counter, "./python", "-S", "workload.py", env=on(python, folder))
        counts[folder] = int(re.search(r"I +refs: +([\d,]+)", done.stderr)[1].replace(",", ""))
    print(counts)
    assert counts["split"] <= 1.01 * counts["merged"]
