#!/usr/bin/env python3
"""rastile beside Mesa llvmpipe and F3D, on your own glTF model. It needs Linux and Mesa's EGL.

frames:    the median frame at 1080p, as the eye circles the target. llvmpipe gets the better of
           two modes, with and without a depth prepass.
thumbnail: one 512x512 picture as a whole process, less the start of Python for F3D.

pip install moderngl numpy pillow scipy trimesh opencv-python-headless f3d
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOFTWARE_GL = {**os.environ, "EGL_PLATFORM": "surfaceless", "LIBGL_ALWAYS_SOFTWARE": "1"}
F3D = """
import sys, f3d
engine = f3d.Engine.create_egl()
engine.window.size = 512, 512
engine.scene.add(sys.argv[1])
engine.window.render_to_image().save(sys.argv[2])
"""


def output_of(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, env=SOFTWARE_GL).stdout


def median_ms(*command: object) -> float:
    return float(json.loads(output_of(*command))["runs"][0]["median_ms"])


def seconds(*command: object) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def frames(options: argparse.Namespace) -> None:
    scene = [options.model, "--skybox", options.skybox, f"--eye={options.eye}", f"--target={options.target}",
             "--fov", options.fov, "--aa", options.aa, "--size", "1920x1080", "--frames", 12,
             "--threads", options.threads]
    ours, theirs = [], []
    for mode in [[], ["--prepass"]] * options.rounds:
        ours.append(median_ms(options.rastile, "bench", *scene, "--background", "skybox", "--json"))
        theirs.append(median_ms(sys.executable, HERE / "llvmpipe.py", *scene, *mode))
    print(f"frames     rastile {min(ours):.2f} ms, llvmpipe {min(theirs):.2f} ms: {min(theirs) / min(ours):.1f}x")


def thumbnail(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "picture.png")
        commands: list[list[object]] = [
            [options.rastile, "render", options.model, "--size", "512x512", "-o", picture],
            [sys.executable, "-c", F3D, options.model, picture],
            [sys.executable, "-c", ""]]
        ours, theirs, python = (min(seconds(*command) for _ in range(options.rounds + 1)) for command in commands)
    print(f"thumbnail  rastile {ours:.3f} s, F3D {theirs - python:.3f} s: {(theirs - python) / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--eye", required=True, metavar="X,Y,Z")
    parser.add_argument("--target", default="0,0,0", metavar="X,Y,Z")
    parser.add_argument("--fov", type=float, default=45)
    parser.add_argument("--aa", choices=["none", "msaa4"], default="none")
    parser.add_argument("--skybox", default=HERE.parent / "assets/outdoors.hdr", help="a Radiance panorama")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3, help="the best counts")
    parser.add_argument("--rastile", default=HERE.parent / "target/release/rastile", help="the program to measure")
    options = parser.parse_args()
    frames(options)
    thumbnail(options)


if __name__ == "__main__":
    main()
