"""Labels from MediaPipe's face mesh and person segmenter, without the mediapipe package."""

import math
import zipfile
from pathlib import Path

import cv2
import numpy as np

from face_data.base import storage
from face_data.base.errors import UserError
from face_data.base.litert import LiteModel
from face_data.faces import alignment
from face_data.faces.alignment import HEAD_SIDE
from face_data.heads import labels, mesh
from face_data.heads.labels import Prediction

_SIDE, _MESH_POINTS, _OUTPUT_POINTS = 256, 468, 478
_MESH_FILE = "face_landmarks_detector.tflite"
_LEAST_PRESENCE, _MAX_MISFIT_PIXELS = 1, 9
_LEAST_YAW_DEGREES, _PROFILE_DEGREES = -12, 65  # On a profile, a mesh can be confident and wrong.
_ABOVE, _ASIDE = 16, 8  # The segmenter wants room around the hair.
_MATTE_LEVELS = 50 / 255, 220 / 255


class MediaPipeLabeller:
    name = "mediapipe"

    def __init__(self, face_landmarker: Path, segmenter: Path) -> None:
        self._mesher = _model(face_landmarker, _MESH_FILE, 3 * _OUTPUT_POINTS, "Face Landmarker")
        self._segmenter = _model(segmenter, None, _SIDE * _SIDE, "square selfie segmenter")
        self.fingerprint = storage.digest(face_landmarker, segmenter)

    def __call__(
        self, head: np.ndarray, points: np.ndarray, yaw_degrees: float, pitch_degrees: float
    ) -> Prediction:
        rgb = np.ascontiguousarray(head[..., :3])
        matte = self._matte(rgb)
        if (found := self._mesh(rgb, points, yaw_degrees)) is None:
            return Prediction(matte)
        frontal, yaw, pitch = mesh.frontal(found)
        if not _LEAST_YAW_DEGREES <= yaw <= labels.MAX_FLOW_DEGREES:
            return Prediction(matte)
        face = cv2.fillPoly(np.zeros_like(matte), [np.rint(found[mesh.OUTLINE, :2]).astype("i")], 1)
        matte = np.maximum(matte, cv2.erode(face, np.ones((5, 5))))
        geometry = mesh.Surface(found, frontal).geometry(matte, labels.is_frontal(yaw, pitch))
        return Prediction(matte, geometry, yaw, pitch)

    def _matte(self, rgb: np.ndarray) -> np.ndarray:
        padded = cv2.copyMakeBorder(rgb, _ABOVE, 0, _ASIDE, _ASIDE, cv2.BORDER_REPLICATE)
        (person,) = self._segmenter(_scaled(cv2.resize(padded, (_SIDE, _SIDE))))
        person = cv2.resize(
            person.reshape(_SIDE, _SIDE), padded.shape[:2], interpolation=cv2.INTER_AREA
        )
        low, high = _MATTE_LEVELS
        return ((person[_ABOVE:, _ASIDE : _ASIDE + HEAD_SIDE] - low) / (high - low)).clip(0, 1)

    def _mesh(self, rgb: np.ndarray, points: np.ndarray, yaw_degrees: float) -> np.ndarray | None:
        if yaw_degrees > _PROFILE_DEGREES:
            return None
        shift = 22 * math.sin(math.radians(min(yaw_degrees, 60)))
        matrix = alignment.upright(points, ((_SIDE - 1) / 2 + shift, 100), 56)
        output, presence, *_ = self._mesher(_scaled(alignment.warp(rgb, matrix, _SIDE)))
        output = output.reshape(-1, 3)[:_MESH_POINTS].astype(float)
        xy = alignment.transform(cv2.invertAffineTransform(matrix), output[:, :2])
        misfit = np.linalg.norm(xy[mesh.EYES].mean(0) - points[:2].mean(0))
        misfit += np.linalg.norm(xy[mesh.MOUTH].mean(0) - points[3:].mean(0))
        if presence.item() <= _LEAST_PRESENCE or misfit > _MAX_MISFIT_PIXELS:
            return None
        return np.c_[xy, -output[:, 2] / math.hypot(*matrix[0, :2])]


def _model(path: Path, member: str | None, output_size: int, kind: str) -> LiteModel:
    wrong = f"{path} is not MediaPipe's {kind}; get it from Google's MediaPipe site"
    try:
        model = LiteModel((zipfile.Path(path, member) if member else path).read_bytes())
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, RuntimeError) as error:
        raise UserError(f"{wrong} ({str(error).splitlines()[0]})") from None
    if (model.input_shape, model.output_sizes[0]) != ((1, _SIDE, _SIDE, 3), output_size):
        raise UserError(wrong)
    return model


def _scaled(rgb: np.ndarray) -> np.ndarray:
    return rgb[None].astype(np.float32) / 255
