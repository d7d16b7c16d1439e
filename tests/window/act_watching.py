"""Edits of which Blender says little or nothing, and Show Settings with no Physics tab to show."""

import bpy
import models
from driver import installed

ops = bpy.ops.hitchpoint


def drawn_as_stale():
    return installed("addon.bake.staleness").seems_out_of_date(bpy.context.scene)


def x_of(obj, frame):
    bpy.context.scene.frame_set(frame)
    return round(obj.matrix_world.translation.x, 2)


def steps(window):
    models.clear()
    kit, scene = models.kit(), bpy.context.scene
    scene.frame_end = 20
    cart = kit.box("Cart", (1, 2, 0.4), (0, 0, 1), "red")
    for x in (8, -8):
        kit.keys(cart, "location", {1: (0, 0, 1), 10: (x, 0, 1), 20: (0, 0, 1)})
        data = cart.animation_data
        data.nla_tracks.new().strips.new("Way", 1, data.action)
        data.action = None
    seat = kit.point("Seat", "SEAT", (0, 0, 1.6), kit.body(cart, "KINEMATIC"))
    rider = kit.mannequin("Rider", (3, 3, 0), 1.8, "wood")
    kit.cue("SIT", 2, rider, seat)
    floor = kit.body(kit.box("Floor", (40, 40, 1), (0, 0, -0.5), "steel"), "STATIC")
    floor.hide_viewport = True
    yield from window.open_sidebar("ANIMATE")

    def stretch():
        cart.data.vertices.foreach_set("co", [2 * x for v in cart.data.vertices for x in v.co])

    for edit in (
        lambda: setattr(data.nla_tracks[0], "is_solo", True),
        lambda: setattr(floor, "location", (0, 0, -2)),
        stretch,
    ):
        yield from window.call(ops.bake)
        yield from window.wait(1.2)
        assert not drawn_as_stale()
        edit()
        yield from window.until(drawn_as_stale, 10)

    # Auto Update starts with no redraw or update to prompt it.
    scene.hitchpoint.auto_update = True
    yield from window.until(lambda: not drawn_as_stale(), 30)
    assert x_of(rider, 10) == 8
    yield from window.wait(1)
    baked_from = scene.hitchpoint.baked_from
    stretch()
    yield from window.until(lambda: scene.hitchpoint.baked_from != baked_from, 30)
    scene.hitchpoint.auto_update = False

    models.select(cart)
    yield from window.move((500, 500))
    for key, stale in (("TAB", False), ("A", False), ("TAB", False), ("TAB", False)):
        yield from window.press(key)
        yield from window.wait(0.7)
        assert drawn_as_stale() == stale, key
    for key in ("G", "X", "NUMPAD_2", "RET"):
        yield from window.press(key)
    yield from window.until(drawn_as_stale, 10)
    yield from window.press("TAB")

    area = window.area("PROPERTIES")
    editor = area.spaces.active
    for shown, tab in ((False, "OBJECT"), (True, "PHYSICS")):
        editor.show_properties_physics, editor.context = shown, "OBJECT"
        yield from window.wait(0.5)
        yield from window.call(ops.show_settings)
        assert editor.context == tab
    area.type = "OUTLINER"
    with window.context():
        assert not ops.show_settings.poll()
