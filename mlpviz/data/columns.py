"""Arrays, lists, tensors and data frames as plain NumPy, without importing their libraries."""

from typing import Any

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError

ImageShape = tuple[int, ...]  # Height and width; for colour, with a 3 before or after them.


def is_image_shape(sides: ImageShape) -> bool:
    return len(sides) == 2 or (len(sides) == 3 and 3 in sides[::2])


def as_images(rows: Array, shape: ImageShape) -> Array:
    """(rows, height, width), or (rows, height, width, 3) for colour."""
    images = rows.reshape(-1, *shape)
    return np.moveaxis(images, 1, 3) if len(shape) == 3 and shape[-1] != 3 else images


def image_sides(shape: ImageShape | None) -> ImageShape:
    """Height and width."""
    sides = shape or (1, 1)
    return sides[:2] if sides[2:] == (3,) else sides[-2:]


def check_not_transposed(X: Any, y: Any) -> None:
    """Many courses keep one point in each column."""
    shape: tuple[int, ...] = getattr(X, "shape", ())
    labels = to_numpy(y).shape
    if len(shape) == 2 and shape[0] not in labels and shape[1] in labels:
        remedy = "X.T" if labels[0] == shape[1] else "X.T and y.T"
        raise MlpvizError(
            f"Expected one label for each of the {shape[0]:,} rows, but y has shape {labels}. "
            f"If each point is a column, give {remedy}."
        )


def to_numpy(values: Any) -> Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if _is_short_float(values.dtype) else values
    method = next((name for name in ("to_numpy", "toarray", "numpy") if hasattr(values, name)), "")
    values = getattr(values, method)() if method else values
    try:
        array = np.asarray(values)
    except ValueError:
        raise MlpvizError("The rows differ in length. Give every row the same columns.") from None
    return array.astype(np.float32) if _is_short_float(array.dtype.type) else array


def _is_short_float(dtype: object) -> bool:
    """NumPy has no such types of its own. float32 holds their values exactly."""
    return "bfloat16" in str(dtype) or "float8" in str(dtype)


def column_names(values: Any) -> list[str] | None:
    """A data frame's column names, or a series' own name."""
    if hasattr(values, "columns"):
        return [str(name) for name in values.columns]
    name = getattr(values, "name", None)
    return [name] if isinstance(name, str) and name else None


def is_missing(cell: object) -> bool:
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))


def feature_matrix(
    values: Any, names: list[str] | None, with_gaps: bool = False
) -> tuple[Array, ImageShape | None]:
    """A checked (rows, features) copy, and the image shape if each row was a picture."""
    raw = to_numpy(values)
    if raw.ndim == 0 or raw.size == 0:
        raise MlpvizError("The data has no rows. Give X as one row of numbers for each point.")
    sides = tuple(side for side in raw.shape[1:] if side > 1)
    image_shape = sides if is_image_shape(sides) else None
    raw = raw.reshape(len(raw), -1)
    limits.ROWS.check(len(raw))
    limits.COLUMNS.check(raw.shape[1])
    limits.CELLS.check(raw.size)
    if names is not None and len(names) != raw.shape[1]:
        raise MlpvizError(
            f"There are {len(names)} feature names for {raw.shape[1]} columns. Give one for each."
        )

    def describe(column: int) -> str:
        return repr(names[column]) if names else str(column + 1)

    if raw.dtype.kind == "c":
        raise MlpvizError("The data holds complex numbers. Give each part a column of its own.")
    if raw.dtype.kind not in "biuf":
        for column in range(raw.shape[1]):
            try:
                raw[:, column].astype(np.float64)
            except (TypeError, ValueError, OverflowError):
                raise MlpvizError(
                    f"Column {describe(column)} is not numeric. Remove it, or give a data frame."
                ) from None
    X = np.array(raw, dtype=np.float64, order="C")
    if (bad := np.isinf(X) if with_gaps else ~np.isfinite(X)).any():
        row, column = np.argwhere(bad)[0]
        raise MlpvizError(
            f"Row {row + 1}, column {describe(column)} is {X[row, column]}. Remove or fill such "
            "rows. In a data frame, missing values are filled in for you."
        )
    return X, image_shape


def deviations(X: Array, together: bool = False) -> Array:
    """Each column's deviation, or that of all `together`; 1 where the values do not vary."""
    # Measured from the first row, a constant is exactly 0 and leaves no rounding error behind.
    spread = np.full(X.shape[1], (X - X[0, 0]).std()) if together else (X - X[0]).std(axis=0)
    return np.where(spread > 1e-14 * np.abs(X[0]), spread, 1.0)
