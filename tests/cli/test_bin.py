import json

import pytest
import trimesh

from labkit import binpick


@pytest.fixture
def blocks(tmp_path):
    (tmp_path / "blocks").mkdir()
    trimesh.creation.box((60, 40, 20)).export(tmp_path / "blocks/brick.stl")
    return tmp_path / "blocks"


def test_fill_writes_an_audit_and_a_heap_to_start_from(labkit, blocks, tmp_path):
    status, said = labkit(
        "bin",
        "fill",
        "--objects",
        blocks,
        "--count",
        2,
        "--seed",
        4,
        "--bin",
        "300 x 200 x 80",
        "--out",
        tmp_path / "out",
    )
    audit = json.loads((tmp_path / "out/audit.json").read_text())
    assert status == 0 and "Settled: 2 poured" in said
    assert (audit["settled"], audit["n_objects"], audit["ejected"], audit["seed"]) == (True, 2, 0, 4)
    assert all(0 <= audit[rule] <= audit["limits"][rule] for rule in ("speed", "spin", "drift", "depth"))
    heap = binpick.Heap.load(tmp_path / "out/heap.json")
    assert heap.names == ("brick", "brick#2") and heap.bin == binpick.Bin(0.3, 0.2, 0.08)


def test_study_runs_seven_rows_and_can_be_extended(labkit, blocks):
    common = ("bin", "study", "--objects", blocks, "--count", 1, "--jobs", 1)
    status, said = labkit(*common, "--fills", 1)
    assert status == 0 and said.count(" of 1 ") == 7
    status, said = labkit(*common, "--fills", 2, "--row", "default")
    assert status == 0 and (said.count(" of 1 "), said.count(" of 2 ")) == (6, 1)
    assert binpick.Study.load("study/study.json").notes == (
        "labkit bin study --objects DIR --count 1 --fills 1",
        "labkit bin study --objects DIR --count 1 --fills 2 --row default",
    )


def test_an_object_larger_than_the_bin_is_an_error_until_it_is_left_out(labkit, blocks):
    trimesh.creation.box((0.6, 0.5, 0.3)).export(blocks / "crate.obj")
    status, said = labkit("bin", "fill", "--objects", blocks, "--count", 1, "--out", "out")
    assert status == 1 and "crate is larger than the bin" in said and "--max-radius 0.14" in said
    assert (
        labkit("bin", "fill", "--objects", blocks, "--count", 1, "--out", "out", "--max-radius", 0.14)[0] == 0
    )


@pytest.mark.parametrize("command", ["fill", "study"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--count", 201), "limit of 200"),
        (("--count", "many"), "--count takes"),
        (("--bin", "0.4x0.3x0.2"), "--bin takes"),
        (("--objects", "."), "no objects in"),
        (("--max-radius", 0.001), "leaves no object"),
        (("--units", "feet"), "no unit named"),
        (("--seed", -1), "seed must be"),
    ],
)
def test_bad_input_gets_one_plain_message(labkit, command, arguments, message):
    status, said = labkit("bin", command, "--out", "out", *arguments)
    assert status == 1 and message in said and "Traceback" not in said
