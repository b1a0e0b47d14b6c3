"""Keyword arguments as the text that the library's settings and the command's flags take.

No setting or output is named here. Their tables come from the library.
"""

import os
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import numbers, picture_size
from ._colors import as_hex


class Output(NamedTuple):
    dtype: np.dtype[Any]
    # What follows the height and the width in its shape.
    channels: tuple[int, ...]
    description: str


OUTPUTS = {
    name: Output(np.dtype(f"{element[0].lower()}{int(element[1:]) // 8}"), (count,) * (count > 1), description)
    for name, element, count, description in _core.outputs()
}
_KINDS = {word: kind for name, opposite, kind, _ in _core.settings() for word in (name, opposite) if word}
_OPPOSITES = {name: opposite for name, opposite, *_ in _core.settings() if opposite}
_OPPOSITES |= {opposite: name for name, opposite in _OPPOSITES.items()}


def output_names(outputs: str | Iterable[str]) -> list[str]:
    names = list(dict.fromkeys([outputs] if isinstance(outputs, str) else outputs))
    for name in names:
        if name not in OUTPUTS:
            raise ValueError(f"there is no output {name!r}; choose from {', '.join(OUTPUTS)}")
    if not names:
        raise ValueError("outputs must name at least one output")
    return names


def settings(keywords: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return each setting's name with its text. None leaves a setting alone."""
    for name in keywords:
        if name not in _KINDS:
            raise TypeError(f"there is no setting {name!r}; help(rastile.Renderer) lists them")
    return [(name, text) for name, value in keywords.items() for text in _texts(name, value)]


def flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    """Yield the command's arguments. A value is joined to its flag, so that none can be taken for another flag."""
    for name, value in keywords.items():
        if not name.isidentifier():
            raise TypeError(f"there is no option {name!r}")
        if isinstance(value, bool | np.bool_):
            flag = name if value else _OPPOSITES.get(name)
            yield from [f"--{flag.replace('_', '-')}"] if flag else []
        else:
            yield from (f"--{name.replace('_', '-')}={text}" for text in _texts(name, value))


def _texts(name: str, value: Any) -> list[str]:
    """Return one text for a value, or one for each of a list of texts."""
    if value is None:
        return []
    if isinstance(value, bool | np.bool_):
        return [str(value).lower()]
    if isinstance(value, str | os.PathLike):
        return [os.fsdecode(value)]
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return list(value)
    if name == "size":
        return ["{}x{}".format(*picture_size(value))]
    if _KINDS.get(name, name) in ("color", "background"):
        return [as_hex(name, value)]
    return [",".join(str(number).removesuffix(".0") for number in numbers(name, value).ravel().tolist())]


def describe() -> str:
    """Return the tables, to end a docstring."""
    outputs = [
        f"{name}: {'×'.join(map(str, ('H', 'W', *output.channels)))} of {output.dtype}. {output.description}"
        for name, output in OUTPUTS.items()
    ]
    helps = [f"{name}: {help_text}" for name, _, _, help_text in _core.settings()]
    text = ""
    for title, lines in ("Outputs", outputs), ("Settings", helps):
        wrapped = (textwrap.fill(line, 110, initial_indent=" " * 8, subsequent_indent=" " * 12) for line in lines)
        text += "\n".join([f"\n    {title}:", *wrapped, ""])
    return text
