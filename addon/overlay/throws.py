"""The arc of each aimed throw, which is drawn before the bake too, and the place of each put-down."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Scene

from ...core.math import ballistics
from ...core.math.transform import Vec, vec
from ..blender.units import gravity
from ..cues.goals import Goal, goals_of
from .draw_list import FINE, PATH, DrawList, arc, faded
from .routes import ROUTE

_RING, _STEPS = 0.1, 32  # The ring's radius is in metres.


def draw_throws(draw_list: DrawList, scene: Scene, unit: float, shown: Collection[str]) -> None:
    """Draws those of the grabbers and instancers that are named in `shown`."""
    for goal in goals_of(scene):
        if goal.action == "WALK_TO" or goal.subject.name not in shown:
            continue
        at = np.array(goal.position)
        draw_list.path(arc(_RING / unit, centre=at), ROUTE)
        if goal.action == "THROW":
            points = np.array(arc_of(scene, goal, unit)) / unit
            draw_list.path(points, ROUTE, PATH)
            draw_list.path(points, faded(ROUTE, 0.3), FINE)  # Behind things.
            draw_list.label(points[_STEPS // 2], f"Throw, frame {goal.frame}", ROUTE)


def arc_of(scene: Scene, goal: Goal, unit: float) -> list[Vec]:
    """Returns points on a throw's path, in metres: from where it began in the bake, or else from the hand."""
    start = goal.subject.matrix_world.translation[:]
    for event in scene.hitchpoint.events:
        if (event.type, event.subject, event.frame) == ("throw", goal.subject.name, goal.frame):
            start = event.get("from", start)
    first, last = (vec(np.array(each) * unit) for each in (start, goal.position))
    pull = gravity(scene)
    time = scene.hitchpoint.cues[goal.cue_index].flight_time or ballistics.lob_time(
        first, last, pull
    )
    velocity = ballistics.launch_velocity(first, last, time, pull)
    times = (time * step / _STEPS for step in range(_STEPS + 1))
    return [ballistics.position_after(first, velocity, each, pull) for each in times]
