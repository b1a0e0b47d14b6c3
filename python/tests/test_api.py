"""The compatibility promise, as tests/api keeps it for Rust.

`data/api.txt` has a line for each public name, with the parameters of each function. A change that needs more than an
addition to it breaks users. `python test_api.py` prints the present lines.
"""

import dataclasses
import inspect
from pathlib import Path

import numpy as np
from shapes import draw, scene_of, square

import rastile
import rastile.pyrender

PINNED = Path(__file__).with_name("data") / "api.txt"
PROTOCOLS = ("__init__", "__len__", "__iter__", "__getitem__", "__contains__")


def parameters(function):
    """Yield each parameter with its default, and with its place unless it is only a keyword."""
    for place, it in enumerate(it for it in inspect.signature(function).parameters.values() if it.name != "self"):
        stars = {it.VAR_POSITIONAL: "*", it.VAR_KEYWORD: "**", it.KEYWORD_ONLY: ""}.get(it.kind, f"{place}:")
        yield stars + it.name + ("" if it.default is it.empty else f"={it.default!r}".replace(" ", ""))


def names():
    """Yield each public name with what it offers."""
    yield "pyrender.install", parameters(rastile.pyrender.install)
    yield "pyrender.OffscreenRenderer", parameters(rastile.pyrender.OffscreenRenderer)
    for name in rastile.__all__:
        thing = getattr(rastile, name)
        yield name, parameters(thing) if inspect.isfunction(thing) else ()
        if dataclasses.is_dataclass(thing):
            yield from ((f"{name}.{it.name}", ()) for it in dataclasses.fields(thing) if it.name[0] != "_")
        for key, member in vars(thing).items() if inspect.isclass(thing) else ():
            if key in PROTOCOLS and name in ("Mask", "ObjectMasks", "Light"):
                continue
            if key[0] != "_" or key in PROTOCOLS:
                if isinstance(member, property):
                    yield f"{name}.{key}", ["settable"] if member.fset else ()
                else:
                    is_function = inspect.isroutine(member) and callable(getattr(thing, key))
                    yield f"{name}.{key}", parameters(getattr(thing, key)) if is_function else ()


def present():
    return {name: list(words) for name, words in names()}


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


def test_everything_public_has_a_docstring():
    for name in set(rastile.__all__) - {"__version__"}:
        thing = getattr(rastile, name)
        members = [it for key, it in vars(thing).items() if key[0] != "_" and hasattr(it, "__get__")]
        assert all(it.__doc__ for it in [thing, *members]), name


if __name__ == "__main__":
    for name, words in present().items():
        print(name, *words)
