"""Render batches for training, in forked workers.

    python loader.py

`Views` is all that PyTorch asks of a data set: `DataLoader(Views(1000), batch_size=None, num_workers=4)` works as
the pool below does.
"""

import multiprocessing
from collections.abc import Iterator
from typing import Any

import clutter
from numpy.typing import NDArray

import rastile

Batch = dict[str, NDArray[Any]]


class Views:
    """Each item is a batch: one scene from several cameras."""

    def __init__(self, batches: int, batch_size: int = 16) -> None:
        self.batches, self.batch_size = batches, batch_size
        # The workers use all the cores between them, so each draws on its own thread.
        self.renderer = rastile.Renderer(threads=1, background="#808080")

    def __len__(self) -> int:
        return self.batches

    def __getitem__(self, index: int) -> Batch:
        cameras = clutter.cameras(index, self.batch_size, (128, 128))
        return self.renderer.render_many(clutter.table(index), cameras, ["color", "depth", "ids"]).arrays


def batches(views: Views, workers: int) -> Iterator[Batch]:
    # After one batch the sky and the meshes are prepared, and every worker inherits them.
    yield views[0]
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        yield from pool.imap(views.__getitem__, range(1, len(views)))


if __name__ == "__main__":
    for step, batch in enumerate(batches(Views(8), workers=2)):
        print(f"step {step}: colour {batch['color'].shape}, {(batch['ids'] > 0).mean():.0%} covered")
