"""A whole ride on imported models that our own code builds, so that a plain clone runs it."""

import math

import bpy
import jsonschema
import numpy as np
import pytest
from builders import G, near
from gltf_files import write
from outside import validator_errors
from own_models import HEIGHT, car_file, figure_file
from rigs import found_bones
from scenes import *

from hitchpoint.core import simulate
from hitchpoint.core.schemas.generate import schemas

ON_CAR = (0.25, -0.09, 0.06)
START, VELOCITY = np.array((0, 0, 3)), np.array((0, -4, 1))
SITS, LETS_GO, END = 5, 37, 121


@pytest.fixture
def ride(scene, tmp_path):
    """The car climbs in a straight line, and rolls right over in its first second."""
    car_path, figure_path = car_file(tmp_path, ON_CAR), figure_file(tmp_path)
    scene.frame_end = END
    floor()
    bpy.ops.import_scene.gltf(filepath=car_path)
    car, seat = bpy.data.objects["body"], bpy.data.objects["seat_1"]
    car.rotation_mode = "XYZ"
    animate(car, "location", {1: START, END: START + VELOCITY * (END - 1) / 24})
    animate(car, "rotation_euler", {1: (0, 0, 0), 25: (0, math.tau, 0)})
    select(car)
    ops.make_body(motion="KINEMATIC")
    select(seat, car)
    ops.make_point(kind="SEAT")
    bpy.ops.import_scene.gltf(filepath=figure_path)
    ops.make_character()
    rider = bpy.data.objects["Rig"]
    rider.location = (4, 0, 0)
    ops.add_cue(action="SIT", frame=SITS, subject="Rig", target="seat_1")
    ops.add_cue(action="DETACH", frame=LETS_GO, subject="Rig")
    ops.add_cue(action="DESTROY", frame=LETS_GO, subject="body")
    scene.frame_set(1)
    return seat, rider


def test_the_figure_rolls_over_lets_go_lands_and_the_seat_is_exported(scene, ride):
    seat, rider = ride
    before = snapshot()

    assert ops.bake() == {"FINISHED"}

    assert messages() == "" and where(rider, SITS - 1) == near((4, 0, 0), 0.01)
    seated = [np.linalg.inv(world(seat, frame)) @ world(rider) for frame in range(SITS, LETS_GO)]
    assert np.abs(np.array(seated) - seated[0]).max() < 1e-4
    hips = np.linalg.inv(seated[0])[:3, 3]
    assert hips == near((0, 0, HEIGHT / 2), 0.15) and world(rider, 13)[2, 2] < -0.99
    flight = (where(rider, LETS_GO + 12, hips) - where(rider, LETS_GO, hips)) / 0.5
    assert flight == near(VELOCITY - (0, 0, G / 4), 0.05)
    assert where(rider, END)[2] == near(0, 0.01) and world(rider)[2, 2] == near(1)
    assert where(rider, END - 5) == near(where(rider, END))

    document = exported(ops.export_attachments)
    jsonschema.validate(document, schemas()["attachments"])
    [written] = by_name(document["bodies"])["body"]["seats"]
    assert written["name"] == "seat_1" and written["position"] == near(ON_CAR, 1e-5)
    assert simulate(exported()).tracks["Rig"].position[-1] == near(where(rider, END), 0.05)

    scene.frame_set(1)
    ops.clear_bake()
    assert snapshot() == before


def test_the_skin_bends_to_the_seat_while_its_own_animation_goes_on(scene, ride):
    seat, rider = ride
    bones = found_bones(rider)

    def wave(frame):
        scene.frame_set(frame)
        arm, hand = (rider.pose.bones[bones[role]] for role in ("right_upper_arm", "right_hand"))
        return np.array(arm.matrix.inverted() @ hand.matrix)

    def thigh_skin():
        """Its corners, from the seat."""
        skin = bpy.data.objects["Skin"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        group = skin.vertex_groups[bones["left_thigh"]].index
        points = [(*v.co, 1) for v in skin.data.vertices if v.groups[0].group == group]
        return (points @ (np.linalg.inv(world(seat)) @ world(skin)).T)[:, :3]

    assert wave(1) != near(own := wave(30), 0.1)
    ops.bake()
    assert wave(30) == near(own, 1e-3)
    thigh = thigh_skin()
    assert thigh[:, 1].min() < -0.4 and np.ptp(thigh[:, 2]) < 0.25
    assert thigh[:, 2].min() == near(0, 0.06)


def test_the_validator_accepts_the_baked_ride(ride, tmp_path):
    ops.bake()
    document = write(tmp_path / "ride.gltf")
    assert "OMI_seat" in document["extensionsUsed"] and document["skins"]
    write(tmp_path / "ride.glb")
    assert validator_errors(tmp_path / "ride.glb") == []
