#!/usr/bin/env python3
"""Whole-process benchmarks of `rastile render`, on any model. They need Linux.

views:  100 views at 512x512 with depth, beside one F3D process that writes the colour images alone.
        F3D's Python module (`pip install f3d`) must be able to start EGL.
memory: the peak memory of a batch of 100 models and of one of 1,000.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VIEWS = 100


def f3d_turntable(model: str, folder: str) -> None:
    import f3d

    engine = f3d.Engine.create_egl()
    engine.window.size = 512, 512
    engine.scene.add(model)
    for view in range(VIEWS):
        engine.window.render_to_image().save(f"{folder}/{view}.png")
        engine.window.camera.azimuth(360 / VIEWS)


def run(parts: Sequence[object]) -> tuple[float, float, float]:
    """Return the seconds, processor seconds and peak MiB of a command that writes into `{out}`."""
    with tempfile.TemporaryDirectory() as out:
        command = [str(part).replace("{out}", out) for part in parts]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status:
            sys.exit(f"failed: {command}")
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def views(options: argparse.Namespace) -> None:
    commands = {
        "rastile": [options.rastile, "render", options.model, "--size", 512, "--turntable", VIEWS,
                    "-o", "{out}/{frame}.png", "--depth", "{out}/{frame}.npy"],
        "F3D": [sys.executable, __file__, "f3d", options.model, "--into", "{out}"],
    }
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(options.rounds)]
    best = {name: min(results[name] for results in rounds) for name in commands}
    for name, (seconds, processor, mib) in best.items():
        print(f"{name:8} {seconds:6.2f} s  {processor:6.2f} s of processor  {mib:5.0f} MiB")
    print(f"{best['F3D'][0] / best['rastile'][0]:.1f}x F3D")


def memory(options: argparse.Namespace) -> None:
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            for side_file in options.model.parent.iterdir():
                Path(folder, side_file.name).symlink_to(side_file.resolve())
            copies = [Path(folder, f"copy-{index}{options.model.suffix}") for index in range(count)]
            for copy in copies:
                copy.symlink_to(options.model.resolve())
            seconds, _, mib = run([options.rastile, "render", *copies, "--size", 256, "-o", "{out}/{name}.png"])
        print(f"{count:5} models  {seconds:6.2f} s  {mib:5.1f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    jobs: dict[str, Callable[[argparse.Namespace], None]] = {
        "views": views, "memory": memory, "f3d": lambda given: f3d_turntable(str(given.model), given.into)}
    parser.add_argument("job", choices=jobs, metavar="views|memory")
    parser.add_argument("model", type=Path, nargs="?", default=ROOT / "assets/rocket.glb")
    parser.add_argument("--rastile", default=ROOT / "target/release/rastile", help="the program to measure")
    parser.add_argument("--rounds", type=int, default=3, help="of `views`; the best counts")
    parser.add_argument("--into", help=argparse.SUPPRESS)
    options = parser.parse_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()
