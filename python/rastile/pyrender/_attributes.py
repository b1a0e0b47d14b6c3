"""What pyrender's classes share: attributes that check what they are given, names and bounds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._pickling import PickledAttributes

T = TypeVar("T")
Floats = NDArray[np.floating[Any]]


class Checked(Generic[T]):
    """An attribute whose values pass through `check(owner, value)`. It also decorates such a method.

    It has no `__get__`, so reading it is as quick as reading a plain attribute.
    """

    def __init__(self, check: Callable[[Any, Any], T]) -> None:
        self.check = check
        self.__doc__ = check.__doc__

    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: object, value: Any) -> None:
        owner.__dict__[self.name] = self.check(owner, value)

    if TYPE_CHECKING:

        def __get__(self, owner: object, _: type | None = None) -> T: ...


def number(wanted: str = "", holds: Callable[[float], bool] = lambda _: True) -> Checked[float]:
    """Return an attribute for a float that `holds`; `wanted` says what that means."""

    def check(_: object, value: Any) -> float:
        if not holds(float(value)):
            raise ValueError(f"{attribute.name} must be {wanted}, not {value}")
        return float(value)

    attribute = Checked(check)
    return attribute


def positive() -> Checked[float]:
    return number("above 0", lambda value: value > 0)


def fraction() -> Checked[float]:
    return number("from 0 to 1", lambda value: 0 <= value <= 1)


def instance(kind: type[T]) -> Checked[T]:
    """Return an attribute for an object of one class."""

    def check(_: object, value: Any) -> T:
        if not isinstance(value, kind):
            raise TypeError(f"{attribute.name} must be a {kind.__name__}, not a {type(value).__name__}")
        return value

    attribute = Checked(check)
    return attribute


def optional(inner: Checked[T], default: Any = None) -> Checked[Any]:
    """Return an attribute like `inner` in which None stands for `default`."""

    def check(owner: object, value: Any) -> T | None:
        inner.name = attribute.name
        value = default if value is None else value
        return None if value is None else inner.check(owner, value)

    attribute = Checked(check)
    return attribute


class Named(PickledAttributes):
    """Something with an optional name."""

    @Checked
    def name(self, value: Any) -> str | None:
        return None if value is None else str(value)

    def __repr__(self) -> str:
        name = vars(self).get("name")
        return f"<{type(self).__name__} {f'at {id(self):#x}' if name is None else repr(name)}>"


class Bounded:
    """Something with a box around it."""

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, 2×3."""
        raise NotImplementedError

    @property
    def centroid(self) -> Floats:
        """The middle of the box."""
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def extents(self) -> Floats:
        """The sides of the box."""
        low, high = self.bounds
        return np.asarray(high - low)

    @property
    def scale(self) -> float:
        """The diagonal of the box."""
        return float(np.linalg.norm(self.extents))


def enclose(boxes: Any) -> Floats:
    """Return the box around boxes, which is all zeros if there are none."""
    corners = np.reshape(boxes, (-1, 3))
    return np.array([corners.min(axis=0), corners.max(axis=0)]) if len(corners) else np.zeros((2, 3))
