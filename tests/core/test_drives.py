"""Sliders, motors, springs and friction, each against its formula."""

import math

import numpy as np
import pytest
from builders import (
    NO_GRAVITY,
    G,
    ball,
    box,
    cue,
    events,
    fixed,
    ground,
    mated,
    run,
    told,
    world_with,
)

from hitchpoint.core import InvalidValueError, RefusedError, Scenario, find_problems
from hitchpoint.core.math.transform import Pose, from_euler
from hitchpoint.core.simulation.play import Play
from hitchpoint.core.simulation.runner import build_world

RATES = 24, 60, 240
UPRIGHT, LEVEL, ASKEW = (0, 0, 0), (90, 0, 0), (50, 20, 110)


def rig(kind="hinge", arm=0.0, mass=10.0, radius=0.3, axis=UPRIGHT, holder=None, **joint):
    """Returns the lists for a ball that is `arm` along X from a joint, and its inertia there."""
    frame = Pose((3, -2, 5), from_euler(axis))
    post = fixed("post", position=frame.position, rotation=frame.rotation) | (holder or {})
    bob = {"name": "bob", "shape": ball(radius), "mass": mass, "angular_damping": 0}
    bob |= {"position": frame.point((arm, 0, 0)), "rotation": frame.rotation}
    sockets = mated(
        "post", "bob", on_part=(-arm, 0, 0), connection_type=kind, collision=False, **joint
    )
    inertia = mass if kind == "slider" else mass * (0.4 * radius**2 + arm**2)
    return {"bodies": [post, bob], "sockets": sockets}, inertia


def live(lists, rate=60, gravity=NO_GRAVITY):
    world = world_with(*lists["bodies"], sockets=lists["sockets"], rate=rate, gravity=gravity)
    return world, world["bob>post"].connection


def watch(world, joint, seconds, what="travel"):
    values = [getattr(joint, what)]
    for _ in range(round(seconds * world.settings.rate)):
        world.step()
        values.append(getattr(joint, what))
    return np.array(values)


def in_si(kind, value):
    return math.radians(value) if kind == "hinge" else value


@pytest.mark.parametrize("rate", RATES)
def test_a_slider_runs_down_its_slope_to_its_stop(rate):
    lists, _ = rig("slider", arm=0.5, axis=(110, 0, 30), slider_limits=(-0.2, 1.5))
    world, joint = live(lists, rate, (0, 0, -G))
    along = G * math.sin(math.radians(20))
    assert watch(world, joint, 0.5, "speed")[-1] == pytest.approx(along * 0.5, rel=0.002)
    assert joint.force == pytest.approx(10 * G * math.cos(math.radians(20)), rel=0.01)
    travel = watch(world, joint, 2)
    assert travel.max() < 1.502 and travel[-1] == pytest.approx(1.5, abs=5e-4)
    assert joint.force == pytest.approx(10 * G, rel=0.01)
    assert joint.torque == pytest.approx(10 * G * 0.5, rel=0.01)


def test_a_slider_on_a_free_body_carries_what_newton_says():
    """Two bodies whirl about each other, held apart by the stop."""
    holder = {"motion": "dynamic", "shape": box(0.5), "mass": 4, "angular_damping": 0}
    lists, _ = rig("slider", mass=2, axis=LEVEL, holder=holder, slider_limits=(0, 1.5))
    lists["bodies"][0]["angular_velocity"] = (0, 0, 2000)
    lists["bodies"][1]["linear_velocity"] = (0, -0.5, 0)
    lists["bodies"][1]["angular_velocity"] = (0, 0, 2000)
    world, joint = live(lists)
    world.step(120)
    spin = math.radians(world["bob"].angular_velocity[2])
    assert joint.travel == pytest.approx(1.5, abs=0.002)
    assert joint.force == pytest.approx(4 * 2 / 6 * spin**2 * 1.5, rel=0.01)
    assert joint.torque < 0.01 * joint.force


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("kind", "arm", "radius", "target"),
    [("hinge", 0, 0.5, 360), ("hinge", 2, 0.1, -90), ("slider", 0.4, 0.2, -3)],
)
def test_a_capped_motor_spins_up_as_its_inertia_allows(rate, kind, arm, radius, target):
    _, inertia = rig(kind, arm, radius=radius)
    cap = inertia * abs(in_si(kind, target)) / 2
    lists, _ = rig(
        kind, arm, radius=radius, axis=ASKEW, motor="velocity", motor_target=target, motor_max=cap
    )
    world, joint = live(lists, rate)
    assert watch(world, joint, 1, "speed")[-1] == pytest.approx(target / 2, rel=0.005)
    if not arm or kind == "slider":
        assert (joint.torque if kind == "hinge" else joint.force) == pytest.approx(cap, rel=0.01)
    speeds = watch(world, joint, 2, "speed") / target
    assert speeds.max() < 1.005 and speeds[rate + 2 :].min() > 0.995


def test_positive_is_right_handed_about_the_females_z_or_along_it():
    world, _ = live(rig(arm=1, motor="velocity", motor_target=30)[0])
    world.step(30)
    assert world["bob"].angular_velocity == pytest.approx((0, 0, 30), abs=0.1)
    world, _ = live(rig("slider", motor="position", motor_target=0.7)[0])
    world.step(120)
    assert world["bob"].position == pytest.approx((3, -2, 5.7), abs=1e-3)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("kind", "arm", "rest", "frequency"),
    [("hinge", 0, 30, 1), ("hinge", 2, -20, 0.5), ("hinge", 0, 400, 0.5), ("slider", 0, 0.2, 2)],
)
def test_a_spring_swings_at_its_frequency(rate, kind, arm, rest, frequency):
    spring = {"spring_frequency": frequency, "spring_damping": 0, "spring_rest": rest}
    world, joint = live(rig(kind, arm, radius=0.15, axis=ASKEW, **spring)[0], rate)
    off = watch(world, joint, 3.5 / frequency) / rest - 1
    rows = np.flatnonzero((off[:-1] < 0) & (off[1:] >= 0))
    crossings = (rows + off[rows] / (off[rows] - off[rows + 1])) / rate
    assert np.diff(crossings) == pytest.approx([1 / frequency] * 3, rel=0.01)
    assert off.max() == pytest.approx(1, abs=0.06)


def test_a_spring_between_two_free_bodies_keeps_its_frequency():
    holder = {"motion": "dynamic", "shape": box(0.5), "mass": 3}
    spring = {"spring_frequency": 1, "spring_damping": 0, "spring_rest": 0.2}
    world, joint = live(rig("slider", holder=holder, **spring)[0], 240)
    assert watch(world, joint, 0.9).argmax() / 240 == pytest.approx(0.5, abs=0.005)


def test_a_damped_spring_sags_by_its_load_and_carries_that():
    world, joint = live(rig("slider", spring_frequency=1.5)[0], gravity=(0, 0, -G))
    travel = watch(world, joint, 3)
    sag = G / (math.tau * 1.5) ** 2
    assert travel[-1] == pytest.approx(-sag, rel=0.01) and travel.min() > -1.001 * sag
    assert joint.force == pytest.approx(10 * G, rel=0.01)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("kind", "arm"), [("hinge", 0), ("hinge", 1.5), ("slider", 0)])
def test_friction_stops_it_when_and_where_it_should(rate, kind, arm):
    _, inertia = rig(kind, arm, radius=0.15)
    lists, _ = rig(kind, arm, radius=0.15, joint_friction=inertia)
    start = {"angular_velocity": (0, 0, math.degrees(2)), "linear_velocity": (0, 2 * arm, 0)}
    lists["bodies"][1] |= start if kind == "hinge" else {"linear_velocity": (0, 0, 2)}
    world, joint = live(lists, rate)
    travel = np.array([in_si(kind, each) for each in watch(world, joint, 4)])
    assert travel[rate] == pytest.approx(1.5, rel=0.005)
    assert travel[2 * rate + 1 :] == pytest.approx(2, rel=0.005)
    assert world["bob"].rigid_body.engine_body.is_sleeping or abs(joint.speed) < 1e-3


@pytest.mark.parametrize(("arm", "radius"), [(0.5, 0.3), (2, 0.1), (3, 0.05)])
@pytest.mark.parametrize("by", ["friction", "capped", "uncapped"])
def test_a_loaded_brake_does_not_creep(by, arm, radius):
    weight = 10 * G * arm
    brake = {"motor": "velocity", "motor_max": 1.1 * weight if by == "capped" else None}
    brake = {"joint_friction": 1.1 * weight} if by == "friction" else brake
    world, joint = live(rig(arm=arm, radius=radius, axis=LEVEL, **brake)[0], 24, (0, 0, -G))
    travel = watch(world, joint, 6)
    assert abs(travel[-1]) < 0.2 * arm and abs(travel[-1] - travel[48]) * 15 < 0.1
    assert joint.torque == pytest.approx(weight, rel=0.01)


def test_friction_gives_way_to_a_little_more():
    lists, inertia = rig(arm=1, axis=LEVEL, joint_friction=0.9 * 10 * G)
    world, joint = live(lists, gravity=(0, 0, -G))
    world.step(12)
    assert math.radians(joint.speed) == pytest.approx(-0.1 * 10 * G / inertia * 0.2, rel=0.02)


@pytest.mark.parametrize(("cap", "gain"), [(30, 20), (8, 0)])
def test_a_motor_works_against_friction(cap, gain):
    lists, _ = rig("slider", motor="velocity", motor_target=5, motor_max=cap, joint_friction=10)
    world, joint = live(lists)
    world.step(60)
    assert joint.speed == pytest.approx(gain / 10, abs=0.01)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("cap", [None, 40])
@pytest.mark.parametrize(("arm", "target"), [(0, 720), (1, -720), (1, 90)])
def test_a_position_motor_arrives_without_overshoot(rate, cap, arm, target):
    lists, inertia = rig(arm=arm, motor="position", motor_target=target, motor_max=cap)
    world, joint = live(lists, rate)
    least = 2 * math.sqrt(abs(math.radians(target)) * inertia / cap) if cap else 0
    travel = watch(world, joint, 1.1 * least + 1.2) * np.sign(target) - abs(target)
    assert travel.max() < 0.05 and travel[-1] > -0.1


@pytest.mark.parametrize("target", [3, -3])
def test_a_lift_that_can_barely_hold_its_load_stops_at_its_floor(target):
    lists, _ = rig("slider", motor="position", motor_target=target, motor_max=12 * G)
    world, joint = live(lists, gravity=(0, 0, -G))
    travel = watch(world, joint, 5) / target
    assert travel.max() < 1.001 and travel[-1] > 0.999
    assert joint.force == pytest.approx(10 * G, rel=0.01)


def test_a_target_that_moves_is_kept_up_with():
    world, joint = live(rig(arm=0.5, motor="position")[0])
    for tick in range(1, 121):
        wanted = 90 * (1 - math.cos(tick / 30))
        world["post<bob"].set_motor(motor_target=wanted)
        world.step()
        assert joint.travel == pytest.approx(wanted, abs=0.2)


def test_a_very_slow_motor_stays_awake():
    world, joint = live(rig(motor="velocity", motor_target=0.1)[0], 24)
    assert watch(world, joint, 10)[-1] == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("limits", [(-360, 360), (-200, 200), (0, 300), (-350, -10), (40, 40)])
@pytest.mark.parametrize("way", [1, -1])
def test_wide_and_equal_limits_stop_a_hinge(limits, way):
    lists, _ = rig(hinge_limits=limits)
    lists["bodies"][1]["angular_velocity"] = (0, 0, 300 * way)
    world, joint = live(lists)
    travel = watch(world, joint, 2)
    assert limits[0] - 1 < travel[20:].min() and travel[20:].max() < limits[1] + 1
    if limits[0] <= 0 <= limits[1]:
        assert (travel * way).max() == pytest.approx(abs(limits[way > 0]), abs=1)


def test_a_motor_stops_at_a_limit_without_loading_the_joint():
    lists, _ = rig(arm=1, hinge_limits=(-10, 200), motor="velocity", motor_target=180)
    world, joint = live(lists)
    travel = watch(world, joint, 3)
    assert travel.max() < 200.3 and travel[-1] == pytest.approx(200, abs=0.1)
    assert joint.torque < 1


def test_a_motor_can_break_its_own_joint():
    lists, _ = rig(motor="velocity", motor_target=9000, motor_max=5, max_torque=4.5)
    (broke,) = events(run(gravity=NO_GRAVITY, **lists), "break")
    assert 4.5 < broke.details["torque"] <= 5.01


@pytest.mark.parametrize("subject", ["bob>post", "post<bob"])
def test_a_cue_on_either_socket_sets_the_motor_even_of_a_sleeping_joint(subject):
    cues = [
        cue(3, "set_motor", subject, motor="position", motor_target=-1),
        cue(5, "set_motor", subject, motor_target=2),
        cue(7, "set_motor", subject, motor="velocity", motor_target=0.5),
        cue(8, "set_motor", subject, motor="off"),
    ]
    heights = run(9, gravity=NO_GRAVITY, cues=cues, **rig("slider")[0]).tracks["bob"].position[:, 2]
    assert heights[[180, 300, 420, 540]] - 5 == pytest.approx([0, -1, 2, 3], abs=0.005)


def test_a_motor_that_was_set_before_the_joint_was_made_runs_once_it_is():
    lists, _ = rig(enabled=False)
    world, _ = live(lists)
    world["post<bob"].set_motor("velocity", 45)
    world["bob>post"].set_enabled(True)
    world.step(10)
    assert world["bob>post"].connection.speed == pytest.approx(45, rel=0.01)


def test_only_a_hinge_or_a_slider_has_a_motor():
    lists, _ = rig("point", motor="velocity")
    assert "make it a hinge or a slider" in find_problems(Scenario.from_dict(lists))[0].message
    world, joint = live(lists)
    assert joint.travel is None
    with pytest.raises(RefusedError, match='"bob>post" makes a point joint'):
        world["post<bob"].set_motor("velocity")
    with pytest.raises(InvalidValueError, match="needs motor, motor_target or both"):
        run(cues=[cue(0, "set_motor", "bob>post")], **lists)


@pytest.mark.parametrize("rate", [24, 60])
def test_a_chair_on_a_driven_hub_flies_at_the_conical_pendulums_angle(rate):
    reach, chain, spin = 2.0, 3.0, 1.5
    bodies = [fixed("mast"), {"name": "hub", "shape": box(4, 4, 0.2), "mass": 200}]
    motor = {"motor": "velocity", "motor_target": math.degrees(spin), "motor_max": 400}
    sockets = mated("mast", "hub", connection_type="hinge", **motor)
    for name, x in (("a", reach), ("b", -reach)):
        bodies.append({"name": name, "shape": ball(), "mass": 10, "position": (x, 0, -chain)})
        swing = {"rotation_euler": LEVEL, "type": name}
        sockets += mated("hub", name, (x, 0, 0), (0, 0, chain), swing, connection_type="hinge")
    recording = run(16, rate, bodies=bodies, sockets=sockets)
    angle = 0.5
    for _ in range(99):
        angle = math.atan(spin**2 * (reach + chain * math.sin(angle)) / G)
    flown = np.arccos(-recording.tracks["a"].position[-6 * rate :, 2] / chain)
    assert np.degrees(flown).mean() == pytest.approx(math.degrees(angle), abs=1)
    assert not told(recording)


@pytest.mark.parametrize("hold", ["spring", "rigid"])
@pytest.mark.parametrize("kind", ["hinge", "slider"])
def test_a_grabber_pulls_a_door_or_a_drawer_and_leaves_it_joined(kind, hold):
    axis = UPRIGHT if kind == "hinge" else LEVEL
    world, joint = live(rig(kind, arm=0.8, radius=0.1, axis=axis)[0], gravity=(0, 0, -G))
    hand = world.add_grabber(position=(3.9, -3, 5), rotation_euler=(0, 0, 90), hold=hold)
    world.add_grab_point(body="bob", position=(0.1, 0, 0))
    hand.grab("bob")
    for tick in range(120):
        way = min(tick / 60, 1)
        turn = math.radians(-60 * way)
        door = 3 + 0.9 * math.cos(turn), -3 + 0.9 * math.sin(turn), 5
        hand.move_to(door if kind == "hinge" else (3.9, -3 - 0.4 * way, 5))
        world.step()
    assert hand.held_body and joint.is_valid
    assert joint.travel == pytest.approx(-60 if kind == "hinge" else 0.4, rel=0.02)


def test_a_carrier_whose_quaternion_changes_sign_does_not_whirl_its_motor():
    lists, _ = rig(arm=1, motor="position", holder={"motion": "kinematic"})
    world, joint = live(lists)
    world["post"].move_to(rotation=(0, 0, -0.001, -1))
    assert np.abs(watch(world, joint, 0.2)).max() < 0.1


def cupboard(kind):
    """Returns a scenario with a door or a drawer in front of someone, whose handle is at chest height."""
    leaf = {"name": "leaf", "shape": box(0.8, 0.04, 1.6), "position": (-0.3, -0.5, 1), "mass": 15}
    edge, axis = ((-0.4, 0, 0), UPRIGHT) if kind == "hinge" else ((0, 0, 0), (-90, 0, 0))
    at, both = np.add(leaf["position"], edge), {"rotation_euler": axis}
    return {
        "bodies": [ground(), leaf],
        "sockets": mated("ground", "leaf", at, edge, both, connection_type=kind, joint_friction=3),
        "grab_points": [
            {
                "name": "handle",
                "body": "leaf",
                "position": (0.3, 0.06, 0.3),
                "rotation_euler": (0, 0, -90),
            }
        ],
        "characters": [{"name": "ann", "posed": []}],
    }


@pytest.mark.parametrize("kind", ["hinge", "slider"])
def test_a_hand_stays_on_the_handle_while_its_character_pulls(kind):
    lists = cupboard(kind)
    lists["grabbers"] = [{"name": "hand", "parent": "ann", "hand": "right", "hold": "rigid"}]
    world = build_world(Scenario.from_dict(lists))
    world["hand"].grab("handle")
    world["ann"].look((0, -1, 0))
    world["ann"].walk((0, 0.35, 0))
    for _ in range(60):
        world.step()
        assert math.dist(world["hand"].position, world["handle"].position) < 0.03
    travel = world["leaf>ground"].connection.travel
    assert 20 < travel < 35 if kind == "hinge" else 0.25 < travel < 0.36


@pytest.mark.parametrize("kind", ["hinge", "slider"])
def test_in_play_a_door_or_a_drawer_is_pulled_open(kind):
    lists = cupboard(kind) | {"grabbers": [{"name": "hand", "parent": "ann"}]}
    lists["characters"][0]["position"] = 0, 0.55, 0
    play = Play(Scenario.from_dict(lists), "ann", "hand", 24)
    play.controls.aim(0, -0.35)
    for tick in range(90):
        play.controls.wishes += ["hold"] * (tick == 10)
        play.controls.forward = -1 if 30 <= tick < 45 else 0
        play.step()
    assert not play.refusal and play.grabber.held_body
    assert play.world["leaf>ground"].connection.travel > (25 if kind == "hinge" else 0.3)


@pytest.mark.parametrize(
    "joint",
    [
        {"motor": "position", "motor_target": 30, "motor_max": 50},
        {"motor": "velocity", "motor_target": 90, "hinge_limits": (0, 60)},
        {"spring_frequency": 1, "spring_rest": 20, "joint_friction": 1},
    ],
)
def test_a_joint_that_has_come_to_rest_sleeps(joint):
    world, _ = live(rig(arm=0.5, **joint)[0], gravity=(0, 0, -G))
    world.step(360)
    assert world["bob"].rigid_body.engine_body.is_sleeping
