"""What moves on its body is followed where it is drawn."""

import bpy
import pytest
from builders import near
from scenes import *


def cart(motion):
    floor()
    made = body(cube("Cart", (2, 2, 1), location=(0, 0, 0.5)), motion)
    if motion == "KINEMATIC":
        animate(made, "location", {1: (0, 0, 0.5), 49: (0, 4, 0.5)})
        animate(made, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2)})
    elif motion == "DYNAMIC":
        configure(made, linear_velocity=(0, 4, 0), mass=500)
    bpy.context.scene.frame_set(1)
    return made


def arm_on(parent):
    arm = add("Arm", location=(0, 0, 1), parent=parent)
    return animate(arm, "rotation_euler", {1: (0, 0, 0), 49: (0.3, 0, 3)})


def assert_rides(rider, seat):
    for frame in (1, 12, 25, 40):
        assert where(rider, frame, (0, 0, -0.036)) == near(where(seat), 0.002)


@pytest.mark.parametrize("motion", ["STATIC", "KINEMATIC", "DYNAMIC"])
def test_a_seat_under_an_animated_empty(motion):
    seat, rider = point("Seat", arm_on(cart(motion)), (1, 0, 1)), character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Seat")
    ops.bake()
    assert messages() == ""
    assert_rides(rider, seat)


def test_a_seat_on_a_body_that_grows_and_the_speed_that_it_leaves_with(scene):
    scene.gravity = (0, 0, 0)
    balloon = body(animate(cube("Balloon"), "scale", {1: (1, 1, 1), 49: (5, 1, 1)}), "KINEMATIC")
    scene.frame_set(1)
    seat, rider = point("Seat", balloon, (1, 0, 3)), character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Seat")
    ops.add_cue(action="DETACH", frame=41, subject="Rider")
    ops.bake()
    assert '"Balloon" has animated scale' in messages()
    assert_rides(rider, seat)
    assert (where(rider, 49)[0] - where(rider, 43)[0]) * 4 == near(2, 0.01)


def test_an_attach_to_an_animated_empty_and_the_end_of_its_body(scene):
    arm, rider = arm_on(cart("KINEMATIC")), character()
    spot = add("Spot", location=(1, 0, 0), parent=arm)
    ops.add_cue(action="ATTACH", frame=1, subject="Rider", target="Spot")
    ops.add_cue(action="DESTROY", frame=30, subject="Cart")
    ops.bake()
    assert where(rider, 25, (0, 0, -0.9)) == near(where(spot), 0.002)
    assert [event.frame for event in scene.hitchpoint.events if event.type == "detach"] == [30]


def test_a_hand_follows_a_pin_on_a_steering_wheel():
    made = cart("KINEMATIC")
    wheel = add("Wheel", location=(0, -0.35, 1), parent=made)
    animate(wheel, "rotation_euler", {1: (0, 0, 0), 49: (0, 1, 0)})
    seat, grip = point("Seat", made, (0, 0, 0.6)), add("Grip", location=(0.2, 0, 0), parent=wheel)
    pin = seat.hitchpoint.seat.filters.add()
    pin.node, pin.type, pin.place = "LEFT_HAND", "PIN", grip
    ops.add_mannequin()
    rig = bpy.context.object
    ops.add_cue(action="SIT", frame=1, target="Seat")
    ops.bake()
    for frame in (1, 25, 49):
        wanted = where(grip, frame)
        assert (rig.matrix_world @ rig.pose.bones["hand.L"].head)[:] == near(wanted, 0.002)


def test_a_socket_on_an_animated_arm_takes_its_mate_along():
    hook = point("Hook", arm_on(cart("STATIC")), (2, 0, 1), kind="SOCKET")
    crate = body(cube("Crate", (0.3, 0.3, 0.3), location=(2, 0, 2.5)))
    eye = configure(point("Eye", crate, kind="SOCKET"), polarity="FEMALE")
    ops.bake()
    assert messages() == "" and where(eye, 40) == near(where(hook), 0.005) and where(hook)[0] < 0


def test_a_socket_that_moves_on_a_dynamic_body_is_reported():
    point("Hook", arm_on(cart("DYNAMIC")), (2, 0, 1), kind="SOCKET")
    ops.bake()
    assert 'ocket "Hook" moves on its body, which is ignored' in messages()
