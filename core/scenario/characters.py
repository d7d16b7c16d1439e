"""Settings of characters, and of a plain attachment."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidValueError
from ..math.transform import ZERO, Vec, about_z, level, scaled
from ..settings.declaration import Nested, Posed, read_value, setting
from ..settings.value_types import LAYERS, TAGS, Choice, Flag, ListOf, MapOf, Number, Vector
from .bodies import MASS, SECONDS, Named
from .clips import CLIPS, SEGMENTS, Clip
from .nodes import BODY_NODE, JOINTS, NODES
from .shapes import AnyShape, Mesh, Shape
from .track import Track

BODY_PART = Choice(
    trunk="The hips and the back",
    head="The neck and the head",
    left_arm="The left arm",
    right_arm="The right arm",
)
# Usual distances to the skin, as factors of the height: from the middle of the trunk to its front
# and its side, from a thigh's bone to its front, from a forearm's bone, and from an ankle to each
# end of its sole.
FLESH = {"belly": 0.06, "flank": 0.09, "thigh": 0.04, "forearm": 0.02, "toe": 0.105, "heel": 0.035}
HEIGHT = Number(0.01, 1000, "m")
SCALE = Number(0.001, 1000)
DEFAULT_RADIUS = 0.3
# Turns a grabber, which aims along +X, the way that a character faces.
AIM_AHEAD = about_z(-math.pi / 2)


@dataclass(frozen=True, kw_only=True)
class CharacterSettings(Named):
    """A character: an upright capsule that walks and rides. Its pose is that of its feet."""

    noun = "character"
    height: float = setting(1.8, HEIGHT, "From its soles to the top of its head")
    radius: float = setting(DEFAULT_RADIUS, Number(0.001, 500, "m"), "Half its capsule's width")
    scale: float = setting(1.0, SCALE, "Multiplies its height, radius and nodes")
    mass: float = setting(
        70.0, MASS, "How heavily it stands on dynamic bodies, and sits in weighted seats"
    )
    strength: float = setting(100.0, Number(0, 1e9, "N"), "How hard it pushes bodies in its way")
    max_slope: float = setting(50.0, Number(0, 89, "°"), "The steepest ground that it stands on")
    step_height: float = setting(0.4, Number(0, 1000, "m"), "The highest step that it climbs")
    acceleration: float = setting(
        20.0, Number(0, unit="m/s²", above=True), "How quickly it changes speed on the ground"
    )
    jump_speed: float = setting(4.0, Number(0, 1000, "m/s"), "Upward speed at the start of a jump")
    tags: tuple[str, ...] = setting((), TAGS, "Words that seats can ask for")
    layers: tuple[int, ...] = setting((0,), LAYERS, "Two things collide when they share a layer")
    nodes: dict[str, Vec] = setting(
        {}, MapOf((*NODES, *JOINTS), Vector()), "Points from its feet, in place of the usual ones"
    )

    tracked: tuple[str, ...] = setting(
        (),
        ListOf(BODY_NODE),
        "Nodes animated by hand, which a seat leaves alone unless it requires them",
    )
    node_tracks: dict[str, Track] = setting(
        {}, MapOf(tuple(BODY_NODE.options), Nested(Track)), "The own motion of nodes, from its feet"
    )
    gait: bool = setting(
        False, Flag(), "While the simulation moves it, its limbs walk, run, crouch, jump and land"
    )
    track: Track | None = setting(
        None, Nested(Track), "The own path of its feet, which it follows until a cue takes it over"
    )
    clips: dict[str, Clip] = setting(
        {}, MapOf(tuple(CLIPS), Nested(Clip)), "Its own animation, played in place of our motion"
    )
    sway: float = setting(
        0.0, Number(0, 5), "How far a seated body gives to the forces that it feels"
    )
    grip: bool = setting(False, Flag(), "A pinned hand turns onto its pin, and its fingers close")
    posed: tuple[str, ...] = setting(
        ("left_arm", "right_arm"),
        ListOf(BODY_PART),
        "Parts with a pose or animation of their own. In a seat, any other arm is put at rest",
    )
    flesh: dict[str, float] = setting(
        {},
        MapOf(tuple(FLESH), Number(0, 1000, "m")),
        "How far its skin is from its bones, in place of the usual distances",
    )
    palms: dict[str, Vec] = setting(
        {}, MapOf(("left", "right"), Vector("")), "Which way each palm faces at rest, if unusual"
    )
    animation: Clip | None = setting(
        None, Nested(Clip), "Its own pose from the start on, which its hands and points follow"
    )
    unbending: tuple[str, ...] = setting(
        (),
        ListOf(Choice(**dict.fromkeys(SEGMENTS[1:], "")), len(SEGMENTS)),
        "Segments that its rig has no bone for, which go with the one above",
    )
    ragdoll_shapes: dict[str, Shape] = setting(
        {},
        MapOf(SEGMENTS, AnyShape()),
        "What each segment collides as when it is limp, from its feet at rest; by default capsules",
    )

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        if "height" in values:
            height = read_value("height", HEIGHT, values["height"])
            values.setdefault("radius", min(DEFAULT_RADIUS, height / 2))
        return values

    def _check(self) -> None:
        if 2 * self.radius > self.height:
            raise InvalidValueError(
                f"radius must be at most half the height ({self.height / 2:g} m), "
                f"not {self.radius:g}"
            )
        for segment, shape in self.ragdoll_shapes.items():
            pieces = [piece for piece, _ in shape.pieces()]
            if not pieces or any(isinstance(piece, Mesh) for piece in pieces):
                raise InvalidValueError(
                    f"ragdoll_shapes: {segment} must be solid and convex, such as a capsule or a hull"
                )
        if self.ragdoll_shapes and "torso" not in self.ragdoll_shapes:
            raise InvalidValueError("ragdoll_shapes must have one for the torso")

    def flesh_at(self, name: str) -> float:
        """Returns one of the distances in `flesh`, or the usual one, in metres before `scale`."""
        return self.flesh.get(name, FLESH[name] * self.height)

    def node(self, name: str) -> Vec:
        """Returns where a node is at rest, in metres from the feet, before `scale`."""
        if name in self.nodes:
            return self.nodes[name]
        if name == "ground_projected_head":
            return level(self.node("head"))
        h = self.height
        if name in JOINTS:
            return scaled(JOINTS[name], h)
        return {
            "root": ZERO,
            "feet": ZERO,
            "hips": (0.0, 0.0, 0.48 * h),
            "head": (0.0, 0.0, 0.90 * h),
            "view": (0.0, -0.05 * h, 0.935 * h),
        }[name]


@dataclass(frozen=True, kw_only=True)
class AttachSettings(Posed):
    """How a character is fixed to a body: the pose of its feet there, and how it gets into it."""

    keep_pose: bool = setting(False, Flag(), "Attach it where it stands")
    ease: float = setting(0.0, SECONDS, "How long it takes to blend into the pose")
