"""Blender's own edits give, after Clear, the scene that they would have given with no bake."""

import bpy
import numpy as np
import pytest
from builders import near
from scenes import *
from stock_edits import *


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One scene with no bake, with one, and with one whose loose bodies play actions."""
    folder, crowd = tmp_path_factory.mktemp("edits"), installed("addon.preview.crowd")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 49
    build()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("plain", "baked", "crowd"):
            bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), copy=True)
            patch.setattr(crowd, "SIZE", 1 if name == "baked" else crowd.SIZE)
            ops.bake()
    return {path.stem: str(path) for path in folder.glob("*.blend")}


def outcome(path, edit):
    bpy.ops.wm.open_mainfile(filepath=path)
    done = edit()
    ops.clear_bake()
    return done, authored()


def assert_harmless(files, edit, baked="baked"):
    (done, expected), (done_baked, found) = (outcome(files[n], edit) for n in ("plain", baked))
    assert done_baked == done
    assert differences(found, expected) == [], done
    return done


@pytest.mark.parametrize("seed", range(60))
def test_a_sequence_of_stock_edits(files, seed):
    log = assert_harmless(files, lambda: edit_at_random(seed, 5), ("baked", "crowd")[seed % 2])
    assert any(result == {"FINISHED"} for *_, result in log)


def on(frame, names, edit, **options):
    def act():
        bpy.context.scene.frame_set(frame)
        select(*(bpy.data.objects[name] for name in names.split()))
        with in_viewport():
            assert edit(**options) == {"FINISHED"}

    return act


@pytest.mark.parametrize("frame", [1, 40])
@pytest.mark.parametrize(
    ("names", "edit", "options"),
    [
        ("Crate", OBJECT.transform_apply, {"location": False, "rotation": False}),
        ("Box", OBJECT.transform_apply, {"location": False, "scale": False}),
        ("Root Box Lid Seat Grip Man Hat", OBJECT.transform_apply, {}),
        ("Box", OBJECT.origin_set, {"type": "ORIGIN_CENTER_OF_VOLUME"}),
        ("Kit Man", OBJECT.origin_set, {"type": "ORIGIN_CURSOR"}),
        ("Box Hat", OBJECT.parent_clear, {"type": "CLEAR_KEEP_TRANSFORM"}),
        ("Loose Man", OBJECT.parent_set, {"type": "BONE"}),
        ("Loose Box Crate", OBJECT.join, {}),
        ("Kit", OBJECT.duplicates_make_real, {}),
        ("Loose Seat Crate", VIEW.snap_selected_to_cursor, {"use_offset": True}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_sort_of_edit(files, names, edit, options, frame):
    def act():
        bones = bpy.data.objects["Man"].data.bones
        bones.active = bones[bpy.data.objects["Hat"].parent_bone]
        on(frame, names, edit, **options)()

    assert_harmless(files, act)


def test_a_scripts_way_of_keeping_an_object_in_place(files):
    def act():
        bpy.context.scene.frame_set(40)
        lid = bpy.data.objects["Lid"]
        shown, lid.parent = lid.matrix_world.copy(), None
        lid.matrix_world = shown

    assert_harmless(files, act)


def test_shape_keys_and_a_body_that_a_cue_points_at_are_joined_rightly(files):
    def act():
        crate, box = bpy.data.objects["Crate"], bpy.data.objects["Box"]
        for obj in (crate, box):
            obj.shape_key_add(name="Basis")
            obj.shape_key_add(name="Dent").data[0].co.z += 0.1
        ops.add_cue(action="PUSH", frame=48, subject="Box")
        on(40, "Box Crate", OBJECT.join)()
        return np.round(
            [each.co for each in crate.data.shape_keys.key_blocks["Dent"].data], 2
        ).tolist()

    assert_harmless(files, act)


def test_a_typed_move_that_lands_on_the_cursor_by_chance_is_left_alone(scene):
    floor()
    someone = character(location=(2, 0, 3.9))
    ops.bake()
    scene.frame_set(49)
    scene.cursor.location = where(someone) - (2, 0, 0)
    someone.location.x = 0
    assert where(someone) == near((0, 0, 3.9))


def test_an_undo_back_to_an_edit_finds_it_corrected(files):
    """Blender records the step before it tells of the edit."""
    _, expected = outcome(files["plain"], on(40, "Root Box Lid", OBJECT.transform_apply))
    bpy.ops.wm.open_mainfile(filepath=files["baked"])
    bpy.ops.ed.undo_push()
    bpy.context.scene.frame_set(40)
    select(*(bpy.data.objects[name] for name in ("Root", "Box", "Lid")))
    OBJECT.transform_apply("EXEC_DEFAULT", True)
    bpy.data.objects["Loose"].location.x += 1
    bpy.ops.ed.undo_push()
    for step in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo):
        step()
    ops.clear_bake()
    assert differences(authored(), expected) == []


def test_what_is_destroyed_keeps_its_mesh_and_the_edit_is_reported(files):
    def act():
        ops.add_cue(action="DESTROY", frame=12, subject="Box")
        if bpy.context.scene.hitchpoint.bake_summary:
            ops.bake()
        on(40, "Root Box Lid", OBJECT.transform_apply)()
        said.append(messages())

    said = []
    assert_harmless(files, act)
    assert '"Lid" was edited while the preview had it destroyed' in said[1]


def test_a_join_that_cannot_be_corrected_is_reported(scene):
    crate = body(cube("Crate", location=(0, 0, 9)))
    for parent in (crate, None):
        bpy.ops.curve.primitive_bezier_curve_add()
        bpy.context.object.parent = parent
    ops.bake()
    on(20, " ".join(obj.name for obj in scene.objects if obj.type == "CURVE"), OBJECT.join)()
    assert "where the preview showed them; undo that" in messages()


def test_parenting_to_what_follows_the_preview_by_a_constraint_is_reported():
    crate, follower = body(cube("Crate", location=(0, 0, 9))), add("Follower")
    follower.constraints.new("COPY_LOCATION").target = crate
    add("Loose")
    ops.bake()
    on(20, "Loose Follower", OBJECT.parent_set)()
    assert 'a constraint had "Follower" follow the preview' in messages()


def assert_alike(build_scene, edit):
    found = []
    for baked in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.frame_end = 24
        build_scene()
        if baked:
            ops.bake()
        edit()
        ops.clear_bake()
        found.append(authored())
    for name, (_, matrices, _) in found[0].items():
        assert found[1][name][1] == pytest.approx(matrices, abs=2e-3, rel=1e-5), name


@pytest.mark.parametrize(("units", "far"), [(100, 0), (1, 5000)])
@pytest.mark.parametrize("edit", [VIEW.snap_selected_to_active, OBJECT.visual_transform_apply])
def test_in_centimetres_and_far_from_the_origin(edit, units, far):
    def build_scene():
        bpy.context.scene.unit_settings.scale_length = 1 / units
        group = add("Group", location=(far, 0, 0), rotation_euler=(0, 0, 0.5))
        body(cube("Box", (units,) * 3, location=(0.2 * units, 0, 3.2 * units), parent=group))
        add("Loose", location=(far + 8 * units, 0, 0))

    assert_alike(build_scene, on(12, "Loose Box", edit))


def walking_knight(gait):
    floor()
    bpy.ops.import_scene.gltf(filepath=asset("Knight.glb"), disable_bone_shape=True)
    ops.make_character()
    rig = configure(bpy.data.objects["Rig"], gait=gait)
    rig.location, rig.scale = (4, 0, 0), (0.7,) * 3
    ops.add_cue(action="WALK", frame=3, subject="Rig", velocity=(1, 0, 0))
    return rig


@pytest.mark.parametrize(
    ("edit", "options"),
    [(OBJECT.transform_apply, {}), (OBJECT.origin_set, {"type": "ORIGIN_CURSOR"})],
)
def test_the_animated_knight_keeps_his_gear(edit, options):
    assert_alike(lambda: walking_knight(gait=False), on(20, "Rig", edit, **options))


def test_gear_stays_on_bones_that_the_preview_poses_when_their_scale_is_applied(scene):
    def places():
        scene.frame_set(20)
        gear = [obj for obj in rig.children if obj.parent_bone]
        bones = (rig.matrix_world @ rig.pose.bones[obj.parent_bone].matrix for obj in gear)
        pairs = zip(bones, gear, strict=True)
        return np.array([bone.normalized().inverted() @ obj.matrix_world for bone, obj in pairs])

    rig = walking_knight(gait=True)
    before = places()
    ops.bake()
    on(20, "Rig", OBJECT.transform_apply)()
    ops.clear_bake()
    assert len(before) > 5 and places() == pytest.approx(before, abs=1e-3)
