"""Characters in Blender, one-click cues for them, and measures of how they hold things."""

import bpy
import numpy as np
from scenes import asset, motion, ops, select, world


def mannequin(name, location=(0, 0, 0), heading=0):
    ops.add_mannequin()
    rig = bpy.context.object
    rig.name, rig.location, rig.rotation_euler.z = name, location, heading
    return rig


def imported(name):
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=asset(name), disable_bone_shape=True)
    new = [obj for obj in bpy.data.objects if obj not in before]
    select(*(obj for obj in new if obj.parent is None))
    ops.make_character()
    who = next(obj for obj in new if obj.hitchpoint.kind == "CHARACTER")
    return who, next(obj for obj in new if obj.type == "ARMATURE")


def click(operator, frame, *selected):
    bpy.context.scene.frame_set(frame)
    select(*selected)
    assert operator() == {"FINISHED"}
    return bpy.context.scene.hitchpoint.cues[-1]


def slip(holder, item, frames):
    """The most (m) that points a metre out on an item move on its holder."""
    relative = np.linalg.inv(motion(holder, frames)) @ motion(item, frames)
    return np.abs(relative - relative[0]).max() * np.linalg.norm(world(holder)[:3, 0])


def jerk(obj, frames):
    return np.linalg.norm(np.diff(motion(obj, frames)[:, :3, 3], 2, axis=0), axis=1).max()
