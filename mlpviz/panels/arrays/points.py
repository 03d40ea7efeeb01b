"""The rows of an array as points that move."""

from dataclasses import dataclass

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.arrays.cloud import Cloud, CloudPanel, read_cloud
from mlpviz.panels.arrays.cloud_axes import CloudAxes, behind_key, dot_size
from mlpviz.panels.arrays.key import KeyEntry, under_heading
from mlpviz.panels.arrays.moving_labels import MovingLabels
from mlpviz.panels.arrays.reading import at
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import POINTS, UNDERLINE, Slot

_MOST_DRAWN = 5_000
_NAMED_ON_THE_PLOT = range(4, 13)  # Fewer classes make a short key, and more would crowd the plot.
_NAMES_SHARE = 0.08  # The most of the plot's area that they may cover.


@dataclass(frozen=True, eq=False)
class Points(CloudPanel):
    """The rows of an array as points, such as samples, embeddings or a latent space.

    With more than two columns, the points are seen on one plane for the whole film: the one in
    which the last snapshot spreads most. The name "points-z" stands for `Points("z")`.

    Parameters
    ----------
    values
        The name of a logged array of shape (rows, columns). Or your own array, of shape
        (snapshots, rows, columns), or (rows, columns) if it stands still.
    color
        A class or a value for each row, or the name of a logged array of them. Text, booleans
        and up to 12 different whole numbers are classes. Other numbers get a colour scale.
    labels
        A name for each row, to write beside its point. True writes the row numbers, from 0.
    trail
        True draws the whole path of each point. A number draws its last that many snapshots.
    behind
        Fixed points to draw in grey, with the same columns. To name them, give `{"data": X}`.
    limits
        "fixed" holds the points of every frame. "follow" changes with each frame, for points that
        spread far. Or give (left, right, bottom, top), the part of the plane that must be shown.
    join
        Whether a line joins each row to the next, and the last to the first.
    title
        The words above the panel. By default they are the name of the array.

    Examples
    --------
    >>> import numpy as np
    >>> times, start = np.linspace(1, 2, 5), np.random.default_rng(0).normal(size=(100, 2))
    >>> run = mv.Run.from_arrays(times, unit="t", x=times[:, None, None] * start)
    >>> scene = mv.Scene(run, panels=[mv.panels.Points("x", color=start[:, 0], trail=True)])
    """

    name, alt = "points-NAME", "the rows of an array as points"

    def read(self, view: View) -> Cloud:
        return read_cloud(self, view, "points", _MOST_DRAWN, from_zero=False)

    def caption(self, view: View) -> str:
        return f"Each point is one row of {self.array_name or 'the array'}."

    def draw(self, slot: Slot, view: View, content: Cloud) -> Update:
        look, theme, coloring = slot.look, view.theme, content.coloring
        rows, is_plain = content.places.shape[1], len(coloring.colors) == 1
        has_starts = self.trail is True and is_plain and len(content.places) > 1
        is_named = _names_fit_on_the_plot(slot, content)
        key = [] if is_named else coloring.key()
        if self.color is None and (content.behind or has_starts):
            key = [KeyEntry(words.count(rows, "point"), coloring.colors, "o")]
        key += [KeyEntry("start", [theme.negative], "o")] if has_starts else []
        slot = under_heading(slot, self.heading, key + behind_key(content.behind, theme))

        # Smaller dots leave the trails in view, and markers with a shape need more pixels.
        size = dot_size(slot, rows if content.labels else max(rows, 5 * len(content.trailed)))
        size = max(size, 4.5) if len(set(coloring.markers)) > 1 else size
        plot = CloudAxes(slot, self.label, content, size / 2)
        ring = empty_line(plot.ax, theme.muted, max(1.2 * look.unit, 0.8), UNDERLINE)
        starts = plot.dots(theme.negative, 0.8 * size, UNDERLINE + 0.5)
        dots = [
            plot.dots(color, size * factor, POINTS, marker)
            for color, (marker, factor) in zip(coloring.colors, coloring.markers, strict=True)
        ]
        for line in dots:
            line.set_label("points")
        names = None
        if is_named:
            names = MovingLabels(plot.ax, slot, coloring.names, look.small, coloring.colors)

        def update(frame: Frame) -> None:
            position = frame.position
            pixels, inside = plot.show(position)
            groups = at(coloring.groups, position)
            members = [pixels[inside & (groups == group)] for group in range(len(dots))]
            for line, own in zip(dots, members, strict=True):
                line.set_data(*own.T)
            if self.join:
                ring.set_data(*np.vstack([pixels, pixels[:1]]).T)
            if has_starts:
                starts.set_data(*plot.pixels(content.places[0, content.trailed], position).T)
            if names:
                middles = np.array([_middle(own) for own in members])
                names.show(middles, middles - pixels.mean(axis=0), 2 * look.unit, plot.room)

        return update


def _names_fit_on_the_plot(slot: Slot, cloud: Cloud) -> bool:
    """In print, classes differ by their markers, which only a key can show."""
    look, names = slot.look, cloud.coloring.names
    if len(names) not in _NAMED_ON_THE_PLOT or cloud.labels or look.theme.name == "print":
        return False
    area = sum(look.width(name, look.small) + look.small for name in names) * look.small
    return area <= _NAMES_SHARE * slot.box.width * slot.box.height


def _middle(pixels: Array) -> Array:
    """The median of each column. Sorting is several times quicker than `np.median`."""
    return np.asarray(np.sort(pixels, axis=0)[len(pixels) // 2] if len(pixels) else [np.nan] * 2)
