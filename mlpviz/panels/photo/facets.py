"""A piecewise-linear network's painting, with the edges of its linear pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option
from mlpviz.geometry.contours import NO_LINE
from mlpviz.geometry.planes import stretched
from mlpviz.network.regions import Regions, linear_regions
from mlpviz.panels.base import Update
from mlpviz.panels.parts.axes import empty_line
from mlpviz.panels.parts.piece_counts import check_has_pieces
from mlpviz.panels.photo.base import PhotoPanel, mount_picture, painting_at, photo_of
from mlpviz.panels.photo.painting import mount_tab
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import LINES, Slot

MOST_FACETS = 300_000
_COVER, _WIDEST = 0.16, 1.2  # The share of the painting that lines cover, and in `Look.unit`.
_SLANT = (0.754877666, 0.569840291)  # A direction that no edge is exactly at a right angle to.


@dataclass(frozen=True)
class Facets(PhotoPanel):
    """What the panel "partition" shows of a photo."""

    layer: int | None = None

    name, alt = "partition", "the network's painting, with its linear pieces"

    def check(self, view: View) -> None:
        super().check(view)
        check_has_pieces(view, "The partition panel", self.layer)
        if not view.frame(-1).network.input_map.is_affine:
            raise MlpvizError(
                f"With derived inputs the pieces are curved. Remove {option('inputs')}."
            )

    def caption(self, view: View) -> str:
        if self.layer:
            return (
                f"Each thin line is a neuron's hinge. Between them, layer {self.layer} is linear."
            )
        return "Each thin line is a neuron's hinge. Between them, the colour changes evenly."

    def details(self, views: Sequence[View]) -> list[str]:
        return [f"Past {MOST_FACETS:,} pieces, no lines are drawn."]

    def mount(self, slot: Slot, view: View) -> Update:
        photo = photo_of(view)
        slot = slot.at(slot.box.fitted(photo.aspect))
        ax, show = mount_picture(slot, view, self.name)
        hinges = empty_line(ax, (0, 0, 0), 1, LINES, solid_capstyle="butt")
        hinges.set_visible(view.shows("lines"))
        after = f" after layer {self.layer}" if self.layer else ""
        too_many = f"over {MOST_FACETS:,} pieces{after}"
        write = mount_tab(slot, [too_many, f"{MOST_FACETS:,} linear pieces{after}"])
        corners = stretched(np.eye(3, 2, -1), photo.edges)

        def pieces(frame: Frame) -> Regions | None:
            names = frame.network.activations[:-1][: self.layer]
            layers = frame.network.layers_on(corners)[: len(names)]
            return linear_regions(layers, names, photo.edges, MOST_FACETS)

        # The lines are as thin as it takes for the last painting to show between them.
        last = pieces(view.frame(-1))
        steps = np.diff(_edges(last) * (slot.box.width, slot.box.height), axis=0) if last else [1]
        length = np.nansum(np.linalg.norm(steps, axis=-1)) or 1
        width = _COVER * slot.box.width * slot.box.height / length
        hinges.set_linewidth(min(width, _WIDEST * slot.look.unit))

        def update(frame: Frame) -> None:
            show(painting_at(view, frame.position).pixels)
            found = pieces(frame)
            hinges.set_data((stretched(_edges(found), photo.edges) if found else NO_LINE).T)
            write(words.count(len(found), "linear piece") + after if found else too_many)

        return update


def _edges(regions: Regions) -> Array:
    """Every edge between two pieces, as one line with breaks, in the unit square."""
    starts, ends = regions.corners[:, :2], regions.corners[regions.following, :2]
    # The two pieces run along their edge in opposite directions, and one of them draws it.
    is_inside = (np.abs(starts + ends - 1) < 1 - 1e-12).all(axis=1)
    own = is_inside & ((ends - starts) @ _SLANT > 0)
    return np.stack([starts[own], ends[own], np.full_like(ends[own], np.nan)], 1).reshape(-1, 2)
