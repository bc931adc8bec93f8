"""Train BEGAN. Rerun the command to resume; watch it with tensorboard --logdir=WORKDIR.

python -m began_slerp.train --data=prepared/lfw,prepared/cfp --workdir=runs/b
python -m began_slerp.train --preset=smoke --workdir=runs/smoke
"""

from began_slerp.settings import PRESETS
from face_core.flags import ClusterFlags, TrainerFlags
from face_data.base import cli

FLAGS, CLUSTER = TrainerFlags(PRESETS), ClusterFlags()


def main(_: list[str]) -> None:
    settings, corpus, workdir = FLAGS.open()
    from began_slerp import training

    training.train(settings, corpus, workdir, cluster=CLUSTER.open())
    print(f"The run is in {workdir}")


if __name__ == "__main__":
    cli.run(main)
