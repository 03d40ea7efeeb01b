"""A command's sources, settings and outputs, whether they were typed or read from a recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from mlpviz.base import limits
from mlpviz.base.errors import option
from mlpviz.base.files import is_file
from mlpviz.base.settings import (
    PATH_SETTINGS,
    DataSettings,
    OutputSettings,
    PictureSettings,
    PlaygroundSettings,
    ReportSettings,
    Settings,
    StepSettings,
    SweepSettings,
    TrainingSettings,
    parsed,
)
from mlpviz.experiments.variants import checked_vary
from mlpviz.network.network import check_size
from mlpviz.run.schedule import snapshot_count

Group = TypeVar("Group", bound=Settings)

# A flag overrides a recipe's key of the same name, and these keys too.
_DISPLACES = {
    "every": ("frames",),
    "frames": ("every",),
    "duration": ("fps",),
    "fps": ("duration",),
    "test": ("holdout",),
    "holdout": ("test",),
    "init": ("init_std",),
    "init_std": ("init",),
    "weights": ("hidden", "init", "init_std", "inputs", "output_activation", "cross_validate"),
}


def _group(kind: type[Group]) -> "cached_property[Group]":
    """A job's settings of one group, over their defaults."""
    return cached_property(lambda job: kind().changed(job.settings))


@dataclass(frozen=True)
class Job:
    """What one command is asked to do. `settings` and `vary` hold what was given, checked."""

    sources: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    bundle: str | None = None
    recipe: Path | None = None  # The file that it was read from.
    # What came from a recipe or a link and was not typed. "output" stands for the bundle too.
    inherited: frozenset[str] = frozenset()
    # What was chosen for the data while the job ran. Its recipe keeps that too.
    chosen: dict[str, Any] = field(default_factory=dict)
    # A story's chapters, each with only what is its own.
    chapters: list["Job"] = field(default_factory=list)

    data = _group(DataSettings)
    training = _group(TrainingSettings)
    picture = _group(PictureSettings)
    output = _group(OutputSettings)
    step = _group(StepSettings)
    playground = _group(PlaygroundSettings)
    sweep = _group(SweepSettings)
    report = _group(ReportSettings)

    @classmethod
    def of(
        cls,
        sources: list[str],
        typed: Mapping[str, Any],
        vary: Mapping[str, Any] | None = None,
        outputs: Sequence[str] = (),
        bundle: str | None = None,
    ) -> "Job":
        """A job from values as they were typed. This is the one place where they are parsed."""
        settings = {name: parsed(name, value) for name, value in typed.items()}
        return cls(sources, settings, checked_vary(vary), list(outputs), bundle)

    def under(self, flags: "Job") -> "Job":
        """This job, overridden by what was typed."""
        typed = flags.settings.keys() | flags.vary.keys()
        gone = typed | {other for name in typed for other in _DISPLACES.get(name, ())}
        kept = {name: value for name, value in self.settings.items() if name not in gone}
        varied = {name: values for name, values in self.vary.items() if name not in gone}
        chapters = [chapter.without(*gone - {"title"}) for chapter in self.chapters]
        writer = flags if flags.outputs or flags.bundle else self
        return replace(
            self,
            settings=kept | flags.settings,
            vary=varied | flags.vary,
            outputs=writer.outputs,
            bundle=writer.bundle,
            inherited=flags.inherited.union(kept, varied, ["output"] if writer is self else []),
            chapters=chapters or flags.chapters,
        )

    @property
    def is_step(self) -> bool:
        return not self.settings.keys().isdisjoint(StepSettings.names())

    @property
    def required_epochs(self) -> tuple[float, ...]:
        """Those that must have a snapshot: for a still, or for a caption."""
        said = () if self.is_step or self.picture.demonstration else self.picture.say or ()
        moments = (caption.moment for caption in said if not isinstance(caption.moment, str))
        return (*(self.output.at_epoch or ()), *moments)

    def without(self, *names: str) -> "Job":
        settings = {name: value for name, value in self.settings.items() if name not in names}
        vary = {name: values for name, values in self.vary.items() if name not in names}
        return replace(self, settings=settings, vary=vary)

    def check_size(self) -> None:
        """Refuse what is too large for any data, before the data is loaded."""
        check_size([1, *(self.training.hidden or ()), 1])
        if self.training.epochs and self.training.every:
            limits.FRAMES.check(snapshot_count(self.training.epochs, self.training.every))

    def was_given(self, name: str) -> bool:
        """Whether a setting was given for these outputs, and not for a recipe's own."""
        is_left_over = name in self.inherited and "output" not in self.inherited
        return name in self.settings and not is_left_over

    def spelled(self, name: str) -> str:
        """A setting's name as it was typed, which for a switch may be --no-shuffle."""
        value = self.settings[name]
        return option(name, value if isinstance(value, bool) else None)

    @property
    def input_names(self) -> list[str]:
        """Its sources and other inputs, with those of its chapters. Not all of them are files."""
        names: list[str | None] = [*self.sources]
        for name in PATH_SETTINGS:
            names += [self.settings.get(name), *self.vary.get(name, ())]
        names += [name for chapter in self.chapters for name in chapter.input_names]
        return [name for name in names if name]

    @property
    def input_files(self) -> list[str]:
        return [str(name) for name in (*self.input_names, self.recipe) if name and is_file(name)]
