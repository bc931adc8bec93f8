"""Training steps and their input. Each imports what it needs, so that the suite stays small."""

import dataclasses
import functools
import os
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np

from . import profile
from .measure import Figures, seconds

BILLIONS = "billion multiply-adds"


def paper_step(precision: str) -> Figures:
    """With random weights and inputs, as the baseline has them."""
    import tensorflow as tf

    from face_core.nn.precision import dtype_policy
    from face_core.recognisers import light_cnn
    from face_data.pairs import Pairs
    from fi_gan.model import FiGan
    from fi_gan.settings import PRESETS

    with dtype_policy(precision):
        expert = _randomised(light_cnn.network(1))
    model = FiGan(dataclasses.replace(PRESETS["paper"], precision=precision), expert)
    return _timed(model, Pairs(*map(tf.constant, (*_faces(), _faces()[0][::-1]))))


def step(method: str, preset: str, batch_size: int, data: Path) -> Figures:
    from began_slerp import model as began
    from began_slerp import settings as began_settings
    from face_data.prepared import PreparedSets
    from face_data.sampling.unpaired import FaceSampler
    from fi_gan import model, settings, training

    corpus = PreparedSets([data])
    if method == began_settings.METHOD:
        (batch,) = FaceSampler(corpus, range(len(corpus.rows))).batches(batch_size, 0, range(1))
        return _timed(began.Began(began_settings.PRESETS[preset]), batch)
    chosen = dataclasses.replace(settings.PRESETS[preset], batch_size=batch_size)
    (batch,) = training.batches(chosen, corpus, training.samplers(chosen, corpus)[0])(range(1))
    return _timed(model.FiGan(chosen), batch)


def unfused_step(preset: str, batch_size: int, data: Path) -> Figures:
    """FI-GAN's step with Keras's own batch normalisation."""
    from face_core.nn.normalization import Normalized

    def call(layer: Normalized, x: Any, training: bool = False) -> Any:
        return layer.norm(layer.conv(x), training=training) if layer.norm else layer.conv(x)

    with mock.patch.object(Normalized, "call", call):
        return step("fi_gan", preset, batch_size, data)


def paper_inference() -> Figures:
    """Through an export, as users run it: on TensorFlow, and in int8 on threads."""
    import tempfile

    from face_core import exports
    from face_core.nn.precision import dtype_policy
    from face_data.base import parallel
    from fi_gan.paper import networks, yaw_flip
    from frontalize import models

    with dtype_policy("mixed_bfloat16"):
        generator = _randomised(networks.Generator())
    with tempfile.TemporaryDirectory() as name:
        frontalize, folder = functools.partial(yaw_flip.frontalize, generator), Path(name)
        exports.save(frontalize, [generator], folder, {}, litert=True)
        batched, single = exports.load(folder, "auto"), models.load(folder, "int8").model
    faces, yaws = _faces()

    def threaded() -> object:
        return list(parallel.ordered_map(lambda i: single(faces[[i]], yaws[[i]]), range(len(yaws))))

    return {
        "ms": 1000 * seconds(lambda: batched(faces, yaws), 9),
        "ms in int8": 1000 * seconds(threaded, 9),
        "% in convolutions": profile.convolution_share(lambda: batched(faces, yaws)),
    }


def ceiling() -> Figures:
    """The rate of oneDNN on a shape that suits it, in bfloat16, with the weights laid out once."""
    import tensorflow as tf

    x = tf.random.normal((12, 32, 32, 256), dtype=tf.bfloat16)
    kernel = np.random.default_rng(0).normal(size=(3, 3, 256, 256))
    convolve = tf.function(lambda x: tf.nn.conv2d(x, tf.cast(kernel, x.dtype), 1, "SAME"))
    time = seconds(lambda: convolve(x), 51)
    return {f"{BILLIONS} a second": 12 * 32 * 32 * kernel.size / time / 1e9}


def empty_loop(workdir: Path) -> Figures:
    """What several steps in a call could save. The step reads as many variables as FI-GAN's."""
    import keras
    import tensorflow as tf

    from face_core.settings import LoopSettings
    from face_core.training import loop
    from face_core.training.runs import Origin, Run
    from face_core.training.validation import Validation

    variables, steps = [keras.Variable(0.0) for _ in range(600)], 10_000
    model: Any = SimpleNamespace(
        train_step=lambda _: {"loss": tf.add_n([x.value for x in variables])}, state=dict
    )
    with Run.start(workdir, "", LoopSettings(steps, checkpoint_every=steps), Origin([], [])) as run:
        parts = lambda x: tf.data.Dataset.range(len(x)), lambda: Validation({}, {}, 1, 1)
        return {"ms a step": 1000 * seconds(lambda: loop.train(run, model, *parts)) / steps}


def pipeline(data: Path, cores: int) -> Figures:
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), sorted(os.sched_getaffinity(int(thread)))[:cores])
    from face_data.prepared import PreparedSets
    from fi_gan import settings, training

    corpus, warp = PreparedSets([data]), settings.PRESETS["warp"]
    sampler = training.samplers(warp, corpus)[0]
    batches = training.batches(warp, corpus, sampler)(range(100))
    return {"pairs a second": 100 * warp.batch_size / seconds(lambda: sum(1 for _ in batches))}


def planning(count: int) -> Figures:
    """What grows with the data: the labels in memory, and drawing a batch's indices from them."""
    from face_data.heads.labels import HeadPose
    from face_data.prepared.corpus import Row
    from fi_gan import settings, training
    from fi_gan.warp.sampler import HeadSampler

    warp, random = settings.PRESETS["warp"], np.random.default_rng(0)
    people = [f"set/{number}" for number in range(count // 20)]
    yaws = random.normal(0, 20, count).tolist()
    rows = [Row(people[i // 20], "", "", x, 0, HeadPose(x, abs(x), 0)) for i, x in enumerate(yaws)]
    corpus: Any = SimpleNamespace(rows=rows)

    @functools.cache
    def sampler() -> HeadSampler:
        return HeadSampler(warp, corpus, training.samplers(warp, corpus)[0])

    return {
        "s to begin": seconds(sampler),
        "ms a batch": 1000 * seconds(lambda: sampler().plan(random), 50),
    }


def _timed(model: Any, batch: Any) -> Figures:
    from face_core.nn import devices

    train_step = devices.compiled(model.train_step)

    def run() -> None:
        np.array(list(train_step(batch).values()))

    return {
        "s for the first": seconds(run),
        "ms a step": 1000 * seconds(run, 5),
        BILLIONS: profile.multiply_adds(train_step.get_concrete_function(batch).graph) / 1e9,
        "% in convolutions": profile.convolution_share(run),
    }


def _faces() -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    pixels = random.integers(0, 256, (12, 128, 128, 3), np.uint8)
    return pixels, random.uniform(-90, 90, 12).astype(np.float32)


def _randomised(network: Any) -> Any:
    """Zeros would run faster than trained weights do."""
    random = np.random.default_rng(0)
    for weight in network.weights:
        if weight.name in ("kernel", "bias"):
            spread = np.prod(weight.shape[:-1]) ** -0.5 if weight.name == "kernel" else 0.01
            weight.assign(random.normal(0, 0.7 * spread, weight.shape))
    return network
