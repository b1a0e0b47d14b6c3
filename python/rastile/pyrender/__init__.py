"""pyrender's offscreen API, with no GL: `import rastile.pyrender as pyrender`.

For code that you cannot edit, call `rastile.pyrender.install()` before it is imported.
"""

import sys

from .camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from .constants import GLTF, RenderFlags, TextAlign
from .light import DirectionalLight, Light, PointLight, SpotLight
from .material import Material, MetallicRoughnessMaterial
from .mesh import Mesh
from .node import Node
from .offscreen import OffscreenRenderer
from .primitive import Primitive
from .renderer import Renderer
from .sampler import Sampler
from .scene import Scene
from .texture import Texture
from .version import __version__
from .viewer import Viewer

__all__ = [
    "GLTF",
    "Camera",
    "DirectionalLight",
    "IntrinsicsCamera",
    "Light",
    "Material",
    "Mesh",
    "MetallicRoughnessMaterial",
    "Node",
    "OffscreenRenderer",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PointLight",
    "Primitive",
    "RenderFlags",
    "Renderer",
    "Sampler",
    "Scene",
    "SpotLight",
    "TextAlign",
    "Texture",
    "Viewer",
    "__version__",
    "install",
]


def install() -> None:
    """Make `import pyrender`, and the import of its submodules, give this package from now on.

    Raises:
        RuntimeError: pyrender itself has been imported, so a program would mix the classes of both.
    """
    this = sys.modules[__name__]
    if sys.modules.setdefault("pyrender", this) is not this:
        raise RuntimeError("pyrender has been imported already: call rastile.pyrender.install() before that")
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}."):
            sys.modules[name.removeprefix("rastile.")] = module
