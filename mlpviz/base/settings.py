"""Every setting, declared once: its flag, Python keyword and recipe key share a name and default.

None means "not given": the value is then chosen to suit the data or the figure.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from mlpviz.base import parsers as p
from mlpviz.base.caption import Caption, captions
from mlpviz.base.errors import MlpvizError, option, unknown


def setting(
    parser: p.Parser,
    group: str,
    metavar: str,
    help: str,
    default: Any = None,
    words: str = "",
    gather: Callable[[Sequence[str]], Any] | None = None,
    typed: str = "",
) -> Any:
    """Declare a setting.

    `words` are what a shell offers to complete. `gather` makes one value of a repeated flag.
    `typed` is the type of the Python keyword, where that differs from the checked value's type.
    """
    about = {"parser": parser, "group": group, "metavar": metavar, "help": help, "typed": typed}
    return field(default=default, metadata=about | {"words": words.split(), "gather": gather})


def list_of(
    parser: p.Parser,
    group: str,
    metavar: str,
    help: str,
    words: str = "",
    typed: str = "str | Iterable[str]",
) -> Any:
    """A setting with commas between its values. Repeats of its flag add up."""
    return setting(parser, group, metavar, help, words=words, gather=",".join, typed=typed)


def one_of(group: str, names: str, help: str, default: str | None = None) -> Any:
    choices = names.split("|")
    typed = f"Literal{choices}"
    return setting(p.choice(*choices), group, names, help, default, " ".join(choices), typed=typed)


def switch(group: str, help: str, default: bool = False) -> Any:
    """`help` says what the flag does, which is the opposite of the default."""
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
        if strange := [name for name in values if name not in cls.names()]:
            name = strange[0]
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


MOST_RESOLUTION = 1_024
_names = p.several(p.text)
_positive = p.number(0, above=True)


@dataclass(frozen=True)
class DataSettings(Settings):
    """What to read or generate."""

    features: tuple[str, ...] | None = list_of(
        _names,
        "Data",
        "A,B",
        "The input columns, each by its name or by its number, counted from 1. By default, all "
        "that hold numbers or categories.",
        typed="str | int | Iterable[str | int]",
    )
    label: str | tuple[str, ...] | None = setting(
        p.texts,
        "Data",
        "COLUMN",
        "The column to predict. For several columns of numbers, write a,b. By default mlpviz "
        "takes the obvious column, or asks.",
        typed="str | int | Sequence[str | int]",
    )
    task: str | None = one_of(
        "Data",
        "classification|regression",
        "Whether to predict a class or a number. By default the labels decide.",
    )
    classes: tuple[str, ...] | None = list_of(
        _names,
        "Data",
        "A,B",
        "Keep only the rows of these classes.",
        typed="str | float | Iterable[str | float]",
    )
    test: Any = setting(
        p.source, "Data", "FILE", "A second table, with the test rows.", typed="object"
    )
    holdout: float | None = setting(
        p.number(0, 0.99, above=True),
        "Data",
        "SHARE",
        "The share of each class to set aside as test rows, such as 0.2.",
    )
    encoding: str | None = setting(
        p.text,
        "Data",
        "NAME",
        "A table's text encoding, if it is not UTF-8, UTF-16 or Windows-1252.",
    )
    sheet: str | None = setting(
        p.text,
        "Data",
        "NAME",
        "The sheet of a workbook to read, by its name or number.",
        typed="str | int",
    )
    na_values: tuple[str, ...] | None = list_of(
        p.several(p.cell),
        "Data",
        "A,B",
        'Values in a table that mean "missing", such as -999 or unknown.',
        typed="str | float | Iterable[str | float]",
    )
    keep_outliers: bool = switch(
        "Data", "Accept outliers among a regression's targets, and do not stop to ask."
    )
    samples: int | None = setting(p.whole(4), "Data", "N", "How many rows a built-in set has.")
    noise: float | None = setting(
        p.number(0, 1e6), "Data", "SIZE", "How much random noise is added to a built-in set."
    )
    range: tuple[float, ...] | None = setting(
        p.input_range,
        "Data",
        "LOW,HIGH",
        "The lowest and highest input of a formula (-3 and 3 by default). Four numbers give x1 "
        "and x2 a range each.",
        typed="str | Iterable[float]",
    )
    board: int | None = setting(
        p.whole(2), "Data", "N", "How many squares lie along one side of the checkerboard set."
    )
    resolution: int | None = setting(
        p.whole(2, most=MOST_RESOLUTION),
        "Data",
        "N",
        "How many pixels a photo has on its long side (256 by default). It is never enlarged.",
    )


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """The network, how it is trained, and when its snapshots are taken."""

    scale: bool = switch("Data", "Train on the features as they are, not standardised.", True)
    hidden: tuple[int, ...] | None = list_of(
        p.widths,
        "Network",
        "8,4|none",
        "The number of neurons in each hidden layer, or none for no hidden layer. By default it "
        "is chosen for your data.",
        words="none",
        typed="int | str | Iterable[int]",
    )
    activation: tuple[str, ...] | None = list_of(
        _names,
        "Network",
        "NAME[,NAME]",
        "The activation of all hidden layers, or one for each: tanh (the default), sigmoid, relu, "
        "leaky_relu, gelu, silu, sine (the default for a photo) or linear.",
        words="tanh sigmoid relu leaky_relu gelu silu sine linear",
    )
    output_activation: str | None = one_of(
        "Network",
        "sigmoid|tanh",
        "The activation of a two-class network's output (sigmoid by default).",
    )
    inputs: tuple[str, ...] | None = list_of(
        _names,
        "Network",
        "TERMS",
        "The network's inputs, made from two features. Choose from x1, x2, x1^2, x2^2, x1*x2, "
        "sin(x1), sin(x2), radius and angle.",
    )
    init: str | None = one_of(
        "Network",
        "xavier|he",
        "Choose the random starting weights by this rule, and start the biases at 0.",
    )
    init_std: float | None = setting(
        p.number(0, 1e6),
        "Network",
        "STD",
        "The standard deviation of the random starting weights and biases.",
    )
    weights: Any = setting(
        p.source,
        "Network",
        "FILE.json",
        "Start from these weights. They are trained only if --epochs or --until-solved is given.",
        typed="Network | PathLike",
    )
    optimizer: str = one_of(
        "Training",
        "sgd|momentum|rmsprop|adam|perceptron",
        "The rule that updates the weights.",
        "adam",
    )
    lr: float | None = setting(
        _positive,
        "Training",
        "RATE",
        "The learning rate. It is usually 0.01 for adam, 0.03 for momentum, 0.2 for sgd and 0.005 "
        "for rmsprop, and less for wide layers.",
    )
    schedule: str | None = one_of(
        "Training",
        "constant|linear|cosine|step|exponential",
        "How the learning rate falls from epoch to epoch. The default is constant, or linear for "
        "a photo.",
    )
    batch_size: int | str | None = setting(
        p.batch,
        "Training",
        "N|full",
        "How many rows each update uses, or full for all of them. It is usually full for up to "
        "256 rows, and from 32 to 256 for more.",
        words="full",
        typed="int | Literal['full']",
    )
    loss: str | None = one_of(
        "Training",
        "cross-entropy|squared|half-squared",
        "The loss to minimise. The default is cross-entropy, or squared for a regression.",
    )
    weight_decay: float | None = setting(
        p.number(0),
        "Training",
        "RATE",
        "The strength of the L2 penalty on the weights, as in PyTorch.",
    )
    l1: float = setting(
        p.number(0), "Training", "RATE", "The strength of the L1 penalty on the weights.", 0.0
    )
    dropout: float = setting(
        p.number(0, 0.95),
        "Training",
        "SHARE",
        "The share of hidden neurons that are switched off for each training row.",
        0.0,
    )
    class_weight: str | None = one_of(
        "Training", "none|balanced", "With balanced, every class counts equally in the loss."
    )
    precision: str | None = one_of(
        "Training",
        "double|single",
        "The floating-point precision of training. The default is double, or single for a photo "
        "and for a network of over 20,000 parameters. Very small steps always use double.",
    )
    epochs: int | None = setting(
        p.whole(0),
        "Training",
        "N",
        "How many times training passes over the training rows. The default usually gives about "
        "2,500 updates.",
    )
    until_solved: int | None = setting(
        p.whole(1),
        "Training",
        "N",
        "Stop after this many epochs in a row at 100% training accuracy.",
    )
    shuffle: bool = switch(
        "Training", "Train on the rows in their own order, without shuffling them.", True
    )
    cross_validate: bool = switch(
        "Training",
        "Use cross-validation to estimate the score on new rows, for a network that you chose.",
    )
    seed: int = setting(
        p.whole(0),
        "Training",
        "N",
        "The random seed for generated data, starting weights and the order of the rows.",
        0,
    )
    every: float | None = setting(
        _positive, "Snapshots", "N", "Take a snapshot each time this many epochs have passed."
    )
    frames: int | None = setting(
        p.whole(1),
        "Snapshots",
        "N",
        "How many snapshots to keep, chosen so that the picture changes evenly. The default is "
        "120, or 90 for a photo, unless --every is given.",
    )


HIDEABLE = ("points", "mistakes", "boundary", "lines", "score", "clock", "axes")


@dataclass(frozen=True)
class PictureSettings(Settings):
    """What a figure shows, and how it looks."""

    panels: tuple[Any, ...] | None = list_of(
        p.panel_rows,
        "Picture",
        "A,B/C",
        "The panels to draw: decision, neurons, neuron-1-3, hidden-space, diagram, loss, data, "
        "partition, surface, sum, confusion, samples, activations, gradients, landscape, "
        "predictions, weights, importance, painting, photo, metric-NAME, or for a logged array "
        "points-NAME, arrows-NAME, image-NAME or curves-NAME. A slash starts a new row.",
        words="decision neurons hidden-space diagram loss data partition confusion samples "
        "surface sum activations gradients landscape predictions weights importance painting photo",
        typed="str | Panel | Iterable[str | Panel | Iterable[str | Panel]]",
    )
    size: tuple[int, int] | None = setting(
        p.size,
        "Picture",
        "WxH",
        "The width and height in pixels (1080x1080 for one run), or one of the names square, "
        "blog, slide and phone.",
        words=" ".join(p.NAMED_SIZES),
        typed="str | Sequence[int]",
    )
    pixel_ratio: float = setting(
        p.number(1, 4),
        "Picture",
        "N",
        "Draw the same layout this many times as large, for high-resolution screens.",
        1,
    )
    theme: str = one_of(
        "Picture",
        "light|dark|print",
        "The colours of the background, the text and the classes.",
        "light",
    )
    title: str | None = setting(
        p.wording, "Picture", "TEXT", 'The heading of the figure. Give "" for none.'
    )
    caption: str | None = setting(
        p.wording, "Picture", "TEXT", 'The sentence under the title. Give "" for none.'
    )
    say: tuple[Caption, ...] | None = setting(
        captions,
        "Picture",
        "EPOCH:TEXT",
        "Captions, each shown from an epoch on, as in '40:TEXT'. A caption can point at "
        "something: '40@neuron 3:TEXT', '40@row 7:TEXT' or '40@1.5,-2:TEXT'.",
        gather=list,
        typed="str | Iterable[str] | Mapping[Any, str]",
    )
    hide: tuple[str, ...] | None = list_of(
        p.several(p.choice(*HIDEABLE)),
        "Picture",
        "A,B",
        f"The parts to leave out: {', '.join(HIDEABLE[:-1])} or {HIDEABLE[-1]}.",
        words=" ".join(HIDEABLE),
        typed=f"str | Iterable[Literal{list(HIDEABLE)}]",
    )
    clock_scale: str | None = one_of(
        "Picture", "linear|log", "The scale of the time axis in charts. By default mlpviz chooses."
    )
    metric_scale: str | None = one_of(
        "Picture",
        "linear|log",
        "The scale of the vertical axis in charts. By default mlpviz chooses.",
    )
    shading: str = one_of(
        "Picture",
        "soft|hard",
        "With soft, the colour is stronger where the model is surer. With hard, each class has "
        "one colour.",
        "soft",
    )
    lines: bool = switch(
        "Picture", "Leave the neurons' dashed lines out of the decision panel.", True
    )
    equal_scale: bool = switch(
        "Picture", "Draw both axes to one scale, so that circles stay round."
    )
    hollow: bool = switch("Picture", "Draw test points filled, like the training points.", True)
    neurons: int = setting(p.whole(1), "Picture", "N", "The largest number of neurons to show.", 32)
    group_by: tuple[str, ...] | None = list_of(
        _names,
        "Picture",
        "A,B",
        "One or two columns by which the predictions panel groups the rows.",
        typed="str | int | Iterable[str | int]",
    )
    plane: tuple[str, ...] | None = setting(
        _names,
        "Picture",
        "pca|lda|A,B",
        "The plane on which data of many features is drawn: pca, lda, or two features. Add an "
        "entry such as age=40 to hold another feature at that value.",
        words="pca lda",
        typed="str | int | Iterable[str | int]",
    )
    limits: tuple[float, float, float, float] | None = setting(
        p.axis_limits,
        "Picture",
        "X0,X1,Y0,Y1",
        "The left, right, bottom and top ends of the axes. By default they fit most points.",
        typed="str | Iterable[float]",
    )
    without: tuple[str, ...] | None = list_of(
        p.several(p.neuron),
        "Picture",
        "L.N",
        "Hidden neurons to remove. For example, 1.2 is neuron 2 of layer 1.",
    )
    morph: bool = switch("Picture", "Film how each layer of the trained network moves the points.")
    build_up: bool = switch(
        "Picture", "Film how the neurons of the trained network add up, one at a time."
    )
    camera: tuple[float, float] | None = setting(
        p.camera,
        "Picture",
        "TURN,TILT",
        "The turn and the tilt of the camera in 3-D panels, in degrees, such as 30 and 40.",
        typed="str | Iterable[float]",
    )
    orbit: float | None = setting(
        p.number(-720, 720),
        "Picture",
        "DEGREES",
        "How many degrees the camera turns during a film.",
    )
    align: str = one_of(
        "Picture",
        "epochs|steps",
        "Whether compared runs are shown at equal epochs or at equal numbers of steps.",
        "epochs",
    )
    clock: str | None = setting(
        p.text,
        "Picture",
        "SETTING",
        "Film a sweep with one frame for each value of this varied setting, such as hidden.",
    )
    overlay: bool = switch("Picture", "Draw the runs of a sweep or a comparison on one panel.")
    edge_labels: str | None = one_of(
        "Picture", "numbers|symbols|none", "What is written on the edges of a diagram."
    )
    node_maps: bool = switch("Picture", "Show each neuron's map inside its node in a diagram.")
    neuron_names: tuple[str, ...] | None = list_of(
        _names, "Picture", "A,B", "Names for the neurons, layer by layer, then the output."
    )
    class_names: tuple[str, ...] | dict[str, str] | None = list_of(
        p.class_names,
        "Picture",
        "A,B",
        "Names for the classes, in their order or by label, as in 0=cat,1=dog.",
        typed="str | Iterable[str] | Mapping[Any, str]",
    )
    colors: tuple[str, ...] | None = list_of(_names, "Picture", "A,B", "A colour for each class.")
    font: str | None = setting(
        p.text, "Picture", "NAME", "The name of an installed font family, for all the text."
    )

    @property
    def demonstration(self) -> str | None:
        """The setting, if any, that films the trained network in place of its training."""
        return "morph" if self.morph else "build_up" if self.build_up else None

    def check_stills(self, output: OutputSettings) -> None:
        """Refuse an `at_epoch` that this kind of film has no use for."""
        if self.build_up and output.at_epoch:
            raise MlpvizError(f"A build-up has no epochs. Remove {option('at_epoch')}.")
        if self.morph and len(output.at_epoch or ()) > 1:
            raise MlpvizError(f"A morph shows one snapshot. Give {option('at_epoch')} one epoch.")


@dataclass(frozen=True)
class OutputSettings(Settings):
    """How a figure is written as a film or a still."""

    at_epoch: tuple[float, ...] | None = list_of(
        p.several(p.number(0)),
        "Picture",
        "N[,N]",
        "The epoch that a still picture shows, or the nearest one that has a snapshot. Several "
        "epochs are drawn side by side, or as pages in a PDF. With --morph, it chooses the "
        "network.",
        typed="float | Iterable[float]",
    )
    transparent: bool = switch("Picture", "Give a still picture a transparent background.")
    duration: float | None = setting(
        p.number(0, 3600, above=True),
        "Output",
        "SECONDS",
        "The length of a film in seconds (about 6 by default).",
    )
    fps: float | None = setting(
        p.number(0.01, 240),
        "Output",
        "N",
        "How many snapshots a film shows each second. Give this or --duration.",
    )
    hold: float = setting(
        p.number(0, 600),
        "Output",
        "SECONDS",
        "How many extra seconds a film stays on its last frame.",
        0.0,
    )
    max_bytes: int | None = setting(
        p.byte_count,
        "Output",
        "2MB",
        "The largest file size, such as 2MB. The film is made smaller until it fits.",
        typed="int | str",
    )
    fragment: bool = switch("Output", "Write .html as a piece to paste into your own page.")
    engine: str = one_of(
        "Output",
        "imageio|celluloid",
        "The library that passes the frames to the encoder.",
        "imageio",
    )
    quiet: bool = switch("Output", "Print nothing but errors and warnings.")


@dataclass(frozen=True)
class StepSettings(Settings):
    """Which step of backpropagation is shown."""

    row: int | None = setting(
        p.whole(0),
        "Step",
        "N",
        "The training row to follow, counted from 0. By default it is one that the network gets "
        "wrong.",
    )
    weight: str | None = setting(
        p.weight,
        "Step",
        "L.FROM.TO",
        "The weight whose chain rule is written out. For example, 1.2.3 is in layer 1, from input "
        "2 to neuron 3. Input 0 is the bias.",
    )
    act: str = one_of(
        "Step", "all|forward|loss|backward|update", "Show only this part of the step.", "all"
    )


@dataclass(frozen=True)
class PlaygroundSettings(Settings):
    """What a playground offers its reader."""

    controls: tuple[str, ...] | None = list_of(
        _names, "Playground", "A,B", "Offer the reader only these controls, such as lr and hidden."
    )


@dataclass(frozen=True)
class SweepSettings(Settings):
    """How many seeds a sweep tries, and what counts as solved."""

    seeds: int = setting(
        p.whole(1), "Experiment", "N", "How many seeds to try, counting up from --seed.", 20
    )
    target: float = setting(
        p.number(0, 1),
        "Experiment",
        "SHARE",
        "The training accuracy (or R²) at which a run counts as solved.",
        1.0,
    )
    workers: int | None = setting(
        p.whole(1),
        "Experiment",
        "N",
        "How many processes to use. By default there is one for each core, and never more.",
    )


@dataclass(frozen=True)
class ReportSettings(Settings):
    """The form of what is printed."""

    json: bool = switch("Output", "Print the result as JSON.")
    ablation: bool = switch("Output", "Also list the score that is lost without each neuron.")
    format: str = one_of("Output", "text|markdown|csv", "The format of the printed table.", "text")
    rows: int | None = setting(
        p.whole(1), "Output", "N", "Print only this many rows, from the first."
    )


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
# The data settings that can still be applied to a Dataset that is already made.
NARROWING = ("features", "classes", "holdout")
GENERATOR_SETTINGS = ("samples", "noise", "board", "range", "resolution")  # Not for tables.
PLAYGROUND_PICTURE = ("title", "theme", "plane", "limits", "class_names", "neuron_names", "colors")
PLOT_PICTURE = (
    *("title", "shading", "lines", "equal_scale", "hollow", "hide"),
    *("plane", "limits", "without", "class_names", "colors"),
)
PATH_SETTINGS = ("test", "weights")
CHAPTER_SETTINGS = ("duration", "fps", "hold", "at_epoch")  # Of the output. A chapter has its own.
VARIABLE = [
    name
    for name in DataSettings.names() + TrainingSettings.names()
    # These are about watching a run, not training it.
    if name not in ("every", "frames", "cross_validate")
]


def setting_name(typed: str) -> str:
    """A setting may be named as its flag is, as in weight-decay."""
    return typed.strip().lstrip("-").replace("-", "_")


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
    if strange := [name for name in values if name not in known]:
        raise unknown("setting", strange[0], known)
