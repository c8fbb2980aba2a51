"""What was not compiled is not known to be gone, so updating a baseline must not drop it."""

import pytest

from cmake_project import API, CmakeProject
from harness import needs

pytestmark = needs("cmake")


@pytest.fixture
def cmake(tmp_path):
    return CmakeProject(tmp_path)


def test_exports_that_may_have_moved_to_an_unbuilt_part_stay_in_the_baseline(cmake):
    sources = {f"{name}.c": f"{API} int {name}(void) {{ return 0; }}" for name in "abc"}
    cmake.describe("add_library(core SHARED a.c b.c)\nadd_library(side SHARED c.c)", sources)
    cmake.configure().build().on_build("abi", "update")
    split = """
        add_library(part SHARED b.c)
        add_library(core SHARED a.c)
        target_link_libraries(core part)
        add_library(side SHARED c.c)
    """
    cmake.describe(split, {"c.c": "int other;"}).build()
    (cmake / "out/CMakeFiles/part.dir/b.c.o").unlink()
    cmake.on_build("abi", "update")
    lines = (cmake / "cleave.abi").read_text().splitlines()
    assert lines[1:] == ["a function core", "b function core", "end"]


def test_only_a_full_run_takes_findings_out_of_a_baseline(cmake):
    lists = """
        add_library(core SHARED core.c)
        add_executable(app app.c)
        target_link_libraries(app core)
    """
    app = "int f(void); int main(void) { return f(); }"
    cmake.describe(lists, {"core.c": "int f(void) { return 0; }", "app.c": app})
    update = ["check", "--baseline", "known.txt", "--update-baseline"]
    cmake.configure().build(links=False).on_build(*update)

    (cmake / "out/CMakeFiles/app.dir/app.c.o").unlink()
    assert "kept 1 finding" in cmake.on_build(*update).stderr
    assert (cmake / "known.txt").read_text() == "cleave findings 1\nmissing-export core f\n"

    cmake.write({"app.c": "int main(void) { return 0; }"}).build().on_build(*update)
    assert (cmake / "known.txt").read_text() == "cleave findings 1\n"
