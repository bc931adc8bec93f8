import numpy as np

from face_data.sampling.unpaired import FaceSampler


def test_a_mirrored_face_has_its_yaw_negated(tints, finder):
    sampler = FaceSampler(tints, [0], mirror=True, turned_share=0.75)
    ((pixels, yaws),) = sampler.batches(16, 0, range(1)).as_numpy_iterator()
    assert not yaws[:4].any()
    turned = np.flatnonzero(np.abs(yaws) > 25)
    assert set(np.sign(yaws[turned])) == {-1, 1}
    assert all(finder(pixels[i], centred=True).yaw_degrees * yaws[i] > 0 for i in turned)
