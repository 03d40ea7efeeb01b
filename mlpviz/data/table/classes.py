"""A chosen column as class labels: numbers as numbers, and one spelling for each class."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mlpviz.base import limits
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing, option, unknown
from mlpviz.base.progress import log
from mlpviz.data.labels import Label, looks_continuous
from mlpviz.data.table.cells import LABEL_GAPS, fold
from mlpviz.data.table.table import Column, measurements

_CODE = re.compile("[A-Z]{2}")
_TYPO_SHARE = 0.02


class Labels(NamedTuple):
    """A column of classes: each row's index into `names`, or -1 for a gap."""

    names: list[Label]
    codes: Array

    def rows_of(self, wanted: Sequence[Label]) -> Array:
        key = key_for(self.names)
        keys = set(map(key, wanted))
        return np.isin(self.codes, [i for i, name in enumerate(self.names) if key(name) in keys])


def class_key(label: Label) -> str | float:
    """What the spellings of one class have in common: 1, 1.0 and '1' agree, as do Cat and cat."""
    if isinstance(label, bool | str):
        text = fold(str(label))
        return float(text) if re.fullmatch(r"[-+]?\d+\.?\d*", text) else text
    return float(label)


def key_for(names: Sequence[Label]) -> Callable[[Label], str | float]:
    """`class_key`, unless it would merge these classes, as it would the versions 3.1 and 3.10."""
    are_distinct = len(set(map(class_key, names))) == len(names)
    return class_key if are_distinct else _spelling_key


def _spelling_key(label: Label) -> str:
    return fold(str(label))


def read_labels(column: Column, expected: Sequence[Label]) -> Labels:
    """A name in `expected` is a class even if it looks like a gap or a typo."""
    words = {key for key in map(class_key, expected) if isinstance(key, str)}
    if not isinstance(column.content, str) and column.content.dtype.kind in "biu":
        found, codes = np.unique(column.content, return_inverse=True)
        return Labels(found.tolist(), codes)
    if _holds_versions(column) or _are_versions(map(str, expected)):
        return text_labels(column, words, _spelling_key)
    # Classes such as 5% keep their unit in their names.
    has_unit = bool(column.form.unit) and not looks_continuous(column.distinct, len(column.table))
    if words or has_unit or not _holds_numbers(column):
        return text_labels(column, words)
    values = measurements(column, f"list the classes with {option('classes')}")
    found = column.distinct
    whole = ((found == found.round()) & (np.abs(found) < 2**63)).all()
    codes = np.where(np.isnan(values), -1, np.searchsorted(found, values))
    return Labels((found.astype(np.int64) if whole else found).tolist(), codes)


def holds_classes(column: Column, wanted: Sequence[Label]) -> bool:
    if column.is_numeric and not column.form.unit:
        return all(key in column.distinct for key in map(class_key, wanted))
    return set(map(class_key, wanted)) <= set(map(class_key, column.spellings[0]))


def check_wanted(labels: Labels, wanted: Sequence[Label]) -> None:
    known = set(map(class_key, labels.names))
    for name in wanted:
        if class_key(name) not in known:
            raise unknown("class", name, map(str, labels.names))
    if len(set(map(key_for(labels.names), wanted))) < 2:
        raise MlpvizError(f"{option('classes')} needs at least two different classes.")


def check_count(column: Column, count: int) -> None:
    if count > limits.CLASSES.most:
        raise MlpvizError(
            f"The label {column.name!r} has {count:,} classes, past the limit of "
            f"{limits.CLASSES.most}. Keep some with {option('classes')}, or choose another "
            f"{option('label')}."
        )


def in_training_terms(column: Column, labels: Labels, classes: Sequence[Label]) -> Labels:
    """A test table's labels, spelled as in the training rows. Unknown ones stay as they are."""
    key = key_for(classes)
    known = {key(label): label for label in classes}
    renamed = [known.get(key(name), name) for name in labels.names]
    changed = [
        f"{old!r} as {new!r}"
        for old, new in zip(labels.names, renamed, strict=True)
        if isinstance(old, str) and isinstance(new, str) and old != new
    ]
    if changed:
        log.warning(f"{column.table.name}: counted {listing(changed)}, as in the training rows.")
    return Labels(renamed, labels.codes)


def _holds_numbers(column: Column) -> bool:
    """A rare word among numbers is a typo. A common one, as in 1, 2, 3+, is a class."""
    return column.is_numeric and (has_few_words(column) or _is_too_varied(column))


def has_few_words(column: Column) -> bool:
    return bool(np.isinf(column.values).sum() <= max(_TYPO_SHARE * len(column.table), 1))


def _is_too_varied(column: Column) -> bool:
    return len(column.distinct) > limits.CLASSES.most


def _holds_versions(column: Column) -> bool:
    return column.is_numeric and not _is_too_varied(column) and _are_versions(column.spellings[0])


def _are_versions(texts: Iterable[str]) -> bool:
    """Whether a fraction has two spellings, such as 3.1 and 3.10. No program writes numbers so."""
    spelled = {text for text in texts if re.fullmatch(r"\d+\.\d*[1-9]0*", text)}
    return len(set(map(float, spelled))) < len(spelled)


def text_labels(
    column: Column, expected: Collection[str] = (), key: Callable[[Label], object] = class_key
) -> Labels:
    """Spellings with one key count as the commonest of them."""
    spellings, codes = column.spellings
    gaps = {gap for gap in LABEL_GAPS if fold(gap) not in expected}
    others = {text for text in spellings if text not in gaps}
    if len(others) > 1 and all(map(_CODE.fullmatch, others)):
        gaps.discard("NA")  # beside EU and SA, it is North America

    counts: dict[str, int] = {}
    for text, count in zip(spellings, np.bincount(codes).tolist(), strict=True):
        if text not in gaps:
            counts[text] = counts.get(text, 0) + count
    commonest: dict[object, str] = {}
    name_of = {
        text: commonest.setdefault(key(text), text)
        for text in sorted(counts, key=counts.__getitem__, reverse=True)
    }
    if merged := [f"{text!r} as {name!r}" for text, name in name_of.items() if text != name]:
        log.warning(
            f"{column.table.name}: counted {listing(merged)} in {column.name!r}. "
            "If they mean different things, give them different names."
        )
    index = {name: code for code, name in enumerate(commonest.values())}
    recode = np.array([index[name_of[text]] if text in name_of else -1 for text in spellings])
    return Labels(list(index), recode[codes])
