"""Which of the file's nodes are bodies, and their shapes, masses and velocities. It changes nothing."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ....core.errors import InvalidValueError
from ....core.export.spaces import SPACES
from ....core.math import arrays
from ....core.math import transform as tf
from ....core.math.arrays import Array
from ....core.math.transform import Pose, Vec
from ....core.scenario.bodies import MASS, BodySettings
from ....core.scenario.shapes import NoShape, Shape
from ....core.settings.value_types import within
from ...blender.objects import ancestors
from ...scene.fitting import Collider, fit_colliders
from ...scene.matrices import are_sound, as_array, decompose, signs_of, to_matrix
from ...scene.snapshot import authored_matrix
from . import import_inertia
from .extras import Stored
from .import_dialects import FileCollider, FileMotion, collider_on, motion_of
from .import_nodes import Document, FileNode
from .import_shapes import Form, PlacedForm, ShapeReader, ball
from .import_surfaces import filter_of, material_of
from .reporting import Omissions

FROM_GLTF = SPACES["GLTF"].inverse()
_DENSITY = 1000.0  # kg/m³, where KHR leaves the mass to the engine.
_BALL = 0.25  # Metres: the radius over which a body with no collider has its mass.


@dataclass(eq=False)
class ImportedBody:
    """A body to be made at a node or, as a joint's carriage or anchor, on a new empty."""

    name: str
    node: FileNode | None
    home: FileNode  # It goes in the same collections as this.
    pose: Pose
    motion: str
    # Those that count for its surface. With none, it collides with nothing.
    colliders: list[FileCollider] = field(default_factory=list)
    pieces: list[PlacedForm] = field(default_factory=list)
    ball: Form | None = None  # At its origin, in place of any pieces.
    shape: Shape = field(default_factory=NoShape)
    mass: float = 1.0
    centre: Vec | None = None
    # In the world's axes: m/s and rad/s.
    velocities: tuple[Vec, Vec] | None = None
    gravity_factor: float = 1.0
    layers: tuple[int, ...] = (0,)
    is_ours: bool = False  # Our extras have its settings.
    under: FileNode | None = None  # Its parent, if it has no node.
    # For one of infinite mass that can turn: the axes that it turns about, in the world.
    spindle: list[Vec] = field(default_factory=list)

    @property
    def is_dynamic(self) -> bool:
        return self.motion == "dynamic"

    def give_ball(self, radius: float) -> None:
        """Gives it a sphere at its origin as its shape."""
        self.ball = ball(radius)
        collider = Collider(self.ball.type, self.ball.surface, np.eye(4))
        self.shape = fit_colliders([collider], np.array(tf.DOWN))

    def settings(self) -> BodySettings:
        """Returns its checked settings."""
        values: dict[str, object] = {"name": self.name, "motion": self.motion, "shape": self.shape}
        values |= {"mass": self.mass, "gravity_factor": self.gravity_factor, "layers": self.layers}
        values["center_of_mass"] = self.centre
        if self.colliders:
            material = material_of(self.colliders[0])
            values |= {"friction": material.friction, "restitution": material.restitution}
        if self.velocities and self.is_dynamic:
            values["linear_velocity"] = self.velocities[0]
            values["angular_velocity"] = tf.scaled(self.velocities[1], 180 / math.pi)
        return BodySettings.from_dict(values)


class BodyReader:
    """Finds the bodies among one scene's nodes.

    Each node with a motion is one, and has the colliders under it. Any other collider is static.
    """

    def __init__(
        self,
        document: Document,
        nodes: list[FileNode],
        stored: Mapping[FileNode, Stored],
        omissions: Omissions,
    ) -> None:
        """`stored` has the settings of the nodes that carry our extras."""
        self._document, self._stored, self._omissions = document, stored, omissions
        self._shapes = ShapeReader(document, omissions)
        self.bodies: dict[FileNode, ImportedBody] = {}
        motions = {node: motion_of(node) for node in nodes if node not in stored}
        self._motions = {node: motion for node, motion in motions.items() if motion}
        found = (collider_on(document, node) for node in nodes)
        self.colliders = {collider.node: collider for collider in found if collider}
        self._heads = {*self._motions, *(node for node in stored if stored[node].shape)}
        self._models = self._find_models()
        owned: dict[FileNode, list[FileCollider]] = {n: [] for n in nodes if n in self._heads}
        for collider in self.colliders.values():
            if not collider.is_empty:
                owned.setdefault(self._owner(collider.node), []).append(collider)
        for node, colliders in self._split(owned).items():
            if are_sound(node.world):
                self.bodies[node] = self._body(node, colliders)
            else:
                omissions.add("bodies that are scaled to zero are left out", node.name)

    def _find_models(self) -> set[FileNode]:
        """Returns the nodes that the file doesn't call bodies, though they stand for their colliders."""
        models = {node for node, collider in self.colliders.items() if collider.is_empty}
        over_bodies = {up for head in self._heads for up in head.lineage()}
        parents = {node.parent for node in self.colliders if node.parent and node.is_bare}
        for parent in parents - over_bodies:
            if any(node.mesh is not None for node in parent.family()):
                models.add(parent)
        lineages = (node.lineage() for node in self.colliders)
        return models | {up for each in lineages for up in each if "OMI_seat" in up.extensions}

    def _owner(self, node: FileNode) -> FileNode:
        head = next((up for up in node.lineage() if up in self._heads), None)
        return head or next((up for up in node.lineage() if up in self._models), node)

    def _split(
        self, owned: dict[FileNode, list[FileCollider]]
    ) -> dict[FileNode, list[FileCollider]]:
        """Makes bodies of the colliders that can't share one, where nothing falls and so none need."""
        heads = set(owned)
        for node, colliders in owned.items():
            motion = self._motions.get(node, FileMotion("static")).type
            if node in self._stored or motion == "dynamic" or not colliders:
                continue
            main = next((each for each in colliders if each.node is node), colliders[0])
            for each in colliders:
                differs = (material_of(each), filter_of(each)) != (
                    material_of(main),
                    filter_of(main),
                )
                if each.node.moves(within=node) or (differs and motion == "static"):
                    heads.add(each.node)
        result: dict[FileNode, list[FileCollider]] = {node: [] for node in owned}
        for each in (collider for colliders in owned.values() for collider in colliders):
            # A collider can be on only the nearest body above it.
            nearest = next(up for up in each.node.lineage() if up in heads)
            result.setdefault(nearest, []).append(each)
        return result

    def holder_of(self, node: FileNode | None) -> ImportedBody | None:
        """Returns the body that a node is on, or None if it is in the world."""
        lineage = node.lineage() if node else ()
        return next((self.bodies[up] for up in lineage if up in self.bodies), None)

    def _pose(self, node: FileNode) -> Pose:
        """Returns the pose that a bake will find for a body at this node."""
        if obj := node.obj:
            matrix, signs = authored_matrix(obj), signs_of([obj, *ancestors(obj)])
        else:
            rig, bone = self._document.bone_of(node)
            assert rig.pose
            matrix, signs = authored_matrix(rig) @ as_array(rig.pose.bones[bone].matrix), np.ones(3)
        position = matrix[:3, 3] * self._document.unit
        return Pose(tf.vec(position), tf.quat(decompose(matrix, signs)[0]))

    def _body(self, node: FileNode, colliders: list[FileCollider]) -> ImportedBody:
        if node in self._stored:
            return self._ours(node, colliders)
        motion = self._motions.get(node, FileMotion("static", centre=None))
        body = ImportedBody(
            node.name, node, node, self._pose(node), self._motion_type(node, motion)
        )
        self.give_shape(body, colliders)
        if body.is_dynamic and not body.pieces:
            self._omissions.add(
                "dynamic bodies with no collider pass through everything", node.name
            )
            body.give_ball(_BALL)
            body.layers = ()
        self._give_velocities(body, node, motion)
        if body.is_dynamic:
            self._give_mass(body, node, motion)
        return body

    def _ours(self, node: FileNode, colliders: list[FileCollider]) -> ImportedBody:
        settings, shape = self._stored[node]
        body = ImportedBody(node.name, node, node, self._pose(node), "kinematic", is_ours=True)
        if isinstance(settings, BodySettings):
            body.motion, body.mass = settings.motion, settings.mass
            body.centre, body.gravity_factor = settings.center_of_mass, settings.gravity_factor
        body.colliders = colliders
        if shape == "COLLIDERS":
            self.give_shape(body, colliders)
        return body

    def give_shape(self, body: ImportedBody, colliders: list[FileCollider]) -> None:
        """Gives a body the pieces of these colliders, and the shape that a bake will fit to them."""
        found = [(collider, self._shapes.piece(collider)) for collider in colliders]
        body.colliders = [collider for collider, piece in found if piece]
        body.pieces = [piece for _, piece in found if piece]
        into, fitted = to_matrix(body.pose.inverse(), 1.0), []
        for node, form, _ in body.pieces:
            fitted.append(
                Collider(form.type, form.surface.moved(into @ node.world), into @ node.world)
            )
            if node.moves(within=body.node):
                self._omissions.add("colliders don't follow their animation on a body", node.name)
        try:
            body.shape = fit_colliders(fitted, into[:3, :3] @ tf.DOWN) if fitted else NoShape()
        except InvalidValueError as error:
            raise within(f'the shape of node "{body.name}"', error) from None

    def _motion_type(self, node: FileNode, motion: FileMotion) -> str:
        if motion.type == "dynamic" and node.is_keyed:
            self._omissions.add(
                "animated bodies are kinematic, as their keys come first", node.name
            )
            return "kinematic"
        if motion.type == "dynamic" and motion.mass == math.inf:
            can_turn = motion.inertia and any(motion.inertia) and not any(motion.linear_velocity)
            if not can_turn:
                self._omissions.add("bodies of infinite mass are kinematic", node.name)
                return "kinematic"
        return "kinematic" if motion.type == "static" and node.moves() else motion.type

    def _give_velocities(self, body: ImportedBody, node: FileNode, motion: FileMotion) -> None:
        linear = np.array(FROM_GLTF.direction(motion.linear_velocity))
        angular = np.array(FROM_GLTF.direction(motion.angular_velocity))
        if not (linear.any() or angular.any()):
            return
        if not body.is_dynamic and (not motion.is_khr or node.moves() or node.obj is None):
            self._omissions.add("velocities of static and kinematic bodies are left out", node.name)
            return
        if motion.is_khr:
            axes = axes_of(node)
            # A mirror reverses a spin.
            linear, angular = axes @ linear, axes @ angular * np.linalg.det(axes)
        body.velocities = tf.vec(linear), tf.vec(angular)

    def _give_mass(self, body: ImportedBody, node: FileNode, motion: FileMotion) -> None:
        body.gravity_factor = motion.gravity_factor
        if motion.centre is not None:
            local = np.array(FROM_GLTF.direction(motion.centre)) * self._document.scale
            centre = body.pose.inverse().point(tf.vec(arrays.transformed(node.world, local)))
            body.centre = tf.vec(np.round(centre, 6) + 0.0)
        if motion.mass is None:
            mass = _DENSITY * import_inertia.volume(body.shape) if body.pieces else 1.0
        elif motion.mass == math.inf:
            mass = self._on_a_spindle(body, node, motion)
        else:
            mass = motion.mass or 1.0
        if motion.inertia is not None and not body.spindle:
            self._omissions.add("inertia comes from the shape, not from the file", node.name)
        body.mass = min(max(mass, MASS.low), MASS.high)
        if motion.mass == 0 or body.mass != mass:
            what = f"masses of 0 become 1 kg, and the rest are kept from {MASS.low:g} to {MASS.high:g} kg"
            self._omissions.add(what, node.name)

    def _on_a_spindle(self, body: ImportedBody, node: FileNode, motion: FileMotion) -> float:
        """Notes the axes that an immovable body turns about. Returns a mass that gives its inertia."""
        assert motion.inertia is not None
        self._omissions.add(
            "bodies of infinite mass that can turn get a joint to the world", node.name
        )
        turn = motion.source.rotation("inertiaOrientation")
        moments = [moment for moment in motion.inertia if moment]
        for axis, moment in zip((tf.X, tf.Y, tf.UP), motion.inertia, strict=True):
            if moment:
                local = FROM_GLTF.direction(tf.rotate(turn, axis))
                body.spindle.append(tf.vec(axes_of(node) @ local))
        body.gravity_factor = 0.0
        tensor = import_inertia.of_shape(body.shape, 1.0, None).moved(body.pose).tensor
        return float(sum(moments) / sum(axis @ tensor @ axis for axis in np.array(body.spindle)))


def axes_of(node: FileNode) -> Array:
    """Returns a node's axes in the world, as orthonormal columns. They are left-handed if it is mirrored."""
    left, _, right = np.linalg.svd(arrays.normalised(node.world[:3, :3].T).T)
    return np.asarray(left @ right)
