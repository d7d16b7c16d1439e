"""A grab point, a door hinge and a tow ball work as they are placed, and Problems says if one can't."""

import math

import bpy
import pytest
from builders import near
from mathutils import Matrix, Vector
from scenes import *


def problems():
    return [finding.code for finding in installed("addon.checks").find(bpy.context)]


def motions():
    bodies = (obj for obj in bpy.data.objects if obj.hitchpoint.kind == "BODY")
    return {obj.name: obj.hitchpoint.body.motion for obj in bodies}


def grab(name):
    ops.place_point(object=name, kind="GRAB")
    return bpy.context.object


def socket(obj, local, normal, preset, **options):
    matrix = Matrix(world(obj).tolist())
    place = {"location": matrix @ Vector(local), "normal": matrix.to_3x3() @ Vector(normal)}
    ops.place_point(object=obj.name, kind="SOCKET", preset=preset, **place, **options)
    return bpy.context.object


def adopt(parent, *children):
    bpy.context.view_layer.update()
    for child in children:
        child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()


def test_a_grab_point_frees_a_whole_mug_but_not_its_table():
    table = cube("Table", (2, 1, 0.8), (0, 0, -0.4))
    mug = cube("Mug", (0.1, 0.1, 0.1), (0, 0, 0.05), parent=table)
    cube("Handle", (0.04, 0.01, 0.06), (0.07, 0, 0.05), parent=mug)
    assert grab("Handle").parent == mug and motions() == {"Mug": "DYNAMIC"}
    assert mug.hitchpoint.body.shape == "COMPOUND" and problems() == []


def test_a_grab_point_frees_what_a_click_made_static_and_not_what_the_artist_did():
    socket(cube("Battery"), (0, 0, 0.5), (0, 0, 1), "Plug")
    body(cube("Statue", location=(3, 0, 0)), "STATIC")
    animate(cube("Cart"), "location", {1: (6, 0, 0), 9: (9, 0, 0)})
    for name in ("Battery", "Statue", "Cart"):
        grab(name)
    assert motions() == {"Battery": "DYNAMIC", "Statue": "STATIC", "Cart": "KINEMATIC"}
    found = [f for f in installed("addon.checks").find(bpy.context) if f.code == "CANNOT_MOVE"]
    assert [(each.other, bool(each.fix)) for each in found] == [("Statue", True), ("Cart", False)]
    found[0].fix.apply(bpy.context)
    assert motions()["Statue"] == "DYNAMIC" and problems().count("CANNOT_MOVE") == 1


def doorway(parenting, **placed):
    """The door is 1 m wide and 2 m tall. It fills its frame, and is 2 cm into the floor."""
    door = cube("Door", (1, 0.1, 2), (0, 0, 0.98), **placed)
    handle = cube("Handle", (0.1, 0.3, 0.04), (0.4, 0, 1), **placed)
    if parenting == "no frame":
        adopt(door, handle)
        return door
    posts = [cube("Frame", (0.3, 0.4, 2.3), (x, 0, 1.15), **placed) for x in (-0.65, 0.65)]
    select(cube("Lintel", (1, 0.4, 0.3), (0, 0, 2.13), **placed), *posts[::-1])
    bpy.ops.object.join()
    frame = posts[0]
    if parenting == "grouped":
        adopt(group := add("Leaf"), door, handle)
        adopt(add("Root"), group, frame)
        return door
    adopt(door, handle)
    if parenting in ("under frame", "under body"):
        adopt(body(frame, "STATIC", "MESH") if parenting == "under body" else frame, door)
    elif parenting == "over frame":
        adopt(door, frame)
    elif parenting == "root":
        adopt(add("Root", scale=(2, 2, 2)), door, frame)
    return door


def swing(door, male, far):
    """Spins the door open in a bake. Returns its widest angle, and how far its far edge sags."""
    spin = world(male)[:3, 2] * 2
    middle = where(door, local=far) / 2 - where(male) / 2
    configure(male.parent, angular_velocity=spin, linear_velocity=np.cross(spin, middle))
    bpy.context.scene.frame_end = 36
    start, hinge = where(door, 1, far), where(male)
    ops.bake()
    path = np.array([where(door, frame, far) for frame in range(1, 37)])
    assert where(male) == near(hinge, 0.01)
    arms = (path - hinge)[:, :2] / np.linalg.norm((start - hinge)[:2])
    return math.degrees(math.acos((arms @ arms[0]).min())), np.abs(path[:, 2] - start[2]).max()


@pytest.mark.parametrize(
    "parenting", ["apart", "under frame", "under body", "over frame", "root", "grouped", "no frame"]
)
def test_a_door_swings_whatever_the_parenting(parenting):
    floor()
    door = doorway(parenting, location=(3, 1, 0), rotation_euler=(0, 0, 0.8), scale=(-1, 1, 1))
    before = {obj: world(obj) for obj in bpy.data.objects}
    male = socket(door, (-0.5, 0, 0.3), (-1, 0, 0), "Door Hinge")
    holder = bpy.data.objects["Socket Mate"].parent
    assert holder.name == ("Door Anchor" if parenting == "no frame" else "Frame")
    assert male.parent.name == ("Leaf" if parenting == "grouped" else "Door")
    assert world(male)[:3, 2] == near((0, 0, 1), 1e-5) and problems() == []
    angle, sag = swing(door, male, (0.5, 0, 0.3))
    assert angle == near(110, 3) and sag < 0.01 and messages() == ""
    for obj, matrix in before.items():
        assert world(obj, 36 if obj == holder else 1) == near(matrix, 2e-3)


def test_the_dungeons_door_swings_toward_the_face_that_was_clicked():
    for name in ("floor_tile_large.gltf.glb", "wall_doorway.glb"):
        bpy.ops.import_scene.gltf(filepath=asset(f"dungeon/{name}"))
    body(bpy.data.objects["floor_tile_large"], "STATIC", "MESH")
    door = bpy.data.objects["wall_doorway_door"]
    male = socket(door, (-0.1, -0.1, 1), (0, -1, 0), "Door Hinge")
    assert bpy.data.objects["Socket Mate"].parent.name == "wall_doorway" and problems() == []
    angle, sag = swing(door, male, (1.82, 0, 1))
    assert angle > 100 and sag < 0.01 and where(door, 20, (1.82, 0, 1))[1] < -1


@pytest.mark.parametrize("frame", ["wall", "post"])
def test_a_click_on_the_frame_beside_a_door_hinges_the_door(frame):
    if frame == "wall":
        door = doorway("under frame")
    else:
        door = cube("Door", (1, 0.1, 2), (0, 0, 1))
        cube("Frame", (0.1, 0.1, 2), (-0.55, 0, 1))
    male = socket(bpy.data.objects["Frame"], (-0.52, -0.05, 1), (0, -1, 0), "Door Hinge")
    assert motions() == {"Door": "DYNAMIC", "Frame": "STATIC"} and male.parent.name == "Frame"
    configure(door, angular_velocity=(0, 0, -2), linear_velocity=(0, -1, 0))
    bpy.context.scene.frame_end = 20
    ops.bake()
    assert where(door, 20, (0.5, 0, 1))[1] < -0.9 and problems() == []


def test_each_of_two_doors_hangs_from_its_own_post():
    for side in (-1, 1):
        cube(f"Post {side}", (0.2, 0.2, 2.2), (1.1 * side, 0, 1.1))
        cube(f"Door {side}", (1, 0.05, 2), (0.5 * side, 0, 1))
    for side in (-1, 1):
        socket(bpy.data.objects[f"Door {side}"], (side, 0, 1), (side, 0, 0), "Door Hinge")
    assert [name for name, motion in motions().items() if motion == "STATIC"] == [
        "Post -1",
        "Post 1",
    ]
    bpy.context.scene.frame_end = 20
    ops.bake()
    for side in (-1, 1):
        assert where(bpy.data.objects[f"Door {side}"], 20) == near((0, 0, 0), 0.005)


def test_ground_clearance_takes_its_fraction_off_the_bottom_of_a_shape():
    floor()
    crate = body(cube("Crate", (1, 2, 1), (0, 0, 0), rotation_euler=(math.pi / 2, 0, 0)))
    crate.location.z = 1
    configure(crate, ground_clearance=0.25)
    bpy.context.scene.frame_end = 30
    ops.bake()
    assert where(crate, 30)[2] == near(0.5, 0.01)


def test_a_hatch_turns_about_its_edge_and_opens_upward():
    male = socket(cube("Hatch", (1, 2, 0.1)), (0.1, 0.95, 0.05), (0, 0, 1), "Door Hinge")
    assert world(male)[:3, 2] == near((-1, 0, 0), 1e-5)


def test_a_script_that_places_both_ends_gets_one_pair_and_a_second_hinge_the_same_anchor():
    door = doorway("apart")
    socket(door, (-0.5, 0, 1), (-1, 0, 0), "Door Hinge")
    socket(bpy.data.objects["Frame"], (-0.5, 0, 1), (1, 0, 0), "Door Hinge", polarity="FEMALE")
    assert len(exported()["sockets"]) == 2
    gate = cube("Gate", (1, 0.1, 2), location=(9, 0, 0))
    for z in (-0.8, 0.8):
        socket(gate, (-0.5, 0, z), (-1, 0, 0), "Door Hinge")
    assert set(motions()) == {"Door", "Frame", "Gate", "Gate Anchor"}


@pytest.mark.parametrize("clicked", ["Drawbar", "Car"])
@pytest.mark.parametrize("parented", [False, True])
def test_a_tow_ball_makes_a_trailer_follow_its_car(clicked, parented):
    floor()
    car = animate(
        cube("Car", (1.6, 3, 1), (0, 0, 0.7)), "location", {1: (0, 0, 0), 48: (0, -4, 0)}, "BEZIER"
    )
    trailer = cube("Trailer", (1.4, 2, 0.8), (0, 3.5, 0.4))
    cube("Drawbar", (0.1, 1, 0.1), (0, 2, 0.4), parent=trailer)
    bpy.context.scene.frame_end = 48
    bpy.context.scene.frame_set(1)
    if parented:
        adopt(car, trailer)
    male = socket(bpy.data.objects[clicked], (0, 1.5, 0.4), (0, -1, 0), "Tow Ball")
    assert motions() == {"Plane": "STATIC", "Car": "KINEMATIC", "Trailer": "DYNAMIC"}
    assert world(male)[:3, 2] == near((0, 0, 1), 1e-5) and problems() == []
    ops.bake()
    assert where(trailer, 48) == near((0, -4, 0), 0.05) and messages() == ""


def test_a_hinge_on_what_is_animated_is_refused_after_the_first_frame():
    door = doorway("under frame")
    animate(door.parent, "location", {1: (0, 0, 0), 9: (3, 0, 0)})
    bpy.context.scene.frame_set(5)
    before = snapshot()
    with pytest.raises(RuntimeError, match="first frame"):
        socket(door, (-0.5, 0, 1), (-1, 0, 0), "Door Hinge")
    assert snapshot() == before


def test_a_hinge_between_still_bodies_is_a_problem_and_a_fixed_joint_isnt():
    wall, gate = cube("Wall", (1, 1, 3)), cube("Gate", location=(1, 0, 0))
    socket(gate, (-0.5, 0, 0), (-1, 0, 0), "Plug", polarity="FEMALE")
    male = socket(wall, (0.5, 0, 0), (1, 0, 0), "Plug")
    assert problems() == []
    male.hitchpoint.socket.connection_type = "HINGE"
    [finding] = installed("addon.checks").find(bpy.context)
    assert finding.code == "CANNOT_MOVE"
    finding.fix.apply(bpy.context)
    assert motions() == {"Wall": "STATIC", "Gate": "DYNAMIC"} and problems() == []
