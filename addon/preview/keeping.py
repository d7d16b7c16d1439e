"""Keeps proxies in the file for as long as their scene is.

A constraint doesn't count as a user, so Blender wouldn't save a proxy that had nothing else. A fake
user would outlive the scene. So each scene points at the proxies that it plays.
"""

from __future__ import annotations

from collections.abc import Iterable

import bpy
from bpy.types import Object, Scene

from ..blender.preview_parts import PROXY_MARK, previewed
from ..properties.scene import data_of
from .proxies import make_all_private


def keep(scene: Scene, proxies: Iterable[Object]) -> None:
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
    """Has each scene keep the proxies that it plays.

    Some have come with version 0.1's fake user, and some are played by a second scene too.
    """
    if not any(obj.get(PROXY_MARK) for obj in bpy.data.objects):
        return
    make_all_private()
    for scene in bpy.data.scenes:
        targets = [each.target for _, each in previewed(scene.objects) if each.target]
        if targets and scene.is_editable:
            keep(scene, targets)


def take_in_appended(scene: Scene) -> None:
    """Takes appended proxies out of the scene, where Blender puts all that it appends, and keeps them."""
    proxies = [obj for obj in scene.objects if obj.get(PROXY_MARK)]
    if proxies and scene.is_editable:
        keep(scene, proxies)
        strays = set(proxies)
        for collection in (scene.collection, *scene.collection.children_recursive):
            if collection.is_editable:
                for proxy in strays.intersection(collection.objects):
                    collection.objects.unlink(proxy)
