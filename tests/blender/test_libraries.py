"""A baked ride in other files and scenes: linked, overridden, appended and deleted."""

import bpy
import pytest
from builders import near
from scenes import *


def proxies(objects):
    return [obj for obj in objects if obj.name.startswith(".Hitchpoint")]


@pytest.fixture(params=["proxies", "crowd"])
def library(request, tmp_path, scene, monkeypatch):
    """A file with a baked collection, Ride, and where its rider and crate are on frame 20."""
    if request.param == "crowd":
        monkeypatch.setattr(installed("addon.preview.crowd"), "SIZE", 1)
    turntable_ride()
    body(cube("Crate", location=(9, 0, 9)))
    ride = bpy.data.collections.new("Ride")
    for obj in scene.collection.objects[:]:
        ride.objects.link(obj)
        scene.collection.objects.unlink(obj)
    scene.collection.children.link(ride)
    ops.bake()
    expected = shown()
    path = str(tmp_path / "ride.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.read_homefile(use_empty=True)
    return path, expected


def shown():
    bpy.context.view_layer.update()
    installed("addon.handlers").settle(bpy.context)
    bpy.context.scene.frame_set(20)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    found = {each.object.name: each.matrix_world.translation[:] for each in instances}
    return [found["Rider"], found["Crate"]]


def assert_plays_and_still_does_after_saving(expected, folder):
    assert shown() == near(expected, 1e-4) and proxies(bpy.context.scene.objects) == []
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    assert shown() == near(expected, 1e-4)


@pytest.mark.parametrize("overridden", [False, True])
def test_a_linked_ride_keeps_its_motion(library, overridden, tmp_path):
    path, expected = library
    bpy.ops.wm.link(directory=f"{path}/Collection/", filename="Ride", instance_collections=True)
    if overridden:
        select(bpy.context.scene.objects["Ride"])
        bpy.ops.object.make_override_library()
        assert bpy.context.scene.objects["Rider"].override_library
    assert_plays_and_still_does_after_saving(expected, tmp_path)


@pytest.mark.parametrize("instanced", [False, True])
def test_an_appended_ride_puts_no_proxies_in_the_scene(library, instanced, tmp_path):
    path, expected = library
    bpy.ops.wm.append(
        directory=f"{path}/Collection/", filename="Ride", instance_collections=instanced
    )
    assert_plays_and_still_does_after_saving(expected, tmp_path)
    ops.clear_bake()
    assert proxies(bpy.data.objects) == []


def test_an_overridden_ride_can_be_changed_and_baked_again(library):
    path, expected = library
    bpy.ops.wm.link(directory=f"{path}/Collection/", filename="Ride", instance_collections=True)
    select(bpy.context.scene.objects["Ride"])
    bpy.ops.object.make_override_library()
    bpy.context.scene.objects["Crate"].location.x = 12
    assert shown()[1] == near((12, 0, 9))
    bpy.context.scene.frame_end = 49
    ops.bake()
    assert shown()[1] == near((12, *expected[1][1:]), 1e-3)


def delete_scene_and_purge():
    doomed = bpy.context.scene
    bpy.ops.scene.new(type="NEW")
    bpy.context.window.scene = doomed
    bpy.ops.scene.delete()
    bpy.ops.outliner.orphans_purge(do_recursive=True)


def test_a_deleted_scene_leaves_nothing_after_a_purge(library):
    bpy.ops.wm.open_mainfile(filepath=library[0])
    assert proxies(bpy.data.objects)
    delete_scene_and_purge()
    assert proxies([*bpy.data.objects, *bpy.data.actions]) == []


def test_nor_does_one_from_the_first_release():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/v1/take.blend"))
    assert proxies(bpy.data.objects)
    delete_scene_and_purge()
    assert proxies([*bpy.data.objects, *bpy.data.actions]) == []
