"""Exporting 10,000 points, against 1,000 and against Blender's glTF export of the same scene."""

from __future__ import annotations

import tempfile

from installed import bpy, kit, ops, start

from . import Result, seconds


def _scene(count: int) -> None:
    """Ten points on each body: eight sockets, a seat and a grab point."""
    start()
    bpy.ops.mesh.primitive_cube_add()
    mesh = bpy.context.object.data
    for index in range(count // 10):
        body = kit.empty(f"Body {index}", (index % 32 * 3, index // 32 * 3, 0), data=mesh)
        body.hitchpoint.kind = "BODY"
        for number, kind in enumerate(["SOCKET"] * 8 + ["SEAT", "GRAB"]):
            kit.empty(f"Point {index} {number}", (0.1 * number, 0, 1), body).hitchpoint.kind = kind
    bpy.context.view_layer.update()


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        times = []
        for count in (1000, 10_000):
            _scene(count)
            times.append(
                min(
                    seconds(lambda: ops.export_attachments(filepath=f"{folder}/a.json"))
                    for _ in range(2)
                )
            )
        bpy.context.scene.hitchpoint.gltf.enabled = False
        theirs = seconds(lambda: bpy.ops.export_scene.gltf(filepath=f"{folder}/a.glb"))
    few, many = times
    return [
        Result(
            "Exporting 10,000 points ÷ 1,000",
            many / few,
            f"{many:.1f} s against {few:.2f} s",
            at_most=12,
        ),
        Result("Blender's plain glTF export ÷ ours", theirs / many, f"{theirs:.1f} s", at_least=1),
    ]
