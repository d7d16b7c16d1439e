"""Puts a rider back on its own feet."""

from __future__ import annotations

import math

from ...math import transform as tf
from ...math.transform import UP, ZERO, Pose, Vec, scaled
from ...skeleton.pose import about_node
from ..entities.context import SimulationContext
from . import exits
from .attachment import Attachment, Righting
from .controller import CharacterController
from .stepping_off import spot_on_floor

# From a seat that moves faster than this (m/s), a rider is thrown and doesn't step off.
_AT_REST = 0.5


def put_down(
    context: SimulationContext, controller: CharacterController, left: Attachment, before: Pose
) -> Righting | None:
    """Stands a rider whose feet were at `before` at its exit, or else where it was.

    Returns the tilt that it has still to lose, if it rights itself slowly.
    """
    if left.exit:
        pose, name, carrier = left.exit()
        node = controller.node(name, controller.scale)
    else:
        pose, carrier = Pose(before.point(left.pivot), before.rotation), left.body
        node = scaled(left.pivot, controller.scale / left.scale)
    upright = about_node(pose.position, tf.about_z(tf.heading(pose.rotation)), node)
    velocity = carrier.point_velocity(pose.position) if carrier else ZERO
    floors_hold = controller.terrain.is_floor(tf.rotate(pose.rotation, UP))
    controller.put_down(upright, velocity, left.body.vehicle(), floors_hold)
    if left.exit:
        _stand_at_exit(context, controller, left, before.point(controller.node("hips", left.scale)))
        return None
    can_step = floors_hold and tf.length(velocity) < _AT_REST
    seated = left.steps_off if can_step else None
    if spot := seated and spot_on_floor(controller.terrain, before, seated):
        controller.feet = spot
        return None
    hips = controller.node("hips", controller.scale)
    controller.stand_up(upright.point(hips), at_once=node != ZERO)
    tilt = tf.rotation_between(upright.rotation, before.rotation)
    return Righting(tilt, node, context.time) if left.rights_slowly else None


def _stand_at_exit(
    context: SimulationContext, controller: CharacterController, left: Attachment, seated_hips: Vec
) -> None:
    """Stands it at the exit if that is free, else at the nearest spot that is, else where it sat."""
    wanted, hips = controller.feet, controller.node("hips", controller.scale)
    # A little above the cushion, so that a look from there doesn't graze it.
    lookout = tf.add(seated_hips, UP, controller.capsule.radius / 2)
    obstacles = exits.obstacles_at(controller.terrain, wanted, lookout)
    if not obstacles:
        controller.stand_up(controller.pose.point(hips), at_once=False)
        return
    if spot := exits.nearest_free_spot(controller.terrain, wanted, lookout, obstacles):
        controller.feet = spot
    else:
        controller.feet = about_node(seated_hips, controller.pose.rotation, hips).position
        controller.stand_up(seated_hips, at_once=True)
    seat, rider = left.target, controller.settings.name
    obstacle = f'"{obstacles[0].name}"' if obstacles[0] else "another character"
    context.report(
        (seat.name, rider, "exit"),
        seat.name,
        f'the exit of {seat.label} is blocked by {obstacle}, so "{rider}" was put '
        f"{math.dist(wanted, controller.feet):.2f} m from it; move the exit to where there is room to stand",
    )
