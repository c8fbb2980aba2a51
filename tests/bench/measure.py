"""Timing commands against each other."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

CLEAVE = Path(os.environ.get("CLEAVE", "build/cleave")).resolve()


@dataclass
class Cost:
    cpu: float  # seconds, user and system, children included
    wall: float
    memory: float  # peak MiB


def once(command, cwd=None, statuses=(0,)):
    # A child's peak starts at its parent's size, so a small parent, GNU time, must measure it.
    read, write = os.pipe()
    timed = ["time", "--quiet", "--format=%M", f"--output=/dev/fd/{write}", *map(str, command)]
    start = time.perf_counter()
    child = subprocess.Popen(
        timed, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, pass_fds=[write]
    )
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    os.close(write)
    with os.fdopen(read) as report:
        peak = report.read()
    if child.returncode not in statuses:
        raise SystemExit(f"{command[0]} {command[1]} exited {child.returncode} in {cwd}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak) / 1024)


def resident(pid):
    """The MiB that a process and its descendants have resident."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # it has just ended
        return 0
    own = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
    return own + sum(resident(child) for child in " ".join(lists).split())


def peak_of_tree(command, cwd=None):
    """The most MiB that a command's processes have resident at one time, sampled."""
    child = subprocess.Popen(list(map(str, command)), cwd=cwd)
    peak = 0
    while child.poll() is None:
        peak = max(peak, resident(child.pid))
        time.sleep(0.01)
    if child.returncode:
        raise SystemExit(f"{command[0]} {command[1]} exited {child.returncode} in {cwd}")
    return peak


def best(rounds, *trials):
    """Each trial's least cost. Trials take turns, so that a busy spell slows them all alike."""
    costs = [[trial() for trial in trials] for _ in range(rounds)]
    return [
        Cost(min(c.cpu for c in each), min(c.wall for c in each), min(c.memory for c in each))
        for each in zip(*costs)
    ]


def row(work, ours, theirs, unit, target):
    digits = 2 if unit == "s" else 0
    figures = [f"{value:.{digits}f} {unit}" for value in (ours, theirs)]
    print(f"| {work} | {' | '.join(figures)} | {ours / theirs:.3f} | {target} |", flush=True)
