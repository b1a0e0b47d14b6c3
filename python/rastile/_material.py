"""Materials and their textures."""

import math
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import finite, numbers
from ._colors import as_bytes, one_color
from ._pickling import Immutable

Wrap = Literal["repeat", "clamp", "mirror"]


def _one_of(name: str, value: Any, *words: str) -> Any:
    if value not in words:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, words))}, not {value!r}")
    return value


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Texture(Immutable):
    """An image for one of a material's maps. Materials that have the same texture share its memory.

    Args:
        image: A path, a file's bytes, a Pillow image, or an H×W or H×W×C array. Integers run to 255 (uint16 to
            65,535) and floats to 1. The values are those that a file would hold, so colours are sRGB.
        wrap: What lies outside the image. A pair is for u and v.
        filter: "linear", which uses mipmaps, or "nearest".
        transform: A 2×3 matrix for the texture coordinates, whose origin is the image's top left.
        uv_set: 0, or 1 for the second set of a loaded model.
        channel: For a map of one number, the channel to read in place of glTF's: red is 0 and alpha 3.
    """

    wrap: tuple[Wrap, Wrap]
    filter: Literal["linear", "nearest"]
    transform: tuple[tuple[float, ...], ...]
    uv_set: int
    channel: int | None
    _image: _core.Image

    def __init__(
        self,
        image: Any,
        *,
        wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
        filter: Literal["linear", "nearest"] = "linear",
        transform: ArrayLike = ((1, 0, 0), (0, 1, 0)),
        uv_set: int = 0,
        channel: int | None = None,
    ) -> None:
        u, v = (wrap, wrap) if isinstance(wrap, str) else wrap
        if uv_set not in (0, 1) or channel not in (None, 0, 1, 2, 3):
            raise ValueError(f"uv_set must be 0 or 1, and channel from 0 to 3, not {uv_set!r} and {channel!r}")
        vars(self).update(
            wrap=tuple(_one_of("wrap", word, "repeat", "clamp", "mirror") for word in (u, v)),
            filter=_one_of("filter", filter, "linear", "nearest"),
            transform=tuple(map(tuple, finite("transform", transform, 2, 3).tolist())),
            uv_set=uv_set,
            channel=channel,
            _image=_image(image),
        )

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A copy of the image, H×W×C."""
        return self._image.pixels()

    def __repr__(self) -> str:
        height, width, channels = self.pixels.shape
        return f"<rastile.Texture of {width}×{height} pixels with {channels} channels>"

    def _state(self) -> dict[str, Any]:
        return {"image": self.pixels} | {name: value for name, value in vars(self).items() if name != "_image"}


def _image(image: Any) -> _core.Image:
    if isinstance(image, str | os.PathLike):
        return _core.Image.load(image)
    if isinstance(image, bytes):
        return _core.Image.decode(image)
    if hasattr(image, "getbands") and image.mode not in ("L", "LA", "RGB", "RGBA", "I;16", "F"):
        image = image.convert("RGBA")
    pixels = numbers("image", image)
    if pixels.dtype.kind == "f":
        pixels = (np.nan_to_num(pixels).clip(0, 1) * 255).round().astype(np.uint8)
    elif pixels.dtype.kind == "u" and pixels.itemsize == 2:
        pixels = (pixels / 257).round().astype(np.uint8)
    return _core.Image(as_bytes("image", pixels))


@dataclass(frozen=True, eq=False, repr=False)
class Material(Immutable):
    """What a surface is made of: everything that glTF can say. By default it is a satin, two-sided non-metal.

    A colour is "#rrggbb" or integers to 255, which are sRGB, or floats, which are linear light. It is stored as
    the last. Numbers outside their range are clamped. `dataclasses.replace` gives a changed copy.

    Args:
        base_color: The colour, perhaps with alpha.
        textures: For each map, such as "base_color", "normal", "roughness", "metallic", "occlusion" or
            "emissive", a `Texture` or an image. It multiplies the number or the colour of the same name.
        metallic: From 0 to 1. By default 0, or 1 with a texture.
        roughness: From 0 to 1. By default 0.5, or 1 with a texture.
        emissive: The light that it gives off. By default none, or white with a texture.
        alpha_mode: "opaque", "blend", or "mask" at `alpha_cutoff`. By default it blends if `base_color` has an
            alpha below 1, or there is an "alpha" texture.
        glossiness: Makes it a specular-glossiness material, with `specular_color`.

    The rest are the factors of glTF's extensions, with their defaults.
    """

    base_color: Any = 1.0
    _: KW_ONLY
    textures: Mapping[str, Any] = field(default_factory=dict)
    metallic: float | None = None
    roughness: float | None = None
    emissive: Any = None
    alpha_mode: Literal["opaque", "blend", "mask"] | None = None
    alpha_cutoff: float = 0.5
    double_sided: bool = True
    unlit: bool = False
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    ior: float = 1.5
    specular: float = 1.0
    specular_color: Any = 1.0
    glossiness: float | None = None
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    clearcoat_normal_scale: float = 1.0
    sheen_color: Any = 0.0
    sheen_roughness: float = 0.0
    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0
    iridescence: float = 0.0
    iridescence_ior: float = 1.3
    iridescence_thickness: tuple[float, float] = (100.0, 400.0)
    transmission: float = 0.0
    thickness: float = 0.0
    attenuation_distance: float = math.inf
    attenuation_color: Any = 1.0
    dispersion: float = 0.0
    diffuse_transmission: float = 0.0
    diffuse_transmission_color: Any = 1.0

    def __post_init__(self) -> None:
        own = vars(self)
        textures = {name: it if isinstance(it, Texture) else Texture(it) for name, it in self.textures.items()}
        own["textures"] = MappingProxyType(textures)
        for name, plain in ("metallic", 0.0), ("roughness", 0.5), ("emissive", 0.0):
            if own[name] is None:
                own[name] = 1.0 if name in textures else plain
        own["base_color"] = one_color("base_color", self.base_color)
        for name in "emissive", "specular_color", "sheen_color", "attenuation_color", "diffuse_transmission_color":
            own[name] = one_color(name, own[name])[:3]
        usual = "blend" if self.base_color[3] < 1 or "alpha" in textures else "opaque"
        own["alpha_mode"] = _one_of("alpha_mode", self.alpha_mode or usual, "opaque", "blend", "mask")
        own["_prepared"] = _core.Material(self)

    def __repr__(self) -> str:
        plain = Material()._state()
        changed = (f"{name}={value!r}" for name, value in self._state().items() if value != plain[name])
        return f"rastile.Material({', '.join(changed)})"

    def _state(self) -> dict[str, Any]:
        return {it.name: getattr(self, it.name) for it in fields(self)} | {"textures": dict(self.textures)}


def prepared(material: Material | None) -> _core.Material | None:
    if not isinstance(material, Material | None):
        raise TypeError(f"material must be a rastile.Material or None, not a {type(material).__name__}")
    return None if material is None else vars(material)["_prepared"]
