"""A character's time as a ragdoll: from going limp until it stands again."""

from __future__ import annotations

from ...math import transform as tf
from ...math.transform import UP, Pose, add
from ...physics.capsule import Hit
from ..entities.context import SimulationContext
from ..ragdolls.ragdoll import Ragdoll
from ..ragdolls.rising import RISING_TIME, Lie, Rising, seen_from
from .attachment import Righting
from .controller import CharacterController
from .dismount import floors_under, standing_spot

# Slower than this over the floor, in heights a second, it can get up.
_SLOW = 0.3
LONGEST_WAIT = 10.0  # Seconds that it waits for that.


def floor_to_rise_from(controller: CharacterController, ragdoll: Ragdoll) -> Hit | None:
    """Returns the floor under a ragdoll, if it lies on one and has all but stopped."""
    height, pelvis = controller.capsule.height, ragdoll.pelvis.pose.position
    below = floors_under(controller.terrain, add(pelvis, UP, 0.05 * height), 0.65 * height)
    for floor in below:
        if floor.body and not floor.body.is_limb:
            sliding = tf.sub(ragdoll.velocity, floor.body.velocity_at(floor.point))
            return floor if tf.length(sliding) < _SLOW * height else None
    return None


def stand_up(
    context: SimulationContext, controller: CharacterController, ragdoll: Ragdoll, floor: Hit
) -> tuple[Rising, Righting]:
    """Puts the capsule where a ragdoll lay. Returns what brings its pose and its root to that."""
    assert floor.body is not None
    character, terrain, scale = controller.settings, controller.terrain, controller.scale
    pelvis = ragdoll.pelvis.pose
    lie = Lie.of(character, pelvis, scale)
    height = controller.capsule.height
    over = (*pelvis.position[:2], floor.point[2] + 0.3 * height)
    wanted = (*lie.feet.position[:2], over[2])
    way = tf.sub(wanted, over)
    # Its feet go no further than the floor does, and not beyond a wall.
    is_walled = any(way) and controller.capsule.rays(over, tf.unit(way), tf.length(way), None)
    top = wanted if floors_under(terrain, wanted, 0.5 * height) and not is_walled else over
    terrain.ignored = None
    facing = tf.rotate(lie.feet.rotation, tf.FACING)
    feet = standing_spot(terrain, add(top, UP, -0.5 * height), top, facing)
    upright = Pose(feet, lie.feet.rotation)
    controller.put_down(upright, floor.body.velocity_at(feet), None, False)
    root = (ragdoll.feet.inverse() @ upright).scaled(1 / scale)
    rising = Rising(
        character, seen_from(character, ragdoll.local, root), lie.is_face_down, context.time
    )
    hips = controller.node("hips", scale)
    return rising, Righting.between(ragdoll.feet, upright, hips, context.time, RISING_TIME)
