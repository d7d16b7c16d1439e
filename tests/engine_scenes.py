"""Untidy scenes to export, and a check of where a point has arrived in an engine."""

from fbx_files import moved
from scenes import *

# The two axes of each kind that a mirror leaves as they are drawn.
KEPT = {"SEAT": (1, 2), "SOCKET": (2, 1), "GRAB": (0, 2)}


def assert_is_at(found, point, change, unit=1.0, matrix=None):
    """A matrix in an engine has the point's place, no scale, and the first axis that its kind keeps."""
    matrix = world(point) if matrix is None else matrix
    size = np.abs(change[:3, :3]).max()
    assert found[:3, 3] == near(moved(change, matrix[:3, 3] * unit), 1e-4 * size)
    assert found[:3, :3].T @ found[:3, :3] == near(np.eye(3), 1e-4)
    assert np.linalg.det(found) > 0
    axes = change[:3, :3] / size
    forward = KEPT[point.hitchpoint.kind][0]
    wanted = axes @ matrix[:3, forward] / np.linalg.norm(matrix[:3, forward])
    assert found[:3, :3] @ axes[:, forward] == near(wanted, 1e-4)


def untidy():
    """A mirrored, stretched car under a turned empty, with a part, and a sheared body on it."""
    top = add("Top", None, (3, -2, 1), rotation_euler=(0.3, 0, 1), scale=(1, 2, 1))
    car = cube("Car.001", location=(1, 2, 3), parent=top, rotation_euler=(0.1, 0.2, 0.3))
    car.scale = -2, 1, 1.5
    wheel = cube("Wheel", (0.2, 0.4, 0.4), location=(1, 0, 0), parent=car)
    door = cube("Door", (1, 0.1, 2), location=(0, 1, 0), parent=car, rotation_euler=(0, 0, 0.7))
    body(car, "KINEMATIC", "HULL")
    body(door, "KINEMATIC", "HULL")
    turned = {"rotation_euler": (0.4, 0.2, 0.9)}
    points = [
        point("Driver", car, (0.2, 0.1, 0.5), **turned),
        point("Hub", add("Between", None, (0, 0.1, 0), wheel, **turned), (0, 0, 0.5), "SOCKET"),
        point("Handle", door, (0.4, 0, 0), "GRAB", **turned),
    ]
    return car, wheel, door, points


def instanced_walls():
    wall = body(cube("wall", (4, 1, 4), location=(20, 0, 0)), "STATIC")
    end = point("End", wall, (2, 0, 0), "SOCKET", rotation_euler=(0, 1, 0))
    kit = bpy.data.collections.new("Kit wall")
    kit.instance_offset = 20, 0, 0
    bpy.context.view_layer.update()
    inside = {obj: Matrix.Translation((-20, 0, 0)) @ obj.matrix_world for obj in (wall, end)}
    for obj in wall, end:
        bpy.context.scene.collection.objects.unlink(obj)
        kit.objects.link(obj)
    copies = [
        add("W", None, (x, 1, 0), instance_type="COLLECTION", instance_collection=kit, **more)
        for x, more in [(0, {}), (5, {"rotation_euler": (0, 0, 1)}), (9, {"scale": (-1, 2, 1)})]
    ]
    return wall, end, copies, {obj: np.array(matrix) for obj, matrix in inside.items()}


def skinned(scale=(1, 1, 1)):
    """Two bones with names that Unreal changes, a skin with a shape key, and a point in the hand."""
    rig = add(
        "Rig", bpy.data.armatures.new("Rig"), (1, 2, 0), rotation_euler=(0, 0, 0.5), scale=scale
    )
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    size = 1 / abs(scale[0])
    arm, hand = (rig.data.edit_bones.new(name) for name in ("mixamorig:Upper Arm", "hand.L"))
    arm.tail = hand.head = 0, 0, size
    hand.tail, hand.parent, hand.roll = (size, 0, 1.5 * size), arm, 0.4
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = cube("Skin", (size, size, 2 * size), (0, 0, size), parent=rig)
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    top = [vertex.index for vertex in skin.data.vertices if vertex.co.z > size]
    skin.vertex_groups.new(name="mixamorig:Upper Arm").add(range(8), 0.2, "REPLACE")
    skin.vertex_groups.new(name="hand.L").add(top, 0.6, "REPLACE")
    skin.shape_key_add(name="Basis")
    bulge = skin.shape_key_add(name="Bulge")
    bulge.data[0].co.x, bulge.value = -size, 0
    rig.pose.bones["hand.L"].rotation_quaternion = 0.9, 0.3, 0.1, 0.3
    on_bone = {"parent_type": "BONE", "parent_bone": "hand.L", "rotation_euler": (0.4, 0.2, 0.9)}
    return rig, skin, point("Palm", rig, (0.1 * size, 0.2 * size, 0), "SOCKET", **on_bone)
