"""Arrays of any number type, strides and byte order, as the compiled half takes them."""

import operator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Number = TypeVar("Number", bound=np.generic)
Doubles = NDArray[np.float64]
Size = int | tuple[int, int]


def numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """Return an array of real numbers, of whichever type."""
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be made of real numbers, not of {array.dtype}")
    return array


def shaped(name: str, value: ArrayLike, kind: type[Number], *shape: int) -> NDArray[Number]:
    """Return a copy in C order that cannot be written to. In `shape`, -1 stands for any length."""
    array = numbers(name, value)
    if array.shape == (0,) and shape[0] == -1:
        array = array.reshape(0, *shape[1:])
    if array.shape != shape and (array.ndim != len(shape) or any(n not in (-1, m) for n, m in zip(shape, array.shape))):
        wanted = "×".join("N" if length < 0 else str(length) for length in shape)
        raise ValueError(f"{name} must be of shape {wanted}, not {array.shape}")
    copy = np.array(array, kind, order="C")
    copy.flags.writeable = False
    return copy


def finite(name: str, value: ArrayLike, *shape: int) -> Doubles:
    """Return `shaped` doubles, of which none is infinite or NaN."""
    array = shaped(name, value, np.float64, *shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def matrix(name: str, value: ArrayLike) -> Doubles:
    return shaped(name, value, np.float64, 4, 4)


def indices(name: str, value: ArrayLike, columns: int) -> NDArray[np.uint32]:
    """Return rows of whole numbers that are not negative. The library checks them against the count of vertices."""
    array = numbers(name, value)
    if array.size and not 0 <= float(array.min()) <= float(array.max()) < 2**32:
        raise ValueError(f"{name} must number vertices from 0, but run from {array.min()} to {array.max()}")
    whole = shaped(name, array, np.uint32, -1, columns)
    if array.dtype.kind == "f" and array.size and (whole != array).any():
        raise ValueError(f"{name} must be whole numbers")
    return whole


def picture_size(size: Size) -> tuple[int, int]:
    """Return the width and the height. One number is a square."""
    sides: Any = (size, size) if np.ndim(size) == 0 else size
    if len(sides) != 2 or not all(1 <= operator.index(side) <= _core.MAX_SIZE for side in sides):
        raise ValueError(f"size must be (width, height), each from 1 to {_core.MAX_SIZE}, not {size}")
    return int(sides[0]), int(sides[1])


def box(corners: list[list[float]] | None) -> Doubles | None:
    return None if corners is None else np.array(corners)
