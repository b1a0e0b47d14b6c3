"""Render a data set in shards over Ray. Run it again, and it makes only the shards that are missing.

python ray_shards.py FOLDER                    # on this machine
python ray_shards.py FOLDER --address auto     # on a cluster; FOLDER must be on storage that all share
"""

import argparse
import os
import uuid
from pathlib import Path

import clutter
import numpy as np
import ray

import rastile


def render_shard(scene: rastile.Scene, cameras: list[rastile.Camera], path: Path) -> Path:
    """Write one shard. It gets its name only when it is whole, so a killed task leaves nothing to mislead."""
    frames = rastile.Renderer(threads=1).render_many(scene, cameras, ["color", "depth", "ids"], shadows=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    with partial.open("wb") as file:
        poses = {name: [getattr(camera, name) for camera in cameras] for name in ("K", "R", "t")}
        np.savez_compressed(file, allow_pickle=False, **frames.arrays, **poses)
    return partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--views", type=int, default=32, help="pictures in each shard")
    parser.add_argument("--address", default="local", help="a cluster: auto, or ray://HOST:10001")
    options = parser.parse_args()

    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    paths = {shard: folder / f"shard-{shard:05}.npz" for shard in range(options.shards)}
    missing = {shard: path for shard, path in paths.items() if not path.exists()}
    print(f"{len(missing)} of {len(paths)} shards to make")
    if not missing:
        return

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if options.address == "local":
        ray.init("local", include_dashboard=False, object_store_memory=200 << 20)
    else:
        ray.init(options.address)
    # Scenes and cameras are pickled with all their content, so the workers need no file and no module of ours.
    task = ray.remote(render_shard)
    running = [
        task.remote(clutter.table(shard), clutter.cameras(shard, options.views, (256, 256)), path)
        for shard, path in missing.items()
    ]
    while running:
        (done,), running = ray.wait(running)
        print("wrote", ray.get(done))


if __name__ == "__main__":
    main()
