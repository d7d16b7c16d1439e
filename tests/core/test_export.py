import ast
import dataclasses
import json
import re

import jsonschema
import pytest
from builders import degrees_between, near

from hitchpoint.core import Pose, SeatSettings, SocketSettings
from hitchpoint.core.export.attachments import (
    Attachments,
    BodyPoints,
    BonePoint,
    attachments_document,
    load_attachments,
)
from hitchpoint.core.export.spaces import SPACES
from hitchpoint.core.export.targets import TARGETS
from hitchpoint.core.math.transform import from_euler, quat, rotate
from hitchpoint.core.schemas.generate import schemas


def export(*points, target="BLENDER"):
    document, problems = attachments_document([BodyPoints("car", (1.0, 2.0, -3.0), points)], target)
    jsonschema.validate(document, schemas()["attachments"])
    return document, problems


def seat(name="seat", **fields):
    return SeatSettings(name=name, body="car", **fields)


@pytest.mark.parametrize(
    ("target", "position", "euler", "scale", "forward"),
    [
        ("BLENDER", [1, 2, 3], [24.9, 0, 90], [1, 2, -3], "-Y"),
        ("GLTF", [1, 3, -2], [24.9, 90, 0], [1, -3, 2], "+Z"),
        ("UNITY", [-1, 3, -2], [24.9, -90, 0], [1, -3, 2], "+Z"),
        ("UNREAL", [100, -200, 300], [24.9, 0, -90], [1, 2, -3], "+Y"),
    ],
)
def test_a_pose_arrives_in_each_space(target, position, euler, scale, forward):
    turn = from_euler((24.9, 0, 90))
    tip = seat("tip", position=rotate(turn, (1, 2, 3)))
    document, _ = export(seat(position=(1, 2, 3), rotation=turn), tip, target=target)
    [body] = document["bodies"]
    point, tip = body["seats"]
    assert (point["position"], point["rotation_euler"], body["scale"]) == (position, euler, scale)
    assert document["space"]["forward"]["seat"] == forward
    # Turning then converting must equal converting then turning.
    assert near(tip["position"], 1e-3) == rotate(quat(point["rotation"]), position)


def test_points_lose_their_copy_number_unless_two_would_clash():
    document, problems = export(
        *map(seat, ["Top.001", "Grip.Left", "Grip.Right", "Side", "Side.002"])
    )
    names = [point["name"] for point in document["bodies"][0]["seats"]]
    assert names == ["Grip.Left", "Grip.Right", "Side", "Side.002", "Top"]
    assert len(problems) == 1 and '"Side", "Side.002"' in problems[0].message


NASTY = 'a"b\\c\nd\u2028é日本 */ \'); @BODIES@ "'


def nasty():
    socket = SocketSettings(
        name=NASTY, body=NASTY, polarity="male", type=NASTY, group=NASTY, position=(1, 2, 1e-6)
    )
    points = (socket, SeatSettings(name="seat", body=NASTY, rotation=from_euler((24.9, 0, 90))))
    return Attachments(
        [BodyPoints(NASTY, (1, 1, 1), points)], [BonePoint(NASTY, "rig", NASTY, Pose())]
    )


def test_names_stay_text_in_the_unreal_script():
    tree = ast.parse(TARGETS["UNREAL_SCRIPT"].write(nasty())[0])
    data = next(ast.literal_eval(node.value) for node in tree.body if isinstance(node, ast.Assign))
    assert data == {
        NASTY: [
            (NASTY, "socket", [100, -200, 0.0001], [0, 0, 0]),
            ("seat", "seat", [0, 0, 0], [24.9, 0, -90]),
        ]
    }


@pytest.mark.parametrize("target", ["GAMEMAKER", "UNREAL_BONES"])
def test_names_stay_text_in_the_other_scripts(target):
    def code(attachments):
        """With every string, and every sum of strings, emptied."""
        text = re.sub(r'"(?:[^"\\\n]|\\.)*"', '""', TARGETS[target].write(attachments)[0])
        return re.sub(r' \+ chr\(\d+\) \+ ""', "", text)

    odd = nasty()
    socket = dataclasses.replace(odd.bodies[0].points[0], name="a", type="a", group="a")
    plain = Attachments(
        [BodyPoints("a", (1, 1, 1), (socket, odd.bodies[0].points[1]))],
        [BonePoint("a", "rig", "a", Pose())],
    )
    assert code(odd) == code(plain)


def test_the_gamemaker_script_uses_the_documented_options_and_no_exponents():
    text = TARGETS["GAMEMAKER"].write(nasty())[0]
    assert "position: {x: 1, y: 2, z: 0.000001}, rotation: {x: 0, y: 0, z: 0, w: 1}," in text
    assert (
        'rotation_tolerance: 5, cooldown: 0.25, connection_type: "fixed", collision: true\n' in text
    )
    assert "// Set by hand: group = " in text and "Set by hand: attraction" not in text


@pytest.mark.parametrize("target", SPACES)
def test_euler_angles_alone_read_back(target, tmp_path):
    turn = from_euler((20, 30, 40))
    document, _ = export(seat(rotation=turn), target=target)
    del document["bodies"][0]["seats"][0]["rotation"]
    (tmp_path / "a.json").write_text(json.dumps(document))
    [body] = load_attachments(tmp_path / "a.json")
    assert body.scale == (1, 2, -3) and degrees_between(body.points[0].rotation, turn) < 1e-3
