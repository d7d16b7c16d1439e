"""The objects that take part, with each collection instance opened out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from bpy.types import Collection, Object, ViewLayer

from ...core.errors import InvalidValueError
from ...core.scenario.kinds import ACTOR_KINDS, Kind
from ..blender.animation import moves_itself
from ..blender.preview_parts import preview_constraint
from ..properties.objects import kind_of
from ..properties.versions import check_version

MAX_INSTANCE_NESTING = 32
MAX_PARENT_NESTING = 1000
MAX_ITEMS = 1_000_000


@dataclass(eq=False)
class ObjectInstance:
    """An object, or one appearance of it inside a collection instance."""

    obj: Any
    name: str
    kind: Kind
    instancer: ObjectInstance | None
    parent: ObjectInstance | None = None
    children: list[ObjectInstance] = field(default_factory=list)
    train: ObjectInstance | None = None  # The train that it is a car of.

    @property
    def label(self) -> str:
        """What messages call it, such as `body "Car"`."""
        return f'{self.kind.noun} "{self.name}"'

    @property
    def key(self) -> str | int:
        """What identifies it from one snapshot to the next."""
        return self.name if self.instancer else self.obj.session_uid

    @property
    def settings(self) -> Any:
        """The stored settings of its kind. Their class depends on the kind."""
        return getattr(self.obj.hitchpoint, self.kind.lower())

    @property
    def outermost(self) -> ObjectInstance:
        """Itself or, in an instance, the instancer that is really in the scene."""
        return self.instancer.outermost if self.instancer else self

    def ancestors(self) -> Iterator[ObjectInstance]:
        """Yields its parent, then that one's, and so on, out through its instancers."""
        item = self.parent
        while item:
            yield item
            item = item.parent

    def nearest(self, *kinds: Kind) -> ObjectInstance | None:
        """Returns its nearest ancestor of one of these kinds, never itself."""
        return next((item for item in self.ancestors() if item.kind in kinds), None)

    def owner(self, *kinds: Kind) -> ObjectInstance | None:
        """Returns itself if it is of one of these kinds, or else its nearest ancestor that is."""
        return self if self.kind in kinds else self.nearest(*kinds)

    def actor(self) -> ObjectInstance | None:
        """Returns the body or the character that it is on."""
        return self.nearest(*ACTOR_KINDS)

    def character(self) -> ObjectInstance | None:
        """Returns the character that it is on, unless there is a body between them."""
        actor = self.actor()
        return actor if actor and actor.kind == Kind.CHARACTER else None

    def bone(self) -> tuple[ObjectInstance, str] | None:
        """Returns the rig and the bone that it hangs from, with no body or character between."""
        item = self
        while (above := item.parent) and (item is self or item.kind not in ACTOR_KINDS):
            obj = item.obj
            if obj.parent_type == "BONE" and above.obj.type == "ARMATURE":
                return (above, obj.parent_bone) if obj.parent_bone in above.obj.data.bones else None
            item = above
        return None

    def parts(self) -> Iterator[ObjectInstance]:
        """Yields its descendants, short of those that are bodies or characters in their own right."""
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            if item.kind not in ACTOR_KINDS:
                yield item
                pending += item.children[::-1]

    def instanced_body(self) -> ObjectInstance | None:
        """Returns the one body that a plain collection instance shows, if it has just one."""
        if self.kind != Kind.NONE or not self.obj.instance_collection:
            return None
        inside = (child for part in (self, *self.parts()) for child in part.children)
        bodies = [each for each in inside if each.kind == Kind.BODY and each.instancer]
        return bodies[0] if len(bodies) == 1 else None

    def may_move(self, within: ObjectInstance | None = None) -> bool:
        """Returns whether anything could animate it: in the world, or relative to an ancestor."""
        stop = within.obj if within and within.instancer is self.instancer else None
        if may_move(self.obj, stop):
            return True
        if stop is not None or self.instancer is None or self.instancer is within:
            return False
        return self.instancer.may_move(within)


def may_move(obj: Object | None, stop: Object | None = None) -> bool:
    """Returns whether anything could animate an object or its ancestors below `stop`."""
    while obj is not None and obj != stop:
        if moves_itself(obj, preview_constraint(obj)):
            return True
        obj = obj.parent
    return False


def _check_depth(items: list[ObjectInstance]) -> None:
    if len(items) <= MAX_PARENT_NESTING:
        return
    among = set(items)
    level = [item for item in among if item.parent not in among]
    for _ in range(MAX_PARENT_NESTING):
        level = [child for item in level for child in item.children]
    if level:
        raise InvalidValueError(
            f'"{level[0].name}" has over {MAX_PARENT_NESTING:,} levels of parents; clear some'
        )


class ObjectInstances:
    """Every object of a view layer, or of a collection, and of its collection instances.

    They are in order of name, so that the result doesn't depend on how the Outliner is arranged.
    """

    def __init__(self, source: ViewLayer | Collection) -> None:
        self.all: list[ObjectInstance] = []
        self._by_object: dict[tuple[ObjectInstance | None, Object | None], ObjectInstance] = {}
        self._names: set[str] = set()
        self._add(source.all_objects if isinstance(source, Collection) else source.objects, None, 0)
        self.ours = [item for item in self.all if item.kind != Kind.NONE]
        for train in (item for item in self.ours if item.kind == Kind.TRAIN):
            for car in self.cars_of(train):
                car.train = train

    def cars_of(self, train: ObjectInstance) -> list[ObjectInstance]:
        """Returns those of a train's cars that are in the scene, from front to back."""
        found = (self.find(car.body, train) for car in train.settings.cars if car.body)
        return [item.instanced_body() or item for item in found if item]

    def find(
        self, obj: Object | None, seen_from: ObjectInstance | None = None
    ) -> ObjectInstance | None:
        """Returns what a pointer means: the object in the same instance if there, or further out."""
        instancer = seen_from.instancer if seen_from else None
        while (instancer, obj) not in self._by_object and instancer:
            instancer = instancer.instancer
        return self._by_object.get((instancer, obj))

    def find_under(self, obj: Object, above: ObjectInstance | None) -> ObjectInstance | None:
        """Returns an object's appearance in the collection that `above` shows, or else as `find` does."""
        return self._by_object.get((above, obj)) or self.find(obj, above)

    def pointed_at(
        self, obj: Object, role: str, seen_from: ObjectInstance | None = None
    ) -> ObjectInstance:
        """Returns what `find` does, or raises an error in which `role` names the pointer."""
        item = self.find(obj, seen_from)
        if item is None:
            raise InvalidValueError(
                f'{role}, "{obj.name}", has been deleted or is in an excluded collection; '
                "bring it back or pick another"
            )
        return item

    def _add(self, objects: Iterable[Object], instancer: ObjectInstance | None, depth: int) -> None:
        prefix = instancer.name + "/" if instancer else ""
        added = []
        for obj in sorted(objects, key=attrgetter("name_full")):
            kind = kind_of(obj)
            if kind != Kind.NONE:
                check_version(obj)
            # Objects from different libraries may share a name.
            if (name := prefix + obj.name) in self._names:
                name = prefix + obj.name_full
            self._names.add(name)
            added.append(ObjectInstance(obj, name, kind, instancer))
            self._by_object[instancer, obj] = added[-1]
        self.all += added
        for item in added:
            parent = item.obj.parent
            while parent is not None and (instancer, parent) not in self._by_object:
                if kind_of(parent) == Kind.BODY:
                    break  # Its body is excluded, and it mustn't pass to one further up.
                parent = parent.parent
            item.parent = instancer if parent is None else self._by_object.get((instancer, parent))
            if item.parent:
                item.parent.children.append(item)
        _check_depth(added)
        for item in added:
            if item.obj.instance_type == "COLLECTION" and item.obj.instance_collection:
                if depth >= MAX_INSTANCE_NESTING or len(self.all) > MAX_ITEMS:
                    raise InvalidValueError(
                        f'"{item.outermost.name}" takes the scene past {MAX_INSTANCE_NESTING} '
                        f"levels of instances or {MAX_ITEMS:,} objects; exclude its collection"
                    )
                self._add(item.obj.instance_collection.all_objects, item, depth + 1)
