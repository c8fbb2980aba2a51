"""On random projects, the link-level findings are exactly the real linker's complaints.

The linker is run here, image by image, under `-z defs`. A library that fails to link is still
needed by its dependents, so each is replaced by a stand-in that has just its exports.

Several libraries may offer a name, but no archive offers one twice: cleave takes the first such
member, and GNU ld the next one along.
"""

import json
import os
import random
import re
from dataclasses import dataclass, field

import pytest

from findings import EXPORT, Report

SEEDS = range(int(os.environ.get("CLEAVE_SEEDS", "9")))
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

    def declaration(self):
        def table(names):
            return "{" + ", ".join(f'"{name}"' for name in names) + "}"

        return f"""library "{self.name}" {{
            kind = "{'static' if self.is_static else 'shared'}", keep = {str(self.keep).lower()},
            sources = {table(self.sources)}, deps = {table(dep.name for dep in self.private)},
            public = {{ deps = {table(dep.name for dep in self.public)} }} }}\n"""


def random_source(chance, is_member, unarchived):
    """`unarchived` holds the names that no member of this archive defines yet."""
    names = chance.sample(NAMES, 5)
    count = chance.randint(1, 3)
    if is_member:
        defined = [unarchived.pop() for _ in unarchived[:count]]
        names, count = defined + [name for name in names[:2] if name not in defined], len(defined)
    lines = []
    for name in names[:count]:
        weak = "__attribute__((weak))" * (chance.random() < 0.2)
        export = EXPORT * (chance.random() < 0.8)
        lines.append(f"{export} {weak} int {name}(void) {{ return 0; }}")
    for name in names[count:]:
        weak = "__attribute__((weak))" * (chance.random() < 0.15)
        lines.append(f"{weak} int {name}(void);")
        lines.append(f"__attribute__((used)) static int call_{name}(void) {{ return {name}(); }}")
    return "\n".join(lines) + "\n"


def random_project(chance):
    libraries = []
    for index in range(6):
        unarchived = chance.sample(NAMES, len(NAMES))
        name, is_static = f"l{index}", index < 5 and chance.random() < 0.4
        files = [f"{name}_{i}.c" for i in range(chance.randint(1, 3))]
        sources = {file: random_source(chance, is_static, unarchived) for file in files}
        library = Library(name, is_static, is_static and chance.random() < 0.2, sources)
        for below in libraries:
            chance.choice([library.private, library.public, [], []]).append(below)
        libraries.append(library)
    return libraries


def link_lines(project, libraries):
    """{name: the libraries that it links}, in the order that the build gives them."""
    edges = json.loads(project.run("ninja", "-C", "build", "-t", "compdb", "-x", "link").stdout)
    lines = {}
    for edge in edges:
        own, *linked = re.findall(r" lib/libl(\d)\.", edge["command"].split(" -o")[-1])
        lines[f"l{own}"] = [libraries[int(index)] for index in linked]
    return lines


def link_for_real(project, library, links, objects):
    """Leaves the archive or stand-in in real/, and returns the linker's complaints."""
    own = [objects[source] for source in library.sources]
    if library.is_static:
        project.run("ar", "rcs", f"real/{library.name}", *own)
        return set()
    inputs = []
    for linked in links:
        path = f"real/{linked.name}"
        inputs += ["--whole-archive", path, "--no-whole-archive"] if linked.keep else [path]
    command = ["ld", "-shared", "--exclude-libs=ALL", "-o", "real/out", *own, "-(", *inputs, "-)"]
    errors = project.run(*command, "-z", "defs", env={"LC_ALL": "C"}, status=None).stderr
    project.run(*command, "-z", "muldefs")
    exports = project.run("nm", "-D", "--defined-only", "-j", "real/out").stdout.split()
    project.write({"real/s.s": "".join(f".globl {name}\n{name}: nop\n" for name in exports)})
    project.run("as", "-o", "real/s.o", "real/s.s")
    project.run("ld", "-shared", "-o", f"real/{library.name}", "real/s.o")
    found = re.findall(r"(undefined reference to|multiple definition of) `(\w+)'", errors)
    return {(kind.split()[0], library.name, name) for kind, name in found}


def complaints_in(findings):
    for finding in findings:
        if finding["code"] in UNDEFINED:
            yield from (("undefined", use["image"], finding["name"]) for use in finding["used_by"])
        elif "more than once" in finding["message"]:
            yield "multiple", finding["image"], finding["name"]


@pytest.mark.parametrize("seed", SEEDS)
def test_findings_agree_with_the_linker(project, seed):
    libraries = random_project(random.Random(seed))
    manifest = 'project { name = "p" }\n' + "".join(one.declaration() for one in libraries)
    project.write({"cleave.lua": manifest, "real/empty": ""})
    for library in libraries:
        project.write(library.sources)
    report = Report(project, "--toolchain", "gcc", "--buildtype", "plain")

    objects = {path.stem: path for path in (project / "build").rglob("*.c.o")}
    expected, lines = set(), link_lines(project, libraries)
    for library in libraries:
        expected |= link_for_real(project, library, lines.get(library.name), objects)
    assert set(complaints_in(report.findings)) == expected
