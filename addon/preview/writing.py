"""Builds the proxies for a recording, then swaps them in for the old ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator

from bpy.types import Scene, ViewLayer

from ...core.errors import InvalidValueError
from ...core.recording.model import Recording
from ..blender.preview_parts import source_of
from ..reading.scenario import Reading
from . import links
from .carried import carried_samples
from .clips import Clips
from .following import remember_placements
from .keeping import keep
from .posing import Poser
from .proxies import name_plainly

_BATCH = 200


def check_previewable(reading: Reading) -> None:
    """Refuses, before simulating, whatever may move or vanish but can't take a constraint."""
    doomed = {cue.subject for cue in reading.scenario.cues if cue.do == "destroy"}
    carried = {body.name for body in reading.scenario.bodies if body.parent}
    sharing = Counter(
        actor.item.outermost for name, actor in reading.actors.items() if name not in carried
    )
    in_person = {actor.item.obj for actor in reading.actors.values() if not actor.item.instancer}
    for name, actor in reading.actors.items():
        item = actor.item
        if not (actor.is_simulated or name in doomed):
            continue
        if item.instancer and sharing[item.outermost] > 1:
            raise InvalidValueError(
                f"{item.label} can't be shown moving apart from the rest of its collection "
                f'instance. Select "{item.outermost.name}" and use Object > Apply > Make '
                "Instances Real"
            )
        if item.instancer and item.obj in in_person:
            raise InvalidValueError(
                f'{item.label} would also move with "{item.obj.name}", which is in the scene itself. '
                f'Exclude the collection "{item.instancer.obj.instance_collection.name}" from the view layer'
            )
        if not item.outermost.obj.is_editable:
            raise InvalidValueError(
                f"{item.label} is linked from a library, so it can't be moved here. Use Object > "
                "Library Override > Make"
            )


def write_preview(
    scene: Scene, view_layer: ViewLayer, reading: Reading, recording: Recording
) -> Generator[float, None, None]:
    """Writes a recording's preview, and yields the fraction done.

    Closing it early, or an error, leaves the old preview in place.
    """
    made: list[links.Link] = []
    try:
        clips, poser = Clips(reading, recording), Poser(reading, recording)
        actors = list(reading.actors.items())
        for start in range(0, len(actors), _BATCH):
            clips.begin(batch := dict(actors[start : start + _BATCH]))
            for done, (name, actor) in enumerate(batch.items(), start):
                if link := clips.link_for(name, actor):
                    made.append(link)
                if actor.rig and actor.rig.can_pose:
                    made += poser.links_for(name, actor.rig)
                yield done / len(actors)
            clips.flush()
        _swap(scene, made)
        made = _hold_exactly(scene, view_layer, clips, reading, recording, made)
    finally:
        links.remove_unused_proxies()
    keep(scene, (link.target for link in made))
    for block in {block for link in made for block in (link.target, source_of(link))}:
        name_plainly(block)


def _hold_exactly(
    scene: Scene,
    view_layer: ViewLayer,
    clips: Clips,
    reading: Reading,
    recording: Recording,
    made: list[links.Link],
) -> list[links.Link]:
    """Keys what is held or worn again, by where the preview shows its holder. Returns all the links."""
    carried = carried_samples(scene, view_layer, reading, recording, clips.dense_samples)
    fresh = [clips.link_along(reading.actors[name], each) for name, each in carried.items()]
    if not fresh:
        return made
    owners = {link.owner for link in fresh}
    remember_placements(fresh)
    links.unlink(each for each in links.links_of(scene) if each[0] in owners)
    links.link(fresh)
    return [*(link for link in made if link.owner not in owners), *fresh]


def _swap(scene: Scene, made: list[links.Link]) -> None:
    """Replaces the scene's constraints with these, or puts the old ones back if that fails."""
    old = links.links_of(scene)
    before = [
        links.Link(owner, each.type, each.target, getattr(each, "action", None))
        for owner, each in old
        if each.target
    ]
    muted = {(owner, each.type) for owner, each in old if each.mute}
    remember_placements(made)
    try:
        links.unlink(old)
        links.link(made)
    except BaseException:
        links.unlink(links.links_of(scene))
        links.link(before)
        for owner, each in links.links_of(scene):
            each.mute = (owner, each.type) in muted
        raise
    links.outdate_others(scene, {link.owner.id_data for link in (*before, *made)})
