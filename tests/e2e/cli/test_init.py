"""cleave init."""

import os

import pytest

from harness import Project


def files_of(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_the_project_is_clean_and_passes_its_test_split_and_merged(project):
    project.cleave("init")
    assert project.json("check", "--strict")["findings"] == []
    assert project.cleave("run", "greet_test").stdout.endswith("Hello, world!\n")
    assert "libgreet_words.so" in project.run("readelf", "-d", "build/lib/libgreet_text.so").stdout
    project.cleave("test", "-D", "split=false")


def test_removing_the_macro_gives_the_finding_that_its_comment_promises(project):
    project.cleave("init")
    project.edit("src/words.h", "GREET_WORDS_API ", "")
    [finding] = project.json("check", status=1)["findings"]
    assert (finding["code"], finding["name"]) == ("missing-export", "greet_salutation")


@pytest.mark.parametrize(
    "folder, name",
    [
        ("my-lib", "my-lib"),
        ("2 Big (libs)", "Big_libs"),
        ('a"b\\c$d#e', "a_b_c_d_e"),
        ("@NAME@", "NAME"),
        ("日本語", "project"),
        ("greet", "greet"),
        ("x" * 200, "x" * 64),
    ],
)
def test_any_folder_name_gives_a_valid_project(tmp_path, folder, name):
    project = Project(tmp_path / folder)
    project.cleave("init")
    assert f'project {{ name = "{name}",' in (project / "cleave.lua").read_text()
    project.cleave("gen")


@pytest.mark.parametrize("name", ["cleave.lua", "src/words.c", "tests"])
def test_nothing_is_written_if_a_file_is_in_the_way(project, name):
    before = files_of(project.write({name: "mine"}))
    assert name in project.cleave("init", status=2).stderr
    assert files_of(project) == before


def test_a_dangling_link_is_not_replaced(project):
    os.symlink("elsewhere.lua", project / "cleave.lua")
    project.cleave("init", status=2)
    assert os.readlink(project / "cleave.lua") == "elsewhere.lua"


def test_other_files_may_be_there(project):
    project.write({"README.md": "mine"}).cleave("init")
    assert (project / "README.md").read_text() == "mine"
