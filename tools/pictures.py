"""Each demo as a .blend, a picture and its exported JSON, or as a film."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from installed import bpy, demos, kit, ops, start


def main(arguments: list[str], folder: Path) -> int:
    unknown = [name for name in arguments if name not in demos.TITLES]
    if unknown:
        print(f"There is no demo called {unknown[0]}. The demos are: {', '.join(demos.TITLES)}.")
        return 2
    folder.mkdir(parents=True, exist_ok=True)
    for name in arguments:
        start()
        shot = demos.build(name)
        blend, picture, points = (folder / (name + end) for end in (".blend", ".png", ".json"))
        ops.bake()
        ops.export_attachments(filepath=str(points))
        light()
        bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=True, check_existing=False)
        render(shot, picture)
    return 0


def film(name: str, folder: Path, step: int) -> tuple[list[Path], float]:
    """Renders every `step`th frame of a demo, small. Returns the files, and the seconds that each lasts."""
    start()
    demos.build(name)
    ops.bake()
    light()
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = 720, 360
    scene.cycles.samples, scene.cycles.max_bounces, scene.render.use_persistent_data = 6, 2, True
    scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "FAST", "FAST"
    scene.frame_step, scene.render.filepath = step, str(folder / "frame")
    bpy.ops.render.render(animation=True)
    return sorted(folder.glob("frame*.png")), step / scene.render.fps


def light() -> None:
    scene = bpy.context.scene
    sun = kit.empty("Sun", (0, 0, 20), data=bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.data.color = 2.6, 0.1, (1, 0.95, 0.86)
    sun.rotation_euler = (0.8, 0, scene.camera.rotation_euler.z + math.radians(40))
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.48, 0.64, 0.86)
    for node in scene.world.node_tree.nodes if scene.world.node_tree else ():
        if node.type == "BACKGROUND":
            node.inputs["Color"].default_value = (*scene.world.color, 1)
    # Cycles is the one renderer that needs no display.
    scene.render.engine, scene.cycles.samples = "CYCLES", 24
    scene.render.resolution_x, scene.render.resolution_y = 1280, 640
    scene.view_settings.view_transform = "Standard"


def render(shot: Any, path: Path) -> None:
    scene = bpy.context.scene
    for name, frames in shot.trails.items():
        root = bpy.data.objects[name]
        for frame in frames:
            scene.frame_set(frame)
            graph = bpy.context.evaluated_depsgraph_get()
            parts = [part.evaluated_get(graph) for part in (root, *root.children_recursive)]
            copies = [
                (bpy.data.meshes.new_from_object(part), part.matrix_world.copy())
                for part in parts
                if part.type in ("MESH", "CURVE")
            ]
            for mesh, matrix in copies:
                kit.empty("Trail", data=mesh).matrix_world = matrix
    scene.frame_set(shot.frame)
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
