"""A command's sources, settings and outputs, whether they were typed or read from a recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mlpviz.base.files import has_suffix, is_file
from mlpviz.base.settings import (
    PATH_SETTINGS,
    PlaygroundSettings,
    ReportSettings,
    parsed,
)
from mlpviz.experiments.variants import checked_vary
from mlpviz.planning.request import Request, group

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


@dataclass(frozen=True)
class Job(Request):
    """A request, with the files to write and where it came from."""

    outputs: list[str] = field(default_factory=list)
    bundle: str | None = None
    recipe: Path | None = None  # The file that it was read from.
    # What came from a recipe or a link and was not typed. "output" stands for the bundle too.
    inherited: frozenset[str] = frozenset()
    # What was chosen for the data while the job ran. Its recipe keeps that too.
    chosen: dict[str, Any] = field(default_factory=dict)
    # A story's chapters, each with only what is its own.
    chapters: list["Job"] = field(default_factory=list)

    playground = group(PlaygroundSettings)
    report = group(ReportSettings)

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
    def record_paths(self) -> list[str]:
        """The outputs that are run files or weights files."""
        return [p for p in self.outputs if has_suffix(p, ".npz") or has_suffix(p, ".json")]

    @property
    def picture_paths(self) -> list[str]:
        return [path for path in self.outputs if path not in self.record_paths]

    @property
    def keeps_run(self) -> bool:
        return bool(self.record_paths)

    @property
    def for_outputs(self) -> "Job":
        """In a step, `at_epoch` says where the step starts, and does not choose a still."""
        return self.without("at_epoch") if self.is_step else self

    def was_given(self, name: str) -> bool:
        """Whether a setting was given for these outputs, and not for a recipe's own."""
        is_left_over = name in self.inherited and "output" not in self.inherited
        return name in self.settings and not is_left_over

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
