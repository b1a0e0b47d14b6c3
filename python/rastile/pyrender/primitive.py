"""Vertices with one material."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._pickling import PickledAttributes
from ._attributes import Bounded, Checked, Floats, enclose
from .constants import GLTF, BufFlags
from .material import Material, MetallicRoughnessMaterial
from .utils import format_color_array


def _floats(value: Any) -> NDArray[np.float32]:
    # `asarray` comes first since a view of one of trimesh's arrays would make it hash them again.
    return np.require(np.asarray(value), np.float32, ("C", "A"))


def _per_vertex(columns: int, *, or_more: bool = False) -> Checked[NDArray[np.float32] | None]:
    def check(primitive: "Primitive", value: Any) -> NDArray[np.float32] | None:
        if value is None:
            return None
        rows, wanted = np.asarray(value), (len(primitive.positions), columns)
        if or_more and rows.ndim == 2:
            rows = rows[:, :columns]
        if rows.shape != wanted:
            raise ValueError(f"{attribute.name} must be of shape {wanted}, not {np.shape(value)}")
        return _floats(rows)

    attribute = Checked(check)
    return attribute


class Primitive(PickledAttributes, Bounded):
    """Points, lines or triangles, as `mode` says. `poses` (N×4×4) draws N copies.

    As in pyrender, `tangents`, `texcoord_1`, joints, weights and morph targets are kept but not drawn.
    """

    normals = _per_vertex(3)
    tangents = _per_vertex(4)
    texcoord_0 = _per_vertex(2, or_more=True)
    texcoord_1 = _per_vertex(2)

    def __init__(
        self,
        positions: Any,
        normals: Any = None,
        tangents: Any = None,
        texcoord_0: Any = None,
        texcoord_1: Any = None,
        color_0: Any = None,
        joints_0: Any = None,
        weights_0: Any = None,
        indices: Any = None,
        material: Material | None = None,
        mode: int | None = None,
        targets: Any = None,
        poses: Any = None,
    ) -> None:
        self.positions = positions
        self.normals, self.tangents = normals, tangents
        self.texcoord_0, self.texcoord_1, self.color_0 = texcoord_0, texcoord_1, color_0
        self.joints_0, self.weights_0, self.targets = joints_0, weights_0, targets
        self.indices, self.mode = indices, GLTF.TRIANGLES if mode is None else mode
        self.material, self.poses = material, poses

    @Checked
    def positions(self, value: Any) -> NDArray[np.float32]:
        positions = _floats(value)
        if positions.size and positions.shape[-1] != 3:
            raise ValueError(f"positions must be N×3, not of shape {positions.shape}")
        self._bounds: Floats | None = None
        return positions if positions.ndim == 2 else positions.reshape(-1, 3)

    @Checked
    def color_0(self, value: Any) -> NDArray[np.float32] | None:
        return None if value is None else format_color_array(value, (len(self.positions), 4))

    @Checked
    def indices(self, value: Any) -> NDArray[np.uint32] | None:
        if value is None:
            return None
        indices = np.asarray(value)
        if indices.size and not 0 <= indices.min() <= indices.max() < 2**32:
            raise ValueError(f"indices must number vertices, but run from {indices.min()} to {indices.max()}")
        return np.array(indices, np.uint32, order="C")

    @Checked
    def material(self, value: Any) -> Material:
        if not isinstance(value, Material | None):
            raise TypeError(f"material must be a Material, not a {type(value).__name__}")
        return value or MetallicRoughnessMaterial()

    @Checked
    def mode(self, value: Any) -> int:
        if not GLTF.POINTS <= int(value) <= GLTF.TRIANGLE_FAN:
            raise ValueError(f"mode must be one of GLTF's, from POINTS to TRIANGLE_FAN, not {value}")
        return int(value)

    @Checked
    def poses(self, value: Any) -> NDArray[np.float32] | None:
        self._bounds = None
        if value is None:
            return None
        if np.ndim(value) > 3 or np.shape(value)[-2:] != (4, 4):
            raise ValueError(f"poses must be 4×4 or N×4×4, not of shape {np.shape(value)}")
        return _floats(value).reshape(-1, 4, 4)

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, 2×3. Of `poses`, only the translations count."""
        if self._bounds is None:
            self._bounds = enclose(self.positions) + (0 if self.poses is None else enclose(self.poses[:, :3, 3]))
        return self._bounds

    @property
    def buf_flags(self) -> int:
        """The `BufFlags` of the arrays that it has."""
        arrays = {
            BufFlags.NORMAL: self.normals,
            BufFlags.TANGENT: self.tangents,
            BufFlags.TEXCOORD_0: self.texcoord_0,
            BufFlags.TEXCOORD_1: self.texcoord_1,
            BufFlags.COLOR_0: self.color_0,
            BufFlags.JOINTS_0: self.joints_0,
            BufFlags.WEIGHTS_0: self.weights_0,
        }
        return sum(flag for flag, array in arrays.items() if array is not None)

    @property
    def is_transparent(self) -> bool:
        """Whether its material or its colours have an alpha below 1."""
        return self.material.is_transparent or (self.color_0 is not None and bool((self.color_0[:, 3] != 1).any()))

    def delete(self) -> None:
        """Do nothing: there is no GPU memory to free."""
