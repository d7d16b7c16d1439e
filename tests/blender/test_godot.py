"""Export to Godot: what it does to a project, and what a game can do with the result."""

import json
import math

import bpy
import numpy as np
import pytest
import replays
from builders import near
from godot_projects import PROJECT, new_project, run_in
from outside import validator_errors
from scenes import *

RUNTIME = "addons/hitchpoint"


def start_again():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 49


def worn():
    """A hat on a bone that is posed away from its rest."""
    bpy.ops.object.armature_add()
    rig = body(bpy.context.object, "KINEMATIC", "NONE")
    rig.pose.bones[0].rotation_quaternion = (0.9, 0.3, 0.1, 0)
    spot = point("Spot", rig, kind="SOCKET", parent_type="BONE", parent_bone="Bone")
    configure(spot, polarity="FEMALE")
    hat = body(cube("Hat", (0.2, 0.2, 0.2)))
    hat.matrix_world = spot.matrix_world
    point("Plug", hat, kind="SOCKET")


def scatter(obj):
    """Has Geometry Nodes put a cube on each of its vertices, as instances."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    names = (
        "NodeGroupInput",
        "GeometryNodeMeshCube",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    given, post, placing, result = map(tree.nodes.new, names)
    tree.links.new(given.outputs[0], placing.inputs["Points"])
    tree.links.new(post.outputs[0], placing.inputs["Instance"])
    tree.links.new(placing.outputs[0], result.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree


def warnings_of(capfd, **options):
    capfd.readouterr()
    assert ops.export_godot(**options) == {"FINISHED"}
    return " ".join(line for line in capfd.readouterr().out.splitlines() if "Warning" in line)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """What runtime.gd saw, and the furnished scene's scenario."""
    folder = new_project(tmp_path_factory.mktemp("game é"), "config_version=5\n")
    start_again()
    furnished()
    layers = [layer in (0, 4) for layer in range(20)]
    settings = {"friction": 0.8, "restitution": 0.3, "linear_damping": 0.2, "gravity_factor": 0.5}
    configure(bpy.data.objects["Car"], layers=layers, **settings)
    cube("Spare-wheel")
    scenario = exported()
    ops.export_godot(filepath=str(folder / "props" / "furnished.glb"))
    for build in (replays.turntable, replays.door, worn):
        start_again()
        build()
        ops.export_godot(filepath=str(folder / build.__name__))
    start_again()
    bench = body(
        cube("Bench", (1.5, 0.45, 0.45), (0, 0, 0.225), rotation_euler=(0, 0, 2)), "STATIC"
    )
    configure(point("Seat", bench, (0, 0, 0.45)), stand_clear=True)
    body(cube("Crate", (0.3, 0.3, 0.3), location=(9, 9, 0.15)))
    scatter(cube("Fence", location=(0, 20, 2)))
    blockout = bpy.data.collections.new("Blockout")
    blockout.hide_render = True
    bpy.context.scene.collection.children.link(blockout)
    blockout.objects.link(bpy.data.objects.new("Grey", bench.data))
    ops.export_godot(filepath=str(folder / "room.glb"))
    said = run_in(folder, "runtime.gd")
    return json.loads(said.split("SEEN")[1].splitlines()[0]), scenario


def test_a_body_arrives_with_its_settings_and_no_scale(game):
    assert_holds(
        game[0]["car"],
        {
            "mass": 900.0, "centre": [0.0, 0.1, -0.2], "scale": [1.0, -1.0, 1.0], "friction": 0.8,
            "bounce": 0.3, "damping": [0.2, 0.05], "gravity": 0.5, "layers": [17, 17],
        },
    )  # fmt: skip
    assert game[0]["hinted"] == "MeshInstance3D"


def test_points_arrive_with_every_setting_and_their_places_as_nodes(game):
    seen, scenario = game[0], installed("core").Scenario.from_dict(game[1])
    poses = {each.name: each.pose for each in scenario.bodies} | {None: installed("core").Pose()}

    def at(place):
        return poses[place.body if isinstance(place.body, str | None) else "Car"].point(
            place.position
        )

    classes = {"Driver": "Seat", "Plug": "Socket", "Handle": "GrabPoint"}
    for entity in (*scenario.seats, *scenario.sockets, *scenario.grab_points):
        values = dict(seen[entity.name])
        assert values.pop("class") == f"Hitchpoint{classes[entity.name]}3D"
        assert values.pop("at") == near(at(entity), 1e-3)
        for name in (each for each in values if not each.endswith(".gd")):
            wanted = getattr(entity, name)
            wanted = at(wanted) if hasattr(wanted, "position") else wanted
            wanted = poses[wanted].position if name == "parent_space" else wanted
            if not wanted:
                assert not values[name], name
            else:
                assert_holds(values[name], list(wanted) if isinstance(wanted, tuple) else wanted)
    [pin] = next(each for each in scenario.seats[0].filters if each.node == "left_hand").filters
    assert seen["pin"] == near(at(pin.place), 1e-3)


def test_someone_presses_play_walks_up_sits_gets_up_and_throws_a_crate(game):
    seen = game[0]
    assert not seen["sat from afar"] and seen["hips from seat"] < 1e-3
    assert seen["faces as the seat"] == near(1, 1e-3)
    is_up, is_on_floor, feet = seen["got up"]
    assert (
        is_up and is_on_floor and feet == near((0.68 * math.sin(2), -0.68 * math.cos(2), 0), 0.02)
    )
    assert seen["held"][0] and seen["held"][1] < 0.1
    assert seen["thrown"] == [True, near(6, 0.3), 1]


def test_a_seat_takes_any_node_and_lets_it_go_at_its_own_speed(game):
    six = near(6, 0.06)
    assert game[0]["left with"] == {
        "Node3D": [six, None, None],
        "CharacterBody3D": [six, six, 1],
        "RigidBody3D": [six, six, 1],
    }


def test_tags_auto_enter_and_restore_modes(game):
    seen = game[0]
    assert seen["untagged"] == [True, False, "Seat needs the tag crew"]
    assert seen["entered unaided"] and seen["stays out"]
    assert np.array([seen["global"], seen["relative"]]) == near([(9, 0, 0), (9, 0, 1)], 1e-3)


def test_a_model_works_turned_and_scaled(game):
    assert game[0]["scaled door"] == [near(0, 0.005), near(math.degrees(1.2), 6)]


def test_what_is_socketed_on_a_bone_goes_with_it(game):
    assert game[0]["worn"] == [True, near((1, 0, 0), 0.02)]


def test_an_open_door_stays_on_its_hinge_when_it_is_reparented_or_copied(game):
    before, *after = game[0]["reparented"]
    assert before > 30 and after == near([before] * 3, 1)


def test_no_one_lifts_their_own_seat_or_sits_through_a_wall(game):
    assert game[0]["lifts itself"] == [True, False, False]
    assert game[0]["invited"] == [True, False, False]


def test_it_has_the_meshes_that_a_render_has(game):
    assert game[0]["meshes"] == 2 + 8


def test_a_body_keeps_the_motion_of_a_parent_that_is_left_out(tmp_path):
    replays.wheel()
    wanted = where(bpy.data.objects["Car"], 25)
    path = str(new_project(tmp_path) / "a.glb")
    select(bpy.data.objects["Car"])
    ops.export_godot(filepath=path, use_selection=True)
    start_again()
    bpy.ops.import_scene.gltf(filepath=path)
    assert where(bpy.data.objects["Car"], 24) == near(wanted, 1e-3)


def test_things_can_be_freed_while_joined_or_held(game):
    seen = game[0]
    assert seen["joints"] == [2, 0] and seen["took the door"]
    assert seen["snapped"] == near((5, 0, 0), 0.01)
    assert seen["after removal"][0] and seen["after removal"][1] < 0.2


def test_it_writes_the_authored_scene_and_leaves_it_alone(tmp_path, scene):
    replays.crane()
    ops.bake()
    scene.frame_set(40)
    bpy.data.objects["Hook"].location.x = 3  # Not keyed.
    before = snapshot()
    ops.export_godot(filepath=str(new_project(tmp_path) / "a.glb"))
    assert snapshot() == before and validator_errors(tmp_path / "a.glb") == []
    start_again()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert where(bpy.data.objects["Load"], 40) == near((0, 0, 2.8), 1e-4)


def test_what_the_user_has_changed_is_kept_and_named(tmp_path, capfd):
    body(cube("Crate"))
    path = str(new_project(tmp_path) / "a.glb")
    assert warnings_of(capfd, filepath=path) == ""
    edited, converted, lost = (tmp_path / RUNTIME / f"{n}.gd" for n in ("seat", "joint", "grid"))
    edited.write_text("# mine")
    converted.write_bytes(converted.read_bytes().replace(b"\n", b"\r\n"))
    lost.unlink()
    (tmp_path / "a.glb").write_text("mine too")
    (tmp_path / "a.glb.import").write_text("my options")
    said = warnings_of(capfd, filepath=path)
    assert "seat.gd" in said and "joint.gd" not in said and "a.glb.old" in said
    assert edited.read_text() == "# mine" and lost.exists()
    assert (tmp_path / "a.glb.old").read_text() == "mine too"
    assert (tmp_path / "a.glb.import").read_text() == "my options"
    assert "seat.gd" in warnings_of(capfd, filepath=path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_projects_own_settings_stay_as_they_are(newline, tmp_path, capfd):
    text = """config_version=5

[application]

config/description="Notes on
[physics]
and so on"
run/main_scene="res://mine.tscn"

[editor_plugins]

enabled=PackedStringArray("res://addons/a (b)/plugin.cfg")

[input]

jump={
"events": [Object(InputEventKey)
]
}

[physics]

3d/physics_engine="GodotPhysics3D"
3d/default_gravity=1.6
""".replace("\n", newline)
    (tmp_path / "project.godot").write_bytes(text.encode())
    body(cube("Crate"))
    for _ in range(2):
        said = warnings_of(capfd, filepath=str(tmp_path / "a.glb"))
    wanted = text.replace('.cfg")', f'.cfg", "res://{RUNTIME}/plugin.cfg")')
    assert (tmp_path / "project.godot").read_bytes() == wanted.encode()
    assert "choose Jolt" in said and "1.6 m/s²" in said


def test_it_says_what_the_runtime_leaves_out(tmp_path, capfd):
    furnished()
    configure(bpy.data.objects["Driver"], weighted=True)
    plug = configure(bpy.data.objects["Plug"], motor="VELOCITY")
    plug.keyframe_insert("hitchpoint.socket.motor_target", frame=1)
    ops.add_cue(action="DISCONNECT", frame=3, subject="Plug")
    add("Sun", bpy.data.lights.new("Sun", "SUN"))
    cube("Ghost").keyframe_insert("hide_render", frame=1)
    cube("Tail").constraints.new("COPY_LOCATION").target = bpy.data.objects["Car"]
    replays.door()
    select(*(obj for obj in bpy.data.objects if obj.name not in ("Post", "Male Hole")))
    said = warnings_of(capfd, filepath=str(new_project(tmp_path) / "a.glb"), use_selection=True)
    for words in (
        'no "Sun"',
        '"Ghost" will always',
        '"Tail" won\'t follow',
        '"Door" will be loose',
    ):
        assert words in said
    for words in ("Weighted", "Min Scale", "pose filters", "Motor Target", "Cues", "frictions"):
        assert words in said


def test_a_refusal_writes_nothing(tmp_path):
    plug = point("Plug", body(cube("Crate")), kind="SOCKET")
    with pytest.raises(RuntimeError, match="isn't in a Godot project"):
        ops.export_godot(filepath=str(tmp_path / "a.glb"))
    new_project(tmp_path)
    with pytest.raises(RuntimeError, match="Godot ignores the folder"):
        ops.export_godot(filepath=str(tmp_path / ".hidden" / "a.glb"))
    configure(plug, type="")
    with pytest.raises(RuntimeError, match='ocket "Plug": type'):
        ops.export_godot(filepath=str(tmp_path / "a.glb"))
    assert [path.read_text() for path in tmp_path.iterdir()] == [PROJECT]
