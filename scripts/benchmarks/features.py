"""Each feature as a command, in Python and in a notebook, on a usual and a ten times larger input.

The work includes the training. Python and the notebook share one live kernel, so they do not count
their imports. Each time is given as a multiple of the default film's, through the same interface.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jupyter_client.manager import KernelManager
from matplotlib import cbook
from PIL import Image

import mlpviz as mv
from benchmarks.measuring import MLPVIZ, Row, duration, medians, process, timed

_MOST_GROWTH = 10


class Feature(NamedTuple):
    """`{n}` stands for the size. `code` gives something that can be saved or shown."""

    work: str
    size: int
    command: str
    code: str
    suffix: str = "mp4"


def _render(work: str, size: int, source: str, hidden: str = "", **picture: str | bool) -> Feature:
    flags = [f"--hidden {hidden}"] if hidden else []
    for name, value in picture.items():
        flags.append(f"--{name.replace('_', '-')} {'' if value is True else value}")
    data = f"mv.read_table('{source}')" if source.endswith(".csv") else f"load('{source}')"
    keywords = "".join(f", {name}={value!r}" for name, value in picture.items())
    code = f"mv.Scene(mv.train({data}, hidden={hidden or None!r}){keywords})"
    return Feature(work, size, " ".join(["render", source, *flags]), code)


_DEFAULT = _render("The default film", 1, "pets")
_FEATURES = [
    _render("A map of {n} rows", 2_000, "map{n}.csv"),
    _render("A table of {n} rows", 2_000, "table{n}.csv"),
    _render("A curve of {n} rows", 2_000, "curve{n}.csv"),
    _render("A layer of {n} neurons", 20, "circles", "{n}"),
    _render("The inside of 2 × {n} neurons", 10, "circles", "{n},{n}", panels="diagram,gradients"),
    _render("A landscape of 2 × {n} neurons", 10, "circles", "{n},{n}", panels="landscape"),
    _render("A surface of {n} neurons", 10, "circles", "{n}", panels="surface"),
    _render("A build-up of {n} neurons", 6, "circles", "{n}", build_up=True),
    _render("A morph of {n} rows", 2_000, "map{n}.csv", "2,2", morph=True),
    Feature(
        "{n} logged points", 2_000, "render points{n}.npz", "mv.Scene(mv.load('points{n}.npz'))"
    ),
    Feature(
        "A comparison on {n} rows",
        2_000,
        "compare map{n}.csv --vary hidden=2 --vary hidden=8",
        "mv.compare(mv.read_table('map{n}.csv'), vary=dict(hidden=[[2], [8]]))",
    ),
    Feature(
        "A sweep of 8 widths × {n} seeds",
        3,
        "sweep circles --vary hidden=1..8 --seeds {n} --clock hidden",
        "mv.sweep(load('circles'), dict(hidden='1..8'), seeds={n}).scene(clock='hidden')",
    ),
    Feature(
        "A step on {n} rows",
        2_000,
        "step map{n}.csv --hidden 3",
        "mv.step(mv.train(mv.read_table('map{n}.csv'), hidden=[3]))",
    ),
    Feature(
        "A playground of {n} rows",
        500,
        "playground map{n}.csv",
        "mv.Playground(mv.read_table('map{n}.csv'))",
        "html",
    ),
    Feature(
        "A photo of {n} pixels",
        6_000,
        "render photo{n}.png",
        "mv.Scene(mv.train(mv.read_image('photo{n}.png')))",
    ),
]


def measure(folder: Path) -> Iterator[Row]:
    for size in (500, 2_000, 5_000, 6_000, 20_000, 60_000):
        _write_inputs(folder, size)
    manager = KernelManager(transport="ipc", ip=str(folder / "kernel"))
    manager.start_kernel(cwd=str(folder))
    kernel = manager.blocking_client()
    kernel.start_channels()

    def run_cell(code: str) -> None:
        reply = kernel.execute_interactive(code, output_hook=lambda message: None)["content"]
        if reply["status"] != "ok":
            raise RuntimeError(f"{code} raised {reply['ename']}: {reply['evalue']}")

    def works(feature: Feature, size: int) -> list[Any]:
        output, code = f"output.{feature.suffix}", feature.code.format(n=size)
        command = [*MLPVIZ, *feature.command.format(n=size).split(), "-o", output]
        cells = f"{code}.save('{output}')", code
        return [partial(process, command, folder), *(partial(run_cell, cell) for cell in cells)]

    try:
        kernel.wait_for_ready()
        run_cell("import mlpviz as mv; load = mv.datasets.load")
        usual = medians(works(_DEFAULT, 1))
        times = ", ".join(map(duration, usual))
        yield Row(f"{_DEFAULT.work}: command, Python, notebook", times, "", "", "", True)
        for feature in _FEATURES:
            works(feature, feature.size)[1]()  # So that its code is compiled and loaded.
            sizes = feature.size, 10 * feature.size
            small, large = (np.array([timed(own) for own in works(feature, n)]) for n in sizes)
            growth = (large / small).max()
            yield Row(
                feature.work.format(n="{:,} and {:,}".format(*sizes)),
                ", ".join(f"{ratio:.1f}" for ratio in small / usual),
                ", ".join(f"{ratio:.1f}" for ratio in large / usual),
                f"{growth:.1f} × as long",
                f"at most {_MOST_GROWTH} ×",
                growth <= _MOST_GROWTH,
            )
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)


def _write_inputs(folder: Path, size: int) -> None:
    rng = np.random.default_rng(size)
    X, noise = rng.uniform(-2, 2, (size, 12)), rng.normal(0, 0.2, size)
    tables = {
        "map": (X[:, :2], X[:, 1] + noise > np.sin(2 * X[:, 0])),
        "table": (X, X @ np.linspace(1, 0.1, 12) + X[:, 0] * X[:, 1] + noise > 0),
        "curve": (X[:, :1], np.cos(2 * X[:, 0]) + noise),
    }
    for name, (features, labels) in tables.items():
        header = ",".join([*(f"f{column}" for column in range(features.shape[1])), "label"])
        rows = np.column_stack([features, labels])
        np.savetxt(folder / f"{name}{size}.csv", rows, "%.5g", ",", header=header, comments="")
    walk = rng.normal(size=(120, min(size, 20_000), 2)).cumsum(axis=0)
    mv.Run.from_arrays(np.arange(120), x=walk).save(folder / f"points{size}.npz")
    with Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)) as photo:
        photo.resize((round(size**0.5),) * 2).save(folder / f"photo{size}.png")
