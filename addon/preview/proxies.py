"""Making the empties that hold the preview's keys."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Action, ActionChannelbag, FCurve, Object

from ..blender.animation import action_curves, all_curves
from ..blender.preview_parts import PROXY_MARK, is_proxy

_SLOTS = 40  # In one action. Blender finds each by going through the others.
# Blender's FBX exporter plays each action on every object on which all of its paths resolve. This
# one resolves on none.
_PRIVATE_PATH = "hitchpoint_preview_only"


def new_proxy(name: str) -> Object:
    """Returns a new empty that is marked as a proxy, and is in no scene."""
    # A leading dot keeps it out of Blender's search menus.
    proxy = bpy.data.objects.new(f".Hitchpoint {name}", None)
    proxy[PROXY_MARK] = f".Hitchpoint {name}"
    return proxy


class Bags:
    """Where each proxy's curves go. They share actions, since every action slows playback."""

    def __init__(self) -> None:
        self._bags: dict[Object, ActionChannelbag] = {}
        self._action: Any = None

    def of(self, proxy: Object) -> ActionChannelbag:
        """Returns a proxy's channel bag, which is made the first time."""
        if proxy not in self._bags:
            if len(self._bags) % _SLOTS == 0:
                self._action = bpy.data.actions.new(proxy.name)
                self._action[PROXY_MARK] = proxy[PROXY_MARK]
            data = proxy.animation_data_create()
            data.action = self._action
            # Making a slot by itself searches the whole file, and this doesn't.
            self._action.fcurve_ensure_for_datablock(proxy, _PRIVATE_PATH).mute = True
            self._bags[proxy] = self._action.layers[0].strips[0].channelbag(data.action_slot)
        return self._bags[proxy]


def curves_of(source: Object | Action) -> Iterator[FCurve]:
    """Returns the F-curves that move a link's source: a proxy, or a crowd's action."""
    if isinstance(source, Action):
        curves = action_curves(source, next(iter(source.slots), None))
    else:
        lineage = filter(None, (source, source.parent))
        curves = (curve for proxy in lineage for curve in all_curves(proxy))
    return (curve for curve in curves if curve.data_path != _PRIVATE_PATH)


def make_private(action: Action) -> None:
    """Keeps one of our actions from being exported as a take of the artist's objects."""
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:  # type: ignore[attr-defined]
                if not bag.fcurves.find(_PRIVATE_PATH):
                    bag.fcurves.new(_PRIVATE_PATH).mute = True


def make_all_private() -> None:
    """Does that for every preview's actions, since those of version 0.1 aren't yet."""
    for action in filter(is_proxy, bpy.data.actions):
        make_private(action)


def name_plainly(block: ID) -> None:
    """Drops the ".001" that a proxy or an action needed while the old preview was still there."""
    if block.name != block[PROXY_MARK]:
        block.name = block[PROXY_MARK]
    if isinstance(block, Object):
        action = block.animation_data.action if block.animation_data else None
        for used in filter(None, (block.parent, action)):
            name_plainly(used)
