"""A kit's pieces: collections whose open sockets are read without putting them in the scene."""

from __future__ import annotations

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Context, Object

from ...core.errors import InvalidValueError
from ...core.math.arrays import Array
from ...core.scenario.kinds import Kind
from ...core.scenario.sockets import SocketSettings
from ..properties.objects import kind_of
from ..reading.socket_pairs import SceneSocket, partners, sockets_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import point_pose
from ..scene.snapshot import SceneSnapshot


class PieceSocket(NamedTuple):
    """An open socket of a piece. Its matrix is in an instance's own space and in scene units."""

    name: str
    settings: SocketSettings
    matrix: Array


class Piece(NamedTuple):
    """A collection to build with. It refers to none of Blender's data, and so outlasts an undo."""

    name: str
    # What `find_collection` takes or, with a `library`, the collection's name in that .blend file.
    key: str
    sockets: list[PieceSocket]
    library: str = ""

    def sockets_at(self, matrix: Array, unit: float) -> list[SceneSocket]:
        """Returns the sockets that an instance with this world matrix would have."""
        body = ObjectInstance(None, self.name, Kind.BODY, None)
        return [
            SceneSocket(
                ObjectInstance(None, socket.name, Kind.SOCKET, None, body),
                body,
                socket.settings,
                point_pose(matrix @ socket.matrix, Kind.SOCKET, unit),
            )
            for socket in self.sockets
        ]


def read_piece(context: Context, collection: Collection) -> Piece:
    """Returns a collection as a piece. Sockets that are mated inside it are left out."""
    snapshot = contents_of(context, collection)
    sockets, back = sockets_of(snapshot), from_offset(collection)
    taken = partners(sockets)
    ends = [
        PieceSocket(socket.item.name, socket.settings, back @ snapshot.authored(socket.item))
        for socket in sockets
        if socket not in taken
    ]
    return Piece(collection.name, collection.name_full, ends)


def contents_of(context: Context, collection: Collection) -> SceneSnapshot:
    """Returns a snapshot of a collection alone."""
    return SceneSnapshot(context.scene, context.view_layer, fresh=False, of=collection)


def from_offset(collection: Collection) -> Array:
    """Returns the matrix from a collection's objects' world to an instance's own space."""
    matrix = np.eye(4)
    matrix[:3, 3] -= collection.instance_offset[:]
    return matrix


def find_collection(name: str) -> Collection:
    """Returns the collection of that name: the file's own, or else a linked one.

    A name such as "Wall [kit.blend]" picks among linked ones.
    """
    if not name:
        raise InvalidValueError("no piece is named; give the name of a collection")
    collections = bpy.data.collections
    found = next((each for each in collections if each.name_full == name), collections.get(name))
    if found is None:
        is_model = name in bpy.data.objects
        fix = "select that model and use Make Pieces" if is_model else "check the spelling"
        raise InvalidValueError(f'there is no collection "{name}" to use as a piece; {fix}')
    if found.is_missing:
        raise InvalidValueError(f'"{name}" is missing from its library; relocate or reload that')
    return found


def instanced_by(obj: Object) -> Collection | None:
    """Returns the collection that an object is an instance of, if it is one."""
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def holds_sockets(collection: Collection) -> bool:
    """Returns whether a collection itself has a socket, rather than its children or instances."""
    return any(kind_of(obj) == Kind.SOCKET for obj in collection.objects)


def likely_pieces() -> list[Collection]:
    """Returns the file's collections that may be pieces, rather than levels or folders of them."""
    instanced = {instanced_by(obj) for obj in bpy.data.objects}
    return [
        each
        for each in bpy.data.collections
        if each.asset_data or each in instanced or holds_sockets(each)
    ]


def shown_in(collection: Collection) -> set[Collection]:
    """Returns every collection that an instance of this one shows, itself included."""
    found, pending = {collection}, [collection]
    for each in pending:
        inner = {*each.children, *filter(None, map(instanced_by, each.objects))} - found
        found |= inner
        pending += inner
    return found
