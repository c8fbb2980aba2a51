"""The manual page, the command reference and Bash completion follow the parser's tables."""

import re

import pytest

from harness import CLEAVE, ROOT, needs, run


def manual(form):
    return run(CLEAVE, "step-manual", form).stdout


@pytest.fixture(scope="module")
def flags():
    """Each command's flags, as its help lists them."""
    commands = re.findall(r"^  (\w+) ", run(CLEAVE, "--help").stdout, re.M)
    assert "report" in commands
    helps = {name: run(CLEAVE, name, "--help").stdout.split("Flags:")[1] for name in commands}
    return {name: re.findall(r"^  (-[-\w]+)", text, re.M) for name, text in helps.items()}


def complete(project, *words):
    script = 'COMP_WORDS=(cleave "$@") COMP_CWORD=$#; _cleave; printf "%s\\n" "${COMPREPLY[@]}"'
    done = project.run("bash", "-uc", manual("bash") + script, "bash", *words)
    assert not done.stderr
    return sorted(filter(None, done.stdout.splitlines()))


def test_the_committed_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == manual("markdown"), "run `make docs`"


@needs("man")
def test_the_manual_page_renders_every_command_and_flag(project, flags):
    project.write({"cleave.1": manual("man").encode()})
    done = project.run("man", "--warnings", "-l", "cleave.1", env={"MANWIDTH": "100"})
    assert not done.stderr
    for command, names in flags.items():
        assert f"cleave {command} [FLAG...]" in done.stdout
        assert set(names) <= set(done.stdout.split())


def test_completion_offers_each_commands_flags(project, flags):
    assert complete(project, "") == sorted(flags)
    for command, names in flags.items():
        assert complete(project, command, "-") == sorted(names)


@pytest.mark.parametrize(
    "words, offered",
    [
        (["re"], ["record", "report"]),
        (["report", "--format", "h"], ["html"]),
        (["report", "--format", "=", "d"], ["dot"]),
        (["gen", "--toolchain", "c"], ["clang", "clang-cl"]),
        (["gen", "-B", "a"], ["a folder"]),
        (["abi", ""], ["check", "diff", "update"]),
        (["audit", ""], []),
        (["nonsense", "-"], []),
    ],
)
def test_completion_offers_values(project, words, offered):
    project.write({"a folder/a file": "", "another file": ""})
    assert complete(project, *words) == offered
