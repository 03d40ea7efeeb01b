"""Read outlier detectors and clusterers, whose groups are not the data's classes.

Such a model never saw the labels, so each of its groups must first be matched to a class.
"""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import ismethod
from typing import Any, NamedTuple

import numpy as np

from mlpviz.base import words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.data.dataset import Dataset
from mlpviz.network.activations import sigmoid

OUTLIERS, CLUSTERS = "outliers", "clusters"
_GROUPS = {"outlier_detector": OUTLIERS, "clusterer": CLUSTERS, "density_estimator": CLUSTERS}
_METHODS = ("predict", "predict_proba", "decision_function")
_TYPICAL_LOGIT = 3  # Detectors' scores have no common unit, so a typical one is scaled to this.
_CLEARLY_MORE = 0.2  # In the share of a class's rows that are taken for outliers.


class Matching(NamedTuple):
    """`read` turns the model's outputs into a probability for each class of the data."""

    read: Callable[[Array], Array]
    findings: dict[str, Any]


def groups_of(model: Any, data: Dataset) -> str:
    """OUTLIERS or CLUSTERS for such a model, or for one of its methods; otherwise ""."""
    owner = model.__self__ if ismethod(model) and model.__name__ in _METHODS else model
    if isinstance(owner, type) or not hasattr(owner, "__sklearn_tags__"):
        return ""
    groups, name = _GROUPS.get(owner.__sklearn_tags__().estimator_type, ""), type(owner).__name__
    # Detectors with probabilities, as in PyOD, give them for the labels 0 and 1 already.
    if not groups or (groups == OUTLIERS and hasattr(owner, "predict_proba")):
        return ""
    if not hasattr(owner, "predict"):
        remedy = "Fit it with novelty=True."
        if groups == CLUSTERS:
            remedy = "Use a model that has predict, such as KMeans or GaussianMixture."
        raise MlpvizError(
            f"This {name} labels only the rows that it was fitted on, so it has no regions to "
            f"draw. {remedy}"
        )
    if not data.task.allows("classes"):
        raise MlpvizError(
            f"This {name} finds {groups}, so it needs classes as y, not amounts. To see its own "
            "answers, give model.predict(X) as y."
        )
    if groups == OUTLIERS and len(data.classes) != 2:
        raise MlpvizError(
            f"This {name} tells outliers from normal rows, so it needs two classes; the data has "
            f"{len(data.classes)}. Use the labels -1 for outliers and 1 for normal rows."
        )
    return groups


def matching(groups: str, outputs: Array, data: Dataset, given: Sequence[Any] | None) -> Matching:
    """From the outputs for the training rows. `given` is the user's label for each group."""
    if groups == OUTLIERS:
        scores = outputs.reshape(-1)
        outlier = _indices(given, 2, data)[0] if given else _outlier_class(scores < 0, data)
        gain = _TYPICAL_LOGIT / (np.median(np.abs(scores)) or 1)
        return Matching(partial(_outlier_shares, gain, outlier), {"outlier_class": int(outlier)})
    shares = _cluster_shares(outputs)
    if given:
        return Matching(partial(_class_shares, _indices(given, shares.shape[1], data), data), {})
    counts = np.zeros((shares.shape[1], len(data.classes)))
    np.add.at(counts, (shares.argmax(axis=1), data.y), 1)
    return Matching(partial(_class_shares, _paired(counts), data), {"matched_clusters": True})


def _indices(given: Sequence[Any], count: int, data: Dataset) -> Array:
    if len(given) != count or not set(given) <= set(data.classes):
        raise MlpvizError(
            f"classes needs one label for each of the model's {words.count(count, 'group')}, "
            f"chosen from {listing(map(repr, data.classes))}."
        )
    return np.array([data.classes.index(label) for label in given])


def _outlier_class(is_flagged: Array, data: Dataset) -> int:
    """The rarer class, if the model does not say otherwise; or else scikit-learn's own -1."""
    sizes = np.bincount(data.y, minlength=2)
    flagged = np.bincount(data.y, is_flagged, 2) / np.maximum(sizes, 1)
    rare = int(sizes.argmin())
    lead = flagged[rare] - flagged[1 - rare]
    if set(data.classes) == {-1, 1}:
        return rare if sizes[0] != sizes[1] and lead > 0 else data.classes.index(-1)
    if sizes[0] != sizes[1] and lead > -_CLEARLY_MORE:
        return rare
    first, second = (
        f"{words.percent(share)} of the {size:,} rows of {label!r}"
        for share, size, label in zip(flagged, sizes, data.classes, strict=True)
    )
    raise MlpvizError(
        f"It is not clear which label marks the outliers. They are usually the rarer class, but "
        f"the model takes {first} and {second} for outliers. Use the labels -1 for outliers and "
        "1 for normal rows."
    )


def _outlier_shares(gain: float, outlier: int, scores: Array) -> Array:
    """A detector's score is negative for an outlier."""
    normal = sigmoid(gain * scores.reshape(-1, 1))
    return np.hstack([normal, 1 - normal] if outlier else [1 - normal, normal])


def _cluster_shares(outputs: Array) -> Array:
    """(rows, clusters), from a mixture's probabilities or from each row's cluster number."""
    if outputs.ndim == 2:
        return outputs
    return np.asarray(outputs[:, None] == np.arange(outputs.max() + 1), dtype=float)


def _paired(counts: Array) -> Array:
    """Each cluster's class. Two clusters share a class only if there are too few classes."""
    from scipy.optimize import linear_sum_assignment

    if len(counts) > counts.shape[1]:
        return np.asarray(counts.argmax(axis=1))
    return np.asarray(linear_sum_assignment(counts, maximize=True)[1])


def _class_shares(classes: Array, data: Dataset, outputs: Array) -> Array:
    """A class scores as its likeliest cluster does. A cluster with no class is undecided."""
    shares = np.full((len(outputs), len(data.classes)), 1e-12)
    for index, column in zip(classes, _cluster_shares(outputs).T, strict=False):
        shares[:, index] = np.maximum(shares[:, index], column)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
