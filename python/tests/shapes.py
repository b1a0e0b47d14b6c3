"""What the tests draw."""

from pathlib import Path

import numpy as np
import trimesh

import rastile

ROOT = Path(__file__).parents[2]
ROCKET = ROOT / "assets/rocket.glb"
# A red square of side 2 that faces +z, and slides 4 along +x in 2 seconds. It has a green variant, and a camera.
SQUARE_FILE = ROOT / "tests/api/square.gltf"

CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
FACES = np.array([[0, 1, 2], [0, 2, 3]])
# It sees from -4 to 4, at five pixels to the unit.
PLAN = rastile.Camera.look_at((0, 0, 5), (0, 0, 0), 40, ortho_height=8)
FLAT = {"shading": "unlit", "tonemap": "none", "background": "#000", "aa": "none"}


def square(**arguments):
    return rastile.Mesh(CORNERS, FACES, **arguments)


def ring(sections=16):
    torus = trimesh.creation.torus(1.5, 0.6, sections, sections)
    return np.array(torus.vertices), np.random.default_rng(0).permutation(torus.faces)


def at(x=0.0, y=0.0, z=0.0):
    return trimesh.transformations.translation_matrix((x, y, z))


def scene_of(*things):
    scene = rastile.Scene()
    for thing in things:
        scene.add(thing)
    return scene


def draw(scene, outputs="color", camera=PLAN, **settings):
    return rastile.Renderer(threads=2).render(scene, camera, outputs, **settings)


def middle(scene, **settings):
    """Return the colour at the origin, with no light."""
    return draw(scene, **FLAT | settings).color[20, 20, :3].tolist()


def extent(scene):
    """Return the least and the greatest x and y at which anything is seen."""
    rows, columns = np.nonzero(draw(scene, "depth").depth)
    return [(columns.min() - 20) / 5, (columns.max() - 19) / 5, (19 - rows.max()) / 5, (20 - rows.min()) / 5]


def assert_same(first, second):
    assert first.arrays.keys() == second.arrays.keys()
    for name, array in first.arrays.items():
        np.testing.assert_array_equal(array, second.arrays[name], err_msg=name)
