"""Score a generator on fixed pairs of people that it does not train on."""

import numpy as np

from face_core.training.validation import Validation, diversity, grid, pixel_error
from face_data.faces.model import Model
from face_data.pairs import Pairs, PairSampler

_BATCH, _MAX_BATCHES, _SHOWN = 16, 16, 6


class Validator:
    def __init__(
        self, training: PairSampler, held_out: PairSampler, synthetic_share: float
    ) -> None:
        """Each kind of pair that is held out is scored apart, beside the median training face."""
        self.median_face = np.median(_fixed(training, synthetic_share).frontal, 0)
        kinds = {"real": (held_out.real, 0.0), "synthetic": (held_out.turnable, 1.0)}
        self.pairs = {
            kind: _fixed(held_out, share) for kind, (pool, share) in kinds.items() if len(pool)
        }

    def __call__(self, model: Model) -> Validation:
        scores, pictures, outputs = {}, {}, []
        for kind, (posed, yaw_degrees, truth) in self.pairs.items():
            batches = (slice(i, i + _BATCH) for i in range(0, len(posed), _BATCH))
            output = np.concatenate([model(posed[part], yaw_degrees[part]) for part in batches])
            scores[f"{kind}_pixel"] = pixel_error(output, truth)
            scores[f"{kind}_median_face"] = pixel_error(self.median_face, truth)
            shown = (pixels[:_SHOWN] for pixels in (posed, output, truth))
            pictures[f"{kind}/input_output_truth"] = grid(*shown)
            outputs.append(output)
        truths = np.concatenate([pairs.frontal for pairs in self.pairs.values()])
        return Validation(scores, pictures, diversity(np.concatenate(outputs)), diversity(truths))


def _fixed(sampler: PairSampler, synthetic_share: float) -> Pairs:
    count = min(len(sampler) // _BATCH + 1, _MAX_BATCHES)
    batches = sampler.batches(_BATCH, synthetic_share, 0, range(count)).as_numpy_iterator()
    return Pairs(*(np.concatenate(column) for column in zip(*batches, strict=True)))
