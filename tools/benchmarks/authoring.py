"""The viewport's redraw with 2,000 points, in a real window, a small ride's re-bake, and markers."""

from installed import kit, module, ops, start

from . import Result, in_window, seconds
from .rides import train

_FRAMES = 481


def _redraw() -> list[Result]:
    on, off, worked = in_window("redraw.py", "REDRAW")
    return [
        Result(
            "Redraw with the overlay and panels ÷ without",
            on / off,
            f"{on * 1000:.0f} ms against {off * 1000:.0f} ms",
            at_most=1.25,
        ),
        Result("Values worked out again in 40 such redraws", worked, "nothing changed", at_most=0),
    ]


def _markers(count: int) -> float:
    """Shows that many cues' markers, sets each cue's frame, drags each marker, and hides them."""
    start()
    scene, sync = kit.scene(), module("addon.properties.markers").sync
    data, crate = scene.hitchpoint, kit.box("Crate", (1, 1, 1), (0, 0, 0), "wood")
    for number in range(count):
        cue = data.cues.add()
        cue.action, cue.frame, cue.subject = "PUSH", number, crate

    def edit() -> None:
        data.show_markers = True
        for cue in data.cues:
            cue.frame += 1
        for marker in scene.timeline_markers:
            marker.frame += 1
        sync(scene)
        data.show_markers = False

    return min(seconds(edit) for _ in range(5))


def _many_markers() -> Result:
    few, many = _markers(500), _markers(1500)
    detail = f"{many * 1000:.0f} ms against {few * 1000:.0f} ms"
    return Result("Editing 1,500 cues' markers ÷ 500", many / few, detail, at_most=4.5)


def run() -> list[Result]:
    start()
    cars = train(_FRAMES, riders=8)
    ops.bake()
    taken = []
    for _ in range(3):
        cars[0].delta_location.z += 0.01  # So that nothing of the last bake can be used.
        taken.append(seconds(ops.bake))
    length = (_FRAMES - 1) / 24
    detail = f"{min(taken):.2f} s for {length:.0f} s"
    return [
        Result(
            "Real time ÷ re-baking 10 bodies and 8 riders", length / min(taken), detail, at_least=25
        ),
        _many_markers(),
        *_redraw(),
    ]
