"""Score a model on people that it did not train on, and write report.json, .md and .html.

python -m face_eval.evaluate --protocol=cfp_fp --source=DIR --output_dir=report [--model=EXPORT]
python -m face_eval.evaluate --protocol=folder --source=DIR --judge=FILE --output_dir=report
"""

from absl import flags

from face_data.base import cli, quiet_import
from face_eval.options import OptionFlags

flags.DEFINE_list("model", "shipped", "Any of shipped, exports and folders of outputs; or none.")
flags.DEFINE_string("output_dir", None, "Where the report goes.", required=True)
OPTIONS = OptionFlags()
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    options, output = OPTIONS.resolve(), cli.path(FLAGS.output_dir)
    quiet_import.import_tensorflow()
    from face_eval.evaluation import evaluate

    print(evaluate(options, FLAGS.model, output).digest())
    print(f"The report is {output / 'report.html'}")


if __name__ == "__main__":
    cli.run(main)
