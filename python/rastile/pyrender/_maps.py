"""The textures of a material, prepared once and shared by the materials that have the same ones."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakValueDictionary

from .. import _core
from .texture import Texture


class Maps:
    """Prepared textures. They keep their sources alive, so that no other array can take their ids."""

    def __init__(self, sources: list[Any], threads: int) -> None:
        self.sources = sources
        self.prepared = _core.PyrenderMaps(sources, threads)


_IN_USE: WeakValueDictionary[tuple[Any, ...], Maps] = WeakValueDictionary()


def prepare(textures: Sequence[Texture | None], threads: int) -> Maps | None:
    """Return the base colour, normal, metallic-roughness, occlusion and emissive maps, if there are any."""
    if not any(textures):
        return None
    sources = [_source(texture) for texture in textures]
    key = tuple(source and (id(source[0]), source[1]) for source in sources)
    return _IN_USE.get(key) or _IN_USE.setdefault(key, Maps(sources, threads))


def _source(texture: Texture | None) -> Any:
    if texture is None or texture.source is None:
        return None
    sampler = texture.sampler
    return texture.source, (sampler.magFilter, sampler.minFilter, sampler.wrapS, sampler.wrapT)
