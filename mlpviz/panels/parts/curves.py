"""The line that stands for a run in a chart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mlpviz.panels.view import View
from mlpviz.run.run import Run
from mlpviz.style.color import Color

TEST_DASHES = (3, 1.6)
_PRINT_DASHES = ((), (3, 1.5), (1, 1.2))


class Curve(NamedTuple):
    """One run's line in each chart, for its training rows or its held-out ones."""

    view: View
    is_held_out: bool
    color: Color
    name: str = ""
    dashes: tuple[float, ...] = ()  # In line widths.

    @property
    def run(self) -> Run:
        return self.view.run

    def style(self, width: float) -> dict[str, Any]:
        dashes = {"dashes": [length * width for length in self.dashes]} if self.dashes else {}
        return {"color": self.color, "linewidth": width, "label": self.name, **dashes}


def own_curves(view: View) -> list[Curve]:
    """For a run alone."""
    return [
        Curve(view, False, view.theme.ink, "train"),
        Curve(view, True, view.theme.muted, "test", TEST_DASHES),
    ]


def run_curves(views: Sequence[View]) -> list[Curve]:
    """One curve for each run in colours unlike the classes', then their test curves if few."""
    theme = views[0].theme
    shades = theme.run_colors(len(views), () if theme.name == "print" else views[0].swatches)
    if theme.name == "print":
        return [Curve(v, False, shades[i], "", _PRINT_DASHES[i % 3]) for i, v in enumerate(views)]
    curves = [Curve(view, False, shade) for view, shade in zip(views, shades, strict=True)]
    tested = [curve for curve in curves if curve.run.data.test and len(views) <= 4]
    return curves + [curve._replace(is_held_out=True, dashes=TEST_DASHES) for curve in tested]
