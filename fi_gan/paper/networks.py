"""FI-GAN's five networks, under the paper's names. Pictures are (n, 128, 128, 3) in [-1, 1]."""

import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Network, maxout
from face_data.faces.alignment import FACE_SIDE
from fi_gan.paper.layers import GATES, Residual, Stage, dense, initializer, prelu, scaled

FEATURES = 256
FACE_SHAPE = (FACE_SIDE, FACE_SIDE, 3)


class Encoder(Network):
    """G_enc, Table 1: pictures -> (n, 256) features."""

    def __init__(self, width: float = 1.0, batch_norm: bool = True) -> None:
        super().__init__("g_enc", width=width, batch_norm=batch_norm)

        def stage(name: str, channels: int, kernel: int, stride: int, norm: bool) -> Stage:
            channels = scaled(channels, width)
            residual = Residual(channels, batch_norm)
            return Stage(name, channels, kernel, stride, norm=norm, residual=residual)

        self.conv0 = stage("conv0", 64, 7, 1, False)
        self.conv1 = stage("conv1", 64, 5, 2, batch_norm)
        self.conv2 = stage("conv2", 128, 3, 2, batch_norm)
        self.conv3 = stage("conv3", 256, 3, 2, batch_norm)
        self.conv4 = stage("conv4", 512, 3, 2, batch_norm)
        self.flatten = layers.Flatten(name="flatten")
        self.fc1 = dense(2 * FEATURES, "fc1")

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        for stage in (self.conv0, self.conv1, self.conv2, self.conv3, self.conv4):
            x = stage(x, training=training)
        return maxout(self.fc1(self.flatten(x)))


class FeatureMapping(Network):
    """G_fm, the Feature-Mapping Block: f + T(yaw) FC(f), for (n,) yaws from 0 to pi/2."""

    def __init__(self, gate: str = "cosine") -> None:
        super().__init__("g_fm", gate=gate)
        self.gate = GATES[gate]
        self.autocast = False  # The yaw needs more digits than bfloat16 has.
        self.fc1, self.prelu1 = dense(FEATURES, "fc1"), prelu("prelu1")
        self.fc2, self.prelu2 = dense(FEATURES, "fc2"), prelu("prelu2")

    def call(self, features: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
        residual = self.prelu2(self.fc2(self.prelu1(self.fc1(features))))
        gate = ops.cast(self.gate(yaw_radians), residual.dtype)
        return ops.cast(features, residual.dtype) + gate[:, None] * residual


class Decoder(Network):
    """G_dec, Table 2: (n, 256) features -> pictures."""

    def __init__(self, width: float = 1.0, batch_norm: bool = True) -> None:
        super().__init__("g_dec", width=width, batch_norm=batch_norm)

        def simple(name: str, channels: int, stride: int) -> Stage:
            return Stage(name, scaled(channels, width), stride, stride, transposed=True)

        def stacked(name: str, channels: int) -> Stage:
            channels = scaled(channels, width)
            residual = Residual(channels, batch_norm)
            return Stage(name, channels, 2, 2, norm=batch_norm, transposed=True, residual=residual)

        self.fc2 = dense(8 * 8 * scaled(64, width), "fc2", activation="relu")
        self.reshape = layers.Reshape((8, 8, scaled(64, width)), name="reshape")
        self.dc11 = simple("dc11", 32, 4)
        self.dc12 = simple("dc12", 16, 2)
        self.dc13 = simple("dc13", 8, 2)
        self.dc21 = stacked("dc21", 512)
        self.dc22 = stacked("dc22", 256)
        self.dc23 = stacked("dc23", 128)
        self.dc24 = stacked("dc24", 64)
        self.conv5 = Stage("conv5", scaled(64, width), 5, norm=batch_norm)
        self.conv6 = Stage("conv6", scaled(32, width), 3, norm=batch_norm)
        self.conv7 = Stage("conv7", 3, 3, activate=False)

    def call(self, features: tf.Tensor, training: bool = False) -> tf.Tensor:
        side = self.reshape(self.fc2(features))
        x = self.dc22(self.dc21(side, training=training), training=training)
        for simple, main in (
            (self.dc11, self.dc23),
            (self.dc12, self.dc24),
            (self.dc13, self.conv5),
        ):
            side = simple(side)
            x = main(ops.concatenate([x, side], axis=-1), training=training)
        return ops.tanh(ops.cast(self.conv7(self.conv6(x, training=training)), "float32"))


class Generator(Network):
    """G: faces that point to the picture's right, and their yaws in radians -> frontal faces."""

    def __init__(self, width: float = 1.0, batch_norm: bool = True, gate: str = "cosine") -> None:
        super().__init__("g", width=width, batch_norm=batch_norm, gate=gate)
        self.autocast = False
        self.encoder = Encoder(width, batch_norm)
        self.mapping = FeatureMapping(gate)
        self.decoder = Decoder(width, batch_norm)
        self(tf.zeros((1, *FACE_SHAPE)), tf.zeros(1))

    def call(self, faces: tf.Tensor, yaw_radians: tf.Tensor, training: bool = False) -> tf.Tensor:
        features = self.mapping(self.encoder(faces, training=training), yaw_radians)
        return self.decoder(features, training=training)


class ImageDiscriminator(Network):
    """D_i, Table 3: pictures -> (n,) logits that they are real frontal faces."""

    def __init__(self, width: float = 1.0, batch_norm: bool = True) -> None:
        super().__init__("d_i", width=width, batch_norm=batch_norm)
        self.conv0 = Stage("conv0", scaled(64, width), 4, 2)
        self.conv1 = Stage("conv1", scaled(128, width), 4, 2, norm=batch_norm)
        self.conv2 = Stage("conv2", scaled(256, width), 4, 2, norm=batch_norm)
        self.conv3 = Stage("conv3", scaled(512, width), 4, 2, norm=batch_norm)
        self.conv4 = Stage("conv4", scaled(1024, width), 4, 2, norm=batch_norm)
        self.conv5 = layers.Conv2D(1, 4, kernel_initializer=initializer(), name="conv5")
        self(tf.zeros((1, *FACE_SHAPE)))

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        for stage in (self.conv0, self.conv1, self.conv2, self.conv3, self.conv4):
            x = stage(x, training=training)
        return ops.cast(self.conv5(x)[:, 0, 0, 0], "float32")


class FeatureDiscriminator(Network):
    """D_f: (n, 256) features -> (n,) logits that they come from a real frontal face."""

    def __init__(self) -> None:
        super().__init__("d_f")
        self.fc1, self.prelu1 = dense(FEATURES, "fc1"), prelu("prelu1")
        self.fc2 = dense(1, "fc2")
        self(tf.zeros((1, FEATURES)))

    def call(self, features: tf.Tensor) -> tf.Tensor:
        return ops.cast(self.fc2(self.prelu1(self.fc1(features)))[:, 0], "float32")
