"""Making the empties that hold the preview's keys."""

from __future__ import annotations

from typing import Any

import bpy

from .links import PROXY_MARK


def new_proxy(name: str) -> Any:
    # A leading dot keeps it out of Blender's search menus.
    proxy = bpy.data.objects.new(f".Hitchpoint {name}", None)
    proxy[PROXY_MARK] = f".Hitchpoint {name}"
    proxy.use_fake_user = True
    return proxy


def new_bag(proxy: Any) -> Any:
    action: Any = bpy.data.actions.new(proxy.name)
    action[PROXY_MARK] = proxy[PROXY_MARK]
    proxy.animation_data_create().action = action
    # Making a slot by itself searches the whole file, and this doesn't.
    first = action.fcurve_ensure_for_datablock(proxy, "location")
    bag = action.layers[0].strips[0].channelbags[0]
    bag.fcurves.remove(first)
    return bag


def name_plainly(proxy: Any) -> None:
    """Drops the ".001" that it needed while the old preview was still there."""
    if proxy.parent:
        name_plainly(proxy.parent)
    for block in (proxy, proxy.animation_data and proxy.animation_data.action):
        if block and block.name != block[PROXY_MARK]:
            block.name = block[PROXY_MARK]
