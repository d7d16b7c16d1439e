"""What goes into a file: a tree of nodes, in centimetres and Blender's axes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ....core.math.arrays import Array
from ...scene.sampler import Followed
from .meshes import Polygons


@dataclass(eq=False)
class FbxNode:
    """An empty, a mesh, an armature or a bone, where it is on the scene's first frame."""

    name: str
    world: Array
    parent: FbxNode | None = None
    role: Literal["object", "rig", "bone"] = "object"
    mesh: Polygons | None = None
    is_visible: bool = True
    follows: Followed | None = None  # Without it, it keeps its place on its parent.
    offset: Array | None = None  # From what it follows, if not as on the first frame.
    rest: Array | None = None  # A bone's world matrix in the rest pose.
    weights: dict[FbxNode, tuple[Array, Array]] = field(default_factory=dict)  # A skin's, by bone.


class Take(NamedTuple):
    """An animation: its times in seconds, and the world matrices of the nodes that may move."""

    name: str
    times: Array
    worlds: dict[FbxNode, Array]


def in_centimetres(matrices: Array, unit: float) -> Array:
    """Returns one or many matrices from scene units, with both of their spaces in centimetres."""
    result = np.array(matrices)
    result[..., :3, 3] *= 100 * unit
    return result
