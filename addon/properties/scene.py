"""`Scene.hitchpoint` and `WindowManager.hitchpoint`."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

from bpy import props
from bpy.types import Context, Object, PropertyGroup, Scene

from ...core.scenario.bodies import WorldSettings
from ...core.scenario.kinds import Kind
from ..blender import changes
from ..blender.selection import go_to
from . import markers, results
from .cues import HitchpointCue, HitchpointTake
from .generate import STORED, SettingsGroup, from_settings
from .objects import kind_of
from .ride import HitchpointRide
from .versions import DATA_VERSION, start_group, version_property, write_all


def _on_by_default(name: str, description: str) -> object:
    return props.BoolProperty(name=name, description=description, default=True, **STORED)


class HitchpointGltf(PropertyGroup):
    """What Hitchpoint adds to a scene's glTF files."""

    enabled: _on_by_default("Hitchpoint", "Add Hitchpoint's data to glTF files")
    seats: _on_by_default("Seats", "Write OMI_seat on each seat")
    physics: _on_by_default("Physics", "Write each body's shapes and joints as OMI physics")
    extras: _on_by_default("All Settings", "Write every setting under extras.hitchpoint")
    motion: props.BoolProperty(
        name="Simulated Motion",
        description="Write the preview as one animation of the whole scene, with dynamic bodies as "
        "kinematic ones. Off, the file has only the animation that you made",
        **STORED,
    )


class HitchpointOverlay(PropertyGroup):
    """What Hitchpoint draws in the viewport."""

    enabled: _on_by_default("Hitchpoint", "Show what each point will do")
    seats: _on_by_default("Seats", "Draw each seat's surface and exit")
    sitters: _on_by_default("Sitters", "Draw a ghost on each empty seat")
    sitter: props.PointerProperty(
        name="Sitter",
        description="The character that is drawn in empty seats, and that Problems tries in them. "
        "With none, it is a figure 1.8 m tall",
        type=Object,
        poll=lambda self, obj: kind_of(obj) == Kind.CHARACTER,
        update=lambda self, context: changes.restructured(),
    )
    sockets: _on_by_default("Sockets", "Draw each socket's polarity, type, forward axis and roll")
    grabs: _on_by_default("Grabbing", "Draw grab points, and each grabber's ray and hold point")
    ranges: _on_by_default("Ranges", "Draw how far sockets search, seats invite and grabbers reach")
    limits: _on_by_default(
        "Limits", "Draw how far each joint can turn or slide, and what drives it"
    )
    shapes: _on_by_default("Collision Shapes", "Draw what each body and character collides as")
    links: _on_by_default("Links", "In the preview, draw which sockets are paired, and their loads")
    labels: _on_by_default("Labels", "Write socket types, loads and exits next to them")
    routes: _on_by_default("Routes", "Draw where characters are sent, and the way that they took")
    rails: _on_by_default("Rails", "Draw each rail's sections, and the speed and g along it")
    path: _on_by_default(
        "Ride Path", "After an analysis, draw the rider's path coloured by g, and its strikes"
    )
    readout: _on_by_default(
        "Readout", "After an analysis, show the rider's speed and forces at this frame"
    )
    only_selected: props.BoolProperty(
        name="Only Selected",
        description="Draw only what is selected, or is on something selected",
        **STORED,
    )


def _go_to_event(data: "HitchpointScene", context: Context) -> None:
    if data.active_event_index < len(data.events):
        event = data.events[data.active_event_index]
        go_to(context, event.frame, event.subject, event.target)


@from_settings(WorldSettings, skip=("duration", "gravity"))
class HitchpointScene(SettingsGroup):
    """All that Hitchpoint stores on a scene."""

    version: version_property()
    gltf: props.PointerProperty(
        name="glTF", description="What Hitchpoint adds to glTF files", type=HitchpointGltf, **STORED
    )
    overlay: props.PointerProperty(
        name="Overlay",
        description="What Hitchpoint draws in the viewport",
        type=HitchpointOverlay,
        **STORED,
    )
    show_markers: props.BoolProperty(
        name="Show on Timeline",
        description="Give each cue a marker, which can be dragged to another frame",
        default=True,
        options=set(),
        update=lambda self, context: markers.sync(self.id_data),
    )
    auto_update: props.BoolProperty(
        name="Auto Update",
        description="Bake again after each edit. It adds no undo steps",
        **STORED,
    )
    baked_from: props.StringProperty(
        name="Baked From",
        description="A digest of what the preview was made from",
        options={"HIDDEN"},
    )
    events: props.CollectionProperty(
        name="Events", description="What happened in the last bake", type=results.HitchpointEvent
    )
    active_event_index: props.IntProperty(
        name="Event",
        description="Click an event to go to its frame and select its objects",
        min=0,
        options=set(),
        update=_go_to_event,
    )
    proxies: props.CollectionProperty(
        name="Proxies",
        description="What the preview plays, kept with the scene",
        type=results.HitchpointProxy,
    )
    animated: props.CollectionProperty(
        name="Animated",
        description="The characters that followed their own animation in the last bake",
        type=results.HitchpointAnimated,
    )
    spans: props.CollectionProperty(
        name="Spans",
        description="What was near or on what in the last bake",
        type=results.HitchpointSpan,
    )
    walks: props.CollectionProperty(
        name="Walks", description="The routes taken in the last bake", type=results.HitchpointWalk
    )
    cues: props.CollectionProperty(name="Cues", description="What happens when", type=HitchpointCue)
    takes: props.CollectionProperty(
        name="Takes", description="Steering kept from Play", type=HitchpointTake
    )
    ride: props.PointerProperty(
        name="Ride",
        description="The ride guides, and what the last analysis found",
        type=HitchpointRide,
        **STORED,
    )
    active_cue_index: props.IntProperty(
        name="Active Cue", description="The cue being edited", options=set()
    )
    bake_summary: props.StringProperty(
        name="Preview", description="What the preview holds; empty if there is none", options=set()
    )
    joints: props.CollectionProperty(
        name="Joints", description="Loads from the last bake", type=results.HitchpointJoint
    )
    active_joint_index: props.IntProperty(
        name="Active Joint", description="The joint whose load is shown", min=0, options=set()
    )
    messages: props.CollectionProperty(
        name="Messages", description="Warnings from the last bake", type=results.HitchpointMessage
    )


JOBS = [
    ("PLACE", "Place", "Put seats, sockets and grab points on models"),
    ("KIT", "Kit", "Build a level from pieces that snap together"),
    ("ANIMATE", "Animate", "Give characters cues, bake a preview, or play it by hand"),
    ("RIDE", "Ride", "Check a ride's forces, clearance and fit"),
]


class HitchpointStatus(PropertyGroup):
    """What is going on at the moment. It is on the window manager, so it is never saved or undone."""

    job: props.EnumProperty(name="Job", description="Which tools the sidebar shows", items=JOBS)
    baking: props.BoolProperty(
        name="Baking", description="Whether a bake or an analysis is running"
    )
    playing: props.BoolProperty(name="Playing", description="Whether a character is being played")
    progress: props.FloatProperty(name="Progress", description="How much of the bake is done")
    update_error: props.StringProperty(name="Error", description="Why Auto Update couldn't bake")
    problems: props.CollectionProperty(
        name="Problems",
        description="What the last check of the scene found",
        type=results.HitchpointProblem,
    )
    active_problem_index: props.IntProperty(
        name="Problem", description="The problem that is explained below", min=0
    )


def data_of(scene: Scene) -> HitchpointScene:
    """Returns `scene.hitchpoint`."""
    return scene.hitchpoint


def choose_job(context: Context, scene: Scene | None) -> None:
    """Turns the sidebar to the job that the scene was last used for, as far as its data tells."""
    if scene and scene.is_property_set("hitchpoint"):
        data, status = scene.hitchpoint, context.window_manager.hitchpoint
        if data.cues or data.bake_summary:
            status.job = "RIDE" if data.is_property_set("ride") and data.ride.riders else "ANIMATE"


def adopt_scene(scene: Scene) -> None:
    """Writes the scene's settings and version, the first time that Hitchpoint is used in it."""
    data = scene.hitchpoint
    if data.version == 0 and scene.is_editable:
        data.rate = data.rate  # Stores it, even at its default.
        data.version = DATA_VERSION
        write_all(data.gltf)
        write_all(data.ride)


def new_cue(scene: Scene) -> HitchpointCue:
    """Appends a cue to the scene's list, makes it the active one, and returns it."""
    adopt_scene(scene)
    data = scene.hitchpoint
    cue: HitchpointCue = data.cues.add()
    start_group(cue)
    data.active_cue_index = len(data.cues) - 1
    return cue


CLASSES: tuple[type, ...] = (HitchpointGltf, HitchpointOverlay, HitchpointScene, HitchpointStatus)
