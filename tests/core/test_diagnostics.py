"""What is reported, and doesn't pass in silence."""

import pytest
from builders import *

from hitchpoint.core import Scenario, find_problems


def crate(name="crate", position=(0, 0, 2), **fields):
    return {"name": name, "shape": box(), "position": position, **fields}


@pytest.mark.parametrize("gravity", [(0, 0, -G), (G, 0, 0)])
@pytest.mark.parametrize("motion", ["static", "kinematic"])
def test_a_body_that_falls_past_all_the_scenery_is_reported(motion, gravity):
    shelf = {"name": "shelf", "motion": motion, "shape": box(), "position": [0, 5, 0]}
    [(subject, message)] = run(1.1, gravity=gravity, bodies=[shelf, crate()]).problems
    assert subject == "crate" and "falls past all the scenery" in message


def test_with_no_scenery_it_says_so_and_counts_a_crowd():
    messages = told(run(2.5, bodies=[crate(f"c{i}", (2 * i, 0, 0)) for i in range(20)]))
    assert len(messages) == 6 and "nothing to land on" in messages[0]
    assert "(and 14 more)" in messages[-1]


def test_what_lands_lower_down_or_hangs_or_floats_is_not():
    bodies = [
        fixed("beam", box(), position=[9, 0, 0]),
        crate("bob", (9, 9, 0)),
        crate("balloon", (-9, 0, -20), gravity_factor=0, linear_velocity=[0, 0, -1]),
    ]
    sockets = mated("beam", "bob", on_part=(0, -9, 0), connection_type="point")
    assert told(run(3, bodies=bodies, sockets=sockets)) == []
    assert told(run(3, bodies=[bodies[0], ground(position=[0, 0, -30]), crate()])) == []


@pytest.mark.parametrize("count", [2, 2000])
def test_copies_in_one_place_are_reported_before_the_run_and_in_it(count):
    copies = [crate(f"c{i}", (i % 3 * 0.01, 0, 2), rotation_euler=[0, 0, i]) for i in range(count)]
    scenario = Scenario.from_dict({"world": {"duration": 0.2}, "bodies": [ground(), *copies]})
    [problem] = find_problems(scenario)
    assert 'in the same place as "c0"' in problem.message
    recording = simulate(scenario)
    assert recording.problems == [problem]
    moved = sum(bool(track.velocity.any()) for track in recording.tracks.values())
    assert moved == min(count, 8)


def test_neighbours_nested_parts_and_other_layers_are_not_copies():
    sheets = [
        {"name": f"s{i}", "shape": box(1, 1, 0.002), "position": [0, 0, i * 0.002]}
        for i in range(9)
    ]
    bodies = [
        *sheets,
        crate("a"),
        crate("other layer", layers=[1]),
        crate("ring"),
        crate("small", shape=box(0.2)),
    ]
    sockets = mated("a", "ring", connection_type="hinge", collision=False)
    assert find_problems(Scenario.from_dict({"bodies": bodies, "sockets": sockets})) == []


@pytest.mark.parametrize("motion", ["dynamic", "kinematic"])
@pytest.mark.parametrize(("hollow", "layer", "count"), [(0, 0, 1), (1, 0, 0), (0, 1, 0)])
def test_a_body_that_starts_inside_another_is_reported(hollow, layer, count, motion):
    tray = {"type": "compound", "shapes": [box(2, 2, 0.1, position=[0, 0, z]) for z in (-1, 1)]}
    car = crate("car", motion=motion, shape=tray if hollow else hull(2, 2, 2))
    messages = told(run(0.1, bodies=[car, crate("bag", shape=box(0.3), layers=[layer])]))
    assert ['"bag" starts inside the shape of "car"' in each for each in messages] == [True] * count


def test_a_push_with_no_impulse_is_reported():
    cues = [{"time": 0, "do": "push", "subject": "a", "impulse": (0, 0, z)} for z in (0, 0, 1)]
    scenario = Scenario.from_dict({"bodies": [{"name": "a", "shape": box(1)}], "cues": cues})
    assert [problem.message for problem in find_problems(scenario)] == [
        'a push cue for "a" has no impulse, so it does nothing; set its Impulse'
    ]
