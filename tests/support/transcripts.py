"""Running the commands that a Markdown page shows.

A page's `console` blocks run in order, in one shell, from a folder that holds a copy of examples/.
"$ " starts a command, and a backslash at the end of a line continues it. Each other line must be a
line of its output, in order; "..." matches any text. A command must succeed, unless the output
shown for it holds "error": then it must fail. These comments direct the run:

    <!-- file: PATH -->       the block on the next line is written to PATH
    <!-- needs: PROGRAMS -->  the page is skipped without them
    <!-- slow -->             the page runs in tests/real
"""

import os
import re
import shlex
from dataclasses import dataclass, field

import pytest

from harness import CLEAVE, ROOT, Project, needs

BLOCK = re.compile(r"^(?:<!-- file: ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
END_OF_STEP = "\x1e"


@dataclass
class Step:
    command: str
    shown: list = field(default_factory=list)

    def check(self, output, status):
        context = f"$ {self.command}\n{output}\n(exit {status})"
        assert (status != 0) == any("error" in line for line in self.shown), context
        unread = iter(output.splitlines())
        for line in filter(str.strip, self.shown):
            pattern = ".*".join(map(re.escape, line.strip().split("...")))
            found = pattern == ".*" or any(re.fullmatch(pattern, got.strip()) for got in unread)
            assert found, f"no line {line!r} in\n{context}"


def steps_of(text):
    steps = []
    for path, language, body in BLOCK.findall(text):
        if path:
            folder = shlex.quote(os.path.dirname(path) or ".")
            write = f"printf %s {shlex.quote(body)} >{shlex.quote(path)}"
            steps.append(Step(f"mkdir -p {folder} && {write}"))
        elif language == "console":
            assert body.startswith("$ "), f"a console block opens with a command:\n{body}"
            for line in re.split(r"(?<!\\)\n", body):
                if line.startswith("$ "):
                    steps.append(Step(line[2:]))
                else:
                    steps[-1].shown.append(line)
    return steps


def run_page(text, scratch):
    home, tools = Project(scratch / "home"), Project(scratch / "tools")
    Project(home / "examples").copy(ROOT / "examples")
    (tools / "cleave").symlink_to(CLEAVE)
    Project(tools / "share/cmake/Cleave").copy(ROOT / "templates/cmake")

    steps = steps_of(text)
    script = "exec 2>&1\n" + "".join(
        f"{step.command}\nprintf '{END_OF_STEP}%d{END_OF_STEP}' $?\n" for step in steps
    )
    environment = {
        "PATH": f"{tools.root}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home.root),
        "CLEAVE": str(CLEAVE),
    }
    done = home.run("bash", "-c", script, env=environment)
    *pieces, _ = done.stdout.split(END_OF_STEP)
    assert len(pieces) == 2 * len(steps), done.stdout
    for step, output, status in zip(steps, pieces[0::2], pieces[1::2]):
        step.check(output, int(status))


def each_page(slow):
    """Runs a test once for each page that shows commands, passed as `page`."""
    parameters = []
    for path in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]:
        text = path.read_text()
        if "```console" in text and ("<!-- slow -->" in text) == slow:
            programs = " ".join(re.findall(r"<!-- needs: (.*) -->", text)).split()
            parameters.append(pytest.param(path, id=path.stem, marks=needs(*programs)))
    return pytest.mark.parametrize("page", parameters)
