"""`cleave test`, and `internals`."""

import fcntl
from xml.etree import ElementTree

import pytest

from harness import ROOT, needs

PROJECT = 'project { name = "p" }\n'


def write(project, manifest, files=None):
    return project.write({"cleave.lua": PROJECT + manifest} | (files or {}))


def test_outcomes_and_junit(project):
    manifest = r"""
        test "unit/quiet" { command = { "echo", "noise" } }
        test "unit/<bad>" { command = { "sh", "-c", [[printf '<&\1\377]'; exit 3]] } }
        test "skipped" { command = { "sh", "-c", "exit 77" } }
        test "absent" { command = "no-such-program" }
    """
    output = write(project, manifest).cleave("test", "--junit", "r.xml", status=1).stdout
    assert "noise" not in output and "skip  skipped\n" in output
    assert "FAIL  absent (cannot run no-such-program" in output
    assert output.endswith("Failed:\n  unit/<bad>\n  absent\n1 passed, 2 failed, 1 skipped\n")
    suite = ElementTree.parse(project / "r.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["4", "2", "1"]
    assert suite.find("testcase[@name='unit/<bad>']/failure").text == "<&\ufffd\ufffd]"
    assert project.cleave("test", "*q*", "sk*").stdout.endswith("1 passed, 0 failed, 1 skipped\n")
    assert "no test matches" in project.cleave("test", "z*", status=2).stderr
    project.cleave("test", "--junit", "cleave.lua", status=2)


def test_each_outcome_says_why(project):
    manifest = r"""
        test "crash" { command = { "sh", "-c", "kill -TERM $$" } }
        test "skip" { command = { "sh", "-c", "echo looking; echo no GPU; exit 77" } }
        test "mode" { command = "./plain.sh" }
        test "crlf" { command = "./crlf.sh" }
        test "cwd" { command = "true", cwd = "absent" }
    """
    write(project, manifest, {"plain.sh": "#!/bin/sh\n", "crlf.sh": b"#!/bin/sh\r\n"})
    (project / "crlf.sh").chmod(0o755)
    crash, skip, mode, crlf, cwd, *_ = project.cleave(
        "test", "--junit=r.xml", status=1
    ).stdout.splitlines()
    assert (crash, skip) == ("FAIL  crash (Terminated)", "skip  skip (no GPU)")
    assert "Permission denied" in mode and "carriage return" in crlf and "no folder" in cwd
    assert ElementTree.parse(project / "r.xml").find(".//skipped").get("message") == "no GPU"


def test_a_result_is_printed_before_later_tests_end(project):
    manifest = """
        test "first" { command = "false" }
        test "last" { command = { "sh", "-c", "kill -KILL $PPID" } }
    """
    assert "FAIL  first" in write(project, manifest).cleave("test", "-j1", status=-9).stdout


def test_listing_builds_nothing_and_verbose_shows_all(project):
    manifest = """
        executable "app" { sources = "app.c" }
        test "a1" { command = { "echo", "noise" } }
        test "b" { run = "app" }
    """
    write(project, manifest, {"app.c": "int main(void) {}"})
    assert project.cleave("test", "--list").stdout == "a1\nb\n"
    assert project.cleave("test", "--list", "a*").stdout == "a1\n"
    assert not (project / "build/bin/app").exists()
    assert project.cleave("test", "--verbose").stdout.startswith("pass  a1\nnoise\npass  b\n")


@pytest.mark.parametrize("setting", ["split = true", "split = false", 'boundary = "automatic"'])
def test_a_test_can_name_any_targets_file(project, setting):
    manifest = f"""
        library "x" {{ sources = {{ "a.c", "b.c" }}, visibility = "default", {setting},
          parts = {{ part "a" {{ match = "a.c" }}, part "b" {{ rest = true }} }} }}
        module "plug" {{ sources = "a.c" }}
        test "t" {{ command = {{ "ls", "{{file:x}}", "{{file:plug}}" }} }}
    """
    write(project, manifest, {"a.c": "int a(void) { return 0; }", "b.c": "void b(void) {}"})
    listed = project.cleave("test", "--verbose").stdout.splitlines()[1:3]
    assert listed == [str(project / "build/lib" / name) for name in ("libx.so.0", "plug.so")]


def test_long_output_keeps_its_start_and_its_end(project):
    script = "echo begun; yes | head -c 40000000; echo the cause; exit 1"
    write(project, f'test "t" {{ command = {{ "sh", "-c", "{script}" }} }}')
    output = project.cleave("test", status=1).stdout
    assert output.startswith("FAIL  t (exit status 1)\nbegun\n") and len(output) < 17 << 20
    assert output.endswith("y\nthe cause\n0 passed, 1 failed\n")
    assert output.count("left out the middle") == 1


def test_a_script_with_tools_variables_and_a_folder(project):
    manifest = """
        executable "app" { sources = "app.c" }
        test "t" { command = { "./t.sh", "{tool:app}" }, cwd = "{tmp}",
          env = { HERE = "{tmp}", N = 4, GONE = false } }
    """
    script = '#!/bin/sh -ex\n"$1"\ntest "$HERE $N ${GONE-no} $(ls)" = "$PWD 4 no "\ntouch left\n'
    write(project, manifest, {"app.c": "int main(void) {}", "t.sh": script})
    (project / "t.sh").chmod(0o755)
    for _ in range(2):
        project.cleave("test", env={"GONE": "1"})


def test_tests_run_together(project):
    manifest = """
        test "reader" { command = { "cat", "pipe" } }
        test "writer" { command = { "tee", "pipe" } }
    """
    write(project, manifest).run("mkfifo", "pipe")
    project.cleave("test", "-j2")


def run_against_the_clock(project, script, status):
    """Time is up once the script makes the file `late`."""
    source = ROOT / "tests/e2e/cli/late_clock.c"
    project.run("cc", "-shared", "-fPIC", source, "-o", "clock.so")
    write(project, f'test "t" {{ command = {{ "sh", "-c", "{script}" }}, timeout = 2 }}')
    return project.cleave("test", env={"LD_PRELOAD": str(project / "clock.so")}, status=status)


@needs("flock")
@pytest.mark.parametrize("ending, status", [("touch late; wait", 1), ("kill -KILL $PPID", -9)])
def test_no_child_outlives_a_timeout_or_cleave(project, ending, status):
    run_against_the_clock(project, f"exec 9>lock; flock 9; sleep 1000 & {ending}", status)
    with open(project / "lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def test_a_timeout_keeps_what_cleave_was_too_slow_to_read(project):
    script = "kill -STOP $PPID; seq 9000; touch late; kill -CONT $PPID; sleep 1000"
    output = run_against_the_clock(project, script, status=1).stdout
    assert output.startswith("FAIL  t (timeout after 2 s)\n1\n") and "\n9000\n" in output


@pytest.mark.parametrize("setting", ["split = true", "split = false", 'boundary = "automatic"'])
def test_internals_reach_what_stays_hidden(project, setting):
    manifest = f"""
        library "x" {{ sources = {{ "a.c", "b.c" }}, include_dirs = "own", links = "m", {setting},
          headers = "x.h", public = {{ include_dirs = "." }},
          parts = {{ part "a" {{ match = "a.c" }}, part "b" {{ rest = true }} }} }}
        executable "unit" {{ sources = "unit.c", internals = "x", deps = "x" }}
        test "unit" {{ run = "unit" }}
    """
    files = {
        "x.h": '#include "x_export.h"\nX_API int one(void);\n',
        "own/root.h": "double root(double);\n",
        "a.c": "#include <math.h>\ndouble root(double x) { return cbrt(x); }\n",
        "b.c": '#include "x.h"\nint one(void) { return 1; }\n',
        "unit.c": '#include "x.h"\n#include "root.h"\nint main(void) { return root(1) != one(); }',
    }
    output = write(project, manifest, files).cleave("test").output
    assert "warning" not in output and output.count("Compile ../a.c") == 1
    assert project.json("check")["findings"] == []
    assert "libx" not in project.run("readelf", "-d", "build/bin/unit").stdout
    assert "root" not in project.run("nm", "-D", "build/lib/libx.so").stdout


INTERNALS = """
    library "x" { sources = "x.c" }
    executable "unit" { sources = "unit.c", internals = "x" }
    test "unit" { run = "unit" }
"""
HIDDEN = {
    "x.c": '#include "x_export.h"\nint zero(void) { return 0; }\nX_API int count = 1;\n',
    "unit.c": '#include "x_export.h"\nint zero(void);\nextern X_API int count;\n'
    "int main(void) { return zero() + count - 1; }\n",
}


def test_internals_in_c_link_with_the_flags_for_c(project):
    write(project, INTERNALS, HIDDEN).cleave("test", env={"CFLAGS": "--coverage"})


@needs("x86_64-w64-mingw32-gcc", "wine")
def test_internals_on_windows(project, wine):
    write(project, INTERNALS, HIDDEN).cleave("test", "--toolchain", "mingw")


@pytest.mark.parametrize(
    "toolchain",
    [
        "gcc",
        pytest.param("aarch64-linux-gnu", marks=needs("aarch64-linux-gnu-gcc", "qemu-aarch64")),
        pytest.param("mingw", marks=needs("x86_64-w64-mingw32-gcc")),
    ],
)
def test_a_tool_is_one_word_that_runs_wherever_it_stands(project, toolchain, request):
    if toolchain == "mingw":
        request.getfixturevalue("wine")
    manifest = """
        executable "app" { sources = "app.c" }
        executable "parent" { sources = "parent.c" }
        local script = { "sh", "t.sh", "{tool:app}", "--with={tool:app}" }
        generate { command = script, stdout = "said" }
        generate { command = { "cp", "{file:app}", "{out}" }, outputs = "copy" }
        test "script" { command = script, env = { APP = "{tool:app}" } }
        test "shell" { command = { "sh", "-c", "'{tool:app}' 'a b'; test $? = 2" } }
        test "child" { run = "parent", args = "{tool:app}" }
    """
    files = {
        "app.c": "int main(int count, char **words) { return count % 3; }",
        "parent.c": """
            #include <unistd.h>
            #ifdef _WIN32
            int main(int c, char **v) { return _spawnl(_P_WAIT, v[1], "app", "a", "b", (char *)0); }
            #else
            int main(int c, char **v) { return execl(v[1], "app", "a", "b", (char *)0); }
            #endif
        """,
        "t.sh": """
            for app in "$1" "${2#--with=}" "${APP-$1}"; do "$app" "a b"; test $? = 2 || exit; done
            basename "$1"
        """,
    }
    write(project, manifest, files).cleave("test", "--toolchain", toolchain, "-B", "a build")
    assert (project / "a build/gen/said").read_text() == "app\n"
    [program] = (project / "a build/bin").glob("app*")
    assert (project / "a build/gen/copy").read_bytes() == program.read_bytes()
