"""The combinations of settings that an experiment tries."""

import math
from collections.abc import Callable, Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.training.trainer import Trainer

# Gives the data for a set of data settings and a seed.
DataMaker = Callable[[Mapping[str, Any]], Dataset]
_FIXED = ("every", "frames")


class Variant(NamedTuple):
    """`varied` is what sets it apart, and `settings` is all that it trains with."""

    varied: dict[str, Any]
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return ", ".join(f"{n.replace('_', ' ')} {_spoken(n, v)}" for n, v in self.varied.items())

    def trainer(self, make_data: DataMaker, **changes: Any) -> Trainer:
        settings = self.settings | changes
        training = {name: settings[name] for name in TrainingSettings.names() if name in settings}
        return Trainer(make_data(settings), **training)


def variants(vary: Mapping[str, Any] | None, shared: Mapping[str, Any]) -> list[Variant]:
    """Every combination of the varied values, each checked."""
    choices: dict[str, list[Any]] = {}
    known = [name for name in DataSettings.names() + TrainingSettings.names() if name not in _FIXED]
    for name, values in (vary or {}).items():
        name = name.replace("-", "_")
        if name not in known:
            raise unknown("setting to vary", name, known)
        if not isinstance(values, list | tuple | range) and not hasattr(values, "tolist"):
            raise MlpvizError(
                f"{option('vary')} takes a list of values for {name}; got {values!r}."
            )
        group = DataSettings if name in DataSettings.names() else TrainingSettings
        choices[name] = list(dict.fromkeys(getattr(group.of({name: v}), name) for v in values))
        if not choices[name]:
            raise MlpvizError(f"{option('vary')} has no values for {name}. Give at least one.")
    limits.TRIALS.check(math.prod(map(len, choices.values())))
    combinations = (
        dict(zip(choices, values, strict=True)) for values in product(*choices.values())
    )
    return [Variant(varied, {**shared, **varied}) for varied in combinations]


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


def _spoken(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return (" + " if name == "hidden" else ", ").join(map(str, value)) or "none"
    if name in ("weights", "test"):
        return Path(value).name if isinstance(value, str) else "given"  # Never a local path.
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)
