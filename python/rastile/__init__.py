"""A software rasterizer: 3D models to NumPy arrays, with no GPU, GL or display."""

from ._core import VERSION as __version__

__all__ = ["__version__"]
