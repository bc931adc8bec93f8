"""FI-GAN's settings and presets. docs/fi-gan.md says which values the paper leaves open."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from face_core.settings import AUTO, LoopSettings, setting
from face_data.base.errors import UserError

METHOD = "fi_gan"

_WARP_LOSSES = ["flow", "flow_smoothness", "paint_smoothness", "perceptual", "feature_identity"]
_WARP_LOSSES += ["colour"]
_WARP_ONLY = ["loose_share", "max_pitch_degrees", "blurred_share"]
_WARP_ONLY += [f"{name}_weight" for name in _WARP_LOSSES]
_tuning = functools.partial(setting, listed=False)  # docs/warp.md lists these.


@dataclass(frozen=True)
class Settings(LoopSettings):
    width: float = setting(1.0, "Scales the convolutions' channels; 0.125 suits a CPU.", low=0.01)
    batch_norm: bool = setting(True, "Normalise after convolutions.")
    gate: str = setting(
        "cosine", "G_fm's gate.", choices=("cosine", "dream", "dream_released", "shut")
    )
    learning_rate: float = setting(8e-4, "Adam's rate, for all three networks.")
    beta_1: float = setting(0.9, "Adam's first decay rate.", high=0.999)
    expert: str = setting("dlib", "L_ip's expert: dlib, none, Light CNN's .npz or a SavedModel.")
    symmetry_weight: float = setting(0.2, "Lambda 1, of L_sym.")
    identity_weight: float = setting(0.003, "Lambda 2, of L_ip.")
    feature_adversarial_weight: float = setting(0.001, "Lambda 3, of L_adv1 (D_f).")
    image_adversarial_weight: float = setting(0.001, "Lambda 4, of L_adv2 (D_i).")
    feature_weight: float = setting(0.00005, "Lambda 5, of L_feature.")
    saturating: bool = setting(True, "G minimises log(1 - D); otherwise -log D.")
    synthetic_share: float = setting(
        0.75, "Share of synthetic pairs, where the data gives both kinds.", high=1
    )
    generator: str = setting("paper", "Set by the preset.", choices=("paper", "warp"), listed=False)
    init_from: str = setting("", "Start from the weights of an earlier run, or of shipped.")
    average_decay: float = setting(
        0.0, "Above 0, export an EMA of G with this decay.", high=0.99999
    )

    beta_2: float = _tuning(0.999, "Adam's second decay rate.", high=0.99999)
    weight_decay: float = _tuning(0.0, "G's, decoupled as in AdamW.")
    clip_norm: float = _tuning(0.0, "Above 0, the largest norm of G's gradient.")
    warmup_steps: int = _tuning(0, "Steps over which G's rate rises from zero.")
    decay_share: float = _tuning(0.0, "Last share of the steps, in which G's rate falls.", high=1)
    discriminator_rate: float = _tuning(0.0, "Above 0, D_i's and D_f's own, without momentum.")
    discriminator_width: float = _tuning(1.0, "Scales D_i's channels once more.", low=0.01)

    loose_share: float = _tuning(0.0, "Share of loose pairs.", high=1)
    max_pitch_degrees: float = _tuning(0.0, "The steepest synthetic tilt.", high=45)
    blurred_share: float = _tuning(0.0, "Share of inputs blurred like small faces.", high=1)
    flow_weight: float = _tuning(0.0, "Of the distance to the true flow.")
    flow_smoothness_weight: float = _tuning(0.0, "Of the flow's roughness.")
    paint_smoothness_weight: float = _tuning(0.0, "Of the painted term's roughness.")
    perceptual_weight: float = _tuning(0.0, "Of the expert's earlier layers.")
    feature_identity_weight: float = _tuning(0.0, "Of the embedding guessed from the features.")
    colour_weight: float = _tuning(0.0, "Of the cheek's change of colour.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.warps and (given := [name for name in _WARP_ONLY if getattr(self, name)]):
            raise UserError(f"{given[0]} is a setting of --preset=warp")
        if self.warps and not self.batch_norm:
            raise UserError("the warp generator always has batch normalisation")
        if self.synthetic_share + self.loose_share > 1 + 1e-9:
            raise UserError("synthetic_share and loose_share must add up to at most 1")

    @property
    def warps(self) -> bool:
        return self.generator == "warp"

    @property
    def used_expert(self) -> str:
        weights = self.identity_weight, self.perceptual_weight, self.feature_identity_weight
        return self.expert if any(weights) else "none"

    @property
    def discriminator_adam(self) -> tuple[float, float]:
        """The rate and beta 1 of D_i and D_f."""
        own = self.discriminator_rate
        return (own, 0.0) if own else (self.learning_rate, self.beta_1)

    @property
    def loss_weights(self) -> dict[str, float]:
        """By the names under which the losses are logged."""
        return {
            "pixel": 1.0,
            "sym": self.symmetry_weight,
            "ip": self.identity_weight,
            "adv1": self.feature_adversarial_weight,
            "adv2": self.image_adversarial_weight,
            "feature": self.feature_weight,
        } | {name: getattr(self, f"{name}_weight") for name in _WARP_LOSSES}


PRESETS = {
    "paper": Settings(precision=AUTO),
    "warp": Settings(
        generator="warp",
        precision=AUTO,
        steps=20_000,
        batch_size=64,
        average_decay=0.998,
        learning_rate=1.5e-3,
        beta_1=0.8,
        beta_2=0.99,
        weight_decay=0.02,
        clip_norm=1.0,
        warmup_steps=200,
        decay_share=0.5,
        discriminator_rate=3e-4,
        synthetic_share=0.5625,
        loose_share=0.25,
        max_pitch_degrees=30.0,
        blurred_share=0.2,
        saturating=False,
        symmetry_weight=0.3,
        identity_weight=1.0,
        image_adversarial_weight=0.06,
        feature_weight=0.02,
        flow_weight=1 / 48,
        flow_smoothness_weight=0.03,
        paint_smoothness_weight=0.15,
        perceptual_weight=0.2,
        feature_identity_weight=0.2,
        colour_weight=0.1,
    ),
    "smoke": Settings(steps=20, batch_size=4, width=0.02, expert="none", log_every=5),
}
