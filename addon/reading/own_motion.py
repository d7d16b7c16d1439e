"""Where a character's own animation takes it: by its object, its parents, or its rig's root or hips."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.math import arrays
from ...core.math.arrays import Array
from ...core.math.transform import Pose, quat, vec
from ...core.recording.playback import Poses
from ...core.scenario.characters import CharacterSettings
from ...core.scenario.cues import Cue
from ...core.scenario.seats import SeatSettings
from ...core.scenario.track import Track
from ..scene.character_metrics import Rig
from ..scene.control import IGNORED_TRAVEL, may_pose_itself, simulated_leader
from ..scene.instances import ObjectInstance
from ..scene.matrices import as_array, decompose, point_matrices, to_matrix, world_to_local
from ..scene.sampler import Followed
from . import paths
from .movement import changes, check_path, check_size
from .reader import SceneReader
from .root_motion import Travel, bones_to_follow, find_travel


@dataclass(frozen=True, eq=False)
class OwnMotion:
    """A character's own animation, with a row for each of `frames`. Lengths are in metres."""

    frames: Array
    feet: Poses  # In the world.
    travel: (
        Array  # Of its feet from their place on its object, as matrices in the character's space.
    )
    rig_moves: Array  # Likewise, of its armature object.
    mover: str | None  # What travels, in words.
    is_followed: bool  # Whether it is the character's track.
    is_shown: bool  # Whether Blender draws the character just there, with no preview.
    in_place_from: float = (
        -np.inf
    )  # The frame until which its rig is left to stray from its capsule.

    @property
    def has_travel(self) -> bool:
        """Whether its rig is ever away from its place on the object."""
        return bool((self.travel != np.eye(4)).any() or changes(self.rig_moves))

    def rows_at(self, frames: Array) -> Array:
        """Returns the row of each of some frames or ticks' frames."""
        return np.minimum(np.searchsorted(self.frames, frames - 1e-6), len(self.frames) - 1)

    def cancelled_at(self, frames: Array) -> Array:
        """Returns the travel that the preview takes off its object, so that its rig plays in place."""
        return np.asarray(self.travel[self.rows_at(frames) * (frames >= self.in_place_from)])

    def rig_at(self, frames: Array, rig: Rig) -> Array:
        """Returns `rig.to_character` at each frame, once that travel has been taken off."""
        moves = np.linalg.inv(self.cancelled_at(frames)) @ self.rig_moves[self.rows_at(frames)]
        return np.asarray(moves @ rig.to_character)

    def feet_at(self, row: int) -> Pose:
        """Returns the pose of its feet in the world, at a row."""
        return Pose(vec(self.feet[0][row]), quat(self.feet[1][row]))

    def track(self, tick_frames: Array, rate: float) -> Track:
        """Returns the path of its feet."""
        rows = self.rows_at(tick_frames)
        times, (positions, rotations) = np.arange(len(rows)) / rate, self.feet
        return Track(times=times, positions=positions[rows], rotations=rotations[rows])


def read_own_motions(
    reader: SceneReader, characters: Mapping[ObjectInstance, CharacterSettings]
) -> Generator[float, None, dict[ObjectInstance, OwnMotion]]:
    """Returns the motion of each character that is animated or travels. Yields the progress, to 1."""
    timeline, watched = reader.timeline, paths.others_watch_the_frame()
    samplers = [_Sampler(reader, item, settings, watched) for item, settings in characters.items()]
    # A first look at whole frames spares those that stay in place the sampling of every tick.
    doubtful = [each for each in samplers if each.may_move]
    for done in _sample(reader, doubtful, timeline.frames()):
        yield done / 3
    wanted = [each for each in samplers if each.matters()]
    moving = [each for each in wanted if each.may_move]
    for done in _sample(reader, moving, np.union1d(timeline.tick_frames(), timeline.frames())):
        yield (1 + 2 * done) / 3
    return {each.item: each.motion() for each in wanted}


def _sample(reader: SceneReader, samplers: list[_Sampler], frames: Array) -> Iterator[float]:
    followed = list(dict.fromkeys(part for each in samplers for part in each.followed.values()))
    check_size(len(followed), len(frames))
    matrices = yield from paths.follow(reader.sampler, followed, frames)
    for each in samplers:
        each.take(frames, {role: matrices[part] for role, part in each.followed.items()})


class _Sampler:
    """Works out one character's motion. Make it at the first frame, and give it samples if it `may_move`."""

    def __init__(
        self, reader: SceneReader, item: ObjectInstance, settings: CharacterSettings, watched: bool
    ) -> None:
        self.item, self._reader, self._settings = item, reader, settings
        self._rig = rig = reader.rigs[item]
        self.followed: dict[str, Followed] = {"object": item}
        self.may_move = watched or item.may_move()
        if rig:
            bones = bones_to_follow(settings, rig)
            self.followed |= {"rig": rig.item, **{role: (rig.item, b) for role, b in bones.items()}}
            self.may_move |= rig.item.may_move(item) or may_pose_itself(rig.item.obj)
        first = reader.sampler.matrices(list(self.followed.values()))[:, None]
        self.take(reader.timeline.frames()[:1], dict(zip(self.followed, first, strict=True)))

    def take(self, frames: Array, matrices: Mapping[str, Array]) -> None:
        """Takes in the world matrix of each of `followed` at some frames, from the scene's first."""
        self._frames, self._path = frames, matrices["object"]
        self._rig_moves = np.tile(np.eye(4), (len(frames), 1, 1))
        self._travel: Travel | None = None
        if not (rig := self._rig):
            return
        # Relative to the object, since a scale of zero or a far place says nothing of the rig.
        into = world_to_local(self._settings.pose, self._reader.unit) @ self._path[0]
        into = into @ np.linalg.pinv(np.nan_to_num(self._path))
        moves = {}
        for role, part in self.followed.items():
            if role != "object":
                rest = rig.to_character
                if isinstance(part, tuple):
                    rest = rest @ as_array(rig.item.obj.data.bones[part[1]].matrix_local)
                moves[role] = np.nan_to_num(into @ matrices[role]) @ arrays.inverted(rest)
        if rig.item.may_move(self.item):
            check_path(rig.item, matrices["rig"], self._reader.unit)
            self._rig_moves = moves["rig"]
        self._travel = find_travel(self._settings, self._reader.timeline.time_of(frames), moves)

    def matters(self) -> bool:
        """Returns whether the bake needs its motion."""
        is_animated = self.item.settings.control == "ANIMATED"
        return bool(is_animated or self._travel or changes(self._path) or changes(self._rig_moves))

    def motion(self) -> OwnMotion:
        """Returns its motion, and warns of what will be ignored."""
        reader, item, travel = self._reader, self.item, self._travel
        control = item.settings.control
        ignored = control == "SIMULATED" and changes(self._path)
        path = self._path[[0] * len(self._path)] if ignored else self._path
        check_path(item, path, reader.unit)
        rigid = point_matrices(path, item.kind, 1.0)
        rigid[:, :3, 3] *= reader.unit
        mover = self._object_mover() if changes(rigid) else travel.mover if travel else None
        is_followed = control == "ANIMATED" or (control == "AUTO" and mover is not None)
        if ignored or (mover and not is_followed):
            reader.warn(item, IGNORED_TRAVEL)
        elif np.ptp(sizes := np.linalg.norm(path[:, :3, :3], axis=1), 0).max() > 1e-3 * sizes.max():
            reader.warn(item, "has animated scale, but keeps its first size while it is simulated")
        leader = simulated_leader(item, reader.items, by_bones=False) if is_followed else None
        if leader:
            reader.warn(
                item,
                f"follows {leader.label} as it is built, and not as it is simulated; give it an "
                "Attach cue to ride on a body",
            )
        away = travel.matrices if travel else np.tile(np.eye(4), (len(path), 1, 1))
        feet = rigid @ np.linalg.inv(rigid[0]) @ to_matrix(self._settings.pose, 1.0) @ away
        poses = feet[:, :3, 3], arrays.continuous(decompose(feet, np.ones(3))[0])
        is_shown = is_followed and not leader and self._settings.scale == 1
        return OwnMotion(self._frames, poses, away, self._rig_moves, mover, is_followed, is_shown)

    def _object_mover(self) -> str:
        parent = self.item.parent
        return "its parent" if parent and not self.item.may_move(parent) else "its object"


def left_to_stray(
    reader: SceneReader, motion: OwnMotion, name: str, cues: Iterable[Cue]
) -> OwnMotion:
    """Returns a simulated character's motion, with its travel left in until it has first sat down.

    In files of version 0.1, that is how a rig walks to its seat. One that cues walk plays in place.
    """
    eases = {
        each.name: each.ease for each in reader.entities.values() if isinstance(each, SeatSettings)
    }
    for cue in sorted((cue for cue in cues if cue.subject == name), key=lambda cue: cue.time):
        if cue.do in ("walk", "walk_to") or cue.options.get("approach"):
            return motion
        if cue.do == "sit":
            usual = eases[cue.target] if cue.target else max(eases.values(), default=0.0)
            seated = cue.time + (usual if cue.ease is None else cue.ease)
            return replace(motion, in_place_from=float(reader.timeline.frame_of(seated)) - 1e-6)
    return replace(motion, in_place_from=np.inf)


def without_travel(reader: SceneReader, start: Pose, motion: OwnMotion, path: Array) -> Array:
    """Returns the world matrices, at each tick, of something on a still character's rig, played in place.

    What doesn't go along with the rig, such as an empty on the object itself, is left as it is.
    """
    into = world_to_local(start, reader.unit)
    travel = motion.travel[motion.rows_at(reader.timeline.tick_frames())]
    own = into @ path
    in_place = np.linalg.inv(travel) @ own
    reach, reach_in_place = (
        np.linalg.norm(each[:, :3, 3], axis=1).max() for each in (own, in_place)
    )
    return np.asarray(np.linalg.inv(into) @ in_place) if reach_in_place < reach else path
