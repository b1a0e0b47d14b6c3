"""Meshes, materials and textures, from arrays and from trimesh."""

import dataclasses
import io

import numpy as np
import pytest
import trimesh
from PIL import Image
from shapes import CORNERS, FACES, FLAT, assert_same, at, draw, extent, middle, ring, scene_of, square

import rastile
from rastile import Material, Mesh, Texture

UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [90, 90, 90]]], np.uint8)


def quarters(scene):
    return draw(scene, **FLAT).color[17:23:5, 17:23:5, :3]


def unaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    memory[:] = array
    return memory


LAYOUTS = [np.asfortranarray, unaligned, np.ndarray.tolist, lambda it: it[::-1].copy()[::-1]]
LAYOUTS += [lambda it, kind=kind: it.astype(kind) for kind in ("i1", ">i2", ">i8", "f2", ">f4", np.longdouble)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_picture(layout):
    scene = rastile.Scene()
    scene.add(Mesh(layout(CORNERS), layout(FACES), normals=layout(CORNERS + (0, 0, 1))), layout(at(1)))
    plain = rastile.Scene()
    plain.add(square(normals=CORNERS + (0, 0, 1)), at(1))
    assert_same(draw(scene, ["color", "faces"]), draw(plain, ["color", "faces"]))


def test_a_mesh_has_its_own_copy():
    vertices = CORNERS.copy()
    mesh = Mesh(vertices, FACES)
    vertices *= 2
    assert extent(scene_of(mesh)) == [-1, 1, -1, 1]
    with pytest.raises(ValueError, match="read-only"):
        mesh.vertices[0] = 0


def test_every_scene_sees_the_vertices_move_and_the_normals_follow():
    vertices, faces = ring()
    mesh, moved = Mesh(vertices, faces), vertices * (1, 0.5, 2)
    scenes = [scene_of(mesh), scene_of(mesh)]
    expected = scene_of(Mesh(moved, faces))
    for scene in scenes[0], expected:
        next(iter(scene)).material = Material("#f80")
    draw(scenes[0])
    mesh.vertices = moved
    assert_same(draw(scenes[0], ["color", "normals"]), draw(expected, ["color", "normals"]))
    assert_same(draw(scenes[1], "normals"), draw(expected, "normals"))
    with pytest.raises(ValueError, match="positions"):
        mesh.vertices = moved[1:]
    np.testing.assert_array_equal(mesh.vertices, moved)


@pytest.mark.parametrize(
    "color", ["#4080c0", (64, 128, 192), np.array([64, 128, 192], ">u2"), (0.0513, 0.2159, 0.5271)]
)
def test_integers_are_srgb_and_floats_are_linear(color):
    assert middle(scene_of(square(material=Material(color)))) == [64, 128, 192]
    assert middle(rastile.Scene(), background=color) == [64, 128, 192]
    if not isinstance(color, str):
        for colors in {"colors": [color] * 4}, {"face_colors": [color] * 2}, {"colors": [[color] * 3] * 2}:
            assert middle(scene_of(square(**colors))) == [64, 128, 192]


def test_a_colour_of_ones_and_zeros_is_bright():
    assert middle(scene_of(square(material=Material((1, 0, 1))))) == [255, 0, 255]


def test_lines_and_points():
    assert set(np.unique(draw(scene_of(Mesh(CORNERS, [[0, 1], [1, 2]])), "faces").faces)) == {-1, 0, 1}
    assert np.count_nonzero(draw(scene_of(Mesh(CORNERS)), "ids", point_size=4).ids) == 64


def test_smooth_and_flat():
    def directions(smooth):
        return len(
            np.unique(draw(scene_of(Mesh(*ring(4), smooth=smooth)), "normals").normals.round(2).reshape(-1, 3), axis=0)
        )

    assert directions(False) < 12 and directions(True) > 50


def test_a_texture_from_any_source(tmp_path):
    Image.fromarray(QUARTERS).save(path := tmp_path / "quarters.png")
    images = [QUARTERS, QUARTERS / 255, QUARTERS.astype(">u2") * 257, QUARTERS.tolist(), path, path.read_bytes()]
    for image in [*images, Image.open(path).quantize(4)]:
        material = Material(textures={"base_color": Texture(image, filter="nearest")})
        np.testing.assert_array_equal(quarters(scene_of(square(uvs=UVS, material=material))), QUARTERS)


def test_a_textures_transform_and_wrap():
    def shifted(wrap):
        texture = Texture(QUARTERS, filter="nearest", wrap=wrap, transform=[[1, 0, 0.5], [0, 1, 0]])
        return quarters(scene_of(square(uvs=UVS, material=Material(textures={"base_color": texture}))))

    np.testing.assert_array_equal(shifted("repeat"), QUARTERS[:, ::-1])
    np.testing.assert_array_equal(shifted(("clamp", "repeat")), QUARTERS[:, [1, 1]])


def test_a_map_works_with_no_factor_given():
    mapped = Material("#c84", textures={"metallic": np.ones((2, 2)), "roughness": np.full((2, 2), 0.2)})
    plain = Material("#c84", metallic=1, roughness=0.2)
    first, second = (draw(scene_of(square(uvs=UVS, material=it))).color.astype(int) for it in (mapped, plain))
    assert abs(first - second).max() <= 1


def test_alpha_blends_or_cuts():
    glass = Material((1, 1, 1, 0.25))
    assert middle(scene_of(square(material=glass))) == [137] * 3
    assert middle(scene_of(square(material=dataclasses.replace(glass, alpha_mode="mask")))) == [0] * 3
    assert repr(Material(metallic=1.0)) == "rastile.Material(metallic=1.0)"


def test_an_objects_material_is_its_alone():
    mesh = square(material=Material("#f00"))
    plain, painted = scene_of(mesh), scene_of(mesh)
    (thing,) = painted
    thing.material, mesh.material = Material("#0f0"), Material("#00f")
    assert (middle(plain), middle(painted)) == ([0, 0, 255], [0, 255, 0])
    thing.material = None
    assert middle(painted) == [0, 0, 255]


def test_trimesh_objects_look_like_the_files_that_they_export():
    texture = Image.fromarray(QUARTERS.repeat(8, 0).repeat(8, 1))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=texture, baseColorFactor=[200, 255, 128, 255])
    visual = trimesh.visual.TextureVisuals((CORNERS[:, :2] + 1) / 2, material)
    theirs = trimesh.Scene()
    theirs.add_geometry(trimesh.Trimesh(CORNERS, FACES, visual=visual), transform=at(1))
    theirs.add_geometry(trimesh.Trimesh(CORNERS, FACES, visual=visual.copy()), transform=at(-2, 1))
    loaded = rastile.load(io.BytesIO(theirs.export(file_type="glb")))
    assert_same(draw(scene_of(theirs), ["color", "ids"], **FLAT), draw(scene_of(loaded), ["color", "ids"], **FLAT))


def test_trimesh_colours():
    for colors in {"face_colors": [10, 200, 30]}, {"vertex_colors": [10, 200, 30]}:
        assert middle(scene_of(trimesh.Trimesh(CORNERS, FACES, **colors))) == [10, 200, 30]
    cloud = trimesh.PointCloud(CORNERS * [[0], [1], [1], [1]], [10, 200, 30, 255])
    assert middle(scene_of(cloud), point_size=4) == [10, 200, 30]
    assert len(Mesh.from_trimesh(trimesh.PointCloud(CORNERS)).vertices) == 4


def test_a_repair_warns_where_the_mesh_is_made():
    with pytest.warns(rastile.InputWarning) as caught:
        mesh = Mesh([*CORNERS[:3], [np.nan] * 3], FACES)
    assert caught[0].filename == __file__ and set(np.unique(draw(scene_of(mesh), "faces").faces)) == {-1, 0}


@pytest.mark.parametrize(
    "mistake, error, words",
    [
        (lambda: Mesh(CORNERS[:, :2], FACES), ValueError, "vertices must be of shape N×3"),
        (lambda: Mesh(CORNERS, [[0, 1, 2, 3]]), ValueError, "faces must be of shape N×3"),
        (lambda: Mesh(CORNERS, FACES + 1), ValueError, "face 1 has the vertex index 4"),
        (lambda: Mesh(CORNERS, FACES + 2**32), ValueError, "from 0"),
        (lambda: Mesh(CORNERS, -FACES), ValueError, "from 0"),
        (lambda: Mesh(CORNERS, FACES * np.nan), ValueError, "from 0"),
        (lambda: Mesh(CORNERS, FACES / 2), ValueError, "whole"),
        (lambda: Mesh(CORNERS * 1j, FACES), TypeError, "real numbers"),
        (lambda: Mesh("cube.obj"), TypeError, "real numbers"),
        (lambda: square(normals=CORNERS[:3]), ValueError, "3 normals for 4 vertices"),
        (lambda: square(colors=[[0, 0, 300]] * 4), ValueError, "0 to 255"),
        (lambda: square(material="red"), TypeError, "Material"),
        (lambda: Material("red"), ValueError, "#ff8800"),
        (lambda: Material(textures={"bump": QUARTERS}), ValueError, "base_color"),
        (lambda: Material(roughness="high"), TypeError, "."),
        (lambda: Texture(np.zeros((0, 4))), ValueError, "empty"),
        (lambda: Texture(np.zeros((4, 4, 5))), ValueError, "channels"),
        (lambda: Texture(b"no image"), ValueError, "format"),
        (lambda: Texture("no such image.png"), FileNotFoundError, "no such image"),
    ],
)
def test_mistakes_are_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()
