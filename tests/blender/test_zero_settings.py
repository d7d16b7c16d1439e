"""Settings for which zero and none are different things."""

import types

import bpy
import pytest
from builders import near
from scenes import *

generate = installed("addon.properties.generate")


def door(**settings):
    """It sticks out sideways from a hinge on a wall, so it swings down if it can."""
    wall = body(cube("Wall", location=(0, 0, 5)), "STATIC")
    leaf = body(cube("Door", (1, 0.2, 0.2), location=(2, 0, 5)))
    turned = {"rotation_euler": (math.pi / 2, 0, 0)}
    configure(point("Eye", wall, (1, 0, 0), "SOCKET", **turned), polarity="FEMALE")
    pin = point("Pin", leaf, (-1, 0, 0), "SOCKET", **turned)
    return leaf, configure(pin, connection_type="HINGE", **settings)


def limits(name="Pin"):
    return by_name(exported()["sockets"])[name]["hinge_limits"]


@pytest.mark.parametrize(
    ("settings", "locked"),
    [
        ({"use_hinge_limits": True}, True),
        ({"hinge_limits": (0, 1), "hinge_limits_shown": (0, 0)}, True),
        ({"hinge_limits": (0, 0)}, False),
        ({"hinge_limits_shown": (0, 0.1), "use_hinge_limits": False}, False),
    ],
)
def test_a_hinge_with_limits_of_zero_is_locked_and_one_with_none_is_free(settings, locked):
    leaf, _ = door(**settings)
    ops.bake()
    assert limits() == ([0, 0] if locked else None)
    assert where(leaf, 12)[2] == (near(5, 0.02) if locked else near(4.2, 0.2))


def test_a_script_sets_and_lifts_limits_with_no_checkbox():
    _, pin = door(hinge_limits=(0, math.pi / 2))
    assert limits() == [0, 90] and pin.hitchpoint.socket.use_hinge_limits
    configure(pin, hinge_limits=(0, 0))
    assert limits() is None and not pin.hitchpoint.socket.use_hinge_limits


def _by_attachments(pin, path):
    ops.export_attachments(filepath=f"{path}.json", target="UNREAL")
    bpy.data.objects.remove(pin)
    ops.import_attachments(filepath=f"{path}.json")


def _by_gltf(pin, path):
    bpy.ops.export_scene.gltf(filepath=f"{path}.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=f"{path}.glb")


def _by_preset(pin, path):
    select(pin)
    ops.save_preset(name="Stiff")
    configure(pin, hinge_limits_shown=(-1, 1))
    ops.apply_preset(name="Stiff")
    ops.remove_preset(name="Stiff")


def _by_copying(pin, path):
    pin.name = "Source"
    select(point("Pin", pin.parent, (0, 1, 0), "SOCKET"), pin)
    ops.copy_settings()


def _by_mirroring(pin, path):
    select(pin)
    ops.mirror_points(axis="X")
    pin.name, bpy.context.object.name = "Source", "Pin"


@pytest.mark.parametrize("locked", [True, False])
@pytest.mark.parametrize("way", [_by_attachments, _by_gltf, _by_preset, _by_copying, _by_mirroring])
def test_it_stays_so_wherever_its_settings_go(way, locked, tmp_path):
    way(door(use_hinge_limits=locked)[1], tmp_path / "out")
    assert limits() == ([0, 0] if locked else None)


def test_dragging_a_hinge_shut_locks_it(scene):
    _, pin = door(hinge_limits=(0, 1))
    handles = {each.key: each for each in installed("addon.overlay.handles").handles_of(pin, scene)}
    handles["hinge_limits[1]"].write(pin.hitchpoint.socket, -0.2)
    assert limits() == [0, 0]


def test_every_optional_setting_that_can_be_zero_comes_back_as_zero():
    kinds, tried = installed("core.settings.value_types"), []
    obj = cube("Thing")
    for kind in ("body", "character", "seat", "socket", "grab", "grabber"):
        group = getattr(obj.hitchpoint, kind)
        declared = installed("core.settings.declaration").settings_of(group.settings_class)
        for name in (name for name in group.generated if declared[name].optional):
            sort = declared[name].value_type
            zero = {kinds.Interval: (0, 0), kinds.Vector: (0, 0, 0)}.get(type(sort))
            if isinstance(sort, kinds.Number) and sort.low <= 0 and not sort.above:
                zero = 0
            for value in (zero, None) if zero is not None else ():
                values = {
                    **dict.fromkeys(group.generated),
                    **generate.values_of(group),
                    name: value,
                }
                generate.store_values(group, types.SimpleNamespace(**values))
                assert generate.values_of(group).get(name) == value, name
                tried.append(name)
    assert {"hinge_limits", "linear_velocity", "center_of_mass"} <= set(tried)
