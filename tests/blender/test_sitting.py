"""How a rig sits: its arms, its fingers, its pins and its sway."""

import math

import pytest
from mathutils import Matrix, Vector
from motion_checks import bone_matrices, posed, sharpest_turn, widest_gap
from rigs import build_rig
from scenes import *


def seated(rig, preset="CHAIR", leaves=None):
    floor()
    cart = body(cube("Cart", (1, 2, 0.4), location=(0, 0, 0.2)), "KINEMATIC")
    seat = point("Seat", cart, (0, 0, 0.5))
    select(seat)
    ops.apply_preset(name=preset)
    select(rig)
    if rig.hitchpoint.kind != "CHARACTER":
        ops.make_character()
    ops.add_cue(action="SIT", frame=3, subject=rig.name, target="Seat", ease=0.4)
    if leaves:
        ops.add_cue(action="DETACH", frame=leaves, subject=rig.name)
    bpy.context.scene.frame_end = 60
    return seat


def joint(rig, bone, frame):
    return bone_matrices(rig, [frame], [bone])[bone][0, :3, 3]


def is_held(rig, bone):
    return any(each.influence > 0.99 for each in posed(rig, 20).pose.bones[bone].constraints)


def add_fingers(rig, hand, names):
    """Three fingers and a thumb on a left hand that is held out palm down, and a bone for a sword."""
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bones, chains = rig.data.edit_bones, []
    starts = [(0.09, y, 0) for y in (-0.02, 0, 0.02)] + [(0.03, -0.03, -0.01)]
    for number, start in enumerate(starts):
        parent, at = bones[hand], bones[hand].head + Vector(start)
        step = Vector((0.03, -0.02 * (number == 3), 0))
        chains.append([])
        for index in range(3):
            bone = bones.new(names(number, index))
            bone.head, bone.tail, bone.parent = at + step * index, at + step * (index + 1), parent
            bone.roll, parent = number + index, bone
            chains[-1].append(bone.name)
    slot = bones.new("weapon")
    slot.head, slot.tail, slot.parent = at, at + Vector((0, -0.3, 0)), bones[hand]
    bpy.ops.object.mode_set(mode="OBJECT")
    return chains


def keyed(rig, bone, angles):
    bone = rig.pose.bones[bone]
    bone.rotation_mode = "XYZ"
    for frame, angle in angles.items():
        bone.rotation_euler.x = angle
        bone.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(1)


def stashed(rig, bone):
    keyed(rig, bone, {1: 0, 30: 1})
    track = rig.animation_data.nla_tracks.new()
    track.strips.new("Wave", 1, rig.animation_data.action)
    rig.animation_data.action, track.mute = None, True


def aimed(rig, bone):
    rig.pose.bones[bone].constraints.new("DAMPED_TRACK").target = add("Moon", location=(9, 0, 9))


@pytest.mark.parametrize(
    ("change", "rests"),
    [
        (lambda rig, bone: None, True),
        (lambda rig, bone: keyed(rig, bone, {1: 0, 30: 0}), True),
        (stashed, True),
        (lambda rig, bone: keyed(rig, bone, {1: 0, 30: 1}), False),
        (
            lambda rig, bone: setattr(rig.pose.bones[bone], "rotation_quaternion", (1, 0.3, 0, 0)),
            False,
        ),
        (aimed, False),
    ],
)
def test_only_an_idle_arm_goes_to_the_lap(change, rests):
    rig, bones = build_rig()
    change(rig, bones["left_forearm"])
    seated(rig)
    for _ in range(2):
        ops.bake()
        assert is_held(rig, bones["left_upper_arm"]) == rests
    hip, knee, wrist = (joint(rig, bones[f"right_{n}"], 20) for n in ("thigh", "shin", "hand"))
    assert math.dist(wrist, (hip + knee) / 2) < 0.16 and wrist[2] > hip[2] + 0.05


def test_posing_an_arm_or_changing_sway_outdates_the_bake():
    rig, bones = build_rig()
    seated(rig)
    is_stale = installed("addon.bake.staleness").is_out_of_date
    for owner, name, value in (
        (rig.hitchpoint.character, "sway", 0.5),
        (rig.hitchpoint.character, "grip", False),
        (rig.pose.bones[bones["left_forearm"]], "rotation_quaternion", (1, 0.3, 0, 0)),
    ):
        ops.bake()
        assert not is_stale(bpy.context.scene)
        setattr(owner, name, value)
        bpy.context.view_layer.update()
        assert is_stale(bpy.context.scene), name


NAMED = lambda number, index: f"{('index', 'middle', 'ring', 'thumb')[number]}_0{index}_l"  # noqa: E731


@pytest.mark.parametrize(
    ("names", "scale"),
    [(NAMED, 1), (NAMED, -1), (lambda number, index: f"Joint{(number * 3 + index) * 5 % 13}", 1)],
)
def test_fingers_close_toward_the_palm_and_open_on_leaving(names, scale):
    rig, bones = build_rig(scale=(scale, 1, 1))
    chains = add_fingers(rig, bones["left_hand"], names)
    seated(rig, "DRIVER", leaves=25)
    ops.bake()

    def tips(frame):
        shown, rest = posed(rig, frame).pose.bones, rig.data.bones[bones["left_hand"]].matrix_local
        back = rest @ shown[bones["left_hand"]].matrix.inverted()
        return np.array(
            [back @ shown[c[-1]].tail - rig.data.bones[c[-1]].tail_local for c in chains]
        )

    assert (tips(20)[:3, 2] < -0.04).all() and (tips(20)[:3, 0] < -0.08).all()
    assert tips(20)[3, 1] > 0.01 and tips(20)[3, 2] < -0.02
    assert np.abs(tips(1)).max() < 1e-4 and np.abs(tips(55)).max() < 1e-4
    assert not rig.pose.bones["weapon"].constraints


def imported(name):
    bpy.ops.import_scene.gltf(filepath=str(asset(name)))
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    return rig


def mannequin(height=1.8):
    ops.add_mannequin(height=height)
    return bpy.context.object


@pytest.mark.parametrize(
    "make",
    [
        lambda: mannequin(1.2),
        lambda: imported("Knight.glb"),
        lambda: imported("rigs/Mannequiny.glb"),
    ],
)
def test_real_rigs_hold_the_drivers_wheel_as_they_lean(make):
    rig = make()
    seat = seated(rig, "DRIVER")
    cart = seat.parent
    animate(cart, "location", {f: (4.9 * (max(f - 15, 0) / 24) ** 2, 0, 0.2) for f in range(1, 62)})
    ops.bake()
    assert [text for text in messages() if "short" in text] == []
    bones = rig.hitchpoint.character.bones

    def on_cart(bone, frame):
        return joint(rig, bone, frame) - where(cart, frame)

    assert on_cart(bones.head, 55)[0] - on_cart(bones.head, 14)[0] < -0.03
    for frame in (20, 25, 55):
        assert on_cart(bones.left_hand, frame) == near(on_cart(bones.left_hand, 14), 0.005)
    frames = range(13, 30)
    assert widest_gap(rig, frames, bones.chest) < 1e-3 and sharpest_turn(rig, frames) < 15


def test_a_pin_that_the_artist_moves_stays_there():
    rig = mannequin(0.9)
    seat = seated(rig, "DRIVER")
    ops.bake()
    assert messages() == ""
    seat.hitchpoint.seat.filters[0].place.location.z += 0.2
    ops.bake()
    assert messages().count("short") == 1 and "left hand" in messages()
    select(seat)
    ops.apply_preset(name="DRIVER")
    ops.bake()
    assert messages() == ""
