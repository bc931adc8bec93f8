"""The FI-GAN paper's G_pose (Zhang et al. 2015): a mean face fitted to eye and mouth corners."""

import math
import threading
import weakref
from pathlib import Path

import cv2
import numpy as np

from face_data.base.errors import UserError
from face_data.faces.alignment import CROP_SIDE

# Millimetres, with x to the right, y down and z away: four eye corners, then the mouth's two.
MEAN_FACE = np.array(
    [
        [-45.10, -0.48, 2.40],
        [-21.31, 0.48, -2.40],
        [21.31, 0.48, -2.40],
        [45.10, -0.48, 2.40],
        [-26.30, 68.60, 0],
        [26.30, 68.60, 0],
    ]
)
_MESH_CORNERS, _MESH_NOSE = [33, 133, 362, 263, 61, 291], 1
_CAMERA = np.diag([CROP_SIDE, CROP_SIDE, 1.0])  # Uncalibrated: the focal length is the width.


def yaw_degrees(corners: np.ndarray, nose_x: float) -> float:
    """The yaw of (6, 2) corners, in an aligned crop's pixels from its middle."""
    fit = MEAN_FACE, corners.astype(np.float64), _CAMERA, np.zeros(4)
    _, turn, shift = cv2.solvePnP(*fit, flags=cv2.SOLVEPNP_EPNP)
    _, turn, _ = cv2.solvePnP(*fit, turn, shift, True)
    rotation = cv2.Rodrigues(turn)[0]
    size = math.degrees(math.atan2(abs(rotation[0, 2]), abs(rotation[2, 2])))
    # The six points are almost flat, so a turn either way fits them. The nose tells which.
    return math.copysign(size, nose_x - corners[:, 0].mean())


class SixPoint:
    """Reads the corners with MediaPipe's Face Landmarker. One may serve many threads."""

    def __init__(self, model: Path) -> None:
        if not model.is_file():
            raise UserError(
                f"{model}: no such file; get face_landmarker.task from Google's MediaPipe site"
            )
        try:
            import mediapipe
        except ImportError as error:
            raise UserError(
                f'six_point needs MediaPipe; run pip install ".[mediapipe]" in the clone ({error})'
            ) from None
        self._image = lambda crop: mediapipe.Image(mediapipe.ImageFormat.SRGB, crop)
        self._lock = threading.Lock()
        options = mediapipe.tasks.vision.FaceLandmarkerOptions(
            mediapipe.tasks.BaseOptions(str(model)),
            min_face_detection_confidence=0.1,  # A crop is known to hold a face.
            min_face_presence_confidence=0.1,
        )
        try:
            self._landmarker = mediapipe.tasks.vision.FaceLandmarker.create_from_options(options)
        except (OSError, RuntimeError, ValueError) as error:
            raise UserError(f"MediaPipe cannot start with {model}: {error}") from None
        weakref.finalize(self, self._landmarker.close)  # Its own clean-up comes too late at exit.

    def __call__(self, crop: np.ndarray) -> float:
        """The yaw of an aligned crop, or NaN if MediaPipe sees no face in it."""
        with self._lock:
            faces = self._landmarker.detect(self._image(np.ascontiguousarray(crop))).face_landmarks
        if not faces:
            return math.nan
        mesh = (np.array([(point.x, point.y) for point in faces[0]]) - 0.5) * len(crop)
        return yaw_degrees(mesh[_MESH_CORNERS], mesh[_MESH_NOSE, 0])
