"""Outputs, settings, frames and masks."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from shapes import CORNERS, PLAN, ROCKET, SQUARE_FILE, assert_same, at, draw, middle, ring, scene_of, square
from trimesh.transformations import euler_matrix, transform_points

import rastile
from rastile import Camera, Renderer, _core

OUTPUTS = [name for name, *_ in _core.outputs()]
CAMERAS = [Camera.look_at((np.sin(turn) * 6, 1, np.cos(turn) * 6), (0, 0, 0), (48, 36)) for turn in range(7)]


def test_faces_and_weights_name_the_point_at_each_depth(renderer):
    (vertices, faces), scene = ring(), rastile.Scene()
    mesh = rastile.Mesh(vertices, faces)
    things = [scene.add(mesh, at(x) @ euler_matrix(x, 1, 0), id=number) for x, number in ((-1, 7), (1, 2**32 - 1))]
    frame = renderer.render(scene, CAMERAS[0], ["depth", "ids", "faces", "barycentrics"])
    assert np.array_equal(frame.ids == 0, frame.faces == -1) and np.array_equal(frame.ids == 0, frame.depth == 0)
    for thing in things:
        seen = frame.ids == thing.id
        corners = transform_points(vertices, thing.pose)[faces[frame.faces[seen]]]
        named = (corners * frame.barycentrics[seen][..., None]).sum(axis=1)
        assert seen.sum() > 100 and abs(named - CAMERAS[0].unproject(frame.depth)[seen]).max() < 0.02


def test_many_cameras_give_the_bits_of_one_at_a_time_at_any_thread_count(renderer):
    scene = scene_of(rastile.Mesh(*ring()), rastile.load(ROCKET))
    frames = Renderer(threads=3).render_many(scene, iter(CAMERAS), OUTPUTS, shadows=True)
    assert len(frames) == 7 and frames.color.shape == (7, 36, 48, 4) and len(frames[2:4]) == 2
    for frame, camera in zip(frames, CAMERAS):
        assert_same(frame, renderer.render(scene, camera, OUTPUTS, shadows=True))


def test_every_pixel_of_the_callers_memory_is_written(renderer):
    scene = scene_of(square())
    expected = renderer.render_many(scene, CAMERAS, OUTPUTS)
    memory = {name: np.full_like(array, 77) for name, array in expected.arrays.items()}
    frames = renderer.render_many(scene, CAMERAS, OUTPUTS, out=memory)
    assert frames.depth is memory["depth"]
    assert_same(frames, expected)
    with pytest.raises(ValueError, match="C order"):
        renderer.render_many(scene, CAMERAS, "depth", out={"depth": memory["depth"][::-1]})


def test_a_later_frame_leaves_an_earlier_one_alone(renderer):
    first = renderer.render(scene_of(square()), PLAN, "depth")
    renderer.render(rastile.Scene(), PLAN, "depth")
    assert np.count_nonzero(first.depth) == 100 and first.depth.flags.writeable and first.depth.flags.c_contiguous


def test_motion_follows_poses_vertices_and_the_camera():
    mesh = square()
    scene = scene_of(mesh)
    before = scene.snapshot()
    next(iter(scene)).pose, mesh.vertices = at(0.2), CORNERS + (0, 0.4, 0)
    np.testing.assert_allclose(draw(scene, "motion", previous_scene=before).motion[20, 20], (1, -2), atol=1e-3)
    earlier = Camera.look_at((1, 0, 5), (1, 0, 0), 40, ortho_height=8)
    np.testing.assert_allclose(draw(scene, "motion", previous_camera=earlier).motion[20, 20], (5, 0), atol=1e-3)


def test_masks(renderer):
    scene = rastile.Scene()
    behind, front, away = (scene.add(square(), pose) for pose in (at(), at(1, 0, 1), at(50)))
    found = renderer.masks(scene, PLAN)
    assert [it.object for it in found] == [behind, front, away]
    assert [it.visible.box for it in found] == [(15, 15, 5, 10), (20, 15, 10, 10), None]
    assert [it.visible_share for it in found] == [0.5, 1, 0] and found[0].amodal.box == (15, 15, 10, 10)
    ids = renderer.render(scene, PLAN, "ids").ids
    assert all(np.array_equal(it.visible.to_array(), ids == it.object.id) for it in found)


def test_every_setting_of_the_library_is_a_keyword_and_is_in_the_help():
    for name, opposite, kind, _ in _core.settings():
        assert f" {name}: " in Renderer.__doc__
        if kind == "switch":
            assert_same(draw(scene_of(square()), **{name: False}), draw(scene_of(square()), **{opposite: True}))


def test_a_calls_settings_win_over_the_renderers():
    renderer = Renderer(background="#f00")
    colors = [renderer.render(rastile.Scene(), PLAN, background=it).color[0, 0] for it in ("transparent", None)]
    assert np.array_equal(colors, [[0, 0, 0, 0], [255, 0, 0, 255]])
    grey = scene_of(square(material=rastile.Material(0.25)))
    assert middle(grey, exposure=np.float32(4)) == [255] * 3
    lights = {"shading": "pbr", "sky_light": False}
    twice = middle(grey, directional_light=["0,0,-1:1", "0,0,-1:1"], **lights)
    assert twice == middle(grey, directional_light="0,0,-1:2", **lights) != [0] * 3


def test_presets_edges_cuts_and_exposure_are_keywords():
    scene = scene_of(square())
    assert np.count_nonzero(draw(scene, "depth", clip="x").depth) == 50
    lined = draw(scene, preset="cad", edge_color=(0, 0, 255), edge_width=4).color
    assert lined[0, 0].tolist() == [255] * 4 and lined[20, 15].tolist() == [0, 0, 255, 255]
    scene.sky = rastile.Sky.uniform(0.05)
    assert draw(scene, exposure="auto").color[20, 20, 0] > 2 * int(draw(scene).color[20, 20, 0])


def test_lights_that_are_dimmed_give_a_warning():
    gltf = json.loads(SQUARE_FILE.read_text())
    gltf["extensions"]["KHR_lights_punctual"] = {"lights": [{"type": "directional", "intensity": 1e5}]}
    gltf["nodes"].append({"extensions": {"KHR_lights_punctual": {"light": 0}}})
    with pytest.warns(rastile.InputWarning, match="dimmed"):
        draw(scene_of(rastile.load(json.dumps(gltf).encode())))


def test_a_photograph_is_a_background(tmp_path):
    photograph = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    Image.fromarray(photograph).save(path := tmp_path / "photograph.png")
    for background in photograph, Image.fromarray(photograph), path, str(path):
        renderer = Renderer(background=background)
        np.testing.assert_array_equal(renderer.render(rastile.Scene(), PLAN).color[..., :3], photograph)
    assert not renderer.render(rastile.Scene(), PLAN, background="transparent").color.any()
    with pytest.raises(FileNotFoundError, match="gone.jpg"):
        Renderer(background="gone.jpg")


def test_a_frame_is_saved_and_shown(tmp_path, renderer):
    frames = renderer.render_many(scene_of(square()), CAMERAS[:2], ["color", "depth"])
    frames[1].save(tmp_path / "new/color.png")
    frames.save(tmp_path / "depth.npy", "depth")
    np.testing.assert_array_equal(Image.open(tmp_path / "new/color.png").convert("RGBA"), frames.color[1])
    np.testing.assert_array_equal(np.load(tmp_path / "depth.npy"), frames.depth)
    frames[0].save(tmp_path / "depth.png", "depth")
    np.testing.assert_allclose(Image.open(tmp_path / "depth.png"), frames.depth[0] * 1000, atol=0.51)
    np.testing.assert_array_equal(Image.open(io.BytesIO(frames._repr_png_())).convert("RGBA"), np.hstack(frames.color))
    draw(rastile.Scene(), float_color=True).save(tmp_path / "light.exr")
    assert (tmp_path / "light.exr").read_bytes()[:4] == b"v/1\x01"
    assert repr(frames) == "<rastile.Frame of 2 × 48×36 pixels: color, depth>"


@pytest.mark.parametrize(
    "mistake, error, words",
    [
        (lambda: draw(rastile.Scene(), "colour"), ValueError, "choose from color"),
        (lambda: draw(rastile.Scene(), []), ValueError, "at least one"),
        (lambda: draw(rastile.Scene()).depth, AttributeError, r"outputs=\['depth'\]"),
        (lambda: draw(rastile.Scene(), shadow=True), TypeError, "no setting 'shadow'"),
        (lambda: draw(rastile.Scene(), exposure=-1), ValueError, "exposure"),
        (lambda: draw(square()), TypeError, "Scene"),
        (lambda: draw(rastile.Scene()).save("picture.doc"), ValueError, "doc"),
        (lambda: Renderer(aa="msaa9"), ValueError, "msaa4"),
        (lambda: Renderer(threads=0), ValueError, "thread"),
        (lambda: Renderer(threads=10**6).render(rastile.Scene(), PLAN), ValueError, "threads"),
        (lambda: Renderer().render_many(rastile.Scene(), [PLAN, CAMERAS[0]]), ValueError, "one size"),
        (lambda: Renderer().render_many(rastile.Scene(), [PLAN], previous_cameras=[]), ValueError, "previous"),
    ],
)
def test_mistakes_are_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


@pytest.mark.filterwarnings("ignore")
def test_wild_numbers_draw_or_raise(renderer):
    random, wild = np.random.default_rng(0), [0, -1, 1e-300, 1e-30, 1e30, 1e300, np.inf, np.nan]

    def spoiled(array):
        array = np.array(array, float)
        return np.where(random.random(array.shape) < 0.04, random.choice(wild, array.shape), array)

    drawn = 0
    for _ in range(150):
        try:
            scene = rastile.Scene()
            material = rastile.Material(roughness=float(random.choice(wild)), transmission=float(random.choice(wild)))
            mesh = rastile.Mesh(spoiled(CORNERS), [[0, 1, 2]], normals=spoiled(CORNERS), uvs=spoiled(CORNERS[:, :2]))
            scene.add(mesh, np.vstack([spoiled(at()[:3]), [0, 0, 0, 1]]), material=material)
            scene.add(rastile.Light.point(spoiled([1, 1, 1])))
            camera = Camera.look_at(spoiled([0, 0, 3]), spoiled([0, 0, 0]), 8)
            for view in camera, Camera.fit(scene, 8):
                renderer.render(scene, view, OUTPUTS, floor=True)
                renderer.masks(scene, view)
            drawn += 1
        except ValueError:
            pass
    assert drawn > 50
