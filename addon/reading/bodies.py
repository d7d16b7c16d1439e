"""The reader of bodies."""

from __future__ import annotations

import numpy as np

from ...core.scenario.bodies import BodySettings
from ...core.scenario.cues import Cue
from ...core.scenario.kinds import Kind
from ...core.scenario.seats import SeatSettings
from ...core.scenario.shapes import MAX_TRIANGLES, Mesh, has_area
from ..properties.generate import values_of
from ..scene.fitting import shape_of
from ..scene.geometry import joined
from ..scene.instances import ObjectInstance
from ..scene.matrices import world_to_local
from .reader import SceneReader


def read_body(reader: SceneReader, item: ObjectInstance) -> BodySettings:
    """Returns a body's settings, with its shape fitted and no track."""
    pose, _ = reader.body_frame(item)
    values = values_of(item.settings)
    shape = shape_of(item, pose, reader.unit, reader.geometry)
    if item.settings.motion != "DYNAMIC":
        values.update(linear_velocity=None, angular_velocity=None)
    return BodySettings(name=item.name, shape=shape, **pose._asdict(), **values)


def add_drawn_shapes(reader: SceneReader, cues: list[Cue]) -> None:
    """Gives each body that someone may climb into or out of the surface that it is drawn with."""
    if not any(cue.approach or cue.step_out for cue in cues):
        return
    named = {cue.target for cue in cues if cue.do == "sit"}
    seats = (each for each in reader.entities.values() if isinstance(each, SeatSettings))
    ridden = {seat.body for seat in seats if seat.auto_enter or named & {seat.name, None}}
    reader.rewind()
    for item in reader.snapshot.of_kind(Kind.BODY):
        body = reader.entities[item]
        if item.name in ridden and (shape := _drawn_shape(reader, item)):
            reader.entities[item] = body.merged(body, {"drawn_shape": shape})


def _drawn_shape(reader: SceneReader, body: ObjectInstance) -> Mesh | None:
    """Returns a body's surface, less what isn't rendered and the parts that are animated, like doors."""
    into = world_to_local(reader.body_frame(body)[0], reader.unit)
    parts = (
        part for part in body.parts() if not (part.may_move(within=body) or part.obj.hide_render)
    )
    surfaces = [
        surface.moved(into @ reader.sampler.matrix(part))
        for part in (body, *parts)
        for surface in reader.geometry.own(part)
    ]
    if not surfaces:
        return None
    vertices, triangles = joined(surfaces)
    is_usable = np.isfinite(vertices).all() and len(triangles) <= MAX_TRIANGLES
    if not (is_usable and has_area(vertices, triangles).any()):
        return None
    return Mesh(vertices=vertices, triangles=triangles)
