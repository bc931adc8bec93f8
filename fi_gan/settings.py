"""FI-GAN's settings and presets. docs/fi-gan.md says which values the paper leaves open."""

from __future__ import annotations

from dataclasses import dataclass

from face_core.settings import LoopSettings, setting

METHOD = "fi_gan"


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

    @property
    def used_expert(self) -> str:
        return self.expert if self.identity_weight else "none"


PRESETS = {
    "paper": Settings(),
    "smoke": Settings(steps=20, batch_size=4, width=0.02, expert="none", log_every=5),
}
