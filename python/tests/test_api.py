"""The compatibility promise, as tests/api keeps it for Rust.

`data/api.txt` has a line for each public name of `rastile` and `rastile.pyrender`, with the parameters of each
function, and one for each setting. A change that needs more than an addition to it breaks users.
`python test_api.py` prints the present lines.
"""

import dataclasses
import inspect
from pathlib import Path

import numpy as np
import pytest
from shapes import draw, scene_of, square

import rastile
import rastile.pyrender
from rastile import _options

PINNED = Path(__file__).with_name("data") / "api.txt"
PROTOCOLS = ("__len__", "__iter__", "__getitem__", "__contains__")
# Only the package makes these, so their constructors are no promise.
RESULTS = ("Animation", "Node", "ObjectMasks")


def parameters(function):
    """Yield each parameter with its default, and with its position unless it is only a keyword."""
    for position, it in enumerate(it for it in inspect.signature(function).parameters.values() if it.name != "self"):
        stars = {it.VAR_POSITIONAL: "*", it.VAR_KEYWORD: "**", it.KEYWORD_ONLY: ""}.get(it.kind, f"{position}:")
        name = "" if it.kind is it.POSITIONAL_ONLY else it.name
        yield stars + name + ("" if it.default is it.empty else f"={it.default!r}".replace(" ", ""))


def is_method(member):
    return inspect.isfunction(member) or inspect.ismethod(member)


def members(name, kind):
    """Yield each public member of a class, its own or inherited, with what it offers."""
    if dataclasses.is_dataclass(kind):
        yield from ((it.name, ()) for it in dataclasses.fields(kind) if it.name[0] != "_")
    for owner in reversed(kind.__mro__):
        for key, member in vars(owner).items() if owner.__module__.startswith("rastile") else ():
            if key in PROTOCOLS:
                yield key, ()
            elif key[0] == "_" and (key != "__init__" or name in RESULTS):
                continue
            elif isinstance(member, property):
                yield key, ["settable"] if member.fset else ()
            elif isinstance(member, int) and not dataclasses.is_dataclass(kind):
                yield key, [str(member)]
            else:
                yield key, parameters(getattr(kind, key)) if is_method(getattr(kind, key)) else ()


def present():
    found = {}
    for prefix, module in ("", rastile), ("pyrender.", rastile.pyrender):
        for name in module.__all__:
            thing, name = getattr(module, name), prefix + name
            found[name] = list(parameters(thing)) if inspect.isfunction(thing) else []
            if inspect.isclass(thing):
                found |= {f"{name}.{key}": list(words) for key, words in members(name, thing)}
    found |= {f"setting:{name}": [] for name in sorted(_options._KINDS)}
    return found


def test_the_names_are_those_that_are_pinned():
    pinned = {name: words for name, *words in map(str.split, PINNED.read_text().splitlines())}
    assert present() == pinned


def test_the_outputs_keep_their_types():
    kinds = {
        "color": (np.uint8, 4),
        "depth": (np.float32,),
        "normals": (np.float32, 3),
        "camera_normals": (np.float32, 3),
        "ids": (np.uint32,),
        "node_ids": (np.uint32,),
        "faces": (np.int32,),
        "barycentrics": (np.float32, 3),
        "uvs": (np.float32, 2),
        "albedo": (np.float32, 3),
        "motion": (np.float32, 2),
    }
    frame = draw(scene_of(square()), kinds)
    assert {name: (array.dtype, *array.shape[2:]) for name, array in frame.arrays.items()} == kinds


@pytest.mark.parametrize("name", ["Camera", "Light", "Mask", "Model", "Object"])
def test_a_class_with_no_constructor_says_where_it_comes_from(name):
    with pytest.raises(TypeError, match="comes from"):
        getattr(rastile, name)()


def test_everything_public_has_a_docstring():
    for name in set(rastile.__all__) - {"__version__"}:
        thing = getattr(rastile, name)
        members = [it for key, it in vars(thing).items() if key[0] != "_" and hasattr(it, "__get__")]
        assert all(it.__doc__ for it in [thing, *members]), name


if __name__ == "__main__":
    for name, words in present().items():
        print(name, *words)
