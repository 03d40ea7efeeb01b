"""Linear pieces against regioncam, and films of the surface against matplotlib's mplot3d."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np
import regioncam
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import mlpviz as mv
from benchmarks.drawing import FPS, ours
from benchmarks.measuring import Row, faster, medians, timed
from mlpviz.export.video import H264

SQUARES = 84  # Along each side of the mesh, as in our own film.
COLORS = np.array([(0.98, 0.66, 0.45), (0.53, 0.78, 0.98)])


def random_network(depth: int, width: int) -> mv.Network:
    rng, sizes = np.random.default_rng(0), [2, *[width] * depth, 1]
    weights = [rng.normal(0, (2 / shape[0]) ** 0.5, shape) for shape in pairwise(sizes)]
    biases = [rng.normal(0, 0.3, size) for size in sizes[1:]]
    return mv.Network(weights, biases, [*["relu"] * depth, "linear"])


def our_polygons(network: mv.Network) -> list[Any]:
    return network.regions((-1, 1, -1, 1)).polygons


def their_polygons(layers: list[tuple[Any, Any]]) -> list[Any]:
    regions = regioncam.Regioncam(1.0)
    for weights, biases in layers:
        regions.linear(weights, biases)
        regions.relu()
    places = regions.vertex_inputs
    return [places[face.vertex_ids] for face in regions.faces]


def in_mplot3d(run: mv.Run, path: Path) -> None:
    """A lit surface with its boundary, over regions and points. The axes and points are kept."""
    figure = Figure((10.8, 10.8), 100)
    canvas: Any = FigureCanvasAgg(figure)
    ax: Any = figure.add_axes((0, 0, 1, 0.92), projection="3d")
    X, networks = run.data.X, run.require_weights("A surface")
    u, v = np.meshgrid(*np.linspace(X.min(axis=0), X.max(axis=0), SQUARES + 1).T)

    def heights(network: mv.Network) -> Any:
        return network.forward(np.column_stack([u.ravel(), v.ravel()])).sums[-1].reshape(u.shape)

    reach = np.abs(heights(networks[-1])).max()
    floor, title = -3 * reach, figure.text(0.02, 0.96, "", size=20)
    ax.set(zlim=(floor, reach), xlabel="x1", ylabel="x2", zlabel="score")
    ax.scatter(*X.T, floor, c=0.7 * COLORS[run.data.y], depthshade=False)
    with imageio.get_writer(path, fps=FPS, **H264.imageio_options()) as writer:
        for epoch, network in zip(run.epochs, networks, strict=True):
            z = heights(network)
            moving = [
                ax.plot_surface(u, v, z, rstride=1, cstride=1, facecolors=COLORS[1 * (z > 0)]),
                ax.contour(u, v, z, [0], colors="k"),
                ax.contourf(u, v, z, [-1e9, 0, 1e9], colors=COLORS, offset=floor),
            ]
            title.set_text(f"epoch {epoch}")
            canvas.draw()
            writer.append_data(np.array(canvas.buffer_rgba())[..., :3])
            for artist in moving:
                artist.remove()


def measure(folder: Path) -> Iterator[Row]:
    for depth, width in ((3, 16), (3, 64), (5, 64)):
        network = random_network(depth, width)
        pairs = zip(network.weights[:-1], network.biases, strict=False)
        layers = [(w.astype(np.float32), b.astype(np.float32)) for w, b in pairs]
        works: list[Callable[[], list[Any]]] = [
            partial(our_polygons, network),
            partial(their_polygons, layers),
        ]
        count, their_count = (len(work()) for work in works)
        fast, slow = medians(works, 101 if width == 16 else 9)
        yield faster(
            f"{count:,} pieces of {depth} × {width} ReLUs",
            fast,
            slow,
            f"regioncam ({their_count:,})",
            4,
        )

    video = folder / "film.mp4"
    for kind, run in {
        "smooth": mv.train(mv.datasets.load("moons")),
        "ReLU": mv.train(mv.datasets.load("circles"), hidden=[5], activation="relu"),
    }.items():
        ours(run.thinned(frames=2), video, panels="surface")
        (fast,) = medians([partial(ours, run, video, panels="surface")])
        slow = timed(partial(in_mplot3d, run, video))
        yield faster(f"A {kind} surface, 1080 × 1080, {len(run)} frames", fast, slow, "mplot3d", 5)
