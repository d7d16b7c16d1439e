"""Adopting a model's own entrance and exit empties."""

from furniture import *
from scenes import *


def test_entrances_and_exits_go_to_the_nearest_seats():
    cart = body(cube("Cart"), "KINEMATIC")
    left, right = (add(f"seat {x}", None, (x, 0, 0.5), cart) for x in (0.3, -0.3))
    places = {
        "Entrance.L": (1, 0, 0),
        "exit_r": (-1.2, 0, 0),
        "entrance_r": (-1, 0, 0),
        "Exit Sign": (40, 0, 0),
    }
    empties = [add(name, None, at) for name, at in places.items()]
    select(cart)
    ops.adopt_empties()
    for seat, empty in zip((left, right), empties, strict=False):
        settings = seat.hitchpoint.seat
        assert (settings.restore_mode, settings.restore_reference) == ("EXIT_POINT", empty)
        assert empty.parent == cart and where(empty) == near(places[empty.name])
    assert right.hitchpoint.seat.entry == empties[2]
    assert [empty.parent for empty in empties[2:]] == [cart, None]


def test_the_cars_own_entrances_are_adopted():
    imported("car.glb")
    select(bpy.data.objects["body"])
    ops.adopt_empties()
    exits = {seat.name: seat.hitchpoint.seat.restore_reference.name for seat in seats()}
    assert exits == {f"seat_{n}": f"entrance_{n}" for n in range(1, 5)}
    select(*seats())
    ops.fit_seats()
    assert all(degrees_off(seat.matrix_world, Matrix()) < 3 for seat in seats())
    assert all(90 < math.degrees(seat.hitchpoint.seat.back_angle) < 115 for seat in seats())
    assert found_on(bpy.data.objects["body"]) == []
