"""What the overlay would draw, and where its handles are. The window's tests draw it."""

import math

import bpy
import pytest
from builders import near
from mathutils import Vector
from scenes import *


def picture():
    bpy.context.view_layer.update()
    snapshot = installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer, False
    )
    return installed("addon.overlay.build").compose(snapshot)


def drawn(*layers):
    arrays = picture().arrays()
    return np.concatenate(
        [np.zeros((0, 3)), *(arrays[name][0] for name in layers or arrays if name in arrays)]
    )


def labels():
    return [label.text for label in picture().labels]


@pytest.mark.parametrize("unit", [1, 0.01])
def test_the_ghost_is_where_a_mannequin_sits_and_gives_way_to_it(scene, unit):
    scene.unit_settings.scale_length = unit
    seat = point("Seat", body(cube("Car", scale=(-3, 1, 2)), "STATIC"), (1 / unit, 0, 1 / unit))
    seat.rotation_euler.z = math.pi / 2
    ops.apply_preset(name="Driver")
    ghost = drawn("solid")
    ops.add_mannequin()
    skin = bpy.context.object.children[0]
    ops.add_cue(action="SIT", frame=5, target="Seat")
    ops.bake()
    assert len(drawn("solid")) == len(ghost)
    matrix, mesh = world(skin, 9), skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    real = np.array([(matrix @ (*vertex.co, 1))[:3] for vertex in mesh.vertices])
    assert [ghost.min(0), ghost.max(0)] == near([real.min(0), real.max(0)], 0.07 / unit)
    assert len(drawn("solid")) == 0


def test_a_range_is_drawn_at_its_true_size_and_each_toggle_hides_its_part(scene):
    part = body(cube("Part", scale=(2, 2, 2)))
    socket = configure(
        point("Pin", part, kind="SOCKET"), search_distance=7, connection_type="SWING_TWIST"
    )
    point("Seat", part), point("Grip", part, kind="GRAB")
    select(socket)
    assert np.linalg.norm(drawn(), axis=1).max() == near(7, 1e-4)
    show, count = scene.hitchpoint.overlay, len(drawn())
    for name in ("ranges", "limits", "sitters", "seats", "grabs", "shapes", "sockets"):
        setattr(show, name, False)
        assert len(drawn()) < count, name
        count = len(drawn())
    assert count == 0


def test_each_body_shows_its_own_shape_and_follows_edits():
    small, large = body(cube("Small"), shape="HULL"), body(cube("Large", (4, 4, 4)), shape="HULL")
    assert set(np.abs(drawn("wire")).round(1).ravel()) == {0.5, 2.0}
    large.scale, small.hitchpoint.body.shape = (2, 2, 2), "SPHERE"
    radii = np.linalg.norm(drawn("wire"), axis=1)
    assert (radii.min(), radii.max()) == near((0.5, 4 * math.sqrt(3)), 0.01)


def test_selecting_a_socket_lights_up_only_its_mates():
    own, other = body(cube("Own")), body(cube("Other", location=(4, 0, 0)))
    for name, parent, settings in (
        ("Mate", other, {}),
        ("Same Body", own, {}),
        ("Male", other, {"polarity": "MALE"}),
        ("Pipe", other, {"type": "pipe"}),
        ("Off", other, {"enabled": False}),
    ):
        configure(point(name, parent, kind="SOCKET"), **{"polarity": "FEMALE", **settings})
    point("Pin", own, kind="SOCKET")
    assert labels() == ["default, male", "Mate"]


def test_links_say_candidate_attracting_connected_and_broke(scene):
    beam, load = body(cube("Beam"), "STATIC"), body(cube("Load", location=(0, 0, -1.3)), mass=10)
    pin = configure(point("Pin", beam, (0, 0, -0.5), "SOCKET"), max_force=196.2, cooldown=9)
    configure(point("Eye", load, (0, 0, 0.5), "SOCKET"), polarity="FEMALE")
    ops.add_cue(action="PUSH", frame=40, subject="Load", impulse=(0, 0, -90))
    select()
    ops.bake()
    assert labels() == ["Candidate, 30 cm"]
    configure(pin, attraction=True)
    ops.bake()
    seen = []
    for frame in (1, 35, 43):
        scene.frame_set(frame)
        seen += labels()
    assert seen == ["Attracting, 30 cm", "98 N, 50%", "Broke"]


def test_a_wrong_or_vanished_point_breaks_nothing(scene):
    furnished()
    bpy.data.objects.remove(bpy.data.objects["Exit"])
    assert "See Problems" in labels()
    bpy.data.objects["Van"].scale = (0, 0, 0)
    bpy.data.objects.remove(bpy.data.objects["Driver"])
    assert np.isfinite(drawn()).all()


@pytest.mark.parametrize("kind", ["SEAT", "SOCKET", "GRABBER"])
def test_a_ray_through_a_handle_reads_its_own_value(scene, kind):
    obj = add("Point")
    obj.hitchpoint.kind = kind
    group = getattr(obj.hitchpoint, kind.lower())
    if kind == "SOCKET":
        configure(obj, connection_type="SWING_TWIST", twist_limits=(-0.3, 2))
    handles = installed("addon.overlay.handles").handles_of(obj, scene)
    assert len(handles) == {"SEAT": 5, "SOCKET": 4, "GRABBER": 1}[kind]
    for handle in handles:
        way = Vector((-1, 2, -2)).normalized()
        value = handle.value_at((handle.position - way * 5, way))
        assert np.array(value) == near(np.array(handle.read(group)), 1e-4), handle.key
