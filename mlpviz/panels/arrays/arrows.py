"""The rows of an array as arrows from zero."""

from dataclasses import dataclass

import numpy as np
from matplotlib.collections import PolyCollection

from mlpviz.panels.arrays.cloud import Cloud, CloudPanel, read_cloud
from mlpviz.panels.arrays.cloud_axes import CloudAxes, behind_key
from mlpviz.panels.arrays.key import under_heading
from mlpviz.panels.arrays.reading import at
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, UNDERLINE, Slot

_MOST_DRAWN = 200
_HEAD_LENGTH, _HEAD_WIDTH = 5.5, 4.4  # In widths of the shaft.


@dataclass(frozen=True, eq=False)
class Arrows(CloudPanel):
    """The rows of an array as arrows from zero, such as the direction of each feature.

    With more than two columns, the arrows are seen on one plane for the whole film: the one in
    which the last snapshot's arrows are longest. The name "arrows-W" stands for `Arrows("W")`.

    Parameters
    ----------
    values
        The name of a logged array of shape (rows, columns). Or your own array, of shape
        (snapshots, rows, columns), or (rows, columns) if it stands still.
    color
        A class or a value for each row, or the name of a logged array of them, as for `Points`.
    labels
        A name for each row, to write at its tip. True writes the row numbers, from 0, which is
        the default for up to 12 arrows. False writes none.
    trail
        True draws the whole path of each tip. A number draws its last that many snapshots.
    behind
        Fixed points to draw in grey, with the same columns. To name them, give `{"data": X}`.
    limits
        "fixed" holds the arrows of every frame. "follow" changes with each frame. Or give
        (left, right, bottom, top), the part of the plane that must be shown.
    join
        Whether a dashed line joins the tips, in the order of their angles.
    title
        The words above the panel. By default they are the name of the array.

    Examples
    --------
    >>> W = [[[0.1, 0.0], [0.0, 0.1]], [[1.0, 0.2], [-0.2, 1.0]]]
    >>> run = mv.Run.from_arrays([0, 100], unit="step", W=W)
    >>> scene = mv.Scene(run, panels=[mv.panels.Arrows("W", labels=["cat", "dog"], trail=True)])
    """

    name, alt = "arrows-NAME", "the rows of an array as arrows"

    def read(self, view: View) -> Cloud:
        return read_cloud(self, view, "arrows", _MOST_DRAWN, from_zero=True)

    def caption(self, view: View) -> str:
        return f"Each arrow is one row of {self.array_name or 'the array'}, drawn from zero."

    def draw(self, slot: Slot, view: View, content: Cloud) -> Update:
        unit, coloring = slot.look.unit, content.coloring
        key = [entry._replace(marker="") for entry in coloring.key()]
        slot = under_heading(slot, self.heading, key + behind_key(content.behind, view.theme))
        width = max(unit * float(np.interp(content.places.shape[1], (8, 60), (3.8, 1.5))), 1)
        plot = CloudAxes(slot, self.label, content, width)
        ring = empty_line(plot.ax, view.theme.muted, max(1.3 * unit, 0.8), UNDERLINE, ls="--")
        shafts = [empty_line(plot.ax, own, width, LINES, label="arrows") for own in coloring.colors]
        heads = PolyCollection([], linewidths=0, zorder=LINES, snap=False, label="heads")
        plot.ax.add_collection(heads, autolim=False)

        def update(frame: Frame) -> None:
            zero = plot.pixels(np.zeros(2), frame.position)
            tips, _ = plot.show(frame.position, zero)
            groups, ways = at(coloring.groups, frame.position), tips - zero
            lengths = np.hypot(*ways.T)[:, None]
            # A short arrow has a smaller head, so that it never looks longer than it is.
            back = ways * np.minimum(_HEAD_LENGTH * width / np.maximum(lengths, 1e-9), 0.6)
            side = back[:, ::-1] * (1, -1) * _HEAD_WIDTH / _HEAD_LENGTH / 2
            heads.set_verts(list(np.stack([tips, tips - back + side, tips - back - side], axis=1)))
            heads.set_facecolor([coloring.colors[group] for group in groups])
            paths = np.stack([tips - ways, tips - 0.8 * back, tips * np.nan], axis=1)
            for group, line in enumerate(shafts):
                line.set_data(*paths[groups == group].reshape(-1, 2).T)
            if self.join:
                order = np.argsort(np.arctan2(ways[:, 1], ways[:, 0]))
                ring.set_data(*tips[[*order, order[0]]].T)

        return update
