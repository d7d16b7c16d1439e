"""Reading one field of every member of a collection at once."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from bpy.types import bpy_prop_collection

from ...core.math.arrays import Array

T = TypeVar("T")


def integers(items: bpy_prop_collection[T], name: str) -> Array:
    """Returns a whole number, a choice's stored number or a checkbox, for each member."""
    values = np.empty(len(items), np.int32)
    items.foreach_get(name, values)
    return values
