"""Points in the user's units, with their targets and an optional test part."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.base.number_format import PLAIN, NumberFormat
from mlpviz.base.progress import log
from mlpviz.base.settings import MOST_RESOLUTION, DataSettings
from mlpviz.data import labels as labelling
from mlpviz.data import outliers, splits
from mlpviz.data.coding import CodedRows, Coding, cells_of, coded_frame, declared_order, fill_for
from mlpviz.data.columns import (
    ImageShape,
    check_not_transposed,
    column_names,
    feature_matrix,
    is_image_shape,
)
from mlpviz.data.formula import Formula
from mlpviz.data.labels import Label
from mlpviz.data.loaders import is_loader, loader_rows
from mlpviz.data.ordering import category_order
from mlpviz.data.photo import FEWEST_PIXELS, Photo
from mlpviz.data.targets import needs_log_scale
from mlpviz.data.task import Classification, Regression, Task
from mlpviz.keywords import TaskName

TASKS = (Classification.name, Regression.name)


class Dataset:
    """Rows of features with their targets, and optionally some test rows.

    A data frame may hold text and missing values. Each text column becomes a categorical feature,
    and each missing value is filled in from the training rows.

    Parameters
    ----------
    X : array, list, tensor or data frame
        The features, with one row for each example. A PyTorch DataLoader or dataset stands for both
        `X` and `y`.
    y : array, list, tensor or series, optional
        The label of each row, or its value in a regression. For several outputs, give a
        (rows, outputs) array or a data frame, with a column of numbers for each target.
    test : (X, y) or Dataset, optional
        Rows that are measured and drawn, but never trained on. A DataLoader works here too.
    task : {"classification", "regression"}, optional
        Whether to predict a class or a number. By default the labels decide.
    classes : list, optional
        All the labels, in the order that you want.
    feature_names : list of str, optional
        A name for each column. The default is a data frame's own names, or x1, x2 and so on.
    label_name : str or list of str, optional
        The name of what is predicted, or a name for each of several targets.
    name : str, optional
        The name of the data, which titles use.
    image_shape : tuple of int, optional
        If each row is an image, its height and width, with a 3 before or after them for colour.
    equal_scale : bool, default False
        If True, both axes are drawn to one scale.
    suggested : dict, optional
        Training settings that suit this data. `train` uses them for the settings that you leave
        out.
    keep_outliers : bool, default False
        If True, training accepts outliers among a regression's targets. Otherwise it stops and
        asks.

    Attributes
    ----------
    X : array of shape (rows, features)
        The training rows, as numbers. A category is stored as its position in `categories`.
    y : array of shape (rows,), or (rows, outputs) with several targets
        For each training row, the position of its label in `classes`, or its value in a regression.
    classes : list
        The labels. The list is empty for a regression.
    test : Dataset or None
        The test rows.
    categories : list of tuple
        The categories of each feature. A feature of numbers has an empty tuple.
    formats : list of NumberFormat
        For each feature, its unit (`prefix` and `suffix`) and whether it `is_date`. A date is
        stored as a year with a fraction. `text(value)` writes a value as the table did.
    target_format : NumberFormat
        The same for a regression's targets, and whether their scale in a picture `is_log`.
    target_names : list of str
        The name of each target. There is only one, unless `y` has several columns.
    target_formats : list of NumberFormat
        The `target_format` of each target.
    filled : array of bool, or None
        Which values of `X` were missing and have been filled in.
    photo : Photo or None
        If the rows are the pixels of one picture, as from `read_image`, its `height` and `width`.

    Examples
    --------
    >>> data = mv.Dataset([[0, 1], [1, 0], [2, 2]], ["dog", "cat", "dog"])
    >>> data.classes, data.y.tolist()
    (['cat', 'dog'], [1, 0, 1])
    """

    X: Array
    y: Array
    task: Task
    classes: list[Label]
    test: Dataset | None
    is_built_in = False
    photo: Photo | None = None
    # If the rows are in the order of a date column: its name, and each row's place in time.
    date_name: str
    dates: Array | None

    def __init__(
        self,
        X: Any,
        y: Any = None,
        *,
        test: Any = None,
        task: TaskName | None = None,
        classes: Sequence[Label] | Array | None = None,
        feature_names: Iterable[str] | None = None,
        label_name: str | Sequence[str] | None = None,
        name: str = "",
        image_shape: Sequence[int] | None = None,
        equal_scale: bool = False,
        suggested: Mapping[str, Any] | None = None,
        keep_outliers: bool = False,
    ) -> None:
        if task is not None and task not in TASKS:
            raise unknown("task", task, TASKS)
        if y is None and not is_loader(X):
            raise MlpvizError(
                "Give the labels too, as Dataset(X, y), or give a PyTorch DataLoader."
            )
        X, y = loader_rows(X) if y is None else (X, y)
        check_not_transposed(X, y)
        names = column_names(X) if feature_names is None else [str(n) for n in feature_names]
        (self.X, self.categories), found_shape = _coded(X, names)
        self.cells = cells_of(X, self.categories) if hasattr(X, "columns") else {}
        self.filled = _gaps_in(self.X)
        self.coding: Coding | None = None  # Only data with categories, dates or gaps has one.
        self.feature_names = names or [f"x{i + 1}" for i in range(self.X.shape[1])]
        outputs = 1 if classes is not None else labelling.target_count(y, len(self.X), task)
        self.formats, self.target_formats = [PLAIN] * self.X.shape[1], [PLAIN] * outputs
        self.target_names = labelling.target_names(label_name, y, outputs)
        self.label_name = words.joined(self.target_names)
        self.name = str(name)
        self.date_name, self.dates = "", None
        self.image_shape = found_shape if image_shape is None else _sides(image_shape)
        self.equal_scale = bool(equal_scale)
        self.keep_outliers = bool(keep_outliers)
        self.suggested = dict(suggested or {})
        if self.filled is not None and self.filled.all(axis=0).any():
            column = int(self.filled.all(axis=0).argmax())
            raise MlpvizError(f"{self.feature_names[column]!r} has no values. Leave it out.")
        if self.image_shape and np.prod(self.image_shape) != self.X.shape[1]:
            raise MlpvizError(
                f"Images of shape {self.image_shape} do not fit rows of {self.X.shape[1]} values."
            )

        labels = self._labels_in(y, len(self.X))
        if task == "regression" or outputs > 1:
            self.classes = []
        elif classes is None:
            self.classes = labelling.find_classes(labels, self.label_name, task is not None)
        else:
            self.classes = labelling.given_classes(classes)
        if len(self.classes) == 1:
            raise MlpvizError(
                f"Every row has the same label, {self.classes[0]!r}, so there is nothing to "
                "separate. Give rows of at least two classes, or choose another label."
            )
        self.task = Classification(len(self.classes)) if self.classes else Regression(outputs)
        self.class_names = [str(label) for label in self.classes]
        self.y = self._targets(labels)
        self.test = None
        if hasattr(X, "dtypes") and any(self.categories):
            self._order_categories(list(map(declared_order, X.dtypes)))
        self.test = None if test is None else self._test_part(test)
        # A formula, or a curve of one nameless input, is made up to be seen in its own shape.
        if self.is_regression and not self.formula and (names or self.X.shape[1] > 1):
            columns = self.task.columns(np.concatenate([part.y for part in self.parts]))
            forms = [NumberFormat(is_log=needs_log_scale(column)) for column in columns]
            for part in self.parts:
                part.target_formats = forms
        self._fill_gaps()
        if hasattr(X, "columns") and (count := self.filled_rows()):
            log.warning(
                f"Filled the missing values in {words.count(count, 'row')} with the training rows' "
                "median or most common value."
            )

    @property
    def is_regression(self) -> bool:
        return isinstance(self.task, Regression)

    @property
    def target_format(self) -> NumberFormat:
        """Several targets have no unit in common."""
        return self.target_formats[0] if len(self.target_formats) == 1 else PLAIN

    @property
    def has_named_label(self) -> bool:
        """Whether `label_name` says what is predicted."""
        name = self.label_name.lower()
        return len(name) > 2 and name not in ("class", "label", "target") and "column" not in name

    @property
    def formula(self) -> Formula | None:
        """The typed function that the targets come from. It is kept as the name."""
        is_one_number = self.is_regression and self.task.target_count == 1
        return Formula.named(self.name, self.feature_names) if is_one_number else None

    @property
    def labels(self) -> Array:
        """The training rows' labels as they were given."""
        return self.task.decoded(self.y, self.classes)

    @property
    def parts(self) -> list[Dataset]:
        """The training rows, and the test rows if there are any."""
        return [self, self.test] if self.test else [self]

    def all_rows(self) -> tuple[Array, Array]:
        """X and y of the training rows, followed by the test rows."""
        if not self.test:
            return self.X, self.y
        return np.concatenate([self.X, self.test.X]), np.concatenate([self.y, self.test.y])

    def coded_rows(self) -> CodedRows:
        """The training rows with NaN in place of the filled values."""
        X = self.X if self.filled is None else np.where(self.filled, np.nan, self.X)
        return CodedRows(X, self.categories)

    def filled_mask(self) -> Array:
        """`filled`, as an array even where there are no gaps."""
        return np.zeros(self.X.shape, dtype=bool) if self.filled is None else self.filled

    def filled_rows(self) -> int:
        """How many training and test rows had a gap."""
        return sum(int(p.filled.any(axis=1).sum()) for p in self.parts if p.filled is not None)

    def far_rows(self, X: Array, y: Array) -> Array:
        """Which of these rows of this data hold a far value. Pixels have none."""
        if self.image_shape or self.photo:
            return np.zeros(len(X), dtype=bool)
        if any(self.categories):
            X = X[:, [not found for found in self.categories]]
        return outliers.far_rows(X, self.task.strata(y))

    def __len__(self) -> int:
        return len(self.X)

    def narrowed(self, chosen: DataSettings, seed: int) -> Dataset:
        """Apply the settings `features`, `classes` and `holdout`."""
        data = self.with_features(chosen.features) if chosen.features else self
        data = data.with_classes(chosen.classes) if chosen.classes else data
        return data.with_holdout(chosen.holdout, seed) if chosen.holdout else data

    def with_dates(self, name: str, ranks: Array) -> Dataset:
        """The same rows, known to be in date order, so that the latest are the ones held out.

        `ranks` has a number for each training row. A later date has a larger number.
        """
        dated = copy.copy(self)
        dated.date_name, dated.dates = name, np.asarray(ranks)
        return dated

    def without_dates(self) -> Dataset:
        """The same rows, of which a random share is held out."""
        undated = copy.copy(self)
        undated.date_name, undated.dates = "", None
        return undated

    def with_formats(self, formats: Sequence[NumberFormat], *targets: NumberFormat) -> Dataset:
        """The same rows, with the way to write and to scale each feature and each target."""
        data = self._copy()
        columns = self.task.columns(np.concatenate([part.y for part in self.parts]))
        forms = [
            replace(form, is_log=False) if column.min() <= 0 else form
            for form, column in zip(targets, columns, strict=True)
        ]
        for part in data.parts:
            part.formats, part.target_formats = list(formats), forms
        return data._fill_gaps(self.coding.fills if self.coding else ())

    def with_photo(self, photo: Photo) -> Dataset:
        """The same rows, known to be the positions and the colours of a picture's pixels."""
        sides = photo.height, photo.width
        is_possible = min(sides) >= FEWEST_PIXELS and max(sides) <= MOST_RESOLUTION
        if not is_possible or (self.X.shape[1:], self.y.shape[1:]) != ((2,), (3,)):
            raise MlpvizError(f"The rows do not fit a photo of {photo.width} × {photo.height}.")
        data = self._copy()
        for part in data.parts:
            part.photo, part.task = photo, Regression(3, are_colors=True)
            part.target_formats, part.equal_scale, part.keep_outliers = [PLAIN] * 3, True, True
        return data

    def with_target(self, index: int) -> Dataset:
        """The same rows, with only one of their several targets."""
        data = self._copy()
        for part in data.parts:
            part.y, part.task, part.photo = part.y[:, index], Regression(), None
            part.label_name = self.target_names[index]
            part.target_names, part.target_formats = [part.label_name], [self.target_formats[index]]
        return data

    def with_ordered_categories(self, declared: Sequence[Sequence[str]]) -> Dataset:
        """The same rows, with each feature's categories in the order in which to draw them."""
        data = self._copy()
        data._order_categories(declared)
        return data._fill_gaps()

    def with_holdout(self, share: float, seed: int = 0) -> Dataset:
        """Return a copy in which a share of the rows are test rows.

        The same share is taken from every class. If the rows of a table are in date order, the
        latest rows are taken instead. Identical rows stay together.

        Parameters
        ----------
        share : float
            The share of the rows to test on, between 0 and 1.
        seed : int, default 0
            The random seed that picks the rows.
        """
        if self.test is not None:
            raise MlpvizError(f"This data already has test rows. Remove {option('holdout')}.")
        if not 0 < share < 1:
            raise MlpvizError(f"{option('holdout')} must lie between 0 and 1; got {share}.")
        firsts = splits.identical_rows(self.X)
        if self.dates is None:
            held = splits.random_share(self.groups(), firsts, share, seed)
        else:
            held = splits.latest_share(self.dates, firsts, share)
        if not held.any():
            raise MlpvizError(
                f"{option('holdout', share)} leaves no test rows out of {len(self):,}. Raise it."
            )
        if self.classes and len(np.unique(self.y[~held])) < 2:
            raise MlpvizError(
                f"{option('holdout', share)} leaves only one class to train on. Lower it."
            )
        return self.split(held)

    def folds(self, count: int) -> list[Dataset]:
        """The training rows split for cross-validation. Each fold's test part is held out.

        Rows in date order give one fold, whose test part is the latest rows.
        """
        firsts = splits.identical_rows(self.X)
        if self.dates is None:
            masks = splits.random_folds(self.groups(), firsts, count)
        else:
            masks = [splits.latest_share(self.dates, firsts, 1 / count)]
        return [self.split(held) for held in masks if held.any() and not held.all()]

    def split(self, held: Array) -> Dataset:
        """With the rows of a mask as the test part."""
        training = self.with_rows(~held)
        training.test = self.with_rows(held)
        return training._fill_gaps()

    def with_rows(self, rows: Array) -> Dataset:
        """Only these training rows, by number or by mask, and no test part."""
        part = self._holding(self.X[rows], self.y[rows], _part_of(self.filled, rows))
        part.dates = None if self.dates is None else self.dates[rows]
        return part

    def sample(self, most: int) -> Dataset:
        """At most this many training rows, at random but always the same, and no test part."""
        rows = np.random.default_rng(0).choice(len(self), min(most, len(self)), replace=False)
        return self.with_rows(np.sort(rows))

    def with_class_names(self, names: Sequence[str] | Mapping[str, str] | None) -> Dataset:
        """Return a copy whose classes are shown under other names.

        Parameters
        ----------
        names : list of str, dict or None
            The names in the order of `classes`, or a name for each label. None changes nothing.
        """
        named = copy.copy(self)
        named.class_names = labelling.renamed(self.classes, self.class_names, names)
        named.test = self.test and self.test.with_class_names(names)
        return named

    def with_classes(self, wanted: Iterable[Label]) -> Dataset:
        """Return a copy with only the rows of some classes.

        Parameters
        ----------
        wanted : list
            The labels to keep, at least two. Upper and lower case count as the same.
        """
        if not self.task.allows("classes"):
            raise MlpvizError(f"Regression has no classes. Remove {option('classes')}.")
        labels = [str(label) for label in self.classes]
        kept = sorted({_position(str(label), labels, "class") for label in wanted})
        if len(kept) < 2:
            raise MlpvizError(f"{option('classes')} needs at least two different classes.")

        def narrowed(part: Dataset) -> Dataset:
            subset = part.with_rows(np.isin(part.y, kept))
            subset.y = np.searchsorted(kept, subset.y)
            subset.class_names = [self.class_names[index] for index in kept]
            subset.classes = [self.classes[index] for index in kept]
            subset.task = Classification(len(kept))
            return subset

        training = narrowed(self)
        training.test = (narrowed(self.test) or None) if self.test else None
        return training._fill_gaps()

    def with_features(self, wanted: Iterable[str | int]) -> Dataset:
        """Return a copy with only some of the columns.

        Parameters
        ----------
        wanted : list of str or int
            The columns to keep, each by its name or by its number, counted from 1.
        """
        columns = [self.feature_index(name) for name in wanted]

        def narrowed(part: Dataset) -> Dataset:
            X = np.ascontiguousarray(part.X[:, columns])
            subset = part._holding(X, part.y, _part_of(part.filled, np.s_[:, columns]))
            subset.categories = [self.categories[column] for column in columns]
            subset.formats = [self.formats[column] for column in columns]
            subset.feature_names = [self.feature_names[column] for column in columns]
            subset.image_shape, subset.photo, subset.suggested = None, None, {}
            subset.task = Regression(3) if self.photo else self.task
            return subset

        training = narrowed(self)
        training.test = narrowed(self.test) if self.test else None
        return training._fill_gaps()

    def as_read_by(self, coding: Coding | None) -> Dataset:
        """With its columns, categories and gaps as a network takes them."""
        if (
            coding is None
            or coding == self.coding
            or sorted(coding.names) != sorted(self.feature_names)
        ):
            return self
        data = self.with_features(coding.names)
        data._recode(coding.categories)
        return data._fill_gaps(coding.fills)

    def feature_index(self, name: str | int) -> int:
        text = str(name).strip()
        if text not in self.feature_names and text.isdecimal() and 0 < int(text) <= self.X.shape[1]:
            return int(text) - 1
        return _position(text, self.feature_names, "feature")

    def groups(self) -> list[Array]:
        """The row numbers of each class that has rows; for regression, all rows as one group."""
        strata = self.task.strata(self.y)
        return [np.flatnonzero(strata == number) for number in np.unique(strata)]

    def __repr__(self) -> str:
        return words.escaped(f"<Dataset{' ' if self.name else ': '}{self.description()}>")

    def description(self) -> str:
        """Its name if it has one, and then its rows, features and target."""
        rows = words.count(len(self), "row") + (f" + {len(self.test):,} test" if self.test else "")
        features = f"{words.count(self.X.shape[1], 'feature')} ({listing(self.feature_names, 6)})"
        target = self.task.summary(self.class_names, self.label_name)
        name = f"{self.name}: " if self.name else ""
        return f"{name}{rows}, {features}, {target}"

    def _labels_in(self, y: Any, rows: int) -> Array:
        if len(self.target_names) > 1:
            return labelling.target_matrix(y, rows, self.target_names)
        return labelling.label_vector(y, rows)

    def _targets(self, labels: Array) -> Array:
        if self.is_regression:
            return labelling.regression_targets(labels)
        return labelling.class_indices(labels, self.classes)

    def _test_part(self, test: Any) -> Dataset:
        test = loader_rows(test) if is_loader(test) else test
        if not (isinstance(test, Dataset) or (isinstance(test, tuple | list) and len(test) == 2)):
            raise MlpvizError(f"test takes (X, y) or a Dataset; got {type(test).__name__}.")
        X, y = (test.coded_rows(), test.labels) if isinstance(test, Dataset) else test
        names = test.feature_names if isinstance(test, Dataset) else column_names(X)
        is_reordered = names is not None and sorted(names) == sorted(self.feature_names)
        own = map(self.feature_names.index, names or ()) if is_reordered else range(self.X.shape[1])
        (X, categories), _ = _coded(X, None, [bool(self.categories[column]) for column in own])
        if X.shape[1] != self.X.shape[1]:
            raise MlpvizError(
                f"The test rows have {X.shape[1]} features and the training rows "
                f"{self.X.shape[1]}. Give both the same columns."
            )
        if names and names != self.feature_names and is_reordered:
            order = [names.index(name) for name in self.feature_names]
            X, categories = X[:, order], [categories[column] for column in order]
        if any(categories) or any(self.categories):
            rows = CodedRows(X, categories)
            X, self.categories = rows.in_terms_of(self.categories, self.feature_names)
        return self._holding(X, self._targets(self._labels_in(y, len(X))), _gaps_in(X))

    def _copy(self) -> Dataset:
        data = copy.copy(self)
        data.test = copy.copy(self.test)
        return data

    def _order_categories(self, declared: Sequence[Sequence[str]]) -> None:
        columns = zip(self.categories, declared, self.coded_rows().X.T, strict=True)
        y = self.task.columns(self.y)[0]
        ordered = [
            names and category_order(names, own, codes, y, not self.is_regression)
            for names, own, codes in columns
        ]
        if ordered != self.categories:
            self._recode(ordered)

    def _recode(self, categories: Sequence[tuple[str, ...]]) -> None:
        """Number the categories as these lists do. Missing values stay NaN."""
        for part in self.parts:
            part.X, part.categories = part.coded_rows().in_terms_of(categories, self.feature_names)
            part.filled = _gaps_in(part.X)

    def _holding(self, X: Array, y: Array, filled: Array | None) -> Dataset:
        part = copy.copy(self)
        part.X, part.y, part.filled, part.test = X, y, filled, None
        return part

    def _fill_gaps(self, fills: tuple[float, ...] = ()) -> Dataset:
        """Without `fills`, a gap gets its feature's typical value among the training rows."""
        self.coding = None
        names = tuple(self.feature_names)
        dated = frozenset(n for n, form in zip(names, self.formats, strict=True) if form.is_date)
        if any(self.categories) or dated or any(part.filled is not None for part in self.parts):
            fills = fills or tuple(map(fill_for, self.coded_rows().X.T, self.categories))
            self.coding = Coding(names, tuple(self.categories), fills, dated)
        for part in self.parts:
            part.coding = self.coding
            if self.coding and part.filled is not None:
                part.X = np.where(part.filled, self.coding.fills, part.X)
        return self


def _coded(
    values: Any, names: list[str] | None, are_text: Sequence[bool] = ()
) -> tuple[CodedRows, ImageShape | None]:
    """Checked rows, and their image shape. Only a table may have categories and gaps."""
    if hasattr(values, "columns") and 0 not in values.shape:
        values = coded_frame(values, are_text)
    if isinstance(values, CodedRows):
        return CodedRows(feature_matrix(values.X, names, True)[0], values.categories), None
    X, image_shape = feature_matrix(values, names)
    return CodedRows(X, [()] * X.shape[1]), image_shape


def _gaps_in(X: Array) -> Array | None:
    return gaps if (gaps := np.isnan(X)).any() else None


def _part_of(mask: Array | None, index: Any) -> Array | None:
    return mask[index] if mask is not None and mask[index].any() else None


def _sides(image_shape: Any) -> ImageShape:
    sides = np.asarray(image_shape)
    if (
        sides.ndim != 1
        or sides.dtype.kind not in "iu"
        or not is_image_shape(tuple(sides))
        or sides.min() < 1
    ):
        raise MlpvizError(
            "image_shape must be (height, width) in pixels, with a 3 before or after them for "
            f"colour; got {image_shape!r}."
        )
    return tuple(sides.tolist())


def _position(name: str, names: list[str], kind: str) -> int:
    if name in names:
        return names.index(name)
    folded = [known.strip().casefold() for known in names]
    if name.strip().casefold() not in folded:
        raise unknown(kind, name, names)
    return folded.index(name.strip().casefold())
