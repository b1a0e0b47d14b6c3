"""Lay a mesh over a photograph, with the camera that OpenCV found for it.

    python overlay.py overlay.png

The photograph here is computed, so that the example needs no file: it shows a chessboard in the plane z = 0. With
a real one, take K from `cv2.calibrateCamera` and `rvec` and `tvec` from `cv2.solvePnP`, and `cv2.undistort` it.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import rastile

SIZE = (640, 480)
K = np.array([[700.0, 0, 322.4], [0, 700, 236.8], [0, 0, 1]])
RVEC, TVEC = np.array([-0.9, 0.35, 0.25]), np.array([-2.6, -1.9, 14.0])


def photograph(camera: rastile.Camera) -> NDArray[np.uint8]:
    """Return a picture of 8×6 squares on a table, through the homography K [r1 r2 t]."""
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]]
    homography = K @ np.column_stack([camera.R[:, :2], TVEC])
    x, y, w = np.tensordot(np.linalg.inv(homography), [columns, rows, np.ones_like(rows)], 1)
    x, y = np.floor(x / w), np.floor(y / w)
    board = np.where((x + y) % 2, 235, 40)[..., None]
    is_board = (x >= 0) & (x < 8) & (y >= 0) & (y < 6)
    return np.where(is_board[..., None], board, [150, 115, 80]).astype(np.uint8)


def main(path: str) -> None:
    camera = rastile.Camera.from_opencv(K, RVEC, TVEC, size=SIZE)

    # A pyramid on four squares. OpenCV's z points into the board.
    corners = np.array([[2, 2, 0], [4, 2, 0], [4, 4, 0], [2, 4, 0], [3, 3, -2.5]])
    pyramid = rastile.Mesh(corners, [[1, 0, 4], [2, 1, 4], [3, 2, 4], [0, 3, 4]])
    scene = rastile.Scene()
    scene.add(pyramid, material=rastile.Material("#ff7a1a"))
    scene.add(rastile.Light.directional((-1, -1, 1), lux=2))

    rastile.Renderer().render(scene, camera, background=photograph(camera)).save(path)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "overlay.png")
