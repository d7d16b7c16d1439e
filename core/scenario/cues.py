"""Cues: what is asked of whom, and when."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidValueError
from ..math.transform import Quat, Vec
from ..settings.declaration import REQUIRED, Settings, setting, settings_of
from ..settings.value_types import Choice, Flag, Name, Number, Rotation, Vector
from .bodies import IMPULSE, SECONDS, VELOCITY
from .joints import AXIS_VALUE, MOTOR
from .kinds import KIND_OF_NOUN

WALKING_SPEED = Number(0, 1000, "m/s", above=True)
USUAL_SPEED = 1.4
RESUME_EASE = 0.5
REACH_EASE = 0.5
FLIGHT_TIME = Number(0, 1000, "s", above=True)
ANYTHING = tuple(KIND_OF_NOUN)


@dataclass(frozen=True)
class Action:
    """What a cue can do: the nouns that it applies to, and the fields that it takes."""

    help: str
    subjects: tuple[str, ...]
    targets: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # Exactly one of these must be given.

    def nouns(self, role: str) -> tuple[str, ...]:
        """Returns the kinds that its "subject" or its "target" may be."""
        return self.subjects if role == "subject" else self.targets


# .blend files store an action's place in this table: only append.
ACTIONS = {
    "attach": Action(
        "Fix a character to a body",
        ("character",),
        ("body",),
        takes=("position", "rotation", "keep_pose", "ease"),
        needs=("target",),
    ),
    "sit": Action(
        "Put a character in a seat", ("character",), ("seat",), takes=("ease", "approach", "speed")
    ),
    "detach": Action(
        "Let go of a seat or body, keeping its velocity", ("character",), takes=("ease", "step_out")
    ),
    "push": Action(
        "Give a dynamic body or a character a shove", ("body", "character"), needs=("impulse",)
    ),
    "destroy": Action("Remove something from the simulation", ANYTHING),
    "set_enabled": Action("Turn a seat or socket on or off", ("seat", "socket"), needs=("value",)),
    "disconnect": Action("Part a socket from its partner", ("socket",)),
    "grab": Action(
        "Pick up a target, or what a grabber points at",
        ("grabber",),
        ("body", "grab point"),
        takes=("ease",),
    ),
    "drop": Action("Let go of what a grabber holds", ("grabber",)),
    "throw": Action(
        "Throw what a grabber holds",
        ("grabber",),
        ANYTHING,
        takes=("flight_time",),
        needs=("velocity", "impulse", "position", "target"),
    ),
    "walk": Action("Walk at a velocity, until told otherwise", ("character",), needs=("velocity",)),
    "walk_to": Action(
        "Walk to a position or a thing",
        ("character",),
        ANYTHING,
        takes=("speed", "avoid"),
        needs=("position", "target"),
    ),
    "jump": Action("Jump, or leave a seat that allows it", ("character",)),
    "crouch": Action("Crouch, or stand up again", ("character",), takes=("value",)),
    "look": Action(
        "Face and aim along a direction, however it walks", ("character",), needs=("direction",)
    ),
    "resume": Action(
        "Leave any seat, and blend back to its own animation",
        ("character",),
        takes=("ease", "step_out"),
    ),
    "give": Action(
        "Pass what a grabber holds to another",
        ("grabber",),
        ("grabber",),
        takes=("ease",),
        needs=("target",),
    ),
    "put_down": Action(
        "Have a hand set what it holds on a surface, or in a socket",
        ("grabber",),
        ("body", "socket"),
        takes=("position", "ease"),
    ),
    "ragdoll": Action("Go limp, or get up again", ("character",), takes=("value",)),
    "make_dynamic": Action(
        "Hand a kinematic body to the simulation, with its speed and spin", ("body",)
    ),
    "set_motor": Action(
        "Start, stop or redirect the motor of a hinge or a slider",
        ("socket",),
        takes=("motor", "motor_target"),
    ),
}

_LABELS = {"detach": "Leave", "set_enabled": "Switch", "walk_to": "Walk To"}


def cue_label(do: str) -> str:
    """Returns what an artist sees an action called, in lists, on markers and in messages."""
    return _LABELS.get(do) or do.replace("_", " ").title()


def check_fields(do: str, given: Collection[str]) -> None:
    """Refuses fields that an action doesn't take, or doesn't take together."""
    action = ACTIONS[do]
    allowed = {*action.takes, *action.needs, *(["target"] if action.targets else [])}
    for name in given:
        if name not in allowed:
            takes = ", ".join(sorted(allowed)) or "only a subject"
            raise InvalidValueError(f'"{do}" doesn\'t take {name}; it takes {takes}')
    if sum(name in given for name in action.needs) > 1:
        clash = [name for name in action.needs if name in given][:2]
        raise InvalidValueError(f'"{do}" needs {" or ".join(clash)}, but not both')
    if do == "put_down" and {"position", "target"} <= {*given}:
        raise InvalidValueError(f'"{do}" takes position or target, but not both')
    if "flight_time" in given and not {"velocity", "impulse"}.isdisjoint(given):
        raise InvalidValueError("flight_time is for a throw at a target or a position; remove it")


@dataclass(frozen=True, kw_only=True)
class Cue(Settings):
    """An action that is asked of an entity at a time, in seconds. `do` decides which fields apply."""

    time: float = setting(REQUIRED, SECONDS, "When it happens")
    do: str = setting(
        REQUIRED, Choice(**{name: action.help for name, action in ACTIONS.items()}), "What happens"
    )
    subject: str = setting(REQUIRED, Name(), "Who or what it happens to")
    target: str | None = setting(None, Name(), "What it is aimed at")
    position: Vec | None = setting(
        None, Vector(), "Where the feet go on a body; or the goal of a walk, a throw or a put-down"
    )
    rotation: Quat | None = setting(None, Rotation(), "How the character is turned on the body")
    keep_pose: bool | None = setting(None, Flag(), "Attach the character where it stands")
    ease: float | None = setting(
        None, SECONDS, "How long it takes to blend into the pose, or to reach"
    )
    impulse: Vec | None = setting(None, IMPULSE, "Mass times the change in velocity")
    velocity: Vec | None = setting(
        None, VELOCITY, "A walk's, in world axes; or what a throw adds, in the grabber's"
    )
    speed: float | None = setting(None, WALKING_SPEED, "How fast it walks; by default 1.4 m/s")
    direction: Vec | None = setting(None, Vector(""), "Where it looks, in world axes")
    value: bool | None = setting(None, Flag(), "On or off")
    avoid: bool | None = setting(None, Flag(), "Find a way round whatever is in the way")
    approach: bool | None = setting(None, Flag(), "Walk to the seat's entry, turn, and get in")
    step_out: bool | None = setting(None, Flag(), "Get out by the seat's entry, and let go there")
    flight_time: float | None = setting(
        None, FLIGHT_TIME, "How long an aimed throw is in the air; by default, that of an easy lob"
    )
    motor: str | None = setting(None, MOTOR, "What the motor does from now on")
    motor_target: float | None = setting(
        None, AXIS_VALUE, "The motor's speed, in °/s or m/s; or where it goes, in ° or m"
    )

    @property
    def options(self) -> dict[str, Any]:
        """The fields given, other than the time, action, subject and target."""
        return {
            name: value
            for name, entry in settings_of(Cue).items()
            if entry.optional and name != "target" and (value := getattr(self, name)) is not None
        }

    def _check(self) -> None:
        given = [*self.options, "target"] if self.target else [*self.options]
        check_fields(self.do, given)
        if self.direction is not None and not any(self.direction):
            raise InvalidValueError("direction can't be zero")
        if self.do == "set_motor" and not given:
            raise InvalidValueError('"set_motor" needs motor, motor_target or both')
        needs = ACTIONS[self.do].needs
        if needs and set(needs).isdisjoint(given):
            raise InvalidValueError(f'"{self.do}" needs {" or ".join(needs)}')

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields that are given, as JSON data."""
        return {key: value for key, value in super().to_dict().items() if value is not None}

    def references(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yields (field, name, nouns allowed) for the subject and, if there is one, the target."""
        yield "subject", self.subject, ACTIONS[self.do].subjects
        if self.target is not None:
            yield "target", self.target, ACTIONS[self.do].targets
