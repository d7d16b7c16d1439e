import math

from builders import *
from hypothesis import given, settings
from hypothesis import strategies as st

from hitchpoint.core import Scenario
from hitchpoint.core.simulation.play import Play

PLAYGROUND = {
    "world": {"duration": 6},
    "bodies": [
        ground(),
        driven("table", box(1, 1, 0.3), lambda time: ((1.5, -1, 0), about_z(time)), duration=6),
        *(
            {"name": f"crate {n}", "shape": box(0.5), "position": (0, -1.2, 0.25 + n / 2)}
            for n in range(4)
        ),
    ],
    "characters": [{"name": "player"}],
    "seats": [{"name": "seat", "body": "table", "position": (0, 0, 0.6), "enter_distance": 3}],
    "grabbers": [{"name": "hand", "parent": "player"}],
    "cues": [cue(1, "push", "crate 3", impulse=(0, -1, 0))],
}
AXIS, ANGLE = st.sampled_from([-1, 0, 1]), st.floats(-0.7, 0.7)
MOVES = st.tuples(AXIS, AXIS, ANGLE, ANGLE, st.sampled_from(["jump", "use", "hold", "throw"]))


def test_look_turns_the_character_and_aims_its_grabber_however_it_walks():
    world = world_with(ground())
    walker = world.add_character()
    hand = world.add_grabber(parent=walker)
    walker.look((1, 0, 1))
    walker.walk((0, 1, 0))
    world.step(30)
    ahead = np.subtract(hand.hold_point.position, hand.position)
    assert ahead == near((math.sqrt(0.5), 0, math.sqrt(0.5))) and walker.position[1] > 0.4
    assert degrees_between(walker.rotation, about_z(math.pi / 2)) < 1e-3
    walker.walk_to((0, 5, 0))
    world.step(60)
    assert np.subtract(hand.hold_point.position, hand.position) == near((0, 1, 0), 1e-3)


@settings(max_examples=15)
@given(st.lists(MOVES, min_size=6, max_size=12), st.sampled_from([24, 29.97, 120]))
def test_any_take_bakes_to_the_same_bits(moves, fps):
    scenario = Scenario.from_dict(PLAYGROUND)
    play = Play(scenario, "player", "hand", fps)
    play.controls.wishes.append("hold")
    for forward, left, turn, pitch, wish in moves:
        for _ in range(23):
            play.step()
            play.controls.aim(turn / 23, pitch / 23)
        play.controls.forward, play.controls.left = forward, left
        play.controls.wishes.append(wish)
    play.stop()
    cues = [
        *(each for _, each in play.steering),
        *scenario.cues,
        *(each for _, each in play.actions),
    ]
    baked = simulate(scenario.merged(scenario, {"cues": cues}))
    assert ("grab", "hand", "crate 3") in story(baked) and not events(baked, "refused")
    for name, track in baked.tracks.items():
        assert tuple(track.position[play.world.tick]) == play.world[name].position, name
