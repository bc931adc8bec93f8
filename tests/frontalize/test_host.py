"""The package as a guest in another program."""

import os

UNCHANGED = """
import logging, os, random, signal, sys, warnings
import cv2, numpy, PIL.Image

def state():
    loggers = logging.root.manager.loggerDict.items()
    logs = {k: x.level for k, x in loggers if getattr(x, "level", 0)}, logging.root.handlers[:]
    return dict(os.environ), random.getstate(), logs, signal.getsignal(signal.SIGTERM)

before = state()
import frontalize
from frontalize import demo
frontalize.load()(demo.PHOTO).portrait()
assert state() == before
assert not any("Bomb" in repr(x) for x in warnings.filters)
assert not {"tensorflow", "keras", "face_core"} & sys.modules.keys()
"""
WORKERS = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
import frontalize
from frontalize import demo

def portrait(_):
    return next(frontalizer.many([demo.PHOTO])).portrait(1024).tobytes()

frontalizer = frontalize.load()
expected = portrait(0)
with ThreadPoolExecutor(8) as threads:
    assert set(threads.map(portrait, range(16))) == {expected}
with multiprocessing.get_context("fork").Pool(2) as workers:
    assert set(workers.map_async(portrait, range(4)).get(60)) == {expected}
"""


def test_loading_changes_nothing_and_needs_no_tensorflow(python):
    assert python("-c", UNCHANGED).stderr == ""


def test_threads_and_forked_workers_give_the_same_portrait(python):
    python("-c", WORKERS)


def test_importing_tensorflow_for_an_export_leaves_all_of_keras_usable(python):
    python(
        "-c",
        "import os; before = dict(os.environ)\n"
        "from face_data.base import quiet_import; quiet_import.import_tensorflow(guest=True)\n"
        "assert os.environ == before\n"
        "import keras, sklearn.base as base, tensorflow as tf\n"
        "assert not tf.config.experimental.tensor_float_32_execution_enabled()\n"
        "assert issubclass(keras.wrappers.SKLearnRegressor, base.BaseEstimator)",
        env={"PATH": os.environ["PATH"]},
    )
