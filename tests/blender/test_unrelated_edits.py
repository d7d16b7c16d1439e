"""An edit to something else costs nothing, and yet no edit that matters is missed."""

import bpy
import pytest
from scenes import add, animate, body, character, cube, floor, installed, point

ops = bpy.ops.hitchpoint


def named(name):
    return bpy.data.objects[name]


def cues():
    return bpy.context.scene.hitchpoint.cues


def paused():
    """What the artist is shown after a pause: staleness, problems and markers."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    installed("addon.handlers").settle(bpy.context)
    return (
        installed("addon.bake.staleness").seems_out_of_date(scene),
        [(each.code, each.subject) for each in bpy.context.window_manager.hitchpoint.problems],
        sorted((marker.frame, marker.name) for marker in scene.timeline_markers),
    )


def stamps():
    context = bpy.context
    overlay = installed("addon.overlay.build").stamp(context.scene, context.view_layer)
    return installed("addon.checks").stamp(context), overlay


def nudge(name="Rock"):
    named(name).location.x += 1


@pytest.fixture
def baked(scene):
    scene.frame_end = 4
    floor()
    body(cube("Crate", (1, 1, 1), (0, 0, 2)))
    cart = body(cube("Cart", (1, 1, 1), (4, 0, 1)), "KINEMATIC")
    cart.parent = add("Trailer")
    cart.constraints.new("COPY_ROTATION").target = add("Compass")
    point("Seat", cart, (0, 0, 1))
    cube("Rock", (1, 1, 1), (9, 9, 0))
    ops.add_cue(action="PUSH", frame=2, subject="Crate")
    ops.add_cue(action="DESTROY", frame=3, subject="Crate")
    ops.bake()
    paused()
    assert not paused()[0]


def test_moving_or_keying_something_else_has_nothing_read_again(baked):
    inputs = installed("addon.fingerprint.inputs")
    snapshot = installed("addon.scene.snapshot").SceneSnapshot

    def sources():
        return inputs.sources(snapshot(bpy.context.scene, bpy.context.view_layer, fresh=False))

    before, shown, read = stamps(), paused(), sources()
    nudge()
    assert (paused(), stamps()) == (shown, before) and sources() is read
    for name in ("Trailer", "Compass", "Seat"):
        nudge(name)
        paused()
        assert all(now != was for now, was in zip(stamps(), before, strict=True))
        before = stamps()


def test_the_overlay_follows_a_goal_that_is_a_plain_object(baked):
    ops.add_cue(action="WALK_TO", frame=1, subject=character().name, target="Rock")
    paused()
    before = stamps()[1]
    nudge()
    paused()
    assert stamps()[1] != before


def rename_marker():
    bpy.context.scene.timeline_markers[0].name = "Mine"


EDITS = {
    "parent": lambda: nudge("Trailer"),
    "constraint's target": lambda: setattr(named("Compass"), "rotation_euler", (0, 0, 1)),
    "mesh": lambda: setattr(named("Crate").data.vertices[0], "co", (2, 2, 2)),
    "keys": lambda: animate(named("Crate"), "location", {1: (0, 0, 2), 4: (1, 0, 2)}),
    "new part": lambda: setattr(named("Rock"), "parent", named("Cart")),
    "loose seat": lambda: setattr(named("Seat"), "parent", None),
    "subject's name": lambda: setattr(named("Crate"), "name", "Box"),
    "subject gone": lambda: bpy.data.objects.remove(named("Crate")),
    "other subject": lambda: setattr(cues()[0], "subject", named("Rock")),
    "cue's field": lambda: setattr(cues()[0], "impulse", (5, 0, 0)),
    "cues reordered": lambda: cues().move(0, 1),
    "cues set silently": lambda: cues().foreach_set("frame", [1, 4]),
    "cue removed": lambda: cues().remove(0),
    "marker dragged": lambda: setattr(bpy.context.scene.timeline_markers[0], "frame", 4),
    "marker renamed": rename_marker,
}


@pytest.mark.parametrize("edit", EDITS)
def test_what_is_kept_shows_the_same_as_working_it_all_out_again(baked, edit):
    EDITS[edit]()
    nudge()
    kept = paused()
    installed("addon.blender.state").until_undo.end()
    assert kept == paused()
    assert kept[0] == (edit != "marker renamed")


def test_a_file_is_followed_only_from_its_first_use(scene, tmp_path):
    usage, clock = (
        installed("addon.properties.usage").usage,
        installed("addon.blender.changes").clock,
    )
    cube("Rock")
    paused()
    assert not usage.is_in_use() and not clock.blocks
    point("Seat", None, (0, 0, 1))
    assert paused()[1] == [("NO_BODY", "Seat")]
    bpy.data.libraries.write(path := str(tmp_path / "seat.blend"), {named("Seat")})
    bpy.ops.wm.read_homefile(use_empty=True)
    assert paused()[1] == [] and not usage.is_in_use()
    with bpy.data.libraries.load(path) as (_, wanted):
        wanted.objects = ["Seat"]
    bpy.context.scene.collection.objects.link(named("Seat"))
    assert paused()[1] == [("NO_BODY", "Seat")]
