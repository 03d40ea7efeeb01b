"""The decision region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from mlpviz.base.arrays import Array
from mlpviz.geometry.contours import joined
from mlpviz.geometry.fields import Field, grid_shape
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, plane_axes
from mlpviz.panels.parts.dots import Dots
from mlpviz.panels.parts.firing import is_linear, threshold
from mlpviz.panels.parts.shading import mount_region
from mlpviz.panels.parts.weight_vector import mount_weight_vector
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import BADGES, UNDERLINE, Slot, reword

_MOST_LINES = 6
_LINES_FROM = 9  # In a panel under this many text sizes, dashed lines would be clutter.
_COVER_CELL = 4  # In pixels.


@dataclass(frozen=True)
class Decision(BasePanel):
    """The network's answer at every place in input space, under the data points.

    Each place is shaded in the colour of the predicted class, and a line marks the decision
    boundary. Misclassified points have a ring. A regression is shown as a colour scale, or as a
    curve if it has one feature. The name of this panel is "decision".

    Parameters
    ----------
    shading
        With "soft", the colour is stronger where the network is more confident.
        With "hard", it is flat. By default, the Scene's setting is used.
    lines
        Whether to draw a dashed line for each neuron of a small first layer, where the neuron's
        weighted sum is zero. By default, the Scene's setting is used.

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Decision(shading="hard", lines=False)])
    """

    shading: Literal["soft", "hard"] | None = None
    lines: bool | None = None

    name, alt, shape = "decision", "the network's answer across input space", "plane"
    shows_points = rings_wrong = yields_caption = True
    needs_one_shape = False

    def caption(self, view: View) -> str:
        if view.is_curve or view.targets.words.shading:
            return view.targets.words.shading
        if view.shows_weight_vector:
            return (
                "The arrow is the weight vector. A point that has just moved it gets a large ring."
            )
        layers = range(len(view.final.hidden))
        if layers and all(is_linear(view, layer) for layer in layers):
            return "The hidden neurons have no activation, so they cannot bend the boundary."
        if not self.has_lines(view):
            return ""
        if view.final.activations[0] == "linear":  # Sampled sums, whose activation is unknown.
            return "Dashed lines show where each neuron's weighted sum is zero."
        return "Dashed lines show where each neuron starts to fire."

    def notes(self, views: Sequence[View]) -> list[str]:
        notes = []
        if views[0].is_curve and views[0].data.formula is not None:
            notes.append("The broad pale curve is the target.")
        for view in views:
            if view.sequence.settings.get("matched_clusters"):
                notes.append("Each cluster is drawn as the class that it matches best.")
            for index in range(len(view.class_names)):
                if view.sequence.settings.get("outlier_class") == index:
                    notes.append(f"The model's outliers are drawn as {view.class_phrase(index)}.")
        return notes

    def mount(self, slot: Slot, view: View) -> Update:
        ax = plane_axes(slot, view, self.name, "Fitted curve" if view.is_curve else "Input space")
        dots = Dots(ax, slot.look, view, view.places)
        updates = [mount_region(ax, slot, view, dots, self.option("shading", view))]
        least_side = _LINES_FROM * slot.look.text * (2 if slot.bare else 1)
        if self.has_lines(view) and min(ax.bbox.size) > least_side:
            updates.append(_NumberedLines(ax, slot, view, dots).show)
        if view.shows_weight_vector:
            updates.append(mount_weight_vector(ax, slot, view, dots.size))
        return combined(updates)

    def has_lines(self, view: View) -> bool:
        hidden = view.final.hidden
        is_few = bool(hidden) and hidden[0] <= _MOST_LINES and view.final.activations[0] != "sine"
        return (
            is_few
            and view.sequence.has_one_shape
            and not is_linear(view, 0)
            and self.option("lines", view)
            and not view.is_curve
            and not view.slice.plane.has_bands
        )


def neuron_lines(frame: Frame, field: Field) -> dict[int, Array]:
    """The line at which each neuron of the first layer starts to fire."""
    return {unit: threshold(frame, field, (0, unit)) for unit in _lined_units(frame.view)}


def _lined_units(view: View) -> list[int]:
    return [unit for unit in range(view.final.known_widths[0]) if not view.is_removed((0, unit))]


class _NumberedLines:
    """The first layer's dashed lines, each with its neuron's number."""

    def __init__(self, ax: Axes, slot: Slot, view: View, dots: Dots) -> None:
        look, theme = slot.look, view.theme
        self._slot, self._height = slot, slot.figure.bbox.height
        self._shape = grid_shape(view.final.network, *ax.bbox.size)  # The region's own.
        self._diameter = 1.55 * look.small
        self._costs = _costs(ax, dots, self._diameter, slot.figure.bbox.size)
        self._to_pixels = Affine2D(ax.transData.get_matrix())
        width, dashes = max(1.7 * look.unit, 1), (7 * look.unit + 1, 5 * look.unit + 1)
        self._lines = []
        if backing := view.targets.line_backing:
            self._lines.append(empty_line(ax, backing, width, UNDERLINE))
        self._lines.append(empty_line(ax, theme.muted, width, UNDERLINE, dashes=dashes))
        (self._discs,) = ax.plot([], [], "o", markersize=self._diameter, zorder=BADGES)
        self._discs.set(markerfacecolor=theme.background, markeredgecolor=theme.muted)
        self._discs.set_markeredgewidth(max(1.5 * look.unit, 1))
        has_room = min(ax.bbox.size) > 11 * self._diameter
        self._numbers = {
            unit: slot.write_centred(0, 0, size=look.small, bold=True, ax=ax)
            for unit in _lined_units(view)
            if has_room
        }

    def show(self, frame: Frame) -> None:
        lines = neuron_lines(frame, frame.field(self._shape, neurons=True))
        for drawn in self._lines:
            drawn.set_data(joined(list(lines.values())).T)
        taken: list[complex] = []
        for unit, number in self._numbers.items():
            place = self._free_place(self._to_pixels.transform_affine(lines[unit]) @ (1, 1j), taken)
            reword(number, "" if place is None else str(unit + 1))
            if place is not None:
                self._slot.centre(number, place.real, self._height - place.imag)
                taken.append(place)
        centres = np.array(taken, complex).view(float).reshape(-1, 2)
        self._discs.set_data(self._to_pixels.inverted().transform_affine(centres).T)

    def _free_place(self, line: Array, taken: list[complex]) -> complex | None:
        """The best place on a line's first piece that is clear of other numbers, as x + iy."""
        breaks = np.flatnonzero(np.isnan(line))
        line = line[: breaks[0]] if len(breaks) else line
        if len(line) < 2:
            return None
        along = np.concatenate([[0], np.abs(line[1:] - line[:-1]).cumsum()])
        places = np.interp(np.arange(0, along[-1] + 1, _COVER_CELL), along, line).round()
        cells = places.view(float).astype(int) // _COVER_CELL
        costs = self._costs[cells[::2], cells[1::2]]
        for other in taken:
            costs[np.abs(places - other) <= 1.12 * self._diameter] = np.inf
        best = costs.argmin()
        return complex(places[best]) if costs[best] < np.inf else None


def _costs(ax: Axes, dots: Dots, diameter: float, size: tuple[float, float]) -> Array:
    """For each small cell of the figure: least where a number is near the edge and hides few."""
    hidden = _cover(dots, diameter / 2, size)
    left, bottom, right, top = ax.bbox.padded(-0.62 * diameter).extents
    x, y = ((np.arange(count) + 0.5) * _COVER_CELL for count in hidden.shape)
    inward = np.minimum.outer(np.minimum(x - left, right - x), np.minimum(y - bottom, top - y))
    return np.where(inward >= 0, hidden + 4 * np.floor(inward / diameter + 0.7), np.inf)


def _cover(dots: Dots, radius: float, size: tuple[float, float]) -> Array:
    """For each small cell of the figure, how many rows a disc there would hide."""
    singles = dots.pixels[dots.is_single]
    places = np.vstack([singles, dots.piles.centres])
    radii = np.append(np.full(len(singles), dots.size / 2), dots.piles.radii)
    counts = np.append(np.ones(len(singles)), dots.piles.counts)
    shape = np.array(size, int) // _COVER_CELL + 1
    reach = 0.9 * (radius + radii[:, None])
    left, bottom = np.clip((places - reach) // _COVER_CELL, 0, shape).astype(int).T
    right, top = np.clip((places + reach) // _COVER_CELL + 1, 0, shape).astype(int).T
    # Each square is marked at its corners, and the running sums fill it in.
    corners = np.zeros(shape + 1)
    for x, y, sign in ((left, bottom, 1), (right, bottom, -1), (left, top, -1), (right, top, 1)):
        np.add.at(corners, (x, y), sign * counts)
    return corners.cumsum(axis=0).cumsum(axis=1)
