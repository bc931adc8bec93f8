"""When not to trust a result. docs/model-cards.md has the measurements behind each limit."""

from frontalize.quality import Evidence

_SMALL_PIXELS, _FAR_DEGREES, _STEEP_DEGREES, _WEAK_CONFIDENCE = 48, 60, 15, 0.97
_BLURRED_PIXELS, _LEAST_INSIDE, _MAX_MIRRORED_SKIN = 32, 0.9, 50

EXPLANATIONS = {
    "small_face": f"the face is under {_SMALL_PIXELS} px high, so its detail is guessed",
    "blurred": f"the face has less detail than a sharp one of {_BLURRED_PIXELS} px",
    "far_turned": f"the face is turned by {_FAR_DEGREES} degrees or more, so half of it is guessed",
    "steep_pitch": f"the face is tilted by {_STEEP_DEGREES} degrees or more, which costs likeness",
    "weak_detection": "the detector's confidence is low, so the face may be hidden or misplaced",
    "cut_off": "part of the face lies outside the picture, and is guessed",
    "mirrored_object": "something beside the head, such as a hand or a face, may be mirrored",
}


def warnings_for(evidence: Evidence) -> tuple[str, ...]:
    small = evidence.height_pixels < _SMALL_PIXELS
    crossed = {
        "small_face": small,
        "blurred": evidence.detail_pixels < _BLURRED_PIXELS and not small,
        "far_turned": abs(evidence.yaw_degrees) >= _FAR_DEGREES,
        "steep_pitch": abs(evidence.pitch_degrees) >= _STEEP_DEGREES,
        "weak_detection": evidence.confidence < _WEAK_CONFIDENCE,
        "cut_off": evidence.inside < _LEAST_INSIDE,
        "mirrored_object": evidence.mirrored_skin > _MAX_MIRRORED_SKIN,
    }
    return tuple(name for name in EXPLANATIONS if crossed[name])
