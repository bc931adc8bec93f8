"""Draw Figure 4, 5, 6 or 7 of the FI-GAN paper, on people that no given model trained on.

python -m face_eval.figures --figure=5 --protocol=london --source=DIR --output_dir=figures

Figures 4 and 5 take a studio set, 6 takes lfw, and 7 takes cfp_fp.
"""

from pathlib import Path

from absl import flags

from face_data.base import cli, quiet_import
from face_eval.options import OptionFlags
from face_eval.protocols import registry
from frontalize.outputs import OutputFolder

flags.DEFINE_enum("figure", None, ["4", "5", "6", "7"], "Which one.", required=True)
flags.DEFINE_list("model", ["shipped"], "Any of shipped, exports and folders of outputs.")
flags.DEFINE_string("output_dir", None, "Where figureN.png goes.", required=True)
flags.DEFINE_integer("seed", 0, "Decides which faces are shown.")
OPTIONS = OptionFlags(judged=False)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    options = OPTIONS.resolve()
    whole = registry.read(options.protocol, options.source, options.gallery_light)
    folder = OutputFolder(cli.path(FLAGS.output_dir), [])
    quiet_import.import_tensorflow()
    from face_eval import trained_models
    from face_eval.reports.face_grids import FaceGrids

    models = [trained_models.load(name) for name in FLAGS.model]
    picture = FaceGrids(whole, models, options, FLAGS.seed).draw(int(FLAGS.figure))
    folder.write(path := folder.claim(Path(f"figure{FLAGS.figure}")), picture)
    print(f"The figure is {path}")


if __name__ == "__main__":
    cli.run(main)
