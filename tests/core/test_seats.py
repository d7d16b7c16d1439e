import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import InvalidValueError, RefusedError, SeatSettings, find_problems
from hitchpoint.core.export.attachments import BodyPoints, attachments_document
from hitchpoint.core.math.transform import from_euler, heading, rotate
from hitchpoint.core.scenario.model import Scenario

HIPS = 0.48 * 1.8


def seated(rider=None, **seat):
    """A car that goes along X at 1 m/s, with its seat 1 m up; the rider comes from (0, 3, 0)."""
    bodies = (
        driven("car", NO_SHAPE, gliding((1, 0, 0))),
        driven("van", NO_SHAPE, gliding((0, 2, 0))),
    )
    world = world_with(*bodies, gravity=NO_GRAVITY)
    someone = world.add_character("rider", **{"position": (0, 3, 0), **(rider or {})})
    world.add_seat("seat", **{"body": "car", "position": (0, 0, 1), **seat}).enter(someone)
    return world, world["seat"], someone


@pytest.mark.parametrize(
    ("node", "feet"),
    [("hips", (0, 0, 1 - HIPS)), ("feet", (0, 0, 1)), ("head", (0, 0, -0.62)), ("view", (0, 0.09, -0.683)),
     ("ground_projected_head", (0, 0, 1)), ("none", (0, 3, 0))],
)  # fmt: skip
def test_the_position_node_goes_to_the_seat(node, feet):
    assert near(feet) == seated(position_node=node)[2].position


def test_references_place_the_rider_and_the_parent_space_carries_it():
    world, _, rider = seated(
        position_reference={"body": None, "position": (5, 5, 5)},
        rotation_reference={"rotation_euler": (0, 0, 90)},
        parent_space="van",
    )
    world.step(60)
    assert near((5, 7, 5, math.pi / 2)) == (*rider.node("hips"), heading(rider.rotation))
    assert rider.attached_body.name == "van"


@pytest.mark.parametrize("preserve", [False, True])
def test_with_no_rotation_node_the_rider_keeps_its_heading(preserve):
    fields = {
        "rotation_node": "none",
        "preserve_up_on_enter": preserve,
        "rotation_euler": (30, 0, 0),
    }
    rider = seated({"rotation_euler": (0, 0, 90)}, **fields)[2]
    assert near((0, 0, 1) if preserve else rotate(from_euler((30, 0, 0)), (0, 0, 1))) == rider.up
    assert near((1, 0, 0)) == rotate(rider.rotation, (0, -1, 0))


@pytest.mark.parametrize(
    ("limits", "scale"), [({"max_scale": 0.5}, 0.5), ({"min_scale": 2}, 2), ({"min_scale": 0.1}, 1)]
)
def test_scale_is_clamped_while_seated_and_given_back(limits, scale):
    _, _, rider = seated(**limits)
    assert (rider.scale, rider.position[2]) == near((scale, 1 - HIPS * scale))
    rider.detach()
    assert (rider.scale, rider.node("hips")[2]) == near((1, 1))


@pytest.mark.parametrize("preserve", [False, True])
def test_preserve_up_on_exit_rights_the_recorded_rotation_slowly(preserve):
    world, _, rider = seated(rotation_euler=(0, 90, 0), preserve_up_on_exit=preserve)
    rider.detach()
    tilts = []
    for _ in range(3):
        tilts.append(degrees_between(rider.rotation, (0, 0, 0, 1)))
        world.step(9)
    assert tilts == near((90, 45, 0) if preserve else (0, 0, 0), 1e-3)


@pytest.mark.parametrize(
    ("fields", "feet", "velocity"),
    [
        ({"restore_mode": "none"}, (2, 0, 1 - HIPS), (1, 0, 0)),
        ({"restore_mode": "relative"}, (2, 3, 0), (1, 0, 0)),
        ({"restore_mode": "global"}, (0, 3, 0), (0, 0, 0)),
        ({"restore_mode": "reference", "restore_reference": {"body": "van"}}, (0, 7, 0), (0, 2, 0)),
        ({"restore_mode": "exit_point", "restore_reference": {"position": (0, -1, 0)}},
         (2, -1, 0), (1, 0, 0)),
        ({"restore_mode": "exit_point", "restore_reference": {"body": None}, "restore_node": "head"},
         (0, 0, -1.62), (0, 0, 0)),
    ],
)  # fmt: skip
def test_each_restore_mode(fields, feet, velocity):
    world, seat, rider = seated(**fields)
    world.step(120)
    seat.release()
    assert near((*feet, *velocity)) == (*rider.position, *rider.velocity)


@pytest.mark.parametrize("release", [True, False])
def test_destroying_a_seat_releases_or_removes_its_rider(release):
    _, seat, rider = seated(release_on_destroy=release)
    seat.destroy()
    assert rider.is_valid == release and not rider.is_attached


def test_a_jump_leaves_only_a_seat_that_allows_it():
    rider = seated(jump_to_exit=True)[2]
    rider.jump()
    assert not rider.is_attached
    with pytest.raises(RefusedError, match="detach it first"):
        seated()[2].jump()


def test_a_wrong_tag_says_what_to_add():
    assert seated({"tags": ["vip", "crew"]}, allowed_tags=["crew"])[2].is_attached
    with pytest.raises(RefusedError, match='needs the tag "crew"; add it to the tags of "rider"'):
        seated(allowed_tags=["crew"])


def test_the_seats_ease_is_used_unless_the_cue_has_its_own():
    world, seat, rider = seated(ease=1)
    world.step(30)
    assert rider.position[1] == near(1.5)
    seat.enter(rider, ease=0)
    assert rider.position[1] == near(0)


def test_callbacks_come_for_entering_each_tick_and_release():
    world, seat, rider = seated()
    seat.release()
    calls = []
    for name in ("enter", "stay", "release"):
        getattr(seat, "on_" + name)(lambda who, name=name: calls.append((name, who)))
    seat.enter(rider)
    world.step(2)
    rider.detach()
    world.step()
    assert calls == [(name, rider) for name in ("enter", "stay", "stay", "release")]


@pytest.mark.parametrize(
    ("person", "lit"),
    [
        ({}, True),
        ({"position": (0, 1.5, 0)}, False),
        ({"rotation_euler": (0, 0, 180)}, False),
        ({"tags": []}, False),
    ],
)
def test_a_seat_is_highlighted_for_someone_near_who_faces_it_and_could_enter(person, lit):
    world = world_with(fixed("chair"))
    seat = world.add_seat(body="chair", position=(0, 0, 0.45), allowed_tags=["crew"])
    world.add_character(**{"position": (0, 1.4, 0), "tags": ["crew"], **person})
    assert seat.highlighted == lit


def test_auto_entry_happens_once_an_approach_and_order_settles_a_tie():
    seats = [
        {
            "name": name,
            "body": "ground",
            "position": [3, y, 0.45],
            "auto_enter": True,
            "update_order": order,
        }
        for name, y, order in (("second", 0.3, 1), ("first", -0.3, 0))
    ]
    cues = [
        cue(0, "walk", "a", velocity=[1, 0, 0]), cue(3, "detach", "a"),
        cue(4, "walk_to", "a", position=[0, 0, 0]), cue(7, "walk_to", "a", "second"),
    ]  # fmt: skip
    recording = run(10, bodies=[ground()], seats=seats, characters=[{"name": "a"}], cues=cues)
    assert story(recording) == [
        ("attach", "a", "first"),
        ("detach", "a", "first"),
        ("arrive", "a", None),
        ("attach", "a", "second"),
    ]
    assert recording.events[0].time == near(3 - math.sqrt(1.5**2 - 0.3**2 - 0.414**2), 0.05)


def test_settings_that_contradict_are_refused_and_a_fixed_exit_is_reported():
    for wrong in ({"min_scale": 2, "max_scale": 1}, {"restore_mode": "exit_point"}):
        with pytest.raises(InvalidValueError, match='seat "s"'):
            SeatSettings(name="s", body="car", **wrong)
    seat = {
        "name": "s",
        "body": "car",
        "restore_mode": "exit_point",
        "restore_reference": {"body": None},
    }
    [problem] = find_problems(
        Scenario.from_dict({"bodies": [{"name": "car", "shape": box()}], "seats": [seat]})
    )
    assert "fixed in the world" in problem.message


def test_a_seat_that_is_not_persistent_is_not_exported():
    seats = tuple(SeatSettings(name=name, body="car", persistent=name == "a") for name in "ab")
    document, _ = attachments_document([BodyPoints("car", (1, 1, 1), seats)])
    assert [seat["name"] for seat in document["bodies"][0]["seats"]] == ["a"]


@pytest.mark.parametrize("height", [1.2, 1.9, 2.3])
@pytest.mark.parametrize("angle", [90, 120])
def test_the_skeleton_bends_to_the_seat(height, angle):
    rider = seated({"height": height}, back_angle=angle)[2]
    hip, knee, ankle, neck = (
        np.array(rider.node("left_" * (n != "neck") + n)) for n in ("hip", "knee", "foot", "neck")
    )
    assert hip[2] == near(1 + 0.045 * height) and knee[1] < -0.2 * height
    assert (
        knee[2] >= hip[2] - 1e-6
        and ankle[2] - 0.04 * height >= 0.55 - 1e-6
        and ankle[2] < knee[2] - 0.2 * height
    )
    assert math.degrees(math.atan2(neck[2] - hip[2], hip[1] - neck[1])) == near(angle)


def with_filters(node, *filters, required=False, **rider):
    return seated(rider, filters=[{"node": node, "required": required, "filters": filters}])


def pin(*position, **fields):
    return {"type": "pin", "place": {"position": position}, **fields}


@pytest.mark.parametrize(
    ("node", "place"),
    [
        ("left_hand", (0.2, -0.4, 1.4)),
        ("right_hand", (0.1, -0.2, 1.9)),
        ("left_foot", (0.1, -0.7, 0.8)),
        ("hips", (0, 0, 1.1)),
    ],
)
def test_a_pin_in_reach_is_met_and_the_joints_bend_the_right_way(node, place):
    world, _, rider = with_filters(node, pin(*place))
    world.step(60)
    assert near(np.add(place, (1, 0, 0)), 1e-5) == rider.node(node) and not world.problems
    if node == "left_hand":
        assert rider.node("left_elbow")[2] < (rider.node("left_shoulder")[2] + place[2]) / 2
    if node == "left_foot":
        assert rider.node("left_knee")[2] > 1


def test_a_pin_out_of_reach_is_reported_with_the_shortfall():
    world, _, rider = with_filters("left_hand", pin(0.198, -1, 1.594))
    arm = math.dist(rider.node("left_shoulder"), rider.node("left_hand"))
    [problem] = world.problems
    assert (
        f'left hand of "rider" falls {(1 - arm) * 100:.1f} cm short' in problem.message
        and 0.58 < arm < 0.6
    )


def test_filters_run_from_the_highest_priority():
    nudge = {"type": "offset", "position": (0, 0, 0.1)}
    for priority, height in ((1, 1.5), (-1, 1.4)):
        rider = with_filters("left_hand", nudge, pin(0.2, -0.3, 1.4, priority=priority))[2]
        assert rider.node("left_hand")[2] == near(height, 1e-5)


def test_box_and_rotation_filters_clamp():
    inside = {"type": "box", "place": {"position": (0.2, -0.3, 1.4)}, "size": (0.1, 0.2, 0.3)}
    rider = with_filters("left_hand", pin(9, -0.35, -9), inside)[2]
    assert near((0.25, -0.35, 1.25), 1e-5) == rider.node("left_hand")
    limits = {"type": "rotation", "swing_limit": 20, "twist_limits": (-10, 30)}
    for turn, allowed in (
        ((0, 0, 80), (0, 0, 30)),
        ((50, 0, 0), (20, 0, 0)),
        ((0, 0, -5), (0, 0, -5)),
    ):
        rider = with_filters("head", {"type": "offset", "rotation_euler": turn}, limits)[2]
        assert degrees_between(rider.node_pose("head").rotation, from_euler(allowed)) < 0.01


@pytest.mark.parametrize(
    ("slow", "moved"),
    [
        ({"type": "smooth", "time": 0.5}, 0.2 * (1 - math.exp(-1))),
        ({"type": "speed", "max_speed": 0.1}, 0.05),
    ],
)
def test_smooth_and_speed_filters_follow_their_formulas_on_a_moving_seat(slow, moved):
    world, _, rider = with_filters("hips", {"type": "offset", "position": (0, 0, 0.2)}, slow)
    world.step(30)
    assert near((0.5, 0, 1 + moved), 1e-5) == rider.node("hips")


@pytest.mark.parametrize("required", [False, True])
def test_a_tracked_node_keeps_its_own_motion_unless_it_is_required(required):
    wave = {"left_hand": {"times": [0, 1], "positions": [(0.3, 0, 1), (0.3, 0, 1.6)]}}
    world, _, rider = with_filters(
        "left_hand", pin(0.2, -0.3, 1.4), required=required, tracked=["left_hand"], node_tracks=wave
    )
    world.step(30)
    assert rider.node("left_hand")[2] == near(1.4 if required else 1.3 + 1 - HIPS, 1e-5)


@pytest.mark.parametrize(
    ("node", "root", "way"),
    [("left_elbow", "left_shoulder", (0.6, -0.8, 0)), ("right_knee", "right_hip", (0, -0.8, 0.6))],
)
def test_an_elbow_or_a_knee_meets_its_pin(node, root, way):
    plain = seated()[2]
    place = np.add(
        plain.node(root), np.multiply(way, math.dist(plain.node(root), plain.node(node)))
    )
    world, _, rider = with_filters(node, pin(*place))
    assert near(place, 1e-5) == rider.node(node) and not world.problems


@pytest.mark.parametrize(("node", "reach"), [("chest", 0.195 * 1.8), ("head", 0.375 * 1.8)])
def test_a_pin_on_the_chest_or_head_leans_the_back(node, reach):
    place = (0, -0.6 * reach, 1.081 + 0.8 * reach)
    assert near(place, 1e-5) == with_filters(node, pin(*place))[2].node(node)
