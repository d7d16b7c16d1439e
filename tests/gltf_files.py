"""Writing a glTF file, and finding out where it puts things."""

import json

import bpy
import numpy as np
from scenes import exported, installed

from hitchpoint.core.math import arrays

TO_GLTF = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def write(path, **options):
    kind = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind, **options)
    return None if kind == "GLB" else json.loads(path.read_text())


def placed(document, scene=0):
    """Each node with its world matrix, by name."""
    found, pending = (
        {},
        [(index, np.eye(4)) for index in document["scenes"][scene].get("nodes", ())],
    )
    for index, parent in pending:
        node, matrix = document["nodes"][index], np.eye(4)
        matrix[:3, :3] = arrays.to_matrix(
            np.array(node.get("rotation", [0, 0, 0, 1.0]))
        ) * node.get("scale", 1)
        matrix[:3, 3] = node.get("translation", 0)
        found[node["name"]] = node, parent @ matrix
        pending += [(child, parent @ matrix) for child in node.get("children", ())]
    return found


def truth():
    """Each point's position and rotation in glTF's world, by way of the scenario."""
    core = installed("core")
    scenario = core.Scenario.from_dict(exported())
    bodies = {entry.name: entry.pose for entry in scenario.bodies}
    found = {
        p.name: bodies[p.body] @ p.pose
        for p in (*scenario.seats, *scenario.sockets, *scenario.grab_points)
    }
    return {
        name: (TO_GLTF @ at, np.array([*(TO_GLTF @ q[:3]), q[3]]))
        for name, (at, q) in found.items()
    }
