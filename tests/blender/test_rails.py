"""Making trains, and how they work with riders, props, Play and exports."""

import math

import bpy
import numpy as np
import pytest
from coasters import *
from scenes import *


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


def test_a_rider_is_thrown_from_a_train_at_its_seats_g_and_the_train_goes_on(scene):
    floor()
    bpy.ops.curve.primitive_bezier_circle_add(radius=20, location=(0, 0, 3))
    track, made = rail(bpy.context.object), cars(2)
    train(track, made, speed=14, friction=0, drag=0)
    for seat, limit in enumerate((1.3, 1.5)):  # At 14 m/s round 20 m, a rider feels 1.41 g.
        configure(bpy.data.objects[f"Car {seat} Seat"], max_g=limit)
        character(f"Rider {seat}")
        ops.add_cue(action="SIT", frame=1, subject=f"Rider {seat}", target=f"Car {seat} Seat")
    ops.bake()
    assert [e.subject for e in scene.hitchpoint.events if e.type == "eject"] == ["Rider 0"]
    assert np.hypot(*where(bpy.data.objects["Rider 0"], 49)[:2]) > 25
    assert math.dist(where(made[0], 48), where(made[0], 49)) == near(14 / 24, 0.01)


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
