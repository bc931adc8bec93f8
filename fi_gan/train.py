"""Train FI-GAN. Rerun the command to resume; watch it with tensorboard --logdir=WORKDIR.

python -m fi_gan.train --preset=paper --data=prepared/london,prepared/lfw --workdir=runs/paper
python -m fi_gan.train --preset=warp --init_from=shipped --learning_rate=1e-4 --batch_size=16 \\
    --steps=500 --data=prepared/faces --workdir=runs/a
python -m fi_gan.train --preset=smoke --workdir=runs/smoke
"""

from face_core.flags import ClusterFlags, TrainerFlags
from face_data.base import cli
from fi_gan.settings import PRESETS

FLAGS, CLUSTER = TrainerFlags(PRESETS), ClusterFlags()


def main(_: list[str]) -> None:
    settings, corpus, workdir = FLAGS.open()
    from fi_gan import training

    training.train(settings, corpus, workdir, cluster=CLUSTER.open())
    print(f"The run is in {workdir}")


if __name__ == "__main__":
    cli.run(main)
