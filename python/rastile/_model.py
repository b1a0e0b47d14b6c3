"""Models from files."""

import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from . import _arrays, _core, _options
from ._arrays import Doubles
from ._files import Contents, Files, laid_out
from ._pickling import Immutable, PickledAttributes
from ._threads import thread_count
from ._warnings import warn


@dataclass(frozen=True, kw_only=True)
class Animation(PickledAttributes):
    """One of a model's animations. Its duration is in seconds."""

    name: str
    duration: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Node(PickledAttributes):
    """One of a model's nodes. `parent` is an index into `Model.nodes`, and `pose` is 4×4, to that parent, at rest."""

    name: str
    parent: int | None
    pose: Doubles
    morph_target_count: int


class Model(Immutable):
    """A file that `load` has made ready to draw. Any number of objects and scenes may show it."""

    _model: _core.Model
    _files: Files | Contents
    _flags: list[str]
    _name: str

    def __init__(self) -> None:
        raise TypeError("a Model comes from rastile.load")

    @property
    def triangle_count(self) -> int:
        """How many triangles it draws."""
        return self._model.triangle_count()

    @property
    def bounds(self) -> Doubles | None:
        """The lowest and the highest corner of the box around it at rest, 2×3, or None if it is empty."""
        return _arrays.box(self._model.bounds())

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Its nodes. Parents come before their children."""
        return tuple(
            Node(name=name, parent=parent, pose=pose, morph_target_count=count)
            for name, parent, pose, count in self._model.nodes()
        )

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The names of the nodes that have geometry, which the `node_ids` output counts."""
        return tuple(self._model.part_names())

    @cached_property
    def animations(self) -> tuple[Animation, ...]:
        """Its animations."""
        return tuple(Animation(name=name, duration=duration) for name, duration in self._model.animations())

    @cached_property
    def variants(self) -> tuple[str, ...]:
        """The names of its material variants."""
        return tuple(self._model.variants())

    @cached_property
    def cameras(self) -> tuple[str, ...]:
        """The names of its cameras, for `Object.camera`."""
        return tuple(self._model.camera_names())

    @cached_property
    def _node_names(self) -> list[str]:
        return [node.name for node in self.nodes]

    def __repr__(self) -> str:
        return f"<rastile.Model {self._name!r} of {self.triangle_count:,} triangles>"

    def _state(self) -> dict[str, Any]:
        return {
            "files": self._files.contents() if isinstance(self._files, Files) else self._files,
            "flags": self._flags,
        }

    def _restore(self, **state: Any) -> None:
        files, self._flags = state["files"], state["flags"]
        self._files, self._name = files, Path(next(iter(files))).name
        if len(files) == 1:
            (content,) = files.values()
            self._model = _core.Model.load(self._name, content, self._flags, thread_count())
            return
        with laid_out(files) as path:
            self._model = _core.Model.load(path, None, self._flags, thread_count())


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes],
    *,
    name: str | None = None,
    threads: int | None = None,
    **options: Any,
) -> Model:
    """Read a model. What was missing or repaired gives an `InputWarning`.

    Args:
        source: A path, a file's bytes, or a file that is open for reading bytes. Only a path lets the model
            open other files, such as its textures.
        name: For bytes, the name in messages. Its extension is a hint at the format.
        threads: How many threads read it. They end with the call.
        options: The options under "Loading" in `rastile render --help`, such as `up="z"`, `untrusted=True`,
            `timeout=10` in seconds, or `max_memory="2G"`.

    Raises:
        FileNotFoundError: There is no such file. Other trouble with reading is another `OSError`.
        ValueError: The file is damaged, of an unknown kind, or past a limit.
    """
    model, content = Model.__new__(Model), None
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
    else:
        data = source.read() if hasattr(source, "read") else source
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(
                f"a model comes from a path, from bytes or from a binary file, not from a {type(data).__name__}"
            )
        name, content = name or str(getattr(source, "name", "model")), bytes(data)
    model._flags, model._name = list(_options.flags(options)), Path(name).name
    model._model = _core.Model.load(name, content, model._flags, thread_count(threads))
    model._files = Files([name, *model._model.files()]) if content is None else {model._name: content}
    warn(f"{name}: {message}" for message in model._model.warnings())
    return model


def index_of(thing: str, key: str | int, names: Sequence[str]) -> int:
    """Return the index of something that is given by its name or by its index."""
    if isinstance(key, str) and key in names:
        return names.index(key)
    if not isinstance(key, str) and 0 <= operator.index(key) < len(names):
        return int(key)
    known = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    raise ValueError(f"there is no {thing} {key!r}: the model has {known or 'none'}")
