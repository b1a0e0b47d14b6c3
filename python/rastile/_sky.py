"""What lights a scene, and is seen behind it."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._colors import one_color
from ._files import Contents, Files, laid_out
from ._pickling import Immutable
from ._threads import thread_count
from ._warnings import warn

_EMBEDDED: dict[str, _core.Sky | None] = {"studio": None, "outdoors": None}


class Sky(Immutable):
    """An environment. Preparing one takes longer than a picture does, so share it between scenes.

    Args:
        source: "studio" or "outdoors", which are embedded; the path of a panorama, of an unfolded cube, of a
            folder of six faces or of one of them; or the bytes of an image file.
        threads: How many threads prepare it. They end with the call.
    """

    def __init__(self, source: str | os.PathLike[str] | bytes = "studio", *, threads: int | None = None) -> None:
        self._source: str | tuple[float, ...] | Files | Contents
        if isinstance(source, bytes):
            self._source = {"sky": source}
            self._load(("sky", source), threads)
        elif isinstance(source, str) and source in _EMBEDDED:
            self._source = source
        else:
            path = Path(source).absolute()
            self._load(path, threads)
            self._source = Files(_core.Sky.files(path))

    @classmethod
    def uniform(cls, light: ArrayLike = 1.0) -> "Sky":
        """Make a sky of one colour all around. A white of 1 lights a white surface fully."""
        sky = cls.__new__(cls)
        sky._restore(source=one_color("light", light)[:3])
        return sky

    def __repr__(self) -> str:
        if isinstance(self._source, str):
            return f"rastile.Sky({self._source!r})"
        return (
            f"rastile.Sky.uniform({self._source})" if isinstance(self._source, tuple) else "<rastile.Sky of an image>"
        )

    def _load(self, source: Any, threads: int | None) -> None:
        self._sky, messages = _core.Sky.load(source, thread_count(threads))
        warn(messages)

    def _prepared(self, threads: int) -> _core.Sky:
        """An embedded sky waits for the first picture in colour, and then serves the whole process."""
        if not isinstance(self._source, str):
            return self._sky
        sky = _EMBEDDED[self._source] = _EMBEDDED[self._source] or _core.Sky.load(self._source, threads)[0]
        return sky

    def _state(self) -> dict[str, Any]:
        return {"source": self._source.contents() if isinstance(self._source, Files) else self._source}

    def _restore(self, **state: Any) -> None:
        source = self._source = state["source"]
        if isinstance(source, tuple):
            self._load(source, 1)
        elif isinstance(source, dict) and len(source) == 1:
            self._load(next(iter(source.items())), None)
        elif isinstance(source, dict):
            with laid_out(source) as face:
                self._load(face.parent, None)
