"""Frontalization as published: fit a face and its mirror image, then decode the way between."""

import numpy as np
import tensorflow as tf

from began_slerp import framing
from began_slerp.inversion import fitting, slerp
from began_slerp.networks import Networks
from began_slerp.settings import Fit
from face_data.faces.alignment import FACE_SIDE
from face_data.media import image_ops
from face_data.sampling.unpaired import Faces


class Pipeline:
    def __init__(self, networks: Networks, how: Fit) -> None:
        self.networks, self.how = networks, how

    def frontalize(self, faces: tf.Tensor, yaw_degrees: tf.Tensor) -> tf.Tensor:
        """The frame at t = 0.5, as an export serves it."""
        return self.frames(Faces(faces, yaw_degrees), tf.constant([0.5]))[:, 0]

    def frames(self, faces: Faces, t: tf.Tensor) -> tf.Tensor:
        """(n, len(t), 128, 128, 3) uint8: from each face at t = 0 to its mirror image at t = 1.

        G is not symmetric, so a face that points left is done as its mirror image, and turned back.
        """
        left = faces.yaw_degrees < 0
        faces = Faces(image_ops.mirror_where(left, faces.pixels), tf.abs(faces.yaw_degrees))
        if self.how.start == "encoder":
            # Nothing ties D's codes to G's latents, so D's own decoder has to read them.
            discriminator = self.networks.discriminator
            latents, decoder = discriminator.encoder(self._both_ways(faces)), discriminator.decoder
        else:
            latents, decoder = self.fit(faces).latents, self.networks.generator
        own, mirrored = tf.split(latents, 2)
        way = tf.reshape(slerp.PATHS[self.how.path](own, mirrored, t), (-1, decoder.latent_size))
        frames = framing.to_faces(decoder(way), self.networks.settings.crop)
        frames = image_ops.mirror_where(tf.repeat(left, t.shape[0]), frames)
        return tf.reshape(frames, (-1, t.shape[0], FACE_SIDE, FACE_SIDE, 3))

    def fit(self, faces: Faces) -> fitting.Fitted:
        """2n fits: those of the faces, then those of their mirror images."""
        targets = self._both_ways(faces)
        if self.how.start == "noise":
            # Every face starts from the same two draws, whatever its place in the batch.
            draws = np.random.default_rng(0).uniform(-1, 1, (2, self.networks.settings.latent_size))
            rows = tf.zeros_like(faces.yaw_degrees)[:, None]
            start = tf.concat([rows + draw.astype(np.float32) for draw in draws], 0)
        else:
            start = self.networks.starter(targets)
        return fitting.fit(self.networks.generator, targets, start, self.how)

    def _both_ways(self, faces: Faces) -> tf.Tensor:
        small = framing.of_faces(faces, self.networks.settings.crop)
        return tf.concat([small, tf.reverse(small, [2])], 0)
