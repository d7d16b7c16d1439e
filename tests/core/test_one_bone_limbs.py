import math

import pytest
from builders import near

from hitchpoint.core import CharacterSettings, SeatSettings
from hitchpoint.core.math import transform as tf
from hitchpoint.core.skeleton.limbs import LIMBS
from hitchpoint.core.skeleton.pose import NodeTarget
from hitchpoint.core.skeleton.sitting import solve

USUAL = CharacterSettings(name="Usual")
PEG = CharacterSettings(
    name="Peg", nodes={limb.nodes[1]: USUAL.node(limb.nodes[2]) for limb in LIMBS}
)


def test_a_leg_of_one_bone_lies_along_the_cushion_with_its_toes_up():
    seat = SeatSettings(name="Seat", body="Chair")
    thigh = solve(PEG, seat, 1.0, {}).segments["left_thigh"].rotation
    along = tf.unit(tf.sub(seat.knee, seat.back))
    assert tf.rotate(thigh, tf.DOWN) == near(along, 1e-6)
    assert tf.rotate(thigh, tf.FACING)[2] > 0.99


@pytest.mark.parametrize("goal", [(0.2, -0.2, 1.2), (0.9, -2, 1.6), (0.3, 0.1, 0.5)])
@pytest.mark.parametrize("limb", [LIMBS[0], LIMBS[2]])
def test_a_limb_of_one_bone_points_at_its_pin_without_bending(limb, goal):
    pose = solve(
        PEG, SeatSettings(name="Seat", body="Chair"), 1.0, {limb.nodes[2]: NodeTarget(goal)}
    )
    root, _, end = (pose.node(node).position for node in limb.nodes)
    assert tf.unit(tf.sub(end, root)) == near(tf.unit(tf.sub(goal, root)), 1e-6)
    assert math.dist(root, end) == near(math.dist(*map(PEG.node, limb.nodes[::2])), 1e-6)
    assert pose.segments[limb.segments[1]] == pose.segments[limb.segments[0]]
