"""The reader of a character's own clips."""

from __future__ import annotations

from collections.abc import Iterator

from bpy.types import Action

from ...core.scenario.characters import CharacterSettings
from ...core.scenario.clips import CLIPS, GAITS, Clip
from ...core.skeleton.strides import ClipStride
from ..blender.state import until_close
from ..blender.units import Timeline
from ..rigs.actions import RigAction
from ..scene.character_metrics import Rig
from .clip_sampling import SampledClip

# These are mixed with each other, so they must all hold the same bones.
_ON_FOOT = ("idle", *GAITS)
# By the character's name and the action's session_uid.
_speeds: dict[tuple[str, int], float] = until_close.keep({})


def actions_of(settings: object) -> dict[str, Action]:
    """Returns the actions that are set among a character's `clips`, by the clip's name."""
    return {name: action for name in CLIPS if (action := getattr(settings, name))}


def measured_speed(character: str, action: Action) -> float | None:
    """Returns the speed (m/s) that a character's walk or run had when it was last read, if it has been."""
    return _speeds.get((character, action.session_uid))


def read_clips(
    actions: dict[str, Action], character: CharacterSettings, rig: Rig | None, timeline: Timeline
) -> tuple[dict[str, Clip], list[str]]:
    """Returns the clips that can be played, and warnings that each continue the character's label."""
    if rig is None or "hips" not in rig.roles:
        lack = "an armature; give it one" if rig is None else "its hips; set them under Bones"
        return {}, [f"can't play its clips without {lack}"] if actions else []
    notes, samples, clips = [], {}, {}
    for name, action in actions.items():
        found = RigAction.of(action, rig.item.obj)
        if not (fault := misfit(found, rig)):
            sampled = SampledClip(name, found, character, rig, timeline.fps * timeline.remap)
            fault = sampled.fault
        if fault:
            notes.append((name, f"{fault}, so it isn't used; choose another action"))
        else:
            samples[name] = sampled
            notes += [(name, each) for each in sampled.left_out()]
    for name, sampled in samples.items():
        group = [samples[n] for n in _ON_FOOT if n in samples] if name in _ON_FOOT else [sampled]
        clips[name] = sampled.clip({key for each in group for key in each.needed})
        if name in GAITS:
            notes += [(name, each) for each in _measure(character, clips[name], actions[name])]
    return clips, [f'has "{actions[n].name}" as its {n} clip, which {note}' for n, note in notes]


def misfit(action: RigAction, rig: Rig) -> str:
    """Returns why an action is no clip for a rig, as the end of a sentence, or "" if it is one."""
    if not action.transforms and not action.strangers:
        return "has no keys for bones"
    posed = {binding.bone for each in rig.bindings.values() for binding in each}
    is_foreign = len(action.strangers) > len(action.transforms)
    if is_foreign and len(posed & action.transforms.keys()) < len(posed) / 2:
        return f'was made for another rig ("{rig.item.name}" has no bone "{min(action.strangers)}")'
    return ""


def _measure(character: CharacterSettings, clip: Clip, action: Action) -> Iterator[str]:
    """Notes a walk's or a run's speed, and yields the end of a sentence if it has none."""
    speed = ClipStride(character, clip).speed
    _speeds[character.name, action.session_uid] = speed * character.scale
    if not speed:
        yield "takes no steps, so it is played by time and the feet slide; choose a cycle"
