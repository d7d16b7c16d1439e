"""Adding, removing and moving the cues in the scene's list."""

from __future__ import annotations

from collections.abc import Mapping

from bpy.types import Context, Object, Scene

from ...core.errors import InvalidValueError
from ...core.scenario.cues import ACTIONS, Cue, check_fields
from ...core.scenario.kinds import Kind
from ...core.settings.declaration import read_value, settings_of
from ...core.settings.value_types import suggestion
from ..blender import changes
from ..properties import markers
from ..properties.cues import AIMABLE, HitchpointCue, can_fill
from ..properties.generate import label, value_of
from ..properties.objects import is_hand, kind_of
from ..properties.scene import new_cue
from ..properties.versions import check_version
from ..reading.cues import resolve_roles
from ..scene.snapshot import SceneSnapshot


def add_cue(
    scene: Scene, action: str, frame: int, subject: str, target: str, fields: Mapping[str, object]
) -> None:
    """Checks a cue, and adds it with its marker.

    Objects go by name, and those in a collection instance by `Instancer/Object`.
    """
    check_version(scene)
    do = action.lower()
    given = [name.removesuffix("_euler") for name in fields]
    check_fields(do, [*given, "target"] if target else given)
    for name, value in fields.items():
        if (setting := settings_of(Cue).get(name)) and (value or name != "flight_time"):
            read_value(name, setting.value_type, value_of(setting, value, switched=True))
    who, aim = _look_up(scene, subject), _look_up(scene, target)
    for role, (obj, _) in (("subject", who), ("target", aim)):
        # An object that is nothing yet may still be made the right thing before the bake.
        if obj and kind_of(obj) != Kind.NONE and not can_fill(role, action, obj):
            title, wanted = label(do), " or ".join(ACTIONS[do].nouns(role))
            raise InvalidValueError(
                f'the {role} of a {title} cue must be a {wanted}, which "{obj.name}" isn\'t'
            )
    cue = new_cue(scene)
    cue.action, cue.frame = action, frame
    (cue.subject, cue.subject_part), (cue.target, cue.target_part) = who, aim
    cue.keep_pose = not {"position", "rotation_euler"} & set(fields)
    if action == "SET_MOTOR" and fields:  # What a script leaves out stays as it is.
        cue.use_motor = cue.use_motor_target = False
    for name, value in fields.items():
        setattr(cue, name, value)
    markers.add(cue)


def remove_cue(scene: Scene, index: int) -> None:
    data = scene.hitchpoint
    data.cues.remove(index)
    data.active_cue_index = max(min(data.active_cue_index, len(data.cues) - 1), 0)
    changes.setting_changed(data, None)
    markers.sync(scene)


def move_cue(scene: Scene, step: int) -> None:
    """Moves the selected cue `step` places down the list, unless that is past an end."""
    data = scene.hitchpoint
    index = data.active_cue_index + step
    if 0 <= index < len(data.cues):
        data.cues.move(data.active_cue_index, index)
        data.active_cue_index = index
        changes.setting_changed(data, None)


def is_broken(context: Context, cue: HitchpointCue) -> bool:
    """Returns whether a bake would refuse a cue's subject or target. It is safe while drawing."""
    try:
        resolve_roles(SceneSnapshot(context.scene, context.view_layer, fresh=False).items, cue)
    except InvalidValueError:  # The list of problems has the cause.
        return True
    return False


def _look_up(scene: Scene, name: str) -> tuple[Object | None, str]:
    """Returns the object that a name refers to and, for an instancer, the name within it."""
    if not name:
        return None, ""
    if name in scene.objects:
        return scene.objects[name], ""
    for obj in scene.objects:
        if obj.instance_type == "COLLECTION" and name.startswith(obj.name + "/"):
            return obj, name.removeprefix(obj.name + "/")
    hint = suggestion(name, scene.objects.keys())
    raise InvalidValueError(f'there is no object "{name}" in the scene{hint}')


def guess_roles(action: str, active: Object | None, selected: list[Object]) -> tuple[str, str]:
    """Returns the names of a subject and a target from the selection, the active object first."""
    objects = sorted(selected, key=lambda obj: obj != active)
    subject = next((obj for obj in objects if can_fill("subject", action, obj)), None)
    others = (obj for obj in objects if obj != subject)
    target = next((obj for obj in others if can_fill("target", action, obj)), None)
    if action in AIMABLE and not (subject and is_hand(subject)):
        target = None  # Any other grabber goes by its own aim, unless it is told otherwise.
    return subject.name if subject else "", target.name if target else ""
