"""The file's joints, as pairs of sockets on its bodies. It changes nothing."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ....core.math import arrays
from ....core.math import transform as tf
from ....core.math.transform import Pose
from ....core.scenario.bodies import MASS
from ....core.scenario.sockets import SocketSettings
from ...scene.matrices import are_sound
from . import import_inertia
from .import_bodies import FROM_GLTF, BodyReader, ImportedBody, axes_of
from .import_dialects import FileJoint
from .import_drives import drive_settings, read_drive
from .import_limits import JointStage, stages_of
from .import_nodes import FileNode
from .reporting import Omissions

if TYPE_CHECKING:
    from ....core.physics.colliders import Inertia

# The file's X, Y and Z in Blender's, as columns.
_FILE_AXES = np.array([FROM_GLTF.direction(axis) for axis in (tf.X, tf.Y, tf.UP)]).T
_CARRIAGE_MASS = 0.05  # Of the lighter body that it is between.
_CARRIAGE_RADIUS = 0.1  # Metres.
_GAP, _TWIST = 0.01, 5.0  # The metres and degrees by which frames can be apart without a word.
_HALF_TURN = 179.8


def errors(female: Pose, male: Pose) -> tuple[float, float]:
    """Returns how far two sockets are from each other, in metres and degrees."""
    between = female.inverse() @ male
    turn = tf.length(tf.rotation_vector(between.rotation))
    return tf.length(between.position), math.degrees(turn)


def tolerances(distance: float, angle: float) -> dict[str, float]:
    """Returns the settings with which sockets mate from this many metres and degrees apart."""
    reach = SocketSettings.position_tolerance + round(distance, 3)
    # At 180° a pair keeps the rotation that it has, so that is only for one that needs it.
    widest = 179.9 if angle < _HALF_TURN else 180.0
    return {
        "position_tolerance": reach,
        "search_distance": max(SocketSettings.search_distance, reach),
        "rotation_tolerance": min(SocketSettings.rotation_tolerance + round(angle), widest),
    }


@dataclass(eq=False)
class PlannedPair:
    """A pair of sockets to be made. Each tuple has the female's, and then the male's."""

    names: tuple[str, str]
    bodies: tuple[ImportedBody, ImportedBody]
    stage: JointStage

    def reverse(self) -> None:
        """Swaps its ends, and so the signs of its limits and targets."""
        stage = self.stage
        self.names, self.bodies = self.names[::-1], self.bodies[::-1]
        stage.female, stage.male = stage.male, stage.female
        for name, value in stage.values.items():
            if isinstance(value, list):
                stage.values[name] = [-end for end in reversed(value)]
            elif isinstance(value, float) and name in ("motor_target", "spring_rest"):
                stage.values[name] = -value

    def settings(self) -> tuple[SocketSettings, SocketSettings]:
        """Returns the sockets' checked settings, with tolerances that let them mate where they are."""
        shared = {"type": self.names[1], **tolerances(*errors(self.stage.female, self.stage.male))}
        joint = {"connection_type": self.stage.type, **self.stage.values}
        own: list[dict[str, object]] = [{"polarity": "female"}, {"polarity": "male", **joint}]
        female, male = (
            SocketSettings.from_dict({"name": name, "body": body.name, **shared, **values})
            for name, body, values in zip(self.names, self.bodies, own, strict=True)
        )
        return female, male


class JointReader:
    """Turns joints into links. Where one link isn't enough, a light carriage goes between two."""

    def __init__(self, bodies: BodyReader, joints: list[FileJoint], omissions: Omissions) -> None:
        self._bodies, self._omissions = bodies, omissions
        self.links: list[PlannedPair] = []
        self.added: list[ImportedBody] = []  # Carriages and anchors.
        # Bodies that mustn't collide, though no one link joins them.
        self.apart: set[frozenset[ImportedBody]] = set()
        self._joined: set[frozenset[ImportedBody]] = set()
        self._welds: dict[ImportedBody, list[ImportedBody]] = {}
        for body in [each for each in bodies.bodies.values() if each.spindle]:
            self._add_spindle(body)
        found = [(joint, self._add(joint)) for joint in joints]
        self.made = [joint for joint, links in found if links]
        # A spring is scaled by all that is fixed to its bodies, so the drives come last.
        for joint, links in found:
            if links:
                self._add_drives(joint, links)
        # As in a joint that is made here, the male is on the part that moves.
        for link in self.links:
            if not link.bodies[1].is_dynamic:
                link.reverse()

    def _add_spindle(self, body: ImportedBody) -> None:
        centre = import_inertia.of_shape(body.shape, body.mass, body.centre).centre
        frame = Pose(body.pose.point(centre), tf.swing(tf.UP, body.spindle[0]))
        anchor = ImportedBody(
            f"{body.name} Anchor", None, body.home, Pose(frame.position), "static"
        )
        anchor.under = body.node.parent if body.node else None
        self.added.append(anchor)
        stage = JointStage("hinge" if len(body.spindle) == 1 else "point", frame, frame)
        self.links.append(
            PlannedPair((f"{body.name} Bearing", f"{body.name} Axle"), (anchor, body), stage)
        )

    def _add(self, joint: FileJoint) -> list[PlannedPair]:
        note = functools.partial(self._omissions.add, name=joint.node.name)
        held = [self._bodies.holder_of(node) for node in joint.holders]
        if reason := _unusable(joint, held):
            note(f"joints {reason} are left out")
            return []
        stages = stages_of(joint, *_frames(joint), note)
        first, second = (
            body or self._anchor(node, joint.node)
            for body, node in zip(held, joint.frames, strict=True)
        )
        for frame, body in zip(joint.frames, (first, second), strict=True):
            if body.node and frame.moves(within=body.node):
                note("joints don't follow their animation on a body")
        pair = frozenset((first, second))
        if len(stages) == 1 and pair in self._joined:
            # Two bodies have only one joint, so this one goes to a carriage that is fixed to one.
            end = stages[0].male if second.is_dynamic else stages[0].female
            stages.insert(int(second.is_dynamic), JointStage("fixed", end, end))
        links = self._chain(joint, first, second, stages)
        if len(links) == 1:
            self._joined.add(pair)
        else:
            note("joints that take several of ours get light carriages in between")
            if not (joint.collision or pair in self._joined):
                self.apart.add(pair)
        for link in links:
            distance, angle = errors(link.stage.female, link.stage.male)
            if distance > _GAP or (angle > _TWIST and link.stage.type != "swing_twist"):
                note("joints whose frames start apart snap together on the first frame")
            if angle >= _HALF_TURN and link.stage.type != "swing_twist":
                note("joints whose frames start half a turn out stay so")
        return links

    def _anchor(self, node: FileNode, home: FileNode) -> ImportedBody:
        """Returns a new body with no shape, which stands for the world at a node."""
        pose, motion = Pose(tf.vec(node.world[:3, 3])), "kinematic" if node.moves() else "static"
        self.added.append(ImportedBody(f"{node.name} Anchor", None, home, pose, motion))
        self.added[-1].under = node if node.scene == home.scene else None
        return self.added[-1]

    def _chain(
        self, joint: FileJoint, first: ImportedBody, second: ImportedBody, stages: list[JointStage]
    ) -> list[PlannedPair]:
        name, other = (node.name for node in joint.frames)
        other = f"{name} End" if other == name else other
        mover = second if second.is_dynamic else first
        mass = _CARRIAGE_MASS * min(body.mass for body in (first, second) if body.is_dynamic)
        is_welded = any(stage.type == "fixed" for stage in stages)
        row = [first]
        for stage in stages[:-1]:
            carriage = ImportedBody(
                f"{name} Carriage", None, mover.home, Pose(stage.male.position), "dynamic"
            )
            carriage.give_ball(_CARRIAGE_RADIUS)
            carriage.mass = max(mass / 50 if is_welded else mass, MASS.low)
            # Bodies are simulated as one only if they fall alike. Otherwise it should add no weight.
            carriage.gravity_factor = mover.gravity_factor if is_welded else 0.0
            carriage.layers = ()
            carriage.under = mover.node
            self.added.append(carriage)
            row.append(carriage)
        row.append(second)
        links = []
        for number, stage in enumerate(stages):
            stage.values["collision"] = joint.collision
            suffix = f" {number + 1}" if len(stages) > 1 else ""
            a, b = row[number : number + 2]
            links.append(PlannedPair((name + suffix, other + suffix), (a, b), stage))
            if stage.type == "fixed":
                self._welds.setdefault(a, []).append(b)
                self._welds.setdefault(b, []).append(a)
        self.links += links
        return links

    def _add_drives(self, joint: FileJoint, links: list[PlannedPair]) -> None:
        note = functools.partial(self._omissions.add, name=joint.node.name)
        ends = links[0].bodies[0], links[-1].bodies[1]
        by_axis = {(link.stage.type, link.stage.axis): link for link in links}
        for drive in map(read_drive, joint.drives):
            if not (drive.cap and (drive.stiffness or drive.damping)):
                continue
            if (link := by_axis.get((drive.type, drive.axis))) is None:
                note("drives are left out, but for those on a hinge's or a slider's own axis")
                continue
            stage = link.stage
            moved, own = self._inertia(ends, stage), self._inertia(link.bodies, stage)
            values = drive_settings(drive, stage, moved, own, note)
            if stage.values.keys().isdisjoint(values):
                stage.values |= values
            else:
                note("a second motor or spring on one axis is left out")

    def _inertia(self, bodies: tuple[ImportedBody, ImportedBody], stage: JointStage) -> float:
        """Returns how hard it is to move a stage, for two bodies and what is fixed to them."""
        sides: dict[bool, list[list[Inertia]]] = {}  # By whether they are free to move.
        for body in (each for each in bodies if each.is_dynamic):
            group = [body]
            for member in group:
                welded = self._welds.get(member, ()) if member.is_dynamic else ()
                group += [each for each in welded if each not in group]
            moving = [each for each in group if each.is_dynamic]
            for each in moving:
                if each.is_ours and not each.pieces:
                    self._bodies.give_shape(each, each.colliders)
            parts = [
                import_inertia.of_shape(b.shape, b.mass, b.centre).moved(b.pose) for b in moving
            ]
            sides.setdefault(moving == group, []).append(parts)
        return import_inertia.about_axis(
            sides.get(True) or sides[False], stage.male, stage.type == "slider"
        )


def _unusable(joint: FileJoint, held: list[ImportedBody | None]) -> str | None:
    """Returns what sort of joint it is, if it is one that can do nothing."""
    if not all(are_sound(node.world) for node in joint.frames):
        return "that are scaled to zero"
    if joint.frames[1].scene not in (None, joint.node.scene):
        return "to another scene"
    if held[0] is held[1] or not any(body and body.is_dynamic for body in held):
        return "that move no dynamic body"
    if not (joint.drives or any(limit.linear or limit.angular for limit in joint.limits)):
        return "with no limits"
    return None


def _frames(joint: FileJoint) -> tuple[Pose, Pose, float]:
    """Returns a joint's frames in the world, with the file's axes, and the sign of distances in them.

    A mirrored frame is reversed on all three axes, which leaves angles as they are.
    """
    axes = [axes_of(node) @ _FILE_AXES for node in joint.frames]
    signs = [float(np.sign(np.linalg.det(each))) for each in axes]
    if signs[0] != signs[1]:
        # No motion can bring these together, so the second is unmirrored on the axis that is most out.
        axes[1][:, np.diagonal(axes[0].T @ axes[1]).argmin()] *= -1
    first, second = (
        Pose(tf.vec(node.world[:3, 3]), tf.quat(arrays.from_matrix(each * signs[0])))
        for node, each in zip(joint.frames, axes, strict=True)
    )
    return first, second, signs[0]
