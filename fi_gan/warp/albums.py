"""Check that a plain folder's subfolders are people, and not albums of anyone."""

from collections.abc import Iterable, Sequence

import numpy as np

from face_core.recognisers import dlib
from face_data.faces import alignment
from face_data.media import image_ops
from face_data.prepared.corpus import Corpus

_PAIRS = 16


def mix_people(corpus: Corpus, groups: Iterable[Sequence[int]]) -> bool:
    """Whether frontal photos that share a group are often of different people."""
    pairs = [pair for group in groups for pair in zip(group, [*group[1:], group[0]], strict=True)]
    if not (pairs := [(a, b) for a, b in pairs if a != b]):
        return False
    chosen = np.random.default_rng(0).permutation(pairs)[:_PAIRS]
    faces = image_ops.to_signed(alignment.centre(corpus.crops(chosen.T.ravel().tolist())))
    embeddings = dlib.load().embed(image_ops.enlarge(faces, dlib.SIDE).numpy())
    distances = np.linalg.norm(np.subtract(*np.split(embeddings, 2)), axis=1)
    return bool(np.mean(distances > dlib.SAME_PERSON_DISTANCE) > 0.3)
