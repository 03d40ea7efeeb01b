"""Logged arrays: a film of points against celluloid, its memory, and the cost of a call."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import imageio_ffmpeg
import matplotlib
import numpy as np
from celluloid import Camera
from matplotlib.figure import Figure

import mlpviz as mv
from benchmarks.measuring import MLPVIZ, Row, faster, medians, process, within
from mlpviz.base.arrays import Array

_POINTS, _CALLS = 1000, 5_000


def measure(folder: Path) -> Iterator[Row]:
    run, classes = _run(120), np.arange(_POINTS) % 10
    for work, color in (("1,000 points", None), ("The same in ten colours", classes)):
        films = [partial(_with_mlpviz, run, color), partial(_with_celluloid, run, color)]
        ours, theirs = medians([partial(film, folder / "points.mp4") for film in films])
        yield faster(work, ours, theirs, "celluloid", 5)

    peaks = []
    for frames in (120, 1200):
        _run(frames).save(folder / "points.npz")
        command = [*MLPVIZ, "render", "points.npz", "--fps", 30, "-o", "points.mp4"]
        peaks.append(process(command, folder).peak_megabytes)
    few, many = peaks
    texts = f"{many:.0f} MB", f"120 frames: {few:.0f} MB", f"{many / few:.2f} × as much"
    yield Row("1,200 frames of points, peak memory", *texts, "at most 1.2 ×", many <= 1.2 * few)

    calls, steps = (seconds / _CALLS for seconds in medians([_calls, _steps]))
    yield within("A call that takes no snapshot", calls, steps, "a PyTorch step, 2-16-1", 0.05)


def _run(frames: int) -> mv.Run:
    """Noise that moves onto a ring."""
    noise, times = np.random.default_rng(0).normal(size=(_POINTS, 2)), np.linspace(0, 1, frames)
    ring = 2 * noise / np.linalg.norm(noise, axis=1, keepdims=True)
    return mv.Run.from_arrays(
        times, "t", x=[(noise + t * (ring - noise)).astype("f4") for t in times]
    )


def _with_mlpviz(run: mv.Run, color: Array | None, path: Path) -> None:
    scene = mv.Scene(run, panels=[mv.panels.Points("x", color=color)])
    scene.save(path, fps=30, hold=0, quiet=True)


def _with_celluloid(run: mv.Run, color: Array | None, path: Path) -> None:
    """As celluloid's own examples do it: draw each frame's artists, snap, and save."""
    figure = Figure((10.8, 10.8), dpi=100)
    ax, camera = figure.add_subplot(title="x", aspect="equal"), Camera(figure)
    for step, points in enumerate(run.arrays["x"]):
        ax.scatter(points[:, 0], points[:, 1], s=20, c="C0" if color is None else color)
        ax.text(0.02, 0.02, f"step {step}", transform=ax.transAxes)
        camera.snap()
    with matplotlib.rc_context({"animation.ffmpeg_path": imageio_ffmpeg.get_ffmpeg_exe()}):
        camera.animate().save(path, fps=30)


def _calls() -> None:
    """Each has a number, an array of 1,000 points and a function."""
    import torch

    recorder, points = mv.Recorder(every=10 * _CALLS), torch.zeros(_POINTS, 2, requires_grad=True)
    for step in range(_CALLS):
        recorder(step, loss=0.5, points=points, doubled=lambda: 2 * points)


def _steps() -> None:
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
    optimizer, X = torch.optim.Adam(model.parameters()), torch.randn(32, 2)
    for _ in range(_CALLS):
        optimizer.zero_grad()
        model(X).square().mean().backward()
        optimizer.step()
