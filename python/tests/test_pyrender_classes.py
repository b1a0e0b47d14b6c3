"""`rastile.pyrender`'s classes: what programs do with them between pictures."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image
from test_pyrender_pictures import draw, paint, square, stage
from trimesh import transformations as tf

import rastile.pyrender as pr
from rastile.pyrender import RenderFlags


def test_install_stands_in_for_every_submodule():
    program = """
import rastile.pyrender
rastile.pyrender.install()
rastile.pyrender.install()
import pyrender, pyrender.material, sys
from pyrender.constants import DEFAULT_Z_NEAR, RenderFlags
from pyrender.camera import Camera
from pyrender.shader_program import ShaderProgramCache
assert pyrender is rastile.pyrender and Camera is pyrender.Camera and pyrender.material.Material is pyrender.Material
assert "trimesh" not in sys.modules and "PIL" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_install_refuses_to_mix_with_pyrender(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrender", sys)
    with pytest.raises(RuntimeError, match="imported already"):
        pr.install()


def test_what_needs_gl_says_what_to_use():
    with pytest.raises(NotImplementedError, match="OffscreenRenderer"):
        pr.Viewer(pr.Scene(), use_raymond_lighting=True)
    with pytest.raises(NotImplementedError, match="rastile.Renderer"):
        pr.OffscreenRenderer(4, 4)._renderer._program_cache = None
    with pytest.raises(NotImplementedError, match="SpotLight"):
        draw(stage(square(), pr.PointLight()), RenderFlags.SHADOWS_ALL)
    with pytest.raises(NotImplementedError, match="MetallicRoughnessMaterial"):
        draw(stage(square(pr.material.SpecularGlossinessMaterial())))


def test_a_renderer_is_resized_and_never_changes_an_earlier_picture():
    renderer, scene = pr.OffscreenRenderer(0, 0), stage(square(), bg_color=[10, 20, 30])
    with pytest.raises(ValueError, match="0×0"):
        renderer.render(scene)
    renderer.viewport_width, renderer.viewport_height = 31.0, np.int64(7)
    color, depth = renderer.render(scene)
    kept = color.copy(), depth.copy()
    assert color[:, -1].tolist() == [[10, 20, 30]] * 7 and (color.dtype, depth.dtype) == (np.uint8, np.float32)
    assert renderer.render(stage(), RenderFlags.RGBA)[0].shape == (7, 31, 4)
    assert np.array_equal(color, kept[0]) and np.array_equal(depth, kept[1])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_of_a_drawn_scene_is_its_own(duplicate):
    image = np.random.default_rng(0).random((4, 4, 3))
    scene = stage(square(paint(1.0, baseColorTexture=image)), pr.DirectionalLight())
    first = draw(scene)[0]
    twin = duplicate(scene)
    assert first.any() and np.array_equal(draw(twin)[0], first)
    twin.remove_node(*twin.mesh_nodes)
    assert not draw(twin)[0].any() and np.array_equal(draw(scene)[0], first)


def test_edits_show_in_the_next_picture():
    mesh = square(paint(1.0, baseColorTexture=np.ones((2, 2, 3))))
    scene, material = stage(mesh), mesh.primitives[0].material

    def middle():
        return draw(scene, RenderFlags.FLAT)[0][20, 20].tolist()

    assert middle() == [255, 255, 255]
    material.baseColorFactor[0] = 0
    assert middle() == [0, 255, 255]
    material.baseColorTexture.source = np.full((2, 2, 3), 9)
    assert middle() == [0, 9, 9]
    mesh.is_visible = False
    assert middle() == [0, 0, 0]
    mesh.is_visible = True
    scene.mesh_nodes.clear()
    assert middle() == [0, 0, 0]


def test_a_transform_and_its_parts_agree():
    random = np.random.default_rng(0)
    for turn in [*map(tf.random_rotation_matrix, random.random((20, 3))), np.diag([-1.0, -1, 1, 1])]:
        scale, place = random.uniform(0.1, 3, 3), random.normal(size=3)
        matrix = tf.translation_matrix(place) @ turn @ np.diag([*scale, 1])
        node = pr.Node(matrix=matrix)
        assert abs(node.rotation @ np.roll(tf.quaternion_from_matrix(turn), -1)) == pytest.approx(1)
        np.testing.assert_allclose([node.scale, node.translation], [scale, place])
        np.testing.assert_allclose(
            pr.Node(rotation=node.rotation, scale=scale, translation=place).matrix, matrix, atol=1e-12
        )


def test_poses_chain_and_removal_takes_the_children():
    scene, step = pr.Scene(), tf.translation_matrix((1, 0, 0)) @ tf.euler_matrix(0, 0, 1)
    top = scene.add(square(), "top", step)
    child = scene.add(pr.PerspectiveCamera(1), pose=step, parent_name="top")
    spare = scene.add(pr.PerspectiveCamera(1))
    np.testing.assert_allclose(scene.get_pose(child), step @ step)
    scene.set_pose(top, np.eye(4))
    top.translation = [0, 0, 5]
    np.testing.assert_allclose(scene.get_pose(child), tf.translation_matrix((0, 0, 5)) @ step)
    assert scene.main_camera_node is child and scene.get_nodes(obj=top.mesh) == {top}
    scene.remove_node(top)
    assert scene.nodes == {spare} and scene.main_camera_node is spare and not scene.meshes


def test_nodes_made_from_one_array_share_its_last_translation_as_in_pyrender():
    scene, pose, nodes = pr.Scene(), np.eye(4), []
    for x in (1, 2):
        pose[0, 3] = x
        nodes.append(scene.add(pr.PointLight(), pose=pose))
    assert [scene.get_pose(node)[0, 3] for node in nodes] == [2, 2]


def test_bounds_hold_the_turned_corners():
    scene, box, pose = (
        pr.Scene(),
        trimesh.creation.box((1, 2, 3)),
        tf.euler_matrix(1, 2, 3) @ tf.translation_matrix((4, 5, 6)),
    )
    scene.add(pr.Mesh.from_trimesh(box), pose=pose)
    np.testing.assert_allclose(scene.bounds, box.apply_transform(pose).bounds)
    assert scene.scale == pytest.approx(box.scale) and not pr.Scene().bounds.any()


@pytest.mark.parametrize("scale", [1e-4, 1, 1e15])
def test_normals_are_those_of_trimesh(scale):
    ball = trimesh.creation.icosphere(2)
    vertices = (ball.vertices + np.random.default_rng(0).normal(0, 0.05, ball.vertices.shape)) * scale
    mesh = trimesh.Trimesh(vertices, [*ball.faces, (0, 0, 1)], process=False)
    found = pr.Mesh.from_trimesh(mesh).primitives[0].normals
    np.testing.assert_allclose(found, mesh.vertex_normals, atol=1e-4)
    mesh.vertex_normals = -mesh.vertex_normals
    np.testing.assert_allclose(pr.Mesh.from_trimesh(mesh).primitives[0].normals, -found, atol=1e-4)


def test_a_trimesh_brings_its_colours_or_its_texture():
    box = trimesh.creation.box()
    box.visual.face_colors = [255, 0, 0, 128]
    assert pr.Mesh.from_trimesh(box, smooth=False).is_transparent
    with pytest.raises(ValueError, match="smooth=False"):
        pr.Mesh.from_trimesh(box)
    palette = Image.new("RGB", (2, 2), (0, 153, 0)).convert("P")
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=palette, roughnessFactor=0.3)
    box.visual = trimesh.visual.TextureVisuals(np.zeros((8, 2)), material)
    assert draw(stage(pr.Mesh.from_trimesh(box)), RenderFlags.FLAT)[0][20, 20].tolist() == [0, 153, 0]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: draw(pr.Scene()),
        lambda: draw(stage(), size=(20_000, 1)),
        lambda: draw(stage(pr.Mesh([pr.Primitive(np.eye(3), indices=[[0, 1, 3]])]))),
        lambda: pr.Mesh.from_trimesh(trimesh.Trimesh(np.eye(3), [[0, 1, 3]], process=False)),
        lambda: pr.Primitive(np.eye(3), indices=[[0, 1, -1]]),
        lambda: pr.Primitive(np.eye(3), normals=np.eye(2)),
        lambda: pr.Primitive(np.eye(3), color_0=np.ones((2, 3))),
        lambda: pr.Node(matrix=np.ones((4, 4))),
        lambda: pr.PerspectiveCamera(1, znear=2, zfar=1),
        lambda: pr.SpotLight(innerConeAngle=1),
        lambda: paint(1.0, metallicFactor=2),
        lambda: pr.Scene().set_pose(pr.Node(), np.eye(4)),
    ],
)
def test_mistakes_are_value_errors(mistake):
    with pytest.raises(ValueError):
        mistake()


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf, 1e30])
def test_wild_numbers_draw_something_or_nothing(value):
    scene = stage(square(), pr.Mesh.from_points(np.zeros((0, 3))), pr.DirectionalLight(intensity=value), pr.SpotLight())
    for node in list(scene._parents):
        scene.set_pose(node, np.full((4, 4), value) if node.mesh else np.eye(4))
        with np.errstate(all="ignore"):
            try:
                assert draw(scene, RenderFlags.SHADOWS_DIRECTIONAL | RenderFlags.SHADOWS_SPOT)[0].shape == (40, 40, 3)
            except ValueError:
                assert value != 0
