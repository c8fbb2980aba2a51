"""On random projects, the link-level findings are exactly the real linker's complaints.

Each link command is taken from the build and run here. A library that fails to link is still needed
by its dependents, so it is then linked again with its faults forgiven.

A manifest puts its archives in a group, and CMake leaves them in the order given.
"""

import json
import os
import random
import re
from dataclasses import dataclass, field

import pytest

from cmake_project import NINJA, CmakeProject
from findings import EXPORT, MINGW, Report
from harness import needs

SEEDS = range(int(os.environ.get("CLEAVE_SEEDS", "3")))
UNDEFINED = {"missing-export", "undeclared-dependency", "dependency-cycle", "unresolved-symbol"}
NAMES = [f"s{i}" for i in range(16)]


@dataclass(eq=False)
class Library:
    name: str
    is_static: bool
    keep: bool
    sources: dict
    private: list = field(default_factory=list)
    public: list = field(default_factory=list)

    def in_manifest(self):
        def table(names):
            return "{" + ", ".join(f'"{name}"' for name in dict.fromkeys(names)) + "}"

        return f"""library "{self.name}" {{
            kind = "{'static' if self.is_static else 'shared'}", keep = {str(self.keep).lower()},
            sources = {table(self.sources)}, deps = {table(dep.name for dep in self.private)},
            public = {{ deps = {table(dep.name for dep in self.public)} }} }}\n"""

    def in_cmake(self):
        def items(libraries):
            return " ".join(library.name for library in libraries)

        kind = "STATIC" if self.is_static else "SHARED"
        return f"""add_library({self.name} {kind} {" ".join(self.sources)})
            target_link_libraries({self.name} PRIVATE {items(self.private)}
                                              PUBLIC {items(self.public)})\n"""


def random_source(chance, export):
    names = chance.sample(NAMES, 5)
    count = chance.randint(1, 3)
    calls, lines = {name: "" for name in names[:count]}, []
    for name in names[count:]:
        weak = "__attribute__((weak))" * (chance.random() < 0.15)
        lines.append(f"{weak} int {name}(void);")
        if chance.random() < 0.3:
            lines.append(f"__attribute__((used)) static int dead_{name}() {{ return {name}(); }}")
        else:
            calls[chance.choice(names[:count])] += f" + {name}()"
    for name, body in calls.items():
        weak = "__attribute__((weak))" * (chance.random() < 0.2)
        marks = export * (chance.random() < 0.8)
        lines.append(f"{marks} {weak} int {name}(void) {{ return 0{body}; }}")
    return "\n".join(lines) + "\n"


def random_project(seed, export=EXPORT):
    chance, libraries = random.Random(seed), []
    for index in range(6):
        name, is_static = f"l{index}", index < 5 and chance.random() < 0.5
        files = [f"{name}_{i}.c" for i in range(chance.randint(1, 4 if is_static else 2))]
        sources = {file: random_source(chance, export) for file in files}
        library = Library(name, is_static, is_static and chance.random() < 0.2, sources)
        for below in chance.sample(libraries, index):
            chance.choice([library.private, library.public, [], []]).append(below)
        library.private += library.private[: chance.randint(0, 1)]
        libraries.append(library)
    return libraries


def complaints_of_the_linker(project, folder, libraries):
    edges = json.loads(project.run("ninja", "-C", folder, "-t", "compdb", "-x").stdout)
    found = set()
    for output in "bin", "lib":
        (project / folder / output).mkdir(exist_ok=True)

    def link(command, flags, pattern):
        script = f"cd {folder} && " + command.replace(" -o ", f" {flags} -o ", 1)
        return re.findall(pattern, project.run("sh", "-c", script, status=None).output)

    def without_exports(names):
        """Even when it forgives, GNU ld lists what it could not export in the import library."""
        entries = "".join(f"{name}=DllMainCRTStartup PRIVATE\n" for name in set(names))
        (project / folder / "private.def").write_text("EXPORTS\n" + entries)
        return " private.def" * bool(names)

    for library in libraries:
        file = rf"\blib{library.name}\.(a|so|so\.0|dll)$"
        [command] = {
            edge["command"]
            for edge in edges
            if re.search(file, edge["output"]) and re.search(" -shared |ar ", edge["command"])
        }
        # These would be empty, as no library here registers.
        command = re.sub(r" @\S+\.(load|anchors\.link)\b", "", command)
        if library.is_static:
            project.run("sh", "-c", f"cd {folder} && {command}")
            continue
        twice = link(command, "", r"(?:multiple definition of [`']|duplicate symbol: )(\w+)")
        found |= {("multiple", library.name, name) for name in twice}
        forgiving = "-Wl,--allow-multiple-definition,--noinhibit-exec"
        unexported = link(command, forgiving, r"cannot export (\w+)")
        lacking = unexported + link(command, forgiving + without_exports(unexported),
                                    r"undefined (?:reference to [`']|symbol: )(\w+)")
        found |= {("undefined", library.name, name) for name in lacking}
    return found


def complaints_in(findings):
    for finding in findings:
        if finding["code"] in UNDEFINED:
            yield from (("undefined", use["image"], finding["name"]) for use in finding["used_by"])
        elif "more than once" in finding["message"]:
            yield "multiple", finding["image"], finding["name"]


GC = {"CFLAGS": "-ffunction-sections", "LDFLAGS": "-Wl,--gc-sections"}
each_setting = pytest.mark.parametrize("environment", [{}, GC], ids=["plain", "gc"])
LLD = needs("ld.lld")


def kinds_below(library):
    below = library.private + library.public
    return {dep.is_static for dep in below}.union(*map(kinds_below, below))


def compare(findings, expected, libraries, environment):
    """A shared library's live imports pull members from archives. Which are live is not known
    before it links, so under --gc-sections such a member's faults may be missed."""
    found = set(complaints_in(findings))
    assert found <= expected
    unsure = {one.name for one in libraries if environment == GC and len(kinds_below(one)) == 2}
    assert {complaint for complaint in expected - found if complaint[1] not in unsure} == set()


@pytest.mark.parametrize("seed", SEEDS)
@each_setting
@pytest.mark.parametrize("toolchain, linker", [
    ("gcc", "bfd"),
    pytest.param("gcc", "lld", marks=LLD),
    pytest.param("mingw", "bfd", marks=MINGW),
])
def test_a_manifest_is_judged_as_it_links(project, toolchain, linker, environment, seed):
    libraries = random_project(seed, "__declspec(dllexport)" if toolchain == "mingw" else EXPORT)
    manifest = 'project { name = "p" }\n' + "".join(one.in_manifest() for one in libraries)
    project.write({"cleave.lua": manifest})
    for library in libraries:
        project.write(library.sources)
    flags = ["--toolchain", toolchain, "--linker", linker, "--buildtype", "plain"]
    report = Report(project, *flags, env=environment)
    expected = complaints_of_the_linker(project, "build", libraries)
    compare(report.findings, expected, libraries, environment)


@pytest.mark.parametrize("seed", SEEDS)
@each_setting
@pytest.mark.parametrize("linker", ["bfd", pytest.param("lld", marks=LLD)])
def test_ungrouped_archives_are_judged_as_they_link(tmp_path, linker, environment, seed):
    libraries = random_project(seed + 1000)
    lists = f"add_link_options(-fuse-ld={linker} LINKER:-z,defs)\n"
    lists += "set(CMAKE_OPTIMIZE_DEPENDENCIES ON)\n" + "".join(one.in_cmake() for one in libraries)
    sources = {name: text for library in libraries for name, text in library.sources.items()}
    project = CmakeProject(tmp_path).describe(lists, sources).configure(NINJA, env=environment)
    project.run("ninja", "-C", "out", "-k0", status=None)
    findings = project.check(status=None)["findings"]
    compare(findings, complaints_of_the_linker(project, "out", libraries), libraries, environment)
