"""Cluttered tables, which the other examples draw. The same seed always gives the same scene."""

import functools

import numpy as np

import rastile

# Each shape is turned on a lathe, from these radii and heights.
PROFILES: dict[str, list[tuple[float, float]]] = {
    "can": [(0, 0), (0.3, 0), (0.3, 0.9), (0, 0.9)],
    "cone": [(0, 0), (0.45, 0), (0, 1)],
    "bottle": [(0, 0), (0.25, 0), (0.25, 0.8), (0.1, 1.05), (0.1, 1.4), (0, 1.4)],
    "bowl": [(0, 0), (0.25, 0), (0.45, 0.15), (0.55, 0.4), (0.5, 0.4), (0.4, 0.18), (0, 0.08)],
}


@functools.cache
def shape(name: str, sides: int = 32) -> rastile.Mesh:
    """Return the one mesh of this name, which every scene shares."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    vertices = [(radius * np.sin(a), height, radius * np.cos(a)) for radius, height in PROFILES[name] for a in angles]
    grid = np.arange(len(vertices)).reshape(-1, sides)
    beside = np.roll(grid, -1, axis=1)
    faces = np.dstack([grid[:-1], beside[:-1], beside[1:], grid[:-1], beside[1:], grid[1:]])
    return rastile.Mesh(vertices, faces.reshape(-1, 3))


def table(seed: int, count: int = 14) -> rastile.Scene:
    """Return shapes on a grid of places, shaken. Each object has the name of its shape."""
    random, scene = np.random.default_rng(seed), rastile.Scene()
    for place in random.choice(25, count, replace=False):
        name, pose = str(random.choice(list(PROFILES))), np.eye(4)
        pose[[0, 2], 3] = (np.array(divmod(place, 5)) - 2) * 1.25 + random.uniform(-0.07, 0.07, 2)
        material = rastile.Material(random.uniform(0.03, 0.9, 3), roughness=random.uniform(0.2, 0.8))
        scene.add(shape(name), pose, material=material, name=name)
    return scene


def cameras(seed: int, count: int, size: tuple[int, int]) -> list[rastile.Camera]:
    """Return cameras that look at the table from all around."""
    random = np.random.default_rng(seed)
    places = zip(random.uniform(0, 2 * np.pi, count), random.uniform(2, 5, count))
    return [rastile.Camera.look_at((7 * np.sin(a), y, 7 * np.cos(a)), (0, 0, 0), size) for a, y in places]
