"""The arrays of a picture, or of several."""

import operator
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._options import OUTPUTS
from ._pickling import Pickled


class Frame(Pickled):
    """One array for each output that was asked for, as an attribute: `frame.color`, `frame.depth`.

    The arrays are yours; no later picture changes them. Several pictures are stacked on a first axis, and the
    frame is then a sequence of single ones. A notebook shows the colour.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> NDArray[Any]:
        advice = f": ask for it with outputs=[{name!r}]" if name in OUTPUTS else ""
        raise AttributeError(f"the frame has no {name!r}{advice}")

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Each output by its name, as `numpy.savez` takes them."""
        return dict(vars(self))

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        *_, height, width = self._shape
        return width, height

    def save(self, path: str | os.PathLike[str], output: str = "color") -> None:
        """Write one output of one picture, in the format that the extension names. Missing folders are made.

        The formats are those of the command's flag for it, such as png, exr or npy. A png of depth holds
        thousandths. Only npy takes a stack.
        """
        array = getattr(self, output)
        if Path(path).suffix.lower() == ".npy":
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            with open(path, "wb") as file:
                np.save(file, array)
        elif self._count is not None:
            raise ValueError("a file holds one picture: save frames[0], frames[1] and so on")
        else:
            _core.save_output(output, self.size, np.ascontiguousarray(array).view(np.uint8), path)

    def __len__(self) -> int:
        if self._count is None:
            raise TypeError("the frame is a single picture, and no sequence")
        return self._count

    def __bool__(self) -> bool:
        return self._count != 0

    def __getitem__(self, index: int | slice) -> "Frame":
        indices = range(len(self))
        index = index if isinstance(index, slice) else indices[operator.index(index)]
        return Frame({name: array[index] for name, array in vars(self).items()})

    def __iter__(self) -> Iterator["Frame"]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        count = "" if self._count is None else f"{self._count} × "
        return f"<rastile.Frame of {count}{self.size[0]}×{self.size[1]} pixels: {', '.join(vars(self))}>"

    def _repr_png_(self) -> bytes | None:
        """Return the colour for a notebook. A stack shows its first pictures side by side."""
        color = vars(self).get("color")
        if color is None or color.dtype != np.uint8 or not self:
            return None
        if self._count is not None:
            color = np.hstack(list(color[: max(1, 2048 // self.size[0])]))
        return _core.encode_png(np.ascontiguousarray(color))

    @property
    def _shape(self) -> tuple[int, ...]:
        name, array = next(iter(vars(self).items()))
        return tuple(array.shape[: array.ndim - len(OUTPUTS[name].channels)])

    @property
    def _count(self) -> int | None:
        return self._shape[0] if len(self._shape) > 2 else None

    def _state(self) -> dict[str, Any]:
        return {"arrays": self.arrays}
