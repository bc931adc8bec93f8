"""Find a protocol's faces once, take them through each model, and embed them before and after."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import tensorflow as tf
from tqdm import tqdm

from face_core.recognisers.judges import Judge
from face_data.base import parallel, storage
from face_data.base.errors import PictureError
from face_data.faces import FaceFinder
from face_data.faces.alignment import FACE_SIDE
from face_data.faces.pose import LABELS, Pose
from face_data.media import images
from face_eval.cache import Cache
from face_eval.protocols.trials import Protocol
from face_eval.trained_models import TrainedModel
from frontalize.pipeline import Frontalizer
from frontalize.requests import Request, Sighting
from frontalize.results import Result

RAW = -1  # Beside the models' places.
_BATCH = 8


class Picture(NamedTuple):
    path: Path
    face_pixels: int = 0  # If given, the picture is first shrunk until its face is this high.


@dataclass
class Measurement:
    """Of one picture. A failure has its status, and nothing else."""

    status: str = "ok"
    face_pixels: float = math.nan
    yaw_source: str = ""
    confidence: float = math.nan
    warnings: tuple[str, ...] = ()
    # Each of these is by the model's place, or `RAW`. A model that gave no output is missing.
    yaw_degrees: dict[int, float] = field(default_factory=dict)
    pitch_degrees: dict[int, float] = field(default_factory=dict)
    embeddings: dict[int, np.ndarray] = field(default_factory=dict)
    faces: dict[int, np.ndarray] = field(default_factory=dict)
    fidelity: dict[int, tuple[float, float]] = field(default_factory=dict)  # PSNR and SSIM.


class Reader:
    """Finds a protocol's faces as the product does. Its results' outputs are their inputs."""

    def __init__(self, protocol: Protocol, pose: Pose, finder: FaceFinder) -> None:
        self.protocol, self.finder = protocol, finder
        self._frontalizer = Frontalizer(lambda faces, _: faces, pose, finder)

    def __call__(self, path: Path, pixels: np.ndarray | None = None) -> Result:
        """`pixels` stand in for the file, at another size."""
        label = self.protocol.labels[path]
        yaw_degrees = label.yaw_degrees if self._frontalizer.pose.name == LABELS else math.nan
        photo, points = (path, label.points) if pixels is None else (pixels, ())
        request = Request(photo, points, yaw_degrees, centred=self.protocol.centred)
        return self._frontalizer.process(request)[0]

    def outputs(
        self, model: TrainedModel, found: Sequence[tuple[Path, Result]]
    ) -> list[np.ndarray | None]:
        sightings = [Sighting(x.face, x.yaw_degrees, x.yaw_source) for _, x in found]
        return model.faces(self.finder, sightings, [self.protocol.name_of(x) for x, _ in found])


class Embedder:
    def __init__(
        self, reader: Reader, judge: Judge, models: Sequence[TrainedModel], cache: Cache
    ) -> None:
        self._cache = cache
        self._reader, self._judge, self._models = reader, judge, models
        self._truths = reader.protocol.true_frontals()
        self._aligned = functools.lru_cache(512)(lambda path: reader(path).aligned)

    def without_faces(self, pictures: Sequence[Picture]) -> dict[Picture, Measurement]:
        """The faces would fill the memory on a large data set."""
        progress = tqdm(self(pictures), "Scoring", len(pictures), unit=" pictures", disable=None)
        return {y: replace(x, faces={}) for x, y in zip(progress, pictures, strict=True)}

    def aligned(self, path: Path) -> np.ndarray:
        """A picture's face before any model, or black if it has none."""
        try:
            return self._aligned(path)
        except PictureError:
            return np.zeros((FACE_SIDE, FACE_SIDE, 3), np.uint8)

    def __call__(self, pictures: Sequence[Picture]) -> Iterator[Measurement]:
        batches = (pictures[i : i + _BATCH] for i in range(0, len(pictures), _BATCH))
        for batch in parallel.ordered_map(self._batch, batches):
            yield from batch

    def _batch(self, pictures: Sequence[Picture]) -> list[Measurement]:
        measurements, found, patches = [], [], []
        for picture in pictures:
            try:
                with images.room_for(picture.path):
                    result, embedding = self._raw(picture)
            except PictureError as error:
                measurements.append(Measurement(error.status))
                continue
            measurements.append(measured := _measurement(result))
            found.append((picture.path, result, measured))
            measured.embeddings[RAW] = embedding
        for place, model in enumerate(self._models):
            outputs = self._reader.outputs(model, [pair[:2] for pair in found])
            for (_, _, measured), face in zip(found, outputs, strict=True):
                if face is not None:
                    points, yaw, pitch = self._reader.finder.read_aligned(face)
                    measured.yaw_degrees[place], measured.pitch_degrees[place] = yaw, pitch
                    measured.faces[place] = face
                    patches.append((measured, place, self._judge.cut_output(face, points)))
        if patches:
            embeddings = self._judge.embed(np.stack([patch for *_, patch in patches]))
            for (measured, place, _), embedding in zip(patches, embeddings, strict=True):
                measured.embeddings[place] = embedding
        for path, _, measured in found:
            with contextlib.suppress(KeyError, PictureError):  # It has no true frontal face.
                truth = self._aligned(self._truths[path])
                scores = _fidelity(np.stack([*measured.faces.values()]), truth).numpy().tolist()
                measured.fidelity = dict(zip(measured.faces, scores, strict=True))
        return measurements

    def _raw(self, picture: Picture) -> tuple[Result, np.ndarray]:
        """Embedded in the judge's own crop: in the model's, raw profiles would score far worse."""
        judge, result, pixels = self._judge, self._reader(picture.path), None
        if 0 < (scale := picture.face_pixels / max(result.face.height_pixels, 1)) < 1:
            pixels = cv2.resize(images.read(picture.path), None, None, scale, scale, cv2.INTER_AREA)
            result = self._reader(picture.path, pixels)
        seen = storage.content_of(picture.path), picture.face_pixels, result.points.tolist()
        key = "embedding", judge.fingerprint, judge.crop, judge.pixels, *seen
        if not (stored := self._cache.get(key)):
            pixels = images.read(picture.path) if pixels is None else pixels
            embedding = judge.embedding(pixels, result.points).astype("<f4")
            stored = self._cache.put(key, embedding.tobytes())
        return result, np.frombuffer(stored, "<f4")


def _measurement(result: Result) -> Measurement:
    return Measurement(
        face_pixels=result.face.height_pixels,
        yaw_source=result.yaw_source,
        confidence=result.confidence,
        warnings=result.warnings,
        yaw_degrees={RAW: result.face.yaw_degrees},
        pitch_degrees={RAW: result.pitch_degrees},
        faces={RAW: result.aligned},
    )


@tf.function(autograph=False, reduce_retracing=True)
def _fidelity(faces: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    return tf.stack([tf.image.psnr(faces, truth, 255), tf.image.ssim(faces, truth[None], 255)], 1)
