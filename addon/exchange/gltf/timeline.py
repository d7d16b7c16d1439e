"""Objects' motion on the timeline, as one animation with a key for each tick.

Blender's exporter keys whole frames. Between those a body would keep one speed, and so throw its
riders and load its joints differently from the preview.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np
from bpy.types import Object

from ....core.math.arrays import Array
from ....core.scenario.kinds import Kind
from ...blender.units import Timeline
from ...scene.instances import ObjectInstance
from ...scene.matrices import are_sound, decompose
from ...scene.sampler import Sampler
from ...scene.snapshot import SceneSnapshot
from .file_space import FileSpace
from .nodes import Node, accessor, blank, exporter_module, local_matrix

NAME = "Timeline"
_STILL = 1e-5


class VNode(Protocol):
    """What the exporter keeps for an object or a bone."""

    blender_object: Object | None
    blender_bone: object
    parent_uuid: str | None
    children: list[str]
    node: Node
    keep_tag: bool


class _Target(Protocol):
    node: Node
    path: str


class _Channel(Protocol):
    sampler: object
    target: _Target


class Animation(Protocol):
    """One of the exporter's animations. A channel's sampler is an index into `samplers`."""

    name: str
    channels: list[_Channel]
    samplers: list[object]


class _Mover(NamedTuple):
    item: ObjectInstance
    parent: ObjectInstance | None
    node: Node


def _moves(mover: _Mover) -> bool:
    """Returns whether an object moves on its parent in the file, for an engine to play."""
    item, obj = mover.item, mover.item.obj
    if item.kind == Kind.BODY and item.settings.motion != "KINEMATIC":
        return False
    on_a_bone = obj.parent_type == "BONE" and mover.parent and mover.parent.obj == obj.parent
    return not on_a_bone and item.may_move(within=mover.parent)


def add_motion(
    snapshot: SceneSnapshot, vnodes: Mapping[str, VNode], file: FileSpace, into: Animation | None
) -> Animation | None:
    """Returns an animation of all that moves, or None if it is empty. It replaces their keys in `into`."""
    movers = list(filter(_moves, _objects(snapshot, vnodes)))
    io = exporter_module("com.gltf2_io")
    animation: Animation = into or blank(io.Animation, channels=[], samplers=[])
    animation.name = NAME
    times, locals_ = _sampled(snapshot, movers) if movers else (np.zeros(0), [])
    for mover, local in zip(movers, locals_, strict=True):
        if np.ptp(local, axis=0).max() < _STILL or not are_sound(local):
            continue
        node = mover.node
        matrices = file.converted(local @ np.linalg.inv(local[0])) @ local_matrix(node)
        rotations, scales = decompose(matrices, np.sign(node.scale or np.ones(3)))
        flips = np.sign((rotations[1:] * rotations[:-1]).sum(1) + 1e-12)
        rotations[1:] *= np.cumprod(flips)[:, None]
        tracks = {"translation": matrices[:, :3, 3], "rotation": rotations}
        if np.ptp(scales, axis=0).max() > 10 * _STILL:
            tracks["scale"] = scales
        animation.channels = [
            each
            for each in animation.channels
            if each.target.node is not node or each.target.path == "weights"
        ]
        for path, values in tracks.items():
            keys = accessor(times, "SCALAR"), accessor(values, f"VEC{values.shape[1]}")
            animation.samplers.append(
                blank(io.AnimationSampler, input=keys[0], output=keys[1], interpolation="LINEAR")
            )
            target = blank(io.AnimationChannelTarget, node=node, path=path)
            index = len(animation.samplers) - 1
            animation.channels.append(blank(io.AnimationChannel, sampler=index, target=target))
    return animation if animation.channels else None


def _objects(snapshot: SceneSnapshot, vnodes: Mapping[str, VNode]) -> list[_Mover]:
    """Returns each object's node, with the nearest object above it that is in the file."""
    found = []
    pending: list[tuple[VNode, ObjectInstance | None]] = [
        (each, None) for each in vnodes.values() if each.parent_uuid is None
    ]
    for vnode, parent in pending:
        obj, item = vnode.blender_object, None
        if isinstance(obj, Object) and vnode.blender_bone is None:
            item = snapshot.items.find_under(obj.original or obj, parent)
        if item and vnode.node:
            found.append(_Mover(item, parent, vnode.node))
        pending += [(vnodes[child], item or parent) for child in vnode.children]
    return found


def _sampled(snapshot: SceneSnapshot, movers: list[_Mover]) -> tuple[Array, list[Array]]:
    """Returns the keys' times, and each mover's matrices on its parent.

    A cycle that is made to loop in Blender closes one frame after the last, so that is kept if it does.
    """
    timeline = Timeline.of(snapshot.scene)
    frames = timeline.tick_frames()
    frames = np.append(frames[frames < timeline.last - 1e-3], [timeline.last, timeline.last + 1])
    items = list({each: None for mover in movers for each in mover[:2] if each})
    rows = []
    with Sampler(snapshot.scene, snapshot.view_layer, items) as sampler:
        for frame in frames.tolist():
            sampler.go(frame)
            rows.append(sampler.matrices(items))
    world = dict(zip(items, np.swapaxes(rows, 0, 1), strict=True))
    local = [np.linalg.pinv(world[up]) @ world[own] if up else world[own] for own, up, _ in movers]
    closes = [all(np.abs(m[end] - m[0]).max() < 1e-3 for m in local) for end in (-2, -1)]
    count = len(frames) - (closes != [False, True])
    times = (frames[:count] - timeline.first) / timeline.fps
    return times, [each[:count] for each in local]
