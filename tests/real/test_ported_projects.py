"""libevent and libpng, unedited, built from our manifests and compared with their CMake builds."""

import re
import shutil
from pathlib import Path

from debian_source import debian_source
from harness import CLEAVE, needs

MANIFESTS = Path(__file__).with_name("manifests")
MINGW = "x86_64-w64-mingw32-gcc"
EVENT_SETTINGS = ["-DEVENT__DISABLE_SAMPLES=ON", "-DEVENT__DISABLE_BENCHMARK=ON"]

pytestmark = needs("cmake", "pkg-config")


def port(project, package, manifest):
    shutil.copytree(debian_source(package), project.root, dirs_exist_ok=True)  # with its modes
    return project.write({"cleave.lua": (MANIFESTS / manifest).read_text()})


def configure_upstream(project, *settings):
    common = ["-GNinja", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_INSTALL_PREFIX={project / 'theirs'}"]
    project.run("cmake", "-Bout", *common, "-DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON", *settings)


def install_both(project):
    """The files that only cleave installs, and those that only the project's own build does."""
    project.cleave("install", "--prefix=ours")
    project.run("ninja", "-Cout", "install", timeout=1800)
    ours, theirs = (
        {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}
        for root in (project / "ours", project / "theirs")
    )
    return ours - theirs, theirs - ours


def macros(path):
    return dict(re.findall(r"^#define (\w+)[ \t]*(.*)", path.read_text(), re.MULTILINE))


def differences(project, ours, theirs):
    return set(macros(project / ours).items()) ^ set(macros(project / theirs).items())


def event_differences(project):
    return set().union(
        *(
            differences(project, f"build/gen/{name}", f"out/include/{name}")
            for name in ("event2/event-config.h", "evconfig-private.h")
        )
    )


def passed(done):
    return set(re.findall(r"^pass  (.*)", done.stdout, re.MULTILINE))


@needs("unshare", "ip")
def test_libevents_own_tests(project):
    port(project, "libevent", "libevent.lua").cleave("build", timeout=1800)
    # They get a network with only a loopback device. They mostly sleep, so many run at once.
    offline = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    done = project.run(*offline, CLEAVE, "test", "-j12", timeout=1800)
    configure_upstream(project, *EVENT_SETTINGS)
    listed = project.run("ctest", "--test-dir", "out", "-N").stdout
    assert passed(done) == set(re.findall(r"Test +#\d+: (.*)", listed)) != set()


def test_libevent(project):
    port(project, "libevent", "libevent.lua").cleave("gen")
    configure_upstream(project, *EVENT_SETTINGS, "-DEVENT__DISABLE_TESTS=ON")
    # Upstream looks for zlib only for its tests.
    assert event_differences(project) == {("EVENT__HAVE_LIBZ", "1")}

    only_ours, only_theirs = install_both(project)
    assert {path for path in only_ours if "/cmake/" not in path} == {
        f"lib/libevent{name}-2.1.a" for name in ("", "_openssl", "_pthreads")
    }
    # A library has one archive, whatever its parts.
    assert {path for path in only_theirs if "/cmake/" not in path} == {
        "lib/libevent_core.a",
        "lib/libevent_extra.a",
    }
    project.write({"u.c": "#include <event.h>\nint main(void) { return !event_base_new(); }\n"})
    env = {"PKG_CONFIG_PATH": "ours/lib/pkgconfig", "LD_LIBRARY_PATH": "ours/lib"}
    for flags in ["$(pkg-config --cflags --libs libevent)", "-Iours/include -Lours/lib -levent"]:
        project.run("sh", "-c", f"cc u.c {flags} && ./a.out", env=env)


@needs(MINGW)
def test_libevent_for_windows(project):
    port(project, "libevent", "libevent.lua").cleave("build", "--toolchain=mingw")
    cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={MINGW}-posix"]
    absent = ["-DEVENT__DISABLE_OPENSSL=ON", "-DEVENT__DISABLE_TESTS=ON"]
    configure_upstream(project, *EVENT_SETTINGS, *cross, *absent)
    assert event_differences(project) == set()


def test_libpng(project):
    port(project, "libpng1.6", "libpng.lua")
    done = project.cleave("test", "--buildtype=release", timeout=1800)
    listed = re.search(r"^TESTS =(.*?)\n\n", (project / "Makefile.am").read_text(), re.M | re.S)
    assert passed(done) >= set(re.findall(r"tests/([\w.-]+)", listed[1])) != set()
    configure_upstream(project, "-DPNG_TESTS=OFF", "-DPNG_HARDWARE_OPTIMIZATIONS=OFF")
    only_ours, only_theirs = install_both(project)
    assert differences(project, "ours/include/pnglibconf.h", "theirs/include/pnglibconf.h") == set()
    assert only_ours == {"lib/cmake/PNG/PNGConfig.cmake", "lib/cmake/PNG/PNGConfigVersion.cmake"}
    # A library has one .pc file.
    missing = {path for path in only_theirs if not path.endswith(".cmake")}
    assert missing == {"lib/pkgconfig/libpng.pc"}
    ours, theirs = (
        project.run(f"{root}/bin/libpng-config", "--I_opts", "--L_opts").stdout
        for root in ("ours", "theirs")
    )
    assert ours == theirs.replace("/theirs/", "/ours/") != theirs
    exports = [
        project.run("nm", "-Dj", "--defined-only", f"{root}/lib/libpng16.so").stdout
        for root in ("ours", "theirs")
    ]
    assert exports[0] == exports[1] != ""
