"""Curves as rails, and trains on them."""

import csv
import math

import bpy
import numpy as np
import pytest
from coasters import *
from mathutils import Matrix
from scenes import *

TILTS = [0, 0.3, -0.2, 0.9, 1.4, 0.2, -0.8, 0, 0.5, 0.1, -0.3]


def snapshot_now():
    return installed("addon.scene.snapshot").SceneSnapshot(
        bpy.context.scene, bpy.context.view_layer
    )


def labels():
    return [label.text for label in installed("addon.overlay.build").compose(snapshot_now()).labels]


def problems():
    return [each.message for each in installed("addon.checks").find(bpy.context)]


def follower(track):
    track.data.resolution_u = 512
    obj = add("Follower")
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.use_fixed_location = track, True, True
    follow.forward_axis, follow.up_axis = "TRACK_NEGATIVE_Y", "UP_Z"

    def at(factor):
        follow.offset_factor = factor
        return Matrix(world(obj).tolist()).decompose()[:2]

    return at


def assert_follows(track, unit=1.0):
    rail(track)
    ours = installed("addon.editing.sections").rail_settings(snapshot_now(), track).curve
    at, is_nurbs = follower(track), track.data.splines[0].type == "NURBS"
    for factor in np.linspace(0.005, 0.995, 61):
        position, rotation = at(factor)
        # Blender steps along a NURBS in single precision, and ends centimetres from its end.
        distance = ours.nearest((position * unit)[:])
        assert distance == near(factor * ours.length, 0.003 + 0.05 * is_nurbs)
        pose = ours.pose(distance)
        assert math.dist(position * unit, pose.position) < 0.001
        x, y, z, w = pose.rotation
        assert 2 * math.degrees(math.acos(min(abs(np.dot(rotation[:], (w, x, y, z))), 1))) < 0.2


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("tilt", ["LINEAR", "CARDINAL", "BSPLINE", "EASE"])
def test_a_bezier_rail_is_where_follow_path_goes(cyclic, tilt):
    parent = add("Park", location=(5, -3, 2), rotation_euler=(0.2, -0.1, 2), scale=(0.7,) * 3)
    track = curve(cyclic=cyclic, tilts=TILTS, parent=parent, rotation_euler=(0, 0, 1))
    track.data.splines[0].tilt_interpolation = tilt
    assert_follows(track)


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("order", [3, 4, 6])
@pytest.mark.parametrize("ends", [False, True])
def test_a_nurbs_rail_is_where_follow_path_goes(cyclic, order, ends):
    track = curve(kind="NURBS", cyclic=cyclic, tilts=TILTS)
    spline = track.data.splines[0]
    spline.order_u, spline.use_endpoint_u = order, ends and not cyclic
    spline.points[3].co.w = 2.5
    assert_follows(track)


@pytest.mark.parametrize(
    "add_it",
    [
        lambda: bpy.ops.curve.primitive_nurbs_circle_add(radius=15),
        lambda: bpy.ops.curve.primitive_bezier_circle_add(radius=15),
        lambda: bpy.ops.curve.primitive_nurbs_path_add(radius=15, rotation=(0, 1.0, 0)),
        lambda: bpy.ops.curve.primitive_nurbs_curve_add(radius=15),
        lambda: bpy.ops.curve.primitive_bezier_curve_add(radius=0.5),
        lambda: select(curve(looping(), cyclic=False)),
        lambda: select(curve(looping(0), "NURBS", cyclic=False)),
        lambda: select(
            curve([(0, 0, 0), (0, 0, 9), (0, 0, 18), (5, 0, 25), (9, 9, 25)], "NURBS", False)
        ),
    ],
)
def test_curves_as_they_are_added_and_loops_are_followed(add_it):
    add_it()
    assert_follows(bpy.context.object)


def test_z_up_a_unit_scale_and_a_hook_are_followed(scene):
    scene.unit_settings.scale_length = 0.5
    track = curve(tilts=TILTS)
    track.data.twist_mode = "Z_UP"
    hook = track.modifiers.new("Hook", "HOOK")
    hook.object, hook.use_apply_on_spline = add("Puller"), True
    hook.vertex_indices_set([9, 10, 11])
    hook.object.location.z = 3
    assert_follows(track, 0.5)


def test_baked_cars_are_on_the_curve_at_every_frame_and_are_left_as_they_were_built(scene):
    track, made = rail(curve(tilts=TILTS, scale=(0.8,) * 3)), cars()
    made[1].scale, scene.frame_end = (2, 1, 1), 120
    train(track, made, start=100, speed=8, spacing=3)
    built = motion(made[1], [1])
    ops.bake()
    ours = installed("addon.editing.sections").rail_settings(snapshot_now(), track).curve
    at = follower(track)
    for frame in range(1, 121, 7):
        place = where(made[1], frame)
        position, rotation = at(ours.nearest(tuple(place)) / ours.length)
        assert math.dist(place, position) < 0.001
        assert world(made[1])[:3, :3] == near(np.array(rotation.to_matrix()) * (2, 1, 1), 0.004)
    assert ours.nearest(tuple(where(made[1], 1))) == near(97, 0.01)
    ops.clear_bake()
    assert motion(made[1], [1]) == near(built)


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_with_no_more_set_up_a_train_gets_round(scene, kind):
    track, made = rail(curve(kind=kind)), cars(4, seats=False)
    obj = train(track, made)
    assert [each.type for each in track.hitchpoint.rail.sections] == ["STATION", "LIFT"]
    assert obj.hitchpoint.train.spacing == near(2.2) and not problems()
    scene.frame_end = round(live(obj).lap.duration * 24) + 8
    ops.bake()
    path = motion(made[0], range(1, scene.frame_end + 1))[:, :3, 3]
    assert path[-1] == near(path[0], 0.02) and path[:, 2].max() > 17
    assert not scene.hitchpoint.events and not messages()


def test_cars_go_by_name_unless_they_are_built_nose_to_tail():
    track, made = rail(curve()), cars(11, seats=False)
    assert [car.body for car in train(track, made).hitchpoint.train.cars] == made
    for number, car in enumerate(made):
        car.location = 0, -3 * number, 0
    assert [car.body for car in train(track, made).hitchpoint.train.cars] == made[::-1]
    assert len(exported()["trains"]) == 1


def test_further_trains_share_the_lap_and_a_crash_is_a_warning(scene):
    track, made = rail(curve()), cars(6, seats=False)
    first, second, _ = (train(track, made[at : at + 2]) for at in (0, 2, 4))
    scene.frame_end = round(2.2 * live(first).lap.duration * 24)
    ops.bake()
    assert not scene.hitchpoint.events
    configure(second, start=first.hitchpoint.train.start - 9, speed=9)
    ops.bake()
    assert "runs into Track Train" in messages()


def test_instances_of_one_car_make_a_train(scene):
    (car,) = cars(1)
    kit = bpy.data.collections.new("Kit")
    for obj in (car, *car.children):
        scene.collection.objects.unlink(obj)
        kit.objects.link(obj)
    made = [add(f"I{n}", instance_type="COLLECTION", instance_collection=kit) for n in range(3)]
    train(rail(curve()), made)
    ops.bake()
    places = [where(each, 49, car.location) for each in made]
    assert math.dist(*places[:2]) == near(2.2, 0.01) == math.dist(*places[1:]) and not messages()


def test_a_train_on_its_side_is_told_of_and_banking_rights_it():
    points = [(x, z, -y) for x, y, z in HILLS]
    obj = train(rail(curve(points, rotation_euler=(math.pi / 2, 0, 0))), cars(seats=False))
    (found,) = installed("addon.checks").find(bpy.context)
    assert "on its side" in found.message
    found.fix.apply(bpy.context)
    assert live(obj).front[0] == near((0, 0, 1), 0.15)


def test_a_rider_takes_a_prop_that_lies_in_its_car_and_one_who_is_late_is_told(scene):
    floor()
    track, made = rail(curve()), cars(2)
    ball = cube("Ball", (0.08,) * 3, location=(-0.2, -0.3, 1.2), parent=made[0])
    train(track, made)
    ops.add_mannequin()
    rider, scene.frame_end = bpy.context.object, 200
    ops.add_cue(action="SIT", frame=1, subject=rider.name, target="Car 0 Seat")
    character("Late", location=(-7, 18, 0.9))
    ops.add_cue(action="SIT", frame=1, subject="Late", target="Car 1 Seat", approach=True)
    ops.bake()
    scene.frame_set(80)
    select(rider, ball)
    ops.grab_now()
    ops.bake()
    told = [(each.type, each.target or each.subject) for each in scene.hitchpoint.events]
    assert ("grab", "Ball") in told and ("make_dynamic", "Car 0") not in told
    assert 'moves off before "Late" has walked to it' in messages()


def test_a_rail_a_train_or_a_loose_point_is_no_prop():
    track = rail(curve())
    made = train(track, cars(2))
    loose = point("Loose", bpy.data.objects["Car 0"], kind="SOCKET")
    loose.parent = None
    rider = character()
    for thing in (track, made, loose):
        select(rider, thing)
        before = snapshot()
        with pytest.raises(RuntimeError, match="Select the prop"):
            ops.grab_now()
        assert snapshot() == before


def test_play_shows_a_train_where_its_bake_has_it(scene):
    floor()
    made = cars(2)
    train(rail(curve()), made)
    scene.frame_end = 200
    select(character())
    player = installed("addon.cues.quick_cues").player(bpy.context)
    session = installed("addon.playing.session").Session(bpy.context, player)
    start = where(made[0])
    for _ in range(30):
        session.advance(0.2)
    session.show()
    shown = where(made[0])
    frame, _ = session.keep()
    ops.bake()
    assert math.dist(shown, start) > 3 and where(made[0], frame) == near(shown, 0.1)


def test_the_figures_follow_an_edit_with_no_bake_and_show_a_stall(scene):
    track = rail(curve())
    obj = train(track, cars())
    before = live(obj)
    assert any("km/h" in text for text in labels()) and live(obj) is before
    assert before.lap.speed.max() == pytest.approx(math.sqrt(2 * 9.81 * 18), rel=0.05)
    track.data.splines[0].bezier_points[7].co.z = 24
    stall = live(obj).lap.stall
    assert 4 < stall.height < 8 and f"Stalls: {stall.height:.2f} m of height short" in labels()
    assert "stalls at" in problems()[0] and not scene.hitchpoint.bake_summary
    scene.frame_end = 900
    ops.bake()
    event = next(each for each in scene.hitchpoint.events if each.type == "stall")
    assert f"{stall.height:.1f}" in event.text or f"{stall.height - 0.05:.1f}" in event.text
    ops.lay_out_rail()
    assert live(obj).lap.is_complete and scene.hitchpoint.is_out_of_date


def test_the_figures_follow_a_curve_in_edit_mode():
    track = rail(curve())
    obj = train(track, cars())
    top = live(obj).lap.speed.max()
    bpy.ops.object.mode_set(mode="EDIT")
    track.data.splines[0].bezier_points[6].co.z -= 6
    assert live(obj).lap.speed.max() > top + 2
    assert ops.bank_rail() == {"FINISHED"}
    bpy.ops.object.mode_set(mode="OBJECT")
    assert track.data.splines[0].bezier_points[5].tilt


def sideways(tmp_path):
    ops.export_ride_report(filepath=str(tmp_path / "ride.csv"))
    rows = csv.DictReader((tmp_path / "ride.csv").read_text("utf-8-sig").splitlines())
    return max(abs(float(row["g_side"])) for row in rows if row["rider"])


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("shape", ["bezier", "nurbs"])
def test_a_banked_level_circle_has_no_sideways_force(scene, tmp_path, shape, mirror):
    getattr(bpy.ops.curve, f"primitive_{shape}_circle_add")(radius=20)
    track = rail(bpy.context.object)
    track.scale.x = mirror
    train(track, cars(2), speed=12, friction=0, drag=0)
    character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Car 0 Seat")
    ops.bake()
    assert sideways(tmp_path) == pytest.approx(144 / 20 / 9.81, rel=0.03)
    select(track)
    ops.bank_rail()
    assert scene.hitchpoint.is_out_of_date and sideways(tmp_path) < 0.03


@pytest.mark.parametrize("twist", ["MINIMUM", "Z_UP", "TANGENT"])
def test_banking_goes_through_a_loop_and_moves_no_point(twist):
    track = rail(curve(looping(), "NURBS", cyclic=False))
    obj = train(track, cars(), speed=3)
    before, places = live(obj).side, [each.co[:] for each in track.data.splines[0].points]
    track.data.twist_mode = twist
    ops.bank_rail()
    after = live(obj)
    assert after.side < before / 3 and after.up[0] > -0.5
    assert [each.co[:] for each in track.data.splines[0].points] == places
    assert np.abs(np.diff([each.tilt for each in track.data.splines[0].points])).max() < 1
    tilts = [each.tilt for each in track.data.splines[0].points]
    ops.bank_rail()
    assert [each.tilt for each in track.data.splines[0].points] == tilts


def test_a_section_that_is_added_takes_room_from_ours_but_not_from_the_artists():
    track = rail(curve())
    train(track, cars())
    lift = track.hitchpoint.rail.sections[1]
    start, end = lift.start, lift.end
    ops.add_section(type="LAUNCH", start=start + 5, end=start + 15, speed=9)
    (sent,) = exported()["rails"]
    spans = [(each["start"], each["end"]) for each in sent["sections"][1:]]
    assert spans == near([(start, start + 5), (start + 15, end), (start + 5, start + 15)], 1e-3)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"overlaps the brake.*move the ends"):
        ops.add_section(type="BRAKE", start=start + 10, end=start + 20)
    assert snapshot() == before and len(track.hitchpoint.rail.sections) == 4
    ops.add_section(type="BRAKE")
    assert "Brake, 3 m/s" in labels()
    ops.remove_section()
    assert "Brake, 3 m/s" not in labels()


def test_an_end_is_dragged_along_the_rail_as_far_as_its_neighbour():
    track = rail(curve())
    obj = train(track, cars())
    ends, (station, lift) = installed("addon.overlay.section_ends"), track.hitchpoint.rail.sections
    assert [each.name for each in ends.ends_of(bpy.context)] == ["start", "end"] * 2
    ours, first = live(obj).lap.course.rail.curve, station.end
    drag = ends.Drag(bpy.context, track, 0, "end")
    for goal, reached in ((first - 3, first - 3), (first + 30, lift.start)):
        drag.follow(np.add(ours.pose(goal).position, (0, 0, 50)), (0, 0, -1))
        assert obj.hitchpoint.train.start == station.end == near(reached, 0.02)
    drag.cancel()
    assert obj.hitchpoint.train.start == station.end == first


def test_a_car_carries_its_rider_and_a_bar_that_a_motor_closes(scene):
    track, made = rail(curve()), cars(2)
    bar = cube("Bar", (1, 0.05, 0.6), (0, 0, 0.3), location=(0, -0.6, 0.55), parent=made[1])
    select(made[1], bar)
    ops.make_joint(type="HINGE")
    configure(bpy.context.object, motor="POSITION", motor_target=-40)
    train(track, made)
    scene.frame_end = 200
    rider = character()
    ops.add_cue(action="SIT", frame=1, subject="Rider", target="Car 1 Seat")
    assert not problems()
    ops.bake()
    assert not messages()
    on_car = [np.linalg.inv(world(made[1], 200)) @ world(each) for each in (bar, rider)]
    assert on_car[0][:3, 3] == near((0, -0.6, 0.55), 0.003)
    assert math.degrees(math.atan2(on_car[0][2, 1], on_car[0][1, 1])) == near(-40, 0.5)
    assert on_car[1][:2, 3] == near((0, 0), 0.2)
    shown = [motion(each, (1, 100, 200)) for each in (made[1], bar, rider)]
    ops.apply_bake()
    assert [motion(each, (1, 100, 200)) for each in (made[1], bar, rider)] == near(shown, 0.003)
    ops.bake()
    assert not messages() and not [text for text in problems() if "keyed" in text]


def test_what_is_wrong_is_named_with_its_fix_and_nothing_is_changed():
    track, made = rail(curve(circle(1.5))), cars(6, seats=False)
    stub = curve([(0, 0, 0)], name="Stub")

    def refused(operator, objects, message):
        select(*objects)
        before = snapshot()
        with pytest.raises(RuntimeError, match=message):
            operator()
        assert snapshot() == before

    refused(ops.make_rail, [stub], '"Stub" has 1 points.*add or remove points')
    refused(ops.make_train, [track], "No cars are selected")
    refused(ops.make_train, [*made, track], "longer than rail.*fewer cars")
    refused(ops.bank_rail, [track], "has no train")
    animate(made[5], "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    refused(ops.make_train, [made[5], track], '"Car 5" is also keyed.*clear its keys')
    train(track, made[:1])
    animate(made[0], "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    refused(ops.bake, [track], '"Car 0" is also keyed.*clear its keys')
    assert "is also keyed" in problems()[0]
    made[0].animation_data_clear()
    track.data.twist_mode = "TANGENT"
    refused(ops.bake, [track], "set that to Minimum")
    assert "See Problems" in labels()
    installed("addon.checks").find(bpy.context)[0].fix.apply(bpy.context)
    assert not problems()
    bpy.data.objects.remove(track)
    refused(ops.bake, [made[0]], "has no rail")


def test_what_a_bake_ignores_of_a_rail_is_told(scene):
    track, made = rail(curve([(0, 0, 9), (20, 0, 6), (20, 20, 0)], "POLY", False)), cars()
    train(track, made)
    track.data.splines.new("BEZIER")
    animate(track, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    bpy.data.objects.remove(made[2])
    scene.frame_end = 9
    ops.bake()
    for words in ("2 splines", "first frame", "has a corner", "without 1 of its cars"):
        assert words in messages()


def test_exports_have_the_cars_and_say_that_they_leave_out_the_train(tmp_path, capfd):
    train(rail(curve()), cars())
    assert len(exported(ops.export_attachments)["bodies"]) == 3
    assert "aren't exported" in capfd.readouterr().out
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "ride.glb"))
    assert "aren't exported" in capfd.readouterr().out


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_sections_that_were_laid_out_keep_their_places_and_typed_ones_their_distances(scene, kind):
    track = rail(curve(HILLS[6:] + HILLS[:6], kind))
    obj = train(track, cars())
    ops.add_section(type="BRAKE", start=1, end=3, speed=30)

    def places():
        ours = live(obj).lap.course.rail
        ends = [at for each in ours.sections[:2] for at in (each.start, each.end)]
        return ours.curve.samples(np.array([*ends, obj.hitchpoint.train.start]))[0]

    before, spline = places(), track.data.splines[0]
    (spline.bezier_points or spline.points)[1].co.z = 2
    assert places()[1:] == near(before[1:], 0.05) and live(obj).lap.is_complete
    assert (track.hitchpoint.rail.sections[2].start, track.hitchpoint.rail.sections[2].end) == (
        1,
        3,
    )
    ops.bake()
    scene.frame_set(9)
    assert not scene.hitchpoint.is_out_of_date
    track.scale = 0.5, 0.5, 0.5
    assert places()[1:] == near(before[1:] / 2, 0.05)
