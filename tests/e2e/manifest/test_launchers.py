"""--launcher, with the real ccache and a distccd of the test's own."""

import shutil
import socket
import subprocess

import pytest

from examples import copy_example
from harness import needs

SOURCE_COUNT = 3  # in examples/minimal


@needs("ccache")
def test_ccache_serves_a_rebuild_from_its_cache(tmp_path):
    minimal = copy_example("minimal", tmp_path)
    environment = {"CCACHE_DIR": str(tmp_path / "cache")}
    for _ in range(2):
        shutil.rmtree(minimal / "build", ignore_errors=True)
        done = minimal.cleave("run", "app", "--launcher", "ccache", env=environment)
        assert "volume 27" in done.stdout
    statistics = minimal.run("ccache", "--print-stats", env=environment).stdout.splitlines()
    counts = {name: int(count) for name, count in map(str.split, statistics)}
    assert counts["direct_cache_hit"] + counts["preprocessed_cache_hit"] >= SOURCE_COUNT
    assert counts["called_for_link"] == 0


class Distccd:
    def __init__(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        command = f"""distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1
                      --port {self.port} --jobs 2 --log-stderr --log-level info""".split()
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )

    def wait_for(self, text):
        """The next line of the log that holds `text`."""
        for line in self.process.stderr:
            if text in line:
                return line
        raise AssertionError(f"distccd ended without logging {text!r}")


@pytest.fixture
def distccd():
    server = Distccd()
    with server.process:
        try:
            server.wait_for("listening on 127.0.0.1")
            yield server
        finally:
            server.process.terminate()


@needs("distcc", "distccd")
def test_distcc_compiles_each_source_on_the_server(tmp_path, distccd):
    minimal = copy_example("minimal", tmp_path)
    environment = {
        "DISTCC_HOSTS": f"127.0.0.1:{distccd.port}/2",
        "DISTCC_FALLBACK": "0",
        "DISTCC_DIR": str(tmp_path),
    }
    done = minimal.cleave("run", "app", "--toolchain=gcc", "--launcher=distcc", env=environment)
    assert "volume 27" in done.stdout

    distccd.process.terminate()
    compiled = [line for line in distccd.process.stderr if "COMPILE_OK" in line]
    for source in ("square.c", "cube.c", "main.c"):
        assert any(line.rstrip().endswith(source) for line in compiled), compiled
