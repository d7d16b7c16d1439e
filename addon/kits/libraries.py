"""Pieces in the asset libraries of the Preferences. Their files are only ever read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import BlendData, Collection, Context, UserAssetLibrary

from ...core.errors import FileError, HitchpointError
from ..blender.state import until_close
from .looks import Look, look_of
from .pieces import Piece, find_collection, read_piece

# A custom property of an appended collection: the file and the name that it came from.
_SOURCE = "hitchpoint_source"


class Shelf(NamedTuple):
    """The pieces of one .blend file, and what couldn't be read of it."""

    pieces: list[tuple[Piece, Look]]
    faults: list[str]


# By path, with the time, the size and the unit scale that it was read at.
_shelves: dict[str, tuple[tuple[float, ...], Shelf]] = until_close.keep({})


def shelves(context: Context) -> Iterator[Shelf]:
    """Yields each file of each asset library. A file is read again only when it has changed."""
    seen = {_real(bpy.data.filepath)} if bpy.data.filepath else set()
    for library in _libraries():
        folder = Path(_real(library.path))
        # Blender lists this folder from the start, whether or not it was ever made.
        if not folder.is_dir() and folder.parts[-2:] != ("Blender", "Assets"):
            yield Shelf([], [f'the asset library "{library.name}" has no folder at {folder}'])
        errors: list[OSError] = []
        for within, folders, names in os.walk(
            folder if folder.is_dir() else "", onerror=errors.append
        ):
            folders.sort()
            paths = (_real(os.path.join(within, name)) for name in sorted(names))
            for path in (path for path in paths if path.endswith(".blend") and path not in seen):
                seen.add(path)
                yield shelf_of(context, path)
        if faults := [
            f"can't open the folder {error.filename}" for error in errors if error.filename
        ]:
            yield Shelf([], faults)


def shelf_of(context: Context, path: str) -> Shelf:
    """Returns the collections of a .blend file that are marked as assets, as pieces."""
    try:
        status = os.stat(path)
        stamp = status.st_mtime_ns, status.st_size, context.scene.unit_settings.scale_length
        if path not in _shelves or _shelves[path][0] != stamp:
            _shelves[path] = stamp, _read(context, path)
    except OSError:
        return Shelf([], [f"can't read {path}; it is missing, damaged or from a newer Blender"])
    return _shelves[path][1]


def find_piece(context: Context, name: str, library: str = "") -> Piece:
    """Returns a piece of this file or, given the path of another, one of that file's assets."""
    if not library or _real(library) == _real(bpy.data.filepath):
        return read_piece(context, find_collection(name))
    if brought := brought_in(_real(library), name):
        return read_piece(context, brought)
    shelf = shelf_of(context, _real(library))
    for piece, _ in shelf.pieces:
        if piece.key == name:
            return piece
    raise FileError(
        shelf.faults[0]
        if shelf.faults
        else f'{library} has no asset "{name}" that is a collection with sockets; check the name'
    )


def brought_in(path: str, name: str) -> Collection | None:
    """Returns the collection that was linked or appended from that file before, if any."""
    for each in bpy.data.collections:
        if each.library and each.name == name and _real(each.library.filepath) == path:
            return None if each.is_missing else each
        if each.get(_SOURCE) == f"{path}/{name}":
            return each
    return None


def collection_of(piece: Piece) -> Collection:
    """Returns a piece's collection, which is linked or appended first if it is in a library.

    The library's Import Method says which. An appended piece is used again, whatever that says.
    """
    if not piece.library:
        return find_collection(piece.key)
    path = Path(piece.library)
    home = next((each for each in _libraries() if path.is_relative_to(_real(each.path))), None)
    link = bool(home and home.import_method == "LINK")
    options = {
        "link": link,
        "relative": bool(home and home.use_relative_path and bpy.data.filepath),
    }
    if not link and bpy.app.version >= (5, 0):
        options["reuse_local_id"] = True  # Pieces then share their materials.
    try:
        [collection] = _load(bpy.data, piece.library, [piece.key], **options)
    except (OSError, ValueError) as error:
        raise FileError(
            f'can\'t read "{piece.name}" from {path}; it has changed or gone'
        ) from error
    if not link:
        collection.asset_clear()
        collection[_SOURCE] = f"{piece.library}/{piece.key}"
    return collection


def _read(context: Context, path: str) -> Shelf:
    shelf = Shelf([], [])
    scratch: Any = bpy.data.temp_data()
    with scratch as data:
        for collection in _load(data, path, None, link=True):
            try:
                piece = read_piece(context, collection)._replace(key=collection.name, library=path)
                # A library may hold much else, whose meshes there is no need to keep.
                if piece.sockets:
                    shelf.pieces.append((piece, look_of(context, collection)))
            except HitchpointError as error:
                shelf.faults.append(f'can\'t use "{collection.name}" of {path}: {error}')
    return shelf


def _load(data: BlendData, path: str, names: list[str] | None, **options: bool) -> list[Collection]:
    """Loads those of a file's collection assets that are named, or all of them."""
    libraries: Any = data.libraries  # The stubs don't know that `load` is a context manager.
    with libraries.load(path, assets_only=True, **options) as (source, target):
        target.collections = [name for name in source.collections if names is None or name in names]
    return list(filter(None, target.collections))


def _libraries() -> list[UserAssetLibrary]:
    listed = bpy.context.preferences.filepaths.asset_libraries
    # Only Blender 5 can switch one off.
    return [each for each in listed if each.path and getattr(each, "enabled", True)]


def _real(path: str) -> str:
    return os.path.realpath(bpy.path.abspath(path))
