"""Images on surfaces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._attributes import Checked, Named
from .sampler import Sampler
from .utils import format_texture_source

_GL_TEXTURE_2D, _GL_UNSIGNED_BYTE = 0x0DE1, 0x1401


class Texture(Named):
    """An image with its sampler. `source_channels` is R, RG, GB, RGB or RGBA.

    The pixels are prepared when they are first drawn. To change them later, assign `source` again.
    """

    def __init__(
        self,
        name: str | None = None,
        sampler: Sampler | None = None,
        source: Any = None,
        source_channels: str | None = None,
        width: int | None = None,
        height: int | None = None,
        tex_type: int = _GL_TEXTURE_2D,
        data_format: int = _GL_UNSIGNED_BYTE,
    ) -> None:
        self.name, self.sampler = name, sampler
        self.source_channels = source_channels
        self.source = source
        self.width, self.height = width, height
        self.tex_type, self.data_format = tex_type, data_format

    @Checked
    def sampler(self, value: Sampler | None) -> Sampler:
        return Sampler() if value is None else value

    @Checked
    def source(self, value: Any) -> NDArray[np.uint8] | None:
        return format_texture_source(value, self.source_channels)

    def is_transparent(self, cutoff: float = 1.0) -> bool:
        """Return whether any alpha, from 0 to 1, is below `cutoff`."""
        if self.source is None or self.source_channels != "RGBA":
            return False
        return bool(self.source[..., 3].min(initial=255) < 255 * cutoff)

    def delete(self) -> None:
        """Do nothing: there is no GPU memory to free."""
