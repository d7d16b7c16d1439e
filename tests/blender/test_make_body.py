"""What Make Body picks by itself."""

import bpy
import pytest
from builders import near
from scenes import *


def plane(**options):
    bpy.ops.mesh.primitive_plane_add(**options)
    return bpy.context.object


def terrain(size, height):
    bpy.ops.mesh.primitive_grid_add(size=size, x_subdivisions=20, y_subdivisions=20)
    for vertex in bpy.context.object.data.vertices:
        x, y, _ = vertex.co * 6 / size
        vertex.co.z = height * math.sin(x) * math.cos(y) / 2
    return bpy.context.object


def displaced():
    obj = terrain(20, 0)
    obj.modifiers.new("Hills", "DISPLACE").texture = bpy.data.textures.new("Hills", "CLOUDS")
    return obj


def added(operator):
    operator()
    return bpy.context.object


GROUND = {
    "plane": plane,
    "small plane": lambda: plane(size=0.1),
    "ramp": lambda: plane(rotation=(0.4, 0.2, 1), location=(900, 50, 7)),
    "wall": lambda: plane(rotation=(math.pi / 2, 0, 0)),
    "terrain": lambda: terrain(40, 12),
    "small terrain": lambda: terrain(2, 0.6),
    "displaced grid": displaced,
    "squashed cube": lambda: cube("Cube", scale=(10, -10, 0.2)),
    "thick slab": lambda: cube("Cube", (10, 10, 2)),
    "turned tile": lambda: cube("Cube", (1, 1, 0.1), rotation_euler=(0, 0, 0.7)),
    "sloping slab": lambda: cube("Cube", (8, 2, 0.1), rotation_euler=(0, 0.4, 0.7)),
    "named tile": lambda: cube("SM_FloorTile_02", (0.5, 0.5, 0.1)),
}
LOOSE = {
    "cube": lambda: cube("Cube", (2, 2, 2)),
    "huge cube": lambda: cube("Cube", (20, 20, 20)),
    "monkey": lambda: added(bpy.ops.mesh.primitive_monkey_add),
    "torus": lambda: added(bpy.ops.mesh.primitive_torus_add),
    "pallet": lambda: cube("Pallet", (1.2, 1, 0.144), rotation_euler=(0, 0, 0.7)),
    "plank": lambda: cube("Plank", (4, 0.3, 0.03)),
    "book": lambda: cube("Projectile", (0.3, 0.2, 0.02)),
    "door": lambda: cube("Door", (1, 0.04, 2)),
    "lamp": lambda: cube("Floor Lamp", (0.3, 0.3, 1.6)),
    "car": lambda: cube("Car", (2, 4.5, 1.3)),
}


@pytest.mark.parametrize("name", [*GROUND, *LOOSE])
def test_ground_is_static_and_the_rest_falls(name):
    select(obj := {**GROUND, **LOOSE}[name]())
    ops.make_body()
    assert obj.hitchpoint.body.motion == ("STATIC" if name in GROUND else "DYNAMIC")


@pytest.mark.parametrize("together", [True, False])
def test_the_default_cube_lands_on_a_plane(together, capfd):
    crate, ground = cube("Cube", (2, 2, 2), location=(0, 0, 4)), plane(size=10)
    for chosen in [(ground, crate)] if together else [(crate,), (ground,)]:
        select(*chosen)
        ops.make_body()
    ops.bake()
    assert (where(crate, 49), where(ground, 49)) == (near((0, 0, 1), 0.01), near((0, 0, 0)))
    assert '"Plane" is static' in capfd.readouterr().out and messages() == ""


def test_an_imported_tile_is_static_with_all_that_came_with_it():
    bpy.ops.import_scene.gltf(filepath=asset("dungeon/floor_tile_large.gltf.glb"))
    [tile], root = bpy.context.selected_objects, add("Root")
    tile.parent, tile.name = root, "Mesh 12"
    crate = cube("Crate", location=(0, 0, 2))
    select(root, tile, crate)
    ops.make_body()
    ops.bake()
    assert tile.hitchpoint.body.motion == "STATIC" and where(crate, 49)[2] == near(0.5, 0.1)


def test_sizes_are_in_metres(scene):
    scene.unit_settings.scale_length = 0.01
    select(book := cube("Book", (30, 20, 2)))
    ops.make_body()
    assert book.hitchpoint.body.motion == "DYNAMIC"


def test_what_is_asked_for_or_animated_is_kept():
    sheet, lift = plane(), animate(plane(), "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    select(sheet)
    ops.make_body(motion="DYNAMIC")
    select(sheet, lift)
    ops.make_body()
    assert [obj.hitchpoint.body.motion for obj in (sheet, lift)] == ["DYNAMIC", "KINEMATIC"]
