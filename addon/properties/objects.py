"""`Object.hitchpoint`: an object's kind, and its settings for each kind."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

import math

from bpy import props
from bpy.types import Action, Context, Object, PropertyGroup

from ...core.scenario.bodies import BodySettings
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import CLIPS
from ...core.scenario.grabs import GrabberSettings, GrabPointSettings
from ...core.scenario.kinds import ACTOR_KINDS, KINDS, POINT_KINDS, Kind
from ...core.scenario.seats import NodeFilters, PoseFilter, SeatSettings
from ...core.scenario.sockets import SocketSettings
from ...core.skeleton.limbs import ROLES
from ..blender import changes
from ..blender.animation import moves_itself
from .generate import STORED, SettingsGroup, from_settings, label
from .rails import PARTS, HitchpointRail, HitchpointTrain
from .versions import DATA_VERSION, start_group, version_property

# The numbers are what .blend files store.
KIND_ITEMS = [("NONE", "None", "Takes no part", "BLANK1", 0)] + [
    (kind.value, kind.noun.title(), info.description, info.icon, list(Kind).index(kind))
    for kind, info in KINDS.items()
]
POINT_ITEMS = [item for item in KIND_ITEMS if item[0] in POINT_KINDS]
SHAPES = [
    ("BOX", "Box", "The box around it", "MESH_CUBE", 0),
    ("SPHERE", "Sphere", "A ball as wide as its longest side", "MESH_UVSPHERE", 1),
    ("CAPSULE", "Capsule", "A rounded cylinder along its Z axis", "MESH_CAPSULE", 2),
    ("CYLINDER", "Cylinder", "A cylinder along its Z axis", "MESH_CYLINDER", 3),
    ("HULL", "Convex Hull", "Its shape with the hollows filled in", "MESH_ICOSPHERE", 4),
    ("MESH", "Mesh", "Its own triangles; split into convex parts if dynamic", "MESH_MONKEY", 5),
    ("COMPOUND", "Compound", "A convex hull for its mesh and each one under it", "MESH_DATA", 6),
    ("NONE", "None", "No collision. Not for dynamic bodies", "EMPTY_AXIS", 7),
    (
        "COLLIDERS",
        "Colliders",
        "The meshes under it that are marked as colliders",
        "MOD_WIREFRAME",
        8,
    ),
]
COLLIDER_TYPES = [
    ("NONE", "None", "It isn't a collider", "BLANK1", 7),
    *(item for item in SHAPES if item[0] not in ("COMPOUND", "NONE", "COLLIDERS")),
]
CONTROLS = [
    ("SIMULATED", "Simulated", "Cues and gravity move it. Its bones still play, in place", 0),
    ("ANIMATED", "Animated", "It plays its own animation until a cue takes it over", 1),
    ("AUTO", "Auto", "Animated if its object, its parent or its rig's root travels", 2),
]
# What the object itself says, so that no property has to.
FROM_OBJECT = ("name", "export_name", "position", "rotation", "body", "node", "bone")
_MEASURED = ("nodes", "posed", "flesh", "palms", "unbending", "ragdoll_shapes")


@from_settings(
    BodySettings,
    skip=(*FROM_OBJECT, "shape", "drawn_shape", "track", "parent"),
    switches={"center_of_mass": ("use_center_of_mass", True)},
    # With none, a part starts at the speed of the body that it is mated to.
    zeroable=("linear_velocity", "angular_velocity"),
)
class HitchpointBody(SettingsGroup):
    """An object's settings as a body."""

    shape: props.EnumProperty(
        name="Shape",
        description="What it collides as, fitted to its geometry at each bake",
        items=SHAPES,
        default="HULL",
        **STORED,
    )
    use_center_of_mass: props.BoolProperty(
        name="Custom Center of Mass",
        description="Set where it balances, in place of the middle of its shape",
        **STORED,
    )
    ground_clearance: props.FloatProperty(
        name="Ground Clearance",
        description="The fraction of its height that is left off the bottom of its shape, so that a "
        "door doesn't catch on the floor",
        min=0,
        max=0.5,
        subtype="FACTOR",
        **STORED,
    )


class HitchpointBones(PropertyGroup):
    """The name of the bone that has each role in a character's rig."""

    __annotations__ = {
        role: props.StringProperty(
            name=label(role), description=f"The bone that is the {label(role).lower()}", **STORED
        )
        for role in ROLES
    }


class HitchpointClips(PropertyGroup):
    """The actions that a character plays in place of our own motion."""

    __annotations__ = {
        name: props.PointerProperty(name=label(name), description=text, type=Action, **STORED)
        for name, text in CLIPS.items()
    }


@from_settings(
    CharacterSettings,
    skip=(*FROM_OBJECT, *_MEASURED, "node_tracks", "clips", "track", "animation"),
    switches={"height": ("measure", False), "radius": ("measure", False)},
    when_new={"control": "AUTO", "gait": True, "sway": 1.0, "grip": True},
)
class HitchpointCharacter(SettingsGroup):
    """An object's settings as a character."""

    bones: props.PointerProperty(
        name="Bones",
        description="Which bone of its rig is each part of the body",
        type=HitchpointBones,
        **STORED,
    )
    control: props.EnumProperty(
        name="Control", description="What moves it outside its cues", items=CONTROLS, **STORED
    )
    clips: props.PointerProperty(
        name="Clips",
        description="Its own actions, which are played in place of our motion and never changed",
        type=HitchpointClips,
        **STORED,
    )
    measure: props.BoolProperty(
        name="Measure Size",
        description="Take its height and radius from its geometry at each bake",
        default=True,
        **STORED,
    )


@from_settings(NodeFilters, skip=("filters",))
class _NodeFields:
    """The fields that say which node a filter is for."""


@from_settings(PoseFilter, skip=("rotation",))
class HitchpointFilter(SettingsGroup, _NodeFields):
    """A pose filter. A seat has one flat list of them, where a file has a list for each node."""

    rotation_euler: props.FloatVectorProperty(
        name="Rotation", description="The turn that it adds", subtype="EULER", **STORED
    )


@from_settings(SeatSettings, skip=(*FROM_OBJECT, "filters"))
class HitchpointSeat(SettingsGroup):
    """An object's settings as a seat."""

    filters: props.CollectionProperty(
        name="Pose Filters",
        description="Pins and limits for the rider's head, body and limbs",
        type=HitchpointFilter,
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION", "NO_PROPERTY_NAME"},
    )
    active_filter_index: props.IntProperty(
        name="Active Filter", description="The filter being edited", min=0, **STORED
    )


@from_settings(
    SocketSettings,
    skip=FROM_OBJECT,
    defaults={"type": "default"},
    suggest=("type", "group"),
    zeroable=("hinge_limits", "slider_limits"),
    keyable=("motor_target",),
)
class HitchpointSocket(SettingsGroup):
    """An object's settings as a socket."""


@from_settings(GrabPointSettings, skip=FROM_OBJECT)
class HitchpointGrabPoint(SettingsGroup):
    """An object's settings as a grab point."""


@from_settings(GrabberSettings, skip=(*FROM_OBJECT, "parent", "track", "local_track"))
class HitchpointGrabber(SettingsGroup):
    """An object's settings as a grabber."""


def _kind_changed(self: "HitchpointObject", context: Context) -> None:
    changes.restructured()
    changes.setting_changed(self, context)
    if self.version <= DATA_VERSION:
        self.version = DATA_VERSION
        if self.kind in POINT_KINDS and not self.named_as:
            self.named_as = self.id_data.name
        if group := getattr(self, self.kind.lower(), None):
            start_group(group)


# Each is stored under its kind's name in lower case, as in `obj.hitchpoint.seat`.
GROUPS: dict[Kind, type[PropertyGroup]] = {
    Kind.BODY: HitchpointBody,
    Kind.CHARACTER: HitchpointCharacter,
    Kind.SEAT: HitchpointSeat,
    Kind.SOCKET: HitchpointSocket,
    Kind.GRAB: HitchpointGrabPoint,
    Kind.GRABBER: HitchpointGrabber,
    Kind.RAIL: HitchpointRail,
    Kind.TRAIN: HitchpointTrain,
}


def _settings_of(kind: Kind) -> object:
    name, description = kind.noun.title(), f"Its settings as a {kind.noun}"
    return props.PointerProperty(name=name, description=description, type=GROUPS[kind], **STORED)


def _naming(name: str, description: str) -> object:
    """Declares one of the values from which `export_names` works out a point's name."""
    return props.StringProperty(
        name=name, description=description, options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"}
    )


class HitchpointObject(PropertyGroup):
    """All that Hitchpoint stores on an object."""

    version: version_property()
    kind: props.EnumProperty(
        name="Kind",
        description="What this object is to Hitchpoint",
        items=KIND_ITEMS,
        **{**STORED, "update": _kind_changed},
    )
    collider: props.EnumProperty(
        name="Collider",
        description="The shape that is fitted to this mesh, in its own axes, if its body's shape is "
        "Colliders",
        items=COLLIDER_TYPES,
        default="NONE",
        **STORED,
    )
    given_name: _naming("Given Name", "The export name that the point was given")
    named_as: _naming("Named As", "What the object was called then; empty if version 0.1 made it")
    named_on: _naming("Named On", "What its body was called then")
    body: _settings_of(Kind.BODY)
    character: _settings_of(Kind.CHARACTER)
    seat: _settings_of(Kind.SEAT)
    socket: _settings_of(Kind.SOCKET)
    grab: _settings_of(Kind.GRAB)
    grabber: _settings_of(Kind.GRABBER)
    rail: _settings_of(Kind.RAIL)
    train: _settings_of(Kind.TRAIN)


def kind_of(obj: Object) -> Kind:
    """Returns what an object is to Hitchpoint. A kind from a newer version reads as none."""
    # Merely reading `obj.hitchpoint` would store an empty group on every object in the file.
    return Kind(obj.hitchpoint.kind or "NONE") if obj.is_property_set("hitchpoint") else Kind.NONE


def collider_of(obj: Object) -> str:
    """Returns the type of collider that an object is marked as, or "" if it isn't one."""
    marked = obj.hitchpoint.collider if obj.is_property_set("hitchpoint") else "NONE"
    return "" if marked == "NONE" else str(marked)


def is_hand(obj: Object) -> bool:
    """Returns whether an object is a grabber that is one of a character's hands."""
    return kind_of(obj) == Kind.GRABBER and obj.hitchpoint.grabber.hand != "NONE"


def body_of(obj: Object | None) -> Object | None:
    """Returns the object itself or its nearest ancestor that is a body, or None."""
    while obj is not None and kind_of(obj) != Kind.BODY:
        obj = obj.parent
    return obj


def actor_of(obj: Object | None) -> Object | None:
    """Returns the object itself or its nearest ancestor that is a body or a character, or None."""
    while obj is not None and kind_of(obj) not in ACTOR_KINDS:
        obj = obj.parent
    return obj


CLASSES: tuple[type, ...] = (
    HitchpointBones,
    HitchpointClips,
    HitchpointFilter,
    *PARTS,
    *GROUPS.values(),
    HitchpointObject,
)

MOTOR_TARGET = "hitchpoint.socket.motor_target"  # The path of the one setting that can be keyed.
PLACES = ("position_reference", "rotation_reference", "restore_reference", "entry")
# A custom property on a pin that adapts: the location that we gave it.
PUT_AT = "_hitchpoint_put_at"


def is_moved_pin(seat: Object, pin: Object) -> bool:
    """Returns whether the artist has moved, keyed or re-parented a pin that was put there to adapt."""
    if (put_at := pin.get(PUT_AT)) is None:
        return False
    has_moved = math.dist(put_at, pin.location[:]) > 1e-5 or pin.delta_location.length > 0
    return has_moved or moves_itself(pin) or pin.parent not in (seat, body_of(seat))


def places_of(obj: Object) -> list[Object]:
    """Returns the empties that a seat or a grabber uses as places."""
    kind = kind_of(obj)
    found = []
    if kind == Kind.SEAT:
        seat = obj.hitchpoint.seat
        found = [getattr(seat, name) for name in PLACES] + [entry.place for entry in seat.filters]
    elif kind == Kind.GRABBER:
        found = [obj.hitchpoint.grabber.attach_to]
    return [place for place in found if place]
