"""Train and score FI-GAN and the seven variants of the paper's Table 8."""

from __future__ import annotations

import dataclasses
import sys
from pathlib import Path
from typing import Any

import keras

from face_core import experts, exports
from face_core.outputs import OutputFolder
from face_core.setting_flags import overridden
from face_core.settings import conflicts
from face_data import storage
from face_data.corpus import Corpus
from face_eval import comparison, report, subjects
from face_eval.evaluation import Evaluator
from face_eval.layout import Pictures
from face_eval.options import Options
from face_eval.plates import Plates
from face_eval.subjects import Subject
from fi_gan import trained, training
from fi_gan.settings import Settings

FORMAT = storage.Format("an ablation study", "ablations.json", 1, "face_eval.ablate")
FLAG_FILES = Path(__file__).parent / "ablations"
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
    evaluator.selection.unseen([Subject("", None, {"people": people})])  # Fail early.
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
            subject = _trained(settings, corpus, folder)
            results[title].append(_scored(evaluator, subject, folder / options.protocol))
            shown += [dataclasses.replace(subject, name=title)] if seed == base.seed else []

    figure = Plates(evaluator.whole, shown, options, 0).draw(8)
    output = OutputFolder(workdir / options.protocol, [])
    output.write(output.claim(Path("figure8")), figure)
    page = comparison.page(results, VARIANTS[FULL], base)
    page.parts.append(Pictures("Figure 8", [(figure, f"The models of seed {base.seed}")]))
    report.write_page(page, workdir / options.protocol / "table8")
    return workdir / options.protocol / "table8.html"


def _trained(settings: Settings, corpus: Corpus, folder: Path) -> Subject:
    run, export = folder / "run", folder / "export"
    if not _is_finished(export, settings, corpus):
        training.train(settings, corpus, run)
        trained.export(run, export)
        keras.backend.clear_session()
    return subjects.load(str(export.absolute()))


def _is_finished(export: Path, settings: Settings, corpus: Corpus) -> bool:
    if not exports.FORMAT.holds(export):
        return False
    done = exports.FORMAT.read(export)
    return (
        not conflicts(Settings(**done["settings"]), settings)
        and done["step"] == settings.steps
        and done["data"] == corpus.fingerprints
        and {*experts.fingerprints(settings.used_expert)} <= {*trained.experts_of(done)}
    )


def _scored(evaluator: Evaluator, subject: Subject, folder: Path) -> dict[str, Any]:
    earlier = report.FORMAT.read(folder) if report.FORMAT.holds(folder) else {}
    asked = evaluator.question(subject), evaluator.conditions_fingerprint
    if (earlier.get("question"), earlier.get("conditions_fingerprint")) == asked:
        return earlier
    fresh = evaluator(subject)
    fresh.write(folder)
    return fresh.results
