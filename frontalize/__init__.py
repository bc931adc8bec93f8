"""Turn a photo of a turned head into a frontal face.

import frontalize
frontalizer = frontalize.load()
frontalizer("profile.jpg").save("frontal.png")
"""

from face_data.base.errors import PictureError, UserError
from frontalize.api import load, run

__all__ = ["PictureError", "UserError", "load", "run"]
