"""After any series of edits, an incremental build does what a clean one does."""

import random
import shutil

import pytest


EDITS = 10

# Each knob, with the values that it can take. None leaves a file out.
KNOBS = {
    "own_header": [1, 2],
    "nearer_header": [None, 3, 4],
    "configured": [None, "unlisted", "core", "app"],
    "side_header": [None, "absent", 5, 6],
    "outside": [1, 2],
    "earlier_outside": [None, 3],
    "extra_source": [False, True],
    "registers": [False, True],
    "calls_back": [False, True],
    "kind": ["shared", "static"],
    "split": ["true", "false"],
}

MANIFEST = """
    project {{ name = "p", include_dirs = {{ "near", "far" }} }}
    local where = "{configured}"
    local config = where ~= "None"
      and configure_file {{ input = "v.h.in", output = "v.h", values = {{ V = 7 }} }}
    local made = {has_generator}
      and generate {{ command = {{ "sh", "make.sh", "{{outdir}}" }}, outputs = "made.h" }}
    library "core" {{
      kind = "{kind}", split = {split}, visibility = "default", allow_undefined = "hook",
      sources = {{ "core/*.c", where == "core" and config, made }},
      parts = {{ part "one" {{ match = "core/one.c" }}, part "two" {{ rest = true }} }},
    }}
    executable "app" {{
      sources = {{ "app.c", where == "app" and config }},
      deps = "core", links = "o", link_flags = {{ "-L{root}/ext1", "-L{root}/ext2" }},
    }}"""

APP = """
    #include <side.h>
    #include <v.h>
    int printf(const char *, ...), one(void), outside(void);
    __attribute__((visibility("default"))) int hook = 9;
    int main(void) { printf("%d %d %d %d\\n", V, SIDE, one(), outside()); }"""


def announces(word):
    constructor = "__attribute__((constructor)) static void say(void)"
    return f'int puts(const char *); {constructor} {{ puts("{word}"); }}'


def sources(root, knobs):
    def unless_none(knob, form):
        return None if knobs[knob] is None else form.format(knobs[knob])

    side = knobs["side_header"]
    write_side = f'echo "#define SIDE {side}" >$1/side.h' if isinstance(side, int) else ""
    return {
        "cleave.lua": MANIFEST.format(root=root, has_generator=str(bool(side)).lower(), **knobs),
        "app.c": APP,
        "v.h.in": "#define V @V@",
        "make.sh": f"touch $1/made.h\n{write_side}\n",
        "far/v.h": f"#define V {knobs['own_header']}",
        "far/side.h": "#define SIDE 0",
        "near/keep": "",
        "near/v.h": unless_none("nearer_header", "#define V {}"),
        "core/one.c": "#include <v.h>\nextern int hook;\n"
        f"int one(void) {{ return V {'+ hook' * knobs['calls_back']}; }}",
        "core/two.c": announces("two") if knobs["registers"] else "",
        "core/extra.c": announces("extra") if knobs["extra_source"] else None,
        "ext1/o.c": unless_none("earlier_outside", "int outside(void) {{ return {}; }}"),
        "ext2/o.c": f"int outside(void) {{ return {knobs['outside']}; }}",
    }


def apply(project, before, after):
    for name, text in after.items():
        if text == before.get(name):
            continue
        if text is None:
            (project / name).unlink()
        else:
            project.write({name: text})
        if name.startswith("ext"):
            library = (project / name).with_name("libo.a")
            library.unlink(missing_ok=True)
            if text:
                project.run("cc", "-c", name, "-o", "o.o")
                project.run("ar", "rcs", library, "o.o")


@pytest.mark.parametrize("seed", range(3))
def test_incremental_equals_clean(project, tmp_path, seed):
    rng = random.Random(seed)
    knobs = {name: rng.choice(values) for name, values in KNOBS.items()}
    files, story = {}, [dict(knobs)]
    for _ in range(EDITS):
        apply(project, files, files := sources(project.root, knobs))
        if len(story) > 1 and rng.random() < 0.5:
            project.run("ninja", "-Cbuild")
            incremental = project.run("build/bin/app").stdout
        else:
            incremental = project.cleave("run", "app").stdout
        assert "no work to do" in project.cleave("build").stdout, story
        assert incremental == project.cleave("run", "app", "-B", tmp_path / "clean").stdout, story
        shutil.rmtree(tmp_path / "clean")
        change = {
            name: rng.choice([value for value in KNOBS[name] if value != knobs[name]])
            for name in rng.sample(sorted(KNOBS), 2)
        }
        knobs |= change
        story.append(change)
