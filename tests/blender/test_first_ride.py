"""The whole first ride, with real models, on the installed zip."""

import math

import bpy
import jsonschema
import numpy as np
from builders import G, near
from scenes import *

from hitchpoint.core import simulate
from hitchpoint.core.schemas.generate import schemas

RADIUS, SPEED = 5, 10


def loop_pose(time):
    """Straight for a second, round a vertical loop, then straight on. It drives along -Y."""
    distance = SPEED * (time - 1)
    angle = min(max(distance / RADIUS, 0), math.tau)
    along = distance - angle * RADIUS + RADIUS * math.sin(angle)
    return (0, -along, 0.4 + RADIUS * (1 - math.cos(angle))), angle


def test_the_knight_loops_lets_go_lands_and_the_seat_is_exported(scene):
    scene.frame_end = 145
    floor()
    bpy.ops.import_scene.gltf(filepath=asset("car.glb"))
    car, seat = bpy.data.objects["body"], bpy.data.objects["seat_1"]
    select(car)
    ops.make_body(motion="KINEMATIC")
    select(seat, car)
    ops.make_point(kind="SEAT")
    assert seat.parent == car and where(seat) == near((0.25, -0.09, 0.06), 0.01)
    on_car = where(seat) - where(car)
    car.rotation_mode = "XYZ"
    for frame in range(1, 146):
        car.location, angle = loop_pose((frame - 1) / 24)
        car.rotation_euler = (-angle, 0, 0)
        car.keyframe_insert("location", frame=frame)
        car.keyframe_insert("rotation_euler", frame=frame)
    bpy.ops.import_scene.gltf(filepath=asset("Knight.glb"))
    ops.make_character()
    knight = bpy.data.objects["Rig"]
    knight.location = (4, 0, 0)
    assert [obj for obj in scene.objects if obj.hitchpoint.kind == "CHARACTER"] == [knight]
    ops.add_cue(action="SIT", frame=5, subject="Rig", target="seat_1")
    ops.add_cue(action="DETACH", frame=65, subject="Rig")
    scene.frame_set(1)
    before = snapshot()

    assert ops.bake() == {"FINISHED"}

    assert messages() == ""
    assert where(knight, 4) == near((4, 0, 0), 0.01)
    seated = [
        np.linalg.inv(world(seat, frame)) @ world(knight) for frame in (64, 5, 40, 63, 22, 51)
    ]
    assert np.abs(np.array(seated) - seated[0]).max() < 1e-4
    hips = np.linalg.inv(seated[0])[:3, 3]
    assert hips == near((0, 0, 0.4), 0.15)
    assert world(knight, 63)[2, 2] < -0.99
    angle = loop_pose(64 / 24)[1]
    # The seat is off the car's origin, so it moves on a circle of its own.
    offset = (world(car, 65)[:3, :3] @ on_car)[1:]
    velocity = SPEED * np.array([0, -math.cos(angle), math.sin(angle)])
    velocity[1:] += SPEED / RADIUS * np.array([offset[1], -offset[0]])
    flight = (where(knight, 77, hips) - where(knight, 65, hips)) / 0.5 + (0, 0, G / 4)
    assert np.linalg.norm(flight - velocity) < 0.01 * SPEED
    assert where(knight, 145)[2] == near(0, 0.01) and world(knight)[2, 2] == near(1)
    assert where(knight, 140) == near(where(knight, 145))

    document = exported(ops.export_attachments)
    jsonschema.validate(document, schemas()["attachments"])
    [written] = by_name(document["bodies"])["body"]["seats"]
    assert written["name"] == "seat_1" and written["position"] == near(on_car, 1e-5)
    scenario = exported()
    jsonschema.validate(scenario, schemas()["scenario"])
    assert simulate(scenario).tracks["Rig"].position[-1] == near(where(knight, 145), 0.05)

    scene.frame_set(1)
    ops.clear_bake()
    assert snapshot() == before
