"""pyrender's rules for colours and images: integers run to 255, and floats to 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_CHANNELS = {"R": [0], "RG": [0, 1], "GB": [1, 2], "RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3]}


def _fitted(value: Any, length: int) -> NDArray[np.float32]:
    """Return colours as floats, cut to `length` channels or filled up with ones."""
    given = np.asarray(value)
    if given.dtype.kind not in "biuf":
        raise ValueError(f"a colour must be made of numbers, not {value!r}")
    colors = np.ones((*given.shape[:-1], length), np.float32)
    kept = given[..., :length] if given.ndim else given
    colors[..., : given.shape[-1] if given.ndim else length] = kept / 255 if given.dtype.kind in "iu" else kept
    return colors


def format_color_vector(value: Any, length: int) -> NDArray[np.float32]:
    """Return one colour as `length` floats. A single number stands for every channel."""
    color = _fitted(np.squeeze(value), length)
    if color.ndim != 1:
        raise ValueError(f"a colour must be one row of numbers, not of shape {np.shape(value)}")
    return color


def format_color_array(value: Any, shape: tuple[int, int]) -> NDArray[np.float32]:
    """Return colours as floats of this shape. A single colour stands for every row."""
    colors = _fitted(value, shape[1])
    if colors.shape not in (tuple(shape), (shape[1],)):
        raise ValueError(f"there must be one colour, or {shape[0]}, not an array of shape {np.shape(value)}")
    return colors if colors.ndim == 2 else np.tile(colors, (shape[0], 1))


def format_texture_source(texture: Any, target_channels: str | None = "RGB") -> NDArray[np.uint8] | None:
    """Return a copy of an array or a Pillow image as bytes, with the channels R, RG, GB, RGB or RGBA."""
    if texture is None:
        return None
    if target_channels not in _CHANNELS:
        raise ValueError(f"source_channels must be one of {', '.join(_CHANNELS)}, not {target_channels!r}")
    if hasattr(texture, "getbands"):
        texture = np.asarray(texture if texture.mode in ("L", "RGB", "RGBA") else texture.convert("RGBA"))
    if not isinstance(texture, np.ndarray) or texture.dtype.kind not in "iuf":
        raise TypeError(f"a texture must be a Pillow image or an array of numbers, not a {type(texture).__name__}")
    if texture.ndim not in (2, 3):
        raise ValueError(f"a texture must be H×W or H×W×C, not of shape {texture.shape}")

    pixels = np.atleast_3d(texture * 255.0 if texture.dtype.kind == "f" else texture)
    count, wanted = pixels.shape[2], _CHANNELS[target_channels]
    if count == 2:
        if len(wanted) > 2:
            raise ValueError(f"a texture of two channels cannot be made {target_channels}")
        wanted = [0, 1][: len(wanted)]
    result = np.empty((*pixels.shape[:2], len(wanted)), np.uint8)
    for place, channel in enumerate(wanted):
        result[..., place] = 255 if channel == 3 and count < 4 else pixels[..., channel if count > 1 else 0]
    return result[..., 0] if target_channels == "R" else result
