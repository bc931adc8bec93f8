"""Batches of four kinds of head for the warp preset. `augmentation` renders them."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from face_data.base.errors import UserError
from face_data.faces.alignment import HEAD_SIDE
from face_data.heads.labels import FRONTAL_DEGREES, SHAPES, Head, HeadPose
from face_data.pairs import PairSampler
from face_data.prepared.corpus import Corpus
from face_data.sampling import batching
from fi_gan.settings import Settings

_MAX_TURN_DEGREES = 85
_PROFILE_DEGREES = 60
_LOOSE_DEGREES = 45  # A photo without a flow that is turned less is no profile, but a failed label.
_POSE_BIN_DEGREES = 8
_TILTED_SHARE = 0.6  # Of synthetic pairs, if any are.


class Counts(NamedTuple):
    """Of each kind in a batch, in its order. The first two kinds have a target picture."""

    synthetic: int  # A frontal photo, to be turned on its own depth map.
    studio: int  # A turned shot, and the frontal one of its session.
    meshed: int  # Any photo that has a flow.
    loose: int  # A profile without one, of a person who also has a frontal photo.

    @property
    def paired(self) -> int:
        return self.synthetic + self.studio


class _Pool(NamedTuple):
    members: np.ndarray
    cumulative: np.ndarray

    def draw(self, random: np.random.Generator, count: int) -> np.ndarray:
        """Not by `choice`, which would add up every face's chance in each step."""
        return self.members[self.cumulative.searchsorted(random.random(count), "right")]


class HeadSampler:
    def __init__(
        self,
        settings: Settings,
        corpus: Corpus,
        pairs: PairSampler,
        are_albums: Callable[[list[list[int]]], bool] = lambda _: False,
    ) -> None:
        """Every row has a head. `are_albums` is asked about a plain folder's people's photos."""
        self._settings, self._corpus = settings, corpus
        rows = corpus.rows
        poses = {i: pose for i in pairs.indices if (pose := rows[i].head)}
        self._fronts = self._frontal_photos(poses, are_albums)

        frontal = [i for i, pose in poses.items() if pose.is_frontal]
        meshed = [i for i, pose in poses.items() if pose.has_geometry]
        loose = [
            i
            for i, pose in poses.items()
            if not (pose.has_geometry or rows[i].session)
            and abs(pose.crop_yaw_degrees) >= _LOOSE_DEGREES
            and rows[i].identity in self._fronts
        ]
        if not (frontal or len(pairs.real)):
            raise UserError(f"no head's labels put it within {FRONTAL_DEGREES} degrees of frontal")
        posed = pairs.real[:, 0]
        in_profile = np.array([abs(rows[i].yaw_degrees) >= _PROFILE_DEGREES for i in posed])
        uncropped = np.array([poses[i].coverage for i in frontal]) ** 2
        self._pools = [
            _pool(frontal, uncropped * _sizes(rows[i].identity for i in frontal) ** -0.5),
            _pool(pairs.real, (1 + in_profile) / _sizes(rows[i].identity for i in posed)),
            _pool(meshed, _sizes(_pose_bin(poses[i]) for i in meshed) ** -0.75),
            _pool(loose, _sizes(rows[i].identity for i in loose) ** -0.5),
        ]
        self.counts = self._counts()

    def plan(self, random: np.random.Generator) -> dict[str, np.ndarray]:
        """The indices of a batch's heads."""
        drawn = (pool.draw(random, n) for pool, n in zip(self._pools, self.counts, strict=True))
        synthetic, studio, meshed, loose = drawn
        unpaired = np.concatenate([meshed, loose])
        others = (self._fronts.get(self._corpus.rows[i].identity, [i]) for i in unpaired)
        return {
            "frontal": np.concatenate([synthetic, studio[:, 1]]),
            "posed": np.concatenate([studio[:, 0], unpaired]),
            "reference": np.array([random.choice(photos) for photos in others], int),
        }

    def draw(self, random: np.random.Generator) -> dict[str, np.ndarray]:
        """A batch. Its pictures are `Head.pixels`, and point right."""
        heads = {name: self._corpus.heads(x.tolist()) for name, x in self.plan(random).items()}
        frontal, posed, reference = heads.values()
        count, studio = self.counts.synthetic, self.counts.studio
        pictures, maps = (HEAD_SIDE, HEAD_SIDE, 5), (HEAD_SIDE, HEAD_SIDE)
        turns = _MAX_TURN_DEGREES * random.random(count) ** 0.85
        # Alignment undoes the part of a tilt that shows as a roll: in profile, all of it.
        limits = self._settings.max_pitch_degrees * np.maximum(np.cos(np.radians(turns)), 0.4)
        tilts = (random.random(count) < _TILTED_SHARE) * limits * random.uniform(-1, 1, count)
        opposite = [
            _is_mirrored(a) != _is_mirrored(b) for a, b in zip(frontal[count:], posed, strict=False)
        ]
        estimates = np.array([abs(x.pose.crop_yaw_degrees) for x in posed])
        measured = np.array([x.pose.yaw_degrees for x in posed])
        yaws = np.where(np.isnan(measured), np.maximum(estimates, _PROFILE_DEGREES), measured)
        points = [x.points for x in (*posed[studio:], *reference)]
        return {
            "frontal": _stack([x.straightened() for x in frontal], pictures, np.uint8),
            "mirrored": np.append(random.random(count) < 0.5, opposite).astype(bool),
            "depth": _stack([x.geometry.depth for x in frontal[:count]], maps),
            "pitch_degrees": tilts.astype(np.float32),
            "posed": _stack([x.pixels for x in posed], pictures, np.uint8),
            "flow": _stack([x.geometry.flow for x in posed], SHAPES["flow"]),
            "has_flow": ~np.isnan(measured),
            "reference": _stack([x.pixels for x in reference], pictures, np.uint8),
            "points": _stack(points, (5, 2)),  # Of the unpaired heads, then of their references.
            "loose": np.ones(self.counts.loose, bool),  # Only its length counts.
            "estimated_yaw_degrees": np.append(turns, estimates).astype(np.float32),
            "yaw_degrees": np.append(turns, yaws).astype(np.float32),
            "seed": random.integers(2**31, size=2, dtype=np.uint32),
        }

    def batches(self, steps: range) -> tf.data.Dataset:
        """One for each step, depending on the seed and its number alone."""
        return batching.by_step(self.draw, self._settings.seed, steps).prefetch(2)

    def _frontal_photos(
        self, poses: dict[int, HeadPose], are_albums: Callable[[list[list[int]]], bool]
    ) -> dict[tuple[int, str], list[int]]:
        fronts = defaultdict(list)
        for index, pose in poses.items():
            if abs(pose.crop_yaw_degrees) <= FRONTAL_DEGREES:
                fronts[self._corpus.rows[index].identity].append(index)
        folders = sorted(identity for identity in fronts if identity[1].startswith("folder/"))
        if are_albums([fronts[identity] for identity in folders]):
            print("Subfolders mix different people, so each photo stands alone.", file=sys.stderr)
            for identity in folders:
                del fronts[identity]
        return dict(fronts)

    def _counts(self) -> Counts:
        """The kinds that the data has share the batch, and at least one head has a target."""
        s, present = self._settings, np.array([len(x.members) > 0 for x in self._pools])
        studio_share = 1 - s.synthetic_share - s.meshed_share - s.loose_share
        shares = np.maximum([s.synthetic_share, studio_share, s.meshed_share, s.loose_share], 1e-9)
        ends = np.rint(np.cumsum(shares * present) / (shares @ present) * s.batch_size)
        if not ends[1]:
            ends[present.argmax() :] = ends[present.argmax() :].clip(1)
        return Counts(*np.diff(ends, prepend=0).astype(int).tolist())


def _pool(members: Sequence[int] | np.ndarray, weights: np.ndarray) -> _Pool:
    totals = np.cumsum(weights)
    return _Pool(np.asarray(members, int), totals / totals[-1:])


def _sizes(groups: Iterable[object]) -> np.ndarray:
    """For each item, how many are in its group."""
    sizes = Counter(listed := list(groups))
    return np.array([sizes[group] for group in listed], float)


def _pose_bin(pose: HeadPose) -> tuple[int, int]:
    pitch = float(np.clip(pose.pitch_degrees, -20, 20))  # Beyond that, a bin holds only outliers.
    return int(abs(pose.yaw_degrees) // _POSE_BIN_DEGREES), round(pitch / _POSE_BIN_DEGREES)


def _is_mirrored(head: Head) -> bool:
    return head.pose.crop_yaw_degrees < 0


def _stack(
    arrays: list[np.ndarray], shape: tuple[int, ...], dtype: type = np.float32
) -> np.ndarray:
    return np.array(arrays, dtype).reshape(-1, *shape)
