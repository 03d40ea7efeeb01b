"""The data points: one colour and marker for each class, hollow if held out, ringed if wrong."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlpviz.base.arrays import Array
from mlpviz.look import color
from mlpviz.look.look import Look
from mlpviz.look.slot import LINES, POINTS
from mlpviz.look.theme import Swatch
from mlpviz.panels.view import View

_TARGET_SHADES = 32
_MANY_RINGS = 40


class Dots:
    """`faint` makes the small, plain points of a neuron's panel."""

    def __init__(
        self, ax: Axes, look: Look, view: View, places: Array, faint: bool = False
    ) -> None:
        points, area = view.points, float(np.prod(ax.bbox.size))
        smallest = max(9 / len(points) ** 0.22, 1.9)
        self.size = min(max(0.058 * area**0.5 / len(points) ** 0.24, smallest), 26 * look.unit)
        # In a small panel the points together must stay paler than the line that crosses them.
        cover = len(points) * self.size**2 / area
        alpha = float(np.clip(0.065 / cover, 0.16, 0.62)) if faint and len(points) > 50 else None
        groups, swatches = _groups(view)
        self.groups = []
        for group, swatch in enumerate(swatches):
            for held_out in (False, True):
                rows = np.flatnonzero((groups == group) & (points.is_test == held_out))
                if len(rows):
                    style = dot_style(
                        swatch, look, self.size, held_out and view.picture.hollow, alpha
                    )
                    (line,) = ax.plot(*places[rows].T, zorder=POINTS, **style)
                    self.groups.append((line, rows, style))

    def move(self, places: Array) -> None:
        for line, rows, _ in self.groups:
            line.set_data(places[rows].T)


class Rings:
    """Rings the wrong points, and lifts them above any right ones that would cover them."""

    def __init__(self, ax: Axes, look: Look, dots: Dots) -> None:
        self._ink = look.theme.ink
        self._lifted = [
            (ax.plot([], [], zorder=LINES, **style)[0], rows) for _, rows, style in dots.groups
        ]
        (self._line,) = ax.plot([], [], zorder=LINES, label="wrong", **ring_style(look, dots.size))

    def show(self, places: Array, wrong: Array) -> None:
        # Early on, half of the points are wrong. Their rings fade, so as not to bury the picture.
        fade = 1 - min(1, _MANY_RINGS / max(int(wrong.sum()), 1)) ** 0.55
        if (shade := (*self._ink, round(1 - fade, 2))) != self._line.get_markeredgecolor():
            self._line.set_markeredgecolor(shade)
        self._line.set_data(places[wrong].T)
        for line, rows in self._lifted:
            line.set_data(places[rows[wrong[rows]] if fade < 0.45 else rows[:0]].T)


def dot_style(
    swatch: Swatch, look: Look, size: float, hollow: bool = False, alpha: float | None = None
) -> dict[str, Any]:
    background = look.theme.background
    style = {"linestyle": "none", "marker": swatch.marker, "markersize": size * swatch.marker_scale}
    if alpha:
        return style | {"color": swatch.color, "markeredgewidth": 0, "alpha": alpha}
    if hollow:
        return style | {
            # A regression's pale points would pass for hollow ones, so these change shape too.
            "marker": "s" if swatch.edge else swatch.marker,
            "markersize": max(0.82 * size, 4.2) * swatch.marker_scale,
            "markerfacecolor": background,
            "markeredgecolor": swatch.edge or swatch.color,
            "markeredgewidth": max(size * 0.17, 0.8),
        }
    return style | {
        "markerfacecolor": swatch.color,
        "markeredgecolor": swatch.edge or background,
        "markeredgewidth": min(size * 0.09, 1.5),
    }


def ring_style(look: Look, dot_size: float) -> dict[str, Any]:
    return {
        "linestyle": "none",
        "marker": "o",
        "markersize": 1.45 * dot_size + 4 * look.unit,
        "markerfacecolor": "none",
        "markeredgecolor": look.theme.ink,
        "markeredgewidth": float(np.clip(0.15 * dot_size, 0.8, 2.4 * look.unit)),
    }


def _groups(view: View) -> tuple[Array, list[Swatch]]:
    """Each point's class or, for a regression, the shade of its target."""
    if not view.data.is_regression:
        return view.points.y, view.swatches
    if view.is_curve:
        return np.zeros(len(view.points)), [
            replace(view.theme.swatches(2)[1], marker="o", marker_scale=1)
        ]
    low, high = view.target_range
    shades = color.unpacked(color.ramp(*view.scale_colors))[:, :3] / 255
    chosen = shades[color.level(np.linspace(0, 1, _TARGET_SHADES))].tolist()
    groups = np.round((view.points.y - low) / (high - low) * (_TARGET_SHADES - 1))
    # Middling targets are as pale as the background, so these points get an outline.
    edges = [color.mix(shade, view.theme.ink, 0.45) for shade in chosen]
    return groups, [Swatch(s, s, s, "o", 1.0, edge) for s, edge in zip(chosen, edges, strict=True)]
