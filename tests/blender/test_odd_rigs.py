import math

import bpy
import numpy as np
import pytest
from builders import near
from mathutils import Matrix, Vector
from motion_checks import bone_matrices
from odd_rigs import HEIGHT, build, centres, reparented, skeleton
from rigs import SHAPE, found_bones
from scenes import *

PLAIN = skeleton()
LYING = Matrix.Rotation(-math.pi / 2, 4, "X")


def nameless(name):
    return f"j{sum(ord(letter) * (place + 3) ** 2 for place, letter in enumerate(name))}"


def swapped(name):
    return bpy.utils.flip_name(name)


def seat_on(rig, pinned=False, frame=1, **settings):
    floor()
    chair = body(cube("Chair", (0.5, 0.45, 0.45), (0, -0.1, 0.225), location=(0, 3, 0)), "STATIC")
    seat = configure(point("Seat", chair, (0, 0, 0.45)), **settings)
    if pinned:
        select(seat)
        ops.add_pins()
    select(rig)
    ops.make_character()
    ops.add_cue(action="SIT", frame=frame, subject=rig.name, target="Seat")
    bpy.context.scene.frame_end = 24
    ops.bake()
    return seat


def problems():
    ops.check()
    listed = bpy.context.window_manager.hitchpoint.problems
    return [each for each in listed if each.code in ("RIG_BONES", "NOT_HUMANOID")]


def posed_root(**values):
    inside = values.pop("inside")
    rig = build(reparented(PLAIN), PLAIN, inside=inside, rename=values.pop("rename", str))
    root = rig.pose.bones[0]
    rest = root.bone.matrix_local
    root.matrix_basis = rest.inverted() @ inside.inverted() @ rest
    return rig


def with_controls():
    controls = {
        "HEAD": ("root", Vector((0, -1.5, 1.7)), Vector((0, -1.5, 1.9))),
        "Foot.L": ("root", *PLAIN["foot.L"][1:]),
        "Thigh.L": ("root", *PLAIN["thigh.L"][1:]),
        "Shin.L": ("Thigh.L", *PLAIN["shin.L"][1:]),
    }
    return build(controls | reparented(PLAIN), PLAIN)


def with_twists_beside():
    """The skin of each upper limb is on a bone beside the limb's own."""
    twists = {
        f"twist_{name}": PLAIN[name] for name in PLAIN if name.startswith(("thigh", "upper_arm"))
    }
    rig = build(PLAIN | twists, PLAIN)
    for part in rig.children:
        if (name := "twist_" + part.vertex_groups[0].name) in twists:
            part.vertex_groups[0].name = name
    return rig


def with_skinned_hands():
    rig = build(PLAIN, rigid=True)
    for part in (each for each in rig.children if "hand" in each.name):
        part.vertex_groups.new(name=part.parent_bone).add(range(20), 1, "REPLACE")
        part.modifiers.new("Armature", "ARMATURE").object = rig
        part.parent_type, part.matrix_parent_inverse = "OBJECT", Matrix()
    return rig


def with_invented_tails(**options):
    upward = {
        n: (parent, head, head + Vector((0, 0, 0.2))) for n, (parent, head, _) in PLAIN.items()
    }
    return build(upward, PLAIN, **options)


ODDITIES = {
    "nameless": lambda: build(PLAIN, rename=nameless),
    "loose feet and hands": lambda: build(reparented(PLAIN, foot="root", hand="root"), PLAIN),
    "loose feet, nameless": lambda: build(reparented(PLAIN, foot="root"), PLAIN, nameless),
    "spine on its own root": lambda: build(PLAIN | {"spine": (None, *PLAIN["spine"][1:])}),
    "no hierarchy": lambda: build({name: (None, *ends) for name, (_, *ends) in PLAIN.items()}),
    "controls named like bones": with_controls,
    "twist bones beside": with_twists_beside,
    "invented tails": with_invented_tails,
    "invented tails, nameless": lambda: with_invented_tails(rename=nameless),
    "sides swapped": lambda: build(PLAIN, rename=swapped),
    "rigid parts": lambda: build(PLAIN, rigid=True),
    "rigid parts, skinned hands": with_skinned_hands,
    "centimetres": lambda: build(PLAIN, inside=Matrix.Scale(100, 4), scale=(0.01,) * 3),
    "lying, nameless": lambda: build(PLAIN, rename=nameless, inside=LYING),
    "stood up by its root": lambda: posed_root(inside=LYING),
    "scaled by its root": lambda: posed_root(inside=Matrix.Scale(0.4, 4)),
}


@pytest.fixture(scope="module")
def plain_pose():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = build(PLAIN)
    seat_on(rig, pinned=True, back_angle=math.radians(110))
    return centres(rig, 24)


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_odd_rigs_skin_sits_as_a_plain_ones_does(plain_pose, oddity):
    rig = ODDITIES[oddity]()
    seat_on(rig, pinned=True, back_angle=math.radians(110))
    assert messages() == "" and not problems()
    assert rig.hitchpoint.character.height == near(HEIGHT + 0.045, 0.01)
    found = centres(rig, 24)
    assert {n: gap for n in PLAIN if (gap := math.dist(found[n], plain_pose[n])) > 0.01} == {}


def test_a_rig_that_its_root_stands_up_stays_upright_until_it_sits():
    rig = posed_root(inside=LYING)
    before = centres(rig, 1)
    seat_on(rig, frame=20)
    assert centres(rig, 10)["head"] == near(before["head"], 0.06)


@pytest.mark.parametrize("rename", [str, nameless])
def test_limbs_of_one_bone_are_swung_whole(rename):
    bones = skeleton(
        ("*shin", "*foot", "*forearm", "*hand"),
        thigh_=("hips", (0.05, 0, 0.52), (0.05, 0, 0)),
        upper_arm_=("*collar", (0.1, 0, 0.81), (0.4, 0, 0.81)),
    )
    rig = build(bones, rename=rename)
    seat_on(rig)
    assert messages() == "" and "left_shin" not in found_bones(rig)
    found = centres(rig, 24)
    assert found["thigh.L"][1:] == near((3 - 0.26 * HEIGHT, 0.52), 0.04)
    assert abs(found["upper_arm.L"][0]) < 0.17 * HEIGHT  # No longer out in a T.


@pytest.mark.parametrize("rename", [str, nameless])
def test_a_rig_that_crouches_at_rest_sits_with_its_knees_forward(rename):
    knee, ankle = (0.05, -0.15, 0.33), (0.05, 0, 0.14)
    bones = skeleton(
        thigh_=("hips", (0.05, 0, 0.52), knee),
        shin_=("*thigh", knee, ankle),
        foot_=("*shin", ankle, (0.05, -0.08, 0.1)),
    )
    rig = build(bones, rename=rename)
    seat_on(rig)
    found = centres(rig, 24)
    assert messages() == "" and found["thigh.L"][2] == near(0.53, 0.04)
    assert found["shin.L"][1] < 2.65 and found["foot.L"][2] < 0.15


@pytest.mark.parametrize("rename", [str, nameless])
def test_a_rig_on_four_legs_rides_unbent_and_says_so_until_its_bones_are_picked(rename):
    bones = skeleton(
        ("*collar",),
        hips=(None, (0, 0, 0.55), (0, -0.1, 0.55)),
        spine=("hips", (0, -0.1, 0.55), (0, -0.5, 0.55)),
        chest=("spine", (0, -0.5, 0.55), (0, -0.6, 0.55)),
        neck=("chest", (0, -0.6, 0.55), (0, -0.7, 0.7)),
        head=("neck", (0, -0.7, 0.7), (0, -0.9, 0.7)),
        upper_arm_=("chest", (0.05, -0.55, 0.52), (0.05, -0.55, 0.28)),
        forearm_=("*upper_arm", (0.05, -0.55, 0.28), (0.05, -0.55, 0.04)),
        hand_=("*forearm", (0.05, -0.55, 0.04), (0.05, -0.62, 0)),
    )
    rig = build(bones, rename=rename)
    before = centres(rig, 1)
    seat_on(rig)
    assert "no humanoid, since it stands on four legs" in messages()
    assert [each.code for each in problems()] == ["NOT_HUMANOID"]
    shifts = np.array([at - before[name] for name, at in centres(rig, 24).items()])
    assert np.ptp(shifts, axis=0) == near((0, 0, 0), 1e-4) and shifts[0, 2] == near(0.49, 0.03)
    picked = {"hips": "hips", "left_thigh": "thigh.L", "left_shin": "shin.L"}
    for role, name in (picked | {"right_thigh": "thigh.R", "right_shin": "shin.R"}).items():
        setattr(rig.hitchpoint.character.bones, role, rename(name))
    ops.bake()
    assert not problems() and rig.pose.bones[rename("thigh.L")].constraints


@pytest.mark.parametrize(
    ("picked", "cause"),
    [
        ({"head": "HEAD"}, 'its head, "HEAD", moves none of the skin'),
        ({"head": "foot.R"}, 'its head, "foot.R", is below its hips'),
        ({"left_thigh": "Thigh.L", "left_shin": "Shin.L"}, '"Thigh.L", moves none of the skin'),
        ({"left_shin": ""}, '"thigh.L", is swung as a whole limb, though "shin.L" continues it'),
        ({"left_upper_arm": "collar.L"}, 'is not the length of "upper_arm.R"'),
    ],
)
def test_a_doubtful_pick_is_kept_and_reported_and_can_be_found_afresh(picked, cause):
    rig = with_controls()
    seat_on(rig)
    right = found_bones(rig)
    for role, name in picked.items():
        setattr(rig.hitchpoint.character.bones, role, name)
    select(rig)
    ops.make_character()
    ops.bake()
    assert found_bones(rig) == {role: name for role, name in (right | picked).items() if name}
    (problem,) = problems()
    assert cause in messages() and cause in problem.text and problem.fix == "Find Bones"
    ops.fix_problem(index=[*bpy.context.window_manager.hitchpoint.problems].index(problem))
    assert found_bones(rig) == right and not problems()


@pytest.mark.parametrize(
    ("file", "bones"),
    [
        ("GodotRobot", {"head": "head", "left_thigh": "r-thigh"}),
        ("KenneySoldier", {"left_thigh": "leg-left", "right_upper_arm": "arm-right"}),
        ("Fox", {}),
    ],
)
def test_other_peoples_rigs(file, bones):
    bpy.ops.import_scene.gltf(filepath=asset(f"rigs/{file}.glb"))
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    seat_on(rig)
    assert bones.items() <= found_bones(rig).items()
    assert ("no humanoid" in messages(), bool(messages())) == (not bones, not bones)


def swerve(rig, seat):
    """Bakes again with hands pinned, and the chair pulling 1 g sideways from frame 13."""
    chair = configure(seat.parent, motion="KINEMATIC")
    path = {f: (4.9 * (max(f - 13, 0) / 24) ** 2, 3, 0) for f in range(1, 42)}
    animate(chair, "location", path)
    bpy.context.scene.frame_end = 40
    ops.bake()
    return {entry.node.lower(): entry.place for entry in seat.hitchpoint.seat.filters}


def assert_on_pins(rig, pins, frame, rename=str):
    bones = found_bones(rig)
    for node, pin in pins.items():
        (matrix,) = bone_matrices(rig, [frame], [rename(bones[node])]).values()
        assert (node, matrix[0, :3, 3]) == (node, near(where(pin, frame), 0.01))


SPINES = {
    "none": lambda: skeleton(
        ("spine", "chest"),
        neck=("hips", *SHAPE["neck"][1:]),
        collar_=("hips", *SHAPE["*collar"][1:]),
    ),
    "one": lambda: skeleton(("spine",), chest=("hips", (0, 0, 0.6), (0, 0, 0.83))),
    "many": lambda: skeleton(
        spine=("hips", (0, 0, 0.6), (0, 0, 0.63)),
        second=("spine", (0, 0, 0.63), (0, 0, 0.66)),
        third=("second", (0, 0, 0.66), (0, 0, 0.7)),
        chest=("third", *SHAPE["chest"][1:]),
    ),
}


@pytest.mark.parametrize("spine", SPINES)
def test_pins_hold_on_a_swaying_rider_whatever_its_spine(spine):
    rig = build(SPINES[spine]())
    pins = swerve(rig, seat_on(rig, pinned=True))
    held = {node: pin for node, pin in pins.items() if spine != "none" or "hand" in node}
    assert_on_pins(rig, held, 38)
    found = centres(rig, 38)
    assert found["head"][0] - where(pins["left_foot"].parent, 38)[0] < -0.02


@pytest.mark.parametrize("fk", [0.0, 1.0])
def test_rigify_stays_joined_as_it_sits_and_sways(fk):
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        bpy.ops.object.armature_basic_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        rig = bpy.context.object
        rig.location.y = 2.3
        for bone in (bone for bone in rig.pose.bones if "IK_FK" in bone):
            bone["IK_FK"] = fk
        pins = swerve(rig, seat_on(rig, pinned=True, frame=3, ease=0.4))
        assert_on_pins(rig, pins, 38, lambda name: name.replace("ORG-", "DEF-"))
        joined = {b.name: b.parent.name for b in bpy.data.objects["metarig"].data.bones if b.parent}
        matrices = bone_matrices(rig, range(1, 40), [f"ORG-{n}" for n in {*joined, "spine"}])
        gaps = {}
        for name, parent in ((f"ORG-{a}", f"ORG-{b}") for a, b in joined.items()):
            rest = rig.data.bones[parent].matrix_local.inverted() @ rig.data.bones[name].head_local
            apart = (matrices[parent] @ (*rest, 1) - matrices[name][:, :, 3])[:, :3]
            gaps[name] = np.linalg.norm(apart, axis=1).max()
        assert {name: gap for name, gap in gaps.items() if gap > 0.001} == {}
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")
