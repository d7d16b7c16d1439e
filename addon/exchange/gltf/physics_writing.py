"""Adds bodies' motion, colliders and joints to the exporter's nodes."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Mapping

import numpy as np

from ....core.math import arrays
from ....core.math.transform import ZERO, Pose, from_euler, rotate, vec
from ....core.scenario.bodies import BodySettings
from ....core.scenario.mating import joint_frames
from ....core.scenario.problems import Problem
from ....core.scenario.shapes import Compound, Cylinder, Hull, Mesh, Shape
from ...reading.socket_pairs import SocketPair
from ...scene.instances import ObjectInstance
from . import extras, omi
from .file_space import FileSpace
from .nodes import Node, Tree, set_local

_Y_TO_Z = Pose(rotation=from_euler((90.0, 0.0, 0.0)))


class PhysicsWriter:
    """Writes OMI physics. With `split_meshes`, a dynamic mesh becomes the convex parts that a bake uses."""

    def __init__(self, tree: Tree, file: FileSpace, split_meshes: bool) -> None:
        self._tree, self._file, self._split_meshes = tree, file, split_meshes
        self._bodies: dict[ObjectInstance, tuple[BodySettings, Node]] = {}
        self._shapes: dict[Hashable, object] = {}
        self.problems: list[Problem] = []

    def body(self, item: ObjectInstance, body: BodySettings, node: Node) -> None:
        """Gives a body's node its motion, and a child for each piece of its shape."""
        self._bodies[item] = body, node
        motion: Mapping[str, object] = {"motion": {"type": body.motion}}
        if body.motion == "dynamic":
            body = dataclasses.replace(body, shape=self._convex(body))
            motion = self._dynamic(body, node)
        omi.extend(node, "OMI_physics_body", dict(motion))
        # Copies of a model share its shapes. Their sizes tell apart those that are scaled.
        obj = item.obj
        model = obj.data if obj.data and not (obj.modifiers or item.children) else obj
        for index, (piece, pose) in enumerate(body.shape.pieces()):
            key = model, index, piece.type, *_measures(piece)
            if key not in self._shapes:
                self._shapes[key] = omi.shape_of(piece, self._file.space)
            if isinstance(piece, Cylinder) and self._file.space.name == "BLENDER":
                pose = pose @ _Y_TO_Z  # OMI's is along Y.
            collider = self._child(node, f"{node.name} Collider", body.pose @ pose)
            omi.extend(collider, "OMI_physics_body", omi.collider(body, self._shapes[key]))

    def joint(self, pair: SocketPair, with_extras: bool) -> None:
        """Writes the joint of a pair that starts connected, if both its bodies are in the file."""
        male, female = pair
        if not all(end.body in self._bodies for end in pair):
            if not with_extras and any(end.body in self._bodies for end in pair):
                message = (
                    f"OMI has no joint for {male.item.label} and {female.item.label}, as one of them "
                    "isn't on a body that is in the file; tick All Settings, which has the sockets"
                )
                self.problems.append(Problem(male.item.name, message))
            return
        bodies = [self._bodies[end.body] for end in (female, male)]
        moving = [body.motion == "dynamic" for body, _ in bodies]
        if not any(moving):  # The simulated motion has taken the joint's place.
            return
        frames = joint_frames(male.settings, female.settings, (male.pose, female.pose))
        ends = [
            self._child(node, f"{end.item.name} Joint", body.pose @ frame)
            for end, (body, node), frame in zip((female, male), bodies, frames, strict=True)
        ]
        # The node with the extension must be on a dynamic body.
        own, other = ends if moving[0] else ends[::-1]
        content = omi.joint(male.settings, other, 1 if moving[0] else -1, self._file.space)
        omi.extend(own, "OMI_physics_joint", content)
        for end in ends if with_extras else ():
            end.extras = {extras.KEY: extras.marker("joint")}

    def _child(self, parent: Node, name: str, pose: Pose) -> Node:
        node: Node = self._tree.new_child(parent, name)
        set_local(node, np.linalg.inv(self._tree.world(parent)) @ self._file.matrix(pose))
        return node

    def _convex(self, body: BodySettings) -> Shape:
        """Returns a dynamic body's shape without triangle meshes, which engines don't let move."""
        if not any(isinstance(piece, Mesh) for piece, _ in body.shape.pieces()):
            return body.shape
        if not self._split_meshes:
            message = (
                f'body "{body.name}" is a dynamic mesh, so it is written as its convex hull; '
                "use Compound to keep its hollows"
            )
            self.problems.append(Problem(body.name, message))
        parts: list[Shape] = []
        for piece, pose in body.shape.pieces():
            if not isinstance(piece, Mesh):
                parts.append(dataclasses.replace(piece, **pose._asdict()))
            elif self._split_meshes:
                from ....core.physics import colliders  # Only now is the engine needed.

                placed = dataclasses.replace(piece, **pose._asdict())
                built = colliders.build(placed, dynamic=True)
                parts += (Hull(points=colliders.mesh_of(s)[0], **at._asdict()) for s, at in built)
            else:
                parts.append(Hull(points=piece.vertices, **pose._asdict()))
        return Compound(shapes=tuple(parts))

    def _dynamic(self, body: BodySettings, node: Node) -> dict[str, object]:
        from ....core.physics import colliders  # Only now is the engine needed.

        pieces = colliders.build(body.shape, dynamic=True)
        inertia = colliders.inertia_of(pieces, body.mass, body.center_of_mass)
        file, back = self._file, np.linalg.inv(self._tree.world(node))
        centre = vec(arrays.transformed(back, file.matrix(body.pose @ Pose(inertia.centre))[:3, 3]))
        moments = None
        if body.center_of_mass:  # An engine would otherwise add to them, for the shift.
            turn = arrays.normalised((back @ file.matrix(body.pose) @ file.axes)[:3, :3])
            moments = vec(np.diagonal(turn @ inertia.tensor @ turn.T) * file.space.per_metre**2)
        velocities = {
            name: rotate(file.turn, getattr(body, name) or ZERO)
            for name in ("linear_velocity", "angular_velocity")
        }
        return omi.motion(body.merged(body, velocities), file.space, centre, moments)


def _measures(piece: Shape) -> list[float]:
    """Returns a few numbers that differ between two sizes or mirror images of one shape."""
    points = getattr(piece, "points", getattr(piece, "vertices", None))
    if points is None:
        found = np.ptp(dataclasses.replace(piece, **Pose()._asdict()).bounds(), axis=0)
    else:
        spread = points.T @ points / len(points)
        found = np.concatenate([points.min(0), points.max(0), points.mean(0), spread.ravel()])
    return [round(each, 4) for each in found.tolist()]
