"""Pickles hold all that they need, and old ones keep opening.

The `data/*-1.pickle` are of format 1, and must never be made anew. `python test_pickles.py` writes the present format.
"""

import io
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shapes import CORNERS, FACES, FLAT, PLAN, SQUARE_FILE, assert_same, at, draw, middle, scene_of, square

import rastile
import rastile.pyrender as pr
from rastile import _pickling

DATA = Path(__file__).with_name("data")


def sample():
    """Return one of everything that is pickled."""
    scene = rastile.Scene(rastile.Sky.uniform(0.5))
    group = scene.add(pose=at(0, 2))
    texture = rastile.Texture(np.array([[[0, 0, 255]]]), wrap="clamp")
    painted = square(uvs=np.zeros((4, 2)), material=rastile.Material(textures={"base_color": texture}, clearcoat=0.5))
    scene.add(painted, at(-2), parent=group, name="left", id=40)
    scene.add(painted, at(2), parent=group, material=rastile.Material("#ff0"))
    scene.remove(scene.add(painted))
    scene.add(painted).visible = False
    scene.add(rastile.Light.spot((0, 0, 3), candela=9), parent=group)
    model = scene.add(rastile.load(SQUARE_FILE), at(0, -2))
    model.variant, model.time = "green", 1
    model.set_node_poses({1: at(0, 0, 6)})
    return scene, model, PLAN, rastile.Renderer(1, **FLAT), rastile.Frame({"depth": np.ones((1, 2), "f4")})


def results():
    """Return one of each thing that only the package makes."""
    model = rastile.load(SQUARE_FILE)
    return model.nodes[0], model.animations[0], rastile.Renderer(1).masks(scene_of(square()), PLAN)[0]


def pyrender_scene():
    """Return a scene that has been drawn, with a blue square in its left half, and its renderer."""
    material = pr.MetallicRoughnessMaterial(baseColorTexture=np.full((2, 2, 3), (0, 0, 255), np.uint8))
    primitive = pr.Primitive(CORNERS, texcoord_0=np.zeros((4, 2)), indices=FACES, material=material)
    scene, renderer = pr.Scene(bg_color=(0.0, 0.0, 0.0)), pr.OffscreenRenderer(8, 8, threads=1)
    scene.add_node(pr.Node("left", mesh=pr.Mesh([primitive]), translation=(-1, 0, 0)))
    scene.add(pr.OrthographicCamera(2, 2), pose=at(0, 0, 5))
    scene.add(pr.SpotLight(), pose=at(0, 0, 3))
    renderer.render(scene)
    return scene, renderer


SAMPLES = {"scene": sample, "results": results, "pyrender": pyrender_scene}


def test_a_pickle_draws_the_same_bits():
    scene, _, camera, _, _ = sample()
    twin, model, twin_camera, _, _ = pickle.loads(pickle.dumps(sample()))
    outputs = ["color", "depth", "ids", "normals"]
    assert_same(draw(twin, outputs, twin_camera), draw(scene, outputs, camera))
    assert model in twin and twin.add().id == scene.add().id
    assert twin["left"].source is list(twin)[2].source


@pytest.mark.parametrize("path", sorted(DATA.glob("scene-*.pickle")))
def test_stored_pickles_open(path):
    scene, model, camera, renderer, frame = pickle.loads(path.read_bytes())
    picture, places = renderer.render(scene, camera, ["color", "ids"]), ([10, 10, 30, 20], [10, 30, 30, 20])
    assert picture.color[places][:, :3].tolist() == [[0, 0, 255], [255, 255, 0], [0, 255, 0], [0, 0, 0]]
    assert picture.ids[places].tolist() == [40, 3, model.id, 0] and frame.size == (2, 1)
    np.testing.assert_allclose(model.camera(8).pose, at(0, -2, 6))


@pytest.mark.parametrize("path", sorted(DATA.glob("results-*.pickle")))
def test_stored_results_open(path):
    node, animation, masks = pickle.loads(path.read_bytes())
    assert (node.name, node.parent, node.morph_target_count) == ("square", None, 0)
    assert (animation.name, animation.duration) == ("slide", 2)
    assert (masks.object.id, masks.visible.box, masks.visible_share) == (1, (15, 15, 10, 10), 1)
    assert masks.amodal.to_array().shape == (40, 40)


@pytest.mark.parametrize("path", sorted(DATA.glob("pyrender-*.pickle")))
def test_stored_scenes_of_pyrender_open(path):
    scene, renderer = pickle.loads(path.read_bytes())
    color, depth = renderer.render(scene, pr.RenderFlags.FLAT)
    assert color[4, [2, 6]].tolist() == [[0, 0, 255], [0, 0, 0]] and depth[4, 2] == pytest.approx(5, 1e-4)
    assert [node.name for node in scene.mesh_nodes] == ["left"] and len(scene.spot_lights) == 1


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_present_format_has_a_sample_and_names_nothing_private(kind):
    names = []

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.append(f"{module}.{name}")
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickle.dumps(SAMPLES[kind]()))).load()
    own = [name for name in names if name.startswith("rastile")]
    assert own and not [name for name in own if "._" in name]
    assert (DATA / f"{kind}-{_pickling.VERSION}.pickle").exists()


@pytest.mark.parametrize("make", SAMPLES.values())
def test_a_newer_format_is_refused(monkeypatch, make):
    for thing in make():
        with monkeypatch.context() as patch:
            patch.setattr(_pickling, "VERSION", 99)
            stored = pickle.dumps(thing)
        with pytest.raises(pickle.UnpicklingError, match="format 99"):
            pickle.loads(stored)


@pytest.mark.parametrize("sky", ["all/sky", "all/sky/ny.png"])
def test_a_pickle_outlives_its_files(tmp_path, sky):
    for folder in "all/model", "all/maps", "all/sky":
        (tmp_path / folder).mkdir(parents=True)
    Image.new("RGB", (2, 2), (0, 200, 0)).save(tmp_path / "all/maps/green.png")
    (tmp_path / "all/model/a.mtl").write_text("newmtl green\nKd 1 1 1\nmap_Kd ../maps/green.png\n")
    (tmp_path / "all/model/a.obj").write_text(
        "mtllib a.mtl\nusemtl green\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
    )
    for face in "px", "nx", "py", "ny", "pz", "nz":
        Image.new("RGB", (8, 8), (200, 0, 0)).save(tmp_path / f"all/sky/{face}.png")
    scene = scene_of(rastile.load(tmp_path / "all/model/a.obj"))
    scene.sky = tmp_path / sky
    stored = pickle.dumps(scene)
    shutil.rmtree(tmp_path / "all")

    twin = pickle.loads(pickle.dumps(pickle.loads(stored)))
    assert middle(twin) == [0, 200, 0]
    assert_same(draw(twin), draw(scene))
    with pytest.raises(pickle.PicklingError, match="changed or gone"):
        pickle.dumps(scene)


if __name__ == "__main__":
    for name, make in SAMPLES.items():
        if not (stored := DATA / f"{name}-{_pickling.VERSION}.pickle").exists():
            stored.write_bytes(pickle.dumps(make(), protocol=4))
