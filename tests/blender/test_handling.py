"""Hands in Blender: the one-click cues, and props that stay exactly in the hand of a real rig."""

import bpy
import numpy as np
import pytest
from builders import near
from hand_scenes import click, imported, jerk, mannequin, slip
from rigs import build_rig
from scenes import (
    add,
    animate,
    body,
    character,
    configure,
    cube,
    drawn_in,
    floor,
    installed,
    messages,
    motion,
    ops,
    point,
    select,
    snapshot,
    where,
)


def table_with_a_cup():
    floor()
    body(cube("Table", (1.2, 0.6, 0.8), location=(0, -0.65, 0.4)), "STATIC")
    return cube("Cup", (0.08, 0.08, 0.12), location=(-0.2, -0.5, 0.86))


def test_a_plain_prop_is_taken_given_and_put_down_in_three_clicks(scene):
    scene.frame_end = 130
    cup, ann, bob = table_with_a_cup(), mannequin("Ann"), mannequin("Bob", (-0.9, 0, 0))
    assert click(ops.grab_now, 20, cup, ann).subject.name == "Ann Right Hand"
    assert click(ops.give, 60, bob).target.name == "Bob Left Hand"
    assert click(ops.put_down, 100, bpy.data.objects["Table"]).subject.name == "Bob Left Hand"
    ops.bake()
    assert messages() == "" and where(cup, 19) == near(cup.location)
    assert slip(bpy.data.objects["Ann Right Hand"], cup, range(27, 60)) < 1e-3
    assert slip(bpy.data.objects["Bob Left Hand"], cup, range(67, 95)) < 1e-3
    assert jerk(cup, range(1, 131)) < 0.04 and where(cup, 130)[2] == near(0.86, 3e-3)


def test_the_knights_slash_keeps_a_sword_on_its_grip(scene):
    floor()
    who, rig = imported("Knight.glb")
    action = next(each for each in bpy.data.actions if "Attack_Slice_Diagonal" in each.name)
    rig.animation_data.action, rig.animation_data.action_slot = action, action.slots[0]
    scene.frame_end = 30
    select(who)
    ops.add_hands()
    scene.frame_set(1)
    hand = bpy.data.objects[f"{who.name} Right Hand"]
    sword = body(cube("Blade", (0.05, 0.05, 1.2), (0, 0, 0.5)))
    sword.matrix_world = hand.matrix_world
    grip = point("Hilt", sword, kind="GRAB")
    own = motion(hand, range(1, 31))
    click(ops.grab_now, 1, sword, who)
    ops.bake()
    assert messages() == "" and np.ptp(own[:, :3, 3], axis=0).max() > 0.5
    assert motion(hand, range(1, 31)) == near(own, 1e-4)
    assert motion(grip, range(1, 31)) == near(own, 1e-3)


@pytest.mark.parametrize(
    "name", ["Knight.glb", "rigs/Mannequiny.glb", "rigs/GodotRobot.glb", "rigs/KenneySoldier.glb"]
)
def test_real_rigs_pick_up_walk_and_sit_with_a_prop(scene, name):
    scene.frame_end = 110
    ground = floor()
    who, _ = imported(name)
    height = who.hitchpoint.character.height
    body(
        cube(
            "Stand",
            (0.1 * height, 0.1 * height, 0.3 * height),
            location=(-0.2 * height, -0.17 * height, 0.15 * height),
        ),
        "STATIC",
    )
    prop = body(
        cube("Prop", (0.05 * height,) * 3, location=(-0.2 * height, -0.17 * height, 0.325 * height))
    )
    point("Seat", ground, (2 * height, 0, 0.25 * height))
    hand = click(ops.grab_now, 20, prop, who).subject
    ops.add_cue(
        action="WALK_TO", frame=35, subject=who.name, position=(1.5 * height, 0, 0), speed=height
    )
    ops.add_cue(action="SIT", frame=85, subject=who.name, target="Seat", ease=0.5)
    ops.bake()
    assert "refused" not in messages() and slip(hand, prop, range(27, 111)) < 1e-3
    assert jerk(prop, range(10, 34)) < 0.03 * height and where(prop, 110)[0] > 1.5 * height


def test_a_second_click_puts_the_other_hand_on_a_crate(scene):
    floor()
    crate, ann = body(cube("Crate", (0.4, 0.3, 0.3), location=(0, -0.5, 0.15))), mannequin("Ann")
    hands = [click(ops.grab_now, 20, crate, ann).subject for _ in range(2)]
    with pytest.raises(RuntimeError, match="Both hands"):
        ops.grab_now()
    ops.bake()
    assert messages() == "" and where(crate, 49)[2] > 0.9
    assert [slip(hand, crate, range(27, 50)) < 2e-3 for hand in hands] == [True, True]


@pytest.mark.parametrize("kind", ["cursor", "keyed empty", "empty on a body"])
def test_throw_at_draws_its_arc_and_arrives(scene, kind):
    scene.frame_end = 80
    cup, ann = body(table_with_a_cup()), mannequin("Ann")
    mark = add("Mark", None, (2, -4, 1))
    scene.cursor.location = mark.location
    if kind == "keyed empty":
        animate(mark, "location", {1: (2, -4, 1), 80: (-3, -5, 2)})
    elif kind == "empty on a body":
        mark.parent = body(
            animate(cube("Truck", location=(9, 9, 1)), "location", {1: (0, 3, 1), 80: (3, 3, 1)}),
            "KINEMATIC",
        )
    click(ops.grab_now, 15, cup, ann)
    cue = click(ops.throw_at, 45, ann, *([mark] if kind != "cursor" else []))
    cue.flight_time = 1
    goals, throws = installed("addon.cues.goals"), installed("addon.overlay.throws")
    (goal,) = goals.goals_of(scene)
    assert throws.arc_of(scene, goal, 1)[-1] == near(where(mark), 1e-5)
    assert len(goals.draggable_goals(bpy.context)) == (kind == "cursor")
    ops.bake()
    assert messages() == "" and where(cup, 69) == near(where(mark, 69), 0.02)
    assert throws.arc_of(scene, goals.goals_of(scene)[0], 1)[16] == near(where(cup, 57), 0.05)


def test_a_target_that_an_old_cue_has_left_over_is_not_aimed_at(scene):
    cup = body(table_with_a_cup())
    claw = add("Claw", None, (-1, -0.5, 0.86))
    select(claw)
    ops.make_grabber()
    cue = click(ops.grab_now, 2, cup)
    assert (cue.subject, cue.target) == (claw, None)
    cue.target = bpy.data.objects["Table"]
    cue.property_unset("aimed")
    ops.bake()
    assert messages() == "" and [event.type for event in scene.hitchpoint.events] == ["grab"]


def test_hands_are_added_once_on_the_hand_bones_of_a_scaled_rig():
    rig, bones = build_rig("mixamo", height=180, scale=(0.01,) * 3, rotation_euler=(0, 0, 1))
    select(rig)
    ops.make_character()
    for _ in range(2):
        select(rig)
        ops.add_hands()
    assert sorted((hand.parent_bone, hand.hitchpoint.grabber.hold) for hand in rig.children) == [
        (bones["left_hand"], "RIGID"),
        (bones["right_hand"], "RIGID"),
    ]
    for hand in rig.children:
        wrist = rig.matrix_world @ rig.pose.bones[hand.parent_bone].head
        assert 0.05 < np.linalg.norm(where(hand) - wrist) < 0.12


def test_a_character_with_no_rig_holds_things_too():
    cup, who = body(table_with_a_cup()), character(location=(0, 0, 0.9))
    click(ops.grab_now, 15, cup, who)
    ops.add_cue(action="WALK_TO", frame=20, subject="Rider", position=(1, 1, 0))
    ops.bake()
    assert messages() == "" and np.linalg.norm(where(cup, 49) - where(who, 49)) < 0.8


def test_what_can_not_be_done_is_refused_and_changes_nothing(scene):
    table_with_a_cup()
    ann = mannequin("Ann")
    select(bpy.data.objects["Table"], ann)
    before = snapshot()
    with pytest.raises(RuntimeError, match="is static"):
        ops.grab_now()
    for operator in (ops.put_down, ops.give, ops.throw_at):
        assert not operator.poll()
    assert snapshot() == before
    claw = add("Claw", None)
    select(claw)
    ops.make_grabber()
    configure(claw, hand="LEFT")
    with pytest.raises(RuntimeError, match="isn't under a character"):
        ops.bake()


def test_a_selected_grab_point_shows_a_hand_round_itself():
    skin = installed("addon.overlay.ghost_hand")._SKIN
    grip = point("Grip", body(cube("Crate", location=(3, 1, 2))), (-0.5, 0, 0), "GRAB")
    assert 0.1 < np.linalg.norm(drawn_in(skin) - where(grip), axis=1).max() < 0.25
    select()
    assert len(drawn_in(skin)) == 0


def test_a_mirrored_grab_point_is_for_the_other_hand():
    crate = body(cube("Crate", (0.4, 0.3, 0.3)))
    configure(point("Grip.R", crate, (-0.2, 0, 0), "GRAB"), hand="RIGHT")
    ops.mirror_points()
    assert (bpy.context.object.name, bpy.context.object.hitchpoint.grab.hand) == ("Grip.L", "LEFT")
    ghost = installed("addon.overlay.ghost_hand").ghost_hand
    left, right = (ghost(side).arrays()["solid"][0] for side in ("left", "right"))
    assert left[:, 1].mean() == near(-right[:, 1].mean(), 1e-3) and right[:, 1].mean() < -0.002
