"""Joints that no socket made."""

import pytest
from builders import *

from hitchpoint.core import InvalidValueError, Pose, SocketSettings
from hitchpoint.core.physics.snapshots import Snapshot
from hitchpoint.core.scenario.joints import JointSettings


def hanging(**settings):
    """A 10 kg load on a bare joint, beside a lamp on sockets."""
    world, broken = World(), []
    beam = world.add_body(fixed("beam"))
    load = world.add_body("load", shape=box(0.2), position=(0, 0, -1), mass=10)
    world.add_body("lamp", shape=box(0.2), position=(2, 0, 0))
    for each in mated("beam", "lamp", (2, 0, 0)):
        world.add_socket(each)
    frames = Pose(), Pose((0, 0, 1))
    joint = world.joints.add(JointSettings(**settings), (beam, load), frames, broken.append)
    return world, joint, broken


@pytest.mark.parametrize("connection_type", ["fixed", "hinge", "point", "swing_twist"])
def test_it_carries_the_weight(connection_type):
    world, joint, broken = hanging(connection_type=connection_type)
    world.step(60)
    assert joint.load == near((10 * G, 0), 0.5)
    assert world["load"].position == near((0, 0, -1), 1e-3) and broken == []


def test_it_breaks_and_leaves_the_sockets_alone():
    world, joint, broken = hanging(max_force=200)
    world.step(30)
    assert joint.is_valid
    world["load"].push((0, 0, -20))
    world.step(30)
    assert broken == [joint] and not joint.is_valid and joint.load[0] > 200
    assert world["load"].position[2] < -1.5
    assert [event.type for event in world.events] == ["connect"]
    [connection] = world.connections
    assert connection.force == near(G, 0.1)


def test_it_goes_with_either_body_without_breaking():
    world, joint, broken = hanging()
    world.step(5)
    world["beam"].destroy()
    joint.remove()
    world.step(30)
    assert not joint.is_valid and broken == [] and world["load"].position[2] < -2


def test_a_copy_of_the_world_tells_its_own_client():
    original = hanging(max_force=50)
    world, joint, broken = Snapshot(original[0].context.physics, original).thaw()
    world.step(10)
    assert broken == [joint] and original[2] == []


def test_only_a_male_socket_is_checked_as_a_joint():
    fields = {"connection_type": "point", "max_torque": 1}
    SocketSettings.from_dict(socket("a", "beam", "female", **fields))
    with pytest.raises(InvalidValueError, match="carries no torque"):
        JointSettings(**fields)
    with pytest.raises(InvalidValueError, match="carries no torque"):
        SocketSettings.from_dict(socket("a", "beam", "male", **fields))
