"""Flags made from the declared settings, and a help page that groups them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import Field, fields
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from mlpviz.base.settings import Settings

# What a newcomer needs. In the help, these leave their own sections and come first.
_COMMON = (
    "output", "vary", "controls", "features", "label", "hidden", "activation", "lr", "epochs",
    "panels", "size",
)  # fmt: skip
_SECTIONS = (
    "Common",
    "Step",
    "Playground",
    "Experiment",
    "Output",
    "Data",
    "Network",
    "Training",
    "Snapshots",
    "Picture",
    "Other",
)


class Flag(click.Option):
    """An option whose value stays text, so that one parser serves flags, recipes and Python."""

    def __init__(
        self, names: list[str], section: str, words: Sequence[str] = (), **about: Any
    ) -> None:
        super().__init__(names, **about)
        self.section, self.words = "Common" if self.name in _COMMON else section, words

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if (self.metavar or "").startswith(("FILE", "DIR")):
            return [CompletionItem(incomplete, type="dir" if self.metavar == "DIR" else "file")]
        earlier, comma, last = incomplete.rpartition(",")
        return [CompletionItem(earlier + comma + w) for w in self.words if w.startswith(last)]


class GroupedCommand(click.Command):
    """A command whose help lists its flags in sections, the common ones first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        order = {name: place for place, name in enumerate(_COMMON)}
        params = sorted(self.get_params(ctx), key=lambda p: order.get(p.name or "", len(order)))
        for section in _SECTIONS:
            flags = [p for p in params if getattr(p, "section", "Other") == section]
            records = [p.get_help_record(ctx) for p in flags if isinstance(p, click.Option)]
            if any(records):
                with formatter.section(section):
                    formatter.write_dl([record for record in records if record], col_max=26)


def flags_for(*groups: type[Settings], only: Collection[str] = ()) -> list[click.Parameter]:
    declared = [found for group in groups for found in fields(group)]
    wanted = [found for found in declared if not only or found.name in only]
    return [flag for found in wanted for flag in flags_for_setting(found)]


def source_argument(many: bool = False) -> click.Argument:
    def complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
        from mlpviz.datasets import catalogue

        names = [name for name in catalogue() if typed and name.startswith(typed)]
        if not names:
            return [CompletionItem(typed, type="file")]
        # A shell offers either words or files, so the files that match become words.
        names += sorted(path.name for path in Path().glob(f"{typed}*"))
        return list(map(CompletionItem, dict.fromkeys(names)))

    return click.Argument(
        ["source"], required=True, nargs=-1 if many else 1, shell_complete=complete
    )


def _gathered(
    gather: Callable[[Sequence[str]], Any],
    ctx: click.Context,
    param: click.Parameter,
    values: Sequence[str],
) -> Any:
    return gather(values) if values else None


def flags_for_setting(declared: Field[Any]) -> list[Flag]:
    about, name = declared.metadata, declared.name.replace("_", "-")
    if not isinstance(declared.default, bool):
        default = f"  [default: {declared.default}]" if declared.default else ""
        repeat = " Repeat the flag for more." if about["gather"] is list else ""
        return [
            Flag(
                [f"--{name}"],
                about["group"],
                about["words"],
                metavar=about["metavar"],
                help=about["help"] + repeat + default,
                multiple=bool(about["gather"]),
                callback=about["gather"] and partial(_gathered, about["gather"]),
            )
        ]
    # The opposite flag is hidden. It is only needed to override a recipe.
    return [
        Flag(
            [f"--{'' if value else 'no-'}{name}", declared.name],
            about["group"],
            flag_value=str(value),
            help=about["help"],
            hidden=value == declared.default,
        )
        for value in (True, False)
    ]
