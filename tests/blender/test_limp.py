"""Ragdolls on real rigs, and keyed bodies that are handed to the simulation."""

import bpy
import numpy as np
import pytest
from builders import G, near
from hand_scenes import click, imported, mannequin
from scenes import (
    animate,
    body,
    character,
    configure,
    cube,
    floor,
    messages,
    motion,
    ops,
    point,
    where,
)


def skin(who, frame):
    bpy.context.scene.frame_set(frame)
    graph, points = bpy.context.evaluated_depsgraph_get(), []
    for obj in (who, *who.children_recursive):
        if obj.type == "MESH" and (obj.find_armature() or obj == who):
            shown = obj.evaluated_get(graph)
            points += [shown.matrix_world @ vertex.co for vertex in shown.data.vertices]
    return np.array(points)


def bone_lengths(rig):
    bones = (
        bone
        for bone in rig.pose.bones
        if bone.parent and bone.constraints and bone.parent.constraints
    )
    return np.array([(bone.head - bone.parent.head).length for bone in bones])


@pytest.mark.parametrize(
    "name",
    [
        "mannequin",
        "Knight.glb",
        "rigs/Mannequiny.glb",
        "rigs/GodotRobot.glb",
        "rigs/KenneySoldier.glb",
    ],
)
def test_a_rig_falls_lies_on_its_skin_and_gets_up(scene, name):
    scene.frame_end = 160
    floor()
    who, rig = (mannequin("Ann"),) * 2 if name == "mannequin" else imported(name)
    if rig.animation_data:
        rig.animation_data.action = None
    height = who.hitchpoint.character.height
    click(ops.go_limp, 5, who)
    ops.add_cue(action="PUSH", frame=5, subject=who.name, impulse=(100 * height, 100 * height, 0))
    click(ops.get_up, 100, who)
    ops.bake()
    scene.frame_set(6)
    lengths = bone_lengths(rig)
    lying = skin(who, 99)
    assert bone_lengths(rig) == near(lengths, 2e-3 * float(height) / rig.matrix_world.col[0].length)
    neck = rig.matrix_world @ rig.pose.bones[who.hitchpoint.character.bones.head].head
    assert abs(lying[:, 2].min()) < 0.04 * height and neck.z < 0.45 * height
    assert skin(who, 160)[:, 2] == near(skin(who, 1)[:, 2], 0.01 * height)
    assert "refused" not in messages()


def test_a_character_with_no_rig_topples_whole(scene):
    scene.frame_end = 80
    floor()
    who = character(location=(0, 0, 1.2), rotation_euler=(0, 0, 0.5))
    click(ops.go_limp, 2, who)
    ops.add_cue(action="PUSH", frame=2, subject="Rider", impulse=(500, 0, 0))
    ops.bake()
    assert np.ptp(skin(who, 80)[:, 2]) == near(0.6, 0.02) and skin(who, 80)[:, 2].min() == near(
        0, 0.01
    )


def crash():
    floor()
    body(cube("Wall", (1, 6, 0.35), location=(16, 0, 0.175)), "STATIC")
    car = animate(cube("Car", (2, 1.2, 0.5)), "location", {1: (0, 0, 0.26), 49: (24, 0, 0.26)})
    body(car, "KINEMATIC", mass=800, friction=0)
    lamp = body(cube("Lamp", (0.1,) * 3, location=(-0.9, 0, 0.4), parent=car), "KINEMATIC")
    configure(point("Seat", car, (0, 0, 0.65), rotation_euler=(0, 0, 1.5708)), max_g=8)
    ops.add_cue(action="SIT", frame=1, subject=mannequin("Ann").name, target="Seat")
    ops.add_cue(action="MAKE_DYNAMIC", frame=20, subject="Car")
    return car, lamp


def test_a_keyed_car_is_handed_over_crashes_and_throws_its_rider(scene):
    car, lamp = crash()
    keyed = motion(car, range(1, 20))
    ops.bake()
    assert messages() == "" and motion(car, range(1, 20)) == near(keyed, 1e-5)
    assert where(car, 25)[0] == near(12, 0.02) and where(car, 49)[0] < 15
    assert where(lamp, 49) == near(where(car, 49, (-0.9, 0, 0.4)), 1e-4)
    assert [event.type for event in scene.hitchpoint.events][1:] == [
        "make_dynamic",
        "eject",
        "detach",
        "ragdoll",
    ]
    first, middle, last = (skin(bpy.data.objects["Ann"], frame).mean(0) for frame in (32, 34, 36))
    assert (last - first)[0] * 6 == near(12, 0.5) and (first - 2 * middle + last)[2] * 144 == near(
        -G, 3
    )


def test_applying_keeps_a_hand_over_and_a_ragdoll(scene):
    car, _ = crash()
    ops.bake()
    ann = bpy.data.objects["Ann"]
    shown = motion(car), skin(ann, 45)
    ops.apply_bake()
    assert not car.constraints and motion(car) == near(shown[0], 1e-3)
    assert skin(ann, 45) == near(shown[1], 2e-3)
    ops.bake()
    assert motion(car) == near(shown[0], 1e-3)
