"""`rastile.pyrender`'s pictures, against formulas and against values that pyrender 0.1.45 gives on llvmpipe."""

import numpy as np
import pytest
import trimesh
from trimesh.transformations import euler_matrix, translation_matrix

import rastile.pyrender as pr
from rastile.pyrender import GLTF, RenderFlags

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
FACES = [[0, 1, 2], [0, 2, 3]]
UVS = (SQUARE[:, :2] + 1) / 2


def square(material=None, size=1.0, uvs=UVS, **arrays):
    normals = [[0, 0, 1]] * 4
    return pr.Mesh([pr.Primitive(SQUARE * size, normals, texcoord_0=uvs, indices=FACES, material=material, **arrays)])


def paint(color, **more):
    return pr.MetallicRoughnessMaterial(baseColorFactor=color, **more)


def stage(*things, camera=None, **options):
    """A scene whose camera, 2 above the origin, just sees the unit square."""
    scene = pr.Scene(**{"bg_color": [0.0, 0.0, 0.0, 0.0], **options})
    scene.add(camera or pr.PerspectiveCamera(2 * np.arctan(0.5)), pose=translation_matrix((0, 0, 2)))
    for thing in things:
        scene.add(thing)
    return scene


def draw(scene, flags=RenderFlags.NONE, labels=None, size=(40, 40), **options):
    return pr.OffscreenRenderer(*size, **options).render(scene, flags, labels)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cook_torrance(to_eye, to_light, color, metallic, roughness):
    """Karis's model for a surface that faces +z, times the light's cosine."""
    half = unit(to_eye + to_light)
    nl, nv, nh = (vector[..., 2:] for vector in (to_light, to_eye, half))
    f0 = 0.04 + (np.array(color) - 0.04) * metallic
    fresnel = f0 + (1 - f0) * (1 - (to_eye * half).sum(-1, keepdims=True)) ** 5
    k, a2 = (roughness + 1) ** 2 / 8, roughness**4
    shadowing = nv / (nv * (1 - k) + k) * nl / (nl * (1 - k) + k)
    distribution = a2 / (np.pi * (nh**2 * (a2 - 1) + 1) ** 2)
    diffuse = (1 - fresnel) * np.array(color) * 0.96 * (1 - metallic) / np.pi
    return nl * (diffuse + fresnel * shadowing * distribution / (4 * nl * nv))


@pytest.mark.parametrize("metallic, roughness", [(0.0, 0.8), (0.6, 0.35)])
@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
def test_lights_follow_the_formula(kind, metallic, roughness):
    color, tint, place = [0.8, 0.4, 0.2], np.array([1.0, 0.9, 0.5]), np.array([0.3, 0.2, 1.5])
    scene = stage(square(paint(color, metallicFactor=metallic, roughnessFactor=roughness), 3), ambient_light=0.05)
    pose = translation_matrix(place) @ euler_matrix(0.2, -0.1, 0)
    lights = {
        "directional": pr.DirectionalLight(tint, 2.0),
        "point": pr.PointLight(tint, 2.0, range=0.1),
        "spot": pr.SpotLight(tint, 2.0, innerConeAngle=0.2, outerConeAngle=0.6),
    }
    scene.add(lights[kind], pose=pose)

    x, y = np.meshgrid(np.linspace(-0.975, 0.975, 40), np.linspace(0.975, -0.975, 40))
    points = np.dstack([x, y, 0 * x])
    to_light, share = unit(place - points), 1 / ((place - points) ** 2).sum(-1, keepdims=True)
    if kind == "directional":
        to_light, share = pose[:3, 2] + 0 * points, 1
    if kind == "spot":
        share *= np.clip((to_light @ pose[:3, 2:3] - np.cos(0.6)) / (np.cos(0.2) - np.cos(0.6)), 0, 1) ** 2
    light = cook_torrance(unit((0, 0, 2) - points), to_light, color, metallic, roughness) * share * tint * 2
    expected = 255 * np.clip(light + 0.05 * np.array(color), 0, 1) ** (1 / 2.2)
    assert abs(draw(scene)[0] - expected).max() < 2.5


def test_only_the_four_nearest_lights_of_a_kind_count():
    def lit_from(*heights):
        scene = stage(square(paint([1.0] * 3, metallicFactor=0)))
        for height in heights:
            scene.add(pr.PointLight(intensity=height**2 / 4), pose=translation_matrix((0, 0, height)))
        return draw(scene)[0].astype(int)

    assert abs(lit_from(5, 1, 2, 3, 4) - lit_from(1, 2, 3, 4)).max() <= 1
    assert (lit_from(1, 2, 3, 4) - lit_from(1, 2, 3)).min() > 5


def test_textures_are_upright_and_decoded_after_filtering():
    image = np.zeros((2, 2, 3), np.uint8)
    image[0] = 255
    scene = stage(square(paint([1.0] * 3, baseColorTexture=image)), ambient_light=1.0)
    stored = np.interp(np.arange(10, 30) + 0.5, [10, 30], [1, 0])
    linear = np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    assert abs(draw(scene)[0][10:30, 5, 0] - 255 * linear ** (1 / 2.2)).max() < 1.5
    assert abs(draw(scene, RenderFlags.FLAT)[0][10:30, 5, 0] - 255 * stored).max() < 1.5


@pytest.mark.parametrize(
    "wrap, row",
    [
        (GLTF.REPEAT, [0, 200, 0, 200]),
        (GLTF.CLAMP_TO_EDGE, [0, 200, 200, 200]),
        (GLTF.MIRRORED_REPEAT, [0, 200, 200, 0]),
    ],
)
def test_samplers(wrap, row):
    sampler = pr.Sampler(magFilter=GLTF.NEAREST, wrapS=wrap)
    texture = pr.Texture(source=np.array([[0, 200]]), source_channels="RGB", sampler=sampler)
    scene = stage(square(paint([1.0] * 3, baseColorTexture=texture), uvs=UVS * 2))
    assert draw(scene, RenderFlags.FLAT)[0][7, :, 0].tolist() == np.repeat(row, 10).tolist()


def test_maps_act_as_their_factors():
    def picture(**material):
        return draw(stage(square(paint([0.5] * 3, **material)), pr.PointLight(), pr.DirectionalLight()))[0].astype(int)

    packed = np.full((4, 4, 3), (9, 102, 51), np.uint8)
    assert abs(picture(metallicRoughnessTexture=packed) - picture(roughnessFactor=0.4, metallicFactor=0.2)).max() <= 1
    dark = picture(occlusionTexture=np.zeros((2, 2)), emissiveFactor=[0.5, 0.5, 0.5], emissiveTexture=np.ones((1, 1)))
    assert (dark == round(255 * 0.25 ** (1 / 2.2))).all()


def test_a_normal_map_tilts_toward_u_and_v():
    def picture(mesh):
        scene = stage(mesh)
        scene.add(pr.DirectionalLight(intensity=2), pose=euler_matrix(-0.6, 0.3, 0))
        return draw(scene)[0].astype(int)

    stored = np.array([160, 200, 220], np.uint8)
    tilted = square(paint([0.7] * 3, metallicFactor=0))
    tilted.primitives[0].normals = [stored / 127.5 - 1] * 4
    mapped = square(paint([0.7] * 3, metallicFactor=0, normalTexture=np.tile(stored, (2, 2, 1))))
    assert abs(picture(mapped) - picture(tilted)).max() <= 1


def test_blending_is_of_encoded_values_from_far_to_near():
    scene = stage(bg_color=[0.0, 0.0, 1.0], ambient_light=1.0)
    scene.add(square(paint([1.0, 0, 0, 0.5], alphaMode="BLEND")), pose=translation_matrix((0, 0, 0.5)))
    scene.add(square(paint([0, 1.0, 0, 0.5], alphaMode="BLEND")))
    color, depth = draw(scene, RenderFlags.RGBA)
    assert abs(color[20, 20] - 255 * np.array([0.5, 0.25, 0.25, 0.625])).max() < 1.5
    assert depth[20, 20] == pytest.approx(1.5)


def test_vertex_colours_multiply_undecoded():
    scene = stage(square(paint([1.0] * 3), color_0=[51, 102, 204]), ambient_light=0.5)
    assert abs(draw(scene)[0][9, 9] - 255 * (np.array([0.2, 0.4, 0.8]) / 2) ** (1 / 2.2)).max() < 1


def test_edges_have_four_samples_but_labels_have_one():
    scene = stage(square(paint([1.0] * 3), 0.525), ambient_light=1.0)
    assert draw(scene)[0][20, 8:11, 0].tolist() == [0, 128, 255]
    assert set(np.unique(draw(scene, RenderFlags.SEG, dict.fromkeys(scene.mesh_nodes, 77))[0])) == {0, 77}


def test_labels_leave_out_the_nodes_that_have_none():
    scene = stage(bg_color=[1.0] * 3)
    labelled = scene.add(square(size=0.5))
    scene.add(square(), pose=translation_matrix((0, 0, 1)))
    color, depth = draw(scene, RenderFlags.SEG, {labelled: (1, 128, 254)})
    assert color[20, 20].tolist() == [1, 128, 254] and color[0, 0].tolist() == [0, 0, 0] and depth[0, 0] == 0


@pytest.mark.parametrize("flags", [RenderFlags.NONE, RenderFlags.DEPTH_ONLY])
@pytest.mark.parametrize("zfar", [10, 1e12, None])
def test_depth_is_taken_where_opengl_has_its_first_sample(flags, zfar):
    scene = stage(camera=pr.IntrinsicsCamera(50, 55, 17, 12, zfar=zfar))
    pose = euler_matrix(0.4, 0.5, 0)
    scene.add(square(size=5), pose=pose)
    result = draw(scene, flags, size=(37, 29))
    y, x = np.mgrid[:29, :37]
    rays = np.dstack([(x + 0.375 - 17) / 50, (12 - y - 0.875) / 55, -np.ones_like(x)])
    np.testing.assert_allclose(result if flags else result[1], -2 * pose[2, 2] / (rays @ pose[:3, 2]), rtol=1e-4)


def test_orthographic_depth_is_the_true_one():
    depth = draw(stage(square(size=0.5), camera=pr.OrthographicCamera(1, 1)), RenderFlags.DEPTH_ONLY)
    assert depth[20, 20] == pytest.approx(2, abs=1e-4) and np.count_nonzero(depth) == 400


def test_a_camera_that_sees_behind_itself_still_gives_a_mask():
    class Weak(pr.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.diag([1, 1, -1, 1])

    scene = pr.Scene()
    scene.add(Weak())
    scene.add(square(size=0.5), pose=euler_matrix(0, 0.5, 0))
    row = draw(scene)[1][20]
    assert (row[12:28] > 0).all() and (np.diff(row[12:28]) > 0).all() and row[0] == 0


def test_backs_are_culled_unless_asked_for():
    def covered(flags=RenderFlags.NONE, **material):
        scene = stage()
        scene.add(square(paint(1.0, **material)), pose=euler_matrix(np.pi, 0, 0))
        return np.count_nonzero(draw(scene, flags)[1])

    assert (covered(), covered(RenderFlags.SKIP_CULL_FACES), covered(doubleSided=True)) == (0, 1600, 1600)


@pytest.mark.parametrize(
    "own, flags, is_wire",
    [
        (True, RenderFlags.NONE, True),
        (True, RenderFlags.FLIP_WIREFRAME, False),
        (True, RenderFlags.ALL_SOLID, False),
        (False, RenderFlags.FLIP_WIREFRAME, True),
        (False, RenderFlags.ALL_WIREFRAME, True),
    ],
)
def test_wireframes(own, flags, is_wire):
    depth = draw(stage(square(paint(1.0, wireframe=own), 0.5)), flags)[1]
    assert depth.any() and (depth[15, 15] == 0) == is_wire


def test_points_lines_and_copies():
    assert np.count_nonzero(draw(stage(pr.Mesh.from_points(SQUARE / 2)), point_size=4)[1]) == 4 * 16
    strip, loop = (
        np.count_nonzero(draw(stage(pr.Mesh([pr.Primitive(SQUARE / 2, mode=mode)])))[1])
        for mode in (GLTF.LINE_STRIP, GLTF.LINE_LOOP)
    )
    assert 57 <= strip <= 61 and 77 <= loop <= 81
    copies = square(size=0.25, poses=[translation_matrix((x, 0, 0)) for x in (-0.5, 0.5)])
    assert (draw(stage(copies))[1][20] > 0).tolist() == np.repeat([0, 1, 1, 0, 0, 1, 1, 0], 5).astype(bool).tolist()


@pytest.mark.parametrize(
    "light, flag",
    [(pr.DirectionalLight(), RenderFlags.SHADOWS_DIRECTIONAL), (pr.SpotLight(), RenderFlags.SHADOWS_SPOT)],
)
def test_a_shadow_falls_where_the_rays_are_blocked(light, flag):
    scene = stage(square(paint(1.0, metallicFactor=0)))
    scene.add(square(size=0.2), pose=translation_matrix((1, 0, 1)))
    scene.add(light, pose=translation_matrix((2, 0, 2)) @ euler_matrix(0, np.pi / 4, 0))
    light.intensity = 3
    plain, shaded = (draw(scene, flags)[0][..., 0] for flags in (RenderFlags.NONE, flag))
    half = 4 if isinstance(light, pr.DirectionalLight) else 8
    inside = np.zeros((40, 40), bool)
    inside[20 - half : 20 + half, 20 - half : 20 + half] = True
    assert plain.min() > 20 and not shaded[inside].any() and np.array_equal(shaded[~inside], plain[~inside])


def test_a_scene_has_the_pixels_that_pyrender_gives():
    scene = pr.Scene(bg_color=[51, 102, 153], ambient_light=[0.1] * 3)
    scene.add(pr.Mesh.from_trimesh(trimesh.creation.icosphere(2, 0.6)))
    scene.add(
        pr.Mesh.from_trimesh(trimesh.creation.box((3, 3, 0.1)), smooth=False), pose=translation_matrix((1, 0, -1))
    )
    scene.add(pr.DirectionalLight(intensity=4), pose=euler_matrix(0, -0.7, 0))
    scene.add(pr.PerspectiveCamera(1.0), pose=translation_matrix((0, 0, 2.5)))
    for threads in (1, 3):
        color, depth = draw(scene, RenderFlags.SHADOWS_DIRECTIONAL, size=(48, 32), threads=threads)
        assert (
            abs(color[16, [4, 12, *range(20, 48, 4)], 0].astype(int) - [51, 51, 160, 139, 101, 52, 52, 140, 139]).max()
            <= 1
        )
        np.testing.assert_allclose(depth[16, 4::8], [0.0, 0.0, 1.9645, 1.9912, 3.45, 3.45], atol=1e-3)
