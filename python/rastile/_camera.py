"""Cameras, from each of the usual conventions."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Doubles, Size, finite, numbers, picture_size
from ._pickling import Immutable

if TYPE_CHECKING:
    from ._scene import Scene

Lens = tuple[str, list[float]]

# Turns OpenCV's camera axes into OpenGL's, and back.
_FLIP = np.diag([1.0, -1.0, -1.0])
# From a pixel's corner to its centre, where OpenCV has its whole numbers.
_HALF = np.array([0.5, 0.5, 0.0])


class Camera(Immutable):
    """A point of view, a lens and a picture's size. Make one with any of the class methods.

    They share these arguments:
        size: (width, height) in pixels, or one number for a square.
        fov: The angle from the top of the picture to its bottom, in degrees.
        ortho_height: Makes the rays parallel, and the picture this many units high.
        near, far: Show only what lies between these depths. By default everything in front is shown.
    """

    _camera: _core.Camera
    _arguments: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError("a Camera comes from Camera.from_opencv, from_opengl, look_at, from_matrix or fit")

    @classmethod
    def from_opencv(
        cls,
        K: ArrayLike,
        R: ArrayLike | None = None,
        t: ArrayLike | None = None,
        size: Size | None = None,
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """Make a calibrated camera, with no distortion. It sees a point X of the world at K (R X + t).

        `R` is a 3×3 rotation or a Rodrigues vector. Without `R` and `t` the world is the camera's own space.
        """
        if size is None:
            raise TypeError("from_opencv needs the size of the picture that K is for")
        turn = np.eye(3) if R is None else _rotation(R)
        shift = np.zeros(3) if t is None else finite("t", np.ravel(t), 3)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = turn.T @ _FLIP, -turn.T @ shift
        return cls._make(pose, _pinhole(K, size), size, near, far)

    @classmethod
    def from_opengl(
        cls,
        pose: ArrayLike,
        size: Size,
        *,
        fov: float | None = None,
        K: ArrayLike | None = None,
        ortho_height: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """Make a camera from its 4×4 pose, camera to world. It looks along its own -z, with +y up.

        The lens is one of `fov`, OpenCV's `K` and `ortho_height`. By default `fov` is 45.
        """
        return cls._make(pose, _lens(size, fov, K, ortho_height), size, near, far)

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        size: Size,
        *,
        up: ArrayLike | None = None,
        fov: float | None = None,
        K: ArrayLike | None = None,
        ortho_height: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """Make a camera at `eye` that looks at `target`. By default +y is up. The lens is as for `from_opengl`."""
        pose = _core.Camera.aim(finite("eye", eye, 3).tolist(), finite("target", target, 3).tolist())
        if up is not None:
            right = np.cross(finite("up", up, 3), pose[:3, 2])
            if not np.linalg.norm(right) > 1e-12:
                raise ValueError("up must not lie along the line of sight")
            pose[:3, 0], pose[:3, 1] = right, np.cross(pose[:3, 2], right)
        return cls._make(pose, _lens(size, fov, K, ortho_height), size, near, far)

    @classmethod
    def from_matrix(cls, projection: ArrayLike, pose: ArrayLike | None = None, *, size: Size) -> "Camera":
        """Make a camera from any 4×4 projection to OpenGL's clip space, and a pose as for `from_opengl`."""
        lens = "projection", finite("projection", projection, 4, 4).ravel().tolist()
        return cls._make(np.eye(4) if pose is None else pose, lens, size)

    @classmethod
    def fit(
        cls,
        scene: "Scene",
        size: Size,
        *,
        azimuth: float = 35,
        elevation: float = 22,
        fov: float = 30,
        ortho: bool = False,
        margin: float = 0.06,
    ) -> "Camera":
        """Make the nearest camera that sees all of a scene as it is now, with +y up.

        Args:
            azimuth: Degrees about +y: 0 is from +z, and 90 from +x.
            elevation: Degrees above the horizontal.
            ortho: Whether the rays are parallel.
            margin: The share of the picture that stays free on each side.
        """
        if not hasattr(scene, "_snapshot"):
            raise TypeError(f"a camera is fitted to a rastile.Scene, not to a {type(scene).__name__}")
        azimuth, elevation, margin = finite("the angles and the margin", [azimuth, elevation, margin], 3).tolist()
        lens = _lens(size, None, None, 1.0) if ortho else _lens(size, fov, None, None)
        angles = math.radians(azimuth), math.radians(elevation)
        fitted = scene._snapshot().fit(picture_size(size), lens, angles, margin)
        return cls._make(fitted.pose(), fitted.lens(), size)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of its pictures."""
        size: tuple[int, int] = self._arguments["size"]
        return size

    @property
    def pose(self) -> Doubles:
        """Its 4×4 pose, camera to world, with OpenGL's axes."""
        return self._camera.pose()

    @property
    def K(self) -> Doubles:
        """OpenCV's 3×3 intrinsics. A camera with parallel rays has none, and raises `ValueError`."""
        window = self._camera.window(*self.size)
        if window is None:
            raise ValueError("a camera with parallel rays has no K")
        (left, right, bottom, top), (width, height) = window, self.size
        fx, fy = width / (right - left), height / (top - bottom)
        return np.array([[fx, 0, -left * fx - 0.5], [0, fy, top * fy - 0.5], [0, 0, 1]])

    @property
    def R(self) -> Doubles:
        """OpenCV's 3×3 rotation, world to camera."""
        return _FLIP @ self.pose[:3, :3].T

    @property
    def t(self) -> Doubles:
        """OpenCV's translation, world to camera."""
        return np.asarray(-self.R @ self.pose[:3, 3])

    def project(self, points: ArrayLike) -> Doubles:
        """Return the column, the row and the depth of points of the world, ...×3. Whole numbers are pixel centres."""
        return np.asarray(self._map(points, back=False) - _HALF)

    def unproject(self, depth: ArrayLike) -> Doubles:
        """Return the point of the world in each pixel of a `depth` output, H×W×3, and NaN where nothing is."""
        width, height = self.size
        depths, (rows, columns) = numbers("depth", depth), np.mgrid[:height, :width]
        if depths.shape != rows.shape:
            raise ValueError(f"depth must be of shape {rows.shape}, not {depths.shape}")
        return self._map(np.dstack([columns, rows, np.where(depths == 0, np.nan, depths)]) + _HALF, back=True)

    def __repr__(self) -> str:
        place = ", ".join(f"{number:.4g}" for number in self.pose[:3, 3] + 0.0)
        return f"<rastile.Camera, {self._arguments['lens'][0]}, {self.size[0]}×{self.size[1]}, at ({place})>"

    def _map(self, points: ArrayLike, back: bool) -> Doubles:
        array = np.array(numbers("points", points), np.float64, order="C")
        if array.shape[-1:] != (3,):
            raise ValueError(f"points must be of shape ...×3, not {array.shape}")
        return self._camera.project(array, self.size, back).reshape(array.shape)

    @classmethod
    def _make(cls, pose: Any, lens: Lens, size: Size, near: float | None = None, far: float | None = None) -> "Camera":
        pose = finite("pose", pose, 4, 4)
        if not np.linalg.det(pose[:3, :3]) > 0:
            raise ValueError("a camera's pose must neither mirror nor flatten")
        clip = None
        if near is not None or far is not None:
            end = math.inf if far is None else float(far)
            # A perspective lens needs some near plane. Depth is fine enough for one that is this close.
            clip = (min(end, 1e3) * 1e-9 if near is None else float(near)), end
        camera = cls.__new__(cls)
        camera._restore(pose=pose, lens=lens, clip=clip, size=picture_size(size))
        return camera

    def _state(self) -> dict[str, Any]:
        return self._arguments

    def _restore(self, **state: Any) -> None:
        self._camera = _core.Camera(finite("pose", state["pose"], 4, 4), state["lens"], state["clip"])
        self._arguments = state


def _lens(size: Size, fov: float | None, K: ArrayLike | None, ortho_height: float | None) -> Lens:
    if sum(lens is not None for lens in (fov, K, ortho_height)) > 1:
        raise ValueError("give only one of fov, K and ortho_height")
    if K is not None:
        return _pinhole(K, size)
    if ortho_height is not None:
        return "orthographic", [float(ortho_height)]
    if fov is not None and not 0 < fov < 180:
        raise ValueError(f"fov must be between 0 and 180 degrees, not {fov}")
    return "perspective", [math.radians(fov or 45)]


def _pinhole(K: ArrayLike, size: Size) -> Lens:
    (fx, skew, cx), (zero, fy, cy), last = finite("K", K, 3, 3).tolist()
    if not abs(skew) + abs(zero) <= 1e-6 * abs(fx) or not np.allclose(last, [0, 0, 1]):
        raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]; for a skew, use Camera.from_matrix")
    return "pinhole", [fx, fy, cx + 0.5, cy + 0.5, *picture_size(size)]


def _rotation(R: ArrayLike) -> Doubles:
    if np.size(R) == 3:
        x, y, z = vector = finite("R", np.ravel(R), 3)
        cross, turns = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.linalg.norm(vector) / np.pi
        return np.asarray(np.eye(3) + np.sinc(turns) * cross + np.sinc(turns / 2) ** 2 / 2 * cross @ cross)
    turn = finite("R", R, 3, 3)
    if abs(turn @ turn.T - np.eye(3)).max() > 0.02 or np.linalg.det(turn) < 0:
        raise ValueError("R must be a rotation, with no scale and no mirroring")
    return turn
