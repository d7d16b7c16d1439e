import math

import numpy as np
import pytest
from builders import *

from hitchpoint.core import RefusedError, World


@pytest.mark.parametrize("rate", [10, 30, 60, 240])
def test_free_fall_follows_the_formula(rate):
    track = run(rate=rate, bodies=[{"name": "a", "shape": ball()}]).tracks["a"]
    assert len(track.position) == rate + 1
    assert track.position[-1, 2] == pytest.approx(-G / 2, rel=0.003)
    assert track.velocity[-1, 2] == pytest.approx(-G, rel=1e-4)


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        (box(1, 2, 0.6), 0.3),
        (box(1, position=[0, 0, 0.5]), 0),
        (box(1, 2, 3, rotation_euler=[90, 0, 0]), 1),
        (ball(0.4), 0.4),
        ({"type": "capsule", "radius": 0.2, "height": 1, "rotation_euler": [90, 0, 0]}, 0.2),
        ({"type": "cylinder", "radius": 0.5, "height": 0.4}, 0.2),
        ({"type": "hull", "points": cube_mesh((1, 1, 0.5))[0]}, 0.25),
        (mesh(((1, 1, 0.5), (0, 0, 0))), 0.25),
        ({"type": "compound", "position": [0, 0, 1], "shapes": [
            {"type": "compound", "shapes": [box(1, position=[1, 0, -1.5])]},
            mesh(((1, 1, 1), (-1, 0, -1.5))), NO_SHAPE]}, 1),
    ],
)  # fmt: skip
@pytest.mark.parametrize("floor", [ground(), fixed("floor", mesh(((20, 20, 1), (0, 0, -0.5))))])
def test_each_shape_rests_at_its_own_height(shape, height, floor):
    body = {"name": "a", "shape": shape, "position": [0, 0, height + 0.2]}
    assert run(2, bodies=[floor, body]).tracks["a"].position[-1] == near((0, 0, height), 0.005)


def test_a_capsule_is_its_total_height_along_z():
    post = fixed("post", {"type": "capsule", "radius": 0.2, "height": 1})
    lid = {"name": "lid", "shape": box(1, 1, 0.1), "position": [0, 0, 0.6]}
    assert run(0.4, bodies=[post, lid]).tracks["lid"].position[-1, 2] == near(0.55, 0.005)


def test_a_dynamic_mesh_keeps_its_hollow():
    outline = [(-1, 0), (1, 0), (1, 1), (0.7, 1), (0.7, 0.3), (-0.7, 0.3), (-0.7, 1), (-1, 1)]
    vertices = [(x, y, z) for y in (-1, 1) for x, z in outline]
    cap = [(0, 1, 4), (0, 4, 5), (1, 2, 3), (1, 3, 4), (0, 5, 6), (0, 6, 7)]
    triangles = cap + [(c + 8, b + 8, a + 8) for a, b, c in cap]
    for a in range(8):
        triangles += [(a, a + 8, (a + 1) % 8), ((a + 1) % 8, a + 8, (a + 1) % 8 + 8)]
    trough = {"type": "mesh", "vertices": vertices, "triangles": triangles}
    bodies = [
        ground(),
        {"name": "trough", "shape": trough, "mass": 50},
        {"name": "cube", "shape": box(0.2), "position": [0, 0, 1.5]},
    ]
    assert run(2, bodies=bodies).tracks["cube"].position[-1, 2] == near(0.4, 0.06)


def test_a_contact_uses_the_larger_restitution():
    falling = {"name": "a", "shape": ball(), "position": [0, 0, 2.1]}
    heights = run(1.6, bodies=[ground(restitution=0.8), falling]).tracks["a"].position[:, 2]
    assert heights[45:].max() - 0.1 == pytest.approx(2 * 0.8**2, rel=0.04)


def test_friction_stops_a_slide_where_the_formula_says():
    crate = {
        "name": "a",
        "shape": box(1, 1, 0.2),
        "position": [0, 0, 0.1],
        "linear_velocity": [4, 0, 0],
    }
    track = run(2, bodies=[ground(), crate]).tracks["a"]
    assert track.position[-1, 0] == pytest.approx(4**2 / (2 * 0.5 * G), rel=0.02)


def test_damping_and_gravity_factor():
    body = {"name": "a", "shape": ball(), "linear_velocity": [1, 0, 0], "linear_damping": 1}
    floating = {"name": "b", "shape": ball(), "position": [5, 0, 0], "gravity_factor": -0.5}
    tracks = run(bodies=[body, floating]).tracks
    assert tracks["a"].velocity[-1, 0] == pytest.approx(math.exp(-1), rel=0.01)
    assert tracks["b"].velocity[-1, 2] == pytest.approx(G / 2, rel=1e-3)


@pytest.mark.parametrize(("layers", "lands"), [([3, 19], True), ([0], False), ([], False)])
def test_things_collide_only_on_a_shared_layer(layers, lands):
    body = {"name": "a", "shape": ball(), "position": [0, 0, 1], "layers": layers}
    someone = {"name": "b", "position": [3, 0, 1], "layers": layers}
    tracks = run(bodies=[ground(layers=[19]), body], characters=[someone]).tracks
    assert [tracks[name].position[-1, 2] > -0.01 for name in "ab"] == [lands, lands]


def test_a_body_spins_about_its_centre_of_mass_and_records_its_origin():
    body = {"name": "a", "shape": ball(1), "center_of_mass": [1, 0, 0], "angular_damping": 0}
    track = run(gravity=NO_GRAVITY, bodies=[{**body, "angular_velocity": [0, 0, 180]}]).tracks["a"]
    assert track.velocity[0] == near((0, -math.pi, 0), 1e-5)
    assert track.position[-1] == near((2, 0, 0), 1e-3)
    assert track.velocity[-1] == near((0, math.pi, 0), 1e-3)


def test_a_push_shows_at_its_own_tick_and_wakes_the_body():
    crate = {"name": "a", "shape": box(), "position": [0, 0, 0.5], "mass": 4}
    pushes = [cue(3, "push", "a", impulse=[0, 0, 20])]
    track = run(3.5, bodies=[ground(), crate], cues=pushes).tracks["a"]
    assert track.velocity[179:181, 2] == near((0, 5), 1e-3)
    assert track.position[-1, 2] == near(0.5 + 2.5 - G / 8, 0.01)


def test_a_slow_drift_is_not_put_to_sleep_even_far_from_the_origin():
    body = {"name": "a", "shape": ball(), "position": [1e4, 0, 0], "linear_velocity": [0.01, 0, 0]}
    track = run(5, gravity=NO_GRAVITY, bodies=[body]).tracks["a"]
    assert track.position[-1, 0] - 1e4 == pytest.approx(0.05, rel=0.03)


def test_a_fast_body_does_not_pass_through_a_thin_one():
    wall = {"name": "wall", "shape": box(0.02, 5, 5), "position": [5, 0, 0], "mass": 1000}
    shot = {"name": "shot", "shape": ball(0.05), "linear_velocity": [130, 0, 0]}
    tracks = run(gravity=NO_GRAVITY, bodies=[wall, shot]).tracks
    assert tracks["shot"].position[-1, 0] < tracks["wall"].position[-1, 0]


def test_destroying_a_support_drops_what_slept_on_it():
    shelf = fixed("shelf", box(2, 2, 1, position=[0, 0, -0.5]))
    crate = {"name": "a", "shape": box(), "position": [0, 0, 0.5]}
    someone = {"name": "b", "position": [0.9, 0.9, 0]}
    tracks = run(
        4, bodies=[shelf, crate], characters=[someone], cues=[cue(3, "destroy", "shelf")]
    ).tracks
    assert tracks["a"].position[-1, 2] == near(0.5 - G / 2, 0.1)
    assert tracks["b"].position[-1, 2] == near(-G / 2, 0.01)


def test_a_destroyed_body_keeps_its_last_pose():
    track = run(bodies=[{"name": "a", "shape": ball()}], cues=[cue(0.5, "destroy", "a")]).tracks[
        "a"
    ]
    assert track.position[30, 2] == near(-G / 8, 0.01)
    assert (track.position[30:] == track.position[30]).all()
    assert not track.velocity[30:].any()


def test_a_track_is_linear_takes_the_short_arc_and_holds_its_ends():
    track = {
        "times": [1, 2],
        "positions": [[1, 0, 0], [3, 0, 0]],
        "rotations": [[0, 0, 0, 2], [0, 0, -1, -1]],
    }
    body = {"name": "a", "motion": "kinematic", "shape": NO_SHAPE, "track": track}
    motion = run(3, bodies=[body]).tracks["a"]
    assert motion.position[[0, 90, 180], 0] == near((1, 2, 3))
    assert motion.velocity[[30, 90, 150], 0] == near((0, 2, 0))
    assert degrees_between(motion.rotation[90], about_z(math.pi / 4)) < 1e-4


def test_a_kinematic_body_carries_what_rests_on_it():
    lift = driven("lift", box(2, 2, 0.2), lambda t: ((t * t / 2, 0, t * t / 2), (0, 0, 0, 1)))
    crate = {"name": "a", "shape": box(0.4), "position": [0, 0, 0.3]}
    assert run(2, bodies=[lift, crate]).tracks["a"].position[-1] == near((2, 0, 2.3), 0.03)


def test_a_script_can_move_a_kinematic_body():
    world = World()
    body = world.add_body("a", motion="kinematic", shape=box())
    body.move_to((0.1, 0, 0), rotation_euler=(0, 0, 1))
    world.step()
    assert near((6, 0, 0, 0, 0, 60)) == (*body.velocity, *body.angular_velocity)
    world.step()
    assert near((0.1, 0, 0, 0, 0, 0)) == (*body.position, *body.velocity)
    with pytest.raises(RefusedError, match="only a dynamic body"):
        body.push((1, 0, 0))


def test_bulk_reading_agrees_with_the_engines_own_getters():
    """`states` decodes the engine's serialised bytes, so this guards the version pin."""
    world = World()
    spin = {"angular_velocity": (50, 100, 200), "linear_velocity": (1, 2, 3)}
    body = world.add_body(shape=box(1, 2, 3, position=(1, 0, 0)), **spin)
    assert world.context.physics.states.motion[0, :3] == near((0, 0, 0))
    world.step(10)
    expected = (*body.position, *body.rotation, *body.velocity)
    assert world.context.physics.states.motion[0] == near(expected, 1e-5)
    assert np.linalg.norm(body.velocity) > 1
