"""The one rule for colours: `"#rrggbb"` and integers to 255 are sRGB, and floats are linear light."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import finite, numbers

_ENCODED = np.arange(256) / 255
_LINEAR = np.where(_ENCODED <= 0.04045, _ENCODED / 12.92, ((_ENCODED + 0.055) / 1.055) ** 2.4)


def linear(name: str, value: ArrayLike) -> NDArray[np.float32]:
    """Return colours whose last axis has 3 or 4 channels as linear RGBA."""
    given = numbers(name, value)
    if given.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"{name} must have 3 or 4 channels, not the shape {given.shape}")
    colors = np.ones((*given.shape[:-1], 4), np.float32)
    if given.dtype.kind == "f":
        colors[..., : given.shape[-1]] = given
    else:
        given = as_bytes(name, given)
        colors[..., :3] = _LINEAR[given[..., :3]]
        colors[..., 3 : given.shape[-1]] = _ENCODED[given[..., 3:]]
    return colors


def as_bytes(name: str, integers: NDArray[Any]) -> NDArray[np.uint8]:
    if integers.dtype != np.uint8 and integers.size and not 0 <= integers.min() <= integers.max() <= 255:
        raise ValueError(f"integers in {name} must be from 0 to 255")
    return np.require(integers, np.uint8, ["C"])


def one_color(name: str, value: ArrayLike) -> tuple[float, ...]:
    """Return linear RGBA. A lone number is a linear grey."""
    if isinstance(value, str):
        if not re.fullmatch("#([0-9a-fA-F]{3,4}){1,2}", value) or len(value) == 8:
            raise ValueError(f"{name} must be a colour such as '#ff8800', not {value!r}")
        value = np.array(list(bytes.fromhex(value[1:] if len(value) > 5 else re.sub("(.)", r"\1\1", value[1:]))))
    elif np.ndim(value) == 0:
        value = np.full(3, numbers(name, value), float)
    elif not isinstance(value, np.ndarray) and numbers(name, value).max(initial=0) <= 1:
        # Whoever writes (1, 0, 0) means red, and not the darkest step above black.
        value = np.array(value, float)
    return tuple(finite(name, linear(name, value), 4).tolist())


def as_hex(name: str, value: ArrayLike) -> str:
    """Return the nearest sRGB colour as `#rrggbb`."""
    return "#" + bytes(int(abs(_LINEAR - channel).argmin()) for channel in one_color(name, value)[:3]).hex()
