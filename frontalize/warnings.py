"""When not to trust a result. docs/model-cards.md has the measurements behind each limit."""

from __future__ import annotations

from face_data.faces import AlignedFace

_SMALL_PIXELS, _FAR_DEGREES, _STEEP_DEGREES, _WEAK_CONFIDENCE = 48, 60, 15, 0.97

EXPLANATIONS = {
    "small_face": f"the face is under {_SMALL_PIXELS} px high, so its detail is guessed",
    "far_turned": f"the face is turned by {_FAR_DEGREES} degrees or more, so half of it is guessed",
    "steep_pitch": f"the face is tilted by {_STEEP_DEGREES} degrees or more, which costs likeness",
    "weak_detection": "the detector's confidence is low, so the face may be hidden or misplaced",
}


def warnings_for(face: AlignedFace) -> tuple[str, ...]:
    crossed = {
        "small_face": face.height_pixels < _SMALL_PIXELS,
        "far_turned": abs(face.yaw_degrees) >= _FAR_DEGREES,
        "steep_pitch": abs(face.pitch_degrees) >= _STEEP_DEGREES,
        "weak_detection": face.confidence < _WEAK_CONFIDENCE,
    }
    return tuple(name for name in EXPLANATIONS if crossed[name])
