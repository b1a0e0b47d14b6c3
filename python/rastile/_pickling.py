"""Pickles hold plain values and a version, and never anything of the compiled half."""

import pickle
from typing import Any

VERSION = 1


class Pickled:
    """A class that is pickled as the arguments of `_restore`, which by default are those of `__init__`."""

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, **state: Any) -> None:
        type(self).__init__(self, **state)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return VERSION, self._state()

    def __setstate__(self, stored: tuple[int, dict[str, Any]]) -> None:
        version, state = stored
        _check_version(self, version)
        self._restore(**state)


class Immutable(Pickled):
    """One that never changes, so that a copy can be the thing itself."""

    def __copy__(self) -> Any:
        return self

    def __deepcopy__(self, _: object) -> Any:
        return self


class PickledAttributes:
    """A class that is pickled as its attributes. The state stays a dict, as the subclasses of others expect."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_version": VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        _check_version(self, state.get("_version", VERSION))
        vars(self).update(item for item in state.items() if item[0] != "_version")


def _check_version(thing: object, version: int) -> None:
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this {type(thing).__name__} was pickled in format {version}, and this rastile reads up to {VERSION}"
        )
