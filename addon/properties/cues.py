"""A cue, as a scene stores it."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

import numpy as np
from bpy import props
from bpy.types import Context, Object, PropertyGroup

from ...core.math.arrays import Array
from ...core.math.transform import FACING
from ...core.scenario.cues import ACTIONS, USUAL_SPEED, Cue, cue_label
from ...core.scenario.kinds import Kind
from ..blender import changes
from . import markers
from .generate import STORED, SettingsGroup, from_settings
from .objects import kind_of

ACTION_ITEMS = [(do.upper(), cue_label(do), ACTIONS[do].help, at) for at, do in enumerate(ACTIONS)]
CUE_DEFAULTS = {"keep_pose": True, "value": True, "speed": USUAL_SPEED, "direction": FACING}
CUE_DEFAULTS |= {"motor": "velocity"}
# A take stores an action's place in this table: only append.
STEERING = (("walk", "velocity"), ("look", "direction"))
# In version 0.1 these took no target, and may still have one from an action that they had before.
AIMABLE = ("THROW", "PUT_DOWN", Kind.GRAB)
# Fields that count only while the checkbox beside them is ticked.
CHECKED = ("ease", "motor", "motor_target")
# Fields of a cue that aren't made from core's settings.
CUE_BY_HAND = ("time", "do", "subject", "target", "rotation")


def can_fill(role: str, action: str, obj: Object) -> bool:
    """Returns whether an object, or something that it instances, can be a cue's subject or target."""
    is_mark = action in ("WALK_TO", "THROW") or (
        action in ("ATTACH", "PUT_DOWN") and obj.type == "EMPTY"
    )
    if role == "target" and is_mark:
        return True  # It only marks a place.
    nouns = ACTIONS[action.lower()].nouns(role)
    return kind_of(obj).noun in nouns or (obj.instance_type == "COLLECTION" and bool(nouns))


def _part_property(role: str) -> object:
    return props.StringProperty(
        name="Inside",
        description=f"If the {role} is a collection instance: the name of the object within it",
        **STORED,
    )


_CUE_SWITCHES = {
    "ease": ("use_ease", True),
    "impulse": ("use_impulse", True),
    "velocity": ("use_impulse", False),
    "position": ("aimed", True),
    "motor": ("use_motor", True),
    "motor_target": ("use_motor_target", True),
}


def _frame_changed(cue: "HitchpointCue", context: Context) -> None:
    changes.setting_changed(cue, context)
    markers.follow(cue)


def _target_changed(cue: "HitchpointCue", context: Context) -> None:
    changes.setting_changed(cue, context)
    if cue.target:
        cue.aimed = True


@from_settings(
    Cue, skip=CUE_BY_HAND, switches=_CUE_SWITCHES, defaults=CUE_DEFAULTS, when_new={"avoid": True}
)
class HitchpointCue(SettingsGroup):
    """One entry of a scene's cue list."""

    action: props.EnumProperty(
        name="Action", description="What happens", items=ACTION_ITEMS, **STORED
    )
    frame: props.IntProperty(
        name="Frame",
        description="When it happens",
        default=1,
        **{**STORED, "update": _frame_changed},
    )
    uid: props.IntProperty(name="ID", description="What ties it to its marker", options={"HIDDEN"})
    mute: props.BoolProperty(name="Mute", description="Leave this cue out of the bake", **STORED)
    subject: props.PointerProperty(
        name="Subject",
        description="Who or what it happens to",
        type=Object,
        poll=lambda self, obj: can_fill("subject", self.action, obj),
        **STORED,
    )
    target: props.PointerProperty(
        name="Target",
        description="What it is aimed at",
        type=Object,
        poll=lambda self, obj: can_fill("target", self.action, obj),
        **{**STORED, "update": _target_changed},
    )
    subject_part: _part_property("subject")
    target_part: _part_property("target")
    rotation_euler: props.FloatVectorProperty(
        name="Rotation",
        description="How the character is turned on the body",
        subtype="EULER",
        **STORED,
    )
    use_impulse: props.BoolProperty(
        name="By Impulse",
        description="Throw with an impulse, so that heavy things go slower",
        **STORED,
    )
    aimed: props.BoolProperty(
        name="Aimed", description="Aim the grab, throw or put-down at a target or a place", **STORED
    )
    use_ease: props.BoolProperty(
        name="Ease", description="Blend into the pose over a time of this cue's own", **STORED
    )
    use_motor: props.BoolProperty(
        name="Motor", description="Change what the motor does", default=True, **STORED
    )
    use_motor_target: props.BoolProperty(
        name="Target", description="Change the motor's target", default=True, **STORED
    )


class HitchpointTake(PropertyGroup):
    """How a player walked and looked. Its "steering" item has rows of a frame, an action and a vector."""

    subject: props.PointerProperty(
        name="Character", description="Who was played", type=Object, **STORED
    )
    subject_part: _part_property("subject")
    mute: props.BoolProperty(
        name="Mute", description="Leave this take's steering out of the bake", **STORED
    )


def steering_of(take: HitchpointTake) -> Array:
    """Returns a take's rows: a frame, an index into `STEERING`, and a vector's three parts."""
    return np.array(take.get("steering", ()), float).reshape(-1, 5)


def target_of(cue: HitchpointCue) -> Object | None:
    """Returns a cue's target, if that counts as the cue is set now."""
    counts = ACTIONS[cue.action.lower()].targets and (cue.aimed or cue.action not in AIMABLE)
    target: Object | None = cue.target if counts else None
    return target


def fields_in_use(cue: HitchpointCue) -> list[str]:
    """Returns those of the fields that a cue's action can take that count as it is set now."""
    action = ACTIONS[cue.action.lower()]
    unused = {name for name in CHECKED if not getattr(cue, "use_" + name)}
    is_unaimed = cue.action in AIMABLE and not cue.aimed
    if is_unaimed or (cue.action != "ATTACH" and cue.target):
        unused.add("position")
    if cue.action == "SIT" and not cue.approach:
        unused |= {"speed"}
    if cue.action == "THROW":
        unused.add("velocity" if cue.use_impulse else "impulse")
        unused |= {"velocity", "impulse"} if cue.aimed else {"flight_time"}
    fields = (*action.needs, *action.takes)
    return [name for name in fields if name in cue.generated and name not in unused]


CLASSES: tuple[type, ...] = (HitchpointCue, HitchpointTake)
