"""Objects, archives and shared libraries compete for four names, on a random link line.

The split must take the same members in the same order, choose the same definitions and load the
same libraries as the merged link; or both must fail. SPLIT_SEEDS=100 tries more seeds.
"""

import random

import pytest

from harness import CLEAVE
from kit import each_linker
from random_splits import SEEDS

NAMES = "abcd"
DEFINITIONS = ["int {name} = {file};", "WEAK int {name} = {file};"]
COMMON = "__attribute__((common)) int {name};"
USE = "{weak} extern int {name}; {hidden} WEAK int *use_{file}_{name}(void) {{ return &{name}; }}"
START = """
    int puts(const char *);
    __attribute__((constructor)) static void start(void) {{ puts("{file}"); }}
"""
# What the library leaves undefined it finds here, after all that it loads.
HOST = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int count, char **words) {
        void *library = dlopen(words[1], RTLD_LAZY);
        for (char name[] = "a"; library && *name <= 'd'; ++*name) {
            int *value = dlsym(library, name);
            printf("%s is %d\\n", name, value ? *value : -1);
        }
        return !library;
    }
    int a, b, c, d;
"""


class Line:
    def __init__(self, project, seed, linker):
        self.project, self.chance, self.files = project, random.Random(seed), 0
        chance = self.chance
        kinds = [self.object, self.archive, self.library] * 2 + [self.archive, self.whole_archive]
        kinds += [self.loose_members] * (linker != "bfd")
        inputs = [make() for make in chance.sample(kinds, len(kinds))]
        if chance.random() < 0.3:
            inputs.append(chance.choice(inputs))
        first, last = sorted(chance.choices(range(len(inputs)), k=2))
        if chance.random() < 0.5 and "-lib" not in str(inputs[first : last + 1]):
            inputs.insert(last + 1, "-Wl,--end-group")
            inputs.insert(first, "-Wl,--start-group")
        flags = [f"-Wl,-u,{chance.choice(NAMES)}", "-Wl,--gc-sections", "-Wl,-z,muldefs"]
        flags += ["-Wl,--exclude-libs,ALL"]
        flags = [flag for flag in flags if chance.random() < 0.3]
        # mold overlooks a second definition that is dead, and a split does not.
        flags += ["-Wl,-z,muldefs"] * (linker == "mold" and "-Wl,--gc-sections" in flags)
        self.words = " ".join(inputs + flags).split()

    def object(self, definitions=DEFINITIONS * 2 + [COMMON]):
        chance = self.chance
        self.files += 1
        defined = chance.sample(NAMES, chance.choice([0, 1, 1, 2]))
        lines = [chance.choice(definitions).format(name=name, file=self.files) for name in defined]
        for name in chance.sample(NAMES, chance.choice([0, 1, 2])):
            weak = "WEAK" * (chance.random() < 0.15)
            hidden = '__attribute__((visibility("hidden")))' * (chance.random() < 0.3)
            if name not in defined:
                lines.append(USE.format(name=name, file=self.files, weak=weak, hidden=hidden))
        self.project.write({f"{self.files}.c": "\n".join(lines) + START.format(file=self.files)})
        flags = "-fPIC", "-ffunction-sections", "-DWEAK=__attribute__((weak))"
        self.project.run("cc", "-c", *flags, f"{self.files}.c")
        return f"{self.files}.o"

    def members(self):
        return [self.object() for _ in range(self.chance.randint(1, 2))]

    def archive(self):
        members = self.members()
        self.project.run("ar", "rc", f"lib{self.files}.a", *members)
        return f"lib{self.files}.a"

    def whole_archive(self):
        return f"-Wl,--whole-archive {self.archive()} -Wl,--no-whole-archive"

    def loose_members(self):
        return f"-Wl,--start-lib {' '.join(self.members())} -Wl,--end-lib"

    def library(self):
        source = self.object(DEFINITIONS)
        self.project.run("cc", "-shared", source, "-o", f"lib{self.files}.so")
        return f"-Wl,{self.chance.choice(['--as-needed', '--no-as-needed'])} -l{self.files}"


def outcome(project, folder, splitter, words):
    (project / folder).mkdir()
    link = [*splitter, "cc", "-shared", "-L.", *words, "-o", f"{folder}/libx.so"]
    if project.run(*link, status=None).returncode:
        return None
    environment = {"LD_LIBRARY_PATH": f"{folder}:."}
    return project.run("./host", "libx.so", env=environment).stdout.splitlines()


@each_linker
@pytest.mark.parametrize("seed", range(SEEDS or 6))
def test_the_split_takes_what_the_merged_link_does(project, linker, seed):
    words = [f"-fuse-ld={linker}", *Line(project, seed, linker).words]
    project.write({"host.c": HOST}).run("cc", "-rdynamic", "host.c", "-o", "host")
    merged = outcome(project, "merged", [], words)
    assert merged or SEEDS, "the suite's own seeds all link"
    assert outcome(project, "split", [CLEAVE, "split", "--parts", 2, "--"], words) == merged, words
