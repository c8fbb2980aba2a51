"""check, audit and plan judge the same objects alike."""

import random

import pytest

from findings import EXPORT

PARTS = ["a", "b", "c", "d"]


def random_sources(seed, allows_cycles):
    """Two files for each part. Every name has one home, and some are weak."""
    chance = random.Random(seed)
    files = [f"{part}/{part}{i}.c" for part in PARTS for i in range(2)]
    sources = {}
    for at, file in enumerate(files):
        others = [i for i in range(len(files) if allows_cycles else at) if i != at]
        used = [f"f{i}_{chance.randrange(2)}" for i in chance.sample(others, min(2, len(others)))]
        lines = [f"int {name}(void);" for name in used]
        for i in range(2):
            marks = EXPORT * (chance.random() < 0.6)
            marks += " __attribute__((weak))" * (chance.random() < 0.2)
            calls = "".join(f" + {name}()" for name in used)
            lines.append(f"{marks} int f{at}_{i}(void) {{ return 0{calls}; }}")
        sources[file] = "\n".join(lines) + "\n"
    return sources


def judge(project, sources):
    """What check says of parts that declare no dependencies, and audit of their archives."""
    parts = "".join(f'part "{name}" {{ match = {{ "{name}/*" }} }},' for name in PARTS)
    library = f'library "x" {{ sources = {{ "?/*.c" }}, parts = {{ {parts} }} }}'
    project.write(sources | {"cleave.lua": 'project { name = "p" }\n' + library})
    checked = project.json("check", status=None)["findings"]
    for name in PARTS:
        project.run("ar", "rcs", f"{name}.a", *sorted(project.root.glob(f"build/**/{name}?.c.o")))
    return checked, project.json("audit", *(f"{name}.a" for name in PARTS), status=None)["findings"]


def uses(findings, code):
    """(user, symbol, provider) for each use that a finding lists."""
    return {
        (use["image"].removesuffix(".a"), finding["symbol"], finding["image"].removesuffix(".a"))
        for finding in findings
        for use in finding["used_by"]
        if finding["code"] == code
    }


@pytest.mark.parametrize("seed", range(3))
def test_on_what_is_hidden_and_what_each_part_needs(project, seed):
    checked, audited = judge(project, random_sources(seed, allows_cycles=False))
    hidden = uses(checked, "missing-export")
    assert hidden and uses(audited, "missing-export") == hidden

    pins = [word for name in PARTS for word in ("--pin", f"{name}/*={name}")]
    plan = project.json("plan", "x", "--parts", len(PARTS), *pins)
    crossing = uses(checked, "undeclared-dependency")
    assert plan["cut_symbols"] == len({symbol for _, symbol, _ in crossing})
    text = project.cleave("plan", "x", "--parts", len(PARTS), *pins).stdout
    unexported = {symbol for _, symbol, _ in hidden}
    assert f"\n{len(unexported)} of the cut symbols must be exported" in text
    needs = {(part["name"], dep) for part in plan["parts"] for dep in part["deps"]}
    assert needs == {(user, provider) for user, _, provider in crossing}


@pytest.mark.parametrize("seed", range(3))
def test_on_which_parts_lie_on_a_cycle(project, seed):
    checked, audited = judge(project, random_sources(seed, allows_cycles=True))
    on_cycle = {user for user, _, _ in uses(checked, "dependency-cycle")}
    assert on_cycle and {user for user, _, _ in uses(audited, "dependency-cycle")} == on_cycle
    assert uses(audited, "missing-export") == uses(checked, "missing-export")
