"""Rows as places on a plane, with the limits that hold them in each frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError
from mlpviz.geometry.planes import principal_directions
from mlpviz.geometry.projections import Projection
from mlpviz.panels.arrays import reading
from mlpviz.panels.arrays.base import ArrayPanel
from mlpviz.panels.arrays.coloring import Coloring, read_coloring
from mlpviz.panels.view import View

_MOST_TRAILS, _MOST_LABELS, _MOST_BEHIND = 60, 100, 5_000
_TRIMMED_FROM = 100  # With this many rows, a few far ones do not set the limits.
_FAR_SHARE, _REACH = 0.01, 0.3  # Limits reach this share of their span past all but the far rows.
_MEMORY = 6  # Limits that follow grow at once, and shrink over about this many frames.


class Cloud(NamedTuple):
    """All that is drawn of an array of rows."""

    places: Array  # (snapshots or 1, rows, 2)
    limits: Array  # (snapshots or 1, 2, 2): the low and the high end of each axis.
    coloring: Coloring
    labels: list[str]
    behind: dict[str, Array]
    trailed: Array  # The rows that have a trail.
    trail: int  # Its length, in snapshots.
    notes: list[str]


@dataclass(frozen=True, eq=False)
class CloudPanel(ArrayPanel[Cloud]):
    """What Points and Arrows share."""

    values: str | ArrayLike
    _: KW_ONLY
    color: str | ArrayLike | None = None
    labels: bool | Iterable[object] | None = None
    trail: bool | int = False
    behind: ArrayLike | Mapping[str, ArrayLike] | None = None
    limits: Literal["fixed", "follow"] | Sequence[float] = "fixed"
    join: bool = False
    title: str | None = None

    widest = 1.6

    def texts(self, content: Cloud) -> Sequence[str]:
        return [*content.labels, *content.coloring.names, *content.behind]

    def notes(self, views: Sequence[View]) -> list[str]:
        return [note for view in views for note in self.content(view).notes]


def read_cloud(panel: CloudPanel, view: View, things: str, most: int, from_zero: bool) -> Cloud:
    """At most `most` rows are kept. With `from_zero`, zero stays in the middle of the plane."""
    called, values = panel.called, _rows(panel, view)
    _, total, columns = values.shape
    rows = reading.sampled(total, most)
    notes = reading.sample_notes(len(rows), total, things)
    coloring = read_coloring(panel.color, total, view, called).keeping(rows)
    if (given := panel.labels) is None:
        given = from_zero and total <= 12
    labels = reading.row_names(given, total, called)
    if len(labels) > _MOST_LABELS:
        raise MlpvizError(
            f"{called} has {total:,} rows, and at most {_MOST_LABELS} can have labels. "
            "Give fewer rows, or show their classes with color."
        )
    behind = read_behind(panel.behind, columns, called, notes)
    if columns == 2:
        places = values[:, rows].astype(float)
    else:
        project, note = _projection(values, rows, from_zero)
        places = np.array([project(snapshot[rows]) for snapshot in values])
        behind = {name: project(own) for name, own in behind.items()}
        notes.append(note)

    trail = panel.trail
    if not isinstance(trail, int | np.integer) or trail < 0:
        raise MlpvizError(
            f"trail of {called} must be True, False or a number of snapshots; got {trail!r}."
        )
    trailed = reading.sampled(len(rows), _MOST_TRAILS if trail else 0)
    if trail and len(trailed) < len(rows):
        notes.append(f"{len(trailed)} of the {things} have trails")
    limits = _limits(panel, places, list(behind.values()), from_zero)
    if len(limits) > 1:
        notes.append(f"The axes follow the {things}")
    length = len(places) if trail is True else int(trail)
    return Cloud(places, limits, coloring, labels, behind, trailed, length, notes)


def read_behind(given: Any, columns: int, called: str, notes: list[str]) -> dict[str, Array]:
    """The fixed points by name. A note is added if some are left out."""
    behind = reading.fixed_arrays(given, "fixed points", f"behind of {called}")
    if len(behind) > 1:
        raise MlpvizError(f"behind of {called} takes one array. Join yours with np.vstack.")
    for name, own in behind.items():
        if own.shape[1:] != (columns,):
            raise MlpvizError(
                f"behind of {called} has the shape {own.shape}. Give it a row for each point, "
                f"with {columns} columns."
            )
        behind[name] = own[reading.sampled(len(own), _MOST_BEHIND)]
        notes += reading.sample_notes(len(behind[name]), len(own), "grey points")
    return behind


def _rows(panel: CloudPanel, view: View) -> Array:
    what = f"The array of {panel.called}"
    if isinstance(panel.values, str):
        values = reading.logged(panel.values, view)
    else:
        values = reading.numbers(panel.values, what)
        if values.ndim == 2 and len(values) == len(view.sequence) > 1:
            raise MlpvizError(
                f"{what} has {len(values):,} rows, and the run has as many snapshots. Is it one "
                "row that moves? Then give array[:, None]. Are they rows that stand still? "
                "Then give array[None]."
            )
        values = values[None] if values.ndim < 3 else reading.for_each_snapshot(values, view, what)
    shape = values.shape[1:]
    if shape == (2,):
        return values[:, None]
    if len(shape) != 2 or shape[1] < 2:
        other = "Reshape it, or use Image." if len(shape) > 2 else "For one column, use Curves."
        raise MlpvizError(
            f"{what} has the shape {shape} in each snapshot. It needs a row for each point, and "
            f"at least two columns. {other}"
        )
    return values


def _projection(values: Array, rows: Array, from_zero: bool) -> tuple[Projection, str]:
    """The plane in which the last snapshot spreads most. Too few rows use all the snapshots."""
    columns, is_last = values.shape[2], len(rows) > 2
    fitted = (values[-1, rows] if is_last else values.reshape(-1, columns)).astype(float)
    origin = np.zeros(columns) if from_zero else fitted.mean(axis=0)
    centred = fitted - origin
    matrix = principal_directions(centred, 2)
    whole = float((centred**2).sum())
    share = float(((centred @ matrix) ** 2).sum()) / whole if whole else 1
    kept = f"{int(100 * share + 1e-6)}% of the {'last ' if is_last else ''}spread"
    return Projection(origin, matrix), f"{columns:,} columns on one fixed plane (PCA), with {kept}"


def _limits(panel: CloudPanel, places: Array, behind: list[Array], from_zero: bool) -> Array:
    if not isinstance(panel.limits, str) or panel.limits not in ("fixed", "follow"):
        remedy = f'limits of {panel.called} must be "fixed", "follow" or (left, right, bottom, top)'
        return reading.checked_ends(panel.limits, 2, remedy)[None]
    low, high = places.min(axis=1), places.max(axis=1)
    if places.shape[1] >= _TRIMMED_FROM and not from_zero:
        inner, outer = np.quantile(places, (_FAR_SHARE, 1 - _FAR_SHARE), axis=1)
        reach = _REACH * (outer - inner).max(axis=1, keepdims=True)
        low, high = np.maximum(low, inner - reach), np.minimum(high, outer + reach)
    for own in behind:
        low, high = np.minimum(low, own.min(axis=0)), np.maximum(high, own.max(axis=0))
    if from_zero:
        high = np.maximum(-low, high)
        low = -high
    if panel.limits == "follow":
        low, high = -_smooth_above(-low), _smooth_above(high)
    else:
        low, high = low.min(axis=0, keepdims=True), high.max(axis=0, keepdims=True)
    return np.stack([low, high], axis=-1)


def _smooth_above(values: Array) -> Array:
    """Values that fall slowly from frame to frame, and are never below the given ones."""
    padded = np.pad(values, ((_MEMORY - 1, 0), (0, 0)), mode="edge")
    latest_first = sliding_window_view(padded, _MEMORY, axis=0)[..., ::-1]
    return np.asarray(np.maximum.accumulate(latest_first, axis=-1).mean(axis=-1))
