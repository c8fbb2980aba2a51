"""`cleave report`: its figures against binutils', and its four formats."""

import json
import os
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from gpu import container, embed, entry
from harness import Project, needs, run

SOURCES = {
    "cleave.lua": """
        project { name = "shop", version = "1.0.0" }
        library "tools" { kind = "static", sources = { "used.c", "spare.c" } }
        library "store" {
          sources = { "shelf.c", "till.cpp", "door.c" },
          deps = "tools",
          parts = {
            part "back" { match = "shelf.c", budget = { size = "100KiB", exports = 1 } },
            part "front" { rest = true, deps = "back" },
          },
        }
        executable "app" { sources = "main.c", deps = "store" }
        """,
    "used.c": "int used(void) { return 1; }",
    "spare.c": "char spare[500000] = {1};",
    "shelf.c": """
        #include "back_export.h"
        int used(void);
        BACK_API char shelf[90000] = {1};
        BACK_API int stock(void) { return used(); }
        """,
    "till.cpp": """
        #include "front_export.h"
        extern "C" int stock(void);
        extern char shelf[];
        FRONT_API int till(int at) { return stock() + shelf[at]; }
        """,
    "door.c": "int stock(void); int door(void) { return stock(); }",
    "main.c": "int door(void); int main(void) { return door(); }",
}

SYMBOL = '</script><!--<img>&amp;"\\N\x1b[2J'
FILE = '<b>&lt;"@DATA@".o'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("shop")).write(SOURCES)


@pytest.fixture(scope="module")
def report(shop):
    return shop.json("report")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Prebuilt objects, which can hold names that no compiler would write."""
    project = Project(tmp_path_factory.mktemp("hostile"))
    project.write(
        {
            "cleave.lua": """
                project { name = "hostile" }
                library "low" { objects = "liblow.a", visibility = "default" }
                library "high" { objects = "high.o", deps = "low" }
                """,
            "low.c": "int f(void) { return 1; } int g(void) { return 2; }",
            "high.c": "int f(void), g(void); int h(void) { return f() + g(); }",
        }
    )
    renames = ["--redefine-sym", "f=" + SYMBOL, "--redefine-sym", "g=\udcffg"]
    for name in "low", "high":
        project.run("cc", "-fPIC", "-c", f"{name}.c")
        project.run("objcopy", *renames, f"{name}.o")
    (project / "low.o").rename(project / FILE)
    project.run("ar", "qc", "liblow.a", FILE)
    return project


def image(report, name):
    return next(image for image in report["images"] if image["name"] == name)


def edge(report, source, target):
    return next(edge for edge in report["edges"] if (edge["from"], edge["to"]) == (source, target))


class Page(HTMLParser):
    """The tags of a page, and the text outside its scripts and styles."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if not self.cdata_elem:
            self.text += data


def browse(project, actions="", files=()):
    """The HTML report as Chromium shows it, after running the script `actions`."""
    html = project.cleave("report", *files, "--format", "html").stdout
    project.write({"page.html": f"{html}<script>{actions}</script>".encode()})
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom
               --disable-background-networking --disable-component-update""".split()
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    profile = f"--user-data-dir={project / 'browser'}"
    return Page(run("chromium", *flags, profile, (project / "page.html").as_uri()).stdout)


def test_sizes_are_the_allocated_sections(shop, report):
    (object_file,) = (shop / "build").rglob("main.c.o")
    text, data, bss = map(int, shop.run("size", object_file).stdout.split()[6:9])
    app = image(report, "app")
    assert app["size"] == app["code"] + app["data"] == text + data + bss
    assert app["code"] > 0 == app["gpu"]


def test_an_image_counts_only_the_archive_members_that_it_pulls(report):
    back = image(report, "back")
    assert [source["source"] for source in back["largest_sources"]] == ["shelf.c", "used.c"]
    assert 90000 < back["data"] < 91000
    assert edge(report, "back", "tools")["members"] == 1


def test_headroom_is_measured_against_limits_and_budgets(report):
    back = image(report, "back")
    limits = {limit["name"]: (limit["limit"], limit["headroom"]) for limit in back["limits"]}
    assert back["exports"] == 2
    assert limits["size budget"] == (102400, 102400 - back["size"])
    assert limits["export budget"] == (1, 0)
    assert limits["span"][0] >= 2**31 and "exports" not in limits


@needs("x86_64-w64-mingw32-g++")
def test_a_dll_has_an_export_limit(shop):
    back = image(shop.json("report", "--toolchain", "mingw", "-B", "build-mingw"), "back")
    (exports,) = [limit for limit in back["limits"] if limit["name"] == "exports"]
    assert (exports["used"], exports["limit"]) == (2, 65535)


def test_an_edge_lists_its_symbols_with_both_ends(report):
    symbols = edge(report, "front", "back")["symbols"]
    assert [(s["name"], s["defined_in"], sorted(s["used_by"])) for s in symbols] == [
        ("stock", "shelf.c", ["door.c", "till.cpp"]),
        ("shelf", "shelf.c", ["till.cpp"]),
    ]


def test_findings_are_those_of_check_and_do_not_fail_the_report(shop, report):
    assert report["findings"] == shop.json("check", status=1)["findings"]
    assert {finding["code"] for finding in report["findings"]} == {"missing-export", "over-budget"}
    assert not edge(report, "app", "front")["symbols"][0]["exported"]


def test_the_text_shows_bars_edges_and_findings(shop):
    text = shop.cleave("report").stdout
    assert re.search(r"size budget +\[#{18}\.{2}\] +88% of 100.0 KiB, 1[12].\d KiB of head", text)
    assert "[####################] 200% of 1, 1 over" in text
    assert "front -> back: 2 symbols\n  stock\n  shelf\n" in text
    assert "app -> front: 1 symbol, 1 not exported" in text
    assert "error[missing-export]" in text


def test_no_key_of_the_json_is_repeated(shop):
    def check(pairs):
        assert len(dict(pairs)) == len(pairs), pairs

    json.loads(shop.cleave("report", "--format", "json").stdout, object_pairs_hook=check)


def test_the_output_file_chooses_the_format(shop, report):
    assert shop.cleave("report", "-o", "out/report.json").stdout == ""
    assert json.loads((shop / "out/report.json").read_text()) == report


@pytest.mark.parametrize("path", ["main.c/report", "build"])
def test_a_failed_write_is_trouble(shop, path):
    assert f"{path}: error: cannot write" in shop.cleave("report", "-o", path, status=2).stderr


def test_a_pipe_is_written_to_and_not_replaced(shop):
    os.mkfifo(shop / "pipe")
    reader = os.open(shop / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    shop.cleave("report", "-o", "pipe")
    assert os.read(reader, 9) == b"shop for " and (shop / "pipe").is_fifo()
    os.close(reader)


def test_an_image_that_did_not_compile_is_marked_as_not_read(project):
    project.write(SOURCES | {"door.c": "not C"})
    report = project.json("report", status=1)
    assert not image(report, "front")["read"] and image(report, "back")["read"]
    assert edge(report, "front", "back")["summary"] == "not read"
    assert report["skipped"]


@needs("cmake")
def test_a_cmake_build_is_reported(project):
    project.write(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.16)
                project(old C)
                add_library(low SHARED low.c)
                add_executable(app main.c)
                add_executable(unbuilt EXCLUDE_FROM_ALL main.c)
                target_link_libraries(app low)
                """,
            "low.c": "int door(void) { return 0; }",
            "main.c": SOURCES["main.c"],
        }
    )
    project.run("cmake", "-G", "Ninja", "-B", "out")
    project.run("ninja", "-C", "out")
    report = project.json("report", "--cmake", "out")
    assert [symbol["name"] for symbol in edge(report, "app", "low")["symbols"]] == ["door"]
    assert not image(report, "unbuilt")["read"]


def test_names_stay_text_in_json_and_on_a_terminal(hostile):
    symbols = edge(hostile.json("report"), "high", "low")["symbols"]
    assert [symbol["name"] for symbol in symbols] == [SYMBOL, "\ufffdg"]
    assert symbols[0]["defined_in"] == f"liblow.a({FILE})"
    text = hostile.cleave("report").stdout
    assert SYMBOL.replace("\x1b", "\\x1b") in text and "\\xffg" in text and "\x1b" not in text


@needs("dot")
def test_names_stay_text_in_graphviz(hostile):
    hostile.cleave("report", "-o", "graph.dot")
    done = hostile.run("dot", "-Tsvg", "graph.dot")
    assert not done.stderr
    links = ElementTree.fromstring(done.stdout).findall(".//{*}a")
    (tooltip,) = {link.get("{http://www.w3.org/1999/xlink}title") for link in links}
    assert tooltip == SYMBOL.replace("\x1b", "\\x1b") + "\n\\xffg"


def test_the_page_is_self_contained_and_names_add_no_markup(shop, hostile):
    pages = [project.cleave("report", "--format", "html").stdout for project in (shop, hostile)]
    assert Page(pages[0]).tags == Page(pages[1]).tags
    assert not re.search(r"src=|href=|url\(|@import", pages[0])


@needs("chromium")
def test_names_stay_text_in_a_browser(hostile):
    page = browse(hostile)
    assert SYMBOL in page.text and f"liblow.a({FILE})" in page.text
    assert "img" not in page.tags


@needs("chromium")
def test_a_cell_of_the_matrix_opens_to_its_symbols(shop):
    page = browse(shop, """document.querySelector('.cells [title^="front → back"]').click()""")
    assert re.search(r"front → back: 2 symbols\s*stockshelf", page.text)
    assert "size budget: 88% of 100.0 KiB" in page.text and "error[over-budget]" in page.text


@needs("chromium")
def test_the_page_shows_gpu_code_and_advice(project):
    entries = entry("cubin", 80, bytes(4032)), entry("cubin", 90, bytes(8128))
    embed(project, "a.o", {".nv_fatbin": container(*entries)})
    text = browse(project, files=["a.o"]).text
    assert "none on size" in text
    assert "sm_90cubin18.0 KiB7.9 KiB" in text
    assert "drop sm_804.0 KiBremove -gencode arch=compute_80,code=sm_80" in text
