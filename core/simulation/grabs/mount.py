"""Where a grabber is: on a body or a character, in a palm, or on a track."""

from __future__ import annotations

from ...errors import RefusedError
from ...math.transform import IDENTITY, Pose
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import Owner
from ...scenario.grabs import GrabberSettings
from ..bodies.body import Body
from ..entities.context import SimulationContext
from ..entities.grabber_parent import GrabberParent


class Mount:
    """One grabber's pose and hold point. Its `owners` are its parent, and the hold point's body."""

    def __init__(self, context: SimulationContext, settings: GrabberSettings) -> None:
        self._context, self._settings = context, settings
        title, place = f'grabber "{settings.name}"', settings.attach_to.body
        self.parent: GrabberParent | None = None
        if settings.parent:
            self.parent = GrabberParent.find_in(context, settings.parent, f"{title}: parent")
        self._anchor: Body | None = None
        if isinstance(place, str):
            self._anchor = Body.find_in(context, place, f"{title}: attach_to")
        settings.check_fit(context.settings.rate, self._anchor.motion if self._anchor else None)
        settings.check_parent(self.parent.noun if self.parent else None)
        self.owners = [owner for owner in dict.fromkeys((self.parent, self._anchor)) if owner]
        self._placed: Pose | None = None
        self._goal: Pose | None = None

    @property
    def local(self) -> Pose:
        """Its pose on its parent, worked out afresh since a character's eyes go down as it crouches."""
        settings = self._settings
        usual = self.parent.grabber_mount() if self.parent and not settings.track else IDENTITY
        own = Pose(settings.position or usual.position, settings.rotation or usual.rotation)
        return self._placed or own

    @property
    def transform(self) -> Pose:
        """Its pose in the world."""
        return self._pose_on(self.parent.transform if self.parent else IDENTITY, self._context.time)

    @property
    def hold_point(self) -> Pose:
        """The pose in the world that it brings the held point to."""
        return self._hold_point(self.transform)

    def next_hold_point(self) -> Pose:
        """Returns where that will be once the step under way is over."""
        parent = self.parent.next_transform() if self.parent else IDENTITY
        return self._hold_point(self._pose_on(parent, self._context.time))

    def forecast(self, time: float) -> Pose:
        """Returns where it will be at a later time (s)."""
        return self._pose_on(self.parent.forecast(time) if self.parent else IDENTITY, time)

    def head_for(self, goal: Pose) -> None:
        """Has it arrive at a pose on its parent at the next tick."""
        if self._settings.track or self._settings.local_track:
            raise RefusedError(
                f'grabber "{self._settings.name}" follows its track, so it can\'t be moved'
            )
        self._goal = goal

    def advance(self) -> None:
        """Takes it to where it was told to go."""
        if self._goal:
            self._placed, self._goal = self._goal, None

    def is_teleporting(self) -> bool:
        """Returns whether a track takes it somewhere at once in the step under way."""
        own = self._context.teleports_now(self._settings.track or self._settings.local_track)
        return own or any(owner.is_teleporting() for owner in self.owners)

    def colliders(self) -> list[RigidBody | CharacterProxy]:
        """Returns what collides on behalf of its owners."""
        return [owner.collider() for owner in self.owners]

    def spared(self) -> list[RigidBody | CharacterProxy]:
        """Returns all that something which it holds rigidly passes through."""
        return [each for owner in self.owners for each in owner.spared()]

    def _pose_on(self, parent: Pose, time: float) -> Pose:
        settings = self._settings
        if settings.track:
            return settings.track.pose_at(time, self.local.rotation)
        if settings.local_track:
            return parent @ settings.local_track.pose_at(time, self.local.rotation)
        return (parent @ self.parent.gaze() if self.parent else parent) @ self.local

    def _hold_point(self, own: Pose) -> Pose:
        place = self._settings.attach_to
        if self._anchor:
            return self._anchor.transform @ place.pose
        return own @ place.pose if place.body is Owner.BODY else place.pose
