"""pyrender's renderer for a GL context of the caller's."""

from typing import Any


class Renderer:
    """Not available: making one raises `NotImplementedError`."""

    def __init__(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError("rastile.pyrender cannot draw into a GL context: use OffscreenRenderer")
