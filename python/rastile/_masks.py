"""Where objects are in a picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._object import Object
from ._pickling import PickledAttributes


class Mask(PickledAttributes):
    """Some pixels of a picture. It takes memory only for the box around them."""

    _size: tuple[int, int]
    _left: int
    _top: int
    _patch: NDArray[np.bool_]

    def __init__(self) -> None:
        raise TypeError("a Mask comes from Renderer.masks")

    @property
    def box(self) -> tuple[int, int, int, int] | None:
        """The first column, the first row, the width and the height, as COCO has them; None if it is empty."""
        height, width = self._patch.shape
        return (self._left, self._top, width, height) if self._patch.size else None

    @property
    def count(self) -> int:
        """How many pixels belong to it."""
        return int(np.count_nonzero(self._patch))

    def to_array(self) -> NDArray[np.bool_]:
        """Return whether each pixel of the picture belongs to it, H×W."""
        whole, (height, width) = np.zeros(self._size[::-1], bool), self._patch.shape
        whole[self._top : self._top + height, self._left : self._left + width] = self._patch
        return whole

    def __repr__(self) -> str:
        return f"<rastile.Mask of {self.count:,} pixels in {self.box}>"

    @classmethod
    def _make(cls, size: tuple[int, int], left: int, top: int, patch: NDArray[np.bool_]) -> "Mask":
        mask = cls.__new__(cls)
        mask._size, mask._left, mask._top, mask._patch = size, left, top, patch
        return mask


@dataclass(frozen=True, kw_only=True)
class ObjectMasks(PickledAttributes):
    """Where one object is `visible`, and where it would be if nothing hid it: its `amodal` mask."""

    object: Object
    visible: Mask
    amodal: Mask

    @property
    def visible_share(self) -> float:
        """The share of it that no other object hides, from 0 to 1. It is 0 if it is out of view."""
        return self.visible.count / max(self.amodal.count, 1)
