"""Cameras. Each looks along its node's -z axis, with y up, and projects to OpenGL's clip space."""

import abc
import math
from typing import Any

import numpy as np

from ._attributes import Checked, Floats, Named, number, optional, positive
from .constants import DEFAULT_Z_FAR, DEFAULT_Z_NEAR


class Camera(Named, abc.ABC):
    """The base of all cameras. A subclass gives `get_projection_matrix`. A `zfar` of None is infinite."""

    znear = number("at least 0", lambda value: value >= 0)

    def __init__(
        self, znear: float = DEFAULT_Z_NEAR, zfar: float | None = DEFAULT_Z_FAR, name: str | None = None
    ) -> None:
        self.name, self.znear = name, znear
        self.zfar = zfar

    @Checked
    def zfar(self, value: Any) -> float | None:
        if value is not None and not float(value) > self.znear:
            raise ValueError(f"zfar must be above znear, which is {self.znear}, not {value}")
        return None if value is None else float(value)

    @abc.abstractmethod
    def get_projection_matrix(self, width: float | None = None, height: float | None = None) -> Floats:
        """Return the 4×4 matrix for a picture of this size."""


def _frustum(camera: Camera, scale: tuple[float, float], shift: tuple[float, float] = (0.0, 0.0)) -> Floats:
    """Return a perspective projection with a camera's clip planes."""
    # This is 1 with the far plane at infinity.
    stretch = 1 / (1 - camera.znear / (camera.zfar or math.inf))
    return np.array(
        [
            [scale[0], 0, shift[0], 0],
            [0, scale[1], shift[1], 0],
            [0, 0, 1 - 2 * stretch, -2 * stretch * camera.znear],
            [0, 0, -1, 0],
        ],
        float,
    )


class PerspectiveCamera(Camera):
    """A camera with a vertical field of view, in radians. Without `aspectRatio`, it takes the picture's."""

    yfov = positive()
    aspectRatio = optional(positive())

    def __init__(
        self,
        yfov: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = None,
        aspectRatio: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.yfov, self.aspectRatio = yfov, aspectRatio

    def get_projection_matrix(self, width: float | None = None, height: float | None = None) -> Floats:
        """Return the 4×4 matrix for a picture of this size."""
        aspect = self.aspectRatio or (width and height and width / height)
        if not aspect:
            raise ValueError("a camera with no aspectRatio needs the picture's width and height")
        zoom = 1 / math.tan(self.yfov / 2)
        return _frustum(self, (zoom / aspect, zoom))


class OrthographicCamera(Camera):
    """A camera with parallel rays, which sees `ymag` up and down. In a picture, `xmag` follows from that."""

    xmag = positive()
    ymag = positive()
    znear = positive()

    def __init__(
        self,
        xmag: float,
        ymag: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, float(zfar), name)
        self.xmag, self.ymag = xmag, ymag

    def get_projection_matrix(self, width: float | None = None, height: float | None = None) -> Floats:
        """Return the 4×4 matrix for a picture of this size."""
        if self.zfar is None:
            raise ValueError("an orthographic camera needs a zfar")
        half_sides = [self.ymag * width / height if width and height else self.xmag, self.ymag]
        half_depth = (self.zfar - self.znear) / 2
        matrix = np.diag(1 / np.array([*half_sides, -half_depth, 1]))
        matrix[2, 3] = -1 - self.znear / half_depth
        return matrix


class IntrinsicsCamera(Camera):
    """A camera with focal lengths and a principal point, in pixels from the picture's top left corner."""

    fx, fy, cx, cy = number(), number(), number(), number()

    def __init__(
        self,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.fx, self.fy, self.cx, self.cy = fx, fy, cx, cy

    def get_projection_matrix(self, width: float | None = None, height: float | None = None) -> Floats:
        """Return the 4×4 matrix for a picture of this size."""
        if not (width and height):
            raise ValueError("an IntrinsicsCamera needs the picture's width and height")
        x, y = width / 2, height / 2
        return _frustum(self, (self.fx / x, self.fy / y), ((x - self.cx) / x, (self.cy - y) / y))
