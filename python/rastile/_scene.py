"""Objects and lights that are kept and edited."""

import dataclasses
import os
from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from . import _arrays, _core, _trimesh
from ._light import Light
from ._material import Material
from ._mesh import Mesh
from ._model import Model
from ._object import Object, Record
from ._pickling import Pickled
from ._sky import Sky


class Scene(Pickled):
    """Objects and lights under a sky. It is a collection of its objects, in the order of their adding.

    Args:
        sky: A `Sky`, or what `Sky` takes.
    """

    def __init__(self, sky: Sky | str | os.PathLike[str] = "studio") -> None:
        self.sky = sky
        self._world = _core.World()
        self._records: dict[_core.Handle, Record] = {}
        # The model that each mesh had when its object was last brought up to date.
        self._meshes: dict[_core.Handle, tuple[Mesh, _core.Model]] = {}
        # Those that have ever had a child. Any other is removed with no search.
        self._parents: set[_core.Handle] = set()
        self._added = 0

    @property
    def sky(self) -> Sky:
        """What lights the scene and is seen behind it."""
        return self._sky

    @sky.setter
    def sky(self, value: Sky | str | os.PathLike[str]) -> None:
        self._sky = value if isinstance(value, Sky) else Sky(value)

    def add(
        self,
        source: Any = None,
        pose: ArrayLike | None = None,
        *,
        parent: Object | None = None,
        material: Material | None = None,
        name: str | None = None,
        id: int | None = None,
    ) -> Object:
        """Add an object, and return it. The other arguments are its attributes.

        Args:
            source: A `Mesh`, a `Model` or a `Light`, or None for a group that only carries others. A trimesh
                object is copied into a `Mesh`, and a `trimesh.Scene` into a group of them.
            pose: The 4×4 transform to the parent's space, or to the world.
        """
        if _trimesh.is_geometry(source):
            source = Mesh.from_trimesh(source)
        parts = _parts(source) if _trimesh.is_scene(source) else None
        if parts is None and not isinstance(source, Mesh | Model | Light | None):
            hint = ": read a file with rastile.load" if isinstance(source, str | os.PathLike) else ""
            raise TypeError(f"a scene takes a Mesh, a Model, a Light or None, not a {type(source).__name__}{hint}")

        added = self._insert(Record(source if parts is None else None, name))
        try:
            added.id, added.parent = self._added + 1 if id is None else id, parent
            if pose is not None:
                added.pose = pose
            if material is not None and parts is None:
                added.material = material
            for mesh, part_pose in parts or []:
                part = self._insert(Record(mesh, material=material))
                part.id, part.parent, part.pose = added.id, added, part_pose
        except BaseException:
            self.remove(added)
            raise
        self._added += 1
        return added

    def remove(self, thing: Object, /) -> None:
        """Remove an object, and all that hangs from it."""
        top = self._handle_of(thing)
        self._world.remove(top)
        for handle in [it for it in self._records if not self._world.has(it)] if top in self._parents else [top]:
            self._parents.discard(handle)
            del self._records[handle]
            self._meshes.pop(handle, None)

    def copy(self) -> "Scene":
        """Return a scene that is edited apart from this one. It shares the meshes and the models, so it is cheap."""
        return self._copy(follows_meshes=True)

    def snapshot(self) -> "Scene":
        """Return a copy that also keeps the meshes' vertices as they are now: a `previous_scene` for motion."""
        return self._copy(follows_meshes=False)

    @property
    def bounds(self) -> _arrays.Doubles | None:
        """The lowest and the highest corner of the box around what is visible, 2×3, or None if nothing is."""
        return _arrays.box(self._snapshot().bounds())

    def __iter__(self) -> Iterator[Object]:
        return map(self._object, list(self._records))

    def __len__(self) -> int:
        return len(self._records)

    def __contains__(self, thing: object) -> bool:
        return isinstance(thing, Object) and thing._scene is self and thing._handle in self._records

    def __getitem__(self, name: str) -> Object:
        """Return the first object with this name."""
        for handle, record in self._records.items():
            if record.name == name:
                return self._object(handle)
        raise KeyError(name)

    def __copy__(self) -> "Scene":
        return self.copy()

    def __repr__(self) -> str:
        return f"<rastile.Scene of {len(self):,} object{'s' * (len(self) != 1)}>"

    def _object(self, handle: _core.Handle) -> Object:
        thing = Object.__new__(Object)
        thing._scene, thing._handle = self, handle
        return thing

    def _handle_of(self, thing: Object) -> _core.Handle:
        if not isinstance(thing, Object):
            raise TypeError(f"expected an object that Scene.add returned, not a {type(thing).__name__}")
        if thing not in self:
            raise ValueError("the object has been removed, or is in another scene")
        return thing._handle

    def _insert(self, record: Record) -> Object:
        handle = self._world.add(record.model())
        self._records[handle] = record
        if isinstance(record.source, Mesh):
            self._meshes[handle] = record.source, record.source._model
        return self._object(handle)

    def _snapshot(self) -> _core.World:
        """Return the world as it is now, after any changes to its meshes. Later edits leave it alone."""
        for handle, (mesh, known) in list(self._meshes.items()):
            if (latest := mesh._model) is not known:
                self._world.set_model(handle, self._records[handle].model() or latest)
                self._meshes[handle] = mesh, latest
        return self._world.copy()

    def _lights(self) -> list[tuple[_core.Handle, Light]]:
        return [(handle, it.source) for handle, it in list(self._records.items()) if isinstance(it.source, Light)]

    def _copy(self, follows_meshes: bool) -> "Scene":
        copy = Scene(self.sky)
        copy._world, copy._added = self._snapshot(), self._added
        copy._records = {handle: dataclasses.replace(record) for handle, record in self._records.items()}
        copy._meshes, copy._parents = dict(self._meshes), set(self._parents)
        if not follows_meshes:
            twins = {mesh: mesh._twin() for mesh in {mesh for mesh, _ in self._meshes.values()}}
            for handle, (mesh, known) in self._meshes.items():
                copy._records[handle].source, copy._meshes[handle] = twins[mesh], (twins[mesh], known)
        return copy

    def _state(self) -> dict[str, Any]:
        indices = {thing: index for index, thing in enumerate(self)}
        objects = [
            (dict(vars(it._record)), it.id, it.pose, it.visible, None if it.parent is None else indices[it.parent])
            for it in indices
        ]
        return {"sky": self.sky, "added": self._added, "objects": objects}

    def _restore(self, **state: Any) -> None:
        Scene.__init__(self, state["sky"])
        self._added = state["added"]
        things = [self._insert(Record(**record)) for record, *_ in state["objects"]]
        for thing, (_, number, pose, visible, parent) in zip(things, state["objects"]):
            thing.id, thing.pose, thing.visible = number, pose, visible
            thing.parent = None if parent is None else things[parent]


def _parts(scene: Any) -> list[tuple[Mesh, Any]]:
    """Return the meshes of a `trimesh.Scene`, each with its pose."""
    meshes = {name: Mesh.from_trimesh(geometry) for name, geometry in scene.geometry.items()}
    return [(meshes[name], pose) for pose, name in map(scene.graph.__getitem__, scene.graph.nodes_geometry)]
