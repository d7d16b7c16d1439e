import json
import math
import os
from collections import Counter
from pathlib import Path

import fuzz.files
import jsonschema
import pytest
from builders import *

from hitchpoint.core import (
    FileError,
    HitchpointError,
    InvalidValueError,
    Recording,
    Scenario,
    files,
)
from hitchpoint.core.cli import main
from hitchpoint.core.schemas.generate import schemas

EXAMPLE = Path(__file__).parents[2] / "docs" / "example.scenario.json"
HEAD = {"format": "hitchpoint.scenario", "version": 1}


def body(**fields):
    return {"bodies": [{"name": "crate", "shape": box(), **fields}]}


def nested(depth):
    return {"type": "compound", "shapes": [nested(depth - 1)]} if depth else box()


TRIANGLE = {"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]}
WRONG = [
    (body(mass=-1), 'body "crate": mass must be a finite number from 1e-06 to 1e+09 kg, not -1'),
    (body(mass=True), "mass must be"),
    (body(mass=10**400), "mass must be"),
    (body(masss=1), 'body "crate": unknown key "masss"; did you mean "mass"?'),
    (body(position=[0, math.nan, 0]), "position must be [x, y, z]"),
    (body(rotation=[0, 0, 0, 0]), 'body "crate": rotation must be a quaternion'),
    (body(motion="floating"), "motion must be one of dynamic, kinematic, static"),
    (body(layers=[20]), "layers: item 1 must be a whole number from 0 to 19"),
    (body(shape=NO_SHAPE), 'can\'t be "none" on a dynamic body'),
    (body(shape=box(-1)), 'body "crate": shape: size must be'),
    (body(shape={"type": "capsule", "radius": 1, "height": 1}), "at least twice the radius"),
    (body(shape={"type": "hull", "points": TRIANGLE["vertices"]}), "in one plane"),
    (body(shape={**TRIANGLE, "triangles": [[0, 1, 3]]}), "vertices 0 to 2, not 3"),
    (body(shape={**TRIANGLE, "triangles": [[0, 1, 1]]}), "has an area"),
    (body(shape=TRIANGLE), "flat mesh"),
    (body(shape={"type": "compound", "shapes": []}), "at least one shape"),
    (body(shape=nested(17)), "nested 16 deep"),
    (body(motion="kinematic", track={"times": [1, 1], "positions": [[0] * 3] * 2}), "keep rising"),
    (
        body(motion="kinematic", track={"times": [0, 1], "positions": [[0] * 3]}),
        "each of the 2 times",
    ),
    (body(track={"times": [0], "positions": [[0] * 3]}), 'needs motion "kinematic"'),
    (body(motion="static", linear_velocity=[1, 0, 0]), "for dynamic bodies"),
    ({"bodies": [{"name": "crate"}]}, "shape is required"),
    ({"bodies": [{"shape": box()}]}, "bodies: item 1: body: name is required"),
    ({**body(), "characters": [{"name": "crate"}]}, "already used by a body"),
    ({**body(), "seats": [{"name": "s", "body": "crat"}]}, 'no "crat"; did you mean "crate"?'),
    (
        {**body(), "cues": [cue(1, "detach", "crate")]},
        'must name a character, but "crate" is a body',
    ),
    ({**body(), "cues": [cue(1, "push", "crate")]}, '"push" needs impulse'),
    ({**body(), "cues": [cue(1, "destroy", "crate", ease=1)]}, "doesn't take ease"),
    ({**body(), "cues": [cue(-1, "destroy", "crate")]}, '(for "crate"): time must be'),
    ({"world": {"rate": 0}}, "world: rate must be"),
    ({"world": {"duration": 1e6}}, "shorten the run"),
    ({"bodys": []}, 'did you mean "bodies"'),
    ({"version": 2}, "newer Hitchpoint"),
    ({"format": "hitchpoint.recording"}, 'format must be "hitchpoint.scenario"'),
]


@pytest.mark.parametrize(("data", "words"), WRONG)
def test_the_command_refuses_a_wrong_scenario_in_one_line(tmp_path, capsys, data, words):
    (tmp_path / "in.json").write_text(json.dumps({**HEAD, **data}))
    assert main(["simulate", str(tmp_path / "in.json"), "-o", str(tmp_path / "out.json")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert words in line
    assert os.listdir(tmp_path) == ["in.json"]


def test_the_command_writes_a_recording_that_fits_its_schema_and_reads_back(tmp_path):
    output = tmp_path / "é out.json"
    assert main(["simulate", str(EXAMPLE), "-o", str(output)]) == 0
    data = json.loads(output.read_text())
    jsonschema.validate(data, schemas()["recording"])
    assert Recording.load(output).to_dict() == data
    assert list(data["tracks"]) == ["cart", "rider"]
    assert len(data["tracks"]["rider"]["scale"]) == 241
    assert data["tracks"]["rider"]["position"][-1][2] == near(0, 1e-3)


def test_scenarios_fit_their_schema_and_wrong_ones_do_not():
    schema = schemas()["scenario"]
    jsonschema.validate(json.loads(EXAMPLE.read_text()), schema)
    jsonschema.validate(Scenario.load(EXAMPLE).to_dict(), schema)
    for wrong in (body(mass=-1), body(masss=1), body(shape={"type": "box"})):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**HEAD, **wrong}, schema)


def test_rotation_wins_over_euler_and_is_normalised():
    [crate] = Scenario.from_dict(body(rotation=[0, 0, 2, 0], rotation_euler=[90, 0, 0])).bodies
    assert crate.rotation == (0, 0, 1, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = (
        EXAMPLE.read_text().replace("\n", "\r\n").replace("static", "Static").replace("box", "BOX")
    )
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert Scenario.load(tmp_path / "a.json").to_dict() == Scenario.load(EXAMPLE).to_dict()


@pytest.mark.parametrize(
    ("content", "words"),
    [(b'{"a": ', "line 1, column 7"), (b"\xff\xff\xff", "UTF-8"), (b'{"a":1,"a":2}', "twice"),
     (b"[" * 100_000, "too deeply")],
    ids=["cut short", "not text", "repeated key", "deep"],
)  # fmt: skip
def test_a_damaged_file_says_what_is_wrong(tmp_path, content, words):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(FileError, match=words):
        Scenario.load(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.json").write_text("old")
    with pytest.raises(FileError):
        files.write_text(tmp_path / "a.json", "half \ud800")
    with pytest.raises(FileError, match="can't write"):
        files.write_text(tmp_path / "missing" / "a.json", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_command_will_not_write_over_its_own_input(tmp_path):
    (tmp_path / "a.json").write_text(EXAMPLE.read_text())
    assert main(["simulate", str(tmp_path / "a.json"), "-o", str(tmp_path / "a.json")]) == 2
    assert (tmp_path / "a.json").read_text() == EXAMPLE.read_text()


def test_a_damaged_recording_is_refused():
    data = run(**body()).to_dict()
    data["tracks"]["crate"]["position"].pop()
    with pytest.raises(InvalidValueError, match="damaged"):
        Recording.from_dict(data)


@pytest.mark.parametrize("sort", fuzz.files.READERS)
def test_no_damage_to_a_file_gets_past_our_own_errors(tmp_path, sort):
    count = 40 if sort == "people" else 400  # Each of those that is read takes half a second.
    outcomes = Counter(fuzz.files.try_one(sort, seed, tmp_path) for seed in range(count))
    assert outcomes["read"] > count / 40 and outcomes["refused"] > count / 4


def test_too_many_bodies_are_refused_before_any_is_read():
    with pytest.raises(InvalidValueError, match="100,001 bodies, and the limit is 100,000"):
        Scenario.from_dict({"bodies": [None] * 100_001})


def test_a_crowd_of_sockets_is_refused_by_name():
    ends = [socket(f"s{n}", "ab"[n % 2], ("male", "female")[n % 2]) for n in range(4600)]
    with pytest.raises(
        HitchpointError, match='pairs of sockets are near each other, round socket "s'
    ):
        run(bodies=[{"name": name, "shape": ball()} for name in "ab"], sockets=ends)
