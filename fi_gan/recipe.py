"""What `FiGan` trains: networks, batches and losses. Subclass a recipe to change any of them."""

import abc
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import keras
import tensorflow as tf

from face_core.recognisers import experts
from face_core.recognisers.experts import Expert, Experts, FramedExpert
from face_core.training.model import Logs
from face_data.pairs import PairSampler
from face_data.prepared.corpus import Corpus
from fi_gan.settings import Settings

Batches = Callable[[range], tf.data.Dataset]  # Gives one batch for each of these steps.


@dataclass(frozen=True)
class Losses:
    """What each network minimises in one step."""

    generator: tf.Tensor
    image_discriminator: tf.Tensor
    feature_discriminator: tf.Tensor | None  # None if D_f takes no part.
    terms: Logs  # The unweighted parts, which are logged as loss/NAME.
    auxiliary: dict[str, tf.Tensor] = field(default_factory=dict)  # By the network's name.

    def plus(self, name: str, term: tf.Tensor, weight: float) -> Losses:
        """With one more term in the generator's loss."""
        total = self.generator + weight * term
        return replace(self, generator=total, terms=self.terms | {name: term})


class Recipe(abc.ABC):
    def __init__(self, settings: Settings, expert: Expert | None = None) -> None:
        """Build the networks. `expert` replaces the settings' ones."""
        self.settings = settings
        self.experts = self.load_experts() if expert is None else Experts([FramedExpert(expert)])
        self.generator = self.build_generator(settings)
        self.image_discriminator = self.build_image_discriminator()
        self.feature_discriminator = self.build_feature_discriminator()
        self.auxiliary = self.build_auxiliary()

    @staticmethod
    @abc.abstractmethod
    def build_generator(settings: Settings) -> keras.Model:
        """G, built: (n, 128, 128, 3) faces that point right, and (n,) radians -> frontal faces.

        Pixels are in [-1, 1].
        """

    @abc.abstractmethod
    def build_image_discriminator(self) -> keras.Model:
        """D_i, built."""

    @abc.abstractmethod
    def build_feature_discriminator(self) -> keras.Model:
        """D_f, built."""

    def load_experts(self) -> Experts:
        return experts.load(self.settings.used_expert, pixels=self.settings.expert_pixels)

    def build_auxiliary(self) -> list[keras.Model]:
        """Any further networks. Each gets an optimizer, and a place in the checkpoints."""
        return []

    @staticmethod
    @abc.abstractmethod
    def batches(settings: Settings, corpus: Corpus, pairs: PairSampler) -> Batches:
        """What `losses` takes. A batch must depend on the seed and its step alone."""

    @abc.abstractmethod
    def losses(self, batch: Any) -> Losses:
        """One forward pass. Call large networks through `replicas.shared`, for several devices."""

    def for_generator(self, adversarial_loss: tf.Tensor, fake_logits: tf.Tensor) -> tf.Tensor:
        """That loss itself, or with --nosaturating -log D(fake), which moves G when D wins."""
        if self.settings.saturating:
            return adversarial_loss
        return -tf.reduce_mean(tf.math.log_sigmoid(fake_logits))
