"""Geometry from arrays."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _trimesh
from ._arrays import Doubles, shaped
from ._colors import linear
from ._material import Material, prepared
from ._pickling import Pickled
from ._threads import thread_count
from ._warnings import warn

# With fewer vertices, starting threads takes longer than they save.
_WORTH_THREADS = 100_000


class Mesh(Pickled):
    """Triangles, lines or points. Any number of objects and scenes may show it, and all see it change.

    The arrays are copied, from any number type and layout. They get the repairs that a file gets, with an
    `InputWarning`.

    Args:
        vertices: N×3.
        faces: M×3 for triangles, counterclockwise from the front; M×2 for lines; None for points.
        normals: N×3, or M×3×3 for each face's corners. By default they follow from the triangles.
        uvs: N×2 or M×3×2, with the origin at the image's top left.
        colors: N×3 or M×3×3, or with 4 for alpha. Integers to 255 are sRGB, and floats are linear light.
        face_colors: M×3 or M×4, in place of `colors`.
        smooth: Whether it is one smooth surface or flat faces. By default edges of over 40° are sharp.
        material: By default it shows its colours, or else a light grey.
    """

    _model: _core.Model
    _parts: dict[str, Any]

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        smooth: bool | None = None,
        material: Material | None = None,
    ) -> None:
        if colors is not None and face_colors is not None:
            raise ValueError("give either colors or face_colors, not both")
        corners = 1 if faces is None else 2 if np.shape(faces)[1:] == (2,) else 3

        def attribute(name: str, values: ArrayLike | None, columns: int) -> NDArray[np.float32] | None:
            if values is None:
                return None
            each = (corners,) if np.ndim(values) == 3 and name != "face_colors" else ()
            return shaped(name, linear(name, values) if columns == 4 else values, np.float32, -1, *each, columns)

        self._build(
            vertices=shaped("vertices", vertices, np.float64, -1, 3),
            faces=None if faces is None else _arrays.indices("faces", faces, corners),
            normals=attribute("normals", normals, 3),
            uvs=attribute("uvs", uvs, 2),
            colors=attribute("colors", colors, 4),
            face_colors=attribute("face_colors", face_colors, 4),
            smooth=smooth,
            material=material,
        )

    @classmethod
    def from_trimesh(cls, mesh: Any, **overrides: Any) -> "Mesh":
        """Copy a `trimesh.Trimesh` or `trimesh.PointCloud`, with its colours or its material.

        `overrides` are arguments of `Mesh`, such as `smooth` or `material`. A material replaces the colours.
        """
        return cls(**_trimesh.arguments(mesh, keep_look="material" not in overrides) | overrides)

    @property
    def vertices(self) -> Doubles:
        """N×3, and read-only. Assign as many others to move them. Normals follow, unless they were given."""
        vertices: Doubles = self._parts["vertices"]
        return vertices

    @vertices.setter
    def vertices(self, value: ArrayLike) -> None:
        vertices = shaped("vertices", value, np.float64, -1, 3)
        self._model = self._model.with_vertices(vertices, _threads_for(vertices))
        self._parts = self._parts | {"vertices": vertices}
        warn(self._model.warnings())

    @property
    def faces(self) -> NDArray[np.uint32] | None:
        """M×3 or M×2, and read-only. The `faces` output counts its rows."""
        faces: NDArray[np.uint32] | None = self._parts["faces"]
        return faces

    @property
    def material(self) -> Material | None:
        """The material that it was given, which may be replaced."""
        material: Material | None = self._parts["material"]
        return material

    @material.setter
    def material(self, value: Material | None) -> None:
        self._build(**self._parts | {"material": value})

    @property
    def bounds(self) -> Doubles | None:
        """The lowest and the highest corner of the box around it, 2×3, or None if it is empty."""
        return _arrays.box(self._model.bounds())

    def __repr__(self) -> str:
        if self.faces is None:
            return f"<rastile.Mesh of {len(self.vertices):,} points>"
        things = "triangles" if self.faces.shape[1] == 3 else "lines"
        return f"<rastile.Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} {things}>"

    def _build(self, **parts: Any) -> None:
        def tagged(name: str) -> tuple[str, NDArray[np.float32]] | None:
            values = parts[name]
            if values is None:
                return None
            return "face" if name == "face_colors" else "corner" if values.ndim == 3 else "vertex", values

        arrays = {
            "normals": tagged("normals"),
            "uvs": tagged("uvs"),
            "colors": tagged("colors") or tagged("face_colors"),
        }
        source = SimpleNamespace(**parts | arrays | {"material": prepared(parts["material"])})
        self._model = _core.Model.from_arrays(source, _threads_for(parts["vertices"]))
        self._parts = parts
        warn(self._model.warnings())

    def _twin(self) -> "Mesh":
        """Return a mesh that shares everything with this one, until either changes."""
        twin = Mesh.__new__(Mesh)
        vars(twin).update(vars(self))
        return twin

    __copy__ = _twin

    def _state(self) -> dict[str, Any]:
        return self._parts


def _threads_for(vertices: Doubles) -> int:
    return thread_count() if len(vertices) >= _WORTH_THREADS else 1
