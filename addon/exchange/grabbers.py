"""Brings an attachments file's grabbers into a scene."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bpy.types import Object

from ...core.export.model import PlacedGrabber
from ...core.math.transform import NO_ROTATION, ZERO, Pose
from ...core.scenario.kinds import Kind
from ..blender.animation import TRANSFORM_PATHS, all_curves
from ..editing import authoring, bones
from ..editing.storing import Writer
from ..properties.objects import actor_of, kind_of


class GrabberImport:
    """Finds each grabber's object, and changes nothing until `store`."""

    def __init__(
        self,
        grabbers: Sequence[PlacedGrabber],
        everything: Sequence[Object],
        actors: Mapping[str, Object],
    ) -> None:
        self._actors = actors
        usable = {
            obj.name: obj
            for obj in everything
            if kind_of(obj) == Kind.GRABBER
            or (kind_of(obj) == Kind.NONE and obj.type in ("EMPTY", "CAMERA"))
        }
        self.plan: list[tuple[PlacedGrabber, Object | None, bones.Bone | None]] = []
        self.notes: list[str] = []
        for grabber in grabbers:
            settings = grabber.settings
            lacking = [f'"{name}"' for _, name, _ in settings.references() if name not in actors]
            parent = actors.get(settings.parent or "")
            bone = bones.find(parent, grabber.bone) if parent and grabber.bone else None
            if lacking or (grabber.bone and not bone):
                what = lacking[0] if lacking else f'bone "{grabber.bone}"'
                self.notes.append(
                    f'there is no {what} here, so grabber "{settings.name}" was left out'
                )
                continue
            old = usable.get(settings.name)
            if old and parent and parent not in (actor_of(old), old.parent):
                old = None
            self.plan.append((grabber, old, bone))
        authoring.check_editable(old for _, old, _ in self.plan if old)

    def bodies(self) -> set[str]:
        """Returns the names of the bodies and characters that the grabbers need."""
        return {name for each, _, _ in self.plan for _, name, _ in each.settings.references()}

    def store(self, writer: Writer) -> None:
        """Makes or updates each grabber. A camera, or one that is animated, stays where it is."""
        for (settings, _), old, bone in self.plan:
            parent = self._actors[settings.parent] if settings.parent else None
            obj = old or authoring.new_empty(writer.context, settings.name, parent)
            if bone and bones.hung_from(obj) != bone:
                bones.hang(obj, bone)
                writer.context.view_layer.update()
            is_keyed = any(each.data_path.startswith(TRANSFORM_PATHS) for each in all_curves(obj))
            if obj.type == "EMPTY" and not (is_keyed or obj.constraints):
                base = writer.frame_of(obj) if bone else writer.pose_of(parent)
                pose = Pose(settings.position or ZERO, settings.rotation or NO_ROTATION)
                writer.put(obj, base, pose, Kind.GRABBER, is_new=old is None)
            writer.context.view_layer.update()
            writer.store(obj, Kind.GRABBER, settings)
