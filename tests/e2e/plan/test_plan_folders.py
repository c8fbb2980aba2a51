"""`--by-folder`, and what a balanced plan says of it."""

import json

import pytest

from plans import assemble, layout


@pytest.fixture
def tree(project):
    """`db` has two subfolders and most of the bytes. Each folder needs one symbol of the last."""
    uses = {
        "util/u1": "", "util/u2": "u1",
        "table/t1": "u2", "table/t2": "t1",
        "db/log/l1": "t2", "db/log/l2": "l1 l1_b",
        "db/sql/s1": "l1 l2", "db/sql/s2": "s1 l1 l1_b l2",
    }
    return [assemble(project, f"src/{name}", uses=used.split(), defines=[f"{name[-2:]}_b"])
            for name, used in uses.items()]


def contents(plan):
    return {part["name"]: len(part["members"]) for part in plan["parts"]}


def test_with_no_count_or_limit_each_folder_is_a_part(project, tree):
    plan = project.json("plan", *tree, "--by-folder")
    assert list(contents(plan).items()) == [("util", 2), ("table", 2), ("db", 4)]
    lua = project.cleave("plan", *tree, "--by-folder", "--format", "lua").stdout
    assert 'match = { "src/db/**" }' in lua


def test_subfolders_come_apart_only_if_they_must(project, tree):
    assert contents(project.json("plan", *tree, "--by-folder", "--max-size", "55%"))["db"] == 4
    deeper = project.json("plan", *tree, "--by-folder", "--max-size", "30%")
    assert contents(deeper) == {"util": 2, "table": 2, "log": 2, "sql": 2}
    assert layout(project.json("plan", *tree, "--by-folder", "--parts", 4)) == layout(deeper)


def test_a_folder_that_is_too_large_is_named(project, tree):
    said = project.cleave("plan", *tree, "--by-folder", "--max-size", "20%", status=1).stderr
    assert "the folder of src/db/sql/s2.o" in said and "leave out --by-folder" in said


def test_folders_in_a_cycle_share_a_marked_part(project, tree):
    assemble(project, "src/util/u2", uses=["t2"])
    assert sorted(contents(project.json("plan", *tree, "--by-folder")).values()) == [4, 4]
    assert len(project.json("plan", *tree, "--by-folder", "--boundary", "automatic")["parts"]) == 3


def test_archives_loose_files_and_folders_of_one_name_are_told_apart(project):
    files = [assemble(project, name) for name in ("main", "a/io/x", "b/io/y", "b/z", "zip")]
    project.run("ar", "rc", "libzip.a", files.pop())
    plan = project.json("plan", *files, "libzip.a", "--by-folder", "--parts", 5)
    assert set(contents(plan)) - {"a_io", "b_io"} == {"top", "io", "b", "zip"}


def test_a_cut_that_balance_drives_is_set_beside_that_of_the_folders(project, tree):
    plan = project.json("plan", *tree, "--parts", 3)
    assert (plan["cut_symbols"], plan["by_folder"]["cut_symbols"]) == (3, 2)
    said = project.cleave("plan", *tree, "--parts", 3).stdout
    assert "Balance, not a limit" in said and "Whole folders would cut 2 symbols" in said
    assert "Balance" not in project.cleave("plan", *tree, "--parts", 3, "--max-size", "40%").stdout


def test_split_takes_folders_too(project):
    project.write({
        "src/net/net.c": "int disk(void); int net(void) { return disk() + 1; }",
        "src/disk/disk.c": "int disk(void) { return 2; }",
        "main.c": "int net(void); int main(void) { return net(); }",
    })
    files = ["src/net/net.o", "src/disk/disk.o"]
    for file in files:
        project.run("cc", "-fPIC", "-c", file[:-1] + "c", "-o", file)
    for _ in ("planned", "recalled"):
        done = project.cleave("split", "--by-folder", "--format", "json", "--",
                              "cc", "-shared", "-o", "libx.so", *files)
        assert contents(json.loads(done.stdout)) == {"net": 1, "disk": 1}
    project.run("cc", "main.c", "-L.", "-lx", "-Wl,-rpath,$ORIGIN", "-o", "app")
    project.run("./app", status=3)
