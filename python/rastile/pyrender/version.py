"""The release of pyrender that this package stands in for."""

__version__ = "0.1.45"
