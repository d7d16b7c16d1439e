"""The ways that an artist may have animated a rig, each as a function that does it to one."""

import bpy
from scenes import (
    add,
    animate,
    installed,
)


def kick(rig, frames=(-20, 150)):
    thigh = rig.pose.bones["thigh_l"]
    thigh.rotation_mode = "XYZ"
    animate(thigh, "rotation_euler", dict(zip(frames, [(0, 0, 0), (1, 0, 0.2)], strict=True)))
    return rig.animation_data


def push_down(data, name):
    track = data.nla_tracks.new()
    track.name = name
    track.strips.new(name, int(data.action.frame_range[0]), data.action)
    data.action = None
    return track


def active_action(rig):
    kick(rig)
    animate(rig, "location", {1: (2, 2, 0), 100: (2, 2, 0), 150: (9, 9, 0)})


def cyclic_action(rig):
    kick(rig, (1, 12))
    for curve in installed("addon.blender.animation").all_curves(rig):
        curve.modifiers.new("CYCLES")


def blended_action(rig):
    data = kick(rig)
    push_down(data, "Under")
    kick(rig, (60, 5))
    data.action_blend_type, data.action_influence = "COMBINE", 0.5


def influence_that_does_nothing(rig):
    animate(rig.pose.bones["pelvis"], "scale", {1: (1.1,) * 3, 150: (1.2,) * 3})
    rig.animation_data.action_influence = 0.5


def soloed_track(rig):
    solo = push_down(kick(rig), "Solo")
    push_down(kick(rig, (60, 5)), "Other")
    kick(rig, (3, 4))
    solo.is_solo = True


def muted_track(rig):
    push_down(kick(rig), "Playing")
    push_down(kick(rig, (60, 5)), "Muted").mute = True


def nla_off(rig):
    push_down(kick(rig), "Unused")
    kick(rig, (60, 5)).use_nla = False


def second_slot_of_a_shared_action(rig):
    action = animate(add("Other"), "location", {1: (0, 0, 0), 9: (1, 1, 1)}).animation_data.action
    data = rig.animation_data_create()
    data.action = action
    data.action_slot = action.slots.new("OBJECT", "Rig")
    kick(rig)


def constraints(rig):
    kick(rig)
    limit = rig.pose.bones["thigh_l"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x, limit.min_x, limit.max_x, limit.owner_space = True, -0.3, 0.3, "LOCAL"
    rig.pose.bones["calf_r"].constraints.new("DAMPED_TRACK").target = add("Aim", None, (3, 1, 0))
    ceiling = rig.constraints.new("LIMIT_LOCATION")
    ceiling.use_max_z, ceiling.max_z = True, 0.1
    animate(ceiling, "enabled", {1: True, 120: False}, "CONSTANT")


def half_ik_with_stretch(rig):
    solver = rig.pose.bones["foot_l"].constraints.new("IK")
    solver.target, solver.chain_count = add("Goal", None, (2.3, 1.5, 0.3)), 3
    solver.influence, rig.pose.bones["calf_l"].ik_stretch = 0.5, 0.1
    kick(rig)


def unkeyed_pose_in_other_modes(rig):
    active_action(rig)
    bones = rig.pose.bones
    bones["thigh_r"].rotation_mode, bones["calf_r"].rotation_mode = "AXIS_ANGLE", "ZYX"
    bones["thigh_r"].rotation_axis_angle, bones["calf_r"].rotation_euler = (0.4, 1, 0, 0), (1, 0, 0)
    bones["calf_l"].rotation_quaternion, rig.rotation_euler = (0.8, 0.6, 0, 0), (0, 0, 1)
    rig.data.bones["thigh_r"].use_inherit_rotation = False
    rig.data.bones["pelvis"].use_local_location = False


def hidden_under_a_moving_parent(rig):
    rig.parent = animate(
        add("Parent", scale=(1.1,) * 3), "location", {1: (0, 0, 0), 150: (5, 0, 0)}
    )
    kick(rig)


def remapped_time(rig):
    active_action(rig)
    bpy.context.scene.render.frame_map_new = 130


AUTHORS = [
    active_action,
    cyclic_action,
    blended_action,
    influence_that_does_nothing,
    soloed_track,
    muted_track,
    nla_off,
    second_slot_of_a_shared_action,
    constraints,
    half_ik_with_stretch,
    unkeyed_pose_in_other_modes,
    hidden_under_a_moving_parent,
    remapped_time,
]
