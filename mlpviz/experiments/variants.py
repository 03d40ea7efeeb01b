"""The combinations of settings that an experiment tries."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.progress import log
from mlpviz.base.settings import GROUPS, VARIABLE, DataSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.run.differences import spoken
from mlpviz.training.trainer import Trainer

# Gives the data for a set of data settings and a seed.
DataMaker = Callable[[Mapping[str, Any]], Dataset]


class Variant(NamedTuple):
    """`varied` is what sets it apart, and `settings` is all that it trains with."""

    name: str
    varied: dict[str, Any]
    settings: dict[str, Any]

    def trainer(self, make_data: DataMaker, **changes: Any) -> Trainer:
        settings = self.settings | changes
        training = {name: settings[name] for name in TrainingSettings.names() if name in settings}
        return Trainer(make_data(settings), **training)


def variants(vary: Mapping[str, Any] | None, shared: Mapping[str, Any]) -> list[Variant]:
    """Every combination of the varied values, each checked."""
    if not isinstance(vary, Mapping | None):
        raise MlpvizError(f'vary takes lists by name, as in {{"lr": [0.01, 0.1]}}; got {vary!r}.')
    named = {str(name).replace("-", "_"): values for name, values in (vary or {}).items()}
    choices = {name: checked_values(name, values) for name, values in named.items()}
    limits.TRIALS.check(math.prod(map(len, choices.values())))
    for name in choices:
        if shared.get(name) is not None:
            log.warning(f"{option(name)} is varied, so its fixed value is not used.")
    combinations = [dict(zip(choices, row, strict=True)) for row in product(*choices.values())]
    names = distinct(
        [", ".join(spoken(*setting) for setting in varied.items()) for varied in combinations]
    )
    return [
        Variant(name, varied, {**shared, **varied})
        for name, varied in zip(names, combinations, strict=True)
    ]


def checked_values(name: str, values: Any) -> list[Any]:
    """The different values that one setting takes."""
    if name not in VARIABLE:
        if any(name in group.names() for group in GROUPS):
            raise MlpvizError(
                f"{name} is the same for every run: only data, network and training settings "
                "can be varied. Give it one value."
            )
        raise unknown("setting to vary", name, VARIABLE)
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple | range) or not values:
        raise MlpvizError(f"{option('vary')} takes a list of values for {name}; got {values!r}.")
    group = DataSettings if name in DataSettings.names() else TrainingSettings
    checked = []
    for value in values:
        try:
            checked.append(getattr(group.of({name: value}), name))
        except MlpvizError as error:
            if not (isinstance(value, str) and "," in value):
                raise
            raise MlpvizError(f"{error} To vary it, give each value by itself.") from None
    return (
        list(dict.fromkeys(checked)) if all(isinstance(v, Hashable) for v in checked) else checked
    )


def distinct(names: Sequence[str]) -> list[str]:
    """Names that repeat are numbered, so that no run hides another."""
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def from_dataset(data: Dataset) -> DataMaker:
    """The data settings that can still be applied to a Dataset that is already made."""
    if not isinstance(data, Dataset):
        raise MlpvizError(f"Expected a Dataset, as in Dataset(X, y); got {type(data).__name__}.")

    def make(settings: Mapping[str, Any]) -> Dataset:
        chosen = DataSettings.among(settings)
        for name in chosen.given().keys() - {"features", "classes", "holdout"}:
            raise MlpvizError(
                f"{name} shapes a data set as it is made, and this one is made already. Train on "
                "each data set yourself, and pass the runs to compare."
            )
        return data.narrowed(chosen, TrainingSettings.among(settings).seed)

    return make
