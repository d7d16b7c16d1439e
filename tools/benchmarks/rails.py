"""The live figures after one control point of a 1 km rail has moved, against baking its ride."""

import math
import statistics

from installed import bpy, kit, module, ops, start

from . import Result, seconds

POINTS, CARS, EDITS = 60, 6, 7


def run() -> list[Result]:
    start()
    curve = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("BEZIER")
    spline.bezier_points.add(POINTS - 1)
    spline.use_cyclic_u = True
    for index, point in enumerate(spline.bezier_points):
        turn = index / POINTS * math.tau
        height = 45 * math.exp(-(((index - 6) / 3) ** 2)) + (3 + 3 * math.cos(7 * turn)) * (
            index > 12
        )
        point.co = 190 * math.cos(turn), 115 * math.sin(turn), height
        point.handle_left_type = point.handle_right_type = "AUTO"
    rail = kit.empty("Track", data=curve)
    cars = [kit.box("Car", (1.4, 2.2, 0.6), (0, 3 * index, 0), "red") for index in range(CARS)]
    select = module("addon.blender.selection").select_only
    select(bpy.context, rail)
    ops.make_rail()
    select(bpy.context, *cars, rail)
    ops.make_train()
    snapshot = module("addon.scene.snapshot").SceneSnapshot
    now = snapshot(kit.scene(), bpy.context.view_layer)
    lap = module("addon.reading.laps").live_lap(now, now.by_name["Track Train"]).lap
    kit.scene().frame_end = math.ceil(lap.duration * 24)

    def redraw() -> None:
        spline.bezier_points[30].co.z += 0.1
        module("addon.overlay.build").compose(
            snapshot(kit.scene(), bpy.context.view_layer)
        ).arrays()

    live = statistics.median(seconds(redraw) for _ in range(EDITS))
    bake = seconds(ops.bake)
    detail = (
        f"{live * 1000:.0f} ms and {bake:.1f} s; {lap.course.length:.0f} m in {lap.duration:.0f} s"
    )
    return [Result("A rail's live figures ÷ a bake", live / bake, detail, at_most=0.1)]
