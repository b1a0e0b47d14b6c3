"""The examples, and the snippets of the manual and the README."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from scipy.spatial.transform import Rotation
from shapes import ROCKET, ROOT, SQUARE_FILE

EXAMPLES = ROOT / "python/examples"


def run(name, *arguments, **environment):
    command = [sys.executable, EXAMPLES / name, *arguments]
    options = {"stdout": subprocess.PIPE, "text": True, "timeout": 300}
    return subprocess.run(command, check=True, env=os.environ | environment, **options).stdout


def test_the_overlay_stands_on_its_squares(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from overlay import RVEC, TVEC, K

    run("overlay.py", tmp_path / "overlay.png")
    pixels = np.asarray(Image.open(tmp_path / "overlay.png")).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 75)
    seen = (Rotation.from_rotvec(RVEC).apply([[2, 2, 0], [4, 2, 0], [4, 4, 0], [2, 4, 0], [3, 3, -2.5]]) + TVEC) @ K.T
    x, y = (seen[:, :2] / seen[:, 2:]).T
    found = [columns.min(), columns.max(), rows.min(), rows.max()]
    assert found == pytest.approx([x.min(), x.max(), y.min(), y.max()], abs=2.5)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_reads_the_data_set(tmp_path):
    run("coco.py", tmp_path, "2")
    coco = COCO(tmp_path / "annotations.json")
    assert len(coco.imgs) == 2 and len(coco.anns) > 15
    for image in coco.imgs.values():
        assert Image.open(tmp_path / image["file_name"]).size == (image["width"], image["height"])
        assert sum(map(coco.annToMask, coco.imgToAnns[image["id"]])).max() == 1
    for annotation in coco.anns.values():
        runs = coco.annToRLE(annotation)
        assert (coco_masks.area(runs), coco_masks.toBbox(runs).tolist()) == (annotation["area"], annotation["bbox"])
    assert any(annotation["bbox"] != annotation["amodal_bbox"] for annotation in coco.anns.values())


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_workers_give_the_batches_that_one_process_gives(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from loader import Views, batches

    views = Views(4, batch_size=2)
    for index, batch in enumerate(batches(views, workers=2)):
        assert batch["ids"].any() and all(np.array_equal(batch[name], array) for name, array in views[index].items())
    assert run("loader.py").count("(16, 128, 128, 4)") == 8


def test_ray_makes_the_missing_shards(tmp_path):
    pytest.importorskip("ray")
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory() as home:
        # Without this file Ray asks the clouds' metadata services where it is, even if it reports no usage.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        # The last setting keeps Ray on loopback, on Linux too.
        local = {"HOME": home, "RAY_TMPDIR": home, "RAY_USAGE_STATS_ENABLED": "0"}
        local["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        arguments = "ray_shards.py", tmp_path, "--shards", "3", "--views", "2"
        assert "3 of 3" in run(*arguments, **local)
        first, second, _ = sorted(tmp_path.iterdir())
        stamp, lost = first.stat().st_mtime_ns, dict(np.load(second))
        second.unlink()
        assert "1 of 3" in run(*arguments, **local)
    assert first.stat().st_mtime_ns == stamp and lost["ids"].shape == (2, 256, 256) and lost["ids"].any()
    assert all(np.array_equal(array, lost[name]) for name, array in np.load(second).items())


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_snippets_run(page, tmp_path):
    snippets = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    (tmp_path / "assets").mkdir()
    shutil.copy(ROCKET, tmp_path / "assets")
    shutil.copy(ROCKET, tmp_path / "model.glb")
    shutil.copy(SQUARE_FILE, tmp_path / "square.gltf")
    assert snippets
    subprocess.run([sys.executable, "-W", "error", "-c", "\n".join(snippets)], check=True, cwd=tmp_path)
