"""Threads, forks and Ctrl-C. Each program runs in a process of its own, so that a hang is only a failure."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import rastile, rastile.pyrender as pyrender

points = np.random.default_rng(0).normal(size=(900, 3))
mesh, scene = rastile.Mesh(points, np.arange(900).reshape(-1, 3)), rastile.Scene()
thing, camera = scene.add(mesh), rastile.Camera.look_at((0, 0, 9), (0, 0, 0), 130)
theirs = pyrender.Scene(ambient_light=0.5)
theirs.add(pyrender.Mesh([pyrender.Primitive(points - (0, 0, 9))]))
theirs.add(pyrender.PerspectiveCamera(1))
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def run(program, **variables):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables
    arguments = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    subprocess.run(arguments, check=True, timeout=120, env=environment, cwd=Path(__file__).parents[2])


@on_linux
def test_one_thread_starts_none_and_renderers_share_the_rest():
    run("""
        def threads():
            return len(os.listdir("/proc/self/task"))

        before = threads()
        scene.add(rastile.load("assets/rocket.glb", threads=1))
        rastile.Renderer(threads=1).render_many(scene, [camera] * 3, shadows=True)
        pyrender.OffscreenRenderer(99, 99, threads=1).render(theirs)
        assert threads() == before
        renderers = [rastile.Renderer(threads=3) for _ in range(5)]
        for renderer in renderers:
            renderer.render(scene, camera)
        assert before < threads() <= before + 3
    """)


@on_linux
def test_one_thread_starts_none_even_for_a_moment():
    # No thread can start, since there is no room for its stack.
    run(
        """
        rastile.Renderer(threads=1).render(scene, camera, ao=True, floor=True)
        rastile.load("assets/rocket.glb", untrusted=True)
        rastile.render("assets/rocket.glb", size=32, turntable=2, untrusted=True)
        pyrender.OffscreenRenderer(99, 99).render(theirs)
        try:
            rastile.Renderer(threads=2).render(scene, camera)
        except RuntimeError:
            sys.exit()
        sys.exit("a thread did start, so this proves nothing")
        """,
        RASTILE_THREADS="1",
        RUST_MIN_STACK=str(2**60),
    )


@on_linux
@pytest.mark.parametrize("delay", [0, 0.002, 0.01])
def test_a_fork_during_the_first_picture_finds_no_table_half_made(delay):
    run(f"""
        def first_picture():
            cloth = rastile.Material(sheen_color=0.5, textures={{"base_color": np.full((8, 8, 3), 0.5)}})
            own = rastile.Scene(rastile.Sky.uniform())
            own.add(rastile.Mesh(points, mesh.faces, uvs=points[:, :2], material=cloth))
            return rastile.Renderer(threads=2).render(own, camera).color

        (drawing := threading.Thread(target=first_picture)).start()
        time.sleep({delay})
        children = []
        while not children or drawing.is_alive() and len(children) < 8:
            if (child := os.fork()) == 0:
                signal.alarm(30)
                os._exit(0 if first_picture().std() > 3 else 1)
            children.append(child)
        assert all(os.waitpid(child, 0)[1] == 0 for child in children)
    """)


@on_linux
def test_a_child_draws_with_the_very_renderer_that_was_busy_at_the_fork():
    run("""
        renderer, offscreen = rastile.Renderer(threads=2), pyrender.OffscreenRenderer(130, 130, threads=2)
        expected = renderer.render(scene, camera).color, offscreen.render(theirs)[0]

        def both():
            return renderer.render(scene, camera).color, offscreen.render(theirs)[0]

        def keep_drawing():
            while True:
                both()

        for _ in range(2):
            threading.Thread(target=keep_drawing, daemon=True).start()
        for _ in range(12):
            if (child := os.fork()) == 0:
                signal.alarm(60)
                is_right = all(map(np.array_equal, both(), expected))
                del renderer, offscreen
                os._exit(0 if is_right and len(os.listdir("/proc/self/task")) > 1 else 1)
            assert os.waitpid(child, 0)[1] == 0
    """)


def test_a_scene_may_be_edited_while_it_is_drawn():
    run("""
        poses, renderer, done = [np.eye(4), np.diag([2.0, 2, 2, 1])], rastile.Renderer(2), threading.Event()
        wholes = []
        for thing.pose in poses:
            wholes.append(renderer.render(scene, camera, "depth").depth)

        def keep_editing():
            while not done.wait(0.0005):
                poses.reverse()
                thing.pose = poses[0]

        threading.Thread(target=keep_editing, daemon=True).start()
        for _ in range(20):
            depths = renderer.render_many(scene, [camera] * 8, "depth").depth
            assert any((depths == whole).all() for whole in wholes)
        done.set()
    """)


@pytest.mark.parametrize(
    "call",
    [
        "rastile.load('assets/rocket.glb')",
        "rastile.render(size=64)",
        "rastile.Renderer().render(scene, camera)",
        "pyrender.OffscreenRenderer(999, 999).render(theirs)",
    ],
)
def test_other_threads_run_meanwhile(call):
    # With so long a turn, the other thread runs only if this one lets go of the interpreter's lock.
    run(f"""
        sys.setswitchinterval(1000)
        is_calling, seen = False, threading.Event()

        def watch():
            while not is_calling:
                time.sleep(0.0001)
            seen.set()

        threading.Thread(target=watch, daemon=True).start()
        is_calling = True
        for _ in range(50):
            {call}
            if seen.is_set():
                break
        assert seen.is_set()
    """)


def test_ctrl_c_stops_many_cameras():
    run("""
        import _thread

        colors, renderer = np.zeros((4000, 130, 130, 4), np.uint8), rastile.Renderer(1)

        def interrupt():
            while not colors[0].any():
                time.sleep(0.001)
            _thread.interrupt_main()

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            renderer.render_many(scene, [camera] * len(colors), out={"color": colors})
        except KeyboardInterrupt:
            pass
        assert not colors[-1].any()
        assert np.array_equal(renderer.render(scene, camera).color, colors[0])
    """)
