"""pyrender's GLSL programs, which need GL."""

from typing import Any, NoReturn


def refuse_glsl() -> NoReturn:
    raise NotImplementedError(
        "rastile.pyrender cannot run GLSL: for normals, UVs, faces or ids, use the outputs of rastile.Renderer, "
        "and for other effects write a shader with the Rust library"
    )


class ShaderProgram:
    """Not available: making one raises `NotImplementedError`."""

    def __init__(self, *_: Any, **__: Any) -> None:
        refuse_glsl()


class ShaderProgramCache(ShaderProgram):
    """Not available: making one raises `NotImplementedError`."""
