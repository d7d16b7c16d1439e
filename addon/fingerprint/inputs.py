"""What a bake depends on: the blocks of data, and a digest that changes when any of them does."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from bpy.types import ID, Curve, Mesh, Object, Scene

from ...core.scenario.kinds import ACTOR_KINDS
from ..blender.changes import Dependence, Memo, clock
from ..blender.units import metres_per_unit
from ..properties import cue_index
from ..scene.geometry import SURFACE_TYPES
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .blocks import Block, read_block, read_weights
from .fields import Field, fields_of
from .walk import StructHasher

# A scene is mostly settings for rendering and for tools. These are the ones that evaluation reads.
_SCENE = ("frame_start", "frame_end", "gravity", "use_gravity")
_RENDER = ("fps", "frame_map_", "use_simplify", "simplify_")

Source = tuple[Callable[[Any], Block], Any]  # A way of reading, and the block that it reads.


class _Whole:
    """A fingerprint, what went into it, and the edits that would change it."""

    def __init__(self) -> None:
        self.digest = ""
        self.found: dict[Source, Block] = {}
        self._dependence, self._edits = Dependence(), -1
        self._needs_scene = False

    def is_current(self) -> bool:
        # What needs the scene can be changed by any object, as by one that becomes a force field.
        edited = self._needs_scene and self._edits != clock.edits
        return not (edited or self._dependence.is_edited())

    def take(self, digest: str, found: dict[Source, Block]) -> None:
        self.digest, self.found, self._edits = digest, found, clock.edits
        self._needs_scene = any(block.needs_scene for block in found.values())
        self._dependence.depend_on(block for _, block in found)


_blocks: Memo[Block] = Memo()
_wholes: Memo[_Whole] = Memo()
# By session_uid, each block's digest when Blender was last made to evaluate it.
_evaluated: Memo[dict[int, bytes]] = Memo()


def fingerprint(snapshot: SceneSnapshot) -> str:
    """Returns a digest that is the same at any frame, with or without a preview, and after reopening."""
    return _whole(snapshot)[0]


def sources(snapshot: SceneSnapshot) -> dict[Source, Block]:
    """Returns all that went into the fingerprint, as it was when it was last read."""
    return _whole(snapshot)[1]


def render_fields(scene: Scene) -> list[Field]:
    """Returns those of the render settings that evaluation reads."""
    fields = fields_of(scene.render)
    return [f for f in fields if f.name.startswith(_RENDER) and not f.name.endswith("_render")]


def needs_scene(scene: Scene, objects: Iterable[ID]) -> bool:
    """Returns whether the objects' motion may come out differently in another scene."""
    if type(scene.render) in StructHasher(scene).keyed.by_type:
        return True
    return any(block.needs_scene for block in _closure(objects).values())


def paths_behind(objects: list[Object]) -> list[Curve]:
    """Returns the curves, other than their own, that the objects' motion may depend on."""
    blocks = _closure(objects).values()
    used = {each for block in blocks for each in block.uses if isinstance(each, Object)}
    return list({obj.data for obj in used if obj.type == "CURVE" and obj.data.use_path})


def unevaluated(snapshot: SceneSnapshot) -> dict[ID, bytes]:
    """Returns the blocks that may have changed with no word to Blender, as by `foreach_set`."""
    whole, found = _whole(snapshot)
    parts: dict[ID, list[bytes]] = {}
    for (read, block), each in found.items():
        # A value that a driver reads is in the digest of the driver's block.
        if read is not _cues_and_takes:
            for changed in (block, *each.watched):
                parts.setdefault(changed, []).append(each.digest)
        if each.context_paths:
            parts.setdefault(snapshot.scene, []).append(whole.encode())
    digests = {block: b"".join(sorted(each)) for block, each in parts.items()}
    known = _evaluated.get(None, None, dict)
    # Evaluating a block again throws away the caches of Blender's physics, so that takes a change.
    if any(each.is_simulated for each in found.values()):
        for block, digest in digests.items():
            known.setdefault(block.session_uid, digest)
    return {block: now for block, now in digests.items() if known.get(block.session_uid) != now}


def evaluate_again(blocks: dict[ID, bytes]) -> None:
    """Has Blender evaluate the blocks from `unevaluated` at its next update."""
    known = _evaluated.get(None, None, dict)
    for block, digest in blocks.items():
        block.update_tag()
        known[block.session_uid] = digest


def forget() -> None:
    """Drops the digests that were kept, since Blender doesn't tell of every change."""
    _blocks.clear()
    _wholes.clear()


def taking_part(ours: list[ObjectInstance]) -> Iterator[ObjectInstance]:
    """Yields the objects that a bake reads: ours, their instancers, and the parts that shape them."""
    for item in ours:
        yield item
        yield item.outermost
        if item.kind in ACTOR_KINDS:
            for part in item.parts():
                if part.obj.type in (*SURFACE_TYPES, "ARMATURE") or part.obj.instance_collection:
                    yield part


def _whole(snapshot: SceneSnapshot) -> tuple[str, dict[Source, Block]]:
    scene, data = snapshot.scene, snapshot.scene.hitchpoint
    # Blender's word that a scene has changed comes with every click, so these are read each time.
    own = StructHasher(scene)
    own.fields(scene, [field for field in fields_of(scene) if field.name in _SCENE])
    own.fields(scene.render, render_fields(scene))
    own.add(metres_per_unit(scene), data.rate)
    own.block(scene.background_set)
    if type(scene.render) in own.keyed.by_type or not own.keyed.on(scene).keys().isdisjoint(_SCENE):
        own.block(scene, always=True)

    def whole() -> tuple[str, dict[Source, Block]]:
        key = _cues_and_takes, scene.session_uid
        played = (take.subject for take in data.takes)
        stamp = cue_index.stamp(scene), *(obj and (obj.session_uid, obj.name) for obj in played)
        cues = _blocks.get(key, stamp, lambda: _cues_and_takes(scene))
        roots = [item.obj for item in taking_part(snapshot.ours)]
        found = {(_cues_and_takes, scene): cues, **_closure([*roots, *cues.uses, *own.uses])}
        while not found.keys() >= (more := _surroundings(snapshot, own, found.values())).keys():
            found |= more
        objects = (block for _, block in found if isinstance(block, Object))
        own.add(
            [item.name for item in snapshot.ours],
            sorted(obj.name for obj in objects if not snapshot.items.find(obj)),
            sorted(block.digest for block in found.values()),
        )
        return own.digest().hex(), found

    stamp = own.digest(), cue_index.list_stamp(scene), len(data.takes)
    known = _wholes.get((scene.session_uid, snapshot.view_layer.name), stamp, _Whole)
    if not known.is_current():
        known.take(*whole())
    return known.digest, known.found


def _cues_and_takes(scene: Scene) -> Block:
    walk = StructHasher(scene)
    for cue in scene.hitchpoint.cues:
        walk.struct(cue)
    for take in scene.hitchpoint.takes:
        walk.struct(take)
        walk.array(np.array(take.get("steering", ()), float))
    return Block(walk.digest(), walk.uses)


def _surroundings(
    snapshot: SceneSnapshot, own: StructHasher, blocks: Collection[Block]
) -> dict[Source, Block]:
    """Reads what acts on those blocks by being in the scene, with no pointer to it."""
    scene, start = snapshot.scene, len(own.uses)
    if not any(block.needs_scene for block in blocks):
        return {}
    own.block(scene.camera)
    own.block(scene.active_clip)
    for which, path in sorted({each for block in blocks for each in block.context_paths}):
        own.at(scene if which == "ACTIVE_SCENE" else snapshot.view_layer, path)
    objects = [item.obj for item in snapshot.items.all]
    others = [obj for obj in objects if obj.type == "META"]
    if any(block.is_simulated for block in blocks):
        own.struct(scene.rigidbody_world)
        others += [obj for obj in objects if _is_effector(obj)]
    return _closure([*others, *own.uses[start:]])


def _is_effector(obj: Object) -> bool:
    collides = any(each.type in ("COLLISION", "DYNAMIC_PAINT", "FLUID") for each in obj.modifiers)
    return collides or bool(obj.field and obj.field.type != "NONE")


def _closure(roots: Iterable[ID]) -> dict[Source, Block]:
    """Reads these blocks, and all that they use, directly or not."""
    pending: list[Source] = [(read_block, block) for block in roots]
    found: dict[Source, Block] = {}
    while pending:
        if (source := pending.pop()) not in found:
            read, block = source
            key = read, block.session_uid
            each = found[source] = _blocks.get(key, _stamp(block), functools.partial(read, block))
            pending += [(read_block, used) for used in each.uses]
            if each.weighted:
                pending.append((read_weights, each.weighted))
    return found


def _stamp(block: ID) -> Hashable:
    if isinstance(block, Mesh) and block.is_editmode:
        # Reading it at each step of a drag would slow the drag. The watch reads it.
        return "editing"
    return clock.blocks.get(block.session_uid), clock.structure
