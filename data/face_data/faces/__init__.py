"""Find a picture's faces, read their landmarks and yaw, and align them."""

from face_data.faces.aligned_face import AlignedFace
from face_data.faces.finder import FaceFinder

__all__ = ["AlignedFace", "FaceFinder"]
