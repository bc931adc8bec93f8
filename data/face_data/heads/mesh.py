"""From a face mesh to a head's flow and depth.

A mesh is MediaPipe's first 468 points in the head's pixels, with z towards the camera.
"""

import functools
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from scipy.interpolate import LinearNDInterpolator

from face_data.base import weight_files
from face_data.faces.alignment import HEAD_EYE_TO_MOUTH, HEAD_EYES, HEAD_SIDE
from face_data.heads import labels
from face_data.heads.labels import GRID, Geometry, blurred

EYES, MOUTH = [33, 133, 362, 263], [61, 291]
OUTLINE = [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377]
OUTLINE += [152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109]
_TEMPLES, _CHIN = [234, 454], 152
_UNIT = HEAD_EYE_TO_MOUTH
# Each column's and row's distance from the eyes' midpoint, in that unit.
_X, _Y = ((np.arange(HEAD_SIDE) - middle) / _UNIT for middle in HEAD_EYES)


@functools.cache
def template() -> dict[str, np.ndarray]:
    """Statistics of meshes on the training people; docs/model-cards.md describes them."""
    return weight_files.read(Path(__file__).parent / "weights" / "mesh_template.npz")


def frontal(mesh: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The mesh as a frontal photo would show it, and its yaw and pitch in degrees."""
    known, mesh = template(), mesh - mesh.mean(0)
    mean = known["mean"]
    u, _, v = np.linalg.svd(mesh.T @ (mean - mean.mean(0)))
    rotation = u @ np.diag([1, 1, np.linalg.det(u @ v)]) @ v
    ahead, upright = rotation[:, 2], mesh @ rotation
    yaw, pitch = np.arctan2(ahead[0], ahead[2]), np.arcsin(-ahead[1])
    # An error in depth shows as a skew, so a turned face is made symmetric.
    skew = upright[known["twin"]] * [-1, 1, 1] - upright
    upright += min(abs(np.degrees(yaw)) / 20, 1) * skew * [0.5, 0.3, 0.5]
    scale = _eye_to_mouth(mean) / _eye_to_mouth(upright)
    upright = (upright - upright[EYES].mean(0)) * scale + mean[EYES].mean(0)
    # What remains, on average, between three-quarter views and frontal ones of the same people.
    upright += known["bias"] * min(np.sin(yaw) ** 2 / known["bias_at"], 1.3)
    return upright, float(np.degrees(yaw)), float(np.degrees(pitch))


class Surface:
    """A frontal mesh, filled in between its points and continued into a skull around them."""

    def __init__(self, mesh: np.ndarray, frontal_mesh: np.ndarray) -> None:
        self._mesh, self._frontal = mesh, frontal_mesh
        camera = np.linalg.lstsq(_with_ones(frontal_mesh), mesh[:, :2])[0]
        misfit = mesh[:, :2] - _with_ones(frontal_mesh) @ camera
        values = LinearNDInterpolator(frontal_mesh[:, :2], np.c_[frontal_mesh[:, 2], misfit])(GRID)
        outside = np.isnan(values[..., 0])
        self._distance, nearest = ndimage.distance_transform_edt(outside, return_indices=True)
        self._nearest = tuple(nearest)
        self._face_depth, misfits = values[self._nearest][..., 0], values[self._nearest][..., 1:]
        rigid = _with_ones(np.dstack([GRID, self._depth()])) @ camera
        self._places = rigid + blurred(misfits * np.exp(-self._distance / 10)[..., None])

    def geometry(self, matte: np.ndarray, is_frontal: bool) -> Geometry:
        around = np.exp(-self._distance / 14) * np.interp(_Y, [0.7, 1.3], [0.35, 0.08])[:, None]
        flow = labels.flow_label(self._places, np.where(self._distance == 0, 1, around))
        if not is_frontal:
            return Geometry(flow)
        outline = _with_ones(self._frontal[OUTLINE, :2])
        flat = _with_ones(GRID) @ np.linalg.lstsq(outline, self._mesh[OUTLINE, :2])[0]
        near = np.exp(-((self._distance / 16) ** 2))[..., None]
        places = (near * self._places + (1 - near) * flat).astype(np.float32)
        straight = cv2.remap(matte, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return Geometry(flow, labels.halved(places - GRID), self._depth(straight))

    def _depth(self, matte: np.ndarray | None = None) -> np.ndarray:
        """The mesh's, fading into the skull's."""
        skull = _skull(self._frontal, matte)
        fade = np.exp(-self._distance / np.interp(_Y, [0.6, 1.1], [8, 2.5])[:, None])
        return blurred(skull + (self._face_depth - skull[self._nearest]) * fade)


def _skull(mesh: np.ndarray, matte: np.ndarray | None) -> np.ndarray:
    """The depth of a head around a frontal mesh. Each row is an ellipse, as wide as any matte."""
    half = np.ptp(mesh[_TEMPLES, 0]) / 2 / _UNIT
    side, chin = mesh[_TEMPLES, 2].mean() / _UNIT - 0.05, (mesh[_CHIN, 1] - HEAD_EYES[1]) / _UNIT
    rows = [-1.8, -1.65, -1.3, -0.8, 0, 0.6, 1.1, 1.6, 2.2]
    shape = np.interp(_Y, rows, [0.1, 0.45, 0.85, 1.05, 1.07, 1, 0.85, 0.8, 0.95])
    widths = np.repeat(half * shape[:, None], 2, 1)  # To the left, and to the right.
    if matte is not None:
        seen = matte.reshape(HEAD_SIDE, 2, -1).sum(2) / _UNIT
        seen = ndimage.gaussian_filter1d(np.minimum(seen, 1.7), 5, axis=0)
        neck = _Y > 0.7
        seen[neck] = np.minimum(seen[neck], seen[~neck][-1] + 0.1)  # Shoulders are not head.
        crown, below = np.maximum(0.9 * seen, 0.1), np.maximum(0.88 * seen, 0.97 * widths)
        widths = ndimage.gaussian_filter1d(np.where(_Y[:, None] < -0.8, crown, below), 3, axis=0)
    front = np.interp(_Y, [-0.8, 0.6, 1, chin], np.array([0.1, -0.1, -0.45, -0.55]) - side)
    front = np.minimum(1.2 * widths.mean(1), front.clip(0.5))[:, None]
    width = np.where(_X < 0, widths[:, :1], widths[:, 1:])
    across = abs(_X) / width
    # Ears and hair run backwards.
    beyond = np.interp(_Y, [1.2, 1.9], [2.8, 0.8])[:, None] * np.maximum(across - 1, 0) * width
    return _UNIT * (side + front * np.sqrt(np.maximum(1 - across**2.2, 0)) - beyond)


def _eye_to_mouth(mesh: np.ndarray) -> float:
    return float(mesh[MOUTH, 1].mean() - mesh[EYES, 1].mean())


def _with_ones(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points, np.ones_like(points[..., :1])], -1)
