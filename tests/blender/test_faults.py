"""A fault at any stage leaves the scene, the last preview and the old file as they were."""

import os
import signal
import sys

import pytest
from builders import near
from scenes import *


def panic(*_, **__):
    """A real one: the engine can't put a compound in a compound."""
    rp = sys.modules["rapier3d"]
    part = rp.SharedShape.compound([(rp.Isometry3((0, 0, 0)), rp.SharedShape.ball(1))])
    rp.SharedShape.compound([(rp.Isometry3((0, 0, 0)), part)])


def out_of_memory(*_, **__):
    raise MemoryError


@pytest.mark.parametrize(
    ("module", "owner", "name", "skip", "fault", "words"),
    [
        ("addon.scene.fitting", "", "fit", 1, out_of_memory, "Out of memory"),
        ("addon.reading.paths", "", "scratch_scene", 0, out_of_memory, "Out of memory"),
        (
            "core.physics.colliders",
            "",
            "build",
            1,
            panic,
            'failed while building the shape of body "',
        ),
        (
            "core.physics.capsule",
            "CharacterProxy",
            "sweep",
            20,
            panic,
            "Frame .*the physics engine failed",
        ),
        (
            "core.simulation.characters.character",
            "Character",
            "detach",
            0,
            panic,
            'detach cue for "Rider"',
        ),
        ("core.simulation.recorder", "Recorder", "finish", 0, out_of_memory, "Out of memory"),
        ("addon.preview.clips", "", "write_curves", 2, out_of_memory, "Out of memory"),
        ("addon.preview.links", "", "_drive_influence", 1, out_of_memory, "Out of memory"),
    ],
)
def test_a_fault_in_a_bake(scene, monkeypatch, module, owner, name, skip, fault, words):
    _, seat, rider = turntable_ride()
    ops.add_mannequin()
    ops.add_cue(action="SIT", frame=30, target="Seat")
    ops.bake()
    installed("addon.bake.baking").last_run.clear()
    installed("addon.reading.scenario")._shapes.clear()
    seat.location.x = 3
    before, was = snapshot(), where(rider, 20)
    scene.frame_set(1)
    holder = getattr(installed(module), owner) if owner else installed(module)
    real, calls = getattr(holder, name), []

    def faulty(*given, **named):
        calls.append(1)
        return (fault if len(calls) == skip + 1 else real)(*given, **named)

    monkeypatch.setattr(holder, name, faulty)
    with pytest.raises(RuntimeError, match=words):
        ops.bake()
    assert snapshot() == before and where(rider, 20) == near(was)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize("name", ["export_attachments", "export_scenario", "export_ride_report"])
def test_a_write_that_runs_out_of_room_leaves_the_old_file(tmp_path, name):
    import resource

    turntable_ride()
    ops.bake()
    path = tmp_path / "déjà vu.html"
    path.write_text("old")
    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    write = installed("core.files").write_texts

    def cramped(*given):
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
        try:
            write(*given)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with (
        pytest.MonkeyPatch.context() as patch,
        pytest.raises(RuntimeError, match="Can't write"),
    ):
        patch.setattr(installed("core.files"), "write_texts", cramped)
        getattr(ops, name)(filepath=str(path))
    signal.signal(signal.SIGXFSZ, handler)
    assert os.listdir(tmp_path) == [path.name] and path.read_text() == "old"
