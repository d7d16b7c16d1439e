"""An empty that moves on its body gets a mount: a kinematic body with no shape, which follows it.

It may be keyed, or under an animated empty or bone, or its body's scale may be animated.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import NO_ROTATION, vec
from ...core.recording.playback import Poses
from ...core.scenario.bodies import BodySettings
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.shapes import NoShape
from ...core.scenario.track import Track
from ..properties.cues import target_of
from ..properties.objects import places_of
from ..scene.control import carrier_of
from ..scene.instances import ObjectInstance
from ..scene.matrices import check_matrices, point_matrices
from .reader import SceneReader

# In metres, or of a unit quaternion.
_STILL = 5e-4


@dataclass(frozen=True, eq=False)
class MountMotion:
    """The motion of an empty on its body, or in the world if it has none."""

    body: ObjectInstance | None
    track: Track  # As if its body stayed still.

    def settings(self, item: ObjectInstance, taken: Container[str]) -> BodySettings:
        """Returns the kinematic body that follows the empty, with a name that isn't `taken`."""
        name = f"{item.name} Mount"
        while name in taken:
            name += "'"
        return BodySettings(
            name=name,
            motion="kinematic",
            shape=NoShape(),
            track=self.track,
            parent=self.body.name if self.body else None,
            position=vec(self.track.positions[0]),
            rotation=self.track.pose_at(0.0, NO_ROTATION).rotation,
        )


def anchors(reader: SceneReader) -> dict[ObjectInstance, ObjectInstance | None]:
    """Returns each empty that something is placed by, with its body."""
    cues, items = reader.scene.hitchpoint.cues, reader.items
    aimed = ((cue.action, items.find(target_of(cue))) for cue in cues if not cue.mute)
    targets = [
        item
        for action, item in aimed
        if item and (action == "ATTACH" or (action == "THROW" and item.kind == Kind.NONE))
    ]
    # What is on a character goes with its bones.
    worn = {item for item in reader.snapshot.of_kind(*POINT_KINDS) if item.character()}
    seats = (seat for seat in reader.snapshot.of_kind(Kind.SEAT) if seat in worn)
    worn |= {
        place
        for seat in seats
        for obj in places_of(seat.obj)
        if (place := items.find(obj, seat)) and place.character() is seat.character()
    }
    marks = [each for each in (*reader.places(Kind.SEAT), *targets) if each not in worn]
    points = [
        item for item in reader.snapshot.of_kind(*POINT_KINDS) if item.actor() and item not in worn
    ]
    return {item: item.nearest(Kind.BODY) for item in (*marks, *points) if item.kind != Kind.BODY}


def moving_mark(reader: SceneReader, item: ObjectInstance) -> BodySettings | None:
    """Returns the mount of a plain object that is animated, or is on a body that may move."""
    body = item.nearest(Kind.BODY)
    if (
        item not in reader.mounts
        and body
        and (body.settings.motion != "STATIC" or reader.carrier_of(body))
    ):
        position, rotation = reader.pose_on(None, item, Kind.SEAT)
        still = Track(
            times=np.zeros(1), positions=np.array([position]), rotations=np.array([rotation])
        )
        reader.mounts[item] = MountMotion(body, still).settings(item, reader.snapshot.by_name)
    return reader.mounts.get(item)


def path_on(
    item: ObjectInstance, path: Array, body_path: Poses | None, unit: float
) -> Poses | None:
    """Returns an empty's poses, in metres, as if its body stayed still; None if they are all the same."""
    check_matrices(item, path)
    rigid = point_matrices(path, item.kind, 1.0)
    position, rotation = rigid[:, :3, 3] * unit, arrays.from_matrix(rigid[:, :3, :3])
    # Blender's matrices are in single precision.
    allowed = _STILL + 4e-7 * np.abs(position).max()
    if body_path:
        origin, axes = body_path
        back = arrays.multiply(np.broadcast_to(axes[0], axes.shape), arrays.inverse(axes))
        position = origin[0] + arrays.rotate(back, position - origin)
        rotation = arrays.multiply(back, rotation)
    rotation = arrays.continuous(rotation)
    moves = np.ptp(position, axis=0).max() > allowed or np.ptp(rotation, axis=0).max() > _STILL
    return (position, rotation) if moves else None


def why_unmountable(item: ObjectInstance, body: ObjectInstance | None) -> str | None:
    """Returns why a mount would give a wrong result, as the end of a warning, or else None."""
    carrier = carrier_of(item)
    if item.kind == Kind.CHARACTER or (carrier and carrier.kind == Kind.CHARACTER):
        return "moves with a character, which is ignored; put it on a body"
    pulls = item.kind == Kind.SOCKET and body is not None and body.settings.motion == "DYNAMIC"
    if pulls or item.kind == Kind.GRAB or (item.kind == Kind.SOCKET and item.settings.group):
        return "moves on its body, which is ignored; make the part that moves a body of its own"
    return None
