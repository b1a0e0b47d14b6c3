"""Each convention, against its own formula."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from shapes import SQUARE_FILE, at, draw, ring, scene_of, square

import rastile
from rastile import Camera

K = np.array([[70.0, 0, 30.3], [0, 64, 21.8], [0, 0, 1]])
RVEC, T, SIZE = np.array([0.3, -0.5, 0.2]), np.array([0.2, -0.1, 6.0]), (64, 48)
R = Rotation.from_rotvec(RVEC).as_matrix()
POINTS = np.random.default_rng(0).uniform(-1, 1, (20, 3))


def test_opencv_projects_as_opencv_does():
    seen = (POINTS @ R.T + T) @ K.T
    expected = np.column_stack([seen[:, :2] / seen[:, 2:], seen[:, 2]])
    for camera in Camera.from_opencv(K, R, T, SIZE), Camera.from_opencv(K, RVEC[:, None], T[:, None], SIZE):
        np.testing.assert_allclose(camera.project(POINTS), expected)
        for mine, given in (camera.K, K), (camera.R, R), (camera.t, T):
            np.testing.assert_allclose(mine, given, atol=1e-12)


def test_pixels_lie_on_their_rays():
    camera = Camera.from_opencv(K, R, T, SIZE)
    depth = draw(scene_of(square()), "depth", camera).depth
    rows, columns = np.nonzero(depth)
    rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(K).T
    points = (rays * depth[rows, columns, None] - T) @ R
    assert len(points) > 300 and abs(points[:, 2]).max() < 1e-3 and abs(points[:, :2]).max() < 1.001
    np.testing.assert_allclose(camera.unproject(depth)[rows, columns], points, atol=1e-9)
    assert np.isnan(camera.unproject(depth)[depth == 0]).all()


def test_the_conventions_agree():
    eye, target, up = np.array([3.0, 1, 4]), np.array([0, 0.5, 0]), (0, 0, 1)
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross(up, back) / np.linalg.norm(np.cross(up, back))
    pose = np.vstack([np.column_stack([right, np.cross(back, right), back, eye]), [0, 0, 0, 1]])
    zoom = 1 / np.tan(np.radians(25))
    projection = [[zoom * 48 / 64, 0, 0, 0], [0, zoom, 0, 0], [0, 0, -101 / 99, -200 / 99], [0, 0, -1, 0]]

    first = Camera.look_at(eye, target, SIZE, up=up, fov=50)
    scene = scene_of(rastile.Mesh(*ring()))
    for camera in (
        Camera.from_opengl(pose, SIZE, fov=50),
        Camera.from_opengl(pose, SIZE, K=first.K),
        Camera.from_matrix(projection, pose, size=SIZE),
        Camera.from_opencv(first.K, first.R, first.t, SIZE),
    ):
        np.testing.assert_allclose(camera.project(POINTS), first.project(POINTS))
        assert (
            np.isclose(draw(scene, "depth", camera).depth, draw(scene, "depth", first).depth, atol=1e-3).mean() > 0.998
        )


@pytest.mark.parametrize("planes, depth", [({}, 4), ({"near": 4.5}, 5), ({"far": 4.5}, 4), ({"far": 3}, 0)])
def test_clip_planes(planes, depth):
    scene = scene_of(square())
    scene.add(square(), at(z=1))
    camera = Camera.look_at((0, 0, 5), (0, 0, 0), 8, **planes)
    assert draw(scene, "depth", camera).depth[4, 4] == pytest.approx(depth, rel=1e-4)


@pytest.mark.parametrize("ortho", [False, True])
def test_a_fitted_camera_leaves_its_margin(ortho):
    vertices, faces = ring()
    scene = rastile.Scene()
    scene.add(rastile.Mesh(vertices, faces), at(100, 20, -3))
    camera = Camera.fit(scene, (200, 100), azimuth=90, elevation=0, margin=0.1, ortho=ortho)
    rows = camera.project(vertices + (100, 20, -3))[:, 1] + 0.5
    assert (rows.min(), rows.max()) == pytest.approx((10, 90), abs=0.1)
    np.testing.assert_allclose(camera.pose[:3, 2], (1, 0, 0), atol=1e-9)


def test_a_models_camera_moves_with_its_object():
    scene = rastile.Scene()
    camera = scene.add(rastile.load(SQUARE_FILE), at(7)).camera(40, "plan")
    np.testing.assert_allclose(camera.pose, at(7, 0, 5))
    assert np.count_nonzero(draw(scene, "depth", camera).depth) == 400


@pytest.mark.parametrize(
    "mistake, words",
    [
        (lambda: Camera.from_opencv(K, 2 * R, T, SIZE), "rotation"),
        (lambda: Camera.from_opencv(K, -R, T, SIZE), "rotation"),
        (lambda: Camera.from_opencv(K.T, R, T, SIZE), "K must"),
        (lambda: Camera.from_opencv(K, R, [0, np.nan, 0], SIZE), "finite"),
        (lambda: Camera.from_opencv(K, R, T, (0, 10)), "size"),
        (lambda: Camera.from_opencv(K, R, T, (10, 2**40)), "size"),
        (lambda: Camera.from_opengl(at(1, 2, 3).T, SIZE), "last row"),
        (lambda: Camera.from_opengl(np.eye(4), SIZE, fov=40, K=K), "only one"),
        (lambda: Camera.from_opengl(np.eye(4), SIZE, near=2, far=1), "near"),
        (lambda: Camera.look_at((1, 1, 1), (1, 1, 1), SIZE), "apart"),
        (lambda: Camera.look_at((0, 0, 1), (0, 0, 0), SIZE, up=(0, 0, 1)), "line of sight"),
        (lambda: Camera.from_matrix(np.zeros((4, 4)), size=SIZE), "."),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()
