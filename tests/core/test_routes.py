"""Walks that find their way round things, and how every walk ends."""

from builders import *
from route_levels import *

from hitchpoint.core import Scenario
from hitchpoint.core.recording.walks import walks_of

ACROSS = [((-4, 0, 0), (4, 0, 0))]


def walked(recording, name="a"):
    steps = np.diff(recording.tracks[name].position[:, :2], axis=0)
    return np.linalg.norm(steps, axis=1).sum()


def end_of(recording, name="a"):
    return recording.tracks[name].position[-1]


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.parametrize(
    ("size", "turn", "as_mesh", "rate"),
    [(1, 0, False, 60), (0.3, 37, True, 24), (4, 200, True, 60)],
)
def test_it_takes_nearly_the_shortest_way(name, size, turn, as_mesh, rate):
    level = LEVELS[name]
    trips = [(level.start, level.goal)]
    recording = simulate(crossing(level.boxes, trips, level.length, size, turn, as_mesh, rate))
    assert endings(recording) == [("arrive", "a", None)]
    assert end_of(recording) == near(placed(level.goal, size, turn), 0.03 * size)
    assert walked(recording) < 1.25 * level.length * size
    assert recording.problems == []


@pytest.mark.parametrize(
    ("boxes", "obstacles"),
    [
        ({**FLOOR, **room(4, 0, 1.5)}, {"west", "east", "south", "north"}),
        ({**FLOOR, **room(-4, 0, 1.5)}, {"west", "east", "south", "north"}),
        ({"floor": wall(-6, -4, 6, 4, 1, -1), **partition(0.5)}, {"left", "right"}),
    ],
    ids=["shut out", "shut in", "narrow gap"],
)
def test_with_no_way_it_stops_and_names_the_obstacle(boxes, obstacles):
    recording = simulate(crossing(boxes, ACROSS, 9))
    [(ending, _, obstacle)] = endings(recording)
    assert ending == "blocked" and obstacle in obstacles
    assert f'no way past body "{obstacle}"' in told(recording)[0]
    assert recording.tracks["a"].velocity[-1] == near((0, 0, 0), 1e-3)


def test_it_stops_short_of_a_chasm():
    recording = simulate(crossing(BANKS, ACROSS, 6))
    assert [each[0] for each in endings(recording)] == ["blocked"]
    assert end_of(recording)[0] < -1 and end_of(recording)[2] == near(0, 0.02)


def test_a_straight_walk_into_a_wall_says_to_turn_on_avoid():
    recording = simulate(crossing(LEVELS["thin wall"].boxes, ACROSS, 6, avoid=False))
    assert endings(recording) == [("blocked", "a", "wall")]
    assert "turn on Avoid" in told(recording)[0]
    assert abs(end_of(recording)[1]) < 0.01


@pytest.mark.parametrize("boxes", [{}, corridor(1.6), corridor(0.9), partition(0.9, 0)])
def test_two_who_meet_head_on_both_arrive(boxes):
    trips = [((-4, 0, 0), (4, 0, 0)), ((4, 0, 0), (-4, 0, 0))]
    recording = simulate(crossing({**FLOOR, **boxes}, trips, 20))
    assert sorted(endings(recording)) == [("arrive", "a", None), ("arrive", "b", None)]
    apart = recording.tracks["a"].position - recording.tracks["b"].position
    assert np.linalg.norm(apart, axis=1).min() > 0.57
    assert apart[-1] == near((8, 0, 0), 0.05)


def test_a_ring_of_people_swaps_sides():
    places = [placed((4, 0, 0), turn=45 * n) for n in range(8)]
    trips = list(zip(places, places[4:] + places[:4], strict=True))
    recording = simulate(crossing(FLOOR, trips, 14))
    assert [each[0] for each in endings(recording)] == ["arrive"] * 8
    for name, (_, goal) in zip("abcdefgh", trips, strict=True):
        assert end_of(recording, name) == near(goal, 0.03)


def test_two_groups_get_through_one_door():
    trips = [((-4 * side, y, 0), (5 * side, y, 0)) for side in (1, -1) for y in (-1.5, 0, 1.5)]
    recording = simulate(crossing({**FLOOR, **partition(1, 0)}, trips, 22))
    assert [each[0] for each in endings(recording)] == ["arrive"] * 6


def test_it_waits_for_a_gate_that_opens():
    def lifting(time):
        return (0, 0, 1.25 + min(max(time - 3.5, 0) * 3, 3)), (0, 0, 0, 1)

    gate = driven("gate", box(0.1, 1.2, 2.5), lifting, 10)
    boxes = {"floor": wall(-6, -3, 6, 3, 1, -1), **corridor(1.2, 1)}
    recording = simulate(crossing(boxes, ACROSS, 10, bodies=[gate]))
    assert endings(recording) == [("arrive", "a", None)]


def test_it_lets_a_vehicle_pass():
    cart = driven("cart", box(1.5, 3, 1.5), gliding((0, 2, 0), (0, -6, 0.8)), 10)
    recording = simulate(crossing(FLOOR, ACROSS, 10, bodies=[cart]))
    assert story(recording) == [("arrive", "a", None)]
    beyond = np.abs(recording.tracks["a"].position - recording.tracks["cart"].position)[:, :2]
    assert np.linalg.norm(np.maximum(beyond - (0.75, 1.5), 0), axis=1).min() > 0.31


def test_it_goes_round_a_loose_crate_without_moving_it():
    crate = {"name": "crate", "shape": box(0.8), "position": (0, 0, 0.4), "mass": 5}
    recording = simulate(crossing(FLOOR, ACROSS, 8, bodies=[crate]))
    assert endings(recording) == [("arrive", "a", None)]
    assert end_of(recording, "crate") == near((0, 0, 0.4), 0.005)


def test_it_finds_its_way_on_a_moving_deck():
    parts = [box(12, 6, 0.4, position=(0, 0, -0.2)), box(0.2, 3, 2, position=(0, 0, 1))]
    ship = driven("ship", {"type": "compound", "shapes": parts}, gliding((1, 3, 0)), 10)
    recording = run(
        10,
        bodies=[ship],
        characters=[{"name": "a", "position": (-4, 0, 0)}],
        seats=[{"name": "helm", "body": "ship", "position": (4, 0, 0)}],
        cues=[cue(0.5, "walk_to", "a", "helm", avoid=True)],
    )
    assert endings(recording) == [("arrive", "a", "helm")]
    assert end_of(recording) - end_of(recording, "ship") == near((4, 0, 0), 0.05)


def test_a_walk_that_is_refused_is_not_listed():
    fields = crossing(FLOOR, ACROSS, 2)
    fields["cues"] = [cue(0, "attach", "a", "floor"), *fields["cues"], cue(1, "detach", "a")]
    scenario = Scenario.from_dict(fields)
    recording = simulate(scenario)
    assert events(recording, "refused") and walks_of(scenario, recording) == []


def test_a_walk_that_is_replaced_has_no_ending_and_each_is_listed():
    fields = crossing({**FLOOR, **room(4, 0, 1)}, [((-4, 0, 0), (-4, 9, 0))], 12)
    fields["cues"].append(cue(1, "walk_to", "a", position=(4, 0, 0), avoid=True))
    scenario = Scenario.from_dict(fields)
    recording = simulate(scenario)
    assert [each[0] for each in endings(recording)] == ["blocked"]
    first, second = walks_of(scenario, recording)
    assert (first.is_blocked, second.is_blocked) == (False, True)
    assert first.points[0] == near((-4, 0, 0), 0.02) and first.points[-1] == near(second.points[0])
    assert second.points[-1] == near(end_of(recording), 0.05)
