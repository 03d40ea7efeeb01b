"""The first tutorial's job done by hand: a lean NumPy loop, then celluloid. Run it as a script."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

START = Path(__file__).parents[2] / "gallery" / "weights" / "pets-start.json"


def lean_loop(X: Any, y: Any, epochs: int, every: int = 50, rate: float = 0.001) -> list[list[Any]]:
    """2-3-1 with sigmoids, one row for each step. Gives the snapshots."""
    start = json.loads(START.read_text())
    W1, w2 = np.array(start["weights"][0]), np.array(start["weights"][1])[:, 0]
    b1, b2 = np.zeros(3), 0.0
    snapshots = [[W1.copy(), b1.copy(), w2.copy(), b2]]
    rows = list(zip(X, X[:, :, None], y.tolist(), strict=True))
    for epoch in range(1, epochs + 1):
        for x, column, target in rows:
            hidden = 1 / (1 + np.exp(-(x @ W1 + b1)))
            step = rate * (1 / (1 + np.exp(-(hidden @ w2 + b2))) - target)
            blame = step * w2 * hidden * (1 - hidden)
            w2 -= step * hidden
            b2 -= step
            W1 -= column * blame
            b1 -= blame
        if epoch % every == 0:
            snapshots.append([W1.copy(), b1.copy(), w2.copy(), b2])
    return snapshots


def film(X: Any, y: Any, snapshots: list[list[Any]], path: str) -> None:
    import imageio_ffmpeg
    import matplotlib
    from celluloid import Camera
    from matplotlib.figure import Figure

    matplotlib.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
    figure = Figure((10.8, 10.8), dpi=100)
    grid, camera = figure.add_gridspec(3, 3), Camera(figure)
    top, *below = (figure.add_subplot(cell) for cell in (grid[:2], *(grid[2, k] for k in range(3))))
    across, up = np.meshgrid(np.linspace(-6, 6, 200), np.linspace(-6, 6, 200))
    for count, (W1, b1, w2, b2) in enumerate(snapshots):
        sums = np.dstack([across, up]) @ W1 + b1
        top.contourf(across, up, 1 / (1 + np.exp(-sums)) @ w2 + b2, [-99, 0, 99], alpha=0.3)
        top.text(-5.5, 5, f"epoch {50 * count}")
        for unit, ax in enumerate(below):
            ax.contour(across, up, sums[..., unit], [0])
        for ax in (top, *below):
            ax.scatter(X[:, 0], X[:, 1], c=y, s=8)
        camera.snap()
    camera.animate().save(path, writer="ffmpeg", fps=7)


if __name__ == "__main__":
    from sklearn.datasets import make_classification

    shape = {"n_redundant": 0, "weights": [0.5, 0.5], "flip_y": 0, "class_sep": 1.8}
    points, labels = make_classification(1000, 2, random_state=580, **shape)
    order = np.random.RandomState(10).permutation(1000)[:900]
    film(points[order], labels[order], lean_loop(points[order], labels[order], 2000), sys.argv[1])
