"""Operators that make bodies, characters and points."""

from typing import cast

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..addon import demos
from ..addon.editing import authoring
from ..addon.properties.generate import enum_items
from ..addon.properties.objects import POINT_ITEMS, SHAPES, body_of, kind_of
from ..addon.properties.scene import choose_job
from ..core.scenario.bodies import MOTION
from ..core.scenario.kinds import ACTOR_KINDS, POINT_KINDS, Kind
from .base import FRESH, Operator, count


def _candidates(context: Context) -> list[Object]:
    """Returns the selection without its points, which come along when a whole model is selected."""
    return [obj for obj in context.selected_objects if kind_of(obj) not in POINT_KINDS]


def _named(objects: list[Object]) -> str:
    """Returns the start of a sentence about some objects, with its verb."""
    others = f" and {count(len(objects) - 1, 'other')} are" if objects[1:] else " is"
    return f'"{objects[0].name}"{others}'


class _OnSelection(Operator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _candidates(context) else "Select an object that isn't a point"


class HITCHPOINT_OT_make_body(_OnSelection):
    """Make each selected object a body, which collides and can carry seats and other points"""

    bl_idname = "hitchpoint.make_body"
    bl_label = "Make Body"

    motion: EnumProperty(
        name="Motion",
        description="What moves the body",
        items=[
            (
                "AUTO",
                "Automatic",
                "Kinematic if it is animated, static if it is flat or like ground, otherwise dynamic",
                100,
            ),
            *enum_items(MOTION.options),
        ],
        default="AUTO",
        **FRESH,
    )
    shape: EnumProperty(
        name="Shape",
        description="What it collides as",
        items=[
            ("AUTO", "Automatic", "Mesh if it is static, otherwise a hull", "AUTO", 100),
            *SHAPES,
        ],
        default="AUTO",
        **FRESH,
    )

    def run(self, context: Context) -> None:
        objects = _candidates(context)
        ground = authoring.make_bodies(context.scene, objects, self.motion, self.shape)
        made = f"Made {count(len(objects), 'body', 'bodies')}"
        loose = [obj for obj in objects if obj.hitchpoint.body.motion == "DYNAMIC"]
        if ground:
            made += f". {_named(ground)} static, as ground"
        if loose and self.motion == "AUTO":
            made += f". {_named(loose)} dynamic; set Motion to Static for what should stay put"
        elif ground:
            made += "; set Motion to Dynamic for what should fall"
        self.report({"INFO"}, made)


class HITCHPOINT_OT_make_character(_OnSelection):
    """Make the topmost selected objects characters, which stand, fall and ride"""

    bl_idname = "hitchpoint.make_character"
    bl_label = "Make Character"

    def run(self, context: Context) -> None:
        objects = authoring.topmost(_candidates(context))
        faults = authoring.make_characters(context.scene, context.view_layer, objects)
        if len(objects) == 1:
            self.report({"INFO"}, f'Made "{objects[0].name}" a character')
        else:
            self.report({"INFO"}, f"Made {len(objects)} characters")
        self.warn(faults)


class HITCHPOINT_OT_make_grabber(_OnSelection):
    """Make each selected object a grabber. A body or a character gets one as a new empty"""

    bl_idname = "hitchpoint.make_grabber"
    bl_label = "Make Grabber"
    makes_data = True

    def run(self, context: Context) -> None:
        authoring.make_grabbers(context, _candidates(context))


class _MakesPoint(Operator):
    kind: EnumProperty(name="Kind", description="What the point is for", items=POINT_ITEMS, **FRESH)


class HITCHPOINT_OT_add_point(_MakesPoint):
    """Add a point at the 3D cursor, on the active object's body"""

    bl_idname = "hitchpoint.add_point"
    bl_label = "Add Point"
    needs_object_mode = True

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if context.active_object is None:
            return "Select the body that the point is to go on"
        if body_of(context.active_object) is None:
            return f'"{context.active_object.name}" isn\'t a body or under one. Use Make Body first'
        return None

    def run(self, context: Context) -> None:
        body = cast(Object, body_of(context.active_object))  # As `poll_reason` found.
        authoring.add_empty(context, body, Kind(self.kind), context.scene.cursor.location)


def _empties(context: Context) -> list[Object]:
    return [
        obj
        for obj in context.selected_objects
        if obj.type == "EMPTY" and kind_of(obj) not in ACTOR_KINDS
    ]


class HITCHPOINT_OT_make_point(_MakesPoint):
    """Turn the selected empties into points. One that is under no body goes under the active one"""

    bl_idname = "hitchpoint.make_point"
    bl_label = "Make Point"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _empties(context) else "Select an empty, then Shift-click its body"

    def run(self, context: Context) -> None:
        selected = [obj for obj in context.selected_objects if kind_of(obj) == Kind.BODY]
        body = body_of(context.active_object) or (selected[0] if len(selected) == 1 else None)
        self.warn(
            f'{Kind(self.kind).noun} "{empty.name}" isn\'t under a body yet; parent it to one'
            for empty in authoring.make_points(context, _empties(context), Kind(self.kind), body)
        )


class HITCHPOINT_OT_add_demo(Operator):
    """Build and bake a demo, in a new scene of this file"""

    bl_idname = "hitchpoint.add_demo"
    bl_label = "Add Demo"
    bl_options = {"UNDO"}
    needs_object_mode = True

    demo: EnumProperty(
        name="Demo",
        description="Which one",
        items=[
            (key.upper(), *words, number)
            for number, (key, words) in enumerate(demos.TITLES.items())
        ],
        **FRESH,
    )

    def run(self, context: Context) -> None:
        before = context.scene.name
        scene = demos.add_demo(context, self.demo.lower())
        choose_job(context, scene)
        message = f'This is the new scene "{scene.name}"; press Space to play. Yours is "{before}"'
        self.report({"INFO"}, message)
