"""Fixed samples and reconstructions, and the signs that BEGAN's balance has failed."""

import numpy as np

from began_slerp import framing
from began_slerp.model import Began
from face_core.training.validation import Validation, diversity, grid, pixel_error
from face_data.media import image_ops
from face_data.sampling.unpaired import Faces

COUNT = 32
_COLUMNS = 8
_LONG_STAY = 2000


def validate(model: Began, faces: Faces) -> Validation:
    """`faces` are COUNT aligned faces of people that the model does not train on."""
    latents = np.random.default_rng(0).uniform(-1, 1, (COUNT, model.settings.latent_size))
    samples = model(latents.astype(np.float32)).numpy()
    signed = framing.of_training_faces(faces, model.settings.crop)
    real, rebuilt = (image_ops.to_pixels(x).numpy() for x in (signed, model.discriminator(signed)))
    pictures = {
        "samples": grid(*np.split(samples, COUNT // _COLUMNS)),
        "reconstructions": grid(real[:_COLUMNS], rebuilt[:_COLUMNS]),
    }
    scores = {"reconstruction": pixel_error(rebuilt, real), "k_t": float(model.k.numpy())}
    steps_at_zero = float(model.steps_at_zero.numpy())
    stuck = (
        f"k_t has been 0 for {steps_at_zero:.0f} steps, so D ignores G's faces. "
        "It should rise early; a higher --gamma or a lower --learning_rate helps."
    )
    warnings = (stuck,) if steps_at_zero >= _LONG_STAY else ()
    return Validation(scores, pictures, diversity(samples), diversity(real), warnings)
