"""The scene's cue list as core's cues."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from bpy.types import PropertyGroup

from ...core.errors import InvalidValueError
from ...core.math.transform import from_euler, vec
from ...core.scenario.cues import ACTIONS, Cue, cue_label
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.problems import Problem
from ...core.settings.declaration import settings_of
from ...core.settings.value_types import suggestion, within
from ..properties.cues import (
    STEERING,
    HitchpointCue,
    HitchpointTake,
    fields_in_use,
    steering_of,
    target_of,
)
from ..properties.generate import value_of
from ..scene.instances import ObjectInstance, ObjectInstances
from .mounts import moving_mark
from .reader import SceneReader


def read_cues(reader: SceneReader) -> list[Cue]:
    """Returns the cues of the scene's takes and then of its cue list, less those that are muted."""
    takes = (take for take in reader.scene.hitchpoint.takes if not take.mute)
    cues = [cue for take in takes for cue in _steering(reader, take)]
    for number, stored in enumerate(reader.scene.hitchpoint.cues, 1):
        if not stored.mute:
            title = cue_title(number, stored)
            try:
                cues.append(_cue(reader, stored, title))
            except InvalidValueError as error:
                raise within(title, error) from None
    return cues


def _steering(reader: SceneReader, take: HitchpointTake) -> Iterator[Cue]:
    """Yields a take's walk and look cues. A take whose character is gone steers no one."""
    try:
        player = _resolve(reader.items, take, "subject", ("character",))
    except InvalidValueError:
        return
    if player is None or player.kind != Kind.CHARACTER:
        return
    for frame, action, *vector in steering_of(take).tolist():
        if frame <= reader.timeline.last:
            do, field = STEERING[int(action)]
            time = max(reader.timeline.time_of(frame), 0.0)
            yield Cue.from_dict({"time": time, "do": do, "subject": player.name, field: vector})


def cue_title(number: int, stored: HitchpointCue) -> str:
    """Returns what messages call a cue. `number` counts from 1."""
    return f"cue {number} ({cue_label(stored.action.lower())} at frame {stored.frame})"


def resolve_roles(
    items: ObjectInstances, stored: HitchpointCue
) -> tuple[ObjectInstance, ObjectInstance | None]:
    """Returns a stored cue's subject and target, or raises what is wrong with them."""
    do = stored.action.lower()
    action = ACTIONS[do]
    subject = _resolve(items, stored, "subject", action.subjects)
    if subject is None:
        raise InvalidValueError("it has no subject; pick one in the cue list, or remove the cue")
    if subject.kind.noun not in action.subjects:
        raise _wrong_kind("subject", do, subject.name)
    target = _resolve(items, stored, "target", action.targets) if target_of(stored) else None
    is_mark = target and target.kind == Kind.NONE and do in ("walk_to", "throw", "put_down")
    if do == "attach":
        if target is None:
            raise InvalidValueError("it has no target; pick a body, or an empty on one")
        if target.owner(Kind.BODY) is None:
            raise InvalidValueError(
                f'its target, "{target.name}", is neither a body nor under one; make it a body'
            )
    elif do == "give" and target is None:
        raise InvalidValueError("it has no target; pick the grabber that takes the item")
    elif target and not is_mark and target.kind.noun not in action.targets:
        raise _wrong_kind("target", do, target.name)
    return subject, target


def _cue(reader: SceneReader, stored: HitchpointCue, title: str) -> Cue:
    do = stored.action.lower()
    subject, target = resolve_roles(reader.items, stored)
    fields: dict[str, Any] = {
        name: value_of(settings_of(Cue)[name], getattr(stored, name), name != "flight_time")
        for name in fields_in_use(stored)
    }
    if target and do == "attach":
        fields = _attach_fields(reader, stored, target, fields)
        target = None
    elif target and target.kind == Kind.NONE:  # A plain object is only a mark.
        if do == "throw" and (mount := moving_mark(reader, target)):
            fields["target"] = mount.name
        else:
            fields["position"] = reader.pose_on(None, target, Kind.SEAT).position
        target = None
    elif target:
        fields["target"] = target.name
    for role, item in (("subject", subject), ("target", target)):
        if item and item.kind in POINT_KINDS and item not in reader.entities:
            raise InvalidValueError(
                f"its {role}, {item.label}, isn't under a body; parent it to one"
            )
    time = reader.timeline.time_of(stored.frame)
    if time < 0:
        message = f"{title} is before the scene's first frame, so it happens on that frame"
        reader.problems.append(Problem(subject.name, message))
    return Cue(time=max(time, 0.0), do=do, subject=subject.name, **fields)


def _resolve(
    items: ObjectInstances, stored: PropertyGroup, role: str, nouns: tuple[str, ...]
) -> ObjectInstance | None:
    """Returns what a subject or target pointer means, looking inside a collection instance."""
    obj, part = getattr(stored, role), getattr(stored, role + "_part")
    if obj is None:
        return None
    item = items.pointed_at(obj, f"its {role}")
    if obj.instance_type != "COLLECTION" or (not part and item.kind.noun in nouns):
        return item
    inside = {
        other.name.removeprefix(item.name + "/"): other
        for other in items.all
        if other.instancer and other.outermost is item
    }
    fitting = [name for name, other in inside.items() if other.kind.noun in nouns]
    if part in inside or (not part and len(fitting) == 1):
        return inside[part or fitting[0]]
    if part and not fitting:
        raise InvalidValueError(f'"{item.name}" no longer has its {role}, "{part}"; pick another')
    if fitting:
        hint = suggestion(part, fitting) or f"; set Inside to one of: {', '.join(fitting)}"
        raise InvalidValueError(f'its {role} must be one object inside "{item.name}"{hint}')
    return item


def _attach_fields(
    reader: SceneReader, stored: HitchpointCue, target: ObjectInstance, fields: dict[str, object]
) -> dict[str, object]:
    """Returns an attach cue's fields.

    On a body the character keeps its pose, unless given one. On an empty it takes the empty's.
    """
    if target.kind != Kind.BODY:
        body, pose = reader.anchor(target.nearest(Kind.BODY), target, Kind.SEAT)
        return {**fields, "target": body, "keep_pose": False, **pose._asdict()}
    if stored.keep_pose:
        return {**fields, "target": target.name, "position": None}
    rotation = from_euler(vec(map(math.degrees, stored.rotation_euler)))
    return {**fields, "target": target.name, "rotation": rotation}


def _wrong_kind(role: str, do: str, name: str) -> InvalidValueError:
    """Returns the error for a subject or target that the action can't take."""
    wanted = " or ".join(ACTIONS[do].nouns(role))
    return InvalidValueError(
        f'its {role}, "{name}", isn\'t a {wanted}; make it one or pick another'
    )
