"""Turning plain models into pieces: a collection each, under one that holds the kit."""

from __future__ import annotations

import bpy
from bpy.types import Collection, Context, LayerCollection, Object

from ...core.errors import RefusedError
from ..blender.selection import select_only
from ..editing.authoring import check_editable, check_scale, topmost
from ..scene.geometry import has_geometry
from ..scene.snapshot import SceneSnapshot
from .looks import look_of
from .pieces import instanced_by, read_piece

# A custom property of the collection that holds a scene's pieces, which the artist may rename.
_KIT_MARK = "hitchpoint_kit"


def models_among(objects: list[Object]) -> tuple[list[Object], list[str]]:
    """Returns the roots of the models that can be made pieces, and why the others can't."""
    in_use = {instanced_by(obj) for obj in bpy.data.objects}
    in_use |= {
        piece for kit in bpy.data.collections if kit.get(_KIT_MARK) for piece in kit.children
    }
    models, notes = [], []
    for obj in sorted(topmost(objects), key=lambda obj: obj.name):
        homes = (home for home in obj.users_collection if home in in_use or home.asset_data)
        if piece := instanced_by(obj) or next(homes, None):
            notes.append(f'"{obj.name}" is left as it is, since "{piece.name}" is a piece already')
        elif has_geometry(obj):
            models.append(obj)
    if not models:
        raise RefusedError(notes[0] if notes else "none of the selection is a model; select some")
    family = [obj for model in models for obj in (model, *model.children_recursive)]
    check_editable(family)
    for obj in family:
        if any(not home.is_editable or home.override_library for home in obj.users_collection):
            raise RefusedError(f'"{obj.name}" is in a linked collection; make that local first')
    for model in models:
        check_scale(model)
    return models, notes


def make_pieces(
    context: Context, models: list[Object], as_assets: bool = False, exclude: bool = True
) -> tuple[list[Collection], list[str]]:
    """Moves each model, with its children, into a new collection. Returns those, and warnings.

    No model moves: each collection's instance offset is its model's origin.
    """
    scene = context.scene
    snapshot = SceneSnapshot(scene, context.view_layer)
    origins = {
        item.obj: snapshot.authored(item)[:3, 3]
        for item in map(snapshot.items.find, models)
        if item
    }
    own = {scene.collection, *scene.collection.children_recursive}
    kit = _kit(context)
    made = []
    for model, origin in origins.items():
        piece = bpy.data.collections.new(model.name)
        piece.instance_offset = origin.tolist()
        kit.children.link(piece)
        for obj in (model, *model.children_recursive):
            homes = own.intersection(obj.users_collection)
            if homes:
                piece.objects.link(obj)
            for home in homes:
                home.objects.unlink(obj)
        made.append(piece)
    context.view_layer.update()
    for piece in made if as_assets else ():
        _mark(context, piece)
    if exclude:
        select_only(context)
        context.view_layer.objects.active = None
    if layer := _layer_of(context.view_layer.layer_collection, kit):
        layer.exclude = exclude
    bare = (piece.name for piece in made if not read_piece(context, piece).sockets)
    return made, [f'"{name}" has no open socket, so it fits nothing yet' for name in bare]


def _kit(context: Context) -> Collection:
    """Returns the scene's collection of pieces, making it the first time."""
    root = context.scene.collection
    found = (each for each in root.children_recursive if each.get(_KIT_MARK) and each.is_editable)
    kit = next(found, None)
    if kit is None:
        kit = bpy.data.collections.new("Kit")
        kit[_KIT_MARK] = True
        root.children.link(kit)
    return kit


def _layer_of(root: LayerCollection, collection: Collection) -> LayerCollection | None:
    layers = [root]
    for layer in layers:
        if layer.collection == collection:
            return layer
        layers += layer.children
    return None


def _mark(context: Context, piece: Collection) -> None:
    """Marks a piece as an asset, with a preview."""
    piece.asset_mark()
    if not bpy.app.background:
        piece.asset_generate_preview()
        return
    # Blender's own preview needs a GPU, which a build machine may lack.
    pixels = look_of(context, piece).picture()
    preview = piece.preview_ensure()
    assert preview
    preview.image_size = pixels.shape[1::-1]
    preview.image_pixels_float.foreach_set(pixels.ravel())  # type: ignore[attr-defined]
