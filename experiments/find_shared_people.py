"""List the people whom both CFP and LFW show, as a recogniser sees it.

python experiments/find_shared_people.py --cfp=DIR --lfw=DIR --judge=FILE
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from absl import flags

from face_data.base import cli, parallel, quiet_import, tables
from face_data.base.errors import PictureError
from face_data.datasets import registry
from face_data.faces import FaceFinder
from face_data.media import images
from face_data.prepared.seen import SHARED_PEOPLE

flags.DEFINE_string("cfp", None, "That data set's folder.", required=True)
flags.DEFINE_string("lfw", None, "That data set's folder.", required=True)
flags.DEFINE_string("judge", None, "The recogniser.", required=True)
flags.DEFINE_float("least_cosine", 0.5, "Between two people's mean embeddings.")
FLAGS = flags.FLAGS

_PICTURES = {"cfp": 3, "lfw": 1}  # At most, of each person.


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_core.recognisers import judges
    from face_core.recognisers.recogniser import unit

    judge, finder = judges.load(FLAGS.judge), FaceFinder()

    def embedding(paths: list[Path]) -> np.ndarray | None:
        try:
            photos = map(images.read, paths)
            cuts = [judge.cut(x, finder(x, centred=True).picture_points) for x in photos]
        except PictureError:
            return None
        return unit(judge.embed(np.stack(cuts)).sum(0))

    found = {}
    for dataset, count in _PICTURES.items():
        paths = defaultdict[str, list[Path]](list)
        for path, label in registry.scan(dataset, cli.path(getattr(FLAGS, dataset)))[0].items():
            paths[label.person] += [path] if label.view != "profile" else []
        means = parallel.ordered_map(embedding, (x[:count] for x in paths.values()))
        found[dataset] = {x: mean for x, mean in zip(paths, means, strict=True) if mean is not None}
    cfp, lfw = found.values()
    cosines = np.array([*cfp.values()]) @ np.array([*lfw.values()]).T
    print("Best cosines, in tenths:", np.bincount((10 * cosines.max(1)).astype(int)))
    with tables.writing(SHARED_PEOPLE, ["cfp", "lfw", "cosine"]) as add:
        for person, row in zip(cfp, cosines, strict=True):
            if (best := round(float(row.max()), 3)) >= FLAGS.least_cosine:
                add({"cfp": person, "lfw": [*lfw][row.argmax()], "cosine": best})


if __name__ == "__main__":
    cli.run(main)
