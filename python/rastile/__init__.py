"""A software rasterizer: 3D models to NumPy arrays, with no GPU, GL or display.

    rastile.render("chair.glb", size=(640, 480)).color

`Scene`, `Camera` and `Renderer` draw scenes that you build and change. `rastile.pyrender` runs programs that
were written for pyrender.
"""

from ._camera import Camera
from ._command import render
from ._core import VERSION as __version__
from ._frame import Frame
from ._light import Light
from ._masks import Mask, ObjectMasks
from ._material import Material, Texture
from ._mesh import Mesh
from ._model import Animation, Model, Node, load
from ._object import Object
from ._renderer import Renderer
from ._scene import Scene
from ._sky import Sky
from ._warnings import InputWarning

__all__ = [
    "Animation",
    "Camera",
    "Frame",
    "InputWarning",
    "Light",
    "Mask",
    "Material",
    "Mesh",
    "Model",
    "Node",
    "Object",
    "ObjectMasks",
    "Renderer",
    "Scene",
    "Sky",
    "Texture",
    "__version__",
    "load",
    "render",
]

# Pickles and tracebacks then name the public place of each class, which no reshuffle of the files changes.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
