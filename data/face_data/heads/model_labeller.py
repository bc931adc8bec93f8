"""Labels from a trained warp generator's own outputs."""

from dataclasses import dataclass

import numpy as np

from face_data.faces.model import HeadModel
from face_data.heads import labels
from face_data.heads.labels import GRID, Geometry, Prediction

SHIPPED = "shipped"


@dataclass
class ModelLabeller:
    model: HeadModel
    fingerprint: str
    name: str = SHIPPED

    def __call__(
        self, head: np.ndarray, points: np.ndarray, yaw_degrees: float, pitch_degrees: float
    ) -> Prediction:
        (maps,) = self.model(head[None], np.array([yaw_degrees]))
        matte = maps.matte[..., 0]
        if yaw_degrees > labels.MAX_FLOW_DEGREES:
            return Prediction(matte)
        geometry = Geometry(labels.flow_label(GRID + maps.flow, maps.alpha[..., 0]))
        if labels.is_frontal(yaw_degrees, pitch_degrees):
            geometry = Geometry(geometry.flow, labels.halved(maps.flow), maps.depth[..., 0])
        return Prediction(matte, geometry, yaw_degrees, pitch_degrees)
