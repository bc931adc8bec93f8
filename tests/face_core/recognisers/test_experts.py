import numpy as np
import pytest

from face_core.recognisers import experts
from face_data.faces import alignment
from face_data.media import image_ops, images


def test_dlib_tells_people_apart_at_the_scale_that_the_loss_expects(london, finder):
    def features(session):
        paths = sorted((london / f"{session}_front").glob("*.jpg"))[:12]
        crops = np.stack([finder(images.read(path)).crop for path in paths])
        return [x.numpy() for x in expert(image_ops.to_signed(alignment.centre(crops)))]

    expert = experts.load("dlib")
    neutral, smiling = features("neutral"), features("smiling")
    distances = np.linalg.norm(neutral[1][:, None] - smiling[1], axis=-1)
    assert distances.argmin(1).tolist() == list(range(12))
    for layer in neutral:
        assert np.abs(layer - np.roll(layer, 1, 0)).mean() == pytest.approx(10, rel=0.35)
