"""Watching what a real Ninja run does."""

import re

STEP = re.compile(r"^\[\d+/\d+\] (\S+) (.*)$", re.MULTILINE)


def work(done):
    """What a build compiled, linked and generated, as a sorted list such as ["Compile a.c"]."""
    kinds = {"Compile", "Link", "Archive", "Generate", "Regenerate"}
    steps = STEP.findall(done.output)
    return sorted(f"{kind} {what.removeprefix('../')}" for kind, what in steps if kind in kinds)


def snapshot(folder):
    """Every file's date and bytes."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}
