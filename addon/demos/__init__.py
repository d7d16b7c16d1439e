"""Demo scenes, built from code. Each module's `build()` fills the current scene."""

from __future__ import annotations

import importlib

import bpy
from bpy.types import Context, Scene
from mathutils import Vector

from ...core.jobs import finish
from ..bake import baking
from ..blender.selection import select_only
from . import parts

# .blend files don't store these, but scripts name them.
TITLES = {
    "loop": ("Loop", "A cart loops with two riders, and one lets go"),
    "crane": ("Crane", "A magnet lifts one load, and drops a heavier one"),
    "hand": ("Hand", "A hand plugs in a battery, then throws a crate"),
    "ferris": ("Ferris Wheel", "Two mannequins walk to hinged gondolas, ride, and step off"),
    "coaster": (
        "Coaster",
        "A gravity train to analyze: forces, airtime, and a sign that hangs too low",
    ),
    "kit": ("Kit", "Two rooms built from a kit of walls, to go on with in the Build tool"),
    "drive": ("Drive", "Two mannequins walk to a car, get in, sway through a slalom, and get out"),
    "basket": ("Basket", "One mannequin picks up a ball and hands it to another, who scores"),
    "swing": ("Chair Swing", "A motor turns the hub, and the chairs fly out with their riders"),
}


def build(name: str) -> parts.Shot:
    """Fills the current scene with a demo and its camera, and returns its shot."""
    shot: parts.Shot = importlib.import_module(f"{__name__}.{name}").build()
    scene = parts.scene()
    scene.camera = parts.empty("Camera", shot.eye, data=bpy.data.cameras.new("Camera"))
    scene.camera.data.lens, scene.camera.data.clip_end = shot.lens, 1000
    aim = Vector(shot.target) - Vector(shot.eye)
    scene.camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    scene.frame_set(scene.frame_start)
    scene.camera.hide_set(True)  # The view starts just behind it.
    select_only(bpy.context)
    scene.view_layers[0].objects.active = None
    return shot


def add_demo(context: Context, name: str) -> Scene:
    """Builds and bakes a demo, and returns its scene.

    That is a new one, so that the artist's frame range, units and cues don't come into it.
    """
    scene = bpy.data.scenes.new(f"{TITLES[name][0]} Demo")
    window = context.window or context.window_manager.windows[0]
    window.scene = scene
    with context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
        shot = build(name)
        finish(baking.bake(scene, scene.view_layers[0]))
    if view := getattr(context.space_data, "region_3d", None):
        aim = Vector(shot.target) - Vector(shot.eye)
        view.view_location, view.view_distance = shot.target, aim.length
        view.view_rotation, view.view_perspective = aim.to_track_quat("-Z", "Y"), "PERSP"
    return scene
