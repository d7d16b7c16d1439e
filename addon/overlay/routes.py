"""Where characters are sent, and the way that each took in the preview."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Scene

from ..cues.goals import goals_of
from .draw_list import FINE, PATH, Colour, DrawList, X, Y, Z, arc, faded
from .glyphs import WRONG

ROUTE: Colour = (0.85, 0.6, 1.0, 1)
_RING, _POLE, _LIFT = 0.25, 0.6, 0.02  # m
_MOST_LABELLED = 12


def draw_routes(draw_list: DrawList, scene: Scene, unit: float, shown: Collection[str]) -> None:
    """Draws the goals and the walks of the characters and instancers that are named in `shown`."""
    goals = [
        goal for goal in goals_of(scene) if goal.action == "WALK_TO" and goal.subject.name in shown
    ]
    for goal in goals:
        at = np.array(goal.position)
        top = at + Z * _POLE / unit
        draw_list.path(arc(_RING / unit, centre=at), ROUTE)
        draw_list.path([at, top], faded(ROUTE, 0.7), FINE)
        if len(goals) <= _MOST_LABELLED:
            draw_list.label(top, f"{goal.subject.name}, from frame {goal.frame}", ROUTE)
    for walk in scene.hitchpoint.walks:
        if walk.subject in shown:
            points = np.array(walk["points"]).reshape(-1, 3)
            colour = WRONG if walk.blocked else ROUTE
            draw_list.path(points + Z * _LIFT / unit, colour, PATH)
            draw_list.path(points + Z * _LIFT / unit, faded(colour, 0.3), FINE)  # Behind things.
            if walk.blocked:
                for arm in (X + Y, X - Y):
                    reach = arm * _RING / unit / 2
                    draw_list.path([points[-1] - reach, points[-1] + reach], WRONG)
                draw_list.label(points[-1], "Blocked", WRONG)
