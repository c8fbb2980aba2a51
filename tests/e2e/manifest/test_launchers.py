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


@pytest.fixture
def distccd():
    """The port of a server. It stays bound here, so that nothing else takes it first."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        command = f"""distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1
                      --port {port} --jobs 2 --log-stderr --log-level info""".split()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
            try:
                assert any(b"listening on 127.0.0.1" in line for line in server.stderr)
                yield port
            finally:
                server.terminate()


@needs("distcc", "distccd")
def test_distcc_compiles_each_source_on_the_server(tmp_path, distccd):
    minimal = copy_example("minimal", tmp_path)
    environment = {
        "DISTCC_HOSTS": f"127.0.0.1:{distccd}/2",
        "DISTCC_FALLBACK": "0",
        "DISTCC_DIR": str(tmp_path),
        # The server's own log may lag behind the build.
        "DISTCC_LOG": str(tmp_path / "log"),
        "DISTCC_VERBOSE": "1",
    }
    done = minimal.cleave("run", "app", "--toolchain=gcc", "--launcher=distcc", env=environment)
    assert "volume 27" in done.stdout

    log = (tmp_path / "log").read_text()
    for source in ("square.c", "cube.c", "main.c"):
        assert f"{source} on 127.0.0.1:{distccd}/2 completed ok" in log
