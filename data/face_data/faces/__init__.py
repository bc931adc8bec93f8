"""Find a picture's faces, read their landmarks and yaw, and align them."""

from face_data.faces.finder import AlignedFace, FaceFinder

__all__ = ["AlignedFace", "FaceFinder"]
