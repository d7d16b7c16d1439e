"""Where a character is and how it is posed: on its own track, free, or carried by a body."""

from __future__ import annotations

from collections.abc import Callable

from ...math import transform as tf
from ...math.transform import NO_ROTATION, UP, ZERO, Pose, Quat, Vec, add, rotate
from ...physics.capsule import CharacterProxy
from ...physics.rigid_body import RigidBody
from ...scenario.bodies import Point
from ...scenario.characters import AIM_AHEAD, CharacterSettings
from ...scenario.nodes import ANY_NODE
from ...skeleton.arm_layer import ArmLayer
from ...skeleton.blending import Keys, PoseSource, Root
from ...skeleton.filters import Sitting
from ...skeleton.layering import PoseLayers, Posture
from ...skeleton.pose import LocalPose, SkeletonPose, about_node
from ..bodies.body import Body, Carrier, OnBody
from ..entities.context import SimulationContext
from ..ragdolls.ragdoll import Ragdoll
from ..ragdolls.rising import Rising
from .attachment import Attachment, CharacterTask, Righting
from .controller import CharacterController
from .crowd import Crowd
from .ground import Terrain
from .locomotion import Locomotion
from .parts import Part
from .tracking import TrackFollower
from .walker import GoalFollower


class CharacterState(Carrier):
    """All that can be asked of a character, and its part in each tick. `Character` adds the commands."""

    noun = "character"
    settings: CharacterSettings

    def __init__(
        self, context: SimulationContext, settings: CharacterSettings, crowd: Crowd
    ) -> None:
        super().__init__(context, settings)
        if track := settings.track:
            context.physics.centre_on(track.pose_at(context.time, NO_ROTATION).position)
        self._controller = CharacterController(context.physics, settings, context.settings.gravity)
        self._goal_follower = GoalFollower(context, self, self._controller, crowd)
        self.attachment: Attachment | None = None
        self.task: CharacterTask | None = None
        self.waiting: list[Callable[[], None]] = []  # What it is to do once it has got in or out.
        self._crowd = crowd
        self._layers = PoseLayers(settings, context.settings.rate)
        self.parts: dict[tuple[str, str | None], Part] = {}  # By node and bone.
        self._ragdoll: Ragdoll | None = None
        self._rising: Rising | None = None
        self._restless_since: float | None = None  # When a ragdoll was told to get up.
        self.on_limp: list[Callable[[], None]] = []
        self._locomotion = Locomotion(self._controller)
        self._carried: PoseSource | None = None
        self._righting: Righting | None = None
        self._gaze = NO_ROTATION  # From straight ahead, in its own axes.
        self._follower = TrackFollower(context, self._controller, track) if track else None

    @property
    def transform(self) -> Pose:
        """The position (m) and rotation of its feet in the world. It faces its own -Y."""
        if self._last:
            return self._last
        if self._follower:
            return self._follower.now.pose
        if self._ragdoll:
            return self._ragdoll.feet
        if self.attachment:
            return self.attachment.feet_at(self._context.time)
        pose, righting = self._controller.pose, self._righting
        return righting.applied_to(pose, self._context.time) if righting else pose

    @property
    def facing(self) -> Quat:
        """The rotation that it walks and looks from: its own, less any tilt that it is recovering from."""
        return (
            self.rotation if self.attachment or self._follower else self._controller.pose.rotation
        )

    @property
    def up(self) -> Vec:
        """The unit vector from its feet to its head. On its feet, that is the world's +Z."""
        return rotate(self.rotation, UP) if self.attachment or self._follower else UP

    @property
    def velocity(self) -> Vec:
        """The velocity of its feet, in m/s and world axes. A ragdoll's is that of its centre of mass."""
        if not self.is_valid:
            return ZERO
        if self._ragdoll:
            return self._ragdoll.velocity
        if self.attachment:
            return self.attachment.body.rigid_body.velocity_at(self.position)
        return self._controller.velocity

    @property
    def center_of_mass(self) -> Vec:
        """A ragdoll's centre of mass in the world, in m. Anyone else's is taken to be at the waist."""
        return self._ragdoll.centre if self._ragdoll else self.node("waist")

    @property
    def is_ragdoll(self) -> bool:
        """Whether it is limp."""
        return self._ragdoll is not None

    @property
    def is_getting_up(self) -> bool:
        """Whether it is on its way from lying to standing, or is waiting to lie still enough for that."""
        return self._rising is not None or self._restless_since is not None

    @property
    def is_busy(self) -> bool:
        """Whether it is getting in, out or up, which most cues wait for."""
        return self.is_climbing or self.is_getting_up

    @property
    def scale(self) -> float:
        """What multiplies its height, radius and nodes now. A seat may change it for the ride."""
        if self._follower:
            return self._follower.now.scale
        if self._ragdoll:
            return self._ragdoll.scale
        ride = self.attachment
        return ride.scale_at(self._context.time) if ride else self._controller.scale

    @property
    def is_on_track(self) -> bool:
        """Whether it follows its own `track`, or is blending back to it. Nothing poses it then."""
        return self._follower is not None

    @property
    def is_resuming(self) -> bool:
        """Whether it is still blending back to its `track`."""
        return self._follower is not None and self._follower.is_returning

    @property
    def is_attached(self) -> bool:
        """Whether it is on a body, in a seat or not."""
        return self.attachment is not None

    @property
    def attached_body(self) -> Body | None:
        """The body that it follows, if it is attached."""
        return self.attachment.body if self.attachment else None

    @property
    def is_grounded(self) -> bool:
        """Whether it is standing on something. A rider isn't."""
        if self.attachment or self._ragdoll or not self.is_valid:
            return False
        return self.support() is not None

    @property
    def is_crouching(self) -> bool:
        """Whether it is crouching."""
        return self._controller.crouching

    @property
    def seat(self) -> OnBody | None:
        """The `Seat` that it is in, if any."""
        target = self.attachment.target if self.attachment else None
        return target if isinstance(target, OnBody) else None

    @property
    def pose(self) -> SkeletonPose:
        """How its skeleton is posed now. On its feet, and done standing up, no segment is held."""
        return self.posture().held_pose()

    def local_pose(self) -> tuple[LocalPose, dict[str, float]]:
        """Returns its `pose` as a turn at each joint, and each one's weight."""
        return self.posture().held()

    def posture(self) -> Posture:
        """Returns its whole pose now, with its own animation wherever nothing holds it."""
        return self._layers.posture(self._context.tick, self._root(), self._source, self.is_on_feet)

    def posture_under_arms(self) -> Posture:
        """Returns the pose that it would have if its hands were doing nothing."""
        return self._layers.under_arms(self._context.tick, self._root(), self._source)

    @property
    def arms(self) -> ArmLayer:
        """What its hands do to its pose."""
        return self._layers.arms

    @property
    def is_on_feet(self) -> bool:
        """Whether its legs are free to bend, as they aren't in a seat."""
        return not (self._sitting or self._ragdoll or self._rising)

    @property
    def carriers(self) -> list[CharacterState]:
        """The character that carries it, and whoever carries that one in turn."""
        body = self.attached_body
        return [body.owner, *body.owner.carriers] if isinstance(body, Part) else []

    def body_under(self, point: Point) -> Body:
        key = point.node or "root", point.bone
        if key not in self.parts:
            authored = self._layers.own_posture(self._context.tick)
            self.parts[key] = Part(self._context, self, *key, authored)
        return self.parts[key]

    def node(self, name: str) -> Vec:
        """Returns where one of its nodes is in the world, in m, as it is posed."""
        return self.node_pose(name).position

    def node_pose(self, name: str) -> Pose:
        """Returns a node's position in the world (m), and its rotation, which at rest is the character's."""
        name = self._read("node", ANY_NODE, name)
        is_followed = self.parts or self.arms.moves or self.settings.animation
        if is_followed or self._ragdoll or self._rising:
            posed = self.posture().node(name)
        elif self._sitting and not self.is_climbing:
            posed = self._sitting.node(name, self._context.time)
        elif self._sitting or ((self.settings.gait or self.settings.clips) and self._source):
            posed = self.pose.node(name)
        else:
            return self.transform @ Pose(self.rest_node(name))
        return self.transform @ posed.scaled(self.scale)

    @property
    def terrain(self) -> Terrain:
        """The world as its capsule meets it."""
        return self._controller.terrain

    @property
    def is_climbing(self) -> bool:
        """Whether it is getting into a seat or out of one."""
        return bool(self.attachment and self.attachment.passage)

    def rest_node(self, name: str) -> Vec:
        """Returns where a node is from its feet, in m, as it stands or crouches."""
        return self._controller.node(name, self.scale)

    def collider(self) -> CharacterProxy:
        return self._controller.capsule

    def spared(self) -> list[RigidBody | CharacterProxy]:
        found: list[RigidBody | CharacterProxy] = [self.collider()]
        if self._ragdoll:
            found += self._ragdoll.bodies
        if isinstance(body := self.attached_body, Part):
            found += body.spared()
        elif body:
            found += self._context.physics.joints.assembly(body.vehicle())
        return found

    def forecast(self, time: float) -> Pose:
        if self._follower:
            return self._follower.pose_at(time)
        if self.attachment:
            return self.attachment.body.forecast(time) @ self.attachment.local_at(time)
        return Pose(add(self.position, self.velocity, time - self._context.time), self.rotation)

    def point_velocity(self, point: Vec) -> Vec:
        if self._ragdoll:
            return self._ragdoll.pelvis.velocity_at(point)
        if self._follower:
            return self._follower.point_velocity(point)
        return self.attachment.body.point_velocity(point) if self.attachment else self.velocity

    def grabber_mount(self) -> Pose:
        return Pose(self.rest_node("view"), AIM_AHEAD)

    def gaze(self) -> Pose:
        if self._gaze == NO_ROTATION:
            return tf.IDENTITY
        return about_node(self.rest_node("view"), self._gaze, self.rest_node("view"))

    def support(self) -> RigidBody | None:
        if self.attachment:
            return self.attachment.body.vehicle()
        if self._follower:
            return self._follower.ground()
        if self._ragdoll:
            return None
        self._controller.settle()
        return self._controller.stance.body if self._controller.stance else None

    def next_transform(self) -> Pose:
        if self._follower:
            return self._follower.next_pose()
        if attachment := self.attachment:
            return attachment.body.next_transform() @ attachment.local_at(self._context.time)
        pose, dt = self.transform, self._context.dt
        rotation = tf.about_z(self._controller.turn_rate * dt)
        return Pose(add(pose.position, self.velocity, dt), tf.multiply(rotation, pose.rotation))

    def is_teleporting(self) -> bool:
        if self._follower:
            return self._follower.is_teleporting()
        return self.attachment is not None and self.attachment.body.is_teleporting()

    @property
    def _sitting(self) -> Sitting | None:
        return self.attachment.sitting if self.attachment else None

    @property
    def _source(self) -> PoseSource | None:
        """Whatever poses it now."""
        if self._follower:
            return None
        if self.attachment:
            return self.attachment.passage or self.attachment.sitting or self._carried
        return self._ragdoll or self._rising or self._locomotion.source

    def _root(self) -> Root:
        ride, time = self.attachment, self._context.time
        if ride and not (self._last or self._follower or self._ragdoll):
            feet = ride.feet_at(time)
            return Root(feet, ride.body.point_velocity(feet.position), ride.scale_at(time))
        feet = self.transform
        return Root(feet, self.point_velocity(feet.position), self.scale)

    def plant_feet(self) -> None:
        """Fits its first pose to the ground that it starts on, unless that is done."""
        if not (self.attachment or self._follower or self._ragdoll):
            self._locomotion.begin()

    def end_tick(self) -> tuple[Root, Keys]:
        """Fixes its pose for this tick, once nothing more can happen in it. Returns what to record."""
        self.plant_feet()
        root, layers = self._root(), self._layers
        on_feet = bool(layers.arms.moves) and self.is_on_feet  # Only its arms need to know.
        layers.end_tick(self._context.tick, root, self._source, on_feet)
        return (root._replace(velocity=self.velocity) if self._ragdoll else root), self._layers.keys

    def prepare(self) -> None:
        """Gets ready for a tick, before the bodies move."""
        if self._layers.blender.tick != self._context.tick:  # Unless a recorder has done so.
            self.end_tick()
        if self._follower:
            self._follower.prepare()
        elif not (self.attachment or self._ragdoll):
            self._goal_follower.prepare()
            self._controller.prepare(self._context.dt)

    def advance(self) -> None:
        """Moves it through a tick, after the bodies have moved."""
        context = self._context
        if self._follower:
            self._follower.advance()
        if self._ragdoll:
            self._ragdoll.advance(context.dt)
            self._controller.capsule.place(self._ragdoll.pelvis.pose.position, ZERO)
            return
        if self.attachment and (source := self._source):
            source.advance(context.dt)
        if self.attachment or self._follower:
            if self.is_teleporting():
                context.mark_teleport(self.name)
            return
        self._controller.advance(context.dt)
        self._locomotion.advance(context.dt)
        for mover in self._controller.squeezes.take_new():
            context.emit("crush", self.name, mover.name)
        if self._righting and context.time >= self._righting.start + self._righting.duration:
            self._righting = None
        self._goal_follower.advance()
