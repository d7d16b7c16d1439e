"""The reader of bodies."""

from __future__ import annotations

from ...core.scenario.bodies import BodySettings
from ..properties.generate import values_of
from ..scene.fitting import shape_of
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def read_body(reader: SceneReader, item: ObjectInstance) -> BodySettings:
    """Returns a body's settings, with its shape fitted and no track."""
    pose, _ = reader.body_frame(item)
    values = values_of(item.settings)
    shape = shape_of(item, pose, reader.unit, reader.geometry)
    if item.settings.motion != "DYNAMIC":
        values.update(linear_velocity=None, angular_velocity=None)
    return BodySettings(name=item.name, shape=shape, **pose._asdict(), **values)
