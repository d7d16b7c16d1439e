"""Blender's own FBX exporter, on a scene that has a preview."""

import sys

import pytest
from fbx_files import Fbx, values
from scenes import *


def ride():
    table, _, _ = turntable_ride()
    box = body(cube("Box", location=(9, 0, 5)))
    ops.add_mannequin()
    man = bpy.context.object
    ops.add_cue(action="SIT", frame=30, subject=man.name, target="Seat")
    return table, box, man


def stock(folder, **options):
    bpy.ops.export_scene.fbx(filepath=str(folder / "stock.fbx"), **options)
    return Fbx(folder / "stock.fbx")


def keys(fbx):
    curves = (each for each in fbx.objects.values() if each.id == b"AnimationCurve")
    return np.concatenate([values(curve, "KeyValueFloat") for curve in curves])


@pytest.mark.parametrize("has_clip", [False, True])
def test_the_file_is_as_if_there_were_no_preview_and_it_says_so(scene, tmp_path, capfd, has_clip):
    _, box, man = ride()
    if has_clip:
        bone = man.pose.bones["thigh.L"]
        animate(bone, "rotation_quaternion", {35: (1, 0, 0, 0), 45: (0.9, 0.1, 0, 0)})
    scene.frame_set(40)
    plain = stock(tmp_path)
    ops.bake()
    scene.frame_set(40)
    before, shown = snapshot(), [world(box), np.array([bone.matrix for bone in man.pose.bones])]
    assert where(box)[2] < 1
    capfd.readouterr()
    baked = stock(tmp_path)
    assert "preview isn't in the file" in "".join(capfd.readouterr())
    assert baked.names("AnimationStack") == plain.names("AnimationStack") != []
    assert all(baked[each.name].local == near(each.local, 1e-4) for each in plain.models)
    assert keys(baked) == near(keys(plain), 1e-3)
    assert snapshot() == before and not scene.hitchpoint.is_out_of_date
    scene.frame_set(1)
    assert world(box, 40) == near(shown[0])
    assert np.array([bone.matrix for bone in man.pose.bones]) == near(shown[1])


def test_one_take_of_the_whole_scene_has_the_simulated_motion(tmp_path):
    _, box, _ = ride()
    ops.bake()
    wanted = where(box, 40)
    stock(tmp_path, bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "stock.fbx"), anim_offset=0)
    assert where(bpy.data.objects["Box"], 40) == near(wanted, 0.01)


@pytest.mark.parametrize("crowd", [False, True])
def test_our_actions_are_no_takes_even_without_the_extension(tmp_path, monkeypatch, crowd):
    ride()
    if crowd:
        monkeypatch.setattr(installed("addon.preview.crowd"), "SIZE", 1)
    ops.bake()
    assert (bpy.data.objects["Box"].constraints[0].type == "ACTION") == crowd
    exporter = sys.modules["io_scene_fbx"].ExportFBX
    monkeypatch.setattr(exporter, "execute", exporter.execute.__wrapped__)
    takes = stock(tmp_path).names("AnimationStack")
    assert "Table|TableAction" in takes and not any("Hitchpoint" in name for name in takes)


def test_nor_are_those_of_a_released_file(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "fixtures/v1/scene.blend"))
    assert any("Hitchpoint" in action.name for action in bpy.data.actions)
    takes = stock(tmp_path).names("AnimationStack")
    assert takes and not any("Hitchpoint" in name for name in takes)
