"""What someone who comes from CMake or Meson writes: it works, or cleave says what is wrong."""

import pytest

MAIN = "int main(void) { return 0; }\n"
FILES = {"src/main.c": MAIN, "src/old/unit_test.c": "", "in": "@A@ @A@ @B@\n", "make.sh": ""}


def write(project, manifest, files=None):
    manifest = f'project {{ name = "p" }}\n{manifest}'
    return project.write(FILES | {"cleave.lua": manifest} | (files or {}))


def program(fields):
    return f'executable "e" {{ sources = "src/**.c", {fields} }}'


def template(values):
    return f'configure_file {{ input = "in", output = "out", values = {{ {values} }} }}'


def generator(command):
    return f'generate {{ command = {{ {command} }}, outputs = "out" }}'


WARNINGS = {
    program('exclude = "*_test.c"'): "did you mean '**/*_test.c'",
    program('exclude = "src/old"'): "did you mean 'src/old/**'",
    program('exclude = "src/mian.c"'): "did you mean 'src/main.c'",
    program('file_flags = { match = "main.c", flags = "-O1" }'): "did you mean '**/main.c'",
    template("A = 2 ^ 10, B = 1.5"): "'A' is written as 1024.0",
    template("B = 1"): "'A' is not in `values`",
    'configure_file { input = "src/c.in", output = "c.h" }': "'src/c.h' hides this output",
    'configure_file { input = "ac.in", output = "o", values = { A = 1 } }': "autoconf = true",
    generator('find_program "absent", "-o", "{out}"'): "`find_program` gives false",
    generator('"./make.sh > {out}"'): "there is no shell",
    generator('"make.sh"'): "write './make.sh'",
    'test "t" { command = "true", args = { "{tmpp}", "{json}" } }': "did you mean '{tmp}'",
}


@pytest.mark.parametrize("manifest, advice", WARNINGS.items())
def test_a_quiet_mistake_gets_one_warning(project, manifest, advice):
    files = {"src/c.in": "", "src/c.h": "", "ac.in": "#undef A\n#undef B\n"}
    errors = write(project, manifest, files).cleave("gen").stderr
    assert advice in errors and errors.count("warning:") == 1


def test_patterns_for_another_configuration_get_none(project):
    fields = """exclude = { "win/*.c", "src/*.cu", "make.sh", "src/old/*", "src/old/unit_test.c" },
        file_flags = { match = { "src/*.cu", "src/main.c" }, flags = "-O1" }"""
    assert write(project, program(fields)).cleave("gen").stderr == ""


def test_a_macro_that_is_undefined_and_then_filled_in_gets_none(project):
    write(project, template("A = 1"), {"in": "#undef A\n#define A @A@\n"})
    assert project.cleave("gen").stderr == ""


ERRORS = {
    "if target.OS then end": "did you mean 'os'",
    'pkg "zlib"': "write { name = ... }",
    template("A = {}, B = 1"): "'A' must be a string, a number or a boolean",
    'configure_file { input = false, output = "out" }': "needs the field 'input'",
    'install { files = "src", to = "share" }': "such as 'src/**'",
    'install { to = "bin" }': "needs `files` or `symlinks`",
    'install { to = "bin", symlinks = { "a", "b" } }': "a table of name = target",
    'install { to = "bin", symlinks = { ["../../a"] = "b" } }': "does not climb out",
    'library "x" { sources = "src/main.c", description = "${a}" }': "no backslash or '${'",
    'test "t" { command = { "ls", "{file:x}" } }': "'x' is no target that has a file",
}


@pytest.mark.parametrize("manifest, advice", ERRORS.items())
def test_a_mistake_gets_one_error(project, manifest, advice):
    errors = write(project, manifest).cleave("gen", status=2).stderr
    assert advice in errors and errors.count("error:") == 1 and "warning" not in errors


def test_false_leaves_a_field_out(project):
    manifest = """
        library "x" { sources = "src/main.c", suffix = false, version_script = false, kind = false,
          public = false, std = { c = false }, soversion = false }
    """
    assert "lib/libx.so " in write(project, manifest).cleave("gen").stdout


def test_a_number_as_an_option_and_a_package_as_a_value(project):
    values = 'A = option { name = "n", default = 4 } + 1, B = pkg { name = "own" }'
    write(project, template(values), {"own.pc": "Name: own\nDescription:\nVersion: 1\n"})
    project.cleave("gen", "-Dn=6", env={"PKG_CONFIG_PATH": str(project.root)})
    assert (project / "build/gen/out").read_text() == "7 7 1\n"
    assert "use a whole number" in project.cleave("gen", "-Dn=1.5", status=2).stderr


@pytest.mark.parametrize("mode", [0o755, 0o644])
def test_a_script_can_be_run(project, mode):
    manifest = """test "t" { command = configure_file { input = "t.in", output = "t.sh",
        values = { STATUS = 0 } } }"""
    write(project, manifest, {"t.in": "#!/bin/sh\nexit @STATUS@\n"})
    (project / "t.in").chmod(mode)
    assert "1 passed" in project.cleave("test").stdout


def test_a_package_for_a_distribution(project):
    manifest = """
        library "x" { sources = "src/old/unit_test.c" }
        install { to = target.bindir, files = configure_file { input = "x.in", output = "x-config",
          values = target } }
        install { files = "in", to = target.libdir .. "/x" }
    """
    write(project, manifest, {"x.in": "#!/bin/sh\necho @prefix@/@libdir@\n"})
    project.cleave("install", "--prefix=/usr", "--libdir=lib64", env={"DESTDIR": "stage"})
    assert project.run("stage/usr/bin/x-config").stdout == "/usr/lib64\n"
    assert (project / "stage/usr/lib64/x/in").exists()
    ask = ["pkg-config", "--cflags", "--libs", "stage/usr/lib64/pkgconfig/x.pc"]
    system = {"PKG_CONFIG_SYSTEM_LIBRARY_PATH": "/usr/lib64"}
    assert project.run(*ask, env=system).stdout.split() == ["-lx"]
    assert "-Istage/usr/include" in project.run(*ask, "--define-prefix").stdout
    project.cleave("install", "--prefix=here")
    assert project.run("here/bin/x-config").stdout == f"{project / 'here/lib'}\n"


def test_a_program_under_several_names(project):
    manifest = """
        executable "zip" { sources = "src/main.c", install = true }
        install { to = "bin", symlinks = { unzip = "zip", zcat = false } }
        install { to = "share", files = "in", symlinks = { ["old/in"] = "../in" } }
    """
    for _ in range(2):
        write(project, manifest).cleave("install", "--prefix=i")
    assert sorted(path.name for path in (project / "i/bin").iterdir()) == ["unzip", "zip"]
    assert (project / "i/bin/unzip").readlink().name == "zip"
    project.run("i/bin/unzip")
    assert (project / "i/share/old/in").read_text() == FILES["in"]


@pytest.mark.parametrize("name", ["share/in", "share"])
def test_a_link_in_the_way_of_a_file_installs_nothing(project, name):
    manifest = f"""install {{ to = "share", files = "in" }}
        install {{ to = ".", symlinks = {{ ["{name}"] = "elsewhere" }} }}"""
    errors = write(project, manifest).cleave("install", "--prefix=i", status=2).stderr
    assert "cleave.lua:3" in errors and not (project / "i").exists()


def test_a_description_reaches_pkg_config(project):
    text = "C# and @VERSION@, for $5"
    write(project, f'library "x" {{ sources = "src/old/unit_test.c", description = "{text}" }}')
    project.cleave("install", "--prefix=i")
    listed = project.run("pkg-config", "--list-all", env={"PKG_CONFIG_LIBDIR": "i/lib/pkgconfig"})
    assert listed.stdout.endswith(f"x - {text}\n")


def test_projects_may_each_have_a_program_of_one_name(project):
    def manifest(name):
        return f"""
            executable "demo" {{ sources = "demo.c" }}
            generate {{ command = "{{tool:demo}}", stdout = "{name}.txt" }}
            test "demo" {{ run = "demo" }}
        """

    files = {}
    for name, folder in ("p", "."), ("a", "a"), ("b", "b"):
        files[f"{folder}/demo.c"] = f'#include <stdio.h>\nint main(void) {{ puts("{name}"); }}'
        files[f"{folder}/cleave.lua"] = f'project {{ name = "{name}" }}{manifest(name)}'
    files["./cleave.lua"] += 'subproject "a" subproject "b"'
    output = project.write(files).cleave("test", "--verbose").stdout
    assert output.startswith("pass  demo\np\npass  a:demo\na\npass  b:demo\nb\n")
    assert [(project / f"build/gen/{name}.txt").read_text()[0] for name in "pab"] == list("pab")
    assert project.run("build/bin/a-demo").stdout == "a\n"
