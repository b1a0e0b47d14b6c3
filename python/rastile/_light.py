"""Lights."""

import math
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import finite
from ._colors import one_color
from ._pickling import Immutable


class Light(Immutable):
    """A light for `Scene.add`, from `directional`, `point` or `spot`. It moves with its object's pose.

    The units are glTF's. A white surface that faces π lux is fully lit, and a candela gives a lux at a distance
    of 1.
    """

    # The linear colour times the intensity.
    _power: tuple[float, ...]
    _position: tuple[float, ...] | None
    _direction: tuple[float, ...] | None
    # The inner and the outer angle, in radians.
    _cone: tuple[float, float] | None

    def __init__(self) -> None:
        raise TypeError("a Light comes from Light.directional, point or spot")

    @classmethod
    def directional(cls, direction: ArrayLike = (0, 0, -1), lux: float = math.pi, color: ArrayLike = 1.0) -> "Light":
        """Make a distant light that shines along `direction`."""
        return cls._make(_power(lux, color), direction=_direction(direction))

    @classmethod
    def point(cls, position: ArrayLike = (0, 0, 0), candela: float = 1.0, color: ArrayLike = 1.0) -> "Light":
        """Make a light that shines all around."""
        return cls._make(_power(candela, color), _vector("position", position))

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
        return cls._make(_power(candela, color), _vector("position", position), _direction(direction), cone)

    def __repr__(self) -> str:
        kind = "directional" if self._position is None else "point" if self._cone is None else "spot"
        return f"<rastile.Light, {kind}, {max(self._power):.4g} {'lux' if self._position is None else 'candela'}>"

    @classmethod
    def _make(cls, power: Any, position: Any = None, direction: Any = None, cone: Any = None) -> "Light":
        light = cls.__new__(cls)
        light._restore(power=power, position=position, direction=direction, cone=cone)
        return light

    def _state(self) -> dict[str, Any]:
        return {name.removeprefix("_"): value for name, value in vars(self).items()}

    def _restore(self, **state: Any) -> None:
        vars(self).update((f"_{name}", value) for name, value in state.items())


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
