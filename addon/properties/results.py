"""What the last bake had to say, as a scene stores it."""

# No `from __future__ import annotations`: Blender reads these annotations as values.

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup


class HitchpointMessage(PropertyGroup):
    """A warning from the last bake."""

    text: StringProperty(name="Message", description="What the bake found", options=set())


class HitchpointJoint(PropertyGroup):
    """A connection that the bake made. Its "force" and "torque" items hold a value for each frame."""

    male: StringProperty(name="Male", description="The socket that made the joint")
    female: StringProperty(name="Female", description="Its partner")
    first_frame: IntProperty(name="First Frame", description="When it connected")
    last_frame: IntProperty(name="Last Frame", description="When it parted, or the bake ended")
    broke: BoolProperty(name="Broke", description="Whether its load broke it")
    peak_force: FloatProperty(name="Peak Force", description="The most that it carried, in N")
    peak_torque: FloatProperty(name="Peak Torque", description="The most that it carried, in N·m")
    max_force: FloatProperty(name="Max Force", description="Its limit when baked; 0 for none")
    max_torque: FloatProperty(name="Max Torque", description="Its limit when baked; 0 for none")


class HitchpointEvent(PropertyGroup):
    """Something that happened in the last bake."""

    type: StringProperty(name="Type", description="As in a recording, such as attach or break")
    frame: IntProperty(name="Frame", description="The first frame that shows it")
    text: StringProperty(name="Event", description="What happened")
    subject: StringProperty(name="Subject", description="Who or what it happened to")
    target: StringProperty(name="Target", description="With what")


class HitchpointSpan(PropertyGroup):
    """Frames for which two entities were together, other than by a joint."""

    state: EnumProperty(
        name="State",
        description="How they were together",
        items=[
            ("CANDIDATE", "Candidate", "Two sockets were waiting to connect", 0),
            ("ATTRACTING", "Attracting", "Two sockets were pulling together", 1),
            ("SEATED", "Seated", "A character was in a seat", 2),
        ],
    )
    subject: StringProperty(name="Subject", description="The male socket, or the character")
    target: StringProperty(name="Target", description="The female socket, or the seat")
    first_frame: IntProperty(name="First Frame", description="When it began")
    last_frame: IntProperty(name="Last Frame", description="When it ended")


class HitchpointWalk(PropertyGroup):
    """The way that a character took to a goal. Its "points" item has an x, y and z for each point."""

    subject: StringProperty(name="Subject", description="The character")
    blocked: BoolProperty(name="Blocked", description="Whether it found no way there")


class HitchpointAnimated(PropertyGroup):
    """A character that followed its own animation in the last bake, under its name."""

    mover: StringProperty(name="Mover", description="What travels; empty if nothing does")


class HitchpointProxy(PropertyGroup):
    """A pointer that keeps one of the preview's proxies with its scene."""

    object: PointerProperty(
        name="Proxy", description="An empty that holds a preview's keys", type=Object
    )


class HitchpointProblem(PropertyGroup):
    """One row of the list of problems."""

    code: StringProperty(name="Code", description="What sort of problem it is")
    subject: StringProperty(name="Object", description="What has the problem")
    other: StringProperty(name="Other", description="What else is concerned")
    text: StringProperty(name="Problem", description="The cause, and what to do")
    fix: StringProperty(name="Fix", description="What the fix button does; empty if there is none")


CLASSES: tuple[type[PropertyGroup], ...] = (
    HitchpointAnimated,
    HitchpointEvent,
    HitchpointJoint,
    HitchpointMessage,
    HitchpointProblem,
    HitchpointProxy,
    HitchpointSpan,
    HitchpointWalk,
)
