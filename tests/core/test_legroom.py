"""Riders keep clear of their seats, and get up on to the floor."""

import pytest
from builders import *

from hitchpoint.core import CharacterSettings, SeatSettings
from hitchpoint.core.skeleton.seat_placement import try_seat


def seated(height, scale=1, **surface):
    """Returns the hips, and the left leg's joints, as Y and Z from the seat."""
    rider = CharacterSettings(name="rider", height=height, radius=0.1, scale=scale)
    trial = try_seat(
        rider, SeatSettings(name="seat", body="chair", **surface), lambda place: place.pose
    )
    nodes = (
        trial.sitting.pose.node(name) for name in ("hips", "left_hip", "left_knee", "left_foot")
    )
    return [np.array(trial.feet.point(tuple(scale * np.array(n.position))))[1:] for n in nodes]


def cushion(depth, drop=0.45, back=0.12):
    edge = back - depth
    return {"back": (0, back, 0), "knee": (0, edge, 0), "foot": (0, edge, -drop)}


@pytest.mark.parametrize("scale", [1, 0.6])
@pytest.mark.parametrize("sit_back", [False, True])
def test_no_leg_is_ever_in_the_cushion_or_the_floor(scale, sit_back):
    rng = np.random.default_rng(4)
    for height, depth, drop in rng.uniform((0.8, 0.3, 0.15), (2.2, 2, 0.8), (150, 3)).tolist():
        _, *joints = seated(height / scale, scale, sit_back=sit_back, **cushion(depth, drop))
        y, z = np.concatenate([np.linspace(*joints[i : i + 2], 30) for i in (0, 1)]).T
        gaps = np.hypot(np.maximum(0.12 - depth - y, 0), np.maximum(z, 0))
        assert gaps.min() > 0.025 * height and z.min() > 0.035 * height - drop, (
            height,
            depth,
            drop,
        )


def test_a_rider_who_is_clear_stays_on_the_seat():
    for height in (1.6, 1.8, 2.1):
        assert seated(height)[0] == near((0, 0))


def test_short_thighs_slide_the_pelvis_just_far_enough():
    hips, _, knee, ankle = seated(1.8, **cushion(0.7))
    assert knee[0] == near(-0.58 - 0.7 * 0.081, 0.01) and hips == near((knee[0] + 0.432, 0), 1e-3)
    assert ankle[1] < -0.3


def test_a_childs_legs_lie_along_the_cushion():
    hips, hip, _, ankle = seated(1.1, **cushion(0.7))
    assert hips == near((0, 0)) and ankle == near((-0.485 * 1.1, hip[1]))


def test_sitting_back_starts_from_the_backrest_wherever_the_seat_is():
    gaps = [
        back - seated(1.8, sit_back=True, **cushion(0.45, back=back))[0][0] for back in (0, 0.4)
    ]
    assert gaps == near([1.5 * 0.081] * 2)


def test_long_legs_stretched_forward_stay_above_the_floor():
    _, hip, knee, ankle = seated(2.1, knee=(0, -0.3, 0), foot=(0, -0.55, -0.2))
    assert ankle[1] == near(-0.2 + 0.04 * 2.1, 1e-3) and knee[1] > hip[1]


def after_getting_up(depth, *others, width=1.8, shape=None, stand_clear=True):
    sofa = shape or mesh(
        ((width, depth, 0.45), (0, -depth / 2, 0.225)), ((width, 0.2, 0.9), (0, 0.1, 0.45))
    )
    seat = {"name": "seat", "body": "sofa", "position": (0, -0.12, 0.45), **cushion(depth)}
    recording = run(
        bodies=[ground(), fixed("sofa", sofa), *others],
        characters=[{"name": "rider", "position": (5, 5, 0)}],
        seats=[{**seat, "stand_clear": stand_clear}],
        cues=[cue(0.1, "sit", "rider", "seat"), cue(0.3, "detach", "rider")],
    )
    assert not recording.problems
    return recording.tracks["rider"].position[-1]


@pytest.mark.parametrize("depth", [0.45, 0.95])
def test_a_rider_gets_up_on_to_the_floor_in_front(depth):
    x, y, z = after_getting_up(depth)
    assert (x, z) == near((0, 0), 0.01) and 0.29 < -y - depth < 0.4


def test_without_stand_clear_it_stays_where_it_sat():
    assert after_getting_up(0.95, stand_clear=False)[1] == near(-0.12, 0.01)


def test_it_gets_out_at_the_side_of_a_bed_or_past_a_table():
    table = fixed("table", box(3, 2, 0.75), position=(0, -1.6, 0.375))
    for x, y, z in (after_getting_up(2, width=0.9), after_getting_up(0.45, table, width=0.5)):
        assert abs(x) > 0.54 and (y, z) == near((-0.12, 0), 0.01)


def test_it_gets_out_of_a_chair_whose_shape_is_a_box():
    _, y, z = after_getting_up(0.45, shape=box(0.5, 0.9, 2.4))
    assert y < -0.74 and z == near(0, 0.01)
