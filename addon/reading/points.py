"""The reader of sockets and grab points, and what seats share with them."""

from __future__ import annotations

from ...core.scenario.bodies import Named
from ...core.scenario.kinds import KINDS, Kind
from ..properties.generate import values_of
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def read_point(reader: SceneReader, item: ObjectInstance) -> Named:
    """Returns the settings of a point that refers to nothing but its body."""
    body, pose = reader.anchor(item.nearest(Kind.BODY), item, item.kind)
    values = {**values_of(item.settings), **pose._asdict(), "body": body}
    return KINDS[item.kind].settings(**reader.names_of(item), **values)
