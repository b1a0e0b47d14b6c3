"""How a texture is filtered and wrapped."""

from ._attributes import Named
from .constants import GLTF


class Sampler(Named):
    """Filters and wrap modes, as `GLTF` constants. The filters are trilinear by default."""

    def __init__(
        self,
        name: str | None = None,
        magFilter: int | None = None,
        minFilter: int | None = None,
        wrapS: int = GLTF.REPEAT,
        wrapT: int = GLTF.REPEAT,
    ) -> None:
        self.name = name
        self.magFilter, self.minFilter = magFilter, minFilter
        self.wrapS, self.wrapT = wrapS, wrapT
