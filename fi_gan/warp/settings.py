"""The settings that only the warp preset has. docs/warp.md lists them; --help does not."""

import functools
from dataclasses import dataclass
from typing import Any

from face_core.settings import Checked, setting
from face_data.base.precisions import AUTO

tuning = functools.partial(setting, listed=False)


@dataclass(frozen=True)
class WarpSettings(Checked):
    meshed_share: float = tuning(0.0, "Share of unpaired photos that have a flow.", high=1)
    loose_share: float = tuning(0.0, "Share of unpaired profiles.", high=1)
    max_pitch_degrees: float = tuning(0.0, "The steepest synthetic tilt.", high=45)
    blurred_share: float = tuning(0.0, "Share of inputs blurred like small faces.", high=1)

    alpha_weight: float = tuning(0.0, "Of the output's outline.")
    matte_weight: float = tuning(0.0, "Of the input's outline.")
    depth_weight: float = tuning(0.0, "Of the distance to the true depth.")
    flow_weight: float = tuning(0.0, "Of the distance to the true flow.")
    flow_smoothness_weight: float = tuning(0.0, "Of the flow's roughness.")
    paint_smoothness_weight: float = tuning(0.0, "Of the paint's and the masks' roughness.")
    hidden_weight: float = tuning(0.0, "Of pixels taken from where nothing can be seen.")
    keep_weight: float = tuning(0.0, "Of changes to what can be seen.")
    mirror_weight: float = tuning(0.0, "Of the hidden part's distance to the other side.")
    leak_weight: float = tuning(0.0, "Of background moved into the head.")
    colour_weight: float = tuning(0.0, "Of the cheek's change of colour.")
    meshed_ip_weight: float = tuning(0.0, "Of the identity loss on photos that have a flow.")
    loose_ip_weight: float = tuning(0.0, "Of the identity loss on unpaired profiles.")
    perceptual_weight: float = tuning(0.0, "Of the experts' earlier layers.")
    feature_identity_weight: float = tuning(0.0, "Of the embedding guessed from the features.")
    projected_weight: float = tuning(0.0, "Of D_i's verdict on the first expert's layers.")


PRESET: dict[str, Any] = {
    "generator": "warp",
    "precision": AUTO,
    "steps": 20_000,
    "batch_size": 64,
    "average_decay": 0.998,
    "anchored": True,
    "learning_rate": 1.5e-3,
    "beta_1": 0.85,
    "beta_2": 0.99,
    "clip_norm": 1.0,
    "warmup_steps": 200,
    "decay_share": 1.0,
    "discriminator_rate": 2e-4,
    "saturating": False,
    "synthetic_share": 6 / 16,
    "meshed_share": 5 / 16,
    "loose_share": 3 / 16,
    "blurred_share": 0.15,
    "symmetry_weight": 0.2,
    "identity_weight": 0.12,
    "image_adversarial_weight": 0.015,
    "feature_adversarial_weight": 0.0,
    "feature_weight": 0.0,
    "alpha_weight": 0.3,
    "matte_weight": 0.1,
    "depth_weight": 0.004,
    "flow_weight": 1 / 48,
    "flow_smoothness_weight": 0.03,
    "paint_smoothness_weight": 0.15,
    "hidden_weight": 0.15,
    "keep_weight": 0.3,
    "mirror_weight": 0.4,
    "leak_weight": 0.2,
    "colour_weight": 0.2,
    "meshed_ip_weight": 0.05,
    "loose_ip_weight": 0.05,
    "perceptual_weight": 0.25,
    "feature_identity_weight": 0.1,
    "projected_weight": 0.004,
}
