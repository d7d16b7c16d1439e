"""One point's settings measured from itself, as presets, checks and the overlay need them."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ...core.math.transform import IDENTITY, Pose
from ...core.scenario.bodies import Named, Place
from ...core.scenario.kinds import Kind
from ..blender.changes import Memo, clock
from ..properties.objects import places_of
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from .entities import READERS
from .reader import SceneReader

_settings: Memo[Named] = Memo()


def local_settings(snapshot: SceneSnapshot, item: ObjectInstance) -> Any:
    """Returns a point's or grabber's settings with it at the origin. It is safe while drawing."""
    places = [snapshot.items.find(obj, item) for obj in places_of(item.obj)]
    # Objects from two libraries may have one name, and so in turn one key.
    edited = item.obj.session_uid, clock.settings.get(item.obj.session_uid)
    stamp = edited, item.kind, item.name, snapshot.arrangement(item, places)
    read = READERS[item.kind]
    return _settings.get(item.key, stamp, lambda: read(_LocalReader(snapshot, item), item))


class _LocalReader(SceneReader):
    """Measures everything from one point as it is authored, and so evaluates nothing."""

    def __init__(self, snapshot: SceneSnapshot, origin: ObjectInstance) -> None:
        super().__init__(snapshot)
        self._origin = origin

    def anchor(
        self, body: ObjectInstance | None, item: ObjectInstance, kind: Kind
    ) -> tuple[str | None, Pose]:
        if item is self._origin:
            return "its body", IDENTITY
        pose = self.snapshot.pose(item, kind)
        return "its body", self.snapshot.pose(self._origin).inverse() @ pose

    def placement(self, point: ObjectInstance) -> dict[str, Any]:
        return {"body": "its body", **IDENTITY._asdict()}

    def seen_from(self, seat: ObjectInstance, empty: ObjectInstance) -> Pose:
        return self.anchor(None, empty, Kind.SEAT)[1]

    def palm_of(self, hand: ObjectInstance, side: str) -> None:
        return None

    def names_of(self, point: ObjectInstance) -> dict[str, Any]:
        return {"name": point.name}

    def body_named(self, obj: Object, role: str, owner: ObjectInstance) -> None:
        return None

    def grabber_anchor(self, grabber: ObjectInstance) -> tuple[None, Pose]:
        return None, IDENTITY

    def hold_point(self, grabber: ObjectInstance, empty: ObjectInstance) -> Place:
        return Place(**self.anchor(None, empty, Kind.GRAB)[1]._asdict())
