"""Ten times the frames, ten times the rows, the largest jobs, and refusals."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import mlpviz as mv
from benchmarks.measuring import MLPVIZ, Row, duration, medians, process, within

_REFUSED = {
    "rows": "rows.csv",
    "feature columns": "columns.csv",
    "classes": "classes.csv --task classification",
    "parameters": "moons --hidden 3000,3000",
    "neurons in a layer": "moons --hidden 5000",
    "frames": "moons --epochs 20000 --every 1",
    "pixels": "moons --size 9000x9000",
}


def measure(folder: Path) -> Iterator[Row]:
    yield from _frames(folder)
    yield from _rows(folder)
    yield from _choice(folder)
    _table(folder / "fifty.csv", 5000, 2, 50)
    for work, job in (
        ("1,000 neurons in a layer", "moons --hidden 1000"),
        ("50 classes", "fifty.csv"),
        ("3840 × 2160", "moons --size 3840x2160"),
    ):
        done = process([*MLPVIZ, "render", *job.split(), "-o", "big.mp4"], folder)
        cost = f"{duration(done.seconds)}, {done.peak_megabytes:,.0f} MB"
        yield Row(f"{work}, trained and filmed", cost, "", "renders", "renders", True)

    _table(folder / "rows.csv", 2_000_001, 2, 2)
    _table(folder / "columns.csv", 1000, 3073, 2)
    _table(folder / "classes.csv", 1000, 2, 51)
    refusals = [
        process([*MLPVIZ, "render", *job.split(), "-o", "no.mp4"], folder, status=1)
        for job in _REFUSED.values()
    ]
    slowest = max(done.seconds for done in refusals)
    named = all(
        u in d.output and "limit" in d.output for u, d in zip(_REFUSED, refusals, strict=True)
    )
    yield Row(
        "The slowest refusal of seven limits",
        duration(slowest),
        "",
        "names its limit" if named else "",
        "within 2 s",
        slowest < 2 and named,
    )


def _frames(folder: Path) -> Iterator[Row]:
    for frames in (120, 1200):
        mv.train(mv.datasets.load("pets"), epochs=1500, frames=frames).save(
            folder / f"{frames}.npz"
        )
    for suffix in ("mp4", "gif", "html"):
        few, many = (
            process([*MLPVIZ, "render", f"{n}.npz", "--fps", 20, "-o", f"film.{suffix}"], folder)
            for n in (120, 1200)
        )
        work, growth = f"1,200 frames to {suffix.upper()}", many.peak_megabytes / few.peak_megabytes
        if suffix == "mp4":
            yield within(work, many.seconds, few.seconds, "120 frames", 11)
        yield Row(
            f"{work}, peak memory",
            f"{many.peak_megabytes:,.0f} MB",
            f"120 frames: {few.peak_megabytes:,.0f} MB",
            f"{growth:.2f} × as much",
            "at most 1.2 ×" if suffix == "mp4" else "bounded",
            growth <= 1.2 or suffix != "mp4",
        )


def _rows(folder: Path) -> Iterator[Row]:
    paths = [_table(folder / f"{rows}.csv", rows, 2, 3) for rows in (1_000_000, 100_000)]
    tables = [mv.read_table(path) for path in paths]
    runs = [mv.train(data, hidden=[8], epochs=3) for data in tables]

    def film(run: mv.Run) -> None:
        mv.Scene(run).save(folder / "rows.mp4")

    for work, jobs, goal in (
        ("Reading", [partial(mv.read_table, path) for path in paths], 12),
        ("Training 3 epochs on", [partial(mv.train, t, hidden=[8], epochs=3) for t in tables], 12),
        ("Filming 120 frames of", [partial(film, run) for run in runs], 1.5),
    ):
        many, few = medians(jobs)
        yield within(f"{work} 1,000,000 rows", many, few, "100,000 rows", goal)

    def scored_on_every_row() -> None:
        mv.Trainer(tables[0], hidden=[8]).fit([])
        mv.Run(tables[0], runs[0].epochs, runs[0].networks)

    given, chosen = partial(mv.train, tables[0], hidden=[8]), partial(mv.train, tables[0])
    *times, whole = medians([given, chosen, scored_on_every_row])
    for work, seconds in zip(("8 neurons", "the chosen network"), times, strict=True):
        against = "8 neurons, every snapshot scored on every row"
        yield within(f"Training {work} on 1,000,000 rows", seconds, whole, against, 0.25)


def _choice(folder: Path) -> Iterator[Row]:
    """Labels that are part noise make it try every candidate."""
    usual = mv.train(mv.datasets.load("pets"))
    for rows, features in ((256, 2), (4_000, 30), (1_000_000, 10), (2_000, 1_000)):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, features))
        data = mv.Dataset(X, X[:, 0] * X[:, 1] + rng.normal(size=rows) > 0)
        choosing, drawing = medians(
            [partial(mv.Trainer, data), lambda: mv.Scene(usual).save(folder / "usual.mp4")]
        )
        work = f"Choosing a network for {rows:,} rows of {features:,} features"
        yield within(work, choosing, drawing, "drawing the default MP4", 3)


def _table(path: Path, rows: int, features: int, classes: int) -> Path:
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    X = (
        rng.normal(size=(rows, features))
        + 1.5 * classes**0.7 * rng.normal(size=(classes, features))[y]
    )
    header = ",".join([*(f"f{column}" for column in range(features)), "label"])
    np.savetxt(path, np.column_stack([X, y]), "%.5g", ",", header=header, comments="")
    return path
