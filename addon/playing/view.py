"""What the player sees: the view from the character, its aim, the seats, and the keys."""

from __future__ import annotations

import copy
import textwrap
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Context, SpaceView3D

from ...core.errors import RefusedError
from ...core.math import transform as tf
from ..bake.results import sentence
from ..blender.state import add_draw_handler
from ..overlay import glyphs, seat_glyphs
from ..overlay.draw_list import FINE, Colour, DrawList, Label, Y, Z, arc, faded
from ..overlay.drawing import Drawing, draw_panel, write_labels
from ..scene.matrices import to_matrix
from .session import Session

_LOOKING = tf.from_euler((90.0, 0.0, 180.0))
_KEYS = (
    ("W A S D", "Walk; Shift runs"),
    ("Mouse", "Look; the wheel zooms"),
    ("Space", "Jump"),
    ("E", "Enter or leave a seat"),
    ("Left click", "Grab or drop"),
    ("Right click", "Throw"),
    ("Enter", "Keep the take"),
    ("Esc", "Leave, changing nothing"),
)
_WIDTH, _LINE = 250, 18
_KEY: Colour = (1.0, 0.85, 0.3, 1)


class View(ExitStack):
    """Takes over a 3D Viewport for a session, and puts it back as it was when closed."""

    def __init__(self, context: Context, session: Session) -> None:
        super().__init__()
        area, space = context.area, context.space_data
        if not (area and isinstance(space, SpaceView3D) and space.region_3d):
            raise RefusedError("it needs a 3D Viewport")
        self._session = session
        self._area, self._view = area, space.region_3d
        self.distance = 1.8  # From behind the eyes, in heights of the character.
        for name in ("view_perspective", "view_location", "view_rotation", "view_distance"):
            self.callback(setattr, self._view, name, copy.copy(getattr(self._view, name)))
        for name in ("lens", "show_gizmo", "lock_object", "lock_cursor"):
            self.callback(setattr, space, name, getattr(space, name))
        space.lens, space.show_gizmo, space.lock_object, space.lock_cursor = 35, False, None, False
        self._view.view_perspective = "PERSP"
        add_draw_handler(SpaceView3D, self._draw_world, "POST_VIEW", until=self)
        add_draw_handler(SpaceView3D, self._draw_keys, "POST_PIXEL", until=self)
        self.callback(self._area.tag_redraw)
        self._labels: list[Label] = []

    def zoom(self, steps: float) -> None:
        """Moves the view away from the character by some steps of the wheel, or nearer if negative."""
        self.distance = min(max(self.distance + 0.6 * steps, 0.0), 6.0)

    @property
    def first_person(self) -> bool:
        return self.distance < 0.1

    def follow(self) -> None:
        """Moves the view to the character's eyes, or behind them."""
        play, unit = self._session.play, self._session.reading.unit
        height = play.character.settings.height * play.character.scale
        # Over the right shoulder, so that the character doesn't hide what it aims at.
        aside = tf.ZERO if self.first_person else (-0.25 * height, 0.0, 0.08 * height)
        player = play.character
        # On its feet the view goes with the capsule, and doesn't bob with each step.
        steady = player.transform.point(player.rest_node("view"))
        eyes = player.node("view") if player.is_attached else steady
        pivot = tf.add(eyes, tf.rotate(play.view, aside))
        x, y, z, w = tf.multiply(play.view, _LOOKING)
        self._view.view_location = tf.scaled(pivot, 1 / unit)
        self._view.view_rotation = w, x, y, z
        self._view.view_distance = max(self.distance * height, 0.001) / unit
        self._area.tag_redraw()

    def _draw_world(self) -> None:
        context = bpy.context
        if context.area != self._area:
            return
        play, unit = self._session.play, self._session.reading.unit
        world = DrawList()
        inviting = play.inviting_seat
        for seat in play.world.seats:
            if seat.rider is None and seat.enabled:
                mark = DrawList()
                mark.path(arc(0.2), faded(glyphs.SEAT, 0.8))
                if seat is inviting:
                    detail = glyphs.Detail(1, False, False, False)
                    surface = seat_glyphs.surface(seat.settings, detail)
                    mark.include(surface, np.eye(4)[None], labelled=False)
                    mark.label(Z * 0.4, f"E: sit in {seat.name}", glyphs.WHITE)
                world.include(mark, to_matrix(seat.transform, 1)[None])
        grabber = play.grabber
        if grabber.is_valid and not grabber.held_body:
            end = grabber.transform.point((grabber.settings.max_grab_point_distance, 0.0, 0.0))
            world.dashes(grabber.position, end, glyphs.GRAB, 0.06, FINE)
            axes = to_matrix(grabber.transform, 1)[:3, :3]
            world.path(arc(0.03, Y, Z, steps=12) @ axes.T + end, glyphs.GRAB)
        draw_list = DrawList()
        draw_list.include(world, np.diag([1 / unit] * 3 + [1])[None])
        self._labels = draw_list.labels
        Drawing(draw_list).draw(context.preferences.system.ui_scale)

    def _draw_keys(self) -> None:
        context = bpy.context
        if context.area != self._area:
            return
        if self._labels:
            write_labels(context, self._labels)
        session, draw_list = self._session, DrawList()
        state = f"Frame {session.frame:.0f} of {context.scene.frame_end}"
        if session.play.has_ended:
            state = "The last frame: Enter or Esc"
        notice = textwrap.wrap(sentence(session.play.refusal), 38)
        lines = [(f"Playing {session.play.character.name}"[:38], ""), (state, ""), *_KEYS]
        draw_list.plate(
            0, 0, _WIDTH, _LINE * (len(lines) + len(notice)) + 14, (0.06, 0.06, 0.06, 0.82)
        )
        for row, (key, does) in enumerate(reversed(lines)):
            draw_list.label((12, 12 + _LINE * row, 0), key, _KEY if does else glyphs.WHITE)
            draw_list.label((90, 12 + _LINE * row, 0), does, glyphs.WHITE)
        for row, line in enumerate(reversed(notice), len(lines)):
            draw_list.label((12, 12 + _LINE * row, 0), line, (1.0, 0.55, 0.5, 1))
        draw_panel(context, draw_list, _WIDTH)
