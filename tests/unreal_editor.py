"""A stand-in for the part of Unreal's Python API that our script uses.

test_unreal.py checks each of its classes, methods and editor properties against Epic's signatures.
"""

import runpy
import sys
from unittest import mock

import numpy as np
from mathutils import Euler

_selected, _warnings, _saved = [], [], []


def log_warning(arg):
    _warnings.append(arg)


class Vector:
    def __init__(self, x=0, y=0, z=0):
        self.x, self.y, self.z = x, y, z


class Rotator:
    def __init__(self, roll=0, pitch=0, yaw=0):
        self.roll, self.pitch, self.yaw = roll, pitch, yaw


class Transform:
    scale3d = None


class AnimPoseSpaces:
    LOCAL, WORLD = range(2)


class Object:
    _readable = _writable = ()

    def __init__(self, outer=None, name="None"):
        self._outer, self._name, self._values = outer, name, {}

    def get_name(self):
        return self._name

    def modify(self):
        return True

    def get_editor_property(self, name):
        assert name in self._readable
        return self._values[name]

    def set_editor_property(self, name, value):
        assert name in self._writable
        self._values[name] = value


class AssetImportData(Object):
    def get_first_filename(self):
        return self._name


class FbxMeshImportData(AssetImportData):
    _readable = ("transform_vertex_to_absolute",)


class InterchangeAssetImportData(AssetImportData):
    def get_pipelines(self):
        return [Object(), self._outer]


class InterchangeGenericAssetsPipeline(Object):
    _readable = ("common_meshes_properties",)


class InterchangeGenericCommonMeshesProperties(Object):
    _readable = ("bake_meshes",)


_PLACE = "relative_location", "relative_rotation", "relative_scale"


class StaticMeshSocket(Object):
    _writable = "socket_name", "tag", *_PLACE


class SkeletalMeshSocket(Object):
    _writable = _PLACE

    @property
    def socket_name(self):
        return self._values["socket_name"]

    def set_socket_parent(self, skeletal_mesh, bone_name):
        assert bone_name in skeletal_mesh.skeleton._bones
        self._values["bone_name"] = bone_name


def _find(sockets, name):
    return next((s for s in sockets if s._values["socket_name"].lower() == name.lower()), None)


class StaticMesh(Object):
    _readable = ("asset_import_data",)

    def find_socket(self, socket_name):
        return _find(self._sockets, socket_name)

    def add_socket(self, socket):
        assert socket._outer is self
        self._sockets.append(socket)


class AnimPose:
    def get_bone_names(self):
        return list(self._bones)

    def get_ref_bone_pose(self, bone_name, space):
        assert space == AnimPoseSpaces.WORLD
        transform = Transform()
        transform.scale3d = Vector(*np.linalg.norm(self._bones[bone_name][:3, :3], axis=0))
        return transform


class Skeleton(Object):
    def get_reference_pose(self):
        pose = AnimPose()
        pose._bones = self._bones
        return pose


class SkeletalMesh(Object):
    skeleton = None

    def find_socket(self, socket_name):
        return _find(self._sockets, socket_name)

    def add_socket(self, socket, add_to_skeleton=False):
        assert socket._outer is self
        socket._values["socket_name"] = f"Socket{len(self._sockets)}"
        socket._is_on_skeleton = add_to_skeleton
        self._sockets.append(socket)

    def rename_socket(self, old_name, new_name):
        """Unreal refuses unless the skeleton has the socket too."""
        socket = self.find_socket(old_name)
        if socket._is_on_skeleton:
            socket._values["socket_name"] = new_name
        return socket._is_on_skeleton


class EditorUtilityLibrary:
    @classmethod
    def get_selected_assets(cls):
        return _selected


class EditorAssetLibrary:
    @classmethod
    def save_loaded_asset(cls, asset_to_save):
        _saved.append(asset_to_save)


class Editor:
    """Makes assets, and runs a script on them."""

    @staticmethod
    def static_mesh(name, file, is_baked=True, by_interchange=False):
        data = FbxMeshImportData(name=f"C:\\Models\\{file}.fbx")
        data._values["transform_vertex_to_absolute"] = is_baked
        if by_interchange:
            options, pipeline = (
                InterchangeGenericCommonMeshesProperties(),
                InterchangeGenericAssetsPipeline(),
            )
            options._values["bake_meshes"] = is_baked
            pipeline._values["common_meshes_properties"] = options
            data = InterchangeAssetImportData(pipeline, f"/models/{file}.fbx")
        mesh = StaticMesh(name=name)
        mesh._values["asset_import_data"], mesh._sockets = data, []
        return mesh

    @staticmethod
    def skeletal_mesh(name, bones):
        mesh = SkeletalMesh(name=name)
        mesh.skeleton, mesh._sockets = Skeleton(), []
        mesh.skeleton._bones = bones
        return mesh

    @staticmethod
    def run(path, *selected):
        """Returns the script's warnings."""
        _selected[:], _warnings[:], _saved[:] = selected, [], []
        with mock.patch.dict(sys.modules, unreal=sys.modules[__name__]):
            runpy.run_path(str(path))
        assert all(mesh in _saved for mesh in selected if mesh._sockets)
        return " | ".join(_warnings)

    @staticmethod
    def sockets(mesh):
        """Each socket's matrix in its mesh's space, by name."""
        found = {}
        for values in (socket._values for socket in mesh._sockets):
            matrix = Editor.matrix(*(vars(values[key]).values() for key in _PLACE))
            if "bone_name" in values:
                matrix = mesh.skeleton._bones[values["bone_name"]] @ matrix
            assert values["socket_name"] not in found
            found[values["socket_name"]] = matrix
        return found

    @staticmethod
    def matrix(location, angles, scale):
        """Roll and pitch turn against the right-hand rule, and yaw with it."""
        matrix = np.eye(4)
        turn = Euler(np.radians(list(angles)) * (-1, -1, 1)).to_matrix()
        matrix[:3, :3], matrix[:3, 3] = np.array(turn, float) * list(scale), list(location)
        return matrix
