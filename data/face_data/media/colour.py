"""From the pixels of any Pillow image to 8-bit sRGB."""

import functools
import io

import numpy as np
from PIL import Image, ImageChops, ImageCms

_SENSOR_BITS = 8, 10, 12, 14, 16, 32
_UNIT_WHITE = 2  # Floats whose white is 1 can overshoot it a little.
_COLOURS = np.mgrid[:256:51, :256:51, :256:51].reshape(3, 6, -1).T.astype(np.uint8)


def to_srgb(image: Image.Image) -> np.ndarray:
    """(height, width, 3) uint8."""
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    if image.has_transparency_data:  # What lies under a transparent pixel was not meant to show.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bits(grey: np.ndarray) -> np.ndarray:
    """Files do not say which level is white: cameras store 10 to 14 bits in 16, and floats vary."""
    grey = np.nan_to_num(grey, posinf=0, neginf=0)
    whites = [1] if grey.dtype.kind == "f" and grey.max() < _UNIT_WHITE else []
    whites += [2**bits - 1 for bits in _SENSOR_BITS if grey.max() < 2**bits]
    scaled = grey * np.float32(255 / min(whites, default=grey.max()))
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


@functools.lru_cache(8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, is damaged, or fits other pixels."""
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    trial = Image.fromarray(_COLOURS).convert(mode)
    change = ImageChops.difference(transform.apply(trial), trial.convert("RGB"))
    return transform if np.asarray(change).max() > 1 else None
