"""Objects, loaded models, lights and skies."""

import base64
import copy
import json

import numpy as np
import pytest
from PIL import Image
from shapes import CORNERS, ROCKET, ROOT, SQUARE_FILE, assert_same, at, draw, extent, middle, scene_of, square
from trimesh.transformations import euler_matrix

import rastile
from rastile import Light, Material, Scene, Sky


def test_poses_and_visibility_pass_down_the_tree():
    scene = Scene()
    arm = scene.add(pose=euler_matrix(0, 0, np.pi / 2))
    hand = scene.add(square(), at(2), parent=arm, name="hand")
    assert extent(scene) == [-1, 1, 1, 3] and hand.parent == arm and scene["hand"] == hand
    np.testing.assert_allclose(hand.world_pose, arm.pose @ at(2))
    np.testing.assert_allclose(scene.bounds, [[-1, 1, 0], [1, 3, 0]], atol=1e-6)
    arm.visible = False
    assert scene.bounds is None and hand.visible
    hand.parent = None
    assert extent(scene) == [1, 3, -1, 1]
    with pytest.raises(ValueError, match="ancestor"):
        arm.parent = arm


def test_a_removed_object_is_an_error_and_never_another():
    scene = Scene()
    parent = scene.add(square())
    child = scene.add(square(), parent=parent)
    scene.remove(parent)
    newcomer = scene.add(square())
    assert list(scene) == [newcomer] and newcomer.id == 3 and child not in scene and "removed" in repr(child)
    for use in (
        lambda: child.pose,
        lambda: child.name,
        lambda: scene.remove(child),
        lambda: Scene().add(parent=newcomer),
    ):
        with pytest.raises(ValueError, match="removed"):
            use()


@pytest.mark.parametrize("wrong", [{"pose": np.eye(3)}, {"pose": at(np.nan)}, {"id": -1}, {"material": "red"}])
def test_a_failed_add_leaves_nothing(wrong):
    scene = Scene()
    with pytest.raises((ValueError, TypeError)):
        scene.add(square(), **wrong)
    assert len(scene) == 0 and scene.add(square()).id == 1


def test_copies_are_edited_apart():
    mesh = square()
    scene = scene_of(mesh)
    shallow, still, deep = copy.copy(scene), scene.snapshot(), copy.deepcopy(scene)
    next(iter(scene)).pose = at(1)
    mesh.vertices = 2 * CORNERS
    assert [extent(it)[1] for it in (scene, shallow, still, deep)] == [3, 2, 1, 1]


def test_each_object_of_a_model_has_its_own_time_variant_and_nodes():
    model = rastile.load(SQUARE_FILE)
    assert [(it.name, it.duration) for it in model.animations] == [("slide", 2.0)]
    assert model.variants == ("green",) and model.parts == ("square",)
    assert [node.name for node in model.nodes] == ["square", ""] and model.triangle_count == 2
    scene, other = scene_of(model), scene_of(model)
    (thing,) = scene
    thing.variant = "green"
    assert (middle(scene), middle(other)) == ([0, 255, 0], [255, 0, 0])
    thing.time = 1
    assert extent(scene) == [1, 3, -1, 1] and extent(other) == [-1, 1, -1, 1] and thing.animation == 0
    thing.set_node_poses({"square": at(0, 2)})
    thing.pose = at(-1)
    assert extent(scene) == [-2, 0, 1, 3]
    np.testing.assert_allclose(thing.node_world_pose("square"), at(-1, 2))
    thing.set_node_poses({0: None})
    thing.animation = None
    assert extent(scene) == [-2, 0, -1, 1]
    with pytest.raises(ValueError, match="no animation 'walk': the model has 'slide'"):
        thing.animation = "walk"


def test_morph_weights():
    gltf = json.loads(SQUARE_FILE.read_text())
    gltf["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}]
    scene = scene_of(rastile.load(json.dumps(gltf).encode()))
    (thing,) = scene
    thing.set_morph_weights("square", [2])
    assert extent(scene) == extent(copy.deepcopy(scene)) == [-3, 3, -3, 3]
    with pytest.raises(ValueError, match="1 finite morph weights"):
        thing.set_morph_weights("square", [1, 1])
    thing.set_morph_weights("square", None)
    assert extent(scene) == [-1, 1, -1, 1]


def test_loading_takes_the_commands_options():
    np.testing.assert_allclose(rastile.load(SQUARE_FILE, up="z").bounds, [[-1, 0, -1], [1, 0, 1]], atol=1e-9)
    with pytest.raises(ValueError, match="triangles"):
        rastile.load(SQUARE_FILE, max_triangles=1)
    with pytest.raises(TypeError, match="colour"):
        rastile.load(SQUARE_FILE, colour="red")


@pytest.mark.parametrize("call", [rastile.load, rastile.render])
def test_a_model_is_bounded_in_time_memory_and_reach(call, tmp_path):
    with pytest.raises(ValueError, match="takes longer"):
        call(ROCKET, timeout=1e-6)
    for limit in 100_000, "100K":
        with pytest.raises(ValueError, match="memory"):
            call(ROCKET, max_memory=limit)
    gltf = json.loads(SQUARE_FILE.read_text())
    first = len(gltf["nodes"])
    gltf["nodes"] += [{"children": [first + level + 1]} for level in range(300)] + [{}]
    (path := tmp_path / "deep.gltf").write_text(json.dumps(gltf))
    call(path, timeout=600, max_memory=4e9, untrusted=False)
    with pytest.raises(ValueError, match="256"):
        call(path, untrusted=True)


@pytest.mark.filterwarnings("ignore::rastile.InputWarning")
@pytest.mark.parametrize("name", ["rich.fbx", "rich.usda", "rich.dae"])
def test_the_wheel_reads_every_format(name):
    scene = scene_of(rastile.load(ROOT / "tests/formats/seeds" / name))
    assert draw(scene, "ids", rastile.Camera.fit(scene, 32)).ids.any()


def test_trouble_with_files(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing.glb"):
        rastile.load(tmp_path / "nothing.glb")
    with pytest.raises(ValueError, match="upload.glb"):
        rastile.load(base64.b64decode("Z2xURgIAAAD/////"), name="upload.glb")
    with pytest.raises(TypeError, match="binary file"), SQUARE_FILE.open() as text:
        rastile.load(text)
    with pytest.raises(TypeError, match="rastile.load"):
        Scene().add(SQUARE_FILE)
    (tmp_path / "bare.obj").write_text("mtllib gone.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(rastile.InputWarning, match="gone.mtl"):
        rastile.load(tmp_path / "bare.obj")


def brightness(scene):
    return draw(scene, float_color=True, tonemap="none", sky_light=False).color[20, 20, :3]


def test_lights_have_gltfs_units_and_move_with_their_objects():
    scene = scene_of(square(material=Material(1.0, specular=0)))
    carrier = scene.add()
    lamp = scene.add(Light.directional(color=(1, 0.5, 0)), parent=carrier)
    np.testing.assert_allclose(brightness(scene), (1, 0.5, 0), atol=0.01)
    carrier.pose = euler_matrix(np.pi / 3, 0, 0)
    assert brightness(scene)[0] == pytest.approx(0.5, abs=0.01)
    lamp.source, carrier.pose = Light.point((0, 0, 1), np.pi), at(0.1, -0.1, 1)
    assert brightness(scene)[0] == pytest.approx(0.25, abs=0.01)
    lamp.source = Light.spot((0, 0, 1), (0, 0, -1), np.pi, angles=(10, 20))
    assert brightness(scene)[0] == pytest.approx(0.25, abs=0.01)
    carrier.visible = False
    assert not brightness(scene).any()


def test_skies(tmp_path):
    Image.new("RGB", (64, 32), (20, 100, 200)).save(path := tmp_path / "sky.png")
    for sky in path, Sky(path.read_bytes()), Sky.uniform((20, 100, 200)):
        assert abs(draw(Scene(sky), tonemap="none").color[9, 9, :3].astype(int) - (20, 100, 200)).max() <= 2
    assert_same(draw(Scene()), draw(Scene("studio")))
    assert not np.array_equal(draw(Scene()).color, draw(Scene("outdoors")).color)
    with pytest.raises(FileNotFoundError):
        Scene("indoors")
    Image.new("RGB", (64, 40)).save(path)
    with pytest.warns(rastile.InputWarning, match="2:1"):
        Sky(path)
