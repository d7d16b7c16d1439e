"""The reader of sockets and grab points, and what seats share with them."""

from __future__ import annotations

from ...core.scenario.bodies import Named
from ...core.scenario.kinds import KINDS
from ..properties.generate import values_of
from ..scene.instances import ObjectInstance
from .reader import SceneReader


def read_point(reader: SceneReader, item: ObjectInstance) -> Named:
    """Returns the settings of a point that refers to nothing but its body."""
    values = {**values_of(item.settings), **reader.placement(item)}
    point = KINDS[item.kind].settings(**reader.names_of(item), **values)
    assert isinstance(point, Named)
    return point
