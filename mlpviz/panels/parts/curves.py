"""The line that stands for a run in a chart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlpviz.panels.view import View
from mlpviz.run.run import Run
from mlpviz.style import color
from mlpviz.style.color import Color

TEST_DASHES = (2.6, 1.8)
_PRINT_DASHES: tuple[tuple[float, ...], ...] = ((), (3, 1.5), (1, 1.2))
_MOST_TESTED_RUNS = 4  # With more, test curves would crowd the chart.
_PALEST_GREY = 0.66  # As a share of the way from the ink to the background.


class Curve(NamedTuple):
    """One run's line in each chart, for its training rows or its held-out ones."""

    view: View
    is_held_out: bool
    color: Color
    name: str = ""  # Of its rows, such as "train" or "test".
    dashes: tuple[float, ...] = ()  # In line widths.
    run_name: str = ""  # In a comparison.

    @property
    def run(self) -> Run:
        return self.view.run

    def style(self, width: float) -> dict[str, Any]:
        dashes = {"dashes": [length * width for length in self.dashes]} if self.dashes else {}
        return {"color": self.color, "linewidth": width, "label": self.name, **dashes}


def own_curves(view: View) -> list[Curve]:
    """For a run alone. The test curve is the darker, so that it shows where the two coincide."""
    return [
        Curve(view, False, view.theme.plain, "train"),
        Curve(view, True, view.theme.ink, "test", TEST_DASHES),
    ]


def run_curves(views: Sequence[View]) -> list[Curve]:
    """One curve for each run in colours unlike the classes', then their test curves if few."""
    theme, count = views[0].theme, len(views)
    is_tested = [bool(view.run.data.test) and count <= _MOST_TESTED_RUNS for view in views]
    shades, dashes = theme.run_colors(count, views[0].swatches), [_PRINT_DASHES[0]] * count
    if theme.name == "print" and any(is_tested):  # Dashes are kept for the test rows.
        shares = np.linspace(0, _PALEST_GREY, count).tolist()
        shades = [color.mix(theme.ink, theme.background, share) for share in shares]
    elif theme.name == "print":
        shades = theme.run_colors(count, ())
        dashes = [_PRINT_DASHES[index % len(_PRINT_DASHES)] for index in range(count)]
    curves = [Curve(views[n], False, shades[n], dashes=dashes[n]) for n in range(count)]
    tested = [curve for curve, has_test in zip(curves, is_tested, strict=True) if has_test]
    return curves + [c._replace(is_held_out=True, name="test", dashes=TEST_DASHES) for c in tested]


def with_run_names(curves: Sequence[Curve], names: Sequence[str]) -> list[Curve]:
    """The curves of `run_curves`, with a name for each run to write at their ends."""
    by_view = {curve.view: name for curve, name in zip(curves, names, strict=False)}
    return [curve._replace(run_name=by_view[curve.view]) for curve in curves]


def curve_names(curves: Sequence[Curve]) -> list[list[str]]:
    """Lists with a name for each curve, from the fullest to the shortest.

    Shorter names lose the first words, if all runs share them. A number keeps the word before it,
    or it would be read as a value on the chart.
    """
    parts = [curve.run_name.split() for curve in curves]
    forms = [parts]
    while all(own[1:] and own[0] == parts[0][0] and own[1][0].isalpha() for own in parts):
        parts = [own[1:] for own in parts]
        forms.append(parts)
    return [
        [
            ", ".join(filter(None, (" ".join(own), c.name)))
            for own, c in zip(form, curves, strict=True)
        ]
        for form in forms
    ]
