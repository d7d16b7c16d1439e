"""Grab points, and the grip that a grabber takes on a body."""

from __future__ import annotations

from typing import NamedTuple

from ...math.transform import Pose
from ...scenario.grabs import GrabPointSettings
from ..bodies.body import Body, OnBody


class GrabPoint(OnBody):
    """A place on a body where a grabber takes hold, coming along the point's +X."""

    noun = "grab point"
    settings: GrabPointSettings


class Grip(NamedTuple):
    """Where on a body it is held: at one of its grab points, or at a place that was made up."""

    body: Body
    point: GrabPoint | None
    local: Pose

    @property
    def transform(self) -> Pose:
        """Its pose in the world."""
        return self.body.transform @ self.local
