"""What the reader of each kind asks of a scene: where things are, and what they point at."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.caching import Cache
from ...core.errors import InvalidValueError
from ...core.math import transform as tf
from ...core.math.transform import IDENTITY, Pose, Vec
from ...core.scenario.bodies import BodySettings, Named, Place
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.kinds import POINT_KINDS, Kind
from ...core.scenario.problems import Problem
from ..blender.units import Timeline
from ..properties import export_names
from ..properties.objects import places_of
from ..properties.versions import check_version
from ..rigs.segments import NODE_OF
from ..scene.character_metrics import Rig, last_of_arm
from ..scene.control import check_no_cycle, handed_over, is_simulated
from ..scene.geometry import Geometry
from ..scene.instances import ObjectInstance
from ..scene.matrices import aim_pose, body_frames, check_matrices, point_pose
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot


class OnCharacter(NamedTuple):
    """The node that an empty goes with, the bone that it hangs from, and its pose from that node."""

    node: str | None
    bone: str | None
    pose: Pose


class SceneReader:
    """Reads a snapshot at any frame. Use it inside `with reader.sampler:`, after `rewind()`."""

    def __init__(
        self, snapshot: SceneSnapshot, origin: Pose = IDENTITY, cache: Cache | None = None
    ) -> None:
        """What it takes for the world's origin is at `origin`. A `cache` may have its shapes already."""
        self._world, self._cache = origin, cache
        self.snapshot, self.scene = snapshot, snapshot.scene
        self.items, self.unit = snapshot.items, snapshot.unit
        self.problems: list[Problem] = []
        # What has been read so far, and the rig of each character that has one.
        self.entities: dict[ObjectInstance, Named] = {}
        self.rigs: dict[ObjectInstance, Rig | None] = {}
        # For empties that move on their bodies, once the animation has been read.
        self.mounts: dict[ObjectInstance, BodySettings] = {}
        self._bodies: dict[ObjectInstance, tuple[Pose, Vec]] = {}

    @cached_property
    def timeline(self) -> Timeline:
        check_version(self.scene)
        return Timeline.of(self.scene)

    @cached_property
    def _export_names(self) -> dict[Object, str]:
        return export_names.resolve({item.obj for item in self.snapshot.of_kind(*POINT_KINDS)})

    def names_of(self, point: ObjectInstance) -> dict[str, Any]:
        """Returns a point's `name` and `export_name`. In an instance, both start with the instancer's."""
        prefix = point.instancer.name + "/" if point.instancer else ""
        return {"name": point.name, "export_name": prefix + self._export_names[point.obj]}

    @cached_property
    def sampler(self) -> Sampler:
        """The sampler of all that takes part, and of all that is pointed at."""
        ours = self.snapshot.ours
        check_no_cycle(ours)
        needed = [part for item in ours for part in (item, *item.parts(), *item.ancestors())]
        targets = (self.items.find(cue.target) for cue in self.scene.hitchpoint.cues)
        needed += [*self.places(Kind.SEAT, Kind.GRABBER), *filter(None, targets)]
        return Sampler(self.scene, self.snapshot.view_layer, needed, origin=self._world)

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(self.sampler, self._cache)

    def places(self, *kinds: Kind) -> list[ObjectInstance]:
        """Returns the empties that entities of these kinds use as places."""
        owners = self.snapshot.of_kind(*kinds)
        found = (self.items.find(obj, item) for item in owners for obj in places_of(item.obj))
        return list(filter(None, found))

    def rewind(self, frame: float | None = None) -> None:
        """Goes to a frame, by default the scene's first, and notes each object's pose and scale."""
        self.sampler.go(self.timeline.first if frame is None else frame)
        ours = self.snapshot.ours
        self._bodies = body_frames(ours, self.sampler.matrices(ours).reshape(-1, 4, 4), self.unit)

    def warn(self, item: ObjectInstance, message: str) -> None:
        """Adds a problem. `message` continues a sentence that starts with the object's label."""
        self.problems.append(Problem(item.name, f"{item.label} {message}"))

    def characters(self) -> dict[ObjectInstance, CharacterSettings]:
        """Returns the characters that have been read."""
        found = self.entities.items()
        return {item: entity for item, entity in found if isinstance(entity, CharacterSettings)}

    def body_frame(self, item: ObjectInstance) -> tuple[Pose, Vec]:
        """Returns a body's pose in the world, in metres, and its signed scale."""
        return self._bodies[item]

    def pose_on(self, body: ObjectInstance | None, item: ObjectInstance, kind: Kind) -> Pose:
        """Returns an empty's pose on a body, or in the world, with the axes of a point of that kind."""
        matrix = self.sampler.matrix(item)
        if item.kind == Kind.NONE:  # The others have been checked already.
            check_matrices(item, matrix)
        pose = point_pose(matrix, kind, self.unit)
        return self.body_frame(body)[0].inverse() @ pose if body else pose

    def anchor(
        self, body: ObjectInstance | None, item: ObjectInstance, kind: Kind
    ) -> tuple[str | None, Pose]:
        """Returns the name of the body or mount that an empty keeps its place on, and its pose there."""
        if mount := self.mounts.get(item):
            return mount.name, mount.pose.inverse() @ self.pose_on(None, item, kind)
        return body.name if body else None, self.pose_on(body, item, kind)

    def seen_from(self, seat: ObjectInstance, empty: ObjectInstance) -> Pose:
        """Returns an empty's pose from a seat."""
        return self.pose_on(None, seat, Kind.SEAT).inverse() @ self.pose_on(None, empty, Kind.SEAT)

    def placement(self, point: ObjectInstance) -> dict[str, Any]:
        """Returns a point's `body` and pose and, on a character, its `node` and `bone`."""
        character = point.character()
        if character is None:
            body, pose = self.anchor(point.actor(), point, point.kind)
            return {"body": body, **pose._asdict()}
        node, bone, pose = self.on_character(character, point)
        return {"body": character.name, "node": node, "bone": bone, **pose._asdict()}

    def on_character(self, character: ObjectInstance, item: ObjectInstance) -> OnCharacter:
        """Returns where an empty is on a character that has been read, as that stands at rest."""
        settings, rig, hung = self.entities[character], self.rigs[character], item.bone()
        assert isinstance(settings, CharacterSettings)
        if not (hung and rig and hung[0] is rig.item):
            pose = settings.pose.inverse() @ self.pose_on(None, item, item.kind)
            return OnCharacter(None, None, pose.scaled(settings.scale))
        bone, posed = hung[1], self.sampler.bone_matrix(*hung)
        check_matrices(item, posed)
        pose = point_pose(
            rig.rest(bone) @ np.linalg.inv(posed) @ self.sampler.matrix(item), item.kind, 1.0
        )
        node = NODE_OF.get(rig.segment_of(bone) or "")
        from_node = Pose(settings.node(node or "root")).inverse() @ pose
        return OnCharacter(node, bone, from_node.scaled(settings.scale))

    def palm_of(self, hand: ObjectInstance, side: str) -> Pose | None:
        """Returns a hand's pose from its wrist at rest, or None if it doesn't hang from that hand's bone."""
        character = hand.character()
        assert character is not None
        settings, rig = self.entities[character], self.rigs[character]
        node, bone, pose = self.on_character(character, hand)
        assert isinstance(settings, CharacterSettings)
        if not (rig and node and bone and rig.segment_of(bone) == last_of_arm(rig, side)):
            return None
        offset = tf.sub(settings.node(node), settings.node(f"{side}_hand"))
        return Pose(offset) @ pose.scaled(1 / settings.scale)

    def carrier_of(self, item: ObjectInstance) -> ObjectInstance | None:
        """Returns the ancestor that the simulation moves or takes over, unless it moves the item itself."""
        if is_simulated(item):
            return None
        return next(
            (up for up in item.ancestors() if is_simulated(up) or up in self.handed_over), None
        )

    @cached_property
    def handed_over(self) -> set[ObjectInstance]:
        """The kinematic bodies that a cue makes dynamic."""
        return handed_over(self.snapshot.scene, self.items)

    def body_named(self, obj: Object, role: str, owner: ObjectInstance) -> str | None:
        """Returns the name of the body that a pointer of `owner` refers to."""
        body = self.items.pointed_at(obj, f"the {role} of {owner.label}", owner)
        if body.kind != Kind.BODY:
            raise InvalidValueError(
                f'{owner.label}: its {role}, "{body.name}", isn\'t a body; make it one'
            )
        return body.name

    def grabber_anchor(self, grabber: ObjectInstance) -> tuple[str | None, Pose]:
        """Returns the name of a grabber's parent, which must have been read, and its pose there."""
        parent, aim = grabber.actor(), self._aim(grabber)
        start = self.entities[parent].pose if parent else IDENTITY
        return parent.name if parent else None, start.inverse() @ aim

    def hold_point(self, grabber: ObjectInstance, empty: ObjectInstance) -> Place:
        """Returns an empty's place on its kinematic body or, if it has none, on the grabber."""
        owner = empty if empty.kind == Kind.BODY else empty.nearest(Kind.BODY, Kind.GRABBER)
        if owner and owner.kind == Kind.BODY and owner.settings.motion == "KINEMATIC":
            return Place(body=owner.name, **self.pose_on(owner, empty, Kind.GRAB)._asdict())
        carrier = grabber if grabber in empty.ancestors() else grabber.actor()
        if empty.may_move(carrier):
            self.warn(
                empty,
                f"is the hold point of {grabber.label}, so its animation is ignored; make it a "
                "kinematic body",
            )
        local = self._aim(grabber).inverse() @ self.pose_on(None, empty, Kind.GRAB)
        return Place(**local._asdict())

    def _aim(self, grabber: ObjectInstance) -> Pose:
        return aim_pose(grabber.obj, self.sampler.matrix(grabber), self.unit)
