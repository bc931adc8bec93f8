"""Check that a plain folder's subfolders are people, and not albums of anyone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from face_core import dlib_resnet
from face_data import alignment, tensors
from face_data.corpus import Corpus

_PAIRS, _SAME_PERSON = 16, 0.6  # dlib's own threshold.


def mixed(corpus: Corpus, groups: Iterable[Sequence[int]]) -> bool:
    """Whether frontal photos that share a group are often of different people."""
    pairs = [pair for group in groups for pair in zip(group, [*group[1:], group[0]], strict=True)]
    if not (pairs := [(a, b) for a, b in pairs if a != b]):
        return False
    chosen = np.random.default_rng(0).permutation(pairs)[:_PAIRS]
    faces = tensors.to_signed(alignment.centre(corpus.crops(chosen.T.ravel().tolist())))
    embeddings = dlib_resnet.network()(tensors.enlarge(faces, dlib_resnet.SIDE))[-1].numpy()
    distances = np.linalg.norm(np.subtract(*np.split(embeddings, 2)), axis=1)
    return bool(np.mean(distances > _SAME_PERSON) > 0.3)
