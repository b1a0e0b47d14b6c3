"""Primitives that are placed together."""

from typing import Any

import numpy as np

from ._attributes import Bounded, Floats, Named, enclose
from ._trimesh import primitive_of
from .constants import GLTF
from .material import Material
from .primitive import Primitive


class Mesh(Named, Bounded):
    """A list of primitives. Any number of nodes may show it."""

    def __init__(
        self, primitives: list[Primitive], name: str | None = None, weights: Any = None, is_visible: bool = True
    ) -> None:
        self.primitives, self.name, self.weights, self.is_visible = primitives, name, weights, is_visible

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, 2×3."""
        boxes = [primitive.bounds for primitive in self.primitives]
        return boxes[0].astype(float) if len(boxes) == 1 else enclose(boxes).astype(float)

    @property
    def is_transparent(self) -> bool:
        """Whether any of its primitives is."""
        return any(primitive.is_transparent for primitive in self.primitives)

    @staticmethod
    def from_points(
        points: Any, colors: Any = None, normals: Any = None, is_visible: bool = True, poses: Any = None
    ) -> "Mesh":
        """Make a cloud of N×3 points. The renderer's `point_size` is their size."""
        return Mesh([Primitive(points, normals, color_0=colors, mode=GLTF.POINTS, poses=poses)], is_visible=is_visible)

    @staticmethod
    def from_trimesh(
        mesh: Any,
        material: Material | None = None,
        is_visible: bool = True,
        poses: Any = None,
        wireframe: bool = False,
        smooth: bool = True,
    ) -> "Mesh":
        """Make a mesh of a copy of a `trimesh.Trimesh`, or of a list of them.

        A copy of `material` takes the place of their own colours and textures. `poses` (N×4×4) draws N copies.
        Without `smooth`, each face is flat, and may have a colour of its own.
        """
        parts = mesh if isinstance(mesh, list | tuple | set | np.ndarray) else [mesh]
        primitives = [primitive_of(part, material, smooth) for part in parts]
        for primitive in primitives:
            primitive.poses, primitive.material.wireframe = poses, wireframe
        return Mesh(primitives, is_visible=is_visible)
