"""What an evaluation is asked, and the flags that ask it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from absl import flags

from face_data.base import cli
from face_data.faces import pose
from face_data.faces.framings import FRAMINGS, PIXEL_RANGES
from face_eval.protocols.registry import DATASETS, GALLERY_LIGHT


@dataclass(frozen=True)
class Options:
    protocol: str
    source: Path
    judge: str = "dlib"
    judge_crop: str | None = None
    judge_pixels: str | None = None
    people: Path | None = None
    conditions: Path | None = None
    strangers: bool = False
    gallery_light: int = GALLERY_LIGHT
    face_pixels: int = 0
    pose: pose.Pose | None = None
    cache: Path | None = None


class OptionFlags:
    def __init__(self, *, judged: bool = True) -> None:
        """Define the flags. Those about scores are left out unless a judge is needed."""
        self._given = [
            flags.DEFINE_enum("protocol", None, list(DATASETS), "Which test.", required=True),
            flags.DEFINE_bool(
                "strangers", False, "Its own folders' people only share these names."
            ),
            flags.DEFINE_integer("gallery_light", GALLERY_LIGHT, "Multi-PIE's. Default: 6.", 0, 19),
        ]
        self._paths = [
            flags.DEFINE_string(
                "source", None, "The data set's folder, or a CSV list.", required=True
            ),
            flags.DEFINE_string("people", None, "A CSV file (dataset, person): take only these."),
        ]
        self._pose = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT, pose.LABELS)
        if not judged:
            return
        self._given += [
            flags.DEFINE_string("judge", "dlib", "dlib, Light CNN's .npz, a SavedModel or ONNX."),
            flags.DEFINE_enum("judge_crop", None, list(FRAMINGS), "Default: by its input's size."),
            flags.DEFINE_enum("judge_pixels", None, list(PIXEL_RANGES), "Default: by a trial."),
            flags.DEFINE_integer("face_pixels", 0, "Shrink the probes' faces to this height.", 0),
        ]
        self._paths += [
            flags.DEFINE_string("conditions", None, "A CSV file of people: score by its columns."),
            flags.DEFINE_string("cache", None, "A file that spares later calls the raw pictures."),
        ]

    def resolve(self) -> Options:
        given: dict[str, Any] = {flag.name: flag.value for flag in self._given}
        given |= {flag.name: cli.optional_path(flag.value) for flag in self._paths}
        return Options(**given, pose=self._pose.open())
