"""One go at playing a character. Until it is kept, all that it does to the scene is undone on leaving."""

from __future__ import annotations

import math
from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import Context, Object

from ...core.errors import EngineError, RefusedError
from ...core.jobs import finish
from ...core.scenario.kinds import Kind
from ..bake.baking import at_its_frame
from ..blender.selection import select_only
from ..editing import authoring
from ..preview.writing import check_previewable
from ..properties import markers
from ..properties.objects import is_hand
from ..reading.scenario import read_scenario
from ..scene import applied
from ..scene.instances import ObjectInstance
from ..scene.sampler import Sampler
from ..scene.snapshot import SceneSnapshot
from . import takes
from .live_proxies import LiveProxies

# On a slow machine, time slows down rather than leaping ahead.
_LONGEST_STRIDE = 0.25


class Session(ExitStack):
    """A live world that the scene shows. Closing it puts the scene back, and `keep` writes a take."""

    def __init__(self, context: Context, character: ObjectInstance) -> None:
        """Starts from the current frame, or from the first if less than a second is left."""
        from ...core.simulation.play import Play

        super().__init__()
        scene, view_layer = context.scene, context.view_layer
        self._scene = scene
        self._character = character
        self._owed = 0.0  # Ticks that are due.
        markers.take_drags(scene)
        with ExitStack() as undo:
            undo.enter_context(applied.aside(scene, view_layer))
            hand, self._lent = self._grabber_for(context, undo)
            now = scene.frame_current
            has_time = scene.frame_start <= now <= scene.frame_end - scene.render.fps
            self.first_frame = now if has_time else scene.frame_start
            with takes.set_aside(scene, self._superseded(hand), character, self.first_frame):
                self.reading = finish(read_scenario(scene, view_layer))
            check_previewable(self.reading)
            timeline = self.reading.timeline
            self.play = Play(self.reading.scenario, character.name, hand.name, timeline.fps)
            self._hand = hand
            self._live_proxies = LiveProxies(self.reading, self.play.world, character.name)
            first_tick = self.play.world.settings.tick_at(timeline.time_of(self.first_frame))
            while self.play.world.tick < first_tick:
                self.play.step(in_control=False)
            if not self.play.character.is_valid:
                raise RefusedError(
                    f"{character.label} has been destroyed by this frame; go to an earlier one"
                )
            self._sampler = undo.enter_context(Sampler(scene, view_layer, []))
            undo.callback(self._live_proxies.remove)
            self._live_proxies.hang()
            self.show()
            self.push(undo.pop_all())

    def _grabber_for(
        self, context: Context, undo: ExitStack
    ) -> tuple[ObjectInstance, Object | None]:
        """Returns the character's grabber and, if one had to be lent to it, that object."""
        name = self._character.name

        def own() -> ObjectInstance | None:
            for grabber in SceneSnapshot(context.scene, context.view_layer).of_kind(Kind.GRABBER):
                parent = grabber.actor()
                is_eyes = not (grabber.may_move(parent) or is_hand(grabber.obj))
                if parent and parent.name == name and is_eyes:
                    return grabber
            return None

        if found := own():
            return found, None
        if self._character.instancer:
            raise RefusedError(
                f"{self._character.label} is in an instance and has no grabber; give it one in its collection"
            )
        selected, active = context.selected_objects, context.view_layer.objects.active
        authoring.make_grabbers(context, [self._character.obj])
        lent = cast(Object, context.view_layer.objects.active)  # The new grabber.
        undo.callback(self._take_back, lent)
        lent.empty_display_size /= 20  # It is in the player's face.
        select_only(context, *selected)
        context.view_layer.objects.active = active
        found = own()
        assert found is not None
        return found, lent

    def _take_back(self, lent: Object) -> None:
        if self._lent is not None:
            bpy.data.objects.remove(lent)

    def _superseded(self, hand: ObjectInstance) -> list[int]:
        """Returns the indices of the player's own cues after the first frame."""
        own = {takes.address_of(self._character), takes.address_of(hand)}
        return [
            index
            for index, cue in enumerate(self._scene.hitchpoint.cues)
            if not cue.mute
            and cue.frame > self.first_frame
            and {(cue.subject, cue.subject_part), (cue.subject, "")} & own
        ]

    @property
    def frame(self) -> float:
        """The timeline frame that the world has reached, which may be between two."""
        return float(round(self.reading.timeline.frame_of(self.play.world.time), 6))

    def advance(self, seconds: float) -> None:
        """Steps the world by as many ticks as have come due in `seconds` of real time."""
        world = self.play.world
        self._owed += min(seconds, _LONGEST_STRIDE) * world.settings.rate
        while self._owed >= 1 and not self.play.has_ended:
            self._owed -= 1
            try:
                self.play.step()
            except EngineError as error:
                raise at_its_frame(error, self.reading.timeline) from error

    def show(self, first_person: bool = False) -> None:
        """Moves the scene's objects to where the world has them."""
        self._live_proxies.show(self.play.character if first_person else None)
        self._sampler.go(self.frame)

    def keep(self) -> tuple[int, int]:
        """Ends it, and writes the take. Returns its last frame, and how many older cues it muted."""
        play = self.play
        # On to a tick that is on a frame, if one is near.
        for _ in range(round(play.world.settings.rate / 4)):
            if not (self.frame.is_integer() or play.has_ended):
                play.step(in_control=False)
        play.stop()
        superseded = self._superseded(self._hand)
        used_hand = any(cue.subject == self._hand.name for _, cue in play.actions)
        if self._lent is not None and used_hand:
            self._lent.empty_display_size *= 20
            self._lent = None
        self.close()
        takes.write(self._scene, self._character, self.first_frame, play, superseded)
        return min(math.floor(self.frame), self._scene.frame_end), len(superseded)
