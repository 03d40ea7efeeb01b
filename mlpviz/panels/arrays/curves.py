"""The rows of an array as curves that change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.panels.arrays import reading
from mlpviz.panels.arrays.base import ArrayPanel
from mlpviz.panels.arrays.cloud import read_behind
from mlpviz.panels.arrays.cloud_axes import behind_key, dot_size, grey_of
from mlpviz.panels.arrays.coloring import Coloring, read_coloring
from mlpviz.panels.arrays.key import KeyEntry, line_style, under_heading
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.chart_axes import chart_axes, chart_box, most_ticks, put_ticks_below
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, POINTS, Slot
from mlpviz.style.ticks import round_ticks, spaced_ticks

_MOST_DRAWN, _MOST_NAMED = 100, 10
_DASHES = ((7, 5), (2, 4), (12, 4, 2, 4), (16, 6))  # In `Look.unit`.
_TICKS_FROM = 5  # The least width and height of a chart, in text sizes.


class CurveSet(NamedTuple):
    """All that is drawn of an array of curves."""

    x: Array  # (places,)
    heights: Array  # (snapshots or 1, curves, places)
    is_over_time: bool  # Whether it is one number for each snapshot, drawn along the clock.
    coloring: Coloring
    references: dict[str, Array]  # Each is (curves, places).
    behind: dict[str, Array]
    ends: tuple[float, float]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Curves(ArrayPanel[CurveSet]):
    """The rows of an array as curves, such as a function that a network learns, or a spectrum.

    An array with one number for each snapshot is drawn along the clock.
    The name "curves-f" stands for `Curves("f")`.

    Parameters
    ----------
    values
        The name of a logged array of shape (places,) or (curves, places). Or your own array, with
        a first axis of snapshots before those. If its first axis has another length, the curves
        stand still.
    x
        The position of each place along the horizontal axis. By default it is 0, 1, 2 and so on.
    reference
        Fixed curves to draw dashed, with a value for each place. To name them, give a dict such
        as `{"target": y}`.
    color
        A class or a value for each curve, as for `Points`.
    labels
        A name for each of up to 10 curves, which then get colours of their own. True uses the row
        numbers, from 0, which is the default for 2 to 10 curves.
    behind
        Fixed points to draw in grey, as rows of x and y. To name them, give `{"data": points}`.
    limits
        The (bottom, top) of the chart. By default it holds the curves of every frame.
    xlabel
        The name of the horizontal axis.
    title
        The words above the panel. By default they are the name of the array.

    Examples
    --------
    >>> import numpy as np
    >>> xs, steps = np.linspace(-3, 3, 50), np.arange(5)
    >>> run = mv.Run.from_arrays(steps, unit="step", f=np.outer(steps / 4, np.sin(xs)))
    >>> panel = mv.panels.Curves("f", x=xs, reference={"target": np.sin(xs)})
    >>> scene = mv.Scene(run, panels=[panel])
    """

    values: str | ArrayLike
    _: KW_ONLY
    x: ArrayLike | None = None
    reference: ArrayLike | Mapping[str, ArrayLike] | None = None
    color: str | ArrayLike | None = None
    labels: bool | Iterable[object] | None = None
    behind: ArrayLike | Mapping[str, ArrayLike] | None = None
    limits: Sequence[float] | None = None
    xlabel: str = ""
    title: str | None = None

    name, alt = "curves-NAME", "an array as curves"

    def read(self, view: View) -> CurveSet:
        heights = self._heights(view)
        x = np.arange(heights.shape[2], dtype=float)
        if is_over_time := heights.shape[1:] == (1, 1) and len(heights) == len(view.sequence):
            x, heights = np.array(view.sequence.clock.values, float), heights.reshape(1, 1, -1)
        _, total, places = heights.shape
        if self.x is not None:
            x = reading.numbers(self.x, f"x of {self.called}").astype(float).ravel()
        if len(x) != places:
            turn = "Each row is a curve, so transpose the array." if len(x) == total else ""
            raise MlpvizError(
                f"x of {self.called} has {words.count(len(x), 'value')}, and each curve has "
                f"{places:,}. {turn or 'Give one x for each value of a curve.'}"
            )
        rows = reading.sampled(total, _MOST_DRAWN)
        notes = reading.sample_notes(len(rows), total, "curves")
        coloring = self._coloring(view, total).keeping(rows)
        heights = heights[:, rows] if len(rows) < total else heights
        references = self._references(places)
        behind = read_behind(self.behind, 2, self.called, notes)
        drawn = [heights, *references.values(), *(own[:, 1] for own in behind.values())]
        low, high = min(float(own.min()) for own in drawn), max(float(own.max()) for own in drawn)
        ends = _widened(low, high, 0.05)
        if self.limits is not None:
            remedy = f"limits of {self.called} must be (bottom, top)"
            ends = tuple(reading.checked_ends(self.limits, 1, remedy)[0].tolist())
            notes += ["Some values lie outside"] if low < ends[0] or high > ends[1] else []
        return CurveSet(x, heights, is_over_time, coloring, references, behind, ends, notes)

    def _heights(self, view: View) -> Array:
        what = f"The array of {self.called}"
        if isinstance(self.values, str):
            values = reading.logged(self.values, view)
        else:
            values = reading.numbers(self.values, what)
            if values.shape == (len(view.sequence),) != (1,) and self.x is None:
                raise MlpvizError(
                    f"{what} has {len(values):,} values, and the run has as many snapshots. Is it "
                    "one number for each snapshot? Then give array[:, None]. Is it a curve that "
                    "stands still? Then give array[None]."
                )
            is_one_curve = values.shape[1:] in ((), (1,)) and self.x is not None
            if values.ndim < 3 and (is_one_curve or len(values) != len(view.sequence)):
                values = values[None]
            values = reading.for_each_snapshot(values, view, what)
        if values.ndim > 3:
            raise MlpvizError(
                f"{what} has the shape {values.shape[1:]} in each snapshot. It needs one curve, "
                "or a row for each curve. Reshape it, or use Image."
            )
        # A model's outputs are often one column, which is one curve too.
        is_one = values.ndim < 3 or values.shape[2] == 1
        return values.reshape(len(values), 1, -1) if is_one else values

    def _coloring(self, view: View, total: int) -> Coloring:
        usual = self.color is None and 1 < total <= _MOST_NAMED
        names = reading.row_names(usual if self.labels is None else self.labels, total, self.called)
        if not names:
            return read_coloring(self.color, total, view, self.called)
        if self.color is not None or total > _MOST_NAMED:
            raise MlpvizError(
                f"labels of {self.called} gives each of up to {_MOST_NAMED} curves its own colour. "
                "For more curves, or for your own groups, give only color."
            )
        if total == 1:
            return Coloring.plain(1, view.theme)._replace(names=names)
        return Coloring.of_classes(np.arange(total)[None], names, view)

    def _references(self, places: int) -> dict[str, Array]:
        references = reading.fixed_arrays(
            self.reference, "reference", f"reference of {self.called}"
        )
        for own in references.values():
            if own.shape != (places, 1) and (own.ndim > 2 or own.shape[-1] != places):
                raise MlpvizError(
                    f"reference of {self.called} has the shape {own.shape}. "
                    f"Give {places:,} values for each curve, one for each x."
                )
        return {name: own.reshape(-1, places) for name, own in references.items()}

    def texts(self, content: CurveSet) -> Sequence[str]:
        return [*content.coloring.names, *content.references, *content.behind, str(self.xlabel)]

    def notes(self, views: Sequence[View]) -> list[str]:
        return [note for view in views for note in self.content(view).notes]

    def draw(self, slot: Slot, view: View, content: CurveSet) -> Update:
        look, theme, coloring = slot.look, view.theme, content.coloring
        # In print, the greys of the curves are too alike without dashes.
        patterns = [(), *_DASHES[::-1]] if theme.name == "print" and coloring.names else [()]
        dashes = [patterns[group % len(patterns)] for group in range(len(coloring.colors))]
        key = [own._replace(marker="", dashes=dashes[n]) for n, own in enumerate(coloring.key())]
        if not key and (content.references or content.behind):
            key = [KeyEntry(self.array_name or "now", coloring.colors)]
        fixed = [
            KeyEntry(name, [theme.ink], dashes=_DASHES[index % len(_DASHES)])
            for index, name in enumerate(content.references)
        ]
        slot = under_heading(slot, self.heading, key + fixed + behind_key(content.behind, theme))
        ax = self._axes(slot, view, content)
        for own in content.behind.values():
            size = 1.2 * dot_size(slot, len(own))
            ax.plot(*own.T, "o", color=grey_of(theme), markersize=size, mew=0, zorder=POINTS)
        order = np.argsort(content.x, kind="stable")

        def path(heights: Array, count: int | None = None) -> tuple[Array, Array]:
            """Rows of heights as one line with breaks, through the first `count` places."""
            kept = order if count is None else order[order < count]
            broken = np.column_stack([heights[:, kept], np.full(len(heights), np.nan)])
            return np.tile(np.append(content.x[kept], np.nan), len(heights)), broken.ravel()

        for entry, own in zip(fixed, content.references.values(), strict=True):
            # It lies on top, and is thinner, so that both show where a curve has reached it.
            style = line_style(look, entry.dashes)
            style["linewidth"] = max(1.7 * look.unit, 1)
            ax.plot(*path(own), color=theme.ink, zorder=LINES + 0.5, label="reference", **style)
        width = max(look.unit * float(np.interp(content.heights.shape[1], (3, 30), (4, 1.3))), 1)
        lines = [empty_line(ax, color, width, LINES, label="curves") for color in coloring.colors]
        for line, pattern in zip(lines, dashes, strict=True):
            line.set_linestyle(line_style(look, pattern)["linestyle"])
        tip = empty_line(ax, coloring.colors[0], 0, LINES, marker="o", ms=3 * width, clip_on=False)

        def update(frame: Frame) -> None:
            position = frame.position % len(view.sequence)
            heights = reading.at(content.heights, position)
            groups = reading.at(coloring.groups, position)
            count = position + 1 if content.is_over_time else None
            for group, line in enumerate(lines):
                line.set_data(*path(heights[groups == group], count))
            if content.is_over_time:
                tip.set_data([content.x[position]], np.clip(heights[:, position], *content.ends))

        return update

    def _axes(self, slot: Slot, view: View, content: CurveSet) -> Axes:
        look = slot.look
        is_small = min(slot.box.width, slot.box.height) < _TICKS_FROM * look.text
        slot = replace(slot, bare=slot.bare or is_small)
        up = round_ticks(*content.ends, min(most_ticks(look, slot.box.height), 6))
        box = chart_box(slot, [*up.labels, "0"])
        ax = chart_axes(slot, self.label, box, up, content.ends)
        across = np.concatenate([content.x, *(own[:, 0] for own in content.behind.values())])
        ends = _widened(float(across.min()), float(across.max()), 0.01)
        ax.set_xlim(ends)
        ticks = spaced_ticks(*ends, box.width, look, whole=bool((across == across.round()).all()))
        is_timed = content.is_over_time and self.x is None
        name = str(self.xlabel) or (view.sequence.clock.name if is_timed else "")
        put_ticks_below(ax, slot, ticks, look.elided(name, slot.box.width / 2, look.small))
        return ax


def _widened(low: float, high: float, share: float) -> tuple[float, float]:
    """Limits with a margin, which are apart even if the values are all the same."""
    is_flat = high - low <= 1e-9 * abs(high) + 1e-100
    margin = max(abs(high) / 10, 1) if is_flat else share * (high - low)
    return low - margin, high + margin
