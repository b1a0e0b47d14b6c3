"""The nodes of a scene's tree."""

from functools import cached_property
from typing import Any

import numpy as np

from ._attributes import Floats, Named, instance, optional
from .camera import Camera
from .light import Light
from .mesh import Mesh


def _shaped(name: str, value: Any, *shape: int) -> Floats:
    array = np.asarray(value)
    if array.shape != shape:
        raise ValueError(f"{name} must be of shape {shape}, not {array.shape}")
    return array


class _Parts:
    """A transform taken apart. The rotation and the scale are found only if someone asks for them.

    The translation is a view of the matrix, as in pyrender. Programs that change one array between calls of
    `Scene.add` have tuned their pictures to that.
    """

    def __init__(self, matrix: Floats) -> None:
        self.linear = matrix[:3, :3].astype(float)
        self.translation = matrix[:3, 3]

    @cached_property
    def scale(self) -> Floats:
        mirror = -1 if np.linalg.det(self.linear) < 0 else 1
        return np.asarray(np.linalg.norm(self.linear, axis=0) * (mirror, 1, 1))

    @cached_property
    def rotation(self) -> Floats:
        # For a unit quaternion q, this matrix is 4qqᵀ. Its largest row gives q most exactly.
        turn = self.linear / np.where(self.scale == 0, 1, self.scale)
        products = np.empty((4, 4))
        products[:3, :3] = turn + turn.T + (1 - turn.trace()) * np.eye(3)
        products[3, :3] = products[:3, 3] = (turn - turn.T)[(2, 0, 1), (1, 2, 0)]
        products[3, 3] = 1 + turn.trace()
        row = products[products.diagonal().argmax()]
        return np.asarray(row / np.copysign(np.linalg.norm(row), row[3]))

    def compose(self, rotation: Floats, scale: Floats) -> None:
        self.rotation, self.scale = rotation, scale
        x, y, z, w = rotation / np.linalg.norm(rotation)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        self.linear = (np.eye(3) + 2 * (w * cross + cross @ cross)) * scale

    def matrix(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.linear, self.translation
        return matrix


class Node(Named):
    """A transform with children, and perhaps a mesh, a camera or a light.

    Give either `matrix`, or any of `translation`, `rotation` (a quaternion x, y, z, w) and `scale`.
    """

    camera = optional(instance(Camera))  # type: ignore[type-abstract]
    mesh = optional(instance(Mesh))
    light = optional(instance(Light))  # type: ignore[type-abstract]

    # Whichever of these is None follows from the other.
    _matrix: Floats | None
    _known_parts: _Parts | None

    def __init__(
        self,
        name: str | None = None,
        camera: Camera | None = None,
        children: "list[Node] | None" = None,
        skin: Any = None,
        matrix: Any = None,
        mesh: Mesh | None = None,
        rotation: Any = None,
        scale: Any = None,
        translation: Any = None,
        weights: Any = None,
        light: Light | None = None,
    ) -> None:
        self.name, self.camera, self.mesh, self.light = name, camera, mesh, light
        self.children, self.skin, self.weights = [] if children is None else children, skin, weights
        if matrix is not None:
            self.matrix = matrix
            return
        self._matrix, self._known_parts = np.eye(4), None
        for part, value in ("rotation", rotation), ("scale", scale), ("translation", translation):
            if value is not None:
                setattr(self, part, value)

    @property
    def matrix(self) -> Floats:
        """A copy of the 4×4 transform to its parent's space."""
        return self._current_matrix().copy()

    @matrix.setter
    def matrix(self, value: Any) -> None:
        matrix = _shaped("matrix", value, 4, 4)
        x, y, z, w = matrix[3].tolist()
        if not abs(x) + abs(y) + abs(z) + abs(w - 1) < 2e-5:
            raise ValueError(f"the last row of matrix must be 0, 0, 0, 1, not {matrix[3]}")
        self._matrix, self._known_parts = None, _Parts(matrix)

    @property
    def translation(self) -> Floats:
        """Its place in its parent's space."""
        return self._parts.translation

    @translation.setter
    def translation(self, value: Any) -> None:
        self._parts.translation = _shaped("translation", value, 3)
        self._matrix = None

    @property
    def rotation(self) -> Floats:
        """A unit quaternion: x, y, z, w."""
        return self._parts.rotation

    @rotation.setter
    def rotation(self, value: Any) -> None:
        rotation = _shaped("rotation", value, 4)
        if not abs(np.linalg.norm(rotation) - 1) <= 1e-3:
            raise ValueError(f"rotation must be a quaternion of length 1, not {rotation}")
        self._parts.compose(rotation, self.scale)
        self._matrix = None

    @property
    def scale(self) -> Floats:
        """A factor for each of its axes."""
        return self._parts.scale

    @scale.setter
    def scale(self, value: Any) -> None:
        self._parts.compose(self.rotation, _shaped("scale", value, 3))
        self._matrix = None

    def __getstate__(self) -> dict[str, Any]:
        # As a dict, so that no stored pickle names a private class.
        return super().__getstate__() | {"_known_parts": self._known_parts and vars(self._known_parts)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if state["_known_parts"] is not None:
            self._known_parts = _Parts.__new__(_Parts)
            vars(self._known_parts).update(state["_known_parts"])

    @property
    def _parts(self) -> _Parts:
        if self._known_parts is None:
            self._known_parts = _Parts(self._current_matrix())
        return self._known_parts

    def _current_matrix(self) -> Floats:
        if self._matrix is None:
            self._matrix = self._parts.matrix()
        return self._matrix

    def _set_pose(self, pose: Any) -> None:
        self._matrix, self._known_parts = _shaped("pose", pose, 4, 4), None
