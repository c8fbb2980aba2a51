"""Packages of real GPU code, fetched once and kept under build/."""

import fcntl
import shutil
import subprocess
from pathlib import Path

import pytest

DOWNLOADS = Path(__file__).resolve().parents[2] / "build" / "gpu-packages"


def fetch(package, pattern, *commands):
    """Runs the commands in the package's folder, unless a file there matches `pattern`."""
    folder = DOWNLOADS / package
    folder.mkdir(parents=True, exist_ok=True)
    with open(DOWNLOADS / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in [] if list(folder.glob(pattern)) else commands:
            words = command(folder)
            if not shutil.which(words[0]):
                pytest.skip(f"needs {words[0]}")
            if subprocess.run(words, cwd=folder, capture_output=True, timeout=600).returncode:
                pytest.skip(f"needs {package}")
    return min(folder.glob(pattern))


def from_conda_forge(package, pattern):
    create = "micromamba", "create", "-y", "--no-deps", "-c", "conda-forge", package, "-p"
    return fetch(package, f"env/{pattern}", lambda folder: [*create, folder / "env"])


def curand():
    return from_conda_forge("libcurand-static=10.4.1.81", "targets/*/lib/libcurand_static.a")


def cuobjdump():
    return from_conda_forge("cuda-cuobjdump", "bin/cuobjdump")


def rocrand():
    """Unpacked, because installing it would bring the whole HIP runtime."""
    return fetch(
        "librocrand1=5.3.3-4",
        "usr/lib/*/librocrand.so.1",
        lambda folder: ["apt-get", "download", folder.name],
        lambda folder: ["dpkg-deb", "-x", *folder.glob("*.deb"), folder],
    )
