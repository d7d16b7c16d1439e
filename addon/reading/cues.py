"""The scene's cue list as core's cues."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.errors import InvalidValueError
from ...core.math.transform import from_euler, vec
from ...core.scenario.cues import ACTIONS, Cue
from ...core.scenario.problems import Problem
from ...core.settings.declaration import settings_of
from ...core.settings.value_types import suggestion, within
from ..properties.cues import STEERING, fields_in_use, steering_of
from ..properties.generate import label, value_of
from ..properties.objects import noun_of
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def read_cues(reader: SceneReader, taking_part: Mapping[str, object]) -> list[Cue]:
    cues = [
        cue
        for take in reader.scene.hitchpoint.takes
        if not take.mute
        for cue in _steering(reader, take)
    ]
    for number, stored in enumerate(reader.scene.hitchpoint.cues, 1):
        if not stored.mute:
            title = f"cue {number} ({label(stored.action.lower())} at frame {stored.frame})"
            try:
                cues.append(_cue(reader, stored, title, taking_part))
            except InvalidValueError as error:
                raise within(title, error) from None
    return cues


def _steering(reader: SceneReader, take: Any) -> Iterator[Cue]:
    """A take whose character is gone steers no one."""
    try:
        player = _resolve(reader, take, "subject", ("character",))
    except InvalidValueError:
        return
    if player is None or player.kind != "CHARACTER":
        return
    for frame, action, *vector in steering_of(take).tolist():
        if frame <= reader.timeline.last:
            do, field = STEERING[int(action)]
            time = max(reader.timeline.time_of(frame), 0.0)
            yield Cue.from_dict({"time": time, "do": do, "subject": player.name, field: vector})


def _cue(reader: SceneReader, stored: Any, title: str, taking_part: Mapping[str, object]) -> Cue:
    do = stored.action.lower()
    action = ACTIONS[do]
    subject = _resolve(reader, stored, "subject", action.subjects)
    if subject is None:
        raise InvalidValueError("it has no subject; pick one in the cue list, or remove the cue")
    target = _resolve(reader, stored, "target", action.targets) if action.targets else None
    fields = _fields(stored)
    if do == "walk_to" and target and target.kind == "NONE":
        # A plain object is only a mark on the ground.
        fields["position"], target = reader.pose_on(None, target, "SEAT").position, None
    goal = target.name if target else None
    if do == "attach":
        target, goal, fields = _attach(reader, stored, target, fields)
    for role, item, nouns in (
        ("subject", subject, action.subjects),
        ("target", target, action.targets),
    ):
        if item and noun_of(item.kind) not in nouns:
            raise InvalidValueError(
                f'its {role}, "{item.name}", isn\'t a {" or ".join(nouns)}; make it one or pick another'
            )
        if item and item.name not in taking_part:
            raise InvalidValueError(
                f"its {role}, {item.label}, isn't under a body; parent it to one"
            )
    time = reader.timeline.time_of(stored.frame)
    if time < 0:
        message = f"{title} is before the scene's first frame, so it happens on that frame"
        reader.problems.append(Problem(subject.name, message))
    return Cue(
        time=max(time, 0.0),
        do=do,
        subject=subject.name,
        target=goal,
        **fields,
    )


def _fields(stored: Any) -> dict[str, Any]:
    return {
        name: value_of(settings_of(Cue)[name], getattr(stored, name), switched=True)
        for name in fields_in_use(stored)
    }


def _resolve(
    reader: SceneReader, stored: Any, role: str, nouns: tuple[str, ...]
) -> ObjectInstance | None:
    obj, part = getattr(stored, role), getattr(stored, role + "_part")
    if obj is None:
        return None
    item = reader.items.pointed_at(obj, f"its {role}")
    if obj.instance_type != "COLLECTION" or (not part and noun_of(item.kind) in nouns):
        return item
    inside = {
        other.name.removeprefix(item.name + "/"): other
        for other in reader.items.all
        if other.instancer and other.outermost is item
    }
    fitting = [name for name, other in inside.items() if noun_of(other.kind) in nouns]
    if part in inside or (not part and len(fitting) == 1):
        return inside[part or fitting[0]]
    if part or fitting:
        hint = suggestion(part, fitting) or f"; set Inside to one of: {', '.join(fitting)}"
        raise InvalidValueError(f'its {role} must be one object inside "{item.name}"{hint}')
    return item


def _attach(
    reader: SceneReader, stored: Any, target: ObjectInstance | None, fields: dict[str, Any]
) -> tuple[ObjectInstance, str | None, dict[str, Any]]:
    """To a body it keeps its pose, unless given one. To an empty it takes the empty's."""
    if target is None:
        raise InvalidValueError("it has no target; pick a body, or an empty on one")
    if target.kind == "BODY":
        if stored.keep_pose:
            return (
                target,
                target.name,
                {name: value for name, value in fields.items() if name != "position"},
            )
        turn = from_euler(vec(map(math.degrees, stored.rotation_euler)))
        return target, target.name, {**fields, "rotation": turn}
    body = target.nearest("BODY")
    if body is None:
        raise InvalidValueError(
            f'its target, "{target.name}", is neither a body nor under one; make it a body'
        )
    on, pose = reader.anchor(body, target, "SEAT")
    return body, on, {**fields, "keep_pose": False, **pose._asdict()}
