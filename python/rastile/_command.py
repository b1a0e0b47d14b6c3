"""`rastile render` as a function."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._frame import Frame
from ._threads import thread_count
from ._warnings import warn

# These would take the pictures away from the caller.
_RESERVED = ("output", "format", "report", "shard", "skip_existing")


def render(
    model: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
    outputs: str | Iterable[str] = "color",
    **options: Any,
) -> Frame:
    """Draw a model file exactly as `rastile render` does.

    Args:
        model: A path, or several with `together=True`. None is the embedded model.
        outputs: The names of the outputs. Each holds what the flag of that name would write.
        options: The flags in `rastile render --help`: `size=(640, 480)`, `eye=(0, 1, 3)`, `shadows=True`. A list
            of texts repeats a flag. `untrusted=True`, `timeout` and `max_memory` bound the loading and the drawing.
            With several views, as from `turntable=8`, the pictures are stacked.

    Raises:
        FileNotFoundError: There is no such file. Other trouble with reading is another `OSError`.
        TypeError: There is no such option.
        ValueError: An option's value is wrong, or the file is damaged or past a limit.
    """
    names = _options.output_names(outputs)
    for name in options.keys() & {*_RESERVED, *_options.OUTPUTS}:
        raise TypeError(
            f"rastile.render returns its pictures, so it has no option {name!r}: see outputs and Frame.save"
        )
    options["threads"] = thread_count(options.get("threads"))
    paths = [] if model is None else [model] if isinstance(model, str | os.PathLike) else list(model)
    # To the command, a lone dash is a list on standard input.
    models = ["--", *(os.path.join(".", path) if os.fspath(path) == "-" else os.fspath(path) for path in paths)]

    # The command itself does the work, so that nothing here can differ from it.
    with tempfile.TemporaryDirectory(prefix="rastile-") as folder:
        templates = {name: os.path.join(folder, name, "{frame}.npy") for name in names}
        if "ids" in templates and "node_ids" in templates:
            # The command has one flag for the two.
            del templates["node_ids"]
        folders = {name: Path(templates.get(name) or templates["ids"]).parent for name in names}
        if "color" in templates:
            templates["output"] = templates.pop("color").removesuffix("npy") + "png"
        arguments = [*_options.flags(options | templates), *(["--embedded"] if model is None else models)]
        warn(_core.render_files(arguments))
        return Frame({name: _read(path) for name, path in folders.items()})


def _read(folder: Path) -> NDArray[Any]:
    files = sorted((file for file in folder.iterdir() if file.suffix != ".json"), key=lambda file: int(file.stem))
    pictures = [np.load(it) if it.suffix == ".npy" else _core.Image.decode(it.read_bytes()).pixels() for it in files]
    if folder.name == "color":
        pictures = [it if it.shape[2] == 4 else np.dstack([it, np.full_like(it[..., 0], 255)]) for it in pictures]
    return pictures[0] if len(pictures) == 1 else np.stack(pictures)
