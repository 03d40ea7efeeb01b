"""What is asked for, whether by flags, by a recipe's chapter or by a Python call."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from mlpviz.base import limits
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import (
    NARROWING,
    DataSettings,
    OutputSettings,
    PictureSettings,
    Settings,
    StepSettings,
    SweepSettings,
    TrainingSettings,
    parsed,
)
from mlpviz.data.dataset import Dataset
from mlpviz.experiments.variants import checked_vary
from mlpviz.network.network import check_size
from mlpviz.run.schedule import snapshot_count
from mlpviz.training.trainer import loaded_weights

Group = TypeVar("Group", bound=Settings)


def group(kind: type[Group]) -> "cached_property[Group]":
    """A request's settings of one group, over their defaults."""
    return cached_property(lambda request: kind().changed(request.settings))


@dataclass(frozen=True)
class Request:
    """One thing to train or to show. `settings` and `vary` hold what was given, checked.

    `sources` names files or built-in sets. A Python call gives its `dataset` in their place.
    """

    sources: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    dataset: Dataset | None = field(default=None, kw_only=True)
    # The rate of a step of backpropagation. `lr` is the rate of the training before that step.
    step_rate: float | None = field(default=None, kw_only=True)
    # A chapter with `at_epoch` shows nothing later, where a film beside a still goes on.
    is_chapter: bool = field(default=False, kw_only=True)

    data = group(DataSettings)
    training = group(TrainingSettings)
    picture = group(PictureSettings)
    output = group(OutputSettings)
    step = group(StepSettings)
    sweep = group(SweepSettings)

    @classmethod
    def of_call(cls, data: Dataset, keywords: Mapping[str, Any], vary: object = None) -> Self:
        """The request of a Python call, from its keywords as they were typed."""
        if not isinstance(data, Dataset):
            raise MlpvizError(
                f"Training takes a Dataset, as in Dataset(X, y); got {type(data).__name__}."
            )
        settings = {name: parsed(name, value) for name, value in keywords.items()}
        if settings.get("weights") is not None:
            settings["weights"] = loaded_weights(settings["weights"])
        request = cls([], settings, checked_vary(vary), dataset=data)
        asked = request.data.given().keys() | (request.vary.keys() & DataSettings.names())
        if too_late := sorted(asked.difference(NARROWING)):
            raise MlpvizError(
                f"{too_late[0]} cannot change a Dataset that is made already. Give it when you "
                "load the data. To try several values, train on each Dataset and compare the runs."
            )
        return request

    @property
    def source(self) -> str | Dataset:
        """Its only source."""
        if len(self.sources) > 1:
            raise MlpvizError(
                "This command takes one source. To draw several runs, use mlpviz compare."
            )
        return self.sources[0] if self.dataset is None else self.dataset

    @property
    def is_step(self) -> bool:
        return not self.settings.keys().isdisjoint(StepSettings.names())

    @property
    def keeps_run(self) -> bool:
        """Whether the run itself is wanted, even if the picture shows only the data."""
        return False

    @property
    def required_epochs(self) -> tuple[float, ...]:
        """Those that must have a snapshot: for a still, or for a caption."""
        if self.picture.clock:  # Its moments are values of a setting.
            return ()
        said = () if self.is_step or self.picture.demonstration else self.picture.say or ()
        moments = (caption.moment for caption in said if not isinstance(caption.moment, str))
        return (*(self.output.at_epoch or ()), *moments)

    def without(self, *names: str) -> Self:
        settings = {name: value for name, value in self.settings.items() if name not in names}
        vary = {name: values for name, values in self.vary.items() if name not in names}
        return replace(self, settings=settings, vary=vary)

    def spelled(self, name: str) -> str:
        """A setting's name as it was typed, which for a switch may be --no-shuffle."""
        value = self.settings[name]
        return option(name, value if isinstance(value, bool) else None)

    def check_size(self) -> None:
        """Refuse what is too large for any data, before the data is loaded."""
        check_size([1, *(self.training.hidden or ()), 1])
        if self.training.epochs and self.training.every:
            limits.FRAMES.check(snapshot_count(self.training.epochs, self.training.every))
