"""`mv.plot` against mlxtend and scikit-learn, each from a new figure through to its PNG."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from mlxtend.plotting import plot_decision_regions
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

import mlpviz as mv
from benchmarks.measuring import Row, faster, medians
from mlpviz.base.arrays import Array

X, Y = make_moons(300, noise=0.25, random_state=0)
Draw = Callable[[Any, Axes], object]


def ours(model: Any, ax: Axes) -> None:
    mv.plot(model, X, Y, ax=ax)


def with_mlxtend(model: Any, ax: Axes) -> None:
    plot_decision_regions(X, Y, model, ax=ax)


def with_scikit_learn(model: Any, ax: Axes, **settings: Any) -> None:
    """Its defaults, and the points and the legend that the other two draw unasked."""
    DecisionBoundaryDisplay.from_estimator(model, X, ax=ax, **settings)
    ax.legend(*ax.scatter(X[:, 0], X[:, 1], c=Y, edgecolor="k").legend_elements())


def saved(draw: Draw, model: Any) -> None:
    figure = Figure()
    draw(model, figure.add_subplot())
    figure.savefig(io.BytesIO(), format="png")


def misplaced(draw: Draw, model: Any) -> int:
    """How many of 200,000 places around the points lie on the wrong side of the drawn boundary."""
    ax = Figure().add_subplot()
    draw(model, ax)
    places = np.random.default_rng(0).uniform(X.min(axis=0), X.max(axis=0), (200_000, 2))
    # Each of the three fills the second class's region last.
    filled = ax.patches[-1].get_path() if ax.patches else _last_fill(ax)
    inside: Array = sum(Outline(ring).contains_points(places) for ring in filled.to_polygons()) % 2  # type: ignore[assignment]
    return int((inside != model.predict(places)).sum())


def _last_fill(ax: Axes) -> Any:
    return [path for path in ax.collections[0].get_paths() if len(path)][-1]


def measure(folder: Path) -> Iterator[Row]:
    models = {
        "an MLP": MLPClassifier([16, 16], learning_rate_init=0.01, max_iter=2000, random_state=0),
        "an SVC": SVC(),
        "a forest": RandomForestClassifier(random_state=0),
    }
    halves: dict[str, Draw] = {
        "mlpviz": lambda model, ax: mv.plot(model, X, Y, ax=ax, shading="hard"),
        "mlxtend": with_mlxtend,
        "scikit-learn": partial(with_scikit_learn, response_method="predict", levels=[-1, 0.5, 2]),
    }
    for name, model in models.items():
        model.fit(X, Y)
        works = [partial(saved, draw, model) for draw in (ours, with_mlxtend, with_scikit_learn)]
        medians(works, 1)
        own, *others = medians(works, 15)
        for rival, seconds in zip(("mlxtend", "scikit-learn"), others, strict=True):
            yield faster(f"`plot` of {name}, to PNG", own, seconds, rival, 1)
        wrong, *theirs = (misplaced(draw, model) for draw in halves.values())
        baseline = "mlxtend: {}; scikit-learn: {}".format(*theirs)
        ratio = f"{wrong / min(theirs):.2f} × as many"
        work = "Its places on the wrong side, of 200,000"
        yield Row(work, str(wrong), baseline, ratio, "at most 1 ×", wrong <= min(theirs))
