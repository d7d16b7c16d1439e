"""A curve's settings as a rail, and an empty's as a train."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

from bpy import props
from bpy.types import Context, Object, PropertyGroup

from ...core.scenario.rails import RailSettings, Section, TrainSettings
from ..blender import changes
from .generate import STORED, SettingsGroup, from_settings

_LIST = {"override": {"LIBRARY_OVERRIDABLE", "USE_INSERTION", "NO_PROPERTY_NAME"}}


@from_settings(Section)
class HitchpointSection(SettingsGroup):
    """One of a rail's sections."""

    put_at: props.FloatVectorProperty(
        name="Put At",
        description="The start and end that it was laid out or dragged to, and not typed",
        size=2,
        **{**STORED, "options": {"HIDDEN"}},
    )


def follows_curve(section: HitchpointSection) -> bool:
    """Returns whether a section was given a place on its curve, and not distances by number."""
    return bool(section.put_at[:] == (section.start, section.end))


def place_on_curve(section: HitchpointSection, start: float, end: float) -> None:
    """Gives a section a place on its curve, which it keeps as that is edited."""
    section.start, section.end = section.put_at = start, end


@from_settings(
    RailSettings, skip=("name", "position", "rotation", "points", "ups", "closed", "sections")
)
class HitchpointRail(SettingsGroup):
    """An object's settings as a rail. The rest come from its curve."""

    sections: props.CollectionProperty(
        name="Sections",
        description="Its lifts, launches, brakes and stations",
        type=HitchpointSection,
        **_LIST,
    )
    active_section_index: props.IntProperty(
        name="Active Section", description="The section being edited", min=0, **STORED
    )


def _car_changed(car: PropertyGroup, context: Context) -> None:
    changes.restructured()
    changes.setting_changed(car, context)


class HitchpointCar(PropertyGroup):
    """One of a train's cars."""

    body: props.PointerProperty(
        name="Car",
        description="A kinematic body, whose origin runs on the rail with -Y forward",
        type=Object,
        **{**STORED, "update": _car_changed},
    )


@from_settings(TrainSettings, skip=("name", "cars"))
class HitchpointTrain(SettingsGroup):
    """An object's settings as a train."""

    cars: props.CollectionProperty(
        name="Cars", description="Its cars, from front to back", type=HitchpointCar, **_LIST
    )
    active_car_index: props.IntProperty(
        name="Active Car", description="The car being edited", min=0, **STORED
    )


PARTS: tuple[type, ...] = (HitchpointSection, HitchpointCar)
