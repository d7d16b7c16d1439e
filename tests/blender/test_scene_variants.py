"""One scene in many scene_variants gives the same result in the world, and clears to what it was."""

import csv
import functools
import math
import tempfile

import bpy
import pytest
from builders import G, near
from scene_variants import CHANGES, SETTINGS, Ride
from scenes import *


def points_in_the_world(ride):
    """From both exports, in metres from the level's origin."""
    scenario, core = exported(), installed("core")
    bodies = {
        body["name"]: core.Pose(body["position"], body["rotation"]) for body in scenario["bodies"]
    }
    found = {}
    for entry in exported(ops.export_attachments)["bodies"]:
        for each in (*entry["seats"], *entry["sockets"]):
            pose = bodies[entry["name"]] @ core.Pose(each["position"], each["rotation"])
            tips = [pose.point(tip) for tip in ((0, 0, 0), (0, 1, 0), (0, 0, 1))]
            found[each.get("polarity", "seat")] = np.subtract(tips, ride.origin)
    return np.array([found[key] for key in ("seat", "male", "female")])


def felt():
    """Half a second into the ride."""
    with tempfile.TemporaryDirectory() as folder:
        ops.export_ride_report(filepath=f"{folder}/ride.csv")
        with open(f"{folder}/ride.csv", encoding="utf-8-sig") as file:
            row = list(csv.DictReader(file))[30]
    return [float(row[key]) for key in ("time", "speed", "g_forward", "g_side", "g_up")]


def outcome(ride):
    ride.marks()
    before, points = snapshot(), points_in_the_world(ride)
    ops.bake()
    assert messages() == "" and not bpy.context.scene.hitchpoint.is_out_of_date
    ops.check()
    assert [problem.text for problem in bpy.context.window_manager.hitchpoint.problems] == []
    result = ride.result()
    inward = 1.5**2 * 2 / G
    assert felt() == near((0.5, 3, -inward * math.sin(0.5), -inward * math.cos(0.5), 1), 0.01)
    ops.clear_bake()
    bpy.context.scene.frame_set(bpy.context.scene.frame_start)
    assert snapshot() == before
    return result, points


@functools.cache
def plain():
    found = outcome(Ride().build())
    bpy.ops.wm.read_homefile(use_empty=True)
    return found


def test_the_plain_ride_is_right():
    result, _ = plain()
    rider, crate = result[::3, 0], result[1::3, 0]
    assert rider[0, :2] == near((2 * math.cos(0.75), 2 * math.sin(0.75)), 1e-3)
    flight = np.array([-3 * math.sin(1.5), 3 * math.cos(1.5), -G * 0.375]) * 0.25
    assert rider[3] - rider[2] == near(flight, 0.005) and crate[3] == near((6, 6, 1), 0.005)


@pytest.mark.parametrize("name", [*SETTINGS, *CHANGES])
def test_a_variant_changes_nothing(name, tmp_path):
    expected = plain()
    ride = Ride(**SETTINGS.get(name, {})).build()
    if change := CHANGES.get(name):
        change(ride, *[tmp_path] * hasattr(change, "needs_folder"))
    try:
        result, points = outcome(ride)
    finally:
        bpy.app.handlers.frame_change_pre.clear()
    assert points == near(expected[1], 1e-4)
    assert result == near(expected[0], 0.015)  # The crate twists a little as it lands.


def test_a_negative_cue_or_key_is_before_the_first_frame(scene):
    """Blender's frame range can't start below 0, though its playhead and keys can."""
    bpy.context.preferences.edit.use_negative_frames = True
    point(
        "Seat",
        body(animate(cube("Cart"), "location", {-24: (0, 0, 0), 48: (3, 0, 0)}), "KINEMATIC"),
    )
    rider, scene.frame_start = character(), -24
    ops.add_cue(action="SIT", frame=-10, subject="Rider", target="Seat")
    scene.frame_set(-5)
    ops.bake()
    assert scene.frame_current == -5 and ("before the scene's first frame" in messages()) == (
        scene.frame_start == 0
    )
    assert where(rider, 24)[0] == near(2, 1e-4)


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_an_animated_part_rides_on_a_simulated_one(scene, scale):
    floor()
    tank = body(cube("Tank", (2, 2, 1), location=(0, 0, 2), scale=scale), linear_velocity=(3, 0, 0))
    turret = cube("Turret", location=(0, 0, 1), parent=tank)
    turret.matrix_parent_inverse = Matrix.Diagonal((*(1 / part for part in scale), 1))
    body(animate(turret, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 3)}), "KINEMATIC")
    scene.frame_set(1)
    lid = body(cube("Lid", (0.2, 0.2, 0.2), location=(0, 1, 0), parent=turret), "KINEMATIC")
    seat, rider = point("Seat", lid, (0, 0, 0.5)), character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Seat")
    ops.bake()
    assert messages() == "" and where(tank, 49)[0] > 1.5
    for frame in range(1, 50):
        assert where(rider, frame, (0, 0, -0.036)) == near(where(seat), 0.002)


def cycle():
    cart = body(cube("Cart"), "KINEMATIC")
    cart.constraints.new("COPY_LOCATION").target = add("Child", None, (1, 0, 0), cart)


def follows_a_simulation():
    follower = body(cube("Follower"), "KINEMATIC")
    follower.constraints.new("COPY_LOCATION").target = add("Tip", parent=body(cube("Ball")))


def zero_later():
    root = animate(add("Root"), "scale", {1: (1, 1, 1), 20: (0, 0, 0)})
    body(cube("Cart", parent=root), "KINEMATIC")
    bpy.context.scene.frame_set(1)


def instanced_and_present():
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(body(cube("Crate")))
    add("Copy", location=(5, 0, 0), instance_type="COLLECTION", instance_collection=kit)


def too_long():
    body(cube("Crate"))
    bpy.context.scene.frame_end = 1_000_000


def too_many_poses():
    for _ in range(60):
        add("Cart").hitchpoint.kind = "BODY"
    bpy.context.scene.frame_end = 390_000


def too_deep():
    top = None
    for _ in range(1002):
        top = add("Link", parent=top)
    top.hitchpoint.kind = "BODY"


def too_far():
    body(animate(cube("Rocket"), "location", {1: (0, 0, 0), 49: (0, 0, 3e6)}), "KINEMATIC")


def blows_up():
    body(cube("Comet"), gravity_factor=100)
    bpy.context.scene.gravity = (0, 0, -1000)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (cycle, '"Cart" and "Child" depend on each other'),
        (follows_a_simulation, '"Follower" follows body "Ball"'),
        (zero_later, '"Cart", or a parent of it, is scaled to zero'),
        (instanced_and_present, 'Exclude the collection "Kit"'),
        (too_long, "may come to 1,000,000 ticks"),
        (too_many_poses, "poses that a recording holds"),
        (too_deep, "over 1,000 levels of parents"),
        (too_far, '"Rocket" goes over 1,000,000 m'),
        (blows_up, 'Frame 14: the simulation blew up at .* "Comet"'),
    ],
)
def test_what_cannot_be_right_is_refused_by_name(build, words):
    build()
    names = bpy.data.objects.keys()
    with pytest.raises(RuntimeError, match=words):
        ops.bake()
    assert bpy.data.objects.keys() == names and not bpy.context.scene.hitchpoint.bake_summary


@pytest.mark.parametrize("turned", ["Wheel", "Arm"])
def test_a_part_that_changes_a_bodys_outline_is_reported(turned):
    root = add("Truck")
    cube("Bed", (2, 4, 2), parent=root)
    parts = {"Wheel": cube("Wheel", parent=root), "Arm": cube("Arm", (1, 3.5, 1), parent=root)}
    animate(parts[turned], "rotation_euler", {1: (0, 0, 0), 49: (1.5, 0, 0)})
    body(root, "STATIC")
    ops.bake()
    assert ('"Truck" changes shape' in messages()) == (turned == "Arm")


def test_shape_keys_and_a_background_scene_are_reported(scene):
    blob = body(cube("Blob"), "STATIC")
    blob.shape_key_add()
    key = blob.shape_key_add()
    key.data[0].co.z -= 1
    animate(key, "value", {1: 0, 49: 1})
    scene.background_set = bpy.data.scenes.new("Studio")
    scene.background_set.collection.objects.link(bpy.data.objects.new("Wall", blob.data))
    ops.bake()
    assert '"Blob" changes shape' in messages() and '"Studio" takes no part' in messages()


def test_a_bake_in_one_scene_outdates_another_that_shares_its_objects(scene):
    turntable_ride()
    ops.bake()
    bpy.ops.scene.new(type="LINK_COPY")
    bpy.context.scene.hitchpoint.cues[1].frame = 9
    ops.bake()
    assert scene.hitchpoint.is_out_of_date and not bpy.context.scene.hitchpoint.is_out_of_date


def test_a_linked_asset_can_be_overridden_and_keeps_the_change(tmp_path):
    ride = Ride().build()
    CHANGES["override"](ride, tmp_path)
    seat = bpy.context.scene.hitchpoint.cues[0].target
    select(configure(seat, ease=0.75))
    ops.add_pins()
    ops.mirror_points()
    ops.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    seat = bpy.context.scene.hitchpoint.cues[0].target
    assert seat.override_library and (
        seat.hitchpoint.seat.ease,
        len(seat.hitchpoint.seat.filters),
    ) == (0.75, 4)
    assert len(exported()["seats"]) == 2 and not bpy.context.scene.hitchpoint.is_out_of_date
    ops.clear_bake()
    assert not any(obj.constraints for obj in bpy.context.scene.objects)
