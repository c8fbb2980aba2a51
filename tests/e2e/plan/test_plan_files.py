"""`cleave plan` on archives and objects."""

import json

import pytest

from harness import needs
from plans import assemble, layout, objects, part_of

HALVES = ("--parts", 2, "--max-size", "60%")
MARKED = ("--boundary", "marked")


@pytest.fixture
def pairs(project):
    """Two pairs that share three symbols each, and one symbol between the pairs."""
    return [
        assemble(project, "a", uses=["b", "b1", "b2"]),
        assemble(project, "c", uses=["d", "d1", "d2"]),
        assemble(project, "b", defines=["b1", "b2"], uses=["c"]),
        assemble(project, "d", defines=["d1", "d2"]),
    ]


def test_cuts_the_fewest_symbols_and_fills_in_dependencies(project, pairs):
    plan = project.json("plan", *pairs, *HALVES)
    assert (plan["version"], plan["cut_symbols"]) == (1, 1)
    assert [(p["name"], p["deps"], p["members"], p["size"]) for p in plan["parts"]] == [
        ("c", [], ["c.o", "d.o"], 2024),
        ("a", ["c"], ["a.o", "b.o"], 2032),
    ]


def test_says_when_a_group_and_not_balance_sets_the_sizes(project, pairs):
    pins = [f"--pin={name}.o=most" for name in "abc"]
    said = project.cleave("plan", *pairs, "--parts", 2, *pins).stdout
    assert "uneven, since 3.0 KiB cannot be divided" in said and "Balance" not in said
    assert "uneven" not in project.cleave("plan", *pairs, "--parts", 2).stdout


def test_says_when_no_split_is_needed(project, pairs):
    assert project.cleave("plan", *pairs).stdout.startswith("no split is needed")
    done = project.cleave("plan", *pairs, "--max-size", "1MiB", "--format", "json")
    assert len(json.loads(done.stdout)["parts"]) == 1 and "no split is needed" in done.stderr


@pytest.mark.parametrize("size, count", [("4056", 1), ("4055", 2), ("2032", 2), ("2031", 3)])
def test_uses_as_few_parts_as_fit(project, pairs, size, count):
    assert len(project.json("plan", *pairs, "--max-size", size)["parts"]) == count


def test_finds_a_fit_with_nothing_to_spare(project):
    sizes = [212, 347, 441, 158, 505, 337, 96, 623, 281, 419, 433, 148, 77, 302, 271, 350]
    files = [assemble(project, f"m{size}", size=size) for size in sizes]
    plan = project.json("plan", *files, "--max-size", "20%")
    assert [part["size"] for part in plan["parts"]] == [1000] * 5


def test_parts_alone_are_balanced(project):
    files = objects(project, a="b", b="c", c="d", d="", loner="", other="")
    plan = project.json("plan", *files, "--parts", 2)
    assert [len(part["members"]) for part in plan["parts"]] == [3, 3]


def test_of_equal_cuts_the_one_with_headroom_wins(project):
    files = [assemble(project, f"m{i}") for i in range(12)]
    plan = project.json("plan", *files, "--max-exports", 11)
    assert len(plan["parts"]) == 2 and max(part["exports"] for part in plan["parts"]) <= 8


def test_balance_yields_to_a_cycle(project):
    files = objects(project, a="b", b="c", c="d", d="a", e="a")
    assert layout(project.json("plan", *files, "--parts", 2)) == {"a.o b.o c.o d.o", "e.o"}


def test_copies_of_an_export_count_once_in_a_part(project):
    copies = [f"w{i}" for i in range(8)]
    files = [assemble(project, name, weak=copies) for name in "abcd"]
    plan = project.json("plan", *files, "--max-exports", 10)
    assert [part["exports"] for part in plan["parts"]] == [10, 10]


def test_members_are_named_by_their_archives_base_name(project, pairs):
    (project / "lib").mkdir()
    project.run("ar", "rc", "lib/libx.a", *pairs[1:])
    plan = project.json("plan", "lib/libx.a", "a.o", "./lib/libx.a", *HALVES)
    assert layout(plan) == {"a.o libx.a(b.o)", "libx.a(c.o) libx.a(d.o)"}


def test_members_of_one_name_stay_together(project):
    files = [assemble(project, "x/same"), assemble(project, "y/same", hidden=["other"])]
    project.run("ar", "qc", "libx.a", *files)
    said = project.cleave("plan", "libx.a", "--parts", 2, status=1).stderr
    assert "only 1 group" in said and "several members are named libx.a(same.o)" in said


def test_too_few_members_are_said_to_be_so_once(project):
    said = project.cleave("plan", assemble(project, "a"), "--parts", 2, status=1).stderr
    assert said.count("1 member cannot fill 2 parts") == 1 and "group" not in said


def test_users_of_a_hidden_symbol_stay_with_it(project, pairs):
    assemble(project, "b", defines=["b1", "b2"], uses=["secret"])
    assemble(project, "c", hidden=["secret"])
    assemble(project, "a", uses=["b", "b1", "b2"])
    assert layout(project.json("plan", *pairs, *HALVES)) == {"a.o d.o", "b.o c.o"}


def test_a_weak_only_definition_is_an_edge(project):
    files = [assemble(project, "a", uses=["w"]), assemble(project, "b", weak=["w"])]
    plan = project.json("plan", *files, "--parts", 2)
    assert plan["cut_symbols"] == 1 and plan["parts"][1]["deps"] == [part_of(plan)["b.o"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_choice_among_copies_invents_no_cycle(project, order):
    files = [
        assemble(project, "top", weak=["w"], uses=["middle"]),
        assemble(project, "middle", uses=["w"]),
        assemble(project, "bottom", weak=["w"]),
    ]
    plan = project.json("plan", *files[::order], "--parts", 3)
    assert [part["members"] for part in plan["parts"]] == [["bottom.o"], ["middle.o"], ["top.o"]]


@pytest.fixture
def stateful(project, pairs):
    assemble(project, "b", defines=["b1", "b2"], state=["counter"])
    assemble(project, "d", defines=["d1", "d2"], state=["counter"])
    return pairs


def test_copies_of_state_stay_together_at_a_price(project, stateful):
    plan = project.json("plan", *stateful, *HALVES)
    assert (layout(plan), plan["cut_symbols"]) == ({"a.o c.o", "b.o d.o"}, 6)


def test_state_that_would_have_to_part_is_refused_by_name(project, stateful):
    done = project.cleave("plan", *stateful, "--parts", 4, *MARKED, status=1)
    assert "d.o uses counter, which must have one copy, in b.o" in done.stderr


def test_together(project, pairs):
    plan = project.json("plan", *pairs, "--parts", 3, "--max-size", "60%", "--together", "?.o",
                        status=1)
    assert sorted(plan["inseparable"]["members"]) == sorted(pairs)
    files = objects(project, x1="", x2="", p="x1", q="x2")
    assert layout(project.json("plan", *files, *HALVES, "--together", "x*")) == {
        "x1.o x2.o",
        "p.o q.o",
    }


def test_pins_name_parts_and_keep_them_apart(project, pairs):
    plan = project.json("plan", *pairs, "--pin", "a.o=front", "--pin", "b.o=c", "--parts", 3)
    assert part_of(plan) == {"a.o": "front", "b.o": "c", "c.o": "d", "d.o": "d"}


def test_pins_within_a_cycle_are_refused(project):
    files = objects(project, a="b", b="a")
    done = project.cleave("plan", *files, "--pin", "a.o=x", "--pin", "b.o=y", *MARKED, status=1)
    assert "a.o is pinned to x and b.o to y, but a cycle of 2 members" in done.stderr


def test_a_refusal_names_the_cycle_and_the_one_reference_that_closes_it(project):
    files = objects(project, a="b c d", b="c d", c="d", d="a", outside="a")
    done = project.cleave("plan", *files, "--max-size", "30%", *MARKED, status=1)
    assert "`--boundary automatic` would give 5 parts, cutting 4 symbols" in done.stderr
    assert "a cycle of 4 members" in done.stderr and "outside.o" not in done.stderr
    assert "this reference would break it up:\n    d.o uses a, defined in a.o" in done.stderr
    assert "raise --max-size to 81%" in done.stderr
    project.cleave("plan", *files, "--max-size", "81%", *MARKED)


def test_a_refusal_in_json_is_a_document_and_in_lua_is_nothing(project):
    arguments = ("plan", *objects(project, a="b", b="a"), "--max-exports", 1, *MARKED)
    refusal = project.json(*arguments, status=1)
    assert (refusal["fits"], refusal["parts"]) == (False, [])
    assert len(refusal["inseparable"]["references"]) == 1
    assert (refusal["boundary"], refusal["automatic"]["fits"]) == ("marked", True)
    assert project.cleave(*arguments, "--format", "lua", status=1).stdout == ""


def test_files_get_a_marked_boundary_if_that_fits_and_otherwise_an_automatic_one(project, pairs):
    assert project.json("plan", *pairs, *HALVES)["boundary"] == "marked"
    assert "automatic" not in project.cleave("plan", *pairs, *HALVES).output
    cycle = objects(project, x="y", y="x")
    done = project.cleave("plan", *cycle, *HALVES, "--format", "json")
    assert json.loads(done.stdout)["boundary"] == "automatic"
    assert "automatic, since no marked plan fits: a cycle of 2 members" in done.stderr
    assert "since no marked plan fits" in project.cleave("plan", *cycle, *HALVES).stdout


@pytest.mark.parametrize("files, names", [
    ("net_open net_close disk_read disk_write", {"net", "disk"}),
    ("libz_la-z_net_a libz_la-z_net_b libz_la-z_disk_a libz_la-z_disk_b", {"net", "disk"}),
    ("src/net/a src/net/b src/disk/c src/disk/d", {"net", "disk"}),
    ("QtNetOpen QtNetClose QtDiskRead QtDiskWrite", {"net", "disk"}),
])
def test_parts_are_named_after_what_they_hold(project, files, names):
    files = [assemble(project, name, defines=[f"s{i}"], uses=[f"s{i ^ 1}"], defines_name=False)
             for i, name in enumerate(files.split())]
    assert {part["name"] for part in project.json("plan", *files, *HALVES)["parts"]} == names


def test_too_few_parts_are_refused_with_the_number_that_fits(project, pairs):
    done = project.cleave("plan", *pairs, "--parts", 2, "--max-size", "30%", status=1)
    assert "use --parts 4" in done.stderr


def test_one_oversized_file_is_named(project):
    files = [assemble(project, "huge", size=9000), assemble(project, "small")]
    assert "huge.o takes" in project.cleave("plan", *files, "--max-size", "50%", status=1).stderr


def test_lua_uses_globs_only_where_they_are_exact(project):
    files = [
        assemble(project, "core/deep/a"),
        assemble(project, "core/b", uses=["a"]),
        assemble(project, "mixed/c", uses=["a", "b"]),
        assemble(project, "mixed/d", uses=["e", "f"]),
        assemble(project, "e", uses=["f"]),
        assemble(project, "f", uses=["c"]),
    ]
    project.run("ar", "rc", "libx.a", "e.o", "f.o")
    lua = project.cleave("plan", *files[:4], "libx.a", *HALVES, "--format", "lua").stdout
    assert 'match = { "core/**", "mixed/c.o" }' in lua
    assert 'match = { "libx.a(*)", "mixed/d.o" }' in lua and 'deps = { "core" }' in lua


def test_files_that_cut_nothing_stay_with_their_folder(project):
    files = [assemble(project, f"{folder}/{folder}0") for folder in "xy"]
    for folder in "xy":
        files += [assemble(project, f"{folder}/{folder}{i}", uses=[f"{folder}0"]) for i in "1234"]
        files += [assemble(project, f"{folder}/free_{folder}{i}") for i in (1, 2, 3)]
    lua = project.cleave("plan", *files, *HALVES, "--format", "lua").stdout
    assert 'match = { "x/**" }' in lua and 'match = { "y/**" }' in lua


def test_a_folder_with_a_stray_or_two_is_a_glob_with_exceptions(project):
    files = [assemble(project, f"src/m{i}") for i in range(12)]
    pins = ("--pin", "src/m?.o=most", "--pin", "src/m10.o=most", "--pin", "src/m11.o=stray")
    lua = project.cleave("plan", *files, *pins, "--format", "lua").stdout
    assert 'match = { "src/*" },\n    except = { "src/m11.o" }' in lua


@needs("cmake")
def test_cmake_reads_back_awkward_names(project):
    files = [assemble(project, 'x "${y}" z/a'), assemble(project, "b", uses=["a"])]
    plan = project.cleave("plan", *files, "--parts", 2, "--format", "cmake").stdout
    show = 'message("${CLEAVE_PARTS}|${x_y_z_SOURCES}|${b_DEPS}")'
    project.write({"show.cmake": plan + show})
    shown = project.run("cmake", "-P", "show.cmake").stderr
    assert shown == f"x_y_z;b|{project / files[0]}|x_y_z\n"


@needs("nvcc")
@pytest.mark.parametrize("code", ["sm_80", "compute_80"])
def test_device_code_stays_in_one_part(project, code):
    project.write({
        "kernel.cu": "extern __device__ int twice(int); __global__ void run(int *p) "
                     "{ *p = twice(*p); }",
        "twice.cu": "__device__ int twice(int x) { return 2 * x; }",
    })
    project.run("nvcc", "-rdc=true", f"-gencode=arch=compute_80,code={code}", "-Xcompiler=-fPIC",
                "-c", "kernel.cu", "twice.cu")
    plan = project.json("plan", "kernel.o", "twice.o", assemble(project, "a"), "--parts", 2)
    assert layout(plan) == {"kernel.o twice.o", "a.o"}
    project.cleave("plan", "kernel.o", "twice.o", "--parts", 2, status=1)


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name a library"),
    (["absent.a"], "absent.a"),
    (["notes.txt"], "notes.txt"),
    (["empty.a"], "no objects"),
    (["a.o", "/bin/sh"], "already linked"),
    (["a.o", "--parts", "0"], "--parts"),
    (["a.o", "--parts", "1001"], "at most 1000"),
    (["a.o", "--max-size", "0%"], "--max-size"),
    (["a.o", "--max-size", "1.2.3%"], "--max-size"),
    (["a.o", "--max-size", "big"], "--max-size"),
    (["a.o", "--pin", "a.o"], "GLOB=PART"),
    (["a.o", "--pin", "a.o=x/y"], "cannot name a part"),
    (["a.o", "--pin", "a.o=x", "--pin", "*=y"], "both x and y"),
    (["a.o", "--together", "src/*"], "matches no member"),
])
def test_bad_input_is_named(project, arguments, complaint):
    assemble(project.write({"notes.txt": "some notes", "empty.a": "!<arch>\n"}), "a")
    done = project.cleave("plan", *arguments, status=2)
    assert complaint in done.stderr and not done.stdout
