"""Lights."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import finite
from ._colors import one_color
from ._pickling import Immutable


@dataclass(frozen=True)
class Light(Immutable):
    """A light for `Scene.add`, from `directional`, `point` or `spot`. It moves with its object's pose.

    The units are glTF's. A white surface that faces π lux is fully lit, and a candela gives a lux at a distance
    of 1. `power` is the linear colour times the intensity, and `cone` is in radians.
    """

    power: tuple[float, ...]
    position: tuple[float, ...] | None
    direction: tuple[float, ...] | None
    cone: tuple[float, float] | None

    @classmethod
    def directional(cls, direction: ArrayLike = (0, 0, -1), lux: float = math.pi, color: ArrayLike = 1.0) -> "Light":
        """Make a distant light that shines along `direction`."""
        return cls(_power(lux, color), None, _direction(direction), None)

    @classmethod
    def point(cls, position: ArrayLike = (0, 0, 0), candela: float = 1.0, color: ArrayLike = 1.0) -> "Light":
        """Make a light that shines all around."""
        return cls(_power(candela, color), _vector("position", position), None, None)

    @classmethod
    def spot(
        cls,
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, 0, -1),
        candela: float = 1.0,
        color: ArrayLike = 1.0,
        *,
        angles: tuple[float, float] = (0, 45),
    ) -> "Light":
        """Make a point light that fades out between two angles from `direction`, in degrees."""
        inner, outer = angles
        if not 0 <= inner <= outer <= 90 or outer == 0:
            raise ValueError(f"angles must rise, between 0 and 90 degrees, not {angles}")
        cone = math.radians(inner), math.radians(outer)
        return cls(_power(candela, color), _vector("position", position), _direction(direction), cone)

    def _state(self) -> dict[str, Any]:
        return asdict(self)


def _vector(name: str, value: ArrayLike) -> tuple[float, ...]:
    return tuple(finite(name, value, 3).tolist())


def _direction(value: ArrayLike) -> tuple[float, ...]:
    direction = _vector("direction", value)
    if not any(direction):
        raise ValueError("direction must not be zero")
    return direction


def _power(intensity: float, color: ArrayLike) -> tuple[float, ...]:
    if not 0 <= intensity < 1e30:
        raise ValueError(f"a light's intensity must be finite and at least 0, not {intensity}")
    return tuple(float(intensity) * channel for channel in one_color("color", color)[:3])
