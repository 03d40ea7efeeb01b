"""What one command is asked to do."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mlpviz.base.settings import (
    DataSettings,
    OutputSettings,
    PictureSettings,
    Settings,
    SweepSettings,
    TrainingSettings,
)

GROUPS: tuple[type[Settings], ...] = (
    DataSettings,
    TrainingSettings,
    PictureSettings,
    OutputSettings,
    SweepSettings,
)
PATH_SETTINGS = ("test", "weights")
# Giving one of a pair displaces the other.
_RIVALS = (("every", "frames"), ("duration", "fps"), ("test", "holdout"))


@dataclass(frozen=True)
class Job:
    sources: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    bundle: str | None = None
    recipe: Path | None = None  # The file that it was read from.

    def under(self, flags: "Job") -> "Job":
        """This job, overridden by what was typed."""
        typed = flags.settings.keys() | flags.vary.keys()
        displaced = {name for pair in _RIVALS if typed & set(pair) for name in pair}
        kept = {name: value for name, value in self.settings.items() if name not in displaced}
        varied = {name: values for name, values in self.vary.items() if name not in typed}
        writer = flags if flags.outputs or flags.bundle else self
        return replace(
            self,
            settings=kept | flags.settings,
            vary=varied | flags.vary,
            outputs=writer.outputs,
            bundle=writer.bundle,
        )

    def check(self) -> None:
        for group in GROUPS:
            group.among(self.settings)

    def part(self, group: type[Settings]) -> dict[str, Any]:
        return {name: self.settings[name] for name in group.names() if name in self.settings}

    @property
    def quiet(self) -> bool:
        return OutputSettings.among(self.settings).quiet

    @property
    def input_files(self) -> list[Path]:
        names = [*self.sources, self.recipe]
        for name in PATH_SETTINGS:
            names += [self.settings.get(name), *self.vary.get(name, ())]
        return [Path(name).expanduser() for name in names if name and is_file(name)]


def is_file(name: str | Path) -> bool:
    """Also for what could not be a path at all, such as a long link."""
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113
