"""BEGAN's settings and presets. docs/began.md says which values the paper leaves open."""

from dataclasses import dataclass, replace

from face_core.settings import Checked, LoopSettings, setting
from face_data.base.precisions import AUTO

METHOD = "began_slerp"


@dataclass(frozen=True)
class Settings(LoopSettings):
    channels: int = setting(128, "n, the convolutions' width.", low=1, high=1024)
    latent_size: int = setting(64, "N_z.", low=2, high=4096)
    growing_encoder: bool = setting(True, "D's encoder widens from n to 4n.")
    skip_connections: bool = setting(False, "Feed the first 8 x 8 map to each larger size.")
    vanishing_steps: int = setting(0, "Steps over which residuals fade; BEGAN's is 16000.")
    gamma: float = setting(0.5, "Lower gives cleaner and less varied faces.", high=1)
    lambda_k: float = setting(0.001, "The gain of the k_t controller.", high=1)
    learning_rate: float = setting(1e-4, "Adam's first rate, for G and D.")
    beta_1: float = setting(0.9, "Adam's first decay rate.", high=0.999)
    halve_every: int = setting(100_000, "Steps between halvings of the rate.", low=1)
    crop: str = setting(
        "aligned", "How faces are framed.", choices=("aligned", "centred", "celeba")
    )
    mirror: bool = setting(False, "Mirror half of the training faces.")
    turned_share: float = setting(0.0, "Share of faces that are turned synthetically.", high=1)


_RECOMMENDED = Settings(steps=112_000, batch_size=16, precision=AUTO)
PRESETS = {
    "recommended": _RECOMMENDED,
    "paper": replace(_RECOMMENDED, learning_rate=1e-3),
    "authors": replace(_RECOMMENDED, channels=64, latent_size=128, growing_encoder=False),
    "small": replace(
        _RECOMMENDED,
        steps=4000,
        channels=16,
        latent_size=32,
        growing_encoder=False,
        learning_rate=5e-4,
        beta_1=0.5,
        gamma=0.7,
        lambda_k=0.005,
        mirror=True,
    ),
    "smoke": Settings(steps=20, batch_size=4, channels=4, latent_size=8, log_every=5),
}


@dataclass(frozen=True)
class Fit(Checked):
    """How a face finds its latent, and how two latents are joined."""

    start: str = setting(
        "predicted", "Where each fit begins.", choices=("predicted", "noise", "encoder")
    )
    fit_steps: int = setting(200, "At most this many Adam steps.")
    fit_rate: float = setting(0.05, "Adam's rate.")
    fit_beta_2: float = setting(0.9, "Adam's second decay rate.", high=0.9999)
    tolerance: float = setting(0.0005, "Stop once 20 steps gain less than this; 0 never does.")
    background_weight: float = setting(0.03, "What a pixel outside the face counts.", high=1)
    path: str = setting("slerp", "The way between the latents.", choices=("slerp", "linear"))


FITS = {
    "fast": Fit(),
    "paper": Fit("noise", 1000, 0.01, fit_beta_2=0.999, tolerance=0.0, background_weight=1.0),
}
