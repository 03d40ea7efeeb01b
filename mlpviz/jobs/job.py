"""What one command is asked to do."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mlpviz.base import limits
from mlpviz.base.errors import option
from mlpviz.base.files import is_file
from mlpviz.base.settings import GROUPS, PATH_SETTINGS, OutputSettings, Settings, TrainingSettings
from mlpviz.network.network import check_size
from mlpviz.run.pacing import snapshot_count

GROUP_OF = {name: group for group in GROUPS for name in group.names()}
# A flag overrides a recipe's key of the same name, and these keys too.
_DISPLACES = {
    "every": ("frames",),
    "frames": ("every",),
    "duration": ("fps",),
    "fps": ("duration",),
    "test": ("holdout",),
    "holdout": ("test",),
    "weights": ("hidden", "init_std", "inputs", "output_activation"),
}


@dataclass(frozen=True)
class Job:
    sources: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    bundle: str | None = None
    recipe: Path | None = None  # The file that it was read from.
    # What came from a recipe or a link and was not typed. "output" stands for the bundle too.
    inherited: frozenset[str] = frozenset()

    def under(self, flags: "Job") -> "Job":
        """This job, overridden by what was typed."""
        typed = flags.settings.keys() | flags.vary.keys()
        gone = typed | {other for name in typed for other in _DISPLACES.get(name, ())}
        kept = {name: value for name, value in self.settings.items() if name not in gone}
        varied = {name: values for name, values in self.vary.items() if name not in gone}
        writer = flags if flags.outputs or flags.bundle else self
        return replace(
            self,
            settings=kept | flags.settings,
            vary=varied | flags.vary,
            outputs=writer.outputs,
            bundle=writer.bundle,
            inherited=flags.inherited.union(kept, varied, ["output"] * (writer is self)),
        )

    def check(self) -> None:
        for group in GROUPS:
            group.among(self.settings)
        # What is too large for any data is refused before the data is loaded.
        asked = TrainingSettings.among(self.settings)
        check_size([1, *(asked.hidden or ()), 1])
        if asked.epochs and asked.every:
            limits.FRAMES.check(snapshot_count(asked.epochs, asked.every))

    def part(self, group: type[Settings]) -> dict[str, Any]:
        return {name: self.settings[name] for name in group.names() if name in self.settings}

    def insists_on(self, name: str) -> bool:
        """Whether a setting was given for these outputs, and not for a recipe's own."""
        is_left_over = name in self.inherited and "output" not in self.inherited
        return name in self.settings and not is_left_over

    def spelled(self, name: str) -> str:
        """A setting's name as it was typed, which for a switch may be --no-shuffle."""
        value = checked(name, self.settings[name])
        return option(name, value if isinstance(value, bool) else None)

    @property
    def quiet(self) -> bool:
        return OutputSettings.among(self.settings).quiet

    @property
    def at_epoch(self) -> tuple[float, ...]:
        return OutputSettings.among(self.settings).at_epoch or ()

    @property
    def input_files(self) -> list[str]:
        names = [*self.sources, self.recipe]
        for name in PATH_SETTINGS:
            names += [self.settings.get(name), *self.vary.get(name, ())]
        return [str(name) for name in names if name and is_file(name)]


def checked(name: str, value: Any) -> Any:
    return getattr(GROUP_OF[name].of({name: value}), name)
