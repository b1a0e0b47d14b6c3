"""The files that something was loaded from. A pickle holds their contents, so that it opens anywhere."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

Contents = Mapping[str, bytes]


class Files:
    """Remembers files without reading them, which most programs never need."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        self._stamps = {path: _stamp(path) for path in map(os.path.abspath, paths)}

    def contents(self) -> Contents:
        """Return each file's bytes, by its way from the folder that holds them all."""
        root = os.path.commonpath([os.path.dirname(path) for path in self._stamps])
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise pickle.PicklingError(f"{path} has changed or gone since it was loaded")
        return {Path(path).relative_to(root).as_posix(): Path(path).read_bytes() for path in self._stamps}


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


@contextmanager
def laid_out(contents: Contents) -> Iterator[Path]:
    """Write the files into a temporary folder, and give the path of the first."""
    with tempfile.TemporaryDirectory(prefix="rastile-") as folder:
        for name, content in contents.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        yield Path(folder, next(iter(contents)))
