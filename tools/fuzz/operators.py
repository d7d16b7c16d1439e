"""Random operators and edits on a small ride, with undo and redo between them."""

from __future__ import annotations

import contextlib
import io
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from installed import bpy, kit, module, ops, start

_STEPS = 25
# So many sequences finish over half of the operators, and more than one bake each on average.
ENOUGH = 25
# They are slow, or write outside the scratch folder.
_ALWAYS_GIVEN = ("filepath", "directory", "name", "action", "piece")
_LEFT_OUT = ("add_demo", "save_preset", "remove_preset")
_NUMBERS = (0, 0, 1, -1, 2, 0.3, 1e-5, 7, 90, 1e4)


def _ride() -> None:
    start()
    kit.scene().frame_end = 12
    kit.body(kit.box("Ground", (20, 20, 1), (0, 0, -0.5), "grass"), "STATIC")
    cart = kit.box("Cart", (1, 2, 0.4), (0, 0, 0.5), "red")
    kit.keys(cart, "location", {1: (0, 0, 0.5), 12: (0, -1, 0.5)})
    kit.scene().frame_set(1)
    seat = kit.point("Seat.L", "SEAT", (0.2, 0, 0.2), kit.body(cart, "KINEMATIC"))
    crate = kit.body(kit.box("Crate", (0.5, 0.5, 0.5), (0, 1.25, 0.5), "wood"), "DYNAMIC")
    kit.point("Hook", "SOCKET", (0, 1, 0), cart, connection_type="HINGE", max_force=900)
    kit.point("Eye", "SOCKET", (0, -0.25, 0), crate, polarity="FEMALE")
    kit.box("Prop", (1, 1, 1), (3, 0, 0.5), "white")
    kit.empty("seat spare", (3, 0, 1))
    kit.cue("SIT", 2, kit.mannequin("Rider", (2, 2, 0), 1.8, "wood"), seat)
    with contextlib.redirect_stdout(io.StringIO()):
        _walls()
        _railway()


def _railway() -> None:
    """Adds a small, hilly ring with a train of one car."""
    bpy.ops.curve.primitive_bezier_circle_add(radius=3, location=(0, -9, 2), rotation=(0.3, 0, 0))
    rail = bpy.context.object
    ops.make_rail()
    kit.authoring.select_only(bpy.context, kit.box("Car", (0.5, 1, 0.3), (6, -9, 1), "blue"), rail)
    ops.make_train()


def _walls() -> None:
    """Adds two pieces of a kit, and a run of one."""
    wall = kit.box("Wall", (2, 0.2, 2), (0, 6, 1), "white")
    kit.authoring.select_only(bpy.context, wall, kit.box("Tile", (2, 2, 0.1), (4, 6, 0), "sand"))
    ops.add_side_sockets()
    ops.make_pieces()
    kit.scene().cursor.location = -6, 6, 1
    ops.attach_piece(piece="Wall", count=3)


class _Artist:
    def __init__(self, seed: int, folder: Path) -> None:
        self.rng, self._folder = random.Random(seed), folder
        (folder / "project.godot").touch()
        self.finished: list[str] = []

    def object(self) -> Any:
        return self.rng.choice(
            sorted(bpy.context.view_layer.objects, key=lambda obj: obj.name) or [None]
        )

    def value(self, prop: Any) -> Any:
        rng = self.rng
        if prop.identifier == "filepath":
            return str(self._folder / rng.choice(("a.json", "b.json", "c.html", "no/d.json")))
        if prop.identifier == "directory":
            return str(self._folder / rng.choice(("", "kit", "a.json")))
        if prop.identifier == "piece":
            return rng.choice(("Wall", "Tile", "Tile", "Kit", "Nothing"))
        if prop.type == "ENUM":
            choice = rng.choice(prop.enum_items.keys())
            return {choice} if prop.is_enum_flag else choice
        if prop.type == "POINTER":
            return self.object() if rng.random() < 0.8 else None
        if prop.type == "STRING":
            return rng.choice(
                (getattr(self.object(), "name", ""), "", "Driver", "Magnet", "head", "=é/\"'")
            )
        sort = {"BOOLEAN": bool, "INT": lambda number: min(int(number), 9), "FLOAT": float}[
            prop.type
        ]
        values = [sort(rng.choice(_NUMBERS)) for _ in range(prop.array_length or 1)]
        return values if prop.is_array else values[0]

    def select(self) -> None:
        chosen = [obj for _ in range(self.rng.choice((1, 1, 2, 3))) if (obj := self.object())]
        if bpy.context.mode == "OBJECT":
            kit.authoring.select_only(bpy.context, *chosen)

    def operator(self) -> None:
        names = (
            [name for name in dir(ops) if name not in _LEFT_OUT]
            + ["bake"] * 8
            + ["check", "fix_problem"]
        )
        name = self.rng.choice(names)
        operator = getattr(ops, name)
        props = [
            p for p in operator.get_rna_type().properties if p.type != "POINTER" and not p.is_hidden
        ]
        share = 0.1 if len(props) > 8 else 0.4
        wanted = (p for p in props if p.identifier in _ALWAYS_GIVEN or self.rng.random() < share)
        if operator(**{prop.identifier: self.value(prop) for prop in wanted}) == {"FINISHED"}:
            self.finished.append(name)

    def setting(self) -> None:
        data, obj = bpy.context.scene.hitchpoint, self.object()
        groups = [*data.cues, data.ride, data.overlay, data.gltf]
        if obj and (own := getattr(obj.hitchpoint, obj.hitchpoint.kind.lower(), None)):
            groups += [own] * 8 + [obj.hitchpoint, *getattr(own, "filters", ())]
            groups += [*getattr(own, "sections", ()), *getattr(own, "cars", ())]
        group = self.rng.choice(groups)
        usable = [
            prop
            for prop in group.bl_rna.properties
            if not (
                prop.is_readonly or prop.is_hidden or prop.identifier in ("name", "ignore", "reach")
            )
        ]
        if usable:
            prop = self.rng.choice(usable)
            setattr(group, prop.identifier, self.value(prop))

    def _drag_markers(self) -> None:
        for marker in kit.scene().timeline_markers:
            marker.frame = self.rng.randint(-2, 14)

    def edit(self) -> None:
        rng, obj, other, blender = self.rng, self.object(), self.object(), bpy.ops
        if obj is None:
            return
        triple = [rng.choice((1, 1, 1, -1, 2, 0.1, 0)) for _ in range(3)]
        edits: list[Callable[[], object]] = [
            lambda: setattr(obj, rng.choice(("location", "scale", "rotation_euler")), triple),
            lambda: setattr(obj, "name", rng.choice(("Cart", "é/x", other.name + "/Seat"))),
            lambda: setattr(
                obj, "parent", None if obj in (other, *kit.authoring.ancestors(other)) else other
            ),
            lambda: setattr(obj, "hide_viewport", not obj.hide_viewport),
            lambda: obj.keyframe_insert("location"),
            lambda: setattr(
                obj.constraints.new("COPY_LOCATION"), "target", None if obj == other else other
            ),
            lambda: bpy.context.mode == "OBJECT" and bpy.data.objects.remove(obj),
            lambda: bpy.context.scene.frame_set(rng.randint(1, 12)),
            lambda: setattr(bpy.context.scene.hitchpoint, "auto_update", True),
            lambda: setattr(
                bpy.context.scene.unit_settings, "scale_length", rng.choice((1, 0.01, 2))
            ),
            self._drag_markers,
            blender.object.duplicate,
            blender.object.delete,
            blender.rigidbody.object_add,
            blender.object.editmode_toggle,
            blender.object.posemode_toggle,
        ]
        rng.choice(edits)()


def _look() -> None:
    """What the window would do between two actions."""
    while module("addon.handlers").settle(bpy.context):
        pass
    scene = bpy.context.scene
    snapshot = module("addon.scene.snapshot").SceneSnapshot(scene, bpy.context.view_layer, False)
    for vertices, _ in module("addon.overlay.build").compose(snapshot).arrays().values():
        assert np.isfinite(vertices).all()
    module("addon.overlay.ride").readout(scene)
    if bpy.context.object:
        module("addon.overlay.handles").handles_of(bpy.context.object, scene)


def try_sequence(seed: int, folder: Path) -> Counter[str]:
    """Counts the actions "done" and "refused", and each operator's "NAME finished".

    In every third, even one body is previewed as a crowd.
    """
    crowd = module("addon.preview.crowd")
    usual = crowd.SIZE
    crowd.SIZE = usual if seed % 3 else 1
    try:
        return _act(seed, folder)
    finally:
        crowd.SIZE = usual


def check_reach(outcomes: Counter[str]) -> None:
    """Fails if sequences, at least `ENOUGH` of them, got too little done to have tested anything."""
    idle = [name for name in dir(ops) if not outcomes[f"{name} finished"]]
    assert len(idle) < len(dir(ops)) * 2 / 3, f"these never finished: {', '.join(idle)}"
    assert outcomes["bake finished"] >= ENOUGH / 2, "too few bakes finished"


def _act(seed: int, folder: Path) -> Counter[str]:
    artist, outcomes, printed = _Artist(seed, folder), Counter[str](), io.StringIO()
    _ride()
    bpy.ops.ed.undo_push()
    actions = (
        [artist.operator] * 9
        + [artist.select, artist.setting, artist.edit] * 3
        + [bpy.ops.ed.undo] * 3
        + [bpy.ops.ed.redo]
    )
    # Blender only prints an error in a handler, a poll or an update.
    with contextlib.redirect_stderr(printed), contextlib.redirect_stdout(printed):
        for _ in range(_STEPS):
            action = artist.rng.choice(actions)
            try:
                if action == artist.operator and artist.rng.random() < 0.5:
                    artist.select()
                action()
                outcomes["done"] += 1
                if action not in actions[-2:]:
                    bpy.ops.ed.undo_push()
            except RuntimeError as error:
                if "Traceback" in str(error) or "physics engine failed" in str(error):
                    raise
                outcomes["refused"] += 1
            _look()
    assert "Traceback" not in printed.getvalue() and "Warning: invalid" not in printed.getvalue(), (
        printed.getvalue()
    )
    ops.clear_bake()
    left = [
        block.name
        for block in (*bpy.data.objects, *bpy.data.actions, *bpy.data.scenes)
        if block.name.startswith(".Hitchpoint")
    ]
    assert not left, left
    return outcomes + Counter(f"{name} finished" for name in artist.finished)
