"""The places that walks, throws and put-downs lead to, and moving them."""

from __future__ import annotations

from typing import NamedTuple

from bpy.types import Context, Object, Scene
from mathutils import Vector, geometry

from ...core.scenario.kinds import Kind
from ..blender.changes import Memo, clock
from ..blender.objects import ancestors
from ..blender.units import metres_per_unit
from ..editing.surfaces import hit_along
from ..properties.cue_index import cues_that
from ..properties.objects import actor_of, kind_of

_MOST_PASSED = 16  # Faces of characters that a ray goes through.


class Goal(NamedTuple):
    """A cue's place in the world. One that has a target moves only with that object."""

    cue_index: int
    subject: Object
    frame: int
    position: Vector
    has_target: bool
    action: str


GOAL_ACTIONS = "WALK_TO", "THROW", "PUT_DOWN"

_draggable: Memo[list[Goal]] = Memo()


def goals_of(scene: Scene) -> list[Goal]:
    """Returns the goal of each cue that has one, and a subject, and isn't muted."""
    unit, found = metres_per_unit(scene), []
    for index, cue in cues_that(scene, *GOAL_ACTIONS):
        is_aimed = cue.aimed and (
            cue.action == "THROW" or (cue.action == "PUT_DOWN" and not cue.target)
        )
        if (cue.action == "WALK_TO" or is_aimed) and cue.subject and not cue.mute:
            at = cue.target.matrix_world.translation if cue.target else Vector(cue.position) / unit
            found.append(
                Goal(index, cue.subject, cue.frame, at.copy(), bool(cue.target), cue.action)
            )
    return found


def draggable_goals(context: Context) -> list[Goal]:
    """Returns the goals that have a handle: the selected cue's, and the selected characters'."""
    scene = context.scene
    if not (scene.is_property_set("hitchpoint") and scene.is_editable):
        return []
    active = scene.hitchpoint.active_cue_index

    def find() -> list[Goal]:
        chosen = {each for obj in context.selected_objects for each in (obj, *ancestors(obj))}
        free = (goal for goal in goals_of(scene) if not goal.has_target)
        return [
            goal
            for goal in free
            if actor_of(goal.subject) in chosen
            or goal.subject in chosen
            or goal.cue_index == active
        ]

    # The handles ask on every redraw.
    stamp = scene.session_uid, context.view_layer.name, active, clock.general, clock.structure
    return _draggable.get(None, stamp, find)


def move_goal(scene: Scene, cue_index: int, position: Vector) -> None:
    """Has a cue lead to a point in the world."""
    scene.hitchpoint.cues[cue_index].position = position * metres_per_unit(scene)


def ground_along(
    context: Context, origin: Vector, direction: Vector, level: float
) -> Vector | None:
    """Returns where a ray meets the scenery or, failing that, the height `level`. It passes characters."""
    start = origin
    for _ in range(_MOST_PASSED):
        hit = hit_along(context, start, direction)
        if hit is None:
            break
        if not any(kind_of(obj) == Kind.CHARACTER for obj in (hit.obj, *ancestors(hit.obj))):
            # Off a wall, so that it is the near side of it that is meant.
            is_wall = abs(hit.normal.z) < 0.5
            return hit.location + hit.normal * (is_wall * 0.01 / metres_per_unit(context.scene))
        start = hit.location + direction * max(1e-4, hit.location.length * 1e-6)
    flat = geometry.intersect_line_plane(origin, origin + direction, (0, 0, level), (0, 0, 1))
    return flat if flat and (flat - origin).dot(direction) > 0 else None
