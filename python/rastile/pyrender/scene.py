"""A tree of nodes, with a background and ambient light."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._attributes import Bounded, Checked, Floats, Named, enclose
from .camera import Camera
from .light import DirectionalLight, Light, PointLight, SpotLight
from .mesh import Mesh
from .node import Node
from .utils import format_color_vector


class Scene(Named, Bounded):
    """What is drawn. By default the background is white, and there is no light at all."""

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: Any = None,
        ambient_light: Any = None,
        name: str | None = None,
    ) -> None:
        self.name, self.bg_color, self.ambient_light = name, bg_color, ambient_light
        self.clear()
        nodes = [] if nodes is None else list(nodes)
        children = [child for node in nodes for child in node.children]
        if len(distinct := set(children)) < len(children):
            raise ValueError("a node cannot have two parents")
        for node in nodes:
            if node not in distinct:
                self.add_node(node)

    @Checked
    def bg_color(self, value: Any) -> NDArray[np.float32]:
        return format_color_vector(1.0 if value is None else value, 4)

    @Checked
    def ambient_light(self, value: Any) -> NDArray[np.float32]:
        return format_color_vector(0.0 if value is None else value, 3)

    @staticmethod
    def from_trimesh_scene(trimesh_scene: Any, bg_color: Any = None, ambient_light: Any = None) -> "Scene":
        """Make a scene of the meshes of a `trimesh.Scene`, each in its place."""
        scene, graph = Scene(bg_color=bg_color, ambient_light=ambient_light), trimesh_scene.graph
        meshes = {name: Mesh.from_trimesh(geometry) for name, geometry in trimesh_scene.geometry.items()}
        for pose, name in map(graph.__getitem__, graph.nodes_geometry):
            scene.add(meshes[name], pose=pose)
        return scene

    def clear(self) -> None:
        """Remove every node."""
        # In the order of their coming, which puts parents before their children.
        self._parents: dict[Node, Node | None] = {}
        self.mesh_nodes: set[Node] = set()
        self._main_camera_node: Node | None = None

    def add(
        self,
        obj: Mesh | Light | Camera,
        name: str | None = None,
        pose: Any = None,
        parent_node: Node | None = None,
        parent_name: str | None = None,
    ) -> Node:
        """Add a new node with a mesh, a light or a camera, and return it. `pose` is relative to the parent."""
        if not isinstance(obj, Mesh | Light | Camera):
            raise TypeError(f"a scene takes a Mesh, a Light or a Camera, not a {type(obj).__name__}")
        if parent_node is None and parent_name is not None:
            parents = self.get_nodes(name=parent_name)
            if len(parents) != 1:
                raise ValueError(f"{len(parents)} nodes have the name {parent_name!r}, and a parent must be one")
            (parent_node,) = parents
        node = Node(name, matrix=pose)
        setattr(node, "mesh" if isinstance(obj, Mesh) else "light" if isinstance(obj, Light) else "camera", obj)
        self.add_node(node, parent_node)
        return node

    def add_node(self, node: Node, parent_node: Node | None = None) -> None:
        """Add a node with all that is below it. The first camera to come is the main one."""
        if parent_node is not None:
            self._require(parent_node)
        added: dict[Node, Node | None] = {}
        for member, parent in _family(node, parent_node):
            if member in self._parents or member in added:
                raise ValueError(f"{member!r} is in the scene already")
            added[member] = parent
        if parent_node is not None and node not in parent_node.children:
            parent_node.children.append(node)
        self._parents.update(added)
        self.mesh_nodes.update(member for member in added if member.mesh is not None)
        self._main_camera_node = self._main_camera_node or _first_camera(added)

    def remove_node(self, node: Node) -> None:
        """Remove a node with all that is below it."""
        self._require(node)
        parent = self._parents[node]
        if parent is not None and node in parent.children:
            parent.children.remove(node)
        removed = {node}
        if node.children:
            for member, parent in self._parents.items():
                if parent in removed:
                    removed.add(member)
        for member in removed:
            del self._parents[member]
        self.mesh_nodes -= removed
        if self._main_camera_node in removed:
            self._main_camera_node = _first_camera(self._parents)

    def has_node(self, node: Node) -> bool:
        """Return whether the node is in the scene."""
        return node in self._parents

    def get_nodes(
        self, node: Node | None = None, name: str | None = None, obj: Any = None, obj_name: str | None = None
    ) -> set[Node]:
        """Return `node` if it is in the scene, or else the nodes that match all of the other arguments."""
        if node is not None:
            return {node} if node in self._parents else set()

        def matches(node: Node) -> bool:
            held = [thing for thing in (node.mesh, node.camera, node.light) if thing is not None]
            has_obj_name = obj_name is None or any(thing.name == obj_name for thing in held)
            return name in (None, node.name) and (obj is None or obj in held) and has_obj_name

        return set(filter(matches, self._parents))

    def get_pose(self, node: Node) -> Floats:
        """Return the 4×4 transform from a node's space to the world."""
        self._require(node)
        return self._world_matrix(node).astype(float)

    def set_pose(self, node: Node, pose: Any) -> None:
        """Set the 4×4 transform from a node's space to its parent's."""
        self._require(node)
        node._set_pose(pose)

    @property
    def main_camera_node(self) -> Node | None:
        """The node whose camera takes the picture."""
        return self._main_camera_node

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._require(node)
        self._main_camera_node = node

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of a box around the meshes' own boxes, 2×3."""
        nodes = self._drawn_nodes()
        own = {mesh: mesh.bounds for mesh in {node.mesh for node in nodes}}
        boxes, poses = np.reshape([own[node.mesh] for node in nodes], (-1, 2, 1, 3)), self._world_matrices(nodes)
        # Along each of the world's axes, each of a box's own adds the less or the more of its two ends.
        ends, places = boxes * poses[:, None, :3, :3], poses[:, :3, 3]
        return enclose([ends.min(axis=1).sum(axis=2) + places, ends.max(axis=1).sum(axis=2) + places])

    @property
    def nodes(self) -> set[Node]:
        """Every node."""
        return set(self._parents)

    @property
    def camera_nodes(self) -> set[Node]:
        """The nodes that have a camera."""
        return {node for node in self._parents if node.camera is not None}

    @property
    def light_nodes(self) -> set[Node]:
        """The nodes that have a light."""
        return set(self._lit_by(Light))

    @property
    def directional_light_nodes(self) -> set[Node]:
        """The nodes that have a directional light."""
        return set(self._lit_by(DirectionalLight))

    @property
    def point_light_nodes(self) -> set[Node]:
        """The nodes that have a point light."""
        return set(self._lit_by(PointLight))

    @property
    def spot_light_nodes(self) -> set[Node]:
        """The nodes that have a spot light."""
        return set(self._lit_by(SpotLight))

    @property
    def meshes(self) -> set[Mesh]:
        """The meshes of its nodes."""
        return {node.mesh for node in self._drawn_nodes()}

    @property
    def cameras(self) -> set[Camera]:
        """The cameras of its nodes."""
        return {node.camera for node in self.camera_nodes}

    @property
    def lights(self) -> set[Light]:
        """The lights of its nodes."""
        return {node.light for node in self.light_nodes}

    @property
    def directional_lights(self) -> set[DirectionalLight]:
        """The directional lights of its nodes."""
        return {node.light for node in self.directional_light_nodes}

    @property
    def point_lights(self) -> set[PointLight]:
        """The point lights of its nodes."""
        return {node.light for node in self.point_light_nodes}

    @property
    def spot_lights(self) -> set[SpotLight]:
        """The spot lights of its nodes."""
        return {node.light for node in self.spot_light_nodes}

    def _require(self, node: Node) -> None:
        if node not in self._parents:
            raise ValueError(f"{node!r} is not in the scene")

    def _lit_by(self, kind: type) -> list[Node]:
        return [node for node in self._parents if node.light is not None and isinstance(node.light, kind)]

    def _drawn_nodes(self) -> list[Node]:
        """Return the mesh nodes in a steady order. Programs empty `mesh_nodes` itself to hide them all."""
        return [node for node in self._parents if node in self.mesh_nodes and node.mesh is not None]

    def _world_matrix(self, node: Node) -> Floats:
        matrix, parent = node._current_matrix(), self._parents[node]
        while parent is not None:
            matrix, parent = parent._current_matrix() @ matrix, self._parents[parent]
        return matrix

    def _world_matrices(self, nodes: Sequence[Node]) -> NDArray[np.float64]:
        return np.array([self._world_matrix(node) for node in nodes], np.float64).reshape(-1, 4, 4)


def _family(node: Node, parent: Node | None) -> Iterator[tuple[Node, Node | None]]:
    """Yield a node and all below it, each with its parent, and parents first."""
    waiting = [(node, parent)]
    while waiting:
        node, parent = waiting.pop()
        yield node, parent
        waiting += [(child, node) for child in reversed(node.children)]


def _first_camera(nodes: Iterable[Node]) -> Node | None:
    return next((node for node in nodes if node.camera is not None), None)
