import ast
import dataclasses
import json
import re

import jsonschema
import pytest
from builders import degrees_between, near

from hitchpoint.core import (
    GrabberSettings,
    GrabPointSettings,
    Pose,
    SeatSettings,
    SocketSettings,
)
from hitchpoint.core.export.attachments import (
    Attachments,
    BodyPoints,
    BonePoint,
    attachments_document,
    load_attachments,
)
from hitchpoint.core.export.model import PlacedGrabber
from hitchpoint.core.export.spaces import SPACES
from hitchpoint.core.export.targets import TARGETS
from hitchpoint.core.math.transform import from_euler, quat, rotate
from hitchpoint.core.scenario.bodies import Place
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
    assert "// Set by hand: group = " in text and "attraction" not in text


def gamemaker(*points, **more):
    """The script for a car at the origin and a van that is 5 m along X and turned to the left."""
    van = BodyPoints("van", (1, 1, 1), (), pose=Pose((5, 0, 0), from_euler((0, 0, 90))))
    bodies = [BodyPoints("car", (1, 1, 1), points), van]
    text, problems = TARGETS["GAMEMAKER"].write(Attachments(bodies, **more))
    return text, " | ".join(problem.message for problem in problems)


def test_gamemaker_gets_attraction_and_checks_each_socket():
    plain = {"body": "car", "polarity": "male", "type": "peg"}
    text, said = gamemaker(SocketSettings(name="a", attraction=True, **plain), seat())
    assert 'attraction: true\n        });\n        hitchpoint_check(points.sockets, "a");' in text
    assert said == ""
    text, said = gamemaker(SocketSettings(name="a", connection_type="swing_twist", **plain))
    assert "// Set by hand: swing_limit = 45" in text
    assert 'limits, of "a"' in said


def test_a_gamemaker_seat_is_at_its_references_on_its_parent_space():
    references = {
        "position_reference": Place(position=(4, 0, 1)),
        "rotation_reference": Place(body="van"),
    }
    text, said = gamemaker(
        seat(parent_space="van", position_node="feet", enabled=False, **references)
    )
    assert (
        '= {body: bodies[$ "van"], position: {x: 0, y: 1, z: 1}, rotation: {x: 0, y: 0, z: 0, w: 1}, '
        "up: {x: 0, y: 0, z: 1}, node: {x: 0, y: 0, z: 0}, enabled: false};"
    ) in text
    assert "won't follow a reference" in said and "leaves out" not in said
    text, _ = gamemaker(seat(position_node="head", rotation=from_euler((90, 0, 0))))
    assert "{body: body, " in text and "node: {x: 0, y: -1.875, z: 0}, enabled: true}" in text


def test_gamemaker_gets_grab_points_and_hears_what_is_left_out():
    text, said = gamemaker(
        GrabPointSettings(name="handle", body="car"),
        seat(ease=1, jump_to_exit=True),
        grabbers=[PlacedGrabber(GrabberSettings(name="claw"))],
    )
    assert 'points.grab_points[$ "handle"] = {body: body, hand: "either", position' in text
    assert 'leaves out ease, jump_to_exit of "seat"' in said and 'of "claw", "handle"' in said


@pytest.mark.parametrize("target", SPACES)
def test_euler_angles_alone_read_back(target, tmp_path):
    turn = from_euler((20, 30, 40))
    document, _ = export(seat(rotation=turn), target=target)
    del document["bodies"][0]["seats"][0]["rotation"]
    (tmp_path / "a.json").write_text(json.dumps(document))
    [body] = load_attachments(tmp_path / "a.json")
    assert body.scale == (1, 2, -3) and degrees_between(body.points[0].rotation, turn) < 1e-3
