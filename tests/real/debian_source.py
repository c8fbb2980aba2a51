"""Debian's source packages, fetched once through apt and kept under build/."""

import fcntl
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

DOWNLOADS = Path(__file__).resolve().parents[2] / "build" / "debian-sources"


def apt_get(*arguments, cwd=None):
    done = subprocess.run(
        ["apt-get", *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def source_list():
    """A deb-src line for each Debian repository that this system installs from."""
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    listed = apt_get("indextargets", "--no-release-info", "--format", fields, "Component: main")
    repositories = {line for line in listed.splitlines() if re.search(r"/debian/? ", line)}
    return "".join(f"deb-src {repository}\n" for repository in sorted(repositories))


def download(package, destination, upstream):
    """Uses lists of its own, so that it needs no root and leaves the system's as they are."""
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as name:
        scratch = Path(name)
        for folder in ("parts", "lists/partial", "cache", "unpacked"):
            (scratch / folder).mkdir(parents=True)
        (scratch / "sources.list").write_text(source_list())
        options = [
            f"-oDir::Etc::SourceList={scratch}/sources.list",
            f"-oDir::Etc::SourceParts={scratch}/parts",
            f"-oDir::State::Lists={scratch}/lists",
            f"-oDir::Cache={scratch}/cache",
        ]
        apt_get(*options, "update")
        only = ["--tar-only"] if upstream else []
        apt_get(*options, "source", *only, package, cwd=scratch / "unpacked")
        for archive in scratch.glob("unpacked/*.orig.tar.*") if upstream else []:
            shutil.unpack_archive(archive, scratch / "unpacked")
        [tree] = [path for path in (scratch / "unpacked").iterdir() if path.is_dir()]
        tree.rename(destination)


def debian_source(package, upstream=False):
    """The package's sources, patched unless `upstream`. Tests share them: copy before editing."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-source")):
        pytest.skip("needs apt-get, dpkg-source")
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with open(DOWNLOADS / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (DOWNLOADS / package).is_dir():
            download(package, DOWNLOADS / package, upstream)
    return DOWNLOADS / package
