"""Lights. Those with a direction shine along their node's -z axis."""

import abc
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._attributes import Checked, Named, number, optional, positive
from .camera import Camera, OrthographicCamera, PerspectiveCamera
from .constants import SHADOW_TEX_SZ
from .texture import Texture
from .utils import format_color_vector


class Light(Named, abc.ABC):
    """The base of all lights. By default a light is white, with an intensity of 1."""

    intensity = number()

    def __init__(self, color: Any = None, intensity: float | None = None, name: str | None = None) -> None:
        self.name = name
        self.color = 1.0 if color is None else color
        self.intensity = 1.0 if intensity is None else intensity
        self.shadow_texture: Texture | None = None

    @Checked
    def color(self, value: Any) -> NDArray[np.float32]:
        return format_color_vector(value, 3)

    @abc.abstractmethod
    def _get_shadow_camera(self, scene_scale: float) -> Camera:
        """Return the camera of its shadow map, in a scene with this diagonal."""

    def _generate_shadow_texture(self, size: int | None = None) -> None:
        """Describe its shadow map in `shadow_texture`. The depths stay with the renderer."""
        self._get_shadow_camera(1.0)
        self.shadow_texture = Texture(source_channels="D", width=size or SHADOW_TEX_SZ, height=size or SHADOW_TEX_SZ)


class DirectionalLight(Light):
    """A light from far away. Its intensity is in lux."""

    def _get_shadow_camera(self, scene_scale: float) -> Camera:
        return OrthographicCamera(scene_scale, scene_scale, scene_scale * 0.01, scene_scale * 10)


class PointLight(Light):
    """A light that shines every way. Its intensity is in candela. As in pyrender, `range` has no effect."""

    range = optional(positive())

    def __init__(
        self, color: Any = None, intensity: float | None = None, range: float | None = None, name: str | None = None
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range

    def _get_shadow_camera(self, scene_scale: float) -> Camera:
        raise NotImplementedError(
            "pyrender's point lights cast no shadows: leave out SHADOWS_POINT, or use a SpotLight"
        )


class SpotLight(Light):
    """A light that fades between two angles from its axis, in radians. As in pyrender, `range` has no effect."""

    range = optional(positive())
    outerConeAngle = number("from 0 to π/2", lambda value: 0 <= value <= math.pi / 2 + 1e-9)

    def __init__(
        self,
        color: Any = None,
        intensity: float | None = None,
        range: float | None = None,
        innerConeAngle: float = 0.0,
        outerConeAngle: float = math.pi / 4,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range, self.outerConeAngle = range, outerConeAngle
        self.innerConeAngle = innerConeAngle

    @Checked
    def innerConeAngle(self, value: float) -> float:
        if not 0 <= value <= self.outerConeAngle:
            raise ValueError(f"innerConeAngle must be from 0 to outerConeAngle, not {value}")
        return float(value)

    def _get_shadow_camera(self, scene_scale: float) -> Camera:
        angle = min(2 * self.outerConeAngle + math.pi / 16, math.pi)
        return PerspectiveCamera(angle, scene_scale * 0.01, scene_scale * 10, aspectRatio=1.0)
