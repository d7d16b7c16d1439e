"""One-click cues for hands: who is meant, which hand, and what it holds at the current frame."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Context

from ...core.errors import InvalidValueError, RefusedError
from ...core.math import transform as tf
from ...core.math.transform import Vec, vec
from ...core.scenario.kinds import Kind
from ..editing import authoring, carriers
from ..editing.hands import add_hands, hands_of
from ..properties.objects import is_hand
from ..reading.cues import resolve_roles
from ..scene.control import handed_over
from ..scene.instances import ObjectInstance
from ..scene.snapshot import SceneSnapshot
from . import cue_list
from .quick_cues import selection, standing_for, the_one

_LETTING_GO = ("DROP", "THROW", "PUT_DOWN", "GIVE")
_AHEAD = 2.0  # Heights: where a throw goes with nothing to aim at.


class Handling:
    """The selection and the cues at the current frame. Only the methods that add cues change anything."""

    def __init__(self, context: Context, fresh: bool = True) -> None:
        self._context, self._scene = context, context.scene
        self._snapshot = SceneSnapshot(context.scene, context.view_layer, fresh)
        self._selected = selection(context, self._snapshot)
        self._people = list(dict.fromkeys(filter(None, map(_person, self._selected))))
        self._things = [
            item for item in self._selected if not (_person(item) or item.kind == Kind.GRABBER)
        ]

    def is_for_a_hand(self) -> bool:
        """Returns whether Grab Now is meant for a character's hand, and not for another grabber."""
        others = [each for each in self._snapshot.of_kind(Kind.GRABBER) if not is_hand(each.obj)]
        if any(each in others for each in standing_for(self._selected, Kind.GRABBER)):
            return False
        return bool(self._people and self._things) or not others

    def taking(self) -> tuple[ObjectInstance, ObjectInstance]:
        """Returns who is to grab what, or refuses if that is unclear."""
        advice = "select a character and a prop, or use Make Grabber"
        character = (self._people or [the_one(self._snapshot, [], Kind.CHARACTER, advice)])[0]
        points = [item for item in self._selected if item.kind == Kind.GRAB]
        for item in (*points, *self._things):
            thing = item if item.kind == Kind.GRAB else _prop_of(item)
            is_model = thing.kind == Kind.NONE and carriers.meshes_of(thing)
            if is_model or thing.kind in (Kind.BODY, Kind.GRAB):
                others = [each for each in self._people if each is not thing.character()]
                return (others or [character])[0], thing
        raise RefusedError(f'select the prop that "{character.name}" is to take')

    def grab(self) -> str:
        """Adds a cue for the nearer free hand, and returns that's name. It makes whatever is missing."""
        character, thing = self.taking()
        if len(set(hands_of(character).values()) & self._held().keys()) == 2:
            raise RefusedError(f'both hands of "{character.name}" are full; have one let go first')
        body = thing.actor() if thing.kind == Kind.GRAB else thing
        is_static = body and body.kind == Kind.BODY and body.settings.motion == "STATIC"
        if body and is_static and not carriers.is_undecided(body.obj):
            raise RefusedError(f"{body.label} is static; set its Motion to Dynamic, to pick it up")
        authoring.check_editable([body.obj] if body and body.kind == Kind.NONE else [])
        add_hands(self._context, [character.obj])
        target = self._made_movable(body) if body and body.kind != Kind.CHARACTER else ""
        target = thing.name if thing.kind == Kind.GRAB else target
        now = Handling(self._context)
        named = now._snapshot.by_name
        hand = now._hand_for(named[character.name], named[target])
        self._add(Kind.GRAB, hand.name, target)
        return hand.name

    def _made_movable(self, item: ObjectInstance) -> str:
        """Returns the name of a prop's body. One that isn't simulated stays as it is until it is taken."""
        obj = item.obj
        if item.kind == Kind.NONE:
            obj = carriers.portable_model(self._snapshot, obj) if carriers.meshes_of(item) else obj
            item = self._snapshot.items.find(obj) or item
        if item.kind == Kind.NONE or item.settings.motion == "STATIC":
            shape = "COMPOUND" if len(carriers.meshes_of(item)) > 1 else "HULL"
            authoring.make_bodies(self._scene, [obj], "KINEMATIC", shape)
        cues = self._scene.hitchpoint.cues
        is_freed = item in handed_over(self._scene, self._snapshot.items) and any(
            (cue.action, cue.subject) == ("MAKE_DYNAMIC", item.outermost.obj)
            and cue.frame <= self._scene.frame_current
            for cue in cues
        )
        if obj.hitchpoint.body.motion == "KINEMATIC" and not is_freed:
            self._add("MAKE_DYNAMIC", item.name)
        return item.name

    def _hand_for(self, character: ObjectInstance, thing: ObjectInstance) -> ObjectInstance:
        held = self._held()
        free = {side: hand for side, hand in hands_of(character).items() if hand not in held}
        if chosen := [hand for hand in free.values() if hand in self._selected]:
            return chosen[0]
        points = [part for part in (thing, *thing.parts()) if part.kind == Kind.GRAB]

        def cost(side: str) -> tuple[bool, float]:
            suited = [each for each in points if each.settings.hand in ("EITHER", side.upper())]
            places = [self._at(each) for each in suited] or [self._middle(thing)]
            distance = min(math.dist(self._at(free[side]), place) for place in places)
            # Most people are right-handed.
            return bool(points and not suited), distance * (0.98 if side == "right" else 1.0)

        return free[min(free, key=cost)]

    def _at(self, item: ObjectInstance) -> Vec:
        return vec(self._snapshot.matrix(item)[:3, 3] * self._snapshot.unit)

    def _middle(self, item: ObjectInstance) -> Vec:
        meshes = carriers.meshes_of(item)
        return (
            vec(np.mean(carriers.box_of(self._snapshot, meshes), axis=0))
            if meshes
            else self._at(item)
        )

    def _held(self) -> dict[ObjectInstance, ObjectInstance | None]:
        """Returns each grabber that the cues so far leave holding something, with that if they name it."""
        cues = self._scene.hitchpoint.cues if self._scene.is_property_set("hitchpoint") else ()
        due = (cue for cue in cues if not cue.mute and cue.frame <= self._scene.frame_current)
        held: dict[ObjectInstance, ObjectInstance | None] = {}
        for cue in sorted(due, key=lambda cue: cue.frame):
            try:
                subject, target = resolve_roles(self._snapshot.items, cue)
            except InvalidValueError:  # The list of problems has it.
                continue
            if cue.action == Kind.GRAB:
                held.setdefault(subject, target.owner(Kind.BODY) if target else None)
            elif cue.action == "RAGDOLL" and cue.value:
                held = {hand: item for hand, item in held.items() if hand.actor() is not subject}
            elif cue.action in _LETTING_GO and subject in held:
                item = held.pop(subject)
                if cue.action == "GIVE" and target:
                    held[target] = item
                elif item and cue.action != "DROP":
                    held = {hand: other for hand, other in held.items() if other is not item}
        return held

    def holder(self, hands_only: bool = False) -> ObjectInstance:
        """Returns the grabber that is meant, of those that hold something now, or refuses."""
        held = {
            each: item for each, item in self._held().items() if is_hand(each.obj) or not hands_only
        }
        props = {item.owner(Kind.BODY) for item in self._things} - {None}
        for wanted in (
            [each for each in held if each in self._selected],
            [each for each in held if held[each] in props],
            [each for person in self._people for each in held if each.actor() is person],
            list(held) if len({each.actor() for each in held}) == 1 else [],
        ):
            if wanted:
                return wanted[0]
        if held:
            raise RefusedError("several are holding something; select the one that you mean")
        raise RefusedError("no hand holds anything on this frame; use Grab Now on an earlier one")

    def _others(self, holder: ObjectInstance) -> list[ObjectInstance]:
        """Returns what is selected besides a holder's character and what it holds."""
        item, owner = self._held()[holder], holder.actor()
        return [
            each
            for each in self._selected
            if each is not holder and not (item and each.owner(Kind.BODY) is item)
            if each.kind == Kind.SOCKET
            or not (owner and each.owner(Kind.BODY, Kind.CHARACTER) is owner)
        ]

    def put_down(self) -> str:
        """Adds a cue to put down: in the selected socket, on the selected body, or else in front."""
        hand = self.holder(hands_only=True)
        others = [
            each for each in self._others(hand) if each.kind == Kind.SOCKET or not _person(each)
        ]
        sockets = [each for each in others if each.kind == Kind.SOCKET]
        marks = [each for each in others if each.kind == Kind.NONE and each.obj.type == "EMPTY"]
        bodies = [body for each in others if (body := each.owner(Kind.BODY))]
        if others and not (sockets or marks or bodies):
            raise RefusedError(
                f'"{others[0].name}" isn\'t a body, so nothing rests on it; use Make Body'
            )
        marks = [each for each in marks if not carriers.meshes_of(each)]
        target = next(iter((*sockets, *marks, *bodies)), None)
        self._add("PUT_DOWN", hand.name, target.name if target else "")
        return hand.name

    def receiver(self) -> ObjectInstance:
        """Returns the grabber or the character that is to be given something, or refuses."""
        giver = self.holder()
        others = self._others(giver)
        grabbers = [
            each for each in self._selected if each.kind == Kind.GRABBER and each is not giver
        ]
        people = list(filter(None, map(_person, others)))
        everyone = [
            each for each in self._snapshot.of_kind(Kind.CHARACTER) if each is not giver.actor()
        ]
        if found := next(
            iter((*grabbers, *people, *(everyone if len(everyone) == 1 else ()))), None
        ):
            return found
        if everyone or not (character := giver.character()):
            raise RefusedError("select whoever is to take it")
        return character

    def give(self) -> str:
        """Adds a cue to give. A character takes it with the free hand that is nearer to the giver's."""
        giver, taker = self.holder(), self.receiver()
        if taker.kind == Kind.CHARACTER:
            add_hands(self._context, [taker.outermost.obj])
            now = Handling(self._context)
            named, held = now._snapshot.by_name, now._held()
            free = [hand for hand in hands_of(named[taker.name]).values() if hand not in held]
            if not free:
                raise RefusedError(f'both hands of "{taker.name}" are full; have one let go first')
            taker = min(free, key=lambda hand: math.dist(now._at(hand), self._at(giver)))
        self._add("GIVE", giver.name, taker.name)
        return giver.name

    def throw_at(self) -> str:
        """Adds a throw at what else is selected, or at the 3D cursor, or else at the ground ahead."""
        hand = self.holder()
        if others := self._others(hand):
            target = others[0] if others[0].kind != Kind.NONE else _person(others[0]) or others[0]
            self._add("THROW", hand.name, target.name)
            return hand.name
        cursor = tf.scaled(vec(self._scene.cursor.location[:]), self._snapshot.unit)
        if not any(cursor):  # It hasn't been put anywhere.
            cursor = self._ahead_of(hand)
        self._add("THROW", hand.name, position=cursor)
        return hand.name

    def _ahead_of(self, hand: ObjectInstance) -> Vec:
        if character := hand.character():
            feet, height, _ = self._snapshot.capsule(character)
            start, way = vec(feet[:3, 3] * self._snapshot.unit), vec(-feet[:3, 1])
            return tf.add(start, tf.unit(way), _AHEAD * height)
        return tf.add(self._at(hand), tf.rotate(self._snapshot.pose(hand).rotation, tf.X), 3.0)

    def _add(self, action: str, subject: str, target: str = "", **fields: object) -> None:
        cue_list.add_cue(self._scene, action, self._scene.frame_current, subject, target, fields)


def _person(item: ObjectInstance) -> ObjectInstance | None:
    """Returns the character that an object is, or is a part of."""
    return (
        item
        if item.kind == Kind.CHARACTER
        else item.character()
        if item.kind != Kind.BODY
        else None
    )


def _prop_of(item: ObjectInstance) -> ObjectInstance:
    """Returns the body that an object is a part of, unless that is a vehicle which it only lies in."""
    body = item.owner(Kind.BODY) or item
    is_vehicle = body.train or any(part.kind == Kind.SEAT for part in body.parts())
    return item if is_vehicle and item.kind == Kind.NONE else body
