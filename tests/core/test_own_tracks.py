"""A character follows its own track until a cue takes it over, and blends back to it on `resume`."""

import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import Recording, RefusedError
from hitchpoint.core.math.transform import about_z, from_euler


def keyed(path, name="ann", **fields):
    return {"name": name, "track": driven(name, NO_SHAPE, path)["track"], **fields}


def circling(time):
    return (3 * math.cos(time), 3 * math.sin(time), 0), about_z(time + math.pi)


def roughness(recording, name="ann"):
    """The most that its velocity (m/s), as seen in its positions, changes in a tick."""
    steps = np.diff(recording.tracks[name].position, 2, axis=0)
    return np.linalg.norm(steps, axis=1).max() * recording.rate


@pytest.mark.parametrize("start", [(0, 0, 2), (40_000, -9_000, 2)])
def test_it_follows_its_track_through_walls_and_the_air(start):
    wall = fixed("wall", box(1, 9, 9), position=np.add(start, (1.5, 0, 0)))
    recording = run(2, bodies=[wall], characters=[keyed(gliding((1.5, 0, 0.2), start))])
    track = recording.tracks["ann"]
    assert track.position == near(np.add(start, np.outer(recording.times, (1.5, 0, 0.2))), 1e-9)
    assert track.velocity == near(np.tile((1.5, 0, 0.2), (121, 1)))
    assert (recording.events, recording.poses) == ([], {})
    assert Recording.from_dict(recording.to_dict()).on_track == {"ann": [(0, 120)]}


@pytest.mark.parametrize("rate", [30, 120])
def test_taken_over_in_the_air_it_flies_on(rate):
    ann, cues = keyed(gliding((2, -1, 3), (0, 0, 9))), [cue(1, "walk", "ann", velocity=(0, 0, 0))]
    recording = run(2, rate, characters=[ann], cues=cues)
    assert recording.tracks["ann"].position[-1] == near((4, -2, 15 - G / 2), 1e-4)


@pytest.mark.parametrize("above", [-0.03, 0, 0.03])
def test_a_jump_keeps_the_tracks_speed_even_if_the_keys_miss_the_floor(above):
    ann = keyed(gliding((0, -2, 0), (0, 0, above)))
    recording = run(1.5, bodies=[ground()], characters=[ann], cues=[cue(1, "jump", "ann")])
    assert recording.tracks["ann"].position[-1, :2] == near((0, -3), 0.01)
    assert recording.tracks["ann"].position[-1, 2] == near(above + 2 - G / 8, 0.045)


@pytest.mark.parametrize("above", [-0.03, 0, 0.03])
def test_a_walk_starts_at_the_tracks_speed(above):
    ann = keyed(gliding((0, -2, 0), (0, 0, above)), acceleration=2)
    cues = [cue(1, "walk", "ann", velocity=(0, 0, 0))]
    recording = run(2.5, bodies=[ground()], characters=[ann], cues=cues)
    assert recording.tracks["ann"].position[-1] == near((0, -3, 0), 0.005)


def test_what_is_refused_or_harmless_leaves_it_on_its_track():
    world = world_with(ground())
    ann = world.add_character(keyed(gliding((1, 0, 0), (0, 0, 2))))
    with pytest.raises(RefusedError, match="in the air"):
        ann.jump()
    ann.detach()
    ann.resume()
    ann.crouch(False)
    ann.look((1, 0, 0))
    world.step(60)
    assert ann.is_on_track and not ann.is_grounded
    assert ann.position == near((1, 0, 2))
    with pytest.raises(RefusedError, match='"bob" has no animation of its own'):
        world.add_character("bob").resume()


def test_a_tilted_character_rights_itself_gently():
    ann = keyed(lambda time: ((0, 0, 0), from_euler((30, 0, 70))))
    recording = run(1, bodies=[ground()], characters=[ann], cues=[cue(0.2, "crouch", "ann")])
    rotations = recording.tracks["ann"].rotation
    assert max(map(degrees_between, rotations, rotations[1:])) < 3
    assert degrees_between(rotations[-1], from_euler((0, 0, 70))) < 0.01


def test_it_pushes_whatever_the_mass_and_holds_on_to_what_it_carries():
    safe = {"name": "safe", "shape": box(1), "position": (0, -1.5, 0.5), "mass": 5000}
    orb = {"name": "orb", "shape": ball(0.1), "position": (0, -1, 1.68), "gravity_factor": 0}
    recording = run(
        3,
        bodies=[ground(), safe, orb],
        characters=[keyed(gliding((0, -1, 0))), {"name": "bob", "position": (5, -1, 0)},
                    keyed(gliding((0, -1, 0), (5, 0, 0)), "cy")],
        grabbers=[{"name": "hand", "parent": "ann"}],
        cues=[cue(0, "grab", "hand")],
    )  # fmt: skip
    ends = {name: track.position[-1] for name, track in recording.tracks.items()}
    assert -3.9 < ends["safe"][1] < -3.5
    assert story(recording) == [("grab", "hand", "orb")] and ends["orb"][1] < -3.3
    assert math.dist(ends["bob"], ends["cy"]) > 0.5


def test_an_inviting_seat_takes_it_as_it_moves_and_lets_it_resume():
    seat = {"name": "seat", "body": "bench", "auto_enter": True, "ease": 0.8}
    recording = run(
        3.5,
        bodies=[ground(), fixed("bench", position=(0, -2.5, 0.5))],
        characters=[keyed(gliding((0, -1.4, 0)))],
        seats=[seat],
        cues=[cue(2.2, "resume", "ann", ease=0.8)],
    )
    assert story(recording) == [("attach", "ann", "seat"), ("detach", "ann", "seat")]
    assert roughness(recording) < 0.3
    assert recording.on_track["ann"][1] == (180, 210)


@pytest.mark.parametrize(("rate", "ease"), [(60, None), (240, 1.0)])
def test_resume_from_a_turning_vehicle_has_no_pop_in_root_or_pose(rate, ease):
    recording = run(
        3,
        rate,
        bodies=[driven("ride", NO_SHAPE, turning(1.5), rate=rate)],
        characters=[keyed(circling)],
        seats=[{"name": "seat", "body": "ride", "position": (2, 0, 1), "max_scale": 0.9}],
        cues=[cue(0, "sit", "ann", "seat"), cue(1, "resume", "ann", ease=ease)],
    )
    ease, track = ease or 0.5, recording.tracks["ann"]
    end = round((1 + ease) * rate)
    assert recording.on_track == {"ann": [(end, 3 * rate)]} and recording.jumps == {"ann": [0]}
    assert track.position[end] == near(circling(1 + ease)[0], 1e-9)
    # A cubic over 2 m and 2 m/s has at most this acceleration, on top of the track's own.
    assert roughness(recording) < (12 / ease**2 + 8 / ease + 12) / rate
    assert track.velocity[1:-1] == near((track.position[2:] - track.position[:-2]) * rate / 2, 0.3)
    turns = np.array(list(map(degrees_between, track.rotation, track.rotation[1:])))
    assert turns[rate] == near(turns[rate - 1], 0.6) and np.abs(np.diff(track.scale)).max() < 0.01
    ticks = np.array([rate, (rate + end) // 2, end])
    for segment in recording.poses["ann"].values():
        assert segment.weights_at(ticks, ticks / rate) == near((1, 0.5, 0))
    assert told(recording) == []


def test_resuming_inside_a_loose_vehicle_leaves_that_alone():
    cart = {"name": "cart", "shape": box(2), "position": (0, 0, 1)}
    cues = [cue(0, "attach", "ann", "cart", position=(0.5, 0, -1)), cue(0.5, "resume", "ann")]
    ann = keyed(gliding((1, 0, 0)))
    recording = run(3, bodies=[ground(), cart], characters=[ann], cues=cues)
    assert recording.tracks["cart"].position[-1] == near((0, 0, 1), 0.005)


@pytest.mark.parametrize(("ease", "warned"), [(0.5, True), (3, False), (0, False)])
def test_a_resume_with_far_to_go_is_reported_unless_it_is_a_cut(ease, warned):
    cues = [cue(0, "crouch", "ann"), cue(2, "resume", "ann", ease=ease)]
    ann = keyed(lambda time: ((2 * time**2, 0, 0), about_z(0)))
    recording = run(2.2, bodies=[ground()], characters=[ann], cues=cues)
    assert ["8.0 m from its own animation" in text for text in told(recording)] == [True] * warned
    assert recording.jumps == ({} if ease else {"ann": [120]})


def test_a_cut_in_the_track_is_a_teleport():
    ann = keyed(lambda time: ((time + 50 * (time > 0.51), 0, 0), about_z(0)))
    assert run(1, characters=[ann]).jumps == {"ann": [31]}
