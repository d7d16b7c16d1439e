"""Settings of seats and their pose filters."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InvalidValueError
from ..math.transform import Vec
from ..settings.declaration import REQUIRED, Nested, Posed, Settings, setting
from ..settings.value_types import TAGS, Choice, Flag, Interval, ListOf, Number, Vector
from .bodies import ANGLE, BODY, DISTANCE, SECONDS, Place, Point
from .characters import SCALE
from .nodes import BODY_NODE, NODES

NODE_OR_NONE = Choice(none="Leave it as it was", **NODES)
ORDER = Number(-1e6, 1e6, whole=True)
PLACE = Nested(Place)
RESTORE_MODE = Choice(
    none="The rider stays where it is",
    relative="Back to where it entered from, as seen from the seat",
    **{"global": "Back to where in the world it entered from"},
    reference="Back to where it entered from, as seen from the reference",
    exit_point="Onto the reference",
)
FILTER_TYPE = Choice(
    pin="Put the node at a place",
    box="Keep the node inside a box around a place",
    rotation="Limit how far the node leans and twists",
    offset="Move and turn the node",
    smooth="Have the node follow gently",
    speed="Cap how fast the node moves",
)


@dataclass(frozen=True, kw_only=True)
class PoseFilter(Posed):
    """One rule for a rider's node. Its pose is what an `offset` filter adds, in the rider's axes."""

    type: str = setting(REQUIRED, FILTER_TYPE, "What the filter does")
    priority: int = setting(0, ORDER, "Higher goes first")
    place: Place | None = setting(
        None, PLACE, "The pin, the box's middle, or the axes of the limits"
    )
    use_rotation: bool = setting(False, Flag(), "Have a pin turn the node as well")
    size: Vec = setting((0.2, 0.2, 0.2), Vector(low=0), "The box's full lengths")
    swing_limit: float = setting(45.0, ANGLE, "How far the node's Z may lean")
    twist_limits: tuple[float, float] = setting(
        (-45.0, 45.0), Interval(), "How far it may turn about Z"
    )
    time: float = setting(0.1, SECONDS, "How long smoothing takes to close 63% of a gap")
    max_speed: float = setting(1.0, Number(0, 1e4, "m/s"), "The fastest that it moves on the rider")
    adapt: bool = setting(
        False, Flag(), "The pin is placed for someone 1.8 m tall, and moves to suit other riders"
    )

    def _check(self) -> None:
        if self.type in ("pin", "box") and self.place is None:
            raise InvalidValueError(f"a {self.type} filter needs a place")


@dataclass(frozen=True, kw_only=True)
class NodeFilters(Settings):
    """The pose filters that a seat applies to one node of its rider."""

    node: str = setting(REQUIRED, BODY_NODE, "The part of the rider")
    required: bool = setting(
        False, Flag(), "Apply even to a node that the character lists as tracked"
    )
    filters: tuple[PoseFilter, ...] = setting((), ListOf(Nested(PoseFilter)), "What is done to it")


@dataclass(frozen=True, kw_only=True)
class SeatSettings(Point):
    """A seat: where a rider goes on a body, facing -Y, and how it enters, sits and leaves."""

    noun = "seat"
    enabled: bool = setting(True, Flag(), "Whether the seat can be entered")
    position_node: str = setting("hips", NODE_OR_NONE, "The part of the rider put on the seat")
    rotation_node: str = setting("root", NODE_OR_NONE, "The part of the rider turned to the seat")
    position_reference: Place | None = setting(
        None, PLACE, "Where the rider goes, if not on the seat"
    )
    rotation_reference: Place | None = setting(
        None, PLACE, "What the rider is turned to, if not the seat"
    )
    parent_space: str | None = setting(
        None, BODY, "The body that the rider follows, if not the seat's"
    )
    min_scale: float | None = setting(None, SCALE, "A smaller rider grows to this while seated")
    max_scale: float | None = setting(None, SCALE, "A larger rider shrinks to this while seated")
    preserve_up_on_enter: bool = setting(
        False, Flag(), "With no rotation node: keep the rider's up, and don't tilt it to the seat's"
    )
    preserve_up_on_exit: bool = setting(
        True, Flag(), "With no restore mode: right the rider over 0.3 s, and not at once"
    )
    restore_mode: str = setting("none", RESTORE_MODE, "Where the rider goes on leaving")
    restore_node: str = setting("root", Choice(**NODES), "The part of the rider that is put back")
    restore_reference: Place | None = setting(None, PLACE, "The exit point, or the reference")
    release_on_destroy: bool = setting(
        True, Flag(), "Off, destroying the seat destroys its rider too"
    )
    enter_distance: float = setting(
        1.5, DISTANCE, "How near someone's hips must be to enter unaided"
    )
    auto_enter: bool = setting(
        False, Flag(), "Seat whoever comes near and faces it, once an approach"
    )
    ease: float = setting(0.0, SECONDS, "How long the rider takes to blend into the seat")
    jump_to_exit: bool = setting(False, Flag(), "A jump leaves the seat")
    allowed_tags: tuple[str, ...] = setting(
        (), TAGS, "A rider needs one of these, if there are any"
    )
    update_order: int = setting(0, ORDER, "Lower goes first among equally near seats")
    persistent: bool = setting(
        True, Flag(), "Off, the seat is for the preview only and isn't exported"
    )
    back: Vec = setting((0.0, 0.12, 0.0), Vector(), "Where the cushion meets the backrest")
    knee: Vec = setting((0.0, -0.33, 0.0), Vector(), "The cushion's front edge")
    foot: Vec = setting((0.0, -0.33, -0.45), Vector(), "Where the heels rest")
    back_angle: float = setting(90.0, ANGLE, "Between the backrest and the cushion")
    filters: tuple[NodeFilters, ...] = setting(
        (), ListOf(Nested(NodeFilters)), "Pins and limits for the rider's head, body and limbs"
    )
    sit_back: bool = setting(
        False, Flag(), "The rider sits against the backrest, wherever on the cushion the seat is"
    )
    side_offset: float = setting(
        0.0, Number(-1e4, 1e4, "m"), "How far to its left the rider sits, to clear an armrest"
    )
    stand_clear: bool = setting(
        False, Flag(), "With no restore mode: leave a seat at rest for the floor in front or beside"
    )
    entry: Place | None = setting(
        None,
        PLACE,
        "Where one stands to get in or out, if not at its exit point or a spot beside it",
    )
    max_g: float | None = setting(
        None,
        Number(0, 1e6, "g", above=True),
        "A rider who feels more, over 1/30 s, is thrown out as a ragdoll; at rest one feels 1 g",
    )
    weighted: bool = setting(
        False, Flag(), "The rider's mass loads the body at the seat, as on a swing or a seesaw"
    )

    def _check(self) -> None:
        if self.min_scale and self.max_scale and self.min_scale > self.max_scale:
            raise InvalidValueError(
                f"min_scale must be at most max_scale ({self.max_scale:g}), not {self.min_scale:g}"
            )
        if self.restore_mode in ("reference", "exit_point") and self.restore_reference is None:
            raise InvalidValueError(f'restore_mode "{self.restore_mode}" needs a restore_reference')
        if self.knee in (self.back, self.foot):
            raise InvalidValueError("knee must be apart from both back and foot")
