"""Materials, with glTF's names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _maps
from ._attributes import Checked, Named, fraction, instance, optional
from .constants import TexFlags
from .texture import Texture
from .utils import format_color_vector


def _color(length: int, default: float) -> Checked[NDArray[np.float32]]:
    return Checked(lambda _, value: format_color_vector(default if value is None else value, length))


def _map(channels: str) -> Checked[Texture | None]:
    """Return an attribute for a texture, which also takes an array or a Pillow image."""

    def check(_: object, value: Any) -> Texture | None:
        return value if value is None or isinstance(value, Texture) else Texture(source=value, source_channels=channels)

    return Checked(check)


class Material(Named):
    """What every kind of material has. As in pyrender, `alphaMode="MASK"` draws like `"OPAQUE"`."""

    normalTexture = _map("RGB")
    occlusionTexture = _map("R")
    emissiveTexture = _map("RGB")
    emissiveFactor = _color(3, 0.0)
    alphaCutoff = optional(fraction(), 0.5)
    doubleSided = instance(bool)
    smooth = instance(bool)
    wireframe = instance(bool)

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
    ) -> None:
        self.name = name
        self.normalTexture, self.occlusionTexture = normalTexture, occlusionTexture
        self.emissiveTexture, self.emissiveFactor = emissiveTexture, emissiveFactor
        self.alphaMode, self.alphaCutoff = alphaMode or "OPAQUE", alphaCutoff
        self.doubleSided, self.smooth, self.wireframe = doubleSided, smooth, wireframe

    @Checked
    def alphaMode(self, value: str) -> str:
        if value not in ("OPAQUE", "MASK", "BLEND"):
            raise ValueError(f"alphaMode must be 'OPAQUE', 'MASK' or 'BLEND', not {value!r}")
        return value

    @property
    def is_transparent(self) -> bool:
        """Whether anything may show through."""
        return False

    @property
    def textures(self) -> set[Texture]:
        """The textures that it has."""
        return {texture for texture in self._slots().values() if texture is not None}

    @property
    def tex_flags(self) -> int:
        """The `TexFlags` of the textures that it has."""
        return sum(flag for flag, texture in self._slots().items() if texture is not None)

    def _slots(self) -> dict[int, Texture | None]:
        return {
            TexFlags.NORMAL: self.normalTexture,
            TexFlags.OCCLUSION: self.occlusionTexture,
            TexFlags.EMISSIVE: self.emissiveTexture,
        }

    def _shows_through(self, color: NDArray[np.float32], texture: Texture | None) -> bool:
        cutoff = {"OPAQUE": -np.inf, "MASK": self.alphaCutoff, "BLEND": 1.0}[self.alphaMode]
        return bool(color[3] < cutoff) or (texture is not None and texture.is_transparent(cutoff))


class MetallicRoughnessMaterial(Material):
    """glTF's core material. A texture is a `Texture`, an array or a Pillow image."""

    baseColorFactor = _color(4, 1.0)
    baseColorTexture = _map("RGBA")
    metallicFactor = optional(fraction(), 1.0)
    roughnessFactor = optional(fraction(), 1.0)
    metallicRoughnessTexture = _map("GB")
    _maps_in_use: _maps.Maps | None = None

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        baseColorFactor: Any = None,
        baseColorTexture: Any = None,
        metallicFactor: float | None = 1.0,
        roughnessFactor: float | None = 1.0,
        metallicRoughnessTexture: Any = None,
    ) -> None:
        maps = normalTexture, occlusionTexture, emissiveTexture
        super().__init__(name, *maps, emissiveFactor, alphaMode, alphaCutoff, doubleSided, smooth, wireframe)
        self.baseColorFactor, self.baseColorTexture = baseColorFactor, baseColorTexture
        self.metallicFactor, self.roughnessFactor = metallicFactor, roughnessFactor
        self.metallicRoughnessTexture = metallicRoughnessTexture

    @property
    def is_transparent(self) -> bool:
        """Whether anything may show through."""
        return self._shows_through(self.baseColorFactor, self.baseColorTexture)

    def _slots(self) -> dict[int, Texture | None]:
        own = {TexFlags.BASE_COLOR: self.baseColorTexture, TexFlags.METALLIC_ROUGHNESS: self.metallicRoughnessTexture}
        return super()._slots() | own

    def __getstate__(self) -> dict[str, Any]:
        # A copy has its own pixels, and prepares them again.
        return {name: value for name, value in super().__getstate__().items() if name != "_maps_in_use"}

    def _prepare(self, threads: int) -> None:
        surface = self.baseColorTexture, self.normalTexture, self.metallicRoughnessTexture
        self._maps_in_use = _maps.prepare((*surface, self.occlusionTexture, self.emissiveTexture), threads)

    @property
    def _prepared_maps(self) -> object:
        return self._maps_in_use and self._maps_in_use.prepared


class SpecularGlossinessMaterial(Material):
    """glTF's retired material. pyrender has the class but cannot draw it, and neither can this package."""

    diffuseFactor = _color(4, 1.0)
    diffuseTexture = _map("RGBA")
    specularFactor = _color(3, 1.0)
    glossinessFactor = fraction()
    specularGlossinessTexture = _map("GB")

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        diffuseFactor: Any = None,
        diffuseTexture: Any = None,
        specularFactor: Any = None,
        glossinessFactor: float = 1.0,
        specularGlossinessTexture: Any = None,
    ) -> None:
        maps = normalTexture, occlusionTexture, emissiveTexture
        super().__init__(name, *maps, emissiveFactor, alphaMode, alphaCutoff, doubleSided, smooth, wireframe)
        self.diffuseFactor, self.diffuseTexture = diffuseFactor, diffuseTexture
        self.specularFactor, self.glossinessFactor = specularFactor, glossinessFactor
        self.specularGlossinessTexture = specularGlossinessTexture

    @property
    def is_transparent(self) -> bool:
        """Whether anything may show through."""
        return self._shows_through(self.diffuseFactor, self.diffuseTexture)

    def _slots(self) -> dict[int, Texture | None]:
        own = {TexFlags.DIFFUSE: self.diffuseTexture, TexFlags.SPECULAR_GLOSSINESS: self.specularGlossinessTexture}
        return super()._slots() | own
