"""One thing in one scene."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Doubles, Size, finite, matrix
from ._camera import Camera
from ._light import Light
from ._material import Material, prepared
from ._mesh import Mesh
from ._model import Model, index_of
from ._pickling import Pickled

if TYPE_CHECKING:
    from ._scene import Scene

Source = Mesh | Model | Light | None


@dataclass
class Record:
    """What a scene knows of an object, besides its place in the tree. The dicts are replaced, and never changed."""

    source: Source
    name: str | None = None
    material: Material | None = None
    variant: int | None = None
    animation: int | None = None
    time: float = 0.0
    node_poses: Mapping[int, Doubles] = field(default_factory=dict)
    morph_weights: Mapping[int, list[float]] = field(default_factory=dict)

    def model(self) -> _core.Model | None:
        """Return the source's model as it is now, with every edit."""
        if not isinstance(self.source, Mesh | Model):
            return None
        model = self.source._model
        if self.material is not None:
            model = model.with_material(prepared(self.material))
        if self.variant is not None:
            model = model.with_variant(self.variant)
        if self.animation is not None:
            model = model.with_moment((self.animation, self.time))
        if self.node_poses:
            model = model.with_node_poses([(node, matrix("pose", pose)) for node, pose in self.node_poses.items()])
        for node, weights in self.morph_weights.items():
            model = model.with_morph_weights(node, weights)
        return model


class Object(Pickled):
    """What `Scene.add` returns. Once it is removed, using it raises `ValueError`.

    It is only a handle: two of them are equal if they name the same thing.
    """

    _scene: "Scene"
    _handle: _core.Handle

    def __init__(self) -> None:
        raise TypeError("an Object comes from Scene.add")

    @property
    def id(self) -> int:
        """What the `ids` output holds where it is. Objects get 1, 2, 3 and so on, but may be given any, or share one."""
        return self._scene._world.id(self._handle)

    @id.setter
    def id(self, value: int) -> None:
        if not 0 <= operator.index(value) < 2**32:
            raise ValueError(f"an id must fit in 32 bits without a sign, not {value}")
        self._scene._world.set_id(self._handle, value)

    @property
    def name(self) -> str | None:
        """A name of your own, for `scene[name]`."""
        return self._record.name

    @name.setter
    def name(self, value: str | None) -> None:
        self._record.name = value

    @property
    def pose(self) -> Doubles:
        """The 4×4 transform to its parent's space, or to the world. It is read-only: assign a new one."""
        return matrix("pose", self._scene._world.pose(self._handle))

    @pose.setter
    def pose(self, value: ArrayLike) -> None:
        self._scene._world.set_pose(self._handle, matrix("pose", value))

    @property
    def world_pose(self) -> Doubles:
        """The 4×4 transform to the world, through all its ancestors."""
        return self._scene._world.world_pose(self._handle)

    @property
    def parent(self) -> "Object | None":
        """What it hangs from. It keeps its `pose` when that changes."""
        parent = self._scene._world.parent(self._handle)
        return None if parent is None else self._scene._object(parent)

    @parent.setter
    def parent(self, value: "Object | None") -> None:
        parent = None if value is None else self._scene._handle_of(value)
        self._scene._world.set_parent(self._handle, parent)
        if parent is not None:
            self._scene._parents.add(parent)

    @property
    def visible(self) -> bool:
        """Whether it is drawn, or shines, along with all that hangs from it."""
        return self._scene._world.is_visible(self._handle)

    @visible.setter
    def visible(self, value: bool) -> None:
        self._scene._world.set_visible(self._handle, bool(value))

    @property
    def source(self) -> Source:
        """What was added, or None for a group. A light may be replaced by another."""
        return self._record.source

    @source.setter
    def source(self, value: Light) -> None:
        if not (isinstance(value, Light) and isinstance(self.source, Light)):
            raise TypeError("only a light can be replaced, and only by another; remove the object and add a new one")
        self._record.source = value

    @property
    def material(self) -> Material | None:
        """A material in place of all its own, for this object alone."""
        return self._record.material

    @material.setter
    def material(self, value: Material | None) -> None:
        self._change(self._model.with_material(prepared(value)), material=value)

    @property
    def variant(self) -> int | None:
        """The index of one of the model's `variants`. It may be set by name too."""
        return self._record.variant

    @variant.setter
    def variant(self, value: str | int | None) -> None:
        index = None if value is None else index_of("variant", value, self._file.variants)
        self._change(self._model.with_variant(index), variant=index)

    @property
    def animation(self) -> int | None:
        """The index of one of the model's `animations`, or None at rest. It may be set by name too."""
        return self._record.animation

    @animation.setter
    def animation(self, value: str | int | None) -> None:
        index = None if value is None else index_of("animation", value, [it.name for it in self._file.animations])
        self._change(self._model.with_moment(None if index is None else (index, self.time)), animation=index)

    @property
    def time(self) -> float:
        """The seconds into its `animation`. Setting it on an object at rest chooses the first."""
        return self._record.time

    @time.setter
    def time(self, value: float) -> None:
        index, seconds = self.animation or 0, float(value)
        self._change(self._model.with_moment((index, seconds)), animation=index, time=seconds)

    def set_node_poses(self, poses: Mapping[str, ArrayLike | None] | Mapping[int, ArrayLike | None]) -> None:
        """Give the model's nodes, by name or index, 4×4 transforms to their parents. None gives a node back.

        They win over its animation. Each call poses the model once, so give it all the joints that have moved.
        """
        new = {self._node(key): None if pose is None else matrix("pose", pose) for key, pose in poses.items()}
        kept = {node: pose for node, pose in {**self._record.node_poses, **new}.items() if pose is not None}
        self._change(self._model.with_node_poses(list(new.items())), node_poses=kept)

    def set_morph_weights(self, node: str | int, weights: ArrayLike | None) -> None:
        """Give a node one weight for each of its morph targets. They win over the animation, until None."""
        index, new = self._node(node), None if weights is None else finite("weights", weights, -1).tolist()
        kept = {node: it for node, it in {**self._record.morph_weights, index: new}.items() if it is not None}
        self._change(self._model.with_morph_weights(index, new), morph_weights=kept)

    def node_world_pose(self, node: str | int) -> Doubles:
        """Return the 4×4 transform from a node of the model, as it is posed now, to the world."""
        return np.asarray(self.world_pose @ self._model.node_transform(self._node(node)))

    def camera(self, size: Size, name_or_index: str | int = 0) -> Camera:
        """Return one of the model's own `cameras`, where it is now."""
        own = self._model.camera(index_of("camera", name_or_index, self._file.cameras))
        return Camera._make(self.world_pose @ own.pose(), own.lens(), size, *own.clip() or ())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self._scene is other._scene and self._handle == other._handle

    def __hash__(self) -> int:
        return hash(self._handle)

    def __repr__(self) -> str:
        if self not in self._scene:
            return "<rastile.Object, removed>"
        name = "" if self.name is None else f" {self.name!r}"
        return f"<rastile.Object {self.id}{name}: {'a group' if self.source is None else repr(self.source)}>"

    @property
    def _record(self) -> Record:
        return self._scene._records[self._scene._handle_of(self)]

    @property
    def _model(self) -> _core.Model:
        return self._scene._world.model(self._handle)

    @property
    def _file(self) -> Model:
        if not isinstance(self.source, Model):
            raise ValueError("only an object that shows a loaded model has nodes, animations, variants and cameras")  # noqa: TRY004
        return self.source

    def _node(self, key: str | int) -> int:
        return index_of("node", key, self._file._node_names)

    def _change(self, model: _core.Model, **edits: Any) -> None:
        self._scene._world.set_model(self._handle, model)
        vars(self._record).update(edits)

    def _state(self) -> dict[str, Any]:
        return {"scene": self._scene, "place": list(self._scene._records).index(self._scene._handle_of(self))}

    def _restore(self, **state: Any) -> None:
        self._scene = state["scene"]
        self._handle = list(self._scene._records)[state["place"]]
