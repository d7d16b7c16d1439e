"""Pieces of a wall kit, and levels of their instances."""

import bpy
from builders import mesh
from scenes import add, ops, select

# Boxes, as (size, centre). Each piece's origin is on the floor, on its walls' middle line.
SHAPES = {
    "Wall": [((4, 0.4, 3), (0, 0, 1.5))],
    "Half": [((2, 0.2, 1), (1, 0, 0.5))],
    "Corner": [((2.2, 0.4, 3), (-0.9, 0, 1.5)), ((0.4, 1.8, 3), (0, -1.1, 1.5))],
    "Tee": [((4, 0.4, 3), (0, 0, 1.5)), ((0.4, 1.8, 3), (0, -1.1, 1.5))],
    "Floor": [((4, 2, 0.1), (0, 0, -0.05))],
}


def model(name, boxes=None, **attributes):
    data, shape = bpy.data.meshes.new(name), mesh(*(boxes or SHAPES[name]))
    data.from_pydata(shape["vertices"], [], shape["triangles"])
    return add(name, data, **attributes)


def socketed(name, boxes=None, **attributes):
    obj = model(name, boxes, **attributes)
    select(obj)
    ops.add_side_sockets(type="wall")
    return obj


def collected(obj, in_scene=False):
    """A new collection with the object and its children, which leave their others."""
    collection = bpy.data.collections.new(obj.name)
    for each in (obj, *obj.children_recursive):
        for old in each.users_collection:
            old.objects.unlink(each)
        collection.objects.link(each)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    return collection


def instance(name, collection, location=(0, 0, 0), turn=0.0):
    return add(
        name,
        location=location,
        rotation_euler=(0, 0, turn),
        instance_type="COLLECTION",
        instance_collection=collection,
    )
