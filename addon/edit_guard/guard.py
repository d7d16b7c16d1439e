"""Keeps each object's placement from one update to the next, and has each edit between them corrected."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object, ViewLayer

from ..blender.changes import clock
from ..blender.objects import ancestors
from ..blender.preview_parts import are_muted, previewed
from ..blender.state import until_close
from ..preview import following
from ..properties.scene import data_of
from .corrections import Corrections
from .doubts import warn_of_followers, warn_of_hidden
from .edit import Edit, is_deleted
from .merges import correct_join, correct_made_real
from .placement import Placement, foreseen
from .snaps import Snaps
from .transforms import correct_transforms


class Guard:
    """Watches Blender's updates for edits that were worked out from the preview."""

    def __init__(self) -> None:
        # By session_uid: of the family, the selection, and their parents. None until they are taken.
        self._placements: dict[int, Placement] | None = None
        self._family: list[Object] = []  # What has a constraint of ours, and all under that.
        self._scene = 0
        self._structure: tuple[int, int] | None = None
        self._corrections = Corrections()
        self._snaps = Snaps()
        self._paused = 0

    def updated(self, view_layer: ViewLayer, objects: list[Object]) -> None:
        """Corrects the edit that Blender has just evaluated, in which these objects were updated."""
        if self._is_off():
            self._placements = None
            # While every preview is muted, one that was taken out of it would be put back after.
            if not are_muted():
                following.follow_edits(objects)
            return
        corrected = self._knows(view_layer) and self._correct(view_layer, objects)
        self._take(view_layer, objects)
        if following.follow_edits(objects) or corrected:
            self._foresee({obj.session_uid for obj in objects})

    def frame_changed(self, view_layer: ViewLayer) -> None:
        """Brings the placements up to date with the new frame."""
        if self._is_off():
            self._placements = None
        elif self._knows(view_layer) and self._structure == _structure():
            for placement in (self._placements or {}).values():
                placement.follow_frame()
        else:
            self._placements = None
            self._take(view_layer, ())

    @contextmanager
    def ignoring(self, view_layer: ViewLayer) -> Iterator[None]:
        """Leaves the edits inside it alone. It is for Hitchpoint's own, which mean what is shown."""
        try:
            with self._pause():
                yield
        finally:
            self.restart(view_layer)

    def restart(self, view_layer: ViewLayer) -> None:
        """Takes every placement afresh."""
        self.drop()
        if not self._is_off():
            self._find_family()
            if self._family:
                with self._pause():
                    view_layer.update()
            self._take(view_layer, ())

    def undone(self, view_layer: ViewLayer) -> None:
        """Repeats the corrections after an undo or a redo, and takes every placement at once.

        The Adjust Last Operation panel edits next, with no update between.
        """
        with self.ignoring(view_layer):
            self._corrections.repeat()

    def drop(self) -> None:
        """Lets go of Blender's data, before an undo replaces it."""
        self._placements, self._family, self._structure = None, [], None

    def clear(self) -> None:
        """Drops the placements, and the corrections that an undo would have had to repeat."""
        self.drop()
        self._corrections.forget()

    @contextmanager
    def _pause(self) -> Iterator[None]:
        self._paused += 1
        try:
            yield
        finally:
            self._paused -= 1

    def _is_off(self) -> bool:
        return bool(self._paused) or are_muted()

    def _knows(self, view_layer: ViewLayer) -> bool:
        return self._placements is not None and self._scene == _scene_uid(view_layer)

    def _correct(self, view_layer: ViewLayer, objects: list[Object]) -> bool:
        """Corrects one edit, and returns whether there was anything to correct."""
        before, uids = self._placements, {obj.session_uid for obj in objects}
        if not before or uids.isdisjoint(before) or _is_dragging():
            return False
        # A hidden child is edited too, but isn't updated.
        hidden = (was.obj for was in before.values() if was.parent in uids and was.uid not in uids)
        touched = [*objects, *(obj for obj in hidden if not is_deleted(obj))]
        after = {obj.session_uid: Placement.of(obj) for obj in touched if obj.is_editable}
        edit = Edit(view_layer, before, after, self._corrections)
        correct_join(edit)
        correct_made_real(edit)
        correct_transforms(edit)
        self._snaps.correct(edit)
        warn_of_hidden(edit)
        warn_of_followers(edit)
        if edit.scene.is_editable:
            for warning in edit.warnings:
                advice = "; undo that, clear the bake, and do it again"
                data_of(edit.scene).messages.add().text = warning[0].upper() + warning[1:] + advice
        return self._corrections.close_edit()

    def _foresee(self, uids: set[int]) -> None:
        """Works out the coming placements of these objects and those under them.

        Blender evaluates what a handler changes without calling it again. Asking for an evaluation
        from in there can leave the view layer half built, which crashes Blender later.
        """
        placements = self._placements or {}
        old = dict(placements)
        for was in sorted(old.values(), key=lambda each: len(ancestors(each.obj))):
            if was.uid in uids or was.parent in uids:
                uids.add(was.uid)
                parent = was.parent or 0
                placements[was.uid] = foreseen(was, old.get(parent), placements.get(parent))

    def _find_family(self) -> None:
        self._structure = _structure()
        suspects = bpy.data.objects if _may_have_previews() else ()
        owners = {owner.id_data for owner, _ in previewed(suspects)}
        children = [obj for obj in bpy.data.objects if obj.parent] if owners else ()
        under = (obj for obj in children if not owners.isdisjoint(ancestors(obj)))
        self._family = [*owners.union(under)]

    def _take(self, view_layer: ViewLayer, updated: Iterable[Object]) -> None:
        """Brings the placements up to date."""
        kept = self._placements if self._placements and self._knows(view_layer) else {}
        if self._structure != _structure():
            self._find_family()
        stale = {obj.session_uid for obj in updated}
        self._scene = _scene_uid(view_layer)
        self._placements = {}
        if not self._family:
            return
        for start in (*self._family, *view_layer.objects.selected):
            for obj in (start, *ancestors(start)):
                if (uid := obj.session_uid) in self._placements:
                    break
                was = kept.get(uid)
                if was is None or uid in stale or was.parent in stale:
                    was = Placement.of(obj)
                self._placements[uid] = was


def _scene_uid(view_layer: ViewLayer) -> int:
    return view_layer.id_data.session_uid if view_layer.id_data else 0


def _may_have_previews() -> bool:
    """Returns False for a file that doesn't use Hitchpoint, to spare it a search of its objects."""
    used = (data_of(scene) for scene in bpy.data.scenes if scene.is_property_set("hitchpoint"))
    return bool(bpy.data.libraries) or any(data.proxies or data.bake_summary for data in used)


def _structure() -> tuple[int, int]:
    """Returns a stamp that changes whenever an object comes, goes or gets another parent."""
    return clock.structure, len(bpy.data.objects)


def _is_dragging() -> bool:
    """Returns whether a drag is under way. What is dragged goes where the artist sees it go."""
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    running = (each.bl_idname for window in windows for each in window.modal_operators)
    return any(name.startswith(("TRANSFORM_OT", "GIZMOGROUP_OT")) for name in running)


guard = until_close.keep(Guard())
