"""Goals and routes, as the overlay shows them. The window's tests drag them."""

import bpy
import pytest
from mathutils import Vector
from scenes import *


def picture():
    snapshot = installed("addon.scene.snapshot").SceneSnapshot
    return installed("addon.overlay.build").compose(
        snapshot(bpy.context.scene, bpy.context.view_layer)
    )


def lines():
    drawn = picture().arrays()
    return np.concatenate(
        [np.zeros((0, 3)), *(drawn[n][0] for n in ("bold", "path") if n in drawn)]
    )


def labels():
    return [label.text for label in picture().labels]


def yard(unit=1):
    """A wall lies between a character and its goal."""
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.frame_end = unit, 170
    body(cube("Floor", np.divide((12, 12, 1), unit), (0, 0, -0.5 / unit)), "STATIC")
    body(cube("Wall", np.divide((0.2, 3, 2), unit), (0, 0, 1 / unit)), "STATIC")
    walker = character("Walker", np.divide((0.6, 0.6, 1.8), unit), location=(-3 / unit, 0, 0))
    ops.add_cue(action="WALK_TO", frame=1, subject="Walker", position=(3, 0, 0))
    return walker


@pytest.mark.parametrize("unit", [1, 0.01])
def test_the_goal_is_drawn_and_after_a_bake_the_way_round(scene, unit):
    walker = yard(unit)
    assert labels() == ["Walker, from frame 1"]
    assert lines().mean(0) * unit == near((3, 0, 0), 0.01)
    ops.bake()
    assert [event.type for event in scene.hitchpoint.events] == ["arrive"]
    route = lines()
    for frame in (10, 60, 100):
        assert np.linalg.norm((route - where(walker, frame))[:, :2], axis=1).min() * unit < 0.06
    assert np.abs(route[:, 1]).max() * unit > 1.8
    scene.hitchpoint.overlay.routes = False
    assert len(lines()) == 0
    ops.clear_bake()
    assert len(scene.hitchpoint.walks) == 0


def test_a_blocked_walk_is_marked_and_reported():
    yard()
    bpy.data.objects["Wall"].scale.y = 5
    ops.bake()
    assert "Blocked" in labels() and 'no way past body "Wall"' in messages()


def test_a_goal_is_dropped_on_scenery_and_not_on_a_character(scene):
    yard(0.01)
    goals, down = installed("addon.cues.goals"), Vector((0, 0, -1))
    bpy.context.view_layer.update()
    for x, height in ((-300, 0), (0, 200), (900, 7)):
        place = goals.ground_along(bpy.context, Vector((x, 0, 900)), down, 7)
        assert place[:] == near((x, 0, height), 0.01)
    goals.move_goal(scene, 0, place)
    assert scene.hitchpoint.cues[0].position[:] == near((9, 0, 0.07), 1e-4)
