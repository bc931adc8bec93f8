"""Train and score FI-GAN and its seven ablations; draw Table 8 and Figure 8. Rerun to resume.

python -m face_eval.ablate --data=prepared/london,prepared/lfw --workdir=runs/ablations \\
    --protocol=london --source=DIR [--width=0.125 --steps=1000]

It takes every setting of fi_gan.train too.
"""

from absl import flags

from face_core.flags import TrainerFlags
from face_data.base import cli
from face_data.base.errors import UserError
from face_eval.options import OptionFlags
from face_eval.protocols.registry import STUDIO_PROTOCOLS
from fi_gan.settings import PRESETS

flags.DEFINE_integer("repeats", 2, "Runs of each variant, from --seed up. Default: 2.", 1)
TRAINING, OPTIONS = TrainerFlags(PRESETS, listed=False), OptionFlags()
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    options = OPTIONS.resolve()
    if options.protocol not in STUDIO_PROTOCOLS:
        raise UserError(f"Table 8 is rank-1 by yaw; choose from {', '.join(STUDIO_PROTOCOLS)}")
    settings, corpus, workdir = TRAINING.open()
    from face_eval.ablations import study

    page = study.study(settings, corpus, workdir, options, FLAGS.repeats)
    print(f"Table 8 and Figure 8 are in {page}")


if __name__ == "__main__":
    cli.run(main)
