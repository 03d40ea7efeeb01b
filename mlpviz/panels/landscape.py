"""The loss surface, with the path that training has taken on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.panels.base import BasePanel, Update, combined
from mlpviz.panels.parts.axes import annotate, empty_line, limited_axes, margins
from mlpviz.panels.parts.curves import Curve
from mlpviz.panels.parts.layer_axes import require_slopes
from mlpviz.panels.view import View
from mlpviz.run.metrics import latest
from mlpviz.run.surface import LossSurface, loss_surface, share_surface
from mlpviz.style import color
from mlpviz.style.slot import BADGES, FIELD, LINES, UNDERLINE, Slot
from mlpviz.style.ticks import round_ticks, spaced_ticks

_LEVELS = 13
_DOTTED_UP_TO = 60  # Snapshots.
_LABELS_FROM = 9  # In text sizes.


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
        shade = "Paler" if view.theme.is_dark else "Darker"
        return f"{shade} means a higher loss. The path starts at the open circle."

    def notes(self, views: Sequence[View]) -> list[str]:
        surfaces = [_surface(view) for view in views]
        notes = []
        if rough := [surface for surface in surfaces if not surface.is_exact]:
            held = int(100 * min(surface.held for surface in rough) + 1e-9)
            paths = "paths'" if len(rough) > 1 else "path's"
            error = words.short(max(surface.error for surface in rough))
            notes.append(
                f"The surface is a slice of weight space. It holds {held}% of the {paths} spread, "
                f"and is up to {error} from the true loss."
            )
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
            notes.append(f"The surface's loss is {', '.join(said)}.")
        return notes

    def mount(self, slot: Slot, view: View) -> Update:
        show = self.mount_runs(slot, [Curve(view, False, view.theme.gradient)])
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
    up, slot = round_ticks(limits[2], limits[3], 5), Slot(slot.figure, slot.box, look, titled=True)
    left, below = margins(slot, up)
    box = slot.under_title("Loss surface", left, ["exact"] * surface.is_exact).box.inset(
        left, bottom=below
    )
    ax = limited_axes(slot, Landscape.name, box, limits, ticks=True)
    annotate(
        ax, slot, (spaced_ticks(limits[0], limits[1], box.width, look), up), list(surface.labels)
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_fontsize(look.small)
    _draw_ground(ax, slot, surface)

    paths = [surface.paths[runs.index(curve.run)] for curve in curves]
    (start,) = ax.plot(*paths[0][0], "o", markersize=max(10 * look.unit, 7), zorder=BADGES)
    start.set(markerfacecolor=look.theme.background, markeredgecolor=look.theme.ink)
    marks, unit = [], max(look.unit, 0.75)
    for index, curve in enumerate(curves):
        # Later paths are thinner, so that where two coincide both stay in view.
        width = (2.2 + 2.4 * (len(curves) - 1 - index) / max(len(curves) - 1, 1)) * unit
        line = empty_line(ax, curve.color, width, LINES, label="path")
        line.set(**curve.style(width) | {"label": "path"})
        if len(paths[index]) <= _DOTTED_UP_TO:
            line.set(marker="o", markersize=width + 3 * unit, markeredgewidth=0)
        size = 1.6 * width + 8 * unit
        (dot,) = ax.plot([], [], "o", color=curve.color, zorder=BADGES, markersize=size)
        dot.set_markeredgecolor(look.theme.background)
        marks.append((line, dot))

    def show(epoch: float) -> None:
        for curve, path, (line, dot) in zip(curves, paths, marks, strict=True):
            reached = int(latest(curve.run.epochs, epoch))
            line.set_data(path[: reached + 1].T)
            dot.set_data(path[reached : reached + 1].T)

    return show


def _draw_ground(ax: Axes, slot: Slot, surface: LossSurface) -> None:
    theme, levels = slot.look.theme, _levels(surface.losses)
    if len(levels) < 2:
        return
    grid = surface.across, surface.up, surface.losses
    shades = [
        color.mix(theme.background, theme.positive, 0.42 * n / len(levels))
        for n in range(len(levels) + 1)
    ]
    ax.contourf(*grid, [-1, *levels, 2 * surface.losses.max()], colors=shades, zorder=FIELD)
    rule = color.mix(theme.muted, theme.background, 0.45)
    lines = ax.contour(
        *grid, levels, colors=[rule], linewidths=max(0.7 * slot.look.unit, 0.6), zorder=UNDERLINE
    )
    if min(ax.bbox.size) > _LABELS_FROM * slot.look.text:
        _label_contours(ax, slot, lines, surface.paths)


def _label_contours(ax: Axes, slot: Slot, lines: ContourSet, paths: Sequence[Array]) -> None:
    """Every third contour is labelled where it is furthest from paths, edges and other labels."""
    look, to_pixels = slot.look, ax.transData.transform
    shares = np.linspace(0, 1, 8)[:, None, None]
    along = [(path[:-1] + shares * np.diff(path, axis=0)).reshape(-1, 2) for path in paths]
    taken = to_pixels(np.concatenate([*along, paths[0][:1]]))
    taken = np.unique((taken / 4).round(), axis=0) * 4
    for level, contour in list(zip(lines.levels, lines.get_paths(), strict=True))[::3]:
        text, places = f"{level:g}", to_pixels(contour.vertices).reshape(-1, 2)
        to_edge = np.minimum(places - ax.bbox.min, ax.bbox.max - places).min(axis=1)
        room = np.minimum(np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1), to_edge)
        half = look.width(text, look.small) / 2
        if room.max(initial=0) > half + 0.3 * look.small:
            best = room.argmax()
            where = [tuple(np.asarray(contour.vertices)[best])]
            ax.clabel(
                lines,
                [level],
                fmt="%g",
                fontsize=look.small,
                colors=[look.theme.muted],
                manual=where,
            )
            ring = half * np.exp(2j * np.pi * np.arange(8) / 8).view(float).reshape(8, 2)
            taken = np.concatenate([taken, places[best] + ring])


def _levels(losses: Array) -> list[float]:
    """Round numbers at even ratios, which are close together where training ends."""
    low, high = max(losses.min(), 1e-6 * np.median(losses), 1e-300), np.quantile(losses, 0.97)
    digits = 2 if high > 1.5 * low else 4
    spread = np.geomspace(low, max(high, low), _LEVELS + 1)[1:]
    return sorted(
        {v for level in spread if low < (v := float(f"{level:.{digits}g}")) < losses.max()}
    )
