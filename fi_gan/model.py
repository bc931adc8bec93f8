"""FI-GAN as one Keras model: a recipe's networks, their optimizers, and the step."""

from typing import Any

import keras
import tensorflow as tf

from face_core.nn.normalization import keep_statistics
from face_core.nn.optimizers import Adam, Rate
from face_core.nn.precision import dtype_policy
from face_core.recognisers.experts import Expert
from face_core.training.model import Gan, Logs
from face_data.base import weight_files
from face_data.base.errors import UserError
from fi_gan.paper import yaw_flip
from fi_gan.paper.recipe import PaperRecipe
from fi_gan.recipe import Recipe
from fi_gan.settings import Settings
from fi_gan.warp.recipe import WarpRecipe

RECIPES: dict[str, type[Recipe]] = {"paper": PaperRecipe, "warp": WarpRecipe}  # By `generator`.
_AUXILIARY_ADAM = 1e-3, 0.9


class FiGan(Gan):
    """`expert` and `recipe` replace those that the settings name."""

    def __init__(
        self, settings: Settings, expert: Expert | None = None, recipe: type[Recipe] | None = None
    ) -> None:
        super().__init__(name="fi_gan")
        self.settings = s = settings
        if s.generator not in RECIPES:
            raise UserError(f"the generator {s.generator} can be loaded, but not trained")
        with dtype_policy(s.precision):
            self.recipe = (recipe or RECIPES[s.generator])(s, expert)
        self.generator, self.auxiliary = self.recipe.generator, self.recipe.auxiliary
        if anchored := s.anchored and bool(s.init_from):
            keep_statistics(self.generator)
        self.image_discriminator = self.recipe.image_discriminator
        self.feature_discriminator = self.recipe.feature_discriminator
        self.g_optimizer = Adam(
            self.generator,
            generator_rate(s),
            s.beta_1,
            beta_2=s.beta_2,
            weight_decay=s.weight_decay or None,
            clip_norm=s.clip_norm,
            ema_decay=s.average_decay,
            ema_warms_up=not anchored,
        )
        self.d_i_optimizer, self.d_f_optimizer = (
            Adam(network, *s.discriminator_adam, beta_2=s.beta_2)
            for network in (self.image_discriminator, self.feature_discriminator)
        )
        self.auxiliary_optimizers = {x.name: Adam(x, *_AUXILIARY_ADAM) for x in self.auxiliary}
        self.ema_generator = self.recipe.build_generator(s) if s.average_decay else None
        self.built = True

    def train_step(self, batch: Any) -> Logs:
        """One step each for G, D_i and D_f, from one forward pass."""
        with tf.GradientTape(persistent=True) as tape:
            losses = self.recipe.losses(batch)
        norms = {
            "g": self.g_optimizer.descend(tape, losses.generator),
            "d_i": self.d_i_optimizer.descend(tape, losses.image_discriminator),
        }
        if losses.feature_discriminator is not None:
            norms["d_f"] = self.d_f_optimizer.descend(tape, losses.feature_discriminator)
        for name, loss in losses.auxiliary.items():
            norms[name] = self.auxiliary_optimizers[name].descend(tape, loss)
        terms = losses.terms | {"total": losses.generator}
        logs = {f"loss/{name}": value for name, value in terms.items()}
        return logs | {f"gradient_norm/{name}": value for name, value in norms.items()}

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        """(uint8 aligned faces, signed yaws in degrees) -> uint8 frontal faces."""
        return yaw_flip.frontalize(self.inference_generator(), *inputs)

    def inference_generator(self) -> keras.Model:
        """The one to validate: G, or if it keeps an EMA, a copy brought up to date with that."""
        if self.ema_generator is None:
            return self.generator
        self.g_optimizer.copy_ema_to(self.ema_generator)
        return self.ema_generator

    def state(self) -> dict[str, Any]:
        networks = self.generator, self.image_discriminator, self.feature_discriminator
        state = weight_files.by_path(*networks, *self.auxiliary)
        optimizers = self.g_optimizer, self.d_i_optimizer, self.d_f_optimizer
        for optimizer in (*optimizers, *self.auxiliary_optimizers.values()):
            state |= optimizer.state()
        return state


class _Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """It rises over the warm-up, and falls to zero over the last share of the run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        s, step = self.settings, tf.cast(step, tf.float32)
        rising = (step + 1) / max(s.warmup_steps, 1)
        falling = (s.steps - step) / max(s.decay_share * s.steps, 1)
        return s.learning_rate * tf.clip_by_value(tf.minimum(rising, falling), 0, 1)


def generator_rate(settings: Settings) -> Rate:
    scheduled = settings.warmup_steps or settings.decay_share
    return _Trapezoid(settings) if scheduled else settings.learning_rate
