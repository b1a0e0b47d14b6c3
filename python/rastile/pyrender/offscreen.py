"""Pictures of a scene, as arrays."""

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from .. import _core
from .._pickling import PickledAttributes
from .._threads import thread_count
from ._attributes import Checked, number
from .constants import RenderFlags
from .light import DirectionalLight, Light, SpotLight
from .material import MetallicRoughnessMaterial
from .mesh import Mesh
from .node import Node
from .scene import Scene
from .shader_program import refuse_glsl

_UNLIT = RenderFlags.DEPTH_ONLY | RenderFlags.SEG | RenderFlags.FLAT


class OffscreenRenderer(PickledAttributes):
    """Draws scenes at one size, which may be changed. It holds nothing, so making one costs nothing.

    `threads` is not pyrender's. By default it is $RASTILE_THREADS, or else the number of cores.
    """

    viewport_width = Checked(lambda _, value: int(value))
    viewport_height = Checked(lambda _, value: int(value))
    point_size = number()

    def __init__(
        self, viewport_width: int, viewport_height: int, point_size: float = 1.0, *, threads: int | None = None
    ) -> None:
        self.viewport_width, self.viewport_height, self.point_size = viewport_width, viewport_height, point_size
        self._threads = thread_count(threads)

    def render(
        self, scene: Scene, flags: int = RenderFlags.NONE, seg_node_map: Mapping[Node, Any] | None = None
    ) -> Any:
        """Return the colour and the depth that the scene's main camera sees, or with `DEPTH_ONLY` the depth.

        Colour is uint8, H×W×3 or with `RGBA` H×W×4. Depth is float32, H×W, along the view axis, and 0 where
        nothing is. With `SEG`, only the nodes in `seg_node_map` are drawn, each in its colour from 0 to 255.
        """
        options = self._options(scene, int(flags))
        nodes = [node for node in scene._drawn_nodes() if node.mesh.is_visible]
        labels = None
        if flags & RenderFlags.SEG:
            seg_node_map = seg_node_map or {}
            nodes = [node for node in nodes if node in seg_node_map]
            labels = np.array([_label(seg_node_map[node]) for node in nodes], np.float32) / np.float32(255)

        meshes: dict[Mesh, int] = {}
        numbers = [meshes.setdefault(node.mesh, len(meshes)) for node in nodes]
        primitives = [list(mesh.primitives) for mesh in meshes]
        for material in {primitive.material for mesh in primitives for primitive in mesh}:
            if not isinstance(material, MetallicRoughnessMaterial):
                kind = type(material).__name__
                raise NotImplementedError(f"pyrender cannot draw a {kind}: use a MetallicRoughnessMaterial")
            if not flags & (RenderFlags.DEPTH_ONLY | RenderFlags.SEG):
                material._prepare(self._threads)

        poses = scene._world_matrices(nodes)
        job = SimpleNamespace(options=options, meshes=primitives, mesh_numbers=numbers, poses=poses, labels=labels)
        color, depth = _core.pyrender_draw(job)
        return depth if color is None else (color, depth)

    def delete(self) -> None:
        """Do nothing: there is no GL context to free."""

    @property
    def _renderer(self) -> NoReturn:
        """Where programs put shaders of their own into pyrender."""
        refuse_glsl()

    def _options(self, scene: Scene, flags: int) -> SimpleNamespace:
        node, width, height = scene.main_camera_node, self.viewport_width, self.viewport_height
        if node is None or node.camera is None:
            raise ValueError("the scene has no camera")
        if not (0 < width < 2**32 and 0 < height < 2**32):
            raise ValueError(f"cannot draw a picture of {width}×{height} pixels")
        return SimpleNamespace(
            size=(width, height),
            threads=self._threads,
            flags=flags,
            point_size=self.point_size,
            camera_pose=_matrix(scene._world_matrix(node)),
            projection=_matrix(node.camera.get_projection_matrix(width=width, height=height)),
            znear=node.camera.znear,
            zfar=node.camera.zfar,
            background=scene.bg_color.tolist(),
            ambient=scene.ambient_light.tolist(),
            lights=[] if flags & _UNLIT else [_light(scene, lit, flags) for lit in scene._lit_by(Light)],
        )


def _matrix(value: Any) -> Any:
    return np.array(value, np.float64, order="C")


def _label(color: Any) -> Any:
    if not hasattr(color, "__len__"):
        return color, color, color
    if len(color) != 3:
        raise ValueError(f"a colour in seg_node_map must be one number or three, not {color!r}")
    return color


def _light(scene: Scene, node: Node, flags: int) -> SimpleNamespace:
    light, pose = node.light, _matrix(scene._world_matrix(node))
    is_directional, cone, shadow_flag = isinstance(light, DirectionalLight), None, RenderFlags.SHADOWS_POINT
    if is_directional:
        shadow_flag = RenderFlags.SHADOWS_DIRECTIONAL
    elif isinstance(light, SpotLight):
        cone, shadow_flag = (math.cos(light.innerConeAngle), math.cos(light.outerConeAngle)), RenderFlags.SHADOWS_SPOT
    return SimpleNamespace(
        pose=pose,
        power=[channel * light.intensity for channel in light.color.tolist()],
        is_directional=is_directional,
        cone=cone,
        shadow_view=_shadow_view(scene, light, pose.copy()) if flags & shadow_flag else None,
    )


def _shadow_view(scene: Scene, light: Light, pose: Any) -> Any:
    """Return the matrix from the world to the clip space of a light's shadow map."""
    low, high = scene.bounds
    diagonal = math.dist(low, high) or 1.0
    if isinstance(light, DirectionalLight):
        pose[:3, 3] = (low + high) / 2 + pose[:3, 2] * diagonal
    return light._get_shadow_camera(diagonal).get_projection_matrix() @ np.linalg.inv(pose)
