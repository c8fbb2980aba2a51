"""Loading and judging the small projects in tests/scenarios."""

import re

import pytest

from harness import ROOT, needs

PRELUDE = """\
project { name = "p", std = { c = "gnu11", cxx = "c++17" } }
local function app(fields)
  fields.sources = fields.sources or "app.c*"
  executable "app" (fields)
end
local function lib(name, fields)
  fields = fields or {}
  fields.sources = fields.sources or name .. "*.c*"
  library(name)(fields)
end
local function parts(fields)
  fields = fields or {}
  fields.sources = fields.sources or { "hi*.c*", "lo*.c*" }
  fields.parts = {
    part "hi" { match = "hi*", deps = "lo", keep = true, flags = fields.hi_flags },
    part "lo" { rest = true, keep = true },
  }
  app { deps = fields.linked or "x" }
  fields.hi_flags, fields.linked = nil, nil
  library "x" (fields)
end
"""

LOADER = """\
#include <dlfcn.h>
static void *find(const char *name) {
  void *module = dlopen("$ORIGIN/../lib/plugin.so", RTLD_NOW);
  return module ? dlsym(module, name) : 0;
}
static int run(void) { return find("run") ? ((int (*)(void))find("run"))() : -1; }
"""

PROGRAMS = {"mingw": ["x86_64-w64-mingw32-g++", "wine"], "cuda": ["nvcc"]}


class Scenario:
    def __init__(self, text):
        head, *files = re.split(r"^--- (\S+)\n", text, flags=re.M)
        title, *lines = head.strip().splitlines()
        self.name, *self.traits = title.split()
        rows = [line.split(" ", 2) for line in lines if re.match("(error|warning) ", line)]
        self.expected = {(level, code): words for level, code, words in rows}
        self.files = dict(zip(files[::2], files[1::2]))

    def write(self, project):
        api = '__attribute__((visibility("default")))'
        if "mingw" in self.traits:
            api = "__declspec(dllexport)"
        files = {name: re.sub(r"\bAPI\b", api, text) for name, text in self.files.items()}
        files["cleave.lua"] = PRELUDE + files["cleave.lua"]
        project.write({"load.h": LOADER, **files})

    def judge(self, project, *flags, runs=True):
        """Asserts the findings, and that the program fails exactly if there is one."""
        self.write(project)
        if "release" in self.traits:
            flags += ("--buildtype", "release")
        report = project.json("check", "--strict", *flags, status=1 if self.expected else 0)
        found = report["findings"]
        assert {(one["severity"], one["code"]) for one in found} == set(self.expected), found
        for (_, code), words in self.expected.items():
            assert any(words in str(one) for one in found if one["code"] == code), found
        if not runs or "latent" in self.traits:
            return
        with open(project / "cleave.lua", "a") as manifest:
            for _, code in self.expected:
                manifest.write(f'suppress {{ code = "{code}", reason = "to see it fail" }}\n')
        project.cleave("build")
        status = project.cleave("run", "app", status=None).returncode
        assert bool(status) == bool(self.expected)


def each_scenario(wanted=lambda scenario: True):
    """Runs a test once for each scenario, passed as `scenario`."""
    parameters = []
    for file in sorted((ROOT / "tests" / "scenarios").glob("*.txt")):
        texts = re.split("^=== ", file.read_text(), flags=re.M)[1:]
        for scenario in filter(wanted, map(Scenario, texts)):
            programs = [name for trait in scenario.traits for name in PROGRAMS.get(trait, [])]
            name = f"{file.stem}-{scenario.name}"
            parameters.append(pytest.param(scenario, id=name, marks=needs(*programs)))
    return pytest.mark.parametrize("scenario", parameters)
