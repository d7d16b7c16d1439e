"""An FBX file as Blender's parser reads it, and as the rules of Unreal's and Unity's importers would."""

import re
from dataclasses import dataclass, field

import numpy as np
from io_scene_fbx import parse_fbx
from mathutils import Euler

# From Blender's axes and metres to each engine's.
TO_UNREAL = np.diag([100.0, -100, 100, 1])
TO_UNITY = np.array([[-1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def child(element, name):
    return next((each for each in element.elems if each.id == name.encode()), None)


def values(element, name):
    return np.array(child(element, name).props[0])


def table(element):
    rows = child(element, "Properties70")
    return {row.props[0].decode(): row.props[4:] for row in rows.elems} if rows else {}


def name_of(element):
    return element.props[1].split(b"\0")[0].decode()


def moved(matrix, points):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


@dataclass(eq=False)
class Model:
    name: str
    type: str
    local: np.ndarray
    is_visible: bool
    parent: object = None
    geometry: object = None
    materials: list = field(default_factory=list)

    @property
    def world(self):
        return self.parent.world @ self.local if self.parent else self.local

    @property
    def vertices(self):
        return values(self.geometry, "Vertices").reshape(-1, 3)

    def polygons(self):
        corners = values(self.geometry, "PolygonVertexIndex")
        ends = np.flatnonzero(corners < 0) + 1
        return np.split(np.where(corners < 0, ~corners, corners), ends[:-1])

    def is_under(self, other):
        return bool(self.parent) and (self.parent is other or self.parent.is_under(other))


class Fbx:
    def __init__(self, path):
        root, _ = parse_fbx.parse(str(path))
        self.settings = {key: row[0] for key, row in table(child(root, "GlobalSettings")).items()}
        self.objects = {each.props[0]: each for each in child(root, "Objects").elems}
        models = {key: _model(each) for key, each in self.objects.items() if each.id == b"Model"}
        for link in child(root, "Connections").elems:
            lower, upper = link.props[1:3]
            if upper in models and lower in models:
                models[lower].parent = models[upper]
            elif upper in models and self.objects[lower].id == b"Geometry":
                models[upper].geometry = self.objects[lower]
            elif upper in models and self.objects[lower].id == b"Material":
                models[upper].materials.append(name_of(self.objects[lower]))
        self.models = list(models.values())

    def __getitem__(self, name):
        [model] = [each for each in self.models if each.name == name]
        return model

    def names(self, type):
        return sorted(name_of(each) for each in self.objects.values() if each.id == type.encode())

    def to_z_up(self):
        """The turn by which an importer brings the file's axes to right, back and up."""
        matrix = np.zeros((4, 4))
        for row, (key, sign) in enumerate([("Coord", 1), ("Front", -1), ("Up", 1)]):
            matrix[row, self.settings[key + "Axis"]] = sign * self.settings[key + "AxisSign"]
        matrix[3, 3] = 1
        return matrix

    def in_unreal(self, model):
        """A node's world matrix. Unreal turns the roots and mirrors Y, and ignores the file's unit."""
        mirror = np.diag([1.0, -1, 1, 1])
        return mirror @ self.to_z_up() @ model.world @ mirror

    def in_unity(self, matrix):
        """A node's matrix. Unity mirrors X, and takes positions to metres."""
        size = self.settings["UnitScaleFactor"] / 100
        change = np.diag([-size, size, size, 1])
        return change @ matrix @ np.linalg.inv(change)


def _model(element):
    rows = table(element)
    local = np.eye(4)
    turn = Euler(np.radians(rows.get("Lcl Rotation", (0, 0, 0)))).to_matrix()
    local[:3, :3] = np.array(turn, float) * rows.get("Lcl Scaling", (1, 1, 1))
    local[:3, 3] = rows.get("Lcl Translation", (0, 0, 0))
    is_visible = rows.get("Visibility", [1])[0] > 0
    return Model(name_of(element), element.props[2].decode(), local, is_visible)


@dataclass
class StaticMesh:
    """In the asset's own space, which has the node's world transform baked in."""

    vertices: np.ndarray
    sockets: dict
    collision: list  # Each a prefix and its vertices.


def unreal_name(name):
    return re.sub(r"[.,/`%]", "_", name.split(":")[-1])


def static_meshes(fbx):
    """What Unreal makes of a file with its default options, by each mesh's name."""

    def baked(model):
        return moved(fbx.in_unreal(model), model.vertices * (1, -1, 1))

    meshes = [each for each in fbx.models if each.type == "Mesh"]
    shapes = [each for each in meshes if re.search("UCX|UBX|USP|UCP|MCDCX", each.name)]
    found = {}
    for mesh in (each for each in meshes if each not in shapes):
        sockets = {}
        for model in fbx.models:
            if model.type == "Null" and model.name.startswith("SOCKET_") and model.is_under(mesh):
                # However deep a socket is, it is placed as if it were the mesh's own child.
                direct = Model("", "", model.local, True, mesh)
                sockets.setdefault(model.name[7:], fbx.in_unreal(direct))
        collision = []
        for shape in shapes:
            rest = shape.name.split(":")[-1].partition("_")[2].upper()
            if mesh.name.upper() in (rest, rest.rpartition("_")[0]):
                collision.append((shape.name[:3], baked(shape)))
        assert unreal_name(mesh.name).lower() not in map(str.lower, found)
        found[unreal_name(mesh.name)] = StaticMesh(baked(mesh), sockets, collision)
    return found


def unreal_bones(fbx):
    """Each bone's world matrix in the file's pose, by the name that Unreal gives it."""
    bones = (each for each in fbx.models if each.type == "LimbNode")
    return {unreal_name(b.name).strip().replace(" ", "-"): fbx.in_unreal(b) for b in bones}


def volume(model):
    """Positive if its faces point outward."""
    points = model.vertices
    fans = ((p[0], p[i], p[i + 1]) for p in model.polygons() for i in range(1, len(p) - 1))
    return sum(np.linalg.det(points[list(corners)]) for corners in fans) / 6
