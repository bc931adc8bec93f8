"""FI-GAN's settings and presets. docs/reproduction.md says what the paper leaves open."""

from dataclasses import dataclass, fields

from face_core.settings import LoopSettings, setting
from face_data.base.errors import UserError
from face_data.base.precisions import AUTO
from face_data.faces.framings import PIXEL_RANGES
from fi_gan.warp.settings import PRESET, WarpSettings, tuning

METHOD = "fi_gan"

FORMAT1_WARP = "warp_format1"  # The `generator` of a warp run of format 1, which cannot train on.
_WARP_ONLY = [field.name for field in fields(WarpSettings)]


@dataclass(frozen=True)
class Settings(WarpSettings, LoopSettings):
    width: float = setting(
        1.0, "Scales the convolutions' channels; 0.125 suits a CPU.", low=0.01, high=4
    )
    batch_norm: bool = setting(True, "Normalise after convolutions.")
    gate: str = setting(
        "cosine", "G_fm's gate.", choices=("cosine", "dream", "dream_released", "shut")
    )
    learning_rate: float = setting(8e-4, "Adam's rate, for all three networks.")
    beta_1: float = tuning(0.9, "Adam's first decay rate.", high=0.999)
    expert: str = setting("dlib", "L_ip's experts, with commas between: dlib, none, or files.")
    expert_pixels: str = setting(
        AUTO, "The range that an expert's file takes.", choices=(AUTO, *PIXEL_RANGES), listed=False
    )
    pixel_weight: float = setting(1.0, "Of L_pixel.")
    symmetry_weight: float = setting(0.2, "Lambda 1, of L_sym.")
    identity_weight: float = setting(0.003, "Lambda 2, of L_ip.")
    feature_adversarial_weight: float = setting(0.001, "Lambda 3, of L_adv1 (D_f).")
    image_adversarial_weight: float = setting(0.001, "Lambda 4, of L_adv2 (D_i).")
    feature_weight: float = setting(0.00005, "Lambda 5, of L_feature.")
    saturating: bool = setting(True, "G minimises log(1 - D); otherwise -log D.")
    synthetic_share: float = setting(
        0.75, "Share of synthetic pairs, where the data gives both kinds.", high=1
    )
    generator: str = setting(
        "paper", "Set by the preset.", choices=("paper", "warp", FORMAT1_WARP), listed=False
    )
    init_from: str = setting("", "Start from the weights of an earlier run, or of shipped.")
    average_decay: float = setting(
        0.0, "Above 0, export an EMA of G with this decay.", high=0.99999
    )

    anchored: bool = tuning(False, "With --init_from: keep G's statistics; no EMA warm-up.")
    beta_2: float = tuning(0.999, "Adam's second decay rate.", high=0.99999)
    weight_decay: float = tuning(0.0, "G's, decoupled as in AdamW.")
    clip_norm: float = tuning(0.0, "Above 0, the largest norm of G's gradient.")
    warmup_steps: int = tuning(0, "Steps over which G's rate rises from zero.")
    decay_share: float = tuning(0.0, "Last share of the steps, in which G's rate falls.", high=1)
    discriminator_rate: float = tuning(0.0, "Above 0, D_i's and D_f's own, without momentum.")
    discriminator_width: float = tuning(1.0, "Scales D_i's channels once more.", low=0.01, high=4)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.warps and (given := [name for name in _WARP_ONLY if getattr(self, name)]):
            raise UserError(f"{given[0]} is a setting of --preset=warp")
        if self.warps and not self.batch_norm:
            raise UserError("the warp generator always has batch normalisation")

    @property
    def warps(self) -> bool:
        return self.generator != "paper"

    @property
    def used_expert(self) -> str:
        names = "ip", "meshed_ip", "loose_ip", "perceptual", "feature_identity", "projected"
        return self.expert if any(self.loss_weights[name] for name in names) else "none"

    @property
    def discriminator_adam(self) -> tuple[float, float]:
        """The rate and beta 1 of D_i and D_f."""
        own = self.discriminator_rate
        return (own, 0.0) if own else (self.learning_rate, self.beta_1)

    @property
    def loss_weights(self) -> dict[str, float]:
        """By the names under which the losses are logged."""
        return {
            "pixel": self.pixel_weight,
            "sym": self.symmetry_weight,
            "ip": self.identity_weight,
            "adv1": self.feature_adversarial_weight,
            "adv2": self.image_adversarial_weight,
            "feature": self.feature_weight,
        } | {x.removesuffix("_weight"): getattr(self, x) for x in _WARP_ONLY if "_weight" in x}


PRESETS = {
    "paper": Settings(precision=AUTO),
    "warp": Settings(**PRESET),
    "smoke": Settings(steps=20, batch_size=4, width=0.02, expert="none", log_every=5),
}
