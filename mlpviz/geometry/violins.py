"""Violins: smooth shapes that are wide where many values lie."""

from collections.abc import Sequence

import numpy as np

from mlpviz.base.arrays import Array

_BINS = 128
_HEIGHTS = np.linspace(0, 1, 56)  # Where a violin's width is measured, as shares of its height.
_SMOOTHING = 0.07  # How far each value is spread up and down, as a share of that height.
_LOWEST = 0.015  # The least height of a violin, as a share of the scale.

_DISTANCES = ((np.arange(_BINS)[:, None] + 0.5) / _BINS - _HEIGHTS) / _SMOOTHING
_WEIGHTS = np.maximum(1 - _DISTANCES**2, 0) ** 1.5
_WEIGHTS /= _WEIGHTS.sum(axis=0)


def violins(groups: Sequence[Array], ends: tuple[float, float], half_width: float) -> Array:
    """The (groups, corners, 2) outlines, with violin n centred on n.

    A width goes with the square root of the count, so that a spike leaves the rest in view.
    Values beyond the `ends` of the scale are counted at those ends.
    """
    outlines = []
    for middle, values in enumerate(groups):
        low, high = _reach(values, *ends)
        bins = np.clip((values.ravel() - low) * (_BINS / (high - low)), 0, _BINS - 1)
        widths = np.sqrt(np.bincount(np.nan_to_num(bins).astype(np.intp), None, _BINS) @ _WEIGHTS)
        widths, heights = widths * (half_width / widths.max()), low + (high - low) * _HEIGHTS
        outlines.append([middle + np.r_[widths, -widths[::-1]], np.r_[heights, heights[::-1]]])
    return np.transpose(outlines, (0, 2, 1))


def _reach(values: Array, bottom: float, top: float) -> tuple[float, float]:
    """The ends of a violin. It is rounded off, but never onto a side of zero that has no values."""
    least, most = (min(max(float(end), bottom), top) for end in (values.min(), values.max()))
    if not least <= most:  # Some values are NaN.
        return bottom, top
    extra = max(_SMOOTHING * (most - least), _LOWEST * (top - bottom) / 2)
    low = max(least - extra, 0 if least >= 0 else bottom)
    return low, max(min(most + extra, 0 if most < 0 else top), low + extra / 2)
