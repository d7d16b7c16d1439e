"""`Object.hitchpoint`."""

# No `from __future__ import annotations`: Blender reads these annotations as values.
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...core.scenario.bodies import BodySettings
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.grabs import GrabberSettings, GrabPointSettings
from ...core.scenario.seats import NodeFilters, PoseFilter, SeatSettings
from ...core.scenario.sockets import SocketSettings
from ...core.skeleton.limbs import ROLES
from ..blender import changes
from .generate import STORED, from_settings, label
from .versions import DATA_VERSION, version_property, write_all

# The numbers are what .blend files store.
KINDS = [
    ("NONE", "None", "Takes no part", "BLANK1", 0),
    ("BODY", "Body", "Something solid, that can carry points", "RIGID_BODY", 1),
    ("CHARACTER", "Character", "Someone who stands, falls and rides", "OUTLINER_OB_ARMATURE", 2),
    ("SEAT", "Seat", "Where a rider's hips rest, facing -Y", "CON_FLOOR", 3),
    ("SOCKET", "Socket", "Snaps to a matching socket; +Z is forward", "PLUGIN", 4),
    ("GRAB", "Grab Point", "Where a grabber takes hold, coming along +X", "PINNED", 5),
    (
        "GRABBER",
        "Grabber",
        "Picks up what its +X points at; a camera, what it looks at",
        "VIEW_PAN",
        6,
    ),
]
KIND_OF_NOUN = {item[1].lower(): item[0] for item in KINDS}
POINT_KINDS = ("SEAT", "SOCKET", "GRAB")
POINT_ITEMS = [item for item in KINDS if item[0] in POINT_KINDS]
SHAPES = [
    ("BOX", "Box", "The box around it", "MESH_CUBE", 0),
    ("SPHERE", "Sphere", "A ball as wide as its longest side", "MESH_UVSPHERE", 1),
    ("CAPSULE", "Capsule", "A rounded cylinder along its Z axis", "MESH_CAPSULE", 2),
    ("CYLINDER", "Cylinder", "A cylinder along its Z axis", "MESH_CYLINDER", 3),
    ("HULL", "Convex Hull", "Its shape with the hollows filled in", "MESH_ICOSPHERE", 4),
    ("MESH", "Mesh", "Its own triangles; split into convex parts if dynamic", "MESH_MONKEY", 5),
    ("COMPOUND", "Compound", "A convex hull for its mesh and each one under it", "MESH_DATA", 6),
    ("NONE", "None", "No collision. Not for dynamic bodies", "EMPTY_AXIS", 7),
]
# What the object itself says, so that no property has to.
FROM_OBJECT = ("name", "position", "rotation", "body")


@from_settings(
    BodySettings,
    skip=(*FROM_OBJECT, "shape", "track", "parent"),
    switches={"center_of_mass": ("use_center_of_mass", True)},
    # With none, a part starts at the speed of the body that it is mated to.
    zeroable=("linear_velocity", "angular_velocity"),
)
class HitchpointBody(PropertyGroup):
    shape: EnumProperty(
        name="Shape",
        description="What it collides as, fitted to its geometry at each bake",
        items=SHAPES,
        default="HULL",
        **STORED,
    )
    use_center_of_mass: BoolProperty(
        name="Custom Center of Mass",
        description="Set where it balances, in place of the middle of its shape",
        **STORED,
    )


class HitchpointBones(PropertyGroup):
    __annotations__ = {
        role: StringProperty(
            name=label(role), description=f"The bone that is the {label(role).lower()}", **STORED
        )
        for role in ROLES
    }


@from_settings(
    CharacterSettings,
    skip=(*FROM_OBJECT, "nodes", "node_tracks"),
    switches={"height": ("measure", False), "radius": ("measure", False)},
)
class HitchpointCharacter(PropertyGroup):
    bones: PointerProperty(
        name="Bones",
        description="Which bone of its rig is each part of the body",
        type=HitchpointBones,
        **STORED,
    )
    measure: BoolProperty(
        name="Measure Size",
        description="Take its height and radius from its geometry at each bake",
        default=True,
        **STORED,
    )


@from_settings(NodeFilters, skip=("filters",))
class _NodeFields:
    pass


@from_settings(PoseFilter, skip=("rotation",))
class HitchpointFilter(PropertyGroup, _NodeFields):
    """One flat list on the seat, where a file has a list of filters for each node."""

    rotation_euler: FloatVectorProperty(
        name="Rotation", description="The turn that it adds", subtype="EULER", **STORED
    )


@from_settings(SeatSettings, skip=(*FROM_OBJECT, "filters"))
class HitchpointSeat(PropertyGroup):
    filters: CollectionProperty(
        name="Pose Filters",
        description="Pins and limits for the rider's head, body and limbs",
        type=HitchpointFilter,
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION", "NO_PROPERTY_NAME"},
    )
    active_filter_index: IntProperty(
        name="Active Filter", description="The filter being edited", min=0, **STORED
    )


@from_settings(
    SocketSettings,
    skip=FROM_OBJECT,
    defaults={"type": "default"},
    suggest=("type", "group"),
    zeroable=("hinge_limits",),
)
class HitchpointSocket(PropertyGroup):
    pass


@from_settings(GrabPointSettings, skip=FROM_OBJECT)
class HitchpointGrabPoint(PropertyGroup):
    pass


@from_settings(GrabberSettings, skip=(*FROM_OBJECT, "parent", "track", "local_track"))
class HitchpointGrabber(PropertyGroup):
    pass


def _kind_changed(self: Any, context: Any) -> None:
    changes.restructured()
    changes.setting_changed(self, context)
    if self.version <= DATA_VERSION:
        self.version = DATA_VERSION
        if group := getattr(self, self.kind.lower(), None):
            write_all(group)


def _settings_of(kind: str, group: type[PropertyGroup]) -> Any:
    name = next(item[1] for item in KINDS if item[0] == kind)
    description = f"Its settings as a {name.lower()}"
    return PointerProperty(name=name, description=description, type=group, **STORED)


class HitchpointObject(PropertyGroup):
    version: version_property()
    kind: EnumProperty(
        name="Kind",
        description="What this object is to Hitchpoint",
        items=KINDS,
        **{**STORED, "update": _kind_changed},
    )
    body: _settings_of("BODY", HitchpointBody)
    character: _settings_of("CHARACTER", HitchpointCharacter)
    seat: _settings_of("SEAT", HitchpointSeat)
    socket: _settings_of("SOCKET", HitchpointSocket)
    grab: _settings_of("GRAB", HitchpointGrabPoint)
    grabber: _settings_of("GRABBER", HitchpointGrabber)


def kind_of(obj: Any) -> str:
    # Merely reading `obj.hitchpoint` would store an empty group on every object in the file.
    return str(obj.hitchpoint.kind) if obj.is_property_set("hitchpoint") else "NONE"


def noun_of(kind: str) -> str:
    return next(item[1] for item in KINDS if item[0] == kind).lower()


def icon_of(kind: str) -> Any:
    return next((item[3] for item in KINDS if item[0] == kind), "QUESTION")


def body_of(obj: Any) -> Any:
    """The object itself or its nearest ancestor that is a body, or None."""
    while obj is not None and kind_of(obj) != "BODY":
        obj = obj.parent
    return obj


CLASSES: tuple[type[PropertyGroup], ...] = (
    HitchpointBody,
    HitchpointBones,
    HitchpointFilter,
    HitchpointCharacter,
    HitchpointSeat,
    HitchpointSocket,
    HitchpointGrabPoint,
    HitchpointGrabber,
    HitchpointObject,
)
