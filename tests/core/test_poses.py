"""A character's pose: live, in a recording, and in its file."""

import json
from pathlib import Path

import jsonschema
import pytest
from builders import *

from hitchpoint.core import InvalidValueError, Recording, Scenario, analyze
from hitchpoint.core.math import transform as tf
from hitchpoint.core.schemas.generate import schemas
from hitchpoint.core.simulation.cueing import carry_out, cues_by_tick
from hitchpoint.core.simulation.runner import build_world
from hitchpoint.core.skeleton.limbs import JOINED_AT

V1 = Path(__file__).parent.parent / "fixtures" / "v1"


def two_seats():
    """Eases into a seat with a hand on a moving lever, changes seats, and stands up."""
    pin = {"node": "left_hand", "filters": [{"type": "pin", "place": {"body": "lever"}}]}
    return Scenario.from_dict(
        {
            "world": {"duration": 2.5},
            "bodies": [
                ground(),
                driven("cart", NO_SHAPE, gliding((1, 0, 0))),
                driven("lever", NO_SHAPE, gliding((1, 0, 0.1), (0.2, -0.3, 0.8))),
                fixed("sign", box(0.2), position=(1, 0, 1.3)),
            ],
            "characters": [{"name": "rider"}, {"name": "bystander", "position": (0, 5, 0)}],
            "seats": [
                {"name": "front", "body": "cart", "position": (0, 0, 0.5), "filters": [pin]},
                {"name": "back", "body": "cart", "position": (0, 0.4, 0.5), "back_angle": 120},
            ],
            "cues": [
                cue(0.2, "sit", "rider", "front", ease=0.4),
                cue(1, "sit", "rider", "back", ease=0.2),
                cue(1.8, "detach", "rider"),
            ],
        }
    )


def weight(track, time):
    return track.weights_at(np.array([int(time * 60 + 1e-6)]), np.array([time]))[0]


def test_the_live_pose_is_the_recorded_one_at_every_tick():
    scenario = two_seats()
    tracks, world = simulate(scenario).poses["rider"], build_world(scenario)
    due, counts = cues_by_tick(scenario), set()
    for tick in range(scenario.world.last_tick + 1):
        for each in due.get(tick, ()):
            assert world["rider"].pose  # Asking in between changes nothing.
            carry_out(world, each)
        pose, (local, _) = world["rider"].pose, world["rider"].local_pose()
        counts.add(len(pose.segments))
        assert set(pose.segments) == set(local) <= set(tracks)
        for segment, track in tracks.items():
            assert pose.weights.get(segment, 0) == near(weight(track, world.time), 1e-12)
            if move := local.get(segment):
                recorded = track.moves[track.keys_at(tick)].tolist()
                assert [*move.position, *move.rotation] == recorded
        world.step()
    # Nothing; the trunk and legs; and those with an arm.
    assert counts == {0, 9, 12} and world["rider"].pose.segments == {}


def test_it_eases_in_stays_seated_between_seats_and_lets_go():
    tracks = simulate(two_seats()).poses["rider"]
    times = 0.1, 0.2, 0.305, 0.4, 0.6, 1, 1.1, 1.15, 1.8, 1.95, 2.1
    between_ticks = 3 * 0.2625**2 - 2 * 0.2625**3
    torso, hand = ([weight(tracks[name], t) for t in times] for name in ("torso", "left_hand"))
    assert torso == near([0, 0, between_ticks, 0.5, 1, 1, 1, 1, 1, 0.5, 0])
    assert hand == near([0, 0, between_ticks, 0.5, 1, 1, 20 / 27, 0.5, 0, 0, 0])


def test_the_hips_rise_from_where_they_sat():
    scenario = two_seats()
    recording, hips = simulate(scenario), scenario.characters[0].node("hips")
    torso, feet = recording.poses["rider"]["torso"], recording.tracks["rider"]
    assert feet.position[108, 2] - feet.position[107, 2] > 0.3
    shift = torso.moves[-1, :3] - torso.moves[-2, :3]
    seated = np.add(feet.pose_at(107).point(hips), (1 / 60, 0, 0))
    assert feet.pose_at(108).point(hips + shift) == near(seated)


def test_there_are_keys_only_where_something_changes():
    poses = simulate(two_seats()).poses
    assert list(poses) == ["rider"]
    assert poses["rider"]["torso"].ticks.tolist() == [12, *range(60, 73), 108]
    assert poses["rider"]["torso"].cuts.tolist() == [12, 60, 108]
    assert poses["rider"]["left_upper_arm"].ticks.tolist() == list(range(12, 61))


def test_no_joint_comes_apart_and_nothing_snaps_from_one_seat_to_another():
    scenario = two_seats()
    world, due, rider = build_world(scenario), cues_by_tick(scenario), scenario.characters[0]
    last = {}
    for tick in range(100):
        for each in due.get(tick, ()):
            carry_out(world, each)
        pose = world["rider"].pose
        for segment, move in pose.segments.items():
            if segment in JOINED_AT:
                parent, node = JOINED_AT[segment]
                joint = rider.node(node)
                assert move.point(joint) == near(pose.move_of(parent).point(joint), 1e-9)
            turn = tf.rotation_between(last.get(segment, move).rotation, move.rotation)
            assert math.degrees(tf.length(turn)) < 8
        last = pose.segments
        world.step()
    # The second seat's back is 30° further down.
    assert math.degrees(tf.length(tf.rotation_vector(last["torso"].rotation))) == near(30)


def test_the_file_round_trips(tmp_path):
    recording = simulate(two_seats())
    recording.save(tmp_path / "ride.json")
    stored = json.loads((tmp_path / "ride.json").read_text())
    jsonschema.validate(stored, schemas()["recording"])
    assert stored["poses"] and Recording.load(tmp_path / "ride.json").to_dict() == stored


@pytest.mark.parametrize(
    "damage",
    [{"ticks": [60, 12, 108]}, {"moves": []}, {"cuts": 3}, {"fades": [[math.nan] * 4] * 3}],
)
def test_a_damaged_pose_is_refused(damage):
    data = simulate(two_seats()).to_dict()
    data["poses"]["rider"]["torso"] |= damage
    with pytest.raises(InvalidValueError, match="damaged"):
        Recording.from_dict(data)


def test_a_recording_without_poses_analyzes_the_same():
    scenario = two_seats()
    recording = simulate(scenario)
    old = Recording.from_dict({k: v for k, v in recording.to_dict().items() if k != "poses"})
    report, migrated = analyze(scenario, recording), analyze(scenario, old)
    assert report.passes and [n.text for n in migrated.notes] == [n.text for n in report.notes]
    for segment, track in recording.poses["rider"].items():
        for name, values in vars(migrated.recording.poses["rider"][segment]).items():
            assert values == near(getattr(track, name), 1e-9)


def test_a_released_recording_is_given_its_poses():
    scenario, old = Scenario.load(V1 / "scenario.json"), Recording.load(V1 / "recording.json")
    assert old.poses == {}
    migrated = analyze(scenario, old).recording.poses["Mannequin"]
    for segment, track in simulate(scenario).poses["Mannequin"].items():
        assert migrated[segment].moves[0] == near(track.moves[0], 1e-4)
