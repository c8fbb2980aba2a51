"""Real Meson and Autotools projects check clean, and a hidden function is found and repaired."""

import shutil

import pytest

from debian_source import debian_source
from existing_builds import NinjaProject, RecordedProject
from harness import needs


def with_meson(root, package, options):
    shutil.copytree(debian_source(package), root)
    project = NinjaProject(root)
    project.run("meson", "setup", "out", "--buildtype=plain", *options.split())
    return project


def with_autotools(root, package, options):
    sources = debian_source(package)
    shutil.copytree(sources / "expat" if package == "expat" else sources, root)
    project = RecordedProject(root)
    if not (project / "configure").exists():
        project.run("autoreconf", "-fi")
    project.run("./configure", "CFLAGS=-O0", "--disable-static", *options.split())
    return project


# A project's build and options; a function that its own program calls; and for each file that
# marks the function, the text before its name with the macro and without.
PROJECTS = {
    "serd": (
        with_meson,
        "-Ddocs=disabled",
        "serd_reader_free",
        [("include/serd/serd.h", "SERD_API\nvoid\n", "void\n")],
    ),
    "fribidi": (
        with_meson,
        "-Ddocs=false",
        "fribidi_remove_bidi_marks",
        [
            ("lib/fribidi.h", "FRIBIDI_ENTRY FriBidiStrIndex\n", "FriBidiStrIndex\n"),
            ("lib/fribidi.c", "FRIBIDI_ENTRY FriBidiStrIndex\n", "FriBidiStrIndex\n"),
        ],
    ),
    "expat": (
        with_autotools,
        "--without-docbook --without-tests",
        "XML_ErrorString",
        [("lib/expat.h", "XMLPARSEAPI(const XML_LChar *)\n", "const XML_LChar *\n")],
    ),
    "xz-utils": (
        with_autotools,
        "--disable-nls --disable-doc --disable-scripts",
        "lzma_physmem",
        [
            ("src/liblzma/api/lzma/hardware.h", "LZMA_API(uint64_t) ", "uint64_t "),
            ("src/liblzma/common/hardware_physmem.c", "LZMA_API(uint64_t)\n", "uint64_t\n"),
        ],
    ),
}


@needs("meson", "autoreconf", "libtoolize")
@pytest.mark.parametrize("name", PROJECTS)
def test_a_hidden_function_is_found_and_repaired(name, tmp_path):
    configure, options, function, marks = PROJECTS[name]
    project = configure(tmp_path / name, name, options).build()
    project.assert_clean()

    for file, marked, unmarked in marks:
        project.edit(file, marked + function, unmarked + function)
    project.build(links=False)
    assert [found[:2] for found in project.findings()] == [("missing-export", function)]
    project.on_build("fix")
    project.build().assert_clean()


def test_zlibs_own_makefile_checks_clean(tmp_path):
    """It moves its PIC objects, has a static twin, and does not say which headers are public."""
    shutil.copytree(debian_source("zlib"), tmp_path / "zlib")
    project = RecordedProject(tmp_path / "zlib")
    project.run("./configure", env={"CFLAGS": "-O0"})
    project.build().assert_clean()
    assert "from 15 sources" in project.on_build("explain", "z").stdout
