"""Inside Blender: installs the zip, then runs `script.steps`, a generator that yields to let Blender work.

Its events go through Blender's own keymaps, gizmos and buttons, as a mouse's would.
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

bpy: Any = importlib.import_module("bpy")
Vector: Any = importlib.import_module("mathutils").Vector
Steps = Iterator[None]
Pixel = Sequence[float]
MODULE = "bl_ext.user_default.hitchpoint"


def installed(name: str) -> Any:
    return importlib.import_module(f"{MODULE}.{name}")


class Window:
    def __init__(self) -> None:
        self.pointer = (800, 500)

    @property
    def window(self) -> Any:
        return bpy.context.window_manager.windows[0]

    def area(self, sort: str = "VIEW_3D") -> Any:
        return next(area for area in self.window.screen.areas if area.type == sort)

    def region(self, sort: str = "WINDOW", area: str = "VIEW_3D") -> Any:
        return next(region for region in self.area(area).regions if region.type == sort)

    def context(self, area: str = "VIEW_3D") -> Any:
        return bpy.context.temp_override(
            window=self.window, area=self.area(area), region=self.region(area=area)
        )

    def call(self, operator: Any, how: str = "EXEC_DEFAULT", **options: Any) -> Steps:
        """Runs an operator as its button would, with an undo step."""
        with self.context():
            operator(how, True, **options)
        yield from self.wait()

    def find(self, *labels: str) -> Any:
        """Returns the first button or field on our panels whose labels end with these."""
        with self.context():
            items = importlib.import_module("screen").shown(installed("panels").CLASSES)
        found = [item for item in items if item.path[-len(labels) :] == labels]
        assert found, f"{' > '.join(labels)} isn't on the screen"
        return found[0]

    def button(self, *labels: str, **options: Any) -> Steps:
        """Runs the button that has these labels now, and waits for any bake that it starts."""
        item = self.find(*labels)
        print("PRESSED", " > ".join(labels), flush=True)
        yield from self.call(item.operator, "INVOKE_DEFAULT", **vars(item.options), **options)
        yield from self.until(lambda: not bpy.context.window_manager.hitchpoint.baking)

    def fill(self, *labels: str, value: object) -> Steps:
        """Sets the field that has these labels now."""
        item = self.find(*labels)
        setattr(item.group, item.name, value)
        yield from self.wait()

    def events(self) -> dict[str, int]:
        """Returns the last frame of each type of event in a bake, which must have had no warning."""
        data = self.window.scene.hitchpoint
        print(*(f"EVENT {each.frame} {each.text}" for each in data.events), sep="\n")
        assert not data.messages, [each.text for each in data.messages]
        return {each.type: each.frame for each in data.events}

    def wait(self, seconds: float = 0.0) -> Steps:
        end = time.monotonic() + seconds
        for _ in range(3):
            yield
        while time.monotonic() < end:
            yield

    def until(self, condition: Callable[[], object], seconds: float = 120) -> Steps:
        end = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > end:
                raise TimeoutError(f"gave up after {seconds} s")
            yield

    def send(self, sort: str, value: str = "NOTHING", **keys: Any) -> Steps:
        self.window.event_simulate(sort, value, x=self.pointer[0], y=self.pointer[1], **keys)
        yield from self.wait()

    def move(self, to: Pixel, **keys: Any) -> Steps:
        for nudge in (1, 0):
            self.pointer = round(to[0]) + nudge, round(to[1])
            yield from self.send("MOUSEMOVE", **keys)

    def press(self, key: str, **keys: Any) -> Steps:
        typed = {"unicode": key[-1]} if key.startswith("NUMPAD_") and key[-1].isdigit() else {}
        yield from self.send(key, "PRESS", **typed, **keys)
        yield from self.send(key, "RELEASE", **keys)

    def click(self, at: Pixel, **keys: Any) -> Steps:
        yield from self.move(at)
        yield from self.press("LEFTMOUSE", **keys)

    def drag(self, start: Pixel, end: Pixel, release: bool = True) -> Steps:
        yield from self.move(start)
        yield from self.send("LEFTMOUSE", "PRESS")
        for share in (0.3, 0.6, 1):
            yield from self.move([a + (b - a) * share for a, b in zip(start, end, strict=True)])
        if release:
            yield from self.send("LEFTMOUSE", "RELEASE")

    def pixel(self, point: Sequence[float]) -> Pixel:
        """Where a point in the world is in the window."""
        region = self.region()
        x, y, _, w = region.data.perspective_matrix @ Vector((*point, 1))
        return region.x + (x / w + 1) * region.width / 2, region.y + (y / w + 1) * region.height / 2

    def on_timeline(self, frame: float) -> Pixel:
        """Returns where a frame is drawn, in the row of the markers."""
        region = self.region(area="DOPESHEET_EDITOR")
        return region.x + region.view2d.view_to_region(frame, 0, clip=False)[0], region.y + 20

    def look(self, eye: Sequence[float], target: Sequence[float]) -> Steps:
        view, aim = self.area().spaces.active.region_3d, Vector(target) - Vector(eye)
        view.view_location, view.view_distance = target, aim.length
        view.view_rotation, view.view_perspective = aim.to_track_quat("-Z", "Y"), "PERSP"
        yield from self.wait()

    def open_sidebar(self, job: str = "") -> Steps:
        if job:
            bpy.context.window_manager.hitchpoint.job = job
        self.area().spaces.active.show_region_ui = True
        yield from self.wait(0.3)
        self.region("UI").active_panel_category = "Hitchpoint"
        self.area().tag_redraw()
        yield from self.wait(0.3)

    def screenshot(self, name: str) -> Steps:
        yield from self.wait(1.2)
        subprocess.run(["screenshot", name + ".png"], check=True)


def _everything() -> Steps:
    window, preferences = Window(), bpy.context.preferences
    preferences.view.smooth_view, preferences.system.use_region_overlap = 0, False
    yield from window.wait(0.5)
    with window.context():
        bpy.ops.extensions.package_install_files(
            filepath=os.path.abspath("hitchpoint.zip"), repo="user_default", enable_on_install=True
        )
    yield from window.until(lambda: MODULE in preferences.addons)
    yield from window.press("ESC")  # The splash screen.
    yield from importlib.import_module("script").steps(window)
    print("WINDOW SCRIPT PASSED")


def _advance(steps: Steps) -> float:
    try:
        next(steps)
    except BaseException as error:  # noqa: BLE001
        if not isinstance(error, StopIteration):
            traceback.print_exc()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
    return 0.02


if __name__ == "__main__":
    bpy.context.preferences.view.show_splash = False
    everything = _everything()
    bpy.app.timers.register(lambda: _advance(everything), first_interval=1, persistent=True)
