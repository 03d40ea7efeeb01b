"""The combinations of settings that an experiment tries."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import product, starmap
from typing import Any, NamedTuple

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.progress import log
from mlpviz.base.settings import DECLARED, VARIABLE, DataSettings, TrainingSettings, parsed
from mlpviz.data.dataset import Dataset
from mlpviz.experiments.ranges import expanded, is_range
from mlpviz.run.differences import spoken
from mlpviz.training.selection import NETWORK_SETTINGS, chosen_settings
from mlpviz.training.trainer import Trainer, trainer_of

DataMaker = Callable[[DataSettings, int], Dataset]  # It also takes the seed.


class Variant(NamedTuple):
    """One combination of settings. `varied` is what sets it apart from the others."""

    name: str
    varied: dict[str, Any]
    data: DataSettings
    training: TrainingSettings

    def trainer(self, make_data: DataMaker, **changes: Any) -> Trainer:
        training = replace(self.training, **changes)
        return trainer_of(make_data(self.data, training.seed), training, False)


def checked_vary(vary: Any) -> dict[str, list[Any]]:
    """For each setting to vary, its different values, checked."""
    if not isinstance(vary, Mapping | None):
        raise MlpvizError(f'vary takes lists by name, as in {{"lr": [0.01, 0.1]}}; got {vary!r}.')
    named = {str(name).replace("-", "_"): values for name, values in (vary or {}).items()}
    return {name: checked_values(name, values) for name, values in named.items()}


def variants(
    vary: Mapping[str, list[Any]], data: DataSettings, training: TrainingSettings
) -> list[Variant]:
    """Every combination of the checked values in `vary`, laid over the other settings."""
    limits.TRIALS.check(math.prod(map(len, vary.values())))
    for name in vary.keys() & (data.given() | training.given()):
        log.warning(f"{option(name)} is varied, so its fixed value is not used.")
    combinations = [dict(zip(vary, row, strict=True)) for row in product(*vary.values())]
    names = distinct([", ".join(starmap(spoken, varied.items())) for varied in combinations])
    return [
        Variant(name, varied, data.changed(varied), training.changed(varied))
        for name, varied in zip(names, combinations, strict=True)
    ]


def with_chosen_network(
    tried: Sequence[Variant], make_data: DataMaker
) -> tuple[list[Variant], dict[str, Any]]:
    """The variants with one network chosen for all that leave it open, and its settings."""
    # The perceptron rule has a network of its own.
    takers = [variant for variant in tried if variant.training.optimizer != "perceptron"]
    first = (takers or tried)[0]
    data, is_varied = (
        make_data(first.data, first.training.seed),
        first.varied.keys() & NETWORK_SETTINGS,
    )
    checked = trainer_of(data, first.training, False)  # Bad settings are refused before any trial.
    found = {} if is_varied else chosen_settings(checked.data, checked.asked)
    chosen = {name: value for name, value in found.items() if name not in first.varied}
    names = {variant.name for variant in takers}
    return [
        v._replace(training=v.training.changed(chosen)) if v.name in names else v for v in tried
    ], chosen


def checked_values(name: str, values: Any) -> list[Any]:
    """The different values that one setting takes."""
    if name not in VARIABLE:
        if name in DECLARED:
            raise MlpvizError(
                f"{name} is the same for every run: only data, network and training settings "
                "can be varied. Give it one value."
            )
        raise unknown("setting to vary", name, VARIABLE)
    values = values.tolist() if hasattr(values, "tolist") else values
    values = [values] if is_range(values) else values
    if not isinstance(values, list | tuple | range) or not values:
        raise MlpvizError(
            f"{option('vary')} takes a list of values for {name}, or a range such as '1..64'; "
            f"got {values!r}."
        )
    checked = []
    for value in (each for typed in values for each in expanded(name, typed)):
        try:
            checked.append(parsed(name, value))
        except MlpvizError as error:
            if not (isinstance(value, str) and "," in value):
                raise
            raise MlpvizError(f"{error} To vary it, give each value by itself.") from None
    are_hashable = all(isinstance(value, Hashable) for value in checked)
    return list(dict.fromkeys(checked)) if are_hashable else checked


def distinct(names: Sequence[str]) -> list[str]:
    """Names that repeat are numbered, so that no run hides another."""
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]
