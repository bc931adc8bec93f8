"""Turn a photo of a turned head into a frontal portrait.

import frontalize
frontalizer = frontalize.load()
frontalizer("profile.jpg").save_portrait("portrait.png")
"""

from face_data.base.errors import PictureError, UserError
from frontalize.api import load, per_person, run
from frontalize.pipeline import Frontalizer
from frontalize.portrait import Source
from frontalize.results import Result

__all__ = [
    "Frontalizer",
    "PictureError",
    "Result",
    "Source",
    "UserError",
    "load",
    "per_person",
    "run",
]
