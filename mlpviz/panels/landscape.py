"""The loss surface, with the path that training has taken on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from PIL import Image

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.geometry.free_space import FreeSpace
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import empty_line, limited_axes
from mlpviz.panels.parts.chart_axes import chart_slot
from mlpviz.panels.parts.curves import Curve, curve_names
from mlpviz.panels.parts.inner_axes import InnerAxes
from mlpviz.panels.parts.layer_axes import require_slopes
from mlpviz.panels.view import View
from mlpviz.run.metrics import latest
from mlpviz.run.surface import LossSurface, loss_surface, share_surface
from mlpviz.style import color
from mlpviz.style.color import Color
from mlpviz.style.slot import BADGES, FIELD, LINES, POINTS, UNDERLINE, Slot

_LEVELS = 10
_HIGHEST_LEVEL = 0.97  # The share of the surface that lies below the last contour.
_WASHES = (0.05, 0.36)  # How much colour the lowest and the highest wash have.
_SMOOTH_SIDE = 200  # The surface is enlarged to this many places each way.
_BELOW_LEVELS = 100  # A factor.
_DOTTED_UP_TO = 60  # Snapshots.
_PATH_WIDTHS = (4.2, 2.6)  # Of the first and the last path, in `Look.unit`, as are the next four.
_STEP_DOT, _END_DOT, _START_DOT = 2.8, 9, 12
_CONTOUR_WIDTH = 1.5
_PATH_TO_COME = 0.3  # The opacity of the part that has not been reached.
_CELL, _NEAR = 0.3, 1.8  # In text sizes: the grain of the search for room, and how far it goes.
_AROUND = 5  # The side of the square in which a contour's label seeks room, in text sizes.
_LABELLED_EVERY = 3  # Contours.


@dataclass(frozen=True)
class Landscape(BasePanel):
    """The loss surface, with the path that training has taken across it.

    The surface lies in the plane of the two directions in which the weights moved most. Runs with
    the same start, data and loss share one surface. The name of this panel is "landscape".

    Examples
    --------
    >>> run = mv.train(mv.datasets.load("xor"), hidden=[3], epochs=5)
    >>> scene = mv.Scene(run, panels=[mv.panels.Landscape()])
    """

    name, alt = "landscape", "the loss surface with the path of training"
    joins_runs = needs_training = True

    def check(self, view: View) -> None:
        require_slopes(view.run, "The landscape panel")

    def caption(self, view: View) -> str:
        return "Training looks for low ground. The stronger the colour, the higher the loss."

    def notes(self, views: Sequence[View]) -> list[str]:
        surfaces = [_surface(view) for view in views]
        notes = []
        if rough := [surface for surface in surfaces if not surface.is_exact]:
            held = int(100 * min(surface.held for surface in rough) + 1e-9)
            paths = "paths'" if len(rough) > 1 else "path's"
            error = words.rounded(max(surface.error for surface in rough), 2)
            notes += [
                f"A slice with {held}% of the {paths} spread",
                f"Its loss is off by up to {error}",
            ]
        objectives = [surface.objective for surface in surfaces]
        rows = max(len(objective.y) for objective in objectives)
        kinds = {
            f"of a sample of {rows:,} rows": any(o.is_sample for o in objectives),
            "of standardised targets": any(o.scales_targets for o in objectives),
            "with class weights": any(o.is_weighted for o in objectives),
            "without the penalty": any(
                v.run.settings.get(n) for v in views for n in ("weight_decay", "l1")
            ),
        }
        if said := [kind for kind, applies in kinds.items() if applies]:
            notes.append(f"Loss {', '.join(said)}")
        return notes

    def details(self, views: Sequence[View]) -> list[str]:
        return ["On the loss surface, a path starts at the open circle."]

    def mount(self, slot: Slot, view: View) -> Update:
        show = self.mount_runs(slot, [Curve(view, False, view.theme.ink)])
        return lambda frame: show(frame.epoch)

    def mount_runs(self, slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
        groups: dict[int, list[Curve]] = {}
        for curve in (curve for curve in curves if not curve.is_held_out):
            groups.setdefault(id(_surface(curve.view)), []).append(curve)
        columns = min(max(round((len(groups) * slot.box.aspect) ** 0.5), 1), len(groups))
        bands = slot.box.rows([1] * -(-len(groups) // columns), slot.look.text)
        boxes = [box for band in bands for box in band.columns([1] * columns, slot.look.text)]
        pairs = zip(boxes, groups.values(), strict=False)
        return combined([_mount_surface(slot.at(box), own) for box, own in pairs])


def _sharing(view: View) -> list[View]:
    """The peers on this view's surface."""
    return [
        peer for peer in view.peers if peer.run is view.run or share_surface(peer.run, view.run)
    ]


def _surface(view: View) -> LossSurface:
    views = _sharing(view)
    return views[0].cached("surface", lambda: loss_surface([peer.run for peer in views]))


def _mount_surface(slot: Slot, curves: Sequence[Curve]) -> Callable[[float], None]:
    look, view = slot.look, curves[0].view
    surface, runs = _surface(view), [peer.run for peer in _sharing(view)]
    limits = (*surface.across[[0, -1]].tolist(), *surface.up[[0, -1]].tolist())
    slot, axes = chart_slot(slot, view), InnerAxes(look, limits, surface.labels)
    box = slot.under_title("Loss surface").box
    box = box if slot.bare else axes.plane_in(box)
    ax = limited_axes(slot, Landscape.name, box, limits, ticks=not slot.bare)
    ax.spines[:].set_visible(False)
    ax.set_facecolor(view.theme.faint)
    if not slot.bare:
        axes.draw(ax, slot, box)
    contours = _draw_ground(ax, slot, surface)

    paths = [surface.paths[runs.index(curve.run)] for curve in curves]
    writer = _Writer(ax, slot, paths, (0, 0) if slot.bare else axes.margins(box))
    for curve, path, name in zip(curves, paths, curve_names(curves)[-1], strict=True):
        shade = color.readable(curve.color, view.theme.faint, view.theme.ink)
        writer.beside(path[-1], name or curve.run.clock.text(curve.run.epochs[-1]), shade)
    writer.beside(paths[0][0], "start", view.theme.ink)
    if contours:
        writer.on_contours(contours)

    unit = max(look.unit, 0.65)
    (start,) = ax.plot(*paths[0][0], "o", markersize=_START_DOT * unit, zorder=BADGES)
    start.set(markerfacecolor=view.theme.background, markeredgecolor=view.theme.ink)
    start.set_markeredgewidth(2 * unit)
    # Later paths are thinner, so that where two coincide both stay in view.
    widths = unit * np.linspace(*_PATH_WIDTHS[::-1], len(curves))[::-1]
    return combined(
        [_mount_path(ax, *own, unit) for own in zip(curves, paths, widths, strict=True)]
    )


def _mount_path(
    ax: Axes, curve: Curve, path: Array, width: float, unit: float
) -> Callable[[float], None]:
    """The whole path is pale. The part that has been reached is strong, and ends in a dot."""
    empty_line(ax, curve.color, 0.6 * width, POINTS, alpha=_PATH_TO_COME).set_data(path.T)
    line = empty_line(ax, curve.color, width, LINES)
    line.set(**curve.style(width) | {"label": "path"})
    if len(path) <= _DOTTED_UP_TO:
        line.set(marker="o", markersize=width + _STEP_DOT * unit, markeredgewidth=0)
    (dot,) = ax.plot([], [], "o", color=curve.color, zorder=BADGES)
    dot.set(markersize=1.6 * width + _END_DOT * unit, markeredgecolor=curve.view.theme.background)

    def show(epoch: float) -> None:
        reached = int(latest(curve.run.epochs, epoch))
        line.set_data(path[: reached + 1].T)
        dot.set_data(path[reached : reached + 1].T)

    return show


def _draw_ground(ax: Axes, slot: Slot, surface: LossSurface) -> ContourSet | None:
    """Washes in the colour of gradients, which are the slopes of this surface."""
    theme, levels = slot.look.theme, _levels(surface.losses)
    if len(levels) < 2:
        return None
    floor = levels[0] / _BELOW_LEVELS  # A loss of 0 has no logarithm.
    losses = np.exp(_enlarged(np.log(np.maximum(surface.losses, floor))))
    grid = *(np.linspace(a[0], a[-1], _SMOOTH_SIDE) for a in (surface.across, surface.up)), losses
    strengths = np.linspace(*_WASHES, len(levels) + 1).tolist()
    shades = [color.mix(theme.background, theme.gradient, strength) for strength in strengths]
    ax.contourf(*grid, [-1, *levels, np.inf], colors=shades, zorder=FIELD)
    # A line in the next wash's colour makes an edge smooth. Those with labels stand out.
    edges = [own if n % _LABELLED_EVERY else theme.background for n, own in enumerate(shades[1:])]
    width = max(_CONTOUR_WIDTH * slot.look.unit, 1)
    return ax.contour(*grid, levels, colors=edges, linewidths=width, zorder=UNDERLINE)


def _enlarged(values: Array) -> Array:
    """A square grid with more places between the same corners, by cubic interpolation."""
    padding, side = 3, len(values)
    padded = np.pad(values, padding, mode="reflect", reflect_type="odd").astype(np.float32)
    half_step = (side - 1) / (_SMOOTH_SIDE - 1) / 2
    start, end = padding + 0.5 - half_step, padding + side - 0.5 + half_step
    size, box = (_SMOOTH_SIDE, _SMOOTH_SIDE), (start, start, end, end)
    smooth = np.asarray(Image.fromarray(padded).resize(size, Image.Resampling.BICUBIC, box), float)
    # Each value stays between those at the corners of its cell, or a cliff would make ripples.
    cells = np.linspace(0, side - 1, _SMOOTH_SIDE).astype(int).clip(max=side - 2)
    corners = np.lib.stride_tricks.sliding_window_view(values, (2, 2))[np.ix_(cells, cells)]
    return np.asarray(smooth.clip(corners.min(axis=(2, 3)), corners.max(axis=(2, 3))))


class _Writer:
    """It writes words on the surface where they cover no path, no tick and no other words."""

    def __init__(
        self, ax: Axes, slot: Slot, paths: Sequence[Array], margins: tuple[float, float]
    ) -> None:
        self._ax, self._slot, (width, height) = ax, slot, ax.bbox.size
        self._space = space = FreeSpace(width, height, _CELL * slot.look.text)
        space.take((0, 0, margins[0], height))
        space.take((0, 0, width, margins[1]))
        for pixels in map(self._pixels, paths):
            space.taken |= space.under_line(pixels)
            space.taken |= space.under_discs(pixels[[0, -1]], _END_DOT * slot.look.unit)

    def beside(self, place: Array, text: str, shade: Color) -> None:
        """Write a name near a place, if there is room."""
        look, offsets = self._slot.look, self._space.centres - self._pixels(place) @ (1, 1j)
        across = np.abs(offsets.real) - look.width(text, look.small, bold=True) / 2
        gaps = np.hypot(across.clip(0), (np.abs(offsets.imag) - look.small / 2).clip(0))
        costs = np.where(gaps < _NEAR * look.text, gaps + np.abs(offsets) / 5, np.inf)
        self._write(text, costs, shade, bold=True)

    def on_contours(self, contours: ContourSet) -> None:
        """Write the loss on every few contours, where there is most room around it."""
        look, space = self._slot.look, self._space
        pairs = list(zip(contours.levels, contours.allsegs, strict=True))[::_LABELLED_EVERY]
        for index, (level, pieces) in enumerate(pairs):
            on_line = np.zeros_like(space.taken)
            for piece in pieces:
                on_line |= space.under_line(self._pixels(piece))
            crowding = space.share_under(space.taken, _AROUND * look.text, _AROUND * look.text)
            costs = np.where(on_line, crowding, np.inf)
            number = words.rounded(level, 4)
            self._write(number if index else f"loss {number}", costs, look.theme.muted)

    def _write(self, text: str, costs: Array, shade: Color, bold: bool = False) -> None:
        """Write in the free cell of least cost, if there is one."""
        space, size, box = self._space, self._slot.look.small, self._ax.bbox
        width, height = self._slot.look.width(text, size, bold) + 0.4 * size, 1.15 * size
        costs = np.where(space.share_under(space.taken, width, height) > 1e-9, np.inf, costs)
        if np.isinf(costs.min()):
            return
        x, y = space.centres.flat[costs.argmin()].real, space.centres.flat[costs.argmin()].imag
        space.take((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
        down = self._slot.figure.bbox.height - box.y0 - y
        self._slot.write_centred(
            box.x0 + x, down, text, size=size, color=shade, bold=bold, ax=self._ax
        )

    def _pixels(self, places: Array) -> Array:
        return np.asarray(self._ax.transData.transform(places) - self._ax.bbox.min)


def _levels(losses: Array) -> list[float]:
    """Round numbers at even ratios, which are close together where training ends."""
    low, high = (
        max(losses.min(), 1e-6 * np.median(losses), 1e-300),
        np.quantile(losses, _HIGHEST_LEVEL),
    )
    digits = 2 if high > 1.5 * low else 4
    spread = np.geomspace(low, max(high, low), _LEVELS + 1)[1:]
    return sorted(
        {v for level in spread if low < (v := float(f"{level:.{digits}g}")) < losses.max()}
    )
