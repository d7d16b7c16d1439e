"""A rider's arms: at rest on its lap, and on pins that suit its size."""

from dataclasses import replace

import pytest
from builders import *

from hitchpoint.core.math import transform as tf
from hitchpoint.core.scenario.characters import CharacterSettings
from hitchpoint.core.scenario.presets import BUILT_IN
from hitchpoint.core.skeleton.hands import hand_at_rest
from hitchpoint.core.skeleton.limbs import ARMS
from hitchpoint.core.skeleton.seat_placement import try_seat


def figure(height=1.8, arms=90, **fields):
    """Its arms are so many degrees out from its sides."""
    x, z = math.sin(math.radians(arms)), -math.cos(math.radians(arms))
    nodes = {
        f"{side}_{node}": np.multiply((sign * (0.11 + far * x), 0, 0.81 + far * z), height)
        for side, sign in (("left", 1), ("right", -1))
        for node, far in (("elbow", 0.175), ("hand", 0.325))
    }
    return CharacterSettings(name="rider", height=height, nodes=nodes, **{"posed": (), **fields})


def tried(rider, preset):
    seat = BUILT_IN[preset].settings if isinstance(preset, str) else preset
    return try_seat(rider, seat, lambda place: place.pose)


def palm(pose, arm):
    return tf.rotate(pose.node(arm.nodes[2]).rotation, hand_at_rest(pose.character, arm)[1])


@pytest.mark.parametrize("height", [1.2, 1.8, 2.4])
@pytest.mark.parametrize("arms", [10, 45, 90])
def test_idle_arms_rest_palm_down_on_the_thighs(height, arms):
    pose = tried(figure(height, arms), "CHAIR").sitting.pose
    for arm, side in zip(ARMS, ("left", "right"), strict=True):
        hip, knee, wrist = (
            np.array(pose.node(f"{side}_{n}").position) for n in ("hip", "knee", "hand")
        )
        along = (wrist - hip) @ (knee - hip) / math.dist(hip, knee) ** 2
        assert 0.3 < along < 0.8 and palm(pose, arm)[2] < -0.8
        assert math.dist(wrist, hip + along * (knee - hip)) == near(0.06 * height, 0.005)


def test_they_keep_out_of_a_fat_belly():
    pose = tried(figure(flesh={"belly": 0.3, "flank": 0.26}), "CHAIR").sitting.pose
    elbow, wrist = (pose.node(f"left_{node}").position for node in ("elbow", "hand"))
    for x, y, _ in np.linspace(elbow, wrist, 9):
        assert math.hypot(x / 0.26, y / 0.3) >= 1


def test_lying_or_standing_they_are_beside_the_body():
    trial = tried(figure(), "LYING")
    pose = trial.sitting.pose
    x, _, z = trial.feet.point(pose.node("left_hand").position)
    assert 0.2 < x < 0.35 and 0 < z < 0.07 and palm(pose, ARMS[0])[2] < -0.95
    x, _, z = tried(figure(), "STANDING").sitting.pose.node("left_hand").position
    assert 0.2 < x < 0.35 and z < 0.92


def test_posed_and_tracked_arms_are_left_alone():
    def held(preset="CHAIR", **fields):
        return {
            part for part in tried(figure(**fields), preset).sitting.local if "upper_arm" in part
        }

    assert held(posed=["left_arm"]) == held(tracked=["left_hand"]) == {"right_upper_arm"}
    assert held(posed=CharacterSettings(name="usual").posed) == set()
    assert held("STANDING", posed=["trunk"]) == set()


@pytest.mark.parametrize("preset", ["DRIVER", "SADDLE"])
@pytest.mark.parametrize("scale", [1, 0.5])
def test_riders_of_every_size_reach_a_presets_pins(preset, scale):
    seat = BUILT_IN[preset].settings
    for height in np.arange(0.6, 3.5, 0.2):
        trial = tried(figure(height / scale, scale=scale), seat)
        assert trial.shortfalls == {} and {"left_hand", "right_hand"} <= set(trial.sitting.targets)
    plain = [replace(e, filters=[replace(e.filters[0], adapt=False)]) for e in seat.filters]
    fixed_pins = replace(seat, filters=plain)
    assert tried(figure(1.0), fixed_pins).shortfalls
    assert tried(figure(), seat).sitting.targets == tried(figure(), fixed_pins).sitting.targets


@pytest.mark.parametrize("height", [1.2, 1.6, 2.0])
def test_whoever_can_hold_the_real_wheel_does(height):
    trial = tried(figure(height), "DRIVER")
    wrist = trial.feet.point(trial.sitting.pose.node("left_hand").position)
    assert wrist == near((0.17, -0.32, 0.42), 0.001)


def test_a_hand_grips_only_if_asked_to():
    plain, gripping = (tried(figure(grip=grip), "DRIVER").sitting for grip in (False, True))
    assert set(gripping.local) - set(plain.local) == {"left_fingers", "right_fingers"}
    assert gripping.pose.node("left_hand").position == near(plain.pose.node("left_hand").position)
    x, _, z = palm(gripping.pose, ARMS[0])
    assert x < -0.5 and z < -0.5
