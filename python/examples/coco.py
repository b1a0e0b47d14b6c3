"""Write a small data set of cluttered scenes, with masks and boxes as COCO JSON.

python coco.py FOLDER [PICTURES]
"""

import json
import sys
from pathlib import Path
from typing import Any

import clutter
import numpy as np

import rastile

WIDTH, HEIGHT = 640, 480


def run_lengths(mask: rastile.Mask) -> dict[str, Any]:
    """Return COCO's uncompressed RLE: the lengths of the runs down the columns, starting with one outside."""
    pixels = mask.to_array().ravel(order="F")
    starts = np.flatnonzero(np.diff(pixels, prepend=False))
    return {"size": [HEIGHT, WIDTH], "counts": np.diff([0, *starts, pixels.size]).tolist()}


def main(folder: Path, pictures: int) -> None:
    categories = {name: number for number, name in enumerate(clutter.PROFILES, 1)}
    renderer = rastile.Renderer(shadows=True, floor=True, background="#d8d4cc")
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number in range(1, pictures + 1):
        scene, (camera,) = clutter.table(number), clutter.cameras(number, 1, (WIDTH, HEIGHT))
        name = f"{number:06}.jpg"
        renderer.render(scene, camera).save(folder / name)
        images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
        for masks in renderer.masks(scene, camera):
            if masks.visible_share >= 0.1:
                annotation = {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": categories[str(masks.object.name)],
                    "segmentation": run_lengths(masks.visible),
                    "area": masks.visible.count,
                    "bbox": masks.visible.box,
                    "iscrowd": 0,
                    # These two are not COCO's.
                    "amodal_bbox": masks.amodal.box,
                    "visible_share": masks.visible_share,
                }
                annotations.append(annotation)
    kinds = [{"id": number, "name": name} for name, number in categories.items()]
    content = {"info": {}, "images": images, "annotations": annotations, "categories": kinds}
    (folder / "annotations.json").write_text(json.dumps(content))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 8)
