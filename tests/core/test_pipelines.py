"""`hitchpoint diff`, and `hitchpoint check` on attachments files."""

import dataclasses
import json
from pathlib import Path

import pytest

from hitchpoint.core import GrabberSettings, Pose, SeatSettings, SocketSettings
from hitchpoint.core.cli import main
from hitchpoint.core.export.model import (
    AssetPart,
    Attachments,
    BodyPoints,
    ConnectedPair,
    PlacedGrabber,
    SocketName,
)
from hitchpoint.core.export.targets import export
from hitchpoint.core.scenario.bodies import Place

RELEASED = Path(__file__).parents[1] / "fixtures" / "v1" / "attachments.json"
JOINED = ConnectedPair(SocketName("Car", "Plug"), SocketName("Van", "Hole"))


def scene(seat=(), plug=(), car=(), reach=2.0, connections=(JOINED,)):
    way_out = Place(position=(1, 0, 0))
    seat = SeatSettings.merged({"name": "Driver", "body": "Car", "entry": way_out}, dict(seat))
    plug = SocketSettings.merged(
        {"name": "Plug", "body": "Car", "polarity": "male", "type": "mains"}, dict(plug)
    )
    hole = SocketSettings(name="Hole", body="Van", polarity="female", type="mains")
    first = dataclasses.replace(BodyPoints("Car", (1, 1, 1), (seat, plug)), **dict(car))
    hand = PlacedGrabber(GrabberSettings(name="Hand", max_grab_point_distance=reach))
    return Attachments([first, BodyPoints("Van", (1, 1, 1), (hole,))], (), [hand], connections)


@pytest.fixture
def diff(tmp_path, capsys):
    def run(old, new, spaces=("BLENDER", "BLENDER")):
        paths = [str(tmp_path / name) for name in ("a.json", "b.json")]
        for each in zip((old, new), paths, spaces, strict=True):
            export(*each)
        return main(["diff", *paths]), capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize("space", ["BLENDER", "GLTF", "UNITY", "UNREAL"])
def test_the_same_data_in_any_space_is_no_change(space, diff):
    odd = {"position": (0.1, 0.2, 1 / 3), "rotation_euler": (10, 20, 30), "twist_limits": (-5, 9)}
    same = scene(plug=odd, car={"pose": Pose((1 / 7, 2, 3))})
    assert diff(same, same, ("BLENDER", space)) == (0, [])


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"seat": {"position": (0, 0.12, 0)}}, 'seat "Driver" on body "Car" moved 12 cm'),
        ({"plug": {"rotation_euler": (0, 0, 5)}}, 'socket "Plug" on body "Car" turned 5 degrees'),
        ({"seat": {"name": "Pilot"}}, 'seat "Driver" on body "Car" was renamed "Pilot"'),
        ({"plug": {"max_force": 500}}, "max_force changed from none to 500 N"),
        ({"plug": {"type": "usb"}}, 'type changed from "mains" to "usb"'),
        ({"seat": {"entry": None}}, "its entry was removed"),
        ({"seat": {"entry": Place(position=(3, 0, 0))}}, "its entry moved 2.00 m"),
        (
            {"seat": {"filters": [{"node": "head", "filters": [{"type": "smooth"}]}]}},
            "smooth was added",
        ),
        ({"car": {"pose": Pose((0, 0, 4))}}, 'body "Car" moved 4.00 m'),
        ({"reach": 3}, 'grabber "Hand": max_grab_point_distance changed from 2 m to 3 m'),
        ({"connections": ()}, 'socket "Hole" on "Van" no longer start connected'),
    ],
)
def test_each_change_is_one_line_in_plain_words(change, line, diff):
    code, [said] = diff(scene(), scene(**change), ("UNREAL", "UNREAL"))
    assert code == 1 and said.endswith(line)


def test_a_body_that_is_gone_is_named_with_its_points(diff):
    fewer = Attachments(scene().bodies[:1], (), scene().grabbers)
    assert diff(scene(connections=()), fewer) == (1, ['body "Van" was removed, with socket "Hole"'])


def test_a_released_file_is_compared_by_what_it_has(tmp_path, capsys):
    data = json.loads(RELEASED.read_text())
    data["grabbers"], data["bodies"][0]["position"] = [], [1, 2, 3]
    (tmp_path / "new.json").write_text(json.dumps(data))
    assert main(["diff", str(RELEASED), str(tmp_path / "new.json")]) == 0
    assert "attachments.json is from version 0.1" in capsys.readouterr().err
    assert main(["diff", str(RELEASED), str(tmp_path / "gone.json")]) == 2


@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        ('{"socket_types": ["mains", "usb"], "seat_names": "Dr*"}', 0, ""),
        ('{"socket_types": ["main"]}', 1, 'has the type "mains", which the rules don\'t allow'),
        ('{"socket_names": ["SOCKET_*", "Hole"]}', 1, 'socket "Plug" on "Car" has a name that'),
        ('{"body_names": "[A-C]??"}', 1, 'body "Van" has a name'),
        ('{"socket_type": []}', 2, 'unknown key "socket_type"'),
        ('{"socket_types": [3]}', 2, "socket_types: item 1 must be text"),
        ("[]", 2, "must be an object"),
    ],
)
def test_a_projects_rules(rules, code, words, tmp_path, capsys):
    export(scene(), tmp_path / "a.json", "UNITY")
    (tmp_path / "rules.txt").write_text(rules, encoding="utf-16")
    assert main(["check", str(tmp_path / "*.json"), "--rules", str(tmp_path / "rules.txt")]) == code
    assert words in capsys.readouterr().err


def test_a_breach_in_many_instances_is_listed_once(tmp_path, capsys):
    def wall(name):
        end = SocketSettings(name=f"{name}/End", body=f"{name}/wall", polarity="neutral", type="x")
        return BodyPoints(f"{name}/wall", (1, 1, 1), (end,), asset=AssetPart("Wall", "wall"))

    export(Attachments([wall("A"), wall("B")]), tmp_path / "a.json", "GLTF")
    (tmp_path / "rules").write_text('{"socket_types": "y", "socket_names": "End"}')
    arguments = ["check", str(tmp_path / "a.json"), "--rules", str(tmp_path / "rules"), "--json"]
    assert main(arguments) == 1
    [entry] = json.loads(capsys.readouterr().out)["files"]
    assert [each["subject"] for each in entry["problems"]] == ["End"]
