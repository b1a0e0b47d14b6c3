"""The command that the package installs, and `rastile.render`."""

import importlib.metadata
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from shapes import ROCKET, SQUARE_FILE

import rastile


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "rastile", *map(str, arguments)], capture_output=True, text=True, check=False
    )


def test_the_command_has_its_version_and_its_exit_statuses(tmp_path):
    assert command("--version").stdout.split() == ["rastile", rastile.__version__]
    assert command("info", tmp_path / "nothing.glb").returncode == 1
    assert command("render", "--no-such-flag").returncode == 2
    (script,) = importlib.metadata.distribution("rastile").entry_points
    assert (script.name, script.load().__name__) == ("rastile", "main")


@pytest.mark.parametrize(
    "options, flags",
    [
        ({}, ""),
        (
            {"eye": (-1, 2.5, 3), "background": "transparent", "supersample": 2, "mipmaps": False, "shadows": True},
            "--eye -1,2.5,3 --background transparent --supersample 2 --no-mipmaps --shadows",
        ),
        (
            {"background": (0, 51, 255), "ortho": True, "floor": False, "fov": None, "skybox": "outdoors"},
            "--background #03f --ortho --skybox outdoors",
        ),
    ],
)
def test_render_gives_what_the_command_gives(tmp_path, options, flags):
    files = ["-o", tmp_path / "color.png", "--depth", tmp_path / "depth.npy", "--ids", tmp_path / "ids.npy"]
    assert command("render", ROCKET, "--size", "64x48", *files, *flags.split()).returncode == 0
    frame = rastile.render(ROCKET, ["color", "depth", "ids", "node_ids"], size=(64, 48), **options)
    np.testing.assert_array_equal(frame.ids, frame.node_ids)
    np.testing.assert_array_equal(frame.color, Image.open(tmp_path / "color.png").convert("RGBA"))
    for name in "depth", "ids":
        np.testing.assert_array_equal(frame.arrays[name], np.load(tmp_path / f"{name}.npy"), strict=True)


def test_several_views_are_stacked_in_order():
    frames = rastile.render(SQUARE_FILE, "depth", size=32, eye=(2, 0, 12), target=(2, 0, 0), frames=12)
    lefts = [np.nonzero(frame.depth)[1].min() for frame in frames]
    assert len(lefts) == 12 and (np.diff(lefts) > 0).all()


def test_a_name_stays_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "--embedded", "-", "a {frame} b.gltf":
        shutil.copy(SQUARE_FILE, name)
        red, green, _, _ = rastile.render(name, size=9, shading="unlit").color[4, 4]
        assert red > 200 and green < 80


def test_trouble_is_raised_or_warned_of_and_never_printed(tmp_path, capfd):
    with pytest.raises(FileNotFoundError, match="nothing.glb"):
        rastile.render(tmp_path / "nothing.glb")
    with pytest.raises(FileNotFoundError, match="sky.hdr"):
        rastile.render(ROCKET, skybox=tmp_path / "sky.hdr")
    with pytest.raises(TypeError, match="shadow"):
        rastile.render(ROCKET, shadow=True)
    with pytest.raises(TypeError, match="Frame.save"):
        rastile.render(ROCKET, output="picture.png")
    with pytest.raises(ValueError, match="180"):
        rastile.render(ROCKET, fov=200)
    with pytest.warns(rastile.InputWarning, match="no animation"):
        rastile.render(size=8, frames=2)
    assert capfd.readouterr() == ("", "")
