"""Advice that names the real cause, and says it once."""

import pytest

from findings import Report, lay_out
from harness import needs

LIBRARY_AND_APP = """
    library "lib" { sources = "lib.c*", %s }
    executable "app" { sources = "app.c*", deps = "lib", std = { cxx = "c++14" } }
"""


@pytest.mark.parametrize(
    "setting, declaration, use",
    [
        ("_GLIBCXX_USE_CXX11_ABI=0", "int f(const std::string &)", 'f("")'),
        ("_GLIBCXX_USE_CXX11_ABI=0", "std::string f()", "f().size()"),
        ("_GLIBCXX_DEBUG", "int f(const std::vector<int> &)", "f({})"),
    ],
)
def test_a_setting_of_the_standard_library_is_named(project, setting, declaration, use):
    start = f"#include <string>\n#include <vector>\n@API {declaration}"
    files = {"lib.cpp": start + " { return {}; }", "app.cpp": f"{start};\nint main() {{ {use}; }}"}
    [finding] = Report(lay_out(project, LIBRARY_AND_APP % f'defines = "{setting}"', files)).findings
    assert setting.split("=")[0] in finding["help"]


@needs("clang")
def test_a_constant_member_needs_a_definition_before_cxx17(project):
    source = "struct S { static constexpr int n = 0; };\nconst int *p = &S::n; int main() {}"
    lay_out(project, LIBRARY_AND_APP % "", {"lib.c": "int i;", "app.cpp": source})
    assert "C++17" in Report(project).only("unresolved-symbol", "S::n", "app")["help"]


def calls(project, count, definition):
    names = [f"f{number:02}" for number in range(count)]
    files = {
        "lib.c": "".join(definition.format(name) for name in names),
        "app.c": "".join(f"int {name}(void);" for name in names)
        + f"int main(void) {{ return {' + '.join(name + '()' for name in names)}; }}",
    }
    return lay_out(project, LIBRARY_AND_APP % "", files)


@pytest.mark.parametrize("count", [2, 40])
def test_one_missing_dependency_is_one_entry(project, count):
    calls(project, count, "@API int {}(void) {{ return 0; }}")
    project.edit("cleave.lua", 'deps = "lib", ', "")
    text = project.cleave("check", status=1).stdout
    assert text.count("error[") == 1 and f"{count} in all" in text and "f01" in text
    assert len(text.splitlines()) < 20
    assert len(Report(project).findings) == count


@pytest.mark.parametrize("count, entries", [(3, 3), (40, 1)])
def test_separate_slips_are_separate_entries_until_they_are_many(project, count, entries):
    text = calls(project, count, "int {}(void) {{ return 0; }}").cleave("check", status=1).stdout
    assert text.count("error[missing-export]") == entries
