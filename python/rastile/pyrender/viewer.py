"""pyrender's window, which needs GL."""

from typing import Any


class Viewer:
    """Not available: making one raises `NotImplementedError`."""

    def __init__(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError(
            "rastile.pyrender has no Viewer: draw with OffscreenRenderer, or look at a file with `rastile view FILE`"
        )
