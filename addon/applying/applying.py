"""Apply from end to end: watch the preview, plan, write, check. And removing what it made."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np
from bpy.types import Action, Constraint, NlaTrack, Object, Scene, ViewLayer

from ...core.errors import RefusedError
from ..blender.animation import is_set_aside
from ..blender.objects import ancestors
from ..blender.preview_parts import source_of
from ..blender.units import Timeline, metres_per_unit
from ..preview import links
from ..preview.following import is_paused
from ..scene import applied, first_applied
from ..scene.applied import Changes
from . import stacking
from .checking import Preview
from .holds import find_holds
from .planning import Plan, animated_among, plan
from .watching import Shown
from .writing import StripWriter

_SKEW_TO_REPORT = 1e-3


class ApplyResult(NamedTuple):
    """What Apply made, and what else had to change for it to show."""

    objects: int
    keys: int
    notes: list[str]


def apply_preview(scene: Scene, view_layer: ViewLayer) -> ApplyResult:
    """Puts the preview on NLA strips, in place of those of an earlier Apply.

    The preview is left for the caller to clear. After an error, everything is as it was.
    """
    view_layer.update()  # An edit that hasn't been noticed yet may take an object out of the preview.
    found = _links_to_apply(scene)
    timeline, unit = Timeline.of(scene), metres_per_unit(scene)
    times = timeline.frames() * timeline.remap
    holds = find_holds(found, times)
    earlier = _applied_in(scene)
    for obj in (*holds, *earlier):
        _check_editable(obj)
    with ExitStack() as stack:
        preview = stack.enter_context(Preview(scene, view_layer, holds))
        shown = preview.watch()
        reach, animated = _reaches(scene, shown), animated_among(holds)
        plans = [
            plan(obj, own, shown[obj], reach[obj] * unit, unit, obj in animated)
            for obj, own in holds.items()
        ]
        stack.enter_context(_muted([constraint for _, constraint in found]))
        stack.enter_context(applied.aside(scene, view_layer, for_good=True))
        writer = stack.enter_context(StripWriter(times, float(timeline.remap)))
        with ExitStack() as on_error:
            on_error.callback(lambda: stacking.delete_unused(set(writer.names)))
            notes = []
            for each in plans:
                changes, made = Changes(), list[NlaTrack]()
                on_error.callback(_undo, each.obj, made, changes)
                writer.reserve(each, made)
                said = stacking.make_room(each.obj, each.paths, (times[0], times[-1]), changes)
                writer.write(each, _after(earlier.get(each.obj), changes), made)
                notes += [
                    f'"{each.obj.name}" {note}' for note in (*said, *_caveats(each, timeline))
                ]
            writer.flush()
            preview.check_unchanged(plans)
            on_error.pop_all()
    first_applied.leave_muted(scene.objects)
    _remove(earlier, keep_room=set(holds))
    for action, name in writer.names.items():
        if action.name != name:  # An earlier one had it.
            action.name = name
    return ApplyResult(len(plans), writer.keys, notes)


def remove_applied(scene: Scene) -> int:
    """Removes the applied strips, and undoes what was changed for them. Returns how many objects."""
    found = _applied_in(scene)
    if not found:
        raise RefusedError("nothing in this scene has an applied bake")
    for obj in found:
        _check_editable(obj)
    _remove(found, keep_room=set())
    return len(found)


def _links_to_apply(scene: Scene) -> list[tuple[links.Owner, Constraint]]:
    objects = set(scene.objects)
    found = [
        (owner, constraint)
        for owner, constraint in links.links_of(scene)
        if constraint.target and source_of(constraint) and owner.id_data in objects
    ]
    if not found:
        raise RefusedError("there is no preview to apply; bake first")
    if paused := next((obj for obj in scene.objects if is_paused(obj)), None):
        raise RefusedError(f'"{paused.name}" has been moved since the bake; bake again first')
    return [(owner, constraint) for owner, constraint in found if not constraint.mute]


def _check_editable(obj: Object) -> None:
    if obj.animation_data and obj.animation_data.use_tweak_mode:
        raise RefusedError(f'a strip of "{obj.name}" is being tweaked; leave tweak mode first')
    applied.check_separate(obj)


def _applied_in(scene: Scene) -> dict[Object, list[NlaTrack]]:
    return {obj: tracks for obj in scene.objects if (tracks := applied.applied_tracks(obj))}


def _reaches(scene: Scene, shown: dict[Object, Shown]) -> dict[Object, float]:
    """Returns how far from each object's origin there is something that turns with it."""
    reach = {obj: max(obj.dimensions[:]) for obj in shown}
    for obj in scene.objects:
        for above in filter(shown.__contains__, ancestors(obj)):
            if obj in shown:
                apart = (shown[obj].world - shown[above].world)[:, :3, 3]
            else:
                apart = np.array([obj.matrix_world.translation - above.matrix_world.translation])
            distance = float(np.linalg.norm(apart, axis=1).max())
            reach[above] = max(reach[above], distance + max(obj.dimensions[:]))
    return reach


@contextmanager
def _muted(constraints: list[Constraint]) -> Iterator[None]:
    try:
        for constraint in constraints:
            constraint.mute = True
        yield
    finally:
        for constraint in constraints:
            constraint.mute = False


def _after(tracks: list[NlaTrack] | None, new: Changes) -> Changes:
    """Returns new changes together with those that were made for earlier tracks."""
    if not tracks:
        return new
    old = next(note.changes for _, _, note in applied.notes_on(tracks[0]))
    still_muted = [] if is_set_aside(tracks[0]) else old.muted_drivers
    return Changes(
        pushed_down=old.pushed_down + new.pushed_down,
        muted_tracks=old.muted_tracks + new.muted_tracks,
        solo=new.solo or old.solo,
        nla_was_off=new.nla_was_off or old.nla_was_off,
        muted_drivers=still_muted + new.muted_drivers,
    )


def _caveats(made: Plan, timeline: Timeline) -> Iterator[str]:
    if names := list(dict.fromkeys(made.overruled)):
        listed = ", ".join(f'"{name}"' for name in names[:3]) + (" and more" if names[3:] else "")
        yield f"has constraints that are keyed off while the bake holds it: {listed}"
    for skew, bone in made.skewed()[:1]:
        if skew.max() > _SKEW_TO_REPORT:
            yield (
                f'has bones that the preview skews under unevenly scaled parents, "{bone}" by '
                f"{skew.max():.1%} on frame {timeline.first + skew.argmax()}; keys hold their heads "
                "and tails, but not the skew"
            )


def _undo(obj: Object, made: list[NlaTrack], changes: Changes) -> None:
    stacking.remove_tracks(obj, made)
    stacking.take_back(obj, changes)


def _remove(found: dict[Object, list[NlaTrack]], keep_room: set[Object]) -> None:
    unused: set[Action] = set()
    for obj, tracks in found.items():
        changes, actions = stacking.remove_tracks(obj, tracks)
        unused |= actions
        if obj not in keep_room:
            stacking.take_back(obj, changes)
    stacking.delete_unused(unused)
