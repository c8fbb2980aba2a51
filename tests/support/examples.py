"""Working on copies of the projects in examples/."""

from harness import CLEAVE, ROOT, Project

MINITORCH_ANSWERS = [
    "cpu: x + y             11 22 33",
    "cuda: sum(x * x)       14",
    "linalg: norm(3, 4)     5",
    "c10d: all_reduce       12 24 36",
    "python: x * 2          2 4 6",
]


def copy_example(name, scratch):
    return Project(scratch / name).copy(ROOT / "examples" / name)


def make(example, *arguments, **options):
    """Runs the example's own Makefile."""
    return example.run("make", f"CLEAVE={CLEAVE}", *arguments, **options)


def lines_among(done, wanted):
    """The lines of a program's output that are in `wanted`, without the build's progress."""
    return [line for line in done.stdout.splitlines() if line in wanted]


def needed_by(project, path):
    """The shared libraries that an ELF file names."""
    lines = project.run("readelf", "--dynamic", path).stdout.splitlines()
    return [line.split("[")[1].rstrip("]") for line in lines if "(NEEDED)" in line]
