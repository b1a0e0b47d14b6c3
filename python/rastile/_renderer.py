"""Pictures of scenes."""

import os
import time
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._camera import Camera
from ._frame import Frame
from ._masks import Mask, ObjectMasks
from ._material import Texture
from ._pickling import Pickled
from ._scene import Scene
from ._threads import thread_count
from ._warnings import warn

T = TypeVar("T")

# Cameras are drawn in runs of about this many seconds, between which Python hears Ctrl-C.
_RUN_SECONDS = 0.1


class Renderer(Pickled):
    """Draws scenes. It keeps its shadow maps from picture to picture, and is cheap to make.

    Renderers with as many threads share them. One renderer draws one call at a time, so give each of your own
    threads its own.

    Args:
        threads: How many threads draw, the caller included. By default $RASTILE_THREADS, or else the cores.
        settings: For all its pictures; those of a call win. They are the flags of `rastile render`, such as
            `shadows=True`, `background="transparent"` or `exposure=2`. A switch that starts with `no_` also
            goes by its opposite: `mipmaps=False`. As flags do, they apply from left to right. The background
            may also be an image, as `Texture` takes it, which is scaled and cropped to cover the picture.
    """

    def __init__(self, threads: int | None = None, **settings: Any) -> None:
        self._arguments = {"threads": threads, **settings}
        self._background = _take_background_image(settings)
        if self._background is not None:
            self._arguments["background"] = self._background
        self._threads, self._settings = thread_count(threads), _options.settings(settings)
        self._renderer = _core.Renderer(self._threads, self._settings)

    @property
    def threads(self) -> int:
        """How many threads draw."""
        return self._threads

    def render(
        self,
        scene: Scene,
        camera: Camera,
        outputs: str | Iterable[str] = "color",
        *,
        float_color: bool = False,
        previous_scene: Scene | None = None,
        previous_camera: Camera | None = None,
        **settings: Any,
    ) -> Frame:
        """Draw one picture. Only the outputs that are asked for cost anything.

        Args:
            outputs: Any of those in `help(Renderer)`.
            float_color: Whether colour is float32 in linear light. With `tonemap="none"` it is the scene's own.
            previous_scene: For `motion`, a `Scene.snapshot` from before. By default nothing has moved.
            previous_camera: For `motion`, where the camera was.
        """
        return self.render_many(
            scene,
            [camera],
            outputs,
            float_color=float_color,
            previous_scene=previous_scene,
            previous_cameras=None if previous_camera is None else [previous_camera],
            **settings,
        )[0]

    def render_many(
        self,
        scene: Scene,
        cameras: Iterable[Camera],
        outputs: str | Iterable[str] = "color",
        *,
        float_color: bool = False,
        previous_scene: Scene | None = None,
        previous_cameras: Iterable[Camera] | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
        **settings: Any,
    ) -> Frame:
        """Draw a scene from cameras of one size, as `render` would, and stack the pictures on a first axis.

        Small pictures are drawn side by side, which is quicker than one at a time. Ctrl-C stops it.

        Args:
            out: For any of the outputs, an array of your own to draw into, in C order.
        """
        cameras = [_expect(Camera, camera) for camera in cameras]
        sizes = {camera.size for camera in cameras}
        if len(sizes) != 1:
            raise ValueError(f"the cameras must have one size, not {sorted(sizes)}" if sizes else "there is no camera")
        now, size = [camera._camera for camera in cameras], sizes.pop()
        before = None if previous_cameras is None else [_expect(Camera, it)._camera for it in previous_cameras]
        if before is not None and len(before) != len(now):
            raise ValueError(f"there are {len(before)} previous cameras for {len(now)}")
        arrays = _output_arrays(_options.output_names(outputs), (len(now), size[1], size[0]), float_color, out or {})
        job = self._job(scene, settings, "color" in arrays, previous_scene)

        start, count = 0, self.threads
        while start < len(now):
            run, began = slice(start, start + count), time.perf_counter()
            memory = [(name, array[run].view(np.uint8)) for name, array in arrays.items()]
            messages = self._renderer.draw(job, (now[run], before and before[run]), size, memory, float_color)
            if messages and start == 0:
                warn(messages)
            start += count
            if time.perf_counter() - began < _RUN_SECONDS / 2:
                count *= 2
        return Frame(arrays)

    def masks(self, scene: Scene, camera: Camera, **settings: Any) -> list[ObjectMasks]:
        """Return the boxes and masks of each visible mesh and model, in the scene's order."""
        size = _expect(Camera, camera).size
        found = self._renderer.masks(self._job(scene, settings, False), camera._camera, size)
        return [
            ObjectMasks(object=scene._object(it), visible=Mask._make(size, *seen), amodal=Mask._make(size, *whole))
            for it, seen, whole in found
        ]

    def __repr__(self) -> str:
        arguments = self._arguments | {"threads": self.threads}
        return f"rastile.Renderer({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"

    def _job(
        self, scene: Scene, settings: dict[str, Any], is_lit: bool, previous: Scene | None = None
    ) -> SimpleNamespace:
        own = [(name, text) for name, text in self._settings if settings.get(name) is None]
        image = self._background if settings.get("background") is None else _take_background_image(settings)
        return SimpleNamespace(
            world=_expect(Scene, scene)._snapshot(),
            previous_world=None if previous is None else _expect(Scene, previous)._snapshot(),
            sky=scene.sky._prepared(self.threads) if is_lit else None,
            background=None if image is None else image._image,
            lights=scene._lights() if is_lit else [],
            settings=own + _options.settings(settings),
        )

    def _state(self) -> dict[str, Any]:
        return self._arguments


Renderer.__doc__ = (Renderer.__doc__ or "").rstrip(" ") + _options.describe()


def _take_background_image(settings: dict[str, Any]) -> Texture | None:
    """Remove the background from the settings if it is an image, and not a word or a colour."""
    value: Any = settings.get("background")
    if isinstance(value, str):
        is_image = "." in value or os.sep in value
    else:
        is_image = isinstance(value, Texture | os.PathLike | bytes) or np.ndim(value) > 1
    if not is_image:
        return None
    del settings["background"]
    return value if isinstance(value, Texture) else Texture(value)


def _expect(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected a rastile.{kind.__name__}, not a {type(value).__name__}")
    return value


def _output_arrays(
    names: list[str], pictures: tuple[int, int, int], float_color: bool, given: Mapping[str, NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    """Return an array for each output: the one that is given, or else a new one."""
    for name in given.keys() - set(names):
        raise ValueError(f"out has an array for {name!r}, which is not among the outputs")
    arrays = {}
    for name in names:
        dtype, channels, _ = _options.OUTPUTS[name]
        dtype, shape = np.dtype(np.float32) if float_color and name == "color" else dtype, pictures + channels
        array = arrays[name] = given[name] if name in given else np.empty(shape, dtype)
        if not (isinstance(array, np.ndarray) and (array.dtype, array.shape) == (dtype, shape) and array.flags.carray):
            raise ValueError(f"out[{name!r}] must be a writable array of {dtype} in C order, of shape {shape}")
    return arrays
