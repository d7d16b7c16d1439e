"""Adding cues to the scene's list."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import InvalidValueError
from ...core.scenario.cues import ACTIONS, Cue
from ...core.settings.declaration import read_value, settings_of
from ...core.settings.value_types import suggestion
from ..blender import changes
from ..properties import markers
from ..properties.cues import can_be_subject, can_be_target
from ..properties.generate import label, value_of
from ..properties.objects import kind_of
from ..properties.scene import new_cue
from ..properties.versions import check_version


def add_cue(
    scene: Any, action: str, frame: int, subject: str, target: str, fields: Mapping[str, Any]
) -> None:
    """Objects go by name, and those in a collection instance by `Instancer/Object`."""
    check_version(scene)
    rules, title = ACTIONS[action.lower()], label(action.lower())
    takes = {*rules.takes, *rules.needs}
    for name, value in fields.items():
        if name.removesuffix("_euler") not in takes:
            raise InvalidValueError(f"a {title} cue doesn't take {name}; leave that out")
        if name in settings_of(Cue):
            setting = settings_of(Cue)[name]
            read_value(name, setting.value_type, value_of(setting, value, switched=True))
    if sum(name in fields or (name == "target" and bool(target)) for name in rules.needs) > 1:
        raise InvalidValueError(f"a {title} cue takes {' or '.join(rules.needs)}, but not both")
    if target and not rules.targets:
        raise InvalidValueError(f'a {title} cue has no target; leave out "{target}"')
    who, aim = _look_up(scene, subject), _look_up(scene, target)
    for role, (obj, _), fits, nouns in (
        ("subject", who, can_be_subject, rules.subjects),
        ("target", aim, can_be_target, rules.targets),
    ):
        # An object that is nothing yet may still be made the right thing before the bake.
        if obj and kind_of(obj) != "NONE" and not fits(action, obj):
            raise InvalidValueError(
                f'the {role} of a {title} cue must be a {" or ".join(nouns)}, which "{obj.name}" isn\'t'
            )
    cue = new_cue(scene)
    cue.action, cue.frame = action, frame
    (cue.subject, cue.subject_part), (cue.target, cue.target_part) = who, aim
    cue.keep_pose = not {"position", "rotation_euler"} & set(fields)
    for name, value in fields.items():
        setattr(cue, name, value)
    markers.add(cue)


def remove_cue(scene: Any, index: int) -> None:
    data = scene.hitchpoint
    data.cues.remove(index)
    data.active_cue_index = max(min(data.active_cue_index, len(data.cues) - 1), 0)
    changes.setting_changed(data, None)
    markers.sync(scene)


def move_cue(scene: Any, step: int) -> None:
    data = scene.hitchpoint
    index = data.active_cue_index + step
    if 0 <= index < len(data.cues):
        data.cues.move(data.active_cue_index, index)
        data.active_cue_index = index
        changes.setting_changed(data, None)


def points_at_nothing(cue: Any, view_layer: Any) -> str:
    """The role, if any, that a cue needs and that is empty, deleted or excluded."""
    action = ACTIONS[cue.action.lower()]
    needs_target = action.needs == ("target",) or bool(action.targets and cue.target)
    for role in ("subject", "target") if needs_target else ("subject",):
        obj = getattr(cue, role)
        if obj is None or obj.name not in view_layer.objects:
            return role
    return ""


def _look_up(scene: Any, name: str) -> tuple[Any, str]:
    if not name:
        return None, ""
    if name in scene.objects:
        return scene.objects[name], ""
    for obj in scene.objects:
        if obj.instance_type == "COLLECTION" and name.startswith(obj.name + "/"):
            return obj, name.removeprefix(obj.name + "/")
    hint = suggestion(name, scene.objects.keys())
    raise InvalidValueError(f'there is no object "{name}" in the scene{hint}')


def guess_roles(action: str, active: Any, selected: list[Any]) -> tuple[str, str]:
    """The names of a subject and a target from the selection, the active object first."""
    objects = sorted(selected, key=lambda obj: obj != active)
    subject = next((obj for obj in objects if can_be_subject(action, obj)), None)
    target = next((obj for obj in objects if obj != subject and can_be_target(action, obj)), None)
    return subject.name if subject else "", target.name if target else ""
