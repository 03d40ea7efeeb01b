"""Every setting, declared once: its flag, Python keyword and recipe key share a name and default.

None means "not given": the value is then chosen to suit the data or the figure.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from mlpviz.base import parsers as p
from mlpviz.base.caption import Caption, captions
from mlpviz.base.errors import MlpvizError, option, unknown

Function = TypeVar("Function", bound=Callable[..., Any])


def setting(
    parser: p.Parser,
    group: str,
    metavar: str,
    help: str,
    default: Any = None,
    words: str = "",
    gather: Callable[[Sequence[str]], Any] | None = None,
) -> Any:
    """`words` are what a shell offers to complete. `gather` makes one value of a repeated flag."""
    about = {"parser": parser, "group": group, "metavar": metavar, "help": help}
    return field(default=default, metadata=about | {"words": words.split(), "gather": gather})


def list_of(parser: p.Parser, group: str, metavar: str, help: str, words: str = "") -> Any:
    """A setting with commas between its values. Repeats of its flag add up."""
    return setting(parser, group, metavar, help, words=words, gather=",".join)


def one_of(group: str, names: str, help: str, default: str | None = None) -> Any:
    choices = names.split("|")
    return setting(p.choice(*choices), group, names, help, default, " ".join(choices))


def switch(group: str, help: str, default: bool = False) -> Any:
    """`help` describes the flag, which turns the default round."""
    return setting(p.switch, group, "", help, default)


@dataclass(frozen=True)
class Settings:
    """A group of checked settings. `of` and `among` make one from values as they were typed."""

    @classmethod
    def names(cls) -> list[str]:
        return [declared.name for declared in fields(cls)]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Build from keywords, all of which must belong here."""
        for name in values.keys() - cls.names():
            if name in PictureSettings.names() and cls is not PictureSettings:
                raise MlpvizError(
                    f"{name} is a picture setting. Give it to Scene(run, {name}=...)."
                )
            raise unknown("setting", name, cls.names())
        return cls.among(values)

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Build from those keywords that belong here."""
        return cls(**{name: parsed(name, values[name]) for name in cls.names() if name in values})

    def changed(self, checked: Mapping[str, Any]) -> Self:
        """A copy with those of these checked values that belong here."""
        return replace(self, **{name: checked[name] for name in self.names() if name in checked})

    def given(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = {name: getattr(self, name) for name in self.names()}
        return {name: value for name, value in values.items() if value != DECLARED[name].default}


_names = p.several(p.text)
_positive = p.number(0, above=True)


@dataclass(frozen=True)
class DataSettings(Settings):
    """What to read or generate."""

    features: tuple[str, ...] | None = list_of(
        _names, "Data", "A,B", "Input columns, by name or by number from 1."
    )
    label: str | None = setting(p.text, "Data", "COLUMN", "The column to predict.")
    task: str | None = one_of("Data", "classification|regression", "Predict a class or a number.")
    classes: tuple[str, ...] | None = list_of(_names, "Data", "A,B", "Keep only these classes.")
    test: Any = setting(p.source, "Data", "FILE", "A table of test rows.")
    holdout: float | None = setting(
        p.number(0, 0.99, above=True), "Data", "SHARE", "Test on this share of each class."
    )
    encoding: str | None = setting(
        p.text, "Data", "NAME", "A table's encoding, if not UTF-8, UTF-16 or Windows-1252."
    )
    sheet: str | None = setting(p.text, "Data", "NAME", "A workbook's sheet, by name or number.")
    na_values: tuple[str, ...] | None = list_of(
        p.several(p.cell), "Data", "A,B", "Cells of a table that stand for a gap, such as -999."
    )
    keep_outliers: bool = switch("Data", "A regression's far targets are real: do not ask.")
    samples: int | None = setting(p.whole(4), "Data", "N", "Rows of a built-in set.")
    noise: float | None = setting(p.number(0, 1e6), "Data", "SIZE", "Noise of a built-in set.")
    range: tuple[float, ...] | None = setting(
        p.input_range, "Data", "LOW,HIGH", "A typed function's inputs (-3,3); four ends for x1, x2."
    )
    board: int | None = setting(p.whole(2), "Data", "N", "Squares along a side of checkerboard.")


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """The network, how it is trained, and when its snapshots are taken."""

    scale: bool = switch("Data", "Train on the features as they are, not standardised.", True)
    hidden: tuple[int, ...] | None = list_of(
        p.widths,
        "Network",
        "8,4|none",
        "Neurons in each hidden layer. Left open, it is chosen for your data.",
        words="none",
    )
    activation: tuple[str, ...] | None = list_of(
        _names,
        "Network",
        "NAME[,NAME]",
        "tanh (the default), sigmoid, relu, leaky_relu, gelu, silu, sine or linear; "
        "one for all layers or one for each.",
        words="tanh sigmoid relu leaky_relu gelu silu sine linear",
    )
    output_activation: str | None = one_of(
        "Network", "sigmoid|tanh", "The output of a two-class network (sigmoid)."
    )
    inputs: tuple[str, ...] | None = list_of(
        _names,
        "Network",
        "TERMS",
        "Inputs derived from two features: x1, x2, x1^2, x2^2, x1*x2, sin(x1), sin(x2), "
        "radius, angle.",
    )
    init: str | None = one_of(
        "Network", "xavier|he", "Start from these normal weights, and biases of 0."
    )
    init_std: float | None = setting(
        p.number(0, 1e6), "Network", "STD", "Start from normal weights and biases this wide."
    )
    weights: Any = setting(
        p.source, "Network", "FILE.json", "Given weights; drawn as they are unless --epochs is set."
    )
    optimizer: str = one_of(
        "Training", "sgd|momentum|rmsprop|adam|perceptron", "The update rule.", "adam"
    )
    lr: float | None = setting(_positive, "Training", "RATE", "The learning rate.")
    schedule: str = one_of(
        "Training",
        "constant|cosine|step|exponential",
        "How the rate falls, epoch by epoch.",
        "constant",
    )
    batch_size: int | str | None = setting(
        p.batch, "Training", "N|full", "Rows for each step.", words="full"
    )
    loss: str | None = one_of(
        "Training", "cross-entropy|squared|half-squared", "What training minimises."
    )
    weight_decay: float | None = setting(
        p.number(0), "Training", "RATE", "L2 penalty, as in PyTorch."
    )
    l1: float = setting(p.number(0), "Training", "RATE", "L1 penalty.", 0.0)
    dropout: float = setting(
        p.number(0, 0.95), "Training", "SHARE", "Hidden neurons switched off for each row.", 0.0
    )
    class_weight: str | None = one_of(
        "Training", "none|balanced", "With balanced, every class counts equally."
    )
    precision: str | None = one_of(
        "Training", "double|single", "For large steps. Single past 100,000 parameters."
    )
    epochs: int | None = setting(p.whole(0), "Training", "N", "Passes over the training rows.")
    until_solved: int | None = setting(
        p.whole(1), "Training", "N", "Stop after N epochs in a row at 100% training accuracy."
    )
    shuffle: bool = switch("Training", "Take the rows in their own order.", True)
    cross_validate: bool = switch("Training", "Estimate a given network's held-out score.")
    seed: int = setting(p.whole(0), "Training", "N", "Fixes the data, start and row order.", 0)
    every: float | None = setting(_positive, "Snapshots", "N", "A snapshot every N epochs.")
    frames: int | None = setting(
        p.whole(1), "Snapshots", "N", "N snapshots, chosen to move evenly (120 without --every)."
    )


@dataclass(frozen=True)
class PictureSettings(Settings):
    """What a figure shows, and how it looks."""

    panels: tuple[Any, ...] | None = list_of(
        p.panel_rows,
        "Picture",
        "A,B/C",
        "decision, neurons, neuron-1-3, hidden-space, diagram, loss, data, partition, "
        "surface, sum, confusion, samples, activations, gradients, landscape, metric-NAME. A slash "
        "starts a new row.",
        words="decision neurons hidden-space diagram loss data partition confusion samples "
        "surface sum activations gradients landscape",
    )
    size: tuple[int, int] | None = setting(
        p.size,
        "Picture",
        "WxH",
        "Pixels (1080x1080 for one run), or square, blog, slide, phone.",
        words=" ".join(p.NAMED_SIZES),
    )
    pixel_ratio: float = setting(
        p.number(1, 4),
        "Picture",
        "N",
        "The same layout at N times the pixels, for dense screens.",
        1,
    )
    theme: str = one_of("Picture", "light|dark|print", "The look.", "light")
    title: str | None = setting(p.wording, "Picture", "TEXT", 'The heading; "" for none.')
    caption: str | None = setting(
        p.wording, "Picture", "TEXT", 'The line at the foot; "" for none.'
    )
    say: tuple[Caption, ...] | None = setting(
        captions,
        "Picture",
        "EPOCH:TEXT",
        "A caption from that epoch, held to be read. Repeatable. To point: '40@neuron 3:TEXT', "
        "'40@row 7:TEXT', '40@1.5,-2:TEXT'.",
        gather=list,
    )
    shading: str = one_of("Picture", "soft|hard", "Shade by confidence, or flat.", "soft")
    lines: bool = switch("Picture", "Leave the neurons' dashed lines out of the region.", True)
    equal_scale: bool = switch(
        "Picture", "Draw both axes to one scale, so that circles stay round."
    )
    hollow: bool = switch("Picture", "Draw test points like any others.", True)
    neurons: int = setting(p.whole(1), "Picture", "N", "Show at most N neurons.", 32)
    plane: tuple[str, ...] | None = setting(
        _names,
        "Picture",
        "pca|lda|A,B",
        "The slice through many features; add C=1.5 to hold C.",
        words="pca lda",
    )
    limits: tuple[float, float, float, float] | None = setting(
        p.axis_limits,
        "Picture",
        "X0,X1,Y0,Y1",
        "The ends of the axes. By default they fit the bulk.",
    )
    without: tuple[str, ...] | None = list_of(
        p.several(p.neuron), "Picture", "L.N", "Remove neuron N of layer L, as in 1.2."
    )
    morph: bool = switch("Picture", "Film the trained network bending input space, layer by layer.")
    build_up: bool = switch("Picture", "Film the trained network put together, neuron by neuron.")
    camera: tuple[float, float] | None = setting(
        p.camera, "Picture", "TURN,TILT", "The view of 3-D panels, in degrees, as in 30,40."
    )
    orbit: float | None = setting(
        p.number(-720, 720), "Picture", "DEGREES", "Turn the camera this far during a film."
    )
    align: str = one_of("Picture", "epochs|steps", "The clock of a comparison.", "epochs")
    edge_labels: str | None = one_of("Picture", "numbers|symbols|none", "On a diagram's edges.")
    node_maps: bool = switch("Picture", "Show each neuron's map inside its node in a diagram.")
    neuron_names: tuple[str, ...] | None = list_of(
        _names, "Picture", "A,B", "Names for the neurons, layer by layer, then the output."
    )
    class_names: tuple[str, ...] | dict[str, str] | None = list_of(
        p.class_names, "Picture", "A,B", "Names for the classes: in order, or as 0=cat,1=dog."
    )
    colors: tuple[str, ...] | None = list_of(_names, "Picture", "A,B", "A colour for each class.")
    font: str | None = setting(p.text, "Picture", "NAME", "An installed font family.")

    @property
    def demonstration(self) -> str | None:
        """The setting, if any, that films the trained network in place of its training."""
        return "morph" if self.morph else "build_up" if self.build_up else None

    def check_stills(self, output: OutputSettings) -> None:
        """Refuse `at_epoch` for a film whose clock does not count epochs."""
        if self.demonstration and output.at_epoch:
            kind = self.demonstration.replace("_", "-")
            raise MlpvizError(f"A {kind} has no epochs. Drop {option('at_epoch')}.")


@dataclass(frozen=True)
class OutputSettings(Settings):
    """How a figure is written as a film or a still."""

    at_epoch: tuple[float, ...] | None = list_of(
        p.several(p.number(0)),
        "Picture",
        "N[,N]",
        "For stills: the nearest snapshot. Several make a filmstrip, or pages in a PDF.",
    )
    transparent: bool = switch("Picture", "For stills: no background.")
    duration: float | None = setting(
        p.number(0, 3600, above=True), "Output", "SECONDS", "A film's length (about 6)."
    )
    fps: float | None = setting(
        p.number(0.01, 240), "Output", "N", "Snapshots a second, in place of --duration."
    )
    hold: float = setting(
        p.number(0, 600), "Output", "SECONDS", "Stay on the last frame this much longer.", 0.0
    )
    max_bytes: int | None = setting(
        p.byte_count, "Output", "2MB", "Shrink a film until it fits, and say how."
    )
    fragment: bool = switch("Output", "Write .html as a fragment, to paste into a page.")
    engine: str = one_of("Output", "imageio|celluloid", "What carries the frames.", "imageio")
    quiet: bool = switch("Output", "Print nothing but errors and warnings.")


@dataclass(frozen=True)
class StepSettings(Settings):
    """Which step of backpropagation is shown."""

    row: int | None = setting(
        p.whole(0), "Step", "N", "The training row, from 0. By default, one that is wrong."
    )
    weight: str | None = setting(
        p.weight,
        "Step",
        "L.FROM.TO",
        "The weight whose chain rule is written out; FROM 0 is the bias.",
    )
    act: str = one_of("Step", "all|forward|loss|backward|update", "Show only this act.", "all")


@dataclass(frozen=True)
class PlaygroundSettings(Settings):
    """What a playground offers its reader."""

    controls: tuple[str, ...] | None = list_of(
        _names, "Playground", "A,B", "Offer only these controls, as in lr,hidden."
    )


@dataclass(frozen=True)
class SweepSettings(Settings):
    """How many seeds a sweep tries, and what counts as solved."""

    seeds: int = setting(
        p.whole(1), "Experiment", "N", "Seeds to try, counting up from --seed.", 20
    )
    target: float = setting(
        p.number(0, 1), "Experiment", "SHARE", "The training accuracy (or R²) that solves it.", 1.0
    )
    workers: int | None = setting(
        p.whole(1), "Experiment", "N", "Processes; one a core by default, and at most."
    )


@dataclass(frozen=True)
class ReportSettings(Settings):
    """The form of what is printed."""

    json: bool = switch("Output", "Print JSON.")
    format: str = one_of("Output", "text|markdown|csv", "The table's form.", "text")
    rows: int | None = setting(p.whole(1), "Output", "N", "Only the first N rows.")


GROUPS: tuple[type[Settings], ...] = (
    DataSettings,
    TrainingSettings,
    PictureSettings,
    OutputSettings,
    StepSettings,
    PlaygroundSettings,
    SweepSettings,
    ReportSettings,
)
DECLARED = {declared.name: declared for group in GROUPS for declared in fields(group)}
PATH_SETTINGS = ("test", "weights")
CHAPTER_SETTINGS = ("duration", "fps", "hold", "at_epoch")  # Of the output. A chapter has its own.
VARIABLE = [
    name
    for name in DataSettings.names() + TrainingSettings.names()
    # These are about watching a run, not training it.
    if name not in ("every", "frames", "cross_validate")
]


def parsed(name: str, value: Any) -> Any:
    """One setting's checked value. None gives its default."""
    declared = DECLARED[name]
    try:
        return declared.default if value is None else declared.metadata["parser"](value)
    except MlpvizError:
        raise
    except ValueError as wanted:
        raise MlpvizError(f"{option(name)} must be {wanted}; got {value!r}.") from None


def check_known(values: Mapping[str, Any], *groups: type[Settings]) -> None:
    known = [name for group in groups for name in group.names()]
    for name in values.keys() - known:
        raise unknown("setting", name, known)


def takes(*groups: type[Settings]) -> Callable[[Function], Function]:
    """Show the settings behind a function's `**settings` in its signature, for help and hints."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [a for a in signature.parameters.values() if a.kind is not a.VAR_KEYWORD]
        shared = [
            inspect.Parameter(found.name, inspect.Parameter.KEYWORD_ONLY, default=found.default)
            for group in groups
            for found in fields(group)
            if found.name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        return function

    return describe
