"""A run that reuses an earlier one's shapes, and crowds of joints that can't break."""

from builders import *

from hitchpoint.core import Scenario, simulate
from hitchpoint.core.caching import Cache
from hitchpoint.core.recording.playback import Playback
from hitchpoint.core.simulation.runner import Run


def test_a_cache_keeps_only_what_was_last_asked_for():
    cache, made = Cache(), []
    for keys in ("ab", "b", "ab"):
        for key in keys:
            cache.get(key, lambda key=key: made.append(key))
        cache.sweep()
    assert made == ["a", "b", "a"]


def tiles(gap, size=0.4):
    """A box slides from one tile to the next, whose seam is smoothed only if they are flush."""
    tile = {"motion": "static", "shape": box(2, 2, 0.2), "friction": 0.1}
    return Scenario.from_dict(
        {
            "world": {"duration": 1},
            "bodies": [
                {**tile, "name": "first", "position": (0, 0, -0.1)},
                {**tile, "name": "second", "position": (2 + gap, 0, -0.1)},
                {
                    "name": "box",
                    "shape": box(size),
                    "position": (0, 0, size / 2),
                    "friction": 0.1,
                    "linear_velocity": (3, 0, 0),
                },
            ],
        }
    )


def test_each_run_gives_the_same_bits_whatever_came_before():
    earlier = None
    for scenario in (tiles(0.5), tiles(0), tiles(0), tiles(0, size=0.3), tiles(0.5)):
        earlier = Run(scenario, earlier)
        assert list(earlier)
        assert np.array_equal(
            earlier.recording.tracks["box"].position, simulate(scenario).tracks["box"].position
        )


@pytest.mark.parametrize("rate", [24, 60, 240])
def test_a_crowd_of_chains_holds_together_and_reads_its_weight(rate):
    world, links = world_with(rate=rate), 5
    world.add_body(name="beam", motion="static", shape={"type": "none"})
    for chain in range(20):
        above, at = "beam", (chain, 0, 0)
        for link in range(links):
            name, place = f"{chain} {link}", (chain, 0, -0.25 - link / 2)
            swing = (0, 2.0 * (chain > 0), 0)
            world.add_body(
                name=name,
                shape=box(0.1, 0.1, 0.4),
                position=place,
                mass=1 + link,
                linear_velocity=swing,
            )
            world.add_socket(body=above, position=at, polarity="female", type=name)
            joint = {"polarity": "male", "type": name, "connection_type": "point"}
            world.add_socket(name=f"pin {name}", body=name, position=(0, 0, 0.25), **joint)
            above, at = name, (0, 0, -0.25)
    world.step(rate)
    assert world.context.physics.joints.are_a_crowd
    gaps = [math.dist(each.male.position, each.female.position) for each in world.connections]
    assert len(gaps) == 100 and max(gaps) < 1e-3
    [top] = (each for each in world.connections if each.male.name == "pin 0 0")
    assert top.joint.load[0] == near(15 * 9.81, 1.5)


def test_many_are_sampled_at_once_as_they_are_one_by_one():
    bodies = [
        {"name": name, "shape": box(0.2), "position": (x, 0, 0), "angular_velocity": (x, 20, 3)}
        for x, name in enumerate(("a", "b", "doomed"))
    ]
    cues = [{"time": 0.5, "do": "destroy", "subject": "doomed"}]
    recording = simulate({"world": {"duration": 1}, "bodies": bodies, "cues": cues})
    playback = Playback(recording, np.arange(25) / 24)
    found = playback.sample_free(["a", "b", "doomed"])
    assert list(found) == ["a", "b"]
    for name, samples in found.items():
        for field, values in vars(playback.sample(name, {})).items():
            assert np.allclose(getattr(samples, field), values, atol=1e-12)
