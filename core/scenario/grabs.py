"""Settings of grab points and grabbers."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InvalidValueError
from ..math.transform import Quat, Vec
from ..settings.declaration import Nested, setting
from ..settings.value_types import LAYERS, Choice, Name, Number, Rotation, Vector
from .bodies import DISTANCE, FORCE, SECONDS, Named, Place, Point
from .track import Track

_SIDES = {"left": "The character's left hand", "right": "The character's right hand"}
WHICH_HAND = Choice(either="Whichever hand reaches for it", **_SIDES)
HAND = Choice(none="It aims and holds from where it is placed", **_SIDES)
HOLD = Choice(
    spring="The item is pulled along on a spring, as in a game",
    rigid="The item follows exactly, pushes other things aside, and is never held back",
)


@dataclass(frozen=True, kw_only=True)
class GrabPointSettings(Point):
    """A place on a body where a grabber takes hold, coming along its +X."""

    noun = "grab point"
    hand: str = setting("either", WHICH_HAND, "Which of a character's hands may take it")


@dataclass(frozen=True, kw_only=True)
class GrabberSettings(Named):
    """A grabber: it picks things up, and holds them on a spring or rigidly."""

    noun = "grabber"
    position: Vec | None = setting(  # type: ignore[assignment]
        None, Vector(), "Where it is on its parent; none is the origin, or a character's view node"
    )
    rotation: Quat | None = setting(  # type: ignore[assignment]
        None, Rotation(), "It aims along +X; none is unturned, or the way that a character faces"
    )
    parent: str | None = setting(
        None, Name(("body", "character")), "Who holds it, and is never hit by what it holds"
    )
    track: Track | None = setting(None, Nested(Track), "Its path in the world")
    local_track: Track | None = setting(None, Nested(Track), "Its path on its parent, as of a hand")
    attach_to: Place = setting(
        Place(position=(1.0, 0.0, 0.0)),
        Nested(Place),
        "The hold point, on the grabber or on a kinematic body; by default 1 m ahead",
    )
    max_grab_point_distance: float = setting(2.0, DISTANCE, "Grab points further away don't count")
    spring_stiffness: float = setting(
        2.0, Number(0, 5000, "Hz", above=True), "How stiffly it holds; at most half the rate"
    )
    spring_damping: float = setting(1.0, Number(0, 100), "1 settles without swinging past")
    max_force: float | None = setting(None, FORCE, "The hardest that it pulls")
    break_distance: float = setting(
        0.5, DISTANCE, "How far what it holds may fall behind the hold point; 0 never breaks"
    )
    break_delay: float = setting(1.0, SECONDS, "How long it may be that far before the hold breaks")
    grab_any_object_with_size: float = setting(
        0.75, DISTANCE, "The largest body that it takes without a grab point; 0 takes none"
    )
    layers: tuple[int, ...] = setting((0,), LAYERS, "Its ray hits what shares a layer with it")
    hand: str = setting(
        "none",
        HAND,
        "On a character: it is in that palm as posed, and the arm reaches for what it takes",
    )
    hold: str = setting("spring", HOLD, "How closely what it holds follows it")

    @classmethod
    def _completed(cls, values: dict[str, object]) -> dict[str, object]:
        return {**values, "hand": "none"} if values.get("hand") is None else values

    @property
    def is_hand(self) -> bool:
        """Whether it is one of a character's hands."""
        return self.hand != "none"

    def check_parent(self, noun: str | None) -> None:
        """Checks these against what `parent` names: a "body", a "character" or nothing."""
        if self.is_hand and noun != "character":
            raise InvalidValueError(
                f'grabber "{self.name}": a {self.hand} hand needs a character as its parent; give '
                "it one, or set hand to none"
            )

    def _check(self) -> None:
        if self.is_hand and (self.track or self.local_track):
            raise InvalidValueError(
                "a hand goes with its arm, so it can't have a track; remove that"
            )
        if self.track and self.local_track:
            raise InvalidValueError("track and local_track can't both be given; remove one")

    def check_fit(self, rate: float, hold_motion: str | None) -> None:
        """Checks these against the world's rate (Hz), and the motion of the body in `attach_to`."""
        if self.spring_stiffness > rate / 2:
            raise InvalidValueError(
                f'grabber "{self.name}": spring_stiffness must be at most half the rate '
                f"({rate / 2:g} Hz), not {self.spring_stiffness:g}"
            )
        if hold_motion not in (None, "kinematic"):
            raise InvalidValueError(
                f'grabber "{self.name}": attach_to must name a kinematic body, but '
                f'"{self.attach_to.body}" is {hold_motion}'
            )
