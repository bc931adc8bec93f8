"""Time each feature through its command and its Python call, and record its peak memory.

python -m experiments.benchmark --photos=DIR --london=DIR --lfw=DIR --baseline=torch_baseline.py

Each case has a process of its own. Run it from the repository's root, on an idle machine.
"""

import tempfile
from pathlib import Path

from absl import flags

from face_data.base import cli
from face_data.base.errors import UserError

from .suite import GROUPS, Suite

flags.DEFINE_string("photos", None, "A folder of 250-450 px photos of faces.", required=True)
flags.DEFINE_string("london", None, "The London Set, for a small evaluation.")
flags.DEFINE_string("lfw", None, "LFW, for a large one.")
flags.DEFINE_string("baseline", None, "A PyTorch script to time beside the paper's networks.")
flags.DEFINE_string("judge", "dlib", "The recogniser for the evaluations.")
flags.DEFINE_integer("count", 300, "Photos in the small folder; the large has ten times.", 40)
flags.DEFINE_list("only", list(GROUPS), f"Some of: {', '.join(GROUPS)}.")
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    if unknown := set(FLAGS.only) - set(GROUPS):
        raise UserError(f"no such group: {', '.join(sorted(unknown))}")
    london, lfw, baseline = map(cli.optional_path, (FLAGS.london, FLAGS.lfw, FLAGS.baseline))
    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(
            Path(scratch), cli.path(FLAGS.photos), FLAGS.count, london, lfw, baseline, FLAGS.judge
        )
        for group in FLAGS.only:
            print(f"\n{group}", flush=True)
            getattr(suite, group)()


if __name__ == "__main__":
    cli.run(main)
