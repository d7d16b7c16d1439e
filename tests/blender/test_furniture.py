"""Seats that are measured from furniture, found on it, and checked against it."""

import random

import pytest
from furniture import *
from scenes import *

# The cushion's X and Y, the way it faces, and the Y and Z of back, knee and foot, read off the meshes.
REAL = {
    "furniture/chair_A.gltf": ((0.34, -0.34, 0.1), -1, (0.14, 0.5), (-0.375, 0.5), (-0.375, 0)),
    "furniture/chair_stool.gltf": ((0.35, -0.35, 0.35), -1, (0.375, 0.5), (-0.375, 0.5), (-0.375, 0)),
    "furniture/couch.gltf": ((1.05, -0.8, 0.05), -1, (0.08, 0.5), (-0.85, 0.5), (-0.85, 0)),
    "furniture/bed_single_A.gltf": ((0.72, -1.45, 0.3), -1, (0.3, 0.5), (-1.5, 0.5), (-1.5, 0)),
    "dungeon/stool.gltf.glb": ((0.34, -0.33, 0.3), -1, (0.375, 0.5), (-0.375, 0.5), (-0.375, 0)),
    "omi/simple_chair_neg_z.gltf": ((0.28, -0.22, 0.28), 1, (-0.24, 0.33), (0.3, 0.33), (0.3, -0.25)),
    "omi/simple_chair_pos_z.gltf": ((0.28, -0.28, 0.22), -1, (0.24, 0.33), (-0.3, 0.33), (-0.3, -0.25)),
    "omi/recliner_chair_full.gltf": ((0.28, -0.28, 0.22), -1, (0.247, 0.33), (-0.3, 0.33), (-0.653, -0.024)),
}  # fmt: skip
REAL["omi/recliner_chair_with_trigger.gltf"] = REAL["omi/recliner_chair_full.gltf"]
OWN = {
    "chair": (CHAIR, (0.2, -0.2, 0.15), -1, (0.19, 0.45), (-0.23, 0.45), (-0.23, 0)),
    "sofa": (SOFA, (0.93, -0.43, 0.23), -1, (0.25, 0.42), (-0.45, 0.42), (-0.45, 0)),
    "park bench": (PARK_BENCH, (0.9, 0.02, 0.08), -1, (0.19, 0.45), (-0.19, 0.45), (-0.19, 0)),
    "stool": (STOOL, (0.17, -0.17, 0.17), -1, (0.18, 0.45), (-0.18, 0.45), (-0.18, 0)),
    "bed": (BED, (0.45, -0.95, 0.55), -1, (0.625, 0.45), (-1, 0.45), (-1, 0)),
    "bucket": (BUCKET, (0.23, -0.25, 0.15), -1, (0.225, 0.39), (-0.3, 0.48), (-0.3, 0)),
    "office": (OFFICE_CHAIR, (0.22, -0.22, 0.2), -1, (0.24, 0.5), (-0.24, 0.5), (-0.24, 0)),
    "wings": (WING_CHAIR, (0.28, -0.28, 0.28), -1, (0.3, 0.45), (-0.3, 0.45), (-0.3, 0)),
    "bar stool": (BAR_STOOL, (0.17, -0.17, 0.17), -1, (0.18, 0.8), (-0.18, 0.8), (-0.19, 0)),
}


def scatter(rng, root, is_tilted):
    """Turns, scales and mirrors a model and its parent, and changes the scene's unit."""
    unit = bpy.context.scene.unit_settings.scale_length = rng.choice((1, 0.01, 0.3048))
    root.parent.scale = [rng.choice((1, -1)) * (size := rng.uniform(0.8, 1.25) / unit), size, size]
    size, tilt = rng.uniform(0.7, 1.4), 0.5 * is_tilted
    root.scale = [size * rng.uniform(0.8, 1.25) for _ in range(3)]
    root.scale.x *= rng.choice((1, -1))
    root.rotation_euler = rng.uniform(-tilt, tilt), rng.uniform(-tilt, tilt), rng.uniform(0, 7)
    root.parent.rotation_euler.z = rng.uniform(0, 7)
    root.location = [rng.uniform(-20, 20) for _ in range(3)]
    bpy.context.view_layer.update()
    return unit


def assert_clicks_fit(root, clicks, cushion, front, *surface):
    rng, (half, near_y, far_y) = random.Random(root.name), cushion
    root.rotation_mode, root.parent = "XYZ", add("Room")
    for index in range(clicks):
        if index % 5 == 0:
            unit = scatter(rng, root, index % 10 == 0)
        x, y = rng.uniform(-half, half), rng.uniform(near_y, far_y)
        fit, *points = fitted(root.matrix_world, x, y)
        assert degrees_off(fit.rotation, root.matrix_world, (0, front, 0)) < 3, (index, x, y)
        for point, expected in zip(points, surface, strict=True):
            miss = root.matrix_world.to_3x3() @ (point - Vector((x, *expected)))
            assert miss.length * unit < 0.05, (index, x, y, point, expected)


@pytest.mark.parametrize("path", REAL)
def test_fifty_clicks_on_real_furniture_give_one_seat(path):
    assert_clicks_fit(imported(path), 50, *REAL[path])


@pytest.mark.parametrize("name", OWN)
def test_clicks_on_open_backs_slats_armrests_and_slopes(name):
    boxes, *expected = OWN[name]
    assert_clicks_fit(build(name, *boxes), 10, *expected)


def surfaces(obj, clicks):
    """For each click, the rider's X, then the Y and Z of back and knee."""
    bpy.context.view_layer.update()
    fits = ((x, *fitted(obj.matrix_world, x, y)) for x, y in clicks)
    return np.array([(x + fit.surface.side_offset, *b.yz, *k.yz) for x, fit, b, k, _ in fits])


def test_a_pillow_to_one_side_puts_an_armchairs_rider_in_the_middle():
    chair = [((1, 0.7, 0.45), (0, 0, 0.225)), ((1, 0.15, 1), (0, 0.425, 0.5))]
    clicks = (-0.24, -0.2), (0.05, 0), (0.24, -0.1)
    assert surfaces(build("Plain", *chair), clicks)[:, 0] == near([-0.23, 0.05, 0.23], 0.025)
    pillow = (0.3, 0.15, 0.35), (0.35, 0.275, 0.625)
    found = surfaces(build("Padded", *chair, pillow, location=(3, 0, 0)), clicks)
    assert np.ptp(found[:, 1:], axis=0).max() < 0.02 and found[2, 0] == near(0, 0.02)


@pytest.mark.parametrize("size", [0.72, 1])
def test_a_double_bed_ends_at_its_pillows_even_between_them(size):
    frame = [((3, 3, 0.5), (0, 0, 0.25)), ((3, 0.2, 1), (0, 1.6, 0.5))]
    pillows = [((0.9, 0.7, 0.2), (x, 0.9, 0.6)) for x in (-0.75, 0.75)]
    bed = build("Bed", *frame, *pillows, scale=(size,) * 3)
    found = surfaces(bed, [(0, 0), (0.7, -1), (-1.4, 0.3), (0.1, 0.9)])
    assert np.abs(found[:, 1:] - (0.55, 0.5, -1.5, 0.5)).max() < 0.03


def test_the_backrests_lean_is_measured_from_the_cushion():
    fit, *_ = fitted(build("Bucket", *BUCKET).matrix_world, 0, 0)
    assert fit.surface.back_angle == near(90 + 20 - 10, 1)


def test_an_applied_rotation_and_the_scenes_unit_change_nothing(scene):
    scene.unit_settings.scale_length = 0.01
    build("Sofa", *SOFA, turn=37, scale=(100,) * 3)
    space = Matrix.Rotation(math.radians(37), 4, "Z") @ Matrix.Scale(100, 4)
    fit, back, knee, _ = fitted(space, 0.8, -0.3)
    assert degrees_off(fit.rotation, space) < 0.5
    assert (back.y, knee.y) == near((0.25, -0.45), 0.01)


def test_a_model_with_y_up_and_one_of_many_parts():
    lying = build("Chair", *CHAIR, rotation_euler=(math.pi / 2, 0, 0))
    lying.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X"))
    root = add("Sofa", location=(5, 0, 0), rotation_euler=(0, 0, 2))
    for box in SOFA:
        build("Part", box, parent=root)
    assert degrees_off(fitted(Matrix(), 0, 0)[0].rotation, Matrix()) < 0.5
    fit, back, *_ = fitted(root.matrix_world, 0.5, 0)
    assert degrees_off(fit.rotation, root.matrix_world) < 0.5 and back.y == near(0.25, 0.01)


def test_a_bench_faces_its_nearest_edge_and_a_corner_sofa_its_own_way():
    build("Bench", *BENCH)
    corner = Matrix.Translation(build("Corner", *CORNER_SOFA, location=(9, 0, 0)).location)
    for space, x, y, front in (
        (Matrix(), 0.9, -0.15, (0, -1, 0)),
        (Matrix(), 0.9, 0.15, (0, 1, 0)),
        (corner, 0.8, -0.2, (0, -1, 0)),
        (corner, -0.7, -1.7, (1, 0, 0)),
    ):
        assert degrees_off(fitted(space, x, y)[0].rotation, space, front) < 0.5


def test_an_armrest_moves_the_rider_aside_and_never_turns_it():
    build("Sofa", *SOFA)
    for x in (0.9, 1.05):
        fit, _, knee, _ = fitted(Matrix(), x, -0.1)
        assert degrees_off(fit.rotation, Matrix()) < 0.5 and knee.z == near(0.42, 0.01)
        assert 0.6 < x + fit.surface.side_offset < 0.75


def test_a_heading_and_a_preset_decide_what_is_measured():
    build("Bed", *BED)
    presets, furniture = installed("core.scenario.presets").BUILT_IN, installed("addon.furniture")
    fit, _, knee, _ = fitted(Matrix(), 0, 0, facing=Vector((1, 0, 0.3)))
    assert degrees_off(fit.rotation, Matrix(), (1, 0, 0)) < 0.01 and knee.x == near(0.475, 0.01)
    assert (
        155
        <= fitted(Matrix(), 0, 0, settings=presets["LYING"].settings)[0].surface.back_angle
        < 175
    )
    assert not fitted(Matrix(), 0, 0, settings=presets["DRIVER"].settings)[0].surface.sit_back
    for name in ("STANDING", "SADDLE"):
        at, settings = Vector((0, 0, 0.45)), presets[name].settings
        fit = furniture.measure_seat(bpy.context, bpy.data.objects["Bed"], at, settings=settings)
        assert fit.applied_to(settings) == settings


def test_in_a_cockpit_the_heels_are_on_its_floor():
    car = build("Car", *COCKPIT)
    fit, back, _, foot = fitted(Matrix(), 0.3, 0, top=1)
    assert degrees_off(fit.rotation, Matrix()) < 0.5
    assert (back.y, foot.z) == near((0.25, 0.3), 0.01) and -1 < foot.y < -0.5
    assert len(found_on(car)) == 1 and not clipping()


def test_find_seats_goes_by_shape_and_never_doubles():
    wanted = [(CHAIR, 1), (SOFA, 3), (BENCH, 3), (PARK_BENCH, 3), (STOOL, 1), (BED, 1), (BUCKET, 1)]
    wanted += [(boxes, 0) for boxes in NOT_SEATS.values()]
    models = [
        build(f"Thing {n}", *boxes, location=(6 * n, 0, 0), rotation_euler=(0, 0, n))
        for n, (boxes, _) in enumerate(wanted)
    ]
    made = found_on(*models)
    assert [len(model.children) for model in models] == [count for _, count in wanted]
    assert all(degrees_off(seat.matrix_world, seat.parent.matrix_world) < 0.5 for seat in made)
    assert {model.hitchpoint.kind for model in models if not model.children} == {"NONE"}
    assert found_on(*models) == [] and not clipping()
    assert len(found_on(build("Pew", *BENCH), width=0.45)) == 4
    assert found_on(build("coffeeTable", *BENCH, location=(0, 5, 0))) == []


def headings(made):
    return sorted(round(math.degrees(seat.matrix_world.to_euler().z)) for seat in made)


def test_a_corner_and_a_chaise_are_no_beds():
    corner = found_on(build("Sofa", *CORNER_SOFA))
    chaise = found_on(
        build("Thing", *SOFA, ((1, 0.9, 0.42), (0.45, -0.9, 0.21)), location=(9, 0, 0))
    )
    assert (headings(corner), headings(chaise)) == ([0, 0, 90, 90, 90], [0, 0, 0])
    assert {round(math.degrees(seat.hitchpoint.seat.back_angle)) for seat in seats()} == {90}
    assert not clipping()


@pytest.mark.parametrize("name", ["Thing", "bedBunk"])
def test_each_bunk_has_a_rider_with_its_head_on_the_pillow(name):
    made = found_on(build(name, *BUNK_BED))
    assert sorted(where(seat)[2] for seat in made) == near([0.45, 1.55], 0.01)
    assert headings(made) == [0, 0] and not clipping()
    assert all(155 < math.degrees(seat.hitchpoint.seat.back_angle) < 175 for seat in made)


def test_a_thin_pillow_with_no_headboard_still_has_the_head_on_it():
    [seat] = found_on(build("Bed", BED[0], ((0.6, 0.35, 0.05), (0, 0.8, 0.475))))
    assert where(seat)[1] + seat.hitchpoint.seat.back.y == near(0, 0.06)


def test_awkward_chairs_get_one_seat_that_is_clear():
    for n, boxes in enumerate((OFFICE_CHAIR, ROCKER, BAR_STOOL, RECLINER)):
        [seat] = found_on(build("Chair", *boxes, location=(3 * n, 0, 0)))
        assert headings([seat]) == [0] and where(seat)[2] > 0.4
    assert not clipping()


@pytest.mark.parametrize("turn", [0, 6, 37, 200])
def test_a_round_chair_faces_along_its_symmetry(turn):
    chair = build("Tub", *STOOL)
    for degrees in range(-105, 106, 15):
        stave = build("Stave", ((0.07, 0.02, 0.3), (0, 0.26, 0.6)), turn=turn + degrees)
        stave.parent = chair
    chair.data.transform(space := Matrix.Rotation(math.radians(turn), 4, "Z"))
    for x, y in ((0, 0), (0.15, 0.1), (-0.15, -0.15)):
        assert degrees_off(fitted(space, x, y)[0].rotation, space) < 1


def test_a_name_for_other_furniture_outweighs_a_seats():
    names = {"cabinetBed": 0, "sofa_table": 0, "chairDesk": 1, "kitchen stool": 1, "Microwave": 0}
    for n, (name, count) in enumerate(names.items()):
        assert len(found_on(build(name, *STOOL, location=(n, 0, 0)))) == count, name
    assert len(found_on(build("Table and chair", *CHAIR, location=(0, 3, 0)))) == 1


def test_a_baked_rider_leaves_a_found_seat_for_the_floor(scene):
    floor()
    [seat, *_] = found_on(build("Sofa", *SOFA, rotation_euler=(0, 0, 1)))
    ops.add_mannequin()
    rider = bpy.context.object
    rider.location = 4, 0, 0
    ops.add_cue(action="SIT", frame=2, subject=rider.name, target=seat.name)
    ops.add_cue(action="DETACH", frame=20, subject=rider.name)
    ops.bake()
    scene.frame_set(49)
    _, y, z = seat.parent.matrix_world.inverted() @ Vector(where(rider))
    assert -1.1 < y < -0.45 and z == near(0, 0.03)


def test_find_seats_on_a_real_pack_under_one_parent():
    counts = {path: 3 if "couch" in path else 1 for path in REAL if "omi" not in path}
    counts |= {"dungeon/wall.gltf.glb": 0, "dungeon/floor_tile_large.gltf.glb": 0}
    room, models = add("Room"), [imported(path) for path in counts]
    for n, model in enumerate(models):
        model.parent, model.location.x = room, 6 * n
        model.name = model.data.name = f"Thing {n}"
    found_on(room)
    assert [len(model.children) for model in models] == list(counts.values())
    assert not clipping()


def test_chairs_against_their_table_are_each_a_model():
    room = add("Dining", rotation_euler=(0, 0, 0.4))
    table = build("Table", *NOT_SEATS["table"], parent=room)
    places = {"Chair": (0, 0.6, 0), "Chair.001": (0, -0.6, 3), "Stool": (0.9, 0, -1.3)}
    for name, (x, y, turn) in places.items():
        boxes = STOOL if name == "Stool" else CHAIR
        build(name, *boxes, parent=room, location=(x, y, 0), rotation_euler=(0, 0, turn))
    made = found_on(room, table)
    assert sorted(seat.parent.name for seat in made) == list(places)
    assert all(degrees_off(seat.matrix_world, seat.parent.matrix_world) < 0.5 for seat in made)


def test_a_click_leaves_the_seat_there_and_measures_it_unless_told_not_to():
    build("Sofa", *SOFA)
    seat, plain = click(Matrix(), 0.4, -0.1), click(Matrix(), -0.4, -0.1, fit=False)
    assert where(seat) == near((0.4, -0.1, 0.42), 1e-4)
    assert seat.hitchpoint.seat.knee[:] == near((0, -0.35, 0), 0.01)
    assert not plain.hitchpoint.seat.sit_back and plain.hitchpoint.seat.back.y == near(0.12)


def test_find_seats_on_collection_instances():
    kit, chair = bpy.data.collections.new("Kit"), build("Chair", *CHAIR)
    bpy.context.scene.collection.objects.unlink(chair)
    kit.objects.link(chair)
    instancing = {"instance_type": "COLLECTION", "instance_collection": kit}
    copies = [add("Copy", None, (n, 0, 0), rotation_euler=(0, 0, n), **instancing) for n in (1, 3)]
    made = found_on(*copies)
    assert [seat.parent for seat in made] == copies and found_on(*copies) == []
    assert all(degrees_off(seat.matrix_world, seat.parent.matrix_world) < 0.5 for seat in made)


def test_a_seat_that_clips_is_listed_and_fitting_mends_it():
    sofa = body(build("Sofa", *SOFA), "STATIC", "MESH")
    seat = point("Seat", sofa, (0, 0.1, 0.44), rotation_euler=(0.1, 0, 0.2))
    [problem] = clipping()
    assert (problem.subject, problem.fix) == ("Seat", "Fit Seat") and "shins" in problem.text
    ops.fix_problem(index=0)
    assert not clipping() and degrees_off(seat.matrix_world, Matrix()) < 0.01
    assert where(seat) == near((0, 0.1, 0.42), 1e-3)
    sofa.scale = 1, 1.2, 1.5
    select(sofa)
    ops.fit_seats()
    assert seat.hitchpoint.seat.foot[:] == near((0, -0.66, -0.63), 0.01)
    seat.rotation_euler.z = 1
    select(seat)
    back = seat.matrix_world.col[1].xyz
    ops.fit_seats(keep_heading=True)
    assert seat.matrix_world.col[1].xyz.angle(back) < 1e-3 < seat.matrix_world.to_euler().z
    seat.location.x = 9
    with pytest.raises(RuntimeError, match='"Seat" has no cushion under it'):
        ops.fit_seats()


def test_the_check_tries_the_sitter_and_offers_no_fix_that_fails(scene):
    found_on(build("Car", *COCKPIT))
    ops.add_mannequin(height=2.6)
    scene.hitchpoint.overlay.sitter = bpy.context.object
    [problem] = clipping()
    assert 'head of "Mannequin"' in problem.text and not problem.fix
    seats()[0].hitchpoint.seat.max_scale = 0.65
    assert not clipping()
