"""What Apply in version 0.1 wrote for a destroyed body: keys to no size, in a copy of its action.

A body of no size can't be read, so a bake sets those keys aside as it does an applied strip.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from bpy.types import Action, FCurve, Object

from ...core.scenario.kinds import Kind
from ..blender.animation import action_curves
from ..properties.objects import kind_of

_COPY = re.compile(r".* Baked(\.\d+)?")
_MUTED = "_hitchpoint_vanishing_muted"  # On the action.


def set_aside(obj: Object) -> bool:
    """Mutes the keys, and returns whether there were any."""
    action, curves = _vanishing(obj)
    if not (action and curves) or any(curve.mute for curve in curves):
        return False
    action[_MUTED] = True
    for curve in curves:
        curve.mute = True
        obj.delta_scale[curve.array_index] = curve.keyframe_points[0].co.y
    return True


def bring_back(obj: Object) -> None:
    """Has keys that were set aside play again."""
    action, curves = _vanishing(obj)
    if action and action.pop(_MUTED, None):
        for curve in curves:
            curve.mute = False


def leave_muted(objects: Iterable[Object]) -> None:
    """Leaves keys that were set aside muted for good, since a new Apply has replaced them."""
    for action, _ in map(_vanishing, objects):
        if action:
            action.pop(_MUTED, None)


def _vanishing(obj: Object) -> tuple[Action | None, list[FCurve]]:
    data = obj.animation_data
    if not (data and data.action and data.action.is_editable and kind_of(obj) == Kind.BODY):
        return None, []
    if not _COPY.fullmatch(data.action.name):
        return None, []
    curves = action_curves(data.action, data.action_slot)
    scales = (each for each in curves if each.data_path == "delta_scale" and each.keyframe_points)
    return data.action, [
        curve
        for curve in scales
        if curve.keyframe_points[0].co.y and not curve.keyframe_points[-1].co.y
    ]
