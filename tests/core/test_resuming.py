"""A run that starts from a checkpoint gives the same bits as one from the start."""

import pytest
from builders import *

from hitchpoint.core import Scenario
from hitchpoint.core.simulation.runner import Run


def busy(*cues):
    """Something of everything is under way at each checkpoint."""
    hanging = [
        {"name": f"link {n}", "shape": box(0.3), "position": (6 + 0.5 * n, 0, 4)} for n in (1, 2, 3)
    ]
    crates = [
        {"name": f"crate {n}", "shape": box(0.4), "position": (1 + n / 9, n / 7, 1 + n / 2)}
        for n in range(10)
    ]
    pins = [
        {
            "node": "left_hand",
            "filters": [{"type": "pin", "place": {"body": None}}, {"type": "smooth"}],
        }
    ]
    return Scenario.from_dict(
        {
            "world": {"duration": 18},
            "bodies": [
                ground(),
                driven("table", box(6, 6, 0.4), turning(0.6), duration=18),
                fixed("beam", position=(6, 0, 4)),
                fixed("hill", mesh(((2, 2, 0.4), (-8, 0, 0)))),
                {"name": "ball", "shape": ball(0.2), "position": (0, 7, 1.68), "gravity_factor": 0},
                {"name": "doomed", "shape": ball(0.2), "position": (9, 9, 1)},
                *hanging,
                *crates,
            ],
            "characters": [{"name": "rider"}, {"name": "walker", "position": (0, 8, 0)}],
            "seats": [
                {
                    "name": "seat",
                    "body": "table",
                    "position": (-2, 0, 1),
                    "restore_mode": "relative",
                    "filters": pins,
                }
            ],
            "sockets": [
                *mated(
                    "beam", "link 1", on_part=(-0.5, 0, 0), connection_type="point", max_force=900
                ),
                *mated("link 1", "link 2", on_part=(-0.5, 0, 0)),
                *mated(
                    "link 2",
                    "link 3",
                    on_part=(-0.5, 0, 0),
                    connection_type="hinge",
                    hinge_limits=(-9, 9),
                ),
            ],
            "grabbers": [{"name": "hand", "parent": "walker"}],
            "cues": [
                cue(0, "sit", "rider", "seat"),
                cue(0, "grab", "hand"),
                cue(1, "walk", "walker", velocity=(-0.7, -0.7, 0)),
                cue(2, "destroy", "doomed"),
                *cues,
            ],
        }
    )


def finished(scenario, earlier=None, checkpoints=True):
    run = Run(scenario, earlier, checkpoints)
    list(run)
    return run


@pytest.fixture(scope="module")
def first():
    run = finished(busy(cue(17, "detach", "rider")))
    assert ("grab", "hand", "ball") in story(run.recording)
    return run


@pytest.mark.parametrize(
    ("time", "resumed"), [(16.5, 971), (970 / 60, 865), (10, 541), (5, 271), (3, 0)]
)
def test_a_changed_cue_resumes_from_before_it(first, time, resumed):
    changed = busy(
        cue(time, "detach", "rider"),
        cue(time, "drop", "hand"),
        cue(time, "disconnect", "link 2>link 1"),
    )
    before, run = first.recording.to_dict(), finished(changed, first)
    assert run.resumed_at == resumed
    assert run.recording.to_dict() == finished(changed, checkpoints=False).recording.to_dict()
    assert first.recording.to_dict() == before


def test_a_resumed_run_can_be_resumed(first):
    second = finished(busy(cue(13, "detach", "rider")), first)
    third = finished(first.scenario, second)
    assert third.resumed_at == 757 and third.recording.to_dict() == first.recording.to_dict()


def test_any_other_change_starts_again(first):
    data = first.scenario.to_dict()
    data["bodies"][1]["track"]["positions"][-1][0] += 1e-9
    assert finished(Scenario.from_dict(data), first).resumed_at == 0
    data = first.scenario.to_dict()
    data["bodies"][3]["shape"]["vertices"][5][2] += 0.01
    assert not Scenario.from_dict(data).differs_only_in_cues(first.scenario)
