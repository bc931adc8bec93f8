"""Which picture a job writes of each face."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from face_data.base.errors import UserError
from frontalize import backgrounds, results
from frontalize.results import Result

HEAD, FACE = CROPS = "head", "face"


@dataclass(frozen=True)
class PictureOptions:
    """What is None is left to the model and the photo."""

    crop: str | None = None
    size: int | None = None
    background: str | Sequence[int] | None = None
    sheet: bool = False
    sheet_mask: bool = False

    def __post_init__(self) -> None:
        if self.crop not in (None, *CROPS):
            raise UserError(f"the crop is {self.crop!r}; choose from {', '.join(CROPS)}")
        if self.crop == FACE and self._needs_portrait:
            raise UserError("size, background and sheet_mask are for portraits, not for crop=face")
        if self.size is not None:
            results.checked_size(self.size)
        self.behind  # noqa: B018

    @property
    def behind(self) -> backgrounds.Background:
        return backgrounds.parse(backgrounds.PHOTO if self.background is None else self.background)

    def writes_portraits(self, model_makes_them: bool) -> bool:
        if (self.crop == HEAD or self._needs_portrait) and not model_makes_them:
            raise UserError(results.NO_PORTRAIT)
        return model_makes_them and self.crop != FACE

    def render(self, result: Result) -> np.ndarray:
        if self.writes_portraits(result.head is not None):
            return result.portrait(self.size, self.behind)
        return result.frontal

    @property
    def _needs_portrait(self) -> bool:
        return self.size is not None or self.background is not None or self.sheet_mask
