"""`Scene.hitchpoint.ride`: the guides, and what the last analysis found."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

from bpy import props
from bpy.types import Collection, Context, PropertyGroup

from ...core.analysis.guides import RideGuides
from ..blender import changes
from ..blender.selection import go_to
from .generate import STORED, SettingsGroup, from_settings


class HitchpointRider(PropertyGroup):
    """One stay on a body. Its "figures" item has a row of `analysing.FIGURES` for each frame."""

    seat: props.StringProperty(name="Seat", description="The seat or body that it rode")
    first_frame: props.IntProperty(name="First Frame", description="When it got on")
    last_frame: props.IntProperty(name="Last Frame", description="When it was last on")
    summary: props.StringProperty(name="Peaks", description="Its speed and forces at their highest")


class HitchpointNote(PropertyGroup):
    """One finding of the analysis."""

    kind: props.StringProperty(name="Kind", description="limit, pop, strike, fit or clear")
    subject: props.StringProperty(name="Subject", description="The rider, body or seat")
    object: props.StringProperty(
        name="Object", description="What is struck or passed, or the limit's name"
    )
    text: props.StringProperty(name="Finding", description="What was found")
    first_frame: props.IntProperty(name="First Frame", description="When it begins")
    last_frame: props.IntProperty(name="Last Frame", description="When it ends")
    position: props.FloatVectorProperty(
        name="Position", description="The middle of the head or the envelope then"
    )
    radius: props.FloatProperty(
        name="Radius", description="Of the head or the envelope; 0 for other findings"
    )


def _go_to_note(ride: "HitchpointRide", context: Context) -> None:
    if ride.active_note_index < len(ride.notes):
        note = ride.notes[ride.active_note_index]
        go_to(context, note.first_frame, note.subject, note.object if note.kind != "limit" else "")
        names = [rider.name for rider in ride.riders]
        if note.subject in names:
            ride.active_rider_index = names.index(note.subject)


@from_settings(RideGuides)
class HitchpointRide(SettingsGroup):
    """A scene's ride guides, and the riders and findings of its last analysis."""

    ignore: props.PointerProperty(
        name="Ignore",
        description="Objects that riders pass through, such as water or fog",
        type=Collection,
        **STORED,
    )
    analysed_from: props.StringProperty(
        name="Analysed From", description="A digest of the bake and the guides", options={"HIDDEN"}
    )
    riders: props.CollectionProperty(
        name="Riders", description="Each ride's figures", type=HitchpointRider
    )
    active_rider_index: props.IntProperty(
        name="Rider",
        description="Whose path and readout are shown",
        min=0,
        options=set(),
        update=changes.setting_changed,
    )
    notes: props.CollectionProperty(
        name="Findings", description="What the analysis found", type=HitchpointNote
    )
    active_note_index: props.IntProperty(
        name="Finding",
        description="Click a finding to go to its frame",
        min=0,
        options=set(),
        update=_go_to_note,
    )


CLASSES: tuple[type[PropertyGroup], ...] = (HitchpointRider, HitchpointNote, HitchpointRide)
