"""The warp generator on whole heads, as `serving_head` gives it. docs/export.md describes that."""

import tensorflow as tf

from face_data.faces.alignment import HEAD_SIDE
from face_data.media import image_ops
from fi_gan.paper import yaw_flip
from fi_gan.warp.generator import WarpGenerator


def frontalize_heads(
    generator: WarpGenerator, heads: tf.Tensor, yaw_degrees: tf.Tensor
) -> dict[str, tf.Tensor]:
    """uint8 heads, pointing either way -> their maps, mirrored back."""
    rgb, inside = tf.split(yaw_flip.pointing_right(heads, yaw_degrees), [3, 1], -1)
    inside = tf.cast(inside > 0, tf.float32)
    heads = tf.concat([rgb * inside, inside], -1)
    outputs, left = generator(heads, yaw_flip.unsigned_radians(yaw_degrees)), yaw_degrees < 0
    maps = {
        "rgb": tf.clip_by_value((outputs.rgb + 1) * 127.5, 0, 255),
        "alpha": tf.sigmoid(outputs.alpha),
        "flow": outputs.flow * tf.where(left[:, None, None, None], [-1.0, 1.0], 1.0),
        "own": outputs.own,
        "mirrored": outputs.mirrored,
        "depth": outputs.depth,
        "matte": tf.sigmoid(image_ops.enlarge(outputs.matte, HEAD_SIDE, differentiable=False)),
    }
    # All at once and by arithmetic, because LiteRT's kernels for `reverse` and `where` are slow.
    joined, flipped = tf.concat([*maps.values()], -1), tf.cast(left[:, None, None, None], "float32")
    joined = (1 - flipped) * joined + flipped * image_ops.mirror(joined)
    return dict(zip(maps, tf.split(joined, [x.shape[-1] for x in maps.values()], -1), strict=True))
