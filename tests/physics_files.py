"""Small glTF files with OMI or KHR physics, written by the tests, and importing them."""

import base64
import contextlib
import io
import json
import math

import bpy
import numpy as np
from builders import cube_mesh
from scenes import by_name, exported, installed, ops

KHR = "KHR_physics_rigid_bodies"
LOCK = {"min": 0, "max": 0}
PINNED = {"linearAxes": [0, 1, 2], **LOCK}


def turn(axis, degrees):
    """A quaternion about one of the file's axes."""
    half = math.radians(degrees) / 2
    return [*(np.eye(3)[axis] * math.sin(half)), math.cos(half)]


def about(axis, **span):
    """The limits of a hinge."""
    others = {"angularAxes": [each for each in range(3) if each != axis], **LOCK}
    return [PINNED, others, *([{"angularAxes": [axis], **span}] if span else [])]


def along(axis, **span):
    """The limits of a slider."""
    others = {"linearAxes": [each for each in range(3) if each != axis], **LOCK}
    return [{"angularAxes": [0, 1, 2], **LOCK}, others, {"linearAxes": [axis], **span}]


class File:
    """A file being put together. Everything is given in glTF's terms, with Y up."""

    def __init__(self, dialect="KHR"):
        self.is_khr = dialect == "KHR"
        self.body = KHR if self.is_khr else "OMI_physics_body"
        self.data = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.data |= {"nodes": [], "extensions": {}}

    def listed(self, extension, key, entry):
        entries = self.data["extensions"].setdefault(extension, {}).setdefault(key, [])
        entries.append(entry)
        return len(entries) - 1

    def append(self, key, entry):
        self.data.setdefault(key, []).append(entry)
        return len(self.data[key]) - 1

    def node(self, name, at=(0, 0, 0), parent=None, **fields):
        index = self.append("nodes", {"name": name, "translation": list(at), **fields})
        if parent is None:
            self.data["scenes"][0]["nodes"].append(index)
        else:
            self.data["nodes"][parent].setdefault("children", []).append(index)
        return index

    def extend(self, node, name, **content):
        self.data["nodes"][node].setdefault("extensions", {}).setdefault(name, {}).update(content)
        return node

    def accessor(self, values, kind, component=5126):
        raw = values.tobytes()
        uri = "data:application/octet-stream;base64," + base64.b64encode(raw).decode()
        buffer = self.append("buffers", {"uri": uri, "byteLength": len(raw)})
        view = self.append("bufferViews", {"buffer": buffer, "byteLength": len(raw)})
        entry = {"bufferView": view, "componentType": component, "count": len(values), "type": kind}
        return self.append("accessors", entry)

    def mesh(self, size=(1, 1, 1), centre=(0, 0, 0)):
        vertices, triangles = cube_mesh(size, centre)
        points = self.accessor(vertices.astype(np.float32), "VEC3")
        indices = self.accessor(triangles.astype(np.uint32).ravel(), "SCALAR", 5125)
        primitive = {"attributes": {"POSITION": points}, "indices": indices}
        return self.append("meshes", {"primitives": [primitive]})

    def animate(self, node, places):
        """Moves a node through places, a second apart."""
        times = self.accessor(np.arange(len(places), dtype=np.float32), "SCALAR")
        sampler = {"input": times, "output": self.accessor(np.array(places, np.float32), "VEC3")}
        channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
        self.append("animations", {"samplers": [sampler], "channels": [channel]})

    def moving(self, node, **motion):
        return self.extend(
            node, self.body, motion=motion if self.is_khr else {"type": "dynamic", **motion}
        )

    def solid(self, node, /, shape="box", material=None, filter=None, **sizes):
        if self.is_khr and shape in ("convex", "trimesh"):
            collider = {"geometry": {**sizes, "convexHull": shape == "convex"}}
        else:
            shapes = "KHR_implicit_shapes" if self.is_khr else "OMI_physics_shape"
            collider = {"shape": self.listed(shapes, "shapes", {"type": shape, shape: sizes})}
            collider = {"geometry": collider} if self.is_khr else collider
        if material is not None:
            collider["physicsMaterial"] = self.listed(self.body, "physicsMaterials", material)
        if filter is not None:
            collider["collisionFilter"] = self.listed(self.body, "collisionFilters", filter)
        return self.extend(node, self.body, collider=collider)

    def crate(self, name, at=(0, 0, 0), size=(1, 1, 1), motion=None, **fields):
        node = self.solid(self.node(name, at, **fields), size=list(size))
        return self.moving(node, **{"mass": 1, **(motion or {})})

    def floor(self, **options):
        return self.solid(self.node("Floor", (0, -0.5, 0)), size=[60, 1, 60], **options)

    def join(self, first, second, limits, drives=(), **options):
        name = KHR if self.is_khr else "OMI_physics_joint"
        index = self.listed(name, "physicsJoints", {"limits": limits, "drives": list(drives)})
        joint = {"connectedNode": second, "joint": index, **options}
        self.extend(first, name, **({"joint": joint} if self.is_khr else joint))

    def load(self, folder, **options):
        """Imports it, with all its extensions required, and returns our warnings."""
        names = {name for node in self.data["nodes"] for name in node.get("extensions", ())}
        names = sorted({*names, *self.data["extensions"]})
        self.data |= {"extensionsUsed": names, "extensionsRequired": names}
        (folder / "physics.gltf").write_text(json.dumps(self.data))
        return load(folder / "physics.gltf", **options)


def load(path, **options):
    """Imports a file, and returns our warnings."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        bpy.ops.import_scene.gltf(filepath=str(path), **options)
    lines = printed.getvalue().splitlines()
    return "\n".join(line for line in lines if line.startswith("Warning: Hitchpoint"))


def bodies():
    return by_name(exported()["bodies"])


def pieces(name):
    """A body's simple shapes, each as its type and its box in Blender's world."""
    scenario = installed("core").Scenario.from_dict(exported())
    [body] = (each for each in scenario.bodies if each.name == name)
    placed = (
        piece.merged(piece, (body.pose @ pose)._asdict()) for piece, pose in body.shape.pieces()
    )
    return [(piece.type, piece.bounds()) for piece in placed]


def bake(frames=49):
    bpy.context.scene.frame_end = frames
    assert ops.bake() == {"FINISHED"}
    return bpy.data.objects
