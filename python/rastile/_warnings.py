"""The library's warnings, through `warnings`."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class InputWarning(UserWarning):
    """Something in a model, a mesh or a sky was missing, ignored or repaired."""


def warn(messages: Iterable[str]) -> None:
    """Warn in the name of the nearest caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=level)
