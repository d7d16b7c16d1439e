"""The name by which an engine knows a point changes only when the artist renames the point."""

import json

import bpy
import pytest
from scenes import *


@pytest.fixture
def exported(tmp_path):
    """Gives the x of each point by its name, for each body, and checks that nothing is reported."""

    def export():
        bpy.context.view_layer.update()
        path = tmp_path / "points.json"
        assert ops.export_attachments(filepath=str(path)) == {"FINISHED"}
        context = bpy.context
        read = installed("addon.reading.attachments").read_attachments
        bodies = read(context.scene, context.view_layer)[0].bodies
        assert installed("core.export.attachments").attachments_document(bodies)[1] == []
        return {
            entry["name"]: {
                each["name"]: round(each["position"][0], 3)
                for key in ("seats", "sockets", "grab_points")
                for each in entry[key]
            }
            for entry in json.loads(path.read_text(encoding="utf-8"))["bodies"]
        }

    return export


def add_at(model, x, kind="SEAT"):
    select(model)
    bpy.context.scene.cursor.location = x, 0, 0
    ops.add_point(kind=kind)
    return bpy.context.object


def duplicate(*objects):
    select(*objects)
    bpy.ops.object.duplicate()
    return bpy.context.object


@pytest.fixture
def couch():
    add_at(body(cube("Chair"), "STATIC"), 9)
    return body(cube("Couch"), "STATIC")


def test_other_points_come_and_go(couch, exported):
    first = add_at(couch, 1)
    assert first.name == "Seat.001" and exported()["Couch"] == {"Seat": 1}
    second = add_at(couch, 2)
    add_at(couch, 3)
    assert exported() == {"Chair": {"Seat": 9}, "Couch": {"Seat": 1, "Seat_2": 2, "Seat_3": 3}}
    bpy.data.objects.remove(first)
    assert exported()["Couch"] == {"Seat_2": 2, "Seat_3": 3}
    assert second.hitchpoint.export_name == second.hitchpoint.seat.export_name == "Seat_2"


def test_a_copy_never_takes_the_originals_name(couch, exported):
    seat = add_at(couch, 1)
    bpy.data.objects.remove(bpy.data.objects["Seat"])  # So that the copy's own name sorts first.
    duplicate(seat).location.x = 2
    assert exported()["Couch"] == {"Seat": 1, "Seat_2": 2}
    bpy.data.objects.remove(seat)
    assert exported()["Couch"] == {"Seat_2": 2}


def test_a_point_from_another_body_gives_way(couch, exported):
    add_at(couch, 1)
    bpy.data.objects["Seat"].parent = couch
    assert exported()["Couch"] == {"Seat": 1, "Seat_2": 9}


def test_a_copied_model_has_the_same_names(couch, exported):
    duplicate(add_at(couch, 1), add_at(couch, 2), couch)
    found = exported()
    assert found["Couch.001"] == found["Couch"] == {"Seat": 1, "Seat_2": 2}


def test_renaming(couch, exported):
    first, second = add_at(couch, 1), add_at(couch, 2)
    second.name = "Driver.L"
    assert second.hitchpoint.export_name == "Driver.L"
    select(second)
    ops.mirror_points(axis="X")
    first.hitchpoint.export_name = " middle "
    assert exported()["Couch"] == {"middle": 1, "Driver.L": 2, "Driver.R": -2}
    second.hitchpoint.export_name = "middle"
    assert (first.hitchpoint.export_name, second.hitchpoint.export_name) == ("middle", "middle_2")
    first.hitchpoint.export_name = ""
    assert exported()["Couch"] == {"Seat": 1, "middle_2": 2, "Driver.R": -2}


def test_a_new_name_leaves_the_preview_up_to_date(scene):
    _, seat, _ = turntable_ride()
    ops.bake()
    seat.hitchpoint.export_name = "Horse"
    bpy.context.view_layer.update()
    assert not installed("addon.bake.staleness").seems_out_of_date(scene)


def test_points_of_the_last_release_keep_their_names(couch, exported, tmp_path):
    for x, point in enumerate([add_at(couch, 0), add_at(couch, 0), add_at(couch, 0, "SOCKET")]):
        point.location.x = x
    for obj in bpy.data.objects:
        for field in ("given_name", "named_as", "named_on"):
            obj.hitchpoint.property_unset(field)
    # Saving would store the names.
    bpy.data.libraries.write(str(tmp_path / "old.blend"), {bpy.context.scene})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.data.objects.remove(bpy.data.objects["Seat.001"])
    add_at(bpy.data.objects["Couch"], 5)
    assert exported() == {"Chair": {"Seat": 9}, "Couch": {"Seat.002": 1, "Socket": 2, "Seat": 5}}


@pytest.mark.parametrize("route", ["json", "gltf"])
def test_names_come_back(couch, exported, tmp_path, route):
    add_at(couch, 1).hitchpoint.export_name = "Seat.007"
    second = add_at(couch, 2)
    add_at(couch, 3)
    before = exported()
    if route == "json":
        second.location.x = 8
        ops.import_attachments(filepath=str(tmp_path / "points.json"))
        assert second.location.x == pytest.approx(2)
    else:
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "room.glb"))
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "room.glb"))
    assert exported() == before
