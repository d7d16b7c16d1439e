"""Keeps proxies in the file for as long as their scene is.

A constraint doesn't count as a user, so Blender wouldn't save a proxy that had nothing else. A fake
user would outlive the scene. So each scene points at the proxies that it plays.
"""

from __future__ import annotations

from collections.abc import Iterable

import bpy

from ..blender.preview_parts import PROXY_MARK, previewed
from ..properties.scene import data_of


def keep(scene: bpy.types.Scene, proxies: Iterable[bpy.types.Object]) -> None:
    """Has a scene keep these too, and their parents."""
    kept = data_of(scene).proxies
    known = {entry.object for entry in kept}
    if None in known:
        known.remove(None)
        kept.clear()
        proxies, known = [*known, *proxies], set()
    for proxy in proxies:
        for each in filter(None, (proxy, proxy.parent)):
            if each not in known and not each.library:
                known.add(each)
                kept.add().object = each
                each.use_fake_user = False


def keep_all() -> None:
    """For proxies that have come with version 0.1's fake user, or that a second scene plays too."""
    if not any(obj.get(PROXY_MARK) for obj in bpy.data.objects):
        return
    for scene in bpy.data.scenes:
        targets = [each.target for _, each in previewed(scene.objects) if each.target]
        if targets and scene.is_editable:
            keep(scene, targets)


def take_in_appended(scene: bpy.types.Scene) -> None:
    """Blender puts whatever it appends in the scene, a proxy too."""
    proxies = [obj for obj in scene.objects if obj.get(PROXY_MARK)]
    if proxies and scene.is_editable:
        keep(scene, proxies)
        strays = set(proxies)
        for collection in (scene.collection, *scene.collection.children_recursive):
            for proxy in strays.intersection(collection.objects) if collection.is_editable else ():
                collection.objects.unlink(proxy)
