"""What a bake depends on: the blocks of data, and a digest that changes when any of them does."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..changes import Memo, clock
from ..units import gravity, metres_per_unit
from .blocks import Block, read_block
from .digests import Digest
from .geometry import SURFACE_TYPES
from .items import Item
from .survey import Survey

_SCENE = ("frame_start", "frame_end")
_RENDER = ("fps", "fps_base", "frame_map_old", "frame_map_new")

_blocks: Memo[Block] = Memo()
_wholes: Memo[str] = Memo()


def fingerprint(survey: Survey) -> str:
    """The same at any frame, with or without a preview, and after saving and opening."""
    scene = survey.scene
    own = Digest(scene)
    own.fields(scene, _SCENE)
    own.fields(scene.render, _RENDER)
    own.add(gravity(scene), metres_per_unit(scene), scene.hitchpoint.rate)

    def whole() -> str:
        for cue in scene.hitchpoint.cues:
            own.struct(cue)
        for take in scene.hitchpoint.takes:
            own.struct(take)
            own.add(np.array(take.get("steering", ()), float).tobytes())
        roots = [item.obj for item in _taking_part(survey.ours)]
        own.add(
            [item.name for item in survey.ours],
            sorted(b.digest for b in _closure(roots + own.uses)),
        )
        return own.hash.hexdigest()

    stamp = own.hash.digest(), len(scene.hitchpoint.cues), len(scene.hitchpoint.takes), clock.edits
    return _wholes.get((scene.session_uid, survey.view_layer.name), stamp, whole)


def dependencies(objects: Iterable[Any]) -> tuple[list[bytes], bool]:
    """The digests of all that their motion may depend on, and whether any of it needs its own scene."""
    blocks = list(_closure(objects))
    return sorted(block.digest for block in blocks), any(block.needs_scene for block in blocks)


def paths_behind(objects: list[Any]) -> list[Any]:
    """The curves, other than their own, that their motion may depend on."""
    used = {each for block in _closure(objects) for each in block.uses if each.id_type == "OBJECT"}
    return list({obj.data for obj in used if obj.type == "CURVE" and obj.data.use_path})


def forget() -> None:
    """Blender doesn't tell of every change to a hidden object."""
    _blocks.clear()
    _wholes.clear()


def _taking_part(ours: list[Item]) -> Iterator[Item]:
    for item in ours:
        yield item
        yield item.outermost
        if item.kind in ("BODY", "CHARACTER"):
            for part in item.parts():
                if part.obj.type in (*SURFACE_TYPES, "ARMATURE") or part.obj.instance_collection:
                    yield part


def _closure(roots: Iterable[Any]) -> Iterator[Block]:
    pending, seen = list(roots), set()
    while pending:
        block = pending.pop()
        if (uid := block.session_uid) not in seen:
            seen.add(uid)
            stamp = clock.blocks.get(uid), clock.structure
            found = _blocks.get(uid, stamp, functools.partial(read_block, block))
            pending += found.uses
            yield found
