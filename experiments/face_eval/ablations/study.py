"""Train and score FI-GAN and the seven variants of the paper's Table 8."""

import dataclasses
import sys
from pathlib import Path
from typing import Any

import keras

from face_core import exports
from face_core.flags import overridden
from face_core.recognisers import experts
from face_core.settings import conflicts
from face_data.base import storage
from face_data.prepared.corpus import Corpus
from face_eval import trained_models
from face_eval.ablations import table8
from face_eval.evaluation import Evaluator
from face_eval.options import Options
from face_eval.reports import report
from face_eval.reports.face_grids import FaceGrids
from face_eval.reports.page import Pictures
from face_eval.trained_models import TrainedModel
from fi_gan import loading, training
from fi_gan.settings import Settings
from frontalize.outputs import OutputFolder

FORMAT = storage.Format("an ablation study", "ablations.json", 1, "face_eval.ablate")
FLAG_FILES = Path(__file__).parent
FULL = "full"
VARIANTS = {
    "no_symmetry": "w/o L_sym",
    "no_identity": "w/o L_ip",
    "no_image_discriminator": "w/o D_i",
    "no_feature_loss": "w/o L_feature",
    "no_mapping": "w/o G_fm",
    "no_feature_discriminator": "w/o D_f",
    "dream_gate": "FI-GAN (DB)",
    FULL: "FI-GAN",
}


def variant(base: Settings, name: str) -> Settings:
    return base if name == FULL else overridden(base, FLAG_FILES / f"{name}.flags")


def study(base: Settings, corpus: Corpus, workdir: Path, options: Options, repeats: int) -> Path:
    """Do whatever is not done yet, and return the page with Table 8 and Figure 8."""
    evaluator = Evaluator(options)
    people = training.samplers(base, corpus)[0].people()
    evaluator.selection.unseen([TrainedModel("", None, {"people": people})])  # Fail early.
    if not FORMAT.holds(workdir):
        FORMAT.require_free(workdir)
        FORMAT.write(workdir, {"variants": VARIANTS})

    results: dict[str, list[dict[str, Any]]] = {title: [] for title in VARIANTS.values()}
    shown = []
    for seed in range(base.seed, base.seed + repeats):
        for name, title in VARIANTS.items():
            print(f"{title}, seed {seed}", file=sys.stderr)
            folder = workdir / f"{name}-seed{seed}"
            settings = variant(dataclasses.replace(base, seed=seed), name)
            model = _trained(settings, corpus, folder)
            results[title].append(_scored(evaluator, model, folder / options.protocol))
            shown += [dataclasses.replace(model, name=title)] if seed == base.seed else []

    figure = FaceGrids(evaluator.whole, shown, options, 0, evaluator.finder).draw(8)
    output = OutputFolder(workdir / options.protocol, [])
    output.write(output.claim(Path("figure8")), figure)
    page = table8.page(results, VARIANTS[FULL], base)
    page.parts.append(Pictures("Figure 8", [(figure, f"The models of seed {base.seed}")]))
    report.write_page(page, workdir / options.protocol / "table8")
    return workdir / options.protocol / "table8.html"


def _trained(settings: Settings, corpus: Corpus, folder: Path) -> TrainedModel:
    run, export = folder / "run", folder / "export"
    if not _is_finished(export, settings, corpus):
        training.train(settings, corpus, run)
        loading.export(run, export)
        keras.backend.clear_session()
    return trained_models.load(str(export.absolute()))


def _is_finished(export: Path, settings: Settings, corpus: Corpus) -> bool:
    if not exports.FORMAT.holds(export):
        return False
    done = exports.FORMAT.read(export)
    return (
        not conflicts(Settings(**done["settings"]), settings)
        and done["step"] == settings.steps
        and done["data"] == corpus.fingerprints
        and {*experts.fingerprints(settings.used_expert)} <= {*loading.experts_of(done)}
    )


def _scored(evaluator: Evaluator, model: TrainedModel, folder: Path) -> dict[str, Any]:
    earlier = report.FORMAT.read(folder) if report.FORMAT.holds(folder) else {}
    asked = evaluator.setup(model), evaluator.conditions_fingerprint
    if (earlier.get("setup"), earlier.get("conditions_fingerprint")) == asked:
        return earlier
    fresh = evaluator(model)
    fresh.write(folder)
    return fresh.results
