"""The commands and their flags. The work is in `commands.py`, which loads only when needed."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import click

from mlpviz import __version__
from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import (
    PLAYGROUND_PICTURE,
    VARIABLE,
    DataSettings,
    OutputSettings,
    PictureSettings,
    PlaygroundSettings,
    ReportSettings,
    StepSettings,
    SweepSettings,
    TrainingSettings,
    setting_name,
)
from mlpviz.cli.console import console_output, print_line, print_report, set_quiet
from mlpviz.cli.options import Flag, GroupedCommand, flags_for, source_argument

_SOURCE = (
    "SOURCE can be a built-in data set (see mlpviz datasets), a table such as data.csv (or - for "
    "standard input), a formula such as 'y = sin(x)', a photo, a run file (.npz), a recipe (.toml) "
    "or a TensorFlow Playground link."
)
_TRAINING = flags_for(DataSettings, TrainingSettings)
_QUIET = flags_for(OutputSettings, only=["quiet"])
_SAVE_RECIPE = Flag(
    ["--save-recipe"], "Output", metavar="FILE.toml", help="Save this command as a recipe file."
)
_JSON = flags_for(ReportSettings, only=["json"])
_INFO = flags_for(ReportSettings, only=["json", "ablation"])
_VARY = Flag(
    ["--vary"],
    "Experiment",
    [f"{name.replace('_', '-')}=" for name in VARIABLE],
    multiple=True,
    metavar="NAME=VALUE",
    help="A value to try for a data, network or training setting, such as lr=0.1. Repeat the flag "
    "for more, or give a range: hidden=1..64 tries about 16 values, and hidden=1..64:30 tries 30.",
)


def _output(formats: str) -> Flag:
    about = f"The file to write. {formats}"
    return Flag(["-o", "--output"], "Output", multiple=True, metavar="FILE", help=about)


_STEP_PICTURE = (
    "size pixel_ratio theme title caption say colors class_names neuron_names font plane limits "
    "hide"
)
_DRAWING = [
    _output(
        "Its ending chooses the format: mp4, gif, webp, webm, html, png, svg, pdf or vtt. "
        "frames/%04d.png writes numbered frames. A single run can also be saved as npz, and its "
        "weights as json. Repeat the flag for more files."
    ),
    Flag(
        ["--bundle"],
        "Output",
        metavar="DIR",
        help="Fill this folder with the films, pictures and HTML for a blog post.",
    ),
    _SAVE_RECIPE,
    *flags_for(PictureSettings, OutputSettings),
]


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  mlpviz {line}" for line in lines)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "render pets -o pets.mp4",
        "render birds.csv --features wing,mass --label species -o birds.gif",
        "render photo.jpg -o paint.mp4",
        "compare moons --vary hidden=2 --vary hidden=8 -o widths.mp4",
        "playground moons -o lab.html",
    ),
)
@click.version_option(__version__, prog_name="mlpviz")
def main() -> None:
    """Watch a neural network learn."""


def _command(
    parameters: list[click.Parameter], *examples: str
) -> Callable[[Callable[..., None]], click.Command]:
    def register(function: Callable[..., None]) -> click.Command:
        takes_source = any(parameter.name == "source" for parameter in parameters)
        command = GroupedCommand(
            function.__name__,
            callback=console_output()(function),
            params=parameters,
            help=f"{inspect.getdoc(function)}\n\n{_SOURCE if takes_source else ''}",
            epilog=_examples(*examples),
        )
        main.add_command(command)
        return command

    return register


def _run(command: str, typed: dict[str, Any], module: str = "commands", **implied: Any) -> None:
    """Turn what was typed into a job, and run it. `implied` marks its recipe as this command's."""
    from mlpviz.cli.job import Job
    from mlpviz.cli.outputs import Echo, saving_recipe
    from mlpviz.cli.resolving import resolved

    source, vary = typed.pop("source"), _varied(typed.pop("vary", ()))
    outputs, bundle = list(dict.fromkeys(typed.pop("output", ()))), typed.pop("bundle", None)
    recipe = typed.pop("save_recipe", None)
    settings = {name: value for name, value in typed.items() if value is not None}
    sources = [source] if isinstance(source, str) else list(source)
    job = resolved(Job.of(sources, settings, vary, outputs, bundle))
    job = replace(job, settings=implied | job.settings)
    set_quiet(job.output.quiet)
    # What a program will read has standard output to itself.
    is_read = job.report.json or "format" in job.settings
    # A recipe may be somebody else's, so what it writes is always said.
    is_silent = job.output.quiet and not job.recipe
    to_errors = is_read or job.output.quiet
    echo: Echo = (lambda line: None) if is_silent else partial(print_line, err=to_errors)
    with saving_recipe(job, recipe, echo):
        getattr(import_module(f"mlpviz.cli.{module}"), command)(job, echo, print_report)


def _varied(pairs: Iterable[str]) -> dict[str, list[Any]]:
    vary: dict[str, list[Any]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise MlpvizError(f"--vary takes NAME=VALUE, as in --vary lr=0.01; got {pair!r}.")
        vary.setdefault(setting_name(name), []).append(value)
    return vary


@_command(
    [source_argument(), *_DRAWING, *_TRAINING],
    "render spirals -o spirals.mp4 -o spirals.gif",
    "render birds.csv --label species --hidden 8,4 --holdout 0.2 -o birds.html",
    "render run.npz --panels decision,hidden-space,loss --size slide -o lesson.mp4",
    "render run.npz --at-epoch 0,50,500 -o strip.svg",
)
def render(**typed: Any) -> None:
    """Train a network and film it, or draw a saved run."""
    _run("render", typed)


@_command(
    [
        source_argument(),
        _output("Use run.npz for the whole run, or weights.json for the last weights."),
        _SAVE_RECIPE,
        *_QUIET,
        *_TRAINING,
        *flags_for(PictureSettings, only=["class_names"]),
    ],
    "train moons --hidden 8,4 --every 10 -o run.npz",
)
def train(**typed: Any) -> None:
    """Train a network and save the run, to draw it later."""
    _run("train", typed)


@_command(
    [source_argument(many=True), _VARY, *_DRAWING, *_TRAINING],
    "compare pets --vary lr=0.001 --vary lr=0.005 -o rates.mp4",
    "compare narrow.npz wide.npz -o both.gif",
)
def compare(**typed: Any) -> None:
    """Film several runs side by side.

    It takes two to nine runs. With --overlay, it draws up to 100 runs in one panel.
    """
    _run("compare", typed)


@_command(
    [source_argument(), _VARY, *flags_for(SweepSettings), *_JSON, *_DRAWING, *_TRAINING],
    "sweep checkerboard --vary hidden=4 --vary hidden=5 --seeds 50 -o sheet.png",
    "sweep moons --holdout 0.5 --vary hidden=1..64 --clock hidden -o width.mp4",
    "sweep moons --overlay -o ensemble.mp4",
)
def sweep(**typed: Any) -> None:
    """Try each setting with many seeds, and print the scores."""
    _run("sweep", typed, seeds=SweepSettings.seeds)


@_command(
    [
        source_argument(),
        *flags_for(ReportSettings, only=["format", "rows"]),
        _SAVE_RECIPE,
        *_QUIET,
        *flags_for(PictureSettings, OutputSettings, only=["neuron_names", "at_epoch"]),
        *_TRAINING,
    ],
    "trace xor --weights gates.json --neuron-names OR,NAND,AND --format markdown",
)
def trace(**typed: Any) -> None:
    """Print every neuron's value for each row."""
    _run("trace", typed, format=ReportSettings.format)


@_command(
    [
        source_argument(),
        *flags_for(StepSettings),
        _output("Use mp4, gif, webp, webm or html for a film, or png, svg or pdf for pictures."),
        _SAVE_RECIPE,
        *flags_for(PictureSettings, only=_STEP_PICTURE.split()),
        *flags_for(OutputSettings),
        *_TRAINING,
    ],
    "step moons -o step.html",
    "step run.npz --at-epoch 10 --row 3 --weight 1.2.1 --lr 0.5 -o step.pdf",
)
def step(**typed: Any) -> None:
    """Film one step of backpropagation, with its real numbers.

    Here --lr is the learning rate of that step, and not of the training before it.
    """
    _run("step", typed, act=StepSettings.act)


@_command(
    [
        source_argument(),
        _output("Its name ends in .html. Without this flag, the page opens in your browser."),
        *flags_for(PlaygroundSettings),
        *flags_for(
            PictureSettings, OutputSettings, only=[*PLAYGROUND_PICTURE, "fragment", "quiet"]
        ),
        *_TRAINING,
    ],
    "playground moons",
    "playground birds.csv --label species -o birds.html",
    "playground run.npz --controls lr,hidden -o lab.html",
)
def playground(**typed: Any) -> None:
    """Make a web page on which a reader trains the network.

    The reader can also rewind it and change it. The page contains your data. Without --theme, it
    follows the reader's choice of light or dark.
    """
    _run("playground", typed, "playground_command")


@_command([click.Argument(["run_file"], type=click.Path(readable=False)), *_INFO], "info run.npz")
def info(run_file: str, **typed: Any) -> None:
    """Describe a saved run, and say what is wrong with it."""
    import json

    from mlpviz.run.run import load
    from mlpviz.run.summary import summary, summary_text

    run, asked = load(run_file), ReportSettings.of(typed)
    print_report(
        json.dumps(summary(run), indent=2) if asked.json else summary_text(run, asked.ablation)
    )


@_command([], "datasets")
def datasets() -> None:
    """List the built-in data sets."""
    from mlpviz.datasets import catalogue

    width = max(map(len, catalogue()))
    for name, about in catalogue().items():
        click.echo(f"{name:<{width}}  {about}")
